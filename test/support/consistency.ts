// The check that `legacy_type_system` switches off in the engines: an apply gives what its plan showed.
import { stepToChild } from "../../src/core/children.ts";
import type { Field, Fields } from "../../src/core/declare/field.ts";
import type { Kind } from "../../src/core/declare/kind.ts";
import { canonicalOf, isSelector } from "../../src/core/equivalence.ts";
import { enter, rootScope, type Scope, type World } from "../../src/core/scope.ts";
import {
  type Attributes,
  asList,
  asObject,
  at,
  equal,
  isEmpty,
  isUnknown,
  mapValues,
  type Path,
  SERVER_PICKS,
  showPath,
  textAt,
  type Value,
} from "../../src/core/value.ts";
import { keepingInherited } from "../../src/parts/disk/methods.ts";

/** Each known planned value that the applied state does not hold, up to the equivalence that its kind declares. */
export function departures(fields: Fields, planned: Attributes, applied: Attributes): string[] {
  const world: World = {
    defaults: {},
    memory: {},
    ask(question) {
      throw new Error(`A canonical form must not need a look-up, but one asked for ${question}`);
    },
    report() {},
  };
  return compare({ shape: "block", fields }, planned, applied, rootScope(world, applied));
}

/** `field` says whether the server may add entries: to a shared collection, or those that a disk has from its image. */
function compare(kind: Kind, planned: Value, applied: Value, scope: Scope, field?: Field): string[] {
  const differs = () => [
    `${showPath(scope.path)}: planned ${JSON.stringify(planned)}, applied ${JSON.stringify(applied)}`,
  ];
  if (isUnknown(applied)) return [`${showPath(scope.path)} is still unknown`];
  if (isUnknown(planned) || equal(planned, applied) || field?.quirk?.explains(planned, applied)) return [];

  if (kind.shape === "scalar") {
    if (isEmpty(planned) && isEmpty(applied)) return [];
    if (isSelector(kind, planned) && !isEmpty(applied)) return [];
    return canonicalOf(kind, planned, scope) === canonicalOf(kind, applied, scope) ? [] : differs();
  }
  if (kind.shape === "block") {
    return Object.entries(kind.fields).flatMap(([name, child]) => {
      const inside = enter(scope, name, asObject(applied));
      return compare(child.kind, at(planned, name) ?? null, at(applied, name) ?? null, inside, child);
    });
  }
  if (kind.shape === "map") {
    const keys = (map: Value) => Object.keys(asObject(map)).sort();
    const isAdded = (key: string) =>
      !keys(planned).includes(key) && field?.unset.sharing && field.unset.sharing.only?.(key) !== false;
    const ours = keys(applied).filter((key) => !isAdded(key));
    if (!equal(keys(planned), ours)) return differs();
    return keys(planned).flatMap((key) =>
      compare(kind.item, at(planned, key) ?? null, at(applied, key) ?? null, enter(scope, key)),
    );
  }

  const item: Kind = kind.shape === "list" ? kind.item : { shape: "block", fields: kind.fields };
  const [wanted, held] = [asList(planned), asList(applied)];
  const between = (want: Value, have: Value, index: number) => compare(item, want, have, enter(scope, index));
  if (kind.shape === "blocks" && kind.children) {
    const { children } = kind;
    const made = wanted.filter((want) => !children.isPassing(textAt(want, "name"), scope));
    if (held.length < made.length) return differs();
    // A create may make more than the config lists, such as a cluster's default pool.
    return made.flatMap((want, index) => between(want, at(held, stepToChild(want, index)) ?? null, index));
  }
  const inherits = field?.via?.includes(keepingInherited) === true;
  const mayGrow = inherits || (kind.shape === "blocks" && field?.unset.sharing !== undefined);
  if (!inherits && (kind.shape === "list" ? kind.ordered : kind.type === "list")) {
    if (mayGrow ? held.length < wanted.length : held.length !== wanted.length) return differs();
    return wanted.flatMap((want, index) => between(want, held[index] ?? null, index));
  }
  const fits = (want: Value, have: Value) => between(want, have, 0).length === 0;
  const covered =
    wanted.every((want) => isEmpty(want) || held.some((have) => fits(want, have))) &&
    (mayGrow || held.every((have) => isEmpty(have) || wanted.some((want) => fits(want, have))));
  return covered ? [] : differs();
}

/** Each known value of a plan that the plan made at apply time has changed. Engines allow no respelling here. */
export function revisions(fields: Fields, first: Attributes, second: Attributes): string[] {
  return revised({ shape: "block", fields }, first, second, []);
}

function revised(kind: Kind, first: Value, second: Value, path: Path): string[] {
  if (isUnknown(first) || equal(first, second)) return [];
  const differs = [`${showPath(path)}: first ${JSON.stringify(first)}, then ${JSON.stringify(second)}`];
  if (kind.shape === "scalar" || !first || !second || isUnknown(second)) return differs;
  const inside = (inner: Kind, step: string | number) =>
    revised(inner, at(first, step) ?? null, at(second, step) ?? null, [...path, step]);
  if (kind.shape === "block") return Object.entries(kind.fields).flatMap(([name, field]) => inside(field.kind, name));
  if (kind.shape === "map")
    return Object.keys({ ...asObject(first), ...asObject(second) }).flatMap((key) => inside(kind.item, key));

  const item: Kind = kind.shape === "list" ? kind.item : { shape: "block", fields: kind.fields };
  if (kind.type === "list") {
    return asList(first).length === asList(second).length
      ? asList(first).flatMap((_, index) => inside(item, index))
      : differs;
  }
  const stays = (entry: Value) => asList(second).some((other) => revised(item, entry, other, path).length === 0);
  return asList(first).every(stays) && asList(second).length <= asList(first).length ? [] : differs;
}

/** An object from an engine's JSON, in the core's form. `unknown` is the plan's `after_unknown`. */
export function fromEngine(fields: Fields, value: Value | undefined, unknown?: Value): Attributes {
  return mapValues(fields, ({ kind }, name) => convert(kind, at(value, name), at(unknown, name)));
}

function convert(kind: Kind, value: Value | undefined, unknown: Value | undefined): Value {
  if (unknown === true) return SERVER_PICKS;
  if (value == null || kind.shape === "scalar") return value ?? null;
  if (kind.shape === "map") {
    const keys = { ...asObject(unknown), ...asObject(value) };
    return mapValues(keys, (_, key) => convert(kind.item, at(value, key), at(unknown, key)));
  }
  if (kind.shape === "block") {
    if (kind.bare) return fromEngine(kind.fields, value, unknown);
    return convert({ ...kind, bare: true }, at(value, 0), at(unknown, 0));
  }
  const item: Kind = kind.shape === "list" ? kind.item : { shape: "block", fields: kind.fields, bare: true };
  return asList(value).map((entry, index) => convert(item, entry, at(unknown, index)));
}
