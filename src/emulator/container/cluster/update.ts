/** The methods that change a cluster. */
import type { World } from "../../world.ts";
import { failedPrecondition, refused, staleEtag } from "../errors.ts";
import type { Change } from "../operations.ts";
import { editPool } from "../pools.ts";
import { autoscalingChange, updateChange } from "../update.ts";
import { checkCluster } from "./checks.ts";
import { derive } from "./defaults.ts";
import { impactOf, rolledPools } from "./disruption.ts";
import { differsAt, setAt } from "./fields.ts";
import { labelFingerprintOf } from "./lifecycle.ts";
import { isProvisioned } from "./provisioning.ts";
import { applySetting } from "./settings.ts";
import type { Cluster, ClusterUpdate } from "./shapes.ts";
import { etagOf, needCluster, poolPath, poolsOf, saveCluster } from "./store.ts";
import { deferRolls, forgetRoll } from "./waiting-rolls.ts";

type Field = keyof ClusterUpdate;

/** The exceptions to one field a request, each in the order in which it is applied. */
const TOGETHER: Field[][] = [
  ["desiredLoggingService", "desiredMonitoringService"],
  ["desiredLoggingConfig", "desiredMonitoringConfig"],
  ["removedAdditionalPodRangesConfig", "additionalPodRangesConfig"],
  ["desiredRollbackSafeUpgrade", "desiredMasterVersion"],
  ["desiredImageType", "desiredImage", "desiredImageProject"],
  ["desiredNodeVersion", "desiredImage", "desiredImageProject"],
];
const FOR_A_POOL: Field[] = ["desiredNodeVersion", "desiredImageType", "desiredImage", "desiredNodePoolAutoscaling"];
const UPGRADES: Field[] = ["desiredMasterVersion", "desiredEmulatedVersion"];

/** The pools that GKE provisioned follow these settings of the cluster. */
function updateProvisioned(world: World, path: string, cluster: Cluster, before: Cluster): void {
  const { networkTags, resourceManagerTags, nodeKubeletConfig } = cluster.nodePoolAutoConfig ?? {};
  const port = "insecureKubeletReadonlyPortEnabled";
  const followed = [
    ["networkTags", "tags", networkTags?.tags],
    ["resourceManagerTags", "resourceManagerTags", resourceManagerTags],
    [`nodeKubeletConfig.${port}`, `kubeletConfig.${port}`, nodeKubeletConfig?.[port] ?? false],
  ] as const;
  for (const [source, field, value] of followed) {
    if (!differsAt(before, cluster, `nodePoolAutoConfig.${source}`)) continue;
    for (const pool of poolsOf(world, path).filter((one) => isProvisioned(cluster, one))) {
      editPool(world, poolPath(path, pool), (edited) => setAt(edited, `config.${field}`, value));
    }
  }
}

export function editing(world: World, path: string, type: string, edit: (cluster: Cluster) => void): Change {
  const original = needCluster(world, path);
  return {
    type,
    finish() {
      const before = needCluster(world, path);
      const cluster = structuredClone(before);
      edit(cluster);
      derive(world, path, cluster, before);
      checkCluster(path, cluster, before);
      saveCluster(world, path, cluster);
      updateProvisioned(world, path, cluster, before);
      const { now, later } = rolledPools(world, path, before);
      for (const pool of now) forgetRoll(world, poolPath(path, pool));
      deferRolls(world, path, later);
    },
    impact: () => impactOf(world, path, original, type === "UPGRADE_MASTER"),
  };
}

/** A stale fingerprint is a failed precondition that, unlike a busy cluster, waiting does not cure. */
export function setLabels(cluster: Cluster, labels: Cluster["resourceLabels"], fingerprint = ""): void {
  if (fingerprint !== cluster.labelFingerprint) {
    const detail = `incorrect fingerprint supplied was "${fingerprint}", the expected one is "${cluster.labelFingerprint}"`;
    throw failedPrecondition(
      `Labels could not be set due to fingerprint mismatch; try again with the proper fingerprint: ${detail}.`,
    );
  }
  cluster.resourceLabels = labels;
  cluster.labelFingerprint = labelFingerprintOf(labels);
}

function fieldsOf({ etag: _, desiredNodePoolId: __, ...update }: ClusterUpdate): Field[] {
  const given = Object.keys(update) as Field[];
  const namesNoAddon = update.desiredAddonsConfig && Object.keys(update.desiredAddonsConfig).length === 0;
  if (given.length === 0 || namesNoAddon) throw refused("Must specify a field to update.");
  const group = given.length === 1 ? given : TOGETHER.find((fields) => given.every((one) => fields.includes(one)));
  if (!group) throw refused(`Exactly one update must be specified in each request, not ${given.join(" and ")}.`);
  if (!update.desiredLoggingService !== !update.desiredMonitoringService) {
    throw refused("desired_logging_service and desired_monitoring_service must be specified together.");
  }
  if (!update.desiredImage !== !update.desiredImageProject) {
    throw refused("desired_image and desired_image_project must be specified together.");
  }
  return group.filter((field) => given.includes(field));
}

function poolUpdate(world: World, path: string, update: ClusterUpdate): [string, Change] {
  const pools = poolsOf(world, path);
  const name = update.desiredNodePoolId ?? (pools.length === 1 ? pools[0]?.name : undefined);
  if (!name) throw refused("desired_node_pool_id must be specified.");
  const pool = poolPath(path, { name: name.replaceAll("/", "%2F") });
  if (update.desiredNodePoolAutoscaling)
    return [pool, autoscalingChange(world, pool, update.desiredNodePoolAutoscaling)];
  const { desiredNodeVersion, desiredImageType, desiredImage, desiredImageProject } = update;
  const request = {
    ...(desiredNodeVersion && { nodeVersion: desiredNodeVersion }),
    ...(desiredImageType && { imageType: desiredImageType }),
    ...(desiredImage && { image: desiredImage, imageProject: desiredImageProject }),
  };
  return [pool, updateChange(world, pool, request)];
}

/** `clusters.update`. Returns what it is aimed at, which may be a pool, and the change. */
export function clusterUpdate(world: World, path: string, update: ClusterUpdate = {}): [string, Change] {
  needCluster(world, path);
  const fields = fieldsOf(update);
  if (update.etag && update.etag !== etagOf(world, path)) throw staleEtag("cluster");
  if (fields.some((field) => FOR_A_POOL.includes(field))) return poolUpdate(world, path, update);
  if (update.desiredNodePoolId) throw refused(`${fields[0]} cannot be aimed at a node pool.`);
  const type = fields.some((field) => UPGRADES.includes(field)) ? "UPGRADE_MASTER" : "UPDATE_CLUSTER";
  const change = editing(world, path, type, (cluster) => {
    for (const field of fields) applySetting({ world, path, cluster }, field, update[field]);
  });
  return [path, change];
}
