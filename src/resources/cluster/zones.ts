// `node_locations`. GKE gives the cluster's zones to every pool, whichever config declares it.
import {
  advising,
  asText,
  blocksOf,
  type Call,
  type Difference,
  equal,
  hasUnknown,
  isUnknown,
  itemsOf,
  keepLive,
  type Loss,
  loss,
  type Maybe,
  method,
  optional,
  pathsIn,
  type Site,
  setOf,
  type Work,
  when,
} from "../../core/declare/index.ts";
import { askAt } from "../../google/address.ts";
import { poolUpdate } from "../../google/calls.ts";
import { clusterUpdate } from "../../google/cluster-calls.ts";
import { isZone, lastSegment, locationKind, type Place, placeOf, zoneOf } from "../../google/place.ts";
import type { Cluster } from "../../google/types.ts";
import { POOL_RANKS } from "../../parts/node-config/roll.ts";
import { groupFieldsAt } from "../../parts/node-pool/context.ts";
import type { Pool } from "../../parts/node-pool/fields.ts";
import { clusterAddress } from "./identity.ts";
import { listedPool, pathOfPool, poolIdAt, type WithPools } from "./pools/listed.ts";
import { CLUSTER_RANKS } from "./ranks.ts";

type Zones = Maybe<readonly Maybe<string>[]>;
type Move = Difference<readonly Maybe<string>[], WithPools>;

const namesOf = (zones: Zones) => itemsOf(zones).map((zone) => lastSegment(asText(zone)));
const union = (...lists: string[][]) => [...new Set(lists.flat())];
const ownZone = (cluster: Place) => [zoneOf(cluster)].filter(isZone);
const withOwnZone = (zones: Zones, site: Site) => union(ownZone(placeOf(site)), namesOf(zones));

export const zonesField = optional(
  setOf({ ...locationKind, encode: lastSegment }),
  "The zones of its nodes, besides a zonal cluster's own. A change moves every pool.",
  {
    api: {
      read: ({ locations }: Cluster, { owner }: Site<Place>) => locations?.filter((zone) => zone !== zoneOf(owner)),
      write(body: Cluster, zones: string[], site: Site) {
        body.locations = withOwnZone(zones, site);
      },
    },
    tidy: (zones, { owner }: Site<Place>) =>
      Array.isArray(zones) && !isUnknown(owner.location)
        ? zones.filter((zone) => lastSegment(asText(zone)) !== zoneOf(owner))
        : zones,
    unset: keepLive(),
  },
);

/** State may not list the pools, or not yet all of them. */
function zonesInUse({ from, before }: Move): string[] {
  const answer = askAt<Cluster>(clusterAddress(placeOf(before)), before);
  const pools =
    answer.status === "found"
      ? (answer.body.nodePools ?? []).map(({ locations }) => locations ?? [])
      : blocksOf(before.owner.node_pool).map(({ node_locations }) => namesOf(node_locations));
  return union(namesOf(from), ...pools);
}

function lossesOf(move: Move): Loss[] {
  if (hasUnknown(move.to)) return [loss("zoneNodes", "", { certain: false })];
  const target = withOwnZone(move.to, move.after);
  return zonesInUse(move).flatMap((zone) => (target.includes(zone) ? [] : loss("zoneNodes", zone)));
}

const zonesOfPool = (name: string) => pathsIn<Pool>(pathOfPool(name))("node_locations");

const setZones = method(
  "update(desiredLocations)",
  "live",
  ({ address, have, want, after, declares, later }: Work<WithPools, Cluster>, moves: readonly Move[]) =>
    moves.flatMap((move): Call<unknown>[] => {
      const [held, target] = [withOwnZone(move.from, after), withOwnZone(move.to, after)];
      const pools = blocksOf(want.node_pool).flatMap(({ name, node_locations }) => {
        const now = listedPool(have, asText(name));
        return now
          ? { name: asText(name), zones: node_locations, stays: equal(now.node_locations, node_locations) }
          : [];
      });
      const inline = pools.filter(({ name }) => declares(pathOfPool(name)));
      const pinned = inline.filter(({ name }) => declares(zonesOfPool(name)));
      const strayed = pinned.flatMap(({ zones }) => target.filter((zone) => !namesOf(zones).includes(zone)));
      const losses = [...lossesOf(move), ...strayed.map((zone) => loss("zoneNodes", zone))];
      // One whose config moves it has a call of its own.
      const toRestore = pinned.filter(({ stays }) => stays);
      const effects = {
        rank: CLUSTER_RANKS.zones,
        losses,
        level: losses.length > 0 ? ("interrupt" as const) : undefined,
        overwrites: pinned.map(({ name }) => zonesOfPool(name)),
        unknownAfter: inline.flatMap(({ name }) => [
          ...groupFieldsAt(pathOfPool(name)),
          ...(declares(zonesOfPool(name)) ? [] : [zonesOfPool(name)]),
        ]),
      };
      // GKE takes no request that both adds and removes a zone, and new nodes should be there before old ones go.
      const both = union(held, target);
      const stages = both.length > held.length && both.length > target.length ? [both, target] : [target];
      const noEtag = later(() => undefined);
      return [
        ...stages.map((desiredLocations) => clusterUpdate(address, "desiredLocations", { desiredLocations }, effects)),
        ...toRestore.map(({ name, zones }) =>
          poolUpdate(
            `container/${poolIdAt(after, name)}`,
            "locations",
            noEtag,
            { locations: namesOf(zones) },
            {
              rank: POOL_RANKS.zones,
              paths: [zonesOfPool(name)],
            },
          ),
        ),
      ];
    }),
);

const REACH =
  "GKE gives these zones to every pool of the cluster, those of other resources too, and adds or deletes their nodes to match.";

const moveAll = advising<Work<WithPools, Cluster>, Move>(setZones, REACH);

export const zonesChanges = [
  when("no pool leaves a zone", (move: Move) => lossesOf(move).length === 0, moveAll),
  { ...moveAll, level: "interrupt" as const },
];
