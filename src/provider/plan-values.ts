// Values as a plan holds them. Unlike the core's, they have each single block as a list of at most one.
import { type Fields, fieldsAlong } from "../core/declare/field.ts";
import type { Kind } from "../core/declare/kind.ts";
import {
  type Attributes,
  asList,
  asObject,
  at,
  isObject,
  isUnknown,
  type Json,
  mapValues,
  type Path,
  UNKNOWN,
  type Value,
} from "../core/value.ts";

/** Joins a plan's `after` and `after_unknown`. What has no marks is shared with `value`, as a plan can be very large. */
export function withUnknowns(value: Json | undefined, marks: Json | undefined): Value {
  if (marks === true) return UNKNOWN;
  if (marks === undefined) return (value ?? null) as Value;
  if (Array.isArray(value)) return value.map((item, index) => withUnknowns(item, at(marks, index)));
  if (!isObject(value)) return value ?? null;
  return mapValues({ ...asObject(marks), ...value }, (_, key) => withUnknowns(at(value, key), at(marks, key)));
}

/** Whether it holds nothing but zero values. The incumbent does not tell those from null. */
export const holdsOnlyZeros = (value: Value | undefined): boolean =>
  typeof value === "object" && value !== null
    ? !isUnknown(value) && Object.values(value).every(holdsOnlyZeros)
    : !value;

/** Whether two values differ by more than the spelling of "nothing". An unknown differs from everything. */
export function differs(a: Value | undefined, b: Value | undefined): boolean {
  if (isUnknown(a) || isUnknown(b)) return true;
  if (Array.isArray(a) || Array.isArray(b)) {
    const [left, right] = [asList(a), asList(b)];
    return left.length !== right.length || left.some((item, index) => differs(item, right[index]));
  }
  if (isObject(a) || isObject(b)) {
    return Object.keys({ ...asObject(a), ...asObject(b) }).some((key) => differs(at(a, key), at(b, key)));
  }
  return (a || null) !== (b || null);
}

/** The attributes that differ. It looks into blocks but not into maps, whose keys are the user's. */
export function changedPaths(before: Attributes, after: Attributes, within: Path = []): Path[] {
  return Object.keys({ ...before, ...after }).flatMap((name) => {
    const [from, to] = [at(before, name), at(after, name)];
    if (!differs(from, to)) return [];
    const [held, wanted] = [asList(from), asList(to)];
    if (held.length === 0 || held.length !== wanted.length || !wanted.every(isObject)) return [[...within, name]];
    return wanted.flatMap((entry, index) =>
      changedPaths(asObject(held[index]), asObject(entry), [...within, name, index]),
    );
  });
}

/** The core's form of a value. It has the declared fields and no others. */
export const toCore = (fields: Fields, value: Value | undefined): Attributes =>
  mapValues(fields, ({ kind }, name) => valueToCore(kind, at(value, name) ?? null));

function valueToCore(kind: Kind, value: Value): Value {
  if (isUnknown(value)) return value;
  if (kind.shape === "blocks") return asList(value).map((item) => (isUnknown(item) ? item : toCore(kind.fields, item)));
  if (kind.shape !== "block") return value;
  const only = (kind.bare ? value : asList(value)[0]) ?? null;
  return only === null || isUnknown(only) ? only : toCore(kind.fields, only);
}

/** The reverse of `toCore`. */
export const fromCore = (fields: Fields, value: Value | undefined): Attributes =>
  mapValues(fields, ({ kind }, name) => {
    const held = at(value, name) ?? null;
    if (!("fields" in kind) || isUnknown(held)) return held;
    const entries = kind.shape === "blocks" ? asList(held) : held === null ? [] : [held];
    const blocks = entries.map((entry) => (isUnknown(entry) ? entry : fromCore(kind.fields, entry)));
    return kind.shape === "block" && kind.bare ? (blocks[0] ?? null) : blocks;
  });

/** The reverse of `toPlanPath`. */
export function toCorePath(fields: Fields, [name, ...rest]: Path): Path {
  if (name === undefined) return [];
  const kind = typeof name === "string" ? fields[name]?.kind : undefined;
  if (!kind || !("fields" in kind)) return [name, ...toCorePath(fields, rest)];
  return [name, ...toCorePath(kind.fields, kind.shape === "block" && rest[0] === 0 ? rest.slice(1) : rest)];
}

/** A path of the core's, as Terraform addresses it. */
export function toPlanPath(fields: Fields, [name, ...rest]: Path): Path {
  if (name === undefined) return [];
  const kind = typeof name === "string" ? fields[name]?.kind : undefined;
  if (!kind || !("fields" in kind)) return [name, ...toPlanPath(fields, rest)];
  const single = kind.shape === "block" && !kind.bare && rest.length > 0;
  return [name, ...(single ? [0] : []), ...toPlanPath(kind.fields, rest)];
}

/** Leaves out the outputs that merely follow an argument, unless nothing else changed. */
export function withoutOutputs(fields: Fields, paths: Path[]): Path[] {
  const written = paths.filter((path) => fieldsAlong(fields, path).at(-1)?.role !== "output");
  return written.length > 0 ? written : paths;
}
