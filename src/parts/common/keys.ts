import { createHash } from "node:crypto";
import {
  asText,
  clear,
  type Difference,
  defer,
  isEmpty,
  knownText,
  type Maybe,
  matching,
  optional,
  output,
  replace,
  type Scalar,
  text,
  when,
} from "../../core/declare/index.ts";
import { relativePath } from "../../google/kinds/link.ts";
import type { compute } from "../../google/types.ts";

const withoutVersion = (key: string) => key.replace(/\/cryptoKeyVersions\/.*$/, "");

export const keyPathOf = (key: string): string => withoutVersion(relativePath(key));

export const kmsKey: Scalar<string> = {
  ...text,
  spelling: "A path or a link. The key version does not count.",
  expects: (value) =>
    /^projects\/[^/]+\/locations\/[^/]+\/keyRings\/[^/]+\/cryptoKeys\/[^/]+$/.test(keyPathOf(value))
      ? undefined
      : "projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/KEY",
  canonical: keyPathOf,
  encode: relativePath,
  decode: (json) => withoutVersion(asText(json)),
};

export const rawKey = matching(/^[A-Za-z0-9+/]{43}=?\s*$/, "a 256-bit key in base64");
export const wrappedKey = matching(/^[A-Za-z0-9+/\s]+={0,2}\s*$/, "an RSA-wrapped key in base64");

export const SUPPLIED_KEY_ADVICE =
  "Google's API description marks customer-supplied keys as no longer supported. Check that the API still takes yours.";

export const hashOfKey = (key: string): string =>
  createHash("sha256").update(Buffer.from(key, "base64")).digest("base64");

/** A customer-supplied key as a request gives it. */
export function suppliedKey(
  raw: Maybe<string>,
  wrapped: Maybe<string>,
): compute.Schema$CustomerEncryptionKey | undefined {
  if (raw) return { rawKey: asText(raw) };
  return wrapped ? { rsaEncryptedKey: asText(wrapped) } : undefined;
}

/** The API never returns a customer-supplied key, only its hash, so state lacks the key after an import. */
export function whenKeyIsInUse<const Hash extends string>(hashField: Hash, form: "raw" | "wrapped") {
  const isInUse = ({ from, to, before }: Difference<string, Record<Hash, Maybe<string>>>) => {
    const [hash, key] = [asText(before.owner[hashField]), knownText(to)];
    if (!hash || !key) return false;
    return form === "raw" ? hashOfKey(key) === hash : isEmpty(from);
  };
  const says = form === "raw" ? "the disk is encrypted with this key" : "state has not recorded the disk's key";
  return when(says, isInUse, defer);
}

export const suppliedKeyChanges = <const Hash extends string>(hashField: Hash, form: "raw" | "wrapped") => [
  whenKeyIsInUse(hashField, form),
  replace,
];

// The fields of a key as one block. Each block of the incumbent's has its own choice among them.

export const keyFields = {
  raw_key: optional(rawKey, "A customer-supplied key.", { sensitive: true, api: { write: "rawKey" } }),
  rsa_encrypted_key: optional(wrappedKey, "A customer-supplied key, wrapped.", {
    sensitive: true,
    api: { write: "rsaEncryptedKey" },
  }),
  kms_key_self_link: kmsKeyField(),
  kms_key_service_account: optional(text, "The account that uses the KMS key.", {
    api: { read: "kmsKeyServiceAccount", write: "kmsKeyServiceAccount", mayBeOmitted: true },
  }),
  sha256: output(text, "The hash of the customer-supplied key."),
};

export function kmsKeyField(unset = clear()) {
  return optional(kmsKey, "A Cloud KMS key.", { api: "kmsKeyName", unset });
}

/** The API moves a disk from one KMS key to another, but cannot add or remove one. A key that is not known yet is a key. */
export const swapsKmsKey = ({ from, to }: Difference<string>): boolean => !isEmpty(from) && !isEmpty(to);
