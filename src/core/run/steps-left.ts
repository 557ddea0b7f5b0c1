import { encode } from "../codec.ts";
import type { Change, Work } from "../declare/method.ts";
import type { PowerState, Resource } from "../declare/resource.ts";
import { Failure } from "../diagnostic.ts";
import { exceeds, type Level } from "../level.ts";
import { changesBetween } from "../plan/changes.ts";
import { rebase } from "../plan/rebase.ts";
import { levelOf, type Step, stepsFor } from "../plan/steps.ts";
import { rootScope, type World } from "../scope.ts";
import { type Attributes, type JsonObject, type Path, showPath } from "../value.ts";

/** The edit from `prior` to `planned`, to be made on whatever the object is now. */
export interface Goal {
  prior: Attributes;
  planned: Attributes;
  ceiling: Level;
  declares(path: Path): boolean;
  /** The power state to end in; by default, the one that it is in. It is not asked again once we have changed that. */
  power?(now: Reading): Promise<PowerState | undefined> | PowerState | undefined;
  /** Leave what would take a restart or a replacement, instead of failing on it. */
  lenient?: boolean;
  /** Leave the steps that this turns down. */
  only?(step: Step): boolean;
}

/** One read of an object, in the API's form and as state. */
export interface Reading {
  live: JsonObject;
  have: Attributes;
}

export interface Progress {
  wanted: PowerState | undefined;
  /** Fields to send even if the read shows them satisfied. */
  unfinished: string[];
  /** We have just started it, so bringing it down again interrupts nothing. */
  started: boolean;
}

/** Plans the rest of a goal from a fresh read. Throws if that would be harsher than the goal allows. */
export function stepsLeft(
  resource: Resource,
  goal: Goal,
  { live, have }: Reading,
  { wanted, unfinished, started }: Progress,
  world: World,
): { steps: Step[]; skipped: Change[] } {
  const { fields } = resource;
  const want = rebase(fields, { prior: goal.prior, planned: goal.planned, live: have }, world);
  const changes = changesBetween(fields, have, want, world, unfinished);
  const skipped = changes.filter(
    ({ method }) => ["replace", "refuse"].includes(method.effect) || (goal.lenient && method.level === "restart"),
  );
  if (skipped.length > 0 && !goal.lenient)
    throw harsher(
      "replace",
      skipped.map(({ path }) => path),
      goal,
    );

  const work: Work = {
    address: resource.address(have),
    have,
    want,
    scope: rootScope(world, want),
    live,
    current: encode(fields, have, world),
    request: encode(fields, want, world),
    declares: goal.declares,
  };
  const possible = changes.filter((change) => !skipped.includes(change));
  const steps = stepsFor(resource, possible, work, wanted).filter((step) => goal.only?.(step) ?? true);
  const felt = steps.filter(({ power }) => !(started && power === "up"));
  const level = levelOf(felt);
  if (exceeds(level, goal.ceiling)) {
    throw harsher(
      level,
      felt.flatMap((step) => (step.level === level ? step.paths : [])),
      goal,
    );
  }
  return { steps, skipped };
}

export const showPaths = (paths: readonly Path[]): string => [...new Set(paths.map(showPath))].join(", ");

function harsher(level: Level, paths: readonly Path[], { ceiling }: Goal): Failure {
  return new Failure(
    "refused",
    `The object has changed since the plan. Changing ${showPaths(paths)} would now need level "${level}", ` +
      `and the plan allowed "${ceiling}". Plan again.`,
  );
}
