import {
  block,
  int64,
  keepLive,
  matching,
  mount,
  optional,
  orNewer,
  part,
  pathsIn,
  required,
  resetTo,
  type StateOf,
  type TableFor,
  text,
  type WorkOn,
} from "../../core/declare/index.ts";
import type { NodePool } from "../../google/types.ts";
import { LETTERS, prefixedNames } from "../common/name-prefix.ts";
import { choice, toggle } from "../node-config/kinds.ts";
import { nodeConfigOnPool } from "../node-config/methods.ts";
import { nodeConfig } from "../node-config/node-config.ts";
import { contextOfPool } from "./context.ts";
import { maintenancePolicy } from "./maintenance.ts";
import { networkConfig } from "./network.ts";
import { type PoolWithGroups, sizeFields } from "./size.ts";
import { upkeepFields } from "./upkeep.ts";
import { versionField } from "./version.ts";

const placement = orNewer(choice("TYPE_UNSPECIFIED", "COMPACT"));

export const poolNames = prefixedNames(40);

/** A pool, wherever it is declared. */
export const poolPart = part<PoolWithGroups>()({
  name: optional(
    matching(/^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$/, `1 to 40 ${LETTERS} and not ending with a hyphen`),
    "The name. Default: a generated one.",
    { unset: keepLive() },
  ),
  name_prefix: poolNames.field,
  ...sizeFields,
  // Before `version`, which depends on auto-upgrade.
  ...upkeepFields,
  maintenance_policy: maintenancePolicy,
  version: versionField,
  node_config: optional(
    mount(nodeConfig, { via: nodeConfigOnPool, context: contextOfPool }),
    "What each node is made of.",
    {
      api: "config",
      unset: resetTo({}),
    },
  ),
  network_config: networkConfig,
  max_pods_per_node: optional(int64(1), "The most pods on a node. Default: the cluster's limit.", {
    api: {
      read: ({ maxPodsConstraint }: NodePool) => maxPodsConstraint?.maxPodsPerNode ?? null,
      write: "maxPodsConstraint.maxPodsPerNode",
    },
    unset: keepLive(),
  }),
  placement_policy: optional(
    block({
      // Modules that name a policy pass "" here.
      type: required(
        { ...placement, expects: (type: string) => (type ? placement.expects?.(type) : undefined) },
        "COMPACT puts the nodes close together.",
      ),
      policy_name: optional(text, "A placement policy of the same project and region."),
      tpu_topology: optional(text, "The shape of a TPU slice, such as 2x2x2."),
    }),
    "Where the nodes stand in relation to each other.",
  ),
  queued_provisioning: optional(toggle, "Gets nodes only through provisioning requests."),
});

export type Pool = StateOf<typeof poolPart>;
export type PoolWork = WorkOn<typeof poolPart>;
/** The entries of a pool's table that some of its methods fill. */
export type PoolChanges<Names extends keyof TableFor<typeof poolPart>> = Pick<TableFor<typeof poolPart>, Names>;

/** A path from the pool, which may stand inside a cluster. */
export const poolField = pathsIn<Pool>();
