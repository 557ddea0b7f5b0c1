import { amend } from "../../core/codec.ts";
import { type Fields, optional, required } from "../../core/declare/field.ts";
import { block, blocks } from "../../core/declare/kind.ts";
import { method, type Work } from "../../core/declare/method.ts";
import { bool, integer } from "../../core/declare/scalars.ts";
import { asList, asObject, at, filterKeys, isUnknown, type JsonObject, type Path } from "../../core/value.ts";
import { choice, fraction, seconds } from "./kinds.ts";
import { action, isBlueGreen, RANKS, updateCall } from "./methods.ts";

const setManagement = method("setManagement", "live", (work) => [
  action(work, "setManagement", { management: work.request.management }, { rank: RANKS.settings }),
]);

const BLUE_GREEN: Path = ["upgrade_settings", "blue_green_settings"];
const POLICY: Path = [...BLUE_GREEN, "standard_rollout_policy"];
const [BY_COUNT, BY_SHARE] = [
  [...POLICY, "batch_node_count"],
  [...POLICY, "batch_percentage"],
];
const SURGE: Path[] = [
  ["upgrade_settings", "max_surge"],
  ["upgrade_settings", "max_unavailable"],
];

/** GKE takes only the settings of the chosen strategy, and only one way to size a batch. */
function upgradeSettingsOf({ want, live, current, request, declares }: Work): JsonObject {
  const settings = amend(live.upgradeSettings, current.upgradeSettings, request.upgradeSettings);
  if (!isBlueGreen(want)) {
    const { maxSurge = 0, maxUnavailable = 0 } = settings;
    // A pool that leaves blue-green has neither, and one of them must be positive.
    return { strategy: settings.strategy, maxSurge: maxSurge || (maxUnavailable ? 0 : 1), maxUnavailable };
  }
  const { blueGreenSettings } = settings;
  const policy = at(blueGreenSettings, "standardRolloutPolicy");
  if (!policy) return { strategy: "BLUE_GREEN", blueGreenSettings };
  const other = declares(BY_COUNT) ? "batchPercentage" : declares(BY_SHARE) && "batchNodeCount";
  const standardRolloutPolicy = filterKeys(asObject(policy), (key) => key !== other);
  return { strategy: "BLUE_GREEN", blueGreenSettings: { ...asObject(blueGreenSettings), standardRolloutPolicy } };
}

const setUpgradeSettings = method("update(upgradeSettings)", "live", (work) => {
  const { have, want, declares } = work;
  const follows =
    isBlueGreen(have) === isBlueGreen(want) && !isUnknown(at(want, "upgrade_settings", "strategy"))
      ? []
      : [...SURGE, BLUE_GREEN];
  const resized = [BY_COUNT, BY_SHARE].some((path) => declares(path) && !at(have, ...path));
  const unsettles = [...follows, ...(resized ? [BY_COUNT, BY_SHARE] : [])].filter((path) => !declares(path));
  const body = { upgradeSettings: upgradeSettingsOf(work) };
  return [updateCall(work, "upgradeSettings", body, { rank: RANKS.settings, unsettles })];
});

const setDraining = method("update(nodeDrainConfig)", "live", (work) => {
  const nodeDrainConfig = amend(work.live.nodeDrainConfig, work.current.nodeDrainConfig, work.request.nodeDrainConfig);
  return [updateCall(work, "nodeDrainConfig", { nodeDrainConfig }, { rank: RANKS.settings })];
});

const kept = { unset: "keep" } as const;

/** How GKE repairs, upgrades and drains the nodes. */
export const upkeepFields: Fields = {
  management: optional(
    block({
      auto_repair: optional(bool, "Re-create nodes that fail their health checks.", { default: true }),
      auto_upgrade: optional(bool, "Hand the nodes' version to GKE.", { default: true }),
    }),
    "What GKE does unasked.",
    { unset: { reset: {} }, via: [setManagement] },
  ),
  upgrade_settings: optional(
    block({
      strategy: optional(choice("SURGE", "BLUE_GREEN"), "How nodes are re-created.", { default: "SURGE" }),
      max_surge: optional(integer(), "How many nodes a surge may add.", { ...kept, zeroCounts: true }),
      max_unavailable: optional(integer(), "How many nodes a surge may take away.", { ...kept, zeroCounts: true }),
      blue_green_settings: optional(
        block({
          node_pool_soak_duration: optional(seconds, "How long the old nodes stay once all are drained.", kept),
          standard_rollout_policy: required(
            block({
              batch_node_count: optional(integer(), "The nodes in a batch.", kept),
              batch_percentage: optional(fraction, "The share of the nodes in a batch.", kept),
              batch_soak_duration: optional(seconds, "The pause after each batch.", kept),
            }),
            "The batches in which old nodes are drained.",
          ),
        }),
        "Settings for the BLUE_GREEN strategy.",
        {
          ...kept,
          api: {
            read: ({ strategy, blueGreenSettings }) => (strategy === "BLUE_GREEN" ? blueGreenSettings : null),
            write: "blueGreenSettings",
          },
        },
      ),
    }),
    "The pace of whatever re-creates nodes. A change is made before any roll of the same apply.",
    { unset: { reset: { max_surge: 1, max_unavailable: 0 } }, via: [setUpgradeSettings] },
  ),
  node_drain_config: optional(
    blocks({
      respect_pdb_during_node_pool_deletion: optional(bool, "Honour disruption budgets when the pool is deleted.", {
        default: false,
      }),
    }),
    "How nodes are drained. At most one block.",
    {
      api: {
        // GKE may leave out a config that holds only defaults.
        read: ({ nodeDrainConfig }, { owner }) =>
          nodeDrainConfig ? [nodeDrainConfig] : asList(owner.node_drain_config).map(() => ({})),
        write: (body, configs) => Object.assign(body, { nodeDrainConfig: at(configs, 0) }),
      },
      unset: { reset: [{}] },
      via: [setDraining],
    },
  ),
};
