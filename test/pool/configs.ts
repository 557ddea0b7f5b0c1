// Pools as data, for any engine and any provider. `seedForPools` makes what they refer to.
import type { Emulator } from "../../src/emulator/index.ts";
import type { Body, Config } from "../support/config.ts";
import { PROJECT, REGION, ZONE } from "../support/driver.ts";

const project = `projects/${PROJECT}`;
export const subnetwork = (name: string) => `${project}/regions/${REGION}/subnetworks/${name}`;
export const secret = (name: string) => `${project}/secrets/${name}/versions/1`;

export function seedForPools(emulator: Emulator): void {
  emulator.add(`${project}/locations/${REGION}/clusters/big`, {
    workloadIdentityConfig: { workloadPool: `${PROJECT}.svc.id.goog` },
  });
  emulator.add(`${project}/global/networks/extra`, { autoCreateSubnetworks: false });
  for (const [index, name] of ["nodes", "side"].entries()) {
    emulator.add(subnetwork(name), {
      network: `${project}/global/networks/extra`,
      ipCidrRange: `10.20${index}.0.0/20`,
      secondaryIpRanges: [{ rangeName: "pods", ipCidrRange: `10.21${index}.0.0/16` }],
    });
  }
}

const one = (name: string, body: Body): Config => ({
  [`google_container_node_pool.${name}`]: { name, cluster: "demo", location: ZONE, ...body },
});

export const signals = (value: string) =>
  Object.fromEntries(
    [
      "memory_available",
      "nodefs_available",
      "nodefs_inodes_free",
      "imagefs_available",
      "imagefs_inodes_free",
      "pid_available",
    ].map((name) => [name, value]),
  );

export const KUBELET: Body = {
  cpu_manager_policy: "static",
  cpu_cfs_quota: false,
  cpu_cfs_quota_period: "200ms",
  memory_manager: { policy: "Static" },
  topology_manager: { policy: "best-effort", scope: "pod" },
  insecure_kubelet_readonly_port_enabled: "TRUE",
  pod_pids_limit: 2048,
  max_parallel_image_pulls: 4,
  container_log_max_size: "20Mi",
  container_log_max_files: 3,
  image_gc_low_threshold_percent: 50,
  image_gc_high_threshold_percent: 70,
  image_minimum_gc_age: "1m",
  image_maximum_gc_age: "1h",
  allowed_unsafe_sysctls: ["kernel.msg*", "net.*"],
  single_process_oom_kill: true,
  eviction_max_pod_grace_period_seconds: 60,
  eviction_soft: { ...signals("20%"), memory_available: "200Mi" },
  eviction_soft_grace_period: signals("90s"),
  eviction_minimum_reclaim: signals("5%"),
};

export const LINUX: Body = {
  sysctls: { "net.core.somaxconn": "4096" },
  cgroup_mode: "CGROUP_MODE_V2",
  transparent_hugepage_enabled: "TRANSPARENT_HUGEPAGE_ENABLED_MADVISE",
  transparent_hugepage_defrag: "TRANSPARENT_HUGEPAGE_DEFRAG_DEFER",
  hugepages_config: { hugepage_size_2m: 8, hugepage_size_1g: 1 },
  node_kernel_module_loading: { policy: "ENFORCE_SIGNED_MODULES" },
  accurate_time_config: { enable_ptp_kvm_time_sync: true },
};

const certificate = (name: string) => ({ gcp_secret_manager_secret_uri: secret(name) });

export const CONTAINERD: Body = {
  private_registry_access_config: {
    enabled: true,
    certificate_authority_domain_config: [
      { fqdns: ["registry.example.com"], gcp_secret_manager_certificate_config: { secret_uri: secret("ca") } },
    ],
  },
  writable_cgroups: { enabled: true },
  registry_hosts: [
    {
      server: "registry.example.com",
      hosts: [
        {
          host: "mirror.example.com",
          capabilities: ["HOST_CAPABILITY_PULL", "HOST_CAPABILITY_RESOLVE"],
          override_path: true,
          dial_timeout: "30s",
          header: [{ key: "x-team", value: ["a", "b"] }],
          ca: [certificate("ca")],
          client: [{ cert: certificate("cert"), key: certificate("key") }],
        },
      ],
    },
  ],
};

const swap = (profile: Body): Body => ({ swap_config: { enabled: true, ...profile } });
const blueGreen = (batch: Body): Body => ({
  strategy: "BLUE_GREEN",
  blue_green_settings: {
    node_pool_soak_duration: "600s",
    standard_rollout_policy: { batch_soak_duration: "30s", ...batch },
  },
});

/** Together they set every argument that hashicorp/google 7.33.0 sends. */
export const fullPools: Record<string, Config> = {
  general: one("general", {
    project: PROJECT,
    node_count: 2,
    version: "1.34.6-gke.1307000",
    max_pods_per_node: 64,
    deletion_policy: "DELETE",
    timeouts: { create: "30m", update: "30m", delete: "30m" },
    management: { auto_repair: false, auto_upgrade: false },
    upgrade_settings: { strategy: "SURGE", max_surge: 2, max_unavailable: 1 },
    node_drain_config: [{ respect_pdb_during_node_pool_deletion: true }],
    node_config: {
      machine_type: "n2-standard-4",
      min_cpu_platform: "Intel Ice Lake",
      disk_size_gb: 50,
      disk_type: "pd-ssd",
      image_type: "COS_CONTAINERD",
      local_ssd_count: 1,
      preemptible: true,
      service_account: `nodes@${PROJECT}.iam.gserviceaccount.com`,
      oauth_scopes: ["https://www.googleapis.com/auth/cloud-platform"],
      tags: ["web", "internal"],
      labels: { team: "web" },
      resource_labels: { cost: "web" },
      resource_manager_tags: { "tagKeys/1": "tagValues/2" },
      metadata: { "disable-legacy-endpoints": "true", owner: "web" },
      taint: [{ key: "dedicated", value: "web", effect: "NO_SCHEDULE" }],
      logging_variant: "MAX_THROUGHPUT",
      gcfs_config: { enabled: true },
      shielded_instance_config: { enable_secure_boot: true, enable_integrity_monitoring: false },
      advanced_machine_features: { threads_per_core: 1, enable_nested_virtualization: true },
      kubelet_config: KUBELET,
      linux_node_config: {
        ...LINUX,
        ...swap({ boot_disk_profile: { swap_size_gib: 4 }, encryption_config: { disabled: true } }),
      },
      containerd_config: CONTAINERD,
    },
  }),
  regional: one("regional", {
    cluster: `${project}/locations/${REGION}/clusters/big`,
    location: undefined,
    initial_node_count: 1,
    node_locations: [`${REGION}-a`, `${REGION}-b`],
    autoscaling: { total_min_node_count: 1, total_max_node_count: 6, location_policy: "ANY" },
    upgrade_settings: blueGreen({ batch_percentage: 0.25 }),
    network_config: { create_pod_range: true, pod_range: "regional-pods", pod_ipv4_cidr_block: "/20" },
    node_config: {
      spot: true,
      workload_metadata_config: { mode: "GKE_METADATA" },
      sandbox_config: { type: "GVISOR" },
      labels: { team: "sandbox" },
      linux_node_config: swap({ boot_disk_profile: { swap_size_percent: 10 } }),
    },
  }),
  gpu: one("gpu", {
    autoscaling: { min_node_count: 1, max_node_count: 3 },
    upgrade_settings: blueGreen({ batch_node_count: 2 }),
    queued_provisioning: { enabled: true },
    placement_policy: { type: "COMPACT", policy_name: "close" },
    network_config: {
      subnetwork: subnetwork("nodes"),
      pod_range: "pods",
      enable_private_nodes: true,
      pod_cidr_overprovision_config: { disabled: true },
      network_performance_config: { total_egress_bandwidth_tier: "TIER_1" },
      additional_node_network_configs: [{ network: "extra", subnetwork: "side" }],
      additional_pod_network_configs: [{ subnetwork: "side", secondary_pod_range: "pods", max_pods_per_node: 16 }],
    },
    node_config: {
      machine_type: "n1-standard-8",
      guest_accelerator: [
        {
          type: "nvidia-tesla-a100",
          count: 1,
          gpu_partition_size: "1g.5gb",
          gpu_driver_installation_config: { gpu_driver_version: "LATEST" },
          gpu_sharing_config: { gpu_sharing_strategy: "TIME_SHARING", max_shared_clients_per_gpu: 2 },
        },
      ],
      gvnic: { enabled: true },
      fast_socket: { enabled: true },
      flex_start: true,
      max_run_duration: "3600s",
      reservation_affinity: {
        consume_reservation_type: "SPECIFIC_RESERVATION",
        key: "compute.googleapis.com/reservation-name",
        values: ["gpus"],
      },
      ephemeral_storage_local_ssd_config: { local_ssd_count: 2, data_cache_count: 1 },
      local_ssd_encryption_mode: "EPHEMERAL_KEY_ENCRYPTION",
      secondary_boot_disks: [{ disk_image: `${project}/global/images/cache`, mode: "CONTAINER_IMAGE_CACHE" }],
      linux_node_config: swap({ ephemeral_local_ssd_profile: { swap_size_gib: 8 } }),
    },
  }),
  hyperdisk: one("hyperdisk", {
    node_count: 1,
    placement_policy: { type: "COMPACT", tpu_topology: "2x2x1" },
    network_config: { accelerator_network_profile: "auto" },
    node_config: {
      machine_type: "c4-standard-4",
      boot_disk: { disk_type: "hyperdisk-balanced", size_gb: 60, provisioned_iops: 3500, provisioned_throughput: 150 },
      storage_pools: [`${project}/zones/${ZONE}/storagePools/fast`],
      boot_disk_kms_key: `${project}/locations/${REGION}/keyRings/ring/cryptoKeys/boot`,
      enable_confidential_storage: true,
      confidential_nodes: { enabled: true, confidential_instance_type: "TDX" },
      advanced_machine_features: { threads_per_core: 2, performance_monitoring_unit: "ENHANCED" },
      local_nvme_ssd_block_config: { local_ssd_count: 1 },
      linux_node_config: swap({ dedicated_local_ssd_profile: { disk_count: 1 } }),
    },
  }),
  tenant: one("tenant", {
    node_count: 1,
    node_config: {
      node_group: "tenants",
      sole_tenant_config: {
        min_node_cpus: 2,
        node_affinity: [{ key: "workload", operator: "IN", values: ["a", "b"] }],
      },
      linux_node_config: swap({ ephemeral_local_ssd_profile: { swap_size_percent: 20 } }),
    },
  }),
  windows: one("windows", {
    name: undefined,
    name_prefix: "win-",
    node_count: 1,
    node_config: { image_type: "WINDOWS_LTSC_CONTAINERD", windows_node_config: { osversion: "OS_VERSION_LTSC2022" } },
  }),
};

export const opportunistic = (node_idle_time_window: string): Body => ({
  maintenance_interval: "PERIODIC",
  opportunistic_maintenance_strategy: {
    node_idle_time_window,
    maintenance_availability_window: "1209600s",
    min_nodes_per_pool: 1,
  },
});

/** The arguments of later releases, and of google-beta. */
export const newerPools: Record<string, Config> = {
  newer: one("newer", {
    autoscaling: { max_node_count: 3 },
    maintenance_policy: [{ exclusion_until_end_of_support: [{ enabled: true }] }],
    node_drain_config: [{ grace_termination_duration: "60s", pdb_timeout_duration: "600s" }],
    upgrade_settings: {
      strategy: "BLUE_GREEN",
      blue_green_settings: { autoscaled_rollout_policy: { wait_for_drain_duration: "60s" } },
    },
    node_config: {
      spot: true,
      gpudirect_strategy: "rdma",
      image_type: "CUSTOM_CONTAINERD",
      node_image_config: [{ image: "hardened", image_project: "images" }],
      taint_config: { architecture_taint_behavior: "NONE" },
      sandbox_config: { sandbox_type: "gvisor" },
      kubelet_config: {
        crash_loop_back_off: { max_container_restart_period: "30s" },
        shutdown_grace_period_seconds: 120,
        shutdown_grace_period_critical_pods_seconds: 30,
      },
      linux_node_config: { custom_node_init: { init_script: { gcs_uri: "gs://scripts/init.sh", gcs_generation: 1 } } },
    },
  }),
  beta: one("beta", {
    node_count: 1,
    ignore_node_count_changes: false,
    node_config: {
      ephemeral_storage_config: { local_ssd_count: 1 },
      host_maintenance_policy: opportunistic("600s"),
      linux_node_config: { custom_node_init: { init_script: { gcp_secret_manager_secret_uri: secret("init") } } },
    },
  }),
};

/** As modules write them: "", 0, [] and {} for what is not set. */
export const blankPools: Record<string, Config> = {
  bare: one("bare", {}),
  values: one("values", {
    version: "",
    initial_node_count: 0,
    node_count: 1,
    node_locations: [],
    node_config: {
      machine_type: "",
      disk_type: "",
      image_type: "",
      min_cpu_platform: "",
      service_account: "",
      boot_disk_kms_key: "",
      node_group: "",
      local_ssd_count: 0,
      preemptible: false,
      spot: false,
      enable_confidential_storage: false,
      tags: [],
      storage_pools: [],
      oauth_scopes: [],
      labels: {},
      resource_labels: {},
      resource_manager_tags: {},
      metadata: {},
      guest_accelerator: [{ type: "", count: 0 }],
    },
  }),
  blocks: one("blocks", {
    node_count: 0,
    autoscaling: { min_node_count: 0, max_node_count: 2, total_min_node_count: 0, total_max_node_count: 0 },
    management: {},
    upgrade_settings: { max_surge: 1, max_unavailable: 0 },
    network_config: { pod_range: "", enable_private_nodes: false, create_pod_range: false },
    node_config: {
      gcfs_config: { enabled: false },
      gvnic: { enabled: false },
      shielded_instance_config: {},
      kubelet_config: {
        cpu_manager_policy: "",
        cpu_cfs_quota_period: "",
        pod_pids_limit: 0,
        allowed_unsafe_sysctls: [],
      },
      linux_node_config: { sysctls: {} },
    },
  }),
};
