import { asList, asObject, at, isEmpty, isObject, type Path, showPath, type Value } from "../core/value.ts";
import { differs } from "../provider/plan-values.ts";

/** The smallest parts in which two values differ. Lists go entry by entry only if they hold as many blocks. */
export function differences(before: Value | undefined, after: Value | undefined, within: Path = []): Path[] {
  const into = (step: string | number) => differences(at(before, step), at(after, step), [...within, step]);
  if ([before, after].every((side) => isObject(side) || isEmpty(side))) {
    return Object.keys({ ...asObject(before), ...asObject(after) })
      .sort()
      .flatMap(into);
  }
  const [held, wanted] = [asList(before), asList(after)];
  if (held.length > 0 && held.length === wanted.length && wanted.every(isObject)) return [...held.keys()].flatMap(into);
  return differs(before, after) ? [within] : [];
}

/** Tells whether a path lies within one of `paths`, or holds one, in time that does not grow with their number. */
export function overlapping(paths: readonly Path[]): (path: Path) => boolean {
  const prefixes = (path: Path) => path.map((_, index) => showPath(path.slice(0, index + 1)));
  const [whole, parts] = [new Set(paths.map(showPath)), new Set(paths.flatMap(prefixes))];
  return (path) => parts.has(showPath(path)) || prefixes(path).some((prefix) => whole.has(prefix));
}
