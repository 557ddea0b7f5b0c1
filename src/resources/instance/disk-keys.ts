import { type FieldOptions, type Fields, optional, output } from "../../core/declare/field.ts";
import { replace, unlessUnrecorded } from "../../core/declare/method.ts";
import { text } from "../../core/declare/scalars.ts";
import { type Attributes, asList, asObject, asText, type JsonObject } from "../../core/value.ts";
import { echoed, keyAlreadyInUse, kmsKey, rawKey, wrappedKey } from "../../google/kinds/keys.ts";

const HASH = "disk_encryption_key_sha256";

const secret = (key: string, form: "raw" | "wrapped"): FieldOptions => ({
  sensitive: true,
  api: { write: `diskEncryptionKey.${key}` },
  via: [keyAlreadyInUse(HASH, form), replace],
});

/** How a VM's boot disk and attached disks name their key. */
export const diskKeyFields: Fields = {
  disk_encryption_key_raw: optional(rawKey, "A customer-supplied key.", secret("rawKey", "raw")),
  disk_encryption_key_rsa: optional(
    wrappedKey,
    "A customer-supplied key, wrapped.",
    secret("rsaEncryptedKey", "wrapped"),
  ),
  [HASH]: output(text, "The hash of the customer-supplied key.", { api: "diskEncryptionKey.sha256" }),
  kms_key_self_link: optional(kmsKey, "A Cloud KMS key.", {
    api: "diskEncryptionKey.kmsKeyName",
    unset: "keep",
    via: [replace],
  }),
  disk_encryption_service_account: optional(text, "The account that uses the KMS key.", {
    api: echoed("disk_encryption_service_account", "diskEncryptionKey", "kmsKeyServiceAccount"),
    unset: "keep",
    computed: false,
    via: [unlessUnrecorded, replace],
  }),
};

export const disksOf = (vm: Attributes): Attributes[] =>
  [vm.boot_disk, ...asList(vm.attached_disk)].map((disk) => asObject(disk));

export function suppliedKeyOf({
  disk_encryption_key_raw: raw,
  disk_encryption_key_rsa: wrapped,
}: Attributes): JsonObject | undefined {
  if (raw) return { rawKey: asText(raw) };
  return wrapped ? { rsaEncryptedKey: asText(wrapped) } : undefined;
}

/** The disks that only a key which the config lacks can open. */
export const lockedDisksOf = (vm: Attributes): Attributes[] =>
  disksOf(vm).filter(
    (disk) => disk[HASH] && typeof disk[HASH] === "string" && !disk.kms_key_self_link && !suppliedKeyOf(disk),
  );
