// Pulumi's names for types and fields, by the rules that give @pulumi/gcp its own.

import { camelCase, type Field, type Fields } from "../core/declare/field.ts";
import type { Kind } from "../core/declare/kind.ts";
import type { DataSource, Declaration, Resource } from "../core/declare/resource.ts";
import { oncePerObject } from "../core/once.ts";
import type { Path } from "../core/value.ts";

export const PACKAGE = "steady";

/** What the provider serves. */
export interface Catalogue {
  provider: Declaration;
  resources: readonly Resource[];
  dataSources: readonly DataSource[];
}

export const capitalise = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** `google_compute_attached_disk` is the `AttachedDisk` of the module `compute`. */
export function partsOf({ type }: Declaration): { module: string; name: string } {
  const [, module = "", ...words] = type.split("_");
  return { module, name: words.map(capitalise).join("") };
}

export const resourceToken = (resource: Declaration): string =>
  `${PACKAGE}:${partsOf(resource).module}:${partsOf(resource).name}`;
export const functionToken = (source: Declaration): string =>
  `${PACKAGE}:${partsOf(source).module}:get${partsOf(source).name}`;

/** A list of at most one scalar is written as that scalar. */
export const isSingle = (kind: Kind): boolean => kind.shape === "list" && kind.max === 1;

function plural(word: string): string {
  if (word === "status") return "statuses";
  // The items of a command are its words.
  if (word.endsWith("s") || word.endsWith("Command")) return word;
  return /[^aeiou]y$/.test(word) ? `${word.slice(0, -1)}ies` : `${word}s`;
}

/** The name of a block's type ends in this. It is singular, also for a list. */
export function typeName(name: string, { kind }: Field): string {
  const word = capitalise(camelCase(name));
  return kind.shape === "blocks" ? word.replace(/ies$/, "y").replace(/(?<!s|Statu)s$/, "") : word;
}

export function propertyName(name: string, { kind }: Field): string {
  const word = camelCase(name.replace("terraform", "pulumi"));
  return kind.shape === "blocks" || (kind.shape === "list" && !isSingle(kind)) ? plural(word) : word;
}

export interface Member {
  /** As declared. */
  name: string;
  property: string;
  field: Field;
}

/** The fields by their Pulumi names. */
export const membersOf = oncePerObject((fields: Fields): ReadonlyMap<string, Member> => {
  const all = Object.entries(fields).map(([name, field]) => ({ name, property: propertyName(name, field), field }));
  return new Map(all.map((member) => [member.property, member]));
});

/** The engine keeps a resource's id beside its properties, and reserves the name. */
export const ENGINE_ID = "id";

/** The steps of a path in Pulumi's names. */
export function propertyPath(fields: Fields, [step, ...rest]: Path): Path {
  if (step === undefined) return [];
  if (typeof step === "number") return [step, ...propertyPath(fields, rest)];
  const field = Object.hasOwn(fields, step) ? fields[step] : undefined;
  if (!field) return [step, ...rest];
  const { kind } = field;
  const inside = "fields" in kind ? propertyPath(kind.fields, rest) : isSingle(kind) ? [] : rest;
  return [propertyName(step, field), ...inside];
}

/** In the engine's syntax: `a[0].b["c.d"]`. */
export function showPropertyPath(path: Path): string {
  const show = (step: string | number, index: number) => {
    if (typeof step === "number") return `[${step}]`;
    if (!/^[A-Za-z_]\w*$/.test(step)) return `["${step.replaceAll('"', '\\"')}"]`;
    return index ? `.${step}` : step;
  };
  return path.map(show).join("");
}

export function parsePropertyPath(text: string): Path {
  return [...text.matchAll(/\["((?:\\"|[^"])*)"\]|\[(\d+)\]|\[(\*)\]|([^.[]+)/g)].map(
    ([, key, index, any, name]) => key?.replaceAll('\\"', '"') ?? any ?? name ?? Number(index),
  );
}

/** `urn:pulumi:stack::project::parent$type::name` */
export function parseUrn(urn: string): { stack: string; type: string; name: string } {
  const [stack = "", project = "", types = "", ...name] = urn.replace(/^urn:pulumi:/, "").split("::");
  return { stack: `${project}/${stack}`, type: types.slice(types.lastIndexOf("$") + 1), name: name.join("::") };
}
