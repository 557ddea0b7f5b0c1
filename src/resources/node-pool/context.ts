// What the parts of a pool are told of it.

import { fieldsOf, pathsIn, type Site, type State } from "../../core/declare/index.ts";
import type { PoolContext, PoolUpdate } from "../../parts/node-config/roll.ts";
import type { sizeFields } from "../../parts/node-pool/size.ts";
import type { upkeepFields } from "../../parts/node-pool/upkeep.ts";
import type { PoolWork } from "./fields.ts";
import { type PoolName, poolId } from "./identity.ts";

type Facts = PoolName & State<typeof sizeFields & typeof upkeepFields>;

const factField = pathsIn<Facts>();
export const GROUP_FIELDS = [factField("instance_group_urls"), factField("managed_instance_group_urls")];

export const poolAddress = (pool: PoolName): string => `container/${poolId(pool)}`;

export const contextOfPool = ({ owner }: Site<Facts>): PoolContext => ({
  address: () => poolAddress(owner),
  nodesPerZone: owner.node_count,
  zones: owner.node_locations,
  groups: owner.instance_group_urls,
  pace: fieldsOf(owner.upgrade_settings),
  groupFields: GROUP_FIELDS,
});

export const updateOfPool = ({ before, after, later }: PoolWork): PoolUpdate => ({
  had: contextOfPool(before),
  gets: contextOfPool(after),
  site: after,
  etag: later(({ live }) => live.etag),
});
