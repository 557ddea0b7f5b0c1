import { amend, type FieldPath, fieldsOf, isUnknown, method, type Sending, valueAt } from "../../core/declare/index.ts";
import { poolCall } from "../../google/calls.ts";
import type { container, NodePool } from "../../google/types.ts";
import { autoscaledPolicyOf, isBlueGreen, isSurge, liveUpdate, POOL_RANKS } from "../node-config/roll.ts";
import { poolAddressAt } from "./address.ts";
import { updateOfPool, within } from "./context.ts";
import { type PoolWork, poolField } from "./fields.ts";

const setManagement = method("setManagement", "live", ({ after, later }: PoolWork) => [
  poolCall(poolAddressAt(after), "setManagement", {
    body: later(({ request }) => ({ management: request.management })),
    rank: POOL_RANKS.settings,
  }),
]);

export const BLUE_GREEN = poolField("upgrade_settings", "blue_green_settings");
export const IN_BATCHES = poolField("upgrade_settings", "blue_green_settings", "standard_rollout_policy");
export const BY_AUTOSCALER = poolField("upgrade_settings", "blue_green_settings", "autoscaled_rollout_policy");
const SOAK = poolField("upgrade_settings", "blue_green_settings", "node_pool_soak_duration");
export const BY_COUNT = poolField(
  "upgrade_settings",
  "blue_green_settings",
  "standard_rollout_policy",
  "batch_node_count",
);
export const BY_SHARE = poolField(
  "upgrade_settings",
  "blue_green_settings",
  "standard_rollout_policy",
  "batch_percentage",
);
export const SURGE = [
  poolField("upgrade_settings", "max_surge"),
  poolField("upgrade_settings", "max_unavailable"),
] as const;

/** GKE takes only the settings of the chosen strategy, one rollout policy, and one way to size a batch. */
function upgradeSettingsOf(
  declares: (field: FieldPath) => boolean,
  { live, current, request }: Sending<NodePool>,
): container.Schema$UpgradeSettings {
  const settings = amend(live.upgradeSettings, current.upgradeSettings, request.upgradeSettings);
  const strategy = request.upgradeSettings?.strategy ?? "SURGE";
  if (strategy !== "SURGE" && strategy !== "BLUE_GREEN") return { strategy };
  if (strategy === "SURGE") {
    const { maxSurge = 0, maxUnavailable = 0 } = settings;
    // A pool that leaves blue-green has neither, and one of them must be positive.
    return { strategy: settings.strategy, maxSurge: maxSurge || (maxUnavailable ? 0 : 1), maxUnavailable };
  }
  const { blueGreenSettings } = settings;
  if (blueGreenSettings?.autoscaledRolloutPolicy) {
    return { strategy: "BLUE_GREEN", blueGreenSettings: { ...blueGreenSettings, standardRolloutPolicy: undefined } };
  }
  if (!blueGreenSettings?.standardRolloutPolicy) return { strategy: "BLUE_GREEN", blueGreenSettings };
  const standardRolloutPolicy = { ...blueGreenSettings.standardRolloutPolicy };
  if (declares(BY_COUNT)) delete standardRolloutPolicy.batchPercentage;
  else if (declares(BY_SHARE)) delete standardRolloutPolicy.batchNodeCount;
  return { strategy: "BLUE_GREEN", blueGreenSettings: { ...blueGreenSettings, standardRolloutPolicy } };
}

const setUpgradeSettings = method("update(upgradeSettings)", "live", (work: PoolWork) => {
  const { have, want, after, later } = work;
  const declares = (field: FieldPath) => work.declares(within(after.path, field));
  const [had, gets] = [fieldsOf(have.upgrade_settings), fieldsOf(want.upgrade_settings)];
  const follows =
    isBlueGreen(had) === isBlueGreen(gets) && isSurge(had) === isSurge(gets) && !isUnknown(gets.strategy)
      ? []
      : [...SURGE, BLUE_GREEN];
  const resized = [BY_COUNT, BY_SHARE].some((field) => declares(field) && !valueAt(have, field));
  const [wasAutoscaled, isAutoscaled] = [had, gets].map((pace) => autoscaledPolicyOf(pace) != null);
  const unknownAfter = [
    ...follows,
    ...(resized ? [BY_COUNT, BY_SHARE] : []),
    ...(wasAutoscaled === isAutoscaled ? [] : [IN_BATCHES, SOAK]),
  ].flatMap((field) => (declares(field) ? [] : [within(after.path, field)]));
  // The autoscaled policy needs the autoscaler, which the same apply may switch on.
  const rank = isAutoscaled ? POOL_RANKS.size : POOL_RANKS.settings;
  const body = later((api) => ({ upgradeSettings: upgradeSettingsOf(declares, api) }));
  return [liveUpdate(updateOfPool(work), "upgradeSettings", body, { rank, unknownAfter, rewrites: true })];
});

const setDraining = method("update(nodeDrainConfig)", "live", (work: PoolWork) => {
  const body = work.later(({ live, current, request }) => ({
    nodeDrainConfig: amend(live.nodeDrainConfig, current.nodeDrainConfig, request.nodeDrainConfig),
  }));
  return [liveUpdate(updateOfPool(work), "nodeDrainConfig", body, { rank: POOL_RANKS.settings, rewrites: true })];
});

export const upkeepChanges = {
  management: setManagement,
  upgrade_settings: setUpgradeSettings,
  node_drain_config: setDraining,
};
