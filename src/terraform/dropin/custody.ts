// Who has an object. Read and destroy never see the config, so the answer is kept in the object's private bytes.
import { InputError } from "../../core/diagnostic.ts";
import type { Memory } from "../../core/memory.ts";
import { asList, asObject, asText, type JsonObject } from "../../core/value.ts";
import { decodePrivate, encodePrivate } from "../private.ts";

const KEY = "steady_forwarded";
const VERSION = 1;

export interface Custody {
  memory: Memory;
  /** The upstream's own keys. */
  theirs: JsonObject;
  /** If the upstream has it: the arguments that Steady does not model. Empty if it has it for one change only. */
  forwarded?: string[];
}

export function decodeCustody(bytes: Uint8Array | undefined): Custody {
  const { memory, foreign } = decodePrivate(bytes);
  const { [KEY]: mark, ...theirs } = foreign;
  if (mark === undefined) return { memory, theirs };
  const { version, arguments: names } = asObject(mark);
  if (version !== VERSION) {
    throw new InputError(
      "Cannot read what Steady stored with this object",
      `Its record of drop-in mode has format version ${JSON.stringify(version)}, and this release reads version ` +
        `${VERSION}. Upgrade Steady. The state was left as it is.`,
    );
  }
  return { memory, theirs, forwarded: asList(names).map(asText) };
}

export function encodeCustody({ memory, theirs, forwarded }: Custody): Uint8Array {
  const mark = forwarded && { [KEY]: { version: VERSION, arguments: forwarded } };
  return encodePrivate({ memory, foreign: { ...theirs, ...mark } });
}

/** The bytes as the upstream left them. */
export const theirBytes = ({ theirs }: Custody): Uint8Array | undefined =>
  Object.keys(theirs).length > 0 ? Buffer.from(JSON.stringify(theirs)) : undefined;

/** Steady made its last change, so its config then set no argument that Steady does not model. */
export const isOurs = ({ memory, forwarded }: Custody): boolean =>
  !forwarded && memory.ownership?.declared !== undefined;

/** What stays true once the upstream has changed the object. Who owns which entry is worked out again, as on adoption. */
export const afterTheirChange = ({ findings }: Memory): Memory => ({ findings });
