import { type Loss, openLoss } from "./cost/loss.ts";
import { InputError } from "./diagnostic.ts";
import { isLevel, type Level } from "./level.ts";
import {
  type Attributes,
  asList,
  asObject,
  asText,
  isObject,
  type Json,
  type JsonObject,
  openPath,
  type Path,
  type Value,
} from "./value.ts";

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
  /** Values that changed outside of an apply, in fields that can force a replacement. */
  drift?: Overwritten[];
  /** The objects that the API would delete along with this one, and that a resource is known to manage. */
  managed?: string[];
  /** Handed from a plan to its apply, and never stored in state. */
  intent?: Intent;
}

/** A selector, such as an image family, with the value that it led to. */
export interface Selection {
  field: string;
  text: string;
  result: string;
}

export interface Overwritten {
  path: Path;
  value: Value;
}

export interface Intent {
  /** Apply may be gentler than this, never harsher. */
  level: Level;
  /** Nor may it lose anything else. */
  losses?: Loss[];
  /** Targets that the plan shows as unknown. */
  hidden: { path: Path; value: Value }[];
  /** Selectors to remember once they have a result. */
  selectors: { path: Path; text: string }[];
  outgoing?: Outgoing;
  removal?: PlannedRemoval;
}

/** An object that may be about to be replaced. */
export interface Outgoing {
  id: string;
  /** The plan of the change showed it keeping its id. */
  stays: boolean;
  /** What only its state holds, such as `deletion_policy`. */
  stored: Attributes;
  managed?: string[];
}

/** A delete as its plan announced it. */
export interface PlannedRemoval {
  level: Level;
  losses: Loss[];
  /** The engine asks for it, and no edited argument does. */
  requested: boolean;
  /** Its warning is sure to have reached the user. If not, the apply gives it. */
  shown: boolean;
  /** The id and the `max_disruption` of its replacement. Each is empty if there is none, or it is not known. */
  successor?: { id: string; cap: string };
  /** What the delete leaves in place because the rest of the config claims it. */
  kept: string[];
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
  const { declared, inherited, imported, selectors, unfinished, operation, stop, drift, managed, intent } = stored;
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
  if (drift) memory.drift = valuesAtPaths(drift);
  if (managed) memory.managed = texts(managed);
  if (isObject(intent)) memory.intent = openIntent(intent);
  return memory;
}

const texts = (list: Json | undefined) => asList(list).map(asText);
const objects = (list: Json | undefined) => asList(list).map((item) => asObject(item));
const valuesAtPaths = (list: Json | undefined) =>
  objects(list).map(({ path, value }) => ({ path: openPath(path), value: (value ?? null) as Value }));
const openLevel = (level: Json | undefined): Level => (isLevel(level) ? level : "live");

function openIntent({ level, losses, hidden, selectors, outgoing, removal }: JsonObject): Intent {
  return {
    level: openLevel(level),
    ...(losses && { losses: asList(losses).flatMap(openLoss) }),
    hidden: valuesAtPaths(hidden),
    selectors: objects(selectors).map(({ path, text }) => ({ path: openPath(path), text: asText(text) })),
    ...(isObject(outgoing) && {
      outgoing: {
        id: asText(outgoing.id),
        stays: outgoing.stays === true,
        stored: asObject(outgoing.stored) as Attributes,
        managed: texts(outgoing.managed),
      },
    }),
    ...(isObject(removal) && { removal: openRemoval(removal) }),
  };
}

export function openRemoval({ level, losses, requested, shown, successor, kept }: JsonObject): PlannedRemoval {
  return {
    level: openLevel(level),
    losses: asList(losses).flatMap(openLoss),
    requested: requested === true,
    shown: shown === true,
    ...(isObject(successor) && { successor: { id: asText(successor.id), cap: asText(successor.cap) } }),
    kept: texts(kept),
  };
}
