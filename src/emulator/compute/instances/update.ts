/** `instances.update`: a PUT of the whole VM, under a ceiling on how far it may disrupt it. */
import { ApiError, invalid, required, staleFingerprint } from "../../errors.ts";
import { trueOrFalse } from "../../router.ts";
import { checkDistinct } from "../checks.ts";
import { type Action, action } from "../collection.ts";
import { pathOf } from "../paths.ts";
import { resolve, type Subject } from "../references.ts";
import { type AttachedDisk, Instance } from "../shapes.ts";
import { same } from "../store.ts";
import { attach } from "./attached-disks.ts";
import { powerOff, start } from "./power.ts";
import { canonicalSettings, canonicalShielding, checkFit } from "./settings.ts";

const LEVELS = ["NO_EFFECT", "REFRESH", "RESTART"];
const [NO_EFFECT, REFRESH, RESTART] = [0, 1, 2];
const REFRESHED = [
  "canIpForward",
  "deletionProtection",
  "description",
  "labels",
  "metadata",
  "partnerMetadata",
  "tags",
];
const FIXED = [
  "name",
  "hostname",
  "confidentialInstanceConfig",
  "instanceEncryptionKey",
  "keyRevocationActionType",
  "privateIpv6GoogleAccess",
] as const;
const level = /^(NO_EFFECT|REFRESH|RESTART)$/;

/** Returns the level that the changes need. */
function replaceDisks(instance: Instance, requests: AttachedDisk[], subject: Subject): number {
  const before = instance.disks ?? [];
  const existing = requests.map(({ source, deviceName }) => {
    const path = source && resolve(subject, "resource.disks.source", source, "disks");
    return before.find((disk) =>
      path ? pathOf(disk.source) === path : disk.type === "SCRATCH" && disk.deviceName === deviceName,
    );
  });
  const echoed = requests.findIndex((request, index) => existing[index] && request.initializeParams);
  if (echoed >= 0) {
    // Google reads them as the request for a new disk, of the default type.
    const params = requests[echoed]?.initializeParams;
    const why = params?.provisionedIops
      ? "Provisioned IOPS cannot be specified with disk type pd-balanced."
      : "Cannot be specified for a disk that is already attached.";
    throw invalid(`resource.disks[${echoed}].initializeParams`, params?.provisionedIops ?? "", why);
  }
  const added = requests.filter((_request, index) => !existing[index]);
  const comeOrGo = [...added, ...before.filter((disk) => !existing.includes(disk))];
  if (comeOrGo.some((disk) => disk.type === "SCRATCH"))
    throw invalid("resource.disks", "", "Local SSDs cannot be changed.");
  let needed = comeOrGo.some((disk) => disk.boot) ? RESTART : comeOrGo.length > 0 ? REFRESH : NO_EFFECT;

  instance.disks = existing.flatMap((disk, index) => {
    if (!disk) return [];
    const { autoDelete = false, mode = "READ_WRITE", deviceName = disk.deviceName } = requests[index] ?? {};
    const next = { ...disk, autoDelete, mode, deviceName };
    if (!same(next, disk)) needed = Math.max(needed, disk.boot || deviceName !== disk.deviceName ? RESTART : REFRESH);
    return next;
  });
  for (const request of added) attach(instance, request, subject);
  if (!instance.disks.some((disk) => disk.boot)) throw invalid("resource.disks", "", "The instance needs a boot disk.");
  checkDistinct(
    "resource.disks.deviceName",
    instance.disks.map((disk) => disk.deviceName),
  );
  return needed;
}

function levelOf(field: keyof Instance, before: Instance, after: Instance): number {
  // The incumbent's client drops a false or empty value when it sends the VM back.
  if (same(before[field] || undefined, after[field] || undefined)) return NO_EFFECT;
  if (field !== "scheduling") return REFRESHED.includes(field) ? REFRESH : RESTART;
  const refreshed = { nodeAffinities: [], gracefulShutdown: {} };
  return same({ ...before.scheduling, ...refreshed }, { ...after.scheduling, ...refreshed }) ? REFRESH : RESTART;
}

/** Only the fields that the emulator models, as a request would carry them. */
function asRequest(instance: Instance): Instance {
  const known = Object.entries(instance).filter(([field]) => Instance.fields.includes(field));
  return Instance(Object.fromEntries(known), "resource") ?? {};
}

function replace(instance: Instance, request: Instance, subject: Subject): void {
  if (required("resource.fingerprint", request.fingerprint) !== instance.fingerprint)
    throw staleFingerprint("instance");
  const current = asRequest(instance);
  const interfaces = ({ networkInterfaces = [] }: Instance) =>
    networkInterfaces.map((nic) => ({ ...nic, fingerprint: undefined }));
  const fixed = same(interfaces(current), interfaces(request))
    ? FIXED.find((field) => !same(current[field], request[field]))
    : "networkInterface";
  if (fixed) throw new ApiError(400, "invalid", `Updating '${fixed}' is not supported`);

  const diskLevel = replaceDisks(instance, request.disks ?? [], subject);
  const settingsOf = (wanted: Instance): Instance => ({
    ...canonicalSettings(subject, wanted, current),
    shieldedInstanceConfig: canonicalShielding(instance, wanted.shieldedInstanceConfig),
  });
  const [before, after] = [settingsOf(current), settingsOf(request)];
  checkFit(Object.assign(instance, after));

  // The default ceiling is undocumented. With REFRESH, a client that leaves it out never restarts a VM unawares.
  const { minimalAction = "NO_EFFECT", mostDisruptiveAllowedAction: ceiling = "REFRESH" } = subject.query;
  const levels = (Object.keys(after) as (keyof Instance)[]).map((field) => levelOf(field, before, after));
  const worst = instance.status === "TERMINATED" ? REFRESH : RESTART;
  const needed = Math.min(worst, Math.max(diskLevel, LEVELS.indexOf(minimalAction), ...levels));
  if (needed > LEVELS.indexOf(ceiling)) {
    throw invalid(
      "mostDisruptiveAllowedAction",
      ceiling,
      `The update is INFEASIBLE: it requires the action ${LEVELS[needed]}.`,
    );
  }
  if (needed === RESTART) {
    powerOff(instance, subject, "TERMINATED");
    start(instance, subject);
  }
}

export const updateAction: Action<Instance> = action(Instance, {
  verb: "PUT",
  query: { minimalAction: level, mostDisruptiveAllowedAction: level, discardLocalSsd: trueOrFalse },
  apply: replace,
});
