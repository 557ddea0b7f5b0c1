import { countsZero, type Field, type Fields, isUnset } from "../core/declare/field.ts";
import type { Resource } from "../core/declare/resource.ts";
import { validate } from "../core/lifecycle.ts";
import {
  type Attributes,
  asObject,
  at,
  equal,
  isEmpty,
  type JsonObject,
  mapValues,
  put,
  SERVER_PICKS,
  type Value,
} from "../core/value.ts";
import { markSensitive } from "./secrets.ts";
import { toProperties } from "./values.ts";

/** The inputs that describe an imported object. `pulumi import` prints them as code, so they must be valid. */
export function importedInputs(resource: Resource, state: Attributes): JsonObject {
  let config = settingsIn(resource.fields, state);
  // State may hold two values of which a config can give only one. The later one follows from the other.
  for (;;) {
    const { path } =
      validate(resource, config).find(
        ({ severity, path }) => severity === "error" && path && at(config, ...path) != null,
      ) ?? {};
    const next = path && put(config, path, null);
    if (!next || equal(next, config)) break;
    config = next;
  }
  return markSensitive(resource.fields, toProperties(resource.fields, config));
}

const settingsIn = (fields: Fields, state: Attributes): Attributes =>
  mapValues(fields, (field, name) => settingOf(field, state[name] ?? null));

function settingOf(field: Field, value: Value): Value {
  const { kind, role, unset } = field;
  if (role === "output" || value === null) return null;
  if (role === "optional") {
    const isImplied = equal(value, typeof unset.initial === "function" ? null : (unset.initial ?? false));
    // What the server lends, such as an ephemeral IP, could not be asked for again.
    const isLent = unset.reset === SERVER_PICKS;
    if (isUnset(field, value) || (isImplied && !countsZero(field)) || isLent) return null;
  }
  if (!("fields" in kind)) return value;
  if (Array.isArray(value)) return value.map((entry) => settingsIn(kind.fields, asObject(entry)));
  const inside = settingsIn(kind.fields, asObject(value));
  return role === "optional" && isEmpty(toProperties(kind.fields, inside)) ? null : inside;
}
