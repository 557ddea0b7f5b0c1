// The calls that are left of a swap, or of the way back from one. They follow from the record and from fresh reads.
import {
  asText,
  blocksOf,
  type Call,
  Failure,
  fieldsOf,
  InputError,
  ifKnown,
  isAbandoned,
  loss,
  SERVER_PICKS,
  type SwapCalls,
  type SwapWork,
} from "../../../core/declare/index.ts";
import { insertCall, vmCall } from "../../../google/calls.ts";
import { askAbout, diskLink, lookUp, relativePath } from "../../../google/kinds/link.ts";
import { labelOf, lastSegment } from "../../../google/place.ts";
import type { AttachedDisk, Disk, Instance } from "../../../google/types.ts";
import { isOn } from "../../../parts/common/safeguards.ts";
import { snapshotProbe, snapshotStep } from "../../../parts/disk/last-snapshot.ts";
import { bootDiskOf, type InstanceWithDisk } from "../../../parts/instance/boot-disk.ts";
import {
  type MadeDisk,
  recordOn,
  SWAP_KEY,
  type SwapRecord,
  storeRecord,
} from "../../../parts/instance/swap-record.ts";
import { type Vm, vmField } from "../fields.ts";
import { power } from "../power.ts";
import { timeOf } from "../stops.ts";
import {
  attachedBootDisk,
  bootDiskIn,
  diskDelete,
  isAttributedBootDisk,
  leftoverCalls,
  newDisk,
  newDiskPath,
  specOf,
  wasMadeBySwap,
} from "./disks.ts";
import { permissionCheck } from "./permissions.ts";

type Work = SwapWork<Vm, InstanceWithDisk>;

export function swapCalls(work: Work): SwapCalls {
  const { have, before, causes } = work;
  const vm =
    work.live ?? (before.world.memory.unfinished?.swap ? lookUp<Instance>(asText(have.id), before) : undefined);
  const record = recordOn(vm);
  if (causes.length > 0) return new Exchange(work, vm, record).forward();
  return record ? new Exchange(work, vm, record).back(record) : { preparing: [], whileStopped: [], afterStart: [] };
}

class Exchange {
  /** The boot disk of the state, which is the one to go back to, and the one that is attached now. */
  private readonly old: string;
  private readonly attached: string;
  private readonly made: MadeDisk[];

  /** A plan has no `vm` unless a swap is unfinished. */
  constructor(
    private readonly work: Work,
    private readonly vm: Instance | undefined,
    private readonly record: SwapRecord | undefined,
  ) {
    this.attached = vm ? attachedBootDisk(vm) : bootDiskIn(work.have);
    this.old = work.isFinal ? this.attached : bootDiskIn(work.have);
    this.made = (record?.made ?? [])
      .filter(({ source }) => source !== this.old)
      .map((one) => (this.hasServed(one) ? { ...one, hasServed: true } : one));
  }

  forward(): SwapCalls {
    this.checkProvable();
    const { work, record, old, made } = this;
    const { want, after, later, causes, paths } = work;
    const { source, device_name, auto_delete, mode, interface: bus } = fieldsOf(want.boot_disk);
    const [isGiven, spec] = [source !== SERVER_PICKS, specOf(want)];
    const target = isGiven ? this.pathOf(source) : made.find((one) => one.spec === spec)?.source;
    const isRecorded = record?.fallback.source === old && (isGiven || target !== undefined);
    const nextMade = (vm: Instance) => (isGiven || target ? made : [...made, { source: newDiskPath(vm), spec }]);
    const insert = {
      ...insertCall(
        `${work.address.replace(/\/instances\/.*/, "")}/disks`,
        later(({ request }) => newDisk(lastSegment(target ?? ""), request, want)),
      ),
      name: "disks.insert",
    };
    const attachment = {
      deviceName: asText(device_name) || undefined,
      autoDelete: auto_delete === true,
      mode: asText(mode).toUpperCase() || undefined,
      interface: asText(bus).toUpperCase() || undefined,
    };
    const whileStopped = this.exchange(target, attachment, { paths: causes });
    const goes = this.oldDiskGoes();
    const isSnapshotted = goes && isOn("snapshot_before_delete", want, after.world.defaults);
    const lost = loss("bootDisk", lastSegment(old), { id: old, snapshotted: isSnapshotted || undefined });
    const fate = goes
      ? `Disk ${lastSegment(old)} is deleted last, once the VM is ready on the new one, or at once if it stays stopped.`
      : `Kept: disk ${lastSegment(old)}, which is only detached.`;
    return {
      preparing: [
        ...(whileStopped.length > 0 ? [permissionCheck(work.address, work.endsIn === "running")] : []),
        ...(isSnapshotted && whileStopped.length > 0 ? [snapshotProbe({ id: old })] : []),
        ...(isRecorded && !this.mustMark(target) ? [] : [this.write(nextMade)]),
        ...(isGiven || (target && (target === this.attached || lookUp(target, after))) ? [] : [insert]),
      ],
      whileStopped,
      afterStart: [
        ...(isSnapshotted ? [snapshotStep({ id: old })] : []),
        ...(goes ? [{ ...diskDelete(old), level: "replace" as const, losses: [lost], paths }] : []),
        ...this.cleanUp(target, [`The VM keeps its id, internal IPs and other disks. ${fate}`], goes ? [] : paths),
      ],
    };
  }

  back({ fallback: { source: _, diskId: __, ...attachment } }: SwapRecord): SwapCalls {
    const { old } = this;
    const notes = [`The VM goes back to its old boot disk ${lastSegment(old)}.`];
    return {
      preparing: this.mustMark(old) ? [this.write(() => this.made)] : [],
      whileStopped: this.exchange(old, attachment, { notes }),
      afterStart: this.cleanUp(old, [], []),
    };
  }

  /** A VM that ran when its swap began must prove itself on the new disk, unless the config now wants it down. */
  private checkProvable(): void {
    const { have, want, endsIn } = this.work;
    if (!this.record?.wasRunning || endsIn === "running" || power.wanted(want) || this.attached === this.old) return;
    throw new InputError(
      `Cannot finish the boot disk swap of VM ${labelOf(have)}`,
      "It has been stopped since the swap began, and was never seen ready on the new disk. Start it, or change the " +
        'config back. To give the old disk up all the same, set desired_status = "TERMINATED".',
    );
  }

  private pathOf(source: unknown): string | undefined {
    return asText(source) ? ifKnown(() => String(diskLink.canonical?.(asText(source), this.work.after))) : undefined;
  }

  /** Whether an earlier run left the VM running on this disk. */
  private hasServed({ source }: MadeDisk): boolean {
    const found = this.work.found ?? this.vm;
    if (!found || attachedBootDisk(found) !== source) return false;
    const disk = lookUp<Disk>(source, this.work.before);
    return disk !== undefined && timeOf(found.lastStartTimestamp) >= timeOf(disk.lastAttachTimestamp);
  }

  /** Once such a disk is detached, only the record can tell that it has served. */
  private mustMark(target: string | undefined): boolean {
    const isMarked = (source: string) => this.record?.made.some((one) => one.source === source && one.hasServed);
    return this.made.some(({ source, hasServed }) => hasServed && source !== target && !isMarked(source));
  }

  private exchange(
    target: string | undefined,
    attachment: AttachedDisk,
    effects: Pick<Call, "notes"> & Pick<Partial<Work>, "paths">,
  ) {
    const { work, vm, attached } = this;
    if (target === attached) return [];
    const deviceName = asText(vm ? bootDiskOf(vm)?.deviceName : fieldsOf(work.have.boot_disk).device_name);
    const body: AttachedDisk = { ...attachment, source: target, boot: true };
    return [
      ...(attached ? [vmCall(work.address, "detachDisk", { query: { deviceName } })] : []),
      vmCall(work.address, "attachDisk", { body, ...effects }),
    ];
  }

  private cleanUp(target: string | undefined, notes: string[], paths: Work["paths"]): Call<unknown>[] {
    const { want, after } = this.work;
    const leftovers = leftoverCalls(
      this.made.filter(({ source }) => source !== target),
      want,
      after,
    );
    return [...leftovers.calls, { ...this.setRecord(() => undefined), notes: [...notes, ...leftovers.notes], paths }];
  }

  /** A disk that has a resource goes only by that resource. The plan and its apply must agree on that. */
  private oldDiskGoes(): boolean {
    const { old, work } = this;
    const { have, want, before, isManaged } = work;
    const isWanted = blocksOf(want.attached_disk).some(({ source }) => this.pathOf(source) === old);
    const isKept = fieldsOf(want.boot_disk).auto_delete === false || isAbandoned(want);
    if (fieldsOf(have.boot_disk).auto_delete !== true || isKept || isWanted) return false;
    const read = work.live?.$bootDisk;
    const answer = read && relativePath(asText(read.selfLink)) === old ? undefined : askAbout<Disk>(old, before);
    const disk = answer ? lookUp<Disk>(old, before) : read;
    const isRemembered = before.world.memory.findings?.managed?.includes(old);
    if (answer?.status === "missing" || isRemembered || isAttributedBootDisk(disk, have)) return false;
    if (!isManaged(old, lastSegment(old) !== have.name && !wasMadeBySwap(disk, have))) return true;
    throw new InputError(
      `Cannot swap the boot disk of VM ${labelOf(have)} yet`,
      `Disk ${lastSegment(old)} has a resource of its own, and auto_delete too. Set boot_disk.auto_delete = false.`,
      vmField("boot_disk", "auto_delete"),
    );
  }

  private write(made: (vm: Instance) => MadeDisk[]): Call<unknown> {
    const { record, old } = this;
    return this.setRecord((vm) => {
      const fallback = record?.fallback.source === old ? record.fallback : fallbackOf(vm);
      return storeRecord(vm, { fallback, made: made(vm), wasRunning: this.work.endsIn === "running" });
    });
  }

  private setRecord(textFor: (vm: InstanceWithDisk) => string | undefined): Call<unknown> {
    const { address, later } = this.work;
    return vmCall(address, "setMetadata", {
      body: later(({ live }) => {
        const [value, others] = [textFor(live), (live.metadata?.items ?? []).filter(({ key }) => key !== SWAP_KEY)];
        return {
          items: value ? [...others, { key: SWAP_KEY, value }] : others,
          fingerprint: live.metadata?.fingerprint,
        };
      }),
      unknownAfter: [vmField("metadata_fingerprint")],
    });
  }
}

function fallbackOf(vm: InstanceWithDisk): SwapRecord["fallback"] {
  const [attached, diskId] = [bootDiskOf(vm), vm.$bootDisk?.id];
  if (!attached || !diskId)
    throw new Failure("refused", "Its boot disk cannot be read, so there would be no way back.");
  const { deviceName, autoDelete, mode, interface: bus } = attached;
  return { source: attachedBootDisk(vm), diskId, deviceName, autoDelete, mode, interface: bus };
}
