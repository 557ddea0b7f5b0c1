import type { Cluster, NodePool } from "../../google/types.ts";
import type { ClusterState } from "./fields.ts";
import { DEFAULT_POOL, defaultPoolIn } from "./pools/listed.ts";
import { asPlaceholder } from "./pools/removal.ts";

/** A create may describe the default pool or list pools, but not both. */
export function withFirstPools(request: Cluster, want: ClusterState): Cluster {
  const { nodePools = [], nodeConfig: config, initialNodeCount, ...settings } = request;
  const removes = want.remove_default_node_pool === true;
  if (nodePools.length === 0 && !removes) return request;
  if (removes) {
    const staying = nodePools.filter(({ name }) => name !== DEFAULT_POOL);
    return {
      ...settings,
      nodePools: staying.length > 0 ? staying : [asPlaceholder(defaultPoolIn(request) ?? { config })],
    };
  }
  const isDescribed = (config || initialNodeCount) && !defaultPoolIn(request);
  const described: NodePool[] = isDescribed ? [{ name: DEFAULT_POOL, config, initialNodeCount }] : [];
  return { ...settings, nodePools: [...described, ...nodePools] };
}
