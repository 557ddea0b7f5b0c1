// What a group does to the VMs that a change leaves out of date.
import { equal } from "../../core/declare/index.ts";
import type { InstanceGroupManager } from "../../google/types.ts";
import { combined, type Difference, isHarsher, NOT_KNOWN, needing, type Treatment, treatmentOf } from "./action.ts";
import { type Impact, lossesOf, reasonsFor, showDifference, showTreatment, vms } from "./impact.ts";
import { isBehind, paceOf, proactiveBounds } from "./policy.ts";
import { keptSize } from "./size.ts";
import { between, movesBetween, type Version } from "./versions.ts";

export interface GroupChange {
  /** As read, with its status. */
  before: InstanceGroupManager;
  /** A size that is not known yet is null. */
  after: InstanceGroupManager;
  /** The canary's size is not known yet, so any VM may change its version. */
  isSplitOpen?: boolean;
  /** Some of the update policy is not known yet, and `after` has the values that cost most. */
  isPolicyOpen?: boolean;
  /** Between two different templates. Undefined if the contents of either cannot be known. */
  differenceOf(from: Version, to: Version): Difference | undefined;
}

/** Some VMs that are out of date for one reason. */
interface Lag {
  cause: Impact["causes"][number];
  count: number;
  isExact: boolean;
  difference: Difference;
  /** Completes "7 VMs stay". */
  stays: string;
  notes: string[];
}

function versionLag(
  { before, after, isSplitOpen, differenceOf }: GroupChange,
  running: number,
  standby: number,
): Lag[] {
  const { count, routes } = isSplitOpen
    ? { count: running + standby, routes: between(before.versions ?? [], after.versions ?? []) }
    : movesBetween(before, after, running, standby);
  if (count === 0 || routes.length === 0) return [];
  const found = routes.flatMap(([from, to]) =>
    from.instanceTemplate === to.instanceTemplate ? [] : [differenceOf(from, to)],
  );
  const difference = combined(found.map((one) => one ?? NOT_KNOWN));
  const notes = found.includes(undefined)
    ? ["What the new template changes cannot be known from this plan."]
    : found.length === 0
      ? ["A version's name changes, which is enough to make its VMs out of date."]
      : [
          ...showDifference(difference),
          ...(difference.least === difference.most
            ? []
            : ["Some of the new template's values are not known until apply."]),
        ];
  const stays = found.length > 0 ? "on the old template" : "on the old version";
  return [{ cause: "versions", count, isExact: !isSplitOpen, difference, stays, notes }];
}

function lagsOf(change: GroupChange, running: number, standby: number): Lag[] {
  const { before, after } = change;
  const lags = versionLag(change, running, standby);
  const all = { count: running + standby, stays: "on the old all_instances_config", notes: [] };
  if (!equal(before.allInstancesConfig, after.allInstancesConfig)) {
    lags.push({ ...all, cause: "allInstancesConfig", isExact: true, difference: needing("REFRESH") });
  }
  // Under the same policy and versions, a roll that is under way is not this change's doing.
  const isNewPolicy = !equal(before.updatePolicy, after.updatePolicy);
  const cause = isNewPolicy ? "updatePolicy" : lags[0]?.cause;
  if (!cause || !proactiveBounds(after)) return lags;
  if (isBehind(before)) {
    const notes = [
      "Some VMs are out of date already, and the plan does not show how many or what they were made from.",
    ];
    lags.push({ ...all, cause, isExact: false, difference: NOT_KNOWN, notes });
  } else if (before.status?.allInstancesConfig?.effective === false) {
    const notes = ["Some VMs lack the current all_instances_config."];
    lags.push({ ...all, cause, isExact: false, difference: needing("REFRESH"), notes });
  }
  return lags;
}

function leftBehind({ after }: GroupChange, lags: Lag[]): Impact {
  const isForced = after.instanceLifecyclePolicy?.forceUpdateOnRepair === "YES";
  const staying = lags.map(
    ({ count, isExact, stays }) =>
      `${isExact ? "" : "Up to "}${vms(count)} ${count === 1 ? "stays" : "stay"} ${stays}.`,
  );
  const later = `The update policy is OPPORTUNISTIC, so only VMs that are new${isForced ? ", repaired" : ""} or updated by name get the change.`;
  return { level: "live", causes: lags.map(({ cause }) => cause), notes: [...staying, later] };
}

function paceNotes(group: InstanceGroupManager, treatment: Treatment, count: number, running: number) {
  const { atOnce, down } = paceOf(group, treatment.action, running);
  const goesDown = isHarsher(treatment.action, "REFRESH") && !treatment.isRefused && running > 0;
  const pace = goesDown && count > 1 ? (atOnce >= count ? ", all at once" : `, ${atOnce} at a time`) : "";
  const limit =
    goesDown && down < Math.min(atOnce, count) ? `, with ${down ? `at most ${down}` : "none"} unavailable` : "";
  const warnings = [
    Math.min(down, count) >= running && "The whole group may be down at once: its policy lets every VM be unavailable.",
    !group.autoHealingPolicies?.some(({ healthCheck }) => healthCheck) &&
      "The group has no health check, so a VM counts as available once it runs, and a broken template reaches every VM.",
  ];
  return { pace: pace + limit, warnings: goesDown ? warnings.filter((text) => text !== false) : [] };
}

export function impactOfRoll(change: GroupChange): Impact[] {
  const { before, after } = change;
  const running = keptSize(before, after, "targetSize");
  const standby = keptSize(before, after, "targetStoppedSize") + keptSize(before, after, "targetSuspendedSize");
  const lags = running + standby > 0 ? lagsOf(change, running, standby) : [];
  if (lags.length === 0) return [];
  const bounds = proactiveBounds(after);
  if (!bounds) return [leftBehind(change, lags)];

  const difference = combined(lags.map((lag) => lag.difference));
  const treatment = treatmentOf(difference, bounds);
  // A canary that is replaced beside a label that all VMs get is counted as the canary.
  const worst = lags.filter((lag) => treatmentOf(lag.difference, bounds).action === treatment.action);
  const count = Math.max(...worst.map((lag) => lag.count));
  const isExact = worst.some((lag) => lag.isExact && lag.count === count);
  const { pace, warnings } = paceNotes(after, treatment, count, running);
  const { notes, fails } = reasonsFor(treatment, difference, bounds);
  const isScriptStale = treatment.action === "REFRESH" && difference.properties.includes("metadata");
  return [
    {
      level: treatment.level,
      causes: worst.map(({ cause }) => cause),
      losses: lossesOf({ ...treatment, certain: treatment.certain && isExact }, difference, count),
      notes: [
        `${showTreatment(treatment, vms(count), isExact)}${pace}.`,
        ...lags.flatMap((lag) => lag.notes),
        ...notes,
        ...(isScriptStale
          ? ["A refresh restarts nothing, so a new startup script runs only at a VM's next boot."]
          : []),
        ...warnings,
        ...(change.isPolicyOpen ? ["update_policy is not known until apply, so the update may prove gentler."] : []),
      ],
      fails,
    },
  ];
}
