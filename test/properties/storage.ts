import type { Body } from "../support/config.ts";
import { PROJECT, REGION, ZONE } from "../support/index.ts";
import { creationRows, snapshotRow, writeOnlyKeyRows } from "./disk-rows.ts";
import { type Row, spelt, type Table } from "./table.ts";
import {
  account,
  anyKmsKey,
  anyLink,
  computeHarshness,
  controlRows,
  identityRows,
  imageValues,
  kmsKey,
  project,
  rawKey,
  region,
  seedCompute,
  spellings,
  wrappedKey,
  zone,
  zoneRow,
} from "./world.ts";

const world = { seed: seedCompute, harshness: computeHarshness };
const fixed = { level: "replace", removal: "keeps", alone: true } as const;
const hyperdisk: Body = { type: "hyperdisk-balanced", size: 100 };
const licence = (name: string) => `projects/vm-options/global/licenses/${name}`;

const sourceKeyRows = (source: "image" | "snapshot"): Row[] =>
  Object.entries({
    raw: { raw_key: rawKey("r") },
    kms: { kms_key_self_link: kmsKey("a"), kms_key_service_account: account("a") },
  }).map(([form, key]) => ({
    field: `source_${source}_encryption_key`,
    with: { [source]: `locked-${form}` },
    values: [key],
    sent: Object.values(key).at(-1),
    level: "none",
    removal: "keeps",
  }));

export const diskTable: Table = {
  ...world,
  type: "google_compute_disk",
  base: { name: "data" },
  rows: [
    ...identityRows,
    zoneRow,
    { field: "description", values: ["one", "two"], level: "replace" },
    { field: "type", values: [anyLink(`${zone}/diskTypes/pd-ssd`), "pd-balanced"], level: "replace" },
    { field: "size", values: [20, 30, 25], level: ["live", "replace"], removal: "keeps" },
    { field: "image", values: imageValues, ...fixed },
    { field: "snapshot", values: [anyLink(`${project}/global/snapshots/one`), "two"], ...fixed },
    { field: "source_disk", values: [anyLink(`${zone}/disks/one`), "two"], ...fixed },
    { field: "source_instant_snapshot", values: [anyLink(`${zone}/instantSnapshots/one`), "two"], ...fixed },
    { field: "source_storage_object", values: ["gs://images/a.vmdk", "gs://images/b.vmdk"], sent: "a.vmdk", ...fixed },
    { field: "provisioned_iops", with: hyperdisk, values: [3000, 4000], level: "live", removal: "keeps" },
    { field: "provisioned_throughput", with: hyperdisk, values: [150, 200], level: "live", removal: "keeps" },
    { field: "access_mode", with: hyperdisk, values: ["READ_WRITE_SINGLE", "READ_WRITE_MANY"], level: "live" },
    { field: "physical_block_size_bytes", values: [4096, 16384], ...fixed },
    { field: "architecture", values: ["X86_64", "ARM64"], level: "replace", alone: true },
    {
      field: "enable_confidential_compute",
      with: { ...hyperdisk, disk_encryption_key: { kms_key_self_link: kmsKey("a") } },
      values: [false, true],
      ...fixed,
    },
    { field: "storage_pool", with: hyperdisk, values: [anyLink(`${zone}/storagePools/one`), "two"], level: "replace" },
    {
      field: "resource_policies",
      values: [
        spelt(...spellings(`${region}/resourcePolicies/backup-one`).map((policy) => [policy])),
        spelt(["backup-one", "backup-two"], ["backup-two", "backup-one"]),
        ["backup-two"],
      ],
      level: "live",
    },
    { field: "multi_writer", with: { type: "pd-ssd" }, values: [true, false, true], ...fixed },
    ...creationRows,
    snapshotRow,
    {
      field: "licenses",
      values: [
        spelt([licence("enable-vmx")], [`https://www.googleapis.com/compute/v1/${licence("enable-vmx")}`]),
        [licence("other")],
      ],
      ...fixed,
    },
    {
      field: "guest_os_features",
      with: { image: "debian-cloud/debian-12" },
      values: [[{ type: "MULTI_IP_SUBNET" }], [{ type: "WINDOWS" }]],
      ...fixed,
    },
    {
      field: "async_primary_disk.disk",
      with: { zone: "us-east1-b", size: 10 },
      values: [`${zone}/disks/one`, `${zone}/disks/two`],
      level: "replace",
      removal: "n/a",
    },
    { field: "disk_encryption_key.raw_key", values: [rawKey("a"), rawKey("b")], level: "replace", alone: true },
    {
      field: "disk_encryption_key.rsa_encrypted_key",
      values: [wrappedKey("a"), wrappedKey("b")],
      sent: wrappedKey("a"),
      level: "replace",
      alone: true,
    },
    {
      field: "disk_encryption_key.kms_key_self_link",
      values: [anyKmsKey("a"), kmsKey("b")],
      level: "live",
      alone: true,
    },
    {
      field: "disk_encryption_key.kms_key_service_account",
      with: { disk_encryption_key: { kms_key_self_link: kmsKey("a") } },
      values: [account("a"), account("b")],
      sent: account("a"),
      level: "replace",
    },
    ...writeOnlyKeyRows,
    ...sourceKeyRows("image"),
    ...sourceKeyRows("snapshot"),
    {
      field: "params.resource_manager_tags",
      values: [{ "tagKeys/1": "tagValues/1" }, { "tagKeys/1": "tagValues/2" }],
      sent: "tagValues/1",
      ...fixed,
      level: "none",
    },
    { field: "create_snapshot_before_destroy", values: [false, true], level: "state", alone: true },
    { field: "create_snapshot_before_destroy_prefix", values: ["old", "last"], level: "state" },
    ...controlRows("create", "update", "delete"),
  ],
};

export const attachmentTable: Table = {
  ...world,
  type: "google_compute_attached_disk",
  base: { instance: "web-one", disk: "one" },
  seed(emulator) {
    seedCompute(emulator);
    for (const name of ["one", "two"]) emulator.add(`${zone}/instances/web-${name}`);
    for (const place of [`projects/other-project/zones/${ZONE}`, `${project}/zones/us-central1-b`]) {
      emulator.add(`${place}/instances/web-one`);
      emulator.add(`${place}/disks/one`, { sizeGb: "10" });
    }
  },
  rows: [
    { field: "project", values: [PROJECT, "other-project"], ...fixed },
    zoneRow,
    { field: "instance", values: [anyLink(`${zone}/instances/web-one`), "web-two"], level: "replace", removal: "n/a" },
    { field: "disk", values: [anyLink(`${zone}/disks/one`), "two"], level: "replace", removal: "n/a" },
    { field: "device_name", values: ["data", "logs"], level: "replace", removal: "keeps" },
    { field: "mode", values: ["READ_WRITE", "READ_ONLY"], level: "replace" },
    { field: "interface", values: ["SCSI", "NVME"], sent: "SCSI", level: "replace" },
    ...controlRows("create", "delete"),
  ],
};

const internal: Body = { address_type: "INTERNAL", subnetwork: "app" };
const range: Body = {
  address_type: "INTERNAL",
  purpose: "IPSEC_INTERCONNECT",
  network: "vpc",
  address: "192.168.0.0",
  prefix_length: 29,
};

export const addressTable: Table = {
  ...world,
  type: "google_compute_address",
  base: { name: "ip" },
  rows: [
    ...identityRows,
    { field: "region", values: [spelt(REGION, region), "us-east1"], ...fixed },
    { field: "description", values: ["one", "two"], level: "replace" },
    { field: "address", with: internal, values: ["10.1.0.8", "10.1.0.9"], ...fixed },
    { field: "address_type", values: ["EXTERNAL", "INTERNAL"], level: "replace", alone: true },
    { field: "purpose", with: internal, values: ["GCE_ENDPOINT", "SHARED_LOADBALANCER_VIP"], ...fixed },
    { field: "network_tier", values: ["PREMIUM", spelt("STANDARD", "standard")], level: "replace", removal: "keeps" },
    { field: "subnetwork", with: internal, values: [anyLink(`${region}/subnetworks/app`), "db"], ...fixed },
    {
      field: "network",
      with: range,
      values: [anyLink(`${project}/global/networks/vpc`), "auto"],
      level: "replace",
      removal: "n/a",
    },
    { field: "prefix_length", with: range, values: [29, 28], ...fixed },
    {
      field: "ip_version",
      with: { ...internal, subnetwork: "inner" },
      values: [spelt("IPV4", ""), "IPV6"],
      level: "replace",
    },
    {
      field: "ipv6_endpoint_type",
      with: { ip_version: "IPV6", subnetwork: "outer" },
      values: ["VM", "NETLB"],
      level: "replace",
      removal: "n/a",
    },
    {
      field: "ip_collection",
      values: [anyLink(`${region}/publicDelegatedPrefixes/one`), "two"],
      level: "replace",
      alone: true,
    },
    ...controlRows("create", "update", "delete"),
  ],
};
