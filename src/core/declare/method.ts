import type { Loss } from "../cost/loss.ts";
import type { Level } from "../level.ts";
import type { Effect } from "../relations/relation.ts";
import type { Scope, Site } from "../scope.ts";
import { type Attributes, type FieldPath, isEmpty, type Json, type Path, type Value } from "../value.ts";
import type { Field } from "./field.ts";
import type { Actor } from "./resource.ts";
import type { Maybe } from "./state.ts";
import type { Work } from "./work.ts";

/** One field whose value is to change. `V` is its type, and `Owner` that of the block around it. */
export interface Difference<V = unknown, Owner = unknown, Context = unknown> {
  path: FieldPath;
  from: Maybe<V>;
  to: Maybe<V>;
  /** Where the old and the new value stand. */
  before: Site<Owner, Context>;
  after: Site<Owner, Context>;
}

/** The same, as the planner sees it. */
export interface FieldDifference extends Difference {
  field: Field;
  from: Value;
  to: Value;
  before: Scope;
  after: Scope;
}

export interface Change extends FieldDifference {
  method: Method;
  /** A plan would keep the old value, so this differs only as part of something else. */
  isIgnored?: boolean;
  /** It asks for a swap, or comes about by one. */
  swaps?: "cause" | "along";
  /** For a child that is made anew: the changes inside it. */
  parts?: Change[];
}

/** What a call means for the plan. */
export interface CallEffects {
  /** By default, the worst level of the changes that it makes. */
  level?: Level;
  /** Lower goes first. By default `RANK.running`, or `RANK.stopped` for a restart. */
  rank?: number;
  /** The fields that it changes. By default, all that chose its method. */
  paths?: readonly FieldPath[];
  /** Those of them that bring it to its level, if not all do. */
  causes?: readonly FieldPath[];
  losses?: readonly Loss[];
  /** Why the API is expected to refuse it. */
  fails?: readonly string[];
  /** Sentences for the warning. */
  notes?: readonly string[];
  /** Values that the server picks anew because of this call. */
  unknownAfter?: readonly FieldPath[];
  /** Values that the server takes back, such as an ephemeral IP. Undoing the call leaves them to the server. */
  releases?: readonly FieldPath[];
  /** Values that the server drops with this call, although the plan keeps them. They count as edits from then on. */
  clears?: readonly FieldPath[];
  /** For a step of a delete: what it does to another object. */
  affects?: Effect;
  /** Values that the server overwrites with this call. From then on they are set back to what the plan has. */
  overwrites?: readonly FieldPath[];
  /** The child that it deletes to make it anew. From then on the whole of that child counts as an edit. */
  renews?: FieldPath;
  /** Its body is built from a read, and what that leaves out is erased. So beta-only settings are looked for first. */
  rewrites?: true;
  /** No read shows that it was made, so it is made once in each attempt. */
  once?: boolean;
  /** For a step of a delete: it is a stop that the next plan undoes, if the delete is never made. */
  pauses?: true;
  /** The time limit starts anew for it, and is longer by the time that the call is told to wait. */
  ownLimit?: { extraMs: number };
}

/** One request. A plan has no bodies. */
export interface Call<S = Attributes> extends Omit<CallEffects, "paths"> {
  /** The API's name for it, as plans print it. */
  name: string;
  verb: "POST" | "PUT" | "PATCH" | "DELETE";
  /** The API's name, then the path within it: `compute/projects/p/…`. */
  address: string;
  /** It goes to the API's beta version. The executor decides that. */
  beta?: boolean;
  query?: Record<string, string>;
  body?: Json;
  /** In place of `body`, if each attempt needs another. */
  newBody?(): Json;
  /** In place of one request, for a step that must read and wait too. */
  perform?(actor: Actor): Promise<void>;
  paths?: readonly Path[];
  /** For a step of a delete: the call that takes it back, for the object itself or for its replacement. */
  undo?: (state: S) => Call<unknown>;
}

export const RANK = { running: 0, stopped: 100 } as const;

/**
 * A method owns one way to change something. Methods that share `calls` are carried out together, once for each mount.
 * `W` is the work that it needs, and `D` the differences that it can judge.
 */
export interface Method<W = Work, D = FieldDifference> {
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
  when?: {
    /** For the reference pages; it completes "when …". */
    says: string;
    /** It must not hold where an unknown value leaves it open. */
    holds: (difference: D) => boolean;
  };
  /** It does what a create leaves for later, although the field shapes that create too. */
  followsCreate?: true;
  /** A sentence for the user about this change. */
  advice?: (difference: D) => string | undefined;
  calls?: (work: W, changes: readonly D[]) => Call<unknown>[];
}

/** One that suits any field of any part. */
export type AnywhereMethod = Method<unknown, Difference>;

export const method = <W, D = Difference>(
  name: string,
  level: Level,
  calls: (work: W, changes: readonly D[]) => Call<unknown>[],
): Method<W, D> => ({ name, effect: "call", level, calls });

export const when = <W, D>(
  says: string,
  holds: (difference: D) => boolean,
  then: Method<W, NoInfer<D>>,
): Method<W, D> => ({ ...then, when: { says, holds } });

export const advising = <W, D = Difference>(
  base: Method<W, NoInfer<D>>,
  advice: string | ((difference: D) => string | undefined),
): Method<W, D> => ({ ...base, advice: typeof advice === "string" ? () => advice : advice });

export const replace: AnywhereMethod = { name: "delete, then create", effect: "replace", level: "replace" };
export const record: AnywhereMethod = { name: "no call; only state changes", effect: "record", level: "live" };
export const defer: AnywhereMethod = {
  name: "no change; state follows at the next update",
  effect: "defer",
  level: "live",
};
export const ignore: AnywhereMethod = { name: "no change", effect: "ignore", level: "live" };
export const refuse: AnywhereMethod = { name: "the plan fails", effect: "refuse", level: "live" };
/** It does not apply to a list that changes length. */
export const byField: AnywhereMethod = { name: "field by field", effect: "descend", level: "live" };

/** For a child that is made anew: the fields that ask for that. */
export const causesOfRemake = (difference: Difference): FieldPath[] =>
  ((difference as Change).parts ?? []).flatMap(({ method, path }) => (method.effect === "replace" ? [path] : []));

/** Whether the object was imported and has had no update since. */
export const wasImported = ({ after }: Difference): boolean => after.world.memory.ownership?.imported === true;

/** State lacks what the API does not return, and after an import that does not mean "empty". */
const isUnrecorded = (difference: Difference) => isEmpty(difference.from) && wasImported(difference);

export const atCreation: AnywhereMethod = advising(
  { ...ignore, name: "no change; used only at creation" },
  (difference) =>
    isUnrecorded(difference)
      ? undefined
      : "It is used only when the object is created, so the new value has no effect until then.",
);

export const unlessUnrecorded: AnywhereMethod = when(
  "the object was imported, and state has not recorded it",
  isUnrecorded,
  defer,
);

/** Whether only state holds the field, as with a cap. */
export const isOnlyRecorded = (field: Field | undefined): boolean =>
  field?.via?.length === 1 && field.via[0] === record;
