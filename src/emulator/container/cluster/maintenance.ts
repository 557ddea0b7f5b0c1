/** A cluster's maintenance policy. */
import { digest } from "../../compute/store.ts";
import type { World } from "../../world.ts";
import { failedPrecondition, refused } from "../errors.ts";
import { endOfSupport } from "../versions.ts";
import type { Cluster } from "./shapes.ts";

type Policy = NonNullable<Cluster["maintenancePolicy"]>;
type Window = NonNullable<Policy["window"]>;
type Span = { startTime?: string; endTime?: string };

/** As recorded, for a cluster without a policy. */
const NO_POLICY = "e3b0c442";
const MAX_EXCLUSIONS = 20;

function checkSpan(what: string, { startTime = "", endTime = "" }: Span = {}): void {
  if (!(Date.parse(startTime) < Date.parse(endTime))) throw refused(`${what} needs a start_time before its end_time.`);
}

function readExclusions(world: World, given: Window["maintenanceExclusions"] = {}): Window["maintenanceExclusions"] {
  const exclusions = Object.entries(given).map(([name, exclusion]) => {
    const isOpen = exclusion?.maintenanceExclusionOptions?.endTimeBehavior === "UNTIL_END_OF_SUPPORT";
    const span = { ...exclusion, ...(isOpen && { endTime: endOfSupport(world) }) };
    if (!isOpen) checkSpan(`The maintenance exclusion "${name}"`, span);
    return [name, span];
  });
  if (exclusions.length > MAX_EXCLUSIONS) throw refused(`A cluster has at most ${MAX_EXCLUSIONS} exclusions.`);
  return exclusions.length > 0 ? Object.fromEntries(exclusions) : undefined;
}

function readWindow(world: World, { maintenanceExclusions: given, ...kinds }: Window = {}): Window | undefined {
  const { dailyMaintenanceWindow: daily, recurringWindow, recurringMaintenanceWindow } = kinds;
  if (Object.keys(kinds).length > 1) throw refused("Only one kind of maintenance window may be specified.");
  if (daily && !/^([01]\d|2[0-3]):[0-5]\d$/.test(daily.startTime ?? "")) {
    throw refused(`The daily maintenance window's start_time must be HH:MM, but is "${daily.startTime ?? ""}".`);
  }
  if (recurringWindow) checkSpan("The recurring window", recurringWindow.window);
  const recurring = recurringWindow ?? recurringMaintenanceWindow;
  if (recurring && !/(^|;)FREQ=(DAILY|WEEKLY|MONTHLY|YEARLY)(;|$)/.test(recurring.recurrence ?? "")) {
    throw refused(`The recurrence "${recurring.recurrence ?? ""}" is not a supported RRULE.`);
  }
  const maintenanceExclusions = readExclusions(world, given);
  if (!daily && !recurring && !maintenanceExclusions) return undefined;
  return { ...kinds, dailyMaintenanceWindow: daily && { ...daily, duration: "PT4H0M0S" }, maintenanceExclusions };
}

export function readPolicy(world: World, { window: given, disruptionBudget }: Policy = {}): Policy {
  const window = readWindow(world, given);
  const policy = { window, disruptionBudget };
  return { ...policy, resourceVersion: window || disruptionBudget ? digest(policy).toString("hex", 0, 4) : NO_POLICY };
}

/** The policy is replaced whole. A request without one clears it. */
export function setPolicy(world: World, cluster: Cluster, given: Policy | undefined): void {
  const present = cluster.maintenancePolicy?.resourceVersion ?? NO_POLICY;
  if (given && (given.resourceVersion ?? NO_POLICY) !== present) {
    throw failedPrecondition(`The maintenance policy's resource_version does not match the current one, "${present}".`);
  }
  cluster.maintenancePolicy = readPolicy(world, given);
}
