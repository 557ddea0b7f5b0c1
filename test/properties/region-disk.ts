import type { Emulator } from "../../src/emulator/index.ts";
import type { Body } from "../support/config.ts";
import { REGION } from "../support/index.ts";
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
} from "./world.ts";

const fixed = { level: "replace", removal: "keeps", alone: true } as const;
const hyperdisk: Body = { type: "hyperdisk-balanced-high-availability", size: 100 };
const licence = (name: string) => `projects/vm-options/global/licenses/${name}`;
const zonesOf = (within: string, letters: string) => [...letters].map((letter) => `${within}-${letter}`);
const EAST = `${project}/regions/us-east1`;

function seed(emulator: Emulator): void {
  seedCompute(emulator);
  const links = (zones: string[]) => zones.map((name) => `zones/${name}`);
  for (const name of ["one", "two"]) {
    emulator.add(`${region}/disks/${name}`, { sizeGb: "200", replicaZones: links(zonesOf(REGION, "ab")) });
    emulator.add(`${EAST}/disks/${name}`, { sizeGb: "200", replicaZones: links(zonesOf("us-east1", "bc")) });
  }
}

const sourceKeyRow = (source: "image" | "snapshot", form: string, key: Record<string, string>): Row => ({
  field: `source_${source}_encryption_key`,
  with: { [source]: `locked-${form}` },
  values: [key],
  sent: Object.values(key).at(-1),
  level: "none",
  removal: "keeps",
});

export const regionDiskTable: Table = {
  type: "google_compute_region_disk",
  base: { name: "data", replica_zones: zonesOf(REGION, "ab") },
  seed,
  harshness: computeHarshness,
  rows: [
    ...identityRows,
    // Another region takes other zones too, which one row cannot say.
    { field: "region", values: [spelt(REGION, region, `https://www.googleapis.com/compute/v1/${region}`)], ...fixed },
    {
      field: "replica_zones",
      values: [
        spelt(...spellings(zone).map((first) => [first, `${REGION}-b`]), zonesOf(REGION, "ba")),
        spelt(zonesOf(`${project}/zones/${REGION}`, "ca"), zonesOf(REGION, "ac")),
      ],
      level: "replace",
      removal: "n/a",
    },
    { field: "description", values: ["one", "two"], level: "replace" },
    {
      field: "type",
      values: [anyLink(`${region}/diskTypes/pd-ssd`), spelt(`${zone}/diskTypes/pd-balanced`, "pd-balanced")],
      level: "replace",
    },
    { field: "size", values: [200, 300, 250], level: ["live", "replace"], removal: "keeps" },
    { field: "image", values: imageValues, ...fixed },
    { field: "snapshot", values: [anyLink(`${project}/global/snapshots/one`), "two"], ...fixed },
    {
      field: "source_disk",
      values: [anyLink(`${region}/disks/one`), spelt(...spellings(`${zone}/disks/one`).slice(1)), "two"],
      ...fixed,
    },
    { field: "provisioned_iops", with: hyperdisk, values: [3000, 4000], level: "live", removal: "keeps" },
    { field: "provisioned_throughput", with: hyperdisk, values: [150, 200], level: "live", removal: "keeps" },
    { field: "access_mode", with: hyperdisk, values: ["READ_WRITE_SINGLE", "READ_WRITE_MANY"], level: "live" },
    { field: "physical_block_size_bytes", values: [4096, 16384], ...fixed },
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
      with: { size: 200 },
      values: [spelt(...spellings(`${EAST}/disks/one`).slice(1)), `${EAST}/disks/two`],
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
    { field: "disk_encryption_key.kms_key_name", values: [anyKmsKey("a"), kmsKey("b")], level: "live", alone: true },
    ...writeOnlyKeyRows,
    ...creationRows,
    snapshotRow,
    sourceKeyRow("image", "raw", { raw_key: rawKey("r") }),
    sourceKeyRow("image", "wrapped", { rsa_encrypted_key: wrappedKey("w") }),
    sourceKeyRow("image", "kms", { kms_key_name: kmsKey("a"), kms_key_service_account: account("a") }),
    sourceKeyRow("snapshot", "raw", { raw_key: rawKey("r") }),
    sourceKeyRow("snapshot", "kms", { kms_key_name: kmsKey("a") }),
    { field: "create_snapshot_before_destroy", values: [false, true], level: "state", alone: true },
    { field: "create_snapshot_before_destroy_prefix", values: ["old", "last"], level: "state" },
    ...controlRows("create", "update", "delete"),
  ],
};
