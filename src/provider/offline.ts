// The planner with no API to ask, for changes that another process has planned.
import { type Cost, costAt } from "../core/cost/cost.ts";
import { isAbandoned } from "../core/declare/controls.ts";
import type { Resource } from "../core/declare/resource.ts";
import { locatingFields } from "../core/import-id.ts";
import { costOfDeletion, deletionOf, NO_CLAIMS } from "../core/plan/removal.ts";
import type { Answer, World } from "../core/scope.ts";
import type { Attributes, JsonObject, Path } from "../core/value.ts";

/** What the API would say, by API address, where something else shows it. */
export type Facts = ReadonlyMap<string, JsonObject>;

export interface OfflineWorld extends World {
  /** The look-ups that the facts could not answer. */
  unanswered: string[];
}

/** The planner already copes with being forbidden to look, so that is what it is told. */
export function offlineWorld(facts: Facts, defaults: Attributes = {}): OfflineWorld {
  const unanswered: string[] = [];
  const ask = (question: string): Answer => {
    const body = facts.get(question);
    if (body) return { status: "found", body };
    unanswered.push(question);
    return { status: "forbidden", message: "Only a look-up could tell." };
  };
  return { defaults, memory: {}, ask, report() {}, unanswered };
}

/** An object that leaves the state and stays in the cloud. `replacedBy` is set if another takes its place. */
export const costOfForgetting = (replacedBy?: readonly Path[]): Cost =>
  costAt(replacedBy ? "replace" : "delete", replacedBy ? "replace" : "live", {
    causes: [...(replacedBy ?? [])],
    notes: ["The object is not deleted: it only leaves the state."],
  });

/** A deletion, or the replacement that includes one. Only Steady heeds `claims`. */
export function costOfRemoval(
  resource: Resource,
  state: Attributes,
  replacedBy: readonly Path[] | undefined,
  facts: Facts = new Map(),
  claims = NO_CLAIMS,
  defaults: Attributes = {},
): Cost {
  if (isAbandoned(state)) return costOfForgetting(replacedBy);
  // A plan may leave out where the object is. No look-up can be answered then, and the rest still holds.
  const nowhere = Object.fromEntries(locatingFields(resource).map((name) => [name, state[name] || "-"]));
  const { steps } = deletionOf(resource, { ...state, ...nowhere }, offlineWorld(facts, defaults), claims);
  const cost = costOfDeletion(resource, state, steps, replacedBy !== undefined);
  return { ...cost, causes: [...(replacedBy ?? [])], calls: [] };
}
