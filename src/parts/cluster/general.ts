import {
  block,
  bool,
  keepLive,
  matching,
  oneOf,
  optional,
  orNewer,
  output,
  part,
  required,
  resetTo,
  setOf,
  shared,
  text,
} from "../../core/declare/index.ts";
import type { Cluster, container } from "../../google/types.ts";
import { choice } from "../node-config/kinds.ts";
import { BY_FIELD, CLEARED, KEPT, KEPT_ENUM, REPLACED_THERE, STANDS, standing, standingForGood } from "./unset.ts";

const inMembership = (collection: string) => ({
  api: {
    read: ({ membership }: container.Schema$Fleet) => new RegExp(`/${collection}/([^/]+)`).exec(membership ?? "")?.[1],
  },
});

const fleet = block({
  project: optional(text, "The fleet's project.", CLEARED),
  membership_type: optional(orNewer(oneOf("LIGHTWEIGHT")), "A membership with fewer features.", CLEARED),
  membership: output(text, "The membership's full name."),
  membership_id: output(text, "Its last part.", inMembership("memberships")),
  membership_location: output(text, "Its location.", inMembership("locations")),
  pre_registered: output(bool, "It was registered through the fleet's own API."),
});

export const generalFields = part<Cluster>()({
  description: optional(text, "What it is for. GKE cannot change it.", standingForGood()),
  enable_kubernetes_alpha: optional(
    bool,
    "Switch on alpha APIs. GKE deletes such a cluster after 30 days.",
    standingForGood(),
  ),
  enable_k8s_beta_apis: optional(
    block({
      enabled_apis: required(
        setOf(matching(/^[^/\s]+\/[^/\s]+\/[^/\s]+$/, "GROUP/VERSION/RESOURCE")),
        "Their names. Those that others add are kept.",
        { unset: shared() },
      ),
    }),
    "Beta APIs of Kubernetes to serve.",
    standing(`GKE cannot switch a beta API off again, so put the block back. ${REPLACED_THERE}`, { computed: false }),
  ),
  enable_tpu: optional(bool, "The older way to use Cloud TPUs.", standingForGood()),
  tpu_ipv4_cidr_block: output(text, "The range of those TPUs."),
  tpu_config: optional(
    block({
      enabled: required(bool, "Whether it is on."),
      use_service_networking: optional(bool, "Reach them through service networking.", STANDS),
      ipv4_cidr_block: output(text, "Their range."),
    }),
    "The same as `enable_tpu`, with more settings.",
    { unset: keepLive(), beta: true },
  ),
  gke_auto_upgrade_config: optional(
    block({
      patch_mode: required(orNewer(choice("PATCH_MODE_UNSPECIFIED", "ACCELERATED")), "How soon patches come.", {
        unset: resetTo(null),
      }),
    }),
    "Automatic upgrades.",
    {
      api: {
        read: ({ gkeAutoUpgradeConfig: config }: Cluster) => (config?.patchMode ? config : undefined),
        write: "gkeAutoUpgradeConfig",
      },
      ...BY_FIELD,
    },
  ),
  fleet: optional(fleet, "The fleet that it is registered with.", BY_FIELD),
  enterprise_config: optional(
    block({
      desired_tier: optional(orNewer(oneOf("STANDARD", "ENTERPRISE")), "The tier to have.", KEPT_ENUM),
      cluster_tier: output(text, "The tier that it has."),
    }),
    "The GKE Enterprise tier, which Google has retired.",
    KEPT,
  ),
}).fields;
