// Drift alone never destroys. A plan sees only the refreshed state, so each read remembers the values that it overwrote
// in fields that can force a replacement. If the config fits such a value, no edit asks for the replacement.

import { stepToChild } from "../children.ts";
import { withoutUnknowns } from "../codec.ts";
import type { Obstacle } from "../cost/cost.ts";
import { type Fields, fieldEntries } from "../declare/field.ts";
import type { Change } from "../declare/method.ts";
import type { Overwritten } from "../memory.ts";
import type { World } from "../scope.ts";
import {
  type Attributes,
  asList,
  asObject,
  at,
  distinct,
  equal,
  hasUnknown,
  isEmpty,
  isObject,
  overlap,
  type Path,
  put,
  type Value,
} from "../value.ts";
import { proposeOnBaseline } from "./baseline.ts";
import { changesBetween } from "./changes.ts";
import { replacingAmong } from "./remake.ts";

/** The oldest and the latest ones. A config may have been edited to match any of them. */
const MOST_REMEMBERED = 20;

/** What is remembered once `now` has replaced `was`. */
export function rememberDrift(fields: Fields, was: Attributes, now: Attributes, earlier: Overwritten[] = []) {
  const all = equal(was, now) ? earlier : distinct([...earlier, ...overwrittenIn(fields, was, now, [])]);
  const kept = all.filter((_, index) => index < MOST_REMEMBERED / 2 || index >= all.length - MOST_REMEMBERED / 2);
  return kept.length > 0 ? kept : undefined;
}

function overwrittenIn(fields: Fields, was: Attributes, now: Attributes, parent: Path): Overwritten[] {
  return fieldEntries(fields).flatMap(([name, { kind, via, role, sensitive }]): Overwritten[] => {
    const [old = null, held = null] = [was[name], now[name]];
    if (role === "output" || sensitive || equal(old, held) || (isEmpty(old) && isEmpty(held))) return [];
    const path = [...parent, name];
    const descends = !via || via.some(({ effect }) => effect === "descend");
    if (descends && kind.shape === "block" && isObject(old)) {
      return overwrittenIn(kind.fields, old, asObject(held), path);
    }
    if (kind.shape === "blocks" && kind.children) {
      return asList(old).flatMap((entry, index) => {
        const step = stepToChild(entry, index);
        const found = at(held, step);
        return isObject(found) ? overwrittenIn(kind.fields, asObject(entry), found, [...path, step]) : [];
      });
    }
    if (descends && kind.shape === "blocks" && asList(old).length === asList(held).length) {
      return asList(old).flatMap((entry, index) =>
        overwrittenIn(kind.fields, asObject(entry), asObject(at(held, index)), [...path, index]),
      );
    }
    const mayReplace = !via || via.some(({ effect }) => effect === "replace");
    return mayReplace && !hasUnknown(old) ? [{ path, value: withoutUnknowns(old) }] : [];
  });
}

/** An obstacle for each cause of a replacement, if drift explains them all. */
export function driftBehind(
  fields: Fields,
  prior: Attributes,
  config: Attributes,
  replacing: readonly Change[],
  world: World,
): Obstacle[] {
  const quiet = { ...world, report() {} };
  const isCausedBy = ({ path }: Change, { path: drifted, value }: Overwritten) => {
    if (!overlap(path, drifted)) return false;
    const before = put(prior, drifted, value);
    const changes = changesBetween(fields, before, proposeOnBaseline(fields, config, before, quiet).planned, quiet);
    return !replacingAmong(changes).some((change) => overlap(change.path, path));
  };
  const isDrift = (change: Change) => world.memory.ownership?.drift?.some((record) => isCausedBy(change, record));
  return replacing.every(isDrift) ? replacing.map(({ path, from }) => ({ kind: "drift", path, now: show(from) })) : [];
}

const show = (value: Value) =>
  typeof value === "object" && value !== null ? "what it has now" : JSON.stringify(value);
