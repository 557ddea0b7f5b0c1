import { block, bool, listOf, type Maybe, matching, optional, part, resetTo } from "../../core/declare/index.ts";
import type { Cluster } from "../../google/types.ts";
import { FIELDS_RESET, flag, OFF_WHEN_REMOVED, standingForGood } from "./unset.ts";

/** What GKE admits unless told otherwise. */
export const PARTNER_ALLOWLISTS = "gke://*";

export const autopilotFields = part<Cluster>()({
  enable_autopilot: optional(bool, "GKE manages the nodes.", {
    api: "autopilot.enabled",
    ...standingForGood(false),
  }),
  allow_net_admin: optional(bool, "Let Autopilot pods have the NET_ADMIN capability.", {
    api: "autopilot.workloadPolicyConfig.allowNetAdmin",
    ...OFF_WHEN_REMOVED,
  }),
  autopilot_privileged_admission: optional(
    listOf(matching(/^(gke|gs):\/\/./, "a path that starts with gke:// or gs://")),
    'The allowlists by which privileged workloads are admitted. `[""]` admits none.',
    {
      api: {
        read({ autopilot }: Cluster) {
          const paths = autopilot?.privilegedAdmissionConfig?.allowlistPaths;
          return paths?.length ? paths : [PARTNER_ALLOWLISTS];
        },
        write: "autopilot.privilegedAdmissionConfig.allowlistPaths",
      },
      tidy: (paths: Maybe<readonly Maybe<string>[]>) => paths,
      unset: resetTo([PARTNER_ALLOWLISTS]),
    },
  ),
  autopilot_cluster_policy_config: optional(
    block({
      no_system_mutation: flag("Refuse changes to what GKE manages."),
      no_system_impersonation: flag("Refuse to impersonate GKE's own users."),
      no_unsafe_webhooks: flag("Refuse webhooks that could intercept GKE's own requests."),
      no_standard_node_pools: flag("Refuse pools that Autopilot does not manage."),
    }),
    "Autopilot's rules for the whole cluster.",
    { api: "autopilot.clusterPolicyConfig", ...FIELDS_RESET },
  ),
}).fields;
