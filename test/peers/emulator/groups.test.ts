// hashicorp/google, which we did not write, builds a whole root around managed groups on the emulator.
import { expect } from "vitest";
import { INCUMBENT, PROJECT, test } from "../../support/index.ts";

const ZONE = `projects/${PROJECT}/zones/us-central1-a`;
const REGION = `projects/${PROJECT}/regions/us-central1`;

const template = (type, n) => `
  resource "${type}" "web" {
    name_prefix  = "web-"
    machine_type = "${n === 1 ? "e2-small" : "e2-medium"}"
    tags         = ["b", "a"]
    labels       = { round = "${n}" }
    metadata     = { role = "web" }
    disk { source_image = "debian-cloud/debian-12" }
    disk {
      device_name  = "data"
      disk_size_gb = 10
    }
    network_interface {
      network = "default"
      access_config {}
    }
    service_account { scopes = ["cloud-platform"] }
    lifecycle { create_before_destroy = true }
  }`;

const autoscaler = (type, group, n) => `
  resource "${type}" "web" {
    name   = "web"
    target = ${group}.id
    autoscaling_policy {
      min_replicas = ${n}
      max_replicas = 5
      cpu_utilization { target = 0.${n} }
    }
  }`;

const root = (n) => `
  ${template("google_compute_instance_template", n)}
  ${template("google_compute_region_instance_template", n)}
  resource "google_compute_health_check" "web" {
    name = "web"
    http_health_check { port = 8${n} }
  }
  resource "google_compute_region_health_check" "web" {
    name = "web"
    tcp_health_check { port = 8${n} }
  }
  resource "google_compute_instance_group_manager" "web" {
    name                      = "web"
    base_instance_name        = "web"
    description               = "round ${n}"
    target_size               = ${n + 1}
    target_stopped_size       = ${n - 1}
    wait_for_instances        = true
    wait_for_instances_status = "UPDATED"
    version { instance_template = google_compute_instance_template.web.self_link_unique }
    named_port {
      name = "http"
      port = 8${n}
    }
    auto_healing_policies {
      health_check      = google_compute_health_check.web.id
      initial_delay_sec = 300
    }
    all_instances_config { labels = { "key${n}" = "yes" } }
    update_policy {
      type                  = "PROACTIVE"
      minimal_action        = "REFRESH"
      max_surge_fixed       = ${n}
      max_unavailable_fixed = 1
    }
  }
  resource "google_compute_region_instance_group_manager" "web" {
    name               = "regional"
    base_instance_name = "regional"
    version { instance_template = google_compute_region_instance_template.web.id }
    version {
      name              = "canary"
      instance_template = google_compute_instance_template.web.id
      target_size { fixed = ${n} }
    }
    named_port {
      name = "http"
      port = 8${n}
    }
    update_policy {
      type                  = "PROACTIVE"
      minimal_action        = "REPLACE"
      max_surge_fixed       = 3
      max_unavailable_fixed = 0
    }
  }
  resource "google_compute_instance_group_manager" "db" {
    name               = "db"
    base_instance_name = "db"
    version { instance_template = google_compute_instance_template.web.id }
    stateful_disk {
      device_name = "data"
      delete_rule = "ON_PERMANENT_INSTANCE_DELETION"
    }
    ${n === 1 ? "" : 'stateful_external_ip { interface_name = "nic0" }'}
  }
  resource "google_compute_per_instance_config" "db" {
    name                       = "db-1"
    instance_group_manager     = google_compute_instance_group_manager.db.name
    remove_instance_on_destroy = true
    preserved_state { metadata = { round = "${n}" } }
  }
  resource "google_compute_instance_group_manager" "scaled" {
    name               = "scaled"
    base_instance_name = "scaled"
    version { instance_template = google_compute_instance_template.web.id }
  }
  ${autoscaler("google_compute_autoscaler", "google_compute_instance_group_manager.scaled", n)}
  ${autoscaler("google_compute_region_autoscaler", "google_compute_region_instance_group_manager.web", n)}
  resource "google_compute_instance_from_template" "vm" {
    name                     = "vm"
    source_instance_template = google_compute_region_instance_template.web.self_link
  }
  resource "google_compute_instance_group" "plain" {
    name = "plain"
    named_port {
      name = "http"
      port = 8${n}
    }
  }
  resource "google_compute_firewall" "web" {
    name          = "web"
    network       = "default"
    source_ranges = ["10.${n}.0.0/16"]
    allow {
      protocol = "tcp"
      ports    = ["8${n}"]
    }
    ${n === 1 ? 'log_config { metadata = "INCLUDE_ALL_METADATA" }' : ""}
  }
  resource "google_compute_global_address" "web" {
    name   = "web"
    labels = { round = "${n}" }
  }
  resource "google_compute_project_metadata_item" "round" {
    key   = "round"
    value = "${n}"
  }`;

test("the incumbent creates, updates, settles and destroys templates, groups and what surrounds them", async ({
  open,
}) => {
  const workspace = await open({ engine: "terraform", providers: INCUMBENT });
  const { emulator } = workspace;
  const vms = (base) => emulator.list(`${ZONE}/instances`).filter(({ name }) => name.startsWith(base));
  await workspace.converge(root(1));
  await emulator.idle();
  await workspace.expectEmptyPlan();
  const before = vms("web-").map(({ id }) => id);
  expect(before).toHaveLength(2);

  await workspace.converge(root(2));
  await emulator.idle();
  await workspace.expectEmptyPlan();
  expect(vms("web-").map(({ id }) => id)).toEqual(expect.arrayContaining(before));
  expect(vms("web-").map(({ labels }) => [labels.round, labels.key1, labels.key2])).toEqual(
    Array(4).fill(["2", undefined, "yes"]),
  );
  expect(vms("vm")[0].metadata.items).toEqual([{ key: "role", value: "web" }]);
  expect(emulator.get(`${REGION}/instanceGroupManagers/regional`)).toMatchObject({
    targetSize: 2,
    status: { versionTarget: { isReached: true } },
  });

  expect((await workspace.destroy()).errors).toEqual([]);
  for (const left of ["instances", "disks", "instanceGroups"]) expect(emulator.list(`${ZONE}/${left}`)).toEqual([]);
}, 300_000);
