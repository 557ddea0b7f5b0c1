// In drop-in mode a group is held to its cap and to its plan, also when its template has another provider process.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect } from "vitest";
import { explain } from "../../../src/explain/report.ts";
import { installInto, scratch } from "../../dropin/mirror.ts";
import { showMessages } from "../../support/driver.ts";
import { program, succeeded, test } from "../../support/index.ts";
import { SOURCES } from "../../support/providers.ts";
import { configure, initFrom, requiring } from "../dropin/project.ts";
import { vmsOf } from "./parts.ts";

const mirror = join(scratch(), "mirror");
beforeAll(async () => void (await installInto(mirror, await program("terraform-provider-google"))));

const MAKER = `${requiring("google")}
  variable "machine_type" {}
  variable "secret" {}
  resource "google_compute_instance_template" "this" {
    name_prefix  = "web-"
    machine_type = var.machine_type
    metadata     = { secret = var.secret }
    disk { source_image = "debian-cloud/debian-12" }
    network_interface { network = "default" }
    lifecycle { create_before_destroy = true }
  }
  output "link" { value = google_compute_instance_template.this.self_link }`;

/** The templates have a provider block, and so a process, of their own. */
const root = ({ one = "e2-small", two = "e2-small", secret = "first-secret", uses = "one" } = {}) => `
  ${requiring("google")}
  provider "google" {
    poll_interval  = "100ms"
    max_disruption = "live"
  }
  provider "google" {
    alias          = "templates"
    poll_interval  = "100ms"
    max_disruption = "live"
  }
  module "template" {
    source       = "./maker"
    for_each     = { one = "${one}", two = "${two}" }
    providers    = { google = google.templates }
    machine_type = each.value
    secret       = "${secret}"
  }
  resource "google_compute_instance_group_manager" "web" {
    name               = "web"
    base_instance_name = "web"
    target_size        = 2
    version { instance_template = module.template["${uses}"].link }
    update_policy {
      type                  = "PROACTIVE"
      minimal_action        = "REFRESH"
      max_unavailable_fixed = 1
    }
  }`;

test("a cap of live lets a refresh through, and stops a restart that the plan or only the apply can see", async ({
  open,
}) => {
  const workspace = await open();
  const { emulator } = workspace;
  await initFrom(configure(workspace, root()).writeFiles({ "maker/main.tf": MAKER }), mirror);
  succeeded(await workspace.apply());
  await emulator.idle();
  emulator.clearCalls();

  const refreshed = succeeded(await configure(workspace, root({ secret: "second-secret" })).apply());
  expect(showMessages(refreshed.plan.warnings)).toMatch(/2 VMs will be refreshed/);
  await emulator.idle();
  const runs = join(workspace.dir, ".terraform", "steady-runs");
  const noted = readdirSync(runs).map((file) => readFileSync(join(runs, file), "utf8"));
  expect(noted.join()).toMatch(/REFRESH.*sha256|sha256.*REFRESH/s);
  expect(noted.join()).not.toMatch(/-secret/);
  expect(JSON.stringify(Object.values(workspace.instances()).map((one) => atob(one.private ?? "")))).not.toMatch(
    /steady_(template|removal)/,
  );

  const refused = await configure(workspace, root({ secret: "second-secret", one: "e2-medium" })).plan();
  expect(showMessages(refused.errors)).toMatch(
    /"web" in \S+ needs a change at level restart.*STEADY_ALLOW.*2 VMs will be restarted/s,
  );

  // The provider takes the unknown link for the successor of the first template. `explain` sees that it is the second's.
  const switched = succeeded(await configure(workspace, root({ two: "e2-medium", uses: "two" })).plan());
  expect(explain(await switched.json(), { steadySource: SOURCES.steady }).worst).toBe("restart");
  // No cap stands in the way of this apply, but the saved plan announced no restart.
  workspace.env.STEADY_ALLOW = "web=restart";
  const stopped = await workspace.applyPlan(switched);
  expect(showMessages(stopped.errors)).toMatch(/would now need level "restart", and the plan allowed "live"/);
  await emulator.idle();
  expect([emulator.outages(), stopped.calls.filter((call) => call.includes("patch"))]).toEqual([[], []]);

  succeeded(await workspace.apply());
  await emulator.idle();
  expect(vmsOf(emulator, "web").map(({ machineType }) => String(machineType).split("/").at(-1))).toEqual([
    "e2-medium",
    "e2-medium",
  ]);
});
