import {
  adapted,
  block,
  blocks,
  bool,
  countingZero,
  defaultTo,
  implying,
  int64,
  integer,
  keepLive,
  listOf,
  type Maybe,
  oneOf,
  optional,
  orNewer,
  output,
  part,
  required,
  resetTo,
  SERVER_PICKS,
  type Site,
  text,
} from "../../core/declare/index.ts";
import { expandScopes, scopes } from "../../google/kinds/scopes.ts";
import { locationKind } from "../../google/place.ts";
import type { Cluster, container } from "../../google/types.ts";
import { anyCase, seconds } from "../node-config/kinds.ts";
import { ADDED_SCOPES, nodeConfig } from "../node-config/node-config.ts";
import { upkeepFields } from "../node-pool/upkeep.ts";
import {
  CLEARED,
  chosen,
  FIELDS_RESET,
  feature,
  flag,
  KEPT,
  KEPT_ENUM,
  OFF_UNLESS_AUTOPILOT,
  OFF_WHEN_REMOVED,
  standardDefault,
} from "./unset.ts";

const pace = upkeepFields.upgrade_settings.kind.fields;
const blueGreen = pace.blue_green_settings.kind.fields;
const batches = blueGreen.standard_rollout_policy.kind.fields;
const upkeep = upkeepFields.management.kind.fields;

/** On by default. As a rule and not a value, since a block that GKE lacks does not have it on already. */
const alwaysSent = () => true as const;

const upgradeSettings = block({
  strategy: optional(
    orNewer(oneOf("NODE_POOL_UPDATE_STRATEGY_UNSPECIFIED", "SURGE", "BLUE_GREEN")),
    pace.strategy.doc,
    KEPT_ENUM,
  ),
  max_surge: adapted(pace.max_surge, { unset: resetTo(0, { initial: 0, computed: false }) }),
  max_unavailable: adapted(pace.max_unavailable, { unset: resetTo(0, { initial: 0, computed: false }) }),
  blue_green_settings: optional(
    block({
      node_pool_soak_duration: blueGreen.node_pool_soak_duration,
      standard_rollout_policy: optional(
        block({
          ...batches,
          batch_soak_duration: adapted(batches.batch_soak_duration, { kind: seconds, ...standardDefault("0s") }),
        }),
        "The batches in which old nodes are drained.",
        KEPT,
      ),
    }),
    pace.blue_green_settings.doc,
    KEPT,
  ),
});

const provisioningDefaults = block({
  service_account: adapted(nodeConfig.fields.service_account, {
    kind: implying(nodeConfig.fields.service_account.kind, "default"),
    unset: resetTo("default", { initial: "default", computed: false }),
  }),
  oauth_scopes: optional(listOf(scopes.item), "The OAuth scopes of its tokens.", {
    ...KEPT,
    tidy: expandScopes,
    quirk: ADDED_SCOPES,
  }),
  disk_size: optional(integer(10), "The boot disk's size in GB.", { api: "diskSizeGb", ...standardDefault(100) }),
  disk_type: optional(text, "The boot disk's type.", standardDefault("pd-standard")),
  image_type: optional(anyCase, "The node image.", standardDefault("COS_CONTAINERD")),
  min_cpu_platform: optional(implying(anyCase, "automatic"), "The oldest CPU platform.", CLEARED),
  boot_disk_kms_key: optional(text, "The Cloud KMS key of the boot disks.", CLEARED),
  shielded_instance_config: optional(
    block({
      enable_secure_boot: flag("Verify what boots."),
      enable_integrity_monitoring: optional(countingZero(bool), "Compare each boot with a baseline.", {
        unset: resetTo(true, { initial: alwaysSent, computed: false }),
      }),
    }),
    "Shielded VM settings.",
    FIELDS_RESET,
  ),
  management: optional(
    block({
      auto_repair: adapted(upkeep.auto_repair, { kind: countingZero(bool), unset: keepLive({ initial: alwaysSent }) }),
      auto_upgrade: adapted(upkeep.auto_upgrade, {
        kind: countingZero(bool),
        unset: keepLive({ initial: alwaysSent }),
      }),
      upgrade_options: output(
        block({
          auto_upgrade_start_time: output(text, "When it is to start."),
          description: output(text, "What it is about."),
        }),
        "An upgrade that GKE is about to make.",
      ),
    }),
    upkeepFields.management.doc,
    KEPT,
  ),
  upgrade_settings: optional(upgradeSettings, "The pace of whatever re-creates their nodes.", KEPT),
});

type Limit = { resource_type: Maybe<string>; minimum: Maybe<number>; maximum: Maybe<number> };
type Limited = { enabled: Maybe<boolean>; resource_limits: Maybe<readonly Maybe<Limit>[]> };

/** Limits mean nothing without provisioning, so they go with it. */
const limitsWhileOn = ({ owner }: Site<Limited>, prior: Limited | null) => {
  if (!prior) return SERVER_PICKS;
  return prior.enabled === true && owner.enabled === false ? [] : prior.resource_limits;
};

export const autoscalingFields = part<Cluster>()({
  cluster_autoscaling: optional(
    block({
      enabled: optional(bool, "GKE makes and deletes pools as pods need them.", {
        api: "enableNodeAutoprovisioning",
        ...OFF_UNLESS_AUTOPILOT,
      }),
      resource_limits: optional(
        blocks(
          {
            resource_type: required(text, "`cpu`, `memory` or a GPU type."),
            minimum: optional(int64(), "The least that the cluster keeps."),
            maximum: required(int64(), "The most that it may have."),
          },
          { key: ["resource_type"] },
        ),
        "Limits on all nodes together. ",
        { unset: { ...defaultTo(limitsWhileOn, { computed: true }), says: "They stand until `enabled` goes off." } },
      ),
      auto_provisioning_defaults: optional(provisioningDefaults, "What the pools that GKE makes are made of.", {
        api: "autoprovisioningNodePoolDefaults",
        ...FIELDS_RESET,
      }),
      auto_provisioning_locations: optional(listOf(locationKind), "The zones in which GKE may make pools.", {
        api: "autoprovisioningLocations",
        ...KEPT,
      }),
      autoscaling_profile: optional(
        orNewer(oneOf("BALANCED", "OPTIMIZE_UTILIZATION")),
        "How eagerly nodes are removed.",
        standardDefault("BALANCED"),
      ),
      default_compute_class_enabled: optional(bool, "Apply the compute class `default` to pods that name none.", {
        api: "defaultComputeClassConfig.enabled",
        ...OFF_WHEN_REMOVED,
      }),
    }),
    "The cluster autoscaler, and node auto-provisioning.",
    {
      api: {
        read: ({ autoscaling }: Cluster): container.Schema$ClusterAutoscaling => autoscaling ?? {},
        write: "autoscaling",
      },
      ...FIELDS_RESET,
    },
  ),
  vertical_pod_autoscaling: feature("Adjusts the resources that pods request."),
  pod_autoscaling: optional(
    block({ hpa_profile: chosen(orNewer(oneOf("NONE", "PERFORMANCE")), "How fast it reacts.") }),
    "The horizontal pod autoscaler.",
    KEPT,
  ),
}).fields;
