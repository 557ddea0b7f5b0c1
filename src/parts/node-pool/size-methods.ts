import {
  amend,
  asText,
  atCreation,
  countOf,
  type Difference,
  hasUnknown,
  ignore,
  itemsOf,
  loss,
  type Maybe,
  method,
  record,
  requireKnown,
  SERVER_PICKS,
  type Site,
  when,
} from "../../core/declare/index.ts";
import { poolCall } from "../../google/calls.ts";
import { placeOf } from "../../google/place.ts";
import { inlineName, liveUpdate, nodesOf, POOL_RANKS } from "../node-config/roll.ts";
import { poolAddressAt } from "./address.ts";
import { groupFieldsAt, updateOfPool } from "./context.ts";
import type { Pool, PoolChanges, PoolWork } from "./fields.ts";

type Resize = Difference<number, Pool>;
type Move = Difference<readonly Maybe<string>[]>;

const setAutoscaling = method("setAutoscaling", "live", ({ after, later }: PoolWork) => [
  poolCall(poolAddressAt(after), "setAutoscaling", {
    body: later(({ live, current, request }) => ({
      autoscaling: request.autoscaling
        ? amend(live.autoscaling, current.autoscaling, request.autoscaling)
        : { enabled: false },
    })),
    rewrites: true,
  }),
]);

/** A pool may say so, or the cluster that holds it. */
const ignoresSize = (object: object) =>
  "ignore_node_count_changes" in object && object.ignore_node_count_changes === true;

/** The nodes in each zone. State that ignores the size may be far from it, so then the groups are asked. */
function sizeBefore({ from, before, after }: Resize): number | undefined {
  const isStale = [before, after].some((site) => ignoresSize(site.owner) || ignoresSize(placeOf(site)));
  if (!isStale) return typeof from === "number" ? from : undefined;
  const groups = before.owner.instance_group_urls;
  const nodes = nodesOf(groups, before);
  return nodes === undefined ? undefined : Math.floor(nodes / itemsOf(groups).length);
}

const poolGrows = (change: Resize) => typeof change.to === "number" && change.to >= (sizeBefore(change) ?? Infinity);

function noteOn(site: Site<Pool>, fate: string): string[] {
  const name = inlineName(poolAddressAt(site), site);
  return name ? [`The pool "${name}" ${fate}.`] : [];
}

const setSize = method("setSize", "live", ({ after }: PoolWork, changes: readonly Resize[]) =>
  changes.map((change) => {
    const [from, to] = [sizeBefore(change), change.to];
    const count = typeof from === "number" && typeof to === "number" ? from - to : undefined;
    const losses = poolGrows(change) ? [] : [loss("someNodes", "", { count, certain: count !== undefined })];
    return poolCall(poolAddressAt(after), "setSize", {
      body: { nodeCount: Number(to) },
      rank: POOL_RANKS.size,
      losses,
      notes: losses.length > 0 ? noteOn(after, "shrinks") : [],
    });
  }),
);

const isAutoscaled = ({ after }: Resize) => requireKnown(after.owner.autoscaling) != null;

const zonesLeft = ({ from, to }: Move) => itemsOf(from).filter((zone) => !itemsOf(to).includes(zone));

// GKE applies other fields of the same request only to the new nodes, so this goes alone.
const setZones = method("update(locations)", "live", (work: PoolWork, changes: readonly Move[]) =>
  changes.map((change) =>
    liveUpdate(
      updateOfPool(work),
      "locations",
      work.later(({ request }) => ({ locations: request.locations })),
      {
        rank: POOL_RANKS.zones,
        unknownAfter: groupFieldsAt(work.after.path),
        notes: zonesLeft(change).length > 0 ? noteOn(work.after, "changes its zones") : [],
        losses: hasUnknown(change.to)
          ? [loss("zoneNodes", "", { certain: false })]
          : zonesLeft(change).map((zone) => loss("zoneNodes", asText(zone))),
      },
    ),
  ),
);

export const sizeChanges: PoolChanges<
  "autoscaling" | "initial_node_count" | "node_count" | "ignore_node_count_changes" | "node_locations"
> = {
  autoscaling: setAutoscaling,
  initial_node_count: atCreation,
  node_count: [
    when("the pool is autoscaled", isAutoscaled, ignore),
    when("it grows", poolGrows, setSize),
    { ...setSize, level: "interrupt" },
  ],
  ignore_node_count_changes: record,
  node_locations: [
    when("zones are only added", (change: Move) => !hasUnknown(change.to) && zonesLeft(change).length === 0, setZones),
    { ...setZones, level: "interrupt" },
  ],
};

/** The autoscaler may have grown the pool far beyond the size that its config starts it at. */
export function adviseOnSize(
  old: Site<Pool>,
  config: Pick<Pool, "initial_node_count" | "node_count" | "node_locations">,
): string[] {
  const perZone =
    [config.initial_node_count, config.node_count].find((count) => count != null && count !== SERVER_PICKS) ?? 0;
  const zones = itemsOf(config.node_locations).length || itemsOf(old.owner.node_locations).length;
  const now = nodesOf(old.owner.instance_group_urls, old);
  if (typeof perZone !== "number" || now === undefined || perZone * zones >= now) return [];
  return [`It has ${countOf(now, "node")} now, and the new pool starts with ${perZone * zones}.`];
}
