import { stepToChild } from "../children.ts";
import type { Children } from "../declare/children.ts";
import { countsZero, type Field, type Fields, fieldEntries } from "../declare/field.ts";
import { byField, type Change, defer, type FieldDifference, type Method, record, replace } from "../declare/method.ts";
import { enterBoth, type Sides, setsNothing } from "../equivalence.ts";
import { exceeds } from "../level.ts";
import { ifKnown, rootScope, type World } from "../scope.ts";
import {
  type Attributes,
  asList,
  asObject,
  at,
  distinct,
  equal,
  type FieldPath,
  isEmpty,
  isNamed,
  isObject,
  isUnknown,
  type Path,
  SERVER_PICKS,
  showPath,
  textAt,
  type Value,
} from "../value.ts";

/**
 * The differences between two states, each with the method that it takes. Equivalence was settled when `want`
 * was made, so values are compared exactly. The fields in `forced` count as changed even if they are equal.
 */
export function changesBetween(
  fields: Fields,
  have: Attributes,
  want: Attributes,
  world: World,
  forced: readonly string[] = [],
): Change[] {
  return changesIn(fields, have, want, { before: rootScope(world, have), after: rootScope(world, want) }, forced);
}

function changesIn(fields: Fields, have: Value, want: Value, parent: Sides, forced: readonly string[]): Change[] {
  const [held, wanted] = [asObject(have), asObject(want)];
  const changes: Change[] = [];
  for (const [name, field] of fieldEntries(fields)) {
    if (field.writeOnly || (field.role === "output" && !field.via)) continue;
    const from = held[name] ?? null;
    const to = isUnknown(want) ? want : (wanted[name] ?? null);
    const isResent = forced.length > 0 && isForced(forced, [...parent.after.path, name]);
    if (!differs(field, from, to) && !isResent) continue;
    const sides = enterBoth(parent, name, want, have, field);
    changes.push(...changesOfField({ path: sides.after.path, field, from, to, ...sides }, isResent, forced));
  }
  return changes;
}

function changesOfField(difference: FieldDifference, isResent: boolean, forced: readonly string[]): Change[] {
  const { field, from, to, before, after } = difference;
  const sides = { before, after };
  const { kind } = field;
  if (kind.shape === "blocks" && kind.children && !isUnknown(to)) {
    return changesOfChildren(difference, kind.fields, kind.children, forced);
  }
  const stored = [{ ...difference, method: after.world.memory.ownership?.declared ? record : defer }];
  if (from === null && addsOnlyDefaults(field, from, to, sides)) return stored;
  const atEnd = changesAtEnd(difference);
  const method = atEnd.length > 0 ? byField : methodFor(difference);
  if (method.effect === "ignore") return [{ ...difference, method: record, isIgnored: true }];
  if (method.effect !== "descend") {
    return !isResent && addsOnlyDefaults(field, from, to, sides) ? stored : [{ ...difference, method }];
  }
  if (kind.shape === "block") {
    const inside = changesIn(kind.fields, from, to, sides, forced);
    return kind.remake ? changesOfChild(difference, inside, kind.remake) : inside;
  }
  if (kind.shape !== "blocks") throw new Error(`${showPath(difference.path)} declares no method`);
  const staying = asList(to).slice(0, asList(from).length);
  return [
    ...staying.flatMap((entry, index) =>
      changesIn(kind.fields, asList(from)[index] ?? null, entry, enterBoth(sides, index), forced),
    ),
    ...atEnd,
  ];
}

/**
 * Whether all that is new, at any depth, is blocks that set nothing. They need no call. After an import or a move from
 * another provider they are no reason for an update either.
 */
function addsOnlyDefaults({ kind }: Field, from: Value, to: Value, sides: Sides): boolean {
  const holdsIn = (fields: Fields, held: Value, wanted: Value, parent: Sides) =>
    isObject(wanted) &&
    fieldEntries(fields).every(([name, field]) => {
      const [old = null, next = null] = [asObject(held)[name], wanted[name]];
      return (
        !differs(field, old, next) || addsOnlyDefaults(field, old, next, enterBoth(parent, name, wanted, held, field))
      );
    });
  if (kind.shape === "blocks") {
    const [held, wanted] = [asList(from), asList(to)];
    return (
      !isUnknown(to) &&
      held.length === wanted.length &&
      wanted.every((entry, index) => holdsIn(kind.fields, held[index] ?? null, entry, enterBoth(sides, index)))
    );
  }
  if (kind.shape !== "block" || !isObject(to)) return false;
  if (from !== null) return holdsIn(kind.fields, from, to, sides);
  // A child is something, whatever it sets.
  if (kind.remake) return false;
  return ifKnown(() => setsNothing(kind, to, sides.after, true)) === true;
}

/** A change for each entry that comes or goes at the end of a list, if its kind has a method for them all. */
function changesAtEnd(difference: FieldDifference): Change[] {
  const { field, from, to } = difference;
  const { kind } = field;
  if (kind.shape !== "blocks" || !kind.atEnd || isUnknown(to)) return [];
  const { atEnd: method, fields } = kind;
  const [held, wanted] = [asList(from), asList(to)];
  const indexes = [...(held.length > wanted.length ? held : wanted).keys()].slice(Math.min(held.length, wanted.length));
  // The last entry goes first, so that no other moves to a new position.
  if (held.length > wanted.length) indexes.reverse();
  const changes = indexes.map((index): Change => ({ ...differenceAt(difference, fields, index), method }));
  return changes.every((change) => ifKnown(() => method.when?.holds(change) ?? true)) ? changes : [];
}

/** One entry of a list as a whole. Its method works on the entry, as those of its fields do. */
function differenceAt(list: FieldDifference, fields: Fields, step: string | number): FieldDifference {
  const [from = null, to = null] = [at(list.from, step), at(list.to, step)];
  const { before, after } = enterBoth(enterBoth(list, step), "", to, from, Object.values(fields)[0]);
  const path = after.mount as FieldPath;
  const field: Field = { ...list.field, kind: { shape: "block", fields } };
  return { path, field, from, to, before: { ...before, path }, after: { ...after, path } };
}

function changesOfChildren(list: FieldDifference, fields: Fields, children: Children, forced: readonly string[]) {
  const [held, wanted] = [asList(list.from), asList(list.to)];
  const [had, gets] = [held.map(stepToChild), wanted.map(stepToChild)];
  const changes = distinct([...gets, ...had]).flatMap((step): Change[] => {
    // A position stands for a new child whose name is not known.
    const difference = differenceAt(isNamed(step) ? list : { ...list, from: null }, fields, step);
    const { from, to, path } = difference;
    if (ifKnown(() => children.isPassing(textAt(to ?? from, "name"), list.after))) return [];
    if (from === null || to === null) return [{ ...difference, method: to ? children.add : children.remove }];
    const inside = changesIn(fields, from, to, enterBoth(list, step), forced);
    const isBroken = forced.includes(showPath(path)) && children.isBroken(difference);
    return changesOfChild(difference, inside, children.remake, isBroken);
  });
  const staying = gets.filter((step) => had.includes(step));
  if (
    changes.length > 0 ||
    equal(
      staying,
      had.filter((step) => gets.includes(step)),
    )
  )
    return changes;
  return [{ ...list, method: defer }];
}

/** What would replace a child is one change of the whole child. */
function changesOfChild(child: FieldDifference, inside: Change[], remake: Method, isBroken = false): Change[] {
  // The plan of a remake leaves values to the server, and a remake that failed marks its causes as unfinished.
  const parts = inside.filter(
    ({ method, from, to }) => to !== SERVER_PICKS && !(method.effect === "replace" && equal(from, to)),
  );
  const isRemade = isBroken || parts.some(({ method }) => method.effect === "replace");
  return isRemade ? [{ ...child, method: remake, parts }] : parts;
}

function isForced(forced: readonly string[], path: Path): boolean {
  const shown = showPath(path);
  return forced.some((field) => field === shown || field.startsWith(`${shown}.`) || field.startsWith(`${shown}[`));
}

function differs(field: Field, from: Value, to: Value): boolean {
  if (isEmpty(from) && (to === SERVER_PICKS || (isEmpty(to) && !countsZero(field)))) return false;
  return !equal(from, to);
}

function methodFor(difference: FieldDifference): Method {
  const { field, from, to } = difference;
  const applies = ({ effect, when }: Method) => {
    if (effect === "descend" && field.kind.shape === "blocks") {
      if (isUnknown(to) || asList(from).length !== asList(to).length) return false;
    }
    return when === undefined || ifKnown(() => when.holds(difference)) === true;
  };
  const methods: readonly Method[] = field.via ?? [byField];
  const chosen = methods.find(applies);
  if (chosen) return chosen;
  // An unknown value left every condition open, so it gets the worst that it could need.
  const possible = methods.filter(({ effect }) => effect === "call" || effect === "replace");
  return possible.reduce((worst, next) => (exceeds(next.level, worst.level) ? next : worst), possible[0] ?? replace);
}
