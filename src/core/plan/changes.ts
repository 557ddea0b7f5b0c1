import { countsZero, type Field, type Fields } from "../declare/field.ts";
import { byField, type Change, type FieldDifference, type Method, record, replace } from "../declare/method.ts";
import { enterBoth, type Sides } from "../equivalence.ts";
import { exceeds } from "../level.ts";
import { ifKnown, rootScope, type World } from "../scope.ts";
import {
  type Attributes,
  asList,
  asObject,
  equal,
  isEmpty,
  isUnknown,
  type Path,
  SERVER_PICKS,
  showPath,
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
  return Object.entries(fields).flatMap(([name, field]) => {
    if (field.role === "output" && !field.via) return [];
    const from = asObject(have)[name] ?? null;
    const to = isUnknown(want) ? want : (asObject(want)[name] ?? null);
    if (!differs(field, from, to) && !isForced(forced, [...parent.after.path, name])) return [];

    const sides = enterBoth(parent, name, want, have, field);
    const difference = { path: sides.after.path, field, from, to, ...sides };
    const method = methodFor(difference);
    const { kind } = field;
    if (method.effect === "ignore") return [{ ...difference, method: record, isIgnored: true }];
    if (method.effect !== "descend") return [{ ...difference, method }];
    if (kind.shape === "block") return changesIn(kind.fields, from, to, sides, forced);
    if (kind.shape !== "blocks") throw new Error(`${showPath(difference.path)} declares no method`);
    return asList(to).flatMap((entry, index) =>
      changesIn(kind.fields, asList(from)[index] ?? null, entry, enterBoth(sides, index), forced),
    );
  });
}

function isForced(forced: readonly string[], path: Path): boolean {
  if (forced.length === 0) return false;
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
