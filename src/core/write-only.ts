// A write-only value comes from the config and goes into a request. While a plan or an apply runs, it stands among the
// planned values, where methods can see it. lifecycle.ts takes it out of all that it hands to an engine.
import type { Fields } from "./declare/field.ts";
import { oncePerObject } from "./once.ts";
import { type Attributes, at, isObject, type Path, put } from "./value.ts";

/** None may stand in a list, whose entries can change places. */
const declaredPaths: (fields: Fields) => Path[] = oncePerObject((fields: Fields): Path[] =>
  Object.entries(fields).flatMap(([name, { kind, writeOnly }]) => {
    if (writeOnly) return [[name]];
    return kind.shape === "block" ? declaredPaths(kind.fields).map((path) => [name, ...path]) : [];
  }),
);

/** The write-only fields of the blocks that `value` has. */
const pathsIn = (fields: Fields, value: Attributes): Path[] =>
  declaredPaths(fields).filter((path) => isObject(at(value, ...path.slice(0, -1))));

/** Those that are not null. */
export const writeOnlyIn = (fields: Fields, value: Attributes): Path[] =>
  pathsIn(fields, value).filter((path) => at(value, ...path) != null);

/** The very same object if it holds none, since callers tell an empty plan by identity. */
export const withoutWriteOnly = (fields: Fields, value: Attributes | null): Attributes | null =>
  value && writeOnlyIn(fields, value).reduce((rest, path) => put(rest, path, null), value);

/** A plan with the write-only values of the config. */
export const withWriteOnly = (fields: Fields, planned: Attributes, config: Attributes | null): Attributes =>
  pathsIn(fields, planned).reduce((whole, path) => put(whole, path, at(config, ...path) ?? null), planned);
