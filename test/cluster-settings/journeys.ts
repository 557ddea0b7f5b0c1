// Settings as people combine and edit them. The kinds of config are those of hashicorp/google's acceptance tests; a
// setting that is only switched by itself has its row in table.ts.
import { account, kmsKey, project, region } from "../properties/world.ts";
import { type Body, PROJECT, REGION } from "../support/index.ts";
import { AUTOPILOT, IDENTITY, IN_VPC, limits, OFF, ON, ownRange, PROVISIONING, STANDARD, V2 } from "./parts.ts";

const onStandard = (...steps: Body[]) => steps.map((settings) => ({ ...STANDARD, ...settings }));
const onAutopilot = (...steps: Body[]) => steps.map((settings) => ({ ...AUTOPILOT, ...settings }));

const addons = (on: boolean) => ({
  ...IDENTITY,
  addons_config: {
    ...Object.fromEntries(
      ["http_load_balancing", "horizontal_pod_autoscaling", "network_policy_config", "cloudrun_config"].map((name) => [
        name,
        { disabled: !on },
      ]),
    ),
    ...Object.fromEntries(
      "gcp_filestore_csi_driver dns_cache gce_persistent_disk_csi_driver gke_backup_agent config_connector gcs_fuse_csi_driver stateful_ha parallelstore_csi_driver lustre_csi_driver"
        .split(" ")
        .map((name) => [`${name}_config`, { enabled: on }]),
    ),
    ray_operator_config: [{ enabled: on, ray_cluster_logging_config: { enabled: on } }],
  },
});
const ranges = (more: Body = {}) => ({
  ...IN_VPC,
  ip_allocation_policy: { cluster_secondary_range_name: "pods", services_secondary_range_name: "services", ...more },
});
const privately = (private_cluster_config: Body, more: Body = {}) => ({
  ...ranges(),
  master_authorized_networks_config: {},
  private_cluster_config,
  ...more,
});
const allowing = (...cidrs: string[]) => ({
  master_authorized_networks_config: {
    cidr_blocks: cidrs.map((cidr_block) => ({ cidr_block, display_name: cidr_block })),
  },
});
const byIp = (enabled: boolean, more: Body = {}) => ({
  control_plane_endpoints_config: {
    ip_endpoints_config: { enabled },
    dns_endpoint_config: { allow_external_traffic: true },
  },
  ...more,
});
const provisioned = (auto_provisioning_defaults: Body) => ({
  cluster_autoscaling: { ...PROVISIONING, auto_provisioning_defaults },
});
const excluding = (...maintenance_exclusion: Body[]) => ({
  maintenance_policy: {
    recurring_window: {
      start_time: "2030-01-01T00:00:00Z",
      end_time: "2030-01-02T00:00:00Z",
      recurrence: "FREQ=DAILY",
    },
    maintenance_exclusion,
  },
});
const exclusion = (exclusion_name: string, exclusion_options?: Body) => ({
  exclusion_name,
  start_time: "2030-02-01T00:00:00Z",
  end_time: exclusion_options?.end_time_behavior ? undefined : "2030-02-08T00:00:00Z",
  exclusion_options,
});
const measuring = (monitoring_config: Body) => ({ monitoring_config });
const tagged = (...tags: string[]) => ({ node_pool_auto_config: { network_tags: { tags } } });
const cloudDns = (more: Body = {}) => ({ dns_config: { cluster_dns: "CLOUD_DNS", ...more } });
const keys = (version: number) => ({
  user_managed_keys_config: {
    ...Object.fromEntries(
      ["cluster", "etcd_api", "etcd_peer", "aggregation"].map((name) => [
        `${name}_ca`,
        `${project}/locations/${REGION}/caPools/${name}`,
      ]),
    ),
    service_account_signing_keys: [`${kmsKey("sign")}/cryptoKeyVersions/${version}`],
    service_account_verification_keys: [`${kmsKey("sign")}/cryptoKeyVersions/${version}`],
    control_plane_disk_encryption_key: kmsKey("disks"),
    gkeops_etcd_backup_encryption_key: kmsKey("backups"),
  },
});
const subnet = (name: string, more: Body = {}) => ({
  subnetwork: `${region}/subnetworks/${name}`,
  pod_ipv4_range_names: ["a", "b"],
  ...more,
});
const misc = (on: boolean) => ({
  enable_legacy_abac: on,
  enable_intranode_visibility: on,
  resource_labels: on ? { team: "a" } : { team: "b", stage: "new" },
  logging_service: on ? "logging.googleapis.com/kubernetes" : "none",
  monitoring_service: on ? "monitoring.googleapis.com/kubernetes" : "none",
  vertical_pod_autoscaling: { enabled: on },
  binary_authorization: { evaluation_mode: on ? "PROJECT_SINGLETON_POLICY_ENFORCE" : "DISABLED" },
});

/** Each is a list of configs, applied in turn to one cluster. */
export const JOURNEYS: Record<string, Body[]> = {
  "several unrelated settings at once": onStandard(misc(true), misc(false), misc(true)),
  "every add-on at once": onStandard(addons(false), addons(true), addons(false), IDENTITY),
  "network policies": onStandard(
    { network_policy: { ...ON, provider: "CALICO" }, addons_config: { network_policy_config: { disabled: false } } },
    {},
    { network_policy: OFF },
    { network_policy: OFF, addons_config: { network_policy_config: { disabled: true } } },
  ),
  routes: onStandard(
    { networking_mode: "ROUTES", cluster_ipv4_cidr: ownRange(0, 14) },
    { cluster_ipv4_cidr: ownRange(0, 14) },
  ),
  "ranges by size": onStandard({
    ...IN_VPC,
    ip_allocation_policy: { cluster_ipv4_cidr_block: "/16", services_ipv4_cidr_block: "/22" },
  }),
  "an empty allocation policy": onStandard({ ip_allocation_policy: {} }, {}),
  "two stacks": onStandard({ ...V2, ...ranges({ stack_type: "IPV4_IPV6" }), subnetwork: "dual" }),
  "more pod ranges": onStandard(
    ranges({ additional_pod_ranges_config: { pod_range_names: ["a", "b"] } }),
    ranges(),
    ranges({ additional_pod_ranges_config: { pod_range_names: ["b"] } }),
  ),
  "more subnetworks": onStandard(
    ranges({ additional_ip_ranges_config: [subnet("more")] }),
    ranges({ additional_ip_ranges_config: [subnet("more", { status: "DRAINING" }), subnet("spare")] }),
    ranges(),
  ),
  "authorized networks": onStandard(
    allowing(),
    allowing("8.8.8.8/32"),
    allowing("10.0.0.0/8", "8.8.8.8/32"),
    allowing(),
    {},
  ),
  "a private cluster with a range of its own": onStandard(
    privately(
      {
        enable_private_nodes: true,
        enable_private_endpoint: true,
        master_ipv4_cidr_block: "10.42.0.0/28",
        master_global_access_config: ON,
      },
      { default_snat_status: { disabled: true } },
    ),
    privately({
      enable_private_nodes: true,
      enable_private_endpoint: false,
      master_ipv4_cidr_block: "10.42.0.0/28",
      master_global_access_config: OFF,
    }),
  ),
  "only global access": onStandard(
    ...[ON, OFF].map((access) => ({ private_cluster_config: { master_global_access_config: access } })),
  ),
  "a private endpoint beside public nodes": onStandard(
    ...[true, false].map((on) => privately({ enable_private_endpoint: on })),
  ),
  "a subnetwork for the private endpoint": onStandard(
    privately({ enable_private_nodes: true, private_endpoint_subnetwork: "more" }),
  ),
  "no IP access": onStandard(byIp(false), byIp(true), byIp(false)),
  "no IP access beside private nodes": onStandard(
    byIp(false, { private_cluster_config: { enable_private_nodes: true, enable_private_endpoint: true } }),
    byIp(true, { private_cluster_config: { enable_private_nodes: true }, ...allowing("10.0.0.0/8") }),
  ),
  exclusions: onStandard(
    excluding(exclusion("one"), exclusion("two", { scope: "NO_UPGRADES" })),
    excluding(
      exclusion("one", { scope: "NO_MINOR_UPGRADES" }),
      exclusion("two", { scope: "NO_MINOR_OR_NODE_UPGRADES" }),
    ),
    excluding(exclusion("one", { scope: "NO_MINOR_UPGRADES", end_time_behavior: "UNTIL_END_OF_SUPPORT" })),
    excluding(exclusion("one")),
    excluding(),
    {},
  ),
  provisioning: onStandard(
    { cluster_autoscaling: { ...OFF, resource_limits: limits() } },
    { cluster_autoscaling: PROVISIONING, ...tagged("a") },
    { cluster_autoscaling: OFF },
  ),
  "provisioning defaults": onStandard(
    provisioned({ oauth_scopes: ["https://www.googleapis.com/auth/pubsub"], min_cpu_platform: "Intel Haswell" }),
    provisioned({
      upgrade_settings: { strategy: "SURGE", max_surge: 2, max_unavailable: 1 },
      shielded_instance_config: { enable_secure_boot: true },
    }),
    provisioned({
      upgrade_settings: {
        strategy: "BLUE_GREEN",
        blue_green_settings: {
          node_pool_soak_duration: "3.500s",
          standard_rollout_policy: { batch_percentage: 0.5, batch_soak_duration: "3.500s" },
        },
      },
      management: { auto_upgrade: true, auto_repair: true },
    }),
  ),
  metrics: onStandard(
    {},
    measuring({ enable_components: ["SYSTEM_COMPONENTS", "APISERVER"] }),
    measuring({ enable_components: [] }),
    measuring({
      enable_components: ["SYSTEM_COMPONENTS"],
      managed_prometheus: { ...ON, auto_monitoring_config: { scope: "ALL" } },
    }),
    measuring({ enable_components: [], managed_prometheus: ON }),
    measuring({ managed_prometheus: ON }),
    {},
  ),
  "DNS for the whole network": onStandard(
    {},
    cloudDns({ cluster_dns_scope: "VPC_SCOPE", cluster_dns_domain: "main.example" }),
  ),
  "DNS without a scope": onStandard(cloudDns(), cloudDns({ cluster_dns_scope: "DNS_SCOPE_UNSPECIFIED" })),
  "a fleet": onStandard(
    { fleet: { project: PROJECT } },
    {},
    { fleet: { project: "" } },
    { fleet: { project: PROJECT, membership_type: "LIGHTWEIGHT" } },
  ),
  "keys of one's own": onStandard(keys(1), keys(2)),
  "one mode of the posture at a time": onStandard(
    { security_posture_config: { mode: "ENTERPRISE" } },
    { security_posture_config: { vulnerability_mode: "VULNERABILITY_BASIC" } },
    { security_posture_config: { mode: "DISABLED", vulnerability_mode: "VULNERABILITY_DISABLED" } },
  ),
  "Workload Identity": onStandard(IDENTITY, { workload_identity_config: {} }, IDENTITY),
  "empty defaults for pools": onStandard(
    { node_pool_defaults: { node_config_defaults: {} } },
    { node_pool_defaults: {} },
    { node_pool_defaults: { node_config_defaults: { gcfs_config: ON, logging_variant: "MAX_THROUGHPUT" } } },
    { node_pool_defaults: { node_config_defaults: { containerd_config: { private_registry_access_config: OFF } } } },
  ),
  "Autopilot in a network of one's own": onAutopilot({
    ...ranges(),
    addons_config: { horizontal_pod_autoscaling: { disabled: false } },
    vertical_pod_autoscaling: ON,
    cluster_autoscaling: {
      auto_provisioning_defaults: {
        service_account: account("nodes"),
        oauth_scopes: ["https://www.googleapis.com/auth/cloud-platform"],
      },
    },
  }),
  "Autopilot's nodes": onAutopilot(
    {},
    tagged("a", "b"),
    {
      node_pool_auto_config: {
        resource_manager_tags: { "tagKeys/1": "tagValues/2" },
        linux_node_config: { cgroup_mode: "CGROUP_MODE_V2" },
      },
    },
    { node_pool_auto_config: { node_kubelet_config: { insecure_kubelet_readonly_port_enabled: "TRUE" } } },
    { cluster_autoscaling: { default_compute_class_enabled: true } },
  ),
  "Autopilot's DNS": onAutopilot({ dns_config: {} }, cloudDns(), cloudDns({ cluster_dns_scope: "CLUSTER_SCOPE" })),
  "Autopilot with a second domain": onAutopilot(cloudDns({ additive_vpc_scope_dns_domain: "main.example" })),
  "Autopilot that admits no privileged workload": onAutopilot({ autopilot_privileged_admission: [""] }),
  "Autopilot's features": onAutopilot(
    { ...IDENTITY, allow_net_admin: true, autopilot_privileged_admission: ["gke://partner/*"] },
    { autopilot_privileged_admission: [""] },
    {
      enable_cilium_clusterwide_network_policy: true,
      addons_config: { gcp_filestore_csi_driver_config: OFF },
      autopilot_privileged_admission: [],
    },
    { private_cluster_config: { enable_private_nodes: true } },
  ),
};
