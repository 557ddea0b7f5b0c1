import { readFile } from "node:fs/promises";
import { isComputeLink, seedCompute } from "./compute/controls.ts";
import { pathOf } from "./compute/paths.ts";
import type { Instance } from "./compute/shapes.ts";
import { digest } from "./compute/store.ts";
import { seedGke } from "./container/controls.ts";
import { isGkeLink } from "./container/paths.ts";
import { readSeed } from "./seed-file.ts";
import { isRecord } from "./shape.ts";
import type { JsonObject } from "./types.ts";
import type { World } from "./world.ts";

const LISTED_GAPS = 3;
const reasonOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

function seedOne(world: World, object: unknown, position: number): void {
  const link = isRecord(object) && typeof object.selfLink === "string" ? object.selfLink : "";
  const seed = isGkeLink(link) ? seedGke : isComputeLink(link) ? seedCompute : undefined;
  if (!seed) throw new Error(`Object ${position} of the seed has no selfLink of a Compute Engine or GKE object.`);
  try {
    seed(world, link, object as JsonObject);
  } catch (error) {
    const why = error instanceof TypeError ? "A field has the wrong type, or is missing." : reasonOf(error);
    throw new Error(`Object ${position} of the seed, ${pathOf(link)}: ${why}`);
  }
}

/** Stores all of the objects, or none. */
export function seed(world: World, objects: readonly unknown[]): void {
  world.atomically(() => {
    for (const [index, object] of objects.entries()) seedOne(world, object, index + 1);
  });
}

/** A provider reads a VM's disks and subnetworks too, which `gcloud compute instances list` only names. */
function gapsIn(world: World, objects: unknown[]): string[] {
  const used = (objects as Instance[]).flatMap(({ disks, networkInterfaces }) => [
    ...(disks ?? []).map((disk) => disk.source),
    ...(networkInterfaces ?? []).flatMap((nic) => [nic.network, nic.subnetwork]),
  ]);
  const gaps = [...new Set(used.map(pathOf))].filter((path) => path && !world.get(path));
  if (gaps.length === 0) return [];
  const more = gaps.length > LISTED_GAPS ? ` and ${gaps.length - LISTED_GAPS} more` : "";
  return [`Seeded VMs use objects that no seed holds: ${gaps.slice(0, LISTED_GAPS).join(", ")}${more}.`];
}

/** Loads each file, and returns what to tell the user. A world that was kept takes the same seed only once. */
export async function seedFromFiles(world: World, files: readonly string[]): Promise<string[]> {
  const notes: string[] = [];
  let loaded: unknown[] = [];
  for (const file of files) {
    try {
      const objects = readSeed(await readFile(file));
      const mark = `seeds/${digest(objects).toString("hex", 0, 16)}`;
      if (objects.length > 0 && world.get(mark)) {
        notes.push(`${file} was loaded before. The changes made since then stand.`);
        continue;
      }
      seed(world, objects);
      world.put(mark, {});
      loaded = loaded.concat(objects);
      notes.push(`Loaded ${objects.length} ${objects.length === 1 ? "object" : "objects"} from ${file}.`);
    } catch (error) {
      const absent = (error as NodeJS.ErrnoException).code === "ENOENT";
      throw new Error(`Cannot load the seed ${file}: ${absent ? "There is no such file." : reasonOf(error)}`);
    }
  }
  return [...notes, ...gapsIn(world, loaded)];
}
