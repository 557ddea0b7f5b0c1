import {
  block,
  bool,
  countingZero,
  defaultTo,
  integer,
  keepLive,
  listOf,
  type Maybe,
  oneOf,
  optional,
  output,
  type Site,
  setOf,
} from "../../core/declare/index.ts";
import { selfLink } from "../../google/kinds/link.ts";
import { lastSegment, locationKind } from "../../google/place.ts";
import type { container, InstanceGroupManager, NodePool } from "../../google/types.ts";

/** A pool as it is read: with its instance group managers, which alone know its size, unless those are not read. */
export type PoolWithGroups = NodePool & { $groups?: (InstanceGroupManager & { $url: string })[] };

/** The average over the pool's groups. While GKE works on the pool their sizes are in flux, so the last count stands. */
function readNodeCount(
  { $groups, status, initialNodeCount }: PoolWithGroups,
  { owner }: Site<{ node_count: Maybe<number> }>,
): number {
  const isInFlux = status === "RECONCILING" || status === "PROVISIONING";
  if ((isInFlux || !$groups) && typeof owner.node_count === "number") return owner.node_count;
  if (!$groups) return initialNodeCount ?? 0;
  return Math.floor($groups.reduce((sum, { targetSize }) => sum + Number(targetSize ?? 0), 0) / ($groups.length || 1));
}

/** A manager's instance group has the manager's name, so the links are known without a read. */
const groupsOf = ({ $groups, instanceGroupUrls }: PoolWithGroups) =>
  $groups ??
  (instanceGroupUrls ?? []).map(($url) => ({
    $url,
    instanceGroup: $url.replace("/instanceGroupManagers/", "/instanceGroups/"),
  }));

const limit = (doc: string, kind = integer()) => optional(kind, doc, { unset: defaultTo(0) });
const groupLinks = (doc: string, key: "$url" | "instanceGroup") =>
  output(listOf(selfLink, { ordered: true }), doc, {
    api: { read: (pool: PoolWithGroups) => groupsOf(pool).map((group) => group[key] ?? "") },
  });

export const sizeFields = {
  autoscaling: optional(
    block({
      min_node_count: limit("The fewest nodes in each zone."),
      // Even a block of zeros switches the autoscaler on.
      max_node_count: limit("The most nodes in each zone.", countingZero(integer())),
      total_min_node_count: limit("The fewest nodes in all zones together."),
      total_max_node_count: limit("The most nodes in all zones together."),
      location_policy: optional(oneOf("BALANCED", "ANY"), "How new nodes are spread over zones.", {
        unset: keepLive(),
      }),
    }),
    "Hands the pool's size to the cluster autoscaler.",
    {
      api: {
        read: ({ autoscaling }: NodePool) => (autoscaling?.enabled ? autoscaling : null),
        write(body: NodePool, limits: container.Schema$NodePoolAutoscaling) {
          body.autoscaling = { enabled: true, ...limits };
        },
      },
    },
  ),
  initial_node_count: optional(integer(), "The nodes in each zone at creation.", { unset: keepLive() }),
  node_count: optional(
    countingZero(integer()),
    "The nodes in each zone. Under autoscaling, only the size at creation.",
    {
      api: {
        read: readNodeCount,
        write(body: NodePool, count: number) {
          body.initialNodeCount ??= count;
        },
      },
      unset: keepLive(),
    },
  ),
  ignore_node_count_changes: optional(
    bool,
    "Do not read the pool's size, which saves a request for each zone. `node_count` then keeps its last value.",
    { api: {} },
  ),
  node_locations: optional(
    setOf({ ...locationKind, encode: lastSegment }),
    "The zones of its nodes. Default: the cluster's.",
    {
      api: "locations",
      unset: keepLive(),
    },
  ),
  instance_group_urls: groupLinks("The links of its instance group managers.", "$url"),
  managed_instance_group_urls: groupLinks("The links of its instance groups.", "instanceGroup"),
};
