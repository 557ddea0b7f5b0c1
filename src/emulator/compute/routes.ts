import { invalid, notFound, required } from "../errors.ts";
import { anyValue, type Method, type Request, trueOrFalse } from "../router.ts";
import { type MessageShape, message } from "../shape.ts";
import type { JsonObject } from "../types.ts";
import { parentOf, type World } from "../world.ts";
import { checkName } from "./checks.ts";
import {
  type Action,
  beginCreate,
  type Collection,
  checkUnused,
  destroy,
  finishCreate,
  type Level,
} from "./collection.ts";
import { keys } from "./index-keys.ts";
import { listQuery, listReply, page } from "./lists.ts";
import { regions, zones } from "./locations.ts";
import { type Change, type Cloud, operationFields, requestIdFormat, startOperation } from "./operations.ts";
import { linkTo, pathOf } from "./paths.ts";
import { openProject } from "./projects.ts";
import { checkReady, type Subject } from "./references.ts";
import type { Resource } from "./shapes.ts";
import { save } from "./store.ts";

export const PROJECT = "/compute/v1/projects/{project}";
const SCOPES: Record<Level, string> = { zones: "zones/{zone}", regions: "regions/{region}", global: "global" };
const WAIT_LIMIT_MS = 120_000;
const noFields = message({});

/** The path of the project, zone or region that a request names. */
export function scopeIn(world: World, { project = "", zone, region }: Request["params"]): string {
  const root = `projects/${openProject(world, project)}`;
  if (zone && !zones.includes(zone)) throw invalid("zone", zone, "Unknown zone.");
  if (region && !regions.includes(region)) throw invalid("region", region, "Unknown region.");
  return zone ? `${root}/zones/${zone}` : region ? `${root}/regions/${region}` : `${root}/global`;
}

/** An object goes by its name or its id. */
function pathIn(world: World, params: Request["params"], collection: string): string {
  const parent = `${scopeIn(world, params)}/${collection}`;
  const byId = world.find(keys.id(params.name ?? "")).find((path) => parentOf(path) === parent);
  return byId ?? `${parent}/${params.name}`;
}

interface Listed {
  name: string;
  kind: string;
  fields: string[];
}

function readMethods(world: World, { name, kind, fields }: Listed, level: Level, api: string): Method[] {
  const path = `${PROJECT}/${SCOPES[level]}/${name}`;
  return [
    {
      id: `compute.${api}.get`,
      verb: "GET",
      path: `${path}/{name}`,
      serve({ params, reader }) {
        const found = pathIn(world, params, name);
        const object = reader.get(found);
        if (!object) throw notFound(found);
        return reader.show(object, name);
      },
    },
    {
      id: `compute.${api}.list`,
      verb: "GET",
      path,
      query: listQuery,
      serve({ params, query, reader }) {
        const parent = `${scopeIn(world, params)}/${name}`;
        const { items, more, covers } = page(reader.list(parent), query, fields);
        reader.narrow(covers);
        return listReply(parent, kind, { items: items.map((item) => reader.show(item, name)), more });
      },
    },
  ];
}

function aggregatedList(world: World, { name, kind, fields }: Listed, levels: Level[], api: string): Method {
  const places = {
    zones: zones.map((zone) => `zones/${zone}`),
    regions: regions.map((region) => `regions/${region}`),
    global: ["global"],
  };
  const scopes = levels.flatMap((level) => places[level]);
  return {
    id: `compute.${api}.aggregatedList`,
    verb: "GET",
    path: `${PROJECT}/aggregated/${name}`,
    query: { ...listQuery, includeAllScopes: trueOrFalse },
    serve({ params, query, reader }) {
      const root = parentOf(scopeIn(world, params));
      const { items, more, covers } = page(
        scopes.flatMap((scope) => reader.list(`${root}/${scope}/${name}`)),
        query,
        fields,
      );
      reader.narrow(covers);
      const groups = scopes.map((scope) => {
        const found = items.filter((item) => String(item.selfLink).includes(`${root}/${scope}/`));
        const why = `There are no results for scope '${scope}' on this page.`;
        const warning = { code: "NO_RESULTS_ON_PAGE", message: why, data: [{ key: "scope", value: scope }] };
        return [scope, found.length > 0 ? { [name]: found.map((item) => reader.show(item, name)) } : { warning }];
      });
      const id = `${root}/aggregated/${name}`;
      return {
        kind: `compute#${kind}AggregatedList`,
        id,
        items: Object.fromEntries(groups),
        ...more,
        selfLink: linkTo(id),
      };
    },
  };
}

export function operationMethods({ world, operations }: Cloud): Method[] {
  const listed = { name: "operations", kind: "operation", fields: operationFields };
  const apis = [
    ["zones", "zoneOperations"],
    ["regions", "regionOperations"],
    ["global", "globalOperations"],
  ] as const;
  const methods = apis.flatMap(([level, api]): Method[] => [
    ...readMethods(world, listed, level, api),
    {
      id: `compute.${api}.wait`,
      verb: "POST",
      path: `${PROJECT}/${SCOPES[level]}/operations/{name}/wait`,
      async serve({ params }) {
        const path = pathIn(world, params, "operations");
        await operations.wait(path, WAIT_LIMIT_MS);
        return world.need(path);
      },
    },
  ]);
  return [...methods, aggregatedList(world, listed, ["global", "regions", "zones"], "globalOperations")];
}

/** Shows a passing status while the operation runs. `finish` sees the object with the status that it had before. */
function showing(
  subject: Subject,
  type: string,
  during: (object: Resource) => string | undefined,
  finish: () => void,
): Change {
  const { world, path } = subject;
  let settled: string | undefined;
  const show = (status: string | undefined) => {
    const object = world.get<Resource>(path);
    if (object && status) world.put(path, { ...object, status });
  };
  return {
    type,
    begin() {
      const object = world.need<Resource>(path);
      checkReady(path, object);
      const status = during(object);
      settled = status && object.status;
      show(status);
    },
    finish() {
      show(settled);
      finish();
    },
    abandon: () => show(settled),
  };
}

function actionChange(
  cloud: Cloud,
  name: string,
  action: Action<Resource>,
  subject: Subject,
  body: JsonObject,
): Change {
  const { world, path } = subject;
  const apply = () => {
    const object = structuredClone(world.need<Resource>(path));
    action.apply(object, structuredClone(body), subject);
    save(world, pathOf(object.selfLink), object);
  };
  const change = showing(subject, action.operationType ?? name, (object) => action.during?.(object), apply);
  const { instant, restarts } = action;
  return { ...change, instant, restarts, succeeded: () => action.succeeded?.(body, subject, cloud) };
}

function writeMethods(cloud: Cloud, collection: Collection, level: Level, api: string): Method[] {
  const { world } = cloud;
  const mutation = (
    name: string,
    route: { verb: string; tail: string; query?: Method["query"]; body?: MessageShape<JsonObject>; namedBy?: string },
    change: (subject: Subject, body: JsonObject) => Change,
  ): Method => ({
    id: `compute.${api}.${name}`,
    verb: route.verb,
    path: `${PROJECT}/${SCOPES[level]}/${collection.name}${route.tail}`,
    query: { ...route.query, requestId: requestIdFormat, ...(route.namedBy && { [route.namedBy]: anyValue }) },
    mutating: true,
    serve(request) {
      const body = (route.body ?? noFields)(request.body ?? {}, "resource") ?? {};
      const target =
        request.params.name ??
        request.query[route.namedBy ?? ""] ??
        checkName("resource.name", required("resource.name", (body as Resource).name));
      const path = pathIn(world, { ...request.params, name: target }, collection.name);
      const subject = { world, path, query: request.query, warnings: [] };
      const made = change(subject, body);
      const prefix = collection.unprefixed?.includes(name) ? "" : (collection.operationPrefix ?? "");
      return startOperation(cloud, request, subject, { ...made, type: prefix + made.type });
    },
  });

  return [
    mutation(
      "insert",
      { verb: "POST", tail: "", body: collection.shape, query: collection.insertQuery },
      (subject, body) => ({
        type: "insert",
        begin() {
          if (!world.get(subject.path)) collection.checkInsert?.(body, subject);
          beginCreate(collection, subject, structuredClone(collection.expand?.(body, subject) ?? body));
        },
        finish: () => finishCreate(collection, subject),
        succeeded: () => collection.inserted?.(subject, cloud),
      }),
    ),
    mutation("delete", { verb: "DELETE", tail: "/{name}" }, (subject) =>
      showing(
        subject,
        "delete",
        (object) => collection.deleting?.(object),
        () => {
          collection.checkDelete?.(world.need(subject.path), subject);
          checkUnused(subject, subject.path);
          destroy(collection, subject);
        },
      ),
    ),
    ...Object.entries(collection.actions ?? {}).map(([name, action]) => {
      const tail = action.namedBy ? "" : name === "update" || name === "patch" ? "/{name}" : `/{name}/${name}`;
      const route = { ...action, verb: action.verb ?? "POST", tail };
      return mutation(name, route, (subject, body) => actionChange(cloud, name, action, subject, body));
    }),
  ];
}

function questionMethods(cloud: Cloud, collection: Collection, level: Level, api: string): Method[] {
  const { world } = cloud;
  return Object.entries(collection.reads ?? {}).map(([name, read]) => ({
    id: `compute.${api}.${name}`,
    verb: read.verb,
    path: `${PROJECT}/${SCOPES[level]}/${collection.name}/{name}/${name}`,
    query: read.query,
    serve({ params, query, body }) {
      const asked = (read.body ?? noFields)(body ?? {}, "resource") ?? {};
      const path = pathIn(world, params, collection.name);
      return read.serve(world.need(path), asked, { world, path, query, warnings: [] }, cloud);
    },
  }));
}

export function collectionMethods(cloud: Cloud, collection: Collection): Method[] {
  const listed = { ...collection, fields: collection.shape.fields };
  const apis = Object.entries(collection.apis) as [Level, string][];
  const methods = apis.flatMap(([level, api]) => [
    ...readMethods(cloud.world, listed, level, api),
    ...[...writeMethods(cloud, collection, level, api), ...questionMethods(cloud, collection, level, api)].filter(
      ({ id }) => collection.onlyAt?.[level]?.some((name) => id.endsWith(`.${name}`)) ?? true,
    ),
  ]);
  const levels = apis.map(([level]) => level);
  return collection.apis.global && !collection.aggregated
    ? methods
    : [...methods, aggregatedList(cloud.world, listed, levels, collection.name)];
}
