import { InputError } from "./diagnostic.ts";
import { isLevel, type Level } from "./level.ts";
import { asList, asObject, asText, isObject, type Json, type JsonObject, type Path, type Value } from "./value.ts";

export const MEMORY_VERSION = 1;

/** What Steady keeps about an object beside its state. It never holds a secret. */
export interface Memory {
  /** Fields and entries that the config set at the last create or update. */
  declared?: string[];
  /** Stands in for `declared` until there is one: what another provider's state held. Empty after an import. */
  inherited?: string[];
  imported?: boolean;
  selectors?: Selection[];
  /** Fields whose update did not succeed, although a read may show the new value. */
  unfinished?: string[];
  /** An operation that we stopped watching. The next read awaits it. */
  operation?: string;
  /** The object's last stop, and whether we made it and still owe the start. */
  stop?: { at: string; ours: boolean };
  /** Handed from a plan to its apply, and never stored in state. */
  intent?: Intent;
}

/** A selector, such as an image family, with the value that it led to. */
export interface Selection {
  field: string;
  text: string;
  result: string;
}

export interface Intent {
  /** Apply may be gentler than this, never harsher. */
  level: Level;
  /** Targets that the plan shows as unknown. */
  hidden: { path: Path; value: Value }[];
  /** Selectors to remember once they have a result. */
  selectors: { path: Path; text: string }[];
  /** Why the object may not be deleted. `-replace` shows itself only in the plan call that follows. */
  undeletable?: string;
  outgoing?: Outgoing;
}

/** An object that may be about to be replaced. */
export interface Outgoing {
  id: string;
  abandoned: boolean;
  /** The plan of the change showed it keeping its id. */
  stays: boolean;
  /** The canonical forms of what its deletion takes along. */
  takes: string[];
}

export const storeMemory = (memory: Memory): JsonObject =>
  JSON.parse(JSON.stringify({ version: MEMORY_VERSION, ...memory }));

export function openMemory(stored: Json | undefined): Memory {
  if (stored == null) return {};
  if (!isObject(stored) || stored.version !== MEMORY_VERSION) {
    throw new InputError(
      "Cannot read what Steady stored with this object",
      `Its private data has format version ${JSON.stringify(asObject(stored).version)}, and this release reads version ` +
        `${MEMORY_VERSION}. Upgrade Steady. The state was left as it is.`,
    );
  }
  const texts = (list: Json) => asList(list).map(asText);
  const { declared, inherited, imported, selectors, unfinished, operation, stop, intent } = stored;
  const memory: Memory = {};
  if (declared) memory.declared = texts(declared);
  if (inherited) memory.inherited = texts(inherited);
  if (imported) memory.imported = true;
  if (selectors) {
    memory.selectors = objects(selectors).map(({ field, text, result }) => ({
      field: asText(field),
      text: asText(text),
      result: asText(result),
    }));
  }
  if (unfinished) memory.unfinished = texts(unfinished);
  if (operation) memory.operation = asText(operation);
  if (isObject(stop)) memory.stop = { at: asText(stop.at), ours: stop.ours === true };
  if (isObject(intent)) memory.intent = openIntent(intent);
  return memory;
}

const objects = (list: Json | undefined) => asList(list).map((item) => asObject(item));
const openPath = (path: Json | undefined) =>
  asList(path).map((step) => (typeof step === "number" ? step : asText(step)));

function openIntent({ level, hidden, selectors, undeletable, outgoing }: JsonObject): Intent {
  return {
    level: isLevel(level) ? level : "live",
    hidden: objects(hidden).map(({ path, value }) => ({
      path: openPath(path),
      value: (value ?? null) as Value,
    })),
    selectors: objects(selectors).map(({ path, text }) => ({ path: openPath(path), text: asText(text) })),
    undeletable: asText(undeletable) || undefined,
    ...(isObject(outgoing) && {
      outgoing: {
        id: asText(outgoing.id),
        abandoned: outgoing.abandoned === true,
        stays: outgoing.stays === true,
        takes: asList(outgoing.takes).map(asText),
      },
    }),
  };
}
