import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect } from "vitest";
import { buildStandIn, callsIn, installInto, scratch } from "../../dropin/mirror.ts";
import { PROJECT, program, succeeded, test, ZONE } from "../../support/index.ts";
import { configure, initFrom, requiring } from "./project.ts";

const root = scratch();
const [real, later] = [join(root, "real"), join(root, "later")];
const summaries = (messages) => messages.map(({ summary }) => summary);
const CLUSTERS = "projects.locations.clusters";
const GOOGLE = `${requiring("google")}
  provider "google" { poll_interval = "250ms" }`;

beforeAll(async () => {
  await installInto(real, await program("terraform-provider-google"));
  await installInto(later, (await buildStandIn(root))());
});

test.concurrent("a forwarded machine type change is announced, and held to the cap", async ({ open }) => {
  const workspace = await open();
  const config = (machineType, more = "") => `${requiring("google")}
    provider "google" {
      poll_interval             = "250ms"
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
      allow_stopping_for_update = true
      ${more}
    }`;
  await initFrom(configure(workspace, config("e2-small")), real);
  succeeded(await workspace.apply());

  workspace.env.STEADY_MAX_DISRUPTION = "live";
  expect(summaries((await configure(workspace, config("e2-medium")).plan()).errors)).toEqual([
    `VM "vm" in ${ZONE} needs a change at level restart, above max_disruption = "live"`,
  ]);
  const { warnings, calls } = succeeded(
    await configure(workspace, config("e2-medium", 'max_disruption = "restart"')).apply(),
  );
  expect(warnings.filter(({ summary }) => !summary.startsWith("Every object is left to"))).toEqual([
    {
      address: "google_compute_instance_from_template.vm",
      summary: `VM "vm" in ${ZONE} is restarted or stopped by this change (disruption: restart)`,
      detail: expect.stringContaining("Caused by: machine_type"),
    },
  ]);
  expect(calls).toEqual(["instances.stop vm", "instances.setMachineType vm", "instances.start vm"]);
  expect(succeeded(await configure(workspace, config("e2-medium")).apply()).calls).toEqual([]);
});

test.concurrent("a VM and its address pass to the real provider and back", async ({ open }) => {
  const workspace = await open({ engine: "terraform" });
  const config = (machineType, forwarded) => `${requiring("google")}
    provider "google" {
      poll_interval             = "250ms"
      prefer_regional_endpoints = ${forwarded || null}
    }
    resource "google_compute_address" "ip" { name = "ip" }
    resource "google_compute_instance" "vm" {
      name                      = "vm"
      machine_type              = "${machineType}"
      max_disruption            = "restart"
      allow_stopping_for_update = true
      boot_disk {
        initialize_params { image = "debian-cloud/debian-12" }
      }
      network_interface { network = "default" }
    }`;
  await initFrom(configure(workspace, config("e2-small", false)), real);
  succeeded(await workspace.apply());
  const { warnings, requests } = succeeded(await configure(workspace, config("e2-medium", true)).apply());
  expect(summaries(warnings).toSorted()).toEqual([
    "Every object is left to hashicorp/google 7.33.0, because of prefer_regional_endpoints",
    `VM "vm" in ${ZONE} is restarted or stopped by this change (disruption: restart)`,
  ]);
  expect(requests.map(({ name, headers }) => [name, headers["user-agent"].includes("steady")])).toEqual(
    ["stop", "setMachineType", "start"].map((name) => [name, false]),
  );
  expect(await configure(workspace, config("e2-medium", false)).expectEmptyPlan()).toEqual([]);
});

test.concurrent("a cluster waits for a pool that another provider process is changing", async ({ open }) => {
  const workspace = await open({ engine: "terraform" });
  const { emulator } = workspace;
  const config = (value, gate = "") => `${GOOGLE}
    provider "google" { alias = "other" }
    import {
      to = google_container_cluster.demo
      id = "${PROJECT}/${ZONE}/demo"
    }
    resource "terraform_data" "gate" {
      triggers_replace = "${value}"
      provisioner "local-exec" { command = "true; ${gate}" }
    }
    resource "google_container_cluster" "demo" {
      name            = "demo"
      location        = "${ZONE}"
      resource_labels = { team = "${value}" }
      depends_on      = [terraform_data.gate]
    }
    resource "google_container_node_pool" "pool" {
      provider = google.other
      name     = "pool"
      cluster  = "demo"
      location = "${ZONE}"
      node_config { tags = ["${value}"] }
    }`;
  await initFrom(configure(workspace, config("a")), real);
  succeeded(await workspace.apply());

  // The pool's operation runs until the cluster's change has asked for its turn, or has been refused.
  const held = emulator.inject({ method: "nodePools.update", effect: "holdOperation" });
  const applied = configure(workspace, config("b", "until [ -e go ]; do sleep 0.1; done")).apply();
  await Promise.race([held.arrived, applied]);
  workspace.writeFiles({ go: "" });
  const refusals = () => emulator.calls.filter(({ name, status }) => name === "setResourceLabels" && status >= 400);
  const isWaiting = () => readdirSync(join(workspace.dir, ".terraform/steady-turns")).join().includes(".cluster.");
  await expect.poll(() => isWaiting() || refusals().length > 0, { timeout: 300_000 }).toBe(true);
  held.release();
  expect(succeeded(await applied).calls).toEqual([
    `${CLUSTERS}.nodePools.update pool`,
    `${CLUSTERS}.setResourceLabels demo`,
  ]);
  expect(refusals()).toEqual([]);
});

test.concurrent("functions, identities, lists and generated configs pass through", async ({ open }) => {
  const workspace = await open({ engine: "terraform" });
  workspace.emulator.add(`projects/${PROJECT}/regions/us-central1/addresses/ip`);
  workspace.emulator.add(`projects/${PROJECT}/zones/${ZONE}/instances/vm`);
  const config = `${GOOGLE}
    import {
      to       = google_compute_address.ip
      identity = { name = "ip" }
    }
    resource "google_compute_address" "ip" { name = "ip" }
    ephemeral "google_client_config" "current" {}
    output "region" { value = provider::google::region_from_zone("${ZONE}") }`;
  await initFrom(configure(workspace, config), real);
  succeeded(await workspace.apply());
  expect((await workspace.run(["output", "-raw", "region"])).stdout).toBe("us-central1");
  expect(workspace.instances()["google_compute_address.ip"].identity).toMatchObject({ name: "ip", project: PROJECT });

  configure(
    workspace,
    `${config}
    import {
      to = google_compute_instance.vm
      id = "${PROJECT}/${ZONE}/vm"
    }`,
  );
  const { output } = await workspace.run(["plan", "-no-color", "-generate-config-out=made.tf"]);
  expect(readFileSync(join(workspace.dir, "made.tf"), "utf8"), output).toMatch(/machine_type\s+= "/);
});

test.concurrent.for(["tofu", "terraform"] as const)(
  "an unmodelled argument comes and goes on %s",
  async (engine, { open }) => {
    const log = join(root, `${engine}.log`);
    const workspace = await open({ engine, env: { STAND_IN_LOG: log } });
    const main = `
    terraform {
      required_providers {
        google = { source = "hashicorp/google" }
      }
    }
    module "vm" { source = "./vm" }`;
    const write = (more) =>
      configure(workspace, main).writeFiles({
        "vm/main.tf": `${requiring("google")}
        data "google_thing" "source" { name = "source" }
        resource "google_thing" "thing" { name = data.google_thing.source.id }
        resource "google_compute_instance" "vm" {
          name         = "vm"
          machine_type = "e2-small"
          boot_disk {
            initialize_params { image = "debian-cloud/debian-12" }
          }
          network_interface { network = "https://www.googleapis.com/compute/v1/projects/${PROJECT}/global/networks/default" }
          ${more}
        }
        resource "google_container_node_pool" "pool" {
          name     = "pool"
          cluster  = "demo"
          location = "${ZONE}"
        }`,
      });
    await initFrom(write(""), later);
    expect(succeeded(await workspace.apply()).calls.sort()).toEqual([
      "instances.insert vm",
      `${CLUSTERS}.nodePools.create pool`,
    ]);
    expect(await workspace.expectEmptyPlan()).toEqual([]);

    const set = succeeded(await write("turbo = true").apply());
    expect(summaries(set.warnings)).toEqual([
      `VM "vm" in ${ZONE} is left to hashicorp/google 7.99.0, because it sets turbo`,
    ]);
    expect(summaries(succeeded(await write("").apply()).warnings)).toEqual([expect.stringContaining("resets turbo")]);
    expect(succeeded(await write('tags = ["a"]').apply())).toMatchObject({
      calls: ["instances.setTags vm"],
      warnings: [],
    });
    // A double cannot hold it.
    expect(readFileSync(join(workspace.dir, "terraform.tfstate"), "utf8")).toMatch(/"serial": ?9007199254740993/);

    expect(succeeded(await workspace.destroy()).calls.sort()).toEqual([
      "instances.delete vm",
      `${CLUSTERS}.nodePools.delete pool`,
    ]);
    const applies = callsIn(log).filter(({ method }) => method === "ApplyResourceChange");
    expect(applies.map(({ type }) => type)).toEqual([
      "google_thing",
      "google_compute_instance",
      "google_compute_instance",
      "google_thing",
    ]);
    expect(applies.map(({ meta }) => meta.module_name)).toEqual(Array(4).fill("blueprints/estate/v1"));
  },
);
