import { join } from "node:path";
import { beforeAll, expect } from "vitest";
import { installInto, scratch } from "../../dropin/mirror.ts";
import { diskNames, failed, mostDown, READY, snapshots, stopped, warned } from "../../rollout/parts.ts";
import { program, succeeded, test } from "../../support/index.ts";
import { configure, initFrom, requiring } from "../dropin/project.ts";

const mirror = join(scratch(), "mirror");
beforeAll(async () => void (await installInto(mirror, await program("terraform-provider-google"))));

const ROLLOUT = `rollout {
  label                 = "service"
  settle                = "0s"
  ready_guest_attribute = "${READY}"
}`;

test.concurrent("a VM's own settings roll a new image through a group beside forwarded resources", async ({ open }) => {
  const workspace = await open({ guests: { readyAttribute: READY } });
  const config = (image: string) => `${requiring("google")}
    provider "google" { poll_interval = "100ms" }
    resource "google_compute_instance" "db" {
      count                  = 3
      name                   = "db-\${count.index}"
      machine_type           = "e2-small"
      labels                 = { service = "db" }
      metadata               = { enable-guest-attributes = "TRUE" }
      swap_boot_disk         = true
      snapshot_before_delete = true
      ${ROLLOUT}
      boot_disk {
        initialize_params { image = "${image}" }
      }
      network_interface { network = "default" }
    }
    resource "google_compute_instance_group" "db" {
      name      = "db"
      instances = google_compute_instance.db[*].self_link
    }`;
  await initFrom(configure(workspace, config("debian-cloud/debian-12")), mirror);
  succeeded(await workspace.apply());
  workspace.emulator.setGuests({ bootMs: 500 });
  const result = succeeded(await configure(workspace, config("debian-cloud/debian-11")).apply());
  expect([
    stopped(result).length,
    mostDown(workspace.emulator),
    snapshots(workspace).length,
    diskNames(workspace).length,
  ]).toEqual([3, 1, 3, 3]);
  await workspace.expectEmptyPlan();
});

test.concurrent("a forwarded change that would pass over the provider's settings needs an approval by name", async ({
  open,
}) => {
  const workspace = await open();
  const config = (machineType: string) => `${requiring("google")}
    provider "google" {
      poll_interval          = "100ms"
      snapshot_before_delete = true
      ${ROLLOUT}
      # It leaves every object to the upstream.
      prefer_regional_endpoints = true
    }
    resource "google_compute_instance_template" "web" {
      name         = "web"
      machine_type = "e2-small"
      disk { source_image = "debian-cloud/debian-12" }
      network_interface { network = "default" }
    }
    resource "google_compute_instance_from_template" "vm" {
      name                      = "vm"
      source_instance_template  = google_compute_instance_template.web.self_link
      machine_type              = "${machineType}"
      labels                    = { service = "web" }
      allow_stopping_for_update = true
    }`;
  await initFrom(configure(workspace, config("e2-small")), mirror);
  succeeded(await workspace.apply());
  expect(failed(await workspace.plan("-destroy"))).toContain(
    "would be changed without regard to snapshot_before_delete",
  );
  expect(failed(await configure(workspace, config("e2-medium")).plan())).toMatch(
    /without regard to rollout[\s\S]*STEADY_ALLOW=vm=restart/,
  );
  workspace.env.STEADY_ALLOW = "vm=restart";
  expect(warned(succeeded(await workspace.apply()))).toContain("without regard to rollout");
});
