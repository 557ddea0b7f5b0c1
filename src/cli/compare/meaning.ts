// Whether the two values of a field mean the same. That Steady plans no change does not say so: it may leave a real
// difference to others.
import type { Field, Fields } from "../../core/declare/field.ts";
import { fieldsAlong } from "../../core/declare/field.ts";
import type { AnyScalar, BlocksKind, Kind, ListKind } from "../../core/declare/kind.ts";
import { InputError } from "../../core/diagnostic.ts";
import { compare, enterBoth, isSelector, itemsOf, pair, type Sides, sameSequence } from "../../core/equivalence.ts";
import { ifKnown, rootScope } from "../../core/scope.ts";
import { asList, asObject, at, equal, isEmpty, isUnknown, type Path, type Value } from "../../core/value.ts";
import { declarationOf } from "../../provider/incumbent/cost.ts";
import { offlineWorld } from "../../provider/offline.ts";
import { differs, toCore, toCorePath } from "../../provider/plan-values.ts";
import type { Fate } from "./sides.ts";

export type Meaning = "same" | "different" | "unsure";

const together = (parts: Meaning[]): Meaning =>
  parts.includes("different") ? "different" : parts.includes("unsure") ? "unsure" : "same";

const mayBeLeft = (field: Field | undefined): boolean =>
  field?.unset.policy === "share" ||
  field?.unset.policy === "keep" ||
  field?.unset.basis !== undefined ||
  field?.via?.some(({ effect }) => effect === "ignore") === true;

export function meaningAt({ type, before, after }: Fate, path: Path): Meaning {
  const fields = declarationOf(type)?.fields;
  if (!fields || fieldsAlong(fields, path).includes(undefined)) return "unsure";
  const [from, to] = [toCore(fields, before), toCore(fields, after)];
  const place = ["project", "region", "zone", "location"].map((name) => [name, from[name] ?? null]);
  const world = offlineWorld(new Map(), Object.fromEntries(place));
  // A replacement does not know yet where it will be, and a short name is read against that.
  const known = Object.entries(to).filter(([, value]) => !isUnknown(value));
  const sides = { before: rootScope(world, from), after: rootScope(world, { ...from, ...Object.fromEntries(known) }) };
  try {
    const meaning = ifKnown(() => ofBlock(fields, from, to, sides, toCorePath(fields, path))) ?? "unsure";
    if (world.unanswered.length > 0) return "unsure";
    // Elsewhere Steady has a reason that the two values do not show, such as a script that moved to another field.
    return meaning === "different" && !fieldsAlong(fields, path).some(mayBeLeft) ? "unsure" : meaning;
  } catch (cause) {
    if (cause instanceof InputError) return "unsure";
    throw cause;
  }
}

/** With a path, only what lies there counts. */
function ofBlock(fields: Fields, from: Value, to: Value, sides: Sides, [only, ...rest]: Path): Meaning {
  const parts = Object.entries(fields)
    .filter(([name, { role }]) => (only === undefined ? role !== "output" : name === only))
    .map(([name, field]) => {
      const inner = enterBoth(sides, name, to, from, field);
      return ofValue(field.kind, at(from, name) ?? null, at(to, name) ?? null, inner, rest);
    });
  return together(parts);
}

function ofValue(kind: Kind, from: Value, to: Value, sides: Sides, path: Path): Meaning {
  if (isUnknown(to)) return "unsure";
  if (equal(from, to)) return "same";
  switch (kind.shape) {
    case "scalar":
      return ofScalar(kind, from, to, sides);
    case "list":
      return ofList(kind, from, to, sides);
    case "block":
      // A block may say something by being there, as an empty access_config does.
      if (path.length === 0 && (from === null || to === null) && !differs(from, to)) return "unsure";
      return ofBlock(kind.fields, from, to, sides, path);
    case "blocks":
      return ofBlocks(kind, asList(from), asList(to), sides, path);
    case "map": {
      const keys = path.length > 0 ? path.slice(0, 1) : Object.keys({ ...asObject(from), ...asObject(to) });
      const ofEntry = (held: Value | undefined, wanted: Value | undefined) =>
        held == null || wanted == null ? "different" : ofValue(kind.item, held, wanted, sides, []);
      return together(keys.map((key) => ofEntry(at(from, key), at(to, key))));
    }
  }
}

function ofScalar(kind: AnyScalar, from: Value, to: Value, sides: Sides): Meaning {
  const verdict = compare(kind, to, from, sides);
  if (verdict === "same") return isEmpty(from) && isEmpty(to) && kind.zeroCounts ? "unsure" : "same";
  return verdict === "unchecked" || isSelector(kind, to) ? "unsure" : "different";
}

function ofList(kind: ListKind, from: Value, to: Value, sides: Sides): Meaning {
  const [held, wanted] = [itemsOf(kind, from), itemsOf(kind, to)];
  if (kind.ordered) return sameSequence(kind, wanted, held, sides) ? "same" : "different";
  const places = pair(kind, wanted, held, sides);
  return held.length === wanted.length && !places.includes(-1) ? "same" : "different";
}

function ofBlocks(kind: BlocksKind, held: Value[], wanted: Value[], sides: Sides, [index, ...rest]: Path): Meaning {
  if (held.length !== wanted.length) return "different";
  const places = pair(kind, wanted, held, sides);
  const ofEntry = (entry: Value, position: number): Meaning => {
    const place = places[position] ?? -1;
    if (place < 0) return "different";
    const meaning = ofBlock(kind.fields, held[place] ?? null, entry, enterBoth(sides, position), rest);
    // The incumbent fills an entry that has moved from the one that was in its position.
    return meaning === "different" && place !== position ? "unsure" : meaning;
  };
  return together(
    wanted.flatMap((entry, position) => ((index ?? position) === position ? ofEntry(entry, position) : [])),
  );
}
