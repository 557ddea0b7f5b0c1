// `steady compare` on roots that the real hashicorp/google has applied.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { PROJECT, test, ZONE } from "../../support/index.ts";
import { initialise, PROVIDER, REQUIRED, snapshot, stateServer, steadyIn, succeed } from "./root.ts";

const SECRET = "hunter2-hunter2";
const MODULE = `
  terraform {\n${REQUIRED}\n}
  variable "edited" { type = bool }
  variable "password" { type = string }
  resource "google_compute_region_disk" "ledger" {
    name          = "ledger"
    size          = 200
    replica_zones = var.edited ? ["us-central1-b", "us-central1-a"] : ["us-central1-a", "us-central1-b"]
  }
  resource "google_compute_instance" "payroll" {
    for_each                  = toset(["scripted", "resized"])
    name                      = "payroll-\${each.key}"
    machine_type              = var.edited && each.key == "resized" ? "e2-medium" : "e2-small"
    metadata_startup_script   = var.edited && each.key == "scripted" ? null : file("\${path.module}/../../boot.sh")
    metadata                  = { wages = var.edited && each.key == "resized" ? var.password : "none" }
    allow_stopping_for_update = true
    boot_disk {
      initialize_params { image = "debian-cloud/debian-12" }
    }
    network_interface {
      network = "default"
      access_config {}
    }
  }`;

const rootWith = (backend: string) => `
  terraform {\n${REQUIRED}\n${backend}\n}
  ${PROVIDER}
  variable "edited" { type = bool }
  variable "password" {
    type      = string
    sensitive = true
  }
  resource "google_compute_network" "backoffice" { name = "backoffice" }
  module "accounts" {
    source   = "../modules/accounts"
    edited   = var.edited
    password = var.password
  }`;

test.concurrent("OpenTofu, a remote backend and a plugin cache: it reports, and writes nothing", async ({
  open,
  onTestFinished,
}) => {
  const workspace = await open({ providers: {}, incumbent: true });
  const { emulator, env } = workspace;
  const server = await stateServer();
  onTestFinished(server.close);
  Object.assign(env, { TF_DATA_DIR: "../data", TF_PLUGIN_CACHE_DIR: join(dirname(workspace.dir), "cache") });
  mkdirSync(env.TF_PLUGIN_CACHE_DIR);
  await initialise(workspace, {
    "main.tf": rootWith(server.backend),
    "../modules/accounts/main.tf": MODULE,
    "../boot.sh": "echo up",
    "../vars/prod.tfvars": `edited = false\npassword = "${SECRET}"`,
  });
  await succeed(workspace, "apply", "-auto-approve", "-var-file=../vars/prod.tfvars");

  emulator.clearCalls();
  server.verbs.length = 0;
  emulator.inject({ method: "addresses.list", effect: "permission", times: Infinity });
  const before = snapshot(workspace);
  const report = join(dirname(workspace.dir), "report.json");
  const args = ["compare", "--var-file", "../vars/prod.tfvars", "--var", "edited=true", "--report", report];
  const { code, stdout, stderr } = await steadyIn(workspace, args, { TF_CLI_ARGS_plan: "-lock=true" }).done;
  expect(code, stdout + stderr).toBe(0);
  expect(stderr).toContain("Planning with hashicorp/google\n");
  expect(stdout).toContain(`Phantom changes that Steady drops (1)
  module.accounts.google_compute_region_disk.ledger
    hashicorp/google: replace. Steady: no change.
    replica_zones: ["…/zones/us-central1-a","…/zones/us-central1-b"] -> ["us-central1-b","us-central1-a"]`);
  expect(stdout).toContain(`Replacements and disruptions that Steady avoids (1)
  module.accounts.google_compute_instance.payroll["scripted"]
    hashicorp/google: replace. Steady: update (live).`);
  expect(stdout).toContain(`Disruptions that Steady announces (1)
  module.accounts.google_compute_instance.payroll["resized"]
    hashicorp/google: update (restart). Steady: update (restart).
    machine_type: "e2-small" -> "e2-medium"
    metadata.wages: (sensitive) -> (sensitive)`);
  expect(stdout).toMatch(/lacks \(1\)\n {2}compute\.addresses\.list \(\d+ requests?\)/);
  expect(stdout).toContain("Compared 4 objects, 3 of the types that Steady serves.");
  expect(stdout + stderr).not.toContain(SECRET);

  const scrubbed = readFileSync(report, "utf8");
  expect(JSON.parse(scrubbed).findings.map(({ kind }) => kind)).toEqual(["phantom", "avoided", "announced"]);
  expect(scrubbed).not.toMatch(/ledger|payroll|accounts|wages|backoffice|hunter2|test-project|central|e2-/);

  rmSync(report);
  expect(snapshot(workspace)).toEqual(before);
  expect(emulator.mutations()).toEqual([]);
  expect(new Set(server.verbs)).toEqual(new Set(["GET"]));
});

const POOL = `
  terraform {\n${REQUIRED}\n}
  ${PROVIDER}
  variable "size" { type = number }
  resource "google_compute_disk" "data" {
    name = "data-\${terraform.workspace}"
    type = "pd-balanced"
    size = var.size
  }
  resource "google_compute_address" "ip" { name = "ip-\${terraform.workspace}" }
  output "ip" { value = google_compute_address.ip.address }`;

test.concurrent("Terraform and a workspace: agreement, a failure of Steady's, and what stops a run", async ({
  open,
}) => {
  const workspace = await open({ engine: "terraform", providers: {}, incumbent: true });
  await initialise(workspace, { "main.tf": POOL });
  await succeed(workspace, "workspace", "new", "staging");
  await succeed(workspace, "apply", "-auto-approve", "-var=size=20");
  // As git checks it out on Windows.
  const lock = readFileSync(join(workspace.dir, ".terraform.lock.hcl"), "utf8");
  workspace.writeFiles({ ".terraform.lock.hcl": lock.replaceAll("\n", "\r\n") });
  const before = snapshot(workspace);
  const compare = (args: string[], env = {}) => steadyIn(workspace, ["compare", ...args], env);
  const lastLine = async (args: string[], env = {}) => {
    const { code, stdout, stderr } = await compare(args, env).done;
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
    return stderr.trimEnd().split("\n").at(-1);
  };

  const same = await compare(["--var", "size=30", "--target", "google_compute_disk.data"]).done;
  expect(same, same.output).toMatchObject({ code: 0 });
  expect(same.stdout).toContain("Compared 1 object, 1 of the types that Steady serves.\nBoth providers plan the same");

  // Someone has grown the disk. hashicorp/google would replace it to shrink it, and Steady refuses.
  workspace.emulator.edit(`projects/${PROJECT}/zones/${ZONE}/disks/data-staging`, (disk) => {
    disk.sizeGb = "50";
  });
  const failed = await compare(["--var", "size=20", "--format", "json"]).done;
  expect(failed.code, failed.output).toBe(2);
  expect(JSON.parse(failed.stdout)).toMatchObject({
    errors: [
      { address: "google_compute_disk.data", summary: expect.stringContaining("changed outside of its config") },
    ],
    compared: { google_compute_address: 1 },
    not_compared: 1,
    findings: [],
  });

  expect(await lastLine([], { TF_WORKSPACE: "stagign" })).toMatch(/^error: There is no workspace "stagign"/);
  // With a file named, Google's library looks no further, so it asks for no metadata server.
  const absent = { GOOGLE_OAUTH_ACCESS_TOKEN: "", GOOGLE_APPLICATION_CREDENTIALS: join(workspace.dir, "none.json") };
  expect(await lastLine(["--var", "size=20"], absent)).toMatch(/^error: No Google credentials: Run `gcloud auth/);

  const held = workspace.emulator.inject({ method: "disks.get", effect: "holdBefore" });
  const running = compare(["--var", "size=20"]);
  await held.arrived;
  running.signalGroup("SIGINT");
  held.release();
  expect(await running.done).toMatchObject({ code: 130, stdout: "" });
  expect(snapshot(workspace)).toEqual(before);
});

const SHARED = `
  terraform {
    ${REQUIRED}
    encryption {
      key_provider "pbkdf2" "k" {
        passphrase = var.phrase
        iterations = 200000
      }
      method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
      state { method = method.aes_gcm.m }
    }
  }
  ${PROVIDER}
  variable "phrase" { sensitive = true }
  variable "name" { type = string }
  resource "google_compute_disk" "data" { name = var.name }
  resource "google_compute_instance" "web" {
    name         = "web"
    machine_type = "e2-small"
    boot_disk {
      initialize_params { image = "debian-cloud/debian-12" }
    }
    network_interface { network = "default" }
  }`;

test.concurrent("an encrypted state, a pipe, flags in the environment, and what others have added", async ({
  open,
}) => {
  const workspace = await open({ providers: {}, incumbent: true });
  const { emulator, dir } = workspace;
  const phrase = "phrase=a long enough phrase";
  workspace.env.TF_VAR_phrase = phrase.slice(7);
  await initialise(workspace, { "main.tf": SHARED });
  await succeed(workspace, "apply", "-auto-approve", "-var=name=data");
  delete workspace.env.TF_VAR_phrase;
  const unset = await steadyIn(workspace, ["compare"]).done;
  expect(unset.stderr).toMatch(/\nerror: No value for phrase: Give --var or --var-file, as you do for `plan`.\n$/);

  const inZone = `projects/${PROJECT}/zones/${ZONE}`;
  for (const name of ["extra", "found"]) emulator.add(`${inZone}/disks/${name}`);
  emulator.edit(`${inZone}/instances/web`, (vm) => {
    vm.metadata.items = [{ key: "ssh-keys", value: "ann:ssh-rsa AAAA" }];
    const source = emulator.get(`${inZone}/disks/extra`).selfLink;
    vm.disks.push({ source, deviceName: "extra", mode: "READ_WRITE", type: "PERSISTENT", boot: false, index: 1 });
  });
  workspace.writeFiles({ "found.tf": `import {\n to = google_compute_disk.found\n id = "${inZone}/disks/found"\n}` });
  const pipe = join(dirname(dir), "values");
  execFileSync("mkfifo", [pipe]);
  const TF_CLI_ARGS_plan = `-var '${phrase}' -replace=google_compute_disk.data -generate-config-out=made.tf`;
  const [{ code, stdout, output }] = await Promise.all([
    steadyIn(workspace, ["compare", "--var-file", pipe], { TF_CLI_ARGS_plan }).done,
    writeFile(pipe, 'name = "data"'),
  ]);
  expect(code, output).toBe(0);
  expect(stdout).toContain(`Real differences that Steady leaves alone (1)
  google_compute_instance.web
    hashicorp/google: update (interrupt). Steady: no change.
    attached_disk: (1 block) -> []
    metadata.ssh-keys: (not shown) -> (unset)`);
  expect(stdout).toContain(`Disruptions that Steady announces (1)
  google_compute_disk.data
    hashicorp/google: replace. Steady: replace.`);
  expect(stdout).not.toContain("Phantom");
});
