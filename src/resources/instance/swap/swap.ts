// `swap_boot_disk`: when it applies, and what its plan shows.
import {
  asText,
  fieldsOf,
  isEmpty,
  isUnknown,
  type Maybe,
  mapValues,
  type Reader,
  SERVER_PICKS,
  type Swap,
} from "../../../core/declare/index.ts";
import { mustExist } from "../../../google/address.ts";
import { addressOfLink } from "../../../google/kinds/link.ts";
import type { Disk, Instance } from "../../../google/types.ts";
import { isOn, isOpen } from "../../../parts/common/safeguards.ts";
import type { InstanceWithDisk } from "../../../parts/instance/boot-disk.ts";
import { isLocked, suppliedKeyOf } from "../../../parts/instance/disk-keys.ts";
import { recordOn } from "../../../parts/instance/swap-record.ts";
import { disksOf, type Vm, vmField } from "../fields.ts";
import { swapCalls } from "./calls.ts";
import { attachedBootDisk, bootDiskIn } from "./disks.ts";

const isSet = (value: unknown) => value !== SERVER_PICKS && !isEmpty(value);

function obstacle(have: Vm, fresh: Vm, defaults: object): string | undefined {
  if (isOpen("swap_boot_disk", fresh, defaults)) return "swap_boot_disk is not known until apply.";
  const [old, next] = [fieldsOf(have.boot_disk), fieldsOf(fresh.boot_disk)];
  const params = fieldsOf(next.initialize_params);
  const hasKey = [old, next].some((disk) => suppliedKeyOf(disk) || isLocked(disk));
  if (hasKey) return "the boot disk has a customer-supplied key, which the way back would need.";
  if (disksOf({ ...fresh, boot_disk: have.boot_disk }).some(isLocked))
    return "the config lacks the key of a disk, so the VM could not start again.";
  if ([next.source, params.image, params.snapshot].filter(isSet).length !== 1)
    return "the config must give just one of source, image and snapshot.";
  if (isSet(params.replica_zones)) return "it makes only zonal disks. Give a regional one as source.";
  const [was, wanted] = [fieldsOf(old.initialize_params).architecture, params.architecture].map((one) =>
    asText(one).toUpperCase(),
  );
  return was && wanted && was !== wanted ? "the CPU architecture changes." : undefined;
}

/** What a new disk takes over from the old one, unless the config sets it: its speed, its backups and its key. */
const INHERITED = ["type", "resource_policies", "kms_key_self_link", "disk_encryption_service_account"];
/** These stay with the attachment. */
const OF_THE_VM = ["device_name"];
/** An update would keep the old value of these, as only a new disk can take another. */
const FOR_A_NEW_DISK = [
  "resource_manager_tags",
  "source_image_encryption_key",
  "source_snapshot_encryption_key",
  "guest_os_features",
];

function renewed<Block extends object>(
  kept: Maybe<Block>,
  fresh: Maybe<Block>,
  staying: readonly string[],
): Maybe<Block> {
  if (!fresh || fresh === SERVER_PICKS || isEmpty(kept) || kept === SERVER_PICKS) return fresh;
  const old = kept as Record<string, unknown>;
  return mapValues(fresh as Record<string, unknown>, (value, name) => {
    if (value === SERVER_PICKS) return staying.includes(name) ? old[name] : value;
    return FOR_A_NEW_DISK.includes(name) && !isEmpty(value) ? value : old[name];
  }) as Block;
}

function plan(kept: Vm, fresh: Vm): Vm {
  const [old, next] = [fieldsOf(kept.boot_disk), fieldsOf(fresh.boot_disk)];
  const disk = fieldsOf(renewed(old, next, next.source === SERVER_PICKS ? [...OF_THE_VM, ...INHERITED] : OF_THE_VM));
  const initialize_params = isUnknown(next.initialize_params)
    ? next.initialize_params
    : renewed(old.initialize_params, next.initialize_params, INHERITED);
  return { ...kept, boot_disk: { ...disk, initialize_params } };
}

export const swap: Swap<Vm, InstanceWithDisk> = {
  field: "boot_disk",
  triggers: [
    vmField("boot_disk", "source"),
    vmField("boot_disk", "initialize_params", "image"),
    vmField("boot_disk", "initialize_params", "snapshot"),
  ],
  isOn: (vm, defaults) => isOn("swap_boot_disk", vm, defaults),
  partOf: bootDiskIn,
  obstacle,
  plan,
  isUnfinished: (vm) => recordOn(vm) !== undefined,
  calls: swapCalls,
};

/**
 * While a swap can still be undone, the VM as it would be then. The record counts only if it names the boot disk of the
 * stored state, so whoever can write the metadata cannot point Steady at another disk.
 */
export async function asBeforeSwap(vm: Instance, stored: Vm, reader: Reader): Promise<InstanceWithDisk | undefined> {
  const fallback = recordOn(vm)?.fallback;
  if (!fallback || fallback.source !== bootDiskIn(stored) || fallback.source === attachedBootDisk(vm)) return undefined;
  const answer = await reader.get(addressOfLink(fallback.source));
  const disk = answer.status === "missing" ? undefined : mustExist<Disk>(answer);
  if (disk?.id !== fallback.diskId || disk.status === "DELETING") return undefined;
  const { guestOsFeatures, diskEncryptionKey, selfLink: source } = disk;
  const { diskId: _, ...attachment } = fallback;
  return { ...vm, $bootDisk: disk, $fallback: { ...attachment, source, guestOsFeatures, diskEncryptionKey } };
}
