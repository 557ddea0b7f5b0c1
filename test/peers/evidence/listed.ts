/** Each way in which the emulator's replies differ from the recorded ones, under the reason why it may. */
export const LISTED: Record<string, string[]> = {
  "Steady does not read it, so the emulator does not model it": [
    "BackendService.iap.oauth2ClientId is missing",
    "Image.rawDisk.source is missing",
    "Instance.resourceStatus.effectiveInstanceMetadata is missing",
    "InstanceGroupManager.instanceLifecyclePolicy is missing",
    "InstanceGroupManager.satisfiesPzi is missing",
    "InstanceGroupManager.satisfiesPzs is missing",
    "InstanceGroupManager.standbyPolicy is missing",
    "InstanceGroupManager.status.allInstancesConfig is missing",
    "InstanceGroupManager.status.stateful is missing",
    "InstanceGroupManager.targetSizePolicy is missing",
    "InstanceGroupManager.updatePolicy is missing",
    "Subnetwork.allowSubnetCidrRoutesOverlap is missing",
    "Subnetwork.enableFlowLogs is missing",
    "gke NodePool.kubeletCertInfo is missing",
    "gke Cluster.nodePools[].kubeletCertInfo is missing",
    "gke Cluster.nodePools[].networkConfig.podIpv4RangeUtilization is missing",
    "gke Cluster.ipAllocationPolicy.defaultPodIpv4RangeUtilization is missing",
  ],
  "The recordings disagree with each other, and the emulator follows the others": [
    "Disk.satisfiesPzi is extra",
    "Operation.startTime is extra",
    'Operation.status is "RUNNING", not "PENDING"',
    'gke Operation.status is "PENDING", not "RUNNING"',
    "gke NodePool.config.nodeImageConfig is extra",
    "gke NodePool.networkConfig.networkTierConfig is extra",
    'gke Operation.progress.metrics[].intValue is "10", not "12"',
    'gke Operation.progress.metrics[].intValue is "8", not "9"',
  ],
  "The oldest recording of a cluster was made before Google added or changed this default": [
    "gke Cluster.autoscaling.autoprovisioningNodePoolDefaults is extra",
    "gke Cluster.controlPlaneEgress is extra",
    "gke Cluster.controlPlaneEndpointsConfig.dnsEndpointConfig.enableK8sCertsViaDns is extra",
    "gke Cluster.controlPlaneEndpointsConfig.dnsEndpointConfig.enableK8sTokensViaDns is extra",
    "gke Cluster.ipAllocationPolicy.networkTierConfig is extra",
    "gke Cluster.monitoringConfig.componentConfig.enableComponents[] is ",
    "gke Cluster.nodeConfig.nodeImageConfig is extra",
    "gke Cluster.nodePools[].config.nodeImageConfig is extra",
    "gke Cluster.nodePools[].networkConfig.networkTierConfig is extra",
    'gke Cluster.podAutoscaling.hpaProfile is "PERFORMANCE", not "HPA_PROFILE_UNSPECIFIED"',
  ],
  "A recording that asks for a /20 has one block in the pool, and its recorder's stand-in in the cluster": [
    'gke Cluster.clusterIpv4Cidr is "10.8.0.0/20"',
    'gke Cluster.ipAllocationPolicy.clusterIpv4Cidr is "10.8.0.0/20"',
    'gke Cluster.ipAllocationPolicy.clusterIpv4CidrBlock is "10.8.0.0/20"',
    'gke Cluster.nodePools[].networkConfig.podIpv4CidrBlock is "10.8.0.0/20", not "10.3.128.0/20"',
  ],
  "Just after a roll, Google counts one node more than the pools have": [
    "gke Cluster.currentNodeCount is 1, not 2",
    "gke Cluster.currentNodeCount is 2, not 3",
  ],
  "Google picks it from what a zone or a release has at the time": [
    'Instance.cpuPlatform is "Intel Haswell", not "Intel Broadwell"',
    'gke NodePool.config.nodeImageConfig.image is "gke-1349-gke1131000-cos", not',
    'gke NodePool.config.nodeImageConfig.image is "gke-1355-gke1241004-cos", not',
    "gke Cluster.nodeConfig.nodeImageConfig.image is ",
    "gke Cluster.nodePools[].config.nodeImageConfig.image is ",
  ],
  "The emulator keeps the order of metadata, and a recording does not. Steady reads it as a map": [
    'Instance.metadata.items[].key is "bar", not "startup-script"',
    'Instance.metadata.items[].key is "startup-script", not "bar"',
    'Instance.metadata.items[].value is "baz", not',
    'Instance.metadata.items[].value is "echo hi',
  ],
  "A VM made from a template reads back this default, which Google leaves out": ["Instance.canIpForward is extra"],
  "Steady changes no subnetwork, so the emulator lacks the method": [
    "subnetworks.setPrivateIpGoogleAccess answers 404",
    "Subnetwork.privateIpGoogleAccess is false, not true",
  ],
};

/** A mismatch is listed by its text, or by the start of it. */
export function audit(found: string[], listed = Object.values(LISTED).flat()) {
  return {
    unlisted: [...new Set(found)].filter((mismatch) => !listed.some((entry) => mismatch.startsWith(entry))),
    noLongerOccurring: listed.filter((entry) => !found.some((mismatch) => mismatch.startsWith(entry))),
  };
}
