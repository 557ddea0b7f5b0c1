// Pairs a delete with the create of what seems to be the same object, as when a `moved` block was forgotten.
import { locatingFields } from "../core/import-id.ts";
import { asText, at, hasUnknown, isEmpty, isObject, type Value } from "../core/value.ts";
import { lastSegment } from "../google/place.ts";
import { declarationOf } from "../provider/incumbent/cost.ts";
import type { PlannedChange } from "./change.ts";

/** A provider may fill these in only when it creates the object. */
export const PLACES = ["project", "zone", "region", "location"];

/** Each set of arguments costs one pass over a type's deletes. */
const MOST_SETS = 32;

/** For the two changes of each pair, the other's address. Where several could be meant, there is no pair. */
export function renamesAmong(changes: readonly PlannedChange[]): Map<PlannedChange, string> {
  const kindOf = ({ providerName, type }: PlannedChange) => `${providerName} ${type}`;
  const deleted = changes.filter(({ action, deposed }) => action === "delete" && !deposed);
  const created = changes.filter(({ action, drift }) => action === "create" && !drift);
  const createdByKind = groupBy(created, kindOf);
  const pairs = [...groupBy(deleted, kindOf)].flatMap(([kind, olds]) => {
    const sets = groupBy(createdByKind.get(kind) ?? [], (change) => JSON.stringify(tellingArguments(change)));
    return [...sets.values()].slice(0, MOST_SETS).flatMap((news) => pairsOf(olds, news));
  });
  const unique = [...groupBy(pairs, ([old]) => old.address).values()].filter((claims) => claims.length === 1).flat();
  return new Map(unique.flatMap(([old, next]) => [[old, next.address] as const, [next, old.address] as const]));
}

/** All of `news` are told by the same arguments. */
function pairsOf(olds: PlannedChange[], news: PlannedChange[]): [PlannedChange, PlannedChange][] {
  const names = news[0] && tellingArguments(news[0]);
  if (!names) return [];
  const keyOf = ({ before, after, preview }: PlannedChange) =>
    names.length === 0
      ? (preview?.likeness ?? "")
      : JSON.stringify(names.map((name) => plain(at(after ?? before, name))));
  const candidates = groupBy(olds, keyOf);
  return news.flatMap((next) => {
    const [old, another] = candidates.get(keyOf(next)) ?? [];
    return old && !another ? [[old, next]] : [];
  });
}

/** Empty if its likeness tells it, and null if nothing does. */
function tellingArguments({ type, after, preview }: PlannedChange): string[] | null {
  if (preview?.likeness) return [];
  const isGiven = (name: string) => !isEmpty(at(after, name)) && !hasUnknown(at(after, name));
  const resource = declarationOf(type);
  if (resource) {
    const locating = locatingFields(resource);
    return locating.every((name) => isGiven(name) || PLACES.includes(name)) ? locating.filter(isGiven) : null;
  }
  // Nothing says which arguments name an object of another type, so all of its texts and maps must agree.
  const names = Object.keys(after ?? {}).filter((name) => {
    const value = at(after, name);
    return isGiven(name) && (typeof value === "string" || isObject(value));
  });
  return names.length > 0 ? names.sort() : null;
}

/** State holds a link where a config may give the name alone. */
const plain = (value: Value | undefined) =>
  /^(https:\/\/\w+\.googleapis\.com|projects|zones|regions)\//.test(asText(value)) ? lastSegment(asText(value)) : value;

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key) ?? [];
    group.push(item);
    groups.set(key, group);
  }
  return groups;
}
