// Checks that come before anything is taken down. An engine deletes the old object first and asks for the new one
// later, so whatever would stop that create must stop the plan.
import { stepTo } from "../children.ts";
import { allowedFor, approval } from "../cost/allow.ts";
import type { Loss } from "../cost/loss.ts";
import { namesOf } from "../cost/verdict.ts";
import { isAbandoned } from "../declare/controls.ts";
import { countsZero, type Field, fieldEntries } from "../declare/field.ts";
import type { AnyScalar, Kind } from "../declare/kind.ts";
import { type Change, isOnlyRecorded } from "../declare/method.ts";
import { describe, type Resource } from "../declare/resource.ts";
import { type Diagnostic, error, InputError, warning } from "../diagnostic.ts";
import { canonicalOf, isSelector } from "../equivalence.ts";
import type { Memory, Outgoing } from "../memory.ts";
import { isGivenUp } from "../relations/objections.ts";
import type { Holder, Use } from "../relations/relation.ts";
import { claimOf, usesOf } from "../relations/uses.ts";
import { enter, ifKnown, rootScope, type Scope, type World } from "../scope.ts";
import {
  type Attributes,
  asList,
  asObject,
  at,
  filterKeys,
  isEmpty,
  isUnknown,
  showPath,
  type Value,
} from "../value.ts";
import { changesBetween } from "./changes.ts";
import type { PlanContext } from "./context.ts";

export function idIfKnown(resource: Resource, value: Attributes): string | undefined {
  try {
    return ifKnown(() => resource.id(value));
  } catch (cause) {
    if (cause instanceof InputError) return undefined;
    throw cause;
  }
}

/** What the plan of a replacement's create half must know of the old object. It reads the rest. */
export function outgoingOf(
  resource: Resource,
  prior: Attributes,
  { findings, unfinished }: Memory,
  planned = prior,
): Outgoing {
  const id = resource.id(prior);
  const stays = planned === prior || idIfKnown(resource, planned) === id;
  // A read shows the old part of an unfinished swap only to a state that has it.
  const swapped = unfinished?.swap && resource.swap?.field;
  const stored = filterKeys(prior, (name) => isGiven(resource.fields[name], prior[name]) || name === swapped);
  return { id, stays, stored, managed: findings?.managed };
}

const isGiven = (field: Field | undefined, value: Value | undefined) =>
  field !== undefined && isOnlyRecorded(field) && (!isEmpty(value) || (value === false && countsZero(field)));

type Visit = (kind: AnyScalar, value: string, scope: Scope) => Diagnostic | undefined;

function inTexts(kind: Kind, value: Value | undefined, scope: Scope, visit: Visit): Diagnostic[] {
  if (isEmpty(value)) return [];
  switch (kind.shape) {
    case "scalar": {
      const problem = typeof value === "string" && ifKnown(() => visit(kind, value, scope));
      return problem ? [problem] : [];
    }
    case "map":
      return [];
    case "list":
      return asList(value).flatMap((item) => inTexts(kind.item, item, scope, visit));
    case "blocks":
      return asList(value).flatMap((entry, index) =>
        inTexts({ ...kind, shape: "block" }, entry, enter(scope, stepTo(kind, entry, index)), visit),
      );
    case "block": {
      const [block, found]: [Attributes, Diagnostic[]] = [asObject(value), []];
      for (const [name, field] of fieldEntries(kind.fields)) {
        if (field.role === "output" || isEmpty(block[name]) || isUnknown(block[name])) continue;
        found.push(...inTexts(field.kind, block[name], enter(scope, name, block, field), visit));
      }
      return found;
    }
  }
}

const absence =
  (advice: string): Visit =>
  (kind, value, scope) => {
    const reason = kind.absent?.(value, scope);
    const summary = `Cannot find "${value}", which ${showPath(scope.path)} names`;
    return reason ? error(summary, `${reason}\n${advice}`.trim(), scope.path) : undefined;
  };

function approvalOf(id: string, { defaults }: World) {
  const names = namesOf(id);
  return {
    isApproved: allowedFor(names, defaults, { exactly: true }) === "replace",
    approve: `set ${approval(names[0] ?? id, "replace", defaults)}`,
  };
}

const doubtOf = (value: string, { path }: Scope, approve: string) =>
  `${showPath(path)} is "${value}", which Steady does not know. If the API refuses it, the old one is gone by then. ` +
  `If it is right, ${approve}`;

/** A child that is made anew is deleted first too. */
export function checkRemakes(resource: Resource, planned: Attributes, changes: readonly Change[], world: World) {
  const remade = changes.filter(({ parts }) => parts);
  if (remade.length === 0) return [];
  const { isApproved, approve } = approvalOf(resource.id(planned), world);
  return (isApproved ? [] : remade).flatMap(({ field, path, after }) => {
    const summary = `${showPath(path)} of ${describe(resource, planned)} cannot be replaced`;
    return inTexts(field.kind, at(planned, ...path), after, (kind, value, place) =>
      kind.doubts?.(value) ? error(summary, doubtOf(value, place, approve), place.path) : undefined,
    );
  });
}

export function checkReplacement(
  resource: Resource,
  planned: Attributes,
  old: Outgoing & { losses: Loss[] },
  world: World,
  context: PlanContext,
): Diagnostic[] {
  const refuse = (detail: string, path?: Diagnostic["path"]) =>
    error(`${describe(resource, planned)} cannot be replaced`, detail.trim(), path);
  const scope = rootScope(world, planned);
  const id = resource.generate?.(planned) ? undefined : idIfKnown(resource, planned);
  const abandoned = isAbandoned(old.stored);
  if (abandoned && id === old.id) {
    return [
      refuse('Under deletion_policy = "ABANDON" the old one stays, and so does its name. Give the new one another.'),
    ];
  }
  const moves = id !== undefined && id !== old.id;
  const taken = () =>
    moves && isNameTaken(resource, planned, id, world, context)
      ? [refuse(`${id} exists already, so the new one could not be created. Choose another name, or import that one.`)]
      : undefined;
  // The other checks refuse what this apply may yet create, which is worth it only if the delete does harm.
  if (resource.replacement?.isHarmless) return taken() ?? [];
  const lost = abandoned ? [] : [old.id, ...old.losses.flatMap((loss) => loss.id ?? [])];
  const missing = absence(
    "The old object would be deleted first. If this apply is to create it, create it first, with -target.",
  );
  const { isApproved, approve } = approvalOf(old.id, world);
  const problems = inTexts({ shape: "block", fields: resource.fields }, planned, scope, (kind, value, place) => {
    if (kind.doubts?.(value) && !isApproved && !abandoned) return refuse(doubtOf(value, place, approve), place.path);
    if (kind.fixedByGoogle || (!kind.absent && !kind.canonical)) return undefined;
    const target = isSelector(kind, value)
      ? (kind.selector?.meaning?.(value, place) ?? value)
      : String(canonicalOf(kind, value, place));
    if (!lost.includes(target)) {
      const { notes } = context;
      const removal = notes.removalOf(target);
      if (notes.isCreated(target) || removal?.successor === target) return undefined;
      if (!removal) return missing(kind, value, place);
      return refuse(`${showPath(place.path)} names "${value}", which this plan deletes.`, place.path);
    }
    const detail = `${showPath(place.path)} names "${value}", which goes away with the old ${resource.noun}, so the new one could not be created.`;
    return refuse(`${detail} ${resource.replacement?.keepAdvice ?? ""}`, place.path);
  });
  if (problems.length > 0) return problems;

  const there = moves && !isApproved && !abandoned ? world.ask(resource.address(planned)) : undefined;
  if (there?.status === "forbidden" && there.barsWrites) {
    const risk = "The new one could not be created there, and the old one would be gone.";
    return [
      refuse(`${there.message}\n${risk} If this apply is to grant that, apply it first, with -target, or ${approve}`),
    ];
  }
  const clash = taken();
  if (clash) return clash;
  const self = abandoned ? "" : old.id;
  const held = usesOf(resource, planned, world).flatMap((use) =>
    (ifKnown(() => use.holders(true)) ?? [])
      .filter((holder) => holder.id !== self && !givesUp(holder, use, context))
      .map(({ id: holder, key, title, mayLetGo }) => {
        const risk = `${title} has ${use.title}, so the new ${resource.noun} could not get it, and the old one would be gone.`;
        if (context.notes.stayingOf(holder)) return refuse(risk, use.path);
        // The engine may plan the holder only after this object.
        const summary = `${describe(resource, planned)} needs what another object has`;
        if (isApproved) return warning(summary, risk, use.path);
        const detail = `${risk} If this apply is to free it, apply that first, with -target, or ${approve}`;
        if (!mayLetGo || context.notes.isPlanned(holder)) return refuse(detail, use.path);
        const claim = claimOf({ key, within: use.within });
        context.notes.noteHandOver(holder, old.id, { key, claim, refusal: refuse(detail) });
        return warning(summary, `${risk} Go on only if this apply frees it.`, use.path);
      }),
  );
  const moved = warning(
    `The replacement of ${old.id} is created elsewhere`,
    `It goes to ${id}, by the provider's defaults.`,
  );
  return [
    ...held,
    ...(moves && old.stays ? [moved] : []),
    ...(ifKnown(() => resource.replacement?.check?.(scope, old.losses)) ?? []),
  ];
}

function isNameTaken(resource: Resource, planned: Attributes, id: string, world: World, context: PlanContext): boolean {
  if (
    resource.relations?.parent ||
    context.isJournalled(id) ||
    world.ask(resource.address(planned)).status !== "found"
  ) {
    return false;
  }
  context.waitUntil(id, () => context.notes.isPlanned(id));
  const removal = context.notes.removalOf(id);
  return !removal || removal.successor === id;
}

/** Whether this plan takes `key` from its holder. An apply finds that out for itself, and waits. */
function givesUp({ id: holder, key }: Holder, { within }: Use, { notes, waitUntil }: PlanContext): boolean {
  const claim = claimOf({ key, within });
  const isFreed = () => isGivenUp(holder, { key, claim }, notes);
  waitUntil(`${holder} ${key}`, isFreed);
  return isFreed();
}

/** The new values, of a create or an update, that name nothing. */
function absentIn(resource: Resource, prior: Attributes | null, planned: Attributes, world: World, visit: Visit) {
  if (!prior) return inTexts({ shape: "block", fields: resource.fields }, planned, rootScope(world, planned), visit);
  return changesBetween(resource.fields, prior, planned, world).flatMap(({ field, from, to, before, after, parts }) => {
    const held = new Set<string>();
    // To a child that is made anew every value is new.
    inTexts(field.kind, parts ? null : from, before, (_, value) => void held.add(value));
    return inTexts(field.kind, to, after, (kind, value, scope) =>
      held.has(value) ? undefined : visit(kind, value, scope),
    );
  });
}

/** For an update that is about to interrupt something. By then, whatever the apply was to create is there. */
export const checkTargets = (resource: Resource, prior: Attributes, planned: Attributes, world: World): Diagnostic[] =>
  absentIn(resource, prior, planned, world, absence("Nothing was changed."));

/** No apply can create a machine type or a version, so any plan can tell that one is misspelt. */
export function checkCatalogues(resource: Resource, prior: Attributes | null, planned: Attributes, world: World) {
  const missing = absence("");
  return absentIn(resource, prior, planned, world, (kind, value, scope) =>
    kind.fixedByGoogle ? missing(kind, value, scope) : undefined,
  );
}
