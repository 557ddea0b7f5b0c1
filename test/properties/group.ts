// The groups have no VMs, except in the rows of their sizes. test/group/agreement.test.ts holds the levels of rolls.
import type { Level } from "../../src/core/level.ts";
import type { Call, Emulator } from "../../src/emulator/index.ts";
import { group, on, seedTemplates, templateAt } from "../group/parts.ts";
import { type Body, PROJECT, REGION } from "../support/index.ts";
import { type Row, spelt, type Table } from "./table.ts";
import {
  account,
  anyLink,
  controlRows,
  kmsKey,
  project,
  rawKey,
  region,
  seedCompute,
  spellings,
  wrappedKey,
  zoneRow,
} from "./world.ts";

const live = (field: string, values: Row["values"], rest: Partial<Row> = {}): Row => ({
  field,
  values,
  level: "live",
  ...rest,
});
const size = (field: string): Row =>
  live(field, [0, 2, 1], { level: ["live", "interrupt"], removal: "keeps", alone: true });
const LAZY = { type: "OPPORTUNISTIC", minimal_action: "RESTART" };
const KEPT = "ON_PERMANENT_INSTANCE_DELETION";

function policyRows(zones: number, extra: Body): Row[] {
  const policy = (name: string, values: Row["values"], beside: Body = {}, rest: Partial<Row> = {}) =>
    live(`update_policy.${name}`, values, {
      ...rest,
      with: {
        update_policy: { ...LAZY, max_surge_fixed: zones, max_unavailable_fixed: zones, ...beside },
        ...rest.with,
      },
    });
  const percent = (limit: string) =>
    policy(`${limit}_percent`, [20, 50], { [`${limit}_fixed`]: undefined }, { with: extra });
  return [
    policy("type", [spelt("OPPORTUNISTIC", "opportunistic"), "PROACTIVE"], {}, { removal: "n/a" }),
    policy("minimal_action", ["NONE", "REPLACE"], {}, { removal: "n/a" }),
    policy("most_disruptive_allowed_action", ["REPLACE", "RESTART"]),
    policy("replacement_method", [spelt("SUBSTITUTE", ""), "RECREATE"], { max_surge_fixed: undefined }),
    policy("max_surge_fixed", [5, 0, 4], {}, { removal: "keeps" }),
    policy("max_unavailable_fixed", [5, 0, 4], {}, { removal: "keeps" }),
    percent("max_surge"),
    percent("max_unavailable"),
    policy("min_ready_sec", [10, 20]),
    live("update_policy", [LAZY, { ...LAZY, type: "PROACTIVE", max_surge_fixed: 4, max_unavailable_fixed: 5 }]),
  ];
}

function statefulRows(beside: Body): Row[] {
  const rows = (field: string, rule: Body) =>
    live(field, [spelt([rule], [{ ...rule, delete_rule: "NEVER" }]), [{ ...rule, delete_rule: KEPT }]], {
      with: beside,
    });
  return [
    rows("stateful_disk", { device_name: "persistent-disk-0" }),
    rows("stateful_internal_ip", { interface_name: "nic0" }),
    rows("stateful_external_ip", { interface_name: "nic0" }),
  ];
}

const canary = (target_size: Body) => [on("one"), on("noted", { name: "canary", target_size })];
const SHARED: Row[] = [
  { field: "name", values: ["first", "second"], level: "replace", removal: "n/a" },
  { field: "base_instance_name", values: ["web", "db-###"], level: "replace", removal: "n/a" },
  {
    field: "project",
    values: [PROJECT, "other-project"],
    level: "replace",
    removal: "keeps",
    with: { version: [on("one")] },
  },
  live("description", ["one", "two"]),
  live("version[0].instance_template", [anyLink(templateAt("one")), anyLink(templateAt("larger"))], { removal: "n/a" }),
  live("version[0].name", ["blue", "green"]),
  live(
    "version",
    [
      spelt([on("one")], [on("one", { target_size: {} })]),
      spelt(canary({ fixed: 0 }), canary({ percent: 0 })),
      [on("one", { target_size: { fixed: 0 } }), on("noted", { name: "canary" })],
      canary({ fixed: 2 }),
      spelt(canary({ percent: 30 }), canary({ percent: 30, fixed: 0 })),
      canary({ fixed: 1 }),
    ],
    { removal: "n/a", alone: true },
  ),
  size("target_size"),
  size("target_stopped_size"),
  size("target_suspended_size"),
  {
    field: "target_size_policy",
    values: [[{ mode: "INDIVIDUAL" }], [{ mode: "BULK" }]],
    level: "replace",
    removal: "keeps",
  },
  live("standby_policy", [
    { mode: "MANUAL", initial_delay_sec: 30 },
    { mode: "SCALE_OUT_POOL" },
    { initial_delay_sec: 5 },
  ]),
  live("all_instances_config", [
    { labels: { a: "1", b: "2" } },
    { labels: { a: "2" }, metadata: { constructor: "x" } },
  ]),
  live("auto_healing_policies", [
    spelt(
      ...spellings(`${project}/global/healthChecks/web`).map((health_check) => ({
        health_check,
        initial_delay_sec: 30,
      })),
    ),
    { health_check: "web", initial_delay_sec: 0 },
  ]),
  live("instance_lifecycle_policy.default_action_on_failure", [spelt("REPAIR", "repair"), "DO_NOTHING"]),
  live("instance_lifecycle_policy.on_failed_health_check", ["REPAIR", "DO_NOTHING"]),
  live("instance_lifecycle_policy.force_update_on_repair", ["NO", "YES"]),
  live("instance_lifecycle_policy.on_repair.allow_changing_zone", ["NO", "YES"], { removal: { to: "NO" } }),
  live("named_port", [
    [{ name: "http", port: 80 }],
    [
      { name: "http", port: 8080 },
      { name: "http", port: 80 },
    ],
  ]),
  live(
    "target_pools",
    ["a", "b"].map((name) => spelt(...spellings(`${region}/targetPools/${name}`).map((link) => [link]))),
  ),
  live(
    "resource_policies.workload_policy",
    ["hours-one", "hours-two"].map((name) => anyLink(`${region}/resourcePolicies/${name}`)),
    { alone: true },
  ),
  live("list_managed_instances_results", ["PAGELESS", "PAGINATED"]),
  {
    field: "params.resource_manager_tags",
    values: [{ "tagKeys/1": "tagValues/2" }, { "tagKeys/1": "tagValues/3" }],
    level: "replace",
    sent: "tagValues/2",
  },
  { field: "wait_for_instances", values: [false, true], level: "state" },
  { field: "wait_for_instances_status", values: ["STABLE", "UPDATED"], level: "state" },
  ...controlRows("create", "update", "delete"),
];

const selecting = (...instance_selections: Body[]) => ({ instance_selections });
const SMALL = { name: "small", machine_types: ["e2-small", "e2-medium"] };
const withDisks = (...disks: Body[]) => selecting({ ...SMALL, disks });
const pair = (key: string, value: string) => [{ key, value }];
const KEYS = [
  { raw_key: rawKey("r") },
  { rsa_encrypted_key: wrappedKey("w") },
  { kms_key_self_link: kmsKey("a"), kms_key_service_account: account("keys") },
];
const BOOT = { boot: true, source_image: "debian-cloud/debian-12" };

const REGIONAL: Row[] = [
  { field: "region", values: [REGION, "us-east1"], level: "replace", removal: "keeps", alone: true },
  {
    field: "distribution_policy_zones",
    values: [spelt([`${REGION}-a`, `${REGION}-b`], [`zones/${REGION}-b`, `${REGION}-a`]), [`${REGION}-c`]],
    level: "replace",
    removal: "keeps",
    alone: true,
  },
  live("distribution_policy_target_shape", ["EVEN", "ANY", "BALANCED"], { removal: "keeps", alone: true }),
  live("update_policy.instance_redistribution_type", [spelt("PROACTIVE", ""), "NONE"], {
    with: { update_policy: LAZY },
  }),
  live("instance_flexibility_policy", [
    selecting(
      { ...SMALL, rank: 2 },
      { name: "large", machine_types: ["n2-standard-8"], min_cpu_platform: "Intel Ice Lake" },
    ),
    spelt(selecting(SMALL), selecting({ ...SMALL, rank: 0, machine_types: ["e2-medium", "e2-small"] })),
    withDisks(
      {
        ...BOOT,
        auto_delete: false,
        device_name: "root",
        disk_name: "root",
        disk_type: "hyperdisk-balanced",
        disk_size_gb: 20,
        provisioned_iops: 3000,
        provisioned_throughput: 140,
        architecture: "X86_64",
        guest_os_features: ["GVNIC"],
        labels: pair("tier", "web"),
        resource_policies: ["backup-one"],
      },
      { source: "one", mode: "READ_ONLY" },
      { type: "SCRATCH", disk_type: "local-ssd", disk_size_gb: 375, interface: "NVME" },
    ),
    spelt(withDisks(BOOT), withDisks({ ...BOOT, type: "PERSISTENT", mode: "READ_WRITE", source_image: "debian-12" })),
  ]),
  live(
    "instance_flexibility_policy.instance_selections",
    KEYS.map((key) => [
      {
        ...SMALL,
        disks: [
          { ...BOOT, source_image_encryption_key: key, resource_manager_tags: pair("tagKeys/1", "tagValues/2") },
          { source_snapshot: "one", source_snapshot_encryption_key: key, disk_encryption_key: key },
        ],
      },
    ]),
    { alone: true },
  ),
];

function seed(emulator: Emulator): void {
  seedCompute(emulator);
  for (const owner of [PROJECT, "other-project"]) seedTemplates(emulator, owner);
}

const SIZES = {
  targetSize: "target_size",
  targetStoppedSize: "target_stopped_size",
  targetSuspendedSize: "target_suspended_size",
};

function harshness(calls: Call[], before): Level {
  if (calls.some(({ name }) => name === "delete")) return "replace";
  const shrinks = ({ body }) => Object.entries(SIZES).some(([sent, held]) => body?.[sent] < before?.[held]);
  return calls.some(shrinks) ? "interrupt" : "live";
}

const tableOf = (type: string, rows: Row[]): Table => ({
  type,
  base: group({ target_size: 0 }),
  seed,
  harshness,
  rows,
});

export const groupTable = tableOf("google_compute_instance_group_manager", [
  ...SHARED,
  ...policyRows(1, {}),
  ...statefulRows({}),
  zoneRow,
]);

export const regionGroupTable = tableOf("google_compute_region_instance_group_manager", [
  ...SHARED,
  ...policyRows(3, { target_size: 10 }),
  ...statefulRows({ update_policy: { ...LAZY, instance_redistribution_type: "NONE" } }),
  ...REGIONAL,
]);
