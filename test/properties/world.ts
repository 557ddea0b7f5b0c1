// What the tables of the Compute resources refer to, and the rows that they share.
import type { Level } from "../../src/core/level.ts";
import type { Call, Emulator } from "../../src/emulator/index.ts";
import { PROJECT, REGION, ZONE } from "../support/index.ts";
import { type Row, spelt } from "./table.ts";

export const project = `projects/${PROJECT}`;
export const region = `${project}/regions/${REGION}`;
export const zone = `${project}/zones/${ZONE}`;

/** A name, a partial path, a path, a v1 link and a beta link on another host. */
export const spellings = (path: string) => [
  path.replace(/.*\//, ""),
  path.replace(/^projects\/[^/]+\//, ""),
  path,
  `https://www.googleapis.com/compute/v1/${path}`,
  `https://compute.googleapis.com/compute/beta/${path}`,
];
export const anyLink = (path: string) => spelt(...spellings(path));

export const rawKey = (fill: string) => Buffer.alloc(32, fill).toString("base64");
export const wrappedKey = (fill: string) => Buffer.alloc(256, fill).toString("base64");
export const kmsKey = (name: string) => `${project}/locations/${REGION}/keyRings/ring/cryptoKeys/${name}`;
export const anyKmsKey = (name: string) =>
  spelt(kmsKey(name), `https://cloudkms.googleapis.com/v1/${kmsKey(name)}`, `${kmsKey(name)}/cryptoKeyVersions/3`);
export const account = (name: string) => `${name}@${PROJECT}.iam.gserviceaccount.com`;

/** The disks and sources that need a key. */
const LOCKED: Record<string, object> = {
  raw: { rawKey: rawKey("r") },
  wrapped: { rsaEncryptedKey: wrappedKey("w") },
  kms: { kmsKeyName: kmsKey("a") },
};

export function seedCompute(emulator: Emulator): void {
  const add = emulator.add.bind(emulator);
  add(`${project}/global/networks/vpc`, { autoCreateSubnetworks: false, enableUlaInternalIpv6: true });
  add(`${project}/global/networks/auto`, { autoCreateSubnetworks: true });
  const subnet = (name: string, ipCidrRange: string, rest = {}) =>
    add(`${region}/subnetworks/${name}`, { network: `${project}/global/networks/vpc`, ipCidrRange, ...rest });
  subnet("app", "10.1.0.0/16", { secondaryIpRanges: [{ rangeName: "pods", ipCidrRange: "10.9.0.0/16" }] });
  subnet("db", "10.2.0.0/16");
  subnet("outer", "10.3.0.0/16", { stackType: "IPV4_IPV6", ipv6AccessType: "EXTERNAL" });
  subnet("inner", "10.4.0.0/16", { stackType: "IPV4_IPV6", ipv6AccessType: "INTERNAL" });
  add("projects/host/global/networks/shared", { autoCreateSubnetworks: false });
  add(`projects/host/regions/${REGION}/subnetworks/app`, {
    network: "projects/host/global/networks/shared",
    ipCidrRange: "10.8.0.0/16",
  });
  for (const [index, name] of ["one", "two"].entries()) {
    add(`${region}/addresses/${name}`, { address: `203.0.113.${index + 1}` });
    add(`${region}/addresses/internal-${name}`, { addressType: "INTERNAL", address: `10.128.0.${index + 101}` });
    add(`${region}/resourcePolicies/backup-${name}`, { snapshotSchedulePolicy: {} });
    add(`${region}/resourcePolicies/hours-${name}`, { instanceSchedulePolicy: {} });
    add(`${region}/networkAttachments/${name}`, { subnetworks: [`${region}/subnetworks/db`] });
    add(`${region}/securityPolicies/${name}`);
    add(`${zone}/disks/${name}`, { sizeGb: "10" });
    add(`${zone}/disks/boot-${name}`, { sourceImage: "projects/debian-cloud/global/images/family/debian-12" });
    add(`${zone}/storagePools/${name}`);
    add(`${zone}/reservations/${name}`);
    add(`${zone}/instantSnapshots/${name}`, { sourceDisk: `${zone}/disks/${name}` });
    add(`${project}/global/snapshots/${name}`, { sourceDisk: `${zone}/disks/boot-${name}` });
    add(`${project}/global/images/build-${name}`, { family: name });
  }
  for (const [form, key] of Object.entries(LOCKED)) {
    add(`${zone}/disks/locked-${form}`, { sizeGb: "10", diskEncryptionKey: key });
    add(`${project}/global/images/locked-${form}`, { imageEncryptionKey: key });
    add(`${project}/global/snapshots/locked-${form}`, {
      sourceDisk: `${zone}/disks/boot-one`,
      snapshotEncryptionKey: key,
    });
  }
}

export function computeHarshness(calls: Call[], before?: { current_status?: unknown }): Level {
  const made = (...names: string[]) => calls.some(({ name }) => names.includes(name));
  if (made("delete")) return "replace";
  if (before?.current_status === "TERMINATED") return "live";
  if (made("stop", "suspend") || calls.some(({ query }) => query.minimalAction === "RESTART")) return "restart";
  return made("deleteAccessConfig", "detachDisk") ? "interrupt" : "live";
}

export const controlRows = (...timeouts: string[]): Row[] => [
  { field: "max_disruption", values: ["restart", "replace"], level: "state", alone: true },
  { field: "deletion_policy", values: ["PREVENT", "ABANDON"], level: "state", alone: true },
  ...timeouts.map(
    (action): Row => ({ field: `timeouts.${action}`, values: [spelt("1h", "60m"), "90m"], level: "state" }),
  ),
];

export const identityRows: Row[] = [
  { field: "name", values: ["first", "second"], level: "replace", removal: "n/a" },
  { field: "project", values: [PROJECT, "other-project"], level: "replace", removal: "keeps", alone: true },
  { field: "labels", values: [{ team: "a", env: "dev" }, { team: "b" }], level: "live" },
];

export const zoneRow: Row = {
  field: "zone",
  values: [spelt(ZONE, `https://www.googleapis.com/compute/v1/${zone}`), "us-central1-b"],
  level: "replace",
  removal: "keeps",
  alone: true,
};

export const imageValues = [
  spelt(
    "debian-cloud/debian-12",
    "debian-12",
    "family/debian-12",
    "projects/debian-cloud/global/images/family/debian-12",
  ),
  spelt(
    "one",
    "family/one",
    "global/images/family/one",
    `${PROJECT}/one`,
    "build-one",
    `${project}/global/images/build-one`,
  ),
];
