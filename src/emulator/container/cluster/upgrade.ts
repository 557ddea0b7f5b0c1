/** The steps that a control plane's version may take. */
import type { JsonObject } from "../../types.ts";
import type { World } from "../../world.ts";
import { failedPrecondition, refused } from "../errors.ts";
import {
  checkSkew,
  compareVersions,
  DEFAULT_VERSION,
  endOfSupport,
  masterVersion,
  minorName,
  minorOf,
  versionsIn,
} from "../versions.ts";
import type { Cluster } from "./shapes.ts";
import { poolsOf } from "./store.ts";

/** With a soak, a minor upgrade emulates the old minor until it is completed, and can be rolled back until then. */
export function upgradeControlPlane(world: World, path: string, cluster: Cluster, wanted: string): void {
  if (cluster.enableKubernetesAlpha) throw refused("Alpha clusters cannot be upgraded.");
  const { currentMasterVersion: present = DEFAULT_VERSION, currentEmulatedVersion: emulated } = cluster;
  const version = wanted === present ? present : masterVersion(world, wanted, cluster.releaseChannel?.channel);
  const step = minorOf(version) - minorOf(present);
  if (step > 1) {
    throw refused(`Master cannot be upgraded to "${version}": it is more than one minor version above "${present}".`);
  }
  if (step < 0 && minorName(version) !== emulated) {
    throw refused(`Master cannot be downgraded to "${version}": its minor version is lower than that of "${present}".`);
  }
  if (step > 0 && emulated) throw failedPrecondition(`The upgrade from ${emulated} must be completed first.`);
  for (const pool of poolsOf(world, path)) if (pool.version) checkSkew(pool.version, version);
  cluster.currentMasterVersion = version;
  if (step === 0) return;
  const soaks = step > 0 && cluster.rollbackSafeUpgrade?.controlPlaneSoakDuration;
  cluster.currentEmulatedVersion = soaks ? minorName(present) : undefined;
}

export function completeUpgrade(cluster: Cluster, wanted?: string): void {
  const minor = minorName(cluster.currentMasterVersion ?? DEFAULT_VERSION);
  if (wanted && wanted !== minor) throw refused(`The emulated version can only become "${minor}", not "${wanted}".`);
  if (!cluster.currentEmulatedVersion) throw failedPrecondition("The cluster has no upgrade to complete.");
  cluster.currentEmulatedVersion = undefined;
}

export function upgradeInfo(world: World, cluster: Cluster): JsonObject {
  const present = cluster.currentMasterVersion ?? DEFAULT_VERSION;
  const newer = versionsIn(world, cluster.releaseChannel?.channel).filter((one) => compareVersions(one, present) > 0);
  const newestAt = (step: number) => newer.find((version) => minorOf(version) === minorOf(present) + step);
  return {
    autoUpgradeStatus: ["ACTIVE"],
    patchTargetVersion: newestAt(0),
    minorTargetVersion: newestAt(1),
    endOfStandardSupportTimestamp: endOfSupport(world),
    rollbackSafeUpgradeStatus: cluster.currentEmulatedVersion
      ? { mode: "KCP_MINOR_UPGRADE_ROLLBACK_SAFE_MODE" }
      : undefined,
  };
}
