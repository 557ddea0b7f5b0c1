// What hashicorp/google and google-beta, from 7.33 to 8.0, do to GKE nodes when they say "update in-place". Any other
// field changes live.
import { loss } from "../../core/cost/loss.ts";
import { type Attributes, asList, asText, at, isUnknown, textAt } from "../../core/value.ts";
import { isZone } from "../../google/place.ts";
import { type Edit, type Effect, LIVE, makesNoCall, type Rule, under } from "./rule.ts";

const ROLLING = `machine_type disk_size_gb disk_type boot_disk storage_pools image_type node_image_config resource_labels
  kubelet_config linux_node_config windows_node_config containerd_config gcfs_config gvnic fast_socket
  confidential_nodes workload_metadata_config logging_variant`;

/** `pool` is the path to the pool's fields. */
export const poolRules = (pool: string): Rule[] => [
  [[`${pool}version`, ...under(`${pool}node_config.*.`, ROLLING)], rollsNodes],
  [under(`${pool}network_config.*.`, "enable_private_nodes network_performance_config"), rollsNodes],
  [under(pool, "node_config.*.gpudirect_strategy maintenance_policy"), makesNoCall],
  [[`${pool}node_count`], shrinks],
  [[`${pool}node_locations`], leavesZones],
];

export const clusterRules: Rule[] = [
  ...poolRules("node_pool.*."),
  [under("node_config.*.", ROLLING), (edit) => onDefaultPool(edit, rollsNodes())],
  [["node_version"], (edit) => onDefaultPool(edit, rollsNodes())],
  [["node_locations"], leavesZones],
  [["min_master_version"], upgradesControlPlane],
  [["desired_emulated_version"], completesUpgrade],
  [["remove_default_node_pool"], removesDefaultPool],
  [under("", "enable_shielded_nodes enable_intranode_visibility network_policy.*.enabled"), rollsCluster],
  [under("addons_config.*.", "network_policy_config.*.disabled dns_cache_config.*.enabled"), rollsCluster],
  [under("node_pool_defaults.*.node_config_defaults.*.", "gcfs_config.*.enabled containerd_config"), rollsCluster],
];

function rollsNodes(): Effect {
  return { level: "restart", losses: [loss("pods")], notes: ["The pool's nodes are re-created in turn."] };
}

function rollsCluster(): Effect {
  const note = "GKE re-creates the cluster's nodes for this, now or in a maintenance window.";
  return { level: "restart", losses: [loss("pods")], notes: [note] };
}

function shrinks({ from, to }: Edit): Effect {
  const count = isUnknown(to) ? undefined : Number(from) - Number(to);
  return count === undefined || count > 0
    ? { level: "interrupt", losses: [loss("someNodes", "", { count, certain: count !== undefined })] }
    : LIVE;
}

function leavesZones({ from, to }: Edit): Effect {
  const left = asList(from).filter((zone) => !asList(to).includes(zone));
  return left.length > 0 ? { level: "interrupt", losses: left.map((zone) => loss("zoneNodes", asText(zone))) } : LIVE;
}

const hasDefaultPool = ({ before }: Edit) =>
  asList(before.node_pool).some((pool) => at(pool, "name") === "default-pool");

function onDefaultPool(edit: Edit, effect: Effect): Effect {
  if (hasDefaultPool(edit)) return effect;
  return { ...effect, fails: ['The change goes to the pool "default-pool", which the cluster does not have.'] };
}

function removesDefaultPool(edit: Edit): Effect {
  if (!edit.to || !hasDefaultPool(edit)) return LIVE;
  return { level: "replace", losses: [loss("pool", "default-pool")] };
}

function upgradesControlPlane({ to, before }: Edit): Effect {
  const current = textAt(before, "master_version");
  const isNewer = isUnknown(to) || asText(to).localeCompare(current, "en", { numeric: true }) > 0;
  if (!isNewer) return LIVE;
  return restartsControlPlane(before, "The control plane is upgraded, and pools with auto-upgrade follow later.");
}

function completesUpgrade({ to, before }: Edit): Effect {
  if (!to) return LIVE;
  return restartsControlPlane(before, "The control plane's upgrade is completed, and can no longer be rolled back.");
}

/** A regional control plane stays up, since its replicas are upgraded in turn. */
function restartsControlPlane(cluster: Attributes, note: string): Effect {
  if (!isZone(asText(cluster.location))) return { level: "live", notes: [note] };
  return { level: "interrupt", losses: [loss("controlPlane")], notes: [note] };
}
