import {
  type Diagnostic,
  error,
  type FieldPath,
  isEmpty,
  isUnknown,
  pathsIn,
  showPath,
} from "../../core/declare/index.ts";

export const isGiven = (value: unknown): boolean => !isEmpty(value) && !isUnknown(value);

/** An error if more than one of these fields is set. `where` is the path of the block, unless it is the whole object. */
export function atMostOne<S>(owner: S, names: NoInfer<keyof S & string>[], where?: FieldPath): Diagnostic[] {
  const given = names
    .filter((name) => isGiven(owner[name]))
    .map((name) => pathsIn<Record<string, unknown>>(where)(name));
  return given.length < 2
    ? []
    : [error("Conflicting arguments", `Set only one of ${given.map(showPath).join(" and ")}.`, given[1])];
}
