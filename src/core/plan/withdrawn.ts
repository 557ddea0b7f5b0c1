// A value that reads leave out may be in force all the same. When the config gives it up, state shows no difference.
import { asDeclared, isMissing } from "../baseline.ts";
import type { Resource } from "../declare/resource.ts";
import type { Discrepancy } from "../memory.ts";
import { showPath } from "../value.ts";
import { changesBetween } from "./changes.ts";
import { isHarmless, type Step, stepsFor } from "./steps.ts";
import type { ObjectWork } from "./work.ts";

/**
 * The fields to send anyway. The server may never have held the value, so that is worth no disruption of its own: one
 * that needs a stop waits for a plan whose `steps` have one.
 */
export function withdrawnFields(
  resource: Resource,
  outdated: Discrepancy[],
  work: ObjectWork,
  steps: Step[],
): string[] {
  const { fields, have, want, world } = work;
  const missing = outdated.filter(isMissing);
  if (missing.length === 0) return [];
  const stops = steps.some(({ needsStop }) => needsStop);
  const isFree = (step: Step) => isHarmless(step) || (stops && (step.needsStop || step.power !== undefined));
  return changesBetween(fields, asDeclared(have, missing), have, world)
    .map(({ path }) => showPath(path))
    .filter((field) => {
      const resent = changesBetween(fields, want, want, world, [field]);
      const calls = stepsFor(resource, resent, work);
      return resent.every(({ method }) => method.effect === "call") && calls.length > 0 && calls.every(isFree);
    });
}
