import {
  block,
  int64,
  keepLive,
  mount,
  optional,
  orNewer,
  output,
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
import { choice, toggle } from "../../parts/node-config/kinds.ts";
import { nodeConfigOnPool } from "../../parts/node-config/methods.ts";
import { nodeConfig } from "../../parts/node-config/node-config.ts";
import { maintenancePolicy } from "../../parts/node-pool/maintenance.ts";
import { networkConfig } from "../../parts/node-pool/network.ts";
import { type PoolWithGroups, sizeFields } from "../../parts/node-pool/size.ts";
import { upkeepFields } from "../../parts/node-pool/upkeep.ts";
import { contextOfPool } from "./context.ts";
import { identityFields } from "./identity.ts";
import { versionField } from "./version.ts";

const placement = orNewer(choice("TYPE_UNSPECIFIED", "COMPACT"));

export const poolFields = part<PoolWithGroups>()({
  ...identityFields,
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
  operation: output(text, "Always null. A plan shows it as unknown when a failed update will be sent again.", {
    api: { read: () => null },
  }),
});

export type Pool = StateOf<typeof poolFields>;
export type PoolWork = WorkOn<typeof poolFields>;
/** The entries of a pool's table that some of its methods fill. */
export type PoolChanges<Names extends keyof TableFor<typeof poolFields>> = Pick<TableFor<typeof poolFields>, Names>;

export const poolField = pathsIn<Pool>();
