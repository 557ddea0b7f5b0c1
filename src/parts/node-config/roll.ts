// What an update of a pool needs to know of that pool, wherever the pool is declared.
import {
  asText,
  type CallEffects,
  countOf,
  type FieldPath,
  fieldsOf,
  isEmpty,
  itemsOf,
  type Later,
  loss,
  type Maybe,
  parseDuration,
  RANK,
  type Site,
  type Work,
} from "../../core/declare/index.ts";
import { askAt } from "../../google/address.ts";
import { type Body, poolUpdate } from "../../google/calls.ts";
import { addressOfLink } from "../../google/kinds/link.ts";
import { lastSegment, placeOf } from "../../google/place.ts";
import type { InstanceGroupManager, NodePool, UpdateNodePool } from "../../google/types.ts";

/** The order of a pool's calls. What governs a roll goes before it, and a feature goes before what needs it. */
export const POOL_RANKS = {
  settings: RANK.running - 10,
  /** After autoscaling is switched on or off. */
  size: RANK.running + 10,
  zones: RANK.running + 20,
  dependantOff: RANK.stopped - 20,
  featureOff: RANK.stopped - 10,
  machine: RANK.stopped,
  feature: RANK.stopped + 10,
  dependant: RANK.stopped + 20,
} as const;

export interface Pace extends Record<"max_surge" | "max_unavailable", Maybe<number>> {
  strategy: Maybe<string>;
  blue_green_settings: Maybe<{
    node_pool_soak_duration: Maybe<string>;
    standard_rollout_policy: Maybe<{ batch_soak_duration: Maybe<string> }>;
    autoscaled_rollout_policy: Maybe<{ wait_for_drain_duration: Maybe<string> }>;
  }>;
}

export interface PoolContext {
  /** The pool's API address. */
  address: () => string;
  nodesPerZone: Maybe<number>;
  zones: Maybe<readonly Maybe<string>[]>;
  /** The links of its instance group managers. */
  groups: Maybe<readonly Maybe<string>[]>;
  pace: Pace;
  /** The outputs that list its groups, which change when GKE makes new ones. */
  groupFields: readonly FieldPath[];
}

/** The pool before and after an update, and its etag as just read. */
export interface PoolUpdate {
  had: PoolContext;
  gets: PoolContext;
  site: Site;
  etag: Later<string | null | undefined>;
}

export const updateOf = ({
  before,
  after,
  later,
}: Pick<Work<unknown, unknown, PoolContext, Pick<NodePool, "etag">>, "later"> &
  Record<"before" | "after", Site<unknown, PoolContext>>): PoolUpdate => ({
  had: before.context(),
  gets: after.context(),
  site: after,
  etag: later(({ parent }) => parent.etag),
});

export const isBlueGreen = ({ strategy }: Pace): boolean => asText(strategy).toUpperCase() === "BLUE_GREEN";

/** What a plan calls an update: the request's key, or "machine" for the keys that share a request. */
type Subject = keyof UpdateNodePool | "machine";

export const isSurge = ({ strategy }: Pace): boolean => ["", "SURGE"].includes(asText(strategy).toUpperCase());

export const autoscaledPolicyOf = (pace: Pace) => fieldsOf(pace.blue_green_settings).autoscaled_rollout_policy;

const USUAL_SOAK_MS = 3_600_000;

/** The longest that a blue-green roll is told to wait: before it drains, after each batch of nodes, and at its end. */
function soakMsOf({ pace, nodesPerZone, zones }: PoolContext): number {
  if (!isBlueGreen(pace)) return 0;
  const { node_pool_soak_duration: atEnd, standard_rollout_policy: policy } = fieldsOf(pace.blue_green_settings);
  const batches = Math.max(Number(nodesPerZone) * itemsOf(zones).length || 1, 1);
  const afterBatch = parseDuration(asText(fieldsOf(policy).batch_soak_duration)) ?? 0;
  const atStart = parseDuration(asText(fieldsOf(autoscaledPolicyOf(pace)).wait_for_drain_duration)) ?? 0;
  return atStart + (parseDuration(asText(atEnd)) ?? USUAL_SOAK_MS) + batches * afterBatch;
}

export const liveUpdate = <B = never>(
  { gets, etag }: PoolUpdate,
  what: Subject,
  body: Body<B, UpdateNodePool>,
  effects?: CallEffects,
) => poolUpdate<B>(gets.address(), what, etag, body, effects);

/** Empty for a pool resource, which the title of its warning names. A cluster's may cover several pools. */
export const inlineName = (address: string, site: Site): string =>
  "cluster" in placeOf(site) ? "" : lastSegment(address);

/** An update that re-creates every node. */
export function rollingUpdate<B = never>(
  update: PoolUpdate,
  what: Subject,
  body: Body<B, UpdateNodePool>,
  effects?: CallEffects,
) {
  const { pace, groupFields } = update.gets;
  const name = inlineName(update.gets.address(), update.site);
  return liveUpdate<B>(update, what, body, {
    rank: POOL_RANKS.feature,
    ...effects,
    losses: [loss("pods")],
    ownLimit: { extraMs: soakMsOf(update.gets) },
    notes: [
      `Each update that re-creates nodes rolls through ${sizeOf(update)}${name && ` of the pool "${name}"`}, ${paceOf(pace)}.`,
    ],
    unknownAfter: [...(effects?.unknownAfter ?? []), ...(isBlueGreen(pace) ? groupFields : [])],
  });
}

/** Resizing goes first, so a roll meets the new size. Otherwise the groups tell it, as zones may differ. */
function sizeOf({ had, gets: { nodesPerZone, zones }, site }: PoolUpdate): string {
  if (typeof nodesPerZone !== "number" || !Array.isArray(zones)) return "all nodes";
  const even = zones.length < 2 || nodesPerZone !== had.nodesPerZone || zones.length !== itemsOf(had.zones).length;
  return countOf((even ? undefined : nodesOf(had.groups, site)) ?? nodesPerZone * zones.length, "node");
}

/** The nodes that a pool has in all its zones, if its groups can be read. */
export function nodesOf(links: PoolContext["groups"], site: Site): number | undefined {
  const groups = itemsOf(links).map((url) => askAt<InstanceGroupManager>(addressOfLink(asText(url)), site));
  const sizes = groups.flatMap((group) => (group.status === "found" ? Number(group.body.targetSize ?? 0) : []));
  return sizes.length > 0 && sizes.length === groups.length ? sizes.reduce((sum, size) => sum + size) : undefined;
}

function paceOf(pace: Pace): string {
  if (isBlueGreen(pace)) return "under the BLUE_GREEN strategy, although GKE uses surge for most kinds of change";
  if (!isSurge(pace)) return `under the ${asText(pace.strategy)} strategy`;
  return typeof pace.max_surge === "number" && typeof pace.max_unavailable === "number"
    ? `with max_surge = ${pace.max_surge} and max_unavailable = ${pace.max_unavailable}`
    : "under the pool's upgrade settings";
}

/** A feature goes off before the machine type changes, and on after it. */
export const rankOfSwitch = (
  to: Maybe<{ enabled: Maybe<boolean> }>,
  [off, on]: readonly [number, number] = [POOL_RANKS.featureOff, POOL_RANKS.feature],
) => (isEmpty(fieldsOf(to).enabled) ? off : on);
