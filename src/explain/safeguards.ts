// What a rollout, a swap and a snapshot before a delete add to a change, as far as its plan shows them.
import type { Cost } from "../core/cost/cost.ts";
import type { Change } from "../core/declare/method.ts";
import type { Resource } from "../core/declare/resource.ts";
import { idIfKnown } from "../core/plan/preflight.ts";
import { addedPrecautions } from "../core/plan/removal.ts";
import { withSwap } from "../core/plan/swap.ts";
import { describeGroup, groupsOfUpdate } from "../core/rollout/budget.ts";
import type { World } from "../core/scope.ts";
import { type Attributes, filterKeys, type Path, put, SERVER_PICKS, startsWith } from "../core/value.ts";
import { OWN_ARGUMENTS } from "../provider/settings.ts";
import type { PlannedChange } from "./change.ts";

/** The provider's settings that stand in for a resource's own. */
export const safeguardsOf = ({ providerSettings }: PlannedChange): Attributes =>
  filterKeys(providerSettings ?? {}, (name) => OWN_ARGUMENTS.some((own) => own === name));

export function withGroups(
  resource: Resource,
  cost: Cost,
  before: Attributes,
  after: Attributes,
  defaults: Attributes,
): Cost {
  const groups = cost.level === "live" ? [] : groupsOfUpdate(resource, after, before, defaults);
  return { ...cost, notes: [...cost.notes, ...groups.map(describeGroup)] };
}

/** The old object of a replacement under the same name, which obeys the precautions of the new config too. */
export function withPrecautions(resource: Resource, before: Attributes, after: Attributes): Attributes {
  const keepsName = idIfKnown(resource, { ...before, name: after.name ?? null }) === idIfKnown(resource, before);
  return keepsName ? { ...before, ...addedPrecautions(resource, before, after) } : before;
}

/**
 * An update that changes what would replace the object is a swap, although no plan shows a variable that asks for one.
 * What it leaves `open` inside the swapped block is the server's to pick.
 */
export function asSwap(resource: Resource, changes: Change[], want: Attributes, open: readonly Path[], world: World) {
  const { swap } = resource;
  const inside = changes.filter(({ path: [field] }) => field === swap?.field);
  const swapped = swap && withSwap({ ...resource, swap: { ...swap, isOn: () => true } }, inside, want, world);
  if (!swap || !swapped || swapped === inside) return { changes, want, effects: [] };
  const effects: Path[] = [[swap.field]];
  // A preview keeps the old value of a trigger that the program leaves out.
  const causes = swapped.filter(({ swaps }) => swaps === "cause").map(({ path }) => path);
  const picked = [...open.filter((path) => startsWith(path, [swap.field])), ...swap.triggers].filter(
    (path) => !causes.some((cause) => startsWith(cause, path)),
  );
  return {
    changes: [...changes.filter((change) => !inside.includes(change)), ...swapped],
    want: picked.reduce((value, path) => put(value, path, SERVER_PICKS), want),
    effects,
  };
}
