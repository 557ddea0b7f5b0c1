// What a cluster's state says of its pools.
import { blocksOf, itemsOf, type Maybe, named, pathsIn, type Site } from "../../../core/declare/index.ts";
import { askAt } from "../../../google/address.ts";
import { placeOf } from "../../../google/place.ts";
import type { Cluster, NodePool } from "../../../google/types.ts";
import { nodesOf } from "../../../parts/node-config/roll.ts";
import { poolIdIn } from "../../../parts/node-pool/address.ts";
import type { Pool } from "../../../parts/node-pool/fields.ts";
import type { PoolWithGroups } from "../../../parts/node-pool/size.ts";

export const DEFAULT_POOL = "default-pool";

/** A cluster as it is read: with the instance group managers of those pools whose size is read, by pool name. */
export type ClusterWithGroups = Cluster & { $groups?: Record<string, PoolWithGroups["$groups"]> };

export interface Switches {
  readonly remove_default_node_pool: Maybe<boolean>;
  readonly skip_node_pool_refresh: Maybe<boolean>;
  readonly enable_autopilot?: Maybe<boolean>;
}

export interface WithPools extends Switches {
  readonly node_pool: Maybe<readonly Maybe<Pool>[]>;
}

export const pathOfPool = (name: string) =>
  pathsIn<Record<string, unknown>>(pathsIn<WithPools>()("node_pool"))(named(name));

export const listedPool = ({ node_pool }: Pick<WithPools, "node_pool">, name: string): Pool | undefined =>
  blocksOf(node_pool).find((pool) => pool.name === name);

export const poolIdAt = (site: Site, name: string): string => poolIdIn(placeOf(site), { name });

export const askForPool = (site: Site, name: string) => askAt<NodePool>(`container/${poolIdAt(site, name)}`, site);

export const defaultPoolIn = ({ nodePools }: Cluster) => nodePools?.find(({ name }) => name === DEFAULT_POOL);

/** State may not list it: it was told not to, or the last update made the pool. */
export function hasDefaultPool(site: Site<WithPools>): boolean {
  if (listedPool(site.owner, DEFAULT_POOL)) return true;
  const { status } = askForPool(site, DEFAULT_POOL);
  return status === "found" || (status === "forbidden" && site.owner.skip_node_pool_refresh === true);
}

/** The nodes in all its zones. */
export function sizeOf({ instance_group_urls, node_count, node_locations }: Pool, site: Site): number | undefined {
  const stored = typeof node_count === "number" ? node_count * itemsOf(node_locations).length : undefined;
  return nodesOf(instance_group_urls, site) ?? stored;
}
