// Each add-on takes a call of its own, which names no other. So the ones that others manage are never sent.
import { type Difference, defer, fieldsOf, hasUnknown, when } from "../../../core/declare/index.ts";
import type { container } from "../../../google/types.ts";
import type { addons } from "../../../parts/cluster/addons.ts";
import type { ClusterChanges, ClusterState } from "../fields.ts";
import { CONTROL_PLANE, type Impact, rollsInWindow } from "./impact.ts";
import { alsoAfterCreate, changing, edited, isOn, RANKS, updateCall, whenOff } from "./updating.ts";

type Key = keyof container.Schema$AddonsConfig;
type Name = keyof typeof addons.fields;

const IN_USE = whenOff("Workloads that use the add-on stop working.");

function addon(name: Name, key: Key, impact: Impact = CONTROL_PLANE) {
  const called = `update(desiredAddonsConfig.${key})`;
  const settings = edited<object>(({ addonsConfig }) => addonsConfig?.[key]);
  return changing(
    called,
    impact,
    (work, effects) => [
      { ...updateCall(work, "desiredAddonsConfig", (api) => ({ [key]: settings(api) }), effects), name: called },
    ],
    {
      rank: ({ addons_config: all }: ClusterState) => (isOn(fieldsOf(all)[name]) ? RANKS.early : RANKS.late),
      withdraws: impact.rolls ? undefined : IN_USE,
    },
  );
}

const staysOff = when(
  "it is off, and stays off",
  ({ from, to }: Difference) => !hasUnknown(to, "config") && !isOn(from) && !isOn(to),
  defer,
);

export const addonChanges: ClusterChanges<"addons_config"> = {
  addons_config: {
    fields: {
      http_load_balancing: addon("http_load_balancing", "httpLoadBalancing"),
      horizontal_pod_autoscaling: addon("horizontal_pod_autoscaling", "horizontalPodAutoscaling"),
      network_policy_config: [staysOff, ...addon("network_policy_config", "networkPolicyConfig", rollsInWindow())],
      cloudrun_config: [staysOff, ...addon("cloudrun_config", "cloudRunConfig")],
      istio_config: [staysOff, ...addon("istio_config", "istioConfig")],
      kalm_config: addon("kalm_config", "kalmConfig"),
      dns_cache_config: addon("dns_cache_config", "dnsCacheConfig", rollsInWindow()),
      gce_persistent_disk_csi_driver_config: alsoAfterCreate(
        addon("gce_persistent_disk_csi_driver_config", "gcePersistentDiskCsiDriverConfig"),
      ),
      gcp_filestore_csi_driver_config: addon("gcp_filestore_csi_driver_config", "gcpFilestoreCsiDriverConfig"),
      gcs_fuse_csi_driver_config: addon("gcs_fuse_csi_driver_config", "gcsFuseCsiDriverConfig"),
      parallelstore_csi_driver_config: addon("parallelstore_csi_driver_config", "parallelstoreCsiDriverConfig"),
      // It adds kernel modules to the nodes.
      lustre_csi_driver_config: addon("lustre_csi_driver_config", "lustreCsiDriverConfig", rollsInWindow()),
      gke_backup_agent_config: addon("gke_backup_agent_config", "gkeBackupAgentConfig"),
      config_connector_config: addon("config_connector_config", "configConnectorConfig"),
      stateful_ha_config: addon("stateful_ha_config", "statefulHaConfig"),
      ray_operator_config: [staysOff, ...addon("ray_operator_config", "rayOperatorConfig")],
      slice_controller_config: addon("slice_controller_config", "sliceControllerConfig"),
      pod_snapshot_config: addon("pod_snapshot_config", "podSnapshotConfig"),
      slurm_operator_config: addon("slurm_operator_config", "slurmOperatorConfig"),
      node_readiness_config: addon("node_readiness_config", "nodeReadinessConfig"),
      agent_sandbox_config: addon("agent_sandbox_config", "agentSandboxConfig"),
      high_scale_checkpointing_config: addon("high_scale_checkpointing_config", "highScaleCheckpointingConfig"),
    },
  },
};
