// What hashicorp/google's changes to templates, managed groups and per-instance configs do to VMs.
import { type Cost, costAt } from "../../core/cost/cost.ts";
import { loss } from "../../core/cost/loss.ts";
import { isAbandoned } from "../../core/declare/controls.ts";
import { worstOf } from "../../core/level.ts";
import { type Attributes, asText, distinct, hasUnknown, type Path } from "../../core/value.ts";
import type { InstanceGroupManager } from "../../google/types.ts";
import { actionOf } from "../../parts/group/action.ts";
import { impactsOf } from "../../parts/group/group.ts";
import { type Impact, showDifference } from "../../parts/group/impact.ts";
import { type Host, impactOnMember } from "../../parts/group/member.ts";
import { isOffTarget, proactiveBounds } from "../../parts/group/policy.ts";
import { vmCountOf } from "../../parts/group/size.ts";
import { movesBetween } from "../../parts/group/versions.ts";
import { costOfForgetting } from "../offline.ts";
import { changedPaths } from "../plan-values.ts";
import { groupOf, preservedStateOf, sidesOf, textOr } from "./group-values.ts";
import { type Neighbours, templateKey } from "./neighbours.ts";
import { makesNoCall } from "./rule.ts";

export interface Planned {
  before: Attributes | null;
  after: Attributes | null;
  /** Set for a replacement. It is empty if no field causes that. */
  replacedBy?: readonly Path[];
  neighbours: Neighbours;
}

const ARGUMENTS: Partial<Record<keyof InstanceGroupManager, string>> = {
  versions: "version",
  updatePolicy: "update_policy",
  allInstancesConfig: "all_instances_config",
  targetSize: "target_size",
  targetStoppedSize: "target_stopped_size",
  targetSuspendedSize: "target_suspended_size",
  distributionPolicy: "distribution_policy_target_shape",
};

function costOf(impacts: readonly Impact<unknown>[], causes: Path[]): Cost {
  const level = worstOf(impacts.map((impact) => impact.level));
  const notes = distinct(impacts.flatMap((impact) => impact.notes));
  const reasons = impacts.flatMap(({ fails = [] }) => fails);
  return costAt(level === "live" ? "change" : "members", level, {
    causes,
    losses: impacts.flatMap(({ losses = [] }) => losses),
    notes,
    // One warning, since the engines fold those with the same summary.
    advice: notes.length > 0 ? [notes.join("\n")] : [],
    obstacles: reasons.map((reason) => ({ kind: "expectedFailure", reason })),
  });
}

/** `impact` is what the delete does, unless the object's `deletion_policy` stands in its way. */
function removal(before: Attributes, { replacedBy }: Planned, impact: Omit<Impact<never>, "causes">): Cost {
  if (isAbandoned(before))
    return { ...costOfForgetting(replacedBy), ...(impact.level === "live" && { level: "live" }) };
  const cost = costOf([{ ...impact, causes: [] }], [...(replacedBy ?? [])]);
  if (before.deletion_policy === "PREVENT") {
    cost.obstacles.push({ kind: "protection", reason: "Its deletion_policy forbids deleting it." });
  }
  return { ...cost, outcome: replacedBy ? "replace" : "delete" };
}

/** No VM depends on its template. What a new one does is announced at the group or the VM that takes it. */
export function costOfTemplate(planned: Planned): Cost {
  const { before, after, replacedBy } = planned;
  if (!before) return costAt("change", "live");
  if (!after || replacedBy) return removal(before, planned, { level: "live", notes: [] });
  const causes = changedPaths(before, after);
  // The API cannot update a template at all.
  const isLost = causes.some(
    ([name]) =>
      !["timeouts", "deletion_policy", "max_disruption"].includes(String(name)) && !String(name).endsWith("labels"),
  );
  const notes = isLost ? (makesNoCall().notes ?? []) : [];
  return costAt("change", "live", { causes, notes, advice: notes });
}

export function costOfGroup(planned: Planned): Cost {
  const { before: prior, after: next, replacedBy, neighbours } = planned;
  if (!prior) return costAt("change", "live");
  if (!next || replacedBy) {
    const count = vmCountOf(groupOf(prior));
    const losses = count > 0 ? [loss("groupVms", "", { count })] : [];
    const notes = count > 0 ? ["All of its VMs are deleted at once, whatever its update policy says."] : [];
    const isIgnored = Boolean(prior.zone) && (isAbandoned(prior) || prior.deletion_policy === "PREVENT");
    if (isIgnored) notes.push("hashicorp/google 7.33.0 deletes a zonal group whatever its deletion_policy says.");
    return removal(isIgnored ? { ...prior, deletion_policy: null } : prior, planned, {
      level: "replace",
      losses,
      notes,
    });
  }
  const sides = sidesOf(prior, next);
  const impacts = impactsOf({
    ...sides,
    differenceOf: (from, to) =>
      neighbours.differenceOf?.(from.instanceTemplate ?? "", {
        key: to.instanceTemplate ?? undefined,
        index: sides.after.versions?.indexOf(to) ?? 0,
      }),
  });
  const level = worstOf(impacts.map((impact) => impact.level));
  const named = impacts.flatMap((impact) =>
    impact.level === level ? impact.causes.map((cause) => ARGUMENTS[cause]) : [],
  );
  const changed = changedPaths(prior, next);
  const causes = changed.filter(([name]) => level === "live" || named.includes(String(name)));
  const cost = costOf(impacts, causes);
  if (level !== "live" && hasUnknown(next.update_policy)) {
    cost.notes = [...cost.notes, "update_policy is not known until apply, so the update may prove gentler."];
  }
  return cost;
}

/** What a per-instance config must know of its group. `planned` is the group after this plan's update, if it has one. */
export function hostOf(prior: Attributes, planned: Attributes | null): Host {
  const { before, after, isSplitOpen } = sidesOf(prior, planned ?? prior);
  const moves = isSplitOpen || movesBetween(before, after, vmCountOf(before), 0).count > 0;
  return {
    proactive: distinct([before, after].flatMap((group) => proactiveBounds(group) ?? [])),
    isBehind: moves || isOffTarget(before),
  };
}

const ADDS_VM = "It adds a VM to its group. If the group's config sets target_size, the next apply deletes a VM again.";
const KEEPS_VM =
  'Its VM stays in the group, and a new config of that name fails with "already a member". ' +
  "remove_instance_on_destroy deletes the VM too.";

export function costOfMember(planned: Planned): Cost {
  const { before, after, replacedBy, neighbours } = planned;
  if (!before) return costAt("change", "live", { notes: [ADDS_VM] });
  const change = { before: preservedStateOf(before) ?? {}, host: neighbours.host };
  if (after && !replacedBy) {
    const causes = changedPaths(before, after);
    // The provider updates the VM even if only one of its own switches has changed.
    const isSent = causes.some(([name]) => name !== "max_disruption" && name !== "deletion_policy");
    const ceiling = textOr(after.most_disruptive_allowed_action, "REPLACE");
    const applied = {
      floor: actionOf(textOr(after.minimal_action, ceiling), "NONE"),
      ceiling: actionOf(ceiling, "REPLACE"),
    };
    return costOf(isSent ? [impactOnMember({ ...change, after: preservedStateOf(after), applied })] : [], causes);
  }
  if (before.remove_instance_on_destroy) {
    const losses = [loss("groupVms", "", { count: 1 })];
    return removal(before, planned, { level: "replace", losses, notes: ["Its VM will be deleted."] });
  }
  const applied = before.remove_instance_state_on_destroy
    ? ({ floor: "NONE", ceiling: "REPLACE" } as const)
    : undefined;
  const impact = impactOnMember({ ...change, after: null, applied });
  const isSameVm = replacedBy?.length === 0;
  const fails = isSameVm ? ["The VM is still a member of the group when the new config asks for its name."] : [];
  return removal(before, planned, {
    ...impact,
    notes: [...impact.notes, KEEPS_VM],
    fails: [...(impact.fails ?? []), ...fails],
  });
}

/** For a VM that is replaced because it names another template: what that template changes. */
export function notesOnSource({ before, after, replacedBy, neighbours }: Planned): string[] {
  if (!before || !after || !replacedBy?.some(([name]) => name === "source_instance_template")) return [];
  const keyOf = (link: unknown) => (asText(link) ? templateKey(asText(link), asText(before.project)) : undefined);
  const [from = "", key] = [keyOf(before.source_instance_template), keyOf(after.source_instance_template)];
  if (from === key) return ["Both links name the same template. The provider compares them as text."];
  const difference = neighbours.differenceOf?.(from, { key, index: 0 });
  const found = difference
    ? showDifference(difference)
    : ["What the new template changes cannot be known from this plan."];
  return [...found, "The provider replaces the VM for any new template."];
}
