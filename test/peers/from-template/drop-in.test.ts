// Under drop-in, from a state that hashicorp/google wrote. Another provider block, and so another process, has the template.
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect } from "vitest";
import { HOSTS, installInto, packageIn, scratch } from "../../dropin/mirror.ts";
import { COPY, COPY_PATH, onVm } from "../../from-template/parts.ts";
import { showMessages } from "../../support/driver.ts";
import { program, succeeded, test } from "../../support/index.ts";
import { steadyIn } from "../compare/root.ts";
import { configure, initFrom, requiring } from "../dropin/project.ts";

const root = scratch();
const [REAL, DROP_IN] = [join(root, "real"), join(root, "drop-in")];

beforeAll(async () => {
  for (const host of Object.values(HOSTS)) {
    const file = join(packageIn(REAL, "google", "7.33.0", host), "terraform-provider-google_v7.33.0");
    mkdirSync(dirname(file), { recursive: true });
    symlinkSync(await program("terraform-provider-google"), file);
  }
  await installInto(DROP_IN, REAL);
});

const FROM_TEMPLATE = `
  resource "google_compute_instance_from_template" "app" {
    name                      = "app"
    source_instance_template  = google_compute_instance_template.web.self_link
    allow_stopping_for_update = true
  }`;

const estate = ({
  machineType = "e2-small",
  role = "web",
  naming = 'name_prefix = "web-"',
  vm = FROM_TEMPLATE,
  settings = "",
} = {}) => `${requiring("google")}
  provider "google" {
    poll_interval = "250ms"
    ${settings}
  }
  provider "google" {
    alias         = "other"
    poll_interval = "250ms"
  }
  resource "google_compute_instance_template" "web" {
    provider     = google.other
    ${naming}
    machine_type = "${machineType}"
    labels       = { role = "${role}" }
    metadata     = { role = "${role}" }
    disk { source_image = "debian-cloud/debian-12" }
    network_interface { subnetwork = "default" }
    lifecycle { create_before_destroy = ${naming.includes("prefix")} }
  }
  ${vm}`;

test.concurrent.for([
  ["tofu", 'name_prefix = "web-"'],
  ["terraform", 'name = "web"'],
] as const)("under %s, with %s, an edit of the template restarts the VM", async ([engine, naming], { open }) => {
  const workspace = await open({ engine });
  const write = (more = {}) => configure(workspace, estate({ naming, ...more }));
  await initFrom(write(), REAL);
  succeeded(await workspace.apply());
  const { id } = workspace.emulator.get(COPY_PATH);
  await initFrom(workspace, DROP_IN);
  expect(await workspace.expectEmptyPlan()).toEqual([]);

  const edit = { machineType: "e2-medium", role: "db" };
  const capped = await write({ ...edit, settings: 'max_disruption = "live"' }).plan();
  expect(showMessages(capped.errors)).toContain("needs a change at level restart");
  const plan = succeeded(await write(edit).plan());
  workspace.writeFiles({ "plan.json": JSON.stringify(await plan.json()) });
  const explained = await steadyIn(workspace, ["explain", "plan.json", "--format", "json"]).done;
  expect(JSON.parse(explained.stdout).changes.find(({ address }) => address === COPY)).toMatchObject({
    level: "restart",
    judged_as: "steady",
  });
  const { calls } = succeeded(await workspace.applyPlan(plan));
  expect(onVm(calls).sort()).toEqual(["setLabels", "setMachineType", "setMetadata", "start", "stop"]);
  expect(workspace.emulator.get(COPY_PATH)).toMatchObject({ id, status: "RUNNING", labels: { role: "db" } });
  expect(await workspace.expectEmptyPlan()).toEqual([]);

  await initFrom(workspace, REAL);
  await workspace.expectEmptyPlan();
});

test.concurrent("a VM that the upstream had under drop-in comes back to Steady", async ({ open }) => {
  const workspace = await open();
  await initFrom(configure(workspace, estate({ settings: "prefer_regional_endpoints = true" })), DROP_IN);
  succeeded(await workspace.apply());
  expect(await configure(workspace, estate()).expectEmptyPlan()).toEqual([]);
  const { calls } = succeeded(await configure(workspace, estate({ machineType: "e2-medium" })).apply());
  expect(onVm(calls)).toEqual(["stop", "setMachineType", "start"]);
});

const PLAIN = `
  resource "google_compute_instance" "app" {
    name                      = "app"
    machine_type              = "e2-small"
    metadata                  = { role = "web" }
    allow_stopping_for_update = true
    boot_disk {
      initialize_params { image = "debian-cloud/debian-12" }
    }
    network_interface { subnetwork = "default" }
  }`;
const moving = (from: string, to: string) =>
  `\nmoved {\n from = google_compute_${from}.app\n to = google_compute_${to}.app\n}`;

test.concurrent.for([
  ["tofu", "drop-in"],
  ["terraform", "drop-in"],
  ["tofu", "standalone"],
  ["terraform", "standalone"],
] as const)("under %s, %s, moved goes both ways", async ([engine, mode], { open }) => {
  const workspace = await open({ engine });
  const write = (more) => {
    const hcl = estate(more);
    if (mode === "drop-in") return configure(workspace, hcl);
    return workspace.write(hcl.slice(hcl.indexOf("resource")).replace("provider     = google.other", ""));
  };
  write({});
  if (mode === "drop-in") await initFrom(workspace, DROP_IN);
  succeeded(await workspace.apply());

  const there = succeeded(await write({ vm: PLAIN + moving("instance_from_template", "instance") }).apply());
  expect([there.calls, there.warnings]).toEqual([[], []]);
  await workspace.expectEmptyPlan();
  const back = succeeded(await write({ vm: FROM_TEMPLATE + moving("instance", "instance_from_template") }).apply());
  expect([back.calls, back.warnings]).toEqual([[], []]);
  const { calls } = succeeded(await write({ machineType: "e2-medium" }).apply());
  expect(onVm(calls)).toEqual(["stop", "setMachineType", "start"]);
});
