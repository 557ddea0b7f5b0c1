// A template lists its boot disk, local SSDs and further disks alike.
import {
  asText,
  blocksOf,
  type Diagnostic,
  error,
  type FieldPath,
  invalid,
  isUnknown,
  type Maybe,
  mountEach,
  pathsIn,
  replace,
  required,
  type Site,
  type StateOf,
} from "../../core/declare/index.ts";
import { lastSegment } from "../../google/place.ts";
import type { AttachedDisk, Instance } from "../../google/types.ts";
import { atMostOne, isGiven } from "../../parts/common/checks.ts";
import { isScratch, LOCAL_SSD, templateDisk } from "../../parts/template/disk.ts";
import { replacingAll, unreadChanges } from "./changes.ts";

type TemplateDisk = StateOf<typeof templateDisk>;
type WithDisks = { disk: Maybe<readonly Maybe<TemplateDisk>[]> };

/** What tells a disk from its neighbours, from the surest sign on. */
const SIGNS: ((held: TemplateDisk, live: AttachedDisk) => unknown)[] = [
  (held, live) => held.boot === true && live.boot,
  (held, live) => held.device_name && held.device_name === live.deviceName,
  (held, live) => held.disk_name && held.disk_name === live.initializeParams?.diskName,
  (held, live) => held.source && lastSegment(asText(held.source)) === lastSegment(live.source ?? ""),
  (held, live) => (asText(held.type).toUpperCase() === "SCRATCH") === (live.type === "SCRATCH"),
];

/** The API may list the disks in another order than they were sent in, and state holds the config's. */
function inStoredOrder({ disks = [] }: Instance, { owner }: Site<WithDisks>): AttachedDisk[] {
  const held = blocksOf(owner.disk);
  const left = [...disks];
  const placed = new Map<TemplateDisk, AttachedDisk[]>();
  for (const fits of SIGNS) {
    for (const disk of held) {
      const index = placed.has(disk) ? -1 : left.findIndex((live) => fits(disk, live));
      if (index >= 0) placed.set(disk, left.splice(index, 1));
    }
  }
  return [...held.flatMap((disk) => placed.get(disk) ?? left.splice(0, 1)), ...left];
}

export const disksField = required(
  mountEach(templateDisk, {
    via: {
      ...replacingAll(templateDisk.fields),
      source_snapshot: unreadChanges,
      architecture: unreadChanges,
      resource_manager_tags: unreadChanges,
      disk_encryption_key: { fields: { kms_key_self_link: replace, kms_key_service_account: unreadChanges } },
      source_image_encryption_key: unreadChanges,
      source_snapshot_encryption_key: unreadChanges,
    },
    otherwise: replace,
  }),
  "The disks of each VM. The first is the boot disk.",
  { api: { read: inStoredOrder, write: "disks" } },
);

const OF_A_NEW_DISK = [
  "source_image",
  "source_snapshot",
  "disk_name",
  "disk_type",
  "disk_size_gb",
  "provisioned_iops",
  "provisioned_throughput",
  "labels",
  "resource_policies",
  "storage_pool",
] as const;

function checkDisk(disk: TemplateDisk, where: FieldPath): Diagnostic[] {
  const field = pathsIn<TemplateDisk>(where);
  const problems = OF_A_NEW_DISK.flatMap((name) => atMostOne(disk, ["source", name], where));
  if (disk.boot === true && where.at(-1) !== 0) {
    problems.push(
      error("Only the first disk can be the boot disk", "Move this block before the others.", field("boot")),
    );
  }
  if (isUnknown(disk.type) || !isGiven(disk.disk_type)) return problems;
  const type = lastSegment(asText(disk.disk_type));
  if (isScratch(disk) === (type === LOCAL_SSD.type)) return problems;
  const expected = isScratch(disk) ? 'local-ssd, as type is "SCRATCH"' : 'another type, or type = "SCRATCH" beside it';
  return [...problems, invalid(field("disk_type"), JSON.stringify(type), expected)];
}

export const checkDisks = ({ disk }: WithDisks): Diagnostic[] =>
  blocksOf(disk).flatMap((one, index) => checkDisk(one, pathsIn<WithDisks>()("disk", index)));
