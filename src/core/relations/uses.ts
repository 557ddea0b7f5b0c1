import type { Resource } from "../declare/resource.ts";
import { locatingFields } from "../import-id.ts";
import { ifKnown, rootScope, type World } from "../scope.ts";
import { type Attributes, asList, asObject, at, filterKeys, hasUnknown } from "../value.ts";
import type { Use } from "./relation.ts";

export const keysOf = (uses: readonly Use[]): string[] => uses.map(({ key }) => key);

/** Two exclusive uses clash only if this is the same. */
export function claimOf({ key, within }: Pick<Use, "key" | "within">): string {
  const place = within && ifKnown(within);
  return place ? `${key} ${place}` : key;
}

export const usesOf = (resource: Resource, value: Attributes, world: World): Use[] =>
  resource.relations?.uses(rootScope(world, value)) ?? [];

/** What a config asks for. It may leave its project and zone out, so `placed` supplies them. */
export function usesInConfig(resource: Resource, config: Attributes, placed: Attributes, world: World): Use[] {
  if (!resource.relations) return [];
  const place = locatingFields(resource);
  return usesOf(resource, { ...config, ...filterKeys(placed, (name) => place.includes(name)) }, world);
}

/** The uses that are entries of the resource's links. */
export const linksAmong = ({ relations }: Resource, uses: readonly Use[]): Use[] =>
  uses.filter(({ path: [field] }) => field === relations?.links?.field);

export const hasUnknownLink = ({ relations }: Resource, config: Attributes): boolean =>
  relations?.links !== undefined && hasUnknown(config[relations.links.field], "config");

/** The state as it is once these links are gone. */
export function withoutLinks(resource: Resource, state: Attributes, keys: readonly string[], world: World): Attributes {
  const links = resource.relations?.links;
  if (!links || keys.length === 0) return state;
  const gone = linksAmong(resource, usesOf(resource, state, world))
    .filter(({ key }) => keys.includes(key))
    .map(({ path: [, index] }) => index);
  return { ...state, [links.field]: asList(state[links.field]).filter((_, index) => !gone.includes(index)) };
}

/** The config, with what each link that is made again takes over from the old one. */
export function withKeptSettings(
  resource: Resource,
  config: Attributes,
  prior: Attributes,
  keys: readonly string[],
  world: World,
): Attributes {
  const links = resource.relations?.links;
  const entries = links && config[links.field];
  if (!links || !Array.isArray(entries)) return config;
  const held = linksAmong(resource, usesOf(resource, prior, world));
  const wanted = linksAmong(resource, usesInConfig(resource, config, prior, world));
  const filled = entries.map((entry, index) => {
    const key = wanted.find(({ path }) => path[1] === index)?.key;
    const old = held.find((use) => use.key === key && keys.includes(key));
    if (!old) return entry;
    const kept = links.kept.map((name) => [name, at(entry, name) || at(prior, ...old.path.slice(0, 2), name)]);
    return { ...asObject(entry), ...Object.fromEntries(kept) };
  });
  return { ...config, [links.field]: filled };
}

/** The keys of what `prior` uses and `planned` does not. */
export function droppedBy(resource: Resource, prior: Attributes, planned: Attributes | null, world: World): string[] {
  const kept = planned ? keysOf(usesOf(resource, planned, world)) : [];
  return keysOf(usesOf(resource, prior, world)).filter((key) => !kept.includes(key));
}
