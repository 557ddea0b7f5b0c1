// Checks that come before anything is taken down. An engine deletes the old object first and asks for the new one
// later, so whatever would stop that create must stop the plan.
import { isAbandoned } from "../declare/controls.ts";
import type { Kind, Scalar } from "../declare/kind.ts";
import { describe, type Resource } from "../declare/resource.ts";
import { type Diagnostic, error, InputError, warning } from "../diagnostic.ts";
import { canonicalOf } from "../equivalence.ts";
import type { Outgoing } from "../memory.ts";
import { enter, ifKnown, rootScope, type Scope, type World } from "../scope.ts";
import { type Attributes, asList, asObject, isEmpty, showPath, type Value } from "../value.ts";
import { changesBetween } from "./changes.ts";

export function idIfKnown(resource: Resource, value: Attributes): string | undefined {
  try {
    return ifKnown(() => resource.id(value));
  } catch (cause) {
    if (cause instanceof InputError) return undefined;
    throw cause;
  }
}

/** What the plan of a replacement's create half must know of the old object. */
export function outgoingOf(resource: Resource, prior: Attributes, planned: Attributes, world: World): Outgoing {
  const abandoned = isAbandoned(prior);
  const id = resource.id(prior);
  const stays = planned === prior || idIfKnown(resource, planned) === id;
  return { id, abandoned, stays, takes: abandoned ? [] : (resource.takes?.(rootScope(world, prior)) ?? []) };
}

type Visit = (kind: Scalar, value: string, scope: Scope) => Diagnostic | undefined;

function inTexts(kind: Kind, value: Value | undefined, scope: Scope, visit: Visit): Diagnostic[] {
  if (isEmpty(value)) return [];
  switch (kind.shape) {
    case "scalar":
      return typeof value === "string" ? [ifKnown(() => visit(kind, value, scope)) ?? []].flat() : [];
    case "map":
      return [];
    case "list":
      return asList(value).flatMap((item) => inTexts(kind.item, item, scope, visit));
    case "blocks":
      return asList(value).flatMap((entry, index) =>
        inTexts({ ...kind, shape: "block" }, entry, enter(scope, index), visit),
      );
    case "block":
      return Object.entries(kind.fields).flatMap(([name, field]) =>
        field.role === "output"
          ? []
          : inTexts(field.kind, asObject(value)[name], enter(scope, name, asObject(value)), visit),
      );
  }
}

const absence =
  (advice: string): Visit =>
  (kind, value, scope) => {
    const reason = kind.absent?.(value, scope);
    const summary = `Cannot find "${value}", which ${showPath(scope.path)} names`;
    return reason ? error(summary, `${reason}\n${advice}`, scope.path) : undefined;
  };

export function checkReplacement(resource: Resource, planned: Attributes, old: Outgoing, world: World): Diagnostic[] {
  const name = describe(resource, planned);
  const scope = rootScope(world, planned);
  const id = resource.generate?.(planned) ? undefined : idIfKnown(resource, planned);
  if (old.abandoned && id === old.id) {
    const detail =
      'Under deletion_policy = "ABANDON" the old one stays, and so does its name. Give the new one another.';
    return [error(`${name} cannot be replaced`, detail)];
  }
  const missing = absence(
    "The old object would be deleted first. If this apply is to create it, create it first, with -target.",
  );
  const problems = inTexts({ shape: "block", fields: resource.fields }, planned, scope, (kind, value, place) => {
    if (!kind.absent && !kind.canonical) return undefined;
    if (!old.takes.includes(String(canonicalOf(kind, value, place)))) return missing(kind, value, place);
    const detail = `${showPath(place.path)} names "${value}", which goes away with the old ${resource.noun}, so the new one could not be created.`;
    return error(`${name} cannot be replaced`, `${detail} ${resource.keepAdvice ?? ""}`.trim(), place.path);
  });
  if (problems.length > 0) return problems;
  const moves = old.stays && id !== undefined && id !== old.id;
  const moved = warning(
    `The replacement of ${old.id} will be created elsewhere`,
    `It goes to ${id}, by the provider's defaults.`,
  );
  return [...(moves ? [moved] : []), ...(ifKnown(() => resource.checkReplacement?.(scope, old)) ?? [])];
}

/** For an update that is about to interrupt something: the new values that name nothing. */
export function checkTargets(resource: Resource, prior: Attributes, planned: Attributes, world: World): Diagnostic[] {
  const missing = absence("Nothing was changed.");
  return changesBetween(resource.fields, prior, planned, world).flatMap(({ field, from, to, before, after }) => {
    const held = new Set<string>();
    inTexts(field.kind, from, before, (_, value) => void held.add(value));
    return inTexts(field.kind, to, after, (kind, value, scope) =>
      held.has(value) ? undefined : missing(kind, value, scope),
    );
  });
}
