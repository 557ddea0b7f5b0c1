import { type Loss, loss } from "../../core/cost/loss.ts";
import type { Call } from "../../core/declare/method.ts";
import type { RemovalWork } from "../../core/declare/resource.ts";
import type { Scope } from "../../core/scope.ts";
import { type Attributes, asList, asObject, asText, at, textAt } from "../../core/value.ts";
import { deleteCall, post } from "../../google/collection.ts";
import { relativePath } from "../../google/kinds/link.ts";
import { isAttributed } from "../../google/labels.ts";
import { lastSegment } from "../../google/place.ts";
import { lookUp, reservationsOf } from "../../google/uses.ts";
import { externalIpsOf, lossOfIp } from "./external-ips.ts";

interface AutoDeleted {
  id: string;
  deviceName: string;
  isBoot: boolean;
}

export const autoDeletedBootDisk = (vm: Attributes): string[] =>
  at(vm, "boot_disk", "auto_delete") === true ? [relativePath(textAt(vm, "boot_disk", "source"))] : [];

/** Deleting the VM also deletes each disk that has autoDelete. Other tools can set that on a data disk. */
function autoDeleted(scope: Scope): AutoDeleted[] {
  const vm = scope.root;
  const live = asList(vm.attached_disk).length > 0 ? lookUp(asText(vm.id), scope) : undefined;
  const dataDisks = asList(live?.disks)
    .map((disk) => asObject(disk))
    .filter(({ autoDelete, boot, source }) => autoDelete && !boot && source);
  return [
    ...autoDeletedBootDisk(vm).map((id) => ({ id, deviceName: textAt(vm, "boot_disk", "device_name"), isBoot: true })),
    ...dataDisks.map(({ source, deviceName }) => ({
      id: relativePath(asText(source)),
      deviceName: asText(deviceName),
      isBoot: false,
    })),
  ];
}

/** A disk that has a resource, in this state or in another, goes only by that resource, with its safeguards. */
function hasResource({ id, isBoot }: AutoDeleted, { have, scope, isManaged }: RemovalWork): boolean {
  if (isManaged(id, false)) return true;
  const disk = lookUp(id, scope);
  // A boot disk that was made with its VM has whatever labels the VM's config gave it.
  const isOlder = Date.parse(asText(disk?.creationTimestamp)) < Date.parse(asText(have.creation_timestamp));
  if (disk && isAttributed(disk) && (isOlder || !isBoot)) return true;
  return lastSegment(id) !== have.name && isManaged(id, true);
}

function keepDisk(vm: string, { id, deviceName }: AutoDeleted): Call {
  const set = (autoDelete: boolean) =>
    post(vm, "setDiskAutoDelete", undefined, { query: { deviceName, autoDelete: String(autoDelete) } });
  const note = `Disk ${lastSegment(id)} has a resource of its own, so it does not go with the VM, despite auto-delete.`;
  return { ...set(false), level: "live", notes: [note], undo: () => set(true) };
}

function internalIps(scope: Scope): Loss[] {
  return asList(scope.root.network_interface).flatMap((nic, index) => {
    const ip = textAt(nic, "network_ip");
    const reservations = ip ? reservationsOf(ip, scope) : [];
    if (!ip || reservations?.length) return [];
    const path = ["network_interface", index, "network_ip"];
    return [loss("internalIp", ip, { certain: reservations !== undefined, path })];
  });
}

export function removeVm(work: RemovalWork): Call[] {
  const { address, have, scope } = work;
  const disks = autoDeleted(scope);
  const kept = disks.filter((disk) => hasResource(disk, work));
  const losses = [
    ...disks
      .filter((disk) => !kept.includes(disk))
      .map(({ id, isBoot }) => loss(isBoot ? "bootDisk" : "autoDeleteDisk", lastSegment(id), { id })),
    ...(asList(have.scratch_disk).length > 0 ? [loss("localSsd")] : []),
    ...externalIpsOf(have)
      .flatMap((external) => (external.ip ? [lossOfIp(external, scope)] : []))
      .filter(({ kind }) => kind === "ephemeralIp"),
    ...internalIps(scope),
    loss("workload"),
  ];
  return [...kept.map((disk) => keepDisk(address, disk)), deleteCall(address, losses)];
}
