/** The documented limits on a node's config. */
import { isDeepStrictEqual } from "node:util";
import { checkLabels, checkName } from "../compute/checks.ts";
import { refused } from "./errors.ts";
import type { NodeConfig } from "./node-shapes.ts";
import { IMAGE_TYPES } from "./versions.ts";

const DISK_TYPES = ["pd-standard", "pd-balanced", "pd-ssd", "hyperdisk-balanced"];
const KUBERNETES_NAME = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
const KUBERNETES_KEY = new RegExp(`^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?${KUBERNETES_NAME}$`);
const KUBERNETES_VALUE = new RegExp(`^(${KUBERNETES_NAME})?$`);
const RESERVED_METADATA = [
  ..."cluster-location cluster-name cluster-uid configure-sh containerd-configure-sh enable-os-login".split(" "),
  ..."gci-ensure-gke-docker gci-metrics-enabled gci-update-strategy instance-template kube-env".split(" "),
  ..."startup-script user-data disable-address-manager windows-startup-script-ps1 common-psm1".split(" "),
  ..."k8s-node-setup-psm1 install-ssh-psm1 user-profile-psm1".split(" "),
];

export function checkRange(field: string, value: number | string | undefined, least: number, most: number): void {
  if (value !== undefined && (Number(value) < least || Number(value) > most)) {
    throw refused(`${field} must be between ${least} and ${most}, but is ${value}.`);
  }
}

function checkKubernetesPair(what: string, key = "", value = ""): void {
  if (!KUBERNETES_KEY.test(key)) throw refused(`Invalid ${what} key "${key}".`);
  if (!KUBERNETES_VALUE.test(value)) throw refused(`Invalid ${what} value "${value}".`);
}

const UNIT_SECONDS: Record<string, number> = { ns: 1e-9, us: 1e-6, µs: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600 };

/** Kubelet's durations are text such as "1m30s". */
function secondsIn(field: string, duration: string): number {
  const parts = [...duration.matchAll(/(\d*\.?\d+|\d+\.)(ns|us|µs|ms|s|m|h)/g)];
  if (parts.map(([part]) => part).join("") !== duration) throw refused(`Invalid ${field} "${duration}".`);
  return parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_SECONDS[unit] ?? 0), 0);
}

function checkShutdown(kubelet: NodeConfig["kubeletConfig"] = {}, { spot, preemptible }: NodeConfig): void {
  const { shutdownGracePeriodSeconds: total = 0, shutdownGracePeriodCriticalPodsSeconds: critical } = kubelet;
  if (![0, 30, 120].includes(total)) throw refused("shutdown_grace_period_seconds must be 0, 30 or 120.");
  if (total > 0 && !spot && !preemptible) throw refused("shutdown_grace_period_seconds is only valid for Spot VMs.");
  checkRange("shutdown_grace_period_critical_pods_seconds", critical, 0, total);
}

function checkInitScript(linux: NodeConfig["linuxNodeConfig"]): void {
  const { gcsUri, gcpSecretManagerSecretUri: secret } = linux?.customNodeInit?.initScript ?? {};
  if (gcsUri && secret) throw refused("Only one of gcs_uri and gcp_secret_manager_secret_uri may be specified.");
  if (gcsUri && !/^gs:\/\/[^/]+\/./.test(gcsUri)) throw refused(`Invalid gcs_uri "${gcsUri}".`);
  if (secret && !/^projects\/[^/]+(\/locations\/[^/]+)?\/secrets\/[^/]+\/versions\/\d+$/.test(secret)) {
    throw refused(`Invalid gcp_secret_manager_secret_uri "${secret}".`);
  }
}

function checkKubelet(kubelet: NodeConfig["kubeletConfig"] = {}): void {
  checkRange("pod_pids_limit", kubelet.podPidsLimit, 1024, 4_194_303);
  checkRange("container_log_max_files", kubelet.containerLogMaxFiles, 2, 10);
  checkRange("max_parallel_image_pulls", kubelet.maxParallelImagePulls, 2, 5);
  checkRange("eviction_max_pod_grace_period_seconds", kubelet.evictionMaxPodGracePeriodSeconds, 0, 300);
  const period = kubelet.crashLoopBackOff?.maxContainerRestartPeriod;
  if (period) checkRange("max_container_restart_period", secondsIn("max_container_restart_period", period), 1, 300);
  const { imageGcLowThresholdPercent: low, imageGcHighThresholdPercent: high, cpuManagerPolicy = "none" } = kubelet;
  checkRange("image_gc_high_threshold_percent", high, 10, 85);
  checkRange("image_gc_low_threshold_percent", low, 10, (high ?? 85) - 1);
  if (!["none", "static"].includes(cpuManagerPolicy))
    throw refused(`Invalid cpu_manager_policy "${cpuManagerPolicy}".`);
}

function checkEntries(config: NodeConfig): void {
  for (const tag of config.tags ?? []) checkName("node_config.tags", tag);
  checkLabels(config.resourceLabels);
  for (const [key, value] of Object.entries(config.labels ?? {})) checkKubernetesPair("label", key, value);
  const taints = new Set<string>();
  for (const { key, value, effect } of config.taints ?? []) {
    checkKubernetesPair("taint", key, value);
    if (!effect) throw refused(`The taint "${key}" needs an effect.`);
    if (taints.has(`${key} ${effect}`))
      throw refused(`Found more than one taint with key ${key} and effect ${effect}.`);
    taints.add(`${key} ${effect}`);
  }
  for (const key of Object.keys(config.metadata ?? {})) {
    if (!/^[-\w]{1,127}$/.test(key)) throw refused(`Invalid metadata key "${key}".`);
    if (RESERVED_METADATA.includes(key)) throw refused(`The metadata key "${key}" is reserved.`);
  }
  const alias = config.oauthScopes?.find((scope) => !scope.startsWith("https://"));
  if (alias !== undefined) throw refused(`The OAuth scope "${alias}" is not a URL.`);
}

/** Checks only what differs from `present`: a seeded pool may hold what Google took and the emulator would not. */
export function checkConfig(whole: NodeConfig, present: NodeConfig = {}): void {
  const config: NodeConfig = Object.fromEntries(
    Object.entries(whole).filter(([field, value]) => !isDeepStrictEqual(value, present[field as keyof NodeConfig])),
  );
  const { diskType, imageType } = config;
  checkEntries(config);
  checkKubelet(config.kubeletConfig);
  checkShutdown(config.kubeletConfig, whole);
  checkInitScript(config.linuxNodeConfig);
  checkRange("disk_size_gb", config.diskSizeGb, 10, 65_536);
  checkRange("local_ssd_count", config.localSsdCount, 0, 24);
  checkRange("ephemeral_storage_config.local_ssd_count", config.ephemeralStorageConfig?.localSsdCount, 0, 24);
  const { mode, nodeMetadata } = config.workloadMetadataConfig ?? {};
  if (mode && nodeMetadata && (mode === "GKE_METADATA") !== (nodeMetadata === "GKE_METADATA_SERVER")) {
    throw refused("workload_metadata_config.mode must agree with node_metadata when both are specified.");
  }
  if (diskType && !DISK_TYPES.includes(diskType)) throw refused(`Unsupported disk type "${diskType}".`);
  if (imageType && !IMAGE_TYPES.includes(imageType)) throw refused(`Unsupported image type "${imageType}".`);
  const { provisionedIops, provisionedThroughput } = config.bootDisk ?? {};
  if ((provisionedIops || provisionedThroughput) && whole.diskType !== "hyperdisk-balanced") {
    throw refused("Provisioned IOPS and throughput are only for hyperdisk-balanced boot disks.");
  }
  if (config.spot && config.preemptible) throw refused("A node pool cannot be both spot and preemptible.");
  for (const { acceleratorType, acceleratorCount } of config.accelerators ?? []) {
    if (!acceleratorType || !(Number(acceleratorCount) > 0)) throw refused("An accelerator needs a type and a count.");
  }
}
