// What a group does to the VMs that a change leaves out of date.
import { equal } from "../../core/declare/index.ts";
import type { InstanceGroupManager } from "../../google/types.ts";
import {
  type Bounds,
  combined,
  type Difference,
  harshest,
  isHarsher,
  NOT_KNOWN,
  needing,
  type Treatment,
  treatmentOf,
} from "./action.ts";
import { type Impact, lossesOf, reasonsFor, showDifference, showTreatment, vms } from "./impact.ts";
import { isBehind, paceOf, proactiveBounds } from "./policy.ts";
import { keptSize } from "./size.ts";
import { forerunnersOf, type Moves, mayShrinkUnevenly, movesBetween, openMoves, type Version } from "./versions.ts";

export interface GroupChange {
  /** As read, with its status. */
  before: InstanceGroupManager;
  /** A size that is not known yet is null. */
  after: InstanceGroupManager;
  /** The canary's size is not known yet, so any VM may change its version. */
  isSplitOpen?: boolean;
  /** Some of the update policy is not known yet, and `after` has the values that cost most. */
  isPolicyOpen?: boolean;
  /**
   * Between two different templates. Undefined if the contents of either cannot be known. A link that is not known yet
   * is taken for that of the replacement of one of the `forerunners`.
   */
  differenceOf(from: Version, to: Version, forerunners: string[]): Difference | undefined;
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

/** Of the VMs that move, those that get the harshest treatment. A promoted canary's own VMs may need nothing. */
function worstOff(moves: Moves, differences: Difference[], bounds: Bounds | undefined) {
  const actions = bounds ? differences.map((difference) => treatmentOf(difference, bounds).action) : [];
  const worst = moves.routes.filter((_, index) => !bounds || actions[index] === harshest(...actions));
  if (worst.length === moves.routes.length) return { count: moves.count, isExact: moves.isExact };
  const most = worst.reduce((sum, { count }) => sum + count, 0);
  return { count: Math.min(most, moves.count), isExact: moves.isExact && moves.isForced };
}

const RENAMED = needing("NONE");
const UNEVEN = "Google picks which VMs go, so those that are left may have to change their version.";

function versionLag(change: GroupChange, running: number, standby: number): Lag[] {
  const { before, after, isSplitOpen, differenceOf } = change;
  const bounds = proactiveBounds(after);
  const asked = isSplitOpen ? undefined : movesBetween(before, after, running, standby);
  const isUneven = bounds && running > 0 && mayShrinkUnevenly(before, after);
  const moves = asked && !isUneven ? asked : openMoves(before, after, asked?.count === 0 ? running : running + standby);
  if (moves.count === 0 || moves.routes.length === 0) return [];
  const differences = moves.routes.map(({ from, to }) =>
    from.instanceTemplate === to.instanceTemplate ? RENAMED : differenceOf(from, to, forerunnersOf(to, before, after)),
  );
  const found = differences.filter((one) => one !== RENAMED);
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
  const reach = worstOff(
    moves,
    differences.map((one) => one ?? NOT_KNOWN),
    bounds,
  );
  const cause = asked?.count === 0 ? "targetSize" : "versions";
  return [{ cause, ...reach, difference, stays, notes: isUneven ? [...notes, UNEVEN] : notes }];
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
