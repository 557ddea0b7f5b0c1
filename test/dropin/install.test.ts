import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { uninstall } from "../../src/cli/install.ts";
import { built } from "../support/index.ts";
import { commandLine } from "../support/steady.ts";
import { buildStandIn, HOSTS, installInto, packageIn, scratch } from "./mirror.ts";
import { currentRelease } from "./releases.ts";

const root = scratch();
let standIn: Awaited<ReturnType<typeof buildStandIn>>;
beforeAll(async () => {
  standIn = await buildStandIn(root);
});

const contents = (folder) => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "latin1")]);
function put(file, text) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { mode: 0o755 });
  return file;
}

test("the command installs under each upstream's name for both hosts, and uninstall leaves the rest", async () => {
  const { steady, home } = await commandLine();
  const mirror = join(home, ".terraform.d/plugins");
  const real = put(join(packageIn(mirror, "google", "7.1.0"), "terraform-provider-google"), "real");
  // As OpenTofu's registry ships it: only the folder has the version.
  const providers = join(home, ".terraform/providers");
  cpSync(standIn(), join(packageIn(providers), "terraform-provider-google"));

  const { code, output } = await steady(
    "install",
    "--drop-in",
    "--upstream",
    providers,
    "--upstream",
    standIn("google-beta"),
  ).done;
  expect(code, output).toBe(0);
  expect(output).toMatch(
    /as hashicorp\/google 7.99.0.*attached_disk.*only guarded.*google-beta 7.99.0.*\.terraform\.lock\.hcl/s,
  );
  for (const host of Object.values(HOSTS)) {
    for (const name of ["google", "google-beta"]) {
      expect(statSync(join(packageIn(mirror, name, undefined, host), `terraform-provider-${name}`)).mode & 0o111).toBe(
        0o111,
      );
    }
  }

  // The lock file hashes these files, so they must not depend on any path.
  const other = join(root, "elsewhere");
  await installInto(other, standIn());
  expect(contents(join(packageIn(other), "../darwin_arm64"))).toEqual(contents(packageIn(mirror)));
  await expect(installInto(join(root, "third"), other)).rejects.toThrow("holds Steady's own drop-in");

  expect((await steady("uninstall").done).stdout).toContain("hashicorp/google 7.99.0, hashicorp/google-beta 7.99.0");
  const left = readdirSync(mirror, { recursive: true }).filter((path) => !real.includes(path));
  expect([left, readFileSync(real, "utf8")]).toEqual([[], "real"]);
  expect(await steady("install", "--drop-in").done).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--upstream"),
  });
});

test("it takes 8.x, and an unknown major version whose schema versions match, with a notice", async () => {
  const { steady } = await commandLine();
  const upstreams = [standIn("google", "8.2.0"), standIn("google-beta", "10.0.0", currentRelease())];
  const { code, output } = await steady("install", "--drop-in", ...upstreams.flatMap((one) => ["--upstream", one]))
    .done;
  expect(code, output).toBe(0);
  expect(output).toMatch(/google 8.2.0 .*\n.*only guarded.\n.*google-beta 10.0.0 .*\n.*does not know this major.*\n\n/);
});

test("it never overwrites a real provider", async () => {
  const mirror = join(root, "taken");
  const real = put(join(packageIn(mirror, "google", undefined, HOSTS.terraform), "terraform-provider-google"), "real");
  await expect(installInto(mirror, standIn())).rejects.toThrow("holds files that Steady did not install");
  expect(uninstall({ dir: mirror }).dropIns).toEqual([]);
  expect([readdirSync(mirror), readFileSync(real, "utf8")]).toEqual([[HOSTS.terraform], "real"]);
});

test("a real provider that has been unpacked over the drop-in is neither overwritten nor removed", async () => {
  const mirror = join(root, "unpacked");
  await installInto(mirror, standIn());
  const text = "real".repeat(100_000);
  const real = put(join(packageIn(mirror), "terraform-provider-google"), text);
  await expect(installInto(mirror, standIn())).rejects.toThrow("holds files that Steady did not install");
  expect(uninstall({ dir: mirror }).kept).toEqual([packageIn(mirror)]);
  expect([readdirSync(dirname(real)), readFileSync(real, "utf8") === text]).toEqual([
    ["terraform-provider-google"],
    true,
  ]);
});

test.for([
  ["an older major version", () => standIn("google", "6.50.0"), "6.50.0, and drop-in mode needs 7.0 or later"],
  [
    "an unknown major version with another schema version",
    () => standIn("google", "9.0.0"),
    "hashicorp/google 9.0.0 stores google_compute_attached_disk in a schema version that Steady lacks",
  ],
  ["a missing path", () => join(root, "nothing"), "does not exist"],
  ["another file", () => put(join(root, "tofu"), ""), "neither is nor holds"],
  ["a file with no version", () => put(join(root, "terraform-provider-google"), ""), "Cannot tell the version"],
  [
    "a program that fails",
    () => put(join(root, "terraform-provider-google_v7.0.0"), "#!/bin/sh\nexit 3"),
    "exited with code 3",
  ],
  [
    "a program that is no plugin",
    () => put(join(root, "terraform-provider-google_v7.0.1"), "#!/bin/sh\necho hello; exec sleep 600"),
    'it said "hello"',
  ],
] as const)("it refuses %s, and writes nothing", async ([, upstream, reason]) => {
  await expect(installInto(join(root, "refused"), upstream())).rejects.toThrow(reason);
  expect(existsSync(join(root, "refused"))).toBe(false);
});

test("the plain provider loads none of drop-in mode", () => {
  const read = (name) => readFileSync(join(built().dist, "provider", name), "utf8");
  const loaded = new Set(["main.mjs"]);
  for (const name of loaded) {
    for (const [, chunk] of read(name).matchAll(/(?:from|import)\s*"\.\/([^"]+)"/g)) loaded.add(chunk);
  }
  const holders = readdirSync(join(built().dist, "provider")).filter((name) => read(name).includes("StreamStdio"));
  expect(loaded.size).toBeGreaterThan(1);
  expect(holders.map((name) => loaded.has(name))).toEqual([false]);
});
