import type { Call, Work } from "../../core/declare/method.ts";
import { type Diagnostic, error, InputError } from "../../core/diagnostic.ts";
import { type Attributes, asList, asText, at, isUnknown, textAt } from "../../core/value.ts";
import { path, present } from "../../google/address.ts";
import { addressOfLink, relativePath } from "../../google/kinds/link.ts";
import { lastSegment, projectOf } from "../../google/place.ts";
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

/** What must happen before a disk is deleted: it is detached, and then its snapshot misses no write. */
export function removalCalls({ have, live, scope }: Work): Call[] {
  const self = relativePath(asText(live.selfLink));
  const detach = asList(live.users).flatMap((user) => {
    const vm = addressOfLink(asText(user));
    const attached = asList(present(scope.world.ask(vm))?.disks).filter(
      (disk) => relativePath(textAt(disk, "source")) === self,
    );
    if (attached.some((disk) => at(disk, "boot"))) {
      throw new InputError(
        `Disk "${asText(have.name)}" is a boot disk`,
        `VM ${lastSegment(vm)} boots from it. Delete or replace that VM first.`,
      );
    }
    return attached.map((disk) => detachCall(vm, textAt(disk, "deviceName")));
  });
  return have.create_snapshot_before_destroy ? [...detach, snapshotCall(have, self)] : detach;
}

function snapshotCall(disk: Attributes, sourceDisk: string): Call {
  const time = new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  const [rawKey, rsaEncryptedKey] = ["raw_key", "rsa_encrypted_key"].map(
    (form) => asText(at(disk, "disk_encryption_key", form)) || undefined,
  );
  const key = rawKey || rsaEncryptedKey ? { rawKey, rsaEncryptedKey } : undefined;
  return {
    name: "snapshots.insert",
    verb: "POST",
    address: path`compute/projects/${projectOf(disk)}/global/snapshots`,
    body: { name: `${prefixOf(disk)}-${time}`, sourceDisk, sourceDiskEncryptionKey: key, snapshotEncryptionKey: key },
  };
}
