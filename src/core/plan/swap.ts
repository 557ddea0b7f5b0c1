// Turns the changes that would replace an object into a swap, where its resource has one. See ../declare/swap.ts.
import type { Cost } from "../cost/cost.ts";
import { undeletable } from "../declare/controls.ts";
import { advising, type Change, type FieldDifference } from "../declare/method.ts";
import type { Resource } from "../declare/resource.ts";
import type { Swap } from "../declare/swap.ts";
import type { Work } from "../declare/work.ts";
import type { Notes } from "../relations/notes.ts";
import type { World } from "../scope.ts";
import { type Attributes, equal, filterKeys } from "../value.ts";
import { driftBehind } from "./drift.ts";
import { propose } from "./propose.ts";

const isTrigger = ({ triggers }: Swap, { path, method }: Change) =>
  method.effect === "replace" && triggers.some((trigger) => equal(trigger, path));

/** The same changes, with those of the swapped block left to the swap, if they ask for one. */
export function withSwap({ swap }: Resource, changes: Change[], planned: Attributes, world: World): Change[] {
  if (!swap || !changes.some((change) => isTrigger(swap, change)) || !swap.isOn(planned, world.defaults))
    return changes;
  const isInside = ({ path }: Change) => path[0] === swap.field;
  if (changes.some((change) => change.method.effect === "replace" && !isInside(change))) return changes;
  return changes.map((change) => {
    if (!isInside(change)) return change;
    const swaps = isTrigger(swap, change) ? "cause" : "along";
    const advice = swaps === "cause" ? change.method.advice : undefined;
    return { ...change, swaps, method: { name: "swap", effect: "call", level: "replace", advice } };
  });
}

interface Edits {
  planned: Attributes;
  changes: Change[];
}

export function planSwap(
  resource: Resource,
  plain: Edits,
  { from, config }: Record<"from" | "config", Attributes>,
  world: World,
  notes: Notes,
): Edits {
  const { swap, fields } = resource;
  const changes = withSwap(resource, plain.changes, plain.planned, world);
  if (!swap || changes === plain.changes) return plain;
  const { field } = swap;
  const { planned: fresh } = propose(
    filterKeys(fields, (name) => name === field),
    { ...plain.planned, [field]: config[field] ?? null },
    null,
    { ...world, memory: {}, report() {} },
  );
  const old = notes.removalOf(swap.partOf(from));
  const isInTheWay = old !== undefined && old.successor === old.id;
  const obstacle = isInTheWay
    ? `${old.title} is replaced under the same name, so the old and the new one cannot exist side by side.`
    : swap.obstacle(from, fresh, world.defaults);
  if (!obstacle) return { planned: swap.plan(plain.planned, fresh), changes };
  const explained = (change: Change) => ({
    ...change,
    method: advising<Work, FieldDifference>(change.method, `No swap is possible: ${obstacle}`),
  });
  return { ...plain, changes: plain.changes.map((change) => (isTrigger(swap, change) ? explained(change) : change)) };
}

/** A swap that deletes the old part is held to what guards the object against a replacement. */
export function withSwapObstacles(
  resource: Resource,
  cost: Cost,
  { prior, config }: Record<"prior" | "config", Attributes>,
  changes: readonly Change[],
  world: World,
): Cost {
  const causes = changes.filter(({ swaps }) => swaps === "cause");
  if (causes.length === 0 || cost.level !== "replace") return cost;
  const reason = undeletable(resource, prior);
  const protection = reason ? [{ kind: "protection", reason } as const] : [];
  const drift = driftBehind(resource.fields, prior, config, causes, world);
  return { ...cost, obstacles: [...cost.obstacles, ...protection, ...drift] };
}
