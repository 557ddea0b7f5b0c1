// An engine deletes the old objects of a plan before it makes the new ones, and no provider can hold it back safely. So
// a plan may not remove more members than the budget allows, while it keeps their group.

import { withoutUnknowns } from "../codec.ts";
import { countOf } from "../cost/loss.ts";
import type { Resource } from "../declare/resource.ts";
import type { Group, Rollout } from "../declare/rollout.ts";
import { type Diagnostic, error } from "../diagnostic.ts";
import type { PlannedTurn } from "../memory.ts";
import type { PlanContext } from "../plan/context.ts";
import type { Plan } from "../plan/plan.ts";
import type { Notes } from "../relations/notes.ts";
import type { Runtime } from "../run/ports.ts";
import { type Attributes, asObject } from "../value.ts";

const MOST_NAMED = 5;

/** For a cost's notes. */
export const describeGroup = ({ title, budget }: Group): string =>
  `Rollout: group ${title}, with at most ${countOf(budget, "member")} unavailable at a time.`;

/** The groups in which an update needs a turn: the one that it leaves, if it does, and then the one that it ends in. */
export function groupsOfUpdate({ rollout }: Resource, planned: Attributes, have: Attributes, defaults: Attributes) {
  const [old, next] = [have, planned].map((labelled) => rollout?.groupOf(planned, labelled, defaults));
  return [...(old && old.key !== next?.key ? [old] : []), ...(next ? [next] : [])];
}

/** Tells the run that the group of a planned object has a member afterwards. */
export function noteKeeper(resource: Resource, prior: Attributes | null, plan: Plan, runtime: Runtime): void {
  const { rollout, power } = resource;
  const { planned, replace } = plan;
  if (!rollout || !planned) return;
  const labelled = prior && isOpen(rollout, planned) ? prior : planned;
  const group = rollout.groupOf(planned, labelled, runtime.defaults);
  const stays = prior && replace.length === 0 && power?.state(prior) === "running";
  if (group)
    runtime.notes.noteKeeper({
      group: storable(group),
      id: stays ? rollout.idOf(prior) : undefined,
      advice: rollout.advice,
    });
}

/** Its labels are not all known. They most likely stay. */
const isOpen = (rollout: Rollout, planned: Attributes) => rollout.keysOf(planned) === undefined;

/** The groups that lose a running member when this object goes. */
export const groupsLosing = ({ rollout, power }: Resource, state: Attributes): string[] =>
  rollout && power?.state(state) === "running" ? (rollout.keysOf(state) ?? []) : [];

/** The turn that a delete is to take, unless its whole group goes. `successor` is the plan of its replacement. */
export function turnOfDelete(
  { rollout }: Resource,
  state: Attributes,
  successor: Attributes | undefined,
  defaults: Attributes,
  { notes, waitUntil }: PlanContext,
): PlannedTurn | undefined {
  if (!rollout) return undefined;
  const keys = rollout.keysOf(state) ?? [];
  const next = successor && rollout.groupOf(successor, isOpen(rollout, successor) ? state : successor, defaults);
  if (next && keys.includes(next.key)) return { group: storable(next), returns: true };
  const own = rollout.groupOf(state, state, defaults);
  const findKept = () => (own ? [own.key] : keys).map((key) => notes.keptGroup(key)).find(Boolean);
  if (own) waitUntil(own.key, () => findKept() !== undefined);
  const kept = findKept();
  return kept && { group: storable({ ...(own ?? kept.group), budget: kept.group.budget }), returns: false };
}

const storable = (group: Group): Group => ({ ...group, settings: asObject(withoutUnknowns(group.settings)) });

/** Whichever plan tips a group over its budget says so, and no other. `planned` names that plan's object. */
export function objectionsOfBudgets(notes: Notes, planned: string): Diagnostic[] {
  return notes.overdrawnGroups(planned).map(({ group, advice, titles }) => {
    const more = titles.length > MOST_NAMED ? `, and ${titles.length - MOST_NAMED} more` : "";
    return error(
      `This plan takes down more members of ${group.title} at once than max_unavailable = ${group.budget} allows`,
      `It replaces, deletes or takes something from at least ${titles.length} running members, and keeps the group: ` +
        `${titles.slice(0, MOST_NAMED).join(", ")}${more}. The engine does those all at once.\n${advice}`,
    );
  });
}
