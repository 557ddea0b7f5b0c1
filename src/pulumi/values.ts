// Between the engine's properties and the core's values.
import type { Fields } from "../core/declare/field.ts";
import type { Kind } from "../core/declare/kind.ts";
import { type Diagnostic, error } from "../core/diagnostic.ts";
import {
  type Attributes,
  asList,
  at,
  isObject,
  isUnknown,
  type Json,
  type JsonObject,
  mapValues,
  type Path,
  UNKNOWN,
  type Value,
} from "../core/value.ts";
import { isSingle, membersOf, showPropertyPath } from "./names.ts";
import { isSecret, reveal, secret } from "./secrets.ts";

export const UNKNOWN_PROPERTY = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
/** The engine has one for each type: text, bool, number, list and object. */
const UNKNOWNS: readonly unknown[] = [
  UNKNOWN_PROPERTY,
  "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
  "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
  "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
  "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
];
export const isUnknownProperty = (value: Json | undefined): boolean => UNKNOWNS.includes(value);

/** The engine shows no property that starts like this. */
export const isInternal = (property: string): boolean => property.startsWith("__");

/** Hears of each property that is not declared, or that is an output. */
type OnProperty = (path: Path, fields: Fields, value: Json) => void;

/** Has every declared field. A value of the wrong type is passed on, for `validate` to report. */
export function toAttributes(fields: Fields, properties: JsonObject, onOther: OnProperty = () => {}): Attributes {
  const object = (declared: Fields, source: JsonObject, path: Path): Attributes => {
    const members = membersOf(declared);
    for (const [property, given = null] of Object.entries(source)) {
      const role = members.get(property)?.field.role ?? "output";
      if (role === "output" && given !== null && !isInternal(property)) onOther([...path, property], declared, given);
    }
    return Object.fromEntries(
      [...members.values()].map(({ name, property, field }) => [
        name,
        value(field.kind, at(source, property) ?? null, [...path, property]),
      ]),
    );
  };
  const value = (kind: Kind, given: Json, path: Path): Value => {
    if (given === null) return kind.shape === "blocks" ? [] : null;
    if (isSingle(kind) && typeof given === "string" && !isUnknownProperty(given)) return given ? given.split(",") : [];
    if (kind.shape === "block" && isObject(given)) return object(kind.fields, given, path);
    if (kind.shape !== "blocks" || !Array.isArray(given)) return untyped(given);
    return given.map((entry, index) =>
      isObject(entry) ? object(kind.fields, entry, [...path, index]) : untyped(entry),
    );
  };
  return object(fields, reveal(properties) as JsonObject, []);
}

function untyped(given: Json | undefined): Value {
  if (isUnknownProperty(given)) return UNKNOWN;
  if (Array.isArray(given)) return given.map(untyped);
  return isObject(given) ? mapValues(given, untyped) : (given ?? null);
}

/** What a program wrote, and the properties in it that are no inputs. Those problems have paths in Pulumi's names. */
export function toConfig(fields: Fields, inputs: JsonObject): { config: Attributes; strays: Diagnostic[] } {
  const strays: Diagnostic[] = [];
  const config = toAttributes(fields, inputs, (path, siblings) => {
    const given = String(path.at(-1));
    const offered = [...membersOf(siblings).values()].filter(({ field }) => field.role !== "output");
    const stem = (name: string) => name.toLowerCase().replace(/_|s$/g, "");
    const meant = offered.find(({ name, property }) => [stem(name), stem(property)].includes(stem(given)));
    const advice = meant
      ? `Did you mean ${meant.property}?`
      : `The inputs here are ${offered.map(({ property }) => property).join(", ")}.`;
    const what = membersOf(siblings).has(given) ? "is an output, and cannot be set" : "is not an input that Steady has";
    strays.push(error(`"${showPropertyPath(path)}" ${what}`, advice, path));
  });
  return { config, strays };
}

/** What is null is left out. */
export function toProperties(fields: Fields, attributes: Attributes): JsonObject {
  const properties: JsonObject = {};
  for (const { name, property, field } of membersOf(fields).values()) {
    const value = attributes[name] ?? null;
    if (value !== null) properties[property] = toProperty(field.kind, value);
  }
  return properties;
}

function toProperty(kind: Kind, value: Value): Json {
  if (isUnknown(value)) return UNKNOWN_PROPERTY;
  if (Array.isArray(value)) {
    // Others may have added entries to a list of which a program can set only one.
    if (isSingle(kind)) return value.some(isUnknown) ? UNKNOWN_PROPERTY : value.join(",");
    return asList(value).map((item) => toProperty(kind, item));
  }
  if (!isObject(value)) return value;
  return "fields" in kind ? toProperties(kind.fields, value) : mapValues(value, (item) => toProperty(kind, item));
}

/** A stack's config, and some SDKs, give a provider every setting as text. */
export function parseSettings(fields: Fields, settings: JsonObject): JsonObject {
  return mapValues(settings, (value, property) => {
    const kind = membersOf(fields).get(property)?.field.kind;
    const text = reveal(value);
    const isText = !kind || isSingle(kind) || (kind.shape === "scalar" && kind.type === "string");
    if (isText || typeof text !== "string") return value;
    try {
      const parsed = JSON.parse(text) as Json;
      return isSecret(value) ? secret(parsed) : parsed;
    } catch {
      return value;
    }
  });
}
