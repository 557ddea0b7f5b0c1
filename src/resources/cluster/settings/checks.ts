// Rules that span a cluster's settings. A config that was generated from a cluster repeats what GKE shows, so a rule
// refuses a value and never an argument's mere presence.
import {
  asText,
  blocksOf,
  type Diagnostic,
  error,
  type FieldPath,
  fieldsOf,
  invalid,
  isEmpty,
  itemsOf,
  SERVER_PICKS,
  type Site,
  showPath,
  warning,
} from "../../../core/declare/index.ts";
import { isZone, lastSegment } from "../../../google/place.ts";
import { WINDOWS } from "../../../parts/cluster/maintenance.ts";
import { atMostOne, isGiven } from "../../../parts/common/checks.ts";
import type { ClusterState } from "../fields.ts";
import { setting } from "./paths.ts";

/** What Autopilot shows where it sets no limit. */
const UNLIMITED = 1_000_000_000;
const AUTOPILOT_MAX_PODS = 110;

const differsFrom = (value: unknown, usual: string) => isGiven(value) && asText(value).toUpperCase() !== usual;

function checkAutopilot(config: ClusterState): Diagnostic[] {
  if (config.enable_autopilot !== true) return [];
  const addons = fieldsOf(config.addons_config);
  const autoscaling = fieldsOf(config.cluster_autoscaling);
  const { datapath_provider: datapath, default_max_pods_per_node: maxPods } = config;
  const forbidden: [applies: boolean, field: FieldPath, why: string][] = [
    [config.enable_shielded_nodes === false, setting("enable_shielded_nodes"), "always has shielded nodes"],
    [
      config.enable_intranode_visibility === false,
      setting("enable_intranode_visibility"),
      "always has intranode visibility",
    ],
    [config.enable_legacy_abac === true, setting("enable_legacy_abac"), "has no legacy ABAC"],
    [config.enable_kubernetes_alpha === true, setting("enable_kubernetes_alpha"), "has no alpha APIs"],
    [differsFrom(config.networking_mode, "VPC_NATIVE"), setting("networking_mode"), "is always VPC-native"],
    [asText(datapath).toUpperCase() === "LEGACY_DATAPATH", setting("datapath_provider"), "always has Dataplane V2"],
    [
      isGiven(maxPods) && maxPods !== AUTOPILOT_MAX_PODS,
      setting("default_max_pods_per_node"),
      "decides how many pods a node has",
    ],
    [
      fieldsOf(config.network_policy).enabled === true,
      setting("network_policy"),
      "enforces network policies through Dataplane V2",
    ],
    [
      fieldsOf(addons.network_policy_config).disabled === false,
      setting("addons_config", "network_policy_config"),
      "enforces network policies through Dataplane V2",
    ],
    [
      fieldsOf(addons.dns_cache_config).enabled === false,
      setting("addons_config", "dns_cache_config"),
      "always has the DNS cache",
    ],
    [
      fieldsOf(addons.http_load_balancing).disabled === true,
      setting("addons_config", "http_load_balancing"),
      "always has HTTP load balancing",
    ],
    [
      fieldsOf(addons.horizontal_pod_autoscaling).disabled === true,
      setting("addons_config", "horizontal_pod_autoscaling"),
      "always has horizontal pod autoscaling",
    ],
    [
      fieldsOf(addons.stateful_ha_config).enabled === false,
      setting("addons_config", "stateful_ha_config"),
      "decides on the stateful HA add-on",
    ],
    [
      fieldsOf(config.vertical_pod_autoscaling).enabled === false,
      setting("vertical_pod_autoscaling"),
      "always has vertical pod autoscaling",
    ],
    [
      fieldsOf(config.binary_authorization).enabled === true,
      setting("binary_authorization", "enabled"),
      "takes only evaluation_mode",
    ],
    [autoscaling.enabled === false, setting("cluster_autoscaling", "enabled"), "always provisions its own pools"],
    [
      blocksOf(autoscaling.resource_limits).some(({ maximum }) => isGiven(maximum) && maximum !== UNLIMITED),
      setting("cluster_autoscaling", "resource_limits"),
      "sets its own limits",
    ],
  ];
  return [
    ...forbidden.flatMap(([applies, field, why]) =>
      applies
        ? error(
            `Autopilot forbids this ${showPath(field)}`,
            `An Autopilot cluster ${why}. Leave ${showPath(field)} out.`,
            field,
          )
        : [],
    ),
    ...(isZone(lastSegment(asText(config.location)))
      ? [error("Autopilot forbids this location", "An Autopilot cluster is regional. Set location to a region.")]
      : []),
  ];
}

function checkMaintenance({ maintenance_policy }: ClusterState): Diagnostic[] {
  const policy = fieldsOf(maintenance_policy);
  const field = setting("maintenance_policy", "maintenance_exclusion");
  const exclusions = blocksOf(policy.maintenance_exclusion);
  const names = exclusions.map(({ exclusion_name: name }) => asText(name));
  const repeated = names.find((name, index) => name && names.indexOf(name) < index);
  return [
    ...atMostOne(policy, WINDOWS, setting("maintenance_policy")),
    ...(repeated
      ? [error("Repeated exclusion", `Two maintenance exclusions are named ${JSON.stringify(repeated)}.`, field)]
      : []),
    ...exclusions.flatMap(({ exclusion_name: name, end_time: end, exclusion_options: options }) => {
      const ends = [end, fieldsOf(options).end_time_behavior];
      if (!ends.every(isEmpty) && !ends.every(isGiven)) return [];
      const detail = `Give the exclusion ${JSON.stringify(asText(name))} either end_time or exclusion_options.end_time_behavior.`;
      return error("An exclusion needs one end", detail, field);
    }),
  ];
}

const DEFAULTS = ["cluster_autoscaling", "auto_provisioning_defaults"] as const;

function checkProvisioning({ cluster_autoscaling: autoscaling }: ClusterState): Diagnostic[] {
  const pace = fieldsOf(fieldsOf(fieldsOf(autoscaling).auto_provisioning_defaults).upgrade_settings);
  const batches = fieldsOf(fieldsOf(pace.blue_green_settings).standard_rollout_policy);
  const surges = isGiven(pace.max_surge) || isGiven(pace.max_unavailable);
  return [
    ...(surges && asText(pace.strategy).toUpperCase() === "BLUE_GREEN"
      ? [
          error(
            "Conflicting arguments",
            "max_surge and max_unavailable need the strategy SURGE.",
            setting(...DEFAULTS, "upgrade_settings"),
          ),
        ]
      : []),
    ...atMostOne(
      batches,
      ["batch_node_count", "batch_percentage"],
      setting(...DEFAULTS, "upgrade_settings", "blue_green_settings", "standard_rollout_policy"),
    ),
  ];
}

export function checkSettings(config: ClusterState): Diagnostic[] {
  const rays = itemsOf(fieldsOf(config.addons_config).ray_operator_config).length;
  return [
    ...checkAutopilot(config),
    ...checkMaintenance(config),
    ...checkProvisioning(config),
    ...(rays > 1 ? [invalid(setting("addons_config", "ray_operator_config"), `${rays} blocks`, "one at most")] : []),
  ];
}

/** A cluster shows each range by name and by its addresses, but a create takes only one of the two. */
function checkRangesOfCreate(planned: ClusterState): Diagnostic[] {
  const [policy, where] = [fieldsOf(planned.ip_allocation_policy), setting("ip_allocation_policy")];
  const isRouted = asText(planned.networking_mode).toUpperCase() === "ROUTES";
  const hasPolicy = isGiven(planned.ip_allocation_policy);
  return [
    ...atMostOne(policy, ["cluster_secondary_range_name", "cluster_ipv4_cidr_block"], where),
    ...atMostOne(policy, ["services_secondary_range_name", "services_ipv4_cidr_block"], where),
    ...atMostOne(planned, ["cluster_ipv4_cidr", "ip_allocation_policy"]),
    ...(isRouted && hasPolicy
      ? [error("Conflicting arguments", "A cluster that uses ROUTES has no ip_allocation_policy.", where)]
      : []),
  ];
}

function checkNeeds(planned: ClusterState, prior: ClusterState | null): Diagnostic[] {
  const lacksAddon = ({ network_policy: policy, addons_config: addons }: ClusterState) =>
    fieldsOf(policy).enabled === true && fieldsOf(fieldsOf(addons).network_policy_config).disabled === true;
  const lacksProvisioning = ({
    node_pool_auto_config: auto,
    cluster_autoscaling: autoscaling,
    enable_autopilot,
  }: ClusterState) => {
    const { enabled } = fieldsOf(autoscaling);
    const isOff = !enabled || enabled === SERVER_PICKS;
    return isGiven(fieldsOf(fieldsOf(auto).network_tags).tags) && enable_autopilot === false && isOff;
  };
  const rules: [breaks: (cluster: ClusterState) => boolean, field: FieldPath, need: string][] = [
    [
      (cluster) => prior !== null && lacksAddon(cluster),
      setting("network_policy"),
      "addons_config.network_policy_config with disabled = false",
    ],
    [
      ({ network_policy: policy, datapath_provider: datapath }) =>
        fieldsOf(policy).enabled === true && asText(datapath).toUpperCase() === "ADVANCED_DATAPATH",
      setting("network_policy"),
      "the legacy dataplane. Dataplane V2 enforces network policies by itself, so leave the block out",
    ],
    [
      (cluster) => prior === null && lacksProvisioning(cluster),
      setting("node_pool_auto_config", "network_tags"),
      "Autopilot or cluster_autoscaling.enabled",
    ],
  ];
  return rules.flatMap(([breaks, field, need]) =>
    breaks(planned) && !(prior && breaks(prior))
      ? error(`${showPath(field)} lacks what it needs`, `${showPath(field)} needs ${need}.`, field)
      : [],
  );
}

/** A create without IP endpoints cannot carry their list. */
function checkAccessOfCreate(planned: ClusterState): Diagnostic[] {
  const { enabled } = fieldsOf(fieldsOf(planned.control_plane_endpoints_config).ip_endpoints_config);
  if (enabled !== false || !isGiven(planned.master_authorized_networks_config)) return [];
  const detail = "The IP endpoints are off, and the list does not limit the DNS endpoint. It is sent once they go on.";
  return [
    warning("master_authorized_networks_config has no effect", detail, setting("master_authorized_networks_config")),
  ];
}

/** A cluster shows both forms, and an update takes either. GKE refuses a create that mixes them. */
function checkCollectionOfCreate(planned: ClusterState): Diagnostic[] {
  const service = (["logging_service", "monitoring_service"] as const).find((name) => isGiven(planned[name]));
  const config = (["logging_config", "monitoring_config"] as const).find((name) => isGiven(planned[name]));
  if (!service || !config) return [];
  const detail = `GKE creates no cluster with both ${service} and ${config}. Leave logging_service and monitoring_service out. In place of "none", set enable_components = [].`;
  return [error("Conflicting arguments", detail, setting(service))];
}

export const checkSettingsPlan = ({ owner }: Site<ClusterState>, prior: ClusterState | null): Diagnostic[] => [
  ...(prior ? [] : [...checkRangesOfCreate(owner), ...checkAccessOfCreate(owner), ...checkCollectionOfCreate(owner)]),
  ...checkNeeds(owner, prior),
];
