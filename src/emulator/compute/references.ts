import { invalid, notReady } from "../errors.ts";
import type { JsonObject } from "../types.ts";
import { nameOf, type World } from "../world.ts";
import { pathOf, projectOf, regionOf, scopeOf } from "./paths.ts";
import { openProject } from "./projects.ts";
import type { Resource } from "./shapes.ts";

/** The object that a request is about, which gives partial links their project and location. */
export interface Subject {
  world: World;
  path: string;
  query: Record<string, string>;
  /** Reported by the operation. */
  warnings: JsonObject[];
}

const CHANGING = [
  "PROVISIONING",
  "STAGING",
  "STOPPING",
  "SUSPENDING",
  "CREATING",
  "DELETING",
  "PENDING",
  "PENDING_STOP",
  "RESERVING",
];

export function checkReady(path: string, object: Resource): void {
  if (CHANGING.includes(object.status ?? "")) throw notReady(path);
}

/** Reads a full or partial link into a collection as a path. A bare name is not a documented form. */
export function resolve(subject: Subject, field: string, link: string | undefined, collection: string): string {
  const form = /^(?:projects\/([^/]+)\/)?(global|(?:zones|regions)\/[^/]+)\/(\w+(?:\/family)?)\/([^/]+)$/;
  const [, project, scope, found, name] = form.exec(pathOf(link)) ?? [];
  if (found !== collection) throw invalid(field, link, "The URL is malformed.");
  return `projects/${openProject(subject.world, project ?? projectOf(subject.path))}/${scope}/${collection}/${name}`;
}

/** The same for an object that must exist and be ready. */
export function lookUp<T extends Resource>(
  subject: Subject,
  field: string,
  link: string | undefined,
  collection: string,
): [string, T] {
  const path = resolve(subject, field, link, collection);
  const object = subject.world.get<T>(path);
  if (!object) throw invalid(field, link, `The referenced ${collection} resource cannot be found.`);
  checkReady(path, object);
  return [path, object];
}

export function checkSameRegion(subject: Subject, field: string, path: string): void {
  const region = regionOf(subject.path);
  if (regionOf(path) !== region) throw invalid(field, path, `Must be in the region ${region}.`);
}

/** Returns the same path in the subject's own project, which is how types read back. */
export function inSameLocation(subject: Subject, field: string, path: string): string {
  const location = nameOf(scopeOf(subject.path));
  if (nameOf(scopeOf(path)) !== location) throw invalid(field, path, `Must be in ${location}.`);
  return scopeOf(subject.path) + path.slice(scopeOf(path).length);
}
