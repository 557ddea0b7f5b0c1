// Who stopped a VM. The operation log says, and it outlives any machine.
import { asText, failedAs, isPauseRequest, type Reader } from "../../core/declare/index.ts";
import { listAll, withQuery } from "../../google/address.ts";
import { operationsOf } from "../../google/api/compute-operations.ts";
import { addressOfLink } from "../../google/kinds/link.ts";
import type { compute, Instance } from "../../google/types.ts";

export const timeOf = (moment: string | null | undefined) => Date.parse(moment ?? "") || 0;

const STOP = /stop$/i;
/** The log's entries for a VM that went down although nobody asked for that. */
const MISHAP = /(preempted|guestTerminate|hostError|terminateOnHostMaintenance)$/i;
/** Google keeps an operation for at least this long. */
const LOG_KEEPS_MS = 3_600_000;

/** Its operations since it last started, oldest first. */
async function logOf(vm: Instance, reader: Reader): Promise<compute.Schema$Operation[]> {
  const log = withQuery(operationsOf(addressOfLink(asText(vm.selfLink))), { filter: `targetId eq ${asText(vm.id)}` });
  return (await listAll<compute.Schema$Operation>(log, reader))
    .filter(({ targetId, error }) => targetId === vm.id && !error)
    .filter(({ insertTime }) => timeOf(insertTime) >= timeOf(vm.lastStartTimestamp))
    .sort((a, b) => timeOf(a.insertTime) - timeOf(b.insertTime));
}

const lastOf = (log: compute.Schema$Operation[], type: RegExp) =>
  log.findLast(({ operationType }) => type.test(asText(operationType)));

/**
 * Whether the stop that the VM is in was the stop of one of our restarts. Undefined if the log holds no stop since the
 * VM last started: a guest shutdown or a preemption is none, and entries expire.
 */
export async function stoppedByUs(vm: Instance, reader: Reader): Promise<boolean | undefined> {
  const last = lastOf(await logOf(vm, reader), STOP);
  return last && isPauseRequest(last.clientOperationId ?? "");
}

/** For a VM that is not running. Where the log cannot tell, one that has long been stopped is taken to be meant so. */
export async function isStoppedOnPurpose(vm: Instance, reader: Reader): Promise<boolean> {
  if (asText(vm.status).startsWith("SUSPEND")) return true;
  if (["PROVISIONING", "STAGING", "REPAIRING", "PENDING"].includes(asText(vm.status))) return false;
  const log = await logOf(vm, reader).catch((cause) => {
    if (!failedAs(cause, "refused")) throw cause;
    return [];
  });
  const stop = lastOf(log, STOP);
  if (stop) return !isPauseRequest(stop.clientOperationId ?? "");
  const stoppedAt = timeOf(vm.lastStopTimestamp);
  const isLongAgo = stoppedAt >= timeOf(vm.lastStartTimestamp) && Date.now() - stoppedAt > LOG_KEEPS_MS;
  return isLongAgo && !lastOf(log, MISHAP);
}
