import {
  block,
  blocks,
  bool,
  countingZero,
  defaultTo,
  fieldsOf,
  integer,
  itemsOf,
  keepLive,
  type Maybe,
  optional,
  orNewer,
  parseDuration,
  type Quirk,
  resetTo,
  type Site,
} from "../../core/declare/index.ts";
import type { container, NodePool } from "../../google/types.ts";
import { choice, fraction, lasting, MAY_BE_SET_ELSEWHERE, seconds } from "../node-config/kinds.ts";

type Draining = container.Schema$NodeDrainConfig;

const kept = { unset: keepLive() };

const SHORT_LIVED_IS_IMPOSED: Quirk = {
  says: "GKE may impose `SHORT_LIVED` on a flex-start or queued pool, whatever is sent.",
  explains: (_, returned) => fieldsOf(returned as Maybe<{ strategy: unknown }>).strategy === "SHORT_LIVED",
};

const USUAL_DRAIN_WAIT = "259200s";

const autoscaledRollout = block({
  // Zero counts and the default is spelt out, since a block that sets nothing would be the same as none.
  wait_for_drain_duration: optional(
    { ...lasting(seconds, "0s", "168h"), canonical: (wait: string) => parseDuration(wait) ?? wait },
    "How long the old nodes stay cordoned before they are drained. Default: three days.",
    {
      api: {
        read: ({ waitForDrainDuration }: container.Schema$AutoscaledRolloutPolicy) =>
          waitForDrainDuration ?? USUAL_DRAIN_WAIT,
        write: "waitForDrainDuration",
      },
      unset: keepLive({ initial: USUAL_DRAIN_WAIT }),
    },
  ),
});

/** How GKE repairs, upgrades and drains the nodes. */
export const upkeepFields = {
  management: optional(
    block({
      auto_repair: optional(bool, "Re-create nodes that fail their health checks.", { unset: defaultTo(true) }),
      auto_upgrade: optional(bool, "Hand the nodes' version to GKE.", { unset: defaultTo(true) }),
    }),
    "What GKE does unasked.",
    { unset: resetTo({}) },
  ),
  upgrade_settings: optional(
    block({
      strategy: optional(orNewer(choice("SURGE", "BLUE_GREEN", "SHORT_LIVED")), "How nodes are re-created.", {
        unset: defaultTo("SURGE"),
      }),
      max_surge: optional(countingZero(integer()), "How many nodes a surge may add.", kept),
      max_unavailable: optional(countingZero(integer()), "How many nodes a surge may take away.", kept),
      blue_green_settings: optional(
        block({
          node_pool_soak_duration: optional(seconds, "How long the old nodes stay once all are drained.", kept),
          standard_rollout_policy: optional(
            block({
              batch_node_count: optional(integer(), "The nodes in a batch.", kept),
              batch_percentage: optional(fraction, "The share of the nodes in a batch.", kept),
              batch_soak_duration: optional(seconds, "The pause after each batch.", kept),
            }),
            "The batches in which old nodes are drained. GKE takes this policy if there is no other.",
            { unset: keepLive({ computed: false }) },
          ),
          autoscaled_rollout_policy: optional(
            autoscaledRollout,
            "Lets the autoscaler grow the new nodes as pods move.",
          ),
        }),
        "Settings for the BLUE_GREEN strategy.",
        {
          ...kept,
          api: {
            read: ({ strategy, blueGreenSettings }: container.Schema$UpgradeSettings) =>
              strategy === "BLUE_GREEN" ? blueGreenSettings : null,
            write: "blueGreenSettings",
          },
        },
      ),
    }),
    "The pace of whatever re-creates nodes. A change is made before any roll of the same apply.",
    { unset: resetTo({ max_surge: 1, max_unavailable: 0 }), quirk: SHORT_LIVED_IS_IMPOSED },
  ),
  node_drain_config: optional(
    blocks({
      respect_pdb_during_node_pool_deletion: optional(bool, "Honour disruption budgets when the pool is deleted.", {
        unset: defaultTo(false),
      }),
      grace_termination_duration: optional(seconds, "How long a pod gets to end.", MAY_BE_SET_ELSEWHERE),
      pdb_timeout_duration: optional(
        seconds,
        "How long a disruption budget may hold a drain up.",
        MAY_BE_SET_ELSEWHERE,
      ),
    }),
    "How nodes are drained. At most one block.",
    {
      api: {
        // GKE may leave out a config that holds only defaults.
        read: (
          { nodeDrainConfig }: NodePool,
          { owner }: Site<{ node_drain_config: Maybe<readonly unknown[]> }>,
        ): Draining[] => (nodeDrainConfig ? [nodeDrainConfig] : itemsOf(owner.node_drain_config).map(() => ({}))),
        write(body: NodePool, configs: Draining[]) {
          body.nodeDrainConfig = configs[0];
        },
      },
      unset: resetTo([{}]),
    },
  ),
};
