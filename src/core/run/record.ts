import { asDeclared, baselineOf } from "../baseline.ts";
import { withoutUnknowns } from "../codec.ts";
import type { Resource } from "../declare/resource.ts";
import { type Intent, type Memory, NO_INTENT, type Selection } from "../memory.ts";
import { declaredBy } from "../ownership.ts";
import {
  type Attributes,
  asObject,
  at,
  isEmpty,
  isUnknown,
  type Path,
  put,
  SERVER_PICKS,
  showPath,
  textAt,
} from "../value.ts";
import type { Task } from "./task.ts";

export interface ApplyRequest {
  prior: Attributes | null;
  planned: Attributes | null;
  /** As written: `ignore_changes` has not been applied to it. */
  config: Attributes | null;
  /** As the plan returned it. */
  memory: Memory;
}

/** What an apply is to reach, and what it will record about that. */
export interface Target {
  planned: Attributes;
  intent: Intent;
  /** The config, without `ignore_changes` applied. */
  written: Attributes;
  declared: string[];
  declares(path: Path): boolean;
}

export async function targetOf(
  resource: Resource,
  shown: Attributes,
  request: ApplyRequest,
  task: Task,
): Promise<Target> {
  const { memory } = request;
  const config = request.config ?? {};
  const intent = memory.intent ?? NO_INTENT;
  // By now the config is known, so whatever the plan leaves open is for the server to pick.
  const open = asObject(withoutUnknowns(shown, SERVER_PICKS));
  const planned = intent.hidden.reduce((value, { path, value: actual }) => put(value, path, actual), open);
  const asked = asDeclared(planned, baselineOf(memory));
  const declared = await task.compute(memory, (world) => declaredBy(resource, config, asked, world), { quiet: true });
  const declares = (path: Path) =>
    [config, intent.basis?.given].some((source) => !isEmpty(at(source, ...path))) && !isUnknown(at(planned, ...path));
  return { planned, intent, written: config, declared, declares };
}

/** The selectors of a plan with their results, and the older ones whose results still stand. */
export function selectionsIn(state: Attributes, selectors: Intent["selectors"], older: Selection[] = []): Selection[] {
  const fresh = selectors.map(({ path, text }) => ({ field: showPath(path), text, result: textAt(state, ...path) }));
  // Under `ignore_changes` the plan sees the result in place of the selector, which must not be forgotten for that.
  const news = fresh.filter(({ text, result }) => text !== result);
  return [...news, ...older.filter(({ field }) => !news.some((selection) => selection.field === field))];
}

/**
 * A map that no call changes only says which entries of another are ours, and a read narrows it to those that exist.
 * While an operation may still add one, `state` keeps them all, or that entry would look like someone else's.
 */
export function keepingClaims({ fields }: Resource, state: Attributes, known: Attributes): Attributes {
  const claims = Object.entries(fields).filter(
    ([, { kind, via }]) =>
      kind.shape === "map" && via?.every(({ effect }) => effect === "record" || effect === "defer"),
  );
  return { ...state, ...Object.fromEntries(claims.map(([name]) => [name, withoutUnknowns(known[name] ?? null)])) };
}
