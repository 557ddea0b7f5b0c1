/** The defaults and limits of what a pool holds beside its node config. */
import { checkDistinct } from "../compute/checks.ts";
import { zonesOf } from "../compute/locations.ts";
import type { World } from "../world.ts";
import type { Cluster } from "./cluster/shapes.ts";
import { refused } from "./errors.ts";
import { checkRange } from "./node-checks.ts";
import { regionIn } from "./paths.ts";
import type { Pool } from "./shapes.ts";

export const MAX_NODES_PER_ZONE = 1000;
const DAY_SECONDS = 86_400;

export function readAutoscaling(given: Pool["autoscaling"], pool: Pool): Pool["autoscaling"] {
  if (!given?.enabled) return given && {};
  const { minNodeCount, maxNodeCount, totalMinNodeCount, totalMaxNodeCount } = given;
  if ((minNodeCount || maxNodeCount) && (totalMinNodeCount || totalMaxNodeCount)) {
    throw refused("The total_*_node_count fields are mutually exclusive with the *_node_count fields.");
  }
  const most = maxNodeCount ?? totalMaxNodeCount ?? 0;
  // A maximum of 0 passes: the incumbent's acceptance tests create a pool with an empty `autoscaling` block.
  if (most < 0) throw refused("Node_pool_autoscaling.max_node_count must not be negative.");
  checkRange("Node_pool_autoscaling.min_node_count", minNodeCount ?? totalMinNodeCount, 0, most);
  return { locationPolicy: pool.config?.spot || pool.config?.preemptible ? "ANY" : "BALANCED", ...given };
}

export function readManagement(given: Pool["management"], cluster: Cluster): Pool["management"] {
  const management = given ?? { autoUpgrade: true, autoRepair: true };
  const channel = cluster.releaseChannel?.channel ?? "UNSPECIFIED";
  if (channel !== "UNSPECIFIED" && !management.autoUpgrade) {
    throw refused(`Auto_upgrade cannot be false when release_channel ${channel} is set.`);
  }
  return management;
}

/** The emulator has no release calendar, so support ends a year after the exclusion is made. */
export function readMaintenancePolicy(world: World, given: Pool["maintenancePolicy"], present: Pool = {}) {
  if (!given?.exclusionUntilEndOfSupport?.enabled) return given ?? present.maintenancePolicy;
  if (present.maintenancePolicy?.exclusionUntilEndOfSupport?.enabled) return present.maintenancePolicy;
  const now = world.now();
  const [startTime, endTime] = [now, now + 365 * DAY_SECONDS * 1000].map((time) => new Date(time).toISOString());
  return { exclusionUntilEndOfSupport: { enabled: true, startTime, endTime } };
}

export function readUpgradeSettings(given: Pool["upgradeSettings"] = {}): Pool["upgradeSettings"] {
  const { strategy = "SURGE", maxSurge, maxUnavailable, blueGreenSettings } = given;
  checkRange("max_surge", maxSurge, 0, MAX_NODES_PER_ZONE);
  checkRange("max_unavailable", maxUnavailable, 0, MAX_NODES_PER_ZONE);
  if (strategy !== "BLUE_GREEN") {
    if (blueGreenSettings) throw refused("blue_green_settings need the BLUE_GREEN strategy.");
    return { ...given, strategy, ...(strategy === "SURGE" && !maxSurge && !maxUnavailable && { maxSurge: 1 }) };
  }
  const { standardRolloutPolicy: batches = {}, autoscaledRolloutPolicy } = blueGreenSettings ?? {};
  if (autoscaledRolloutPolicy) {
    if (blueGreenSettings?.standardRolloutPolicy) {
      throw refused("Only one of standard_rollout_policy and autoscaled_rollout_policy may be specified.");
    }
    const { waitForDrainDuration = `${3 * DAY_SECONDS}s` } = autoscaledRolloutPolicy;
    checkRange("wait_for_drain_duration", Number.parseFloat(waitForDrainDuration), 0, 7 * DAY_SECONDS);
    return { ...given, blueGreenSettings: { ...blueGreenSettings, autoscaledRolloutPolicy: { waitForDrainDuration } } };
  }
  if (batches.batchNodeCount !== undefined && batches.batchPercentage !== undefined) {
    throw refused("Only one of batch_node_count and batch_percentage may be specified.");
  }
  checkRange("batch_percentage", batches.batchPercentage, 0, 1);
  const standardRolloutPolicy = {
    ...(batches.batchPercentage === undefined && { batchNodeCount: 1 }),
    batchSoakDuration: "0s",
    ...batches,
  };
  return {
    ...given,
    blueGreenSettings: { nodePoolSoakDuration: "3600s", ...blueGreenSettings, standardRolloutPolicy },
  };
}

export function readLocations(given: string[], path: string): string[] {
  const region = regionIn(path);
  const stray = given.find((zone) => !zonesOf(region).includes(zone));
  if (stray !== undefined)
    throw refused(`Specified location "${stray}" is not a valid zone in the region "${region}".`);
  checkDistinct("locations", given);
  return given;
}
