// A project that is initialised as a user would do it, with a real `init` against one mirror at a time.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Workspace } from "../../support/index.ts";

/** A release that lacks several of the attributes that Steady declares, and has no identities. */
export const OLDER_7 = "7.8.0";

/** The step that `steady install --drop-in` and `steady uninstall` both describe. */
export async function initFrom(workspace: Workspace, mirror: string): Promise<void> {
  const entry = `filesystem_mirror {\n path = ${JSON.stringify(mirror)}\n}`;
  writeFileSync(workspace.env.TF_CLI_CONFIG_FILE, `provider_installation {\n${entry}\n}\n`);
  rmSync(join(workspace.dir, ".terraform.lock.hcl"));
  const { code, output } = await workspace.run(["init", "-no-color"]);
  expect(code, output).toBe(0);
}

/** The whole root module, with nothing generated beside it. */
export const configure = (workspace: Workspace, hcl: string) =>
  workspace.writeFiles({ "main.tf": hcl, "main.tf.json": null });

export const requiring = (name: string) => `
  terraform {
    required_providers {
      ${name} = { source = "hashicorp/${name}", version = ">= 7.0, < 8" }
    }
    provider_meta "${name}" {
      module_name = "blueprints/estate/v1"
    }
  }`;

/** A VM, its address and a pool, which Steady serves, beside a network and a data source, which it forwards. */
export const estate = (name: string) => `${requiring(name)}
  variable "machine_type" { type = string }
  variable "tags" { type = list(string) }

  data "google_compute_zones" "all" {
    provider = ${name}
  }
  resource "google_compute_network" "net" {
    provider = ${name}
    name     = "net"
  }
  resource "google_compute_address" "ip" {
    provider = ${name}
    name     = "ip"
  }
  resource "google_compute_instance" "vm" {
    provider                  = ${name}
    name                      = "vm"
    zone                      = data.google_compute_zones.all.names[0]
    machine_type              = var.machine_type
    tags                      = var.tags
    allow_stopping_for_update = true
    boot_disk {
      initialize_params { image = "debian-cloud/debian-12" }
    }
    network_interface {
      network = google_compute_network.net.id
      access_config { nat_ip = google_compute_address.ip.address }
    }
  }
  resource "google_container_node_pool" "pool" {
    provider   = ${name}
    name       = "pool"
    cluster    = "demo"
    location   = "us-central1-a"
    node_count = 1
    node_config { tags = var.tags }
  }`;

export const usingEstate = (name: string, { machineType = "e2-small", tags = ["a"], settings = "" } = {}) => `
  terraform {
    required_providers {
      ${name} = { source = "hashicorp/${name}" }
    }
  }
  provider "${name}" {
    ${settings}
  }
  module "estate" {
    source       = "./estate"
    machine_type = "${machineType}"
    tags         = ${JSON.stringify(tags)}
  }`;
