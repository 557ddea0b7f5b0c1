// `steady seed` in a folder that the real hashicorp/google has applied.
import { readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { startEmulator } from "../../../src/emulator/index.ts";
import { test } from "../../support/index.ts";
import { surround } from "../incumbent/configs/surroundings.ts";
import { initialise, PROVIDER, REQUIRED, snapshot, steadyIn, succeed } from "./root.ts";

const ENCRYPTION = `
  encryption {
    key_provider "pbkdf2" "key" {
      passphrase = var.passphrase
      iterations = 200000
    }
    method "aes_gcm" "sealed" { keys = key_provider.pbkdf2.key }
    state { method = method.aes_gcm.sealed }
    plan { method = method.aes_gcm.sealed }
  }`;

const ESTATE = `
  terraform {\n${REQUIRED}\n${ENCRYPTION}\n}
  ${PROVIDER}
  variable "passphrase" { type = string }
  data "google_compute_image" "base" { family = "base" }
  resource "google_compute_disk" "restored" {
    name     = "restored"
    snapshot = "plain"
  }
  resource "google_compute_instance" "web" {
    name                    = "web"
    machine_type            = "e2-small"
    metadata_startup_script = "echo up"
    resource_policies       = ["projects/test-project/regions/us-central1/resourcePolicies/office-hours"]
    boot_disk {
      initialize_params { image = data.google_compute_image.base.self_link }
    }
    attached_disk { source = google_compute_disk.restored.id }
    network_interface { subnetwork = "app" }
  }
  resource "google_compute_instance_template" "worker" {
    name         = "worker"
    machine_type = "e2-small"
    metadata     = { role = "worker" }
    disk { source_image = "debian-cloud/debian-12" }
    network_interface { network = "default" }
  }
  resource "google_compute_instance_from_template" "worker" {
    name                     = "worker"
    source_instance_template = google_compute_instance_template.worker.self_link_unique
  }
  resource "google_compute_instance_group_manager" "workers" {
    name               = "workers"
    base_instance_name = "workers"
    target_size        = 1
    version { instance_template = google_compute_instance_template.worker.id }
  }
  resource "google_container_cluster" "main" {
    name     = "main"
    location = "us-central1-a"
    node_pool {
      name       = "inline"
      node_count = 1
    }
  }
  resource "google_compute_instance_group" "web" {
    name      = "web"
    instances = [google_compute_instance.web.self_link]
  }
  resource "google_container_node_pool" "pool" {
    name       = "pool"
    cluster    = "demo"
    location   = "us-central1-a"
    node_count = 2
  }`;

test("an encrypted state gives a seed on which the plan is empty, and can be compared", async ({
  open,
  onTestFinished,
}) => {
  const workspace = await open({ providers: {}, incumbent: true });
  const passphrase = "passphrase=correct-horse-battery-staple";
  workspace.env.TF_CLI_ARGS_init = `-var=${passphrase}`;
  surround(workspace.emulator);
  await initialise(workspace, { "main.tf": ESTATE });
  await succeed(workspace, "apply", "-auto-approve", `-var=${passphrase}`);
  expect(readFileSync(join(workspace.dir, "terraform.tfstate"), "utf8")).toContain("encrypted_data");

  workspace.emulator.clearCalls();
  const before = snapshot(workspace);
  const file = join(dirname(workspace.dir), "seed.json");
  const { code, stderr } = await steadyIn(workspace, ["seed", "--var", passphrase, "--out", file]).done;
  expect(code, stderr).toBe(0);
  expect(workspace.emulator.mutations()).toEqual([]);
  const second = await startEmulator({ seedFiles: [file] });
  onTestFinished(() => second.close());
  rmSync(file);
  expect(snapshot(workspace)).toEqual(before);

  workspace.emulator.clearCalls();
  const planned = await workspace.run(["plan", "-no-color", "-detailed-exitcode", `-var=${passphrase}`], second.env);
  expect(planned.code, planned.output).toBe(0);
  const compared = await steadyIn(workspace, ["compare", "--var", passphrase], second.env).done;
  expect(compared.stdout, compared.output).toMatch(/^Compared 8 objects, 7 of .*\nBoth providers plan the same/);
  expect(workspace.emulator.calls).toEqual([]);
});
