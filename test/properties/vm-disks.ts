import type { Body } from "../support/config.ts";
import { type Row, spelt } from "./table.ts";
import {
  account,
  anyKmsKey,
  anyLink,
  imageValues,
  kmsKey,
  project,
  rawKey,
  region,
  spellings,
  wrappedKey,
  zone,
} from "./world.ts";

const params = (name: string, row: Omit<Row, "field">): Row => ({
  field: `boot_disk.initialize_params.${name}`,
  ...row,
});
const bootWith = (initialize: Body, rest: Body = {}): Body => ({
  boot_disk: { initialize_params: { image: "debian-cloud/debian-12", ...initialize }, ...rest },
});
const hyperdisk = (rest?: Body): Body => ({
  machine_type: "c3-standard-4",
  ...bootWith({ type: "hyperdisk-balanced", size: 100 }, rest),
});
const fixed = { level: "replace", removal: "keeps", alone: true } as const;

function sourceKeyRows(source: "image" | "snapshot"): Row[] {
  const keys = {
    raw: { raw_key: rawKey("r") },
    wrapped: { rsa_encrypted_key: wrappedKey("w") },
    kms: { kms_key_self_link: kmsKey("a"), kms_key_service_account: account("a") },
  };
  return Object.entries(keys).map(([form, key]) =>
    params(`source_${source}_encryption_key`, {
      with: { boot_disk: { initialize_params: { [source]: `locked-${form}` } } },
      values: [key],
      sent: Object.values(key).at(-1),
      level: "none",
      removal: "keeps",
    }),
  );
}

const attach = (...names: string[]) => names.map((source) => ({ source }));

export const diskRows: Row[] = [
  params("image", { values: imageValues, level: "replace", removal: "n/a" }),
  params("snapshot", {
    with: { boot_disk: { initialize_params: { size: 20 } } },
    values: [anyLink(`${project}/global/snapshots/one`), "two"],
    ...fixed,
  }),
  params("size", { values: [20, 30], level: "live", removal: "keeps", alone: true }),
  params("type", { values: [anyLink(`${zone}/diskTypes/pd-ssd`), "pd-balanced"], ...fixed }),
  params("labels", { values: [{ a: "1" }, { b: "2" }], level: "live" }),
  params("resource_policies", {
    values: ["one", "two"].map((name) =>
      spelt(...spellings(`${region}/resourcePolicies/backup-${name}`).map((policy) => [policy])),
    ),
    level: "live",
  }),
  params("provisioned_iops", { with: hyperdisk(), values: [3000, 4000], level: "live", removal: "keeps" }),
  params("provisioned_throughput", { with: hyperdisk(), values: [150, 200], level: "live", removal: "keeps" }),
  params("architecture", { values: [spelt("X86_64", "x86_64")], ...fixed }),
  params("enable_confidential_compute", {
    with: hyperdisk({ kms_key_self_link: kmsKey("a") }),
    values: [false, true],
    level: "replace",
  }),
  params("storage_pool", { with: hyperdisk(), values: [anyLink(`${zone}/storagePools/one`), "two"], level: "replace" }),
  params("replica_zones", {
    with: bootWith({ type: "pd-balanced" }),
    values: [
      spelt(["us-central1-a", "us-central1-b"], [`${project}/zones/us-central1-b`, zone]),
      ["us-central1-a", "us-central1-c"],
    ],
    level: "replace",
  }),
  params("resource_manager_tags", {
    values: [{ "tagKeys/1": "tagValues/1" }, { "tagKeys/1": "tagValues/2" }],
    sent: "tagValues/1",
    ...fixed,
    level: "none",
  }),
  ...sourceKeyRows("image"),
  ...sourceKeyRows("snapshot"),

  {
    field: "boot_disk.source",
    with: { boot_disk: { auto_delete: false } },
    values: [anyLink(`${zone}/disks/boot-one`), "boot-two"],
    ...fixed,
  },
  { field: "boot_disk.auto_delete", values: [true, false], level: "live", alone: true },
  { field: "boot_disk.device_name", values: ["root", "system"], level: "restart", removal: "keeps" },
  {
    field: "boot_disk.mode",
    with: { boot_disk: { source: "boot-one", auto_delete: false } },
    values: ["READ_WRITE", "READ_ONLY"],
    level: "replace",
  },
  { field: "boot_disk.interface", values: ["SCSI", "NVME"], level: "replace", alone: true },
  { field: "boot_disk.guest_os_features", values: [["MULTI_IP_SUBNET"], ["MULTI_IP_SUBNET", "WINDOWS"]], ...fixed },
  {
    field: "boot_disk.force_attach",
    with: bootWith({ type: "pd-balanced", replica_zones: ["us-central1-a", "us-central1-b"] }),
    values: [true, false],
    sent: "forceAttach",
    ...fixed,
    level: "none",
  },
  { field: "boot_disk.disk_encryption_key_raw", values: [rawKey("a"), rawKey("b")], level: "replace", alone: true },
  {
    field: "boot_disk.disk_encryption_key_rsa",
    values: [wrappedKey("a"), wrappedKey("b")],
    level: "replace",
    sent: wrappedKey("a"),
    alone: true,
  },
  { field: "boot_disk.kms_key_self_link", values: [anyKmsKey("a"), kmsKey("b")], ...fixed, level: "live" },
  {
    field: "boot_disk.disk_encryption_service_account",
    with: bootWith({}, { kms_key_self_link: kmsKey("a") }),
    values: [account("a"), account("b")],
    sent: account("a"),
    level: "replace",
    removal: "keeps",
  },

  {
    field: "scratch_disk",
    values: [
      [{ interface: "SCSI" }],
      spelt([{ interface: "NVME", device_name: "fast" }], [{ interface: "NVME", size: 375 }]),
    ],
    level: "replace",
    alone: true,
  },
  {
    field: "attached_disk",
    values: [
      spelt(...spellings(`${zone}/disks/one`).map((source) => attach(source))),
      spelt(attach("two", "one"), attach("one", "two")),
      [{ source: "one", mode: "READ_ONLY" }, { source: "two" }],
      [{ source: "one", mode: "READ_ONLY", device_name: "data" }, { source: "two" }],
      attach("two"),
    ],
    level: ["live", "interrupt", "interrupt", "interrupt"],
  },
  {
    field: "attached_disk",
    values: [
      [{ source: "locked-raw", disk_encryption_key_raw: rawKey("r"), force_attach: false }],
      [{ source: "locked-wrapped", disk_encryption_key_rsa: wrappedKey("w") }],
      [{ source: "locked-kms", kms_key_self_link: kmsKey("a"), disk_encryption_service_account: account("a") }],
    ],
    level: "interrupt",
  },
];
