// The disks of a swap: the one that it makes, the one that it leaves, and those that an earlier try left behind.
import { createHash, randomBytes } from "node:crypto";
import { asText, type Call, failedAs, fieldsOf, type Site } from "../../../core/declare/index.ts";
import { isAttributed } from "../../../google/attribution.ts";
import { deleteCall } from "../../../google/calls.ts";
import { addressOfLink, askAbout, lookUp, relativePath } from "../../../google/kinds/link.ts";
import type { Disk, Instance } from "../../../google/types.ts";
import { isOn } from "../../../parts/common/safeguards.ts";
import { snapshotStep } from "../../../parts/disk/last-snapshot.ts";
import { bootDiskOf } from "../../../parts/instance/boot-disk.ts";
import type { MadeDisk } from "../../../parts/instance/swap-record.ts";
import type { Vm } from "../fields.ts";

const LONGEST_PREFIX = 54;

export const bootDiskIn = (vm: Vm): string => relativePath(asText(fieldsOf(vm.boot_disk).source));
export const attachedBootDisk = (vm: Instance): string => relativePath(asText(bootDiskOf(vm)?.source));

/** Anyone who can write the VM's metadata can write a record, so only this marks a disk as Steady's to delete. */
const markOf = (vm: Vm) => `Made by Steady as the boot disk of instance ${asText(vm.instance_id)}.`;
export const wasMadeBySwap = (disk: Disk | undefined, vm: Vm): boolean => disk?.description === markOf(vm);

/** Whether a provider has marked a boot disk as a resource's. One that was made for the VM has the labels of its config. */
export function isAttributedBootDisk(disk: Disk | undefined, vm: Vm): boolean {
  if (!disk || !isAttributed(disk) || wasMadeBySwap(disk, vm)) return false;
  return (
    disk.name !== vm.name || Date.parse(asText(disk.creationTimestamp)) < Date.parse(asText(vm.creation_timestamp))
  );
}

export function specOf(vm: Vm): string {
  const { initialize_params, guest_os_features, kms_key_self_link, disk_encryption_service_account } = fieldsOf(
    vm.boot_disk,
  );
  const spec = [initialize_params, guest_os_features, kms_key_self_link, disk_encryption_service_account];
  return createHash("sha256").update(JSON.stringify(spec)).digest("hex").slice(0, 16);
}

/** Disks cannot be renamed, and the old one has the VM's name. */
export function newDiskPath({ selfLink, name }: Instance): string {
  const zone = relativePath(asText(selfLink)).replace(/\/instances\/.*/, "");
  return `${zone}/disks/${asText(name).slice(0, LONGEST_PREFIX)}-${randomBytes(4).toString("hex")}`;
}

/** The disk that a new VM would get from `request`. */
export function newDisk(name: string, request: Instance, vm: Vm): Disk {
  const { initializeParams, diskEncryptionKey, guestOsFeatures } = bootDiskOf(request) ?? {};
  const { diskSizeGb: sizeGb, diskType: type, resourceManagerTags, ...alike } = initializeParams ?? {};
  const params = resourceManagerTags ? { resourceManagerTags } : undefined;
  return { ...alike, name, description: markOf(vm), sizeGb, type, params, diskEncryptionKey, guestOsFeatures };
}

export const diskDelete = (id: string): Call<unknown> => ({
  ...deleteCall(addressOfLink(id), []),
  name: "disks.delete",
  level: "live",
});

/** A read may not show the disk yet, so its delete is sent in any case. */
const leftoverDelete = (id: string): Call<unknown> => ({
  ...diskDelete(id),
  once: true,
  perform: ({ send }) =>
    send(diskDelete(id)).catch((cause) => {
      if (!failedAs(cause, "missing")) throw cause;
    }),
});

/** Deletes the disks that a swap made in vain, except one that may hold data. `notes` name those that stay. */
export function leftoverCalls(made: readonly MadeDisk[], vm: Vm, site: Site) {
  const ours = made.flatMap((one) => {
    const disk = lookUp<Disk>(one.source, site);
    const isOurs = disk ? wasMadeBySwap(disk, vm) : askAbout(one.source, site).status === "missing";
    return isOurs ? [{ ...one, disk }] : [];
  });
  const isSnapshotted = isOn("snapshot_before_delete", vm, site.world.defaults);
  const calls = ours
    .filter(({ hasServed }) => !hasServed)
    .flatMap(({ source: id, disk }) => [
      ...(isSnapshotted && disk?.lastAttachTimestamp ? [snapshotStep({ id })] : []),
      leftoverDelete(id),
    ]);
  const kept = ours.flatMap(({ hasServed, disk }) => (hasServed && disk ? [disk.name] : []));
  const note = (name: unknown) =>
    `Kept: disk ${name}, on which the VM ran after an unfinished swap. Delete it if you need nothing on it.`;
  return { calls, notes: kept.map(note) };
}
