import { asText, keepLive, type Maybe, optional, output, type State, text } from "../../core/declare/index.ts";
import { kmsKey, rawKey, suppliedKey, wrappedKey } from "../common/keys.ts";

/** How a VM's boot disk and attached disks name their key. */
export const diskKeyFields = {
  disk_encryption_key_raw: optional(rawKey, "A customer-supplied key.", {
    sensitive: true,
    api: { write: "diskEncryptionKey.rawKey" },
  }),
  disk_encryption_key_rsa: optional(wrappedKey, "A customer-supplied key, wrapped.", {
    sensitive: true,
    api: { write: "diskEncryptionKey.rsaEncryptedKey" },
  }),
  disk_encryption_key_sha256: output(text, "The hash of the customer-supplied key.", {
    api: "diskEncryptionKey.sha256",
  }),
  kms_key_self_link: optional(kmsKey, "A Cloud KMS key.", { api: "diskEncryptionKey.kmsKeyName", unset: keepLive() }),
  disk_encryption_service_account: optional(text, "The account that uses the KMS key.", {
    api: {
      read: "diskEncryptionKey.kmsKeyServiceAccount",
      write: "diskEncryptionKey.kmsKeyServiceAccount",
      mayBeOmitted: true,
    },
    unset: keepLive({ computed: false }),
  }),
};

/** A boot disk or an attached one. */
export type KeyedDisk = State<typeof diskKeyFields> & { source: Maybe<string> };

export const suppliedKeyOf = (disk: KeyedDisk) =>
  suppliedKey(disk.disk_encryption_key_raw, disk.disk_encryption_key_rsa);

/** Whether only a key which the config lacks can open it. */
export const isLocked = (disk: KeyedDisk): boolean =>
  asText(disk.disk_encryption_key_sha256) !== "" && !disk.kms_key_self_link && !suppliedKeyOf(disk);
