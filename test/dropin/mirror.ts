// Mirrors with drop-in mode in them, and workspaces that use one.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";
import { bundleProvider, writeFiles } from "../../scripts/build.mjs";
import { installDropIn } from "../../src/cli/install-drop-in.ts";
import { PLATFORM } from "../../src/cli/programs/index.ts";
import { built } from "../support/index.ts";
import { type Release, saveRelease } from "./release-file.ts";
import { unforeseenRelease } from "./releases.ts";

export const STAND_IN_VERSION = "7.99.0";
export const HOSTS = { tofu: "registry.opentofu.org", terraform: "registry.terraform.io" };

/** A folder that lasts as long as the test file. */
export function scratch(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "steady-")));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Builds the stand-in, and gives a function that offers it under a name and version, with the schemas of a release. */
export async function buildStandIn(folder: string) {
  writeFiles(join(folder, "stand-in"), await bundleProvider("test/dropin/stand-in.ts"));
  return (name = "google", version = STAND_IN_VERSION, release: Release = unforeseenRelease()) => {
    const file = join(folder, "upstreams", `terraform-provider-${name}_v${version}_x5`);
    const schemas = join(folder, "releases", `${name}-${version}`);
    saveRelease(schemas, release);
    mkdirSync(dirname(file), { recursive: true });
    const command = `exec "${process.execPath}" "${folder}/stand-in/main.mjs" "${schemas}"`;
    writeFileSync(file, `#!/bin/sh\n${command}\n`, { mode: 0o755 });
    return file;
  };
}

export const installInto = (dir: string, ...upstream: string[]) =>
  installDropIn({ dir, upstream, from: join(built().dist, "provider") });

export const packageIn = (mirror: string, name = "google", version = STAND_IN_VERSION, host = HOSTS.tofu) =>
  join(mirror, host, "hashicorp", name, version, `${PLATFORM.os}_${PLATFORM.arch}`);

/** The calls that the stand-in has logged. */
export const callsIn = (log: string) =>
  readFileSync(log, { encoding: "utf8", flag: "a+" })
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
