import { ApiError, badRequest, OperationError } from "../../errors.ts";
import { trueOrFalse } from "../../router.ts";
import { listOf, message, text } from "../../shape.ts";
import { nameOf, type World } from "../../world.ts";
import { newExternalIp } from "../allocation.ts";
import { type Action, action } from "../collection.ts";
import { checkKey } from "../encryption.ts";
import { ipIn, keys } from "../index-keys.ts";
import { canonicalType, findMachineType, platformsOf } from "../machine-types.ts";
import { pathOf, scopeOf } from "../paths.ts";
import { resolve, type Subject } from "../references.ts";
import { type Instance, Key } from "../shapes.ts";
import { timestamp } from "../store.ts";
import { machineTypeOf } from "./settings.ts";

const accessConfigsOf = (instance: Instance) =>
  (instance.networkInterfaces ?? []).flatMap((nic) => nic.accessConfigs ?? []);
const localSsdsOf = (instance: Instance) => (instance.disks ?? []).filter((disk) => disk.type === "SCRATCH");

export function setCapacity(world: World, machineType: string, available: boolean): void {
  const type = findMachineType(nameOf(machineType));
  if (!type) throw new Error(`The emulator has no machine type "${machineType}".`);
  world.put(`exhausted/${canonicalType(type).name}`, available ? undefined : {});
}

export function hasCapacity(world: World, machineType: string): boolean {
  const type = findMachineType(machineType);
  return !type || !world.get(`exhausted/${canonicalType(type).name}`);
}

export function checkCapacity(instance: Instance, { world, path }: Subject): void {
  if (hasCapacity(world, machineTypeOf(instance).name)) return;
  const why = `The zone '${scopeOf(path)}' does not have enough resources available to fulfill the request.  Try a different zone, or try again later.`;
  throw new OperationError("ZONE_RESOURCE_POOL_EXHAUSTED", why);
}

/** Not `resourceNotReady`, which a client would retry to no end. */
export function checkStopped(instance: Instance, change: string): void {
  if (instance.status === "TERMINATED") return;
  throw badRequest(`The instance '${instance.name}' is ${instance.status}. It must be stopped to change ${change}.`);
}

export function powerOn(instance: Instance, { world }: Subject): void {
  instance.status = "RUNNING";
  instance.lastStartTimestamp = timestamp(world);
  instance.cpuPlatform = instance.minCpuPlatform ?? platformsOf(machineTypeOf(instance))[0];
  for (const config of accessConfigsOf(instance)) config.natIP ||= newExternalIp(world);
  for (const disk of localSsdsOf(instance)) disk.savedState = undefined;
}

export function powerOff(instance: Instance, { world, query }: Subject, status: "TERMINATED" | "SUSPENDED"): void {
  for (const disk of localSsdsOf(instance)) {
    if (query.discardLocalSsd === undefined) {
      throw new ApiError(
        400,
        "required",
        "The VM has a Local SSD attached but an undefined value for `discardLocalSsd`.",
      );
    }
    disk.savedState = query.discardLocalSsd.toLowerCase() === "false" ? "PRESERVED" : undefined;
  }
  instance.status = status;
  instance[status === "TERMINATED" ? "lastStopTimestamp" : "lastSuspendedTimestamp"] = timestamp(world);
  instance.cpuPlatform = "Unknown CPU Platform";
  for (const config of accessConfigsOf(instance)) {
    if (world.find(keys.reservationOf(ipIn(undefined, config.natIP ?? ""))).length === 0) config.natIP = undefined;
  }
}

function checkStatus(instance: Instance, status: string, verb: string): void {
  if (instance.status !== status)
    throw badRequest(`The instance '${instance.name}' is ${instance.status}, and cannot be ${verb}.`);
}

export function start(
  instance: Instance,
  subject: Subject,
  unlocked: { source?: string; diskEncryptionKey?: Key }[] = [],
): void {
  if (instance.status === "RUNNING") return;
  checkStatus(instance, "TERMINATED", "started");
  if (!instance.disks?.some((disk) => disk.boot)) throw badRequest(`The instance '${instance.name}' has no boot disk.`);
  for (const disk of instance.disks) {
    const path = pathOf(disk.source);
    const given = unlocked.find(({ source }) => resolve(subject, "resource.disks.source", source, "disks") === path);
    checkKey("resource.disks.diskEncryptionKey", path, disk.diskEncryptionKey, given?.diskEncryptionKey);
  }
  checkCapacity(instance, subject);
  powerOn(instance, subject);
}

const staging = (instance: Instance) => (instance.status === "RUNNING" ? undefined : "STAGING");

export function stopping({ status, scheduling }: Instance): string | undefined {
  if (status === "TERMINATED") return undefined;
  return status === "RUNNING" && scheduling?.gracefulShutdown?.enabled ? "PENDING_STOP" : "STOPPING";
}

export const powerActions: Record<string, Action<Instance>> = {
  start: { during: staging, apply: (instance, _body, subject) => start(instance, subject) },
  startWithEncryptionKey: action(message({ disks: listOf(message({ source: text, diskEncryptionKey: Key })) }), {
    during: staging,
    apply: (instance, { disks }, subject) => start(instance, subject, disks),
  }),
  stop: {
    query: { discardLocalSsd: trueOrFalse },
    during: stopping,
    apply(instance, _body, subject) {
      if (instance.status !== "TERMINATED") powerOff(instance, subject, "TERMINATED");
    },
  },
  suspend: {
    query: { discardLocalSsd: trueOrFalse },
    during: () => "SUSPENDING",
    apply(instance, _body, subject) {
      checkStatus(instance, "RUNNING", "suspended");
      powerOff(instance, subject, "SUSPENDED");
    },
  },
  resume: {
    during: staging,
    apply(instance, _body, subject) {
      checkStatus(instance, "SUSPENDED", "resumed");
      checkCapacity(instance, subject);
      powerOn(instance, subject);
    },
  },
  reset: { restarts: true, apply: (instance) => checkStatus(instance, "RUNNING", "reset") },
};
