import { settingFields } from "../../src/resources/cluster/settings/fields.ts";
import { CONTAINERD } from "../pool/configs.ts";
import { type Cost, type Row, spelt, type Table } from "../properties/table.ts";
import { account, anyLink, kmsKey, project, region } from "../properties/world.ts";
import { type Body, PROJECT, REGION, ZONE } from "../support/index.ts";
import {
  harshnessOf,
  IDENTITY,
  IN_VPC,
  limits,
  OFF,
  ON,
  ownRange,
  PROVISIONING,
  STANDARD,
  seedNetworks,
  TYPE,
  V2,
} from "./parts.ts";

/** "zonal" is `interrupt` on a zonal cluster, and `live` on a regional one. */
type Price = Cost | "zonal";
type Setting = Omit<Row, "level"> & { level: Price | Price[] };

const row = (field: string, level: Setting["level"], values: Row["values"], more: Partial<Row> = {}): Setting => ({
  field,
  values,
  ...more,
  level,
});
const keeps = { removal: "keeps" } as const;
const alone = { alone: true };
const beside = (body: Body) => ({ with: body });
const ON_AUTOPILOT = { location: REGION, enable_autopilot: true, initial_node_count: undefined };

/** Switching it on restarts the control plane at most, and switching it off takes something away. */
const usedByWorkloads = (field: string, more?: Partial<Row>, [off, on]: Row["values"] = [OFF, ON]) =>
  row(field, ["zonal", "interrupt", "zonal"], [off, on, off, on], more);
const FLAG = [false, true];
const DISABLED = [{ disabled: true }, { disabled: false }];

const generalRows = [
  row("enable_autopilot", "replace", FLAG, { ...keeps, ...beside({ location: REGION }) }),
  row("allow_net_admin", ["live", "interrupt", "live"], [...FLAG, ...FLAG], beside(ON_AUTOPILOT)),
  row(
    "autopilot_privileged_admission",
    ["live", "interrupt", "live"],
    [["gke://*"], spelt(["gke://*", "gs://ours/*"], ["gs://ours/*", "gke://*"]), [""], ["gs://ours/*"]],
    beside(ON_AUTOPILOT),
  ),
  row(
    "autopilot_cluster_policy_config",
    ["interrupt", "live"],
    [
      { no_system_mutation: true },
      {
        no_system_mutation: true,
        no_system_impersonation: true,
        no_unsafe_webhooks: true,
        no_standard_node_pools: true,
      },
      { no_unsafe_webhooks: true },
    ],
    beside(ON_AUTOPILOT),
  ),
  row("description", "none", ["first", "second"], { ...keeps, ...alone }),
  row("resource_labels", "live", [{ team: "a", env: "dev" }, { team: "b" }]),
  row("enable_kubernetes_alpha", "replace", FLAG, { ...keeps, ...alone }),
  row(
    "enable_k8s_beta_apis",
    "zonal",
    [
      { enabled_apis: ["resource.k8s.io/v1beta1/deviceclasses"] },
      { enabled_apis: ["resource.k8s.io/v1beta1/deviceclasses", "resource.k8s.io/v1beta1/resourceclaims"] },
    ],
    { ...keeps, ...alone },
  ),
  row("enable_tpu", "replace", FLAG, { ...keeps, ...alone }),
  row("tpu_config", "replace", [ON, { ...ON, use_service_networking: true }], { ...keeps, ...alone }),
  row("gke_auto_upgrade_config.patch_mode", "live", ["PATCH_MODE_UNSPECIFIED", "ACCELERATED"], { removal: "n/a" }),
  row(
    "fleet",
    ["interrupt", "live"],
    [{ project: "other" }, { project: PROJECT }, { project: PROJECT, membership_type: "LIGHTWEIGHT" }],
    alone,
  ),
  row("enterprise_config.desired_tier", "live", ["STANDARD", "ENTERPRISE"], keeps),
];

const range: typeof row = (name, ...rest) => row(`ip_allocation_policy.${name}`, ...rest);
const inVpc = beside(IN_VPC);
const more = (name: string, rest: Body = {}) => ({ subnetwork: name, pod_ipv4_range_names: ["pods"], ...rest });

const networkRows = [
  row(
    "network",
    "replace",
    [anyLink(`${project}/global/networks/default`), anyLink(`${project}/global/networks/auto`)],
    { ...keeps, ...alone },
  ),
  row(
    "subnetwork",
    "replace",
    ["nodes", "more"].map((name) => anyLink(`${region}/subnetworks/${name}`)),
    { ...keeps, ...inVpc },
  ),
  row("networking_mode", "replace", ["VPC_NATIVE", "ROUTES"], { ...keeps, ...alone }),
  row("cluster_ipv4_cidr", "replace", [ownRange(0, 14), spelt(ownRange(1, 16), "/16")], { ...keeps, ...alone }),
  row("default_max_pods_per_node", "replace", [32, 64], { ...keeps, ...alone }),
  range("cluster_ipv4_cidr_block", "replace", ["/16", spelt(ownRange(1, 18), "/18")], { ...keeps, ...inVpc }),
  range("services_ipv4_cidr_block", "replace", ["/22", spelt(ownRange(2, 20), "/20")], { ...keeps, ...inVpc }),
  range("cluster_secondary_range_name", "replace", ["pods", "a"], { ...keeps, ...inVpc }),
  range("services_secondary_range_name", "replace", ["services", "b"], { ...keeps, ...inVpc }),
  range("stack_type", "restart", ["IPV4", "IPV4_IPV6"], beside({ ...IN_VPC, ...V2, subnetwork: "dual" })),
  range("pod_cidr_overprovision_config", "replace", DISABLED.toReversed(), { ...keeps, ...inVpc }),
  range(
    "additional_pod_ranges_config",
    "live",
    [["a"], ["a", "b"], ["b"], ["a"]].map((pod_range_names) => ({ pod_range_names })),
    inVpc,
  ),
  range(
    "additional_ip_ranges_config",
    "live",
    [[more("more")], [more("more", { status: "DRAINING" })], [more("spare")]],
    inVpc,
  ),
  range("auto_ipam_config", "live", [OFF, ON], inVpc),
  range("network_tier_config.network_tier", "zonal", ["NETWORK_TIER_PREMIUM", "NETWORK_TIER_STANDARD"], {
    removal: "n/a",
  }),
  row(
    "datapath_provider",
    "replace",
    [spelt("LEGACY_DATAPATH", "DATAPATH_PROVIDER_UNSPECIFIED"), "ADVANCED_DATAPATH"],
    { ...keeps, ...alone },
  ),
  row("dataplane_optimization_mode", "replace", ["DISABLED", "SCALE_OPTIMIZED"], { ...keeps, ...beside(V2) }),
  row("network_policy", "restart", [spelt(OFF, { ...OFF, provider: "CALICO" }), { ...ON, provider: "CALICO" }], {
    ...beside({ addons_config: { network_policy_config: { disabled: false } } }),
    removal: { to: { ...OFF, provider: "" } },
  }),
  row("enable_intranode_visibility", "restart", [...FLAG, false], keeps),
  row("enable_l4_ilb_subsetting", "zonal", FLAG, { ...keeps, ...alone }),
  row("disable_l4_lb_firewall_reconciliation", "zonal", FLAG),
  usedByWorkloads("enable_multi_networking", beside(V2), FLAG),
  usedByWorkloads("enable_fqdn_network_policy", beside(V2), FLAG),
  usedByWorkloads("enable_cilium_clusterwide_network_policy", beside(V2), FLAG),
  row(
    "private_ipv6_google_access",
    "restart",
    ["DISABLED", "TO_GOOGLE"].map((mode) => `PRIVATE_IPV6_GOOGLE_ACCESS_${mode}`),
    keeps,
  ),
  row(
    "in_transit_encryption_config",
    "restart",
    ["IN_TRANSIT_ENCRYPTION_DISABLED", "IN_TRANSIT_ENCRYPTION_INTER_NODE_TRANSPARENT"],
    {
      ...beside(V2),
      removal: { to: "IN_TRANSIT_ENCRYPTION_DISABLED" },
    },
  ),
  row("default_snat_status", "interrupt", DISABLED.toReversed()),
  usedByWorkloads("service_external_ips_config", keeps),
  row(
    "network_performance_config",
    "restart",
    ["TIER_UNSPECIFIED", "TIER_1"].map((tier) => ({ total_egress_bandwidth_tier: tier })),
    { removal: { to: { total_egress_bandwidth_tier: "TIER_UNSPECIFIED" } } },
  ),
  row(
    "dns_config",
    "interrupt",
    [
      { cluster_dns: "KUBE_DNS" },
      { cluster_dns: "CLOUD_DNS", cluster_dns_scope: "CLUSTER_SCOPE", cluster_dns_domain: "cluster.local" },
      { cluster_dns: "CLOUD_DNS", additive_vpc_scope_dns_domain: "main.example" },
      { cluster_dns: "CLOUD_DNS" },
      { cluster_dns: "KUBE_DNS" },
    ],
    { ...keeps, ...alone },
  ),
  usedByWorkloads("gateway_api_config", keeps, [{ channel: "CHANNEL_DISABLED" }, { channel: "CHANNEL_STANDARD" }]),
];

const allowing = (...ranges: string[]) => ({
  cidr_blocks: ranges.map((cidr_block) => ({ cidr_block, display_name: "ours" })),
});
const viaDns = (name: string) =>
  row(
    `control_plane_endpoints_config.dns_endpoint_config.${name}`,
    ["live", "interrupt", "live"],
    [...FLAG, ...FLAG],
    beside({ control_plane_endpoints_config: { ip_endpoints_config: ON } }),
  );
const AUTHORIZED = beside({ master_authorized_networks_config: allowing("10.0.0.0/8") });

const accessRows = [
  row("control_plane_endpoints_config.dns_endpoint_config.endpoint", "none", ["a.gke.goog", "b.gke.goog"], {
    ...keeps,
    ...alone,
  }),
  ...["allow_external_traffic", "enable_k8s_tokens_via_dns", "enable_k8s_certs_via_dns"].map(viaDns),
  row("control_plane_endpoints_config.ip_endpoints_config", ["interrupt", "zonal"], [ON, OFF, ON], {
    ...keeps,
    ...alone,
  }),
  row(
    "master_authorized_networks_config",
    ["live", "live", "interrupt", "interrupt"],
    [
      allowing("10.1.0.0/16"),
      allowing("10.0.0.0/8"),
      spelt(allowing("10.0.0.0/8", "203.0.113.7/32"), allowing("203.0.113.7", "10.0.0.0/8")),
      allowing("10.1.0.0/16"),
      {},
    ],
    keeps,
  ),
  row("master_authorized_networks_config.gcp_public_cidrs_access_enabled", ["live", "interrupt"], [...FLAG, false], {
    ...keeps,
    ...AUTHORIZED,
  }),
  row(
    "master_authorized_networks_config.private_endpoint_enforcement_enabled",
    ["interrupt", "live"],
    [...FLAG, false],
    { ...keeps, ...AUTHORIZED },
  ),
  row(
    "private_cluster_config.enable_private_nodes",
    "zonal",
    FLAG,
    beside({ private_cluster_config: { enable_private_endpoint: false } }),
  ),
  row(
    "private_cluster_config.enable_private_endpoint",
    ["interrupt", "zonal", "interrupt"],
    [...FLAG, ...FLAG],
    beside({ ...AUTHORIZED.with, private_cluster_config: { enable_private_nodes: true } }),
  ),
  row("private_cluster_config.master_global_access_config", ["live", "interrupt"], [OFF, ON, OFF], keeps),
  row("private_cluster_config.master_ipv4_cidr_block", "replace", ["172.16.0.0/28", "172.16.0.16/28"], {
    ...keeps,
    ...beside({ private_cluster_config: { enable_private_nodes: true } }),
  }),
  row(
    "private_cluster_config.private_endpoint_subnetwork",
    "replace",
    ["more", anyLink(`${region}/subnetworks/spare`)],
    { ...keeps, ...inVpc },
  ),
];

const ownKey = (name: string, level: Price, value: (which: string) => Row["values"][number]) =>
  row(`user_managed_keys_config.${name}`, level, ["a", "b"].map(value), { ...keeps, ...alone });
const rotating = (rotation_interval: string) => ({ ...ON, rotation_config: { ...ON, rotation_interval } });
const secrets = (field: string) =>
  row(
    field,
    ["zonal", "zonal", "interrupt", "zonal"],
    [ON, spelt(rotating("120s"), rotating("2m")), rotating("300s"), OFF, ON],
  );
const bindings = (anonymous: boolean, anyone: boolean) => ({
  enable_insecure_binding_system_unauthenticated: anonymous,
  enable_insecure_binding_system_authenticated: anyone,
});

const securityRows = [
  row("master_auth.client_certificate_config.issue_client_certificate", "replace", FLAG, { removal: "n/a", ...alone }),
  usedByWorkloads("enable_legacy_abac", {}, FLAG),
  row("enable_shielded_nodes", "restart", [true, false]),
  row(
    "confidential_nodes",
    "replace",
    [OFF, spelt(ON, { ...ON, confidential_instance_type: "SEV" }), { ...ON, confidential_instance_type: "SEV_SNP" }],
    { ...keeps, ...alone },
  ),
  usedByWorkloads("workload_identity_config", { ...keeps, ...alone }, [
    { workload_pool: "" },
    IDENTITY.workload_identity_config,
  ]),
  usedByWorkloads("identity_service_config"),
  usedByWorkloads(
    "authenticator_groups_config",
    {},
    ["", "gke-security-groups@example.com"].map((security_group) => ({ security_group })),
  ),
  usedByWorkloads("anonymous_authentication_config", keeps, [{ mode: "LIMITED" }, { mode: "ENABLED" }]),
  row(
    "rbac_binding_config",
    ["zonal", "interrupt", "interrupt"],
    [bindings(false, false), bindings(true, true), bindings(false, true), bindings(false, false)],
    keeps,
  ),
  row(
    "node_creation_config",
    "zonal",
    ["VIA_KUBELET", "VIA_CONTROL_PLANE"].map((node_creation_mode) => ({ node_creation_mode })),
    keeps,
  ),
  row("binary_authorization.enabled", ["interrupt", "zonal", "interrupt"], [...FLAG, ...FLAG], alone),
  row("binary_authorization.evaluation_mode", "interrupt", ["DISABLED", "PROJECT_SINGLETON_POLICY_ENFORCE"], {
    removal: { to: "DISABLED" },
  }),
  row("pod_security_policy_config", "interrupt", [OFF, ON], alone),
  row(
    "security_posture_config",
    "zonal",
    [
      { mode: "DISABLED", vulnerability_mode: "VULNERABILITY_DISABLED" },
      { mode: "BASIC", vulnerability_mode: "VULNERABILITY_ENTERPRISE" },
    ],
    keeps,
  ),
  row(
    "protect_config",
    "zonal",
    ["DISABLED", "BASIC"].map((mode) => ({ workload_config: { audit_mode: mode }, workload_vulnerability_mode: mode })),
    { ...keeps, ...alone },
  ),
  usedByWorkloads(
    "mesh_certificates",
    beside(IDENTITY),
    FLAG.map((enable_certificates) => ({ enable_certificates })),
  ),
  usedByWorkloads(
    "workload_alts_config",
    beside(IDENTITY),
    FLAG.map((enable_alts) => ({ enable_alts })),
  ),
  secrets("secret_manager_config"),
  secrets("secret_sync_config"),
  row(
    "database_encryption",
    "zonal",
    [
      { state: "ENCRYPTED", key_name: kmsKey("a") },
      { state: "DECRYPTED" },
      spelt(
        { state: "ALL_OBJECTS_ENCRYPTION_ENABLED", key_name: kmsKey("b") },
        { state: "ENCRYPTED", key_name: kmsKey("b") },
      ),
    ],
    keeps,
  ),
  ...["cluster_ca", "etcd_api_ca", "etcd_peer_ca", "aggregation_ca"].map((name) =>
    ownKey(name, "replace", (which) => `${project}/locations/${REGION}/caPools/${which}`),
  ),
  ...["service_account_signing_keys", "service_account_verification_keys"].map((name) =>
    ownKey(name, "interrupt", (which) => [`${kmsKey(which)}/cryptoKeyVersions/1`]),
  ),
  ...["control_plane_disk_encryption_key", "gkeops_etcd_backup_encryption_key"].map((name) =>
    ownKey(name, "interrupt", kmsKey),
  ),
];

const PLAIN_ADDONS =
  "gcp_filestore_csi_driver parallelstore_csi_driver gke_backup_agent stateful_ha slice_controller pod_snapshot slurm_operator node_readiness agent_sandbox high_scale_checkpointing";
const onByDefault = (name: string, off: Body, on: Body) =>
  row(`addons_config.${name}`, ["zonal", "interrupt"], [off, on, off]);

const addonRows = [
  ...PLAIN_ADDONS.split(" ").map((name) => usedByWorkloads(`addons_config.${name}_config`)),
  ...["gcs_fuse_csi_driver", "config_connector"].map((name) =>
    usedByWorkloads(`addons_config.${name}_config`, beside(IDENTITY)),
  ),
  usedByWorkloads("addons_config.kalm_config", alone),
  onByDefault("gce_persistent_disk_csi_driver_config", OFF, ON),
  ...["http_load_balancing", "horizontal_pod_autoscaling"].map((name) => ({
    ...onByDefault(name, { disabled: true }, { disabled: false }),
    removal: { to: { disabled: false } },
  })),
  row("addons_config.network_policy_config", "restart", DISABLED),
  row("addons_config.dns_cache_config", "restart", [OFF, ON, OFF], keeps),
  row(
    "addons_config.cloudrun_config",
    "zonal",
    [...DISABLED, { disabled: false, load_balancer_type: "LOAD_BALANCER_TYPE_INTERNAL" }],
    {
      removal: { to: { disabled: true, load_balancer_type: "" } },
    },
  ),
  row(
    "addons_config.istio_config",
    "zonal",
    [spelt({ disabled: true }, { disabled: true, auth: "AUTH_NONE" }), { disabled: false, auth: "AUTH_MUTUAL_TLS" }],
    {
      ...alone,
      removal: { to: { disabled: true, auth: "" } },
    },
  ),
  row("addons_config.lustre_csi_driver_config", "restart", [
    ON,
    { ...ON, enable_legacy_lustre_port: true, disable_multi_nic: true },
  ]),
  row(
    "addons_config.ray_operator_config",
    "zonal",
    [[OFF], [ON], [{ ...ON, ray_cluster_logging_config: ON, ray_cluster_monitoring_config: ON }]],
    { removal: { to: [{ ...OFF, ray_cluster_logging_config: OFF, ray_cluster_monitoring_config: OFF }] } },
  ),
];

const provisioning = { with: { cluster_autoscaling: PROVISIONING } };
const forNewPools = (name: string, values: Row["values"], rest: Partial<Row> = {}) =>
  row(`cluster_autoscaling.auto_provisioning_defaults.${name}`, "zonal", values, { ...provisioning, ...rest });
const blueGreen = (standard_rollout_policy: Body) => ({
  strategy: "BLUE_GREEN",
  blue_green_settings: { node_pool_soak_duration: "600s", standard_rollout_policy },
});

const autoscalingRows = [
  row("cluster_autoscaling", "zonal", [OFF, PROVISIONING, OFF], { ...keeps, ...alone }),
  row("cluster_autoscaling.enabled", "zonal", FLAG, beside({ cluster_autoscaling: { resource_limits: limits() } })),
  row("cluster_autoscaling.resource_limits", "zonal", [spelt(limits(8), limits(8).toReversed()), limits(8, 128)], {
    ...keeps,
    ...provisioning,
  }),
  row("cluster_autoscaling.auto_provisioning_locations", "zonal", [[ZONE], [ZONE, "us-central1-b"]], {
    ...keeps,
    ...provisioning,
  }),
  row("cluster_autoscaling.autoscaling_profile", "zonal", ["BALANCED", "OPTIMIZE_UTILIZATION"]),
  row("cluster_autoscaling.default_compute_class_enabled", "zonal", FLAG),
  forNewPools("service_account", ["default", account("nodes")]),
  forNewPools(
    "oauth_scopes",
    [["gke-default"], spelt(["cloud-platform"], ["https://www.googleapis.com/auth/cloud-platform"])],
    keeps,
  ),
  forNewPools("disk_size", [50, 200], { removal: { to: 100 } }),
  forNewPools("disk_type", ["pd-balanced", "pd-ssd"], { removal: { to: "pd-standard" } }),
  forNewPools("image_type", ["COS_CONTAINERD", spelt("UBUNTU_CONTAINERD", "ubuntu_containerd")]),
  forNewPools("min_cpu_platform", ["automatic", "Intel Haswell"]),
  forNewPools("boot_disk_kms_key", [kmsKey("a"), kmsKey("b")]),
  forNewPools(
    "shielded_instance_config",
    [{ enable_secure_boot: true }, { enable_secure_boot: true, enable_integrity_monitoring: false }],
    {
      removal: { to: { enable_secure_boot: false, enable_integrity_monitoring: true } },
    },
  ),
  forNewPools(
    "management",
    [
      { auto_repair: false, auto_upgrade: true },
      { auto_repair: true, auto_upgrade: false },
    ],
    keeps,
  ),
  forNewPools(
    "upgrade_settings",
    [
      { strategy: "SURGE", max_surge: 2, max_unavailable: 1 },
      blueGreen({ batch_node_count: 2, batch_soak_duration: "60s" }),
      blueGreen({ batch_percentage: 0.5 }),
      { strategy: "SURGE", max_surge: 3 },
    ],
    keeps,
  ),
  row("vertical_pod_autoscaling", "zonal", [OFF, ON]),
  row("pod_autoscaling", "zonal", [{ hpa_profile: "NONE" }, { hpa_profile: "PERFORMANCE" }], keeps),
];

const PORT = "insecure_kubelet_readonly_port_enabled";
const forPools = (name: string, values: Row["values"], rest?: Partial<Row>) =>
  row(`node_pool_defaults.node_config_defaults.${name}`, "restart", values, rest);
const provisioned = (name: string, level: Price, values: Row["values"], rest?: Partial<Row>) =>
  row(`node_pool_auto_config.${name}`, level, values, { ...provisioning, ...rest });

const nodeRows = [
  forPools("containerd_config", [{ writable_cgroups: ON }, CONTAINERD]),
  forPools("gcfs_config", [OFF, ON, OFF], keeps),
  forPools("logging_variant", ["DEFAULT", "MAX_THROUGHPUT"]),
  forPools(PORT, ["FALSE", "TRUE", "FALSE"], keeps),
  provisioned(`node_kubelet_config.${PORT}`, "restart", ["FALSE", "TRUE", "FALSE"], keeps),
  provisioned("linux_node_config.cgroup_mode", "restart", ["CGROUP_MODE_V1", "CGROUP_MODE_V2"], keeps),
  provisioned(
    "linux_node_config.node_kernel_module_loading",
    "restart",
    ["DO_NOT_", ""].map((not) => ({ policy: `${not}ENFORCE_SIGNED_MODULES` })),
  ),
  provisioned("network_tags", "live", [{ tags: ["a"] }, spelt({ tags: ["b", "c"] }, { tags: ["c", "b"] })]),
  provisioned("resource_manager_tags", "live", [{ "tagKeys/1": "tagValues/1" }, { "tagKeys/2": "tagValues/2" }]),
];

const collecting = (...enable_components: string[]) => ({ enable_components });
const service = (name: string) =>
  row(`${name}_service`, "zonal", ["none", `${name}.googleapis.com/kubernetes`, "none"], { ...keeps, ...alone });
const components = (name: string) =>
  row(
    `${name}_config`,
    "zonal",
    [
      collecting(),
      spelt(collecting("SYSTEM_COMPONENTS", "APISERVER"), collecting("APISERVER", "SYSTEM_COMPONENTS")),
      collecting("SYSTEM_COMPONENTS"),
      collecting(),
    ],
    keeps,
  );
const topic = (name: string) => `${project}/topics/${name}`;

const observabilityRows = [
  ...["logging", "monitoring"].flatMap((name) => [service(name), components(name)]),
  row(
    "monitoring_config.managed_prometheus",
    "zonal",
    [OFF, { ...ON, auto_monitoring_config: { scope: "ALL" } }, { ...ON, auto_monitoring_config: { scope: "NONE" } }],
    { ...keeps, ...alone },
  ),
  row(
    "monitoring_config.advanced_datapath_observability_config",
    "zonal",
    [true, false].map((on) => ({ enable_metrics: on, enable_relay: on })),
    { ...keeps, ...beside(V2) },
  ),
  row("cluster_telemetry", "zonal", [{ type: "SYSTEM_ONLY" }, { type: "DISABLED" }], { ...keeps, ...alone }),
  row("managed_opentelemetry_config.scope", "zonal", ["NONE", "COLLECTION_AND_INSTRUMENTATION_COMPONENTS"], keeps),
  row("managed_machine_learning_diagnostics_config", "zonal", [OFF, ON]),
  row("notification_config", "live", [
    { pubsub: { ...ON, topic: topic("a"), filter: { event_type: ["UPGRADE_EVENT"] } } },
    { pubsub: OFF },
    { pubsub: { ...ON, topic: topic("b") } },
  ]),
  row("cost_management_config", "live", [OFF, ON]),
  row("resource_usage_export_config", "zonal", [
    { bigquery_destination: { dataset_id: "a" } },
    {
      bigquery_destination: { dataset_id: "b" },
      enable_network_egress_metering: true,
      enable_resource_consumption_metering: false,
    },
  ]),
];

const daily = (start_time: string) => ({ daily_maintenance_window: { start_time } });
const weekly = (recurrence: string, start_time = "2030-01-05T01:00:00Z") => ({
  recurring_window: { start_time, end_time: "2030-01-05T13:00:00Z", recurrence },
});
const fromMidnight = (window_duration: string) => ({
  recurring_maintenance_window: {
    window_start_time: { hours: 0, minutes: 0, seconds: 0 },
    window_duration,
    recurrence: "FREQ=DAILY",
    delay_until: { year: 2030, month: 1, day: 5 },
  },
});
const freeze = (exclusion_name: string, rest: Body = { end_time: "2030-01-10T00:00:00Z" }) => ({
  exclusion_name,
  start_time: "2030-01-01T00:00:00Z",
  ...rest,
});
const nightly = beside({ maintenance_policy: daily("03:00") });

const maintenanceRows = [
  row("maintenance_policy", "live", [
    spelt(daily("03:00"), daily("3:00")),
    spelt(weekly("FREQ=WEEKLY;BYDAY=SA,SU"), weekly("FREQ=WEEKLY;BYDAY=SU,SA", "2030-01-05T02:00:00+01:00")),
    spelt(weekly("FREQ=DAILY"), weekly("FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR,SA,SU")),
    spelt(fromMidnight("6h"), fromMidnight("21600s")),
    daily("22:30"),
  ]),
  row(
    "maintenance_policy.maintenance_exclusion",
    "live",
    [
      [freeze("sale")],
      [
        freeze("sale"),
        freeze("audit", { end_time: "2030-02-01T00:00:00Z", exclusion_options: { scope: "NO_MINOR_UPGRADES" } }),
      ],
      [
        freeze("audit", {
          exclusion_options: { scope: "NO_MINOR_UPGRADES", end_time_behavior: "UNTIL_END_OF_SUPPORT" },
        }),
      ],
    ],
    nightly,
  ),
  row(
    "maintenance_policy.disruption_budget",
    "live",
    [{ minor_version_disruption_interval: "2592000s" }, { patch_version_disruption_interval: "168h" }],
    nightly,
  ),
];

const SETTINGS = [
  generalRows,
  networkRows,
  accessRows,
  securityRows,
  addonRows,
  autoscalingRows,
  nodeRows,
  observabilityRows,
  maintenanceRows,
].flat();

function tableAt(location: string): Table {
  const price = (level: Price): Cost => (level !== "zonal" ? level : location === ZONE ? "interrupt" : "live");
  return {
    type: TYPE,
    only: { name: `the settings of a cluster in ${location}`, arguments: Object.keys(settingFields) },
    base: { ...STANDARD, location },
    seed: seedNetworks,
    rows: SETTINGS.map(({ level, ...rest }) => ({
      ...rest,
      level: Array.isArray(level) ? level.map(price) : price(level),
    })),
    harshness: harshnessOf,
  };
}

export const zonalSettingsTable = tableAt(ZONE);
export const regionalSettingsTable = tableAt(REGION);
