/** What each field of `clusters.update` does to the cluster. */
import type { World } from "../../world.ts";
import { refused } from "../errors.ts";
import { readManagement } from "../pool-settings.ts";
import { editPool } from "../pools.ts";
import { relocate } from "../update.ts";
import { checkChannel } from "../versions.ts";
import { setEndpoints, setPrivateNodes } from "./access.ts";
import { AUTOPILOT_SCALING } from "./defaults.ts";
import { setAt, valueAt } from "./fields.ts";
import { checkAutopilotScaling } from "./lifecycle.ts";
import { changePodRanges, setIpRanges } from "./network.ts";
import { allocationSettings, networkSettings, settings } from "./setting-shapes.ts";
import { type Cluster, type ClusterUpdate, desiredName } from "./shapes.ts";
import { poolPath, poolsOf } from "./store.ts";
import { completeUpgrade, upgradeControlPlane } from "./upgrade.ts";

type Subject = { world: World; path: string; cluster: Cluster };
type Setters = { [K in keyof ClusterUpdate]?: (value: NonNullable<ClusterUpdate[K]>, subject: Subject) => void };

const within = (parent: string, fields: object) =>
  Object.fromEntries(Object.keys(fields).map((field) => [desiredName(field), parent + field]));
const DEFAULTS = "nodePoolDefaults.nodeConfigDefaults";

/** Where a field's value goes, unless it has a setter. */
const PLACES: Record<string, string> = {
  ...within("", settings),
  ...within("networkConfig.", networkSettings),
  ...within("ipAllocationPolicy.", allocationSettings),
  desiredAutopilotClusterPolicyConfig: "autopilot.clusterPolicyConfig",
  desiredAutopilotWorkloadPolicyConfig: "autopilot.workloadPolicyConfig",
  desiredContainerdConfig: `${DEFAULTS}.containerdConfig`,
  desiredEnterpriseConfig: "enterpriseConfig",
  desiredGcfsConfig: `${DEFAULTS}.gcfsConfig`,
  desiredHostMaintenancePolicy: `${DEFAULTS}.hostMaintenancePolicy`,
  desiredNodeKubeletConfig: `${DEFAULTS}.nodeKubeletConfig`,
  desiredNodePoolAutoConfigKubeletConfig: "nodePoolAutoConfig.nodeKubeletConfig",
  desiredNodePoolAutoConfigLinuxNodeConfig: "nodePoolAutoConfig.linuxNodeConfig",
  desiredNodePoolAutoConfigNetworkTags: "nodePoolAutoConfig.networkTags",
  desiredNodePoolAutoConfigResourceManagerTags: "nodePoolAutoConfig.resourceManagerTags",
  desiredNodePoolLoggingConfig: `${DEFAULTS}.loggingConfig`,
  desiredPrivilegedAdmissionConfig: "autopilot.privilegedAdmissionConfig",
  gkeAutoUpgradeConfig: "gkeAutoUpgradeConfig",
  userManagedKeysConfig: "userManagedKeysConfig",
};

/** Each part of these can be told from one that is left out, and is replaced by itself. Others are replaced whole. */
const BY_PART = [
  ..."desiredAddonsConfig desiredMonitoringConfig desiredSecurityPostureConfig".split(" "),
  ..."desiredProtectConfig desiredRbacBindingConfig".split(" "),
];

const setIp = ({ world, path, cluster }: Subject, ipEndpointsConfig: object) =>
  setEndpoints(world, path, cluster, { ipEndpointsConfig });

const setGlobalAccess: Setters["desiredPrivateClusterConfig"] = ({ masterGlobalAccessConfig, ...rest }, subject) => {
  const fixed = Object.keys(rest).find(
    (key) => valueAt(rest, key) !== valueAt(subject.cluster.privateClusterConfig, key),
  );
  if (fixed) throw refused(`private_cluster_config.${fixed} cannot be changed by this field.`);
  if (masterGlobalAccessConfig) setIp(subject, { globalAccess: masterGlobalAccessConfig.enabled ?? false });
};

/** The list names the APIs to add. None can be taken away. */
const addBetaApis: Setters["desiredK8sBetaApis"] = ({ enabledApis = [] }, { cluster }) => {
  const present = cluster.enableK8sBetaApis?.enabledApis ?? [];
  const again = enabledApis.find((api) => present.includes(api));
  if (again) throw refused(`The beta API "${again}" is already enabled.`);
  if (enabledApis.length === 0) throw refused("Beta APIs cannot be disabled once they are enabled.");
  cluster.enableK8sBetaApis = { enabledApis: [...present, ...enabledApis] };
};

const SETTERS: Setters = {
  additionalPodRangesConfig: ({ podRangeNames = [] }, { world, path, cluster }) =>
    changePodRanges(world, path, cluster, podRangeNames, []),
  removedAdditionalPodRangesConfig: ({ podRangeNames = [] }, { world, path, cluster }) =>
    changePodRanges(world, path, cluster, [], podRangeNames),
  desiredAdditionalIpRangesConfig: (ranges, { world, path, cluster }) => setIpRanges(world, path, cluster, ranges),
  desiredClusterAutoscaling(autoscaling, { cluster }) {
    if (cluster.autopilot?.enabled) checkAutopilotScaling(autoscaling);
    cluster.autoscaling = cluster.autopilot?.enabled
      ? { autoscalingProfile: "OPTIMIZE_UTILIZATION", ...autoscaling, ...AUTOPILOT_SCALING }
      : autoscaling;
  },
  desiredControlPlaneEndpointsConfig: (given, { world, path, cluster }) => setEndpoints(world, path, cluster, given),
  desiredMasterAuthorizedNetworksConfig: (networks, subject) => setIp(subject, { authorizedNetworksConfig: networks }),
  desiredEnablePrivateEndpoint: (enabled, subject) => setIp(subject, { enablePublicEndpoint: !enabled }),
  desiredPrivateClusterConfig: setGlobalAccess,
  privateClusterConfig: setGlobalAccess,
  desiredDefaultEnablePrivateNodes: (enabled, { cluster }) => setPrivateNodes(cluster, enabled),
  desiredIntraNodeVisibilityConfig: ({ enabled }, { cluster }) =>
    setAt(cluster, "networkConfig.enableIntraNodeVisibility", enabled),
  // hashicorp/google switches it off with an empty one, and could not read that back.
  desiredResourceUsageExportConfig: (config, { cluster }) => {
    cluster.resourceUsageExportConfig = config.bigqueryDestination ? config : undefined;
  },
  desiredL4ilbSubsettingConfig: ({ enabled }, { cluster }) =>
    setAt(cluster, "networkConfig.enableL4ilbSubsetting", enabled),
  desiredK8sBetaApis: addBetaApis,
  enableK8sBetaApis: addBetaApis,
  desiredLocations(zones, { world, path, cluster }) {
    const present = cluster.locations ?? [];
    if (zones.some((zone) => !present.includes(zone)) && present.some((zone) => !zones.includes(zone))) {
      throw refused("Locations cannot be added and removed in the same request.");
    }
    cluster.locations = zones;
    for (const pool of poolsOf(world, path).map((one) => poolPath(path, one))) {
      editPool(world, pool, (edited) => relocate(world, pool, edited, zones));
    }
  },
  desiredReleaseChannel(releaseChannel, { world, path, cluster }) {
    checkChannel(world, cluster, releaseChannel.channel);
    cluster.releaseChannel = releaseChannel;
    for (const { management } of poolsOf(world, path)) readManagement(management, cluster);
  },
  desiredMasterVersion: (version, { world, path, cluster }) => upgradeControlPlane(world, path, cluster, version),
  desiredEmulatedVersion: (version, { cluster }) => completeUpgrade(cluster, version),
};

export function applySetting(subject: Subject, field: keyof ClusterUpdate, value: unknown): void {
  const setter = SETTERS[field] as ((value: unknown, subject: Subject) => void) | undefined;
  const place = PLACES[field];
  if (setter) setter(value, subject);
  else if (!place) throw new Error(`${field} is no setting of the cluster.`);
  else if (!BY_PART.includes(field)) setAt(subject.cluster, place, structuredClone(value));
  else setAt(subject.cluster, place, Object.assign({}, valueAt(subject.cluster, place), value));
}
