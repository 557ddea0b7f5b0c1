import { asList, asObject, at, type Json } from "../core/value.ts";

/** The texts within a value that these marks make sensitive. Marks have the value's shape, and true covers all below. */
export function markedTexts(value: Json | undefined, marks: Json | undefined): string[] {
  if (!marks || value == null) return [];
  if (typeof value !== "object") return marks === true && typeof value !== "boolean" ? [String(value)] : [];
  const steps = Array.isArray(value) ? [...asList(value).keys()] : Object.keys(asObject(value));
  return steps.flatMap((step) => markedTexts(at(value, step), marks === true || at(marks, step)));
}

/** The resources of a module and of those below it, as `show -json` prints them. */
export const resourcesUnder = (module: Json | undefined): Json[] => [
  ...asList(at(module, "resources")),
  ...asList(at(module, "child_modules")).flatMap(resourcesUnder),
];
