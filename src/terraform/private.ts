// An object's private bytes are JSON, as hashicorp/google's are. We keep its keys, so that it can take the object back.
import { InputError } from "../core/diagnostic.ts";
import { flatMemory, type Memory, openMemory } from "../core/memory.ts";
import { isObject, type Json, type JsonObject } from "../core/value.ts";
import { parseJson } from "./wire/json.ts";
import { Malformed } from "./wire/limits.ts";

export interface Private {
  memory: Memory;
  /** What other providers stored. */
  foreign: JsonObject;
}

export function decodePrivate(bytes: Uint8Array | undefined): Private {
  try {
    const stored = (bytes?.length ? parseJson(bytes) : null) as Json;
    if (stored === null) return { memory: {}, foreign: {} };
    if (!isObject(stored)) throw new Malformed("it is not a JSON object");
    const { steady, ...foreign } = stored;
    return { memory: openMemory(steady), foreign };
  } catch (cause) {
    if (!(cause instanceof Malformed)) throw cause;
    throw new InputError(
      "The private data of this object is damaged",
      `Steady cannot read the "private" entry of this object in the state, because ${cause.message}. Nothing was ` +
        "changed. Restore the state from a backup, or remove the object from the state with `state rm` and import it.",
    );
  }
}

export function encodePrivate({ memory, foreign }: Private): Uint8Array {
  return Buffer.from(JSON.stringify({ ...foreign, steady: flatMemory(memory) }));
}
