// Rows that the tables of zonal and regional disks share.
import { type Row, spelt } from "./table.ts";
import { rawKey, wrappedKey } from "./world.ts";

const raw = (fill: string, version: string) => ({ raw_key_wo: rawKey(fill), raw_key_wo_version: version });
const wrapped = (fill: string, version: string) => ({
  rsa_encrypted_key_wo: wrappedKey(fill),
  rsa_encrypted_key_wo_version: version,
});

export const writeOnlyKeyRows: Row[] = [
  {
    field: "disk_encryption_key",
    values: [raw("a", "1"), raw("a", "2"), { raw_key: rawKey("a") }, raw("a", "2"), raw("b", "3")],
    level: ["state", "state", "state", "replace"],
    alone: true,
  },
  {
    field: "disk_encryption_key",
    values: [wrapped("a", "1"), { rsa_encrypted_key: wrappedKey("a") }, wrapped("a", "1"), wrapped("b", "2")],
    sent: wrappedKey("a"),
    level: ["state", "state", "replace"],
    alone: true,
  },
];

const atCreation = { level: "none", removal: "keeps", alone: true } as const;

export const creationRows: Row[] = [
  {
    field: "erase_windows_vss_signature",
    with: { snapshot: "one" },
    values: [true, false],
    sent: '"eraseWindowsVssSignature":true',
    ...atCreation,
  },
  { field: "interface", values: [spelt("NVME", "nvme"), "SCSI"], sent: '"interface":"NVME"', ...atCreation },
];

export const snapshotRow: Row = { field: "snapshot_before_delete", values: [false, true], level: "state", alone: true };
