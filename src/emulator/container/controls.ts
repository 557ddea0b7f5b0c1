import { once } from "node:events";
import { pathOf } from "../compute/paths.ts";
import { retyped } from "../shape.ts";
import type { Emulator, JsonObject, Occupation } from "../types.ts";
import { nameOf, type World } from "../world.ts";
import { addCluster, describeCluster, needCluster, openClusters, poolsOf } from "./clusters.ts";
import { addGroup, countNodes, putGroup, resizeGroup } from "./groups.ts";
import { atVersion } from "./node-config.ts";
import type { Change, GkeOperations } from "./operations.ts";
import { clusterOf, isCluster, isPool, pathOfLink, projectIn, selfLink } from "./paths.ts";
import { createPool, editPool, needPool, removePool, savePool } from "./pools.ts";
import { type Cluster, Pool } from "./shapes.ts";
import { compareVersions, DEFAULT_VERSION, nextPatch, publishVersion } from "./versions.ts";

export type ObjectControls = Pick<Emulator, "add" | "get" | "list" | "edit" | "remove">;
type PoolControls = Pick<Emulator, "nodeCount" | "autoscale" | "autoUpgrade" | "startAutoUpgrade" | "occupy">;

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

function removeCluster(world: World, path: string): void {
  for (const pool of poolsOf(world, path)) removePool(world, `${path}/nodePools/${pool.name}`);
  world.put(path, undefined);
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
  addCluster(world, path, { ...cluster, name: nameOf(path), selfLink: selfLink(path) });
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
        if (isCluster(path)) addCluster(world, path, fields as Cluster);
        else createPool(world, path, Pool(fields, "nodePool") ?? {}, "RUNNING");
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
