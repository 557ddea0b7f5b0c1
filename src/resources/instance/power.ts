import {
  asText,
  type Call,
  type CallEffects,
  type FieldPath,
  failedAs,
  fieldsOf,
  itemsOf,
  loss,
  messageOf,
  type Power,
  type PowerState,
  type Site,
  warning,
} from "../../core/declare/index.ts";
import { vmCall } from "../../google/calls.ts";
import { diskLink } from "../../google/kinds/link.ts";
import { lastSegment } from "../../google/place.ts";
import type { compute, Instance } from "../../google/types.ts";
import { isReserved } from "../../google/uses.ts";
import type { InstanceWithDisk } from "../../parts/instance/boot-disk.ts";
import { isLocked, suppliedKeyOf } from "../../parts/instance/disk-keys.ts";
import { recordOn } from "../../parts/instance/swap-record.ts";
import { externalIpsOf, lossOfIp } from "./external-ips.ts";
import { disksOf, type Vm, type VmWork, vmField } from "./fields.ts";
import { stoppedByUs, timeOf } from "./stops.ts";

const STOPPED = ["TERMINATED", "STOPPED", "STOPPING", "PENDING_STOP", "DEPROVISIONING"];
const SETTLED = ["RUNNING", "TERMINATED", "STOPPED", "SUSPENDED"];

function stateOf(status: string): PowerState {
  if (STOPPED.includes(status)) return "stopped";
  return status.startsWith("SUSPEND") ? "suspended" : "running";
}

/** An ephemeral IP is released when the VM goes down, and a new one is drawn when it comes up. */
const ephemeralIps = ({ have, after }: VmWork) =>
  externalIpsOf(have).filter(({ ip }) => ip !== "" && isReserved(ip, after) !== true);

const changedByPower = ({ have, after, declares }: VmWork): FieldPath[] => [
  vmField("current_status"),
  vmField("cpu_platform"),
  // Where we may not look, the config decides, so that a look-up which fails only once changes no plan.
  ...externalIpsOf(have)
    .filter(({ ip, path }) => ip === "" || !(isReserved(ip, after) ?? declares(path)))
    .map(({ path }) => path),
];

const USUAL_GRACE_SECONDS = 600;

/** A graceful shutdown may take an hour. A time limit that ran out meanwhile would leave the VM stopped. */
export function graceOf({ scheduling }: Vm): Pick<CallEffects, "ownLimit" | "notes"> {
  const { enabled, max_duration } = fieldsOf(fieldsOf(scheduling).graceful_shutdown);
  if (enabled !== true) return {};
  const seconds = Number(fieldsOf(max_duration).seconds) || USUAL_GRACE_SECONDS;
  return { ownLimit: { extraMs: seconds * 1000 }, notes: [`Its graceful shutdown may take up to ${seconds} s.`] };
}

function down(name: "stop" | "suspend", from: PowerState, work: VmWork): Call<unknown> {
  const hasLocalSsd = itemsOf(work.have.scratch_disk).length > 0;
  return vmCall(work.address, name, {
    level: from === "stopped" ? "live" : "restart",
    query: hasLocalSsd ? { discardLocalSsd: "true" } : {},
    losses: [
      ...ephemeralIps(work).map((external) => lossOfIp(external, work.after)),
      ...(hasLocalSsd && from !== "stopped" ? [loss("localSsd")] : []),
      ...(from === "suspended" ? [loss("memory")] : []),
    ],
    unknownAfter: changedByPower(work),
    ...(name === "stop" && graceOf(work.want)),
  });
}

export function startCall(address: string, vm: Vm, site: Site, unknownAfter?: FieldPath[]): Call<unknown> {
  const disks = disksOf(vm)
    .filter(suppliedKeyOf)
    .map((disk) => {
      const unlocked: compute.Schema$CustomerEncryptionKeyProtectedDisk = {
        source: diskLink.expand(asText(disk.source), site),
        diskEncryptionKey: suppliedKeyOf(disk),
      };
      return unlocked;
    });
  return disks.length > 0
    ? vmCall(address, "startWithEncryptionKey", { body: { disks }, unknownAfter })
    : vmCall(address, "start", { unknownAfter });
}

const start = (work: VmWork) => startCall(work.address, work.want, work.after, changedByPower(work));

/** Until a stop is this old, its absence from the log is not remembered as an answer. */
const LOG_LAG_MS = 10 * 60_000;

/** A stop is named by the run that it ends, and by its own time, which the VM shows only once it is down. */
const runOf = (vm: Instance) => `${asText(vm.lastStartTimestamp)}/`;

export const power: Power<Vm, InstanceWithDisk> = {
  field: "desired_status",
  progressField: "current_status",
  state: ({ current_status }) => stateOf(asText(current_status)),
  isChanging: ({ current_status }) => !SETTLED.includes(asText(current_status)),
  wanted: ({ desired_status }) => (asText(desired_status) ? stateOf(asText(desired_status).toUpperCase()) : undefined),

  calls(from, to, work) {
    if (to === "stopped") return [down("stop", from, work)];
    if (from === "suspended") return [vmCall(work.address, "resume", { unknownAfter: changedByPower(work) })];
    return [...(from === "stopped" ? [start(work)] : []), ...(to === "suspended" ? [down("suspend", from, work)] : [])];
  },

  forbidsRestart(vm) {
    const locked = disksOf(vm).find(isLocked);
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
    const remembered = (known?.ours === true && known.at.startsWith(runOf(vm))) || recordOn(vm)?.wasRunning === true;
    try {
      const ours = await stoppedByUs(vm, reader);
      const mayShowLater = ours === undefined && Date.now() - timeOf(vm.lastStopTimestamp) < LOG_LAG_MS;
      return mayShowLater && !remembered ? undefined : { at, ours: ours ?? remembered };
    } catch (cause) {
      if (!failedAs(cause, "refused")) throw cause;
      if (remembered) return { at, ours: true };
      const summary = `Cannot tell who stopped VM "${asText(vm.name)}"`;
      reader.warn(
        warning(summary, `${messageOf(cause)}\nIf an interrupted apply did, a plan that can read the log starts it.`),
      );
      return undefined;
    }
  },
};
