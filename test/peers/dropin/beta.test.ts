// No google-beta can be installed, so the upstream is the stand-in. It has no cloud: whatever exists, Steady made.
import { join } from "node:path";
import { expect } from "vitest";
import { buildStandIn, callsIn, installInto, scratch } from "../../dropin/mirror.ts";
import { currentRelease } from "../../dropin/releases.ts";
import { PROJECT, succeeded, test, ZONE } from "../../support/index.ts";
import { configure, initFrom } from "./project.ts";

const MODULE = `
  terraform {
    required_providers {
      google-beta = { source = "hashicorp/google-beta", version = "~> 8.0" }
    }
  }
  variable "seconds" { type = number }
  variable "description" { type = string }

  resource "google_compute_instance" "vm" {
    provider         = google-beta
    name             = "vm"
    description      = var.description
    machine_type     = "n2-standard-2"
    partner_metadata = { "a.example.com" = jsonencode({ entries = { tier = "gold" } }) }
    boot_disk {
      initialize_params { image = "debian-cloud/debian-12" }
    }
    network_interface { network = "default" }
    scheduling {
      maintenance_interval       = "PERIODIC"
      host_error_timeout_seconds = 120
      graceful_shutdown {
        enabled = true
        max_duration { seconds = var.seconds }
      }
    }
  }
  resource "google_container_node_pool" "pool" {
    provider    = google-beta
    name_prefix = "longer-than-7-x-allows-"
    cluster     = "demo"
    location    = "${ZONE}"
    node_count  = 1
    node_config {
      machine_type = "n2-standard-2"
      labels       = { stage = var.description }
      ephemeral_storage_config { local_ssd_count = 1 }
    }
  }`;

const using = (seconds: number, description: string) => `
  terraform {
    required_providers {
      google-beta = { source = "hashicorp/google-beta" }
    }
  }
  provider "google-beta" {
    max_disruption = "live"
  }
  module "app" {
    source      = "./app"
    seconds     = ${seconds}
    description = "${description}"
  }`;

const root = scratch();

test("Steady serves a module that sets beta arguments under google-beta 8.x", async ({ open }) => {
  const [mirror, log] = [join(root, "mirror"), join(root, "calls.log")];
  await installInto(mirror, (await buildStandIn(root))("google-beta", "8.2.0", currentRelease()));
  const workspace = await open({ engine: "terraform", env: { STAND_IN_LOG: log } });
  const live = () => workspace.emulator.get(`projects/${PROJECT}/zones/${ZONE}/instances/vm`);
  configure(workspace, using(60, "old")).writeFiles({ "app/main.tf": MODULE });
  await initFrom(workspace, mirror);

  expect(succeeded(await workspace.apply()).warnings).toEqual([]);
  const { id: pool } = workspace.state("module.app.google_container_node_pool.pool");
  expect(await workspace.expectEmptyPlan()).toEqual([]);

  // A description is changed by writing the whole VM, which must keep what only the beta API shows.
  const changed = succeeded(await configure(workspace, using(120, "new")).apply());
  expect(changed.warnings).toEqual([]);
  expect(changed.calls).toContain("instances.update vm");
  expect(live()).toMatchObject({
    description: "new",
    partnerMetadata: { "a.example.com": { entries: { tier: "gold" } } },
    scheduling: {
      maintenanceInterval: "PERIODIC",
      hostErrorTimeoutSeconds: 120,
      gracefulShutdown: { enabled: true, maxDuration: { seconds: "120" } },
    },
  });
  expect(workspace.emulator.get(pool).config).toMatchObject({
    labels: { stage: "new" },
    ephemeralStorageConfig: { localSsdCount: 1 },
  });

  succeeded(await workspace.destroy());
  expect([live(), workspace.emulator.get(pool)]).toEqual([undefined, undefined]);
  expect(callsIn(log)).toEqual([]);
});
