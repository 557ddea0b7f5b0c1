// What needs an engine and a registry is in test/peers/package/pinned.test.ts.
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { checksumOf, digestsOf } from "../../src/cli/install-checksum.ts";
import { satisfies } from "../../src/cli/install-constraints.ts";
import { LOCK_FILE, readLock, rewriteLock } from "../../src/cli/install-lock.ts";
import { PIN_FILE, readPins, writePins } from "../../src/cli/install-pin.ts";
import { installPinned } from "../../src/cli/install-pinned.ts";
import { EXECUTABLE_FILE, upstreamFolder } from "../../src/terraform/dropin/files.ts";
import { openInstallation } from "../../src/terraform/dropin/installation.ts";
import { built } from "../support/index.ts";
import { commandLine } from "../support/steady.ts";
import { buildStandIn, HOSTS, packageIn, STAND_IN_VERSION, scratch } from "./mirror.ts";

const SAMPLE = readFileSync(new URL("samples/pin-v1.json", import.meta.url), "utf8");
const [H1, ZH] = JSON.parse(SAMPLE).upstreams[0].hashes;
const PIN = { host: HOSTS.tofu, name: "google", version: "7.33.0", hashes: [H1, ZH] } as const;
const root = scratch();

function projectWith(files: Record<string, string | Buffer>): string {
  const project = mkdtempSync(join(root, "project-"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(project, name), text);
  return project;
}

const block = (name: string, version: string, hashes: string[]) => `provider "${HOSTS.tofu}/hashicorp/${name}" {
  version     = "${version}"
  constraints = ">= 3.0.0"
  hashes = [
${hashes.map((hash) => `    "${hash}",\n`).join("")}  ]
}
`;
const onWindows = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

test("format 1 is read, also as Windows saves it, and written back the same", () => {
  const project = projectWith({ [PIN_FILE]: onWindows(SAMPLE) });
  expect(readPins(project)).toEqual([PIN]);
  writePins(project, readPins(project));
  expect(readFileSync(join(project, PIN_FILE), "utf8")).toBe(SAMPLE);
});

const changed = (entry: object) =>
  JSON.stringify({ format: 1, upstreams: [{ ...JSON.parse(SAMPLE).upstreams[0], ...entry }] });

test.for([
  ['{ "format": 2, "other": [] }', "It has format 2, and this release reads format 1. Upgrade Steady."],
  [Buffer.from(`\uFEFF${SAMPLE}`, "utf16le"), "not in UTF-8"],
  [`<<<<<<< HEAD\n${SAMPLE}`, "merge conflict"],
  ["\n", "It is empty"],
  [SAMPLE.slice(0, 80), "not JSON"],
  ["[]", "not an object"],
  [SAMPLE.replace('"format": 1', '"format": "1"'), '"format" is not the number 1'],
  ['{ "format": 1, "upstreams": [] }', 'no list of "upstreams"'],
  [changed({ hash: [] }), 'upstreams[0] has the key "hash"'],
  [changed({ source: "hashicorp/google" }), 'upstreams[0].source is "hashicorp/google"'],
  [changed({ version: "../7.33.0" }), 'upstreams[0].version is "../7.33.0"'],
  [changed({ hashes: [] }), "upstreams[0].hashes is []"],
  [changed({ hashes: [H1, ZH.slice(0, -1)] }), "upstreams[0].hashes[1]"],
  [changed({}).replace(/\[(\{.*\})\]/, "[$1,$1]"), "hashicorp/google twice"],
] as const)("a bad pin file is refused: %$", ([text, reason]) => {
  expect(() => readPins(projectWith({ [PIN_FILE]: text }))).toThrow(reason);
});

test("a lock file keeps all but the version and checksums of the providers that are given", () => {
  const lock = (version: string, hashes: string[]) =>
    onWindows(`${block("google", version, hashes)}\n# Ours.\n${block("random", "3.7.2", [ZH])}`);
  const project = projectWith({ [LOCK_FILE]: lock("7.33.0", [H1, ZH]) });
  expect(readLock(project)).toEqual([PIN]);
  rewriteLock(project, [{ ...PIN, version: "7.45.0", hashes: [H1] }]);
  expect(readFileSync(join(project, LOCK_FILE), "utf8")).toBe(lock("7.45.0", [H1]));
});

test.for([
  [["--drop-in"], `This folder has no ${PIN_FILE}: .*tofu init`],
  [["--drop-in", "--upstream", "https://mirror.example.com/"], `This folder has no ${PIN_FILE}`],
  [["--drop-in", "--pin"], "Nothing to pin: .*Run `tofu init`"],
  [["--pin"], "--pin needs --drop-in"],
] as const)("install %j in a new folder is one line that says what to do", async ([[...args], reason]) => {
  const { steady, home } = await commandLine();
  const { code, stderr } = await steady("install", ...args).done;
  expect([code, stderr]).toEqual([1, expect.stringMatching(`^error: ${reason}.*\n$`)]);
  expect(existsSync(join(home, ".terraform.d"))).toBe(false);
});

let real: string;
let pinned: string;
const providers = join(root, "providers");
const mirror = join(root, "mirror");
const installIn = (project: string, options: object = {}) =>
  installPinned({ project, dir: join(project, "mirror"), from: join(built().dist, "provider"), env: {}, ...options });
const committed = (edit = (text: string) => text) => ({
  [PIN_FILE]: readFileSync(join(pinned, PIN_FILE), "utf8"),
  [LOCK_FILE]: edit(readFileSync(join(pinned, LOCK_FILE), "utf8")),
});

beforeAll(async () => {
  const file = { name: "terraform-provider-google", bytes: readFileSync((await buildStandIn(root))()) };
  mkdirSync(packageIn(providers), { recursive: true });
  writeFileSync(join(packageIn(providers), file.name), file.bytes, { mode: 0o755 });
  real = checksumOf(digestsOf([file]));
  pinned = projectWith({ [LOCK_FILE]: block("google", STAND_IN_VERSION, [real, ZH]) });
  await installIn(pinned, { dir: mirror, pin: true, upstream: [providers] });
});

test("pinning moves the real checksums out of the lock file, and pinning again keeps them", async () => {
  expect(readPins(pinned)).toEqual([{ ...PIN, version: STAND_IN_VERSION, hashes: [real, ZH] }]);
  const [{ hashes }] = readLock(pinned);
  expect([hashes.length, hashes.includes(real)]).toEqual([1, false]);

  const project = projectWith(committed((lock) => lock.replace(hashes[0], H1)));
  await expect(installIn(project, { dir: mirror })).rejects.toMatchObject({
    summary: expect.stringContaining("does not have this build"),
  });
  await installIn(project, { dir: mirror, pin: true });
  expect([readPins(project), readLock(project)]).toEqual([readPins(pinned), readLock(pinned)]);
});

test("a version that only the lock file has moved to is refused, and a provider that only it has is named", async () => {
  const bumped = projectWith(committed((lock) => lock.replace(STAND_IN_VERSION, "8.0.0")));
  await expect(installIn(bumped)).rejects.toThrow("--pin` to move to 8.0.0");
  const wider = projectWith(committed((lock) => lock + block("google-beta", "7.33.0", [ZH])));
  expect((await installIn(wider, { dir: mirror })).unpinned).toEqual(["hashicorp/google-beta 7.33.0"]);
});

test.for([
  ["~> 7.30", ["7.30.0", "7.45.1"], ["7.8.0", "8.0.0"]],
  ["~> 7.30.1", ["7.30.2"], ["7.30.0", "7.31.0"]],
  [">= 7.0, != 7.2.0, < 8", ["7.0.0", "7.10.0"], ["6.9.0", "7.2.0", "8.0.0"]],
  ["7.33.0", ["7.33.0"], ["7.33.1"]],
] as const)("the constraint %s", ([constraint, taken, refused]) => {
  expect([...taken, ...refused].filter((version) => satisfies(version, constraint))).toEqual(taken);
});

test("a version that `init` would refuse leaves the pin as it is", async () => {
  const files = committed((lock) => lock.replace(">= 3.0.0", "~> 7.30"));
  const config = (version: string) => ({
    "main.tf": `terraform {\n required_providers {\n google = { source = "hashicorp/google", version = "${version}" }\n}\n}`,
  });
  for (const [more, reason] of [
    [{}, `"~> 7.30" in ${LOCK_FILE}`],
    [config(">= 7.30"), "main.tf"],
  ] as const) {
    const project = projectWith({ ...files, ...more });
    await expect(installIn(project, { pin: "7.8.0" })).rejects.toMatchObject({
      summary: expect.stringContaining(reason),
    });
    expect(readPins(project)).toEqual(readPins(pinned));
  }
  // The config has moved on, and only the download is missing.
  await expect(installIn(projectWith({ ...files, ...config("7.8.0") }), { pin: "7.8.0" })).rejects.toThrow(
    "to download",
  );
});

test("a provider that is pinned with nothing to check it by is named, and the folder's mirror needs no config", async () => {
  const { steady, home } = await commandLine();
  writeFileSync(join(home, LOCK_FILE), block("google", "7.0.0", [H1, ZH]));
  const args = ["--drop-in", "--pin", STAND_IN_VERSION, "--upstream", providers, "--dir", "terraform.d/plugins"];
  const { stdout } = await steady("install", ...args).done;
  expect(stdout).toMatch(/was pinned unchecked.*search this mirror by themselves/s);
  expect(stdout).not.toContain("provider_installation");
});

test("with no engine, the install says what to do", async () => {
  await expect(installIn(projectWith(committed()))).rejects.toThrow(/^Neither tofu nor terraform is on the PATH.*$/);
});

test.for([
  ["another executable", "terraform-provider-google"],
  ["one more file", "libc.so.6"],
])("an upstream with %s is refused, and never run", async ([, name]) => {
  const project = projectWith(committed());
  const upstream = join(project, "providers");
  cpSync(providers, upstream, { recursive: true });
  writeFileSync(join(packageIn(upstream), name), `#!/bin/sh\n: > "${project}/ran"\n`);
  await expect(installIn(project, { upstream: [upstream] })).rejects.toThrow(
    `matches no checksum that ${PIN_FILE} has`,
  );
  expect(["ran", "mirror"].filter((name) => existsSync(join(project, name)))).toEqual([]);
});

test("the provider does not start from a copy that has changed, and an install neither reuses nor keeps it", async () => {
  const project = projectWith(committed());
  const dir = join(project, "mirror");
  cpSync(mirror, dir, { recursive: true });
  const copy = join(upstreamFolder(dir, { name: "google", version: STAND_IN_VERSION }), EXECUTABLE_FILE);
  utimesSync(copy, 1, 1);
  expect(openInstallation(packageIn(dir)).target.name).toBe("google");

  appendFileSync(copy, "# More.\n");
  expect(() => openInstallation(packageIn(dir))).toThrow("has changed since it was installed");
  await expect(installIn(project)).rejects.toThrow("to download");
  await installIn(project, { upstream: [providers] });
  expect(openInstallation(packageIn(dir)).target.name).toBe("google");
});
