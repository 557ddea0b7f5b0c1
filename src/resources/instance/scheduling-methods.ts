import {
  amend,
  asText,
  equal,
  ifKnown,
  ignore,
  mapValues,
  method,
  type TableFor,
  type WorkOn,
  when,
} from "../../core/declare/index.ts";
import { vmCall } from "../../google/calls.ts";
import { lastSegment } from "../../google/place.ts";
import type { Scheduling } from "../../google/types.ts";
import {
  type Hardware,
  isSpot,
  type scheduling,
  usualMaintenance,
  usualTermination,
} from "../../parts/instance/scheduling.ts";
import { RANKS } from "./ranks.ts";
import { putVm, writable } from "./update.ts";

type SchedulingWork = WorkOn<typeof scheduling>;

export const isE2 = ({ machineType: type }: Pick<Hardware, "machineType">) =>
  lastSegment(asText(type)).startsWith("e2-");

/** These must suit the provisioning model. Where the config leaves them to the server, they change with it. */
const FOLLOW_THE_MODEL = [
  [
    "provisioning_model",
    "provisioningModel",
    ({ owner }: SchedulingWork["after"]) => (owner.preemptible ? null : "STANDARD"),
  ],
  ["on_host_maintenance", "onHostMaintenance", usualMaintenance],
  ["instance_termination_action", "instanceTerminationAction", usualTermination],
] as const;

const setScheduling = method("setScheduling", "live", (work: SchedulingWork) => {
  const { address, after, path, changes, declares, later } = work;
  const remodelled = changes(path("provisioning_model")) || changes(path("preemptible"));
  const following = FOLLOW_THE_MODEL.filter(([name]) => remodelled && !changes(path(name)) && !declares(path(name)));
  const body = later(({ live, current, request }) => {
    // The call merges, so what is to go must be sent empty.
    const cleared: Scheduling = mapValues({ ...live }, (held) => (Array.isArray(held) ? [] : null));
    const settings = { ...cleared, ...amend(live, current, request) };
    for (const [, key, usual] of following) settings[key] = asText(ifKnown(() => usual(after))) || null;
    return settings;
  });
  return [
    vmCall(address, "setScheduling", { body, rank: rankOf(work), unknownAfter: following.map(([name]) => path(name)) }),
  ];
});

/** GPUs need TERMINATE and E2 needs MIGRATE, so the maintenance policy changes while the VM's shape allows both. */
function rankOf({ before, after, have, want, changes, path }: SchedulingWork): number | undefined {
  const [had, gets] = [before.context(), after.context()];
  const reshaped = !equal(had.machineType, gets.machineType) || !equal(had.accelerators, gets.accelerators);
  if (!reshaped) return undefined;
  if (!changes(path("on_host_maintenance"))) {
    // No machine type may have fewer vCPUs than this minimum.
    const rises = Number(want.min_node_cpus) > Number(have.min_node_cpus);
    return changes(path("min_node_cpus")) ? (rises ? RANKS.afterMachineType : RANKS.beforeMachineType) : undefined;
  }
  const toMigrate = asText(want.on_host_maintenance).toUpperCase() === "MIGRATE";
  return (toMigrate ? isE2(gets) : !isE2(had)) ? RANKS.beforeMachineType : RANKS.afterMachineType;
}

const whileStopped = { ...setScheduling, level: "restart" } as const;

/** Google's own client changes this on a running VM with `instances.update`. */
const setGracefulShutdown = method("update", "live", ({ address, later }: SchedulingWork) => {
  const edited = later(({ parent, live, request }) =>
    writable({ ...parent, scheduling: { ...live, gracefulShutdown: request.gracefulShutdown } }),
  );
  // `setScheduling` would carry the edit along if it came first.
  return [{ ...putVm(address, "live", edited), rank: RANKS.release }];
});

export const schedulingChanges: TableFor<typeof scheduling> = {
  provisioning_model: whileStopped,
  preemptible: [
    when(
      "it is a Spot VM, which is always preemptible",
      ({ before, after }) => isSpot(before.owner) && isSpot(after.owner),
      ignore,
    ),
    whileStopped,
  ],
  automatic_restart: setScheduling,
  on_host_maintenance: setScheduling,
  max_run_duration: whileStopped,
  termination_time: whileStopped,
  instance_termination_action: setScheduling,
  on_instance_stop_action: whileStopped,
  local_ssd_recovery_timeout: whileStopped,
  node_affinities: whileStopped,
  min_node_cpus: whileStopped,
  availability_domain: setScheduling,
  host_error_timeout_seconds: setScheduling,
  maintenance_interval: whileStopped,
  graceful_shutdown: setGracefulShutdown,
  skip_guest_os_shutdown: setScheduling,
  preemption_notice_duration: whileStopped,
};
