import { type Field, type Mapping, optional, required, UNSEEN } from "../../core/declare/field.ts";
import { block, listOf, mapOf } from "../../core/declare/kind.ts";
import {
  advising,
  atCreation,
  type Difference,
  method,
  refuse,
  replace,
  type Work,
  when,
} from "../../core/declare/method.ts";
import type { Reader } from "../../core/declare/resource.ts";
import { bool, int64, oneOf, text } from "../../core/declare/scalars.ts";
import { Failure, warning } from "../../core/diagnostic.ts";
import {
  type Attributes,
  asList,
  asObject,
  asText,
  at,
  isEmpty,
  type Json,
  type JsonObject,
  textAt,
} from "../../core/value.ts";
import { post } from "../../google/collection.ts";
import { image, imageMethods, readSourceImage } from "../../google/kinds/image.ts";
import { keyBlock } from "../../google/kinds/keys.ts";
import { addressOfLink, catalogued, diskLink, policyLink, snapshotLink } from "../../google/kinds/link.ts";
import { labelMap } from "../../google/labels.ts";
import { lastSegment, locationKind, projectOf } from "../../google/place.ts";
import { storedIfDeclared } from "../../google/unread.ts";
import { diskMethods, grows, keepingInherited } from "../disk/methods.ts";
import { diskKeyFields } from "./disk-keys.ts";
import { updateCall } from "./update.ts";

export const diskMode = oneOf("READ_WRITE", "READ_ONLY");
export const diskInterface = oneOf("SCSI", "NVME");

export const bootDiskOf = (vm: JsonObject): JsonObject | undefined =>
  asList(vm.disks)
    .map((disk) => asObject(disk))
    .find(({ boot }) => boot);

/**
 * The boot disk's image, size and labels are only on the disk. If it cannot be seen, as while it is detached for a
 * rescue, the state keeps what it had: that must not look like a change that replaces the VM.
 */
export async function withBootDisk(vm: JsonObject, stored: Attributes, reader: Reader): Promise<JsonObject> {
  const source = asText(bootDiskOf(vm)?.source);
  const answer = source ? await reader.get(addressOfLink(source)) : undefined;
  if (answer?.status === "found") return { ...vm, $bootDisk: answer.body };
  const reason = answer?.message ?? "It has no boot disk attached.";
  if (isEmpty(stored.boot_disk)) throw new Failure("refused", `Cannot read its boot disk. ${reason}`);
  const detail = `${reason}\nThe state keeps what it last knew of the disk, so drift there goes unnoticed.`;
  reader.warn(warning(`Cannot read the boot disk of VM "${asText(vm.name)}"`, detail, ["boot_disk"]));
  return vm;
}

/** Boot disk, local SSDs and attached disks share one list. */
export function appendDisks(body: JsonObject, disks: Json[]): void {
  body.disks = [...asList(body.disks), ...disks];
}

const disk = diskMethods(({ have, live }: Work) => ({
  address: addressOfLink(textAt(have, "boot_disk", "source")),
  live: asObject(live.$bootDisk),
}));

const setAutoDelete = method("setDiskAutoDelete", "live", ({ address, have, want }) => {
  const query = {
    deviceName: textAt(have, "boot_disk", "device_name"),
    autoDelete: String(at(want, "boot_disk", "auto_delete") === true),
  };
  return [post(address, "setDiskAutoDelete", undefined, { query })];
});

const renameDevice = method("update", "restart", (work) => {
  const deviceName = textAt(work.want, "boot_disk", "device_name");
  const disks = asList(work.live.disks).map((held) => (at(held, "boot") ? { ...asObject(held), deviceName } : held));
  return [updateCall(work, "restart", { disks })];
});

const shrinks = ({ from, to }: Difference) => typeof to === "number" && to < Number(from);
const cannotShrink = advising(
  refuse,
  ({ from, to }) =>
    `The boot disk has ${from} GB, and a disk cannot shrink to ${to} GB. Set size = ${from}. ` +
    "To start over with a smaller disk, and lose this one, taint the VM.",
);

const fixed = { unset: "keep", via: [replace] } as const;
const sourceKey = (doc: string, write: string) =>
  optional(keyBlock(["raw", "wrapped"], { computed: true }), doc, { api: { write }, via: [atCreation] });
const onDisk = (read: string, write: string): Mapping => ({ read, write });

/** Sent as `initializeParams`, which the API never returns, and read from the disk itself. */
const initializeParams = block({
  image: optional(image, "The image or image family to start from.", {
    api: { read: (source, scope) => readSourceImage(source, scope, true), write: "sourceImage" },
    unset: "keep",
    via: imageMethods,
  }),
  snapshot: optional(snapshotLink, "The snapshot to start from.", {
    api: { read: (source, { owner }) => asText(owner.snapshot) || source.sourceSnapshot, write: "sourceSnapshot" },
    ...fixed,
  }),
  size: optional(int64(1), "The size in GB. Default: the image's.", {
    api: onDisk("sizeGb", "diskSizeGb"),
    unset: "keep",
    via: [when("it grows", grows, disk.resize), when("it shrinks", shrinks, cannotShrink)],
  }),
  type: optional(catalogued("diskTypes"), "The disk type, such as pd-balanced.", {
    api: onDisk("type", "diskType"),
    ...fixed,
  }),
  labels: optional(labelMap, "The disk's labels. Those that others add are kept.", {
    computed: true,
    shared: {},
    via: [disk.setLabels],
  }),
  resource_policies: optional(listOf(policyLink, { max: 1 }), "A snapshot schedule. One that others add is kept.", {
    computed: true,
    shared: {},
    via: [disk.setPolicies],
  }),
  provisioned_iops: optional(int64(1), "I/O operations per second.", { unset: "keep", via: [disk.tune] }),
  provisioned_throughput: optional(int64(1), "Throughput in MB per second.", { unset: "keep", via: [disk.tune] }),
  architecture: optional(oneOf("X86_64", "ARM64"), "The CPU architecture.", fixed),
  enable_confidential_compute: optional(bool, "Whether the disk is in confidential mode.", { via: [replace] }),
  storage_pool: optional(catalogued("storagePools"), "The storage pool to put it in.", { via: [replace] }),
  replica_zones: optional(
    listOf({
      ...locationKind,
      encode: (zone: string, { root }) =>
        zone.includes("/") ? zone : `projects/${projectOf(root)}/zones/${lastSegment(zone)}`,
    }),
    "Two zones, for a regional disk.",
    { via: [replace] },
  ),
  resource_manager_tags: optional(mapOf(text), "Resource Manager tags to bind.", {
    api: { write: "resourceManagerTags" },
    via: [atCreation],
  }),
  source_image_encryption_key: sourceKey("The key of the image.", "sourceImageEncryptionKey"),
  source_snapshot_encryption_key: sourceKey("The key of the snapshot.", "sourceSnapshotEncryptionKey"),
});

export const bootDisk: Field = required(
  block({
    source: optional(diskLink, "An existing disk to boot from.", fixed),
    initialize_params: optional(initializeParams, "A new disk, created with the VM.", {
      api: { read: ({ $details }) => $details ?? UNSEEN, write: "initializeParams" },
      unset: "keep",
    }),
    auto_delete: optional(bool, "Delete the disk with the VM.", { default: true, via: [setAutoDelete] }),
    device_name: optional(text, "Its name under /dev/disk/by-id/google-*.", { unset: "keep", via: [renameDevice] }),
    mode: optional(diskMode, "Whether it can be written.", { default: "READ_WRITE", via: [replace] }),
    interface: optional(diskInterface, "How it is attached.", storedIfDeclared("interface", "", bootDiskOf)),
    guest_os_features: optional(
      listOf({ ...text, encode: (type) => ({ type }), decode: (feature) => textAt(feature, "type") }),
      "Features of the guest, besides its image's.",
      { unset: "keep", via: [keepingInherited, replace] },
    ),
    force_attach: optional(bool, "Attach a regional disk even if another VM has it.", {
      api: { write: "forceAttach" },
      via: [atCreation],
    }),
    ...diskKeyFields,
  }),
  "The disk to boot from.",
  {
    api: {
      read: (vm) => (bootDiskOf(vm) ? { ...bootDiskOf(vm), $details: vm.$bootDisk } : UNSEEN),
      write: (body, json) => appendDisks(body, [{ ...asObject(json), boot: true }]),
    },
  },
);
