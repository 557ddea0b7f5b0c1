/** GKE's objects are stored at "gke/projects/p/locations/l/…", apart from Compute's. */
import { regions, zones } from "../compute/locations.ts";
import { numberOf, openProject } from "../compute/projects.ts";
import type { World } from "../world.ts";
import { refused } from "./errors.ts";

const GKE_PATH =
  /^(?:https?:\/\/[^/]+(?:\/container)?\/v1(?:beta1)?\/)?projects\/([^/]+)\/(?:locations|zones)\/([^/]+)\/(clusters(?:\/.*)?)$/;

export const projectIn = (path: string) => path.split("/")[2] ?? "";
export const locationIn = (path: string) => path.split("/")[4] ?? "";
export const clusterOf = (path: string) => path.split("/").slice(0, 7).join("/");
export const isCluster = (path: string) => path.split("/").length === 7;
export const isPool = (path: string) => /^([^/]+\/){7}nodePools\/[^/]+$/.test(path);
export const isZone = (location: string) => zones.includes(location);
export const regionIn = (path: string) => locationIn(path).replace(/-(ai\d+)?[a-z]$/, "");

export function locationPath(world: World, project: string, location: string): string {
  if (!isZone(location) && !regions.includes(location)) throw refused(`Location "${location}" does not exist.`);
  return `gke/projects/${openProject(world, project)}/locations/${location}`;
}

export const isGkeLink = (link: string) => GKE_PATH.test(link);

export function pathOfLink(world: World, link: string): string {
  const [, project, location, rest] = GKE_PATH.exec(link) ?? [];
  if (!project || !location) throw new Error(`"${link}" is not the path of a GKE cluster or node pool.`);
  return `${locationPath(world, project, location)}/${rest}`;
}

/** A zonal object goes by "zones" however it was asked for. */
export function publicPath(path: string, project = projectIn(path)): string {
  const level = isZone(locationIn(path)) ? "zones" : "locations";
  return ["projects", project, level, ...path.split("/").slice(4)].join("/");
}

const ROOT = "https://container.googleapis.com/v1/";
export const selfLink = (path: string) => ROOT + publicPath(path);
/** The links in an operation carry the project's number. */
export const numberedLink = (path: string) => ROOT + publicPath(path, numberOf(projectIn(path)));
