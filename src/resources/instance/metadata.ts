import { type Fields, optional, output } from "../../core/declare/field.ts";
import { mapOf } from "../../core/declare/kind.ts";
import { advising, type Difference, defer, method, record, replace, when } from "../../core/declare/method.ts";
import { text } from "../../core/declare/scalars.ts";
import type { Diagnostic } from "../../core/diagnostic.ts";
import { knownText, type Scope } from "../../core/scope.ts";
import { invalid } from "../../core/validate.ts";
import {
  type Attributes,
  asList,
  asObject,
  asText,
  at,
  equal,
  isUnknown,
  type JsonObject,
  textAt,
} from "../../core/value.ts";
import { post } from "../../google/collection.ts";

export const SCRIPT_KEY = "startup-script";
/** Google's own tools write these. Any other undeclared key is reverted, since metadata can grant access. */
const isWrittenByTools = (key: string, { world }: Scope) =>
  key === "windows-keys" || (key === "ssh-keys" && world.defaults.exclusive_ssh_keys !== true);

const MOST_BYTES = { value: 256 * 1024, total: 512 * 1024 };

/** The API's limits, which would otherwise fail a create after the old VM is gone. */
export function checkMetadataSize({ metadata, metadata_startup_script: script }: Attributes): Diagnostic[] {
  const entries = [
    ...Object.entries(asObject(metadata)).map(([key, value]) => ({ key, value, path: ["metadata", key] })),
    ...(asText(script) ? [{ key: SCRIPT_KEY, value: script, path: ["metadata_startup_script"] }] : []),
  ].map(({ key, value, path }) => ({ key, path, bytes: Buffer.byteLength(asText(value)) }));
  const tooLarge = entries.filter(({ bytes }) => bytes > MOST_BYTES.value);
  if (tooLarge.length > 0)
    return tooLarge.map(({ path, bytes }) => invalid(path, `${bytes} bytes long`, "at most 256 KB"));
  const total = entries.reduce((sum, { key, bytes }) => sum + key.length + bytes, 0);
  return total > MOST_BYTES.total ? [invalid(["metadata"], `${total} bytes in all`, "at most 512 KB")] : [];
}

/** The metadata that a state stands for, wherever it keeps the startup script. */
function wholeMetadata({ metadata, metadata_startup_script: script }: Attributes): Attributes {
  if (isUnknown(metadata)) knownText(metadata);
  return { ...(knownText(script) && { [SCRIPT_KEY]: script }), ...asObject(metadata) };
}

/**
 * With `metadata_startup_script` set, the script is left out. If someone has changed it, it shows here instead,
 * so that it is put back live and the drift does not replace the VM.
 */
function readMetadata({ metadata }: JsonObject, { owner }: Scope): JsonObject {
  const entries = new Map(asList(at(metadata, "items")).map((item) => [textAt(item, "key"), textAt(item, "value")]));
  // The API has been seen to return an item with no key.
  entries.delete("");
  const script = asText(owner.metadata_startup_script);
  if (script && entries.get(SCRIPT_KEY) === script) entries.delete(SCRIPT_KEY);
  else if (script && !entries.has(SCRIPT_KEY)) entries.set(SCRIPT_KEY, "");
  return Object.fromEntries(entries);
}

function writeMetadata(body: JsonObject, _: unknown, { owner }: Scope): void {
  body.metadata = {
    items: Object.entries(wholeMetadata(owner)).map(([key, value]) => ({ key, value: asText(value) })),
  };
}

const setMetadata = method("setMetadata", "live", ({ address, request, live }) => {
  const body = { items: at(request, "metadata", "items") ?? [], fingerprint: at(live, "metadata", "fingerprint") };
  return [post(address, "setMetadata", body, { unsettles: [["metadata_fingerprint"]] })];
});

const sameMetadata = ({ before, after }: Difference) => equal(wholeMetadata(before.root), wholeMetadata(after.root));
const scriptOf = (vm: Attributes) => knownText(vm.metadata_startup_script) || wholeMetadata(vm)[SCRIPT_KEY];
const sameScript = ({ before, after }: Difference) =>
  equal(wholeMetadata(before.root)[SCRIPT_KEY], scriptOf(after.root));
const isImported = ({ after }: Difference) => after.world.memory.imported === true;

/** State must follow the move at once, or a later drift of the script would look like an edit. */
const moving = (isMove: (difference: Difference) => boolean) => [
  when(`${MOVED} after an import`, (difference) => isImported(difference) && isMove(difference), defer),
  when(MOVED, isMove, record),
];
const MOVED = "the same script only moves between `metadata` and `metadata_startup_script`";

export const metadataFields: Fields = {
  metadata: optional(
    mapOf(text, (key) =>
      /^[\w-]{1,128}$/.test(key) ? undefined : "keys of at most 128 letters, digits, hyphens and underscores",
    ),
    "Values that the guest can read. `ssh-keys` and `windows-keys` are kept unless declared.",
    {
      api: { read: readMetadata, write: writeMetadata },
      shared: { only: isWrittenByTools },
      via: [...moving(sameMetadata), setMetadata],
    },
  ),
  metadata_startup_script: optional(
    text,
    "A script to run at boot. Editing it replaces the VM, so that it runs again.",
    {
      api: { write: writeMetadata },
      via: [
        ...moving(sameScript),
        when("the VM was imported, so that an edit cannot be told from drift", isImported, setMetadata),
        when("it is removed", ({ to }) => knownText(to) === "", setMetadata),
        advising(
          replace,
          `To change the script without replacing the VM, use metadata["${SCRIPT_KEY}"], which changes live.`,
        ),
      ],
    },
  ),
  metadata_fingerprint: output(text, "The fingerprint of the metadata.", { api: "metadata.fingerprint" }),
};
