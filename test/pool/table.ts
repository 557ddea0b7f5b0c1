import { type Row, spelt, type Table } from "../properties/table.ts";
import { account, anyKmsKey, controlRows } from "../properties/world.ts";
import { type Body, PROJECT, REGION, ZONE } from "../support/index.ts";
import { CONTAINERD, KUBELET, LINUX, opportunistic, secret, seedForPools, subnetwork } from "./configs.ts";
import { CLUSTER, NEWEST, OLDER, POOL, REGIONAL, taint, web } from "./parts.ts";

const row = (field: string, level: Row["level"], values: Row["values"], more: Partial<Row> = {}): Row => ({
  field,
  level,
  values,
  ...more,
});
const node: typeof row = (field, ...rest) => row(`node_config.${field}`, ...rest);
const network: typeof row = (field, ...rest) => row(`network_config.${field}`, ...rest);
const keeps = { removal: "keeps" } as const;
const alone = { alone: true };
const onOff = [{ enabled: false }, { enabled: true }];
const beside = (node_config: Body) => ({ with: { node_config } });
const hyperdisk = beside({ machine_type: "c4-standard-4" });
const scope = (name: string) => `https://www.googleapis.com/auth/${name}`;
const batches = (standard_rollout_policy: Body, node_pool_soak_duration = "600s") => ({
  strategy: "BLUE_GREEN",
  blue_green_settings: { node_pool_soak_duration, standard_rollout_policy },
});
const autoscaled = (autoscaled_rollout_policy: Body) => ({
  strategy: "BLUE_GREEN",
  blue_green_settings: { autoscaled_rollout_policy },
});
const drain = (respect: boolean, more: Body = {}) => [{ respect_pdb_during_node_pool_deletion: respect, ...more }];
const exclusion = (enabled: boolean) => [{ exclusion_until_end_of_support: [{ enabled }] }];
const swap = (profile: Body) => ({ enabled: true, ...profile });

const poolRows: Row[] = [
  row("name", "replace", ["first", "second"], { ...keeps, ...alone }),
  row("name_prefix", "replace", ["one-", "two-", "a-prefix-of-thirty-one-letters-"], {
    ...keeps,
    with: { name: undefined },
  }),
  row("project", "replace", [PROJECT, "other-project"], { ...keeps, ...alone }),
  row("location", "replace", [ZONE, "us-central1-b"], { ...keeps, ...alone }),
  row(
    "cluster",
    "replace",
    [spelt("demo", CLUSTER, `https://container.googleapis.com/v1/${CLUSTER.replace("locations", "zones")}`), REGIONAL],
    { removal: "n/a", ...alone },
  ),
  row("node_count", ["live", "interrupt", "interrupt"], [1, 3, 2, 0], { ...keeps, ...alone }),
  row("initial_node_count", "none", [1, 3], { ...keeps, with: { node_count: undefined } }),
  row("ignore_node_count_changes", "state", [false, true]),
  row(
    "node_locations",
    ["live", "interrupt"],
    [[ZONE], spelt([ZONE, `${REGION}-b`], [`${REGION}-b`, ZONE]), [`${REGION}-b`]],
    keeps,
  ),
  row("autoscaling", "live", [
    { min_node_count: 1, max_node_count: 3 },
    { max_node_count: 5, location_policy: "ANY" },
    { total_min_node_count: 1, total_max_node_count: 9, location_policy: "BALANCED" },
  ]),
  row("version", "restart", [spelt(OLDER, "1.34.6", "1.34"), spelt("latest", "-", "1.35", NEWEST)], {
    ...keeps,
    ...alone,
  }),
  row("management", "live", [{ auto_repair: false }, { auto_repair: true, auto_upgrade: false }]),
  row("upgrade_settings", "live", [
    { max_surge: 2, max_unavailable: 1 },
    batches({ batch_node_count: 2, batch_soak_duration: "30s" }),
    spelt(batches({ batch_percentage: 0.3 }, "20m"), batches({ batch_percentage: 0.3 }, "1200s")),
    { strategy: "SURGE", max_surge: 0, max_unavailable: 2 },
  ]),
  row(
    "upgrade_settings",
    "live",
    [
      batches({ batch_node_count: 2 }),
      spelt(autoscaled({}), autoscaled({ wait_for_drain_duration: "72h" })),
      autoscaled({ wait_for_drain_duration: "0s" }),
      { strategy: "BLUE_GREEN", blue_green_settings: { node_pool_soak_duration: "60s" } },
      autoscaled({ wait_for_drain_duration: "600s" }),
      batches({ batch_percentage: 0.5 }),
    ],
    { with: { autoscaling: { max_node_count: 3 } } },
  ),
  row("maintenance_policy", "live", [exclusion(true), exclusion(false), exclusion(true)]),
  row(
    "node_drain_config",
    "live",
    [
      drain(false),
      drain(true, { grace_termination_duration: "60s" }),
      spelt(drain(true, { pdb_timeout_duration: "600s" }), drain(true, { pdb_timeout_duration: "10m" })),
    ],
    { removal: { to: drain(false, { grace_termination_duration: "", pdb_timeout_duration: "" }) } },
  ),
  row("max_pods_per_node", "replace", [32, 64], keeps),
  row("placement_policy", "replace", [
    { type: "", policy_name: "close" },
    { type: "COMPACT", tpu_topology: "2x2x1" },
  ]),
  row("queued_provisioning", "restart", onOff),
  ...controlRows("create", "update", "delete"),
];

const networkRows: Row[] = [
  network(
    "subnetwork",
    "replace",
    [
      spelt("nodes", subnetwork("nodes")),
      spelt(subnetwork("side"), "side", `https://www.googleapis.com/compute/v1/${subnetwork("side")}`),
    ],
    keeps,
  ),
  network("create_pod_range", "none", [true, false], { ...keeps, ...alone, sent: '"createPodRange":true' }),
  network("pod_range", "replace", ["one", "two"], { ...keeps, with: { network_config: { create_pod_range: true } } }),
  network("pod_ipv4_cidr_block", "replace", [spelt("10.96.0.0/20", "/20"), "/24"], {
    ...keeps,
    with: { network_config: { create_pod_range: true } },
  }),
  network("enable_private_nodes", "restart", [false, true, false], keeps),
  network(
    "network_performance_config",
    "restart",
    ["TIER_UNSPECIFIED", "TIER_1"].map((tier) => ({ total_egress_bandwidth_tier: tier })),
    { removal: { to: { total_egress_bandwidth_tier: "TIER_UNSPECIFIED" } } },
  ),
  network("pod_cidr_overprovision_config", "replace", [{ disabled: false }, { disabled: true }], keeps),
  network("accelerator_network_profile", "replace", ["", "auto"]),
  // No description of the API has `stack_type`, so the emulator refuses any value. beta.test.ts covers it.
  network(
    "additional_node_network_configs",
    "replace",
    ["nodes", "side"].map((name) => [{ network: "extra", subnetwork: name, stack_type: "" }]),
  ),
  network(
    "additional_pod_network_configs",
    "replace",
    [16, 32].map((most) => [{ subnetwork: "side", secondary_pod_range: "pods", max_pods_per_node: most }]),
  ),
];

const gpus = (count: number, more: Body = {}) => [{ type: "nvidia-tesla-t4", count, ...more }];
const affinity = (...values: string[]) => [{ key: "workload", operator: "IN", values }];

const machineRows: Row[] = [
  node("machine_type", "restart", [spelt("n2-standard-4", "n2-custom-4-16384"), "e2-standard-2"], keeps),
  node("min_cpu_platform", "replace", ["Intel Skylake", spelt("Intel Ice Lake", "intel ice lake")]),
  node("disk_size_gb", "restart", [50, 200], keeps),
  node("disk_type", "restart", ["pd-ssd", "pd-standard"], keeps),
  node("boot_disk", "restart", [{ size_gb: 50 }, { size_gb: 80, disk_type: "pd-ssd" }], { ...keeps, ...alone }),
  node("boot_disk.provisioned_iops", "restart", [3000, 4000], { ...keeps, ...hyperdisk }),
  node("boot_disk.provisioned_throughput", "restart", [140, 200], { ...keeps, ...hyperdisk }),
  node(
    "storage_pools",
    "restart",
    ["a", "b"].map((name) => [`projects/${PROJECT}/zones/${ZONE}/storagePools/${name}`]),
    { ...hyperdisk },
  ),
  node("boot_disk_kms_key", "replace", [anyKmsKey("a"), anyKmsKey("b")]),
  node("enable_confidential_storage", "replace", [false, true]),
  node("secondary_boot_disks", "replace", [
    [{ disk_image: "one" }],
    [{ disk_image: "one", mode: "CONTAINER_IMAGE_CACHE" }, { disk_image: "two" }],
  ]),
  node("local_ssd_count", "replace", [0, 1, 2]),
  node("local_ssd_encryption_mode", "replace", ["STANDARD_ENCRYPTION", "EPHEMERAL_KEY_ENCRYPTION"]),
  node("ephemeral_storage_local_ssd_config", "replace", [
    { local_ssd_count: 1 },
    { local_ssd_count: 1, data_cache_count: 1 },
  ]),
  node("ephemeral_storage_config", "replace", [null, { local_ssd_count: 1 }, { local_ssd_count: 2 }]),
  node("local_nvme_ssd_block_config", "replace", [{ local_ssd_count: 1 }, { local_ssd_count: 2 }]),
  node(
    "guest_accelerator",
    ["restart", "restart", "replace", "restart"],
    [
      gpus(1),
      gpus(2, { gpu_partition_size: "1g.5gb", gpu_driver_installation_config: { gpu_driver_version: "LATEST" } }),
      gpus(2, { gpu_sharing_config: { gpu_sharing_strategy: "MPS", max_shared_clients_per_gpu: 2 } }),
      gpus(0),
      gpus(1),
    ],
    beside({ machine_type: "n1-standard-4" }),
  ),
  node("advanced_machine_features", "replace", [
    { threads_per_core: 1 },
    { threads_per_core: 0, enable_nested_virtualization: true, performance_monitoring_unit: "STANDARD" },
  ]),
  node("shielded_instance_config", "replace", [{ enable_secure_boot: true }, { enable_integrity_monitoring: false }]),
  node("confidential_nodes", "restart", [
    { enabled: false },
    { enabled: true },
    { enabled: true, confidential_instance_type: "TDX" },
  ]),
  node("gvnic", "restart", onOff),
  node("fast_socket", "restart", onOff),
  node("gpudirect_strategy", "replace", ["", spelt("RDMA", "rdma")]),
  node("preemptible", "replace", [false, true], alone),
  node("spot", "replace", [false, true]),
  node("flex_start", "restart", [false, true]),
  node("max_run_duration", "restart", [spelt("3600s", "1h"), "7200s"]),
  node("reservation_affinity", "replace", [
    { consume_reservation_type: "NO_RESERVATION" },
    { consume_reservation_type: "SPECIFIC_RESERVATION", key: "compute.googleapis.com/reservation-name", values: ["a"] },
  ]),
  node("node_group", "replace", ["one", "two"]),
  node("sole_tenant_config", "replace", [
    spelt({ node_affinity: affinity("a", "b") }, { node_affinity: affinity("b", "a") }),
    { node_affinity: affinity("a"), min_node_cpus: 2 },
  ]),
  node("host_maintenance_policy", "replace", [
    { maintenance_interval: "MAINTENANCE_INTERVAL_UNSPECIFIED" },
    { maintenance_interval: "AS_NEEDED" },
    spelt(opportunistic("600s"), opportunistic("10m")),
  ]),
];

const [first, second] = [taint("a", "1"), taint("b", "2", "NO_EXECUTE")];
const kubeletRows = Object.entries(KUBELET).map(([name, value]) =>
  node(`kubelet_config.${name}`, "restart", [null, value], {
    ...(name === "max_parallel_image_pulls" && keeps),
    ...(name === "cpu_cfs_quota" && { removal: { to: true } }),
  }),
);

const softwareRows: Row[] = [
  node("tags", "live", [spelt(["a", "b"], ["b", "a"]), ["b", "c"]]),
  node("labels", "live", [{ team: "a", env: "dev" }, { team: "b" }]),
  node("taint", "live", [spelt([first, second], [second, first]), [taint("a", ""), taint("a", "1", "NO_EXECUTE")]]),
  node(
    "taint_config",
    "live",
    ["NONE", "ARM", "NONE"].map((behavior) => ({ architecture_taint_behavior: behavior })),
    beside({ machine_type: "t2a-standard-4" }),
  ),
  node("resource_manager_tags", "live", [{ "tagKeys/1": "tagValues/1" }, { "tagKeys/2": "tagValues/2" }]),
  node("resource_labels", "restart", [{ team: "a", env: "dev" }, { team: "b" }]),
  node("metadata", "replace", [spelt({ a: "1" }, { a: "1", "disable-legacy-endpoints": "true" }), { a: "2" }]),
  node("image_type", "restart", ["COS_CONTAINERD", spelt("ubuntu_containerd", "UBUNTU_CONTAINERD")], keeps),
  node(
    "node_image_config",
    "restart",
    ["one", "two"].map((image) => [{ image, image_project: "images" }]),
    { ...keeps, ...beside({ image_type: "CUSTOM_CONTAINERD" }) },
  ),
  node("service_account", "replace", ["default", account("nodes")]),
  node("oauth_scopes", "replace", [["gke-default"], spelt(["cloud-platform"], [scope("cloud-platform")])]),
  node("workload_metadata_config", "restart", [{ mode: "GKE_METADATA" }, { mode: "GCE_METADATA" }], {
    ...keeps,
    with: { cluster: "big", location: REGION },
  }),
  node("sandbox_config", "replace", [null, spelt({ sandbox_type: "gvisor" }, { type: "GVISOR" })]),
  node("logging_variant", "restart", ["DEFAULT", "MAX_THROUGHPUT"]),
  node("gcfs_config", "restart", onOff),
  ...kubeletRows,
  node("kubelet_config.crash_loop_back_off", "restart", [
    { max_container_restart_period: "10s" },
    spelt({ max_container_restart_period: "90s" }, { max_container_restart_period: "1m30s" }),
  ]),
  node("kubelet_config.shutdown_grace_period_seconds", "restart", [null, 0, 120, 0, 30], {
    ...keeps,
    ...beside({ spot: true }),
  }),
  node("kubelet_config.shutdown_grace_period_critical_pods_seconds", "restart", [10, 0, 20], {
    ...keeps,
    ...beside({ spot: true, kubelet_config: { shutdown_grace_period_seconds: 30 } }),
  }),
  node("linux_node_config.custom_node_init", "restart", [
    { init_script: { gcs_uri: "gs://scripts/a.sh", gcs_generation: 1_790_000_000_000_001 } },
    { init_script: { gcp_secret_manager_secret_uri: secret("init") } },
    { init_script: { gcs_uri: "gs://scripts/b.sh", gcs_generation: 2 } },
  ]),
  node("linux_node_config", "restart", [
    { sysctls: { "net.core.rmem_max": "1" }, cgroup_mode: "CGROUP_MODE_V1" },
    LINUX,
  ]),
  node(
    "linux_node_config.swap_config",
    "restart",
    [
      swap({ boot_disk_profile: { swap_size_gib: 4 }, encryption_config: { disabled: true } }),
      swap({ boot_disk_profile: { swap_size_percent: 10 } }),
      swap({ ephemeral_local_ssd_profile: { swap_size_gib: 4 } }),
      swap({ ephemeral_local_ssd_profile: { swap_size_percent: 10 } }),
      swap({ dedicated_local_ssd_profile: { disk_count: 1 } }),
    ],
    alone,
  ),
  node("windows_node_config", "restart", [{ osversion: "OS_VERSION_LTSC2019" }, { osversion: "OS_VERSION_LTSC2022" }]),
  node("containerd_config", "restart", [{ writable_cgroups: { enabled: true } }, CONTAINERD]),
];

export const poolTable: Table = {
  type: "google_container_node_pool",
  base: web()[POOL],
  seed(emulator) {
    seedForPools(emulator);
    emulator.add(CLUSTER.replace(ZONE, "us-central1-b"));
  },
  rows: [...poolRows, ...networkRows, ...machineRows, ...softwareRows],
  harshness(calls) {
    if (calls.some(({ name }) => name === "delete")) return "replace";
    if (calls.some(({ nodes }) => nodes?.recreated)) return "restart";
    return calls.some(({ nodes }) => nodes?.removed) ? "interrupt" : "live";
  },
};
