// What zonal and regional disks have in common, in groups between which the zonal one has fields of its own.
import {
  block,
  blocks,
  bool,
  defaultTo,
  implying,
  int64,
  keepLive,
  listOf,
  type Maybe,
  matching,
  oneOf,
  optional,
  orNewer,
  output,
  required,
  resetTo,
  type Site,
  type State,
  text,
} from "../../core/declare/index.ts";
import { image, readSourceImage } from "../../google/kinds/image.ts";
import { catalogued, diskLink, type LinkKind, link, selfLink, snapshotLink } from "../../google/kinds/link.ts";
import { lastSegment } from "../../google/place.ts";
import type { Disk } from "../../google/types.ts";
import { labelFields } from "../common/labels.ts";
import { snapshotField } from "../common/safeguards.ts";
import type { OwnKey } from "./own-key.ts";

/** Where a disk came from stays true when the config stops saying it, so that never replaces the disk. */
export const ORIGIN = keepLive({ initial: "", computed: false });

export const diskMode = oneOf("READ_WRITE", "READ_ONLY");
export const diskInterface = oneOf("SCSI", "NVME");

const anyDiskType = catalogued("diskTypes");

/** The API takes only a type of the disk's own zone or region, so the place in a link is set aside. */
const diskType: LinkKind = {
  ...anyDiskType,
  absent: (type, site) => anyDiskType.absent?.(lastSegment(type), site),
  encode: (type, site) => anyDiskType.expand(lastSegment(type), site),
};

export const basicFields = {
  disk_id: output(text, "The number that the API gave it.", { api: "id" }),
  description: optional(text, "Free text."),
  type: optional(diskType, "The disk type.", { unset: defaultTo("pd-standard") }),
  size: optional(int64(1), "The size in GB. Default: the source's, or 500.", { api: "sizeGb", unset: keepLive() }),
  image: optional(image, "The image or image family to start from.", {
    api: {
      read: (disk: Disk, site: Site<{ image: Maybe<string> }>) => readSourceImage(disk, site),
      write: "sourceImage",
    },
    unset: ORIGIN,
  }),
  snapshot: optional(snapshotLink, "The snapshot to start from.", {
    api: { read: "sourceSnapshot", write: "sourceSnapshot", mayBeOmitted: true },
    unset: ORIGIN,
  }),
  source_disk: optional(diskLink, "The disk to clone.", {
    api: { read: "sourceDisk", write: "sourceDisk", mayBeOmitted: true },
    unset: ORIGIN,
  }),
};

export const sourceIdFields = {
  source_image_id: output(text, "The number of its image."),
  source_snapshot_id: output(text, "The number of its snapshot."),
  source_disk_id: output(text, "The number of the disk that it is a clone of."),
};

export const tunedFields = {
  provisioned_iops: optional(int64(1), "I/O operations per second.", { unset: keepLive() }),
  provisioned_throughput: optional(int64(1), "Throughput in MB per second.", { unset: keepLive() }),
};

export const accessFields = {
  access_mode: optional(
    orNewer(oneOf("READ_WRITE_SINGLE", "READ_WRITE_MANY", "READ_ONLY_MANY")),
    "How many VMs may use a Hyperdisk.",
    {
      unset: resetTo("READ_WRITE_SINGLE"),
    },
  ),
  physical_block_size_bytes: optional(int64(1), "The block size: 4096 or 16384.", { unset: keepLive() }),
};

export const featureFields = {
  licenses: optional(listOf(link("licenses", { within: ["global"] })), "Licences, besides its source's.", {
    unset: keepLive(),
  }),
  guest_os_features: optional(
    blocks({ type: required(text, "The feature.") }, { type: "set", key: ["type"] }),
    "Features of the guest, besides its source's.",
    { unset: keepLive() },
  ),
  async_primary_disk: optional(
    block({ disk: required(diskLink, "The primary disk.") }),
    "The disk that this one replicates.",
  ),
};

/** False is not sent, since v1 would refuse the name. */
export const sendIfTrue = (name: "multiWriter" | "eraseWindowsVssSignature") => (disk: Disk, isOn: boolean) => {
  if (isOn) disk[name] = true;
};

/** No recorded read shows these, so state keeps what the disk was created with. */
export const creationFields = {
  erase_windows_vss_signature: optional(bool, "Erase the Windows VSS signature of the snapshot that it starts from.", {
    beta: true,
    api: { write: sendIfTrue("eraseWindowsVssSignature") },
    unset: keepLive({ initial: false, computed: false }),
  }),
  interface: optional(implying(diskInterface, "SCSI"), "Deprecated by Google. Set the interface on the attachment.", {
    beta: true,
    api: {
      write(disk: Disk, bus: string) {
        if (bus !== "SCSI") disk.interface = bus;
      },
    },
    unset: keepLive({ initial: "SCSI", computed: false }),
  }),
};

/** The two types name the fields of a key differently. */
export const encryptionFields = <Own, ImageKey, SnapshotKey>(
  own: Own,
  imageKey: ImageKey,
  snapshotKey: SnapshotKey,
) => ({
  disk_encryption_key: optional(block(own), "The key to encrypt it with."),
  source_image_encryption_key: optional(block(imageKey), "The key of the image.", {
    unset: keepLive({ computed: false }),
  }),
  source_snapshot_encryption_key: optional(block(snapshotKey), "The key of the snapshot.", {
    unset: keepLive({ computed: false }),
  }),
});

export const usageFields = {
  ...labelFields,
  users: output(listOf(selfLink), "The VMs that it is attached to."),
  last_attach_timestamp: output(text, "When it was last attached."),
  last_detach_timestamp: output(text, "When it was last detached."),
  snapshot_before_delete: snapshotField,
  create_snapshot_before_destroy: optional(bool, "Take a snapshot before deleting it.", {
    api: {},
    unset: defaultTo(false),
  }),
  create_snapshot_before_destroy_prefix: optional(
    matching(/^[a-z][-a-z0-9]*$/, "lower-case letters, digits and hyphens, starting with a letter"),
    "The start of that snapshot's name. Default: the disk's name.",
    { api: {} },
  ),
};

/** The state of either type, as far as they agree. */
export type DiskState = State<typeof basicFields & typeof usageFields> &
  Record<"project" | "name" | "self_link", Maybe<string>> & {
    disk_encryption_key: Maybe<OwnKey>;
  };
