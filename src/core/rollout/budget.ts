// An engine deletes the old objects of a plan before it makes the new ones, and no provider can hold it back safely. So
// a plan may not remove more members than the budget allows, while it keeps their group.

import { withoutUnknowns } from "../codec.ts";
import { countOf } from "../cost/loss.ts";
import { describe, type Resource } from "../declare/resource.ts";
import type { Group, Rollout } from "../declare/rollout.ts";
import { type Diagnostic, error, InputError } from "../diagnostic.ts";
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

/** The group that a planned object is in. What the plan does not know yet most likely stays as it is stored. */
function plannedGroup(rollout: Rollout, planned: Attributes, prior: Attributes | null, defaults: Attributes) {
  const labelled = prior && rollout.keysOf(planned) === undefined ? prior : planned;
  const isKnown = (value: Attributes) => rollout.isKnown(value, labelled, defaults);
  const stored = !isKnown(planned) && prior && isKnown(prior) && rollout.groupOf(prior, labelled, defaults);
  return stored
    ? { group: stored, isPartial: false }
    : { group: rollout.groupOf(planned, labelled, defaults), isPartial: !isKnown(planned) };
}

/** Tells the run that the group of a planned object has a member afterwards. */
export function noteKeeper(
  resource: Resource,
  prior: Attributes | null,
  plan: Plan,
  { notes, defaults }: Runtime,
): void {
  const { rollout, power } = resource;
  const { planned, replace, cost } = plan;
  const { group, isPartial } = (rollout && planned && plannedGroup(rollout, planned, prior, defaults)) || {};
  if (!rollout || !group) return;
  const stays = prior && replace.length === 0 && power?.state(prior) === "running";
  const isDisrupted = cost !== undefined && cost.level !== "live";
  notes.noteKeeper({
    group: { ...group, settings: asObject(withoutUnknowns(group.settings)) },
    isPartial,
    member: stays ? { id: rollout.idOf(prior), title: describe(resource, prior), isDisrupted } : undefined,
    advice: rollout.advice,
  });
}

/** The groups that lose a running member when this object goes. */
export const groupsLosing = ({ rollout, power }: Resource, state: Attributes): string[] =>
  rollout && power?.state(state) === "running" ? (rollout.keysOf(state) ?? []) : [];

/**
 * The turn that a delete is to take, unless its whole group goes, and what its warning says of that.
 * `successor` is the plan of its replacement.
 */
export function turnOfDelete(
  resource: Resource,
  state: Attributes,
  successor: Attributes | undefined,
  defaults: Attributes,
  { notes, waitUntil }: PlanContext,
): { turn?: PlannedTurn; notes: string[] } {
  const { rollout } = resource;
  if (!rollout) return { notes: [] };
  const taking = (group: Group, returns: boolean) => ({ turn: { group, returns }, notes: [describeGroup(group)] });
  const keys = rollout.keysOf(state) ?? [];
  const next = successor && plannedGroup(rollout, successor, state, defaults);
  if (next?.isPartial) throw unknownRollout(resource, state);
  if (next?.group && keys.includes(next.group.key)) return taking(next.group, true);

  const own = rollout.groupOf(state, state, defaults);
  const findKept = () => (own ? [own.key] : keys).map((key) => notes.keptGroup(key)).find(Boolean);
  if (own) waitUntil(own.key, () => findKept() !== undefined);
  const kept = findKept();
  if (!kept)
    return { notes: own ? [`Rollout: no member of ${own.title} is seen to stay, so this delete takes no turn.`] : [] };
  if (own ? !rollout.isKnown(state, state, defaults) : kept.isPartial) throw unknownRollout(resource, state);
  return taking({ ...(own ?? kept.group), budget: kept.group.budget }, false);
}

const unknownRollout = (resource: Resource, state: Attributes) =>
  new InputError(
    `${describe(resource, state)} cannot be deleted or replaced under a rollout that is not known yet`,
    "A delete is not planned again once the settings are known. Apply what they depend on first, with -target.",
  );

/** Whichever plan tips a group over its budget says so, and no other. `planned` names that plan's object. */
export function objectionsOfBudgets(notes: Notes, planned: string): Diagnostic[] {
  return notes.overdrafts(planned).map(({ group, advice, titles, updated }) => {
    const more = titles.length > MOST_NAMED ? `, and ${titles.length - MOST_NAMED} more` : "";
    const why = updated
      ? `That leaves no room for the update of ${updated}, which the engine may put between a delete and its create.`
      : "A provider cannot space those out.";
    return error(
      `This plan takes down more members of ${group.title} at once than max_unavailable = ${group.budget} allows`,
      `It keeps the group, and replaces, deletes or takes a disk from ${titles.slice(0, MOST_NAMED).join(", ")}${more}. ` +
        `${why}\n${advice}`,
    );
  });
}
