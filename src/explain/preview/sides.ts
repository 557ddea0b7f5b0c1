// A preview shows the old state, the new inputs and the paths that differ. From them comes what a plan would show.
import type { Fields } from "../../core/declare/field.ts";
import type { Resource } from "../../core/declare/resource.ts";
import { InputError } from "../../core/diagnostic.ts";
import { withOwnership } from "../../core/ownership.ts";
import { proposeOnBaseline } from "../../core/plan/baseline.ts";
import {
  type Attributes,
  asList,
  asObject,
  asText,
  at,
  distinct,
  equal,
  filterKeys,
  hasUnknown,
  isObject,
  type JsonObject,
  mapValues,
  type Path,
  showPath,
  type Value,
} from "../../core/value.ts";
import { type Facts, offlineWorld } from "../../provider/offline.ts";
import { fromCore, toCore } from "../../provider/plan-values.ts";
import { membersOf, showPropertyPath } from "../../pulumi/names.ts";
import { MEMORY_PROPERTY, openState, type Stored } from "../../pulumi/state.ts";
import { toAttributes } from "../../pulumi/values.ts";
import { PLACES } from "../renames.ts";
import { holdsSecret, SECRET, secretsAsUnknown } from "./properties.ts";
import type { Step } from "./step.ts";

/** Unlike the placeholder, it passes as a name. It stands where a mark is, so a report hides it like any secret. */
const STAND_IN = "undisclosed-by-pulumi";

export interface Prior extends Stored {
  /** Where a secret stands for more than a text. The state is empty there. */
  gaps: Path[];
}

export function priorOf(resource: Resource, { id, outputs, inputs }: JsonObject): Prior {
  const readable = filterKeys(asObject(outputs), (name) => name !== MEMORY_PROPERTY || at(outputs, name) !== SECRET);
  const { state, memory } = openState(resource, asText(id), readable, asObject(inputs));
  const gaps: Path[] = [];
  const fill = (fields: Fields, owner: Value, within: Path): Attributes =>
    mapValues(fields, ({ kind }, name) => {
      const [value = null, path] = [at(owner, name), [...within, name]];
      if (value === SECRET) {
        if (kind.shape === "scalar" && kind.type === "string") return STAND_IN;
        gaps.push(path);
        return kind.shape === "blocks" ? [] : null;
      }
      if (kind.shape === "blocks")
        return asList(value).map((entry, index) => fill(kind.fields, entry, [...path, index]));
      return kind.shape === "block" && value !== null ? fill(kind.fields, value, path) : value;
    });
  return { state: fill(resource.fields, state, []), memory, gaps };
}

export const writtenIn = ({ fields }: Resource, { newState }: Step): Attributes =>
  toAttributes(fields, secretsAsUnknown(asObject(newState.inputs)));

/** The core's path for one in Pulumi's names. */
export function corePath(fields: Fields, path: Path): Path {
  const [step, ...rest] = path;
  if (step === undefined) return [];
  if (typeof step === "number") return [step, ...corePath(fields, rest)];
  const member = membersOf(fields).get(step);
  if (!member) {
    throw new InputError("Unknown input", `This release does not have ${showPropertyPath([step])}. Upgrade Steady.`);
  }
  return [member.name, ...("fields" in member.field.kind ? corePath(member.field.kind.fields, rest) : rest)];
}

/** Whether a secret lies at a path, above it or below it. */
export const meetsSecret = (properties: JsonObject, path: Path): boolean =>
  holdsSecret(at(properties, ...path)) || path.some((_, end) => at(properties, ...path.slice(0, end)) === SECRET);

/**
 * The planner gives the new values. It takes them only where the provider found a difference, since that one could
 * look things up and read secrets. `obscured` has the paths at which the result may not tell the whole change.
 */
export function plannedBy(resource: Resource, step: Step, prior: Prior, settings: Attributes, facts: Facts) {
  const { fields } = resource;
  const { state, memory, gaps } = prior;
  const written = writtenIn(resource, step);
  const [outputs, inputs] = [asObject(step.oldState.outputs), asObject(step.newState.inputs)];
  const known = filterKeys(settings, (name) => settings[name] !== null && !hasUnknown(settings[name]));
  const defaults = { ...filterKeys(state, (name) => PLACES.includes(name)), ...known };
  const world = withOwnership(resource, state, { ...offlineWorld(facts, defaults), memory });
  const { planned } = proposeOnBaseline(fields, written, state, world);

  const after = structuredClone(state);
  const obscured: Path[] = [];
  const hidden = new Set(gaps.map(showPath));
  for (const { path: shown, isEdit } of step.diff) {
    const [wasSecret, isSecret] = [meetsSecret(outputs, shown), meetsSecret(inputs, shown)];
    // An input that has become secret is only stored anew.
    if (isSecret && !wasSecret && !isEdit) continue;
    const path = corePath(fields, shown);
    const isHidden = path.some((_, index) => hidden.has(showPath(path.slice(0, index + 1))));
    // An entry comes or goes with its list.
    const whole = typeof path.at(-1) === "number" ? path.slice(0, -1) : path;
    const was = at(state, ...whole);
    const value = [at(planned, ...whole) ?? null, at(written, ...whole) ?? was].find((next) => !equal(was, next));
    if (!isHidden && value !== undefined) assign(after, whole, value);
    if (wasSecret || isSecret || value === undefined) obscured.push(path);
  }
  // A block that was absent has only the fields that were assigned.
  return { after: toCore(fields, fromCore(fields, after)), obscured: distinct(obscured) };
}

/** In place, as a copy for each key of a large map would take quadratic time. Null removes the key. */
function assign(root: Attributes, path: Path, value: Value): void {
  const set = (owner: object, step: string | number, item: Value) =>
    Reflect.defineProperty(owner, step, { value: item, writable: true, enumerable: true, configurable: true });
  let owner: Attributes | Value[] = root;
  for (const step of path.slice(0, -1)) {
    const held: Value | undefined = at(owner, step);
    const next: Attributes | Value[] = isObject(held) || Array.isArray(held) ? held : {};
    set(owner, step, next);
    owner = next;
  }
  const last = path.at(-1) ?? "";
  if (value === null) Reflect.deleteProperty(owner, last);
  else set(owner, last, value);
}
