import type { Call, Work } from "../../core/declare/method.ts";
import type { Power, PowerState, Reader } from "../../core/declare/resource.ts";
import { Failure, warning } from "../../core/diagnostic.ts";
import { isPauseRequest } from "../../core/run/request-id.ts";
import { asList, asText, type JsonObject, type Path, textAt } from "../../core/value.ts";
import { filtered, listAll } from "../../google/address.ts";
import { operationsOf } from "../../google/api/compute-operations.ts";
import { post } from "../../google/collection.ts";
import { addressOfLink, diskLink } from "../../google/kinds/link.ts";
import { lastSegment } from "../../google/place.ts";
import { disksOf, lockedDisksOf, suppliedKeyOf } from "./disk-keys.ts";
import { describeIp, externalIpsOf, isReserved } from "./external-ips.ts";

const STOPPED = ["TERMINATED", "STOPPED", "STOPPING", "PENDING_STOP", "DEPROVISIONING"];
const SETTLED = ["RUNNING", "TERMINATED", "STOPPED", "SUSPENDED"];

function stateOf(status: string): PowerState {
  if (STOPPED.includes(status)) return "stopped";
  return status.startsWith("SUSPEND") ? "suspended" : "running";
}

/** An ephemeral IP is released when the VM goes down, and a new one is drawn when it comes up. */
function ephemeralIps({ have, scope }: Work) {
  return externalIpsOf(have).filter(({ ip }) => ip === "" || isReserved(ip, scope) !== true);
}

const unsettledBy = (work: Work): Path[] => [
  ["current_status"],
  ["cpu_platform"],
  ...ephemeralIps(work).map(({ path }) => path),
];

function down(name: "stop" | "suspend", from: PowerState, work: Work): Call {
  const hasLocalSsd = from !== "stopped" && asList(work.have.scratch_disk).length > 0;
  const loses = [
    ...ephemeralIps(work).flatMap(({ ip }) => (ip ? [describeIp(ip, work.scope)] : [])),
    ...(hasLocalSsd ? ["all data on its local SSDs"] : []),
    ...(from === "suspended" ? ["its suspended memory"] : []),
  ];
  return post(work.address, name, undefined, {
    level: from === "stopped" ? "live" : "restart",
    query: asList(work.have.scratch_disk).length > 0 ? { discardLocalSsd: "true" } : {},
    discardsData: hasLocalSsd,
    loses,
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

/** Whether the stop that the VM is in was the stop of one of our restarts. The operation log outlives any machine. */
async function stoppedByUs(vm: JsonObject, reader: Reader): Promise<boolean | undefined> {
  const log = filtered(operationsOf(addressOfLink(asText(vm.selfLink))), "targetId", asText(vm.id));
  const time = (source: JsonObject, key: string) => Date.parse(textAt(source, key)) || 0;
  const last = (await listAll(log, reader))
    .filter((operation) => !operation.error && /stop$/i.test(textAt(operation, "operationType")))
    .sort((a, b) => time(a, "insertTime") - time(b, "insertTime"))
    .at(-1);
  // If it has run since, then a guest shutdown or a preemption stopped it, and those are no stop operations.
  return (
    last &&
    isPauseRequest(textAt(last, "clientOperationId")) &&
    time(vm, "lastStartTimestamp") <= time(last, "insertTime")
  );
}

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

  async lastStop(vm, known, reader) {
    if (stateOf(asText(vm.status)) !== "stopped") return undefined;
    const at = `${asText(vm.lastStartTimestamp)}/${asText(vm.lastStopTimestamp)}`;
    if (known?.at === at && !known.ours) return known;
    try {
      // The log keeps operations for a limited time, and then what we remember stands.
      return { at, ours: (await stoppedByUs(vm, reader)) ?? known?.at === at };
    } catch (cause) {
      if (!(cause instanceof Failure) || cause.kind !== "refused") throw cause;
      const summary = `Cannot tell who stopped VM "${asText(vm.name)}"`;
      reader.warn(warning(summary, `${cause.message}\nIf an interrupted apply did, start it yourself.`));
      return known?.at === at ? known : undefined;
    }
  },
};
