import { amend } from "../../core/codec.ts";
import { countOf, loss } from "../../core/cost/loss.ts";
import { type Call, type Method, method, RANK, type Work } from "../../core/declare/method.ts";
import type { Scope } from "../../core/scope.ts";
import { asList, asText, at, isEmpty, type Json, type JsonObject, type Path, textAt } from "../../core/value.ts";
import { addressOfLink } from "../../google/kinds/link.ts";

/** The order of a pool's calls. What governs a roll goes before it, and a feature goes before what needs it. */
export const RANKS = {
  settings: RANK.running - 10,
  /** After autoscaling is switched off. */
  size: RANK.running + 10,
  zones: RANK.running + 20,
  dependantOff: RANK.stopped - 20,
  featureOff: RANK.stopped - 10,
  machine: RANK.stopped,
  feature: RANK.stopped + 10,
  dependant: RANK.stopped + 20,
} as const;

export const GROUP_URLS: Path[] = [["instance_group_urls"], ["managed_instance_group_urls"]];

/** A custom method of the pool. */
export const action = ({ address }: Work, name: string, body: Json, rest?: Partial<Call>): Call => ({
  name,
  verb: "POST",
  address: `${address}:${name}`,
  body,
  ...rest,
});

/** `nodePools.update` leaves alone what the body leaves out. The etag guards a body that has waited for its turn. */
export const updateCall = ({ address, live }: Work, what: string, body: JsonObject, rest?: Partial<Call>): Call => ({
  name: `update(${what})`,
  verb: "PUT",
  address,
  body: { ...body, etag: live.etag },
  ...rest,
});

export const isBlueGreen = (pool: Work["want"]): boolean =>
  textAt(pool, "upgrade_settings", "strategy").toUpperCase() === "BLUE_GREEN";

/** An update that re-creates every node. */
export function rollCall(work: Work, what: string, body: JsonObject, rest?: Partial<Call>): Call {
  return updateCall(work, what, body, {
    rank: RANKS.feature,
    ...rest,
    losses: [loss("pods")],
    notes: [`Each update that re-creates nodes rolls through ${sizeOf(work)}, ${paceOf(work)}.`],
    unsettles: [...(rest?.unsettles ?? []), ...(isBlueGreen(work.want) ? GROUP_URLS : [])],
  });
}

/** Resizing goes first, so a roll meets the new size. Otherwise the groups tell it, as zones may differ. */
function sizeOf({ have, want, scope }: Work): string {
  const [perZone, zones] = [want.node_count, want.node_locations];
  if (typeof perZone !== "number" || !Array.isArray(zones)) return "all nodes";
  if (zones.length < 2 || perZone !== have.node_count || zones.length !== asList(have.node_locations).length) {
    return countOf(perZone * zones.length, "node");
  }
  return countOf(nodesOf({ ...scope, root: have }) ?? perZone * zones.length, "node");
}

/** The nodes that a pool has in all its zones, if its groups can be read. */
export function nodesOf({ root: pool, world }: Scope): number | undefined {
  const groups = asList(pool.instance_group_urls).map((url) => world.ask(addressOfLink(asText(url))));
  const sizes = groups.flatMap((group) => (group.status === "found" ? Number(group.body.targetSize ?? 0) : []));
  return sizes.length > 0 && sizes.length === groups.length ? sizes.reduce((sum, size) => sum + size) : undefined;
}

function paceOf({ want }: Work): string {
  if (isBlueGreen(want)) return "under the BLUE_GREEN strategy, although GKE uses surge for most kinds of change";
  const [surge, unavailable] = ["max_surge", "max_unavailable"].map((name) => at(want, "upgrade_settings", name));
  return typeof surge === "number" && typeof unavailable === "number"
    ? `with max_surge = ${surge} and max_unavailable = ${unavailable}`
    : "under the pool's upgrade settings";
}

/** A live update of a collection in the node config. It is sent whole, in a wrapper, so that an empty one clears it. */
export const rewriting = (key: string, wrap: (wanted: Json | undefined) => Json): Method =>
  method(`update(${key})`, "live", (work) => [updateCall(work, key, { [key]: wrap(at(work.request, "config", key)) })]);

/** A roll that sets one key of the request. By default, to what the node config is to hold under that key. */
export const rolling = (key: string, value = (work: Work) => at(work.request, "config", key)): Method =>
  method(`update(${key})`, "restart", (work) => [rollCall(work, key, { [key]: value(work) })]);

/** The request replaces the whole object, so what Steady does not model is sent back as it is. */
export const amending = (key: string): Method =>
  rolling(key, ({ live, current, request }) =>
    amend(at(live, "config", key), at(current, "config", key), at(request, "config", key)),
  );

/** A feature goes off before the machine type changes, and on after it. */
export function switching(key: string, [off, on]: [number, number] = [RANKS.featureOff, RANKS.feature]): Method {
  return method(`update(${key})`, "restart", (work, [change]) => {
    const wanted = at(work.request, "config", key) ?? at(work.request, key) ?? { enabled: false };
    return [rollCall(work, key, { [key]: wanted }, { rank: isEmpty(at(change?.to, "enabled")) ? off : on })];
  });
}
