import { type Field, type Fields, fieldEntries, isUnset } from "./declare/field.ts";
import type { AnyScalar, Kind } from "./declare/kind.ts";
import type { Declaration } from "./declare/resource.ts";
import { type Diagnostic, error, hasErrors, warning } from "./diagnostic.ts";
import { type Attributes, isObject, isUnknown, type Path, showPath, type Value } from "./value.ts";

const SHOWN_LENGTH = 120;
const TYPE_NAMES = { string: "a string", number: "a number", bool: "true or false" };

/** Everything that the config alone shows to be wrong. Unknown values pass. */
export function validate(declaration: Declaration, config: Attributes): Diagnostic[] {
  const problems = checkFields(declaration.fields, config, []);
  return hasErrors(problems) ? problems : [...problems, ...(declaration.check?.(config) ?? [])];
}

export function invalid(path: Path, shown: string, expected: string): Diagnostic {
  return error(`Invalid value for ${showPath(path)}`, `${showPath(path)} is ${shown}. Expected ${expected}.`, path);
}

function show(value: Value, field: Field): string {
  if (field.sensitive) return "a sensitive value";
  // A container may hold sensitive values.
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "a list" : "an object";
  const json = JSON.stringify(value);
  return json.length > SHOWN_LENGTH ? `${json.slice(0, SHOWN_LENGTH)}…` : json;
}

function checkFields(fields: Fields, config: Attributes, parent: Path): Diagnostic[] {
  const checked = fieldEntries(fields).filter(
    ([name, field]) => field.role === "required" || (field.role === "optional" && !isUnset(field, config[name])),
  );
  return checked.flatMap(([name, field]) => {
    const [value, path] = [config[name] ?? null, [...parent, name]];
    if (value === null || (field.kind.shape === "blocks" && isUnset(field, value))) {
      return [error(`Missing ${showPath(path)}`, `${showPath(path)} is required. ${field.doc}`, path)];
    }
    return checkValue(field.kind, value, field, path);
  });
}

function checkValue(kind: Kind, value: Value, field: Field, path: Path): Diagnostic[] {
  if (isUnknown(value)) return [];
  const reject = (expected: string) => [invalid(path, show(value, field), expected)];
  if (kind.shape === "scalar") {
    const expected = expectsOf(kind, value);
    if (expected) return reject(expected);
    const known = typeof value === "string" ? kind.doubts?.(value) : undefined;
    const detail = `${showPath(path)} is ${show(value, field)}, and Steady knows only ${known?.replace(/^one of /, "")}. It is sent as written.`;
    return known ? [warning(`Unfamiliar value for ${showPath(path)}`, detail, path)] : [];
  }
  if (kind.shape === "block") return isObject(value) ? checkFields(kind.fields, value, path) : reject("a block");
  if (kind.shape === "map") {
    if (!isObject(value)) return reject("a map");
    return Object.entries(value).flatMap(([key, item]) => {
      const expected = kind.expectsKey?.(key);
      if (expected) return [invalid(path, `a map with the key ${JSON.stringify(key)}`, expected)];
      return item === null ? [] : checkValue(kind.item, item, field, [...path, key]);
    });
  }
  if (!Array.isArray(value)) return reject("a list");
  if (kind.max !== undefined && value.length > kind.max) {
    return [invalid(path, `a list of ${value.length}`, `at most ${kind.max}`)];
  }
  const item: Kind = kind.shape === "list" ? kind.item : { shape: "block", fields: kind.fields };
  return value.flatMap((entry, index) =>
    kind.shape === "list" && (entry === null || entry === "") ? [] : checkValue(item, entry, field, [...path, index]),
  );
}

function expectsOf(kind: AnyScalar, value: Value): string | undefined {
  const type = kind.type === "bool" ? "boolean" : kind.type;
  if (typeof value === "object" || typeof value !== type) return TYPE_NAMES[kind.type];
  return kind.expects?.(value);
}
