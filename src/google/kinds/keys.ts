import { createHash } from "node:crypto";
import { type FieldOptions, type Mapping, optional, output } from "../../core/declare/field.ts";
import { type BlockKind, block, type Scalar } from "../../core/declare/kind.ts";
import { type Difference, defer, type Method, replace, unlessUnrecorded, when } from "../../core/declare/method.ts";
import { matching, text } from "../../core/declare/scalars.ts";
import { knownText } from "../../core/scope.ts";
import { asText, at, isEmpty } from "../../core/value.ts";
import { relativePath } from "./link.ts";

const withoutVersion = (key: string) => key.replace(/\/cryptoKeyVersions\/.*$/, "");

export const kmsKey: Scalar<string> = {
  ...text,
  spelling: "A path or a link. The key version does not count.",
  expects: (value) =>
    /^projects\/[^/]+\/locations\/[^/]+\/keyRings\/[^/]+\/cryptoKeys\/[^/]+$/.test(withoutVersion(relativePath(value)))
      ? undefined
      : "projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/KEY",
  canonical: (value) => withoutVersion(relativePath(value)),
  encode: relativePath,
  decode: (json) => withoutVersion(asText(json)),
};

export const rawKey = matching(/^[A-Za-z0-9+/]{43}=\s*$/, "a 256-bit key in base64");
export const wrappedKey = matching(/^[A-Za-z0-9+/\s]+={0,2}\s*$/, "an RSA-wrapped key in base64");

export const SUPPLIED_KEY_ADVICE =
  "Google's API description marks customer-supplied keys as no longer supported. Check that the API still takes yours.";

export const hashOfKey = (key: string): string =>
  createHash("sha256").update(Buffer.from(key, "base64")).digest("base64");

/** The API never returns a customer-supplied key, only its hash, so state lacks the key after an import. */
export function keyAlreadyInUse(hashField: string, form: "raw" | "wrapped"): Method {
  const holds = ({ from, to, before }: Difference) => {
    const [hash, key] = [asText(before.owner[hashField]), knownText(to)];
    if (!hash || !key) return false;
    return form === "raw" ? hashOfKey(key) === hash : isEmpty(from);
  };
  return when(
    form === "raw" ? "the disk is encrypted with this key" : "state has not recorded the disk's key",
    holds,
    defer,
  );
}

/** The API may or may not return it. If it does not, state keeps what was applied. */
export const echoed = (name: string, ...path: string[]): Mapping => ({
  read: (source, { owner }) => at(source, ...path) ?? asText(owner[name]),
  write: path.join("."),
});

/** A key as one block: a KMS key, or a customer-supplied one in any of `forms`. */
export function keyBlock(forms: readonly ("raw" | "wrapped")[], kms: FieldOptions = {}): BlockKind {
  const secret = (key: string, form: "raw" | "wrapped"): FieldOptions => ({
    sensitive: true,
    api: { write: key },
    via: [keyAlreadyInUse("sha256", form), replace],
  });
  return block({
    ...(forms.includes("raw") && { raw_key: optional(rawKey, "A customer-supplied key.", secret("rawKey", "raw")) }),
    ...(forms.includes("wrapped") && {
      rsa_encrypted_key: optional(
        wrappedKey,
        "A customer-supplied key, wrapped.",
        secret("rsaEncryptedKey", "wrapped"),
      ),
    }),
    kms_key_self_link: optional(kmsKey, "A Cloud KMS key.", { api: "kmsKeyName", via: [replace], ...kms }),
    kms_key_service_account: optional(text, "The account that uses the KMS key.", {
      api: echoed("kms_key_service_account", "kmsKeyServiceAccount"),
      via: [unlessUnrecorded, replace],
    }),
    sha256: output(text, "The hash of the customer-supplied key."),
  });
}
