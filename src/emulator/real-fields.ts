/** The names of the request fields that Google has and the emulator lacks. A test holds them to Discovery. */

/** By message. "field:Message" is a field that is modelled, and leads to a message that has some that are not. */
export const UNMODELLED: Record<string, string> = {
  AllocationSpecificSKUAllocationReservedInstanceProperties: "guestAccelerators localSsds locationHint",
  AllocationSpecificSKUReservation: `
    assuredCount inUseCount instanceProperties:AllocationSpecificSKUAllocationReservedInstanceProperties
    sourceInstanceTemplate`,
  AttachedDisk: "initializeParams:AttachedDiskInitializeParams",
  AttachedDiskInitializeParams: "onUpdateAction",
  Backend: `
    customMetrics maxInFlightRequests maxInFlightRequestsPerEndpoint maxInFlightRequestsPerInstance orchestrationInfo
    preference trafficDuration`,
  BackendService: `
    backends:Backend cdnPolicy circuitBreakers compressionMode connectionTrackingPolicy consistentHash customMetrics
    customRequestHeaders customResponseHeaders edgeSecurityPolicy externalManagedMigrationState
    externalManagedMigrationTestingPercentage failoverPolicy haPolicy ipAddressSelectionPolicy localityLbPolicies
    localityLbPolicy logConfig:BackendServiceLogConfig maxStreamDuration metadatas network
    networkPassThroughLbTrafficPolicy orchestrationInfo outlierDetection params securityPolicy securitySettings
    serviceBindings serviceLbPolicy strongSessionAffinityCookie tlsSettings usedBy`,
  BackendServiceLogConfig: "loggingHttpRequestHeaders loggingHttpResponseHeaders optionalFields optionalMode",
  Disk: `
    asyncPrimaryDisk:DiskAsyncReplication asyncSecondaryDisks locationHint options resourceStatus
    sourceConsistencyGroupPolicy sourceConsistencyGroupPolicyId`,
  DiskAsyncReplication: "consistencyGroupPolicy consistencyGroupPolicyId",
  Image: "shieldedInstanceInitialState",
  Instance: `
    disks:AttachedDisk localSsdEncryptionMode networkInterfaces:NetworkInterface params:InstanceParams
    scheduling:Scheduling sourceMachineImage sourceMachineImageEncryptionKey`,
  InstanceParams: "requestValidForDuration",
  InstantSnapshot: `
    params region resourceStatus satisfiesPzi satisfiesPzs selfLinkWithId sourceInstantSnapshotGroup
    sourceInstantSnapshotGroupId`,
  Network: "IPv4Range firewallPolicy gatewayIPv4 networkProfile peerings routingConfig:NetworkRoutingConfig",
  NetworkAttachment: "connectionEndpoints fingerprint selfLinkWithId",
  NetworkInterface: "serviceClassId",
  NetworkRoutingConfig:
    "bgpAlwaysCompareMed bgpInterRegionCost effectiveBgpAlwaysCompareMed effectiveBgpInterRegionCost",
  Reservation: `
    advancedDeploymentControl aggregateReservation commitment confidentialComputeType deleteAfterDuration
    deleteAtTime deploymentType earlyAccessMaintenance enableEmergentMaintenance linkedCommitments params
    protectionTier reservationSharingPolicy resourceMetadata resourcePolicies resourceStatus satisfiesPzs
    schedulingType shareSettings specificReservation:AllocationSpecificSKUReservation`,
  ResourcePolicy: `
    groupPlacementPolicy:ResourcePolicyGroupPlacementPolicy resourceStatus
    snapshotSchedulePolicy:ResourcePolicySnapshotSchedulePolicy`,
  ResourcePolicyGroupPlacementPolicy: "acceleratorTopologyMode gpuTopology",
  ResourcePolicySnapshotSchedulePolicy: "snapshotProperties",
  Scheduling: "exposeHostTopology locationHint",
  SecurityPolicy: `
    adaptiveProtectionConfig advancedOptionsConfig associations ddosProtectionConfig fingerprint labelFingerprint labels
    parent recaptchaOptionsConfig rules shortName userDefinedFields`,
  Snapshot: `
    autoCreated creationSizeBytes downloadBytes guestFlush locationHint region snapshotGroupId snapshotGroupName
    sourceDiskForRecoveryCheckpoint sourceInstantSnapshot sourceInstantSnapshotEncryptionKey sourceInstantSnapshotId
    sourceSnapshotSchedulePolicy sourceSnapshotSchedulePolicyId storageBytes storageBytesStatus`,
  StoragePool: "exapoolProvisionedCapacityGb params resourceStatus selfLinkWithId shareSettings",
  Subnetwork: `
    ipCollection ipv6CidrRange ipv6GceEndpoint logConfig:SubnetworkLogConfig reservedInternalRange resolveSubnetMask
    role secondaryIpRanges:SubnetworkSecondaryRange state systemReservedExternalIpv6Ranges
    systemReservedInternalIpv6Ranges utilizationDetails`,
  SubnetworkLogConfig: "aggregationInterval filterExpr flowSampling metadata metadataFields",
  SubnetworkSecondaryRange: "ipCollection ipVersion reservedInternalRange",
};

/** The methods that take each of those messages as their body. */
export const BODY_OF: Record<string, string> = {
  AttachedDisk: "instances.attachDisk",
  BackendService: "backendServices.insert regionBackendServices.insert",
  Disk: "disks.insert disks.update regionDisks.insert regionDisks.update",
  Image: "images.insert",
  Instance: "instances.insert instances.update",
  InstantSnapshot: "instantSnapshots.insert",
  Network: "networks.insert",
  NetworkAttachment: "networkAttachments.insert",
  NetworkInterface: "instances.addNetworkInterface instances.updateNetworkInterface",
  Reservation: "reservations.insert",
  ResourcePolicy: "resourcePolicies.insert",
  Scheduling: "instances.setScheduling",
  SecurityPolicy: "regionSecurityPolicies.insert",
  Snapshot: "disks.createSnapshot regionDisks.createSnapshot snapshots.insert",
  StoragePool: "storagePools.insert",
  Subnetwork: "subnetworks.insert",
};
