// Steady's templates under a group and a VM, starting from a state that the incumbent wrote.
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect } from "vitest";
import { HOSTS, installInto, packageIn, scratch } from "../../dropin/mirror.ts";
import { program, succeeded, test, ZONE } from "../../support/index.ts";
import { GROUP, TEMPLATE } from "../../template/parts.ts";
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

const CREATE_FIRST = "lifecycle { create_before_destroy = true }";

const estate = ({ owner = "ops", machineType = "e2-small", lifecycle = CREATE_FIRST } = {}) => `${requiring("google")}
  provider "google" {
    poll_interval  = "250ms"
    default_labels = { owner = "${owner}" }
  }
  resource "google_compute_instance_template" "web" {
    name_prefix  = "web-"
    machine_type = "${machineType}"
    disk { source_image = "debian-cloud/debian-12" }
    network_interface { subnetwork = "default" }
    ${lifecycle}
  }
  resource "google_compute_region_instance_template" "solo" {
    name         = "solo"
    machine_type = "e2-small"
    disk { source_image = "debian-cloud/debian-12" }
    network_interface { network = "default" }
  }
  resource "google_compute_instance_group_manager" "fleet" {
    name               = "fleet"
    base_instance_name = "fleet"
    target_size        = 2
    version { instance_template = google_compute_instance_template.web.self_link_unique }
  }
  resource "google_compute_instance_from_template" "solo" {
    name                     = "solo"
    source_instance_template = google_compute_region_instance_template.solo.self_link
  }`;

test.concurrent.for(["tofu", "terraform"] as const)(
  "under %s, a group moves to Steady's template",
  async (engine, { open }) => {
    const workspace = await open({ engine });
    await initFrom(configure(workspace, estate()), REAL);
    succeeded(await workspace.apply());
    await initFrom(workspace, DROP_IN);
    expect(await workspace.expectEmptyPlan()).toEqual([]);

    const { actions } = succeeded(await configure(workspace, estate({ owner: "sre" })).plan());
    expect(Object.values(actions)).not.toContain("replace");

    const { errors } = await configure(workspace, estate({ machineType: "e2-medium", lifecycle: "" })).plan();
    expect(errors).toMatchObject([{ summary: expect.stringContaining(`while group "fleet" in ${ZONE} uses it`) }]);

    const old = workspace.state(TEMPLATE).name;
    const { requests, warnings } = succeeded(await configure(workspace, estate({ machineType: "e2-medium" })).apply());
    const { name, self_link } = workspace.state(TEMPLATE);
    const bySteady = ({ headers }) => headers["user-agent"].includes("steady-gcp/");
    expect(requests.map((call) => [call.name, call.target, bySteady(call)])).toEqual([
      ["insert", name, true],
      ["patch", "fleet", true],
      ["delete", old, true],
    ]);
    expect(warnings.map(({ detail }) => detail).join()).toContain("it leaves its 2 VMs on the old one");
    expect(workspace.emulator.get(GROUP).instanceTemplate).toContain(self_link);

    await initFrom(workspace, REAL);
    await workspace.expectEmptyPlan();
    await initFrom(workspace, DROP_IN);
    succeeded(await workspace.destroy());
    expect(workspace.instances()).toEqual({});
  },
);
