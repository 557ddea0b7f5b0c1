// What Steady keeps about an object beside its state. It holds values, so it is as sensitive as the state.
import { type Loss, openLoss } from "./cost/loss.ts";
import type { Group } from "./declare/rollout.ts";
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

/** Each part has one job and one lifetime, so code keeps or drops a part whole, and never picks its keys. */
export interface Memory {
  /** Replaced by each create or update that succeeds. */
  ownership?: Ownership;
  /** Ended by each create or update that succeeds. */
  unfinished?: Unfinished;
  /** Outlives every change. */
  findings?: Findings;
  /** Handed from a plan to its apply, and never stored in state. */
  intent?: Intent;
}

/** Which values are the config's. */
export interface Ownership {
  /** Fields and entries that the config set at the last create or update. */
  declared?: string[];
  /** Stands in for `declared` until there is one: what another provider's state held. Empty after an import. */
  inherited?: string[];
  imported?: boolean;
  /** What the config may still describe: values that changed outside of an apply, in fields that can force a replacement. */
  drift?: Overwritten[];
}

/** Work that an apply began and did not end. */
export interface Unfinished {
  /** Fields whose update did not succeed, although a read may show the new value. */
  fields?: string[];
  /** An operation that we stopped watching. The next read awaits it. */
  operation?: string;
  /** The state is the plan of a create, which no read has followed yet. */
  creating?: boolean;
  suspected?: Suspected;
  /** What that operation is to set, as `declared`, and what was there before, as `returned`. */
  awaited?: Discrepancy[];
  /** The last read showed a swap that was begun and not ended. */
  swap?: boolean;
}

/** Values that changed outside of a finished apply, while the object's last update has not succeeded. */
export interface Suspected {
  /** That update. Absent while it cannot be looked up. */
  operation?: string;
  /** What they were. The update is ours only if the config asks for one of these changes. */
  values: Overwritten[];
}

/** What Steady has found out, and could not always find out again. */
export interface Findings {
  selectors?: Selection[];
  stop?: Stop;
  /** The objects that the API would delete along with this one, and that a resource is known to manage. */
  managed?: string[];
  baseline?: Discrepancy[];
  basis?: MadeFrom;
}

/** The basis that the object was made from, or last brought in line with. */
export interface MadeFrom {
  link: string;
  /** When the object was created, which tells it from a replacement that another provider made. */
  birth: string;
  contents?: JsonObject;
  /** It has settings that only the beta API shows. */
  beta?: boolean;
  /** The bases of updates that have failed since. The object may have parts of each. */
  attempted?: JsonObject[];
  /** What the last refresh found under the link, if that differs. */
  found?: JsonObject;
}

/** The basis that an update brings the object in line with. The link is empty if the plan could not read it. */
export interface NextBasis {
  link: string;
  contents?: JsonObject;
  /** What it adds to the config, with true for each value. */
  given?: Attributes;
}

/** A value that a successful write sent, and what came back. Null stands for none. */
export interface Discrepancy {
  path: Path;
  declared: Value;
  returned: Value;
  /** They are entries of the unordered list at `path`. */
  isEntry?: boolean;
  /** A known quirk explains it. */
  isUsual?: boolean;
  /** `returned` is the default that stands for a value which the API leaves out. */
  isDefault?: boolean;
}

/** The object's last stop, and whether we made it and still owe the start. */
export interface Stop {
  at: string;
  ours: boolean;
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
  basis?: NextBasis;
}

export const NO_INTENT: Intent = { level: "live", hidden: [], selectors: [] };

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
  /** Settings of the new config that the delete obeys, although the old state lacks them. */
  precautions?: Attributes;
  /** The provider's cap under which the plan judged what the delete does to its neighbours. Empty if there was none. */
  providerCap?: string;
  turn?: PlannedTurn;
}

/** A delete's place in the rollout of a group that stays. */
export interface PlannedTurn {
  group: Group;
  /** Its replacement is a member too. */
  returns: boolean;
}

export const withFindings = (memory: Memory, findings: Findings): Memory => ({
  ...memory,
  findings: { ...memory.findings, ...findings },
});

/** The stored form is flat. This one still has the undefined keys that `JSON.stringify` leaves out. */
export function flatMemory({ ownership, unfinished, findings, intent }: Memory): object {
  const { fields, ...open } = unfinished ?? {};
  return { version: MEMORY_VERSION, ...ownership, ...findings, ...open, unfinished: fields, intent };
}

export const storeMemory = (memory: Memory): JsonObject => JSON.parse(JSON.stringify(flatMemory(memory)));

/** Names every key, so that a new one cannot be stored and then be lost on the way back. */
type Whole<T> = { [Key in keyof Required<T>]: T[Key] };

const texts = (list: Json | undefined) => (list ? asList(list).map(asText) : undefined);
const objects = (list: Json | undefined) => asList(list).map((item) => asObject(item));
const valuesAtPaths = (list: Json | undefined) =>
  objects(list).map(({ path, value }) => ({ path: openPath(path), value: (value ?? null) as Value }));
const openLevel = (level: Json | undefined): Level => (isLevel(level) ? level : "live");

export function openMemory(stored: Json | undefined): Memory {
  if (stored == null) return {};
  if (!isObject(stored) || stored.version !== MEMORY_VERSION) {
    throw new InputError(
      "Cannot read what Steady stored with this object",
      `Its private data has format version ${JSON.stringify(asObject(stored).version)}, and this release reads version ` +
        `${MEMORY_VERSION}. Upgrade Steady. The state was left as it is.`,
    );
  }
  const { selectors, stop, drift, suspected, awaited, baseline, basis, intent } = stored;
  const ownership: Whole<Ownership> = {
    declared: texts(stored.declared),
    inherited: texts(stored.inherited),
    imported: stored.imported ? true : undefined,
    drift: drift ? valuesAtPaths(drift) : undefined,
  };
  const unfinished: Whole<Unfinished> = {
    fields: texts(stored.unfinished),
    operation: asText(stored.operation) || undefined,
    creating: stored.creating ? true : undefined,
    suspected: isObject(suspected)
      ? { operation: asText(suspected.operation) || undefined, values: valuesAtPaths(suspected.values) }
      : undefined,
    swap: stored.swap ? true : undefined,
    awaited: awaited ? objects(awaited).map(openDiscrepancy) : undefined,
  };
  const findings: Whole<Findings> = {
    selectors: selectors
      ? objects(selectors).map(({ field, text, result }) => ({
          field: asText(field),
          text: asText(text),
          result: asText(result),
        }))
      : undefined,
    stop: isObject(stop) ? { at: asText(stop.at), ours: stop.ours === true } : undefined,
    managed: texts(stored.managed),
    baseline: baseline ? objects(baseline).map(openDiscrepancy) : undefined,
    basis: isObject(basis) ? openMadeFrom(basis) : undefined,
  };
  return { ownership, unfinished, findings, intent: isObject(intent) ? openIntent(intent) : undefined };
}

const object = (stored: Json | undefined) => (isObject(stored) ? stored : undefined);

const openMadeFrom = ({ link, birth, contents, beta, attempted, found }: JsonObject): Whole<MadeFrom> => ({
  link: asText(link),
  birth: asText(birth),
  contents: object(contents),
  beta: beta ? true : undefined,
  attempted: attempted ? objects(attempted) : undefined,
  found: object(found),
});

const openNextBasis = ({ link, contents, given }: JsonObject): Whole<NextBasis> => ({
  link: asText(link),
  contents: object(contents),
  given: object(given) as Attributes | undefined,
});

const openDiscrepancy = ({
  path,
  declared = null,
  returned = null,
  isEntry,
  isUsual,
  isDefault,
}: JsonObject): Whole<Discrepancy> => ({
  path: openPath(path),
  declared: declared as Value,
  returned: returned as Value,
  isEntry: isEntry ? true : undefined,
  isUsual: isUsual ? true : undefined,
  isDefault: isDefault ? true : undefined,
});

function openIntent({ level, losses, hidden, selectors, outgoing, removal, basis }: JsonObject): Whole<Intent> {
  return {
    level: openLevel(level),
    losses: losses ? asList(losses).flatMap(openLoss) : undefined,
    hidden: valuesAtPaths(hidden),
    selectors: objects(selectors).map(({ path, text }) => ({ path: openPath(path), text: asText(text) })),
    outgoing: isObject(outgoing) ? openOutgoing(outgoing) : undefined,
    removal: isObject(removal) ? openRemoval(removal) : undefined,
    basis: isObject(basis) ? openNextBasis(basis) : undefined,
  };
}

const openOutgoing = ({ id, stays, stored, managed }: JsonObject): Whole<Outgoing> => ({
  id: asText(id),
  stays: stays === true,
  stored: asObject(stored) as Attributes,
  managed: texts(managed),
});

export const openRemoval = ({
  level,
  losses,
  requested,
  shown,
  successor,
  kept,
  precautions,
  providerCap,
  turn,
}: JsonObject): Whole<PlannedRemoval> => ({
  level: openLevel(level),
  losses: asList(losses).flatMap(openLoss),
  requested: requested === true,
  shown: shown === true,
  successor: isObject(successor) ? { id: asText(successor.id), cap: asText(successor.cap) } : undefined,
  kept: texts(kept) ?? [],
  precautions: isObject(precautions) ? (precautions as Attributes) : undefined,
  providerCap: typeof providerCap === "string" ? providerCap : undefined,
  turn: isObject(turn) ? { group: openGroup(asObject(turn.group)), returns: turn.returns === true } : undefined,
});

const openGroup = ({ key, title, budget, settle, readyTimeout, settings }: JsonObject): Whole<Group> => ({
  key: asText(key),
  title: asText(title),
  budget: Number(budget),
  settle: asText(settle),
  readyTimeout: asText(readyTimeout),
  settings: asObject(settings) as Attributes,
});
