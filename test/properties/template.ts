// A change that reaches the API replaces a template, and that costs `live`.
import type { Body } from "../support/config.ts";
import { PROJECT, REGION } from "../support/index.ts";
import { FAMILY, template } from "../template/parts.ts";
import { type Row, spelt, type Table } from "./table.ts";
import { machineRows, otherRows, schedulingRows } from "./vm.ts";
import { networkRows } from "./vm-network.ts";
import {
  account,
  anyKmsKey,
  anyLink,
  controlRows,
  identityRows,
  kmsKey,
  project,
  rawKey,
  region,
  seedCompute,
  spellings,
  wrappedKey,
  zone,
} from "./world.ts";

const replacing = (field: string, values: Row["values"], more: Partial<Row> = {}): Row => ({
  field,
  values,
  level: "live",
  ...more,
});
const disk = (name: string, values: Row["values"], more?: Partial<Row>) => replacing(`disk[0].${name}`, values, more);
const second = (name: string, values: Row["values"], beside: Body = {}, more?: Partial<Row>) =>
  replacing(`disk[1].${name}`, values, { with: { disk: [{ source_image: FAMILY }, beside] }, ...more });
const nic = (name: string, values: Row["values"], beside: Body, more?: Partial<Row>) =>
  replacing(`network_interface[0].${name}`, values, { with: { network_interface: [beside] }, ...more });
const ranges = (...cidrs: string[]) => cidrs.map((ip_cidr_range) => ({ ip_cidr_range }));
const tags = [1, 2].map((n) => ({ "tagKeys/1": `tagValues/${n}` }));

const sourceKeys = [
  { raw_key: rawKey("r") },
  { rsa_encrypted_key: wrappedKey("w") },
  { kms_key_self_link: kmsKey("a"), kms_key_service_account: account("a") },
];

const diskRows: Row[] = [
  disk("source_image", [
    spelt(
      "debian-cloud/debian-12",
      "debian-12",
      "family/debian-12",
      FAMILY,
      `https://www.googleapis.com/compute/beta/${FAMILY}`,
    ),
    spelt("family/one", "one", "global/images/family/one", `${PROJECT}/one`),
    spelt("build-one", `${PROJECT}/build-one`, ...spellings(`${project}/global/images/build-one`).slice(1)),
    "family/one",
  ]),
  disk("boot", [spelt(true, null)], { removal: "keeps" }),
  disk("auto_delete", [true, false]),
  disk("device_name", ["one", "two"]),
  disk("disk_name", ["one", "two"]),
  disk("disk_size_gb", [20, 30]),
  disk("disk_type", [spelt(...spellings(`${zone}/diskTypes/pd-standard`), null), "pd-ssd"]),
  disk("interface", ["SCSI", spelt("NVME", "nvme")]),
  disk("architecture", ["X86_64", "ARM64"], { sent: "X86_64" }),
  disk("provisioned_iops", [3000, 4000]),
  disk("provisioned_throughput", [140, 200]),
  disk("guest_os_features", [spelt(["GVNIC", "UEFI_COMPATIBLE"], ["UEFI_COMPATIBLE", "GVNIC"]), ["GVNIC"]]),
  disk("labels", [{ a: "1", b: "2" }, { a: "1" }]),
  disk("resource_manager_tags", tags),
  disk("resource_policies", [
    spelt(...spellings(`${region}/resourcePolicies/backup-one`).map((one) => [one])),
    ["backup-two"],
  ]),
  disk("storage_pool", [anyLink(`${zone}/storagePools/one`), "zones/us-central1-b/storagePools/one", "two"]),
  disk(
    "disk_encryption_key",
    [{ kms_key_self_link: kmsKey("a") }, { kms_key_self_link: kmsKey("a"), kms_key_service_account: account("a") }],
    { alone: true },
  ),
  disk("disk_encryption_key.kms_key_self_link", [anyKmsKey("a"), kmsKey("b")]),
  disk("source_image_encryption_key", sourceKeys, { sent: rawKey("r") }),
  second("source_snapshot_encryption_key", sourceKeys, { source_snapshot: "one" }, { sent: rawKey("r") }),
  second("source_snapshot", [anyLink(`${project}/global/snapshots/one`), "two"]),
  second("source", [anyLink(`${zone}/disks/one`), `${region}/disks/one`, "two"]),
  second("mode", ["READ_WRITE", "READ_ONLY"], { source: "one" }),
  second("type", ["PERSISTENT", "SCRATCH"]),
];

const dual = { subnetwork: "inner", stack_type: "IPV4_IPV6" };

const interfaceRows: Row[] = [
  nic("network", [anyLink(`${project}/global/networks/default`), "auto"], {}),
  nic(
    "subnetwork",
    [anyLink(`${region}/subnetworks/app`), "db", `projects/host/regions/${REGION}/subnetworks/app`],
    {},
  ),
  nic("network_ip", ["10.128.0.50", spelt("internal-one", "10.128.0.101")], { network: "default" }),
  nic("access_config", [[], [{}], [{ nat_ip: "203.0.113.1" }], [{ network_tier: "STANDARD" }]], { network: "default" }),
  nic(
    "alias_ip_range",
    [
      spelt(ranges("10.1.9.0/24", "10.1.8.8"), ranges("10.1.8.8/32", "10.1.9.0/24")),
      ranges("/24", "10.1.8.8"),
      [{ ip_cidr_range: "/24", subnetwork_range_name: "pods" }],
    ],
    { subnetwork: "app" },
  ),
  nic("ipv6_address", ["fd20::1", "fd20::2"], dual),
  nic("internal_ipv6_prefix_length", [96, 112], dual),
  nic("ipv6_access_config", [[], [{ network_tier: "PREMIUM" }]], { ...dual, subnetwork: "outer" }),
];

const OWN_ROWS: Row[] = [
  ...diskRows,
  ...interfaceRows,
  replacing("name", ["first", "second"], { removal: "keeps" }),
  replacing("name_prefix", ["one-", `${"long".repeat(13)}-`], { with: { name: null }, removal: "keeps" }),
  replacing("instance_description", ["one", "two"]),
  replacing("resource_manager_tags", tags),
  replacing("scheduling.local_ssd_recovery_timeout", [[{ seconds: 3600, nanos: 0 }], [{ seconds: 7200 }]]),
  replacing(
    "shielded_instance_config",
    [
      null,
      { enable_secure_boot: false, enable_vtpm: false, enable_integrity_monitoring: false },
      { enable_secure_boot: true },
    ],
    { removal: "n/a" },
  ),
  replacing("project", [PROJECT, "other-project"], { removal: "keeps", alone: true }),
];

const ONLY_OF_A_VM =
  /^(hostname|erase_windows|params|instance_encryption_key|deletion_protection|desired_status|allow_stopping)|security_policy|access_config\[/;

/** What a VM and a template declare alike has the VM's values and spellings. */
const sharedRows = [...identityRows, ...machineRows, ...schedulingRows, ...networkRows, ...otherRows]
  .filter(({ field }) => !ONLY_OF_A_VM.test(field) && !OWN_ROWS.some((own) => own.field === field))
  .map(({ removal, ...row }): Row => ({ ...row, level: "live", ...(removal === "n/a" && { removal }) }));

const tableOf = (type: string, regionRow: Row): Table => ({
  type,
  base: template({ machine_type: "n2-standard-4" }),
  seed: seedCompute,
  harshness: (calls) => (calls.every(({ id }) => /instanceTemplates\./i.test(id)) ? "live" : "replace"),
  rows: [...OWN_ROWS, ...sharedRows, regionRow, ...controlRows("create", "delete")],
});

export const templateTable = tableOf(
  "google_compute_instance_template",
  replacing("region", [REGION, "us-east1"], { with: { network_interface: [{ subnetwork: "default" }] } }),
);

export const regionTemplateTable = tableOf(
  "google_compute_region_instance_template",
  replacing("region", [REGION, "us-east1"], { removal: "keeps", alone: true }),
);
