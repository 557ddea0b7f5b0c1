/** Stores and reads clusters. What a read tells of the pools is not stored, but taken from them. */
import { digest } from "../../compute/store.ts";
import type { Source } from "../../reader.ts";
import type { World } from "../../world.ts";
import { missing } from "../errors.ts";
import { countNodes } from "../groups.ts";
import { clusterOf, publicPath } from "../paths.ts";
import type { Pool } from "../shapes.ts";
import { compareVersions } from "../versions.ts";
import type { Cluster } from "./shapes.ts";

export const uuidOf = (value: unknown) =>
  digest(value)
    .toString("hex", 0, 16)
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");

/** The cluster at a path, or the one that a pool's path lies in. */
export function needCluster(world: Source, path: string): Cluster {
  const cluster = world.get<Cluster>(clusterOf(path));
  if (!cluster) throw missing(publicPath(clusterOf(path)));
  return cluster;
}

export const saveCluster = (world: World, path: string, cluster: Cluster) =>
  world.put(path, JSON.parse(JSON.stringify(cluster)));

export const poolsOf = (world: Source, cluster: string) => world.list<Pool>(`${cluster}/nodePools`);
export const poolPath = (cluster: string, pool: Pool) => `${cluster}/nodePools/${pool.name}`;

/** It covers the pools too, as a read does. */
export const etagOf = (source: Source, path: string) =>
  uuidOf([{ ...needCluster(source, path), status: undefined }, poolsOf(source, path).map(({ etag }) => etag)]);

/** A cluster as it reads, with its pools. */
export function describeCluster(world: World, path: string, source: Source = world): Cluster {
  const { nodeConfig: _, ...stored } = needCluster(source, path);
  const pools = poolsOf(source, path);
  const [oldest = stored.currentMasterVersion] = pools.flatMap(({ version }) => version ?? []).sort(compareVersions);
  const cluster = { ...stored, currentNodeVersion: oldest, etag: etagOf(source, path) };
  if (pools.length === 0) return cluster;
  return {
    ...cluster,
    nodePools: pools,
    nodeConfig: pools[0]?.config,
    currentNodeCount: pools.reduce((sum, pool) => sum + countNodes(world, pool), 0) || undefined,
    instanceGroupUrls: pools.flatMap((pool) => pool.instanceGroupUrls ?? []),
  };
}
