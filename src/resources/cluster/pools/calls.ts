import { type CallEffects, type Later, loss, type Site } from "../../../core/declare/index.ts";
import { deleteCall, poolCreate } from "../../../google/calls.ts";
import type { NodePool } from "../../../google/types.ts";
import type { Pool } from "../../../parts/node-pool/fields.ts";
import { CLUSTER_RANKS } from "../ranks.ts";
import { poolIdAt, sizeOf } from "./listed.ts";

const ownLimit = { extraMs: 0 };

export const createPool = (cluster: string, body: Later<{ nodePool: NodePool }>, effects?: CallEffects) => ({
  ...poolCreate(`${cluster}/nodePools`, "create", {
    body,
    ownLimit,
    level: "live",
    rank: CLUSTER_RANKS.newPools,
    ...effects,
  }),
  name: "nodePools.create",
});

/** `pool` is what state shows of it, if anything. */
export function deletePool(site: Site, name: string, pool: Pool | undefined, effects: CallEffects = {}) {
  const id = poolIdAt(site, name);
  const lost = loss("pool", name, { count: pool && sizeOf(pool, site), id });
  return {
    ...deleteCall(`container/${id}`, [lost]),
    name: "nodePools.delete",
    ownLimit,
    rank: CLUSTER_RANKS.oldPools,
    ...effects,
  };
}
