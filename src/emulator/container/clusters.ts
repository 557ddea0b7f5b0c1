import { checkLabels, checkName } from "../compute/checks.ts";
import { zonesOf } from "../compute/locations.ts";
import { openProject } from "../compute/projects.ts";
import { digest } from "../compute/store.ts";
import type { Source } from "../reader.ts";
import type { Json, JsonObject } from "../types.ts";
import { nameOf, type World } from "../world.ts";
import { failedPrecondition, missing, taken } from "./errors.ts";
import { countNodes } from "./groups.ts";
import { clusterOf, isZone, locationIn, projectIn, publicPath, regionIn, selfLink } from "./paths.ts";
import { podBlock } from "./pool-network.ts";
import type { Cluster, Pool } from "./shapes.ts";
import { DEFAULT_VERSION, publishVersion } from "./versions.ts";

const fingerprintOf = (labels: Json | undefined) => (labels ? digest(labels).toString("hex", 0, 4) : "a9dc16a7");

export function addCluster(world: World, path: string, fields: Cluster = {}): void {
  const [name, project, location] = [checkName("cluster.name", nameOf(path)), projectIn(path), locationIn(path)];
  if (world.get(path)) throw taken(publicPath(path));
  const version = fields.currentMasterVersion ?? DEFAULT_VERSION;
  publishVersion(world, version);
  const id = digest(path).toString("hex");
  const pods = podBlock(world, path);
  const cluster = {
    name,
    id,
    selfLink: selfLink(path),
    zone: location,
    location,
    locations: isZone(location) ? [location] : zonesOf(location).slice(0, 3),
    status: "RUNNING",
    createTime: new Date(world.now()).toISOString().replace(/\.\d+Z/, "+00:00"),
    initialClusterVersion: version,
    currentMasterVersion: version,
    network: "default",
    subnetwork: "default",
    networkConfig: {
      network: `projects/${project}/global/networks/default`,
      subnetwork: `projects/${project}/regions/${regionIn(path)}/subnetworks/default`,
    },
    clusterIpv4Cidr: pods,
    ipAllocationPolicy: {
      useIpAliases: true,
      clusterIpv4CidrBlock: pods,
      clusterSecondaryRangeName: `gke-${name}-pods-${id.slice(0, 8)}`,
    },
    defaultMaxPodsConstraint: { maxPodsPerNode: "110" },
    releaseChannel: {},
    legacyAbac: {},
    shieldedNodes: { enabled: true },
    labelFingerprint: fingerprintOf(fields.resourceLabels),
  };
  world.put(path, { ...cluster, ...structuredClone(fields) });
}

/** Every project starts with one cluster, which stays away once it has been removed. */
export function openClusters(world: World, project: string): void {
  const root = `gke/projects/${openProject(world, project)}`;
  if (world.get(root)) return;
  world.put(root, {});
  addCluster(world, `${root}/locations/us-central1-a/clusters/demo`);
}

/** The cluster at a path, or the one that a pool's path lies in. */
export function needCluster(world: Source, path: string): Cluster {
  const cluster = world.get<Cluster>(clusterOf(path));
  if (!cluster) throw missing(publicPath(clusterOf(path)));
  return cluster;
}

/** A stale fingerprint is a failed precondition that, unlike a busy cluster, waiting does not cure. */
export function setClusterLabels(
  world: World,
  path: string,
  labels: Record<string, string> | undefined,
  fingerprint = "",
): void {
  const { resourceLabels: _, ...cluster } = needCluster(world, path);
  checkLabels(labels);
  if (fingerprint !== cluster.labelFingerprint) {
    const detail = `incorrect fingerprint supplied was "${fingerprint}", the expected one is "${cluster.labelFingerprint}"`;
    throw failedPrecondition(
      `Labels could not be set due to fingerprint mismatch; try again with the proper fingerprint: ${detail}.`,
    );
  }
  world.put(path, { ...cluster, ...(labels && { resourceLabels: labels }), labelFingerprint: fingerprintOf(labels) });
}

export const poolsOf = (world: Source, cluster: string) => world.list<Pool>(`${cluster}/nodePools`);

/** A cluster as it reads, with its pools. */
export function describeCluster(world: World, path: string, source: Source = world): JsonObject {
  const cluster = needCluster(source, path);
  const pools = poolsOf(source, path);
  if (pools.length === 0) return cluster;
  return {
    ...cluster,
    nodePools: pools,
    currentNodeVersion: pools[0]?.version,
    currentNodeCount: pools.reduce((sum, pool) => sum + countNodes(world, pool), 0) || undefined,
    instanceGroupUrls: pools.flatMap((pool) => pool.instanceGroupUrls ?? []),
  };
}
