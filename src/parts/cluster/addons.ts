import {
  block,
  blocks,
  bool,
  type FieldPath,
  implying,
  itemsOf,
  type Maybe,
  oneOf,
  optional,
  part,
  required,
  resetTo,
  type Site,
  valueAt,
} from "../../core/declare/index.ts";
import type { container } from "../../google/types.ts";
import { choice, toggle } from "../node-config/kinds.ts";
import { BY_FIELD, CLEARED, extra, FIELDS_RESET, feature, flag, KEPT, optIn } from "./unset.ts";

type Addons = container.Schema$AddonsConfig;
type Ray = container.Schema$RayOperatorConfig;

const disabled = required(bool, "Whether it is off.");
const onByDefault = (doc: string) => optional(block({ disabled }), doc, { unset: resetTo({ disabled: false }) });

/** An add-on that is off while the API leaves it out, and on when it is `{}`. */
const offByDefault = <F>(fields: F) => ({ ...block({ disabled, ...fields }), presenceCounts: true as const });

const absentIsOff = <Key extends "cloudRunConfig" | "istioConfig" | "networkPolicyConfig">(key: Key) => ({
  api: {
    read: (addons: Addons, { owner, path }: Site): Addons[Key] =>
      addons[key] ??
      (valueAt(owner as object, path.slice(-1) as unknown as FieldPath) ? { disabled: true } : undefined),
    write: key,
  },
  unset: resetTo({ disabled: true }),
});

const ray = blocks(
  {
    enabled: required(bool, "Whether it is on."),
    ray_cluster_logging_config: feature("Collects the logs of Ray clusters."),
    ray_cluster_monitoring_config: feature("Collects the metrics of Ray clusters."),
  },
  { max: 3 },
);

export const addons = part<Addons>()({
  http_load_balancing: onByDefault("The controller that makes load balancers for Ingresses."),
  horizontal_pod_autoscaling: onByDefault("Scales workloads by their metrics."),
  network_policy_config: optional(
    offByDefault({}),
    "The control plane's half of `network_policy`.",
    absentIsOff("networkPolicyConfig"),
  ),
  cloudrun_config: optional(
    offByDefault({
      load_balancer_type: optional(
        implying(oneOf("LOAD_BALANCER_TYPE_EXTERNAL", "LOAD_BALANCER_TYPE_INTERNAL"), "LOAD_BALANCER_TYPE_EXTERNAL"),
        "The load balancer in front of it.",
        {
          ...CLEARED,
          api: {
            read: ({ loadBalancerType: type }: container.Schema$CloudRunConfig) =>
              type === "LOAD_BALANCER_TYPE_INTERNAL" ? type : undefined,
            write: "loadBalancerType",
          },
        },
      ),
    }),
    "Knative serving.",
    absentIsOff("cloudRunConfig"),
  ),
  istio_config: optional(
    offByDefault({ auth: optional(choice("AUTH_NONE", "AUTH_MUTUAL_TLS"), "How services authenticate.", CLEARED) }),
    "Istio on GKE.",
    { ...absentIsOff("istioConfig"), beta: true },
  ),
  kalm_config: optional(toggle, "The application lifecycle manager.", {
    unset: resetTo({ enabled: false }),
    beta: true,
  }),
  dns_cache_config: optional(toggle, "NodeLocal DNSCache.", KEPT),
  gce_persistent_disk_csi_driver_config: optional(toggle, "The driver for persistent disks.", {
    unset: resetTo({ enabled: true }),
  }),
  gcp_filestore_csi_driver_config: feature("The driver for Filestore."),
  gcs_fuse_csi_driver_config: feature("The driver for Cloud Storage buckets."),
  parallelstore_csi_driver_config: feature("The driver for Parallelstore."),
  lustre_csi_driver_config: optional(
    block({
      enabled: optIn,
      enable_legacy_lustre_port: flag("Use port 6988, as older instances need."),
      disable_multi_nic: flag("Use one network interface only."),
    }),
    "The driver for Managed Lustre.",
    FIELDS_RESET,
  ),
  gke_backup_agent_config: extra("The agent of Backup for GKE."),
  config_connector_config: feature("Config Connector."),
  stateful_ha_config: feature("The operator that fails stateful workloads over."),
  ray_operator_config: optional(ray, "The Ray operator. At most one block.", {
    api: {
      read: (
        { rayOperatorConfig }: Addons,
        { owner }: Site<{ ray_operator_config: Maybe<readonly unknown[]> }>,
      ): Ray[] => (rayOperatorConfig ? [rayOperatorConfig] : itemsOf(owner.ray_operator_config).map(() => ({}))),
      write(body: Addons, list: Ray[]) {
        body.rayOperatorConfig = list[0];
      },
    },
    unset: resetTo([{ enabled: false }]),
  }),
  slice_controller_config: feature("The controller for TPU slices."),
  pod_snapshot_config: feature("Snapshots of running pods."),
  slurm_operator_config: feature("The Slurm operator."),
  node_readiness_config: feature("The controller that holds pods back until a node is ready."),
  agent_sandbox_config: feature("Sandboxes for agents."),
  high_scale_checkpointing_config: feature("Multi-tier checkpoints for training jobs."),
});

export const addonsConfig = optional(addons, "What GKE runs in the cluster beside Kubernetes.", BY_FIELD);
