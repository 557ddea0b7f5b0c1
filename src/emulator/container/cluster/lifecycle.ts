/** Makes and removes clusters. */
import { checkDistinct } from "../../compute/checks.ts";
import { zonesOf } from "../../compute/locations.ts";
import { openProject } from "../../compute/projects.ts";
import { digest } from "../../compute/store.ts";
import { nameOf, type World } from "../../world.ts";
import { refused, taken } from "../errors.ts";
import type { Change } from "../operations.ts";
import { isZone, locationIn, projectIn, publicPath, regionIn, selfLink } from "../paths.ts";
import { podBlock } from "../pool-network.ts";
import { checkGkeName, createPool, removePool, savePool } from "../pools.ts";
import type { Pool } from "../shapes.ts";
import { DEFAULT_VERSION, firstVersion, publishVersion } from "../versions.ts";
import { openEndpoints } from "./access.ts";
import { checkCluster } from "./checks.ts";
import { AUTOPILOT_SCALING, credentials, derive, withServerDefaults } from "./defaults.ts";
import { readPolicy } from "./maintenance.ts";
import { joinNetwork, leaveNetwork, rangeConflict } from "./network.ts";
import { provisionedPool } from "./provisioning.ts";
import type { Cluster } from "./shapes.ts";
import { needCluster, poolPath, poolsOf, saveCluster } from "./store.ts";

const DEFAULT_POOL = "default-pool";
const ALPHA_LIFE_MS = 30 * 86_400_000;
/** As recorded: a good create ends with one of its two health checks counted. */
const CREATED = { CONFIGURING: [8, 8], DEPLOYING: [10, 10], HEALTHCHECKING: [1, 2] };

export const labelFingerprintOf = (labels: Cluster["resourceLabels"]) =>
  labels ? digest(labels).toString("hex", 0, 4) : "a9dc16a7";

const timeOf = (milliseconds: number) => new Date(milliseconds).toISOString().replace(/\.\d+Z/, "+00:00");

function identityOf(world: World, path: string, request: Cluster): Cluster {
  const [name, location] = [checkGkeName("Cluster.name", nameOf(path)), locationIn(path)];
  if (world.get(path)) throw taken(publicPath(path));
  return {
    name,
    id: digest(path).toString("hex"),
    selfLink: selfLink(path),
    zone: location,
    location,
    locations: request.locations ?? (isZone(location) ? [location] : zonesOf(location).slice(0, 3)),
    status: "RUNNING",
    createTime: timeOf(world.now()),
    labelFingerprint: labelFingerprintOf(request.resourceLabels),
  };
}

/** The fields that pools rely on, for a cluster that does not come from a request. */
function bareCluster(world: World, path: string, fields: Cluster): Cluster {
  const identity = identityOf(world, path, fields);
  const version = fields.currentMasterVersion ?? DEFAULT_VERSION;
  publishVersion(world, version);
  const [project, pods] = [projectIn(path), podBlock(world, path)];
  return {
    ...identity,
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
      clusterSecondaryRangeName: `gke-${identity.name}-pods-${identity.id?.slice(0, 8)}`,
    },
    defaultMaxPodsConstraint: { maxPodsPerNode: "110" },
    releaseChannel: fields.autopilot?.enabled ? { channel: "REGULAR" } : {},
    legacyAbac: {},
    shieldedNodes: { enabled: true },
  };
}

/** Stores a cluster as Google printed it, without the defaults of a new one. */
export const seedCluster = (world: World, path: string, fields: Cluster) =>
  saveCluster(world, path, { ...bareCluster(world, path, fields), ...fields });

/** Stores a cluster without pools or a channel. Each of `fields` replaces the usual one, unchecked. */
export function addCluster(world: World, path: string, fields: Cluster = {}): void {
  const cluster = withServerDefaults(world, path, { ...bareCluster(world, path, fields), autopilot: fields.autopilot });
  openEndpoints(world, path, cluster, {});
  derive(world, path, cluster, {});
  const rest = { masterAuth: credentials(path, {}), maintenancePolicy: readPolicy(world) };
  saveCluster(world, path, { ...cluster, ...rest, ...fields });
}

/** Every project starts with one cluster, which stays away once it has been removed. */
export function openClusters(world: World, project: string): void {
  const root = `gke/projects/${openProject(world, project)}`;
  if (world.get(root)) return;
  world.put(root, {});
  addCluster(world, `${root}/locations/us-central1-a/clusters/demo`);
}

function checkRequest(request: Cluster): void {
  const { nodePools, nodeConfig, initialNodeCount, autopilot, autoscaling } = request;
  if (nodePools && (nodeConfig || initialNodeCount)) {
    const field = initialNodeCount ? "initial_node_count" : "node_config";
    throw refused(`It's invalid to specify both cluster.${field} and a node pool.`);
  }
  if (!autopilot?.enabled && !nodePools && !(Number(initialNodeCount) > 0)) {
    throw refused("Cluster.initial_node_count must be greater than zero.");
  }
  checkDistinct("node_pools.name", nodePools?.map(({ name }) => name) ?? []);
  if (autopilot?.enabled && nodePools?.some(({ name }) => name !== DEFAULT_POOL)) {
    throw refused("Autopilot clusters do not support node pools of their own.");
  }
  if (autopilot?.enabled) checkAutopilotScaling(autoscaling);
  if ((request.loggingConfig || request.monitoringConfig) && (request.loggingService || request.monitoringService)) {
    throw refused(
      "Cannot specify logging_config or monitoring_config together with logging_service or monitoring_service.",
    );
  }
}

/** A client may send back the limits that it read. */
export function checkAutopilotScaling({ resourceLimits = [] }: Cluster["autoscaling"] = {}): void {
  const unlimited = AUTOPILOT_SCALING.resourceLimits[0]?.maximum;
  if (resourceLimits.some(({ maximum }) => maximum !== unlimited)) {
    throw refused("Autopilot clusters do not support resource limits.");
  }
}

function firstPools(cluster: Cluster, { nodePools, nodeConfig: config, initialNodeCount }: Cluster): Pool[] {
  if (cluster.autopilot?.enabled) {
    return [
      provisionedPool(cluster, { name: DEFAULT_POOL, initialNodeCount: 1, locations: cluster.locations?.slice(0, 2) }),
      provisionedPool(cluster, { name: "pool-1", config: { machineType: "e2-standard-2" } }),
    ];
  }
  const management = cluster.enableKubernetesAlpha ? {} : undefined;
  return (nodePools ?? [{ name: DEFAULT_POOL, config, initialNodeCount }]).map((pool) => ({ management, ...pool }));
}

function createCluster(world: World, path: string, request: Cluster): void {
  const identity = identityOf(world, path, request);
  checkRequest(request);
  const { nodePools, nodeConfig: _, ...settings } = request;
  // A channel would forbid what these ask for.
  const staysOff = request.enableKubernetesAlpha || nodePools?.some(({ management: m }) => m && !m.autoUpgrade);
  const { version, channel } = firstVersion(
    world,
    request.initialClusterVersion,
    request.releaseChannel ?? (staysOff ? {} : undefined),
  );
  const cluster: Cluster = {
    ...withServerDefaults(world, path, { ...settings, currentMasterVersion: version }),
    ...identity,
    id: digest([path, world.next("cluster")]).toString("hex"),
    status: "PROVISIONING",
    initialClusterVersion: version,
    releaseChannel: { channel },
    masterAuth: credentials(path, request),
    maintenancePolicy: readPolicy(world, request.maintenancePolicy),
    expireTime: request.enableKubernetesAlpha ? timeOf(world.now() + ALPHA_LIFE_MS) : undefined,
  };
  if (request.networkPolicy?.enabled && !request.addonsConfig?.networkPolicyConfig) {
    cluster.addonsConfig = { ...cluster.addonsConfig, networkPolicyConfig: {} };
  }
  joinNetwork(world, path, cluster, request);
  openEndpoints(world, path, cluster, request);
  derive(world, path, cluster, {});
  checkCluster(path, cluster);
  saveCluster(world, path, cluster);
  for (const pool of firstPools(cluster, request)) {
    createPool(world, poolPath(path, { name: checkGkeName("Node_pool.name", pool.name) }), pool, "PROVISIONING");
  }
}

export function creation(world: World, path: string, request: Cluster): Change {
  const setPools = (status: string) => {
    for (const pool of poolsOf(world, path)) savePool(world, poolPath(path, pool), { ...pool, status });
  };
  const metrics = Object.entries(CREATED).flatMap(([stage, [done, total]]) => [
    { name: `CLUSTER_${stage}`, intValue: String(done) },
    { name: `CLUSTER_${stage}_TOTAL`, intValue: String(total) },
  ]);
  return {
    type: "CREATE_CLUSTER",
    progress: { metrics },
    begin: () => createCluster(world, path, request),
    finish: () => setPools("RUNNING"),
    abandon: () => setPools("ERROR"),
    obstacle: () => rangeConflict(world, path, needCluster(world, path)),
  };
}

export function removeCluster(world: World, path: string): void {
  // From the last, so that a rehearsal puts the pools back in their order.
  for (const pool of poolsOf(world, path).reverse()) removePool(world, poolPath(path, pool));
  leaveNetwork(world, path, needCluster(world, path));
  world.put(path, undefined);
}
