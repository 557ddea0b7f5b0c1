import type { Resource } from "../declare/resource.ts";
import { exceeds } from "../level.ts";
import type { World } from "../scope.ts";
import { type Attributes, filterKeys } from "../value.ts";
import { type Plan, planChange } from "./plan.ts";

/**
 * For an object that other work of this apply has changed, as replacing a disk detaches it. The engine still shows the
 * old state, against which nothing is to do. So what the `live` state needs is planned, if it interrupts nothing.
 */
export function planRepair(
  resource: Resource,
  prior: Attributes,
  live: Attributes,
  config: Attributes,
  world: World,
): Plan | undefined {
  const repair = planChange(resource, live, config, world);
  if (!repair.planned || repair.steps.length === 0 || !repair.cost || exceeds(repair.cost.level, "live"))
    return undefined;
  const touched = repair.changes.map(({ path: [field] }) => field);
  return { ...repair, planned: { ...prior, ...filterKeys(repair.planned, (field) => touched.includes(field)) } };
}
