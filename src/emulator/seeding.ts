import { readFile } from "node:fs/promises";
import { setMembers } from "./compute/balancing/members.ts";
import { isComputeLink, seedCompute } from "./compute/controls.ts";
import { collections } from "./compute/index.ts";
import { indexKeys } from "./compute/index-keys.ts";
import { collectionOf, pathOf, projectOf } from "./compute/paths.ts";
import { openProject } from "./compute/projects.ts";
import type { Instance } from "./compute/shapes.ts";
import { digest } from "./compute/store.ts";
import { seedGke } from "./container/controls.ts";
import { isGkeLink } from "./container/paths.ts";
import { readSeed } from "./seed-file.ts";
import { isRecord } from "./shape.ts";
import type { JsonObject } from "./types.ts";
import { World } from "./world.ts";

const LISTED_GAPS = 3;
const reasonOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
const whyRefused = (error: unknown) =>
  error instanceof TypeError ? "A field has the wrong type, or is missing." : reasonOf(error);

/** A provider compares a VM's account with the project's default one, whose address holds the project's number. */
function seedProject(world: World, link: string, { defaultServiceAccount, defaultNetworkTier }: JsonObject): void {
  const id = openProject(world, projectOf(pathOf(link)));
  const given = Object.entries({ defaultServiceAccount, defaultNetworkTier }).filter(([, value]) => value);
  if (given.some(([, value]) => typeof value !== "string")) throw new TypeError();
  world.put(`projects/${id}`, { ...world.need(`projects/${id}`), ...Object.fromEntries(given) });
  const number = /^(\d+)-compute@/.exec(String(defaultServiceAccount))?.[1];
  if (number) world.put(`projectNumbers/${number}`, { id });
}

/** The API lists a group's VMs apart from it. A seed has their links in `members`. */
function seedGroup(world: World, link: string, { members, ...group }: JsonObject): void {
  seedCompute(world, link, group);
  if (members === undefined) return;
  if (!Array.isArray(members) || !members.every((vm) => typeof vm === "string")) throw new TypeError();
  setMembers(world, pathOf(link), members.map(pathOf));
}

function seederOf(link: string) {
  if (isGkeLink(link)) return seedGke;
  if (isComputeLink(link)) return collectionOf(pathOf(link)) === "instanceGroups" ? seedGroup : seedCompute;
  return /^projects\/[^/]+$/.test(pathOf(link)) ? seedProject : undefined;
}

/** Whether a seed may hold the Compute object at this path. A pool's groups have no collection. */
export function isSeedable(path: string): boolean {
  const [name, level = ""] = [collectionOf(path), path.split("/")[2]];
  if (name === "instanceGroupManagers" && level === "zones") return true;
  return collections.some((collection) => collection.name === name && Object.hasOwn(collection.apis, level));
}

/** Gives a function that says why an emulator would not start with an object, if it would not. */
export function seedChecker(): (link: string, object: JsonObject) => string | undefined {
  const world = new World(indexKeys);
  return (link, object) => {
    const seed = seederOf(link);
    if (!seed) return "It has no selfLink of a Compute Engine or GKE object.";
    try {
      world.atomically(() => seed(world, link, structuredClone(object)));
      return undefined;
    } catch (error) {
      return whyRefused(error);
    }
  };
}

function seedOne(world: World, object: unknown, position: number): void {
  const link = isRecord(object) && typeof object.selfLink === "string" ? object.selfLink : "";
  const seed = seederOf(link);
  if (!seed) throw new Error(`Object ${position} of the seed has no selfLink of a Compute Engine or GKE object.`);
  try {
    seed(world, link, object as JsonObject);
  } catch (error) {
    throw new Error(`Object ${position} of the seed, ${pathOf(link)}: ${whyRefused(error)}`);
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
