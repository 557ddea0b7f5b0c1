// An edit of each argument of a template, under the gentlest proactive policy.
import type { Level } from "../../../src/core/level.ts";
import type { Body } from "../../support/index.ts";
import {
  ACCOUNT,
  API,
  inGlobal,
  inRegion,
  inZone,
  KMS_KEY,
  MANAGER_TAGS,
  RAW_KEY,
  WRAPPED_KEY,
} from "../incumbent/configs/surroundings.ts";
import { BOOT, type Case, group, template } from "./parts.ts";

type Row = [field: string, level: Level, after: Body, before?: Body];

/** Rows for the arguments of one block, each of which is set in turn beside `base`. */
const within = (
  path: string,
  wrap: (block: Body) => Body,
  edits: Body,
  base: Body = {},
  level: Level = "replace",
): Row[] =>
  Object.entries(edits).map(([name, value]) => [path + name, level, wrap({ ...base, [name]: value }), wrap(base)]);

const top = (body: Body) => body;
const boot = (disk: Body) => ({ disk: [{ ...BOOT, ...disk }] });
const data = (disk: Body) => ({ disk: [BOOT, disk] });
const nic = (block: Body) => ({ network_interface: [block] });
const scheduling = (block: Body) => ({ scheduling: block });
const DEFAULT = { network: "default" };
const DUAL = { subnetwork: "inner", stack_type: "IPV4_IPV6" };
const STOPS = { instance_termination_action: "STOP" };
const SPOT = { provisioning_model: "SPOT", preemptible: true, automatic_restart: false };
const GPU = { machine_type: "n1-standard-4", scheduling: { on_host_maintenance: "TERMINATE" } };
const AMD = { ...GPU, machine_type: "n2d-standard-2" };
const FULL = {
  disk: [
    { ...BOOT, disk_type: "pd-ssd", disk_size_gb: 20, device_name: "root" },
    { disk_size_gb: 10, auto_delete: false },
  ],
  ...nic({ subnetwork: "app", access_config: [{}] }),
  scheduling: SPOT,
  service_account: { scopes: ["storage-ro"] },
  shielded_instance_config: { enable_secure_boot: true },
  tags: ["b", "a"],
};
const KEYS = {
  raw: { raw_key: RAW_KEY },
  rsa: { rsa_encrypted_key: WRAPPED_KEY },
  kms: { kms_key_self_link: KMS_KEY },
};

export const ROWS: Row[] = [
  ...within(
    "",
    top,
    { labels: { a: "1" }, tags: ["web"], metadata: { a: "" }, metadata_startup_script: "true" },
    {},
    "live",
  ),
  ["description", "live", { description: "Of the template" }],
  ["name_prefix", "live", { name_prefix: "other-" }],
  ["machine_type", "restart", { machine_type: "n2-standard-2" }],
  ...within("", top, {
    can_ip_forward: true,
    instance_description: "Of each VM",
    key_revocation_action_type: "STOP",
    min_cpu_platform: "Intel Cascade Lake",
    resource_manager_tags: MANAGER_TAGS,
    resource_policies: [inRegion("resourcePolicies/office-hours")],
    reservation_affinity: { type: "NO_RESERVATION" },
  }),
  ...within(
    "",
    top,
    { network_performance_config: { total_egress_bandwidth_tier: "TIER_1" } },
    { machine_type: "n2-standard-32", ...nic({ ...DEFAULT, nic_type: "GVNIC" }) },
  ),
  ...within("", top, { guest_accelerator: [{ type: "nvidia-tesla-t4", count: 1 }] }, GPU),
  ...within("", top, { confidential_instance_config: { enable_confidential_compute: true } }, AMD),
  ...within(
    "service_account.",
    (block) => ({ service_account: block }),
    { email: ACCOUNT, scopes: ["cloud-platform"] },
    { scopes: ["storage-ro"] },
  ),
  ...within(
    "shielded_instance_config.",
    (block) => ({ shielded_instance_config: block }),
    { enable_secure_boot: true, enable_vtpm: false, enable_integrity_monitoring: true },
    { enable_integrity_monitoring: false },
  ),
  ...within(
    "advanced_machine_features.",
    (block) => ({ advanced_machine_features: block }),
    {
      enable_nested_virtualization: true,
      enable_uefi_networking: true,
      threads_per_core: 1,
      visible_core_count: 1,
      performance_monitoring_unit: "ENHANCED",
    },
    { threads_per_core: 2 },
  ),
  [
    "advanced_machine_features.turbo_mode",
    "replace",
    { advanced_machine_features: { turbo_mode: "ALL_CORE_MAX" }, description: "new" },
  ],
  ...within(
    "scheduling.",
    scheduling,
    {
      automatic_restart: false,
      on_host_maintenance: "TERMINATE",
      availability_domain: 2,
      min_node_cpus: 2,
      node_affinities: [{ key: "pool", operator: "IN", values: ["a"] }],
      local_ssd_recovery_timeout: [{ seconds: 3600 }],
    },
    { automatic_restart: true },
  ),
  ...within("scheduling.", scheduling, { preemptible: true }, { automatic_restart: false }),
  ["scheduling.provisioning_model", "replace", scheduling(SPOT)],
  ...within("scheduling.", scheduling, { instance_termination_action: "DELETE" }, { ...SPOT, ...STOPS }),
  ["scheduling.termination_time", "replace", scheduling({ ...STOPS, termination_time: "2040-01-01T12:00:00Z" })],
  ...within(
    "scheduling.",
    scheduling,
    { max_run_duration: { seconds: 7200 }, on_instance_stop_action: { discard_local_ssd: true } },
    { ...STOPS, max_run_duration: { seconds: 3600 } },
  ),

  ...within("disk.", boot, {
    source_image: "debian-cloud/debian-11",
    architecture: "X86_64",
    auto_delete: false,
    device_name: "root",
    disk_name: "named",
    disk_size_gb: 30,
    disk_type: "pd-ssd",
    guest_os_features: ["GVNIC"],
    interface: "NVME",
    labels: { a: "1" },
    resource_manager_tags: MANAGER_TAGS,
    resource_policies: [inRegion("resourcePolicies/nightly")],
    disk_encryption_key: KEYS.kms,
  }),
  ...within(
    "disk.",
    data,
    { provisioned_iops: 4000, provisioned_throughput: 200, storage_pool: inZone("storagePools/pool") },
    { disk_type: "hyperdisk-balanced", disk_size_gb: 50 },
    "interrupt",
  ),
  ["disk.source", "live", data({ source: "original", mode: "READ_ONLY", auto_delete: false })],
  [
    "disk.mode",
    "interrupt",
    data({ source: "shared", mode: "READ_ONLY", auto_delete: false }),
    data({ source: "shared", auto_delete: false }),
  ],
  ["disk.source_snapshot", "live", data({ source_snapshot: inGlobal("snapshots/plain") })],
  ["disk.source_image_encryption_key", "live", data({ source_image: "raw", source_image_encryption_key: KEYS.raw })],
  [
    "disk.source_snapshot_encryption_key",
    "live",
    data({ source_snapshot: inGlobal("snapshots/kms"), source_snapshot_encryption_key: KEYS.kms }),
  ],
  ["disk.type", "replace", data({ type: "SCRATCH", disk_type: "local-ssd", disk_size_gb: 375 })],
  ["disk.boot", "live", { ...boot({ boot: true }), description: "new" }],
  ["disk, removed", "interrupt", {}, data({ disk_size_gb: 10 })],
  ["disk.disk_size_gb, removed beside a label", "replace", { labels: { a: "1" } }, boot({ disk_size_gb: 30 })],

  ...within(
    "network_interface.",
    nic,
    {
      network: "auto",
      network_ip: "10.128.15.200",
      nic_type: "GVNIC",
      queue_count: 2,
      access_config: [{}],
    },
    DEFAULT,
  ),
  [
    "network_interface.igmp_query",
    "replace",
    { ...nic({ ...DEFAULT, igmp_query: "IGMP_QUERY_V2" }), description: "new" },
  ],
  ["network_interface.subnetwork", "replace", nic({ subnetwork: "app" })],
  [
    "network_interface.subnetwork_project",
    "replace",
    nic({ subnetwork: "shared", subnetwork_project: "host-project" }),
    nic({ subnetwork: "shared" }),
  ],
  [
    "network_interface.network_attachment",
    "replace",
    { network_interface: [DEFAULT, { network_attachment: inRegion("networkAttachments/door") }] },
  ],
  ...within(
    "network_interface.",
    nic,
    { alias_ip_range: [{ ip_cidr_range: "/24", subnetwork_range_name: "pods" }] },
    { subnetwork: "app" },
  ),
  ...within("network_interface.", nic, { stack_type: "IPV4_IPV6" }, { subnetwork: "inner" }),
  ...within("network_interface.", nic, { ipv6_address: "fd20::1", internal_ipv6_prefix_length: 96 }, DUAL),
  ...within(
    "network_interface.",
    nic,
    { ipv6_access_config: [{ network_tier: "PREMIUM" }] },
    { ...DUAL, subnetwork: "outer" },
  ),
  ["network_interface.vlan", "live", { network_interface: [DEFAULT, { subnetwork: "tagged", vlan: 7 }] }],
  [
    "network_interface.vlan, removed",
    "interrupt",
    {},
    { network_interface: [DEFAULT, { subnetwork: "tagged", vlan: 7 }] },
  ],

  ["a label, beside values that state spells otherwise", "live", { ...FULL, labels: { a: "1" } }, FULL],
  [
    "a label, beside links for names",
    "live",
    {
      ...boot({ source_image: "projects/debian-cloud/global/images/family/debian-12" }),
      ...nic({ network: API + inGlobal("networks/default") }),
      labels: { a: "1" },
    },
  ],
];

/** The emulator compares no resource manager tags, and drops an architecture that is sent as hashicorp/google sends it. */
const UNKEPT = ["resource_manager_tags", "disk.architecture"];

export const PROPERTIES: [string, Case][] = ROWS.map(([field, level, after, before]) => [
  field,
  {
    before: (name) => ({ ...template(name, before), ...group(name) }),
    after: (name) => ({ ...template(name, after), ...group(name) }),
    level,
    mayBeSpared: UNKEPT.includes(field),
  },
]);
