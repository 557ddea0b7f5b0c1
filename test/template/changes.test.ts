// What replaces a template and what does not, also in a state that hashicorp/google wrote.
import { describe, expect } from "vitest";
import { storeMemory } from "../../src/core/memory.ts";
import { type Body, type Direct, PROJECT, REGION, succeeded, test } from "../support/index.ts";
import { FAMILY, TEMPLATE, template } from "./parts.ts";

const PATH = `projects/${PROJECT}/global/instanceTemplates/web`;
const web = (more?: Body, provider: Body = {}) => ({ provider, [TEMPLATE]: template(more) });
const actionOn = async (direct: Direct, more?: Body) =>
  succeeded(await direct.write(web(more)).plan()).actions[TEMPLATE];
const summariesOf = (messages: { summary: string }[]) => messages.map(({ summary }) => summary);

/** Leaves the state as another provider would: with no memory of the config. */
function forget(direct: Direct, edit: object = {}) {
  direct.stored.set(TEMPLATE, { state: { ...direct.state(TEMPLATE), ...edit }, memory: storeMemory({}) });
}

describe("no replacement", () => {
  test("for a label of the provider's, which waits for the next one", async ({ direct }) => {
    const labelled = (owner: string, more?: Body) =>
      web({ labels: { team: "web" }, ...more }, { default_labels: { owner } });
    await direct.converge(labelled("ops"));
    const [warning] = await direct.write(labelled("sre")).expectEmptyPlan();
    expect(warning.detail).toContain("wait for its next replacement: owner");
    await direct.converge(labelled("sre", { tags: ["new"] }));
    expect(direct.emulator.get(PATH).properties.labels).toMatchObject({ owner: "sre", team: "web" });
    expect(await direct.expectEmptyPlan()).toEqual([]);
  });

  test("for the attribution label, on a template older than it", async ({ direct }) => {
    await direct.converge(web({}, { add_terraform_attribution_label: false }));
    forget(direct, { terraform_labels: null, effective_labels: null });
    const proactive = web({}, { terraform_attribution_label_addition_strategy: "PROACTIVE" });
    expect(await direct.write(proactive).expectEmptyPlan()).toEqual([]);
  });

  test("for a label that moves to the provider", async ({ direct }) => {
    await direct.converge(web({ labels: { team: "web" } }));
    expect((await direct.converge(web({}, { default_labels: { team: "web" } }))).calls).toEqual([]);
    expect(await direct.expectEmptyPlan()).toEqual([]);
  });

  test("for the termination action that the server gives a Spot template", async ({ direct }) => {
    await direct.converge(web({ scheduling: { provisioning_model: "SPOT" } }));
    expect(direct.state(TEMPLATE).scheduling).toMatchObject({ instance_termination_action: "STOP" });
    forget(direct);
    await direct.expectEmptyPlan();
  });

  test("for a newer image of the family, or for a named image that is gone", async ({ direct }) => {
    const images = `projects/${PROJECT}/global/images`;
    direct.emulator.add(`${images}/app-1`, { family: "app" });
    await direct.converge(web({ disk: [{ source_image: "app" }, { source_image: `${PROJECT}/app-1` }] }));
    direct.emulator.add(`${images}/app-2`, { family: "app" });
    direct.emulator.remove(`${images}/app-1`);
    forget(direct);
    expect(await direct.expectEmptyPlan()).toEqual([]);
  });

  test("for a startup script that moves between its two arguments", async ({ direct }) => {
    await direct.converge(web({ metadata_startup_script: "run" }));
    expect(await actionOn(direct, { metadata: { "startup-script": "run" } })).toBeUndefined();
    expect(await actionOn(direct, { metadata: { "startup-script": "walk" } })).toBe("replace");
  });

  test("for a monitoring unit of STANDARD that the config leaves out", async ({ direct }) => {
    await direct.converge(
      web({ advanced_machine_features: { threads_per_core: 1, performance_monitoring_unit: "STANDARD" } }),
    );
    forget(direct);
    expect(await actionOn(direct, { advanced_machine_features: { threads_per_core: 1 } })).toBeUndefined();
  });

  test("for a region that changes no link", async ({ direct }) => {
    const network_interface = [{ subnetwork: `regions/${REGION}/subnetworks/default` }];
    await direct.converge(web({ network_interface }));
    expect(await actionOn(direct, { network_interface, region: "us-east1" })).toBeUndefined();
  });

  test("for disks that the API lists in another order", async ({ direct }) => {
    await direct.converge(web({ disk: [{ source_image: FAMILY }, { type: "SCRATCH" }, { disk_size_gb: 20 }] }));
    direct.emulator.edit(PATH, ({ properties }) => properties.disks.reverse());
    expect(await direct.expectEmptyPlan()).toEqual([]);
  });
});

test("the links keep their API version, since a VM made from the template compares them as text", async ({
  direct,
}) => {
  await direct.converge(web({ enable_display: true }));
  const { self_link, numeric_id } = direct.state(TEMPLATE);
  expect(self_link).toBe(`https://www.googleapis.com/compute/v1/${PATH}`);
  const beta = `https://www.googleapis.com/compute/beta/${PATH}`;
  forget(direct, { self_link: beta });
  await direct.converge(web({ enable_display: true, max_disruption: "live" }));
  expect(direct.state(TEMPLATE)).toMatchObject({ self_link: beta, self_link_unique: `${beta}?uniqueId=${numeric_id}` });
});

test.for<[string, Body]>([
  ["nic_type", { network_interface: [{ network: "default", nic_type: "GVNIC" }] }],
  ["min_cpu_platform", { min_cpu_platform: "Intel Skylake" }],
  ["automatic_restart", { scheduling: { automatic_restart: false, on_host_maintenance: "MIGRATE" } }],
  ["ssh-keys", { metadata: { "ssh-keys": "me:key" } }],
  ["host_error_timeout_seconds", { scheduling: { host_error_timeout_seconds: 120, on_host_maintenance: "MIGRATE" } }],
])("removing %s replaces a template that hashicorp/google made", async ([, more], { direct }) => {
  await direct.converge(web(more));
  forget(direct);
  await direct.expectEmptyPlan();
  expect(await actionOn(direct, { scheduling: { on_host_maintenance: "MIGRATE" } })).toBe("replace");
});

test("an edit of the IOPS is planned, sent and read back", async ({ direct }) => {
  const withIops = (provisioned_iops: number) =>
    web({ disk: [{ source_image: FAMILY, disk_type: "hyperdisk-balanced", provisioned_iops }] });
  await direct.converge(withIops(3000));
  await direct.converge(withIops(4000));
  expect(direct.emulator.get(PATH).properties.disks[0].initializeParams.provisionedIops).toBe("4000");
});

test("a replacement passes a live cap in silence, also if it names what the apply is yet to create", async ({
  direct,
}) => {
  const capped = (more?: Body) => web(more, { max_disruption: "live", cap_deletes: true });
  await direct.converge(capped());
  const plan = await direct.write(capped({ network_interface: [{ subnetwork: "coming" }] })).plan();
  expect(plan).toMatchObject({ actions: { [TEMPLATE]: "replace" }, errors: [], warnings: [] });
});

test("a subnetwork's name needs a region", async ({ openDirect }) => {
  const direct = await openDirect({ env: { GOOGLE_REGION: "", GOOGLE_ZONE: "" } });
  const network_interface = [{ subnetwork: "default" }];
  expect(summariesOf((await direct.write(web({ network_interface })).plan()).errors)).toEqual(["No region is set"]);
  await direct.converge(web({ network_interface, region: REGION }));
});

test("only its own deletion_policy protects a global template", async ({ direct }) => {
  const guarded = (more?: Body) => web(more, { deletion_policy: "PREVENT" });
  await direct.converge(guarded());
  await direct.converge(guarded({ tags: ["a"], deletion_policy: "PREVENT" }));
  const { errors } = await direct.write(guarded({ tags: ["b"], deletion_policy: "PREVENT" })).plan();
  expect(summariesOf(errors)).toEqual(['Instance template "web" must be replaced, but may not be deleted']);
});

test.for<[Body, string]>([
  [{ name: "web", name_prefix: "web-" }, "Set only one of name and name_prefix"],
  [{ name_prefix: "w".repeat(55) }, "1 to 54"],
  [{ disk: [{ source: "data", disk_size_gb: 10 }] }, "Set only one of disk[0].source and disk[0].disk_size_gb"],
  [{ disk: [{}, { boot: true }] }, "Move this block before the others"],
  [{ disk: [{}, { disk_type: "local-ssd" }] }, 'type = "SCRATCH"'],
  [{ disk: [{}, { type: "SCRATCH", disk_type: "pd-ssd" }] }, "Expected local-ssd"],
])("%j fails the plan", async ([more, reason], { direct }) => {
  expect((await direct.write(web(more)).plan()).errors).toMatchObject([{ detail: expect.stringContaining(reason) }]);
});

test.for(["instance_template", "region_instance_template"])(
  "many of %s with one prefix are read from one list",
  async (type, { direct }) => {
    const copies = Array.from({ length: 20 }, (_, index) => [
      `google_compute_${type}.t${index}`,
      template({ name_prefix: "web-" }),
    ]);
    await direct.converge(Object.fromEntries(copies));
    direct.emulator.clearCalls();
    await direct.expectEmptyPlan();
    const reads = direct.emulator.calls.map(({ name }) => name);
    expect(reads.filter((name) => name === "list")).toHaveLength(1);
    expect(reads.length).toBeLessThan(10);
  },
);
