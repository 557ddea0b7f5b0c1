import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../shape.ts";
import type { JsonObject } from "../types.ts";
import { nameOf, type World } from "../world.ts";
import { ipOfAddress, ipsOfInstance, keys } from "./index-keys.ts";
import { collectionOf, linkTo, pathOf, scopeOf } from "./paths.ts";
import type { Address, Disk, Instance, Resource } from "./shapes.ts";

const EMPTY_FINGERPRINT = "42WmSpB8rSM=";
const LABELLED = ["instances", "disks", "addresses", "images", "snapshots", "instantSnapshots"];
/** An empty value within these is the client's own, and stays. */
const VERBATIM = ["partnerMetadata", "allInstancesConfig"];

export const digest = (value: unknown) => createHash("sha256").update(JSON.stringify(value)).digest();
export const fingerprint = (value: unknown) => digest(value).toString("base64", 0, 8);

/** Compute prints Pacific time. */
export const timestamp = (world: World) => new Date(world.now() - 8 * 3_600_000).toISOString().replace("Z", "-08:00");

/** Too large for a JavaScript number, as real ids are. */
export function newId(world: World): string {
  for (;;) {
    const id = ((digest(world.next("id")).readBigUInt64BE() >> 2n) + 10n ** 18n).toString();
    // A seed that came from another emulator holds ids from the same sequence.
    if (world.find(keys.id(id)).length === 0) return id;
  }
}

/** The fields that the server gives every new object. */
export function identity(world: World, path: string, kind: string): Resource {
  const scope = scopeOf(path);
  const level = collectionOf(scope);
  return {
    kind: `compute#${kind}`,
    id: newId(world),
    creationTimestamp: timestamp(world),
    name: nameOf(path),
    selfLink: linkTo(path),
    ...(level === "zones" && { zone: linkTo(scope) }),
    ...(level === "regions" && { region: linkTo(scope) }),
  };
}

/** A deep copy without what the API leaves out of replies: empty lists, maps and strings, and request options. */
export function pruned<T>(value: T): T {
  if (Array.isArray(value)) return value.map(pruned) as T;
  if (!isRecord(value)) return value;
  const result: Record<string, unknown> = {};
  for (const [key, entry] of Object.entries(value)) {
    if (entry === undefined || entry === null || key === "params" || (Array.isArray(entry) && entry.length === 0))
      continue;
    if (entry === "" && key !== "description" && key !== "value") continue;
    if (VERBATIM.includes(key)) result[key] = structuredClone(entry);
    else if (key !== "labels") result[key] = pruned(entry);
    else if (Object.keys(entry).length > 0) result[key] = Object.fromEntries(Object.entries(entry).sort());
  }
  return result as T;
}

export const same = (a: unknown, b: unknown) => isDeepStrictEqual(pruned({ a }), pruned({ a: b }));

function stampInstance(instance: Instance): void {
  const { tags, metadata } = instance;
  instance.tags = { ...tags, fingerprint: tags?.items ? fingerprint(tags.items) : EMPTY_FINGERPRINT };
  instance.metadata = { kind: "compute#metadata", ...metadata, fingerprint: fingerprint(metadata?.items ?? []) };
  // A stop changes an interface's fingerprint. After it, access configs do not count: to move an interface, the
  // incumbent reads the fingerprint, deletes the access config and then sends that fingerprint.
  const stopped = instance.status === "TERMINATED";
  for (const nic of instance.networkInterfaces ?? []) {
    const { fingerprint: _, accessConfigs, ...settings } = nic;
    nic.fingerprint = fingerprint([settings, stopped ? "stopped" : accessConfigs]);
  }
}

/** Every write goes through here, so that fingerprints and what other objects say of this one stay right. */
export function save(world: World, path: string, given: JsonObject): void {
  const collection = collectionOf(path);
  const before = world.get(path);
  const object = pruned(given);
  if (LABELLED.includes(collection))
    object.labelFingerprint = object.labels ? fingerprint(object.labels) : EMPTY_FINGERPRINT;
  if (collection === "instances") stampInstance(object as Instance);
  if (collection === "instances" || collection === "subnetworks") {
    object.fingerprint = fingerprint({ ...object, fingerprint: undefined });
  }
  world.put(path, object);

  if (collection === "instances") followInstance(world, path, before as Instance | undefined, object as Instance);
  if (collection === "disks") followDisk(world, path, before as Disk | undefined, object as Disk);
  if (collection === "addresses" && !before) {
    for (const user of world.find(keys.instancesAt(ipOfAddress(object as Address)))) setUser(world, path, user, true);
  }
}

export function discard(world: World, path: string): void {
  const before = world.get(path);
  world.put(path, undefined);
  if (collectionOf(path) === "instances") followInstance(world, path, before as Instance | undefined, undefined);
}

export function update<T extends JsonObject>(world: World, path: string, change: (object: T) => void): void {
  const object = structuredClone(world.need<T>(path));
  change(object);
  save(world, path, object);
}

function followInstance(world: World, path: string, before: Instance | undefined, after: Instance | undefined): void {
  const heldBy = (instance: Instance | undefined) => [
    ...(instance?.disks ?? []).flatMap((disk) => (disk.source ? pathOf(disk.source) : [])),
    ...ipsOfInstance(instance).flatMap((ip) => world.find(keys.reservationOf(ip))),
  ];
  const held = heldBy(after);
  for (const used of new Set([...heldBy(before), ...held])) setUser(world, used, path, held.includes(used));
}

function followDisk(world: World, path: string, before: Disk | undefined, disk: Disk): void {
  if (before?.sizeGb === disk.sizeGb) return;
  for (const user of world.find(keys.usersOf(path))) {
    if (!before) setUser(world, path, user, true);
    else {
      update<Instance>(world, user, (instance) => {
        for (const attached of instance.disks ?? [])
          if (pathOf(attached.source) === path) attached.diskSizeGb = disk.sizeGb;
      });
    }
  }
}

function setUser(world: World, path: string, user: string, using: boolean): void {
  const object = world.get<Disk>(path);
  const others = (object?.users ?? []).filter((link) => pathOf(link) !== user);
  if (!object || using === others.length < (object.users?.length ?? 0)) return;
  const users = using ? [...others, linkTo(user)] : others;
  const follows =
    collectionOf(path) === "disks"
      ? { [using ? "lastAttachTimestamp" : "lastDetachTimestamp"]: timestamp(world) }
      : { status: users.length > 0 ? "IN_USE" : "RESERVED" };
  world.put(path, pruned({ ...object, users, ...follows }));
}
