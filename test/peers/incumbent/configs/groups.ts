import { type Body, type Config, PROJECT, REGION, ref, ZONE } from "../../../support/index.ts";
import { API, inGlobal, inRegion } from "./surroundings.ts";

const [ZONAL, REGIONAL] = ["google_compute_instance_group_manager", "google_compute_region_instance_group_manager"];
const from = (name: string, link = "self_link") => ({
  instance_template: ref(`google_compute_instance_template.${name}`, link),
});
const canary = (target_size: Body) => [from("mould"), { ...from("mould-prefixed", "id"), name: "canary", target_size }];
const KEPT = "ON_PERMANENT_INSTANCE_DELETION";

const bodies = (policy: Body): Record<string, Body> => ({
  herd: { version: [{ instance_template: API + inGlobal("instanceTemplates/standing") }] },
  "herd-full": {
    project: PROJECT,
    description: "Of the group",
    version: canary({ fixed: 1 }),
    target_size: 2,
    target_stopped_size: 1,
    target_suspended_size: 1,
    standby_policy: { mode: "SCALE_OUT_POOL", initial_delay_sec: 1 },
    update_policy: {
      type: "PROACTIVE",
      minimal_action: "REFRESH",
      most_disruptive_allowed_action: "REPLACE",
      replacement_method: "SUBSTITUTE",
      max_surge_fixed: 3,
      max_unavailable_fixed: 4,
    },
    all_instances_config: { labels: { tier: "web" }, metadata: { role: "web" } },
    auto_healing_policies: { health_check: API + inGlobal("healthChecks/alive"), initial_delay_sec: 300 },
    instance_lifecycle_policy: { default_action_on_failure: "DO_NOTHING", force_update_on_repair: "YES" },
    named_port: [{ name: "http", port: 80 }],
    target_pools: [API + inRegion("targetPools/front")],
    list_managed_instances_results: "PAGINATED",
    deletion_policy: "DELETE",
    timeouts: { create: "5m", update: "5m", delete: "5m" },
  },
  "herd-shares": {
    version: canary({ percent: 20 }),
    target_size: 10,
    target_size_policy: [{ mode: "BULK" }],
    resource_policies: { workload_policy: API + inRegion("resourcePolicies/close") },
    update_policy: {
      type: "OPPORTUNISTIC",
      minimal_action: "RESTART",
      max_surge_percent: 30,
      max_unavailable_percent: 10,
    },
  },
  "herd-stateful": {
    version: [from("mould", "self_link_unique")],
    wait_for_instances: true,
    wait_for_instances_status: "UPDATED",
    update_policy: {
      type: "PROACTIVE",
      minimal_action: "REPLACE",
      replacement_method: "RECREATE",
      max_unavailable_fixed: 3,
      ...policy,
    },
    stateful_disk: [{ device_name: "persistent-disk-0", delete_rule: KEPT }],
    stateful_internal_ip: [{ interface_name: "nic0", delete_rule: KEPT }],
    stateful_external_ip: [{ interface_name: "nic0", delete_rule: "NEVER" }],
  },
});

const groups = (type: string, prefix: string, all: Record<string, Body>): Config =>
  Object.fromEntries(
    Object.entries(all).map(([name, body]) => [
      `${type}.${prefix}${name}`,
      { name: prefix + name, base_instance_name: prefix + name, version: [from("mould")], ...body },
    ]),
  );

export const GROUPS: Config = {
  ...groups(ZONAL, "", { ...bodies({}), "herd-placed": { zone: ZONE, all_instances_config: { labels: {} } } }),
  ...groups(REGIONAL, "wide-", {
    ...bodies({ instance_redistribution_type: "NONE" }),
    "herd-placed": {
      region: REGION,
      distribution_policy_zones: [ZONE, `${REGION}-b`],
      distribution_policy_target_shape: "BALANCED",
      update_policy: {
        type: "OPPORTUNISTIC",
        minimal_action: "REPLACE",
        instance_redistribution_type: "NONE",
        max_unavailable_fixed: 2,
      },
      instance_flexibility_policy: {
        instance_selections: [{ name: "small", rank: 1, machine_types: ["e2-small", "e2-medium"] }],
      },
    },
  }),
};

const EDIT = { target_size: 1, version: [from("mould-prefixed")], named_port: [{ name: "https", port: 443 }] };

export const GROUP_EDITS: Config = {
  [`${ZONAL}.herd`]: EDIT,
  [`${REGIONAL}.wide-herd`]: EDIT,
  [`${ZONAL}.herd-stateful`]: { stateful_external_ip: undefined },
};
