/** Clusters, and the requests that change them. A request with any other field is refused. */
import { type Infer, message, output } from "../../shape.ts";
import type { JsonObject } from "../../types.ts";
import { hostMaintenancePolicy, NodeConfig, replaceable, toggle } from "../node-shapes.ts";
import { choice, flag, int32, kept, listOf, text, textMap, texts } from "../scalars.ts";
import { autoscaling, ignored, inLocation, maxPods, ofCluster, Pool } from "../shapes.ts";
import {
  allocationSettings,
  clusterAutoscaling,
  maintenancePolicy,
  networkSettings,
  settings,
} from "./setting-shapes.ts";

const { containerdConfig, gcfsConfig, kubeletConfig, linuxNodeConfig, loggingConfig, resourceManagerTags } =
  replaceable;
const betaApis = message({ enabledApis: texts });
const autoUpgradeConfig = message({ patchMode: choice("PATCH_MODE_UNSPECIFIED", "ACCELERATED") });
const networkPolicy = message({ enabled: flag, provider: choice("PROVIDER_UNSPECIFIED", "CALICO") });
const networkTags = message({ tags: texts });
const desiredTier = choice("CLUSTER_TIER_UNSPECIFIED", "STANDARD", "ENTERPRISE");
const podRanges = message({ podRangeInfo: output<JsonObject[]>(), podRangeNames: texts });
const ipRanges = listOf(
  message({ podIpv4RangeNames: texts, status: choice("STATUS_UNSPECIFIED", "ACTIVE", "DRAINING"), subnetwork: text }),
);
const clusterPolicyConfig = message({
  noStandardNodePools: kept.flag,
  noSystemImpersonation: kept.flag,
  noSystemMutation: kept.flag,
  noUnsafeWebhooks: kept.flag,
});
const privilegedAdmissionConfig = message({ allowlistPaths: texts });
const workloadPolicyConfig = message({ allowNetAdmin: kept.flag, autopilotCompatibilityAuditingEnabled: kept.flag });

export type Cluster = Infer<typeof Cluster>;
export const Cluster = message({
  ...settings,
  alphaClusterFeatureGates: texts,
  autopilot: message({
    clusterPolicyConfig,
    conversionStatus: output<JsonObject>(),
    enabled: flag,
    privilegedAdmissionConfig,
    workloadPolicyConfig,
  }),
  autoscaling: clusterAutoscaling,
  clusterIpv4Cidr: text,
  conditions: output<JsonObject[]>(),
  confidentialNodes: replaceable.confidentialNodes,
  createTime: output(),
  currentEmulatedVersion: output(),
  currentMasterVersion: output(),
  currentNodeCount: output<number>(),
  currentNodeVersion: output(),
  defaultMaxPodsConstraint: maxPods,
  description: text,
  enableK8sBetaApis: betaApis,
  enableKubernetesAlpha: flag,
  enableTpu: flag,
  endpoint: output(),
  enterpriseConfig: message({ clusterTier: output(), desiredTier }),
  etag: output(),
  expireTime: output(),
  gkeAutoUpgradeConfig: autoUpgradeConfig,
  id: output(),
  initialClusterVersion: text,
  initialNodeCount: int32,
  instanceGroupUrls: output<string[]>(),
  ipAllocationPolicy: message({
    ...allocationSettings,
    additionalIpRangesConfigs: output<Infer<typeof ipRanges>>(),
    additionalPodRangesConfig: output<Infer<typeof podRanges>>(),
    allowRouteOverlap: flag,
    clusterIpv4Cidr: text,
    clusterIpv4CidrBlock: text,
    clusterSecondaryRangeName: text,
    createSubnetwork: flag,
    defaultPodIpv4RangeUtilization: output<number>(),
    ipv6AccessType: choice("IPV6_ACCESS_TYPE_UNSPECIFIED", "INTERNAL", "EXTERNAL"),
    nodeIpv4Cidr: text,
    nodeIpv4CidrBlock: text,
    podCidrOverprovisionConfig: message({ disable: flag }),
    servicesIpv4Cidr: text,
    servicesIpv4CidrBlock: text,
    servicesIpv6CidrBlock: output(),
    servicesSecondaryRangeName: text,
    subnetIpv6CidrBlock: output(),
    subnetworkName: text,
    tpuIpv4CidrBlock: text,
    useIpAliases: flag,
    useRoutes: flag,
  }),
  labelFingerprint: output(),
  legacyAbac: toggle,
  location: output(),
  locations: texts,
  maintenancePolicy,
  masterAuth: message({
    clientCertificate: output(),
    clientCertificateConfig: message({ issueClientCertificate: flag }),
    clientKey: output(),
    clusterCaCertificate: output(),
    password: text,
    username: text,
  }),
  masterIpv4CidrBlock: text,
  name: text,
  network: text,
  networkConfig: message({
    ...networkSettings,
    dataplaneV2Config: message({
      scalabilityMode: choice("SCALABILITY_MODE_UNSPECIFIED", "DISABLED", "SCALE_OPTIMIZED"),
    }),
    enableIntraNodeVisibility: flag,
    enableL4ilbSubsetting: flag,
    network: output(),
    subnetwork: output(),
  }),
  networkPolicy,
  nodeConfig: NodeConfig,
  nodeIpv4CidrSize: output<number>(),
  nodePoolAutoConfig: message({
    linuxNodeConfig: output<Infer<typeof linuxNodeConfig>>(),
    networkTags,
    nodeKubeletConfig: kubeletConfig,
    resourceManagerTags,
  }),
  nodePoolDefaults: message({
    nodeConfigDefaults: message({
      containerdConfig,
      gcfsConfig,
      hostMaintenancePolicy,
      loggingConfig,
      nodeKubeletConfig: kubeletConfig,
    }),
  }),
  nodePools: listOf(Pool),
  privateCluster: flag,
  resourceLabels: textMap,
  satisfiesPzi: output<boolean>(),
  satisfiesPzs: output<boolean>(),
  scheduleUpgradeConfig: toggle,
  selfLink: output(),
  servicesIpv4Cidr: output(),
  status: output(),
  statusMessage: output(),
  subnetwork: text,
  tpuIpv4CidrBlock: output(),
  zone: output(),
});

export const desiredName = (field: string) => `desired${field.charAt(0).toUpperCase()}${field.slice(1)}`;

type Desired<F> = { [K in keyof F & string as `desired${Capitalize<K>}`]: F[K] };
const desired = <F extends object>(fields: F) =>
  Object.fromEntries(Object.entries(fields).map(([field, shape]) => [desiredName(field), shape])) as Desired<F>;

export type ClusterUpdate = Infer<typeof ClusterUpdate>;
export const ClusterUpdate = message({
  ...desired({ ...settings, ...networkSettings, ...allocationSettings }),
  additionalPodRangesConfig: podRanges,
  desiredAdditionalIpRangesConfig: message({ additionalIpRangesConfigs: ipRanges }),
  desiredAutopilotClusterPolicyConfig: clusterPolicyConfig,
  desiredAutopilotWorkloadPolicyConfig: workloadPolicyConfig,
  desiredClusterAutoscaling: clusterAutoscaling,
  desiredContainerdConfig: containerdConfig,
  desiredEmulatedVersion: text,
  desiredEnablePrivateEndpoint: kept.flag,
  desiredEnterpriseConfig: message({ desiredTier }),
  desiredGcfsConfig: gcfsConfig,
  desiredHostMaintenancePolicy: hostMaintenancePolicy,
  desiredImage: text,
  desiredImageProject: text,
  desiredImageType: text,
  desiredIntraNodeVisibilityConfig: toggle,
  desiredK8sBetaApis: betaApis,
  desiredL4ilbSubsettingConfig: toggle,
  desiredLocations: texts,
  desiredMasterVersion: text,
  desiredNodeKubeletConfig: kubeletConfig,
  desiredNodePoolAutoConfigKubeletConfig: kubeletConfig,
  desiredNodePoolAutoConfigLinuxNodeConfig: linuxNodeConfig,
  desiredNodePoolAutoConfigNetworkTags: networkTags,
  desiredNodePoolAutoConfigResourceManagerTags: resourceManagerTags,
  desiredNodePoolAutoscaling: autoscaling,
  desiredNodePoolId: text,
  desiredNodePoolLoggingConfig: loggingConfig,
  desiredNodeVersion: text,
  desiredPrivilegedAdmissionConfig: privilegedAdmissionConfig,
  enableK8sBetaApis: betaApis,
  etag: text,
  gkeAutoUpgradeConfig: autoUpgradeConfig,
  privateClusterConfig: settings.privateClusterConfig,
  removedAdditionalPodRangesConfig: podRanges,
  userManagedKeysConfig: settings.userManagedKeysConfig,
});

export const CreateCluster = message({ ...inLocation, parent: ignored, cluster: Cluster });
export const UpdateCluster = message({ ...ofCluster, update: ClusterUpdate });
export const SetLabels = message({ ...ofCluster, labelFingerprint: text, resourceLabels: textMap });
export const SetMaintenancePolicy = message({ ...ofCluster, maintenancePolicy });
export const SetNetworkPolicy = message({ ...ofCluster, networkPolicy });
export const SetLegacyAbac = message({ ...ofCluster, enabled: flag });
export const CompleteUpgrade = message({ version: ignored });
