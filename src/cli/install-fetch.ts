// Has the user's own engine download a real provider. It knows the registries, their signatures and the user's proxy.
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../core/diagnostic.ts";
import { filterKeys } from "../core/value.ts";
import { labelOf } from "../terraform/dropin/files.ts";
import { LOCK_FILE, lockBlock, readLock } from "./install-lock.ts";
import { type Pin, sourceOf } from "./install-pin.ts";
import { onPath, run } from "./programs/path.ts";

/** By default, a provider comes from its registry. */
export type Mirror = { url: string } | { path: string };

export interface Fetching {
  /** A folder that the caller removes. */
  scratch: string;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

/** The engine has found that the download is not what the checksums describe. */
export class Mismatch extends Error {}

/** These would send the download elsewhere, or into a cache that Steady's drop-in shares. */
const MISLEADING = /^TF_(CLI_ARGS|PLUGIN_CACHE|DATA_DIR$|WORKSPACE$|REATTACH_PROVIDERS$|LOG)/;

/** Gives a folder that holds the provider, and the checksums that the engine has then. It runs no provider. */
export async function fetchUpstream(pin: Pin, mirror: Mirror | undefined, { scratch, env, signal }: Fetching) {
  const commands = pin.host.includes("opentofu") ? ["tofu", "terraform"] : ["terraform", "tofu"];
  const [engine] = commands.flatMap((command) => onPath(command, env));
  if (!engine) {
    throw new Error(
      `Neither tofu nor terraform is on the PATH to download ${labelOf(pin)}. Install one, or give the unpacked ` +
        "provider with --upstream.",
    );
  }
  const folder = mkdtempSync(join(scratch, "fetch-"));
  const required = { [pin.name]: { source: sourceOf(pin), version: pin.version } };
  writeFileSync(join(folder, "main.tf.json"), JSON.stringify({ terraform: { required_providers: required } }));
  writeFileSync(join(folder, LOCK_FILE), `${lockBlock(pin)}\n`);
  // Under the user's own CLI config the engine would find Steady, once that is installed under this name.
  const config = join(folder, "engine.tfrc");
  writeFileSync(config, `provider_installation {\n  ${methodOf(mirror)}\n}\n`);

  const own = { ...filterKeys(env, (name) => !MISLEADING.test(name)), TF_CLI_CONFIG_FILE: config };
  try {
    // A version manager's shim chooses by the working folder, so that stays the user's.
    await run(engine, [`-chdir=${folder}`, "init", "-backend=false", "-input=false", "-no-color"], {
      env: own,
      signal,
    });
  } catch (cause) {
    const said = ((cause as { stderr?: string }).stderr || messageOf(cause)).replace(/\s+/g, " ").trim();
    if (/match any of the checksums/.test(said)) throw new Mismatch(said);
    throw new Error(`${engine} could not download ${labelOf(pin)}. It said: ${said}`);
  }
  return { folder: join(folder, ".terraform/providers"), hashes: readLock(folder).flatMap(({ hashes }) => hashes) };
}

function methodOf(mirror: Mirror | undefined): string {
  if (!mirror) return "direct {}";
  return "url" in mirror
    ? `network_mirror { url = ${JSON.stringify(mirror.url)} }`
    : `filesystem_mirror { path = ${JSON.stringify(mirror.path)} }`;
}
