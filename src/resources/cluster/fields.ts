import {
  bool,
  optional,
  output,
  part,
  pathsIn,
  type StateOf,
  type TableFor,
  text,
  type WorkOn,
} from "../../core/declare/index.ts";
import { controlPlaneFields } from "./control-plane.ts";
import { protectionField } from "./deletion.ts";
import { identityFields } from "./identity.ts";
import { defaultPoolFields } from "./pools/default-pool.ts";
import { inlinePools } from "./pools/inline.ts";
import type { ClusterWithGroups } from "./pools/listed.ts";
import { removalField } from "./pools/removal.ts";
import { settingFields } from "./settings/fields.ts";
import { zonesField } from "./zones.ts";

export const clusterFields = part<ClusterWithGroups>()({
  ...identityFields,
  ...settingFields,
  ...controlPlaneFields,
  node_locations: zonesField,
  remove_default_node_pool: removalField,
  skip_node_pool_refresh: optional(bool, "List no pools in `node_pool`, which saves reading their sizes.", { api: {} }),
  ignore_node_count_changes: optional(
    bool,
    "Do not read the size of any pool. Each `node_count` keeps its last value.",
    {
      api: {},
    },
  ),
  // Before the default pool's arguments, which look that pool up in it.
  node_pool: inlinePools,
  ...defaultPoolFields,
  endpoint: output(text, "The IP address of the Kubernetes API."),
  deletion_protection: protectionField,
  operation: output(text, "Null after any read. A plan shows it as unknown when a failed update will be sent again.", {
    api: { read: () => null },
  }),
});

export type ClusterState = StateOf<typeof clusterFields>;
export type ClusterWork = WorkOn<typeof clusterFields>;
type ClusterTable = TableFor<typeof clusterFields>;
/** The entries of a cluster's table for these fields. Outputs and mounted parts need none. */
export type ClusterChanges<Names> = Pick<ClusterTable, Names & keyof ClusterTable>;

export const clusterField = pathsIn<ClusterState>();
