// Values travel in the upstream's shape. An older release lacks attributes that Steady declares, and a newer one, or
// the beta, has "extras" that Steady does not. Extras are carried past our own code, untouched.
import type { Fields } from "../../core/declare/field.ts";
import type { Declaration } from "../../core/declare/resource.ts";
import {
  type Attributes,
  asList,
  at,
  equal,
  filterKeys,
  isEmpty,
  isObject,
  isUnknown,
  type Path,
  UNKNOWN,
  type Value,
} from "../../core/value.ts";
import { isOwnArgument } from "../../provider/settings.ts";
import { schemaOf } from "../schema.ts";
import { type Member, type Shape, shapeOf } from "./shape.ts";

/** How one object of the upstream's differs from ours. An attribute of another type is both extra and missing. */
export interface Fit {
  extras: Shape;
  missing: string[];
  /** Outputs of ours that the upstream lets a config set. */
  opened: Shape;
  /** The nested objects that differ. */
  inner: Record<string, Nested>;
}

interface Nested {
  fit: Fit;
  /** What tells an entry from its neighbours. Without it, its position does. */
  key?: readonly string[];
}

export function fitOf(declaration: Declaration, theirs: Shape): Fit {
  const ours = filterKeys(shapeOf(schemaOf(declaration).block), (name) => !isOwnArgument(name));
  return compare(ours, theirs, declaration.fields);
}

function compare(ours: Shape, theirs: Shape, fields: Fields): Fit {
  const shared = (name: string) => travelAlike(ours[name], theirs[name]);
  const fit: Fit = {
    extras: filterKeys(theirs, (name) => !shared(name)),
    missing: Object.keys(ours).filter((name) => !shared(name)),
    opened: filterKeys(theirs, (name) => shared(name) && !ours[name]?.settable && theirs[name]?.settable === true),
    inner: {},
  };
  for (const [name, { of, holds }] of Object.entries(ours)) {
    const [other, kind] = [theirs[name]?.of, fields[name]?.kind];
    if (!shared(name) || typeof of !== "object" || typeof other !== "object" || !kind || !("fields" in kind)) continue;
    const inner = compare(of, other, kind.fields);
    const key = (kind.shape === "blocks" && kind.key) || (holds === "set" ? settableIn(of, inner) : undefined);
    if (!isExact(inner)) fit.inner[name] = { fit: inner, key };
  }
  return fit;
}

const settableIn = (shape: Shape, { missing }: Fit) =>
  Object.keys(shape).filter((name) => shape[name]?.settable && !missing.includes(name));

function travelAlike(ours: Member | undefined, theirs: Member | undefined): boolean {
  if (!ours || !theirs || ours.holds !== theirs.holds) return false;
  return ours.of === theirs.of || (typeof ours.of === "object" && typeof theirs.of === "object");
}

export const isExact = ({ extras, missing, opened, inner }: Fit): boolean =>
  [extras, missing, opened, inner].every((part) => Object.keys(part).length === 0);

export const hasExtras = ({ extras, opened, inner }: Fit): boolean =>
  Object.keys({ ...extras, ...opened }).length > 0 || Object.values(inner).some(({ fit }) => hasExtras(fit));

/** Applies `map` to a nested object, or to each in a list. */
function mapEntries(value: Value, map: (entry: Attributes, index: number) => Value): Value {
  if (Array.isArray(value)) return value.map((entry, index) => (isObject(entry) ? map(entry, index) : entry));
  return isObject(value) ? map(value, 0) : value;
}

/** The value without its extras. */
export function narrow(fit: Fit, value: Attributes): Attributes {
  const result = filterKeys(value, (name) => !Object.hasOwn(fit.extras, name));
  for (const [name, inner] of Object.entries(fit.inner)) {
    result[name] = mapEntries(value[name] ?? null, (entry) => narrow(inner.fit, entry));
  }
  return result;
}

/** What an extra holds, given what the source has for it. Undefined is for an object that the source lacks. */
export type Fill = (member: Member, held: Value | undefined) => Value;

const blankOf = ({ block, holds }: Member): Value => (!block || holds === "one" ? null : holds === "map" ? {} : []);
const asHeld: Fill = (member, held) => (held == null || isUnknown(held) ? blankOf(member) : held);

/** For the plan of a create, from its config. */
export const toBeComputed: Fill = (member, held) => (member.computed ? UNKNOWN : asHeld(member, held));

/** One of our values in the upstream's shape, with the extras of `source`. */
export function widen(fit: Fit, value: Attributes, source: Value | undefined, fill = asHeld): Attributes {
  const result = filterKeys(value, (name) => !fit.missing.includes(name));
  for (const [name, member] of Object.entries(fit.extras)) result[name] = fill(member, at(source, name));
  for (const [name, { fit: inner, key }] of Object.entries(fit.inner)) {
    const held = at(source, name);
    const partner = (entry: Attributes, index: number) => {
      if (!Array.isArray(held)) return held;
      if (!key) return held[index];
      return held.find(
        (other) => isObject(other) && key.every((part) => isAlike(entry[part], other[part], inner, part)),
      );
    };
    result[name] = mapEntries(value[name] ?? null, (entry, index) => widen(inner, entry, partner(entry, index), fill));
  }
  return result;
}

function isAlike(ours: Value | undefined, theirs: Value | undefined, fit: Fit, name: string): boolean {
  // A nested object that differs in shape cannot be compared as it is, and the other parts tell entries apart.
  return name in fit.inner || equal(ours, theirs) || (isEmpty(ours) && isEmpty(theirs));
}

export interface Extra {
  path: Path;
  member: Member;
  value: Value;
}

/** Each place in a value that Steady does not model. */
export function extrasIn(fit: Fit, value: Value | undefined, within: Path = []): Extra[] {
  if (!isObject(value)) return [];
  const own = Object.entries({ ...fit.extras, ...fit.opened }).map(([name, member]) => ({
    path: [...within, name],
    member,
    value: value[name] ?? null,
  }));
  const nested = Object.entries(fit.inner).flatMap(([name, inner]) => {
    const held = value[name];
    if (!Array.isArray(held)) return extrasIn(inner.fit, held, [...within, name]);
    return asList(held).flatMap((entry, index) => extrasIn(inner.fit, entry, [...within, name, index]));
  });
  return [...own, ...nested];
}

/** The extras that a config sets. Modules pass "", [] and {} for "not set", but false and 0 may override a default. */
export function argumentsIn(fit: Fit, config: Value | undefined): Extra[] {
  return extrasIn(fit, config).filter(({ member, value }) => {
    const isSingleBlock = member.holds === "one" && isObject(value);
    return member.settable && (!isEmpty(value) || value === false || value === 0 || isSingleBlock);
  });
}
