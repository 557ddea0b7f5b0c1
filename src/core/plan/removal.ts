// A delete, or the one that a replacement includes, has steps and a cost like any other change.
import { type Cost, costAt, lossesOf } from "../cost/cost.ts";
import { isCapped, subjectOf, verdictOn } from "../cost/verdict.ts";
import { isAbandoned, undeletable } from "../declare/controls.ts";
import { countsZero } from "../declare/field.ts";
import type { Claims, Resource } from "../declare/resource.ts";
import type { Diagnostic } from "../diagnostic.ts";
import { worstOf } from "../level.ts";
import type { PlannedRemoval } from "../memory.ts";
import type { Notes, Removal } from "../relations/notes.ts";
import { objectionsOfHolder, objectionsOfNeighbours, warnOfFollowers, warnOfRename } from "../relations/objections.ts";
import type { Blocker } from "../relations/relation.ts";
import { claimOf, usesInConfig } from "../relations/uses.ts";
import { groupsLosing, turnOfDelete } from "../rollout/budget.ts";
import { rootScope, type World } from "../scope.ts";
import { type Attributes, asText, at, distinct, isEmpty, isUnknown, type Value } from "../value.ts";
import type { PlanContext } from "./context.ts";
import { levelOf, type Step } from "./steps.ts";

export interface DeletePlan {
  steps: Step[];
  blockers: Blocker[];
}

export const NO_CLAIMS: Claims = { isManaged: () => false, isWanted: () => false };

export function deletionOf(resource: Resource, state: Attributes, world: World, claims: Claims): DeletePlan {
  if (isAbandoned(state)) return { steps: [], blockers: [] };
  const work = { address: resource.address(state), have: state, site: rootScope(world, state), ...claims };
  return {
    steps: resource
      .remove(work)
      .map((call) => ({ level: "replace", paths: [], power: call.pauses && "pause", ...call })),
    blockers: resource.deletion?.blockers?.(work) ?? [],
  };
}

export function costOfDeletion(resource: Resource, state: Attributes, steps: readonly Step[], replaced: boolean): Cost {
  const reason = undeletable(resource, state);
  const level = replaced && !resource.replacement?.isHarmless ? "replace" : levelOf(steps);
  return costAt(replaced ? "replace" : "delete", level, {
    calls: [...steps.map(({ name }) => name), ...(replaced ? ["create"] : [])],
    losses: lossesOf(steps),
    notes: distinct(steps.flatMap(({ notes = [] }) => notes)),
    obstacles: reason ? [{ kind: "protection", reason }] : [],
  });
}

export const effectsOf = (steps: readonly Step[]): Removal["effects"] => steps.flatMap(({ affects }) => affects ?? []);

/** The answers that a plan gives are stored with it, since its apply may see none of the other objects. */
export const claimsFrom = (answer: (key: string, ask: () => boolean) => boolean, given: Claims): Claims => ({
  isManaged: (id, patient) => answer(id, () => given.isManaged(id, patient)),
  isWanted: (by, key) => answer(`${by} ${key}`, () => given.isWanted(by, key)),
});

export function claimsInNotes({ notes, waitUntil }: Pick<PlanContext, "notes" | "waitUntil">, world: World): Claims {
  return {
    isManaged(id, patient) {
      if (world.memory.findings?.managed?.includes(id) || notes.isManaged(id)) return true;
      if (patient) waitUntil(id, () => notes.isManaged(id));
      return false;
    },
    isWanted(by, key) {
      waitUntil(by, () => notes.isPlanned(by));
      return notes.stayingOf(by)?.wants.includes(key) === true;
    },
  };
}

export interface RemovalRequest {
  /** As stored. It says what protects the object. */
  state: Attributes;
  /** The id and the cap of its replacement, if it has one. The id is empty if it is not known yet. */
  successor?: { id: string; cap: Value; config: Attributes; planned: Attributes };
  /** What the cause adds to the cost. */
  cause: Pick<Cost, "requested"> & Partial<Pick<Cost, "causes" | "notes" | "obstacles">>;
}

export interface RemovalPlan {
  steps: Step[];
  cost: Cost;
  removal: PlannedRemoval;
  /** Tells the run's other plans, reports the verdict, and returns the objections of those made so far. */
  announce(): Diagnostic[];
}

/** From this many deletes on, their warnings share one summary. */
const DELETES_IN_FULL = 10;

export const isBrief = ({ outcome, level }: Cost, notes: Notes): boolean =>
  outcome === "delete" && level !== "live" && notes.countDelete() > DELETES_IN_FULL;

export function addedPrecautions({ deletion, fields }: Resource, state: Attributes, config: Attributes): Attributes {
  // The delete is not planned again, so a switch that may prove to be on counts as on.
  const isSwitch = (name: string) => fields[name] !== undefined && countsZero(fields[name]);
  const added = (deletion?.precautions ?? []).flatMap((name) => {
    const value = isUnknown(config[name]) ? isSwitch(name) : config[name];
    return isEmpty(state[name]) && !isEmpty(value) ? [[name, value]] : [];
  });
  return Object.fromEntries(added);
}

export function planRemoval(
  resource: Resource,
  { state, successor, cause }: RemovalRequest,
  world: World,
  context: PlanContext,
): RemovalPlan {
  const { notes } = context;
  const { defaults } = world;
  const kept = new Set<string>();
  // A replacement makes its link again itself.
  const known = { ...claimsInNotes(context, world), ...(successor && { isWanted: NO_CLAIMS.isWanted }) };
  const claims = claimsFrom((key, ask) => ask() && Boolean(kept.add(key)), known);
  const live = isAbandoned(state) ? state : context.reread(state);
  const id = resource.id(state);
  const added = addedPrecautions(resource, state, successor?.config ?? {});
  // Under another name the new one may be created first, and then the engine hands the delete nothing of this plan.
  const precautions = successor?.id === id ? added : {};
  const { steps, blockers } = live
    ? deletionOf(resource, { ...live, ...precautions }, world, claims)
    : { steps: [], blockers: [] };
  const unheeded = Object.keys(added).filter((name) => !(name in precautions));

  // A neighbour that goes too loses nothing by this.
  const stays = ({ id }: { id: string }) => notes.removalOf(id) === undefined;
  const felt = steps.filter(({ affects }) => !affects || stays(affects.on));
  const guarded = undeletable(resource, state) || !live ? state : { ...live, ...precautions };
  const own = costOfDeletion(resource, guarded, felt, successor !== undefined);
  const relinks =
    successor?.id === id && live ? felt.flatMap(({ affects, undo }) => (affects && undo?.(live)) || []) : [];
  const member = isAbandoned(state) ? null : live;
  const advised = (successor && live && resource.replacement?.advise?.(rootScope(world, live), successor.config)) || [];
  const { turn, ...rolling } = member
    ? turnOfDelete(resource, member, successor?.planned, defaults, context)
    : { notes: [] };
  const cost: Cost = {
    ...own,
    ...cause,
    advice: own.level === "live" && advised.length > 0 ? [[...advised, ...(cause.notes ?? [])].join("\n")] : [],
    // The replacement asks for these again.
    losses: own.losses.filter(({ path, object }) => !path || at(successor?.config, ...path) !== object),
    calls: [...own.calls, ...relinks.map(({ name }) => name)],
    obstacles: [...own.obstacles, ...(cause.obstacles ?? [])],
    notes: [
      ...(cause.notes ?? []),
      ...own.notes,
      ...rolling.notes,
      ...unheeded.map(
        (name) => `${name} is set only on the new one, so this delete goes without it. Apply it on its own first.`,
      ),
      ...blockers.filter(({ by, follows }) => stays(by) && !follows).map(({ reason }) => reason),
      ...advised,
    ],
  };
  const subject = subjectOf(resource, state, successor?.cap);
  const removal: PlannedRemoval = {
    level: worstOf([cost.level, levelOf(steps)]),
    losses: lossesOf(steps),
    requested: cause.requested === true,
    shown: !(successor && cause.requested),
    kept: [...kept],
    ...(turn && { turn }),
    ...(Object.keys(precautions).length > 0 && { precautions }),
    ...(effectsOf(felt).length > 0 && { providerCap: asText(defaults.max_disruption) }),
    ...(successor && { successor: { id: successor.id, cap: typeof subject.cap === "string" ? subject.cap : "" } }),
  };

  // Under `ignore_changes` an edit's config has the old name, which the replacement need not get.
  const written = cause.requested ? successor?.config : context.written;
  const keepsName = () =>
    successor?.id === id && !resource.generate?.(successor.config) && !resource.generate?.(written ?? {});
  const followers = blockers.filter(({ follows }) => follows);
  const goesFirst = followers.length > 0 && successor && (keepsName() || notes.deletesFirst(resource.type));
  // One whose block was removed gets its plan at any time.
  if (goesFirst) context.waitUntil(`followers ${id}`, () => followers.every(({ by }) => notes.isPlanned(by.id)));

  const uses = successor && written ? usesInConfig(resource, written, successor.planned, world) : [];
  const wants = uses.filter(({ exclusive }) => exclusive).map(claimOf);

  const announce = () => {
    const note: Removal = {
      id,
      title: subject.title,
      successor: successor?.id,
      ...(wants.length > 0 && { wants }),
      requested: removal.requested,
      ...(goesFirst && { goesFirst }),
      capped: isCapped(cost, defaults),
      effects: effectsOf(steps),
      blockers,
      groups: member ? groupsLosing(resource, member) : [],
    };
    if (!isAbandoned(state)) notes.noteRemoval(note);
    const brief = isBrief(cost, notes);
    verdictOn(subject, cost, { defaults, brief }).diagnostics.forEach(world.report);
    warnOfRename(id, notes).forEach(world.report);
    warnOfFollowers(note, notes).forEach(world.report);
    return [...objectionsOfNeighbours(note, { notes, defaults }), ...objectionsOfHolder(id, notes)];
  };
  return { steps, cost, removal, announce };
}
