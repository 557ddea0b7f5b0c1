/** The messages that a cluster and its update share. `../../beta.ts` lists the fields that v1 lacks. */
import { invalid } from "../../errors.ts";
import { mapOf, message, output, type Shape } from "../../shape.ts";
import type { JsonObject } from "../../types.ts";
import { prefixed, shieldedInstanceConfig, toggle } from "../node-shapes.ts";
import { choice, duration, flag, int32, int64, kept, listOf, text, textMap, texts } from "../scalars.ts";
import { management, poolSettings } from "../shapes.ts";

const names = (list: string) => list.split(/\s+/);
const optOut = message({ disabled: flag });
/** A switch that reads back when it is off. */
export const keptToggle = message({ enabled: kept.flag });
const secretAddon = message({
  enabled: kept.flag,
  rotationConfig: message({ enabled: kept.flag, rotationInterval: duration }),
});
const certificates = message({ enableCertificates: kept.flag });
const components = (list: string) =>
  message({ enableComponents: listOf(choice("COMPONENT_UNSPECIFIED", "SYSTEM_COMPONENTS", ...names(list))) });

/** Reads back in UTC. */
const timestamp: Shape<string> = (value, field) => {
  const given = text(value, field);
  if (given === undefined) return undefined;
  const time = /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/.test(given) ? Date.parse(given) : Number.NaN;
  if (Number.isNaN(time)) throw invalid(field, value, "Must be an RFC 3339 time.");
  return new Date(time).toISOString().replace(".000Z", "Z");
};

const addonsConfig = message({
  agentSandboxConfig: toggle,
  cloudRunConfig: message({ disabled: flag, loadBalancerType: prefixed("LOAD_BALANCER_TYPE", "EXTERNAL", "INTERNAL") }),
  configConnectorConfig: toggle,
  dnsCacheConfig: toggle,
  gcePersistentDiskCsiDriverConfig: toggle,
  gcpFilestoreCsiDriverConfig: toggle,
  gcsFuseCsiDriverConfig: toggle,
  gkeBackupAgentConfig: toggle,
  highScaleCheckpointingConfig: toggle,
  horizontalPodAutoscaling: optOut,
  httpLoadBalancing: optOut,
  istioConfig: message({ auth: choice("AUTH_NONE", "AUTH_MUTUAL_TLS"), disabled: flag }),
  kalmConfig: toggle,
  kubernetesDashboard: optOut,
  lustreCsiDriverConfig: message({ disableMultiNic: flag, enableLegacyLustrePort: flag, enabled: flag }),
  networkPolicyConfig: optOut,
  nodeReadinessConfig: toggle,
  parallelstoreCsiDriverConfig: toggle,
  podSnapshotConfig: toggle,
  rayOperatorConfig: message({ enabled: flag, rayClusterLoggingConfig: toggle, rayClusterMonitoringConfig: toggle }),
  sliceControllerConfig: toggle,
  slurmOperatorConfig: toggle,
  statefulHaConfig: toggle,
});

export const clusterAutoscaling = message({
  autopilotGeneralProfile: choice("AUTOPILOT_GENERAL_PROFILE_UNSPECIFIED", "NO_PERFORMANCE", "NONE"),
  autoprovisioningLocations: texts,
  autoprovisioningNodePoolDefaults: message({
    bootDiskKmsKey: text,
    diskSizeGb: int32,
    diskType: text,
    imageType: text,
    insecureKubeletReadonlyPortEnabled: kept.flag,
    management,
    minCpuPlatform: text,
    oauthScopes: texts,
    serviceAccount: text,
    shieldedInstanceConfig,
    upgradeSettings: poolSettings.upgradeSettings,
  }),
  autoscalingProfile: choice("PROFILE_UNSPECIFIED", "OPTIMIZE_UTILIZATION", "BALANCED"),
  defaultComputeClassConfig: toggle,
  enableNodeAutoprovisioning: flag,
  resourceLimits: listOf(message({ maximum: int64, minimum: int64, resourceType: text })),
});

const authorizedNetworks = message({
  cidrBlocks: listOf(message({ cidrBlock: text, displayName: text })),
  enabled: flag,
  gcpPublicCidrsAccessEnabled: kept.flag,
  privateEndpointEnforcementEnabled: kept.flag,
});

/** Each is a field of the cluster, and with "desired" before its name a field of the update. */
export const settings = {
  addonsConfig,
  anonymousAuthenticationConfig: message({ mode: choice("MODE_UNSPECIFIED", "ENABLED", "LIMITED") }),
  authenticatorGroupsConfig: message({ enabled: flag, securityGroup: text }),
  binaryAuthorization: message({
    enabled: flag,
    evaluationMode: choice(
      "EVALUATION_MODE_UNSPECIFIED",
      ...names("DISABLED PROJECT_SINGLETON_POLICY_ENFORCE"),
      ...names("POLICY_BINDINGS POLICY_BINDINGS_AND_PROJECT_SINGLETON_POLICY_ENFORCE"),
    ),
    policyBindings: listOf(message({ name: text })),
  }),
  clusterTelemetry: message({ type: choice("UNSPECIFIED", "DISABLED", "ENABLED", "SYSTEM_ONLY") }),
  compliancePostureConfig: message({
    complianceStandards: listOf(message({ standard: text })),
    mode: choice("MODE_UNSPECIFIED", "DISABLED", "ENABLED"),
  }),
  controlPlaneEgress: message({ mode: choice("MODE_UNSPECIFIED", "VIA_CONTROL_PLANE", "NONE") }),
  controlPlaneEndpointsConfig: message({
    dnsEndpointConfig: message({
      allowExternalTraffic: kept.flag,
      enableK8sCertsViaDns: kept.flag,
      enableK8sTokensViaDns: kept.flag,
      endpoint: output(),
    }),
    ipEndpointsConfig: message({
      authorizedNetworksConfig: authorizedNetworks,
      enablePublicEndpoint: kept.flag,
      enabled: kept.flag,
      globalAccess: kept.flag,
      privateEndpoint: output(),
      privateEndpointSubnetwork: text,
      publicEndpoint: output(),
    }),
  }),
  costManagementConfig: toggle,
  databaseEncryption: message({
    currentState: output(),
    decryptionKeys: output<string[]>(),
    keyName: text,
    lastOperationErrors: output<JsonObject[]>(),
    state: choice("UNKNOWN", "ENCRYPTED", "DECRYPTED", "ALL_OBJECTS_ENCRYPTION_ENABLED"),
  }),
  fleet: message({
    membership: output(),
    membershipType: choice("MEMBERSHIP_TYPE_UNSPECIFIED", "LIGHTWEIGHT"),
    preRegistered: output<boolean>(),
    project: text,
  }),
  identityServiceConfig: toggle,
  loggingConfig: message({
    componentConfig: components(
      "WORKLOADS APISERVER SCHEDULER CONTROLLER_MANAGER KCP_SSHD KCP_CONNECTION KCP_HPA KCP_VPA",
    ),
  }),
  loggingService: text,
  managedMachineLearningDiagnosticsConfig: keptToggle,
  managedOpentelemetryConfig: message({
    scope: choice("SCOPE_UNSPECIFIED", "NONE", "COLLECTION_AND_INSTRUMENTATION_COMPONENTS"),
  }),
  master: message({ compatibilityStatus: output<JsonObject>() }),
  masterAuthorizedNetworksConfig: authorizedNetworks,
  meshCertificates: certificates,
  monitoringConfig: message({
    advancedDatapathObservabilityConfig: message({
      enableMetrics: flag,
      enableRelay: kept.flag,
      relayMode: choice("RELAY_MODE_UNSPECIFIED", "DISABLED", "INTERNAL_VPC_LB", "EXTERNAL_LB"),
    }),
    componentConfig: components(
      `WORKLOADS APISERVER SCHEDULER CONTROLLER_MANAGER STORAGE HPA POD DAEMONSET DEPLOYMENT STATEFULSET
      CADVISOR KUBELET DCGM JOBSET`,
    ),
    managedPrometheusConfig: message({
      autoMonitoringConfig: message({ scope: choice("SCOPE_UNSPECIFIED", "ALL", "NONE") }),
      enabled: flag,
    }),
  }),
  monitoringService: text,
  nodeCreationConfig: message({ nodeCreationMode: choice("MODE_UNSPECIFIED", "VIA_KUBELET", "VIA_CONTROL_PLANE") }),
  notificationConfig: message({
    pubsub: message({
      enabled: flag,
      filter: message({
        eventType: listOf(
          choice(
            "EVENT_TYPE_UNSPECIFIED",
            ...names("UPGRADE_AVAILABLE_EVENT UPGRADE_EVENT SECURITY_BULLETIN_EVENT UPGRADE_INFO_EVENT"),
          ),
        ),
      }),
      topic: text,
    }),
  }),
  parentProductConfig: message({ labels: textMap, productName: text }),
  podAutoscaling: message({ hpaProfile: choice("HPA_PROFILE_UNSPECIFIED", "NONE", "PERFORMANCE") }),
  podSecurityPolicyConfig: toggle,
  privateClusterConfig: message({
    enablePrivateEndpoint: flag,
    enablePrivateNodes: flag,
    masterGlobalAccessConfig: toggle,
    masterIpv4CidrBlock: text,
    peeringName: output(),
    privateEndpoint: output(),
    privateEndpointSubnetwork: text,
    publicEndpoint: output(),
  }),
  protectConfig: message({
    workloadConfig: message({
      auditMode: kept.choice("MODE_UNSPECIFIED", ...names("DISABLED BASIC BASELINE RESTRICTED")),
    }),
    workloadVulnerabilityMode: kept.choice("WORKLOAD_VULNERABILITY_MODE_UNSPECIFIED", "DISABLED", "BASIC"),
  }),
  rbacBindingConfig: message({
    enableInsecureBindingSystemAuthenticated: kept.flag,
    enableInsecureBindingSystemUnauthenticated: kept.flag,
  }),
  releaseChannel: message({ channel: choice("UNSPECIFIED", "RAPID", "REGULAR", "STABLE", "EXTENDED") }),
  resourceUsageExportConfig: message({
    bigqueryDestination: message({ datasetId: text }),
    consumptionMeteringConfig: toggle,
    enableNetworkEgressMetering: flag,
  }),
  rollbackSafeUpgrade: message({ controlPlaneSoakDuration: duration }),
  secretManagerConfig: secretAddon,
  secretSyncConfig: secretAddon,
  securityPostureConfig: message({
    mode: kept.choice("MODE_UNSPECIFIED", "DISABLED", "BASIC", "ENTERPRISE"),
    vulnerabilityMode: kept.choice(
      "VULNERABILITY_MODE_UNSPECIFIED",
      ...names("VULNERABILITY_DISABLED VULNERABILITY_BASIC VULNERABILITY_ENTERPRISE"),
    ),
  }),
  shieldedNodes: toggle,
  tpuConfig: message({ enabled: flag, ipv4CidrBlock: text, useServiceNetworking: flag }),
  userManagedKeysConfig: message({
    aggregationCa: text,
    clusterCa: text,
    controlPlaneDiskEncryptionKey: text,
    controlPlaneDiskEncryptionKeyVersions: output<string[]>(),
    etcdApiCa: text,
    etcdPeerCa: text,
    gkeopsEtcdBackupEncryptionKey: text,
    serviceAccountSigningKeys: texts,
    serviceAccountVerificationKeys: texts,
  }),
  verticalPodAutoscaling: toggle,
  workloadAltsConfig: message({ enableAlts: kept.flag }),
  workloadCertificates: certificates,
  workloadIdentityConfig: message({ identityNamespace: text, identityProvider: text, workloadPool: text }),
};

/** The same for the fields of its `networkConfig`. */
export const networkSettings = {
  datapathProvider: choice("DATAPATH_PROVIDER_UNSPECIFIED", "LEGACY_DATAPATH", "ADVANCED_DATAPATH"),
  defaultEnablePrivateNodes: kept.flag,
  defaultSnatStatus: optOut,
  disableL4LbFirewallReconciliation: kept.flag,
  dnsConfig: message({
    additiveVpcScopeDnsDomain: text,
    clusterDns: choice("PROVIDER_UNSPECIFIED", "PLATFORM_DEFAULT", "CLOUD_DNS", "KUBE_DNS"),
    clusterDnsDomain: text,
    clusterDnsScope: choice("DNS_SCOPE_UNSPECIFIED", "CLUSTER_SCOPE", "VPC_SCOPE"),
  }),
  enableCiliumClusterwideNetworkPolicy: kept.flag,
  enableFqdnNetworkPolicy: kept.flag,
  enableMultiNetworking: kept.flag,
  gatewayApiConfig: message({ channel: prefixed("CHANNEL", "DISABLED", "EXPERIMENTAL", "STANDARD") }),
  inTransitEncryptionConfig: kept.choice(
    "IN_TRANSIT_ENCRYPTION_CONFIG_UNSPECIFIED",
    ...names("IN_TRANSIT_ENCRYPTION_DISABLED IN_TRANSIT_ENCRYPTION_INTER_NODE_TRANSPARENT"),
  ),
  networkPerformanceConfig: message({ totalEgressBandwidthTier: kept.choice("TIER_UNSPECIFIED", "TIER_1") }),
  privateIpv6GoogleAccess: prefixed("PRIVATE_IPV6_GOOGLE_ACCESS", "DISABLED", "TO_GOOGLE", "BIDIRECTIONAL"),
  serviceExternalIpsConfig: toggle,
};

/** The same for the fields of its `ipAllocationPolicy`. */
export const allocationSettings = {
  autoIpamConfig: keptToggle,
  networkTierConfig: message({ networkTier: prefixed("NETWORK_TIER", "DEFAULT", "PREMIUM", "STANDARD") }),
  stackType: choice("STACK_TYPE_UNSPECIFIED", "IPV4", "IPV4_IPV6"),
};

const timeWindow = message({
  endTime: timestamp,
  maintenanceExclusionOptions: message({
    endTimeBehavior: choice("END_TIME_BEHAVIOR_UNSPECIFIED", "UNTIL_END_OF_SUPPORT"),
    scope: choice("NO_UPGRADES", "NO_MINOR_UPGRADES", "NO_MINOR_OR_NODE_UPGRADES"),
  }),
  startTime: timestamp,
});

export const maintenancePolicy = message({
  disruptionBudget: message({
    lastDisruptionTime: output(),
    lastMinorVersionDisruptionTime: output(),
    minorVersionDisruptionInterval: duration,
    patchVersionDisruptionInterval: duration,
  }),
  resourceVersion: text,
  window: message({
    dailyMaintenanceWindow: message({ duration: output(), startTime: text }),
    maintenanceExclusions: mapOf(timeWindow),
    recurringMaintenanceWindow: message({
      delayUntil: message({ day: int32, month: int32, year: int32 }),
      recurrence: text,
      windowDuration: duration,
      windowStartTime: message({ hours: int32, minutes: int32, nanos: int32, seconds: int32 }),
    }),
    recurringWindow: message({ recurrence: text, window: timeWindow }),
  }),
});
