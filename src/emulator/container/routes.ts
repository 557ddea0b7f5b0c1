import { regions, zones } from "../compute/locations.ts";
import type { Reader } from "../reader.ts";
import { anyValue, type Method, type Request } from "../router.ts";
import { isRecord, type MessageShape, message } from "../shape.ts";
import type { JsonObject } from "../types.ts";
import type { World } from "../world.ts";
import { creation, openClusters, removeCluster } from "./cluster/lifecycle.ts";
import { setPolicy } from "./cluster/maintenance.ts";
import * as clusterShapes from "./cluster/shapes.ts";
import { describeCluster, needCluster, poolsOf } from "./cluster/store.ts";
import { clusterUpdate, editing, setLabels } from "./cluster/update.ts";
import { completeUpgrade, upgradeInfo } from "./cluster/upgrade.ts";
import { failedPrecondition, inGkeForm, refused } from "./errors.ts";
import { resizeGroup } from "./groups.ts";
import { checkRange } from "./node-checks.ts";
import type { Change, GkeOperations } from "./operations.ts";
import { isPool, locationPath } from "./paths.ts";
import { MAX_NODES_PER_ZONE, readManagement } from "./pool-settings.ts";
import { createPool, needPool, removePool } from "./pools.ts";
import * as shapes from "./shapes.ts";
import { autoscalingChange, editingPool, updateChange } from "./update.ts";
import { serverConfig } from "./versions.ts";

const CLUSTER = "/clusters/{cluster}";
const POOL = `${CLUSTER}/nodePools/{name}`;

/** The deprecated parameters, which repeat the path. */
const repeating = (...names: string[]) =>
  Object.fromEntries(["projectId", "zone", ...names].map((name) => [name, anyValue]));

function method(id: string, verb: string, tail: string, serve: (request: Request) => JsonObject): Method {
  return {
    id: `container.projects.locations.${id}`,
    verb,
    path: `/container/v1/projects/{project}/locations/{location}${tail}`,
    serve(request) {
      try {
        return serve(request);
      } catch (error) {
        throw inGkeForm(error);
      }
    },
  };
}

function locationOf(world: World, { project = "", location = "" }: Request["params"]): string {
  openClusters(world, project);
  return locationPath(world, project, location);
}
const clusterAt = (world: World, params: Request["params"]) =>
  `${locationOf(world, params)}/clusters/${params.cluster ?? params.name}`;
const poolAt = (world: World, params: Request["params"], name = params.name) =>
  `${clusterAt(world, params)}/nodePools/${name}`;
const listed = (key: string, items: JsonObject[]) => (items.length > 0 ? { [key]: items } : {});

function readCluster(world: World, reader: Reader, path: string): JsonObject {
  const cluster: JsonObject = { ...describeCluster(world, path, reader) };
  if (Array.isArray(cluster.nodePools)) {
    cluster.nodePools = cluster.nodePools.map((pool) => reader.show(pool as JsonObject, "nodePools", true));
  }
  return reader.show(cluster, "clusters");
}

function reads(world: World, operations: GkeOperations): Method[] {
  type Serve = (params: Request["params"], reader: Reader) => JsonObject;
  const read = (id: string, tail: string, query: string[], serve: Serve) => ({
    ...method(id, "GET", tail, ({ params, reader }) => serve(params, reader)),
    query: repeating(...query),
  });
  const places = (params: Request["params"]) =>
    (params.location === "-" ? [...regions, ...zones] : [params.location ?? ""]).map((location) =>
      locationOf(world, { ...params, location }),
    );
  return [
    read("getServerConfig", "/serverConfig", [], (params) => {
      locationOf(world, params);
      return serverConfig(world);
    }),
    read("clusters.list", "/clusters", [], (params, reader) => {
      const clustersIn = (place: string) =>
        reader.list(`${place}/clusters`).map(({ name }) => readCluster(world, reader, `${place}/clusters/${name}`));
      return listed("clusters", places(params).flatMap(clustersIn));
    }),
    {
      ...read("clusters.fetchClusterUpgradeInfo", "/clusters/{name}:fetchClusterUpgradeInfo", [], (params) =>
        upgradeInfo(world, needCluster(world, clusterAt(world, params))),
      ),
      query: { version: anyValue },
    },
    read("clusters.get", "/clusters/{name}", ["clusterId"], (params, reader) =>
      readCluster(world, reader, clusterAt(world, params)),
    ),
    read("clusters.nodePools.list", `${CLUSTER}/nodePools`, ["clusterId"], (params, reader) => {
      needCluster(world, clusterAt(world, params));
      const pools = poolsOf(reader, clusterAt(world, params));
      return listed(
        "nodePools",
        pools.map((pool) => reader.show(pool, "nodePools")),
      );
    }),
    read("clusters.nodePools.get", POOL, ["clusterId", "nodePoolId"], (params, reader) =>
      reader.show(needPool(world, poolAt(world, params), reader), "nodePools"),
    ),
    read("operations.list", "/operations", [], (params, reader) => {
      const found = places(params).flatMap((place) => world.list(`${place}/operations`));
      return listed(
        "operations",
        found.map((operation) => reader.show(operation, "operations")),
      );
    }),
    read("operations.get", "/operations/{name}", ["operationId"], (params, reader) =>
      reader.show(operations.poll(`${locationOf(world, params)}/operations/${params.name}`), "operations"),
    ),
  ];
}

/** A name in a body that is not yet checked. */
const nameAt = (parent: unknown, key: string) =>
  isRecord(parent) && typeof parent[key] === "string" ? parent[key].replaceAll("/", "%2F") : "";

type Route<B> = { verb: string; tail: string; body: MessageShape<B>; target?: Method["target"] };
/** Returns the path of the cluster or pool that a request changes, and the change. */
type Planner<B> = (params: Request["params"], body: B) => [string, Change];

/** Refuses the changes that a cluster never takes, busy or not. */
function checkOpen(world: World, path: string, { type }: Change): void {
  if (type.endsWith("_CLUSTER") && type !== "UPDATE_CLUSTER") return;
  const { autopilot, status, name } = needCluster(world, path);
  if (isPool(path) && autopilot?.enabled) throw refused("Autopilot node pools cannot be accessed or modified.");
  if (!isPool(path) && status === "ERROR")
    throw failedPrecondition(`Cluster ${name} is in ERROR, and can only be deleted.`);
}

function writer(world: World, operations: GkeOperations) {
  return <B>(id: string, route: Route<B>, plan: Planner<B>): Method => {
    const serve = (request: Request) => {
      const [path, change] = plan(request.params, route.body(request.body ?? {}, "request") as B);
      checkOpen(world, path, change);
      const { reply, nodes, disruption, failure } = operations.start(path, change, request.operation);
      request.report({ operation: { failure }, nodes, ...(disruption && { disruption }) });
      return reply;
    };
    return { ...method(`clusters.${id}`, route.verb, route.tail, serve), mutating: true, target: route.target };
  };
}

function clusterWrites(world: World, write: ReturnType<typeof writer>): Method[] {
  type Edit<B> = (cluster: clusterShapes.Cluster, body: B) => void;
  const setter = <B>(name: string, type: string, body: MessageShape<B>, edit: Edit<B>) =>
    write(name, { verb: "POST", tail: `/clusters/{name}:${name}`, body }, (params, given) => {
      const path = clusterAt(world, params);
      return [path, editing(world, path, type, (cluster) => edit(cluster, given))];
    });
  const remove = write("delete", { verb: "DELETE", tail: "/clusters/{name}", body: message({}) }, (params) => {
    const path = clusterAt(world, params);
    return [path, { type: "DELETE_CLUSTER", finish: () => removeCluster(world, path) }];
  });
  return [
    write(
      "create",
      {
        verb: "POST",
        tail: "/clusters",
        body: clusterShapes.CreateCluster,
        target: (body) => nameAt(body?.cluster, "name"),
      },
      (params, { cluster = {} }) => {
        const path = clusterAt(world, { ...params, name: nameAt(cluster, "name") });
        return [path, creation(world, path, cluster)];
      },
    ),
    { ...remove, query: repeating("clusterId") },
    write(
      "update",
      {
        verb: "PUT",
        tail: CLUSTER,
        body: clusterShapes.UpdateCluster,
        target: (body, { cluster = "" }) => nameAt(body?.update, "desiredNodePoolId") || cluster,
      },
      (params, { update }) => clusterUpdate(world, clusterAt(world, params), update),
    ),
    setter("setResourceLabels", "UPDATE_CLUSTER", clusterShapes.SetLabels, (cluster, body) =>
      setLabels(cluster, body.resourceLabels, body.labelFingerprint),
    ),
    setter("setMaintenancePolicy", "UPDATE_CLUSTER", clusterShapes.SetMaintenancePolicy, (cluster, body) =>
      setPolicy(world, cluster, body.maintenancePolicy),
    ),
    setter("setNetworkPolicy", "UPDATE_CLUSTER", clusterShapes.SetNetworkPolicy, (cluster, { networkPolicy }) => {
      if (!networkPolicy) throw refused("Network policy must be specified.");
      cluster.networkPolicy = networkPolicy;
    }),
    setter("setLegacyAbac", "UPDATE_CLUSTER", clusterShapes.SetLegacyAbac, (cluster, { enabled }) => {
      cluster.legacyAbac = { enabled };
    }),
    setter("completeControlPlaneUpgrade", "UPGRADE_MASTER", clusterShapes.CompleteUpgrade, (cluster) =>
      completeUpgrade(cluster),
    ),
  ];
}

function poolWrites(world: World, write: ReturnType<typeof writer>): Method[] {
  const onPool = <B>(id: string, route: Route<B>, change: (path: string, body: B) => Change) =>
    write(`nodePools.${id}`, route, (params, body) => {
      const path = poolAt(world, params, params.name ?? route.target?.(body as JsonObject, params));
      return [path, change(path, body)];
    });
  const setter = <B>(name: string, body: MessageShape<B>, change: (path: string, body: B) => Change) =>
    onPool(name, { verb: "POST", tail: `${POOL}:${name}`, body }, change);

  const create = onPool(
    "create",
    {
      verb: "POST",
      tail: `${CLUSTER}/nodePools`,
      body: shapes.CreatePool,
      target: (body) => nameAt(body?.nodePool, "name"),
    },
    (path, { nodePool = {} }) => ({
      type: "CREATE_NODE_POOL",
      begin: () => createPool(world, path, nodePool, "PROVISIONING"),
      finish: () => needPool(world, path),
      abandon: () => removePool(world, path),
    }),
  );
  const remove = onPool("delete", { verb: "DELETE", tail: POOL, body: message({}) }, (path) => {
    needPool(world, path);
    return { type: "DELETE_NODE_POOL", finish: () => removePool(world, path) };
  });

  return [
    create,
    { ...remove, query: repeating("clusterId", "nodePoolId") },
    onPool("update", { verb: "PUT", tail: POOL, body: shapes.PoolUpdate }, (path, body) =>
      updateChange(world, path, body),
    ),
    setter("setAutoscaling", shapes.SetAutoscaling, (path, body) => autoscalingChange(world, path, body.autoscaling)),
    setter("setSize", shapes.SetSize, (path, { nodeCount = 0 }) =>
      editingPool(world, path, "SET_NODE_POOL_SIZE", (pool) => {
        checkRange("node_count", nodeCount, 0, MAX_NODES_PER_ZONE);
        for (const group of pool.instanceGroupUrls ?? []) resizeGroup(world, group, nodeCount);
      }),
    ),
    setter("setManagement", shapes.SetManagement, (path, { management }) =>
      editingPool(world, path, "SET_NODE_POOL_MANAGEMENT", (pool) => {
        if (!management) throw refused("Management must be specified.");
        pool.management = readManagement(management, needCluster(world, path));
      }),
    ),
  ];
}

export function containerMethods(world: World, operations: GkeOperations): Method[] {
  const cancel = method("operations.cancel", "POST", "/operations/{name}:cancel", ({ params, body }) => {
    shapes.CancelOperation(body ?? {}, "request");
    operations.cancel(`${locationOf(world, params)}/operations/${params.name}`);
    return {};
  });
  const write = writer(world, operations);
  return [
    ...reads(world, operations),
    ...clusterWrites(world, write),
    ...poolWrites(world, write),
    { ...cancel, mutating: true },
  ];
}
