import { type Body, type Config, PROJECT, ref, ZONE } from "../../../support/index.ts";
import {
  ACCOUNT,
  API,
  IMAGE,
  inGlobal,
  inRegion,
  inZone,
  KMS_KEY,
  MANAGER_TAGS,
  RAW_KEY,
  WRAPPED_KEY,
} from "./surroundings.ts";

export const vm = (name: string, body: Body = {}): Config => ({
  [`google_compute_instance.${name}`]: {
    name,
    machine_type: "n2-standard-2",
    boot_disk: { initialize_params: { image: IMAGE } },
    network_interface: [{ network: "default" }],
    ...body,
  },
});

const booting = (initialize_params: Body, rest: Body = {}) => ({ boot_disk: { initialize_params, ...rest } });
const KEYS = {
  raw: { raw_key: RAW_KEY },
  rsa: { rsa_encrypted_key: WRAPPED_KEY },
  kms: { kms_key_self_link: KMS_KEY, kms_key_service_account: ACCOUNT },
};
const DISK_KEYS = {
  raw: { disk_encryption_key_raw: RAW_KEY },
  rsa: { disk_encryption_key_rsa: WRAPPED_KEY },
  kms: { kms_key_self_link: KMS_KEY, disk_encryption_service_account: ACCOUNT },
};

const encrypted = (["raw", "rsa", "kms"] as const).flatMap((form) => [
  vm(`image-${form}`, {
    ...booting({ image: inGlobal(`images/${form}`), source_image_encryption_key: KEYS[form] }, DISK_KEYS[form]),
    attached_disk: [{ source: `locked-${form}`, ...DISK_KEYS[form] }],
  }),
  vm(
    `snapshot-${form}`,
    booting({ snapshot: inGlobal(`snapshots/${form}`), source_snapshot_encryption_key: KEYS[form] }),
  ),
]);

export const VMS: Config = Object.assign(
  vm("plain"),
  ...encrypted,
  vm("full", {
    project: PROJECT,
    zone: ZONE,
    description: "Most arguments",
    hostname: "full.example.com",
    allow_stopping_for_update: true,
    can_ip_forward: true,
    deletion_policy: "DELETE",
    desired_status: "RUNNING",
    enable_display: true,
    key_revocation_action_type: "STOP",
    min_cpu_platform: "Intel Ice Lake",
    labels: { team: "web" },
    tags: ["ssh", "http"],
    metadata: { "enable-oslogin": "TRUE", empty: "" },
    metadata_startup_script: "echo hello",
    resource_policies: [API + inRegion("resourcePolicies/office-hours")],
    params: { resource_manager_tags: MANAGER_TAGS },
    instance_encryption_key: KEYS.kms,
    advanced_machine_features: {
      enable_nested_virtualization: true,
      enable_uefi_networking: true,
      performance_monitoring_unit: "ENHANCED",
      threads_per_core: 1,
      turbo_mode: "ALL_CORE_MAX",
      visible_core_count: 1,
    },
    ...booting(
      {
        image: "projects/debian-cloud/global/images/family/debian-12",
        size: 20,
        type: "pd-balanced",
        architecture: "X86_64",
        labels: { role: "boot" },
        resource_manager_tags: MANAGER_TAGS,
        resource_policies: [API + inRegion("resourcePolicies/nightly")],
      },
      {
        auto_delete: true,
        device_name: "root",
        mode: "READ_WRITE",
        interface: "NVME",
        guest_os_features: ["UEFI_COMPATIBLE", "VIRTIO_SCSI_MULTIQUEUE", "GVNIC"],
      },
    ),
    scratch_disk: [{ interface: "NVME", size: 375, device_name: "fast" }, { interface: "NVME" }],
    attached_disk: [
      { source: ref("google_compute_disk.data", "id"), device_name: "data", mode: "READ_WRITE" },
      { source: ref("google_compute_disk.from-image", "self_link"), mode: "READ_ONLY" },
    ],
    network_interface: [
      {
        network: "app",
        subnetwork: "app",
        subnetwork_project: PROJECT,
        network_ip: ref("google_compute_address.internal", "address"),
        nic_type: "GVNIC",
        queue_count: 2,
        stack_type: "IPV4_ONLY",
        igmp_query: "IGMP_QUERY_V2",
        access_config: [
          {
            nat_ip: ref("google_compute_address.external", "address"),
            network_tier: "STANDARD",
            public_ptr_domain_name: "full.example.com.",
          },
        ],
        alias_ip_range: [{ ip_cidr_range: "10.101.1.0/24", subnetwork_range_name: "pods" }],
      },
    ],
    network_performance_config: { total_egress_bandwidth_tier: "TIER_1" },
    reservation_affinity: {
      type: "SPECIFIC_RESERVATION",
      specific_reservation: { key: "compute.googleapis.com/reservation-name", values: ["held"] },
    },
    scheduling: {
      automatic_restart: false,
      on_host_maintenance: "TERMINATE",
      availability_domain: 1,
      min_node_cpus: 2,
      local_ssd_recovery_timeout: { seconds: 3600, nanos: 5 },
      node_affinities: [{ key: "compute.googleapis.com/node-group-name", operator: "IN", values: ["b", "a"] }],
    },
    service_account: { email: ACCOUNT, scopes: ["cloud-platform", "https://www.googleapis.com/auth/userinfo.email"] },
    shielded_instance_config: { enable_secure_boot: true, enable_vtpm: true, enable_integrity_monitoring: false },
    timeouts: { create: "10m", update: "11m", delete: "12m" },
  }),
  vm("networks", {
    machine_type: "n2-standard-8",
    network_interface: [
      {
        subnetwork: inRegion("subnetworks/outer"),
        stack_type: "IPV4_IPV6",
        access_config: [{}],
        ipv6_access_config: [
          {
            network_tier: "PREMIUM",
            name: "external-ipv6",
            external_ipv6: ref("google_compute_address.external-ipv6", "address"),
            external_ipv6_prefix_length: "96",
            public_ptr_domain_name: "six.example.com.",
          },
        ],
      },
      {
        subnetwork: API + inRegion("subnetworks/inner"),
        stack_type: "IPV4_IPV6",
        ipv6_address: ref("google_compute_address.internal-ipv6", "address"),
        internal_ipv6_prefix_length: 96,
      },
      { subnetwork: "tagged", vlan: 7 },
      { network_attachment: API + inRegion("networkAttachments/door") },
      { subnetwork: "shared", subnetwork_project: "host-project", alias_ip_range: [{ ip_cidr_range: "/28" }] },
    ],
  }),
  vm("spot", {
    machine_type: "n1-standard-4",
    guest_accelerator: [{ type: "nvidia-tesla-t4", count: 1 }],
    service_account: { scopes: ["storage-ro"] },
    scheduling: {
      preemptible: true,
      automatic_restart: false,
      provisioning_model: "SPOT",
      instance_termination_action: "STOP",
      max_run_duration: { seconds: 7200, nanos: 1 },
      on_instance_stop_action: { discard_local_ssd: true },
    },
  }),
  vm("confidential", {
    machine_type: "n2d-standard-2",
    confidential_instance_config: { enable_confidential_compute: true, confidential_instance_type: "SEV" },
    scheduling: {
      on_host_maintenance: "TERMINATE",
      instance_termination_action: "DELETE",
      termination_time: "2099-01-01T00:00:00Z",
    },
    ...booting(
      {
        image: "debian-12",
        type: "hyperdisk-balanced",
        size: 30,
        provisioned_iops: 3100,
        provisioned_throughput: 150,
        enable_confidential_compute: true,
        storage_pool: inZone("storagePools/pool"),
      },
      { kms_key_self_link: KMS_KEY },
    ),
  }),
  vm("regional", {
    ...booting(
      { snapshot: inGlobal("snapshots/plain"), replica_zones: [ZONE, "us-central1-b"] },
      { force_attach: true },
    ),
    attached_disk: [{ source: inRegion("disks/mirrored"), force_attach: true }],
  }),
  vm("stopped", {
    machine_type: "n2-custom-2-6144",
    desired_status: "TERMINATED",
    boot_disk: { source: ref("google_compute_disk.boot", "name"), auto_delete: false },
    metadata: { "startup-script": "echo hello" },
    network_interface: [{ network: "default", access_config: [{}] }],
  }),
  vm("guarded", {
    deletion_protection: true,
    ...booting({ image: ref("data.google_compute_image.family", "self_link") }),
  }),
  vm("bundled", { machine_type: "g2-standard-4", scheduling: { on_host_maintenance: "TERMINATE" } }),
  vm("host", { lifecycle: { ignore_changes: ["attached_disk"] } }),
);
