/** The messages that describe a node, as in the Discovery documents. `../beta.ts` lists the fields that v1 lacks. */
import { type Infer, message, output } from "../shape.ts";
import { choice, duration, flag, int32, int64, kept, listOf, text, textMap, texts } from "./scalars.ts";

export const toggle = message({ enabled: flag });
export const prefixed = (prefix: string, ...names: string[]) =>
  choice(`${prefix}_UNSPECIFIED`, ...names.map((name) => `${prefix}_${name}`));

const signals = message({
  imagefsAvailable: text,
  imagefsInodesFree: text,
  memoryAvailable: text,
  nodefsAvailable: text,
  nodefsInodesFree: text,
  pidAvailable: text,
});

const kubeletConfig = message({
  allowedUnsafeSysctls: texts,
  containerLogMaxFiles: int32,
  containerLogMaxSize: text,
  cpuCfsQuota: kept.flag,
  cpuCfsQuotaPeriod: text,
  cpuManagerPolicy: text,
  crashLoopBackOff: message({ maxContainerRestartPeriod: text }),
  evictionMaxPodGracePeriodSeconds: int32,
  evictionMinimumReclaim: signals,
  evictionSoft: signals,
  evictionSoftGracePeriod: signals,
  imageGcHighThresholdPercent: int32,
  imageGcLowThresholdPercent: int32,
  imageMaximumGcAge: text,
  imageMinimumGcAge: text,
  insecureKubeletReadonlyPortEnabled: kept.flag,
  maxParallelImagePulls: int32,
  memoryManager: message({ policy: text }),
  podPidsLimit: int64,
  reservedResourcesConfig: message({
    cpuReservedMillicore: int64,
    memoryReservedMib: int64,
    effectiveCpuReservedMillicore: output(),
    effectiveMemoryReservedMib: output(),
  }),
  shutdownGracePeriodCriticalPodsSeconds: kept.int32,
  shutdownGracePeriodSeconds: kept.int32,
  singleProcessOomKill: kept.flag,
  topologyManager: message({ policy: text, scope: text }),
});

const swapSize = message({ swapSizeGib: kept.int64, swapSizePercent: kept.int32 });
const linuxNodeConfig = message({
  accurateTimeConfig: message({ enablePtpKvmTimeSync: kept.flag }),
  cgroupMode: prefixed("CGROUP_MODE", "V1", "V2"),
  customNodeInit: message({
    initScript: message({ args: texts, gcpSecretManagerSecretUri: text, gcsGeneration: int64, gcsUri: text }),
  }),
  diskIoScheduler: message({ nodeAttachedDiskIoScheduler: text, nodeSystemIoScheduler: text }),
  hugepages: message({ hugepageSize1g: kept.int32, hugepageSize2m: kept.int32 }),
  nodeKernelModuleLoading: message({
    policy: choice("POLICY_UNSPECIFIED", "ENFORCE_SIGNED_MODULES", "DO_NOT_ENFORCE_SIGNED_MODULES"),
  }),
  nodeVfioConfig: message({ dmaEntryLimit: kept.int32 }),
  swapConfig: message({
    bootDiskProfile: swapSize,
    dedicatedLocalSsdProfile: message({ diskCount: int64 }),
    enabled: kept.flag,
    encryptionConfig: message({ disabled: kept.flag }),
    ephemeralLocalSsdProfile: swapSize,
  }),
  sysctls: textMap,
  transparentHugepageDefrag: prefixed(
    "TRANSPARENT_HUGEPAGE_DEFRAG",
    ..."ALWAYS DEFER DEFER_WITH_MADVISE MADVISE NEVER".split(" "),
  ),
  transparentHugepageEnabled: prefixed("TRANSPARENT_HUGEPAGE_ENABLED", "ALWAYS", "MADVISE", "NEVER"),
});

const certificate = message({ gcpSecretManagerSecretUri: text });
const registryHost = message({
  ca: listOf(certificate),
  capabilities: listOf(prefixed("HOST_CAPABILITY", "PULL", "RESOLVE", "PUSH")),
  client: listOf(message({ cert: certificate, key: certificate })),
  dialTimeout: duration,
  header: listOf(message({ key: text, value: texts })),
  host: text,
  overridePath: flag,
});
const containerdConfig = message({
  privateRegistryAccessConfig: message({
    certificateAuthorityDomainConfig: listOf(
      message({ fqdns: texts, gcpSecretManagerCertificateConfig: message({ secretUri: text }) }),
    ),
    enabled: flag,
  }),
  registryHosts: listOf(message({ hosts: listOf(registryHost), server: text })),
  writableCgroups: toggle,
});

const accelerator = message({
  acceleratorCount: int64,
  acceleratorType: text,
  gpuDriverInstallationConfig: message({
    gpuDriverVersion: choice("GPU_DRIVER_VERSION_UNSPECIFIED", "INSTALLATION_DISABLED", "DEFAULT", "LATEST"),
  }),
  gpuPartitionSize: text,
  gpuSharingConfig: message({
    gpuSharingStrategy: choice("GPU_SHARING_STRATEGY_UNSPECIFIED", "TIME_SHARING", "MPS"),
    maxSharedClientsPerGpu: int64,
  }),
  maxTimeSharedClientsPerGpu: int64,
});

export const taints = listOf(
  message({
    effect: choice("EFFECT_UNSPECIFIED", "NO_SCHEDULE", "PREFER_NO_SCHEDULE", "NO_EXECUTE"),
    key: text,
    value: text,
  }),
);

/** The fields that an update request spells as the node's config does, and replaces whole. */
export const replaceable = {
  accelerators: listOf(accelerator),
  confidentialNodes: message({
    confidentialInstanceType: choice("CONFIDENTIAL_INSTANCE_TYPE_UNSPECIFIED", "SEV", "SEV_SNP", "TDX"),
    enabled: flag,
  }),
  consolidationDelay: duration,
  containerdConfig,
  fastSocket: toggle,
  flexStart: kept.flag,
  gcfsConfig: toggle,
  gvnic: toggle,
  imageType: text,
  kubeletConfig,
  linuxNodeConfig,
  loggingConfig: message({
    variantConfig: message({ variant: choice("VARIANT_UNSPECIFIED", "DEFAULT", "MAX_THROUGHPUT") }),
  }),
  machineType: text,
  maxRunDuration: duration,
  resourceManagerTags: message({ tags: textMap }),
  storagePools: texts,
  taintConfig: message({ architectureTaintBehavior: choice("ARCHITECTURE_TAINT_BEHAVIOR_UNSPECIFIED", "NONE", "ARM") }),
  windowsNodeConfig: message({ osVersion: prefixed("OS_VERSION", "LTSC2019", "LTSC2022") }),
  workloadMetadataConfig: message({
    mode: choice("MODE_UNSPECIFIED", "GCE_METADATA", "GKE_METADATA"),
    nodeMetadata: choice("UNSPECIFIED", "SECURE", "EXPOSE", "GKE_METADATA_SERVER"),
  }),
};

export const bootDisk = message({
  diskType: text,
  provisionedIops: int64,
  provisionedThroughput: int64,
  sizeGb: int64,
});

export const hostMaintenancePolicy = message({
  maintenanceInterval: choice("MAINTENANCE_INTERVAL_UNSPECIFIED", "AS_NEEDED", "PERIODIC"),
  opportunisticMaintenanceStrategy: message({
    maintenanceAvailabilityWindow: duration,
    minNodesPerPool: int64,
    nodeIdleTimeWindow: duration,
  }),
});

export const shieldedInstanceConfig = message({ enableIntegrityMonitoring: flag, enableSecureBoot: flag });

export type NodeConfig = Infer<typeof NodeConfig>;
export const NodeConfig = message({
  ...replaceable,
  advancedMachineFeatures: message({
    enableNestedVirtualization: kept.flag,
    performanceMonitoringUnit: choice(
      "PERFORMANCE_MONITORING_UNIT_UNSPECIFIED",
      "ARCHITECTURAL",
      "STANDARD",
      "ENHANCED",
    ),
    threadsPerCore: kept.int64,
  }),
  bootDisk,
  bootDiskKmsKey: text,
  diskSizeGb: int32,
  diskType: text,
  effectiveCgroupMode: output(),
  enableConfidentialStorage: flag,
  ephemeralStorageConfig: message({ localSsdCount: int32 }),
  ephemeralStorageLocalSsdConfig: message({ dataCacheCount: int32, localSsdCount: int32 }),
  gpuDirectConfig: message({ gpuDirectStrategy: choice("GPU_DIRECT_STRATEGY_UNSPECIFIED", "RDMA") }),
  hostMaintenancePolicy,
  labels: textMap,
  localNvmeSsdBlockConfig: message({ localSsdCount: int32 }),
  localSsdCount: int32,
  localSsdEncryptionMode: choice(
    "LOCAL_SSD_ENCRYPTION_MODE_UNSPECIFIED",
    "STANDARD_ENCRYPTION",
    "EPHEMERAL_KEY_ENCRYPTION",
  ),
  metadata: textMap,
  minCpuPlatform: text,
  nodeGroup: text,
  nodeImageConfig: message({ image: text, imageProject: text }),
  oauthScopes: texts,
  preemptible: flag,
  reservationAffinity: message({
    consumeReservationType: choice(
      "UNSPECIFIED",
      ..."NO_RESERVATION ANY_RESERVATION SPECIFIC_RESERVATION ANY_RESERVATION_THEN_FAIL".split(" "),
    ),
    key: text,
    values: texts,
  }),
  resourceLabels: textMap,
  sandboxConfig: message({ sandboxType: text, type: choice("UNSPECIFIED", "GVISOR") }),
  secondaryBootDiskUpdateStrategy: message({}),
  secondaryBootDisks: listOf(message({ diskImage: text, mode: choice("MODE_UNSPECIFIED", "CONTAINER_IMAGE_CACHE") })),
  serviceAccount: text,
  shieldedInstanceConfig,
  soleTenantConfig: message({
    minNodeCpus: kept.int32,
    nodeAffinities: listOf(
      message({ key: text, operator: choice("OPERATOR_UNSPECIFIED", "IN", "NOT_IN"), values: texts }),
    ),
  }),
  spot: flag,
  tags: texts,
  taints,
});
