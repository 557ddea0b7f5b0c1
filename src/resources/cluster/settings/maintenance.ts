import { amend, mapValues, method } from "../../../core/declare/index.ts";
import { clusterCall } from "../../../google/cluster-calls.ts";
import type { container } from "../../../google/types.ts";
import { WINDOWS, withoutDerivedEnd } from "../../../parts/cluster/maintenance.ts";
import type { ClusterChanges, ClusterWork } from "../fields.ts";
import { CLUSTER_RANKS } from "../ranks.ts";
import { setting } from "./paths.ts";
import { type Api, RANKS } from "./updating.ts";

/** The policy as just read, with its version and the planned edits, and without what GKE works out itself. */
function policyOf({ live, current, request }: Api): container.Schema$MaintenancePolicy {
  const policy = amend(live.maintenancePolicy, current.maintenancePolicy, request.maintenancePolicy);
  const { dailyMaintenanceWindow: daily, maintenanceExclusions: exclusions } = policy.window ?? {};
  const budget = policy.disruptionBudget;
  return {
    ...policy,
    window: {
      ...policy.window,
      dailyMaintenanceWindow: daily && { startTime: daily.startTime },
      maintenanceExclusions: exclusions && mapValues(exclusions, withoutDerivedEnd),
    },
    disruptionBudget: budget && { ...budget, lastDisruptionTime: undefined, lastMinorVersionDisruptionTime: undefined },
  };
}

const setPolicy = method("setMaintenancePolicy", "live", ({ address, later, changes }: ClusterWork) => [
  clusterCall(address, "setMaintenancePolicy", {
    body: later((api) => ({ maintenancePolicy: policyOf(api) })),
    // A new window must stand before any setting whose re-creation of nodes is to wait for it.
    rank: WINDOWS.some((name) => changes(setting("maintenance_policy", name)))
      ? RANKS.first - 1
      : CLUSTER_RANKS.maintenance,
  }),
]);

export const maintenanceChanges: ClusterChanges<"maintenance_policy"> = {
  maintenance_policy: {
    fields: {
      daily_maintenance_window: setPolicy,
      recurring_window: setPolicy,
      recurring_maintenance_window: setPolicy,
      maintenance_exclusion: setPolicy,
      disruption_budget: setPolicy,
    },
  },
};
