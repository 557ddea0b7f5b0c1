// What an engine does to a config before a provider sees it.
import type { Fields } from "../../src/core/declare/field.ts";
import type { Kind } from "../../src/core/declare/kind.ts";
import {
  type Attributes,
  asObject,
  at,
  isObject,
  isUnknown,
  mapValues,
  put,
  UNKNOWN,
  type Value,
} from "../../src/core/value.ts";
import { type Body, type Config, Dynamic, type Expression, isBody, Later, parsePath, Ref } from "./config.ts";

export interface Context {
  objects: Map<string, Attributes>;
  /** Whether a value that is unknown at first is known by now. */
  knows(value: Later | Dynamic): boolean;
}

/** A body in the core's form, with every field present. */
export function evaluate(fields: Fields, { lifecycle, provider, ...body }: Body, context: Context): Attributes {
  return complete(fields, asObject(resolve(body, context)));
}

function resolve(value: Expression | undefined, context: Context): Value {
  if (value instanceof Ref) {
    const root = context.objects.get(value.address);
    return forget(root ? (at(root, ...corePath(root, value.path)) ?? null) : UNKNOWN);
  }
  if (value instanceof Later) return context.knows(value) ? resolve(value.value, context) : UNKNOWN;
  if (value instanceof Dynamic) return value.later && !context.knows(value) ? UNKNOWN : resolve(value.items, context);
  if (Array.isArray(value)) return value.map((item) => resolve(item, context));
  return isBody(value) ? mapValues(value, (item) => resolve(item, context)) : (value ?? null);
}

/** To a dependant, what the server will pick is as unknown as anything else. */
function forget(value: Value): Value {
  if (isUnknown(value)) return UNKNOWN;
  if (Array.isArray(value)) return value.map(forget);
  return isObject(value) ? mapValues(value, forget) : value;
}

function complete(fields: Fields, given: Attributes): Attributes {
  const stray = Object.keys(given).find((name) => !Object.hasOwn(fields, name));
  if (stray) throw new Error(`There is no argument "${stray}"`);
  return mapValues(fields, ({ kind, role }, name) =>
    role === "output" ? (given[name] ?? null) : shape(kind, given[name] ?? null),
  );
}

function shape(kind: Kind, value: Value): Value {
  if (kind.shape !== "block" && kind.shape !== "blocks") return value;
  if (isUnknown(value)) return value;
  const items = (value === null ? [] : [value].flat()).map((item) =>
    isObject(item) ? complete(kind.fields, item) : item,
  );
  if (kind.shape === "blocks") return items;
  if (items.length > 1) throw new Error(`Only one block is allowed, and there are ${items.length}`);
  return items[0] ?? null;
}

/** The core holds a single block as an object, so its `[0]` goes. */
function corePath(root: Value, path: string) {
  const steps: (string | number)[] = [];
  for (const step of parsePath(path)) if (step !== 0 || Array.isArray(at(root, ...steps))) steps.push(step);
  return steps;
}

export function ignoreChanges(fields: Fields, body: Body, config: Attributes, prior: Attributes): Attributes {
  const paths = ((body.lifecycle as Body | undefined)?.ignore_changes ?? []) as string[] | "all";
  const ignored = paths === "all" ? Object.keys(fields).filter((name) => fields[name]?.role !== "output") : paths;
  return ignored.reduce((result, text) => {
    const path = corePath(prior, text);
    const held = at(prior, ...path);
    if (held !== undefined) return put(result, path, held);
    // An ignored map key that the object does not have stays absent.
    const parent = at(result, ...path.slice(0, -1));
    if (!text.endsWith('"]') || !isObject(parent)) return result;
    const { [String(path.at(-1))]: _, ...rest } = parent;
    return put(result, path.slice(0, -1), rest);
  }, config);
}

/** The expressions inside one, itself included. */
export function walk(value: Expression | undefined): Expression[] {
  if (typeof value !== "object" || value === null) return [];
  return [value, ...Object.values(value).flatMap(walk)];
}

/** The config's addresses, each after those that it refers to. */
export function inOrder(config: Config): string[] {
  const order = new Set<string>();
  const visit = (address: string, trail: string[]) => {
    if (!config[address]) throw new Error(`${trail.at(-1)} refers to ${address}, which is not in the config`);
    if (trail.includes(address)) throw new Error(`${address} depends on itself`);
    for (const part of walk(config[address])) if (part instanceof Ref) visit(part.address, [...trail, address]);
    order.add(address);
  };
  for (const address of Object.keys(config)) if (!/^provider($|\.)/.test(address)) visit(address, []);
  return [...order];
}

/** The addresses that one refers to, directly or through others. */
export function dependenciesOf(config: Config, address: string): string[] {
  const direct = walk(config[address]).flatMap((part) => (part instanceof Ref ? [part.address] : []));
  return [...new Set(direct.flatMap((other) => [other, ...dependenciesOf(config, other)]))];
}
