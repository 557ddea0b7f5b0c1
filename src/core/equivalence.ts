import { countsZero, type Field, fieldEntries } from "./declare/field.ts";
import type { AnyScalar, BlockKind, BlocksKind, ListKind } from "./declare/kind.ts";
import { unlessReplaced, warning } from "./diagnostic.ts";
import { enter, knownText, type Scope } from "./scope.ts";
import {
  asList,
  asObject,
  asText,
  at,
  isEmpty,
  isUnknown,
  type Primitive,
  SERVER_PICKS,
  showPath,
  type Value,
} from "./value.ts";

/** The two sides of a comparison: what is asked for, and what is there. */
export interface Sides {
  after: Scope;
  before: Scope;
}

export const enterBoth = (
  { after, before }: Sides,
  step: string | number,
  want?: Value,
  have?: Value,
  field?: Field,
): Sides => ({
  after: enter(after, step, want === undefined ? after.owner : asObject(want), field),
  before: enter(before, step, have === undefined ? before.owner : asObject(have), field),
});

/** Every empty value has the form "". */
export function canonicalOf(kind: AnyScalar, value: Value | undefined, scope: Scope): Primitive {
  if (isUnknown(value)) return knownText(value);
  if (!value || typeof value === "object") return "";
  return kind.canonical?.(value, scope) ?? value;
}

const sameForm = (kind: AnyScalar, want: Value, have: Value, { after, before }: Sides) =>
  canonicalOf(kind, want, after) === canonicalOf(kind, have, before);

export const isSelector = (kind: AnyScalar, value: Value): value is string =>
  typeof value === "string" && value !== "" && kind.selector?.is(value) === true;

/** Whether `have` is what `want` asks for; "unchecked" counts as yes, with a warning. */
export function compare(kind: AnyScalar, want: Value, have: Value, sides: Sides): "same" | "different" | "unchecked" {
  if (sameForm(kind, want, have, sides)) return "same";
  const { selector } = kind;
  if (!selector || !isSelector(kind, want)) return "different";

  const scope = sides.after;
  const field = showPath(scope.path);
  const live = asText(have);
  const last = scope.world.memory.findings?.selectors?.find((known) => known.field === field && known.result === live);
  const meaning = (text: string) => selector.meaning?.(text, scope) ?? text;
  if (last && (last.text === want || meaning(last.text) === meaning(want))) return "same";

  const verdict = selector.matches(want, live, scope);
  if (typeof verdict === "boolean") return verdict ? "same" : "different";
  if (last) return "different";
  const summary = `Cannot check ${field} of "${asText(scope.root.name)}"`;
  const detail = `Steady cannot tell whether the live value fits "${want}": ${verdict.unsure}. It plans no change.`;
  scope.world.report(unlessReplaced(warning(summary, detail, scope.path)));
  return "unchecked";
}

export const same = (kind: AnyScalar, want: Value, have: Value, sides: Sides): boolean =>
  compare(kind, want, have, sides) !== "different";

type Collection = ListKind | BlocksKind;

/** What identifies an entry of a list, whatever its spelling. */
export function keyOf(kind: Collection, entry: Value, index: number, scope: Scope): string {
  if (kind.shape === "list") return String(canonicalOf(kind.item, entry, scope));
  if (!kind.key) return String(index);
  if (isUnknown(entry)) return knownText(entry);
  const owner = asObject(entry);
  const parts = kind.key.map((name) => {
    const part = kind.fields[name]?.kind;
    const value = owner[name];
    const inner = enter(scope, name, owner, kind.fields[name]);
    if (part?.shape === "scalar") return canonicalOf(part, value, inner);
    if (isUnknown(value)) return knownText(value);
    if (part?.shape !== "list") throw new Error(`${name} cannot be part of a key`);
    const items = asList(value).map((item, position) => keyOf(part, item, position, inner));
    return (part.ordered ? items : items.sort()).join(",");
  });
  return parts.join(" ");
}

/** For each wanted entry, the index of the entry that it stands for, or -1. Exact keys pair before selectors. */
export function pair(kind: Collection, wanted: Value[], held: Value[], sides: Sides, bySelector = true): number[] {
  const free = new Map(held.map((entry, index) => [index, keyOf(kind, entry, index, sides.before)]));
  const take = (fits: (index: number, key: string) => boolean) => {
    for (const [index, key] of free) if (fits(index, key) && free.delete(index)) return index;
    return -1;
  };
  const exact = wanted.map((entry, index) => {
    const key = keyOf(kind, entry, index, sides.after);
    return take((_, other) => other === key);
  });
  return exact.map((found, index) =>
    found >= 0 || !bySelector
      ? found
      : take((other) => selects(kind, wanted[index] ?? null, held[other] ?? null, sides)),
  );
}

function selects(kind: Collection, want: Value, have: Value, sides: Sides): boolean {
  if (kind.shape === "list") return isSelector(kind.item, want) && same(kind.item, want, have, sides);
  return (kind.key ?? [""]).every((name) => {
    const part = kind.fields[name]?.kind;
    const [wanted = null, held = null] = [asObject(want)[name], asObject(have)[name]];
    return part?.shape === "scalar" && same(part, wanted, held, enterBoth(sides, name, want, have, kind.fields[name]));
  });
}

/** The entries of a list of scalars, without the blanks and repeats that mean nothing. */
export function itemsOf(kind: ListKind, list: Value | undefined): Value[] {
  const items = asList(list).filter((item) => !isEmpty(item) || typeof item === "number");
  return kind.ordered ? items : items.filter((item, index) => isUnknown(item) || items.indexOf(item) === index);
}

export function sameSequence(kind: ListKind, wanted: Value[], held: Value[], sides: Sides): boolean {
  return wanted.length === held.length && wanted.every((item, at) => same(kind.item, item, held[at] ?? null, sides));
}

/** Whether a block sets nothing. In a config, a zero that counts is a setting. */
export function setsNothing(kind: BlockKind, value: Value, scope: Scope, isConfig = false): boolean {
  if (kind.presenceCounts && value !== null) return false;
  return fieldEntries(kind.fields).every(([name, field]) => {
    const inner = at(value, name) ?? null;
    if (field.role === "output" || inner === SERVER_PICKS || inner === null) return true;
    const place = enter(scope, name, asObject(value), field);
    if (isUnknown(inner) || ((isConfig || kind.zeroCounts) && countsZero(field))) return false;
    if (field.kind.shape === "block") return setsNothing(field.kind, inner, place, isConfig);
    return field.kind.shape === "scalar" ? canonicalOf(field.kind, inner, place) === "" : isEmpty(inner);
  });
}
