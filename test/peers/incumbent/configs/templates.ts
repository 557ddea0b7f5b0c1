import { type Body, type Config, PROJECT, REGION } from "../../../support/index.ts";
import {
  ACCOUNT,
  IMAGE,
  inGlobal,
  inRegion,
  inZone,
  KMS_KEY,
  MANAGER_TAGS,
  RAW_KEY,
  WRAPPED_KEY,
} from "./surroundings.ts";

const KMS = { kms_key_self_link: KMS_KEY, kms_key_service_account: ACCOUNT };
const KEYS = { raw: { raw_key: RAW_KEY }, rsa: { rsa_encrypted_key: WRAPPED_KEY }, kms: KMS };

const BODIES: Record<string, Body> = {
  mould: {},
  "mould-prefixed": {
    name: null,
    name_prefix: "mould-",
    metadata: { "startup-script": "true" },
    service_account: { scopes: ["storage-ro"] },
  },
  "mould-full": {
    project: PROJECT,
    region: REGION,
    description: "Of the template",
    instance_description: "Of each VM",
    machine_type: "n1-standard-8",
    min_cpu_platform: "Intel Skylake",
    can_ip_forward: true,
    tags: ["web", "db"],
    labels: { team: "web" },
    metadata: { role: "web" },
    metadata_startup_script: "echo hello",
    resource_manager_tags: MANAGER_TAGS,
    resource_policies: [inRegion("resourcePolicies/office-hours")],
    key_revocation_action_type: "STOP",
    guest_accelerator: [{ type: "nvidia-tesla-t4", count: 1 }],
    service_account: { email: ACCOUNT, scopes: ["cloud-platform"] },
    shielded_instance_config: { enable_secure_boot: true, enable_vtpm: true, enable_integrity_monitoring: false },
    network_performance_config: { total_egress_bandwidth_tier: "TIER_1" },
    reservation_affinity: {
      type: "SPECIFIC_RESERVATION",
      specific_reservation: { key: "compute.googleapis.com/reservation-name", values: ["held"] },
    },
    advanced_machine_features: {
      enable_nested_virtualization: true,
      enable_uefi_networking: true,
      threads_per_core: 1,
      visible_core_count: 2,
      turbo_mode: "ALL_CORE_MAX",
      performance_monitoring_unit: "ENHANCED",
    },
    scheduling: {
      on_host_maintenance: "TERMINATE",
      availability_domain: 2,
      min_node_cpus: 2,
      node_affinities: [{ key: "pool", operator: "IN", values: ["a"] }],
      instance_termination_action: "STOP",
      termination_time: "2040-01-01T12:00:00Z",
      local_ssd_recovery_timeout: [{ seconds: 3600, nanos: 1 }],
    },
    timeouts: { create: "5m", delete: "5m" },
    disk: [
      {
        boot: true,
        auto_delete: false,
        source_image: inGlobal("images/base-1"),
        device_name: "root",
        disk_name: "root",
        disk_type: "hyperdisk-balanced",
        disk_size_gb: 50,
        provisioned_iops: 3000,
        provisioned_throughput: 140,
        architecture: "X86_64",
        guest_os_features: ["GVNIC"],
        labels: { tier: "boot" },
        resource_manager_tags: MANAGER_TAGS,
        resource_policies: [inRegion("resourcePolicies/nightly")],
        storage_pool: inZone("storagePools/pool"),
        disk_encryption_key: KMS,
      },
      { type: "SCRATCH", disk_type: "local-ssd", disk_size_gb: 375, interface: "NVME" },
      { source: "original", mode: "READ_ONLY", auto_delete: false },
      ...Object.entries(KEYS).flatMap(([name, key]) => [
        { source_image: name, source_image_encryption_key: key },
        { source_snapshot: inGlobal(`snapshots/${name}`), source_snapshot_encryption_key: key },
      ]),
    ],
    network_interface: [
      {
        subnetwork: "app",
        subnetwork_project: PROJECT,
        network_ip: "10.1.0.99",
        nic_type: "GVNIC",
        queue_count: 2,
        igmp_query: "IGMP_QUERY_V2",
        access_config: [{ nat_ip: "203.0.113.99", network_tier: "STANDARD" }],
        alias_ip_range: [{ ip_cidr_range: "/24", subnetwork_range_name: "pods" }],
      },
      { network_attachment: inRegion("networkAttachments/door") },
      { subnetwork: "outer", stack_type: "IPV4_IPV6", ipv6_access_config: [{ network_tier: "PREMIUM" }] },
      { subnetwork: "inner", stack_type: "IPV4_IPV6", ipv6_address: "fd20::1", internal_ipv6_prefix_length: 96 },
      { subnetwork: "tagged", vlan: 7 },
    ],
  },
  "mould-spot": {
    machine_type: "n2d-standard-2",
    confidential_instance_config: { enable_confidential_compute: true, confidential_instance_type: "SEV" },
    scheduling: {
      provisioning_model: "SPOT",
      preemptible: true,
      automatic_restart: false,
      instance_termination_action: "STOP",
      max_run_duration: { seconds: 600, nanos: 1 },
      on_instance_stop_action: { discard_local_ssd: true },
    },
  },
};

function templates(type: string, prefix: string, more: Body = {}): Config {
  const base = {
    machine_type: "e2-small",
    disk: [{ source_image: IMAGE }],
    network_interface: [{ network: "default" }],
  };
  return Object.fromEntries(
    Object.entries(BODIES).map(([name, body]) => [
      `${type}.${prefix}${name}`,
      { name: prefix + name, ...base, ...body, ...more },
    ]),
  );
}

export const TEMPLATES: Config = {
  ...templates("google_compute_instance_template", ""),
  ...templates("google_compute_region_instance_template", "local-", { deletion_policy: "DELETE" }),
};
