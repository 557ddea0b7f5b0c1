import {
  asText,
  type Diagnostic,
  invalid,
  knownText,
  type Maybe,
  mapOf,
  optional,
  output,
  pathsIn,
  recordOf,
  requireKnown,
  type Site,
  shared,
  text,
} from "../../core/declare/index.ts";
import { settingsOf } from "../../google/place.ts";
import type { Instance } from "../../google/types.ts";
import { recordOn, SWAP_KEY } from "./swap-record.ts";

export const SCRIPT_KEY = "startup-script";

type Metadata = Readonly<Record<string, Maybe<string>>>;
export interface WithMetadata {
  metadata: Maybe<Metadata>;
  metadata_startup_script: Maybe<string>;
}

/** Google's own tools write these. Any other undeclared key is reverted, since metadata can grant access. */
const isWrittenByTools = (key: string, { world }: Site) =>
  key === "windows-keys" || (key === "ssh-keys" && settingsOf(world).exclusive_ssh_keys !== true);

const MOST_BYTES = { value: 256 * 1024, total: 512 * 1024 };

/** The API's limits, which would otherwise fail a create after the old VM is gone. */
export function checkMetadataSize({ metadata, metadata_startup_script: script }: WithMetadata): Diagnostic[] {
  const field = pathsIn<WithMetadata>();
  const entries = [
    ...Object.entries(recordOf(metadata)).map(([key, value]) => ({ key, value, where: field("metadata", key) })),
    ...(asText(script) ? [{ key: SCRIPT_KEY, value: script, where: field("metadata_startup_script") }] : []),
  ].map(({ key, value, where }) => ({ key, where, bytes: Buffer.byteLength(asText(value)) }));
  const tooLarge = entries.filter(({ bytes }) => bytes > MOST_BYTES.value);
  if (tooLarge.length > 0)
    return tooLarge.map(({ where, bytes }) => invalid(where, `${bytes} bytes long`, "at most 256 KB"));
  const total = entries.reduce((sum, { key, bytes }) => sum + key.length + bytes, 0);
  return total > MOST_BYTES.total ? [invalid(field("metadata"), `${total} bytes in all`, "at most 512 KB")] : [];
}

/** The metadata that a state stands for, wherever it keeps the startup script. */
export const wholeMetadata = ({ metadata, metadata_startup_script: script }: WithMetadata): Metadata => ({
  ...(knownText(script) && { [SCRIPT_KEY]: script }),
  ...recordOf(requireKnown(metadata)),
});

/**
 * With `metadata_startup_script` set, the script is left out. If someone has changed it, it shows here instead,
 * so that it is put back live and the drift does not replace the VM.
 */
function readMetadata(vm: Instance, { owner }: Site<WithMetadata>): Record<string, string> {
  const entries = new Map((vm.metadata?.items ?? []).map(({ key, value }) => [asText(key), asText(value)]));
  // The API has been seen to return an item with no key.
  entries.delete("");
  if (recordOn(vm)) entries.delete(SWAP_KEY);
  const script = asText(owner.metadata_startup_script);
  if (script && entries.get(SCRIPT_KEY) === script) entries.delete(SCRIPT_KEY);
  else if (script && !entries.has(SCRIPT_KEY)) entries.set(SCRIPT_KEY, "");
  return Object.fromEntries(entries);
}

function writeMetadata(body: Instance, _: unknown, { owner }: Site<WithMetadata>): void {
  body.metadata = {
    items: Object.entries(wholeMetadata(owner)).map(([key, value]) => ({ key, value: asText(value) })),
  };
}

export const metadataFields = {
  metadata: optional(
    mapOf(text, (key) =>
      /^[\w-]{1,128}$/.test(key) ? undefined : "keys of at most 128 letters, digits, hyphens and underscores",
    ),
    "Values that the guest can read. `ssh-keys` and `windows-keys` are kept unless declared.",
    { api: { read: readMetadata, write: writeMetadata }, unset: shared({ only: isWrittenByTools }) },
  ),
  metadata_startup_script: optional(
    text,
    "A script to run at boot. Editing it replaces the VM, so that it runs again.",
    {
      api: { write: writeMetadata },
    },
  ),
  metadata_fingerprint: output(text, "The fingerprint of the metadata.", { api: "metadata.fingerprint" }),
};
