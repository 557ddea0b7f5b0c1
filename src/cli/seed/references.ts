// What a stored object, or one of the API's, refers to. A reference is a path, which the configured endpoint serves:
// the host in a link is never used.
import { asList, asText, at, isObject, type Json, type JsonObject, textAt } from "../../core/value.ts";
import { isSeedable } from "../../emulator/seeding.ts";
import { regionOfLocation } from "../../google/place.ts";
import type { Stored } from "./state.ts";

const NAME = "[a-z0-9][-a-z0-9_]*";
const PROJECT = "(?:^|/)(projects/[a-z0-9][-a-z0-9.:]*)";
const COMPUTE = new RegExp(
  `${PROJECT}/((?:global|(?:zones|regions)/${NAME})/(?:images/family|[a-zA-Z]+)/${NAME})(?:\\?uniqueId=\\d+)?$`,
);
const CLUSTER = new RegExp(`${PROJECT}/(?:zones|locations)/(${NAME}/clusters/${NAME})(?:/nodePools/${NAME})?$`);

/** Users write there, and what they write is no reference, whatever it looks like. */
export const FREE_TEXT = /metadata|labels|description|annotations/i;
/** These lead on without end: to each newer image of a family, and to the networks of other teams. */
const NOT_FOLLOWED = ["deprecated", "peerings"];
/** A pool's size is in its group managers. What lies behind those holds the nodes' credentials, and no plan reads it. */
const GKE_MANAGER = /\/instanceGroupManagers\/gk[e3]-.*-grp$/;
const GKE_NODES = /\/instanceGroups\/gk[e3]-.*-grp$/;

export const isCluster = (path: string): boolean => path.split("/")[2] === "locations";
export const isFamily = (path: string): boolean => path.includes("/global/images/family/");
export const projectOf = (path: string): string => path.split("/", 2).join("/");
export const collectionOf = (path: string): string => path.split("/").at(-2) ?? "";

/** The path to read for a link or an id, if the emulator can hold what it names. A pool comes with its cluster. */
export function pathOf(link: string): string | undefined {
  const [, owner, cluster] = CLUSTER.exec(link) ?? [];
  if (cluster) return `${owner}/locations/${cluster}`;
  const [, project, rest] = COMPUTE.exec(link) ?? [];
  const path = `${project}/${rest}`;
  return rest && !GKE_NODES.test(path) && (isFamily(path) || isSeedable(path)) ? path : undefined;
}

function linksIn(value: Json | undefined): string[] {
  if (typeof value === "string") return [value];
  if (!isObject(value)) return asList(value).flatMap(linksIn);
  return Object.entries(value).flatMap(([key, item]) =>
    FREE_TEXT.test(key) || NOT_FOLLOWED.includes(key) ? [] : linksIn(item),
  );
}

const pathsOf = (links: string[]) => links.flatMap((link) => pathOf(link) ?? []);

/** The object that a resource stands for, if the emulator can hold it. An attachment's id is no path. */
export function ownPath({ type, values }: Stored): string | undefined {
  const { project, zone, location, cluster, instance } = values;
  const last = (link: Json | undefined) => asText(link).split("/").at(-1);
  const links = [asText(values.self_link), asText(values.id)];
  // Old releases of hashicorp/google gave a pool an id without the project.
  if (type === "google_container_node_pool") {
    links.push(`projects/${project}/locations/${location}/clusters/${last(cluster)}`);
  }
  if (type === "google_compute_attached_disk")
    links.push(`projects/${project}/zones/${zone}/instances/${last(instance)}`);
  return pathsOf(links)[0];
}

export const referencesOfStored = (object: Stored): string[] =>
  pathsOf([ownPath(object) ?? "", ...linksIn(object.values)]);

/** A VM and a pool name these without a link. */
function namedIn(path: string, object: JsonObject): string[] {
  const project = projectOf(path);
  const reservations = (affinity: Json | undefined, zones: Json[]) =>
    asList(at(affinity, "values")).flatMap((value) => {
      const [, owner = project, name] = /^(?:(projects\/[^/]+)\/reservations\/)?([^/]+)/.exec(asText(value)) ?? [];
      return zones.map((zone) => `${owner}/zones/${zone}/reservations/${name}`);
    });
  const place = path.split("/")[3] ?? "";
  return [
    ...reservations(object.reservationAffinity, [place]),
    ...asList(object.nodePools).flatMap((pool) => [
      ...reservations(at(pool, "config", "reservationAffinity"), asList(at(pool, "locations"))),
      `${project}/regions/${regionOfLocation(place)}/resourcePolicies/${textAt(pool, "placementPolicy", "policyName")}`,
    ]),
    // A config names the family where the state has the image, so the family must resolve as it does now.
    ...(collectionOf(path) === "images" ? [`${project}/global/images/family/${asText(object.family)}`] : []),
  ];
}

export function referencesOf(path: string, object: JsonObject): string[] {
  if (GKE_MANAGER.test(path)) return [];
  return pathsOf([...linksIn(object), ...namedIn(path, object)]);
}
