import { stepToChild } from "../children.ts";
import type { Field, Fields } from "../declare/field.ts";
import type { BlocksKind, ListKind } from "../declare/kind.ts";
import { enterBoth, itemsOf, pair, type Sides, same, sameSequence, setsNothing } from "../equivalence.ts";
import { ifKnown, rootScope, type World } from "../scope.ts";
import {
  type Attributes,
  asList,
  asObject,
  at,
  distinct,
  equal,
  isEmpty,
  isNamed,
  isUnknown,
  SERVER_PICKS,
  type Value,
} from "../value.ts";
import { verdictOn } from "./propose.ts";

/** One value as it was when planned, as planned, and as it is now. */
interface Versions {
  prior: Value;
  planned: Value;
  live: Value;
}

/**
 * The live state with the planned edits made to it. What the plan did not change stays as it is now, down to the
 * entries of a collection, and an edit that the live state already satisfies is no edit.
 */
export function rebase(fields: Fields, versions: Record<keyof Versions, Attributes>, world: World): Attributes {
  // The live object fills the gaps in links, as the plan may have left its project or zone to the server.
  const place = Object.entries(versions.live).filter(([name]) => isUnknown(versions.planned[name]));
  const root = { ...versions.planned, ...Object.fromEntries(place) };
  return rebaseFields(fields, versions, { after: rootScope(world, root), before: rootScope(world, versions.live) });
}

const inside = ({ prior, planned, live }: Versions, name: string): Versions => ({
  prior: at(prior, name) ?? null,
  planned: at(planned, name) ?? null,
  live: at(live, name) ?? null,
});

function rebaseFields(fields: Fields, versions: Versions, sides: Sides): Attributes {
  const target: Attributes = {};
  for (const [name, field] of Object.entries(fields)) {
    const own = inside(versions, name);
    const neverSet = own.prior === null && typeof own.planned === "object" && isEmpty(own.planned);
    const untouched = (field.role === "output" && !field.via) || neverSet || equal(own.prior, own.planned);
    const inner = enterBoth(sides, name, versions.planned, versions.live, field);
    target[name] = untouched ? own.live : rebaseValue(field, own, inner);
  }
  return target;
}

function rebaseValue(field: Field, versions: Versions, sides: Sides): Value {
  const { kind, unset } = field;
  const { prior, planned, live } = versions;
  // Unless any value of the server's stands, it was asked to pick anew, and has done so once the old value is gone.
  if (isUnknown(planned)) return unset.policy === "keep" || isEmpty(prior) || !equal(prior, live) ? live : SERVER_PICKS;
  switch (kind.shape) {
    case "scalar":
      return ifKnown(() => verdictOn(kind, field, planned, live, sides) !== "different") ? live : planned;
    case "list":
      if (!kind.ordered) return rebaseEntries(kind, versions, sides);
      return sameSequence(kind, itemsOf(kind, planned), itemsOf(kind, live), sides) ? live : planned;
    case "map": {
      const target = new Map(Object.entries(asObject(live)));
      for (const key of Object.keys({ ...asObject(prior), ...asObject(planned) })) {
        const entry = inside(versions, key);
        if (entry.prior === entry.planned) continue;
        if (entry.planned === null) target.delete(key);
        else if (entry.live === null || !same(kind.item, entry.planned, entry.live, sides))
          target.set(key, entry.planned);
      }
      return equal(Object.fromEntries(target), live ?? {}) ? live : Object.fromEntries(target);
    }
    case "block": {
      if (planned === null) return setsNothing(kind, live, sides.before) ? live : null;
      if (live === null && kind.remake) return planned;
      const target = rebaseFields(kind.fields, versions, sides);
      return live === null && setsNothing(kind, target, sides.after, true) ? null : target;
    }
    case "blocks": {
      if (kind.children) return rebaseChildren(kind.fields, versions, sides);
      if (kind.key) return rebaseEntries(kind, versions, sides);
      const entries = asList(planned).map((entry, index) => {
        const held = at(live, index);
        const own = { prior: at(prior, index) ?? null, planned: entry, live: held ?? null };
        return held === undefined ? entry : rebaseFields(kind.fields, own, enterBoth(sides, index));
      });
      const others = unset.sharing ? asList(live).slice(Math.max(entries.length, asList(prior).length)) : [];
      return [...entries, ...others];
    }
  }
}

function rebaseChildren(fields: Fields, versions: Versions, sides: Sides): Value {
  const steps = distinct([versions.live, versions.planned].flatMap((list) => asList(list).map(stepToChild)));
  return steps.filter(isNamed).flatMap((step) => {
    const own = inside(versions, step);
    if (equal(own.prior, own.planned)) return own.live ?? [];
    if (own.planned === null || own.live === null) return own.planned ?? [];
    return rebaseFields(fields, own, enterBoth(sides, step));
  });
}

function rebaseEntries(kind: ListKind | BlocksKind, versions: Versions, sides: Sides): Value {
  const [prior, planned, live] = [asList(versions.prior), asList(versions.planned), asList(versions.live)];
  // The plan holds an entry that stays by its old key, so a selector in it asks for a new one.
  const plannedInPrior = pair(kind, planned, prior, sides, false);
  const dropped = prior.filter((_, index) => !plannedInPrior.includes(index));
  const droppedInLive = pair(kind, dropped, live, sides);
  const staying = [...live.keys()].filter((index) => !droppedInLive.includes(index));
  const plannedInLive = pair(
    kind,
    planned,
    staying.map((index) => live[index] ?? null),
    sides,
  ).map((found) => staying[found] ?? -1);

  const kept = live.flatMap((held, index): Value[] => {
    const position = plannedInLive.indexOf(index);
    if (position < 0) return droppedInLive.includes(index) ? [] : [held];
    if (kind.shape === "list") return [held];
    const entry = {
      prior: prior[plannedInPrior[position] ?? -1] ?? null,
      planned: planned[position] ?? null,
      live: held,
    };
    return [rebaseFields(kind.fields, entry, enterBoth(sides, position))];
  });
  const added = planned.filter(
    (entry, index) => plannedInLive[index] === -1 && !equal(entry, prior[plannedInPrior[index] ?? -1]),
  );
  return equal([...kept, ...added], live) ? versions.live : [...kept, ...added];
}
