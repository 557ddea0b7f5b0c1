import { vm } from "../scenarios/parts.ts";
import type { Body } from "../support/config.ts";
import { type Row, spelt, type Table } from "./table.ts";
import { diskRows } from "./vm-disks.ts";
import { networkRows } from "./vm-network.ts";
import { safeguardRows } from "./vm-safeguards.ts";
import {
  account,
  anyKmsKey,
  anyLink,
  computeHarshness,
  controlRows,
  identityRows,
  kmsKey,
  region,
  seedCompute,
  spellings,
  zone,
  zoneRow,
} from "./world.ts";

const scope = (name: string) => `https://www.googleapis.com/auth/${name}`;
const terminating: Body = { machine_type: "n1-standard-2", scheduling: { on_host_maintenance: "TERMINATE" } };
const features = (name: string, values: Row["values"], level: Row["level"] = "restart"): Row => ({
  field: `advanced_machine_features.${name}`,
  values,
  level,
});
const reservation = (name: string) => ({
  type: "SPECIFIC_RESERVATION",
  specific_reservation: { key: "compute.googleapis.com/reservation-name", values: [name] },
});
const gpus = (type: string, count: number) =>
  spelt(...spellings(`${zone}/acceleratorTypes/${type}`).map((spelling) => [{ type: spelling, count }]));

export const machineRows: Row[] = [
  {
    field: "machine_type",
    values: [
      spelt("n2-custom-4-16384", ...spellings(`${zone}/machineTypes/n2-standard-4`)),
      "n2-custom-4-12288",
      "n2-standard-8",
    ],
    level: "restart",
    removal: "n/a",
  },
  {
    field: "min_cpu_platform",
    values: [spelt("Automatic", "AUTOMATIC"), "Intel Cascade Lake", "Intel Ice Lake"],
    level: "restart",
  },
  {
    field: "guest_accelerator",
    with: terminating,
    values: [gpus("nvidia-tesla-t4", 1), gpus("nvidia-tesla-t4", 0), gpus("nvidia-tesla-t4", 2)],
    level: "restart",
  },
  { field: "enable_display", values: [false, true], level: "restart" },
  {
    field: "shielded_instance_config",
    values: [{ enable_secure_boot: true }, { enable_vtpm: false, enable_integrity_monitoring: false }],
    level: "restart",
  },
  features("enable_nested_virtualization", [false, true]),
  features("threads_per_core", [2, 1]),
  features("visible_core_count", [2, 1]),
  { ...features("turbo_mode", ["", spelt("ALL_CORE_MAX", "all_core_max")]), with: { machine_type: "c4-standard-4" } },
  { ...features("performance_monitoring_unit", ["STANDARD", "ENHANCED"]), with: { machine_type: "c4-standard-4" } },
  features("enable_uefi_networking", [false, true], "replace"),
  {
    field: "confidential_instance_config",
    with: { ...terminating, machine_type: "n2d-standard-2", min_cpu_platform: "AMD Milan" },
    values: [{ enable_confidential_compute: true }, { confidential_instance_type: "SEV_SNP" }],
    level: "replace",
  },
  {
    field: "network_performance_config",
    with: { machine_type: "n2-standard-32", network_interface: [{ network: "default", nic_type: "GVNIC" }] },
    values: [spelt({ total_egress_bandwidth_tier: "DEFAULT" }, null), { total_egress_bandwidth_tier: "TIER_1" }],
    level: "restart",
  },
  {
    field: "reservation_affinity",
    values: [
      spelt({ type: "ANY_RESERVATION" }, null),
      { type: "NO_RESERVATION" },
      reservation("one"),
      reservation("two"),
    ],
    level: ["restart", "replace", "replace"],
    removal: "n/a",
    alone: true,
  },
];

const limited = { scheduling: { instance_termination_action: "STOP" } };
const affinity = (...values: string[]) => [{ key: "pool", operator: "IN", values }];

export const schedulingRows: Row[] = [
  { field: "scheduling.automatic_restart", values: [true, false], level: "live" },
  { field: "scheduling.on_host_maintenance", values: ["MIGRATE", spelt("TERMINATE", "terminate")], level: "live" },
  { field: "scheduling.provisioning_model", values: ["SPOT", "STANDARD", "SPOT"], level: "restart", alone: true },
  { field: "scheduling.preemptible", values: [true, false, true], level: "restart", alone: true },
  {
    field: "scheduling.instance_termination_action",
    with: { scheduling: { provisioning_model: "SPOT" } },
    values: ["STOP", "DELETE"],
    level: "live",
  },
  {
    field: "scheduling.max_run_duration",
    with: limited,
    values: [{ seconds: 600 }, { seconds: 900, nanos: 5 }],
    level: "restart",
    removal: "n/a",
  },
  {
    field: "scheduling.termination_time",
    with: limited,
    values: [spelt("2040-01-01T12:00:00Z", "2040-01-01T04:00:00-08:00"), "2041-01-01T12:00:00Z"],
    level: "restart",
    removal: "n/a",
  },
  {
    field: "scheduling.on_instance_stop_action",
    with: { scheduling: { ...limited.scheduling, max_run_duration: { seconds: 600 } } },
    values: [{ discard_local_ssd: false }, { discard_local_ssd: true }],
    level: "restart",
  },
  {
    field: "scheduling.local_ssd_recovery_timeout",
    values: [{ seconds: 3600, nanos: 0 }, { seconds: 7200 }],
    level: "restart",
  },
  {
    field: "scheduling.node_affinities",
    values: [spelt(affinity("a", "b"), affinity("b", "a")), affinity("c")],
    level: "restart",
  },
  {
    field: "scheduling.min_node_cpus",
    with: { scheduling: { node_affinities: affinity("a") } },
    values: [2, 4],
    level: "restart",
  },
  { field: "scheduling.availability_domain", values: [1, 2], level: "live" },
  { field: "scheduling.host_error_timeout_seconds", values: [90, 330], level: "live" },
  { field: "scheduling.skip_guest_os_shutdown", values: [false, true], level: "live" },
  { field: "scheduling.maintenance_interval", values: ["PERIODIC", "RECURRENT"], level: "restart" },
  {
    field: "scheduling.graceful_shutdown",
    values: [
      { enabled: false },
      { enabled: true },
      { enabled: true, max_duration: { seconds: 60, nanos: 0 } },
      { enabled: true, max_duration: { seconds: 3600 } },
    ],
    level: "live",
  },
  {
    field: "scheduling.preemption_notice_duration",
    with: { scheduling: { provisioning_model: "SPOT" } },
    values: [{ seconds: 120, nanos: 0 }, { seconds: 60 }],
    level: "restart",
  },
  {
    field: "scheduling",
    values: [{ automatic_restart: true }, { automatic_restart: false, on_host_maintenance: "TERMINATE" }],
    level: "live",
    alone: true,
  },
];

export const otherRows: Row[] = [
  { field: "description", values: ["one", "two"], level: "live" },
  { field: "hostname", values: ["a.example.com", "b.example.com"], level: "replace" },
  { field: "can_ip_forward", values: [false, true], level: "live" },
  { field: "tags", values: [spelt(["a", "b"], ["b", "a"]), ["b", "c"]], level: "live" },
  {
    field: "metadata",
    values: [
      { a: "1", "ssh-keys": "me:key" },
      { a: "", b: "2", "ssh-keys": "you:key" },
    ],
    level: "live",
  },
  {
    field: "partner_metadata",
    values: [
      spelt(
        { "a.example.com": '{"entries":{"x":{"deep":[],"gone":1},"y":"<"}}' },
        { "a.example.com": '{ "entries": { "y": "\\u003c", "x": { "gone": 1.0, "deep": [] } } }' },
      ),
      { "a.example.com": '{"entries":{"x":{"deep":[0]}}}', "b.example.com": '{"entries":{"z":false}}' },
      { "b.example.com": '{"entries":{"z":true}}' },
    ],
    level: "live",
  },
  {
    field: "workload_identity_config",
    values: [{ identity: "pool/ns/one" }, { identity: "pool/ns/two", identity_certificate_enabled: true }],
    level: "restart",
  },
  { field: "erase_windows_vss_signature", values: [true, false], level: "none", removal: "keeps", alone: true },
  { field: "metadata_startup_script", values: ["echo 1", "echo 2"], level: "replace" },
  {
    field: "service_account",
    values: [
      spelt({ scopes: ["cloud-platform"] }, { email: "default", scopes: [scope("cloud-platform")] }),
      { email: account("app"), scopes: ["cloud-platform"] },
      spelt(
        { email: account("app"), scopes: ["storage-ro", "trace"] },
        { email: account("App"), scopes: [scope("trace.append"), "storage-ro"] },
      ),
    ],
    level: "restart",
  },
  {
    field: "resource_policies",
    values: ["one", "two"].map((name) =>
      spelt(...anyLink(`${region}/resourcePolicies/hours-${name}`).all.map((policy) => [policy])),
    ),
    level: "live",
  },
  {
    field: "params.resource_manager_tags",
    values: [{ "tagKeys/1": "tagValues/1" }, { "tagKeys/1": "tagValues/2" }],
    level: "live",
    sent: "tagValues/1",
  },
  {
    field: "instance_encryption_key.kms_key_self_link",
    values: [anyKmsKey("a"), kmsKey("b")],
    level: "replace",
    alone: true,
  },
  {
    field: "instance_encryption_key",
    values: ["a", "b"].map((name) => ({ kms_key_self_link: kmsKey("a"), kms_key_service_account: account(name) })),
    level: "replace",
    sent: account("a"),
    alone: true,
  },
  { field: "key_revocation_action_type", values: [spelt("NONE", ""), "STOP"], level: "replace" },
  { field: "deletion_protection", values: [false, true], level: "live", alone: true },
  {
    field: "desired_status",
    values: ["TERMINATED", "RUNNING", "SUSPENDED", "RUNNING", "TERMINATED"],
    level: ["live", "restart", "live", "restart"],
  },
  { field: "allow_stopping_for_update", values: [false, true], level: "state", alone: true },
];

export const vmTable: Table = {
  type: "google_compute_instance",
  base: vm("web", { machine_type: "n2-standard-4", allow_stopping_for_update: true }),
  seed: seedCompute,
  harshness: computeHarshness,
  rows: [
    ...identityRows,
    zoneRow,
    ...machineRows,
    ...schedulingRows,
    ...diskRows,
    ...networkRows,
    ...otherRows,
    ...safeguardRows,
    ...controlRows("create", "update", "delete"),
  ],
};
