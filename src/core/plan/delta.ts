// What a new basis asks of an object: a config with only the values in which it differs from the old one. So what
// others have changed on the object stays, down to the entries of a collection.
import { type Field, type Fields, isUnset } from "../declare/field.ts";
import type { BlocksKind, ListKind } from "../declare/kind.ts";
import { applyRule } from "../declare/unset.ts";
import { canonicalOf, pair } from "../equivalence.ts";
import { enter, ifKnown, rootScope, type Scope, type World } from "../scope.ts";
import {
  type Attributes,
  asList,
  asObject,
  at,
  hasUnknown,
  isEmpty,
  isUnknown,
  type Path,
  UNKNOWN,
  type Value,
} from "../value.ts";

export interface Delta {
  given: Attributes;
  /** Where the new basis has taken something away. See `World.released`. */
  released: Path[];
  /** Where it no longer sets a value that has no way back to its default. */
  abandoned: Path[];
}

/** One value in each old basis, in the new one, and on the object. */
interface Versions {
  was: Value[];
  now: Value;
  have: Value;
}

const inside = ({ was, now, have }: Versions, step: string | number): Versions => ({
  was: was.map((old) => at(old, step) ?? null),
  now: at(now, step) ?? null,
  have: at(have, step) ?? null,
});

/** `was` has several entries after an update that failed, since the object may then have parts of each. */
export function deltaOf(fields: Fields, was: Attributes[], now: Attributes, have: Attributes, world: World): Delta {
  const finder = new Finder();
  const given = finder.inFields(fields, { was, now, have }, rootScope(world, have));
  return { given, released: finder.released, abandoned: finder.abandoned };
}

/** A scalar that is left out has its default. */
function meaningOf(field: Field, value: Value, scope: Scope): Value {
  if (!isUnset(field, value) || field.kind.shape !== "scalar") return value;
  const usual = ifKnown(() => applyRule(field.unset.reset ?? field.unset.initial, scope, null));
  return usual === undefined || isUnknown(usual) ? null : usual;
}

function isAlike(field: Field, one: Value, other: Value, scope: Scope): boolean {
  const { kind } = field;
  if (field.role === "output") return true;
  if (isUnknown(one) || isUnknown(other)) return false;
  const places = [one, other].map((value) => ({ ...scope, owner: asObject(value) }));
  if (kind.shape === "scalar") {
    const [first, second] = [one, other].map((value) => canonicalOf(kind, meaningOf(field, value, scope), scope));
    return first === second;
  }
  if (kind.shape === "map") {
    const keys = Object.keys({ ...asObject(one), ...asObject(other) });
    return keys.every((key) => at(one, key) === at(other, key));
  }
  if (kind.shape === "block") {
    return Object.entries(kind.fields).every(([name, inner]) => {
      const [first = null, second = null] = [one, other].map((value, index) =>
        meaningOf(inner, at(value, name) ?? null, enter(places[index] ?? scope, name, asObject(value), inner)),
      );
      return isAlike(inner, first, second, enter(scope, name, asObject(other), inner));
    });
  }
  const [first, second] = [asList(one), asList(other)];
  if (first.length !== second.length) return false;
  const isAlikeAt = (entry: Value, index: number) => isAlike(entryOf(kind, field), entry, second[index] ?? null, scope);
  const isOrdered = kind.shape === "list" ? kind.ordered : !kind.key;
  return first.every((entry, index) =>
    isOrdered ? isAlikeAt(entry, index) : second.some((_, any) => isAlikeAt(entry, any)),
  );
}

const entryOf = (kind: ListKind | BlocksKind, field: Field): Field => ({
  ...field,
  kind: kind.shape === "list" ? kind.item : { shape: "block", fields: kind.fields },
});

class Finder {
  readonly released: Path[] = [];
  readonly abandoned: Path[] = [];

  inFields(fields: Fields, versions: Versions, scope: Scope): Attributes {
    const given: Attributes = {};
    const dropped: Path[] = [];
    for (const [name, declared] of Object.entries(fields)) {
      if (declared.role === "output" && !declared.derive) continue;
      const field: Field = { ...declared, role: "optional" };
      const placeIn = (owner: Value) => enter(scope, name, asObject(owner), field);
      const own = {
        was: versions.was.map((old) => meaningOf(field, at(old, name) ?? null, placeIn(old))),
        now: meaningOf(field, at(versions.now, name) ?? null, placeIn(versions.now)),
        have: at(versions.have, name) ?? null,
      };
      const place = placeIn(versions.now);
      const isSame = (old: Value) => ifKnown(() => isAlike(field, old, own.now, place));
      if (own.was.every(isSame)) continue;
      const value = this.inValue(field, own, place);
      if (value !== null) given[name] = value;
      else if (field.unset.policy === "keep" && !isEmpty(own.have)) dropped.push(place.path);
    }
    // One that goes where another comes, as a network does for a subnetwork, has only made room.
    if (!Object.keys(given).some((name) => fields[name]?.unset.policy === "keep")) this.abandoned.push(...dropped);
    return given;
  }

  private inValue(field: Field, versions: Versions, scope: Scope): Value {
    const { kind } = field;
    const { now, have } = versions;
    if (isUnknown(now)) return now;
    if (isUnset(field, now) && (kind.shape === "scalar" || kind.shape === "block")) return this.whole(null, scope);
    switch (kind.shape) {
      case "scalar":
        return now;
      case "block":
        return have === null ? now : this.inFields(kind.fields, versions, scope);
      case "map":
        return this.whole(mergedMap(versions), scope);
      case "list":
        return this.whole(kind.ordered || kind.max === 1 ? now : mergedEntries(kind, field, versions, scope), scope);
      case "blocks":
        return kind.key
          ? this.whole(mergedEntries(kind, field, versions, scope), scope)
          : this.byPosition(kind, versions, scope);
    }
  }

  private whole(value: Value, { path }: Scope): Value {
    this.released.push(path);
    return value;
  }

  private byPosition(kind: BlocksKind, versions: Versions, scope: Scope): Value {
    const [wanted, held] = [asList(versions.now), asList(versions.have)];
    const most = Math.max(...versions.was.map((old) => asList(old).length));
    const length = most > wanted.length ? wanted.length : Math.max(wanted.length, held.length);
    if (length === 0) return this.whole(null, scope);
    for (let index = length; index < held.length; index++) this.released.push([...scope.path, String(index)]);
    return Array.from({ length }, (_, index) => {
      if (index >= held.length || isUnknown(wanted[index])) return wanted[index] ?? null;
      return index < wanted.length ? this.inFields(kind.fields, inside(versions, index), enter(scope, index)) : {};
    });
  }
}

function mergedMap({ was, now, have }: Versions): Value {
  const merged = new Map(Object.entries(asObject(have)));
  for (const key of [now, ...was].flatMap((map) => Object.keys(asObject(map)))) {
    const value = at(now, key);
    if (was.every((old) => at(old, key) === value)) continue;
    if (value == null) merged.delete(key);
    else merged.set(key, value);
  }
  return Object.fromEntries(merged);
}

function mergedEntries(kind: ListKind | BlocksKind, field: Field, { was, now, have }: Versions, scope: Scope): Value {
  if (hasUnknown(now)) return UNKNOWN;
  const isIn = (list: Value, entry: Value) =>
    asList(list).some((other) => isAlike(entryOf(kind, field), entry, other, scope));
  const added = asList(now).filter((entry) => !was.every((old) => isIn(old, entry)));
  const removed = was.flatMap((old) => asList(old).filter((entry) => !isIn(now, entry)));
  const held = asList(have);
  const touched = [removed, added].flatMap((entries) => pair(kind, entries, held, { before: scope, after: scope }));
  return [...held.filter((_, index) => !touched.includes(index)), ...added];
}
