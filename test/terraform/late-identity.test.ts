import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { instance } from "../../src/resources/instance/instance.ts";
import { declaresIdentity } from "../../src/terraform/late-identity.ts";

const [GOOGLE, BETA] = ["registry.terraform.io/hashicorp/google", "registry.opentofu.org/hashicorp/google-beta"];
const STEADY = "steady.local/gcp/steady";

const lock = (versions: Record<string, string>) => ({
  ".terraform.lock.hcl": Object.entries({ ...versions, [STEADY]: "0.1.0" })
    .map(
      ([source, version]) =>
        `provider "${source}" {\r\n  version     = "${version}"\r\n  constraints = ">= 4.0.0"\r\n  hashes = [\r\n    "h1:a=",\r\n  ]\r\n}\r\n`,
    )
    .join("\r\n"),
});
const stateOf = (source: string, version: number, type = instance.type) =>
  JSON.stringify({
    resources: [{ type, provider: `provider["${source}"].alias`, instances: [{ identity_schema_version: version }] }],
  });
const state = (...args: Parameters<typeof stateOf>) => ({ "terraform.tfstate": stateOf(...args) });
const backend = (type: string, config = {}) => ({
  ".terraform/terraform.tfstate": JSON.stringify({ backend: { type, config } }),
});
const [OLD, NEW, REMOTE] = [lock({ [GOOGLE]: "7.33.0" }), lock({ [GOOGLE]: "7.42.0" }), backend("gcs")];
const MIXED = lock({ [GOOGLE]: "7.9.0", [BETA]: "10.0.0" });

function declaredIn(files: Record<string, string>, env = {}): boolean {
  const [folder, home] = [mkdtempSync(join(tmpdir(), "steady-")), process.cwd()];
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  process.chdir(folder);
  try {
    return declaresIdentity(instance, env);
  } finally {
    process.chdir(home);
  }
}

test.for([
  ["a new folder", false, {}],
  ["a newer release", true, NEW],
  ["an older release", false, { ...OLD, ...state(GOOGLE, 0) }],
  ["an older release, and state that Steady has marked", true, { ...OLD, ...state(STEADY, 1) }],
  ["an older release, and a disk's identity", false, { ...OLD, ...state(STEADY, 1, "google_compute_disk") }],
  ["both, and a VM of the newer", false, { ...MIXED, ...state(BETA, 1) }],
  ["both, and a marked VM of Steady's", true, { ...MIXED, ...state(STEADY, 1) }],
  ["no release, and unmarked state", false, { ...lock({}), ...state(STEADY, 0) }],
  ["no release, and marked state", true, { ...lock({}), ...state(STEADY, 1) }],
  ["remote state, and an older release", false, { ...REMOTE, ...OLD, ...state(STEADY, 1) }],
  ["remote state, and an older beta", false, { ...REMOTE, ...lock({ [GOOGLE]: "8.0.0", [BETA]: "7.41.0" }) }],
  ["remote state, and no release", true, { ...REMOTE, ...state(STEADY, 0) }],
  ["a backend that init skipped", true, { "main.tf": 'terraform {\n  backend "gcs" {}\n}' }],
  ["encrypted state", true, { "terraform.tfstate": '{"encrypted_data":"YQ=="}' }],
  ["a local backend's path", true, { ...backend("local", { path: "a/b" }), "a/b": stateOf(STEADY, 1) }],
  [
    "a workspace",
    true,
    { ".terraform/environment": "a", "terraform.tfstate.d/a/terraform.tfstate": stateOf(STEADY, 1) },
  ],
  ["another workspace", false, { ".terraform/environment": "a", ...state(STEADY, 1) }],
] as const)("with %s, the VM's identity is declared: %s", ([, expected, files]) => {
  expect(declaredIn(files)).toBe(expected);
});

test("STEADY_VM_IDENTITY overrules the folder", () => {
  expect(declaredIn(OLD, { STEADY_VM_IDENTITY: "true" })).toBe(true);
  expect(declaredIn(NEW, { STEADY_VM_IDENTITY: "false" })).toBe(false);
  expect(() => declaredIn(NEW, { STEADY_VM_IDENTITY: "off" })).toThrow('It must be "true" or "false"');
});
