// A group's update policy, with Google's defaults filled in.
import type { compute, InstanceGroupManager } from "../../google/types.ts";
import { type Action, actionOf, type Bounds } from "./action.ts";

export type Amount = compute.Schema$FixedOrPercent;

/** What a fixed number or a percentage comes to in a group of `size`. */
export const amountOf = ({ fixed, percent }: Amount, size: number, round = Math.ceil): number =>
  percent ? round((percent * size) / 100) : (fixed ?? 0);

export const zonesOf = ({ distributionPolicy, region }: InstanceGroupManager): number =>
  distributionPolicy?.zones?.length || (region ? 3 : 1);

/** Undefined for an opportunistic group, which updates no VM by itself. */
export function proactiveBounds({ updatePolicy: policy }: InstanceGroupManager): Bounds | undefined {
  if (policy?.type !== "PROACTIVE") return undefined;
  return {
    floor: actionOf(policy.minimalAction, "REPLACE"),
    ceiling: actionOf(policy.mostDisruptiveAllowedAction, "REPLACE"),
  };
}

export interface Pace {
  /** How many VMs are updated at once. */
  atOnce: number;
  /** How many of those are out of service, with no substitute running yet. */
  down: number;
}

export function paceOf(group: InstanceGroupManager, action: Action, size: number): Pace {
  const { maxSurge, maxUnavailable, replacementMethod } = group.updatePolicy ?? {};
  const usual = { fixed: zonesOf(group) };
  const surge = action === "REPLACE" && replacementMethod !== "RECREATE" ? amountOf(maxSurge ?? usual, size) : 0;
  const down = amountOf(maxUnavailable ?? usual, size, Math.floor) || (surge ? 0 : 1);
  return { atOnce: surge + down, down };
}

/** Whether some VM is on another template than the group names. No status says how many, or which. */
export const isOffTarget = ({ status }: InstanceGroupManager): boolean => status?.versionTarget?.isReached === false;

export const isBehind = (group: InstanceGroupManager): boolean =>
  isOffTarget(group) || group.status?.stateful?.perInstanceConfigs?.allEffective === false;
