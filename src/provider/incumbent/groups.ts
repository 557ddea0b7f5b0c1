// What hashicorp/google's changes to templates, managed groups and per-instance configs do to VMs.
import { asOneAdvice, type Cost, costAt, expectedFailures } from "../../core/cost/cost.ts";
import { loss } from "../../core/cost/loss.ts";
import { isAbandoned } from "../../core/declare/controls.ts";
import { type Attributes, asText, distinct, type Path } from "../../core/value.ts";
import { actionOf } from "../../parts/group/action.ts";
import { ARGUMENTS } from "../../parts/group/fields.ts";
import { impactOfDelete, impactsOf, sumOf } from "../../parts/group/group.ts";
import { type Impact, showDifference } from "../../parts/group/impact.ts";
import { type Host, impactOnMember } from "../../parts/group/member.ts";
import { isOffTarget, proactiveBounds } from "../../parts/group/policy.ts";
import { vmCountOf } from "../../parts/group/size.ts";
import { groupOf, sidesOf, textOr } from "../../parts/group/values.ts";
import { movesBetween } from "../../parts/group/versions.ts";
import { costOfForgetting } from "../offline.ts";
import { changedPaths } from "../plan-values.ts";
import { asGroup, preservedStateOf } from "./group-values.ts";
import { type Neighbours, templateKey } from "./neighbours.ts";
import { makesNoCall } from "./rule.ts";

export interface Planned {
  before: Attributes | null;
  after: Attributes | null;
  /** Set for a replacement. It is empty if no field causes that. */
  replacedBy?: readonly Path[];
  neighbours: Neighbours;
}

function costOf(impacts: readonly Impact<unknown>[], causes: Path[]): Cost {
  const { level, losses, notes, fails } = sumOf(impacts);
  const told = { causes, losses, notes, advice: asOneAdvice(notes), obstacles: expectedFailures(fails) };
  return costAt(level === "live" ? "change" : "members", level, told);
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
    const impact = impactOfDelete(groupOf(asGroup(prior)));
    const isIgnored = Boolean(prior.zone) && (isAbandoned(prior) || prior.deletion_policy === "PREVENT");
    if (isIgnored)
      impact.notes.push("hashicorp/google 7.33.0 deletes a zonal group whatever its deletion_policy says.");
    return removal(isIgnored ? { ...prior, deletion_policy: null } : prior, planned, impact);
  }
  const sides = sidesOf(asGroup(prior), asGroup(next));
  const impacts = impactsOf({
    ...sides,
    differenceOf: (from, to, forerunners) =>
      neighbours.differenceOf?.(from.instanceTemplate ?? "", {
        key: to.instanceTemplate ?? undefined,
        index: sides.after.versions?.indexOf(to) ?? 0,
        forerunners,
      }),
  });
  const { level, causes: properties } = sumOf(impacts);
  const named = properties.flatMap<string>((property) => ARGUMENTS[property]);
  const changed = changedPaths(prior, next).filter(([name]) => name !== "status" && name !== "fingerprint");
  const causes = changed.filter(([name]) => level === "live" || named.includes(String(name)));
  return costOf(impacts, causes);
}

/** What a per-instance config must know of its group. `planned` is the group after this plan's update, if it has one. */
export function hostOf(prior: Attributes, planned: Attributes | null): Host {
  const { before, after, isSplitOpen } = sidesOf(asGroup(prior), asGroup(planned ?? prior));
  const moves = isSplitOpen || movesBetween(before, after, vmCountOf(before), 0).count > 0;
  return {
    proactive: distinct([before, after].flatMap((group) => proactiveBounds(group) ?? [])),
    isBehind: moves || isOffTarget(before),
  };
}

const ADDS_VM =
  "It adds a VM to its group. If hashicorp/google has the group, and its config sets target_size, the next apply deletes a VM again.";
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
