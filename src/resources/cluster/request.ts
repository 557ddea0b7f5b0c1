import { asText } from "../../core/declare/index.ts";
import type { Cluster, NodePool } from "../../google/types.ts";
import type { ClusterState } from "./fields.ts";
import { DEFAULT_POOL, defaultPoolIn } from "./pools/listed.ts";
import { asPlaceholder, marked } from "./pools/removal.ts";

/** A create may describe the default pool or list pools, but not both. */
export function withFirstPools(request: Cluster, want: ClusterState): Cluster {
  const { nodePools = [], nodeConfig: config, initialNodeCount, ...settings } = request;
  if (want.remove_default_node_pool === true) {
    // GKE reports the count only if it is asked for this way, and hashicorp/google replaces a cluster that lacks it.
    if (initialNodeCount && nodePools.length === 0) return { ...request, nodeConfig: marked(config) };
    const staying = nodePools.filter(({ name }) => name !== DEFAULT_POOL);
    return {
      ...settings,
      nodePools: staying.length > 0 ? staying : [asPlaceholder(defaultPoolIn(request) ?? { config })],
    };
  }
  const version = asText(want.node_version) || undefined;
  // A default pool that is only described gets the control plane's version.
  const isOwn = (wanted: string) => wanted.split("-")[0] !== asText(want.min_master_version).split("-")[0];
  const hasOwnVersion = version && isOwn(version) && want.enable_autopilot !== true;
  if (nodePools.length === 0 && !hasOwnVersion) return request;
  const isDescribed = (config || initialNodeCount) && !defaultPoolIn(request);
  const described: NodePool[] = isDescribed ? [{ name: DEFAULT_POOL, config, initialNodeCount, version }] : [];
  return { ...settings, nodePools: [...described, ...nodePools] };
}
