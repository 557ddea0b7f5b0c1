/** Pools, and the requests that change them. A request with any other field is refused. */
import { type Infer, message, output } from "../shape.ts";
import type { JsonObject } from "../types.ts";
import { bootDisk, NodeConfig, replaceable, taints, toggle } from "./node-shapes.ts";
import { choice, duration, flag, fraction, int32, int64, kept, listOf, text, textMap, texts } from "./scalars.ts";

export const autoscaling = message({
  autoprovisioned: flag,
  enabled: flag,
  locationPolicy: choice("LOCATION_POLICY_UNSPECIFIED", "BALANCED", "ANY"),
  maxNodeCount: int32,
  minNodeCount: int32,
  totalMaxNodeCount: int32,
  totalMinNodeCount: int32,
});
export const management = message({
  autoRepair: flag,
  autoUpgrade: flag,
  upgradeOptions: message({ autoUpgradeStartTime: output(), description: output() }),
});
export const maxPods = message({ maxPodsPerNode: int64 });

// The incumbent's acceptance tests read TIER_UNSPECIFIED back.
const tier = kept.choice("TIER_UNSPECIFIED", "TIER_1");

const networkConfig = message({
  acceleratorNetworkProfile: text,
  additionalNodeNetworkConfigs: listOf(message({ network: text, subnetwork: text })),
  additionalPodNetworkConfigs: listOf(
    message({ maxPodsPerNode: maxPods, networkAttachment: text, secondaryPodRange: text, subnetwork: text }),
  ),
  createPodRange: flag,
  enablePrivateNodes: kept.flag,
  network: text,
  networkPerformanceConfig: message({ externalIpEgressBandwidthTier: tier, totalEgressBandwidthTier: tier }),
  networkTierConfig: output<JsonObject>(),
  podCidrOverprovisionConfig: message({ disable: flag }),
  podIpv4CidrBlock: text,
  podIpv4RangeUtilization: output<number>(),
  podRange: text,
  subnetwork: text,
});

/** The fields that an update request spells as the pool does. */
export const poolSettings = {
  maintenancePolicy: message({
    exclusionUntilEndOfSupport: message({ enabled: flag, endTime: output(), startTime: output() }),
  }),
  nodeDrainConfig: message({
    graceTerminationDuration: duration,
    pdbTimeoutDuration: duration,
    respectPdbDuringNodePoolDeletion: kept.flag,
  }),
  queuedProvisioning: toggle,
  upgradeSettings: message({
    blueGreenSettings: message({
      autoscaledRolloutPolicy: message({ waitForDrainDuration: duration }),
      nodePoolSoakDuration: duration,
      standardRolloutPolicy: message({
        batchNodeCount: kept.int32,
        batchPercentage: fraction,
        batchSoakDuration: duration,
      }),
    }),
    maxSurge: int32,
    maxUnavailable: int32,
    strategy: choice("NODE_POOL_UPDATE_STRATEGY_UNSPECIFIED", "BLUE_GREEN", "SURGE", "SHORT_LIVED"),
  }),
};

export type Pool = Infer<typeof Pool>;
export const Pool = message({
  ...poolSettings,
  autopilotConfig: toggle,
  autoscaling,
  bestEffortProvisioning: message({ enabled: flag, minProvisionNodes: int32 }),
  conditions: output<JsonObject[]>(),
  config: NodeConfig,
  etag: output(),
  initialNodeCount: int32,
  instanceGroupUrls: output<string[]>(),
  kubeletCertInfo: output<JsonObject>(),
  locations: texts,
  management,
  maxPodsConstraint: maxPods,
  name: text,
  networkConfig,
  placementPolicy: message({ policyName: text, tpuTopology: text, type: choice("TYPE_UNSPECIFIED", "COMPACT") }),
  podIpv4CidrSize: output<number>(),
  selfLink: output(),
  status: output(),
  statusMessage: output(),
  updateInfo: output<JsonObject>(),
  version: text,
});

/** A body may repeat what the URL says. The URL wins. */
export const ignored = output<never>();
export const inLocation = { projectId: ignored, zone: ignored };
export const ofCluster = { ...inLocation, clusterId: ignored, name: ignored };
const ofPool = { ...ofCluster, nodePoolId: ignored };

export type PoolUpdate = Infer<typeof PoolUpdate>;
export const PoolUpdate = message({
  ...ofPool,
  ...replaceable,
  ...poolSettings,
  bootDisk,
  diskSizeGb: int64,
  diskType: text,
  etag: text,
  image: text,
  imageProject: text,
  labels: message({ labels: textMap }),
  locations: texts,
  nodeNetworkConfig: networkConfig,
  nodeVersion: text,
  resourceLabels: message({ labels: textMap }),
  tags: message({ tags: texts }),
  taints: message({ taints }),
});

export const CreatePool = message({ ...inLocation, clusterId: ignored, parent: ignored, nodePool: Pool });
export const SetSize = message({ ...ofPool, nodeCount: int32 });
export const SetAutoscaling = message({ ...ofPool, autoscaling });
export const SetManagement = message({ ...ofPool, management });
export const CancelOperation = message({ ...inLocation, name: ignored, operationId: ignored });
