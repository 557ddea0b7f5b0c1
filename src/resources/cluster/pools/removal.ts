// `remove_default_node_pool`. GKE makes no cluster without a pool, so Steady asks for one and then deletes it.
import {
  asText,
  bool,
  type Difference,
  defer,
  fieldsOf,
  type Maybe,
  method,
  optional,
  record,
  recordOf,
  requireKnown,
  type Site,
  UNSEEN,
  when,
} from "../../../core/declare/index.ts";
import type { NodePool } from "../../../google/types.ts";
import { deletePool } from "./calls.ts";
import {
  askForPool,
  type ClusterWithGroups,
  DEFAULT_POOL,
  defaultPoolIn,
  hasDefaultPool,
  listedPool,
  type Switches,
  type WithPools,
} from "./listed.ts";

/** A pool resource may be called default-pool too. This key of its metadata tells ours from that one. */
const MARK = "steady-placeholder";

export const marked = (config: NodePool["config"]) => ({
  ...config,
  metadata: { ...config?.metadata, [MARK]: "true" },
});

/** The pool as the config describes it, since a policy may refuse the default account or an unencrypted disk. */
export const asPlaceholder = ({ autoscaling: _, ...pool }: NodePool): NodePool => ({
  ...pool,
  name: DEFAULT_POOL,
  initialNodeCount: 0,
  config: marked(pool.config),
});

const isPlaceholder = (pool: NodePool | undefined) => pool?.config?.metadata?.[MARK] !== undefined;

/** While the pool of an interrupted create is there, the switch reads as off, and so the next plan deletes that pool. */
function readSwitch(cluster: ClusterWithGroups, { owner }: Site<Switches & { operation: Maybe<string> }>) {
  const pool = defaultPoolIn(cluster);
  const isLeft = isPlaceholder(pool) || (pool !== undefined && asText(owner.operation) !== "");
  return owner.remove_default_node_pool === true && isLeft ? false : UNSEEN;
}

export const removalField = optional(
  bool,
  "Delete the pool `default-pool`. What describes it is then used only at creation. Without `initial_node_count` it starts no node.",
  { api: { read: readSwitch } },
);

type Sides<S> = Record<"before" | "after", Site<S>>;

const isUnrecorded = ({ before }: Sides<Switches>) =>
  before.world.memory.ownership?.imported === true && before.owner.remove_default_node_pool == null;

function hasPlaceholder(site: Site<Switches>): boolean {
  const answer = askForPool(site, DEFAULT_POOL);
  return answer.status === "found" && isPlaceholder(answer.body);
}

/** Whether the change deletes the default pool, if there is one. After an import it may be another resource's. */
export const dropsDefaultPool = (sides: Sides<Switches>): boolean =>
  sides.before.owner.remove_default_node_pool !== true &&
  requireKnown(sides.after.owner.remove_default_node_pool) === true &&
  (!isUnrecorded(sides) || hasPlaceholder(sides.before));

type Switch = Difference<boolean, WithPools & { initial_node_count: Maybe<number> }>;

const deletes = (change: Switch) => dropsDefaultPool(change) && hasDefaultPool(change.before);

function isLeftOver(change: Switch): boolean {
  const { before } = change;
  const pool = listedPool(before.owner, DEFAULT_POOL);
  const isMarked = pool ? MARK in recordOf(fieldsOf(pool.node_config).metadata) : hasPlaceholder(before);
  return deletes(change) && isMarked;
}

const isEmptyLeftOver = (change: Switch) =>
  isLeftOver(change) &&
  !listedPool(change.before.owner, DEFAULT_POOL)?.node_count &&
  !change.before.owner.initial_node_count;

const deletion = (isEmpty: boolean) =>
  method("nodePools.delete", isEmpty ? "live" : "replace", ({ before }: { before: Site<WithPools> }) => [
    deletePool(before, DEFAULT_POOL, listedPool(before.owner, DEFAULT_POOL), isEmpty ? { losses: [] } : {}),
  ]);

export const removalChanges = [
  when("it is switched on, and the empty pool of an interrupted create is left", isEmptyLeftOver, {
    ...deletion(true),
    followsCreate: true,
  }),
  when("that pool is left, and has nodes", isLeftOver, { ...deletion(false), followsCreate: true }),
  when(
    "the cluster was imported, and state has not recorded it",
    (change: Switch) => isUnrecorded(change) && !deletes(change),
    defer,
  ),
  when("it is switched off, or there is no default pool", (change: Switch) => !deletes(change), record),
  deletion(false),
];
