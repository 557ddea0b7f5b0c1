/** Makes, stores and removes pools. */
import type { Source } from "../reader.ts";
import { nameOf, type World } from "../world.ts";
import { needCluster, uuidOf } from "./cluster/store.ts";
import { forgetRoll } from "./cluster/waiting-rolls.ts";
import { missing, refused, taken } from "./errors.ts";
import { addGroup, removeGroups } from "./groups.ts";
import { checkRange } from "./node-checks.ts";
import { checkNoSandboxEntries, completeConfig, withOwnEntries } from "./node-config.ts";
import { publicPath, selfLink } from "./paths.ts";
import { newNetwork } from "./pool-network.ts";
import {
  MAX_NODES_PER_ZONE,
  readAutoscaling,
  readLocations,
  readMaintenancePolicy,
  readManagement,
  readUpgradeSettings,
} from "./pool-settings.ts";
import type { Pool } from "./shapes.ts";
import { nodeVersion } from "./versions.ts";

const NAME = /^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$/;

/** Clusters and pools have one rule for names. */
export function checkGkeName(field: string, name = ""): string {
  if (NAME.test(name)) return name;
  throw refused(`${field} must be a match of regex '${NAME.source.slice(1, -1)}', but is "${name}".`);
}

export function needPool(world: World, path: string, source: Source = world): Pool {
  needCluster(world, path);
  const pool = source.get<Pool>(path);
  if (!pool) throw missing(`node pool "${nameOf(path)}" not found`);
  return pool;
}

export function savePool(world: World, path: string, given: Pool): void {
  const pool: Pool = JSON.parse(JSON.stringify({ ...given, etag: undefined }));
  world.put(path, { ...pool, etag: uuidOf(pool) });
}

export function editPool(world: World, path: string, change: (pool: Pool) => void): void {
  const pool = structuredClone(needPool(world, path));
  change(pool);
  savePool(world, path, pool);
}

export function createPool(world: World, path: string, request: Pool, status: string): void {
  const cluster = needCluster(world, path);
  const name = checkGkeName("Node_pool.name", nameOf(path));
  if (world.get(path)) throw taken(publicPath(path));
  checkRange("initial_node_count", request.initialNodeCount, 0, MAX_NODES_PER_ZONE);
  checkNoSandboxEntries(request.config ?? {});
  const version = nodeVersion(world, request.version, cluster);
  const locations = readLocations(request.locations ?? cluster.locations ?? [], path);
  savePool(world, path, {
    ...request,
    ...newNetwork(world, path, cluster, request),
    name,
    version,
    locations,
    status,
    selfLink: selfLink(path),
    config: withOwnEntries(completeConfig(request.config ?? {}, cluster, version)),
    autoscaling: readAutoscaling(request.autoscaling, request),
    management: readManagement(request.management, cluster),
    maintenancePolicy: readMaintenancePolicy(world, request.maintenancePolicy),
    upgradeSettings: readUpgradeSettings(request.upgradeSettings),
    instanceGroupUrls: locations.map((zone) => addGroup(world, path, zone, request.initialNodeCount ?? 0)),
  });
}

export function removePool(world: World, path: string): void {
  removeGroups(world, needPool(world, path).instanceGroupUrls);
  forgetRoll(world, path);
  world.put(path, undefined);
}
