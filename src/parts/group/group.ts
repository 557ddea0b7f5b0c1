// All that an update of a managed group does to its VMs.
import { loss, worstOf } from "../../core/declare/index.ts";
import type { InstanceGroupManager } from "../../google/types.ts";
import type { Impact } from "./impact.ts";
import { type GroupChange, impactOfRoll } from "./roll.ts";
import { impactOfRedistribution, impactOfSizes, vmCountOf } from "./size.ts";

export function impactsOf(change: GroupChange): Impact[] {
  const { before, after } = change;
  return [
    ...impactOfRoll(change),
    ...impactOfSizes(before, after),
    ...impactOfRedistribution(before, after),
    ...impactOfHealing(before, after),
  ];
}

const checkOf = ({ autoHealingPolicies }: InstanceGroupManager) => autoHealingPolicies?.[0]?.healthCheck;

/** It harms no VM that is well, so it is `live`. */
function impactOfHealing(before: InstanceGroupManager, after: InstanceGroupManager): Impact[] {
  const repairs = after.instanceLifecyclePolicy?.defaultActionOnFailure !== "DO_NOTHING";
  if (!checkOf(after) || checkOf(after) === checkOf(before) || !repairs || vmCountOf(before) === 0) return [];
  const notes = [
    "Each VM that fails the new health check will be re-created, all of them if the check cannot reach them.",
  ];
  return [{ level: "live", causes: ["autoHealingPolicies"], notes }];
}

/** What they come to together. */
export function sumOf<Cause>(impacts: readonly Impact<Cause>[]): Required<Impact<Cause>> {
  const level = worstOf(impacts.map((impact) => impact.level));
  return {
    level,
    causes: impacts.flatMap((impact) => (impact.level === level ? impact.causes : [])),
    losses: impacts.flatMap(({ losses = [] }) => losses),
    notes: [...new Set(impacts.flatMap(({ notes }) => notes))],
    fails: impacts.flatMap(({ fails = [] }) => fails),
  };
}

export function impactOfDelete(group: InstanceGroupManager): Impact<never> {
  const count = vmCountOf(group);
  return {
    level: "replace",
    causes: [],
    losses: count > 0 ? [loss("groupVms", "", { count })] : [],
    notes: count > 0 ? ["All of its VMs are deleted at once, whatever its update policy says."] : [],
  };
}
