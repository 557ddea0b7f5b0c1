// What a config, a state and a memory say of an object's children. See declare/children.ts.

import type { Children } from "./declare/children.ts";
import type { Fields } from "./declare/field.ts";
import type { BlocksKind } from "./declare/kind.ts";
import type { Resource } from "./declare/resource.ts";
import type { Memory } from "./memory.ts";
import { oncePerObject } from "./once.ts";
import type { Scope } from "./scope.ts";
import {
  type Attributes,
  asList,
  asObject,
  at,
  equal,
  hasUnknown,
  isNamed,
  isObject,
  isUnknown,
  mapValues,
  named,
  type Path,
  positionOf,
  put,
  showPath,
  textAt,
  type Value,
} from "./value.ts";

/** The step that leads to a child. One whose name is not known yet has only its position. */
export function stepToChild(entry: Value | undefined, index: number): string | number {
  const name = at(entry, "name");
  return typeof name === "string" && name !== "" ? named(name) : index;
}

/** The step to an entry of any list of blocks. */
export const stepTo = ({ children }: BlocksKind, entry: Value | undefined, index: number): string | number =>
  children ? stepToChild(entry, index) : index;

const listsOfChildren = oncePerObject((fields: Fields): [string, Children][] =>
  Object.entries(fields).flatMap(([name, { kind }]): [string, Children][] =>
    kind.shape === "blocks" && kind.children ? [[name, kind.children]] : [],
  ),
);

/** Undefined if no apply of Steady's has recorded that. What another provider stored never counts. */
export const isDeclaredChild = ({ ownership }: Memory, path: Path): boolean | undefined =>
  ownership?.declared?.includes(showPath(path));

/** The ids of the lasting children that a config names. */
export const idsOfChildren = (fields: Fields, config: Attributes, host: Scope): string[] =>
  listsOfChildren(fields).flatMap(([list, children]) =>
    asList(config[list])
      .map((entry) => textAt(entry, "name"))
      .filter((name) => name && !children.isPassing(name, host))
      .map((name) => children.idOf(name, host)),
  );

/** The config with a name for each child. `written` is the same config without `ignore_changes` applied. */
export function withNamedChildren(
  fields: Fields,
  config: Attributes,
  prior: Attributes | null,
  memory: Memory,
  written: Attributes = {},
): Attributes {
  return listsOfChildren(fields).reduce((result, [list, children]) => {
    const [wanted, held] = [asList(config[list]), asList(prior?.[list])];
    if (wanted.length === 0 || wanted.some(isUnknown)) return result;
    const isOurs = (name: string) => isDeclaredChild(memory, [list, named(name)]);
    const objects = (entries: Value[]) => entries.map((entry) => asObject(entry));
    const entries = children.withNames(objects(wanted), objects(held), isOurs).map((entry, index) => {
      const [own, asWritten] = [at(held, stepToChild(entry, -1)), at(written, list, index)];
      const hasMoved = held[index] !== undefined && held[index] !== own;
      if (!hasMoved || !isObject(asWritten) || !equal(asWritten.name, at(wanted, index, "name"))) return entry;
      return withOwnIgnored(entry, { written: asWritten, neighbour: held[index], own });
    });
    return put(result, [list], entries);
  }, config);
}

/** `ignore_changes` goes by position, so a child that has moved is handed the values of its neighbour. */
function withOwnIgnored(value: Value, from: Record<"written" | "neighbour" | "own", Value | undefined>): Value {
  if (equal(value, from.written)) return value;
  if (equal(value, from.neighbour)) return (from.own === undefined ? from.written : from.own) ?? null;
  const inside = (item: Value, step: string | number) =>
    withOwnIgnored(item, {
      written: at(from.written, step),
      neighbour: at(from.neighbour, step),
      own: from.own === undefined ? undefined : (at(from.own, step) ?? null),
    });
  if (Array.isArray(value)) return value.map(inside);
  return isObject(value) ? mapValues(value, (item, key) => (key === "name" ? item : inside(item, key))) : value;
}

/** Whoever next makes a child of the same name owns it, and a claim that lingered would delete it. */
export function withoutClaimsOnLostChildren(fields: Fields, state: Attributes, memory: Memory): Memory {
  const declared = memory.ownership?.declared;
  const lists = listsOfChildren(fields);
  if (!declared || lists.length === 0) return memory;
  const isLost = (claim: string) =>
    lists.some(
      ([list]) =>
        claim.startsWith(`${list}[`) &&
        !asList(state[list]).some((entry, index) => claim.startsWith(showPath([list, stepToChild(entry, index)]))),
    );
  return { ...memory, ownership: { ...memory.ownership, declared: declared.filter((claim) => !isLost(claim)) } };
}

/**
 * Other resources change their children during the same apply, and one child may show in two places. An update stores
 * those values as it planned them, and the next refresh brings them up to date.
 */
export function withOthersAsPlanned(
  { fields, mirrors = [] }: Resource,
  state: Attributes,
  { prior, planned }: Record<"prior" | "planned", Attributes>,
  memory: Memory,
): Attributes {
  const result = { ...state };
  for (const name of mirrors) if (equal(prior[name], planned[name])) result[name] = planned[name] ?? null;
  for (const [list] of listsOfChildren(fields)) {
    if (isUnknown(planned[list])) continue;
    result[list] = asList(planned[list]).flatMap((entry, index) => {
      const path = [list, stepToChild(entry, index)];
      return isDeclaredChild(memory, path) || hasUnknown(entry) ? (at(state, ...path) ?? []) : [entry];
    });
  }
  return result;
}

/** The same path, with the name of each child that `root` has in place of its position. */
export function byName(fields: Fields, root: Attributes, path: Path): Path {
  const [list = "", index, ...rest] = path;
  if (typeof index !== "number" || !listsOfChildren(fields).some(([name]) => name === list)) return path;
  return [list, stepToChild(at(root, list, index), index), ...rest];
}

/** The reverse, for the engines. A child that goes has no place among the planned ones, so the list stands for it. */
export function byPosition(path: Path, planned: Attributes): Path {
  const [list = "", step, ...rest] = path;
  if (!isNamed(step) || !Array.isArray(planned[list])) return path;
  const position = positionOf(planned[list], step);
  return position < 0 ? [list] : [list, position, ...rest];
}
