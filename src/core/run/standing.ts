// A plan may leave an argument as it is because of a neighbour, as a group's size beside its autoscaler. The apply may
// delete that neighbour before the engine plans the update again, and the second plan must not contradict the first.
import type { Resource } from "../declare/resource.ts";
import type { Plan } from "../plan/plan.ts";
import type { Notes } from "../relations/notes.ts";
import { type Attributes, equal, hasUnknown } from "../value.ts";

/** The arguments that differ from the state and may be ignored, each with the key of its word on the board. */
function candidatesIn({ fields, members }: Resource, prior: Attributes, config: Attributes) {
  if (!members) return [];
  return Object.entries(fields)
    .filter(([name, { via }]) => via?.some(({ effect }) => effect === "ignore") && config[name] != null)
    .filter(([name]) => !equal(config[name], prior[name]))
    .map(([name]) => ({ name, key: JSON.stringify([prior, name]) }));
}

/** The config for a second plan, in which what the first one left standing has its stored value. */
export function withStanding(resource: Resource, prior: Attributes, config: Attributes, notes: Notes): Attributes {
  if (notes.hasRefreshed || hasUnknown(config)) return config;
  const standing = candidatesIn(resource, prior, config).filter(({ key }) => notes.board.take?.(key) === true);
  return { ...config, ...Object.fromEntries(standing.map(({ name }) => [name, prior[name] ?? null])) };
}

export function noteStanding(resource: Resource, prior: Attributes, config: Attributes, plan: Plan, { board }: Notes) {
  for (const { name, key } of candidatesIn(resource, prior, config)) {
    // Word of a plan that was never applied must not bind this one.
    if (!equal(plan.planned?.[name], prior[name])) board.take?.(key);
    else if (plan.planned !== prior) board.keep?.(key, true);
  }
}
