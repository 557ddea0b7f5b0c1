/** The settings that need or exclude each other, and those that cannot be changed or taken back. */
import { checkLabels, checkName } from "../../compute/checks.ts";
import { refused } from "../errors.ts";
import { checkConfig, checkRange } from "../node-checks.ts";
import { isZone, locationIn, projectIn } from "../paths.ts";
import { readLocations } from "../pool-settings.ts";
import { workloadPoolOf } from "./defaults.ts";
import { differsAt, valueAt } from "./fields.ts";
import type { Cluster } from "./shapes.ts";

/** Each message, if the cluster deserves it. */
type Faults = [applies: unknown, message: string][];

const SOAK_SECONDS = [6 * 3600, 7 * 86_400] as const;

function autopilotFaults(cluster: Cluster, path: string): Faults {
  if (!cluster.autopilot?.enabled) return [];
  const { addonsConfig: addons = {}, networkConfig: network = {} } = cluster;
  const always: Faults = [
    [cluster.releaseChannel?.channel, "a release channel"],
    [cluster.shieldedNodes?.enabled, "shielded nodes"],
    [cluster.workloadIdentityConfig?.workloadPool, "Workload Identity"],
    [cluster.verticalPodAutoscaling?.enabled, "vertical pod autoscaling"],
    [cluster.ipAllocationPolicy?.useIpAliases, "IP aliases"],
    [network.enableIntraNodeVisibility, "intranode visibility"],
    [network.datapathProvider === "ADVANCED_DATAPATH", "Dataplane V2"],
    [addons.dnsCacheConfig?.enabled, "the DNS cache add-on"],
    [!addons.httpLoadBalancing?.disabled, "the HTTP load balancing add-on"],
    [!addons.horizontalPodAutoscaling?.disabled, "the horizontal pod autoscaling add-on"],
  ];
  const never: Faults = [
    [cluster.networkPolicy?.enabled, "network_policy"],
    [addons.networkPolicyConfig && !addons.networkPolicyConfig.disabled, "the network policy add-on"],
    [cluster.legacyAbac?.enabled, "legacy ABAC"],
    [cluster.enableKubernetesAlpha, "alpha features"],
    [cluster.binaryAuthorization?.enabled, "binary_authorization.enabled"],
    [(cluster.defaultMaxPodsConstraint?.maxPodsPerNode ?? "110") !== "110", "default_max_pods_constraint"],
  ];
  return [
    [isZone(locationIn(path)), "Autopilot clusters must be regional clusters."],
    ...always.map(([has, what]): Faults[0] => [!has, `Autopilot clusters must have ${what}.`]),
    ...never.map(([has, what]): Faults[0] => [has, `Autopilot clusters do not support ${what}.`]),
  ];
}

function networkFaults(cluster: Cluster): Faults {
  const { networkConfig: network = {}, ipAllocationPolicy: policy = {} } = cluster;
  const { clusterDns, clusterDnsScope, clusterDnsDomain, additiveVpcScopeDnsDomain } = network.dnsConfig ?? {};
  const isV2 = network.datapathProvider === "ADVANCED_DATAPATH";
  const onV2: Faults = [
    [network.enableFqdnNetworkPolicy, "FQDN network policy"],
    [network.enableCiliumClusterwideNetworkPolicy, "Cilium cluster-wide network policy"],
    [network.enableMultiNetworking, "Multi-networking"],
    [network.inTransitEncryptionConfig?.endsWith("TRANSPARENT"), "Inter-node transparent encryption"],
    [cluster.monitoringConfig?.advancedDatapathObservabilityConfig?.enableRelay, "The observability relay"],
    [policy.stackType === "IPV4_IPV6", "A dual-stack cluster"],
  ];
  return [
    ...onV2.map(([has, what]): Faults[0] => [has && !isV2, `${what} needs Dataplane V2 (ADVANCED_DATAPATH).`]),
    [isV2 && cluster.networkPolicy?.enabled, "Enabling NetworkPolicy is not allowed with ADVANCED_DATAPATH."],
    [network.defaultEnablePrivateNodes && policy.useRoutes, "Private nodes need IP aliases."],
    [policy.additionalPodRangesConfig?.podRangeNames && policy.useRoutes, "Additional pod ranges need IP aliases."],
    [clusterDnsScope === "VPC_SCOPE" && clusterDns !== "CLOUD_DNS", "VPC_SCOPE needs CLOUD_DNS."],
    [clusterDnsScope === "VPC_SCOPE" && !clusterDnsDomain, "VPC_SCOPE needs a cluster_dns_domain."],
    [clusterDnsScope === "VPC_SCOPE" && additiveVpcScopeDnsDomain, "An additive domain needs CLUSTER_SCOPE."],
  ];
}

function serviceFaults(cluster: Cluster, path: string): Faults {
  const { addonsConfig: addons = {}, autoscaling = {}, databaseEncryption: encryption = {} } = cluster;
  const pool = cluster.workloadIdentityConfig?.workloadPool;
  const ownPool = workloadPoolOf(projectIn(path));
  const withIdentity: Faults = [
    [addons.gcsFuseCsiDriverConfig?.enabled, "the Cloud Storage FUSE add-on"],
    [addons.configConnectorConfig?.enabled, "the Config Connector add-on"],
    [cluster.meshCertificates?.enableCertificates, "mesh certificates"],
  ];
  const limited = (autoscaling.resourceLimits ?? []).map(({ resourceType }) => resourceType);
  const lacksSystem = (config: Cluster["loggingConfig"]) =>
    config?.componentConfig?.enableComponents?.includes("SYSTEM_COMPONENTS") === false;
  const { enabled: byGroups, securityGroup } = cluster.authenticatorGroupsConfig ?? {};
  const { pubsub } = cluster.notificationConfig ?? {};
  return [
    ...withIdentity.map(([has, what]): Faults[0] => [has && !pool, `Workload Identity must be enabled for ${what}.`]),
    [pool && pool !== ownPool, `The only workload pool that this cluster can have is "${ownPool}".`],
    [
      autoscaling.enableNodeAutoprovisioning && !(limited.includes("cpu") && limited.includes("memory")),
      "Resource limits for cpu and memory must be specified when node auto-provisioning is enabled.",
    ],
    [
      autoscaling.resourceLimits?.some(({ minimum = 0, maximum = 0 }) => Number(minimum) > Number(maximum)),
      "A resource limit's minimum must not be greater than its maximum.",
    ],
    [lacksSystem(cluster.loggingConfig), "Logging of other components needs SYSTEM_COMPONENTS."],
    [lacksSystem(cluster.monitoringConfig), "Monitoring of other components needs SYSTEM_COMPONENTS."],
    [(encryption.state ?? "DECRYPTED") !== "DECRYPTED" && !encryption.keyName, "Database encryption needs a key_name."],
    [byGroups && !securityGroup?.startsWith("gke-security-groups@"), 'The group must be "gke-security-groups@DOMAIN".'],
    [pubsub?.enabled && !pubsub.topic, "Notifications need a Pub/Sub topic."],
    [cluster.alphaClusterFeatureGates && !cluster.enableKubernetesAlpha, "Feature gates need an alpha cluster."],
  ];
}

const FIXED_KEYS = ["clusterCa", "aggregationCa", "etcdApiCa", "etcdPeerCa"];

function changeFaults(cluster: Cluster, before: Cluster): Faults {
  const changed = (field: string) => differsAt(before, cluster, field);
  const leaves = (field: string) => valueAt(before, field) && changed(field);
  const datapath = ({ networkConfig }: Cluster) => networkConfig?.datapathProvider ?? "LEGACY_DATAPATH";
  const lacksAddon = cluster.networkPolicy?.enabled && cluster.addonsConfig?.networkPolicyConfig?.disabled;
  const scope = "networkConfig.dnsConfig.clusterDnsScope";
  const isVpcScope = [before, cluster].map((one) => valueAt(one, scope) === "VPC_SCOPE");
  return [
    [datapath(before) !== datapath(cluster), "datapath_provider cannot be changed after the cluster has been created."],
    [leaves("networkConfig.enableL4ilbSubsetting"), "L4 ILB subsetting cannot be disabled once it is enabled."],
    [
      (isVpcScope[0] && changed("networkConfig.dnsConfig")) || (isVpcScope[1] && leaves(scope)),
      "The DNS scope cannot be changed once it is set, and VPC_SCOPE cannot be left.",
    ],
    [
      cluster.autopilot?.enabled && changed("networkConfig.dnsConfig.additiveVpcScopeDnsDomain"),
      "An Autopilot cluster takes an additive VPC scope domain only when it is created.",
    ],
    [cluster.fleet?.project && leaves("fleet.project"), "changing existing fleet host project is not supported"],
    ...FIXED_KEYS.map((key): Faults[0] => [
      changed(`userManagedKeysConfig.${key}`),
      `user_managed_keys_config.${key} cannot be changed after the cluster has been created.`,
    ]),
    [
      lacksAddon && changed("networkPolicy.enabled"),
      "The network policy addon must be enabled before updating the nodes.",
    ],
    [
      lacksAddon && changed("addonsConfig.networkPolicyConfig"),
      "Network policy must be disabled on the nodes before its addon is.",
    ],
  ];
}

function checkValues(cluster: Cluster, before: Cluster, path: string): void {
  const changed = (field: string) => differsAt(before, cluster, field);
  if (changed("resourceLabels")) checkLabels(cluster.resourceLabels);
  if (changed("defaultMaxPodsConstraint")) {
    checkRange("default_max_pods_constraint", cluster.defaultMaxPodsConstraint?.maxPodsPerNode, 8, 512);
  }
  if (changed("locations")) {
    const zones = readLocations(cluster.locations ?? [], path);
    const own = locationIn(path);
    if (isZone(own) && !zones.includes(own)) throw refused(`The locations must include the cluster's zone, "${own}".`);
  }
  if (changed("autoscaling")) {
    const { autoprovisioningLocations = [], autoprovisioningNodePoolDefaults: defaults } = cluster.autoscaling ?? {};
    readLocations(autoprovisioningLocations, path);
    const { diskSizeGb, diskType, imageType, oauthScopes } = defaults ?? {};
    checkConfig({ diskSizeGb, diskType, imageType: imageType?.toUpperCase(), oauthScopes });
  }
  if (changed("nodePoolAutoConfig.networkTags")) {
    for (const tag of cluster.nodePoolAutoConfig?.networkTags?.tags ?? []) checkName("network_tags", tag);
  }
  const soak = cluster.rollbackSafeUpgrade?.controlPlaneSoakDuration;
  if (soak && changed("rollbackSafeUpgrade")) {
    checkRange("control_plane_soak_duration", Number.parseFloat(soak), ...SOAK_SECONDS);
  }
}

const messagesIn = (faults: Faults) => faults.flatMap(([applies, message]) => (applies ? [message] : []));

/** Refuses only what is new: a seeded cluster may hold what Google took and the emulator would not. */
export function checkCluster(path: string, cluster: Cluster, before?: Cluster): void {
  const faultsOf = (one: Cluster) =>
    messagesIn([...autopilotFaults(one, path), ...networkFaults(one), ...serviceFaults(one, path)]);
  const old = before ? faultsOf(before) : [];
  const [message] = [
    ...(before ? messagesIn(changeFaults(cluster, before)) : []),
    ...faultsOf(cluster).filter((fault) => !old.includes(fault)),
  ];
  if (message) throw refused(message);
  checkValues(cluster, before ?? {}, path);
}
