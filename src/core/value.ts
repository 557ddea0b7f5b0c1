/** A value that does not exist yet. Front ends show both instances alike. */
export class Unknown {
  constructor(readonly cause: "config" | "server") {}
}
/** The config will supply it at apply time, so it could be anything. */
export const UNKNOWN = new Unknown("config");
/** The server will pick it, so it asks for no particular change. */
export const SERVER_PICKS = new Unknown("server");

export type Primitive = string | number | boolean;
/** Config or state, keyed by Terraform names. A single block is an object or null. */
export type Value = null | Primitive | Unknown | Value[] | Attributes;
export type Attributes = { [name: string]: Value };

/** What an API sends and takes. */
export type Json = null | Primitive | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json | undefined };

export type Path = readonly (string | number)[];
declare const CHECKED: unique symbol;
/** A path from the root of an object whose steps are known to name fields. */
export type FieldPath = Path & { readonly [CHECKED]: true };
type Tree = Value | Json | undefined;

export const isUnknown = (value: unknown): value is Unknown => value instanceof Unknown;

export function isObject(value: Value | undefined): value is Attributes;
export function isObject(value: unknown): value is JsonObject;
export function isObject(value: unknown): boolean {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isUnknown(value);
}

export function hasUnknown(value: unknown, cause?: Unknown["cause"]): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (isUnknown(value)) return cause === undefined || value.cause === cause;
  return Object.values(value).some((item) => hasUnknown(item, cause));
}

/** Where a value is unknown. */
export function unknownPaths(value: Value | undefined, within: Path = []): Path[] {
  if (isUnknown(value)) return [within];
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(asObject(value));
  return entries.flatMap(([step, item]) => unknownPaths(item, [...within, step]));
}

/** Null, or the zero value of its type. */
export function isEmpty(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return !value;
  return !isUnknown(value) && Object.keys(value).length === 0;
}

/** Exact equality. A missing attribute equals null, and an unknown equals nothing. */
export function equal(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || a === null) return (a ?? null) === (b ?? null);
  if (isUnknown(a) || isUnknown(b)) return false;
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => equal(item, b[index]));
  }
  if (!isObject(a) || !isObject(b)) return false;
  return (
    Object.keys(a).every((key) => equal(child(a, key), child(b, key))) &&
    Object.keys(b).every((key) => Object.hasOwn(a, key) || child(b, key) == null)
  );
}

/** The step to the entry of a list that has this `name`, wherever it stands. It reads `node_pool["web"]`. */
export const named = (name: string): string => `[${JSON.stringify(name)}]`;
export const isNamed = (step: string | number | undefined): step is `["${string}` =>
  typeof step === "string" && step.startsWith('["');

/** Where the entry stands that such a step leads to, or -1. */
export const positionOf = (list: readonly unknown[], step: string): number =>
  list.findIndex((entry) => isObject(entry) && typeof entry.name === "string" && named(entry.name) === step);

// Own keys only: "__proto__" and "constructor" are legal map keys.
function child(parent: Tree, step: string | number): Tree {
  if (typeof parent !== "object" || parent === null) return undefined;
  if (isUnknown(parent)) return parent;
  if (Array.isArray(parent) && isNamed(step)) return parent[positionOf(parent, step)];
  return Object.hasOwn(parent, step) ? (parent as Record<string, Tree>)[step] : undefined;
}

export function at(root: Value | undefined, ...path: Path): Value | undefined;
export function at(root: Json | undefined, ...path: Path): Json | undefined;
export function at(root: Tree, ...path: Path): Tree {
  return atPath(root, path);
}

/** The same for a path that is at hand, without a copy of it. */
export function atPath(root: Json | undefined, path: Path): Json | undefined;
export function atPath(root: Tree, path: Path): Tree;
export function atPath(root: Tree, path: Path): Tree {
  let found = root;
  for (const step of path) found = child(found, step);
  return found;
}

/** A copy of `root` that holds `value` at `path`. A named entry that is put whole is added, or removed by null. */
export function put(root: Attributes, path: Path, value: Value): Attributes {
  const replace = (parent: Value | undefined, [step, ...rest]: Path): Value => {
    if (step === undefined) return value;
    if (isUnknown(parent)) return parent;
    if (isNamed(step) && !isObject(parent)) {
      const [list, position] = [asList(parent), positionOf(asList(parent), step)];
      if (rest.length > 0) return replace(list, [position, ...rest]);
      return list.toSpliced(position < 0 ? list.length : position, 1, ...(value === null ? [] : [value]));
    }
    if (typeof step === "string") return { ...asObject(parent), [step]: replace(at(parent, step), rest) };
    return asList(parent).map((item, index) => (index === step ? replace(item, rest) : item));
  };
  return asObject(replace(root, path));
}

/** The same, except that no value removes the key, and makes no block to hold it. */
export function putOrRemove(root: Attributes, path: Path, value: Value | undefined): Attributes {
  if (value != null) return put(root, path, value);
  const [parent, key] = [path.slice(0, -1), path.at(-1)];
  const owner = at(root, ...parent);
  if (!isObject(owner) || at(root, ...path) == null) return root;
  return put(
    root,
    parent,
    filterKeys(owner, (name) => name !== key),
  );
}

export const asText = (value: unknown): string => (typeof value === "string" ? value : "");
export const textAt = (root: Tree, ...path: Path): string => asText(atPath(root, path));

export function asObject(value: Value | undefined): Attributes;
export function asObject(value: Json | undefined): JsonObject;
export function asObject(value: Tree): Tree {
  return isObject(value) ? value : {};
}

export function asList(value: Value | undefined): Value[];
export function asList(value: Json | undefined): Json[];
export function asList(value: Tree): Tree {
  return Array.isArray(value) ? value : [];
}

export function mapValues<A, B>(record: Record<string, A>, map: (value: A, key: string) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

export function filterKeys<A>(record: Record<string, A>, keep: (key: string) => boolean): Record<string, A> {
  return Object.fromEntries(Object.entries(record).filter(([key]) => keep(key)));
}

/** A path as people read it, and as memory stores it: `network_interface[0].network_ip`. */
export function showPath(path: Path): string {
  return path
    .map((step, index) => (typeof step === "number" ? `[${step}]` : index && !isNamed(step) ? `.${step}` : step))
    .join("");
}

/** A path from its stored form, a list of steps. */
export const openPath = (stored: Json | undefined): FieldPath =>
  asList(stored).map((step) => (typeof step === "number" ? step : asText(step))) as Path as FieldPath;

export const startsWith = (path: Path, prefix: Path): boolean => prefix.every((step, index) => step === path[index]);

export const overlap = (one: Path, other: Path): boolean => startsWith(one, other) || startsWith(other, one);

export const showPaths = (paths: readonly Path[]): string => [...new Set(paths.map(showPath))].join(", ");

/** The items without repeats, compared as JSON. */
export const distinct = <T>(items: readonly T[]): T[] => [
  ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
];
