/** Edits of one field of an object, named by a dotted path. */
import { isRecord } from "./shape.ts";
import type { Json, JsonObject } from "./types.ts";

type Holder = JsonObject | Json[];
const MARK = "rewritten";
const isIndex = (step: string) => /^\d+$/.test(step);

/** A backslash keeps a dot inside a key, as in `labels.sandbox\.gke\.io/runtime`. */
export function stepsOf(path: string): string[] {
  const steps = path.split(/(?<!\\)\./).map((step) => step.replaceAll("\\.", "."));
  if (steps.some((step) => step === "" || step === "__proto__")) throw new Error(`"${path}" is not a field's path.`);
  return steps;
}

function keysAt(holder: Holder, step: string): string[] {
  if (step === "*") return Object.keys(holder);
  return !Array.isArray(holder) || (isIndex(step) && Number(step) < holder.length) ? [step] : [];
}

/** Replaces each value at the path, where undefined stands for absence. Lists never gain items. */
function replace(holder: Holder, [step = "", ...rest]: string[], change: (value?: Json) => Json | undefined): void {
  const entries = holder as JsonObject;
  // Backwards, so that removing an item moves none that is still to come.
  for (const key of keysAt(holder, step).reverse()) {
    let value = Object.hasOwn(holder, key) ? entries[key] : undefined;
    if (rest.length === 0) value = change(value);
    else if (typeof value === "object" && value !== null) replace(value, rest, change);
    else if (value === undefined && !rest.some(isIndex)) {
      const made = {};
      replace(made, rest, change);
      if (Object.keys(made).length > 0) value = made;
    }
    if (value !== undefined) entries[key] = value;
    else if (Array.isArray(holder)) holder.splice(Number(key), 1);
    else delete entries[key];
  }
}

/** Another value of the same type. Two different values never give the same one. */
function rewritten(value: Json): Json {
  if (typeof value === "boolean") return !value;
  if (typeof value === "number") return value + 1;
  if (typeof value === "string") {
    const [, whole, unit] = /^(0|-?[1-9]\d*)(s?)$/.exec(value) ?? [];
    if (whole) return `${BigInt(whole) + 1n}${unit}`;
    return /^-?\d+(\.\d+)?$/.test(value) ? `${value}1` : `${value}-${MARK}`;
  }
  if (Array.isArray(value)) return value.length > 0 ? value.map(rewritten) : [MARK];
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).flatMap(([key, entry]) =>
    entry === undefined ? [] : [[key, rewritten(entry)]],
  );
  return entries.length > 0 ? Object.fromEntries(entries) : { [MARK]: MARK };
}

export function dropping(path: string): (object: JsonObject) => void {
  const steps = stepsOf(path);
  return (object) => replace(object, steps, () => undefined);
}

export function rewriting(path: string, to: Json | undefined): (object: JsonObject) => void {
  const steps = stepsOf(path);
  const change = (value?: Json) => (to === undefined && value !== undefined ? rewritten(value) : structuredClone(to));
  return (object) => replace(object, steps, change);
}
