import { computeControls, isComputeLink, seedCompute } from "./compute/controls.ts";
import { gkeObjects, seedGke } from "./container/controls.ts";
import { isGkeLink } from "./container/paths.ts";
import { isRecord } from "./shape.ts";
import type { Emulator, JsonObject } from "./types.ts";
import type { World } from "./world.ts";

type Controls = Pick<Emulator, "seed" | "add" | "deprecate" | "get" | "list" | "edit" | "remove" | "setCapacity">;

function seedOne(world: World, object: unknown, position: number): void {
  const link = isRecord(object) && typeof object.selfLink === "string" ? object.selfLink : "";
  const seed = isGkeLink(link) ? seedGke : isComputeLink(link) ? seedCompute : undefined;
  if (!seed) throw new Error(`Object ${position} of the seed has no selfLink of a Compute Engine or GKE object.`);
  seed(world, link, object as JsonObject);
}

/** Reads and changes the world from outside the API. A path says which API its object belongs to. */
export function objectControls(world: World): Controls {
  const compute = computeControls(world);
  const gke = gkeObjects(world);
  const owner = (link: string) => (isGkeLink(link) ? gke : compute);
  return {
    ...compute,
    seed: (objects) =>
      world.atomically(() => {
        for (const [index, object] of objects.entries()) seedOne(world, object, index + 1);
      }),
    add: (link, fields) => owner(link).add(link, fields),
    get: (link) => owner(link).get(link),
    list: (link) => owner(link).list(link),
    edit: (link, change) => owner(link).edit(link, change),
    remove: (link) => owner(link).remove(link),
  };
}
