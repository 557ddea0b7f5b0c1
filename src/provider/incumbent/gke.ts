// What hashicorp/google and google-beta, from 7.33 to 8.0, do to GKE nodes when they say "update in-place". Any other
// field changes live.
import { loss } from "../../core/cost/loss.ts";
import {
  type Attributes,
  asList,
  asText,
  at,
  distinct,
  equal,
  hasUnknown,
  isObject,
  isUnknown,
  textAt,
  type Value,
} from "../../core/value.ts";
import { isZone } from "../../google/place.ts";
import { accessRules } from "./gke-access.ts";
import { completesUpgrade, staysBehindControlPlane, upgradesControlPlane } from "./gke-versions.ts";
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

/** Google documents a restart only for the version, the logs and shielded nodes. These are assumed to need one too. */
const CONTROL_PLANE = `addons_config workload_identity_config database_encryption enable_k8s_beta_apis
  user_managed_keys_config enable_legacy_abac authenticator_groups_config rbac_binding_config binary_authorization
  anonymous_authentication_config identity_service_config pod_security_policy_config`;
const DEFAULTS = "node_pool_defaults.*.node_config_defaults.*.";
const PORT = "insecure_kubelet_readonly_port_enabled";

export const clusterRules: Rule[] = [
  ...poolRules("node_pool.*."),
  ...accessRules,
  [["node_pool.*.version"], staysBehindControlPlane],
  [under("node_config.*.", ROLLING), (edit) => onDefaultPool(edit, rollsNodes())],
  [under("node_config.*.", "tags labels taint resource_manager_tags"), (edit) => onDefaultPool(edit, LIVE)],
  [["node_version"], (edit) => onDefaultPool(edit, rollsNodes())],
  [["node_locations"], movesEveryPool],
  [["min_master_version"], upgradesControlPlane],
  [["desired_emulated_version"], completesUpgrade],
  [["remove_default_node_pool"], removesDefaultPool],
  [under("", CONTROL_PLANE), reconfiguresControlPlane],
  [["logging_config.*.enable_components", "logging_service"], changesControlPlaneLogs],
  [["enable_shielded_nodes"], shieldsNodes],
  [under("", "enable_intranode_visibility network_policy.*.enabled"), rollsCluster],
  [under("addons_config.*.", "network_policy_config.*.disabled dns_cache_config.*.enabled"), rollsCluster],
  [under(DEFAULTS, "gcfs_config.*.enabled containerd_config"), rollsCluster],
  [[DEFAULTS + PORT], (edit) => (edit.before.enable_autopilot ? rollsProvisioned(edit) : LIVE)],
  [
    under("node_pool_auto_config.*.", `node_kubelet_config.*.${PORT} linux_node_config.*.cgroup_mode`),
    rollsProvisioned,
  ],
  [["dns_config"], changesDns],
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
  if (edit.before.enable_autopilot) return { ...effect, fails: ["An Autopilot cluster's pools cannot be changed."] };
  if (hasDefaultPool(edit)) return effect;
  return { ...effect, fails: ['The change goes to the pool "default-pool", which the cluster does not have.'] };
}

function removesDefaultPool(edit: Edit): Effect {
  if (!edit.to || !hasDefaultPool(edit)) return LIVE;
  return { level: "replace", losses: [loss("pool", "default-pool")] };
}

/** The cluster's zones replace those of each pool, also of one that has its own or belongs to another resource. */
function movesEveryPool(edit: Edit): Effect {
  const { from, to, before } = edit;
  const ofPools = asList(before.node_pool).flatMap((pool) => asList(at(pool, "node_locations")));
  const used = distinct([...asList(from), ...ofPools]).filter((zone) => zone !== before.location);
  const note = "Every pool gets these zones, also one that has its own or belongs to another resource.";
  return { ...leavesZones({ ...edit, from: used, to }), notes: [note] };
}

function rollsProvisioned({ before }: Edit): Effect {
  if (!before.enable_autopilot && !at(before, "cluster_autoscaling", 0, "enabled")) return LIVE;
  return { level: "restart", losses: [loss("pods")], notes: ["The nodes that GKE provisioned are re-created."] };
}

function shieldsNodes({ before }: Edit): Effect {
  const { notes = [], ...rolls } = rollsCluster();
  return { ...rolls, notes: [...notes, ...(restartsControlPlane(before).notes ?? [])] };
}

/** What is switched on or set in a value. A block of defaults means the same as none. */
const settingsIn = (value: Value | undefined, path = ""): string[] =>
  isObject(value) || Array.isArray(value)
    ? Object.entries(value).flatMap(([key, inner]) => settingsIn(inner, `${path}.${key}`))
    : value
      ? [`${path}=${JSON.stringify(value)}`]
      : [];

function reconfiguresControlPlane({ from, to, before }: Edit): Effect {
  const isSame = !hasUnknown(to) && equal(settingsIn(from).sort(), settingsIn(to).sort());
  return isSame ? LIVE : restartsControlPlane(before);
}

function changesControlPlaneLogs({ to, before, after }: Edit): Effect {
  const logsOf = (cluster: Attributes) =>
    asList(at(cluster, "logging_config", 0, "enable_components"))
      .filter((name) => name !== "SYSTEM_COMPONENTS" && name !== "WORKLOADS")
      .sort();
  const isSame = !hasUnknown(to) && equal(logsOf(before), to === "none" ? [] : logsOf(after));
  return isSame ? LIVE : restartsControlPlane(before);
}

/** A regional control plane stays up, since its replicas restart in turn. */
function restartsControlPlane(cluster: Attributes): Effect {
  if (!isZone(asText(cluster.location))) return LIVE;
  return { level: "interrupt", notes: ["The Kubernetes API is down while the control plane restarts."] };
}

function changesDns({ from, to }: Edit): Effect {
  if (hasUnknown(to)) return LIVE;
  if (asList(to).length === 0) return { ...LIVE, fails: ["Without dns_config the provider sends an empty update."] };
  const [had, has] = [textAt(from, 0, "cluster_dns_scope"), textAt(to, 0, "cluster_dns_scope")];
  const moves = had !== has && (had === "VPC_SCOPE" || (had === "CLUSTER_SCOPE" && has === "VPC_SCOPE"));
  return moves ? { ...LIVE, fails: ["Only a new cluster can have another DNS scope."] } : LIVE;
}
