import {
  bool,
  defaultTo,
  integer,
  keepLive,
  optional,
  output,
  part,
  pathsIn,
  type StateOf,
  type TableFor,
  text,
  type WorkOn,
} from "../../core/declare/index.ts";
import type { Cluster } from "../../google/types.ts";
import { identityFields } from "./identity.ts";
import { settingFields } from "./settings/fields.ts";

export const clusterFields = part<Cluster>()({
  ...identityFields,
  ...settingFields,
  initial_node_count: optional(integer(), "The default pool's nodes in each zone at creation.", {
    unset: keepLive({ computed: false }),
  }),
  endpoint: output(text, "The IP address of the Kubernetes API."),
  deletion_protection: optional(bool, "Fail any plan that deletes or replaces it.", {
    api: {},
    unset: defaultTo(true),
  }),
  operation: output(text, "Always null. A plan shows it as unknown when a failed update will be sent again.", {
    api: { read: () => null },
  }),
});

export type ClusterState = StateOf<typeof clusterFields>;
export type ClusterWork = WorkOn<typeof clusterFields>;
type ClusterTable = TableFor<typeof clusterFields>;
/** The entries of a cluster's table for these fields. Outputs and mounted parts need none. */
export type ClusterChanges<Names> = Pick<ClusterTable, Names & keyof ClusterTable>;

export const clusterField = pathsIn<ClusterState>();
