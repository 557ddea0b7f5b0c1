/** The fields of Compute's v1 messages that the emulator models. A request with any other is refused. */
import {
  anyObject,
  flag,
  type Infer,
  int32,
  int64,
  listOf,
  mapOf,
  message,
  oneOf,
  output,
  text,
  textMap,
} from "../shape.ts";
import type { JsonObject } from "../types.ts";

const texts = listOf(text);
export const identityFields = {
  kind: output(),
  id: output(),
  creationTimestamp: output(),
  name: text,
  description: text,
  selfLink: output(),
  status: output(),
};
const zone = output();
const region = output();
const separation = { satisfiesPzi: output<boolean>(), satisfiesPzs: output<boolean>() };
export const labelled = { labels: textMap, labelFingerprint: text };
export const params = message({ resourceManagerTags: textMap });
const duration = message({ seconds: int64, nanos: int32 });
const architecture = oneOf("ARCHITECTURE_UNSPECIFIED", "ARM64", "X86_64");
const networkTier = oneOf("PREMIUM", "STANDARD", "FIXED_STANDARD");
const stackType = oneOf("IPV4_ONLY", "IPV4_IPV6", "IPV6_ONLY");
const googleAccess = ["ENABLE_BIDIRECTIONAL_ACCESS_TO_GOOGLE", "ENABLE_OUTBOUND_VM_ACCESS_TO_GOOGLE"] as const;
export const guestOsFeatures = listOf(
  message({
    type: oneOf(
      ..."BARE_METAL_LINUX_COMPATIBLE BMSAI_CAPABLE CCA_CAPABLE GVNIC IDPF MULTI_IP_SUBNET SECURE_BOOT".split(" "),
      ..."SEV_CAPABLE SEV_LIVE_MIGRATABLE SEV_LIVE_MIGRATABLE_V2 SEV_SNP_CAPABLE SNP_SVSM_CAPABLE".split(" "),
      ..."SUSPEND_SAFE_FPR TDX_CAPABLE UEFI_COMPATIBLE VIRTIO_SCSI_MULTIQUEUE WINDOWS".split(" "),
    ),
  }),
);
/** What a disk passes on to its images and snapshots, and they to their disks. */
const contents = { architecture, guestOsFeatures, licenses: texts, licenseCodes: listOf(int64) };

export const Resource = message({ ...identityFields, ...labelled, zone, region });
export const SetLabels = message(labelled);
export const ResourcePolicies = message({ resourcePolicies: texts });
export const Key = message({
  rawKey: text,
  rsaEncryptedKey: text,
  kmsKeyName: text,
  kmsKeyServiceAccount: text,
  sha256: output(),
});

const diskSettings = {
  architecture,
  description: text,
  enableConfidentialCompute: flag,
  labels: textMap,
  licenses: texts,
  provisionedIops: int64,
  provisionedThroughput: int64,
  replicaZones: texts,
  resourcePolicies: texts,
  sourceImage: text,
  sourceImageEncryptionKey: Key,
  sourceSnapshot: text,
  sourceSnapshotEncryptionKey: Key,
  storagePool: text,
};

export const Disk = message({
  ...identityFields,
  ...labelled,
  ...separation,
  ...contents,
  ...diskSettings,
  zone,
  region,
  params,
  accessMode: oneOf("READ_ONLY_MANY", "READ_WRITE_MANY", "READ_WRITE_SINGLE"),
  asyncPrimaryDisk: message({ disk: text, diskId: output() }),
  diskEncryptionKey: Key,
  eraseWindowsVssSignature: flag,
  interface: oneOf("NVME", "SCSI", "UNSPECIFIED"),
  lastAttachTimestamp: output(),
  lastDetachTimestamp: output(),
  multiWriter: flag,
  physicalBlockSizeBytes: int64,
  sizeGb: int64,
  sourceDisk: text,
  sourceDiskId: output(),
  sourceImageId: output(),
  sourceInstantSnapshot: text,
  sourceInstantSnapshotId: output(),
  sourceSnapshotId: output(),
  sourceStorageObject: text,
  type: text,
  users: output<string[]>(),
});

export const InitializeParams = message({
  ...diskSettings,
  diskName: text,
  diskSizeGb: int64,
  diskType: text,
  resourceManagerTags: textMap,
});

export const AttachedDisk = message({
  kind: output(),
  architecture: output(),
  autoDelete: flag,
  boot: flag,
  deviceName: text,
  diskEncryptionKey: Key,
  diskSizeGb: int64,
  forceAttach: flag,
  guestOsFeatures,
  index: output<number>(),
  initializeParams: InitializeParams,
  interface: oneOf("NVME", "SCSI"),
  licenses: output<string[]>(),
  mode: oneOf("READ_ONLY", "READ_WRITE"),
  savedState: output(),
  shieldedInstanceInitialState: output<JsonObject>(),
  source: text,
  type: oneOf("PERSISTENT", "SCRATCH"),
});

export const AccessConfig = message({
  kind: output(),
  externalIpv6: text,
  externalIpv6PrefixLength: int32,
  name: text,
  natIP: text,
  networkTier,
  publicPtrDomainName: text,
  securityPolicy: text,
  setPublicPtr: flag,
  type: oneOf("ONE_TO_ONE_NAT", "DIRECT_IPV6"),
});

export const AliasRange = message({ ipCidrRange: text, subnetworkRangeName: text });

export const Nic = message({
  kind: output(),
  name: output(),
  accessConfigs: listOf(AccessConfig),
  aliasIpRanges: listOf(AliasRange),
  aliasIpv6Ranges: listOf(AliasRange),
  enableVpcScopedDns: flag,
  fingerprint: text,
  igmpQuery: oneOf("IGMP_QUERY_DISABLED", "IGMP_QUERY_V2"),
  internalIpv6PrefixLength: int32,
  ipv6AccessConfigs: listOf(AccessConfig),
  ipv6AccessType: output(),
  ipv6Address: text,
  network: text,
  networkAttachment: text,
  networkIP: text,
  nicType: oneOf("GVNIC", "IDPF", "IRDMA", "MRDMA", "UNSPECIFIED_NIC_TYPE", "VIRTIO_NET"),
  parentNicName: text,
  queueCount: int32,
  stackType,
  subnetwork: text,
  vlan: int32,
});

export const Scheduling = message({
  automaticRestart: flag,
  availabilityDomain: int32,
  gracefulShutdown: message({ enabled: flag, maxDuration: duration }),
  hostErrorTimeoutSeconds: int32,
  instanceTerminationAction: oneOf("DELETE", "STOP"),
  localSsdRecoveryTimeout: duration,
  maintenanceFreezeDurationHours: int32,
  maintenanceInterval: oneOf("AS_NEEDED", "PERIODIC", "RECURRENT"),
  maxRunDuration: duration,
  minNodeCpus: int32,
  nodeAffinities: listOf(message({ key: text, operator: oneOf("IN", "NOT_IN"), values: texts })),
  onHostMaintenance: oneOf("MIGRATE", "TERMINATE"),
  onInstanceStopAction: message({ discardLocalSsd: flag }),
  preemptible: flag,
  preemptionNoticeDuration: duration,
  provisioningModel: oneOf("FLEX_START", "RESERVATION_BOUND", "SPOT", "STANDARD"),
  skipGuestOsShutdown: flag,
  terminationTime: text,
});

export const Accelerators = listOf(message({ acceleratorCount: int32, acceleratorType: text }));
export const DisplayDevice = message({ enableDisplay: flag });
export const IntegrityPolicy = message({ updateAutoLearnPolicy: flag });
export const Metadata = message({
  kind: output(),
  fingerprint: text,
  items: listOf(message({ key: text, value: text })),
});
export const PartnerMetadata = mapOf(message({ entries: anyObject }));
export const ServiceAccount = message({ email: text, scopes: texts });
export const ShieldedConfig = message({ enableIntegrityMonitoring: flag, enableSecureBoot: flag, enableVtpm: flag });
export const Tags = message({ fingerprint: text, items: texts });

export const Instance = message({
  ...identityFields,
  ...labelled,
  ...separation,
  zone,
  params,
  advancedMachineFeatures: message({
    enableNestedVirtualization: flag,
    enableUefiNetworking: flag,
    performanceMonitoringUnit: oneOf("ARCHITECTURAL", "ENHANCED", "STANDARD"),
    threadsPerCore: int32,
    turboMode: text,
    visibleCoreCount: int32,
  }),
  canIpForward: flag,
  confidentialInstanceConfig: message({
    confidentialInstanceType: oneOf("SEV", "SEV_SNP", "TDX"),
    enableConfidentialCompute: flag,
  }),
  cpuPlatform: output(),
  deletionProtection: flag,
  disks: listOf(AttachedDisk),
  displayDevice: DisplayDevice,
  eraseWindowsVssSignature: flag,
  fingerprint: text,
  guestAccelerators: Accelerators,
  hostname: text,
  instanceEncryptionKey: Key,
  keyRevocationActionType: oneOf("KEY_REVOCATION_ACTION_TYPE_UNSPECIFIED", "NONE", "STOP"),
  lastStartTimestamp: output(),
  lastStopTimestamp: output(),
  lastSuspendedTimestamp: output(),
  machineType: text,
  metadata: Metadata,
  minCpuPlatform: text,
  networkInterfaces: listOf(Nic),
  networkPerformanceConfig: message({ totalEgressBandwidthTier: oneOf("DEFAULT", "TIER_1") }),
  partnerMetadata: PartnerMetadata,
  postKeyRevocationActionType: oneOf("NOOP", "SHUTDOWN"),
  privateIpv6GoogleAccess: oneOf(...googleAccess, "INHERIT_FROM_SUBNETWORK"),
  reservationAffinity: message({
    consumeReservationType: oneOf("ANY_RESERVATION", "NO_RESERVATION", "SPECIFIC_RESERVATION"),
    key: text,
    values: texts,
  }),
  resourcePolicies: texts,
  resourceStatus: output<JsonObject>(),
  scheduling: Scheduling,
  serviceAccounts: listOf(ServiceAccount),
  shieldedInstanceConfig: ShieldedConfig,
  shieldedInstanceIntegrityPolicy: IntegrityPolicy,
  startRestricted: output<boolean>(),
  statusMessage: output(),
  tags: Tags,
  workloadIdentityConfig: message({ identity: text, identityCertificateEnabled: flag }),
});

export const Address = message({
  ...identityFields,
  ...labelled,
  region,
  address: text,
  addressType: oneOf("EXTERNAL", "INTERNAL"),
  ipCollection: text,
  ipVersion: oneOf("IPV4", "IPV6"),
  ipv6EndpointType: oneOf("NETLB", "VM"),
  network: text,
  networkTier,
  prefixLength: int32,
  purpose: oneOf(
    "DNS_RESOLVER",
    "GCE_ENDPOINT",
    "IPSEC_INTERCONNECT",
    "PRIVATE_SERVICE_CONNECT",
    "SHARED_LOADBALANCER_VIP",
    "VPC_PEERING",
  ),
  subnetwork: text,
  users: output<string[]>(),
});

export const Network = message({
  ...identityFields,
  params,
  autoCreateSubnetworks: flag,
  enableUlaInternalIpv6: flag,
  internalIpv6Range: text,
  mtu: int32,
  networkFirewallPolicyEnforcementOrder: oneOf("AFTER_CLASSIC_FIREWALL", "BEFORE_CLASSIC_FIREWALL"),
  routingConfig: message({
    routingMode: oneOf("GLOBAL", "REGIONAL"),
    bgpBestPathSelectionMode: oneOf("LEGACY", "STANDARD"),
  }),
  selfLinkWithId: output(),
  subnetworks: output<string[]>(),
});

export const Subnetwork = message({
  ...identityFields,
  region,
  params,
  allowSubnetCidrRoutesOverlap: flag,
  enableFlowLogs: flag,
  externalIpv6Prefix: text,
  fingerprint: text,
  gatewayAddress: output(),
  internalIpv6Prefix: text,
  ipCidrRange: text,
  ipv6AccessType: oneOf("EXTERNAL", "INTERNAL"),
  logConfig: message({ enable: flag }),
  network: text,
  privateIpGoogleAccess: flag,
  privateIpv6GoogleAccess: oneOf(...googleAccess, "DISABLE_GOOGLE_ACCESS"),
  purpose: oneOf("PRIVATE", "PRIVATE_RFC_1918", "PRIVATE_SERVICE_CONNECT", "PRIVATE_NAT"),
  secondaryIpRanges: listOf(message({ rangeName: text, ipCidrRange: text })),
  stackType,
});

const copyOfDisk = {
  ...identityFields,
  ...labelled,
  ...separation,
  ...contents,
  params,
  diskSizeGb: int64,
  enableConfidentialCompute: output<boolean>(),
  sourceDisk: text,
  sourceDiskEncryptionKey: Key,
  sourceDiskId: output(),
  storageLocations: texts,
};

export const Deprecation = message({
  state: oneOf("ACTIVE", "DELETED", "DEPRECATED", "OBSOLETE"),
  replacement: text,
  deprecated: text,
  obsolete: text,
  deleted: text,
});

export const Image = message({
  ...copyOfDisk,
  archiveSizeBytes: int64,
  deprecated: Deprecation,
  family: text,
  imageEncryptionKey: Key,
  rawDisk: message({ containerType: oneOf("TAR"), source: text }),
  sourceImage: text,
  sourceImageEncryptionKey: Key,
  sourceImageId: output(),
  sourceSnapshot: text,
  sourceSnapshotEncryptionKey: Key,
  sourceSnapshotId: output(),
  sourceType: oneOf("RAW"),
});

export const Snapshot = message({
  ...copyOfDisk,
  // Not a field of a snapshot, but the incumbent sends it with every one.
  zone,
  chainName: text,
  snapshotEncryptionKey: Key,
  snapshotType: oneOf("ARCHIVE", "STANDARD"),
});
export const InstantSnapshot = message({
  ...identityFields,
  ...labelled,
  zone,
  architecture,
  diskSizeGb: int64,
  sourceDisk: text,
  sourceDiskId: output(),
});

export type AccessConfig = Infer<typeof AccessConfig>;
export type Address = Infer<typeof Address>;
export type AliasRange = Infer<typeof AliasRange>;
export type AttachedDisk = Infer<typeof AttachedDisk>;
export type Disk = Infer<typeof Disk>;
export type Image = Infer<typeof Image>;
export type Instance = Infer<typeof Instance>;
export type InstantSnapshot = Infer<typeof InstantSnapshot>;
export type Key = Infer<typeof Key>;
export type Metadata = Infer<typeof Metadata>;
export type Network = Infer<typeof Network>;
export type Nic = Infer<typeof Nic>;
export type Resource = Infer<typeof Resource>;
export type Scheduling = Infer<typeof Scheduling>;
export type ServiceAccount = Infer<typeof ServiceAccount>;
export type Snapshot = Infer<typeof Snapshot>;
export type Subnetwork = Infer<typeof Subnetwork>;
