// A resource's properties as a preview prints them: each secret is a placeholder, and so is each unknown.
import { asObject, isObject, type Json, type JsonObject, mapValues, UNKNOWN, type Value } from "../../core/value.ts";
import { isSecret } from "../../pulumi/secrets.ts";
import { isUnknownProperty, UNKNOWN_PROPERTY } from "../../pulumi/values.ts";

export const SECRET = "[secret]";

function mapLeaves(json: Json | undefined, map: (leaf: Json) => Json): Json {
  if (Array.isArray(json)) return json.map((item) => mapLeaves(item, map));
  if (isSecret(json)) return map(SECRET);
  return isObject(json) ? mapValues(json, (item) => mapLeaves(item, map)) : map(json ?? null);
}

const holdsWrapped = (json: Json | undefined): boolean =>
  typeof json === "object" && json !== null && (isSecret(json) || Object.values(json).some(holdsWrapped));

/** With the placeholder also for a secret that is still in its wrapping. Without such a one, it is no copy. */
export const sealed = (properties: Json | undefined): JsonObject =>
  asObject(holdsWrapped(properties) ? mapLeaves(properties, (leaf) => leaf) : properties);

export const marksOf = (properties: JsonObject): Json => mapLeaves(properties, (leaf) => leaf === SECRET);

/** To a planner, a secret could be anything. */
export const secretsAsUnknown = (properties: JsonObject): JsonObject =>
  asObject(mapLeaves(properties, (leaf) => (leaf === SECRET ? UNKNOWN_PROPERTY : leaf)));

export const holdsSecret = (value: Json | undefined): boolean =>
  typeof value === "object" && value !== null ? Object.values(value).some(holdsSecret) : value === SECRET;

/** In Pulumi's own names and shapes. */
export function toValue(json: Json | undefined): Value {
  if (Array.isArray(json)) return json.map(toValue);
  if (isObject(json)) return mapValues(json, toValue);
  return json === SECRET || isUnknownProperty(json) ? UNKNOWN : (json ?? null);
}
