// The customer-supplied key of a disk that is a resource of its own. A config gives it raw or wrapped, and either
// stored in the state or write-only. Changing the form alone leaves the disk as it is.
import {
  advising,
  asText,
  type Diagnostic,
  type Difference,
  error,
  fieldsOf,
  ignore,
  isEmpty,
  isUnknown,
  knownText,
  type Maybe,
  optional,
  pathsIn,
  record,
  replace,
  type State,
  showPath,
  text,
  when,
} from "../../core/declare/index.ts";
import { atMostOne, isGiven } from "../common/checks.ts";
import { hashOfKey, type keyFields, rawKey, suppliedKey, whenKeyIsInUse, wrappedKey } from "../common/keys.ts";

export const writeOnlyKeyFields = {
  raw_key_wo: optional(rawKey, "A customer-supplied key that is not stored in the state.", {
    sensitive: true,
    writeOnly: true,
    api: { write: "rawKey" },
  }),
  raw_key_wo_version: optional(text, "Any text. Change it when raw_key_wo changes.", { api: {} }),
  rsa_encrypted_key_wo: optional(wrappedKey, "A customer-supplied key, wrapped, that is not stored in the state.", {
    sensitive: true,
    writeOnly: true,
    api: { write: "rsaEncryptedKey" },
  }),
  rsa_encrypted_key_wo_version: optional(text, "Any text. Change it when rsa_encrypted_key_wo changes.", { api: {} }),
};

export type OwnKey = State<typeof writeOnlyKeyFields> &
  Pick<State<typeof keyFields>, "raw_key" | "rsa_encrypted_key" | "sha256">;
type KeyChange = Difference<string, OwnKey>;

/** The key as a request gives it. A write-only one is there only while its config is being applied. */
export function requestKeyOf(block: Maybe<OwnKey>) {
  const key = fieldsOf(block);
  return suppliedKey(key.raw_key || key.raw_key_wo, key.rsa_encrypted_key || key.rsa_encrypted_key_wo);
}

export const isWriteOnly = (block: Maybe<OwnKey>): boolean =>
  isGiven(fieldsOf(block).raw_key_wo_version) || isGiven(fieldsOf(block).rsa_encrypted_key_wo_version);

/** Whether the config gives the key that the disk has, in any form. */
function keepsKey({ before: { owner: held }, after: { owner: wanted } }: KeyChange): boolean {
  if (!held.sha256) return false;
  const raw = knownText(wanted.raw_key) || knownText(wanted.raw_key_wo);
  if (raw) return hashOfKey(raw) === held.sha256;

  // The API's hash is that of the unwrapped key, so a wrapped one can be compared only with what the state recorded.
  const wrapped = knownText(wanted.rsa_encrypted_key) || knownText(wanted.rsa_encrypted_key_wo);
  if (!wrapped || held.raw_key || held.raw_key_wo_version) return false;
  if (held.rsa_encrypted_key) return wrapped === held.rsa_encrypted_key;
  const [old, next] = [held.rsa_encrypted_key_wo_version, knownText(wanted.rsa_encrypted_key_wo_version)];
  return !old || !next || old === next;
}

/** Only an update takes a key out of the state, so this is not deferred. */
const whenKeyStays = when("the config still gives the disk's key", keepsKey, record);

const isAnotherKeyUnannounced = ({ to, before, after }: KeyChange): boolean =>
  isGiven(to) &&
  after.owner.raw_key_wo_version === before.owner.raw_key_wo_version &&
  hashOfKey(asText(to)) !== before.owner.sha256;

const byVersion = { ...record, name: "none of its own; its version decides" };

function adviceOnVersion({ from, to, after: { owner } }: KeyChange): string | undefined {
  if (isUnknown(owner.raw_key_wo) || isUnknown(owner.rsa_encrypted_key_wo)) {
    return "The key is not known until apply, so it counts as a new one. To find out, apply what it depends on first.";
  }
  return owner.rsa_encrypted_key_wo && !isEmpty(from) && !isEmpty(to)
    ? "A wrapped key cannot be compared with the disk's. If it is the same key, leave its version as it was."
    : undefined;
}

const versionChanges = [whenKeyStays, advising(replace, adviceOnVersion)];

export const ownKeyChanges = {
  raw_key: [whenKeyIsInUse("sha256", "raw"), whenKeyStays, replace],
  rsa_encrypted_key: [whenKeyIsInUse("sha256", "wrapped"), whenKeyStays, replace],
  raw_key_wo: [
    when(
      "it is not the disk's key, and its version stays",
      isAnotherKeyUnannounced,
      advising(ignore, "The disk is encrypted with another key. A new raw_key_wo_version would replace the disk."),
    ),
    byVersion,
  ],
  raw_key_wo_version: versionChanges,
  rsa_encrypted_key_wo: byVersion,
  rsa_encrypted_key_wo_version: versionChanges,
};

/** A write-only key comes with its version, and with no other key. The two types name their `kmsField` differently. */
export function checkOwnKey<Key extends OwnKey>(block: Maybe<Key>, kmsField: keyof Key & string): Diagnostic[] {
  const key: Key = fieldsOf(block);
  const where = pathsIn<{ disk_encryption_key: unknown }>()("disk_encryption_key");
  const pathOf = pathsIn<OwnKey>(where);
  const needs = (given: keyof OwnKey, needed: keyof OwnKey) => {
    if (!isGiven(key[given]) || !isEmpty(key[needed])) return [];
    const detail = `Set both ${given} and ${needed}, or neither.`;
    return [error(`Missing ${showPath(pathOf(needed))}`, detail, pathOf(given))];
  };
  const forms = ["raw_key_wo", "rsa_encrypted_key_wo"] as const;
  return [
    ...forms.flatMap((form) => [...needs(form, `${form}_version`), ...needs(`${form}_version`, form)]),
    ...(forms.some((form) => isGiven(key[form]))
      ? atMostOne(key, ["raw_key", "rsa_encrypted_key", kmsField, ...forms], where)
      : []),
  ];
}
