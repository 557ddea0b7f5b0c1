// Plants mistakes in a copy of the source, and holds the type checker and the linter to finding each.
import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";

function copyOfSource() {
  const root = mkdtempSync(join(tmpdir(), "steady-checks-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const name of ["src", "tsconfig.json", "biome.json", "package.json", ".gitignore"]) {
    cpSync(name, join(root, name), { recursive: true });
  }
  symlinkSync(resolve("node_modules"), join(root, "node_modules"));
  return root;
}

function run(root, tool, ...args) {
  const { stdout, stderr } = spawnSync(resolve("node_modules/.bin", tool), args, {
    cwd: root,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  return stdout + stderr;
}

/** What is wrong, where, the right text, the wrong one, and what the compiler must then say. */
const MISTAKES = [
  [
    "an API name that a field states",
    "parts/disk/fields.ts",
    'api: "sizeGb"',
    'api: "sizeGB"',
    "size has no such name or shape in the API",
  ],
  [
    "an API name that derives from the key",
    "parts/node-config/kubelet.ts",
    "cpu_cfs_quota_period:",
    "cpu_cfs_quota_perod:",
    "cpu_cfs_quota_perod has no such name or shape in the API",
  ],
  [
    "a number where the API has a string",
    "parts/instance/scheduling.ts",
    "seconds: required(int64()",
    "seconds: required(integer()",
    "seconds has another type in the API",
  ],
  [
    "an option of a mapping",
    "parts/common/keys.ts",
    "mayBeOmitted: true",
    "mayBeOmited: true",
    "api has no option mayBeOmited",
  ],
  ["a key of a request", "resources/instance/instance.ts", "fingerprint: live", "fingerprnt: live", "fingerprnt"],
  ["a key of a pool's update", "parts/node-config/methods.ts", 'rolling("flexStart"', 'rolling("flexStrt"', "flexStrt"],
  ["the name of a call", "parts/disk/methods.ts", 'diskCall(address, "resize"', 'diskCall(address, "resise"', "resise"],
  [
    "a state name in a method",
    "resources/instance/scheduling-methods.ts",
    "want.on_host_maintenance",
    "want.on_host_maintnance",
    "on_host_maintnance",
  ],
  [
    "a step of a path",
    "resources/instance/update.ts",
    '["can_ip_forward", whole',
    '["can_ip_foward", whole',
    "can_ip_foward",
  ],
  [
    "a field with no way to change",
    "parts/node-pool/methods.ts",
    "  placement_policy: replace,\n",
    "",
    "Property 'placement_policy' is missing",
  ],
];

test("a misspelt name, or a field with no method, fails the type check", () => {
  const root = copyOfSource();
  for (const [what, file, right, wrong] of MISTAKES) {
    const path = join(root, "src", file);
    const source = readFileSync(path, "utf8");
    expect(source, what).toContain(right);
    writeFileSync(path, source.replace(right, wrong));
  }
  const output = run(root, "tsc", "--pretty", "false");
  const missed = MISTAKES.filter(([, , , , said]) => !output.includes(said));
  expect(missed.map(([what]) => what)).toEqual([]);
});

const FORBIDDEN = [
  ["resources/disk/disk.ts", 'export { instance } from "../instance/instance.ts";', "No resource imports another"],
  [
    "resources/address/address.ts",
    'export { disk } from "../../resources/disk/disk.ts";',
    "No resource imports another",
  ],
  ["parts/disk/fields.ts", 'export { disk } from "../../resources/disk/disk.ts";', "parts may import only"],
  ["parts/disk/methods.ts", 'export { textAt } from "../../core/value.ts";', "unchecked strings"],
  ["resources/instance/update.ts", 'export { rootOf } from "../../core/scope.ts";', "unchecked strings"],
  ["parts/common/keys.ts", 'export const keyOf = (disk: { key: string }) => disk["key"];', "useLiteralKeys"],
  ["google/place.ts", 'export { keyFields } from "../parts/common/keys.ts";', "google may import only"],
  ["core/value.ts", 'export { path } from "../google/address.ts";', "core imports no other layer"],
  ["terraform/schema.ts", 'export { redact } from "../explain/redact.ts";', "terraform may import only"],
  ["emulator/errors.ts", 'export { at } from "../core/value.ts";', "emulator imports no other layer"],
];

test("the linter forbids imports between resources and against the layers, and access by strings", () => {
  const root = copyOfSource();
  for (const [file, line] of FORBIDDEN) appendFileSync(join(root, "src", file), `${line}\n`);
  const files = FORBIDDEN.map(([file]) => `src/${file}`);
  const output = run(root, "biome", "lint", "--vcs-enabled=false", "--reporter=github", ...files);
  const errors = output.split("\n").filter((line) => line.startsWith("::error"));
  const missed = FORBIDDEN.filter(
    ([file, , said]) => !errors.some((line) => line.includes(`src/${file}`) && line.includes(said)),
  );
  expect(missed).toEqual([]);
});
