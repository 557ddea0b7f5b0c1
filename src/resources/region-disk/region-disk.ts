import {
  asText,
  type Diagnostic,
  defineResource,
  hasUnknown,
  ifKnown,
  invalid,
  itemsOf,
  listOf,
  part,
  pathsIn,
  replace,
  required,
  type StateOf,
} from "../../core/declare/index.ts";
import { parseReference, selfLink } from "../../google/kinds/link.ts";
import { lastSegment, regionOf, replicaZoneKind } from "../../google/place.ts";
import type { Disk } from "../../google/types.ts";
import { neighbourAt } from "../../google/uses.ts";
import { atMostOne } from "../../parts/common/checks.ts";
import { regionalCollection } from "../../parts/common/collection.ts";
import { keyFields } from "../../parts/common/keys.ts";
import {
  accessFields,
  basicFields,
  creationFields,
  encryptionFields,
  featureFields,
  sourceIdFields,
  tunedFields,
  usageFields,
} from "../../parts/disk/fields.ts";
import { checkOwnKey, ownKeyChanges, writeOnlyKeyFields } from "../../parts/disk/own-key.ts";
import { checkLastSnapshot } from "../../parts/disk/removal.ts";
import { diskChanges, diskMembers, kmsKeyChanges } from "../../parts/disk/resource.ts";

const collection = regionalCollection<Disk>("disks");
const { raw_key, rsa_encrypted_key, kms_key_self_link: kms_key_name, kms_key_service_account, sha256 } = keyFields;

const regionalDisk = part<Disk>()({
  ...collection.fields,
  replica_zones: required(listOf({ ...replicaZoneKind, decode: selfLink.decode }), "The two zones that hold it."),
  ...basicFields,
  ...sourceIdFields,
  ...tunedFields,
  ...accessFields,
  ...featureFields,
  ...creationFields,
  ...encryptionFields(
    { raw_key, rsa_encrypted_key, kms_key_name, sha256, ...writeOnlyKeyFields },
    { raw_key, rsa_encrypted_key, kms_key_name, kms_key_service_account, sha256 },
    { raw_key, kms_key_name, sha256 },
  ),
  ...usageFields,
});

type RegionalDisk = StateOf<typeof regionalDisk>;

const zonesOf = ({ replica_zones }: RegionalDisk) => itemsOf(replica_zones).map((zone) => lastSegment(asText(zone)));

function checkZones(disk: RegionalDisk): Diagnostic[] {
  const region = ifKnown(() => regionOf(disk));
  if (!region || hasUnknown(disk.replica_zones)) return [];
  const zones = zonesOf(disk);
  if (zones.length === 2 && zones[0] !== zones[1] && zones.every((zone) => zone.startsWith(`${region}-`))) return [];
  return [invalid(pathsIn<RegionalDisk>()("replica_zones"), JSON.stringify(zones), `two zones of ${region}`)];
}

/** This is no refusal, since the same plan may move the VM too, or take the disk out of its config. */
function strandedUsers({ users }: RegionalDisk, config: RegionalDisk): string[] {
  if (hasUnknown(config.replica_zones)) return [];
  return itemsOf(users)
    .map(asText)
    .filter((user) => !zonesOf(config).includes(parseReference(user)?.location ?? ""))
    .map((user) => `${neighbourAt(user).title} cannot attach the new one, which has no replica in that zone.`);
}

export const regionDisk = defineResource(regionalDisk, {
  ...collection.members,
  ...diskMembers,
  type: "google_compute_region_disk",
  doc: "A persistent disk or Hyperdisk that is replicated to two zones of a region.",
  noun: "Regional disk",
  via: {
    ...collection.via,
    ...diskChanges,
    replica_zones: replace,
    disk_encryption_key: { fields: { ...ownKeyChanges, kms_key_name: kmsKeyChanges } },
  },
  replacement: {
    ...diskMembers.replacement,
    advise: (old, config) => [...diskMembers.replacement.advise(old), ...strandedUsers(old.owner, config)],
  },
  check: (config) => [...checkOwnKey(config.disk_encryption_key, "kms_key_name"), ...checkLastSnapshot(config)],
  checkPlan: ({ owner }, prior) =>
    prior ? [] : [...checkZones(owner), ...atMostOne(owner, ["image", "snapshot", "source_disk"])],
});
