import { badRequest, invalid } from "../errors.ts";
import { message, text } from "../shape.ts";
import { type Action, action } from "./collection.ts";
import { storedKey } from "./encryption.ts";
import { pathOf } from "./paths.ts";
import type { Disk, Instance } from "./shapes.ts";
import { update } from "./store.ts";

const VERSION = /\/cryptoKeyVersions\/\d+$/;

/** Moves a disk from one KMS key to another. The emulator has no KMS, so every key's primary version is 1. */
export const updateKmsKey: Action<Disk> = action(message({ kmsKeyName: text }), {
  apply(disk, { kmsKeyName }, { world, path }) {
    const present = disk.diskEncryptionKey;
    if (!present?.kmsKeyName) throw badRequest(`The disk '${path}' is not protected with a Cloud KMS key.`);
    if (kmsKeyName && VERSION.test(kmsKeyName))
      throw invalid("resource.kmsKeyName", kmsKeyName, "Must name a key, not one of its versions.");
    const key = storedKey("resource", {
      ...present,
      kmsKeyName: kmsKeyName || present.kmsKeyName.replace(VERSION, ""),
    });
    disk.diskEncryptionKey = key;
    for (const user of (disk.users ?? []).map(pathOf).filter((found) => world.get(found))) {
      update<Instance>(world, user, (instance) => {
        for (const attached of instance.disks ?? [])
          if (pathOf(attached.source) === path) attached.diskEncryptionKey = key;
      });
    }
  },
});
