import { retyped } from "../shape.ts";
import type { Emulator, JsonObject } from "../types.ts";
import { nameOf, type World } from "../world.ts";
import { create, destroy, type Level } from "./collection.ts";
import { collections } from "./index.ts";
import { setCapacity } from "./instances/power.ts";
import { regions, zones } from "./locations.ts";
import { collectionOf, linkTo, pathOf, projectOf } from "./paths.ts";
import { openProject } from "./projects.ts";
import type { Image } from "./shapes.ts";
import { save, update } from "./store.ts";

const OBJECT_PATH = /^projects\/[^/]+\/(global|(zones|regions)\/[^/]+)\/\w+\/[^/]+$/;

type Controls = Pick<Emulator, "add" | "deprecate" | "get" | "list" | "edit" | "remove" | "setCapacity">;

export const isComputeLink = (link: string) => OBJECT_PATH.test(pathOf(link));

const collectionAt = (path: string) =>
  collections.find(
    ({ name, apis }) => OBJECT_PATH.test(path) && name === collectionOf(path) && apis[path.split("/")[2] as Level],
  );

function openPath(world: World, link: string): string {
  const path = pathOf(link);
  if (!path.startsWith("projects/"))
    throw new Error(`"${link}" is neither a Compute link nor a path that begins with "projects/".`);
  return path.replace(/^projects\/[^/]+/, `projects/${openProject(world, projectOf(path))}`);
}

export function seedCompute(world: World, link: string, object: JsonObject): void {
  const path = openPath(world, link);
  const [, , level, location = ""] = path.split("/");
  if (level !== "global" && !(level === "zones" ? zones : regions).includes(location)) {
    throw new Error(`The emulator has no location "${location}".`);
  }
  const collection = collectionAt(path);
  if (!collection && collectionOf(path) !== "operations") {
    throw new Error(
      `The emulator serves no ${level === "global" ? "global" : level === "zones" ? "zonal" : "regional"} ${collectionOf(path)}.`,
    );
  }
  const fields = collection ? retyped(collection.shape, object, collection.kind) : object;
  save(world, path, { ...fields, name: nameOf(path), selfLink: linkTo(path) });
}

/** Reads and changes the world from outside the API. */
export function computeControls(world: World): Controls {
  const open = (link: string) => openPath(world, link);
  const subjectAt = (link: string) => ({ world, path: open(link), query: {}, warnings: [] });
  const edit = <T extends JsonObject>(link: string, change: (object: T) => void) =>
    world.atomically(() => update(world, open(link), change));

  return {
    add: (link, fields = {}) =>
      world.atomically(() => {
        const subject = subjectAt(link);
        const collection = collectionAt(subject.path);
        if (!collection) throw new Error(`The emulator cannot create "${link}".`);
        const request = collection.shape(fields, "resource") ?? {};
        create(collection, subject, collection.sample?.(request, subject) ?? request);
        return structuredClone(world.need(subject.path));
      }),
    deprecate: (link, state = "DEPRECATED") =>
      edit<Image>(link, (image) => {
        image.deprecated = { state };
      }),
    get: (link) => structuredClone(world.get(open(link))),
    list: (link) => structuredClone(world.list(open(link))).sort((a, b) => (String(a.name) < String(b.name) ? -1 : 1)),
    edit,
    remove: (link) =>
      world.atomically(() => {
        const subject = subjectAt(link);
        destroy(collectionAt(subject.path), subject);
      }),
    setCapacity: (machineType, available) => setCapacity(world, machineType, available),
  };
}
