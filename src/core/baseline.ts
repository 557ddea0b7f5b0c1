// The server's answer is the baseline. When a write succeeds and a value reads back missing or rewritten, Steady remembers
// both values. State holds the server's, and while the config and the server stay as they are, nothing changes.
import { valueIfOmitted, withoutUnknowns } from "./codec.ts";
import { countsZero, type Field } from "./declare/field.ts";
import type { BlocksKind, ListKind } from "./declare/kind.ts";
import type { Change } from "./declare/method.ts";
import { type Diagnostic, warning } from "./diagnostic.ts";
import { enterBoth, pair, type Sides } from "./equivalence.ts";
import { exceeds } from "./level.ts";
import type { Discrepancy, Memory } from "./memory.ts";
import { ifKnown } from "./scope.ts";
import {
  type Attributes,
  asList,
  asObject,
  at,
  equal,
  isEmpty,
  isNamed,
  isObject,
  isUnknown,
  overlap,
  type Path,
  putOrRemove,
  showPaths,
  type Value,
} from "./value.ts";

export const baselineOf = ({ findings }: Memory): Discrepancy[] => findings?.baseline ?? [];

/** The single values and entries in which these changes' two sides differ. `from` is the server's side. */
export const discrepanciesIn = (changes: readonly Change[]): Discrepancy[] =>
  changes
    .flatMap((change) => change.parts ?? change)
    .filter(({ method, isIgnored }) => method.effect !== "defer" && !isIgnored)
    .flatMap((change) => within(change.field, change.to, change.from, change));

/** Whether only a restart or a replacement could make the change. */
export const isDisruptive = ({ method }: Change): boolean =>
  method.effect === "refuse" || exceeds(method.level, "interrupt");

function within(field: Field, declared: Value, returned: Value, sides: Sides): Discrepancy[] {
  const found = unexplainedWithin(field, declared, returned, sides);
  const { quirk } = field;
  const isUsual = (one: Discrepancy) =>
    quirk?.explains(declared, returned) || (one.isEntry && quirk?.explains(one.declared, one.returned));
  return found.map((one) => (isUsual(one) ? { ...one, isUsual: true } : one));
}

function unexplainedWithin(field: Field, declared: Value, returned: Value, sides: Sides): Discrepancy[] {
  const { kind } = field;
  const { path } = sides.after;
  const isBlank = (value: Value) => isEmpty(value) && !(countsZero(field) && value !== null);
  if (equal(declared, returned) || (isBlank(returned) && (isUnknown(declared) || isBlank(declared)))) return [];
  const whole = { path, declared: withoutUnknowns(declared), returned };
  if (kind.shape === "scalar" && !isEmpty(returned) && returned === valueIfOmitted(kind, field, sides.before)) {
    return [{ ...whole, isDefault: true }];
  }
  if (kind.shape === "scalar" || isUnknown(declared)) return [whole];

  if (kind.shape === "map") {
    return Object.keys({ ...asObject(declared), ...asObject(returned) }).flatMap((key) => {
      const [asked = null, held = null] = [at(declared, key), at(returned, key)];
      return asked === held ? [] : [{ path: [...path, key], declared: withoutUnknowns(asked), returned: held }];
    });
  }
  const fieldsIn = (fields: BlocksKind["fields"], asked: Value, held: Value, parent: Sides) =>
    Object.entries(fields).flatMap(([name, inner]) =>
      inner.writeOnly || (inner.role === "output" && !inner.via)
        ? []
        : within(inner, at(asked, name) ?? null, at(held, name) ?? null, enterBoth(parent, name, asked, held, inner)),
    );
  if (kind.shape === "block" && kind.presenceCounts && returned === null) return [whole];
  if (kind.shape === "block") return fieldsIn(kind.fields, declared, returned, sides);
  const [asked, held] = [asList(declared), asList(returned)];
  if (kind.shape === "list" ? !kind.ordered : kind.key) return amongEntries(kind, asked, held, sides);
  if (kind.shape === "list" || asked.length !== held.length) return [whole];
  return asked.flatMap((entry, index) => fieldsIn(kind.fields, entry, held[index] ?? null, enterBoth(sides, index)));
}

/** How many characters two values share at their start and at their end. */
function likeness(one: Value, other: Value): number {
  const [first = [], second = []] = [one, other].map((value) => [...JSON.stringify(value).toLowerCase()]);
  const shared = (left: string[], right: string[]) => [...left, ""].findIndex((char, index) => char !== right[index]);
  return shared(first, second) + shared(first.toReversed(), second.toReversed());
}

/** An entry goes with the one of its key, and else with the most similar of those that were not asked for. */
function amongEntries(kind: ListKind | BlocksKind, asked: Value[], held: Value[], sides: Sides): Discrepancy[] {
  const lacking = asked.filter((entry) => !held.some((other) => equal(entry, other)));
  const extra = held.filter((entry) => !asked.some((other) => equal(entry, other)));
  const partners = ifKnown(() => pair(kind, lacking, extra, sides)) ?? [];
  const spare = extra.filter((_, index) => !partners.includes(index));
  const entry = (declared: Value, returned: Value | undefined) => ({
    path: sides.after.path,
    declared: withoutUnknowns(declared),
    returned: returned ?? null,
    isEntry: true,
  });
  const takeClosest = (declared: Value) => {
    const scores = spare.map((other) => likeness(declared, other));
    return spare.splice(scores.indexOf(Math.max(...scores)), 1)[0];
  };
  const paired = lacking.map((one, index) => entry(one, extra[partners[index] ?? -1] ?? takeClosest(one)));
  return [...paired, ...spare.map((returned) => entry(null, returned))];
}

export const isMissing = ({ returned, isDefault }: Discrepancy): boolean => isDefault === true || isEmpty(returned);

/** Whether the server shows the value that `before` had in place of the declared one. A missing value is not an old one. */
export function isOldValue({ path, declared, returned, isEntry, isDefault }: Discrepancy, before: Attributes): boolean {
  const old = at(before, ...path);
  const stands = (asked: Value | undefined, held: Value | undefined): boolean =>
    isObject(asked) && isObject(held)
      ? Object.keys(held).some((name) => stands(asked[name], held[name]))
      : !isEmpty(held) && !equal(asked, held);
  const wasThere = isEntry ? asList(old).some((entry) => equal(entry, returned)) : equal(old, returned);
  return wasThere && !isDefault && stands(declared, returned);
}

/** `state` with `to` in place of `from`, or undefined if it does not have `from`. */
export function exchange(
  state: Attributes,
  { path, isEntry }: Discrepancy,
  from: Value,
  to: Value,
): Attributes | undefined {
  const value = at(state, ...path);
  if (isUnknown(value) || !isReachable(state, path)) return undefined;
  if (!isEntry) {
    const holds = equal(value, from) || (isEmpty(value) && isEmpty(from) && !equal(value, to));
    return holds ? putOrRemove(state, path, to) : undefined;
  }
  const entries = asList(value);
  const has = (entry: Value) => entries.some((other) => equal(entry, other));
  if (has(to) || (from !== null && !has(from))) return undefined;
  const others = from === null ? [...entries, to] : entries.map((entry) => (equal(entry, from) ? to : entry));
  return putOrRemove(
    state,
    path,
    others.filter((entry) => entry !== null),
  );
}

/** A block that is absent can be filled in, but not an entry of a list. */
const isReachable = (state: Attributes, path: Path): boolean =>
  path.every(
    (step, index) => (typeof step === "string" && !isNamed(step)) || at(state, ...path.slice(0, index + 1)) != null,
  );

/** The state as it would be if the server echoed what it was sent. */
export const asDeclared = (state: Attributes, baseline: readonly Discrepancy[]): Attributes =>
  baseline.reduce((view, known) => exchange(view, known, known.returned, known.declared) ?? view, state);

/** Those whose answer the server still gives. */
export const standingIn = (state: Attributes, baseline: readonly Discrepancy[]): Discrepancy[] =>
  baseline.filter((known) => exchange(state, known, known.returned, known.declared));

/** Once the server shows a declared value, it is drift if that goes missing again. */
export const stillUnmet = (baseline: readonly Discrepancy[], state: Attributes): Discrepancy[] =>
  baseline.filter(
    (known) => exchange(state, known, known.returned, known.declared) || !exchange(state, known, known.declared, null),
  );

export const isAmong = (known: readonly Discrepancy[], one: Discrepancy): boolean =>
  known.some(
    (other) => equal(other.path, one.path) && equal([other.declared, other.returned], [one.declared, one.returned]),
  );

export const apartFrom = (baseline: readonly Discrepancy[], paths: readonly Path[]): Discrepancy[] =>
  baseline.filter((known) => !paths.some((path) => overlap(path, known.path)));

/** It names no value, since only the engine knows which are sensitive. */
export function warnOfDiscrepancies(title: string, all: readonly Discrepancy[]): Diagnostic[] {
  const found = all.filter(({ isUsual }) => !isUsual);
  const [first] = found;
  if (!first) return [];
  const listing = (what: string, some: Discrepancy[]) =>
    some.length > 0 ? [`${what}: ${showPaths(some.map(({ path }) => path))}`] : [];
  const missing = found.filter(isMissing);
  const rewritten = found.filter((one) => !missing.includes(one));
  const detail = [
    ...listing("Missing", missing),
    ...listing("With another value", rewritten),
    "The API accepted the request, so Steady does not send it again, but the setting may not be in force. " +
      "A refresh stores what the API reports. A config that says the same ends this warning, and restarts nothing.",
  ];
  return [warning(`${title} does not read back as configured`, detail.join("\n"), first.path)];
}
