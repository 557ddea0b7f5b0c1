import { wasReadInBeta } from "./beta.ts";
import { stepTo, stepToChild } from "./children.ts";
import {
  camelCase,
  countsZero,
  type Field,
  type Fields,
  type Mapping,
  UNSEEN,
  type Unseen,
  zeroOf,
} from "./declare/field.ts";
import type { AnyScalar, BlocksKind, Kind, ListKind } from "./declare/kind.ts";
import { applyRule } from "./declare/unset.ts";
import { itemsOf, pair } from "./equivalence.ts";
import { oncePerObject } from "./once.ts";
import { enter, ifKnown, rootScope, type Scope, type World } from "./scope.ts";
import {
  type Attributes,
  asList,
  asObject,
  at,
  atPath,
  distinct,
  isEmpty,
  isNamed,
  isObject,
  isUnknown,
  type Json,
  type JsonObject,
  mapValues,
  put,
  textAt,
  type Value,
} from "./value.ts";

interface Access {
  read?(source: JsonObject, scope: Scope): Json | Unseen | undefined;
  write?(body: JsonObject, json: Json, scope: Scope): void;
}

const accessOf = oncePerObject((fields: Fields) =>
  Object.entries(fields).map(([name, field]): [string, Field, Access] => [
    name,
    field,
    compile(mappingOf(name, field)),
  ]),
);

export function mappingOf(name: string, { api = camelCase(name), role, via }: Field): Mapping {
  if (typeof api !== "string") return api;
  return role === "output" && !via ? { read: api } : { read: api, write: api };
}

const stepsOf = (path: string) => path.split(".").filter(Boolean);

function compile({ read, write, mayBeOmitted }: Mapping): Access {
  const applied = ({ owner, path }: Scope) => (mayBeOmitted ? textAt(owner, ...path.slice(-1)) : undefined);
  const reader = (steps: string[]) => (source: JsonObject, scope: Scope) => atPath(source, steps) ?? applied(scope);
  return {
    read: typeof read === "string" ? reader(stepsOf(read)) : read,
    write: typeof write === "string" ? (body, json) => writeAt(body, stepsOf(write), json) : write,
  };
}

/** The empty path merges an object into its parent. */
function writeAt(body: JsonObject, [step, ...rest]: string[], json: Json): void {
  if (step === undefined) Object.assign(body, json);
  else if (rest.length === 0 && !isObject(body[step])) body[step] = json;
  else {
    const inner = asObject(body[step]);
    body[step] = inner;
    writeAt(inner, rest, json);
  }
}

/** An object in the API's form. What is unset or unknown is left out. */
export const encode = (fields: Fields, value: Attributes, world: World): JsonObject =>
  encodeFields(fields, value, rootScope(world, value));

function encodeFields(fields: Fields, owner: Attributes, scope: Scope): JsonObject {
  const body: JsonObject = {};
  for (const [name, field, { write }] of accessOf(fields)) {
    const value = owner[name];
    if (!write || value == null || isUnknown(value)) continue;
    const inner = enter(scope, name, owner, field);
    if (isEmpty(value) && !sendsZero(field, value)) continue;
    write(body, encodeValue(field.kind, value, inner), inner);
  }
  return body;
}

const sendsZero = (field: Field, value: Value) =>
  (value === false || value === 0) &&
  // A zero does not take an object to the beta, and v1 would refuse the field.
  !field.beta &&
  (countsZero(field) || field.role === "required" || field.unset.initial !== undefined);

function encodeValue(kind: Kind, value: Value, scope: Scope): Json {
  switch (kind.shape) {
    case "scalar":
      return typeof value === "object" ? null : ((kind.encode?.(value, scope) as Json) ?? value);
    case "list":
      return itemsOf(kind, value).map((item) => encodeValue(kind.item, item, scope));
    case "map":
      return mapValues(asObject(value), (item) => encodeValue(kind.item, item, scope));
    case "block":
      return encodeFields(kind.fields, asObject(value), scope);
    case "blocks":
      return asList(value).map((entry, index) =>
        encodeFields(kind.fields, asObject(entry), enter(scope, stepTo(kind, entry, index))),
      );
  }
}

/**
 * The state for an API object. `previous` supplies what the API does not return, the order of entries, and the
 * choice between null and empty.
 */
export function decode(fields: Fields, live: JsonObject, previous: Attributes, world: World) {
  return decodeFields(fields, live, previous, rootScope(world, previous), wasReadInBeta(live));
}

function decodeFields(fields: Fields, source: JsonObject, previous: Attributes, scope: Scope, isBeta: boolean) {
  const state: Attributes = {};
  for (const [name, field, { read }] of accessOf(fields)) {
    const inner = enter(scope, name, previous, field);
    const last = previous[name];
    const json = read && (isBeta || !field.beta) ? read(source, inner) : UNSEEN;
    state[name] =
      json === UNSEEN
        ? remembered(field, last, inner)
        : decodeValue(field.kind, json as Json | undefined, last, inner, isBeta);
  }
  return state;
}

/** What a single value reads as when the API leaves it out. */
export function valueIfOmitted(kind: AnyScalar, { api }: Field, scope: Scope): Value {
  // A reader may fall back on the last value, which would make every value look like the default.
  const fresh = { ...scope, owner: put(scope.owner, scope.path.slice(-1), null) };
  const json = typeof api === "object" && typeof api.read === "function" ? api.read({}, fresh) : undefined;
  return decodeScalar(kind, json === UNSEEN ? undefined : (json as Json | undefined), scope);
}

function remembered(field: Field, last: Value | undefined, scope: Scope): Value {
  const { kind } = field;
  if (kind.shape === "block" && !kind.bare && isObject(last)) {
    return mapValues(kind.fields, (inner, name) => remembered(inner, last[name], enter(scope, name, last, inner)));
  }
  if (last != null && !isUnknown(last)) return withoutUnknowns(last);
  if (field.unset.initial !== undefined) return withoutUnknowns(applyRule(field.unset.initial, scope, null));
  // As the incumbent does: zero values inside blocks, and null at the top level or for a collection planned null.
  const zero = kind.shape === "blocks" || (scope.path.length > 1 && (kind.shape === "scalar" || last !== null));
  return zero ? zeroOf(kind) : null;
}

export function withoutUnknowns(value: Value, substitute: Value = null): Value {
  if (isUnknown(value)) return substitute;
  const inner = (item: Value) => withoutUnknowns(item, substitute);
  if (Array.isArray(value)) return value.map(inner);
  return isObject(value) ? mapValues(value, inner) : value;
}

const decodeScalar = (kind: AnyScalar, json: Json | undefined, scope: Scope): Value =>
  json == null ? zeroOf(kind) : (kind.decode?.(json, scope) ?? zeroOf(kind));

function decodeValue(
  kind: Kind,
  json: Json | undefined,
  last: Value | undefined,
  scope: Scope,
  isBeta: boolean,
): Value {
  if (json === null && kind.shape !== "blocks") return null;
  switch (kind.shape) {
    case "scalar":
      return decodeScalar(kind, json, scope);
    case "list": {
      const items = asList(json).map((item) => decodeScalar(kind.item, item, scope));
      if (items.length === 0 && last === null) return null;
      return kind.ordered
        ? items
        : inOrderOf(kind, items, asList(last), scope).map(({ index }) => items[index] ?? null);
    }
    case "map":
      if (isEmpty(json) && last === null) return null;
      return mapValues(asObject(json), (item) => decodeScalar(kind.item, item, scope));
    case "block":
      // The API leaves out a block that sets nothing. State keeps it, since an expression may index into it.
      if (json === undefined && !isObject(last)) return null;
      return decodeFields(kind.fields, asObject(json), asObject(last), scope, isBeta);
    case "blocks": {
      if (kind.children) return decodeChildren(kind, asList(json), asList(last), scope, isBeta);
      const entry = (index: number, previous: Value | undefined) =>
        decodeFields(kind.fields, asObject(at(json, index)), asObject(previous), enter(scope, index), isBeta);
      const entries = asList(json).map((_, index) => entry(index, kind.key ? undefined : at(last, index)));
      if (!kind.key) return entries;
      return inOrderOf(kind, entries, asList(last), scope).map(({ index, previous }) => entry(index, previous));
    }
  }
}

function decodeChildren(kind: BlocksKind, live: Json[], last: Value[], scope: Scope, isBeta: boolean): Value[] {
  const steps = distinct([...last.map(stepToChild), ...(live as Value[]).map(stepToChild)]).filter(isNamed);
  return steps.flatMap((step) => {
    const source = at(live, step);
    return isObject(source)
      ? [decodeFields(kind.fields, source, asObject(at(last, step)), enter(scope, step), isBeta)]
      : [];
  });
}

/** The entries that the previous state held, in its order, and then the new ones. */
function inOrderOf(kind: ListKind | BlocksKind, entries: Value[], last: Value[], scope: Scope) {
  const pairs = ifKnown(() => pair(kind, last, entries, { after: scope, before: scope })) ?? [];
  return [
    ...pairs.map((index, position) => ({ index, previous: last[position] })).filter(({ index }) => index >= 0),
    ...[...entries.keys()].filter((index) => !pairs.includes(index)).map((index) => ({ index, previous: undefined })),
  ];
}

/** `live` with the edit from `before` to `after`, so that a whole-object write keeps what Steady does not model. */
export function amend(live: Json | undefined, before: Json | undefined, after: Json | undefined): JsonObject {
  const [was, now] = [asObject(before), asObject(after)];
  const result = new Map(Object.entries(asObject(live)));
  for (const key of new Set([...Object.keys(was), ...Object.keys(now)])) {
    const [old, next] = [at(was, key), at(now, key)];
    if (JSON.stringify(old) === JSON.stringify(next)) continue;
    if (next === undefined) result.delete(key);
    else result.set(key, isObject(next) ? amend(result.get(key), old, next) : next);
  }
  return Object.fromEntries(result);
}
