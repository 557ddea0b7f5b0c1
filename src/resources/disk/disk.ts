import { controls } from "../../core/declare/controls.ts";
import { optional, output, required } from "../../core/declare/field.ts";
import { block, blocks, listOf, mapOf } from "../../core/declare/kind.ts";
import { advising, atCreation, record, replace, unlessUnrecorded, when } from "../../core/declare/method.ts";
import type { Resource } from "../../core/declare/resource.ts";
import { bool, int64, matching, oneOf, text } from "../../core/declare/scalars.ts";
import { at } from "../../core/value.ts";
import { computeCollection } from "../../google/collection.ts";
import { image, imageMethods, readSourceImage } from "../../google/kinds/image.ts";
import { echoed, keyBlock, SUPPLIED_KEY_ADVICE } from "../../google/kinds/keys.ts";
import { catalogued, diskLink, link, selfLink, snapshotLink } from "../../google/kinds/link.ts";
import { labelFields } from "../../google/labels.ts";
import { storedIfDeclared } from "../../google/unread.ts";
import { atMostOne } from "../instance/checks.ts";
import { diskMethods, grows, keepingInherited } from "./methods.ts";
import { blockersOfDisk, checkSnapshotName, removeDisk } from "./removal.ts";
import { checkSourceSize } from "./source-size.ts";

const common = computeCollection("disks", "zone");
const change = diskMethods(({ address, live }) => ({ address, live }));
const fixed = { via: [replace] };
const picked = { ...fixed, unset: "keep" } as const;
const stateOnly = { api: {}, via: [record] };

/** Where a disk came from stays true when the config stops saying it, so that never replaces the disk. */
const origin = { unset: "keep", computed: false, default: "" } as const;

const sourceKey = (doc: string) =>
  optional(keyBlock(["raw"]), doc, { unset: "keep", computed: false, via: [atCreation] });

export const disk: Resource = {
  ...common,
  type: "google_compute_disk",
  doc: "A zonal persistent disk or Hyperdisk.",
  noun: "Disk",
  version: 0,
  identityVersion: 1,
  fields: {
    ...common.fields,
    disk_id: output(text, "The number that the API gave it.", { api: "id" }),
    description: optional(text, "Free text.", {
      via: [advising(replace, "The API cannot edit a description. To keep the data, leave the description as it is.")],
    }),
    type: optional(catalogued("diskTypes"), "The disk type.", { default: "pd-standard", ...fixed }),
    size: optional(int64(1), "The size in GB. Default: the source's, or 500.", {
      api: "sizeGb",
      unset: "keep",
      via: [when("it grows", grows, change.resize), advising(replace, "A disk cannot shrink.")],
    }),
    image: optional(image, "The image or image family to start from.", {
      api: { read: (source, scope) => readSourceImage(source, scope), write: "sourceImage" },
      ...origin,
      via: imageMethods,
    }),
    snapshot: optional(snapshotLink, "The snapshot to start from.", {
      api: echoed("snapshot", "sourceSnapshot"),
      ...origin,
      via: [unlessUnrecorded, replace],
    }),
    source_disk: optional(diskLink, "The disk to clone.", {
      api: echoed("source_disk", "sourceDisk"),
      ...origin,
      ...fixed,
    }),
    source_instant_snapshot: optional(
      link("instantSnapshots", { within: ["zones", "regions"] }),
      "The instant snapshot to start from.",
      {
        api: echoed("source_instant_snapshot", "sourceInstantSnapshot"),
        ...origin,
        ...fixed,
      },
    ),
    source_storage_object: optional(text, "The Cloud Storage object to start from.", {
      api: echoed("source_storage_object", "sourceStorageObject"),
      ...origin,
      via: [unlessUnrecorded, replace],
    }),
    source_image_id: output(text, "The number of its image."),
    source_snapshot_id: output(text, "The number of its snapshot."),
    source_disk_id: output(text, "The number of the disk that it is a clone of."),
    source_instant_snapshot_id: output(text, "The number of its instant snapshot."),
    provisioned_iops: optional(int64(1), "I/O operations per second.", { unset: "keep", via: [change.tune] }),
    provisioned_throughput: optional(int64(1), "Throughput in MB per second.", { unset: "keep", via: [change.tune] }),
    access_mode: optional(
      oneOf("READ_WRITE_SINGLE", "READ_WRITE_MANY", "READ_ONLY_MANY"),
      "How many VMs may use a Hyperdisk.",
      {
        unset: { reset: "READ_WRITE_SINGLE" },
        via: [change.tune],
      },
    ),
    physical_block_size_bytes: optional(int64(1), "The block size: 4096 or 16384.", picked),
    architecture: optional(oneOf("X86_64", "ARM64"), "The CPU architecture.", storedIfDeclared("architecture", null)),
    enable_confidential_compute: optional(bool, "Whether the disk is in confidential mode.", picked),
    storage_pool: optional(catalogued("storagePools"), "The storage pool to put it in.", fixed),
    licenses: optional(listOf(link("licenses", { within: ["global"] })), "Licences, besides its source's.", {
      unset: "keep",
      via: [keepingInherited, replace],
    }),
    guest_os_features: optional(
      blocks({ type: required(text, "The feature.") }, { type: "set", key: ["type"] }),
      "Features of the guest, besides its source's.",
      { unset: "keep", via: [keepingInherited, replace] },
    ),
    async_primary_disk: optional(
      block({ disk: required(diskLink, "The primary disk.") }),
      "The disk that this one replicates.",
      fixed,
    ),
    disk_encryption_key: optional(keyBlock(["raw", "wrapped"]), "The key to encrypt it with."),
    source_image_encryption_key: sourceKey("The key of the image."),
    source_snapshot_encryption_key: sourceKey("The key of the snapshot."),
    params: optional(
      block({ resource_manager_tags: optional(mapOf(text), "Resource Manager tags to bind.") }),
      "Values that are sent but never returned.",
      {
        api: { write: "params" },
        via: [atCreation],
      },
    ),
    ...labelFields,
    users: output(listOf(selfLink), "The VMs that it is attached to."),
    last_attach_timestamp: output(text, "When it was last attached."),
    last_detach_timestamp: output(text, "When it was last detached."),
    create_snapshot_before_destroy: optional(bool, "Take a snapshot before deleting it.", {
      ...stateOnly,
      default: false,
    }),
    create_snapshot_before_destroy_prefix: optional(
      matching(/^[a-z][-a-z0-9]*$/, "lower-case letters, digits and hyphens, starting with a letter"),
      "The start of that snapshot's name. Default: the disk's name.",
      stateOnly,
    ),
    ...controls({ create: "20m", update: "20m", delete: "20m" }),
  },
  check: checkSnapshotName,
  checkPlan: ({ root }, prior) =>
    prior
      ? []
      : atMostOne(root, [], ["image", "snapshot", "source_disk", "source_instant_snapshot", "source_storage_object"]),
  adviseOnReplacement: ({ root }) => (at(root, "disk_encryption_key", "sha256") ? [SUPPLIED_KEY_ADVICE] : []),
  checkReplacement: (scope) => checkSourceSize(scope, []),
  remove: removeDisk,
  blockers: blockersOfDisk,
};
