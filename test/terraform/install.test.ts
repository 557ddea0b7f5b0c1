import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { build } from "../../scripts/build.mjs";
import { defaultMirror, install, uninstall } from "../../src/cli/install.ts";
import { seal } from "../../src/cli/seal.ts";
import { VERSION } from "../../src/provider/version.ts";
import { start } from "../support/process.ts";
import { built } from "../support/programs.ts";

const from = () => join(built().dist, "provider");
const contents = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "steady test "));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test("the build is reproducible, holds no path of this machine, and starts without the heavy libraries", async () => {
  const again = scratch();
  await build(again);
  const files = contents(join(again, "provider"));
  expect(files).toEqual(contents(from()));
  const checkout = fileURLToPath(new URL("../..", import.meta.url));
  expect(Object.keys(files).filter((name) => files[name].includes(checkout))).toEqual([]);

  const importsOf = (name) => [...files[name].matchAll(/(?:from|import)\s*"\.\/(.+?)"/g)].map(([, chunk]) => chunk);
  const loaded = new Set(["main.mjs"]);
  for (const name of loaded) for (const chunk of importsOf(name)) loaded.add(chunk);
  const heavy = Object.keys(files).filter((name) => /node_modules\/(undici|google-auth-library)\//.test(files[name]));
  expect(heavy).not.toEqual([]);
  expect(heavy.filter((name) => loaded.has(name))).toEqual([]);
});

test("every platform gets the same files", () => {
  const dir = scratch();
  const { folders } = install({ dir, from: from() });
  const platforms = ["darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64"];
  expect(folders).toEqual(platforms.map((platform) => join(dir, "steady.local/gcp/steady", VERSION, platform)));
  for (const folder of folders) expect(contents(folder)).toEqual(contents(folders[0]));
});

test("tofu finds the default install with no settings, after the build has gone, inside a CommonJS project", async () => {
  const [home, copy] = [scratch(), join(scratch(), "provider")];
  writeFileSync(join(home, "package.json"), '{ "type": "commonjs" }');
  writeFileSync(
    join(home, "main.tf"),
    `terraform {
      required_providers { google = { source = "steady.local/gcp/steady" } }
      provider_meta "google" { module_name = "example" }
    }
    resource "google_compute_address" "a" { name = "Not A Name" }`,
  );
  cpSync(from(), copy, { recursive: true });
  vi.stubEnv("HOME", home);
  vi.stubEnv("XDG_CONFIG_HOME", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  install({ from: copy });
  rmSync(copy, { recursive: true });

  const sealed = await seal({ home });
  onTestFinished(sealed.close);
  const { TF_CLI_CONFIG_FILE: _, ...env } = sealed.env;
  const tofu = (command) => start(built().tofu, [command, "-no-color"], { cwd: home, env }).done;
  expect(await tofu("init")).toMatchObject({ code: 0 });
  expect((await tofu("validate")).stderr).toContain("Invalid value for name");
  expect(sealed.refused).toEqual([]);
});

test("the default mirror does not hide OpenTofu's XDG settings", () => {
  const HOME = scratch();
  const env = { HOME, XDG_CONFIG_HOME: join(HOME, "config") };
  expect(defaultMirror(env)).toBe(join(HOME, ".terraform.d/plugins"));
  mkdirSync(join(HOME, "config/opentofu"), { recursive: true });
  expect(defaultMirror(env)).toMatch(/(\.local\/share\/|Application Support\/io\.)terraform\/plugins$/);
});

test("the launcher says when node is missing or too old", async () => {
  const folder = scratch();
  const launch = (env) => start(join(from(), "terraform-provider-steady"), [], { env }).done;
  expect(await launch({ PATH: folder })).toMatchObject({ code: 1, stdout: expect.stringContaining("no node on the") });
  writeFileSync(join(folder, "old.cjs"), 'Object.defineProperty(process.versions, "node", { value: "18.19.0" });');
  const old = await launch({ PATH: dirname(process.execPath), NODE_OPTIONS: `--require "${join(folder, "old.cjs")}"` });
  expect(old).toMatchObject({ code: 1, stdout: expect.stringMatching(/Node\.js 20 or newer.* 18\.19\.0/) });
});

test("a second install drops the files of the first", () => {
  const [dir, older] = [scratch(), scratch()];
  writeFileSync(join(older, "terraform-provider-steady"), "");
  writeFileSync(join(older, "old-chunk.mjs"), "");
  install({ dir, from: older });
  expect(readdirSync(install({ dir, from: from() }).folders[0])).not.toContain("old-chunk.mjs");
});

test("a second install of one build touches only what is wrong, since a provider may be running", () => {
  const dir = scratch();
  const [folder] = install({ dir, from: from() }).folders;
  const inodes = () => readdirSync(folder).map((name) => `${name} ${statSync(join(folder, name)).ino}`);
  const [before, launcher] = [inodes(), join(folder, "terraform-provider-steady")];
  chmodSync(launcher, 0o644);
  install({ dir, from: from() });
  expect(inodes().filter((entry) => !before.includes(entry))).toEqual([expect.stringMatching(/^terraform-provider/)]);
  expect(statSync(launcher).mode & 0o777).toBe(0o755);
});

test("a receipt of a newer version is refused as such", () => {
  const dir = scratch();
  writeFileSync(join(install({ dir, from: from() }).folders[0], "steady-install.json"), '{"version":2}');
  expect(() => install({ dir, from: from() })).toThrow("installed by a newer release of Steady");
});

test("install refuses a folder that is someone else's, and a missing build, before it writes", () => {
  const dir = scratch();
  expect(() => install({ dir, from: join(dir, "absent") })).toThrow("npm run build");
  const theirs = join(dir, "steady.local/gcp/steady", VERSION, "linux_arm64");
  mkdirSync(theirs, { recursive: true });
  writeFileSync(join(theirs, "terraform-provider-steady"), "theirs");
  expect(() => install({ dir, from: from() })).toThrow("did not install");
  expect(readdirSync(dirname(theirs))).toEqual(["linux_arm64"]);
  expect(uninstall({ dir })).toEqual({ dir, versions: [], dropIns: [], kept: [theirs] });
});

test("uninstall leaves the mirror as it was", () => {
  const dir = scratch();
  mkdirSync(join(dir, "example.com"));
  install({ dir, from: from() });
  expect(uninstall({ dir })).toEqual({ dir, versions: [VERSION], dropIns: [], kept: [] });
  expect(readdirSync(dir)).toEqual(["example.com"]);
  expect(uninstall({ dir }).versions).toEqual([]);
});

test("uninstall removes only what a version 1 receipt lists inside its own folder", () => {
  const dir = scratch();
  const folder = join(dir, "steady.local/gcp/steady/0.0.1/linux_amd64");
  mkdirSync(folder, { recursive: true });
  for (const name of ["main.mjs", "notes.txt", "../outside"]) writeFileSync(join(folder, name), "");
  writeFileSync(join(folder, "steady-install.json"), '{"version":1,"files":["main.mjs","../outside"]}');
  expect(uninstall({ dir })).toEqual({ dir, versions: ["0.0.1"], dropIns: [], kept: [folder] });
  expect([readdirSync(folder), existsSync(join(folder, "../outside"))]).toEqual([["notes.txt"], true]);
});
