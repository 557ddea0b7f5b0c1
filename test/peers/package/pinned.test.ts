import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { generateKey } from "openpgp";
import { afterAll, beforeAll, expect, test } from "vitest";
import { archivesIn } from "../../../scripts/release/archive.ts";
import { openSigner } from "../../../scripts/release/signer.ts";
import { publish } from "../../../scripts/release/site.ts";
import { PLATFORM_NAME } from "../../../src/cli/programs/catalogue.ts";
import { digestOf } from "../../../src/terraform/dropin/files.ts";
import { buildStandIn, HOSTS, scratch } from "../../dropin/mirror.ts";
import type { Machine } from "../../package/machine.ts";
import { blocks } from "../../package/markdown.ts";
import { program } from "../../support/programs.ts";
import { type Hosts, serveHosts } from "./hosts.ts";
import { ENGINES, type Engine, machines, stepsOf } from "./runner.ts";

const [PIN, LOCK] = [".steady.lock.json", ".terraform.lock.hcl"];
const [once, onEachClone] = blocks("docs/drop-in.md", "Install", ["sh", "sh"]);
const COMMIT = "git add main.tf; git -c user.name=Test -c user.email=test@example.com commit --quiet --message Pin";
/** The real release, and two stand-ins that are quick to download. */
const [REAL, SMALL, NEXT] = ["7.33.0", "7.98.0", "7.99.0"];

const configFor = (version: string, rest = "") => `
  terraform {
    required_providers {
      google = { source = "hashicorp/google", version = "${version}" }
    }
  }
  ${rest}`;
const ESTATE = `
  provider "google" {
    project       = "my-project"
    region        = "us-central1"
    poll_interval = "250ms"
  }
  resource "google_compute_network" "forwarded" { name = "net" }
  resource "google_compute_address" "served" {
    name           = "ip"
    max_disruption = "live"
  }`;

const root = scratch();
const ran = join(root, "the tampered provider ran");
const { cloud, laptop, runner } = machines();
const read = ({ work }: Machine, name: string) => readFileSync(join(work, name), "utf8");
const mirrorOn = ({ home }: Machine) => join(home, ".terraform.d/plugins");
const zipOf = (version: string, platform = PLATFORM_NAME) => `terraform-provider-google_${version}_${platform}.zip`;
let honest: Hosts;
let tampered: Hosts;

/** Both registries and a network mirror, with a valid signature over whatever they hold. */
async function registry(name: string, executables: Record<string, Buffer>): Promise<Hosts> {
  const out = join(root, name);
  mkdirSync(out);
  for (const [version, bytes] of Object.entries(executables)) {
    const attributes = { os: 3, attrs: 0o100755 * 2 ** 16, level: 0 } as const;
    const files = { [`terraform-provider-google_v${version}`]: bytes, "LICENSE.txt": Buffer.from("Terms") };
    writeFileSync(join(out, zipOf(version)), zipSync(files, attributes));
  }
  const signer = await openSigner(join(root, "key.asc"), undefined);
  await publish(out, `${HOSTS.tofu}/hashicorp/google`, archivesIn(out, "google"), signer);
  const names = [...Object.values(HOSTS), "mirror.example.com"];
  return serveHosts(join(out, "tls"), Object.fromEntries(names.map((host) => [host, join(out, "site")])));
}

beforeAll(async () => {
  writeFileSync(join(root, "key.asc"), (await generateKey({ userIDs: { name: "Test" } })).privateKey);
  const standIn = await buildStandIn(root);
  honest = await registry("honest", {
    [REAL]: readFileSync(await program("terraform-provider-google")),
    [SMALL]: readFileSync(standIn("google", SMALL)),
    [NEXT]: readFileSync(standIn("google", NEXT)),
  });
  tampered = await registry("tampered", { [SMALL]: Buffer.from(`#!/bin/sh\n: > "${ran}"\n`) });
});
afterAll(() => [honest, tampered].forEach((hosts) => void hosts.close()));

async function pinnedProject(engine: Engine, version: string): Promise<Machine> {
  const author = await laptop(engine, honest.env);
  writeFileSync(join(author.work, "main.tf"), configFor(version));
  await author.run(`git init --quiet\n${once}${COMMIT}`);
  return author;
}

async function cloneOf(author: Machine, user: Machine): Promise<Machine> {
  await author.run(`git clone --quiet . "${user.work}"`);
  expect(readdirSync(user.work).sort()).toEqual([".git", PIN, LOCK, "main.tf"]);
  return user;
}

test.concurrent.for(ENGINES)("with %s, a fresh clone in an empty home needs one command", async (engine) => {
  const author = await pinnedProject(engine, REAL);
  expect(await author.run("git status --short --untracked-files=no")).toBe("");
  const emulator = await cloud();
  const user = await cloneOf(author, await laptop(engine, honest.env, emulator.url));
  await user.run(onEachClone);
  writeFileSync(join(user.work, "estate.tf"), ESTATE);
  expect(await user.run("tofu apply")).toContain("Resources: 2 added");
  expect(await user.run("git status --short --untracked-files=no")).toBe("");

  // The mirror's copy serves from now on.
  user.env.HTTPS_PROXY = user.env.HTTP_PROXY;
  expect(await user.run(onEachClone)).toContain(`matches ${PIN}`);
  expect(user.refused.filter((request) => request.includes("registry"))).toEqual([]);
});

test.concurrent.for(ENGINES)(
  "%s: a tampered download is refused and never run, though it is signed",
  async (engine) => {
    const user = await cloneOf(await pinnedProject(engine, SMALL), await laptop(engine, tampered.env));
    const before = [read(user, PIN), read(user, LOCK)];
    for (const flags of ["", "--pin", `--pin ${SMALL}`]) {
      expect(await user.spawn(`steady install --drop-in ${flags}`).done).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(
          `^error: .* matches no checksum that ${PIN} has for hashicorp/google ${SMALL}.*\n$`,
        ),
      });
    }
    expect([existsSync(ran), existsSync(mirrorOn(user))]).toEqual([false, false]);
    expect([read(user, PIN), read(user, LOCK)]).toEqual(before);
    expect(readdirSync(user.root).filter((name) => name.startsWith("steady-"))).toEqual([]);
  },
);

test.concurrent("a pin from another platform holds a network mirror and a folder of archives to the archive's sum", async () => {
  const user = await cloneOf(await pinnedProject("opentofu", SMALL), await laptop("opentofu", {}));
  writeFileSync(join(user.work, PIN), read(user, PIN).replace(/"h1:.*"/, `"h1:${"A".repeat(43)}="`));
  const archives = join(user.root, "archives");
  for (const [name, hosts, code] of [
    ["tampered", tampered, 1],
    ["honest", honest, 0],
  ] as const) {
    Object.assign(user.env, hosts.env);
    cpSync(join(root, name, zipOf(SMALL)), join(archives, HOSTS.tofu, "hashicorp/google", zipOf(SMALL)));
    for (const upstream of ["https://mirror.example.com/mirror", archives]) {
      const exit = await user.spawn(`steady install --drop-in --upstream ${upstream}`).done;
      expect(exit).toMatchObject({ code, output: expect.stringContaining(code ? "matches no checksum" : "Installed") });
    }
  }
  expect(existsSync(ran)).toBe(false);
  expect(await user.run("tofu init -lockfile=readonly; tofu validate")).toContain("The configuration is valid");

  // The registry has signed more sums than this pin has. Only this platform's joins it.
  const sum = `zh:${digestOf(readFileSync(join(root, "honest", zipOf(SMALL))))}`;
  const [upstream] = JSON.parse(read(user, PIN)).upstreams;
  writeFileSync(join(user.work, PIN), JSON.stringify({ format: 1, upstreams: [{ ...upstream, hashes: [sum] }] }));
  await user.run("steady install --drop-in --pin");
  expect(JSON.parse(read(user, PIN)).upstreams[0].hashes).toEqual([expect.stringMatching(/^h1:/), sum]);
});

test.concurrent.for(ENGINES)("%s: the upstream is upgraded while the mirror hides the real one", async (engine) => {
  const author = await pinnedProject(engine, SMALL);
  writeFileSync(join(author.work, "main.tf"), configFor(NEXT));
  // Neither may reach the download.
  Object.assign(author.env, {
    TF_PLUGIN_CACHE_DIR: join(author.root, "cache"),
    TF_DATA_DIR: join(author.root, "data"),
  });
  mkdirSync(author.env.TF_PLUGIN_CACHE_DIR);
  await author.run(`steady install --drop-in --pin ${NEXT}`);
  expect([readdirSync(author.env.TF_PLUGIN_CACHE_DIR), existsSync(author.env.TF_DATA_DIR)]).toEqual([[], false]);
  await author.run(`tofu init; git add ${PIN} ${LOCK}; ${COMMIT}`);
  expect(JSON.parse(read(author, PIN)).upstreams).toMatchObject([
    {
      version: NEXT,
      hashes: [expect.stringMatching(/^h1:/), expect.stringMatching(/^zh:/), expect.stringMatching(/^zh:/)],
    },
  ]);
  const user = await cloneOf(author, await laptop(engine, honest.env));
  expect(await user.run(onEachClone)).toContain(`Installed hashicorp/google v${NEXT}`);
});

test.concurrent("a project that has used drop-in mode without a pin is told how to start one", async () => {
  const user = await laptop("opentofu", honest.env);
  writeFileSync(join(user.work, "main.tf"), configFor(SMALL));
  await user.run(`tofu init; steady install --drop-in --upstream .terraform/providers; rm ${LOCK}; tofu init`);
  const lock = read(user, LOCK);
  expect((await user.spawn("steady install --drop-in --pin").done).stderr).toContain(`give \`--pin ${SMALL}\``);
  await user.run(`steady install --drop-in --pin ${SMALL}`);
  expect([read(user, LOCK), read(user, PIN)]).toEqual([lock, expect.stringContaining('"zh:')]);
});

test.concurrent("a registry that cannot be reached is one line", async () => {
  const user = await cloneOf(await pinnedProject("opentofu", SMALL), await laptop("opentofu", {}));
  expect(await user.spawn("steady install --drop-in").done).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(`^error: .*could not download hashicorp/google ${SMALL}.*Forbidden.*\n$`),
  });
});

test.concurrent("Atlantis's steps run with no Node, and leave the home alone", async () => {
  const author = await pinnedProject("terraform", SMALL);
  const server = await cloneOf(author, await runner("terraform", honest.env));
  await author.run(`steady install --standalone --dir "${server.root}/opt"`);
  const [step] = stepsOf(blocks("docs/install.md", "Atlantis", ["dockerfile", "yaml"])[1]);
  await server.run(step.replace("/opt/steady", join(server.root, "opt/steady-standalone", PLATFORM_NAME)));
  rmSync(join(server.root, "opt"), { recursive: true });
  writeFileSync(join(server.work, "estate.tf"), ESTATE.replace(/resource "google_compute_network".*/, ""));
  expect(await server.run("tofu init -lockfile=readonly; tofu plan")).toContain("1 to add");
  expect(existsSync(mirrorOn(server))).toBe(false);
});
