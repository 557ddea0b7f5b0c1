import { invalid } from "../../errors.ts";
import type { MachineType } from "../machine-types.ts";
import type { Scheduling } from "../shapes.ts";
import { same } from "../store.ts";

/** The reference asks for a stopped VM, but the incumbent sets these on a running one. */
const LIVE = [
  "automaticRestart",
  "onHostMaintenance",
  "instanceTerminationAction",
  "availabilityDomain",
  "hostErrorTimeoutSeconds",
  "skipGuestOsShutdown",
];

function canonicalDuration(duration: Scheduling["maxRunDuration"]): Scheduling["maxRunDuration"] {
  return duration && { seconds: duration.seconds ?? "0", nanos: duration.nanos ?? 0 };
}

/** Google drops the nanoseconds. */
function canonicalShutdown(shutdown: Scheduling["gracefulShutdown"]): Scheduling["gracefulShutdown"] {
  if (!shutdown?.maxDuration) return shutdown;
  const { seconds = "0" } = shutdown.maxDuration;
  if (Number(seconds) < 1 || Number(seconds) > 3600) {
    throw invalid("resource.scheduling.gracefulShutdown.maxDuration", seconds, "Must be from 1 to 3600 seconds.");
  }
  return { ...shutdown, maxDuration: { seconds } };
}

function canonicalTime(time: string | undefined): string | undefined {
  if (!time) return undefined;
  if (!/^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/i.test(time) || Number.isNaN(Date.parse(time))) {
    throw invalid("resource.scheduling.terminationTime", time, "Must be a timestamp in RFC 3339 format.");
  }
  return new Date(time).toISOString().replace(".000", "");
}

export function canonicalScheduling(request: Scheduling = {}, type: MachineType): Scheduling {
  const spot = request.provisioningModel === "SPOT";
  const preemptible = request.preemptible ?? spot;
  const scheduling: Scheduling = {
    ...request,
    preemptible,
    automaticRestart: request.automaticRestart ?? !preemptible,
    onHostMaintenance: request.onHostMaintenance ?? (preemptible || type.gpus ? "TERMINATE" : "MIGRATE"),
    provisioningModel: request.provisioningModel ?? (preemptible ? undefined : "STANDARD"),
    instanceTerminationAction: request.instanceTerminationAction ?? (spot ? "STOP" : undefined),
    availabilityDomain: request.availabilityDomain || undefined,
    minNodeCpus: request.minNodeCpus || undefined,
    hostErrorTimeoutSeconds: request.hostErrorTimeoutSeconds || undefined,
    skipGuestOsShutdown: request.skipGuestOsShutdown || undefined,
    gracefulShutdown: canonicalShutdown(request.gracefulShutdown),
    preemptionNoticeDuration: canonicalDuration(request.preemptionNoticeDuration),
    localSsdRecoveryTimeout: canonicalDuration(request.localSsdRecoveryTimeout),
    maxRunDuration: canonicalDuration(request.maxRunDuration),
    terminationTime: canonicalTime(request.terminationTime),
  };
  const conflict = (field: keyof Scheduling, why: string) =>
    invalid(`resource.scheduling.${field}`, scheduling[field], why);
  if (preemptible && scheduling.automaticRestart)
    throw conflict("automaticRestart", "A preemptible instance cannot restart automatically.");
  if (preemptible && scheduling.onHostMaintenance === "MIGRATE")
    throw conflict("onHostMaintenance", "A preemptible instance cannot migrate.");
  if (request.provisioningModel && preemptible !== spot)
    throw conflict("preemptible", "Must be true for the SPOT model, and only for it.");
  const { hostErrorTimeoutSeconds: timeout = 90 } = scheduling;
  if (timeout < 90 || timeout > 330 || timeout % 30 !== 0)
    throw conflict("hostErrorTimeoutSeconds", "Must be from 90 to 330, in steps of 30.");
  const { provisioningModel, instanceTerminationAction, maxRunDuration, terminationTime } = scheduling;
  if (provisioningModel === "STANDARD" && instanceTerminationAction && !maxRunDuration && !terminationTime)
    throw conflict("instanceTerminationAction", "A standard instance with no time limit takes no termination action.");
  return scheduling;
}

/** The fields that differ and that a running VM cannot change. */
export function changesNeedingStop(before: Scheduling, after: Scheduling): string[] {
  const fields = Object.keys({ ...before, ...after }) as (keyof Scheduling)[];
  return fields.filter((field) => !LIVE.includes(field) && !same(before[field], after[field]));
}
