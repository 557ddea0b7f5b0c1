/** The pools that GKE makes by itself, on Autopilot or by node auto-provisioning. */
import { digest } from "../../compute/store.ts";
import type { World } from "../../world.ts";
import { MAX_NODES_PER_ZONE } from "../pool-settings.ts";
import { createPool } from "../pools.ts";
import type { Pool } from "../shapes.ts";
import { overlay } from "./fields.ts";
import type { Cluster } from "./shapes.ts";
import { needCluster } from "./store.ts";

/** As recorded. */
const AUTOPILOT_POOL: Pool = {
  maxPodsConstraint: { maxPodsPerNode: "32" },
  config: {
    reservationAffinity: { consumeReservationType: "NO_RESERVATION" },
    shieldedInstanceConfig: { enableSecureBoot: true, enableIntegrityMonitoring: true },
  },
};

export const isProvisioned = (cluster: Cluster, pool: Pool) =>
  Boolean(cluster.autopilot?.enabled || pool.autoscaling?.autoprovisioned);

/** A pool as the cluster's defaults for provisioning describe it now. */
export function provisionedPool({ autopilot, autoscaling = {}, nodePoolAutoConfig = {} }: Cluster, fields: Pool): Pool {
  const { management, upgradeSettings, insecureKubeletReadonlyPortEnabled, ...config } =
    autoscaling.autoprovisioningNodePoolDefaults ?? {};
  const { networkTags, nodeKubeletConfig, ...shared } = nodePoolAutoConfig;
  const pool: Pool = {
    management,
    upgradeSettings,
    locations: autoscaling.autoprovisioningLocations,
    autoscaling: { enabled: true, maxNodeCount: MAX_NODES_PER_ZONE, autoprovisioned: !autopilot?.enabled || undefined },
    config: {
      ...config,
      ...shared,
      tags: networkTags?.tags,
      kubeletConfig: overlay(nodeKubeletConfig, { insecureKubeletReadonlyPortEnabled }),
    },
  };
  return JSON.parse(JSON.stringify(overlay(overlay(pool, autopilot?.enabled ? AUTOPILOT_POOL : {}), fields)));
}

/** Returns the new pool's path. */
export function provisionPool(world: World, path: string, fields: Pool): string {
  const cluster = needCluster(world, path);
  if (!cluster.autopilot?.enabled && !cluster.autoscaling?.enableNodeAutoprovisioning) {
    throw new Error(`The cluster "${cluster.name}" has neither Autopilot nor node auto-provisioning.`);
  }
  const pool = provisionedPool(
    cluster,
    overlay<Pool>({ initialNodeCount: 1, config: { machineType: "e2-standard-2" } }, fields),
  );
  const hash = digest([path, world.next("provisioned")]).toString("hex", 0, 4);
  const made = `${path}/nodePools/${pool.name ?? `nap-${pool.config?.machineType}-${hash}`}`;
  createPool(world, made, pool, "RUNNING");
  return made;
}
