// The arguments of a cluster that describe its pool `default-pool`.
import {
  advising,
  asText,
  type Call,
  causesOfRemake,
  type Difference,
  fieldsOf,
  ignore,
  integer,
  isUnknown,
  keepLive,
  type Maybe,
  method,
  mountChild,
  named,
  optional,
  pathsIn,
  requireKnown,
  type Site,
  type StateOf,
  UNSEEN,
  type Work,
  wasDeclared,
  when,
} from "../../../core/declare/index.ts";
import type { Cluster } from "../../../google/types.ts";
import { imageLeftToGke } from "../../../parts/node-config/image-methods.ts";
import { nodeConfigOnPool } from "../../../parts/node-config/methods.ts";
import { nodeConfig } from "../../../parts/node-config/node-config.ts";
import { type PoolContext, rollingUpdate } from "../../../parts/node-config/roll.ts";
import { versionChangesBy, versionKind } from "../../../parts/node-pool/version.ts";
import { CLUSTER_RANKS } from "../ranks.ts";
import { createPool, deletePool } from "./calls.ts";
import {
  type ClusterWithGroups,
  DEFAULT_POOL,
  defaultPoolIn,
  hasDefaultPool,
  listedPool,
  pathOfPool,
  poolIdAt,
  type WithPools,
} from "./listed.ts";

type NodeConfigState = StateOf<typeof nodeConfig>;

interface Described extends WithPools {
  readonly id: Maybe<string>;
  readonly initial_node_count: Maybe<number>;
  readonly node_config: Maybe<NodeConfigState>;
  readonly node_version: Maybe<string>;
}

type Edit<V = unknown> = Difference<V, Described>;
type PoolWork = Work<Described, Cluster>;

const field = pathsIn<Described>();

function contextOf(site: Site<WithPools>): PoolContext {
  const pool = fieldsOf(listedPool(site.owner, DEFAULT_POOL));
  return {
    address: () => `container/${poolIdAt(site, DEFAULT_POOL)}`,
    nodesPerZone: pool.node_count,
    zones: pool.node_locations,
    groups: pool.instance_group_urls,
    pace: fieldsOf(pool.upgrade_settings),
    groupFields: [],
  };
}

const hasNoneByDesign = ({ remove_default_node_pool, enable_autopilot }: WithPools) =>
  requireKnown(remove_default_node_pool) === true || enable_autopilot === true;

const isInline = ({ after }: Edit) => wasDeclared(after, pathOfPool(DEFAULT_POOL));

const createOnly = when(
  "remove_default_node_pool or Autopilot is on, or a node_pool block describes the default pool",
  (edit: Edit) => hasNoneByDesign(edit.after.owner) || isInline(edit),
  { ...ignore, name: "no change; used only at creation" },
);

/** A null says that the pool was there, and has gone. A node_pool block of its name then makes it again. */
const isToBeMade = ({ from, after }: Edit) => from === null && !listedPool(after.owner, DEFAULT_POOL);

const withoutPool = when(
  "the cluster has no default pool",
  (edit: Edit) => !hasDefaultPool(edit.before) && !isToBeMade(edit),
  advising(
    ignore,
    `It describes the pool "${DEFAULT_POOL}", which the cluster does not have. Remove it from the config.`,
  ),
);

/** State keeps the count that the cluster was created with, and after an import it may have none. */
function startingSize({ want, written }: PoolWork): number | undefined {
  const configured = written(field("initial_node_count"));
  if (isUnknown(configured)) return undefined;
  return Number(configured ?? want.initial_node_count) || 0;
}

function makePool(work: PoolWork, rank: number): Call<unknown> {
  const { address, want, later, declares } = work;
  const version = declares(field("node_version")) ? asText(want.node_version) : undefined;
  const initialNodeCount = startingSize(work);
  const body = later(({ request }) => ({
    nodePool: { name: DEFAULT_POOL, config: request.nodeConfig, initialNodeCount, version },
  }));
  return createPool(address, body, { rank });
}

const add = method("nodePools.create", "live", (work: PoolWork, _: readonly Edit[]) => [
  makePool(work, CLUSTER_RANKS.newPools),
]);

const remake = method(
  "nodePools.delete, then nodePools.create",
  "replace",
  (work: PoolWork, edits: readonly Edit[]) => {
    const { have, before } = work;
    // A plan that is only read back, as by `steady explain`, does not show the configured count.
    const size =
      (work.written(field("initial_node_count")) === undefined ? undefined : startingSize(work)) ?? "as many";
    const notes = [
      `The pool "${DEFAULT_POOL}" is deleted and then created again, with ${size} in each ` +
        "zone as its initial_node_count. The cluster and its other pools stay.",
    ];
    const effects = { renews: field("node_config"), causes: edits.flatMap(causesOfRemake), notes };
    return [
      deletePool(before, DEFAULT_POOL, listedPool(have, DEFAULT_POOL), effects),
      makePool(work, CLUSTER_RANKS.oldPools),
    ];
  },
);

/** Without a default pool it shows the first pool's, as hashicorp/google does. That is never compared. */
function readNodeConfig(cluster: ClusterWithGroups, { owner, world }: Site<Described>) {
  const first = cluster.nodePools?.[0]?.config;
  if (owner.remove_default_node_pool === true || cluster.autopilot?.enabled) {
    const isAsPlanned = isUnknown(owner.id) && owner.node_config != null && !isUnknown(owner.node_config);
    return first && !isAsPlanned ? first : UNSEEN;
  }
  const pool = defaultPoolIn(cluster);
  if (pool) return pool.config ?? {};
  const wasThere =
    owner.skip_node_pool_refresh === true ? world.memory.ownership?.declared : listedPool(owner, DEFAULT_POOL);
  return wasThere || owner.node_config === null ? null : (first ?? UNSEEN);
}

export const defaultPoolFields = {
  initial_node_count: optional(integer(), "The default pool's nodes in each zone at creation.", {
    api: { read: ({ initialNodeCount }: Cluster) => initialNodeCount ?? UNSEEN, write: "initialNodeCount" },
    unset: keepLive({ computed: false }),
  }),
  node_config: optional(
    mountChild(nodeConfig, {
      via: nodeConfigOnPool,
      context: contextOf,
      first: [createOnly, withoutPool, when("the default pool has gone", isToBeMade, add)],
      remake,
    }),
    "What the nodes of the default pool are made of.",
    {
      api: { read: readNodeConfig, write: "nodeConfig", source: ["nodePools", named(DEFAULT_POOL), "config"] },
      unset: keepLive(),
    },
  ),
  node_version: optional(versionKind, "The default pool's Kubernetes version. Default: the control plane's.", {
    api: {
      read: (cluster: Cluster) => defaultPoolIn(cluster)?.version ?? cluster.currentNodeVersion ?? UNSEEN,
    },
    unset: keepLive(),
  }),
};

const upgrade = method("update(nodeVersion)", "restart", ({ before, after, want, later, declares }: PoolWork) => {
  const etag = later(({ live }) => defaultPoolIn(live)?.etag);
  const update = { had: contextOf(before), gets: contextOf(after), site: after, etag };
  const unknownAfter = imageLeftToGke((name) => field("node_config", "node_image_config", 0, name), declares);
  return [rollingUpdate(update, "nodeVersion", { nodeVersion: asText(want.node_version) }, { unknownAfter })];
});

export const nodeVersionChanges = [
  createOnly,
  {
    ...withoutPool,
    when: { says: "the cluster has no default pool", holds: ({ before }: Edit) => !hasDefaultPool(before) },
  },
  ...versionChangesBy(({ owner }: Site<Described>) => listedPool(owner, DEFAULT_POOL)?.management, upgrade),
];
