/** What each action does to a member's VM, as it begins and as it ends. */
import { beginCreate, destroy, finishCreate } from "../collection.ts";
import { attach } from "../instances/attached-disks.ts";
import { instances } from "../instances/index.ts";
import { addInterface } from "../instances/interfaces.ts";
import { checkCapacity, powerOff, powerOn } from "../instances/power.ts";
import { canonicalSettings, checkFit } from "../instances/settings.ts";
import { pathOf } from "../paths.ts";
import type { Subject } from "../references.ts";
import type { AttachedDisk, Disk, Instance, Nic } from "../shapes.ts";
import { discard, same, update } from "../store.ts";
import { type Action, type Fleet, type Member, subjectAt } from "./fleet.ts";
import { requestFor } from "./recipes.ts";
import { release } from "./stateful.ts";

const STATUS_DURING: Partial<Record<Action, string>> = {
  DELETING: "STOPPING",
  RECREATING: "STOPPING",
  RESTARTING: "STOPPING",
  STOPPING: "STOPPING",
  SUSPENDING: "SUSPENDING",
  STARTING: "STAGING",
  RESUMING: "STAGING",
};

const subjectOf = ({ world }: Fleet, { vm }: Member): Subject => ({
  ...subjectAt(world, vm),
  query: { discardLocalSsd: "true" },
});

export function removeVm(fleet: Fleet, member: Member): void {
  if (fleet.world.get(member.vm)) destroy(instances, subjectOf(fleet, member));
}

/** Changes what can change without a new VM. Disks and VLAN interfaces that are the same in both recipes stay. */
function refresh(fleet: Fleet, member: Member): void {
  const subject = subjectOf(fleet, member);
  const [was, is] = [member.recipe, member.next ?? member.recipe].map((recipe) =>
    requestFor(fleet, member, recipe),
  ) as [Instance, Instance];
  const lacking = <T extends AttachedDisk | Nic>(these: T[] = [], those: T[] = []) =>
    these.filter((one) => !those.some((other) => same({ ...one, index: 0 }, { ...other, index: 0 })));
  const dropped = lacking(was.disks, is.disks).map(({ deviceName }) => deviceName);
  const leaving = (fleet.world.need<Instance>(member.vm).disks ?? []).filter(({ deviceName }) =>
    dropped.includes(deviceName),
  );
  const staying = is.disks?.map(({ source }) => pathOf(source));
  update<Instance>(fleet.world, member.vm, (vm) => {
    const { labels, metadata, tags, machineType } = canonicalSettings(subject, is);
    const vlans = lacking(was.networkInterfaces, is.networkInterfaces).map(({ vlan }) => vlan);
    Object.assign(vm, { labels, metadata, tags, machineType });
    vm.disks = vm.disks?.filter(({ deviceName }) => !dropped.includes(deviceName));
    vm.networkInterfaces = vm.networkInterfaces?.filter(({ vlan }) => !vlan || !vlans.includes(vlan));
  });
  for (const { autoDelete, source } of leaving) {
    const disk = pathOf(source);
    if (autoDelete && !staying?.includes(disk) && !fleet.world.get<Disk>(disk)?.users) discard(fleet.world, disk);
  }
  update<Instance>(fleet.world, member.vm, (vm) => {
    for (const disk of lacking(is.disks, was.disks)) attach(vm, disk, subject);
    for (const nic of lacking(is.networkInterfaces, was.networkInterfaces)) addInterface(vm, nic, subject);
    checkFit(vm);
  });
}

function setPower(fleet: Fleet, member: Member, status: "RUNNING" | "TERMINATED" | "SUSPENDED"): void {
  const subject = subjectOf(fleet, member);
  update<Instance>(fleet.world, member.vm, (vm) => {
    if (status !== "RUNNING") return powerOff(vm, subject, status);
    checkCapacity(vm, subject);
    powerOn(vm, subject);
  });
}

const isMaking = ({ action }: Member) => action.includes("CREATING");

export function begin(fleet: Fleet, member: Member): void {
  const vm = fleet.world.get<Instance>(member.vm);
  const status = STATUS_DURING[member.action];
  if (vm && status) fleet.world.put(member.vm, { ...vm, status });
  else if (isMaking(member))
    beginCreate(instances, subjectOf(fleet, member), requestFor(fleet, member, member.next ?? member.recipe));
}

/** Returns what the member does next: its action again if that has a second half, or nothing if it has left. */
export function finish(fleet: Fleet, member: Member): Action | undefined {
  const status = fleet.world.get<Instance>(member.vm)?.status;
  switch (member.action) {
    case "ABANDONING":
      if (status) {
        update<Instance>(fleet.world, member.vm, ({ metadata = {} }) => {
          metadata.items = metadata.items?.filter(({ key }) => key !== "created-by");
        });
      }
      return undefined;
    case "DELETING":
      removeVm(fleet, member);
      release(fleet, member);
      return undefined;
    case "REFRESHING":
      if (!status) return "RECREATING";
      refresh(fleet, member);
      return status === "RUNNING" ? "VERIFYING" : "NONE";
    case "STOPPING":
    case "SUSPENDING":
      if (status) setPower(fleet, member, member.action === "STOPPING" ? "TERMINATED" : "SUSPENDED");
      return "NONE";
    case "RESTARTING":
      if (!status) return "RECREATING";
      setPower(fleet, member, "TERMINATED");
      refresh(fleet, member);
      return member.target === "STOPPED" ? "NONE" : "STARTING";
    case "STARTING":
    case "RESUMING":
      if (status) setPower(fleet, member, "RUNNING");
      return status ? "VERIFYING" : "RECREATING";
    default:
      if (status !== "PROVISIONING") {
        removeVm(fleet, member);
        return "RECREATING";
      }
      finishCreate(instances, subjectOf(fleet, member));
      return "VERIFYING";
  }
}
