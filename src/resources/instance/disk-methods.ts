import {
  advising,
  asText,
  atCreation,
  blocksOf,
  type Difference,
  defer,
  equal,
  fieldsOf,
  isEmpty,
  isUnknown,
  knownText,
  loss,
  type Maybe,
  method,
  refuse,
  replace,
  type StateOf,
  unlessUnrecorded,
  type ValueOf,
  wasImported,
  when,
} from "../../core/declare/index.ts";
import { vmCall } from "../../google/calls.ts";
import { imageMethods } from "../../google/kinds/image.ts";
import { addressOfLink } from "../../google/kinds/link.ts";
import { lastSegment } from "../../google/place.ts";
import type { AttachedDisk, Instance } from "../../google/types.ts";
import { keepingBundled } from "../../parts/common/bundled.ts";
import { hashOfKey, suppliedKeyChanges } from "../../parts/common/keys.ts";
import { checkedWhenDeclared } from "../../parts/common/unread.ts";
import { diskMethods, iopsChanges, keepingInherited } from "../../parts/disk/methods.ts";
import { bootDiskOf, type InstanceWithDisk } from "../../parts/instance/boot-disk.ts";
import { type attachedDisks, disksIn } from "../../parts/instance/data-disks.ts";
import type { Vm, VmChanges, VmWork } from "./fields.ts";
import { plannedMachineType } from "./machine-type-methods.ts";
import { RANKS } from "./ranks.ts";
import { updateCall } from "./update.ts";

const onBootDisk = diskMethods(
  (have: Vm) => addressOfLink(asText(fieldsOf(have.boot_disk).source)),
  (live: InstanceWithDisk) => live.$bootDisk,
);

export const autoDeleteCall = (vm: string, deviceName: Maybe<string>, autoDelete: boolean) =>
  vmCall(vm, "setDiskAutoDelete", { query: { deviceName: asText(deviceName), autoDelete: String(autoDelete) } });

const setAutoDelete = method("setDiskAutoDelete", "live", ({ address, have, want }: VmWork) => [
  autoDeleteCall(address, fieldsOf(have.boot_disk).device_name, fieldsOf(want.boot_disk).auto_delete === true),
]);

const renameDevice = method("update", "restart", (work: VmWork) => {
  const renamed: AttachedDisk = { deviceName: asText(fieldsOf(work.want.boot_disk).device_name) };
  return [
    updateCall(work, "restart", ({ live }) => ({
      disks: live.disks?.map((held) => (held.boot ? { ...held, ...renamed } : held)),
    })),
  ];
});

const shrinks = ({ from, to }: Difference<number>) => typeof to === "number" && to < Number(from);
const cannotShrink = advising(
  refuse,
  ({ from, to }) =>
    `The boot disk has ${from} GB, and a disk cannot shrink to ${to} GB. Set size = ${from}. ` +
    "To start over with a smaller disk, and lose this one, taint the VM.",
);

type Attachment = StateOf<typeof attachedDisks>;
type Attachments = Difference<ValueOf<typeof attachedDisks>>;

const counterpart = (disk: Attachment, list: Attachment[]) => list.find(({ source }) => equal(source, disk.source));

/** Whether the disk can stay attached as it is. */
function stays(disk: Attachment, list: Attachment[]): boolean {
  const other = counterpart(disk, list);
  return other !== undefined && equal(disk.mode, other.mode) && equal(disk.device_name, other.device_name);
}

/** Such a disk is attached first, or the server may give its name to a disk that has none. */
const hasAutomaticName = ({ device_name }: Attachment) => /^persistent-disk-\d+$/.test(asText(device_name));

/** A new mode or device name takes a detach and an attach. The other disks are not touched. */
const attachDisks = method("detachDisk, attachDisk", "interrupt", ({ address, have, want, later }: VmWork) => {
  const [held, wanted] = [blocksOf(have.attached_disk), blocksOf(want.attached_disk)];
  const detach = held
    .filter((disk) => !stays(disk, wanted))
    .map(({ source, device_name }) =>
      vmCall(address, "detachDisk", {
        query: { deviceName: asText(device_name) },
        rank: RANKS.release,
        losses: [loss("diskUse", lastSegment(asText(source)))],
      }),
    );
  const attach = (index: number) => {
    const diskIn = (request: Instance): AttachedDisk => disksIn(request, "PERSISTENT")[index] ?? {};
    return vmCall(address, "attachDisk", {
      body: later(({ request }) => ({ ...diskIn(request), forceAttach: undefined })),
      query: { forceAttach: later(({ request }) => (diskIn(request).forceAttach ? "true" : undefined)) },
      level: "live",
    });
  };
  const attachAll = (isDue: (disk: Attachment) => boolean) =>
    wanted.flatMap((disk, index) => (isDue(disk) && !stays(disk, held) ? [attach(index)] : []));
  return [
    ...detach,
    ...attachAll(hasAutomaticName),
    ...attachAll((disk) => !hasAutomaticName(disk)),
    ...(isUnknown(want.attached_disk) ? [attach(0)] : []),
  ];
});

/** The first disk that the config gives a key which it is not encrypted with. */
function rekeyed({ from, to }: Attachments): Attachment | undefined {
  return blocksOf(to).find((disk) => {
    const held = counterpart(disk, blocksOf(from));
    if (!held) return false;
    const raw = knownText(disk.disk_encryption_key_raw);
    const wrongKey = raw !== "" && hashOfKey(raw) !== held.disk_encryption_key_sha256;
    // The disk's own resource may move it to another KMS key in this apply, but cannot add one.
    return wrongKey || (knownText(disk.kms_key_self_link) !== "" && isEmpty(held.kms_key_self_link));
  });
}

const cannotRekey = advising(refuse, (change: Attachments) => {
  const name = lastSegment(asText(rekeyed(change)?.source));
  return `Disk ${name} is not encrypted with the key that the config gives, and attaching a disk cannot change its key.`;
});

function adviseOnKmsKey({ from, to }: Attachments): string | undefined {
  const moved = blocksOf(to).find((disk) => {
    const held = counterpart(disk, blocksOf(from));
    return held && !equal(held.kms_key_self_link, disk.kms_key_self_link);
  });
  const name = moved && lastSegment(asText(moved.source));
  return name && `Attaching a disk cannot change its key, so disk ${name} must get the new one from its own resource.`;
}

function onlyKeysDiffer(change: Attachments): boolean {
  const [held, wanted] = [blocksOf(change.from), blocksOf(change.to)];
  const isSameSet = held.length === wanted.length && wanted.every((disk) => stays(disk, held));
  return wasImported(change) && !isUnknown(change.to) && isSameSet;
}

export const diskChangesOfVm: VmChanges<"boot_disk" | "scratch_disk" | "attached_disk"> = {
  boot_disk: {
    fields: {
      source: replace,
      initialize_params: {
        fields: {
          image: imageMethods,
          snapshot: replace,
          size: [onBootDisk.grow, when("it shrinks", shrinks, cannotShrink)],
          type: replace,
          labels: onBootDisk.setLabels,
          resource_policies: onBootDisk.setPolicies,
          provisioned_iops: iopsChanges(onBootDisk.tune),
          provisioned_throughput: onBootDisk.tune,
          architecture: replace,
          enable_confidential_compute: replace,
          storage_pool: replace,
          replica_zones: replace,
          resource_manager_tags: atCreation,
          source_image_encryption_key: atCreation,
          source_snapshot_encryption_key: atCreation,
        },
      },
      auto_delete: setAutoDelete,
      device_name: renameDevice,
      mode: replace,
      interface: checkedWhenDeclared((vm: Instance) => bootDiskOf(vm)?.interface),
      guest_os_features: [keepingInherited, replace],
      force_attach: atCreation,
      disk_encryption_key_raw: suppliedKeyChanges("disk_encryption_key_sha256", "raw"),
      disk_encryption_key_rsa: suppliedKeyChanges("disk_encryption_key_sha256", "wrapped"),
      kms_key_self_link: [onBootDisk.setKmsKey, replace],
      disk_encryption_service_account: [unlessUnrecorded, replace],
    },
  },
  scratch_disk: [keepingBundled("bundledLocalSsds", plannedMachineType), replace],
  attached_disk: {
    whole: [
      when(
        "a disk that stays is given another key",
        (change: Attachments) => rekeyed(change) !== undefined,
        cannotRekey,
      ),
      when("the VM was imported, and state only lacks a disk's key", onlyKeysDiffer, defer),
      advising(attachDisks, adviseOnKmsKey),
    ],
    except: { force_attach: atCreation },
  },
};
