import { badRequest, inUse, invalid, required } from "../../errors.ts";
import { anyValue, trueOrFalse } from "../../router.ts";
import { nameOf } from "../../world.ts";
import { checkDistinct } from "../checks.ts";
import { type Action, action, create } from "../collection.ts";
import { disks } from "../disks.ts";
import { checkKey } from "../encryption.ts";
import { architectureOf, bootDiskTypeOf } from "../machine-types.ts";
import { linkTo, pathOf, projectOf, regionOf, scopeOf } from "../paths.ts";
import { checkReady, inSameLocation, resolve, type Subject } from "../references.ts";
import { AttachedDisk, type Disk, type Instance } from "../shapes.ts";
import { update } from "../store.ts";
import { checkStopped } from "./power.ts";
import { machineTypeOf } from "./settings.ts";

const FIELD = "resource.disks";

function firstFree<T>(taken: (T | undefined)[], candidate: (nth: number) => T, from = 0): T {
  for (let nth = from; ; nth++) if (!taken.includes(candidate(nth))) return candidate(nth);
}

/** Makes the disk that `initializeParams` describes. As the reference has it, an existing disk of that name is used. */
function initializeDisk(instance: Instance, request: AttachedDisk, subject: Subject, index: number): string {
  const { diskName, diskSizeGb, diskType, resourceManagerTags: _, ...settings } = request.initializeParams ?? {};
  const scope = settings.replicaZones?.length
    ? `projects/${projectOf(subject.path)}/regions/${regionOf(subject.path)}`
    : scopeOf(subject.path);
  const path = `${scope}/disks/${diskName || (request.boot ? instance.name : `${instance.name}-${index}`)}`;
  if (subject.world.get(path)) return path;
  if (request.boot)
    required(`${FIELD}[0].initializeParams.sourceImage`, settings.sourceImage || settings.sourceSnapshot);

  const typeField = `${FIELD}[${index}].initializeParams.diskType`;
  const typePath = diskType && resolve(subject, typeField, diskType, "diskTypes");
  if (typePath && scopeOf(typePath) !== scope) inSameLocation(subject, typeField, typePath);
  create(
    disks,
    { ...subject, path },
    {
      ...settings,
      type: `${scope}/diskTypes/${typePath ? nameOf(typePath) : bootDiskTypeOf(machineTypeOf(instance))}`,
      sizeGb: diskSizeGb ?? request.diskSizeGb,
      diskEncryptionKey: request.diskEncryptionKey,
      guestOsFeatures: request.guestOsFeatures,
    },
  );
  return path;
}

function claim(request: AttachedDisk, path: string, subject: Subject): Disk {
  const { world } = subject;
  const disk = world.need<Disk>(path);
  checkReady(path, disk);
  const zones = (disk.replicaZones ?? [scopeOf(path)]).map(nameOf);
  if (!zones.includes(nameOf(scopeOf(subject.path))))
    throw invalid(`${FIELD}.source`, path, "The disk must be in the instance's zone.");
  // The incumbent's acceptance tests expect this wording, and that a disk made with the VM is exempt.
  if (request.forceAttach && request.source && !disk.replicaZones)
    throw invalid(`${FIELD}.forceAttach`, true, "Force attaching zonal disks is not supported.");
  checkKey(`${FIELD}.diskEncryptionKey`, path, disk.diskEncryptionKey, request.diskEncryptionKey);
  const readOnly = request.mode === "READ_ONLY";
  if (disk.accessMode === "READ_ONLY_MANY" && !readOnly)
    throw invalid(`${FIELD}.mode`, "READ_WRITE", "The disk's access mode is READ_ONLY_MANY.");

  const isShared = disk.multiWriter || disk.accessMode === "READ_WRITE_MANY";
  const isThis = (attached: AttachedDisk) => pathOf(attached.source) === path;
  for (const user of (disk.users ?? []).map(pathOf)) {
    const theirs = world.get<Instance>(user)?.disks?.find(isThis);
    if (user === subject.path || isShared || (readOnly && theirs?.mode === "READ_ONLY")) continue;
    if (!request.forceAttach || !theirs) throw inUse(path, user);
    update<Instance>(world, user, (other) => {
      other.disks = other.disks?.filter((attached) => !isThis(attached));
    });
  }
  return disk;
}

function localSsd(instance: Instance, request: AttachedDisk): AttachedDisk {
  const { diskType, diskSizeGb = request.diskSizeGb ?? "375" } = request.initializeParams ?? {};
  if (request.boot) throw invalid(`${FIELD}[0].type`, "SCRATCH", "A local SSD cannot be the boot disk.");
  if (diskType && !diskType.endsWith("/diskTypes/local-ssd"))
    throw invalid(`${FIELD}.initializeParams.diskType`, diskType, "Must be the URL of local-ssd.");
  if (diskSizeGb !== "375" && diskSizeGb !== "3000")
    throw invalid(`${FIELD}.initializeParams.diskSizeGb`, diskSizeGb, "Must be 375 or 3000.");
  const names = (instance.disks ?? []).map((disk) => disk.deviceName);
  return {
    autoDelete: true,
    diskSizeGb,
    deviceName: request.deviceName || firstFree(names, (nth) => `local-ssd-${nth}`),
  };
}

function persistentDisk(instance: Instance, request: AttachedDisk, subject: Subject, index: number): AttachedDisk {
  if (
    request.source &&
    Object.values(request.initializeParams ?? {}).some((value) => typeof value === "string" && value)
  ) {
    throw invalid(`${FIELD}[${index}]`, request.source, "Cannot specify both 'source' and 'initializeParams'.");
  }
  if (!request.initializeParams) required(`${FIELD}[${index}].source`, request.source);
  const path = request.source
    ? resolve(subject, `${FIELD}[${index}].source`, request.source, "disks")
    : initializeDisk(instance, request, subject, index);
  if (instance.disks?.some((attached) => pathOf(attached.source) === path)) throw inUse(path, subject.path);
  const disk = claim(request, path, subject);
  const features = [...(request.guestOsFeatures ?? []), ...(disk.guestOsFeatures ?? [])].map(({ type }) => type);
  const names = (instance.disks ?? []).map((attached) => attached.deviceName);
  return {
    source: linkTo(path),
    autoDelete: request.autoDelete ?? false,
    deviceName: request.deviceName || firstFree(names, (nth) => `persistent-disk-${nth}`, index),
    architecture: disk.architecture,
    diskEncryptionKey: disk.diskEncryptionKey,
    diskSizeGb: disk.sizeGb,
    guestOsFeatures: [...new Set(features)].map((type) => ({ type })),
    licenses: disk.licenses,
    // Declared input only, yet Google returns it for a Hyperdisk boot disk.
    initializeParams:
      request.boot && nameOf(disk.type ?? "").startsWith("hyperdisk")
        ? { provisionedIops: disk.provisionedIops, provisionedThroughput: disk.provisionedThroughput }
        : undefined,
  };
}

export function attach(instance: Instance, request: AttachedDisk, subject: Subject): void {
  const others = instance.disks ?? [];
  if (request.boot && others.some((disk) => disk.boot))
    throw invalid(`${FIELD}.boot`, true, "The instance already has a boot disk.");
  if (request.deviceName && !/^[\w.-]{1,63}$/.test(request.deviceName))
    throw invalid(`${FIELD}.deviceName`, request.deviceName, "The name is malformed.");
  const index = request.boot
    ? 0
    : firstFree(
        others.map((disk) => disk.index),
        (nth) => nth,
        1,
      );
  const nvmeOnly = bootDiskTypeOf(machineTypeOf(instance)) !== "pd-standard";
  const attached: AttachedDisk = {
    kind: "compute#attachedDisk",
    index,
    boot: request.boot ?? false,
    type: request.type ?? "PERSISTENT",
    mode: request.mode ?? "READ_WRITE",
    interface: request.interface ?? (nvmeOnly ? "NVME" : "SCSI"),
    ...(request.type === "SCRATCH" ? localSsd(instance, request) : persistentDisk(instance, request, subject, index)),
  };
  instance.disks = [...others, attached].sort((a, b) => (a.index ?? 0) - (b.index ?? 0));
  checkDistinct(
    `${FIELD}.deviceName`,
    instance.disks.map((disk) => disk.deviceName),
  );
}

/** Gives a new VM its disks, and the local SSDs that come with its machine type. */
export function attachAll(instance: Instance, requests: AttachedDisk[], subject: Subject): void {
  if (!requests[0]?.boot) throw invalid(FIELD, "", "The first disk must be a boot disk.");
  for (const request of requests) attach(instance, request, subject);
  if (requests.some((request) => request.type === "SCRATCH")) return;
  const bundled = machineTypeOf(instance).localSsds ?? 0;
  for (let nth = 0; nth < bundled; nth++) attach(instance, { type: "SCRATCH", interface: "NVME" }, subject);
}

function deviceOf(instance: Instance, { query }: Subject): AttachedDisk {
  const name = required("deviceName", query.deviceName);
  const device = instance.disks?.find((disk) => disk.deviceName === name);
  if (!device) throw invalid("deviceName", name, `No attached disk found with device name '${name}'`);
  if (device.type === "SCRATCH") throw badRequest("A local SSD stays with its instance for life.");
  return device;
}

/** A disk that names no architecture fits any machine. */
function checkArchitecture(instance: Instance): void {
  const ofDisk = instance.disks?.find((disk) => disk.boot)?.architecture ?? "ARCHITECTURE_UNSPECIFIED";
  const ofMachine = architectureOf(machineTypeOf(instance));
  if (ofDisk === "ARCHITECTURE_UNSPECIFIED" || ofDisk === ofMachine) return;
  const why = `Requested boot disk architecture (${ofDisk}) is not compatible with machine type architecture (${ofMachine}).`;
  throw badRequest(`Invalid resource usage: '${why}'.`);
}

export const diskActions: Record<string, Action<Instance>> = {
  attachDisk: action(AttachedDisk, {
    query: { forceAttach: trueOrFalse },
    apply(instance, request, subject) {
      required("resource.source", request.source);
      if (request.type === "SCRATCH")
        throw badRequest("A local SSD can be attached only when the instance is created.");
      if (request.boot) checkStopped(instance, "its boot disk");
      const forceAttach = request.forceAttach || subject.query.forceAttach?.toLowerCase() === "true";
      attach(instance, { ...request, forceAttach }, subject);
      if (request.boot) checkArchitecture(instance);
    },
  }),
  detachDisk: {
    query: { deviceName: anyValue },
    apply(instance, _body, subject) {
      const device = deviceOf(instance, subject);
      if (device.boot) checkStopped(instance, "its boot disk");
      instance.disks = instance.disks?.filter((disk) => disk !== device);
    },
  },
  setDiskAutoDelete: {
    query: { deviceName: anyValue, autoDelete: trueOrFalse },
    apply(instance, _body, subject) {
      deviceOf(instance, subject).autoDelete =
        required("autoDelete", subject.query.autoDelete).toLowerCase() === "true";
    },
  },
};
