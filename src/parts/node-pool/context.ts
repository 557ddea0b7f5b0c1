// What the parts of a pool are told of it.

import { type FieldPath, fieldsOf, mountOf, pathsIn, type Site, type State } from "../../core/declare/index.ts";
import type { PoolContext, PoolUpdate } from "../node-config/roll.ts";
import { type PoolName, poolAddressAt } from "./address.ts";
import type { PoolWork } from "./fields.ts";
import type { sizeFields } from "./size.ts";
import type { upkeepFields } from "./upkeep.ts";

type Facts = PoolName & State<typeof sizeFields & typeof upkeepFields>;

/** The path within the whole object of a field of the pool that stands at `pool`. */
export const within = (pool: readonly (string | number)[], field: FieldPath) =>
  [...pool, ...field] as unknown as FieldPath;

export const groupFieldsAt = (pool: FieldPath): FieldPath[] =>
  (["instance_group_urls", "managed_instance_group_urls"] as const).map((name) => pathsIn<Facts>(pool)(name));

export const contextOfPool = (site: Site<Facts>): PoolContext => ({
  address: () => poolAddressAt(site),
  nodesPerZone: site.owner.node_count,
  zones: site.owner.node_locations,
  groups: site.owner.instance_group_urls,
  pace: fieldsOf(site.owner.upgrade_settings),
  groupFields: groupFieldsAt(mountOf(site)),
});

export const updateOfPool = ({ before, after, later }: PoolWork): PoolUpdate => ({
  had: contextOfPool(before),
  gets: contextOfPool(after),
  site: after,
  etag: later(({ live }) => live.etag),
});
