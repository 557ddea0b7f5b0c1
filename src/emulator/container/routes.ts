import { regions, zones } from "../compute/locations.ts";
import type { Reader } from "../reader.ts";
import { anyValue, type Method, type Request } from "../router.ts";
import { isRecord, type MessageShape, message } from "../shape.ts";
import type { JsonObject } from "../types.ts";
import type { World } from "../world.ts";
import { describeCluster, needCluster, openClusters, poolsOf, setClusterLabels } from "./clusters.ts";
import { inGkeForm, refused } from "./errors.ts";
import { resizeGroup } from "./groups.ts";
import { checkRange } from "./node-checks.ts";
import type { Change, GkeOperations } from "./operations.ts";
import { locationPath } from "./paths.ts";
import { MAX_NODES_PER_ZONE, readAutoscaling, readManagement } from "./pool-settings.ts";
import { createPool, editPool, needPool, removePool } from "./pools.ts";
import * as shapes from "./shapes.ts";
import { updateChange } from "./update.ts";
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
  const cluster = { ...describeCluster(world, path, reader) };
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
        world.list(`${place}/clusters`).map(({ name }) => readCluster(world, reader, `${place}/clusters/${name}`));
      return listed("clusters", places(params).flatMap(clustersIn));
    }),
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

function editing(world: World, path: string, type: string, edit: (pool: shapes.Pool) => void): Change {
  needPool(world, path);
  return { type, finish: () => editPool(world, path, edit) };
}

function autoscalingChange(world: World, path: string, autoscaling: shapes.Pool["autoscaling"]): Change {
  if (!autoscaling) throw refused("Autoscaling must be specified.");
  const change = editing(world, path, "UPDATE_CLUSTER", (pool) => {
    pool.autoscaling = readAutoscaling(autoscaling, pool);
  });
  return { ...change, counted: true };
}

const textAt = (parent: unknown, key: string) =>
  isRecord(parent) && typeof parent[key] === "string" ? parent[key] : "";

function writes(world: World, operations: GkeOperations): Method[] {
  function write<B>(
    id: string,
    route: { verb: string; tail: string; body: MessageShape<B>; target?: Method["target"] },
    change: (path: string, body: B) => Change,
  ): Method {
    const serve = (request: Request) => {
      const body = route.body(request.body ?? {}, "request") as B;
      const { params } = request;
      const path = params.cluster ? poolAt(world, params, route.target?.(request.body)) : clusterAt(world, params);
      const { reply, nodes, failure } = operations.start(path, change(path, body), request.operation);
      request.report({ operation: { failure }, nodes });
      return reply;
    };
    return { ...method(`clusters.${id}`, route.verb, route.tail, serve), mutating: true, target: route.target };
  }
  const setter = <B>(name: string, body: MessageShape<B>, change: (path: string, body: B) => Change) =>
    write(`nodePools.${name}`, { verb: "POST", tail: `${POOL}:${name}`, body }, change);

  const create = write(
    "nodePools.create",
    {
      verb: "POST",
      tail: `${CLUSTER}/nodePools`,
      body: shapes.CreatePool,
      target: (body) => textAt(body?.nodePool, "name").replaceAll("/", "%2F"),
    },
    (path, { nodePool = {} }) => ({
      type: "CREATE_NODE_POOL",
      begin: () => createPool(world, path, nodePool, "PROVISIONING"),
      finish: () => needPool(world, path),
      abandon: () => removePool(world, path),
    }),
  );
  const remove = write("nodePools.delete", { verb: "DELETE", tail: POOL, body: message({}) }, (path) => {
    needPool(world, path);
    return { type: "DELETE_NODE_POOL", finish: () => removePool(world, path) };
  });
  const updateCluster = write(
    "update",
    {
      verb: "PUT",
      tail: CLUSTER,
      body: shapes.ClusterUpdate,
      target: (body) => textAt(body?.update, "desiredNodePoolId").replaceAll("/", "%2F"),
    },
    (path, { update: { desiredNodePoolId, ...update } = {} }) => {
      if (!desiredNodePoolId) throw refused("desired_node_pool_id must be specified.");
      if (Object.keys(update).length !== 1) throw refused("Exactly one update must be specified in each request.");
      if (update.desiredNodePoolAutoscaling) return autoscalingChange(world, path, update.desiredNodePoolAutoscaling);
      const { desiredImageType: imageType, desiredNodeVersion: nodeVersion } = update;
      return updateChange(world, path, imageType ? { imageType } : { nodeVersion });
    },
  );

  return [
    create,
    { ...remove, query: repeating("clusterId", "nodePoolId") },
    updateCluster,
    write(
      "setResourceLabels",
      { verb: "POST", tail: "/clusters/{name}:setResourceLabels", body: shapes.SetLabels },
      (path, body) => ({
        type: "UPDATE_CLUSTER",
        finish: () => setClusterLabels(world, path, body.resourceLabels, body.labelFingerprint),
      }),
    ),
    write("nodePools.update", { verb: "PUT", tail: POOL, body: shapes.PoolUpdate }, (path, body) =>
      updateChange(world, path, body),
    ),
    setter("setAutoscaling", shapes.SetAutoscaling, (path, body) => autoscalingChange(world, path, body.autoscaling)),
    setter("setSize", shapes.SetSize, (path, { nodeCount = 0 }) =>
      editing(world, path, "SET_NODE_POOL_SIZE", (pool) => {
        checkRange("node_count", nodeCount, 0, MAX_NODES_PER_ZONE);
        for (const group of pool.instanceGroupUrls ?? []) resizeGroup(world, group, nodeCount);
      }),
    ),
    setter("setManagement", shapes.SetManagement, (path, { management }) =>
      editing(world, path, "SET_NODE_POOL_MANAGEMENT", (pool) => {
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
  return [...reads(world, operations), ...writes(world, operations), { ...cancel, mutating: true }];
}
