// The emulator's v1 hides only the beta fields that it knows. So a seed holds v1's object, and those fields on top.
import { asObject, isObject, type Json, type JsonObject } from "../../core/value.ts";
import { asV1Reply } from "../../emulator/beta.ts";

export const hasBetaFields = (collection: string): boolean => ["instances", "disks", "clusters"].includes(collection);

/** Adds to `base` what `whole` has and `reduced` lacks. */
function restore(base: Json | undefined, whole: Json | undefined, reduced: Json | undefined): Json | undefined {
  if (whole === reduced) return base;
  if (reduced === undefined) return whole;
  if (Array.isArray(base) && Array.isArray(whole) && Array.isArray(reduced)) {
    return base.map((item, index) => restore(item, whole[index], reduced[index]) ?? item);
  }
  if (!isObject(whole) || !isObject(reduced)) return base;
  const restored = Object.keys(whole).map((key) => [key, restore(asObject(base)[key], whole[key], reduced[key])]);
  return { ...asObject(base), ...Object.fromEntries(restored.filter(([, value]) => value !== undefined)) };
}

export const withBetaFields = (collection: string, v1: JsonObject, beta: JsonObject): JsonObject =>
  asObject(restore(v1, beta, asV1Reply(`${collection}.get`, beta)));
