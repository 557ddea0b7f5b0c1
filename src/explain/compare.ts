// Asks Steady's planner what it would make of a change that hashicorp/google planned.

import type { Cost } from "../core/cost/cost.ts";
import { covers, type Loss } from "../core/cost/loss.ts";
import type { Field, Fields } from "../core/declare/field.ts";
import { fieldsAlong } from "../core/declare/field.ts";
import type { Resource } from "../core/declare/resource.ts";
import { isComputed } from "../core/declare/unset.ts";
import { InputError } from "../core/diagnostic.ts";
import { exceeds, type Level } from "../core/level.ts";
import { withOwnership } from "../core/ownership.ts";
import { changesBetween } from "../core/plan/changes.ts";
import { planChange } from "../core/plan/plan.ts";
import { propose } from "../core/plan/propose.ts";
import { type Attributes, asList, at, type Path, put, startsWith, unknownPaths } from "../core/value.ts";
import { type Facts, offlineWorld } from "../provider/offline.ts";
import { changedPaths, toCore, toPlanPath } from "../provider/plan-values.ts";
import type { PlannedChange } from "./change.ts";
import { isComputedByConfig } from "./configuration.ts";

export interface Comparison {
  verdict: "phantom" | "avoidable";
  /** What Steady's plan would cost, or null if it would be empty. */
  steady_level: Level | null;
  /** False if it depends on a look-up, or on a value that is not known until apply. */
  certain: boolean;
}

interface Outcome {
  level: Level | null;
  losses: Loss[];
  neededLookUp: boolean;
}

/** Null if Steady would do no less, or if there is no telling. */
export function compare(resource: Resource, change: PlannedChange, theirs: Cost, facts: Facts): Comparison | null {
  const { fields } = resource;
  const { before, after, action, replacePaths } = change;
  const wasAskedFor = action === "replace" && change.reason !== "replace_because_cannot_update";
  if (!before || !after || wasAskedFor) return null;
  const edited = action === "replace" ? replacePaths : changedPaths(before, after);
  if (edited.length === 0 || edited.some((path) => fieldsAlong(fields, path).includes(undefined))) return null;

  const prior = toCore(fields, before);
  const planned = toCore(
    fields,
    action === "replace" ? withSettledSelectors(fields, before, after, replacePaths) : after,
  );
  // In a replacement, what the config leaves to the server is unknown too.
  const unknown = unknownPaths(planned);
  const mayBeUnset = unknown.filter((path) => {
    const field = fieldsAlong(fields, path).at(-1);
    const isCause = replacePaths.some((cause) => startsWith(toPlanPath(fields, path), cause));
    return field?.role === "output" || (action === "replace" && field && isComputed(field.unset) && !isCause);
  });
  const isUnset = (path: Path) => !isComputedByConfig(change, toPlanPath(fields, path));
  const outcome = (unset: Path[]) => {
    const config = [...unset, ...carriedOver(fields, change)].reduce((value, path) => put(value, path, null), planned);
    return planWithSteady(resource, prior, config, facts);
  };

  const best = outcome(mayBeUnset);
  if (!best || !isLess(best, theirs)) return null;
  const worst = mayBeUnset.every(isUnset) ? best : outcome(mayBeUnset.filter(isUnset));
  const isReal = best.level !== null || edited.some((path) => fieldsAlong(fields, path).some(isLeftAlone));
  return {
    verdict: isReal ? "avoidable" : "phantom",
    steady_level: best.level,
    certain: !best.neededLookUp && worst?.level === best.level,
  };
}

/** The incumbent fills what an entry leaves out from the old entry at its position, which may be another disk. */
function carriedOver(fields: Fields, { expressions }: PlannedChange): Path[] {
  return Object.entries(fields).flatMap(([name, { kind }]) => {
    if (kind.shape !== "blocks" || !kind.key || kind.type !== "list") return [];
    const picked = Object.keys(kind.fields).filter((inner) => kind.fields[inner]?.unset.policy === "keep");
    return asList(expressions[name]).flatMap((entry, index) =>
      picked.filter((inner) => at(entry, inner) === undefined).map((inner) => [name, index, inner]),
    );
  });
}

/** At the same level, it is less to take away only some of the same things, such as one disk and not three. */
function isLess({ level, losses }: Outcome, theirs: Cost): boolean {
  if (level === null || exceeds(theirs.level, level)) return true;
  const isSubset =
    losses.length < theirs.losses.length && losses.every((lost) => theirs.losses.some((other) => covers(other, lost)));
  return level === "interrupt" && theirs.level === level && isSubset;
}

/** A replacement shows an image family where state has the image. Had that differed, it would be among the causes. */
function withSettledSelectors(fields: Fields, before: Attributes, after: Attributes, causes: Path[]): Attributes {
  const settled = changedPaths(before, after).filter((path) => {
    const field = fieldsAlong(fields, path).at(-1);
    const isFixedSelector =
      field?.kind.shape === "scalar" && field.kind.selector && field.via?.at(-1)?.effect === "replace";
    return isFixedSelector && !causes.some((cause) => startsWith(path, cause));
  });
  return settled.reduce((value, path) => put(value, path, at(before, ...path) ?? null), after);
}

/** Steady may plan nothing for such a field although its value really differs. */
const isLeftAlone = (field: Field | undefined): boolean =>
  field?.unset.policy === "share" || field?.via?.some(({ effect, when }) => effect === "ignore" && !when) === true;

function planWithSteady(resource: Resource, prior: Attributes, config: Attributes, facts: Facts): Outcome | undefined {
  // The provider's settings have left their mark on the planned values.
  const offline = offlineWorld(facts, {
    ...Object.fromEntries(["project", "region", "zone", "location"].map((name) => [name, prior[name] ?? null])),
    default_labels: config.terraform_labels ?? null,
    add_terraform_attribution_label: false,
  });
  const world = withOwnership(resource, prior, offline);
  try {
    // Later look-ups only word the warning, so they do not count.
    changesBetween(resource.fields, prior, propose(resource.fields, config, prior, world).planned, world);
    const neededLookUp = offline.unanswered.length > 0;
    const { cost } = planChange(resource, prior, config, world);
    return { level: cost?.level ?? null, losses: cost?.losses ?? [], neededLookUp };
  } catch (cause) {
    if (cause instanceof InputError) return undefined;
    throw cause;
  }
}
