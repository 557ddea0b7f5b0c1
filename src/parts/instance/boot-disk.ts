import {
  asText,
  block,
  bool,
  clear,
  defaultTo,
  int64,
  keepLive,
  listOf,
  type Maybe,
  mapOf,
  oneOf,
  optional,
  required,
  type Scalar,
  type Site,
  shared,
  text,
  UNSEEN,
} from "../../core/declare/index.ts";
import { image, readSourceImage } from "../../google/kinds/image.ts";
import { labelMap } from "../../google/kinds/labels.ts";
import { catalogued, diskLink, policyLink, snapshotLink } from "../../google/kinds/link.ts";
import { replicaZoneKind } from "../../google/place.ts";
import type { AttachedDisk, compute, Disk, Instance } from "../../google/types.ts";
import { keyFields, kmsKeyField } from "../common/keys.ts";
import { ifDeclared } from "../common/unread.ts";
import { diskInterface, diskMode, tunedFields } from "../disk/fields.ts";
import { diskKeyFields } from "./disk-keys.ts";

/** The boot disk's image, size and labels are only on the disk, so a read of the VM adds that. */
export type InstanceWithDisk = Instance & {
  $bootDisk?: Disk;
  /** During a swap, the boot disk that the VM would go back to. */
  $fallback?: AttachedDisk;
  $beta?: true;
};
type BootDisk = AttachedDisk & { $details?: Disk };

export const bootDiskOf = ({ disks }: Instance): AttachedDisk | undefined => disks?.find(({ boot }) => boot);

/** Boot disk, local SSDs and attached disks share one list. */
export function appendDisks(body: Instance, disks: AttachedDisk[]): void {
  body.disks = [...(body.disks ?? []), ...disks];
}

const sourceKeyBlock = block({ ...keyFields, kms_key_self_link: kmsKeyField(clear({ computed: true })) });

/** Sent as `initializeParams`, which a read of the VM seldom has, and read from the disk itself. */
export const initializeParams = block({
  image: optional(image, "The image or image family to start from.", {
    api: {
      read: (disk: Disk, site: Site<{ image: Maybe<string> }>) => readSourceImage(disk, site, true),
      write: "sourceImage",
    },
    unset: keepLive(),
  }),
  snapshot: optional(snapshotLink, "The snapshot to start from.", {
    api: {
      read: (disk: Disk, { owner }: Site<{ snapshot: Maybe<string> }>) => asText(owner.snapshot) || disk.sourceSnapshot,
      write: "sourceSnapshot",
    },
    unset: keepLive(),
  }),
  size: optional(int64(1), "The size in GB. Default: the image's.", {
    api: { read: "sizeGb", write: "diskSizeGb" },
    unset: keepLive(),
  }),
  type: optional(catalogued("diskTypes"), "The disk type, such as pd-balanced.", {
    api: { read: "type", write: "diskType" },
    unset: keepLive(),
  }),
  labels: optional(labelMap, "The disk's labels. Those that others add are kept.", {
    unset: shared({ computed: true }),
  }),
  resource_policies: optional(listOf(policyLink, { max: 1 }), "A snapshot schedule. One that others add is kept.", {
    unset: shared({ computed: true }),
  }),
  ...tunedFields,
  architecture: optional(oneOf("X86_64", "ARM64"), "The CPU architecture.", { unset: keepLive() }),
  enable_confidential_compute: optional(bool, "Whether the disk is in confidential mode."),
  storage_pool: optional(catalogued("storagePools"), "The storage pool to put it in."),
  replica_zones: optional(listOf(replicaZoneKind), "Two zones, for a regional disk."),
  resource_manager_tags: optional(mapOf(text), "Resource Manager tags to bind.", {
    api: { write: "resourceManagerTags" },
  }),
  source_image_encryption_key: optional(sourceKeyBlock, "The key of the image.", {
    api: { write: "sourceImageEncryptionKey" },
  }),
  source_snapshot_encryption_key: optional(sourceKeyBlock, "The key of the snapshot.", {
    api: { write: "sourceSnapshotEncryptionKey" },
  }),
});

export const guestFeature: Scalar<string, compute.Schema$GuestOsFeature> = {
  shape: "scalar",
  type: "string",
  encode: (type) => ({ type }),
  decode: ({ type }) => type ?? "",
};

export const deviceNameField = optional(text, "Its name under /dev/disk/by-id/google-*.", { unset: keepLive() });
export const modeField = optional(diskMode, "Whether it can be written.", { unset: defaultTo("READ_WRITE") });
export const forceAttachField = optional(bool, "Attach a regional disk even if another VM has it.", {
  api: { write: "forceAttach" },
});

export const bootDiskField = required(
  block({
    source: optional(diskLink, "An existing disk to boot from.", { unset: keepLive() }),
    initialize_params: optional(initializeParams, "A new disk, created with the VM.", {
      api: { read: ({ $details }: BootDisk) => $details ?? UNSEEN, write: "initializeParams" },
      unset: keepLive(),
    }),
    auto_delete: optional(bool, "Delete the disk with the VM.", { unset: defaultTo(true) }),
    device_name: deviceNameField,
    mode: modeField,
    interface: optional(diskInterface, "How it is attached.", {
      api: {
        read: (disk: AttachedDisk, { owner }: Site<{ interface: Maybe<string> }>) =>
          ifDeclared(owner.interface, disk.interface, ""),
        write: "interface",
      },
    }),
    guest_os_features: optional(listOf(guestFeature), "Features of the guest, besides its image's.", {
      unset: keepLive(),
    }),
    force_attach: forceAttachField,
    ...diskKeyFields,
  }),
  "The disk to boot from.",
  {
    api: {
      read(vm: InstanceWithDisk) {
        const attached = vm.$fallback ?? bootDiskOf(vm);
        const disk: BootDisk | undefined = attached && { ...attached, $details: vm.$bootDisk };
        return disk ?? UNSEEN;
      },
      write: (body: Instance, disk: AttachedDisk) => appendDisks(body, [{ ...disk, boot: true }]),
    },
  },
);
