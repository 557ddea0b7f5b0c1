import { createHash } from "node:crypto";
import { ApiError, invalid } from "../errors.ts";
import type { Key } from "./shapes.ts";

const KMS_KEY =
  /^(?:(?:https:)?\/\/cloudkms\.googleapis\.com\/(?:v1\/)?)?(projects\/[^/]+\/locations\/[^/]+\/keyRings\/[^/]+\/cryptoKeys\/[^/]+)(\/cryptoKeyVersions\/\d+)?$/;

/** A key as it reads back: a supplied key as its hash, a KMS key with its version. No message shows a supplied key. */
export function storedKey(field: string, key: Key | undefined): Key | undefined {
  const { rawKey, rsaEncryptedKey, kmsKeyName, kmsKeyServiceAccount } = key ?? {};
  if ([rawKey, rsaEncryptedKey, kmsKeyName].filter(Boolean).length > 1) {
    throw invalid(field, "", "Only one of rawKey, rsaEncryptedKey and kmsKeyName may be given.");
  }
  if (kmsKeyName) {
    const [, name, version = "/cryptoKeyVersions/1"] = KMS_KEY.exec(kmsKeyName) ?? [];
    if (!name) throw invalid(`${field}.kmsKeyName`, kmsKeyName, "Must be the full name of a Cloud KMS key.");
    return { kmsKeyName: name + version, kmsKeyServiceAccount };
  }
  const supplied = rawKey || rsaEncryptedKey;
  if (!supplied) return undefined;
  const bytes = Buffer.from(supplied, "base64");
  if (rawKey && bytes.length !== 32) throw invalid(`${field}.rawKey`, "", "Must be 256 bits, encoded in base64.");
  // Only Google can unwrap an RSA-wrapped key, so the emulator hashes it as it is.
  return { sha256: createHash("sha256").update(bytes).digest("base64") };
}

/** An object under a customer-supplied key can be used only with that key. */
export function checkKey(field: string, path: string, lock: Key | undefined, given: Key | undefined): void {
  const hash = storedKey(field, given)?.sha256;
  if (hash === lock?.sha256) return;
  const [reason, why] = !hash
    ? [
        "resourceIsEncryptedWithCustomerEncryptionKey",
        "is protected with a customer supplied encryption key, but none was provided",
      ]
    : lock?.sha256
      ? ["customerEncryptionKeyIsIncorrect", "is protected with a different encryption key than the one provided"]
      : ["resourceNotEncryptedWithCustomerEncryptionKey", "is not protected with a customer supplied encryption key"];
  throw new ApiError(400, reason, `The resource '${path}' ${why}.`);
}
