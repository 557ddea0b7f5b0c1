/** What a manager makes of the state and the health of its VMs: when one is ready, and when it needs repair. */
import { type HealthCheck, passes } from "../balancing/health-checks.ts";
import type { Guests } from "../guests/guests.ts";
import { pathOf } from "../paths.ts";
import type { Instance } from "../shapes.ts";
import { assign, changeSize, type Fleet, type Member } from "./fleet.ts";
import { wantedRecipes } from "./roll.ts";

/** When to look at a member again. Nobody waits for a repair, since a broken VM is repaired for ever. */
export type Wait = { until: number; isRepair?: boolean } | undefined;

const checkOf = ({ world, group }: Fleet) =>
  world.get<HealthCheck>(pathOf(group.autoHealingPolicies?.[0]?.healthCheck));

export function healthOf(fleet: Fleet, guests: Guests, { vm }: Member): string | undefined {
  const check = checkOf(fleet);
  if (!check) return undefined;
  const flips = guests.look(vm);
  return flips.length === 0 ? "UNKNOWN" : passes(check, flips, Date.now()) ? "HEALTHY" : "UNHEALTHY";
}

function repair(fleet: Fleet, member: Member): undefined {
  const isForced = fleet.group.instanceLifecyclePolicy?.forceUpdateOnRepair === "YES";
  assign(member, "RECREATING", isForced ? wantedRecipes(fleet).get(member) : undefined);
}

function heal(fleet: Fleet, member: Member, failsAt: number, now: number): Wait {
  const { autoHealingPolicies, instanceLifecyclePolicy: policy = {} } = fleet.group;
  const { onFailedHealthCheck: onFailure = "DEFAULT_ACTION" } = policy;
  if ((onFailure === "DEFAULT_ACTION" ? policy.defaultActionOnFailure : onFailure) === "DO_NOTHING") return undefined;
  const until = Math.max(failsAt, (member.startedAt ?? 0) + 1000 * (autoHealingPolicies?.[0]?.initialDelaySec ?? 0));
  return now < until ? { until, isRepair: true } : repair(fleet, member);
}

function watchRunning(fleet: Fleet, guests: Guests, member: Member, now: number): Wait {
  const { updatePolicy, standbyPolicy } = fleet.group;
  const check = member.target === "RUNNING" && checkOf(fleet);
  // Without a check, a VM counts as ready while its guest still boots.
  if (check) {
    const { checkIntervalSec = 5, healthyThreshold = 2, unhealthyThreshold = 2 } = check;
    const flips = guests.look(member.vm);
    const bootEnd = guests.bootEnd(member.vm);
    if (bootEnd !== undefined) return { until: bootEnd };
    const { at = now, healthy = false } = flips.at(-1) ?? {};
    const seenAt = at + 1000 * checkIntervalSec * (healthy ? healthyThreshold : unhealthyThreshold);
    if (!healthy) return heal(fleet, member, Math.max(seenAt, (member.startedAt ?? 0) + seenAt - at), now);
    if (member.action === "VERIFYING" && !passes(check, flips, now)) return { until: seenAt };
  }
  if (member.action === "VERIFYING") {
    member.readyAt ??= now;
    const seconds = member.target === "RUNNING" ? updatePolicy?.minReadySec : standbyPolicy?.initialDelaySec;
    const until = member.readyAt + 1000 * (seconds ?? 0);
    if (now < until) return { until };
    assign(member, "NONE");
  }
  if (member.target !== "RUNNING") assign(member, member.target === "STOPPED" ? "STOPPING" : "SUSPENDING");
  return undefined;
}

/** For a member with no action under way. */
export function watch(fleet: Fleet, guests: Guests, member: Member, now: number): Wait {
  const status = fleet.world.get<Instance>(member.vm)?.status;
  if (status === "RUNNING") return watchRunning(fleet, guests, member, now);
  const resting = status === "TERMINATED" ? "STOPPED" : status;
  // Another status means that someone's operation on the VM is running.
  if (resting === member.target || (resting && resting !== "STOPPED" && resting !== "SUSPENDED")) return undefined;
  if (fleet.group.instanceLifecyclePolicy?.defaultActionOnFailure !== "DO_NOTHING") return repair(fleet, member);
  if (!status && !member.superseded) changeSize(fleet, member.target, -1);
  assign(member, status ? "NONE" : "DELETING");
  return undefined;
}
