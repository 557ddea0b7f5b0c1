// Whether a change of a plan only undoes what was done outside of the config.
import { asList, asObject, at, isObject, isUnknown, type Path, type Value } from "../core/value.ts";
import { declarationOf } from "../provider/incumbent/cost.ts";
import { differs, withoutOutputs } from "../provider/plan-values.ts";
import type { PlannedChange } from "./change.ts";
import { isComputedByConfig } from "./configuration.ts";
import { differences } from "./differences.ts";

/** `refresh` is the object's entry in `resource_drift`: its `before` is what the last apply stored. */
export function driftOf(change: PlannedChange, refresh: Value | undefined): PlannedChange["drift"] {
  const { action, before, after, replacePaths } = change;
  const stored = at(refresh, "before");
  if (!isObject(stored)) return null;
  if (action === "create") return at(refresh, "after") == null ? { paths: [], only: true } : null;
  if (action !== "update" && action !== "replace") return null;

  // The rest of a replacement differs anyway, as the server picks its values anew.
  const scopes = action === "replace" ? replacePaths : [[]];
  const edits = scopes
    .flatMap((scope) => differences(at(before, ...scope), at(after, ...scope), scope))
    .filter((path) => !isUnknown(at(after, ...path)) || isComputedByConfig(change, path));
  const written = withoutOutputs(declarationOf(change.type)?.fields ?? {}, edits);
  const paths = written.filter((path) => {
    const was = at(stored, ...path);
    const isOpen = (inner: Path) => isComputedByConfig(change, inner);
    return differs(was, at(before, ...path)) && restores(at(after, ...path), was, path, isOpen);
  });
  return paths.length > 0 ? { paths, only: paths.length === written.length } : null;
}

/** A config may name what the state holds as a link, and leave to the server what the state holds. */
function restores(
  wanted: Value | undefined,
  was: Value | undefined,
  path: Path,
  isOpen: (path: Path) => boolean,
): boolean {
  if (isUnknown(wanted)) return !isOpen(path);
  const holds = (step: string | number) => restores(at(wanted, step), at(was, step), [...path, step], isOpen);
  if (Array.isArray(wanted)) return wanted.length === asList(was).length && [...wanted.keys()].every(holds);
  if (isObject(wanted)) return Object.keys({ ...asObject(was), ...wanted }).every(holds);
  const isLink = typeof was === "string" && /^(https:\/\/www\.googleapis\.com|projects)\//.test(was);
  return !differs(was, wanted) || (isLink && was.endsWith(`/${wanted}`));
}
