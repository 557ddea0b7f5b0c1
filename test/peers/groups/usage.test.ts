// The kinds of config that hashicorp/google's acceptance tests use, each as a sequence of edits that must settle.
import { expect } from "vitest";
import { GROUP, HEALING, on, REGIONAL, seedTemplates, templateAt, web } from "../../group/parts.ts";
import { type Body, PROJECT, REGION, test } from "../../support/index.ts";

const KEPT = "ON_PERMANENT_INSTANCE_DELETION";
const rolling = (limits: Body) => ({ update_policy: { type: "PROACTIVE", minimal_action: "REPLACE", ...limits } });
const UNEVEN = {
  update_policy: {
    type: "OPPORTUNISTIC",
    minimal_action: "REPLACE",
    instance_redistribution_type: "NONE",
    max_surge_fixed: 0,
    max_unavailable_fixed: 6,
  },
};
const ports = (...numbers: number[]) => ({ named_port: numbers.map((port) => ({ name: `p${port}`, port })) });
const ips = (...names: string[]) => names.map((interface_name) => ({ interface_name, delete_rule: KEPT }));
const choosing = (...instance_selections: Body[]) => ({ instance_flexibility_policy: { instance_selections } });
const TWO_ZONES = { distribution_policy_zones: [`${REGION}-a`, `${REGION}-f`] };

const ofBoth = (beside: Body): Record<string, Body[]> => ({
  "no size, and a size of 0": [{ target_size: null }, { target_size: 0 }, { target_size: 2 }],
  "pools, ports and the config of all VMs": [
    { ...ports(80), target_pools: ["a"], all_instances_config: { labels: { a: "1" }, metadata: { b: "1" } } },
    {
      ...ports(80, 443),
      target_pools: ["a", "b"],
      all_instances_config: { labels: { b: "1" }, metadata: { a: "1" } },
      target_size: 3,
      version: [on("larger")],
    },
    { ...ports(443), list_managed_instances_results: "PAGINATED" },
  ],
  "a lifecycle policy": [
    { instance_lifecycle_policy: { default_action_on_failure: "DO_NOTHING", on_failed_health_check: "DO_NOTHING" } },
    { instance_lifecycle_policy: { force_update_on_repair: "YES", on_repair: { allow_changing_zone: "YES" } } },
    {},
  ],
  "a canary": [
    { version: [on("one", { name: "main" }), on("larger", { name: "canary", target_size: { fixed: 1 } })] },
    {},
  ],
  healing: [HEALING, {}, { auto_healing_policies: { health_check: "global/healthChecks/web", initial_delay_sec: 10 } }],
  "stateful rules out of order": [
    {
      stateful_disk: [{ device_name: "data" }],
      stateful_internal_ip: ips("nic1", "nic0"),
      stateful_external_ip: ips("nic1", "nic0"),
    },
    {
      stateful_disk: [{ device_name: "data", delete_rule: KEPT }, { device_name: "persistent-disk-0" }],
      stateful_internal_ip: ips("nic0"),
    },
    {},
  ].map((body) => ({ ...beside, ...body, version: [on("twofold")] })),
  "standby VMs": [
    { standby_policy: { mode: "SCALE_OUT_POOL" }, target_suspended_size: 1 },
    { standby_policy: { mode: "MANUAL", initial_delay_sec: 1 }, target_suspended_size: 2, target_stopped_size: 1 },
    {},
  ].map((body) => ({ ...beside, ...body })),
  "sizing in bulk, under a workload policy": [{ resource_policies: { workload_policy: "close" } }, {}].map((body) => ({
    ...body,
    target_size_policy: [{ mode: "BULK" }],
  })),
});

const ZONAL: Record<string, Body[]> = {
  ...ofBoth({}),
  "limits that turn from percentages to numbers": [
    rolling({ max_surge_percent: 50, max_unavailable_percent: 50 }),
    rolling({ max_surge_fixed: 2, max_unavailable_fixed: 2, most_disruptive_allowed_action: "REPLACE" }),
    rolling({ max_surge_fixed: 2, max_unavailable_fixed: 0 }),
    rolling({ max_surge_fixed: 0, max_unavailable_percent: 50, replacement_method: "RECREATE" }),
  ],
  "a wait for each status": [
    { wait_for_instances: true },
    {
      ...rolling({ max_unavailable_percent: 50 }),
      version: [on("larger")],
      all_instances_config: { labels: { a: "1" } },
      wait_for_instances: true,
      wait_for_instances_status: "UPDATED",
    },
  ],
};

const SPREAD: Record<string, Body[]> = {
  ...ofBoth(UNEVEN),
  "a roll over two zones": [
    rolling({ max_surge_fixed: 2, max_unavailable_fixed: 2 }),
    rolling({ max_surge_fixed: 2, max_unavailable_fixed: 2, instance_redistribution_type: "PROACTIVE" }),
    rolling({
      max_surge_fixed: 0,
      max_unavailable_fixed: 2,
      instance_redistribution_type: "NONE",
      replacement_method: "RECREATE",
    }),
  ].map((body) => ({ ...TWO_ZONES, ...body })),
  "a new shape, with no policy": [{}, { distribution_policy_target_shape: "ANY" }, {}],
  "a new shape, with a policy that is silent on redistribution": [
    {},
    { distribution_policy_target_shape: "ANY" },
    {},
    { distribution_policy_target_shape: "EVEN" },
  ].map((body) => ({ ...rolling({ max_surge_fixed: 3 }), ...body })),
  "instance selections": [
    choosing(
      { name: "a", rank: 2, machine_types: ["n1-standard-16"] },
      { name: "b", rank: 1, machine_types: ["n1-standard-1"] },
    ),
    { ...choosing({ name: "a", machine_types: ["n1-standard-2", "n1-standard-4"] }), target_size: 1 },
    { instance_flexibility_policy: {}, target_size: 0 },
    { distribution_policy_target_shape: "BALANCED" },
  ].map((body) => ({ ...UNEVEN, distribution_policy_target_shape: "ANY_SINGLE_ZONE", ...body })),
};

const CASES = Object.entries({ [GROUP]: ZONAL, [REGIONAL]: SPREAD }).flatMap(([address, all]) =>
  Object.entries(all).map(([title, bodies]) => ({ address, title, bodies })),
);

test.for(CASES)("$address: $title", async ({ address, bodies }, { direct }) => {
  const { emulator } = direct;
  seedTemplates(emulator);
  const { disks, networkInterfaces } = emulator.get(templateAt("one")).properties;
  emulator.add(`projects/${PROJECT}/regions/${REGION}/resourcePolicies/close`, { workloadPolicy: {} });
  emulator.add(`projects/${PROJECT}/global/networks/other`, { autoCreateSubnetworks: true });
  emulator.add(templateAt("twofold"), {
    properties: {
      disks: [...disks, { deviceName: "data", initializeParams: { diskSizeGb: "10" } }],
      networkInterfaces: [...networkInterfaces, { network: "global/networks/other" }],
    },
  });
  for (const body of bodies) {
    await direct.converge(web(body, address));
    await emulator.idle();
    expect(await direct.expectEmptyPlan(), JSON.stringify(body)).toEqual([]);
  }
});
