import { expect } from "vitest";
import { showMessages } from "../support/driver.ts";
import { test, ZONE } from "../support/index.ts";
import { autopilot, limits, OFF, ON, standard, V2 } from "./parts.ts";

const addon = (name: string, value: object) => [`addons_config.${name}`, { addons_config: { [name]: value } }] as const;

test.for([
  ["location", { location: ZONE }],
  ["enable_shielded_nodes", { enable_shielded_nodes: false }],
  ["enable_intranode_visibility", { enable_intranode_visibility: false }],
  ["enable_legacy_abac", { enable_legacy_abac: true }],
  ["enable_kubernetes_alpha", { enable_kubernetes_alpha: true }],
  ["networking_mode", { networking_mode: "ROUTES" }],
  ["datapath_provider", { datapath_provider: "LEGACY_DATAPATH" }],
  ["default_max_pods_per_node", { default_max_pods_per_node: 32 }],
  ["network_policy", { network_policy: ON }],
  ["vertical_pod_autoscaling", { vertical_pod_autoscaling: OFF }],
  ["binary_authorization.enabled", { binary_authorization: ON }],
  ["cluster_autoscaling.enabled", { cluster_autoscaling: OFF }],
  ["cluster_autoscaling.resource_limits", { cluster_autoscaling: { resource_limits: limits() } }],
  addon("network_policy_config", { disabled: false }),
  addon("dns_cache_config", OFF),
  addon("stateful_ha_config", OFF),
  addon("http_load_balancing", { disabled: true }),
  addon("horizontal_pod_autoscaling", { disabled: true }),
] as const)("Autopilot forbids a value of %s", async ([field, settings], { direct }) => {
  const { errors } = await direct.write(autopilot(settings)).plan();
  expect(errors.map(({ summary }) => summary)).toEqual([`Autopilot forbids this ${field}`]);
  expect(direct.emulator.calls).toEqual([]);
});

const START = "2030-01-01T00:00:00Z";
const excluding = (...maintenance_exclusion: object[]) => ({ maintenance_policy: { maintenance_exclusion } });
const sale = { exclusion_name: "sale", start_time: START, end_time: "2030-01-02T00:00:00Z" };
const pace = (upgrade_settings: object) => ({
  cluster_autoscaling: { auto_provisioning_defaults: { upgrade_settings } },
});

test.for([
  [
    "Set only one of maintenance_policy.daily_maintenance_window and",
    {
      maintenance_policy: {
        daily_maintenance_window: { start_time: "03:00" },
        recurring_window: { start_time: START, end_time: START, recurrence: "FREQ=DAILY" },
      },
    },
  ],
  ["a time of day", { maintenance_policy: { daily_maintenance_window: { start_time: "25:00" } } }],
  ['Two maintenance exclusions are named "sale"', excluding(sale, { ...sale, end_time: "2030-01-03T00:00:00Z" })],
  ["An exclusion needs one end", excluding({ ...sale, end_time: undefined })],
  ["need the strategy SURGE", pace({ strategy: "BLUE_GREEN", max_surge: 2 })],
  [
    "batch_node_count and",
    pace({ blue_green_settings: { standard_rollout_policy: { batch_node_count: 1, batch_percentage: 0.5 } } }),
  ],
  ["one at most", { addons_config: { ray_operator_config: [ON, OFF] } }],
  ["a /28 range", { private_cluster_config: { master_ipv4_cidr_block: "172.16.0.0/24" } }],
  ["a range such as", { master_authorized_networks_config: { cidr_blocks: [{ cidr_block: "/24" }] } }],
  [
    "cluster_secondary_range_name and",
    { ip_allocation_policy: { cluster_secondary_range_name: "pods", cluster_ipv4_cidr_block: "/16" } },
  ],
  ["cluster_ipv4_cidr and ip_allocation_policy", { cluster_ipv4_cidr: "10.96.0.0/14", ip_allocation_policy: {} }],
  ["uses ROUTES has no ip_allocation_policy", { networking_mode: "ROUTES", ip_allocation_policy: {} }],
  ["needs Autopilot or cluster_autoscaling.enabled", { node_pool_auto_config: { network_tags: { tags: ["a"] } } }],
] as const)("the plan fails with: %s", async ([message, settings], { direct }) => {
  expect(showMessages((await direct.write(standard(settings)).plan()).errors)).toContain(message);
});

test("enforcing network policies without their add-on fails the plan", async ({ direct }) => {
  await direct.converge(standard());
  const { errors } = await direct.write(standard({ network_policy: ON })).plan();
  expect(showMessages(errors)).toContain("needs addons_config.network_policy_config with disabled = false");
});

test("a move to Dataplane V2 that keeps network_policy fails the plan, before the cluster is deleted", async ({
  direct,
}) => {
  const enforcing = { network_policy: ON, addons_config: { network_policy_config: { disabled: false } } };
  await direct.converge(standard(enforcing));
  const { errors, calls } = await direct.write(standard({ ...enforcing, ...V2 })).apply();
  expect(showMessages(errors)).toContain("network_policy needs the legacy dataplane");
  expect(calls).toEqual([]);
});

test("authorized networks of a new cluster without IP endpoints get a warning", async ({ direct }) => {
  const { warnings } = await direct
    .write(
      standard({ control_plane_endpoints_config: { ip_endpoints_config: OFF }, master_authorized_networks_config: {} }),
    )
    .plan();
  expect(showMessages(warnings)).toContain("master_authorized_networks_config has no effect");
});
