// A template lists its disks alike. A VM has three arguments for them, and none for a data disk that is made with it.
import type { AttachedDisk } from "../../../google/types.ts";
import type { Properties } from "../../../parts/template/preview.ts";

export const DISK_ARGUMENTS = ["boot_disk", "scratch_disk", "attached_disk"] as const;
export type DiskArgument = (typeof DISK_ARGUMENTS)[number];

export const argumentOf = ({ boot, type }: AttachedDisk): DiskArgument =>
  boot ? "boot_disk" : type === "SCRATCH" ? "scratch_disk" : "attached_disk";

export const disksFor = (name: DiskArgument, { disks = [] }: Pick<Properties, "disks">): AttachedDisk[] =>
  disks.filter((disk) => argumentOf(disk) === name);

/** The API numbers a disk that has no device name, so such a name changes when another disk comes or goes. */
export const ownDeviceName = ({ deviceName }: AttachedDisk): string | undefined =>
  deviceName && !/^(persistent-disk|local-ssd)-\d+$/.test(deviceName) ? deviceName : undefined;

export const sizeOf = ({ diskSizeGb, initializeParams }: AttachedDisk) => initializeParams?.diskSizeGb ?? diskSizeGb;

/** All that decides what a new data disk is, without what the API adds to its answer. */
export function recipeOf(disk: AttachedDisk): unknown[] {
  const params = disk.initializeParams ?? {};
  return [
    ...[disk.autoDelete, disk.mode, disk.interface, ownDeviceName(disk), sizeOf(disk), disk.guestOsFeatures],
    ...[disk.diskEncryptionKey?.kmsKeyName, params.diskName, params.diskType, params.sourceImage],
    ...[params.sourceSnapshot, params.labels, params.provisionedIops, params.provisionedThroughput],
    ...[params.resourcePolicies, params.storagePool, params.resourceManagerTags, params.replicaZones],
  ];
}
