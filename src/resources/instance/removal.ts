import {
  asText,
  blocksOf,
  type Call,
  fieldsOf,
  itemsOf,
  type Loss,
  loss,
  type Maybe,
  type RemovalWork,
} from "../../core/declare/index.ts";
import { isAttributed } from "../../google/attribution.ts";
import { deleteCall, vmCall } from "../../google/calls.ts";
import { lookUp, relativePath } from "../../google/kinds/link.ts";
import { lastSegment } from "../../google/place.ts";
import type { Disk, Instance } from "../../google/types.ts";
import { isReserved } from "../../google/uses.ts";
import { isOn } from "../../parts/common/safeguards.ts";
import { snapshotProbe, snapshotStep } from "../../parts/disk/last-snapshot.ts";
import { isLocked, suppliedKeyOf } from "../../parts/instance/disk-keys.ts";
import { recordOn } from "../../parts/instance/swap-record.ts";
import { autoDeleteCall } from "./disk-methods.ts";
import { externalIpsOf, lossOfIp } from "./external-ips.ts";
import { disksOf, type Vm, vmField } from "./fields.ts";
import { graceOf, power, startCall } from "./power.ts";
import {
  attachedBootDisk,
  bootDiskIn,
  diskDelete,
  isAttributedBootDisk,
  leftoverCalls,
  wasMadeBySwap,
} from "./swap/disks.ts";

interface AutoDeleted {
  id: string;
  deviceName: Maybe<string>;
  isBoot: boolean;
  /** An unfinished swap has detached it, so the API would leave it behind. */
  isDetached?: boolean;
}

export function autoDeletedBootDisk(vm: Vm): string[] {
  const { auto_delete, source } = fieldsOf(vm.boot_disk);
  return auto_delete === true ? [relativePath(asText(source))] : [];
}

/** Deleting the VM also deletes each disk that has autoDelete. Other tools can set that on a data disk. */
function autoDeleted({ have, site }: RemovalWork<Vm>, live: Instance | undefined): AutoDeleted[] {
  const isDetached = live !== undefined && recordOn(live) !== undefined && attachedBootDisk(live) !== bootDiskIn(have);
  const deviceName = fieldsOf(have.boot_disk).device_name;
  return [
    ...autoDeletedBootDisk(have)
      .filter((id) => !isDetached || lookUp(id, site))
      .map((id) => ({ id, deviceName, isBoot: true, isDetached })),
    ...(live?.disks ?? []).flatMap(({ autoDelete, boot, source, deviceName }) =>
      autoDelete && (!boot || isDetached) && source
        ? [{ id: relativePath(source), deviceName, isBoot: boot === true }]
        : [],
    ),
  ];
}

/** The VM as the API has it, if that may show more than its state does. */
function liveOf({ have, site }: RemovalWork<Vm>): Instance | undefined {
  const { memory, defaults } = site.world;
  const maySwap = memory.unfinished?.swap || isOn("swap_boot_disk", have, defaults);
  return maySwap || itemsOf(have.attached_disk).length > 0 ? lookUp<Instance>(asText(have.id), site) : undefined;
}

/** A disk that has a resource, in this state or in another, goes only by that resource, with its safeguards. */
function hasResource({ id, isBoot }: AutoDeleted, { have, site, isManaged }: RemovalWork<Vm>): boolean {
  if (isManaged(id, false)) return true;
  const disk = lookUp<Disk>(id, site);
  if (isBoot ? isAttributedBootDisk(disk, have) : disk && isAttributed(disk)) return true;
  return lastSegment(id) !== have.name && !wasMadeBySwap(disk, have) && isManaged(id, true);
}

const keepDisk = (vm: string, { id, deviceName }: AutoDeleted): Call<Vm> => ({
  ...autoDeleteCall(vm, deviceName, false),
  level: "live",
  notes: [`Disk ${lastSegment(id)} has a resource of its own, so it does not go with the VM, despite auto-delete.`],
  undo: () => autoDeleteCall(vm, deviceName, true),
});

function internalIps({ have, site }: RemovalWork<Vm>): Loss[] {
  return blocksOf(have.network_interface).flatMap(({ network_ip }, index) => {
    const address = asText(network_ip);
    const reserved = !address || isReserved(address, site);
    const where = vmField("network_interface", index, "network_ip");
    return reserved ? [] : [loss("internalIp", address, { certain: reserved === false, path: where })];
  });
}

/**
 * The VM is stopped first, so that its snapshots miss no write. One that could not be started again as it was, if a
 * snapshot fails, is left running.
 */
function snapshots(ids: string[], { address, have, site }: RemovalWork<Vm>): Call<Vm>[] {
  const entries = disksOf(have);
  const disks = ids.map((id) => {
    const entry = entries.find(({ source }) => relativePath(asText(source)) === id);
    return { id, key: entry && suppliedKeyOf(entry) };
  });
  const mayStop = itemsOf(have.scratch_disk).length === 0 && !entries.some(isLocked);
  const stop: Call<Vm> = {
    ...vmCall(address, "stop", { level: "restart", pauses: true, ...graceOf(have) }),
    undo: () => startCall(address, have, site),
  };
  const [first] = disks;
  const stops = first && mayStop && power.state(have) === "running";
  return [...(stops ? [snapshotProbe(first), stop] : []), ...disks.map(snapshotStep)];
}

export function removeVm(work: RemovalWork<Vm>): Call<Vm>[] {
  const { address, have, site } = work;
  const live = liveOf(work);
  const disks = autoDeleted(work, live);
  const kept = disks.filter((disk) => hasResource(disk, work));
  const doomed = disks.filter((disk) => !kept.includes(disk));
  const snapshotted = isOn("snapshot_before_delete", have, site.world.defaults) || undefined;
  const inUse = [bootDiskIn(have), live && attachedBootDisk(live)];
  const made = recordOn(live)?.made.filter(({ source }) => !inUse.includes(source));
  const leftovers = leftoverCalls(made ?? [], have, site);
  const losses = [
    ...doomed.map(({ id, isBoot }) =>
      loss(isBoot ? "bootDisk" : "autoDeleteDisk", lastSegment(id), { id, snapshotted }),
    ),
    ...(itemsOf(have.scratch_disk).length > 0 ? [loss("localSsd")] : []),
    ...externalIpsOf(have)
      .flatMap((external) => (external.ip ? [lossOfIp(external, site)] : []))
      .filter(({ kind }) => kind === "ephemeralIp"),
    ...internalIps(work),
    loss("workload"),
  ];
  const grace = graceOf(have);
  return [
    ...kept.filter(({ isDetached }) => !isDetached).map((disk) => keepDisk(address, disk)),
    ...(snapshotted
      ? snapshots(
          doomed.map(({ id }) => id),
          work,
        )
      : []),
    ...leftovers.calls,
    ...doomed.filter(({ isDetached }) => isDetached).map(({ id }) => diskDelete(id)),
    { ...deleteCall(address, losses), ...grace, notes: [...(grace.notes ?? []), ...leftovers.notes] },
  ];
}
