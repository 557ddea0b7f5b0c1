import { loss } from "../../core/cost/loss.ts";
import type { Call } from "../../core/declare/method.ts";
import type { RemovalWork } from "../../core/declare/resource.ts";
import { type Diagnostic, error } from "../../core/diagnostic.ts";
import type { Blocker } from "../../core/relations/relation.ts";
import { type Attributes, asList, asText, at, isUnknown, type JsonObject } from "../../core/value.ts";
import { path } from "../../google/address.ts";
import { deleteCall, post } from "../../google/collection.ts";
import { addressOfLink, relativePath } from "../../google/kinds/link.ts";
import { lastSegment, projectOf } from "../../google/place.ts";
import { attachmentsOf, levelOfDetach, neighbourAt } from "../../google/uses.ts";
import { detachCall } from "../instance/data-disks.ts";

/** A name has 63 characters at most, and the time takes 16. */
const LONGEST_PREFIX = 47;
const prefixOf = (disk: Attributes) => asText(disk.create_snapshot_before_destroy_prefix) || asText(disk.name);

export function checkSnapshotName(disk: Attributes): Diagnostic[] {
  if (disk.create_snapshot_before_destroy !== true || isUnknown(disk.create_snapshot_before_destroy_prefix)) return [];
  if (prefixOf(disk).length <= LONGEST_PREFIX) return [];
  const detail = `"${prefixOf(disk)}" is too long to start a snapshot's name. Set a prefix of at most ${LONGEST_PREFIX} characters.`;
  return [
    error("Invalid value for create_snapshot_before_destroy_prefix", detail, ["create_snapshot_before_destroy_prefix"]),
  ];
}

/** As the API spells it, with the project's id even if the config gave its number. */
const idOf = (disk: Attributes) => relativePath(asText(disk.self_link));

/** Each VM that has the disk, with its attachments. They are undefined if we may not read the VM. */
function usersOf({ have, scope }: RemovalWork) {
  const self = idOf(have);
  return asList(have.users).map((link) => {
    const answer = scope.world.ask(addressOfLink(asText(link)));
    const vm = answer.status === "found" ? answer.body : undefined;
    const problem = answer.status === "forbidden" ? answer.message : undefined;
    return { user: neighbourAt(asText(link)), vm, problem, attachments: attachmentsOf(vm, self) };
  });
}

export function blockersOfDisk(work: RemovalWork): Blocker[] {
  const keys = [idOf(work.have)];
  return usersOf(work).flatMap(({ user: by, problem, attachments }): Blocker[] => {
    if (problem) {
      return [
        { by, keys, kind: "unreadable", reason: `${by.title} has it, and cannot be read to detach it: ${problem}` },
      ];
    }
    const reason =
      `${by.title} boots from it, so that VM must be deleted first. If it is to be replaced along with the disk, ` +
      "it must name the disk by id or self_link.";
    return attachments.some(({ boot }) => boot) ? [{ by, keys, kind: "owner", reason }] : [];
  });
}

/** A disk is detached first, so that its snapshot misses no write. */
export function removeDisk(work: RemovalWork): Call[] {
  const { address, have } = work;
  const [id, name] = [idOf(have), asText(have.name)];
  const detach = usersOf(work).flatMap(({ user, vm, problem, attachments }) =>
    (problem ? [{}] : attachments.filter(({ boot }) => !boot)).map(
      ({ deviceName, mode, autoDelete, interface: bus }: JsonObject) =>
        detachCall(addressOfLink(user.id), asText(deviceName), {
          level: levelOfDetach(vm),
          losses: [loss("attachment", lastSegment(user.id))],
          affects: { on: user, keys: [id], losses: [loss("diskUse", name)], level: levelOfDetach(vm) },
          undo: (disk) =>
            post(addressOfLink(user.id), "attachDisk", {
              source: id,
              deviceName,
              mode,
              autoDelete,
              interface: bus,
              diskEncryptionKey: suppliedKey(disk),
            }),
        }),
    ),
  );
  const snapshot = have.create_snapshot_before_destroy ? [snapshotCall(have, id)] : [];
  return [
    ...detach,
    ...snapshot,
    deleteCall(address, [loss(snapshot.length > 0 ? "snapshottedData" : "diskData", name)]),
  ];
}

function suppliedKey(disk: Attributes): JsonObject | undefined {
  const [rawKey, rsaEncryptedKey] = ["raw_key", "rsa_encrypted_key"].map(
    (form) => asText(at(disk, "disk_encryption_key", form)) || undefined,
  );
  return rawKey || rsaEncryptedKey ? { rawKey, rsaEncryptedKey } : undefined;
}

/** By prefix, the last second that has gone into a name. Snapshots are global, and disks may share a name or a prefix. */
const lastSeconds = new Map<string, number>();

function newSnapshotName(prefix: string): string {
  const second = Math.max(Math.floor(Date.now() / 1000), (lastSeconds.get(prefix) ?? 0) + 1);
  lastSeconds.set(prefix, second);
  return `${prefix}-${new Date(second * 1000).toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}`;
}

function snapshotCall(disk: Attributes, sourceDisk: string): Call {
  const key = suppliedKey(disk);
  return {
    name: "snapshots.insert",
    level: "live",
    once: true,
    verb: "POST",
    address: path`compute/projects/${projectOf(disk)}/global/snapshots`,
    newBody: () => ({
      name: newSnapshotName(prefixOf(disk)),
      sourceDisk,
      sourceDiskEncryptionKey: key,
      snapshotEncryptionKey: key,
    }),
  };
}
