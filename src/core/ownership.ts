import { stepTo } from "./children.ts";
import type { Children } from "./declare/children.ts";
import { type Field, type Fields, fieldEntries, isUnset } from "./declare/field.ts";
import type { Resource } from "./declare/resource.ts";
import { applyRule } from "./declare/unset.ts";
import { unlessReplaced, warning } from "./diagnostic.ts";
import { itemsOf, keyOf } from "./equivalence.ts";
import type { Memory } from "./memory.ts";
import { enter, ifKnown, rootOf, rootScope, type Scope, type Site, type World } from "./scope.ts";
import {
  type Attributes,
  asList,
  asObject,
  asText,
  at,
  isEmpty,
  named,
  showPath,
  startsWith,
  textAt,
  type Value,
} from "./value.ts";

/** How memory names a field, or one entry of it. */
export const claim = (scope: Pick<Scope, "path">, key?: string): string =>
  key === undefined ? showPath(scope.path) : `${showPath(scope.path)}[${JSON.stringify(key)}]`;

/** The configured value as it is meant, and whether the config says anything at all. */
export function configured(field: Field, raw: Value, scope: Scope): { value: Value; isSet: boolean } {
  if (!field.tidy) return { value: raw, isSet: !isUnset(field, raw) };
  const value = field.tidy(raw, scope);
  // An empty list that tidying left is a setting: "none".
  return { value, isSet: !isUnset(field, value) || (value !== null && !isUnset(field, raw)) };
}

export const isReleased = ({ world, path }: Scope, key?: string): boolean =>
  world.released?.some((prefix) => startsWith(key === undefined ? path : [...path, key], prefix)) === true;

/** Whether Steady answers for something that the config does not set now. */
export function wasDeclared(field: Field, isSet: boolean, scope: Scope, key?: string): boolean {
  const { declared, inherited } = scope.world.memory.ownership ?? {};
  if (isReleased(scope, key)) return true;
  if (declared) return declared.includes(claim(scope, key));
  return (isSet || !field.unset.computed) && inherited?.includes(claim(scope, key)) === true;
}

function keysOf({ kind }: Field, value: Value | undefined, scope: Scope): string[] {
  if (kind.shape === "scalar" || kind.shape === "block") return [];
  if (kind.shape === "map")
    return Object.entries(asObject(value)).flatMap(([key, item]) => (item === null ? [] : [key]));
  const entries = kind.shape === "list" ? itemsOf(kind, value) : asList(value);
  return entries.flatMap((entry, index) => ifKnown(() => keyOf(kind, entry, index, scope)) ?? []);
}

type Visit = (field: Field, value: Value, other: Value, scope: Scope) => string[];

/** Visits the fields of `owner` beside those of `other`. Entries that have keys are owned whole, unless they are children. */
function collect(fields: Fields, owner: Attributes, other: Attributes, scope: Scope, visit: Visit): string[] {
  const claims: string[] = [];
  for (const [name, field] of fieldEntries(fields)) {
    const { kind } = field;
    const [value, beside] = [owner[name] ?? null, other[name] ?? null];
    const inner = enter(scope, name, owner, field);
    if (field.role !== "output") claims.push(...visit(field, value, beside, inner));
    if (kind.shape === "block" && value !== null) {
      claims.push(...collect(kind.fields, asObject(value), asObject(beside), inner, visit));
    } else if (kind.shape === "blocks" && (!kind.key || kind.children)) {
      for (const [index, entry] of asList(value).entries()) {
        const step = stepTo(kind, entry, index);
        claims.push(...collect(kind.fields, asObject(entry), asObject(at(beside, step)), enter(inner, step), visit));
      }
    }
  }
  return claims;
}

/** A claim is recorded whatever the provider's settings, which may change before it is needed. */
const withoutSettings = (scope: Scope): Scope => ({ ...scope, world: { ...scope.world, defaults: {} } });

const claimsOnChildren = (children: Children, wanted: Value, held: Value, scope: Scope): string[] =>
  asList(wanted)
    .map((entry) => textAt(entry, "name"))
    .filter((name) => at(held, named(name)) !== undefined && !children.isPassing(name, scope))
    .map((name) => claim(scope, name));

/** What an apply records. Its config ignores `ignore_changes`, so only what the plan holds too counts. */
export function declaredBy(resource: Resource, config: Attributes, planned: Attributes, world: World): string[] {
  return collect(resource.fields, config, planned, rootScope(world, planned), (field, raw, held, scope) => {
    const { kind } = field;
    if (kind.shape === "blocks" && kind.children) return claimsOnChildren(kind.children, raw, held, scope);
    const { sharing, policy, onRemoval } = field.unset;
    if (!sharing && policy !== "reset" && !onRemoval) return [];
    const { value, isSet } = configured(field, raw, scope);
    if (!sharing) return isSet && held !== null ? [claim(scope)] : [];
    const heldKeys = keysOf(field, held, scope);
    return keysOf(field, value, scope)
      .filter((key) => heldKeys.includes(key) && sharing.only?.(key, withoutSettings(scope)) !== false)
      .map((key) => claim(scope, key));
  });
}

/**
 * What counts as declared in a state that the incumbent stored: whatever it would plan to remove.
 * This is a guess, so it is never made where it could only lead to a replacement that does harm.
 */
export function inheritedFrom(resource: Resource, stored: Attributes, world: World): string[] {
  return collect(resource.fields, stored, {}, rootScope(world, stored), (field, value, _, scope) => {
    const { via } = field;
    const { sharing, policy, computed, initial, onRemoval } = field.unset;
    // Its own default is in state whether or not a config has declared it. If that is true, false was declared.
    const isDeclared = () =>
      (!isEmpty(value) || (value === false && initial === true)) && value !== applyRule(initial, scope, null);
    if (onRemoval) return !computed && isDeclared() ? [claim(scope)] : [];
    const onlyReplaces = via?.every(({ effect }) => effect !== "call" && effect !== "descend");
    if (onlyReplaces && !resource.replacement?.isHarmless) return [];
    if (!sharing) return policy === "reset" && !computed && isDeclared() ? [claim(scope)] : [];
    return keysOf(field, value, scope)
      .filter((key) => sharing.only?.(key, scope) !== false && !sharing.isGoogles?.(key))
      .map((key) => claim(scope, key));
  });
}

/** The world with ownership in its memory, inherited from `stored` if Steady has not seen the object before. */
export function withOwnership(resource: Resource, stored: Attributes, world: World): World {
  const { memory } = world;
  const { ownership } = memory;
  if (ownership?.declared || ownership?.inherited) return world;
  return {
    ...world,
    memory: { ...memory, ownership: { ...ownership, inherited: inheritedFrom(resource, stored, world) } },
  };
}

/**
 * The memory without its claims on links that are gone, as after a detach whose run was killed. Whoever attaches that
 * object next owns the link, and a claim that lingered would take it from them.
 */
export function withoutLapsedClaims({ fields, relations }: Resource, state: Attributes, world: World): Memory {
  const { memory } = world;
  const name = relations?.links?.field ?? "";
  const [field, declared] = [fields[name], memory.ownership?.declared];
  const scope = enter(rootScope(world, state), name);
  const isLink = (claimed: string) => claimed.startsWith(`${claim(scope)}[`);
  if (!field || !declared?.some(isLink)) return memory;
  const held = keysOf(field, state[name], scope).map((key) => claim(scope, key));
  const standing = declared.filter((claimed) => !isLink(claimed) || held.includes(claimed));
  return { ...memory, ownership: { ...memory.ownership, declared: standing } };
}

/** After an import nothing says what a config has declared, so dropping an entry from it cannot be told from never having had it. */
export const isOwnershipUnknown = ({ memory }: World): boolean =>
  memory.ownership?.imported === true && !memory.ownership.declared;

const UNTIL_UPDATE = "This warning ends with the object's next update, such as an edit of max_disruption.";

/** Says that taking a setting out of the config has not undone it. */
export function warnOfStanding(advice: string, scope: Scope): void {
  const setting = `${claim(scope)} of "${asText(rootOf(scope).name)}"`;
  const fate = "The config no longer declares it. That does not undo it, but a replacement is made without it.";
  const stays = warning(`${setting} stays in force`, `${fate} ${advice} ${UNTIL_UPDATE}`, scope.path);
  const lost = "The config no longer declares it, so the new object is made without it.";
  scope.world.report(unlessReplaced(stays, warning(`${setting} ends with this replacement`, lost, scope.path)));
}

/** Names what stays on the object only because Steady has no record of whose it is. */
export function warnOfKept(kept: readonly string[], site: Site): void {
  const { world, path } = site;
  if (kept.length === 0) return;
  const name = asText(rootOf(site).name);
  const detail =
    `The config of "${name}" does not declare it, and Steady has no record of who set it. If it should go, remove it ` +
    `outside of this config. ${UNTIL_UPDATE}`;
  const lost = "Its config does not declare that, and Steady has no record of who set it.";
  const instead = warning(`The replacement of "${name}" is made without ${kept.join(", ")}`, lost, path);
  world.report(unlessReplaced(warning(`Keeping ${kept.join(", ")} of "${name}"`, detail, path), instead));
}
