/** Reads, writes and compares a cluster's fields by dotted path. */
import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../shape.ts";

export const valueAt = (object: unknown, path: string) =>
  path.split(".").reduce((value, key) => (isRecord(value) ? value[key] : undefined), object);

export function setAt(object: Record<string, unknown>, path: string, value: unknown): void {
  const [key = "", ...rest] = path.split(".");
  if (rest.length === 0) object[key] = value;
  else {
    const inner = isRecord(object[key]) ? { ...object[key] } : {};
    setAt(inner, rest.join("."), value);
    object[key] = inner;
  }
}

/** Objects merge at every depth, and anything else in `over` wins. */
export function overlay<T>(base: T, over: T): T {
  if (!isRecord(base) || !isRecord(over)) return over ?? base;
  const keys = Object.keys({ ...base, ...over });
  return Object.fromEntries(keys.map((key) => [key, overlay(base[key], over[key])])) as T;
}

/** What is left of a value without its false flags and empty messages, which mean the same as none. */
function essence(value: unknown): unknown {
  if (!isRecord(value)) return value || undefined;
  const entries = Object.entries(value).map(([key, entry]) => [key, essence(entry)]);
  const set = entries.filter(([, entry]) => entry !== undefined);
  return set.length > 0 ? Object.fromEntries(set) : undefined;
}

export const differsAt = (before: unknown, after: unknown, path: string) =>
  !isDeepStrictEqual(essence(valueAt(before, path)), essence(valueAt(after, path)));
