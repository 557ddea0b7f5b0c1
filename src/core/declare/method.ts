import type { Loss } from "../cost/loss.ts";
import type { Level } from "../level.ts";
import type { Effect } from "../relations/relation.ts";
import { rootScope, type Scope, type World } from "../scope.ts";
import { type Attributes, isEmpty, type Json, type JsonObject, type Path, type Value } from "../value.ts";
import type { Field } from "./field.ts";

/** One field whose value is to change. */
export interface Difference {
  path: Path;
  field: Field;
  from: Value;
  to: Value;
  /** Where the old and the new value stand. */
  before: Scope;
  after: Scope;
}

export interface Change extends Difference {
  method: Method;
}

/** One request, as plain data. */
export interface Call {
  /** The API's name for it, as plans print it. */
  name: string;
  verb: "POST" | "PUT" | "PATCH" | "DELETE";
  /** The API's name, then the path within it: `compute/projects/p/…`. */
  address: string;
  query?: Record<string, string>;
  body?: Json;
  /** In place of `body`, if each attempt needs another. */
  newBody?(): Json;
  /** By default, the worst level of the changes that it makes. */
  level?: Level;
  /** Lower goes first. By default `RANK.running`, or `RANK.stopped` for a restart. */
  rank?: number;
  /** The fields that it changes. By default, all that chose its method. */
  paths?: readonly Path[];
  losses?: readonly Loss[];
  /** Sentences for the warning. */
  notes?: readonly string[];
  /** Values that the server picks anew because of this call. */
  unsettles?: readonly Path[];
  /** Values that are gone for good after this call. Undoing it leaves them to the server. */
  forfeits?: readonly Path[];
  /** For a step of a delete: what it does to another object. */
  affects?: Effect;
  /** For a step of a delete: the call that takes it back, for the object itself or for its replacement. */
  undo?(state: Attributes): Call;
  /** No read shows that it was made, so it is made once in each attempt at a delete. */
  once?: boolean;
}

export const RANK = { running: 0, stopped: 100 } as const;

/** What a method builds its calls from. */
export interface Work {
  /** The object's API address. */
  address: string;
  have: Attributes;
  want: Attributes;
  /** `want`'s scope. */
  scope: Scope;
  /** The API object as just read. Like the next two it is empty in a plan, which prints no bodies. */
  live: JsonObject;
  /** `have` and `want` in the API's form. */
  current: JsonObject;
  request: JsonObject;
  /** Whether the config sets this, as opposed to the server having picked it. */
  declares(path: Path): boolean;
}

/** The work of a plan, which builds no request bodies. */
export const plannedWork = (
  address: string,
  have: Attributes,
  want: Attributes,
  world: World,
  declares: Work["declares"],
): Work => ({ address, have, want, scope: rootScope(world, want), live: {}, current: {}, request: {}, declares });

export interface Condition {
  /** For the reference pages; it completes "when …". */
  says: string;
  /** It must not hold where an unknown value leaves it open. */
  holds(difference: Difference): boolean;
}

/** A method owns one way to change something. Methods that share `calls` are carried out together. */
export interface Method {
  /** For the reference pages: the calls that it makes. */
  name: string;
  /**
   * "call" changes the object, and "replace" makes a new one. "record" changes only state; "defer" does too, but
   * only along with another change. "ignore" keeps the old value, "refuse" fails the plan, and "descend" asks the
   * fields inside.
   */
  effect: "call" | "replace" | "record" | "defer" | "ignore" | "refuse" | "descend";
  /** The worst that it can cost. */
  level: Level;
  when?: Condition;
  /** A sentence for the user about this change. */
  advice?(difference: Difference): string | undefined;
  calls?(work: Work, changes: readonly Change[]): Call[];
}

export const method = (name: string, level: Level, calls: NonNullable<Method["calls"]>): Method => ({
  name,
  effect: "call",
  level,
  calls,
});

export const when = (says: string, holds: Condition["holds"], then: Method): Method => ({
  ...then,
  when: { says, holds },
});

export const advising = (base: Method, advice: string | NonNullable<Method["advice"]>): Method => ({
  ...base,
  advice: typeof advice === "string" ? () => advice : advice,
});

export const replace: Method = { name: "delete, then create", effect: "replace", level: "replace" };
export const record: Method = { name: "no call; only state changes", effect: "record", level: "live" };
export const defer: Method = { name: "no change; state follows at the next update", effect: "defer", level: "live" };
export const ignore: Method = { name: "no change", effect: "ignore", level: "live" };
export const refuse: Method = { name: "the plan fails", effect: "refuse", level: "live" };
/** It does not apply to a list that changes length. */
export const byField: Method = { name: "field by field", effect: "descend", level: "live" };

export const atCreation: Method = advising(
  { ...ignore, name: "no change; used only at creation" },
  ({ from, after }) =>
    isEmpty(from) && after.world.memory.imported
      ? undefined
      : "It is used only when the object is created, so the new value has no effect until then.",
);

/** For a value that the API does not return. State lacks it after an import, and that does not mean "empty". */
export const unlessUnrecorded: Method = when(
  "the object was imported, and state has not recorded it",
  ({ from, after }) => isEmpty(from) && after.world.memory.imported === true,
  defer,
);

/** Whether only state holds the field, as with a cap. */
export const isOnlyRecorded = (field: Field | undefined): boolean =>
  field?.via?.length === 1 && field.via[0] === record;
