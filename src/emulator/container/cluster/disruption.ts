/** What a change to a cluster does to its control plane, its nodes and its clients. */
import type { World } from "../../world.ts";
import { countNodes } from "../groups.ts";
import type { Impact } from "../operations.ts";
import { isZone, locationIn } from "../paths.ts";
import type { Pool } from "../shapes.ts";
import { cutsOffClients } from "./access.ts";
import { differsAt } from "./fields.ts";
import { isProvisioned } from "./provisioning.ts";
import type { Cluster } from "./shapes.ts";
import { needCluster, poolsOf } from "./store.ts";

const words = (text: string) => text.trim().split(/\s+/);

/** Google documents the first line. The others set flags of the API server, or run beside it. */
const RESTARTS_CONTROL_PLANE = words(`
  currentMasterVersion currentEmulatedVersion shieldedNodes
  addonsConfig workloadIdentityConfig databaseEncryption enableK8sBetaApis userManagedKeysConfig
  legacyAbac authenticatorGroupsConfig rbacBindingConfig anonymousAuthenticationConfig binaryAuthorization
  identityServiceConfig podSecurityPolicyConfig`);

const ROLLS_EVERY_POOL_LATER = words(`
  shieldedNodes networkPolicy.enabled networkConfig.enableIntraNodeVisibility addonsConfig.dnsCacheConfig
  addonsConfig.networkPolicyConfig`);

const DEFAULTS = "nodePoolDefaults.nodeConfigDefaults";
const PORT = "nodeKubeletConfig.insecureKubeletReadonlyPortEnabled";

function controlPlaneLogs({ loggingConfig }: Cluster): string {
  const components = loggingConfig?.componentConfig?.enableComponents ?? [];
  return String(components.filter((name) => name !== "SYSTEM_COMPONENTS" && name !== "WORKLOADS").sort());
}

/** The pools whose nodes a change re-creates: at once, or in the next maintenance window. */
export function rolledPools(world: World, path: string, before: Cluster): { now: Pool[]; later: Pool[] } {
  const cluster = needCluster(world, path);
  const changed = (field: string) => differsAt(before, cluster, field);
  const rollsNow = (pool: Pool) =>
    (isProvisioned(cluster, pool) && changed(`nodePoolAutoConfig.${PORT}`)) ||
    (cluster.autopilot?.enabled && changed(`${DEFAULTS}.${PORT}`));
  const rollsLater = (pool: Pool) =>
    ROLLS_EVERY_POOL_LATER.some(changed) ||
    (["gcfsConfig", "containerdConfig"] as const).some((key) => !pool.config?.[key] && changed(`${DEFAULTS}.${key}`)) ||
    (isProvisioned(cluster, pool) && changed("nodePoolAutoConfig.linuxNodeConfig"));
  const pools = poolsOf(world, path);
  return { now: pools.filter(rollsNow), later: pools.filter((pool) => !rollsNow(pool) && rollsLater(pool)) };
}

const nodesIn = (world: World, pools: Pool[]) => pools.reduce((sum, pool) => sum + countNodes(world, pool), 0);

/** `restarts` says that the control plane restarts although no field differs. */
export function impactOf(world: World, path: string, before: Cluster, restarts = false): Impact {
  const cluster = needCluster(world, path);
  const { now, later } = rolledPools(world, path, before);
  const restarted =
    restarts ||
    controlPlaneLogs(before) !== controlPlaneLogs(cluster) ||
    RESTARTS_CONTROL_PLANE.some((field) => differsAt(before, cluster, field));
  return {
    recreated: nodesIn(world, now),
    disruption: {
      controlPlaneDown: restarted && isZone(locationIn(path)),
      nodesLater: nodesIn(world, later),
      clientsCutOff: cutsOffClients(before, cluster),
    },
  };
}
