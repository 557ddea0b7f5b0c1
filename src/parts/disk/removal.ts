import {
  asText,
  type Blocker,
  type Call,
  type Diagnostic,
  error,
  Failure,
  isUnknown,
  itemsOf,
  loss,
  pathsIn,
  type RemovalWork,
  showPath,
  warning,
} from "../../core/declare/index.ts";
import { path } from "../../google/address.ts";
import { deleteCall, snapshotCall, vmCall } from "../../google/calls.ts";
import { addressOfLink, askAbout, relativePath } from "../../google/kinds/link.ts";
import { lastSegment, projectOf } from "../../google/place.ts";
import type { AttachedDisk, Instance } from "../../google/types.ts";
import { attachmentsOf, levelOfDetach, neighbourAt } from "../../google/uses.ts";
import { isOn } from "../common/safeguards.ts";
import type { DiskState } from "./fields.ts";
import { type DoomedDisk, snapshotProbe, snapshotStep } from "./last-snapshot.ts";
import { isWriteOnly, requestKeyOf } from "./own-key.ts";

/** A name has 63 characters at most, and the time takes 16. */
const LONGEST_PREFIX = 47;
const prefixOf = (disk: DiskState) => asText(disk.create_snapshot_before_destroy_prefix) || asText(disk.name);

function checkSnapshotName(disk: DiskState): Diagnostic[] {
  if (disk.create_snapshot_before_destroy !== true || isUnknown(disk.create_snapshot_before_destroy_prefix)) return [];
  if (prefixOf(disk).length <= LONGEST_PREFIX) return [];
  const where = pathsIn<DiskState>()("create_snapshot_before_destroy_prefix");
  const detail = `"${prefixOf(disk)}" is too long to start a snapshot's name. Set a prefix of at most ${LONGEST_PREFIX} characters.`;
  return [error(`Invalid value for ${showPath(where)}`, detail, where)];
}

const SNAPSHOT_SETTINGS = ["snapshot_before_delete", "create_snapshot_before_destroy"] as const;

/** A delete sees no config, and so no write-only key. Going without the snapshot would lose the data. */
export function whyNoLastSnapshot(disk: DiskState): string | undefined {
  const setting = SNAPSHOT_SETTINGS.find((name) => disk[name] === true);
  if (!setting || !isWriteOnly(disk.disk_encryption_key)) return undefined;
  return (
    `${setting} needs the disk's key, and a delete is not given a write-only one. To delete it, ` +
    "first apply the same key as raw_key or rsa_encrypted_key, or take the snapshot yourself and apply " +
    `${setting} = false.`
  );
}

export function checkLastSnapshot(disk: DiskState): Diagnostic[] {
  const reason = whyNoLastSnapshot(disk);
  const where = pathsIn<DiskState>()(SNAPSHOT_SETTINGS[disk.snapshot_before_delete === true ? 0 : 1]);
  return [
    ...checkSnapshotName(disk),
    ...(reason ? [warning("This disk cannot be deleted or replaced as configured", reason, where)] : []),
  ];
}

/** As the API spells it, with the project's id even if the config gave its number. */
const idOf = (disk: DiskState) => relativePath(asText(disk.self_link));

const keyOf = (disk: DiskState) => requestKeyOf(disk.disk_encryption_key);

/** Each VM that has the disk, with its attachments. `problem` is set if we may not read the VM. */
function usersOf({ have, site }: RemovalWork<DiskState>) {
  return itemsOf(have.users).map((link) => {
    const answer = askAbout<Instance>(asText(link), site);
    const vm = answer.status === "found" ? answer.body : undefined;
    const problem = answer.status === "forbidden" ? answer.message : undefined;
    return { user: neighbourAt(asText(link)), vm, problem, attachments: attachmentsOf(vm, idOf(have)) };
  });
}

export function blockersOfDisk(work: RemovalWork<DiskState>): Blocker[] {
  const keys = [idOf(work.have)];
  return usersOf(work).flatMap(({ user: by, problem, attachments }): Blocker[] => {
    if (problem) {
      return [
        { by, keys, kind: "unreadable", reason: `${by.title} has it, and cannot be read to detach it: ${problem}` },
      ];
    }
    const reason =
      `${by.title} boots from it, so that VM must be deleted or replaced too. A VM that names the disk ` +
      "by id or self_link is replaced along with it.";
    return attachments.some(({ boot }) => boot) ? [{ by, keys, kind: "owner", reason }] : [];
  });
}

/** A disk is detached first, so that its snapshot misses no write. */
export function removeDisk(work: RemovalWork<DiskState>): Call<DiskState>[] {
  const { address, have } = work;
  const [id, name] = [idOf(have), asText(have.name)];
  const isKept = isOn("snapshot_before_delete", have, work.site.world.defaults);
  // The disk's own setting fails the plan. The provider's must at least fail before a detach that could not be undone.
  const keyless = isKept && whyNoLastSnapshot({ ...have, snapshot_before_delete: true });
  const detach = usersOf(work).flatMap(({ user, vm, problem, attachments }) => {
    const [holder, level] = [addressOfLink(user.id), levelOfDetach(vm)];
    const held: AttachedDisk[] = problem ? [{}] : attachments.filter(({ boot }) => !boot);
    return held.map(({ deviceName, mode, autoDelete, interface: bus }) => ({
      ...vmCall(holder, "detachDisk", {
        query: { deviceName: deviceName ?? "" },
        level,
        losses: [loss("attachment", lastSegment(user.id))],
        affects: { on: user, keys: [id], losses: [loss("diskUse", name)], level },
      }),
      undo: (disk: DiskState) =>
        vmCall(holder, "attachDisk", {
          body: { source: id, deviceName, mode, autoDelete, interface: bus, diskEncryptionKey: keyOf(disk) },
        }),
    }));
  });
  const snapshot = snapshotsOf(work);
  const isProbed = detach.length > 0 && isKept;
  return [
    ...(keyless ? [failing(doomed(have), keyless)] : isProbed ? [snapshotProbe(doomed(have))] : []),
    ...detach,
    ...snapshot,
    deleteCall(address, [loss(snapshot.length > 0 ? "snapshottedData" : "diskData", name)]),
  ];
}

function snapshotsOf({ have, site }: RemovalWork<DiskState>): Call<DiskState>[] {
  if (isOn("snapshot_before_delete", have, site.world.defaults)) return [snapshotStep(doomed(have))];
  return have.create_snapshot_before_destroy ? [takeSnapshot(have)] : [];
}

const failing = (disk: DoomedDisk, reason: string): Call<DiskState> => ({
  ...snapshotProbe(disk),
  notes: [`The apply is expected to fail. ${reason}`],
  perform: () => Promise.reject(new Failure("refused", reason)),
});

const doomed = (disk: DiskState) => ({ id: idOf(disk), key: keyOf(disk), prefix: prefixOf(disk) });

/** By prefix, the last second that has gone into a name. Snapshots are global, and disks may share a name or a prefix. */
const lastSeconds = new Map<string, number>();

function newSnapshotName(prefix: string): string {
  const second = Math.max(Math.floor(Date.now() / 1000), (lastSeconds.get(prefix) ?? 0) + 1);
  lastSeconds.set(prefix, second);
  return `${prefix}-${new Date(second * 1000).toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}`;
}

const takeSnapshot = (disk: DiskState) =>
  snapshotCall(path`compute/projects/${projectOf(disk)}/global/snapshots`, () => newSnapshotName(prefixOf(disk)), {
    sourceDisk: idOf(disk),
    sourceDiskEncryptionKey: keyOf(disk),
    snapshotEncryptionKey: keyOf(disk),
  });
