// A template lists its boot disk, local SSDs and further disks alike.
import {
  adapted,
  asText,
  block,
  blocksOf,
  bool,
  clear,
  type Diagnostic,
  defaultTo,
  error,
  type FieldPath,
  int64,
  invalid,
  isUnknown,
  knownText,
  listOf,
  type Maybe,
  mapOf,
  mountEach,
  oneOf,
  optional,
  orNewer,
  part,
  pathsIn,
  replace,
  required,
  resetTo,
  type Site,
  type StateOf,
  text,
} from "../../core/declare/index.ts";
import { imageReference } from "../../google/kinds/image.ts";
import { labelMap } from "../../google/kinds/labels.ts";
import { catalogued, snapshotLink } from "../../google/kinds/link.ts";
import { lastSegment } from "../../google/place.ts";
import type { AttachedDisk, compute, Instance } from "../../google/types.ts";
import { atMostOne, isGiven } from "../../parts/common/checks.ts";
import { keyFields } from "../../parts/common/keys.ts";
import { diskInterface } from "../../parts/disk/fields.ts";
import { deviceNameField, guestFeature, initializeParams, modeField } from "../../parts/instance/boot-disk.ts";
import { asApplied, replacingAll, unreadChanges } from "./changes.ts";
import { byName, policyName, sourceDisk, storagePool } from "./kinds.ts";

type Texts<Name extends string> = Record<Name, Maybe<string>>;

const LOCAL_SSD = { type: "local-ssd", size: 375 };

const isScratch = ({ type }: Texts<"type">) => knownText(type).toUpperCase() === "SCRATCH";
const isFirst = ({ path }: Site) => path.at(-2) === 0;

function usualType({ owner }: Site<Texts<"type" | "source">>) {
  if (knownText(owner.source)) return null;
  return isScratch(owner) ? LOCAL_SSD.type : "pd-standard";
}

/** A name that the API would give it anyway stands. */
function usualDeviceName({ path }: Site<Texts<"device_name">>, prior: Texts<"device_name"> | null) {
  const name = asText(prior?.device_name);
  return name === `persistent-disk-${path.at(-2)}` || /^local-ssd-\d+$/.test(name) ? name : null;
}

const { raw_key, rsa_encrypted_key, kms_key_self_link, kms_key_service_account } = keyFields;
const sourceKey = block({ raw_key, rsa_encrypted_key, kms_key_self_link, kms_key_service_account });

const ownKey = block({
  kms_key_self_link,
  kms_key_service_account: optional(text, "The account that uses the KMS key.", {
    api: {
      read: (key: compute.Schema$CustomerEncryptionKey, site: Site<Texts<"kms_key_service_account">>) =>
        asApplied(site.owner.kms_key_service_account, key.kmsKeyServiceAccount, site),
      write: "kmsKeyServiceAccount",
    },
  }),
});

const { provisioned_iops, provisioned_throughput } = initializeParams.fields;

const templateDisk = part<AttachedDisk>()({
  type: optional(oneOf("PERSISTENT", "SCRATCH"), "SCRATCH is a local SSD.", { unset: resetTo("PERSISTENT") }),
  boot: optional(bool, "Whether VMs boot from it. The first disk is the boot disk, whatever this says.", {
    tidy: (_: unknown, site: Site) => isFirst(site),
    unset: clear({ computed: true }),
  }),
  auto_delete: optional(bool, "Delete the disk with its VM.", { unset: defaultTo(true) }),
  device_name: adapted(deviceNameField, { unset: resetTo(usualDeviceName) }),
  mode: adapted(modeField, { unset: resetTo("READ_WRITE") }),
  interface: optional(diskInterface, "How it is attached.", { unset: resetTo(null) }),
  source: optional(sourceDisk, "An existing disk to attach, in place of a new one."),
  source_image: optional(imageReference, "The image or image family to start from.", {
    api: "initializeParams.sourceImage",
    unset: resetTo(null),
  }),
  source_snapshot: optional(snapshotLink, "The snapshot to start from.", {
    api: {
      read: (disk: AttachedDisk, site: Site<Texts<"source_snapshot">>) =>
        asApplied(site.owner.source_snapshot, disk.initializeParams?.sourceSnapshot, site),
      write: "initializeParams.sourceSnapshot",
    },
  }),
  disk_name: optional(text, "The name of the new disk. Default: the VM's.", { api: "initializeParams.diskName" }),
  disk_type: optional(
    byName(catalogued("diskTypes")),
    "The disk type. Default: pd-standard, or local-ssd for SCRATCH.",
    {
      api: "initializeParams.diskType",
      unset: resetTo(usualType, { initial: usualType }),
    },
  ),
  disk_size_gb: optional(int64(1), "The size in GB. Default: the source's, or 375 for a local SSD.", {
    api: {
      read: ({ diskSizeGb, initializeParams: params, type }: AttachedDisk) =>
        diskSizeGb ?? params?.diskSizeGb ?? (type === "SCRATCH" ? String(LOCAL_SSD.size) : undefined),
      // A local SSD's size is read from the first, and a persistent disk's from the second.
      write(disk: AttachedDisk, diskSizeGb: string) {
        disk.diskSizeGb = diskSizeGb;
        disk.initializeParams = { ...disk.initializeParams, diskSizeGb };
      },
    },
    unset: resetTo(({ owner }: Site<Texts<"type">>) => (isScratch(owner) ? LOCAL_SSD.size : null)),
  }),
  provisioned_iops: optional(provisioned_iops.kind, provisioned_iops.doc, {
    api: "initializeParams.provisionedIops",
    unset: resetTo(null),
  }),
  provisioned_throughput: optional(provisioned_throughput.kind, provisioned_throughput.doc, {
    api: "initializeParams.provisionedThroughput",
    unset: resetTo(null),
  }),
  architecture: optional(orNewer(initializeParams.fields.architecture.kind), "The new disk's CPU architecture.", {
    api: {
      read: "initializeParams.architecture",
      mayBeOmitted: true,
      // An existing disk has its own, and takes no parameters.
      write(disk: AttachedDisk, architecture: string) {
        if (!disk.source) disk.initializeParams = { ...disk.initializeParams, architecture };
      },
    },
    unset: resetTo(null),
  }),
  guest_os_features: optional(listOf(guestFeature), "Features of the guest, besides its image's."),
  labels: optional(labelMap, "The new disk's labels.", { api: "initializeParams.labels" }),
  resource_manager_tags: optional(mapOf(text), "Resource Manager tags to bind to the new disk.", {
    api: {
      read: (disk: AttachedDisk, site: Site<{ resource_manager_tags: unknown }>) =>
        asApplied(site.owner.resource_manager_tags, disk.initializeParams?.resourceManagerTags, site),
      write: "initializeParams.resourceManagerTags",
    },
  }),
  resource_policies: optional(listOf(policyName, { max: 1 }), "A snapshot schedule.", {
    api: "initializeParams.resourcePolicies",
  }),
  storage_pool: optional(storagePool, "The storage pool to put it in. A bare name is sought in the provider's zone.", {
    api: "initializeParams.storagePool",
  }),
  disk_encryption_key: optional(ownKey, "The key to encrypt it with."),
  source_image_encryption_key: optional(sourceKey, "The key of the image.", {
    api: { write: "initializeParams.sourceImageEncryptionKey" },
  }),
  source_snapshot_encryption_key: optional(sourceKey, "The key of the snapshot.", {
    api: { write: "initializeParams.sourceSnapshotEncryptionKey" },
  }),
});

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
