import { computeControls } from "./compute/controls.ts";
import { gkeObjects } from "./container/controls.ts";
import { isGkeLink } from "./container/paths.ts";
import { seed } from "./seeding.ts";
import type { Emulator } from "./types.ts";
import type { World } from "./world.ts";

type Controls = Pick<Emulator, "seed" | "add" | "deprecate" | "get" | "list" | "edit" | "remove" | "setCapacity">;

/** Reads and changes the world from outside the API. A path says which API its object belongs to. */
export function objectControls(world: World): Controls {
  const compute = computeControls(world);
  const gke = gkeObjects(world);
  const owner = (link: string) => (isGkeLink(link) ? gke : compute);
  return {
    ...compute,
    seed: (objects) => seed(world, objects),
    add: (link, fields) => owner(link).add(link, fields),
    get: (link) => owner(link).get(link),
    list: (link) => owner(link).list(link),
    edit: (link, change) => owner(link).edit(link, change),
    remove: (link) => owner(link).remove(link),
  };
}
