// Reads an update that Steady planned back into the planner's own steps.

import { byName, byPosition } from "../core/children.ts";
import { type Cost, costOfSteps, withAdvice } from "../core/cost/cost.ts";
import { fieldsAlong } from "../core/declare/field.ts";
import type { Change } from "../core/declare/method.ts";
import { progressFieldOf, type Resource } from "../core/declare/resource.ts";
import { exceeds, worstOf } from "../core/level.ts";
import { changesBetween } from "../core/plan/changes.ts";
import { NO_CLAIMS } from "../core/plan/removal.ts";
import { levelOf, type Step, stepsFor, wantedPower } from "../core/plan/steps.ts";
import {
  type Attributes,
  asObject,
  at,
  distinct,
  equal,
  isEmpty,
  isNamed,
  isUnknown,
  type Path,
  put,
  showPath,
  startsWith,
  unknownPaths,
} from "../core/value.ts";
import { type Facts, offlineWorld } from "../provider/offline.ts";
import { toCore, toPlanPath, withoutOutputs } from "../provider/plan-values.ts";
import type { PlannedChange } from "./change.ts";
import { isComputedByConfig } from "./configuration.ts";
import { overlapping } from "./differences.ts";
import { asSwap, safeguardsOf, withGroups } from "./safeguards.ts";

interface Reading {
  changes: Change[];
  steps: Step[];
  /** The unknown values that are neither taken as changes nor accounted for by the steps. */
  unexplained: Path[];
}

const STRANDED = "An earlier apply left it stopped, and this one starts it.";
const UNFINISHED = "It finishes an earlier update. The plan does not show which, so this is the most that it can cost.";

/**
 * A plan shows as unknown both what the config has yet to supply and what the steps leave to the server, such as the
 * IP after a restart. So an unknown counts as a change only if no other change accounts for it.
 */
export function costOfSteadyUpdate(resource: Resource, change: PlannedChange, facts: Facts, claims = NO_CLAIMS): Cost {
  const { fields, power } = resource;
  const progressField = progressFieldOf(resource);
  const [prior, after] = [toCore(fields, change.before), toCore(fields, change.after)];
  // A preview shows the inputs, and nothing of what the steps leave to the server.
  const written = change.preview?.written;
  const isOutput = (path: Path) => fieldsAlong(fields, path).some((field) => field?.role === "output" && !field.via);
  const unknown = unknownPaths(after).map((path) => byName(fields, after, path));
  const open = unknown.filter((path) => !isOutput(path));
  const inPlan = (path: Path) => toPlanPath(fields, byPosition(path, after));
  const isChild = (path: Path) => isNamed(path.at(-1)) || resource.mirrors?.includes(showPath(path));
  // A plan lists the children of other resources too. Those it leaves exactly as they are.
  const isInIdleChild = ([list = "", step]: Path) =>
    !written && isNamed(step) && equal(at(prior, list, step), at(after, list, step));
  const inProgress = progressField !== undefined && isUnknown(after[progressField]);
  const part = resource.swap?.partOf(prior);
  const managed = part && claims.isManaged(part, false) ? [part] : [];
  const world = { ...offlineWorld(facts, safeguardsOf(change)), memory: { findings: { managed } } };
  // Only a start makes the status of a stopped VM unknown.
  const starts = inProgress && power?.state(prior) === "stopped";
  const memory = starts ? { findings: { stop: { at: "", ours: true } } } : {};

  const read = (changed: Path[]): Reading => {
    const settled = unknown.filter((path) => !changed.includes(path));
    const shown = settled.reduce((value, path) => put(value, path, at(prior, ...path) ?? null), after);
    const { want, ...swap } = asSwap(resource, changesBetween(fields, prior, shown, world), shown, settled, world);
    // The plan says "update", so whatever might have replaced the object was found not to.
    const changes = swap.changes.filter(({ method }) => method.effect !== "replace" && method.effect !== "refuse");
    const declares = (path: Path) =>
      !isEmpty(at(written ?? want, ...path)) &&
      !isInIdleChild(path) &&
      !settled.some((other) => startsWith(path, other));
    const work = { fields, address: resource.address(prior), have: prior, want, world, declares, swap: NO_CLAIMS };
    const steps = stepsFor(resource, changes, work, wantedPower(resource, prior, want, memory));
    // The server fills in a child that is new, or made anew.
    const made = changes.flatMap(({ path, from, parts }) => (parts || (from === null && isChild(path)) ? [path] : []));
    const effects = [...changed, ...made, ...swap.effects, ...steps.flatMap(({ unknownAfter = [] }) => unknownAfter)];
    return { changes, steps, unexplained: open.filter((path) => !effects.some((effect) => startsWith(path, effect))) };
  };

  const changed = open.filter((path) => written || isComputedByConfig(change, inPlan(path)));
  let reading = read(changed);
  while (reading.unexplained.length > 0) {
    // The costliest go first, as their steps may account for the rest.
    const levels = reading.unexplained.map((path) => levelOf(read([...changed, path]).steps));
    changed.push(...reading.unexplained.filter((_, index) => !exceeds(worstOf(levels), levels[index] ?? "live")));
    reading = read(changed);
  }

  const { changes } = reading;
  const steps = reading.steps.map((step) => withoutKept(withoutGuessedCauses(step, after), written ?? after));
  // A secret stands as an unknown, and nothing can be said of its value.
  const isObscured = overlapping(change.preview?.obscured ?? []);
  const cost = withAdvice(
    withGroups(resource, costOfSteps(resource, steps, after, {}), prior, after, world.defaults),
    changes.filter(({ path }) => !isObscured(path)),
  );
  const unsettled = steps.flatMap(({ unknownAfter = [] }) => unknownAfter);
  const unfinished = inProgress && !unsettled.some(([name]) => name === progressField);
  const stranded = starts && isEmpty(after[power.field]);
  const causes = cost.level === "live" ? [...changes.map(({ path }) => path), ...cost.causes] : cost.causes;
  // A live update cannot prove gentler, which is what the cost says of unknown values.
  const notes = cost.level === "live" ? steps.flatMap((step) => step.notes ?? []) : cost.notes;
  return {
    ...cost,
    level: unfinished ? "restart" : cost.level,
    causes: withoutOutputs(fields, distinct(causes)).map(inPlan),
    // The provider has let the plan pass.
    obstacles: [],
    notes: [...notes, ...(stranded ? [STRANDED] : []), ...(unfinished ? [UNFINISHED] : [])],
  };
}

/** A child that may be made anew is unknown but for its name, so the plan does not show which field asks for that. */
function withoutGuessedCauses(step: Step, after: Attributes): Step {
  const { renews } = step;
  const fields = renews ? Object.entries(asObject(at(after, ...renews))) : [];
  const isOpen = fields.length > 0 && fields.every(([name, value]) => name === "name" || isUnknown(value));
  return renews && isOpen ? { ...step, causes: [renews] } : step;
}

/** The provider could look up what we cannot. A value that its plan keeps through a stop is not lost. */
function withoutKept(step: Step, after: Attributes): Step {
  if (!step.power) return step;
  return { ...step, losses: step.losses?.filter(({ path, object }) => !path || at(after, ...path) !== object) };
}
