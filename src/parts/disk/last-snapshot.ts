// The snapshot that `snapshot_before_delete` takes. Its name follows from the disk and its last use, so a retry on any
// machine finds it again, unless something may have written to the disk since.
import { createHash } from "node:crypto";
import { type Actor, asText, type Call, Failure, failedAs, warning } from "../../core/declare/index.ts";
import { mustExist, path, present } from "../../google/address.ts";
import { snapshotCall } from "../../google/calls.ts";
import { addressOfLink, parseReference } from "../../google/kinds/link.ts";
import { lastSegment } from "../../google/place.ts";
import type { compute, Disk, Instance } from "../../google/types.ts";

type Snapshot = compute.Schema$Snapshot;

export interface DoomedDisk {
  id: string;
  /** A customer-supplied key. */
  key?: compute.Schema$CustomerEncryptionKey;
  /** The start of the snapshot's name. Default: the disk's name. */
  prefix?: string;
}

const LONGEST_PREFIX = 44;
const MOST_TRIES = 999;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5_000;
/** About half a minute, in which reads may not show a new snapshot. */
const MOST_MISSES = 12;
const AT_REST = ["TERMINATED", "STOPPED", "SUSPENDED"];
const GOING_DOWN = ["STOPPING", "PENDING_STOP", "SUSPENDING"];

const snapshotsOf = ({ id }: DoomedDisk) =>
  path`compute/projects/${asText(parseReference(id)?.project)}/global/snapshots`;
const pauseAt = (count: number) => Math.min(FIRST_PAUSE_MS * 1.5 ** count, LONGEST_PAUSE_MS);

export const snapshotStep = (disk: DoomedDisk): Call<unknown> => ({
  name: "snapshots.insert",
  verb: "POST",
  address: addressOfLink(disk.id),
  level: "live",
  once: true,
  ownLimit: { extraMs: 0 },
  notes: [`Kept: a snapshot of disk ${lastSegment(disk.id)}, which costs money until you delete it.`],
  perform: (actor) => keepSnapshot(disk, actor),
});

/** Fails before anything is stopped, if the snapshot could not be read. */
export const snapshotProbe = (disk: DoomedDisk): Call<unknown> => ({
  name: "snapshots.get",
  verb: "POST",
  address: addressOfLink(disk.id),
  level: "live",
  once: true,
  perform: async ({ get }) => void present(await get(snapshotsOf(disk) + path`/${lastSegment(disk.id)}`)),
});

async function keepSnapshot(doomed: DoomedDisk, actor: Actor): Promise<void> {
  const disk = mustExist<Disk>(await actor.get(addressOfLink(doomed.id)));
  const users = await Promise.all((disk.users ?? []).map((user) => onceDown(user, actor)));
  const isQuiet = users.every((vm) => !vm || AT_REST.includes(asText(vm.status)));
  const lastUse = [
    disk.id,
    disk.lastAttachTimestamp,
    ...users.map((vm) => [vm?.lastStartTimestamp, vm?.lastSuspendedTimestamp]),
  ];
  const hash = createHash("sha256")
    .update(JSON.stringify([lastUse, isQuiet]))
    .digest("hex")
    .slice(0, 8);
  const stem = `${(doomed.prefix || asText(disk.name)).slice(0, LONGEST_PREFIX)}-final-${hash}`;

  for (let count = 1; count <= MOST_TRIES; count++) {
    const name = count === 1 ? stem : `${stem}-${count}`;
    const address = snapshotsOf(doomed) + path`/${name}`;
    const earlier = present<Snapshot>(await actor.get(address));
    if (earlier && (!isQuiet || earlier.sourceDiskId !== disk.id || isLost(earlier))) continue;
    if (!earlier) await insert(doomed, name, actor);
    await untilReady(address, disk, actor);
    return actor.warn(announcement(disk, address.replace("compute/", ""), isQuiet));
  }
  throw new Failure("refused", `There are ${MOST_TRIES} snapshots named ${stem}-* already. Delete some of them.`);
}

/** A VM writes until its stop has ended. */
async function onceDown(user: string, actor: Actor): Promise<Instance | undefined> {
  for (let count = 0; ; count++) {
    const vm = present<Instance>(await actor.get(addressOfLink(user)));
    if (!GOING_DOWN.includes(asText(vm?.status))) return vm;
    await actor.sleep(pauseAt(count));
  }
}

const isLost = ({ status }: Snapshot) => status === "FAILED" || status === "DELETING";

async function insert(doomed: DoomedDisk, name: string, actor: Actor): Promise<void> {
  const { id, key } = doomed;
  const description = `Taken by Steady before it deleted ${id}.`;
  const body = { sourceDisk: id, description, sourceDiskEncryptionKey: key, snapshotEncryptionKey: key };
  // A killed run's request may have made it since our read.
  await actor.send(snapshotCall(snapshotsOf(doomed), () => name, body)).catch((cause) => {
    if (!failedAs(cause, "exists")) throw cause;
  });
}

async function untilReady(address: string, disk: Disk, actor: Actor): Promise<void> {
  for (let count = 0; ; count++) {
    const snapshot = present<Snapshot>(await actor.get(address));
    const isOfAnother = snapshot?.status === "READY" && snapshot.sourceDiskId !== disk.id;
    if (snapshot ? isLost(snapshot) || isOfAnother : count >= MOST_MISSES) {
      const fate = isOfAnother ? "of another disk" : (snapshot?.status ?? "missing");
      throw new Failure(
        "failed",
        `The snapshot ${lastSegment(address)} is ${fate}, so disk ${disk.name} was not deleted.`,
      );
    }
    if (snapshot?.status === "READY") return;
    await actor.sleep(pauseAt(count));
  }
}

function announcement({ name }: Disk, snapshot: string, isQuiet: boolean) {
  const detail = [
    `To restore it, set snapshot in a disk or in a VM's boot_disk.initialize_params:\n\n  snapshot = "${snapshot}"\n`,
    ...(isQuiet ? [] : ["The disk was in use, so the snapshot lacks what was written after it began."]),
    "Nothing deletes the snapshot, and it costs money until you do.",
  ];
  return warning(`The data of disk ${name} is kept in snapshot ${lastSegment(snapshot)}`, detail.join("\n"));
}
