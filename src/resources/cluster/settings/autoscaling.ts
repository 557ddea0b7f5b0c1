import { advising, type Difference, ignore, when } from "../../../core/declare/index.ts";
import type { container } from "../../../google/types.ts";
import type { autoscalingFields } from "../../../parts/cluster/autoscaling.ts";
import { isAutopilot } from "../../../parts/cluster/unset.ts";
import type { ClusterChanges, ClusterWork } from "../fields.ts";
import { CONTROL_PLANE } from "./impact.ts";
import { setting } from "./paths.ts";
import { type Api, edited, isOn, RANKS, updating } from "./updating.ts";

const PACE = ["cluster_autoscaling", "auto_provisioning_defaults", "upgrade_settings"] as const;
const BATCHES = [...PACE, "blue_green_settings", "standard_rollout_policy"] as const;
const [BY_COUNT, BY_SHARE] = [setting(...BATCHES, "batch_node_count"), setting(...BATCHES, "batch_percentage")];

/** What GKE fills in once it provisions. */
const FILLED_IN = [
  setting("cluster_autoscaling", "auto_provisioning_defaults"),
  ...(["upgrade_settings", "management", "oauth_scopes"] as const).map((name) =>
    setting("cluster_autoscaling", "auto_provisioning_defaults", name),
  ),
];

/** GKE takes only the settings of the chosen strategy, and one way to size a batch. */
function paceOf(pace: container.Schema$UpgradeSettings, { declares }: ClusterWork): container.Schema$UpgradeSettings {
  const { strategy, blueGreenSettings, ...surge } = pace;
  if (strategy !== "BLUE_GREEN") return { strategy, ...surge };
  const batches = blueGreenSettings?.standardRolloutPolicy;
  const standardRolloutPolicy = batches && {
    ...batches,
    ...(declares(BY_COUNT) && { batchPercentage: undefined }),
    ...(declares(BY_SHARE) && { batchNodeCount: undefined }),
  };
  return { strategy, blueGreenSettings: blueGreenSettings && { ...blueGreenSettings, standardRolloutPolicy } };
}

function autoscalingOf(api: Api, work: ClusterWork): container.Schema$ClusterAutoscaling {
  const all = edited(({ autoscaling }) => autoscaling)(api);
  const defaults = all.autoprovisioningNodePoolDefaults;
  const dropsPlatform =
    api.live.autoscaling?.autoprovisioningNodePoolDefaults?.minCpuPlatform && !defaults?.minCpuPlatform;
  return {
    ...all,
    autoprovisioningNodePoolDefaults: defaults && {
      ...defaults,
      ...(dropsPlatform && { minCpuPlatform: "automatic" }),
      management: defaults.management && { ...defaults.management, upgradeOptions: undefined },
      upgradeSettings: defaults.upgradeSettings && paceOf(defaults.upgradeSettings, work),
    },
  };
}

const setAutoscaling = updating("desiredClusterAutoscaling", CONTROL_PLANE, autoscalingOf, {
  // The settings of provisioned nodes need provisioning.
  rank: ({ cluster_autoscaling: autoscaling }) => (isOn(autoscaling) ? RANKS.early : RANKS.late),
  follows: ({ changes }) => [
    ...(changes(setting("cluster_autoscaling", "enabled")) ? FILLED_IN : []),
    ...(changes(setting(...PACE)) ? [setting(...PACE, "blue_green_settings"), BY_COUNT, BY_SHARE] : []),
  ],
  rewrites: true,
});

function reach({ path, after }: Difference): string {
  const nodes = isAutopilot(after)
    ? "only the nodes of pools that Autopilot makes from now on. The nodes that exist, and new ones in their pools, keep"
    : "only the pools that GKE provisions from now on. The pools that exist keep";
  const account = path.at(-1) === "service_account" ? " Keep the old account and its roles until they are gone." : "";
  return `A change of auto_provisioning_defaults reaches ${nodes} what they have.${account}`;
}

const forNewPools = setAutoscaling.map((one) => advising(one, reach));

const autopilotDecides = when(
  "the cluster is Autopilot",
  ({ after }: Difference) => isAutopilot(after),
  advising(ignore, "Autopilot decides this itself."),
);

export const autoscalingChanges: ClusterChanges<keyof typeof autoscalingFields> = {
  cluster_autoscaling: {
    fields: {
      enabled: setAutoscaling,
      resource_limits: [autopilotDecides, ...setAutoscaling],
      auto_provisioning_locations: setAutoscaling,
      autoscaling_profile: [autopilotDecides, ...setAutoscaling],
      default_compute_class_enabled: setAutoscaling,
      auto_provisioning_defaults: {
        fields: {
          service_account: forNewPools,
          oauth_scopes: forNewPools,
          disk_size: [autopilotDecides, ...forNewPools],
          disk_type: [autopilotDecides, ...forNewPools],
          image_type: [autopilotDecides, ...forNewPools],
          min_cpu_platform: forNewPools,
          boot_disk_kms_key: forNewPools,
          shielded_instance_config: forNewPools,
          management: forNewPools,
          upgrade_settings: forNewPools,
        },
      },
    },
  },
  vertical_pod_autoscaling: updating(
    "desiredVerticalPodAutoscaling",
    CONTROL_PLANE,
    edited((one) => one.verticalPodAutoscaling),
  ),
  pod_autoscaling: updating(
    "desiredPodAutoscaling",
    CONTROL_PLANE,
    edited((one) => one.podAutoscaling),
  ),
};
