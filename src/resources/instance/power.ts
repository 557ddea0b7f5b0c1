import { loss } from "../../core/cost/loss.ts";
import type { Call, Work } from "../../core/declare/method.ts";
import type { Power, PowerState, Reader } from "../../core/declare/resource.ts";
import { failedAs, messageOf, warning } from "../../core/diagnostic.ts";
import { isPauseRequest } from "../../core/run/request-id.ts";
import { asList, asText, type JsonObject, type Path, textAt } from "../../core/value.ts";
import { listAll, withQuery } from "../../google/address.ts";
import { operationsOf } from "../../google/api/compute-operations.ts";
import { post } from "../../google/collection.ts";
import { addressOfLink, diskLink } from "../../google/kinds/link.ts";
import { lastSegment } from "../../google/place.ts";
import { disksOf, lockedDisksOf, suppliedKeyOf } from "./disk-keys.ts";
import { externalIpsOf, isReserved, lossOfIp } from "./external-ips.ts";

const STOPPED = ["TERMINATED", "STOPPED", "STOPPING", "PENDING_STOP", "DEPROVISIONING"];
const SETTLED = ["RUNNING", "TERMINATED", "STOPPED", "SUSPENDED"];

function stateOf(status: string): PowerState {
  if (STOPPED.includes(status)) return "stopped";
  return status.startsWith("SUSPEND") ? "suspended" : "running";
}

/** An ephemeral IP is released when the VM goes down, and a new one is drawn when it comes up. */
function ephemeralIps({ have, scope }: Work) {
  return externalIpsOf(have).filter(({ ip }) => ip !== "" && isReserved(ip, scope) !== true);
}

const unsettledBy = (work: Work): Path[] => [
  ["current_status"],
  ["cpu_platform"],
  // Where we may not look, the config decides, so that a look-up which fails only once changes no plan.
  ...externalIpsOf(work.have)
    .filter(({ ip, path }) => ip === "" || !(isReserved(ip, work.scope) ?? work.declares(path)))
    .map(({ path }) => path),
];

function down(name: "stop" | "suspend", from: PowerState, work: Work): Call {
  const hasLocalSsd = from !== "stopped" && asList(work.have.scratch_disk).length > 0;
  const losses = [
    ...ephemeralIps(work).map((external) => lossOfIp(external, work.scope)),
    ...(hasLocalSsd ? [loss("localSsd")] : []),
    ...(from === "suspended" ? [loss("memory")] : []),
  ];
  return post(work.address, name, undefined, {
    level: from === "stopped" ? "live" : "restart",
    query: asList(work.have.scratch_disk).length > 0 ? { discardLocalSsd: "true" } : {},
    losses,
    unsettles: unsettledBy(work),
  });
}

function start(work: Work): Call {
  const disks = disksOf(work.want).flatMap((disk) => {
    const diskEncryptionKey = suppliedKeyOf(disk);
    return diskEncryptionKey ? [{ source: diskLink.expand(asText(disk.source), work.scope), diskEncryptionKey }] : [];
  });
  const rest = { unsettles: unsettledBy(work) };
  return disks.length > 0
    ? post(work.address, "startWithEncryptionKey", { disks }, rest)
    : post(work.address, "start", undefined, rest);
}

/**
 * Whether the stop that the VM is in was the stop of one of our restarts. The operation log outlives any machine.
 * Undefined if it holds no stop since the VM last started: a guest shutdown or a preemption is none, and entries expire.
 */
async function stoppedByUs(vm: JsonObject, reader: Reader): Promise<boolean | undefined> {
  const log = withQuery(operationsOf(addressOfLink(asText(vm.selfLink))), { filter: `targetId eq ${asText(vm.id)}` });
  const time = (source: JsonObject, key: string) => Date.parse(textAt(source, key)) || 0;
  const last = (await listAll(log, reader))
    .filter(({ targetId }) => targetId === vm.id)
    .filter((operation) => !operation.error && /stop$/i.test(textAt(operation, "operationType")))
    .filter((operation) => time(operation, "insertTime") >= time(vm, "lastStartTimestamp"))
    .sort((a, b) => time(a, "insertTime") - time(b, "insertTime"))
    .at(-1);
  return last && isPauseRequest(textAt(last, "clientOperationId"));
}

/** A stop is named by the run that it ends, and by its own time, which the VM shows only once it is down. */
const runOf = (vm: JsonObject) => `${asText(vm.lastStartTimestamp)}/`;

export const power: Power = {
  field: "desired_status",
  state: ({ current_status }) => stateOf(asText(current_status)),
  isChanging: ({ current_status }) => !SETTLED.includes(asText(current_status)),
  wanted: ({ desired_status }) => (asText(desired_status) ? stateOf(asText(desired_status).toUpperCase()) : undefined),

  calls(from, to, work) {
    if (to === "stopped") return [down("stop", from, work)];
    if (from === "suspended") return [post(work.address, "resume", undefined, { unsettles: unsettledBy(work) })];
    return [...(from === "stopped" ? [start(work)] : []), ...(to === "suspended" ? [down("suspend", from, work)] : [])];
  },

  forbidsRestart(vm) {
    const [locked] = lockedDisksOf(vm);
    if (locked)
      return `It could not be started again: the config lacks the key of disk ${lastSegment(asText(locked.source))}.`;
    if (vm.allow_stopping_for_update) return undefined;
    return 'To allow it, set allow_stopping_for_update = true. To change it and leave it off, set desired_status = "TERMINATED".';
  },

  ownStop: (vm) => ({ at: runOf(vm), ours: true }),

  async lastStop(vm, known, reader) {
    if (stateOf(asText(vm.status)) !== "stopped") return undefined;
    const at = runOf(vm) + asText(vm.lastStopTimestamp);
    if (known?.at === at && !known.ours) return known;
    const remembered = known?.ours === true && known.at.startsWith(runOf(vm));
    try {
      return { at, ours: (await stoppedByUs(vm, reader)) ?? remembered };
    } catch (cause) {
      if (!failedAs(cause, "refused")) throw cause;
      if (remembered) return { at, ours: true };
      const summary = `Cannot tell who stopped VM "${asText(vm.name)}"`;
      reader.warn(warning(summary, `${messageOf(cause)}\nIf an interrupted apply did, start it yourself.`));
      return undefined;
    }
  },
};
