import { once } from "node:events";
import { pathOf } from "../compute/paths.ts";
import { retyped } from "../shape.ts";
import type { Emulator, JsonObject, Occupation } from "../types.ts";
import { nameOf, type World } from "../world.ts";
import { derive } from "./cluster/defaults.ts";
import { overlay } from "./cluster/fields.ts";
import { addCluster, openClusters, removeCluster, seedCluster } from "./cluster/lifecycle.ts";
import { provisionPool } from "./cluster/provisioning.ts";
import { Cluster } from "./cluster/shapes.ts";
import { describeCluster, needCluster, poolPath, saveCluster } from "./cluster/store.ts";
import { waitingPools } from "./cluster/waiting-rolls.ts";
import { addGroup, countNodes, putGroup, resizeGroup } from "./groups.ts";
import { atVersion } from "./node-config.ts";
import type { Change, GkeOperations } from "./operations.ts";
import { clusterOf, isCluster, isPool, pathOfLink, projectIn, selfLink } from "./paths.ts";
import { createPool, editPool, needPool, removePool, savePool } from "./pools.ts";
import { Pool } from "./shapes.ts";
import { CHANGED_DEFAULTS, compareVersions, DEFAULT_VERSION, nextPatch, publishVersion } from "./versions.ts";

export type ObjectControls = Pick<Emulator, "add" | "get" | "list" | "edit" | "remove">;
type PoolControls = Pick<Emulator, "nodeCount" | "autoscale" | "autoUpgrade" | "startAutoUpgrade" | "occupy">;
type ClusterControls = Pick<
  Emulator,
  "provisionPool" | "changeClusterDefaults" | "changeCluster" | "openMaintenanceWindow"
>;

function open(world: World, link: string): string {
  const path = pathOfLink(world, link);
  openClusters(world, projectIn(path));
  return path;
}

function openObject(world: World, link: string): string {
  const path = open(world, link);
  if (!isCluster(path) && !isPool(path)) throw new Error(`"${link}" is neither a cluster nor a node pool.`);
  return path;
}

/** A group that the seed does not hold gets the pool's initial size. */
function seedPool(world: World, path: string, given: Pool): void {
  const pool = retyped(Pool, given, "nodePool");
  if (typeof pool.name !== "string") throw new Error("A node pool has no name.");
  if (!world.get(clusterOf(path))) {
    const newer = pool.version && compareVersions(pool.version, DEFAULT_VERSION) > 0;
    addCluster(world, clusterOf(path), newer ? { currentMasterVersion: pool.version } : {});
  }
  if (pool.version) publishVersion(world, pool.version);
  const size = pool.initialNodeCount ?? 0;
  const locations = pool.locations ?? needCluster(world, path).locations ?? [];
  const instanceGroupUrls = pool.instanceGroupUrls ?? locations.map((zone) => addGroup(world, path, zone, size));
  for (const link of instanceGroupUrls) if (!world.get(pathOf(link))) putGroup(world, path, link, size);
  savePool(world, path, { ...pool, name: nameOf(path), selfLink: selfLink(path), locations, instanceGroupUrls });
}

/** Stores a cluster with its pools, or one pool, as gcloud prints them. */
export function seedGke(world: World, link: string, object: JsonObject): void {
  const path = openObject(world, link);
  if (isPool(path)) {
    seedPool(world, path, object);
    return;
  }
  const { nodePools = [], instanceGroupUrls: _, currentNodeCount: __, ...cluster } = object;
  world.put(path, undefined);
  seedCluster(world, path, { ...cluster, name: nameOf(path), selfLink: selfLink(path) });
  for (const pool of nodePools as Pool[]) seedPool(world, `${path}/nodePools/${pool.name}`, pool);
}

/** Reads and changes clusters and pools from outside the API. */
export function gkeObjects(world: World): ObjectControls {
  const read = (path: string) =>
    structuredClone(isCluster(path) && world.get(path) ? describeCluster(world, path) : world.get(path));
  return {
    add: (link, fields = {}) =>
      world.atomically(() => {
        const path = openObject(world, link);
        const addPool = (at: string, pool: object) => createPool(world, at, Pool(pool, "nodePool") ?? {}, "RUNNING");
        if (isCluster(path)) {
          const { nodePools = [], ...cluster } = fields as Cluster;
          addCluster(world, path, cluster);
          for (const pool of nodePools) addPool(poolPath(path, pool), pool);
        } else addPool(path, fields);
        return read(path) ?? {};
      }),
    get: (link) => read(open(world, link)),
    list(link) {
      const path = open(world, link);
      const names = world.list(path).map(({ name }) => String(name));
      return names.sort().map((name) => read(`${path}/${name}`) ?? {});
    },
    edit(link, change) {
      const path = openObject(world, link);
      if (isPool(path)) return editPool(world, path, change);
      const cluster = structuredClone(needCluster(world, path));
      change(cluster);
      world.put(path, cluster);
    },
    remove(link) {
      const path = openObject(world, link);
      needCluster(world, path);
      if (isPool(path)) removePool(world, path);
      else removeCluster(world, path);
    },
  };
}

/** Picks an upgrade's version, makes it valid, and brings the control plane up to it. */
function prepareUpgrade(world: World, path: string, wanted: string | undefined): string {
  const cluster = needCluster(world, path);
  const master = cluster.currentMasterVersion ?? DEFAULT_VERSION;
  const version = wanted ?? nextPatch(isPool(path) ? (needPool(world, path).version ?? master) : master);
  publishVersion(world, version);
  if (compareVersions(version, master) > 0) world.put(clusterOf(path), { ...cluster, currentMasterVersion: version });
  return version;
}

/** Does what GKE's own controllers do. */
export function poolControls(world: World, operations: GkeOperations): PoolControls {
  const hold = (path: string, change: Change, message?: string): Occupation => {
    const failure = message === undefined ? undefined : { code: "INTERNAL", message };
    const { reply, end } = operations.start(path, change, { heldUntil: new Promise(() => {}), failure });
    const name = String(reply.name);
    return { name, refused: once(operations.refusals, name).then(() => {}), finish: end };
  };
  return {
    nodeCount: (link) => countNodes(world, needPool(world, open(world, link))),
    autoscale(link, perZone) {
      const groups = needPool(world, open(world, link)).instanceGroupUrls ?? [];
      const sizes = typeof perZone === "number" ? groups.map(() => perZone) : perZone;
      if (sizes.length !== groups.length) throw new Error(`"${link}" has ${groups.length} zones, not ${sizes.length}.`);
      for (const [index, group] of groups.entries()) resizeGroup(world, group, sizes[index] ?? 0);
    },
    autoUpgrade: (link, wanted) =>
      world.atomically(() => {
        const path = openObject(world, link);
        const version = prepareUpgrade(world, path, wanted);
        if (isPool(path)) savePool(world, path, atVersion(needPool(world, path), version));
        return version;
      }),
    startAutoUpgrade: (link, { version: wanted, fail } = {}) =>
      world.atomically(() => {
        const path = openObject(world, link);
        if (isCluster(path)) {
          const version = world.rehearse(() => prepareUpgrade(world, path, wanted));
          return hold(path, { type: "UPGRADE_MASTER", finish: () => prepareUpgrade(world, path, version) }, fail);
        }
        needPool(world, path);
        const version = prepareUpgrade(world, path, wanted);
        const finish = () => savePool(world, path, atVersion(needPool(world, path), version));
        return hold(path, { type: "UPGRADE_NODES", recreates: true, counted: true, finish }, fail);
      }),
    occupy(link, { type, refusal } = {}) {
      const path = openObject(world, link);
      if (isPool(path)) needPool(world, path);
      return hold(path, { type: type ?? (isPool(path) ? "UPGRADE_NODES" : "UPGRADE_MASTER"), refusal, finish() {} });
    },
  };
}

/** Does to a cluster what GKE does unasked. */
export function clusterControls(world: World, operations: GkeOperations): ClusterControls {
  const openCluster = (link: string) => {
    const path = open(world, link);
    if (!isCluster(path)) throw new Error(`"${link}" is not a cluster.`);
    needCluster(world, path);
    return path;
  };
  /** Throws on a name that the API lacks. Zero values stay, since they turn a default off. */
  const checked = (fields: object) => {
    Cluster(fields, "cluster");
    return structuredClone(fields) as Cluster;
  };
  return {
    provisionPool: (link, fields = {}) =>
      world.atomically(() => {
        const pool = provisionPool(world, openCluster(link), Pool(fields, "nodePool") ?? {});
        return structuredClone(needPool(world, pool));
      }),
    changeClusterDefaults(fields) {
      const defaults = checked(fields);
      if (defaults.initialClusterVersion) publishVersion(world, defaults.initialClusterVersion);
      world.put(CHANGED_DEFAULTS, overlay(world.get<Cluster>(CHANGED_DEFAULTS) ?? {}, defaults));
    },
    changeCluster(link, fields) {
      const path = openCluster(link);
      const before = needCluster(world, path);
      const cluster = structuredClone(overlay(before, checked(fields)));
      derive(world, path, cluster, before);
      saveCluster(world, path, cluster);
    },
    openMaintenanceWindow(link) {
      const rolls = waitingPools(world, openCluster(link)).map((pool) => {
        const roll = operations.start(
          pool,
          { type: "UPGRADE_NODES", recreates: true, counted: true, finish() {} },
          undefined,
        );
        roll.end();
        return [nameOf(pool), roll.failure ? 0 : roll.nodes.recreated];
      });
      return Object.fromEntries(rolls);
    },
  };
}
