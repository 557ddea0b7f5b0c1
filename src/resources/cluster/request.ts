import { asText } from "../../core/declare/index.ts";
import type { Cluster, NodePool } from "../../google/types.ts";
import type { ClusterState } from "./fields.ts";
import { DEFAULT_POOL, defaultPoolIn } from "./pools/listed.ts";
import { asPlaceholder } from "./pools/removal.ts";

/** A create may describe the default pool or list pools, but not both. */
export function withFirstPools(request: Cluster, want: ClusterState): Cluster {
  const { nodePools = [], nodeConfig: config, initialNodeCount, ...settings } = request;
  const removes = want.remove_default_node_pool === true;
  const version = asText(want.node_version) || undefined;
  // A default pool that is only described gets the control plane's version.
  const isOwn = (wanted: string) => wanted.split("-")[0] !== asText(want.min_master_version).split("-")[0];
  const hasOwnVersion = version && isOwn(version) && want.enable_autopilot !== true;
  if (nodePools.length === 0 && !removes && !hasOwnVersion) return request;
  if (removes) {
    const staying = nodePools.filter(({ name }) => name !== DEFAULT_POOL);
    return {
      ...settings,
      nodePools: staying.length > 0 ? staying : [asPlaceholder(defaultPoolIn(request) ?? { config })],
    };
  }
  const isDescribed = (config || initialNodeCount) && !defaultPoolIn(request);
  const described: NodePool[] = isDescribed ? [{ name: DEFAULT_POOL, config, initialNodeCount, version }] : [];
  return { ...settings, nodePools: [...described, ...nodePools] };
}
