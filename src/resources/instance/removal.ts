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
import { deleteCall } from "../../google/calls.ts";
import { lookUp, relativePath } from "../../google/kinds/link.ts";
import { lastSegment } from "../../google/place.ts";
import type { Disk, Instance } from "../../google/types.ts";
import { isReserved } from "../../google/uses.ts";
import { isAttributed } from "../../parts/common/labels.ts";
import { autoDeleteCall } from "./disk-methods.ts";
import { externalIpsOf, lossOfIp } from "./external-ips.ts";
import { type Vm, vmField } from "./fields.ts";
import { graceOf } from "./power.ts";

interface AutoDeleted {
  id: string;
  deviceName: Maybe<string>;
  isBoot: boolean;
}

export function autoDeletedBootDisk(vm: Vm): string[] {
  const { auto_delete, source } = fieldsOf(vm.boot_disk);
  return auto_delete === true ? [relativePath(asText(source))] : [];
}

/** Deleting the VM also deletes each disk that has autoDelete. Other tools can set that on a data disk. */
function autoDeleted({ have, site }: RemovalWork<Vm>): AutoDeleted[] {
  const live = itemsOf(have.attached_disk).length > 0 ? lookUp<Instance>(asText(have.id), site) : undefined;
  return [
    ...autoDeletedBootDisk(have).map((id) => ({ id, deviceName: fieldsOf(have.boot_disk).device_name, isBoot: true })),
    ...(live?.disks ?? []).flatMap(({ autoDelete, boot, source, deviceName }) =>
      autoDelete && !boot && source ? [{ id: relativePath(source), deviceName, isBoot: false }] : [],
    ),
  ];
}

/** A disk that has a resource, in this state or in another, goes only by that resource, with its safeguards. */
function hasResource({ id, isBoot }: AutoDeleted, { have, site, isManaged }: RemovalWork<Vm>): boolean {
  if (isManaged(id, false)) return true;
  const disk = lookUp<Disk>(id, site);
  // A boot disk that was made with its VM has whatever labels the VM's config gave it.
  const isOlder = Date.parse(asText(disk?.creationTimestamp)) < Date.parse(asText(have.creation_timestamp));
  if (disk && isAttributed(disk) && (isOlder || !isBoot)) return true;
  return lastSegment(id) !== have.name && isManaged(id, true);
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

export function removeVm(work: RemovalWork<Vm>): Call<Vm>[] {
  const { address, have, site } = work;
  const disks = autoDeleted(work);
  const kept = disks.filter((disk) => hasResource(disk, work));
  const losses = [
    ...disks
      .filter((disk) => !kept.includes(disk))
      .map(({ id, isBoot }) => loss(isBoot ? "bootDisk" : "autoDeleteDisk", lastSegment(id), { id })),
    ...(itemsOf(have.scratch_disk).length > 0 ? [loss("localSsd")] : []),
    ...externalIpsOf(have)
      .flatMap((external) => (external.ip ? [lossOfIp(external, site)] : []))
      .filter(({ kind }) => kind === "ephemeralIp"),
    ...internalIps(work),
    loss("workload"),
  ];
  return [...kept.map((disk) => keepDisk(address, disk)), { ...deleteCall(address, losses), ...graceOf(have) }];
}
