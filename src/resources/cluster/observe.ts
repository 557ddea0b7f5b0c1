import { type Reader, warning } from "../../core/declare/index.ts";
import { present } from "../../google/address.ts";
import { troubleOf } from "../../google/api/container-status.ts";
import { labelOf } from "../../google/place.ts";
import type { Cluster } from "../../google/types.ts";
import { readGroups } from "../../parts/node-pool/groups.ts";
import type { ClusterState } from "./fields.ts";
import { clusterAddress } from "./identity.ts";
import { type ClusterWithGroups, listedPool } from "./pools/listed.ts";

/** One read shows the cluster and all its pools. Only their sizes take more. */
export async function observeCluster(value: ClusterState, reader: Reader): Promise<ClusterWithGroups | undefined> {
  const cluster = present<Cluster>(await reader.get(clusterAddress(value)));
  if (!cluster) return undefined;
  warnOfTrouble(cluster, labelOf(value), reader);
  // Compute Engine does not show the groups of Autopilot.
  const isUncounted =
    cluster.autopilot?.enabled || value.skip_node_pool_refresh === true || value.ignore_node_count_changes === true;
  const counted = (isUncounted ? [] : (cluster.nodePools ?? [])).filter(
    ({ name }) => listedPool(value, name ?? "")?.ignore_node_count_changes !== true,
  );
  const groups = await Promise.all(counted.map(async (pool) => [pool.name, await readGroups(pool, reader)]));
  return { ...cluster, $groups: Object.fromEntries(groups) };
}

function warnOfTrouble(cluster: Cluster, label: string, reader: Reader): void {
  const advice = "If it does not recover, have it replaced.";
  const trouble = troubleOf(cluster, ["ERROR", "DEGRADED"]);
  if (trouble) {
    reader.warn(
      warning(`Cluster ${label} is not healthy`, cluster.status === "ERROR" ? `${trouble}\n${advice}` : trouble),
    );
    return;
  }
  for (const pool of cluster.nodePools ?? []) {
    const detail = troubleOf(pool);
    if (detail) reader.warn(warning(`The pool "${pool.name}" of cluster ${label} is not healthy`, detail));
  }
}
