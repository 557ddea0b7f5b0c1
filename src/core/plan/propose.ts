import { isDeclaredChild, stepToChild } from "../children.ts";
import type { Children } from "../declare/children.ts";
import { countsZero, type Field, type Fields, fieldEntries } from "../declare/field.ts";
import type { AnyScalar, BlockKind, BlocksKind, ListKind, MapKind } from "../declare/kind.ts";
import { type FieldDifference, isOnlyRecorded } from "../declare/method.ts";
import { applyRule } from "../declare/unset.ts";
import { unlessReplaced, warning } from "../diagnostic.ts";
import {
  compare,
  enterBoth,
  isSelector,
  itemsOf,
  keyOf,
  pair,
  type Sides,
  same,
  sameSequence,
  setsNothing,
} from "../equivalence.ts";
import type { Intent } from "../memory.ts";
import {
  claim,
  configured,
  isOwnershipUnknown,
  isReleased,
  warnOfKept,
  warnOfStanding,
  wasDeclared,
} from "../ownership.ts";
import { ifKnown, rootScope, type World } from "../scope.ts";
import {
  type Attributes,
  asList,
  asObject,
  asText,
  at,
  equal,
  hasUnknown,
  isEmpty,
  isNamed,
  isObject,
  isUnknown,
  named,
  put,
  SERVER_PICKS,
  showPath,
  textAt,
  UNKNOWN,
  type Value,
} from "../value.ts";

export interface Proposal {
  /** Equal to the prior state, exactly, wherever nothing would really change. */
  planned: Attributes;
  selectors: Intent["selectors"];
  /** Selectors that the plan must show as unknown. */
  hidden: Intent["hidden"];
}

/** One field under way. `have` is undefined inside something that does not exist yet. */
interface Slot {
  field: Field;
  isSet: boolean;
  have: Value | undefined;
  sides: Sides;
  found: Omit<Proposal, "planned">;
}

/** The state that the config asks for, by the rules of ownership and equivalence. */
export function propose(fields: Fields, config: Attributes, prior: Attributes | null, world: World): Proposal {
  const found = { selectors: [], hidden: [] };
  const planned = { ...config };
  const sides = { after: rootScope(world, planned), before: rootScope(world, prior ?? {}) };
  return { planned: proposeFields(fields, planned, prior ?? undefined, sides, found), ...found };
}

/** What the config asks of a child, as if it did not exist yet. */
export function proposeAnew({ field: { kind }, before, after }: FieldDifference, config: Attributes): Attributes {
  const fields = "fields" in kind ? kind.fields : {};
  return proposeFields(fields, { ...config }, undefined, { before, after }, { selectors: [], hidden: [] });
}

/** Overwrites `owner` field by field, so that each field sees the earlier ones as planned. */
function proposeFields(
  fields: Fields,
  owner: Attributes,
  prior: Attributes | undefined,
  sides: Sides,
  found: Slot["found"],
) {
  for (const [name, field] of fieldEntries(fields)) {
    const have = prior && (prior[name] ?? null);
    const inner = enterBoth(sides, name, owner, prior ?? null, field);
    const value = ifKnown(() => proposeField(field, owner[name] ?? null, have, inner, found));
    owner[name] = value === undefined ? UNKNOWN : value;
    // An unknown entry may prove null, and the engines let no key of a planned map vanish.
    if (field.kind.shape === "map" && isObject(value) && hasUnknown(value, "config")) {
      found.hidden.push({ path: inner.after.path, value: null });
    }
  }
  return owner;
}

function proposeField(field: Field, raw: Value, have: Value | undefined, sides: Sides, found: Slot["found"]): Value {
  const scope = sides.after;
  const prior = have === undefined ? null : sides.before.owner;
  if (field.role === "output") {
    if (!field.derive) return have === undefined ? SERVER_PICKS : have;
    const derived = field.derive(scope, prior) ?? null;
    return have !== undefined && isEmpty(derived) && isEmpty(have) ? have : derived;
  }

  let { value: want, isSet } = configured(field, raw, scope);
  const { kind } = field;
  if (kind.shape === "blocks" && kind.children && (isSet || have !== undefined)) {
    return proposeChildren(kind.fields, kind.children, want, { field, isSet, have, sides, found });
  }
  if (!isSet) {
    const { policy, computed, initial, reset, basis, onRemoval, isDisplaced } = field.unset;
    if (basis === "decides" && have === undefined) return SERVER_PICKS;
    if (basis && basis !== "none" && have !== undefined && !isReleased(scope)) return have;
    const fallback = applyRule(initial, scope, prior);
    if (have === undefined) {
      const isServers = basis !== "none" && !isDisplaced && (computed || policy === "keep" || policy === "reset");
      if (fallback === null) return isServers ? SERVER_PICKS : blankOf(field, raw);
      want = fallback;
    } else if (policy === "share") want = null;
    // Null was never recorded, so it is not known to differ from the default.
    else if (have === null) return have;
    else if (policy === "keep") {
      const advice = onRemoval && wasDeclared(field, isSet, scope) && onRemoval(have);
      if (advice && !equal(asIfReset(field, fallback, have, sides), have)) warnOfStanding(advice, scope);
      return have;
    } else if (policy !== "reset") want = fallback;
    else if (wasDeclared(field, isSet, scope) || isDisplaced?.(scope)) want = applyRule(reset, scope, prior);
    else {
      if (isOwnershipUnknown(scope.world) && wouldReset(field, applyRule(reset, scope, prior), have, sides)) {
        warnOfKept([claim(scope)], scope);
      }
      return have;
    }
  }
  if (want === SERVER_PICKS && have !== undefined && isEmpty(have)) return have;

  const planned = isUnknown(want) ? want : proposeValue(want, { field, isSet, have, sides, found });
  return have !== undefined && !equal(planned, have) && isIgnored(field, have, planned, sides) ? have : planned;
}

/** A value that the config leaves empty stays as it was written, so that expressions over it work. */
function blankOf({ kind }: Field, raw: Value): Value {
  if (kind.shape === "blocks") return [];
  return kind.shape !== "block" && isEmpty(raw) ? raw : null;
}

function isIgnored(field: Field, from: Value, to: Value, sides: Sides): boolean {
  const difference = { path: sides.after.path, field, from, to, ...sides };
  const ignoring = field.via?.find(({ effect, when }) => effect === "ignore" && (when?.holds(difference) ?? true));
  const advice = hasUnknown(to, "config") ? undefined : ignoring?.advice?.(difference);
  if (advice) {
    const summary = `${showPath(difference.path)} of "${asText(sides.after.root.name)}" is not changed`;
    sides.after.world.report(unlessReplaced(warning(summary, advice, difference.path)));
  }
  return ignoring !== undefined;
}

function proposeValue(want: Value, slot: Slot): Value {
  const { kind } = slot.field;
  switch (kind.shape) {
    case "scalar":
      return proposeScalar(kind, want, slot);
    case "list":
      return proposeList(kind, want, slot);
    case "map":
      return proposeMap(kind, want, slot);
    case "block":
      return proposeBlock(kind, want, slot);
    case "blocks":
      return proposeBlocks(kind, want, slot);
  }
}

/** Where zero counts, a value that the API leaves out is not zero: it is the default, if there is one. */
export function verdictOn(kind: AnyScalar, field: Field, want: Value, have: Value, sides: Sides) {
  if (countsZero(field) && have === null) return want === field.unset.initial ? "same" : "different";
  // No read would ever take such a false away.
  if (countsZero(field) && want === null && isOnlyRecorded(field)) return "different";
  return compare(kind, want, have, sides);
}

function proposeScalar(kind: AnyScalar, want: Value, { field, have, sides, found }: Slot): Value {
  const verdict = have === undefined ? "different" : verdictOn(kind, field, want, have, sides);
  const { path } = sides.after;
  if (isSelector(kind, want) && verdict !== "unchecked") {
    found.selectors.push({ path, text: want });
    if (verdict === "different" && kind.selector?.hidden) found.hidden.push({ path, value: want });
  }
  return verdict === "different" ? want : (have ?? null);
}

/** Of the entries that the config does not name, by key, those that belong to someone else. */
function foreignAmong(unnamed: [string, Value][], { field, isSet, sides }: Slot): [string, Value][] {
  const { sharing: shared } = field.unset;
  const scope = sides.after;
  if (!shared || unnamed.length === 0) return [];
  const foreign = unnamed.filter(
    ([key]) => shared.only?.(key, scope) !== false && !wasDeclared(field, isSet, scope, key),
  );
  if (shared.describe ? !scope.world.memory.ownership?.declared : isOwnershipUnknown(scope.world)) {
    const doubtful = foreign.filter(([key]) => !shared.isGoogles?.(key));
    warnOfKept(
      doubtful.map(([key, entry]) => shared.describe?.(entry as never) ?? claim(scope, key)),
      scope,
    );
  }
  return foreign;
}

function foreignEntries(kind: ListKind | BlocksKind, held: Value[], pairs: number[], slot: Slot): Value[] {
  const unnamed = held.flatMap((entry, index): [string, Value][] =>
    pairs.includes(index) ? [] : [[keyOf(kind, entry, index, slot.sides.before), entry]],
  );
  return foreignAmong(unnamed, slot).map(([, entry]) => entry);
}

/** For a question that is only hypothetical: nothing is remembered, and nothing is reported. */
function inTheory({ after, before }: Sides): Sides {
  const world = { ...after.world, memory: { ownership: { declared: [] } }, report() {} };
  return { after: { ...after, world }, before: { ...before, world } };
}

const asIfReset = (field: Field, reset: Value, have: Value, sides: Sides): Value =>
  proposeValue(reset, { field, isSet: false, have, sides: inTheory(sides), found: { selectors: [], hidden: [] } });

/** Whether the value would change if the config had declared it until now. */
function wouldReset(field: Field, reset: Value, have: Value, actual: Sides): boolean {
  const sides = inTheory(actual);
  const { kind } = field;
  if (have !== false && isEmpty(have)) return false;
  // What the server lends, such as an ephemeral IP, is as it would be without a config.
  if (reset === SERVER_PICKS) {
    return kind.shape === "scalar" && typeof have === "string" && !kind.absent?.(have, sides.before);
  }
  if (isUnknown(reset)) return false;
  const planned = asIfReset(field, reset, have, sides);
  return !equal(planned, have) && !isIgnored(field, have, planned, sides);
}

function proposeList(kind: ListKind, want: Value, slot: Slot): Value {
  const { have, sides, field } = slot;
  const wanted = itemsOf(kind, want);
  if (have === undefined) return wanted;
  // Once known, the list may keep its old spellings or order, which must not contradict this plan.
  if (hasUnknown(wanted)) return kind.type === "set" && !kind.item.canonical && !field.unset.sharing ? wanted : UNKNOWN;
  const held = itemsOf(kind, have);
  if (kind.ordered) return sameSequence(kind, wanted, held, sides) ? have : wanted;

  const keys = wanted.map((item, index) => keyOf(kind, item, index, sides.after));
  const distinct = wanted.filter((_, index) => keys.indexOf(keys[index] ?? "") === index);
  const pairs = pair(kind, distinct, held, sides);
  const planned = [
    ...pairs.map((found, index) => held[found] ?? distinct[index] ?? null),
    ...foreignEntries(kind, held, pairs, slot),
  ];
  return !pairs.includes(-1) && planned.length === held.length ? have : planned;
}

function proposeMap(kind: MapKind, want: Value, slot: Slot): Value {
  const { have, sides } = slot;
  const planned = new Map<string, Value>();
  for (const [key, item] of Object.entries(asObject(want))) {
    const held = at(have, key);
    if (item === null) continue;
    planned.set(key, held != null && !isUnknown(item) && same(kind.item, item, held, sides) ? held : item);
  }
  const unnamed = Object.entries(asObject(have)).filter(([key]) => !planned.has(key));
  for (const [key, item] of foreignAmong(unnamed, slot)) planned.set(key, item);
  const result = Object.fromEntries(planned);
  if (have !== undefined && equal(result, have ?? {})) return have;
  return want === null && planned.size === 0 ? null : result;
}

function proposeBlock(kind: BlockKind, want: Value, { have, isSet, sides, found }: Slot): Value {
  const inside = (prior: Attributes | undefined, into: Slot["found"]) =>
    proposeFields(kind.fields, { ...asObject(want) }, prior, sides, into);
  if (have === undefined) return inside(undefined, found);
  if (want === null) return setsNothing(kind, have, sides.before) ? have : null;
  if (have !== null) return inside(asObject(have), found);
  const added = inside(undefined, found);
  // Once known it may prove blank, and then a plan that changes nothing else may leave the block out.
  if (hasUnknown(added, "config")) found.hidden.push({ path: sides.after.path, value: null });
  return !isSet && setsNothing(kind, added, sides.after, true) ? null : added;
}

function proposeBlocks(kind: BlocksKind, want: Value, slot: Slot): Value {
  const { have, sides, found } = slot;
  const [wanted, held] = [asList(want), asList(have)];
  if (wanted.some(isUnknown)) return UNKNOWN;
  const pairs = held.length === 0 ? wanted.map(() => -1) : pairKnown(kind, wanted, held, slot);
  if (!pairs) return UNKNOWN;

  const entries = wanted.map((entry, index) => {
    const prior = held[pairs[index] ?? -1];
    return proposeFields(
      kind.fields,
      { ...asObject(entry) },
      prior == null ? undefined : asObject(prior),
      enterBoth(sides, index),
      found,
    );
  });
  const planned = [...entries, ...foreignEntries(kind, held, pairs, slot)];
  const unchanged =
    planned.length === held.length && entries.every((entry, index) => equal(entry, held[pairs[index] ?? -1]));
  return have !== undefined && unchanged ? have : planned;
}

/** The config's children in its order, and then those of others. A config without any leaves them all alone. */
function proposeChildren(fields: Fields, children: Children, want: Value, slot: Slot): Value {
  const { have, isSet, sides, found } = slot;
  const { world, path } = sides.after;
  const [wanted, held] = [asList(want), asList(have)];
  if (isUnknown(want) || wanted.some(isUnknown)) return UNKNOWN;
  const nameOf = (entry: Value) => textAt(entry, "name");
  const isPassing = (entry: Value) => have !== undefined && children.isPassing(nameOf(entry), sides.after);
  const isOurs = (entry: Value) => !isPassing(entry) && isDeclaredChild(world.memory, [...path, named(nameOf(entry))]);
  const unnamed = held.filter((entry) => at(wanted, named(nameOf(entry))) === undefined);
  // An entry whose name is not known may be any of those that seem to go.
  if (wanted.some((entry) => isUnknown(at(entry, "name"))) && unnamed.some((entry) => isOurs(entry) !== false)) {
    return UNKNOWN;
  }

  const entries = wanted.flatMap((entry, index) => {
    const step = stepToChild(entry, index);
    const prior = isNamed(step) ? at(held, step) : undefined;
    if (isPassing(entry)) return prior === undefined ? [] : [prior];
    const old = prior === undefined ? undefined : asObject(prior);
    return [proposeFields(fields, { ...asObject(entry) }, old, enterBoth(sides, step), found)];
  });
  const others = unnamed.filter((entry) => !(isSet && isOurs(entry)));
  const doubtful = others.filter((entry) => isOurs(entry) ?? isSet);
  children.warnOfKept(
    doubtful.map((entry) => asObject(entry)),
    sides.after,
  );
  const planned = [...entries, ...others].filter(
    (entry) => have === undefined || !children.isEvicted(nameOf(entry), sides),
  );
  return have !== undefined && equal(planned, held) ? have : planned;
}

/** An entry with an unknown key is new if no held entry of ours is left for it to be. Otherwise nothing can be planned. */
function pairKnown(kind: BlocksKind, wanted: Value[], held: Value[], slot: Slot): number[] | undefined {
  const { field, sides } = slot;
  const known = wanted.filter((entry, index) => ifKnown(() => keyOf(kind, entry, index, sides.after)) !== undefined);
  const pairs = pair(kind, known, held, sides, !field.reallocates?.(sides.before, sides.after));
  if (
    known.length < wanted.length &&
    held.length > foreignEntries(kind, held, pairs, slot).length + pairs.filter((found) => found >= 0).length
  )
    return undefined;
  return wanted.map((entry) => pairs[known.indexOf(entry)] ?? -1);
}

/** The planned state as the engine sees it. */
export const hide = (planned: Attributes, hidden: Intent["hidden"]): Attributes =>
  hidden.reduce((value, { path }) => put(value, path, SERVER_PICKS), planned);
