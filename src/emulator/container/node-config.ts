/** What the server fills in, and adds, in a node's config. */
import { echoedUnit } from "../compute/instances/settings.ts";
import { bootDiskTypeOf, findMachineType, type MachineType } from "../compute/machine-types.ts";
import type { Cluster } from "./cluster/shapes.ts";
import { refused } from "./errors.ts";
import { checkConfig } from "./node-checks.ts";
import type { NodeConfig } from "./node-shapes.ts";
import type { Pool } from "./shapes.ts";

export const DEFAULT_SCOPES =
  "devstorage.read_only logging.write monitoring service.management.readonly servicecontrol trace.append"
    .split(" ")
    .map((scope) => `https://www.googleapis.com/auth/${scope}`);
const ARM_SERIES = ["t2a", "c4a", "n4a", "a4x"];
const SANDBOX = { key: "sandbox.gke.io/runtime", value: "gvisor" };
const ARM_TAINT = { key: "kubernetes.io/arch", value: "arm64" };
export const USUAL_IMAGE_TYPE = "COS_CONTAINERD";
const GKE_IMAGES = "gke-node-images";

/** A seeded pool may keep a type that the emulator lacks. */
function machineOf({ machineType = "e2-medium" }: NodeConfig, present?: NodeConfig): MachineType | undefined {
  const type = findMachineType(machineType);
  if (!type && machineType !== present?.machineType)
    throw refused(`Invalid machine type "${machineType}": it does not exist in the node pool's zones.`);
  return type;
}

/** The boot disk is told twice, and the two must agree. */
function diskOf({ bootDisk = {}, diskSizeGb, diskType }: NodeConfig, machine: MachineType | undefined): NodeConfig {
  const usual = machine && bootDiskTypeOf(machine) === "hyperdisk-balanced" ? "hyperdisk-balanced" : "pd-balanced";
  const size = diskSizeGb ?? Number(bootDisk.sizeGb ?? 100);
  const type = diskType ?? bootDisk.diskType ?? usual;
  if (Number(bootDisk.sizeGb ?? size) !== size || (bootDisk.diskType ?? type) !== type) {
    throw refused("boot_disk must agree with disk_size_gb and disk_type when both are specified.");
  }
  return { diskSizeGb: size, diskType: type, bootDisk: { ...bootDisk, diskType: type, sizeGb: String(size) } };
}

function acceleratorsOf(config: NodeConfig, gpus: MachineType["gpus"]): NodeConfig["accelerators"] {
  const bundled: NodeConfig["accelerators"] = gpus && [
    { acceleratorType: gpus.type, acceleratorCount: String(gpus.count) },
  ];
  return (config.accelerators ?? bundled)?.map((accelerator) => ({
    gpuDriverInstallationConfig: { gpuDriverVersion: "DEFAULT" },
    ...accelerator,
  }));
}

/** `sandboxType` is the beta's deprecated name for `type`. */
function sandboxOf({ sandboxConfig }: NodeConfig): NodeConfig["sandboxConfig"] {
  const { sandboxType } = sandboxConfig ?? {};
  if (!sandboxType) return sandboxConfig;
  if (sandboxType !== SANDBOX.value) throw refused(`Unsupported sandbox type "${sandboxType}".`);
  return { sandboxType, type: "GVISOR" };
}

/** GKE's own image follows the version and the image type. */
function imageOf({ nodeImageConfig: given }: NodeConfig, imageType: string, version: string) {
  const isCustom = imageType === "CUSTOM_CONTAINERD" || (given?.imageProject ?? GKE_IMAGES) !== GKE_IMAGES;
  if (given && isCustom) return given;
  const image = `gke-${version.replaceAll(".", "")}-${imageType.split("_")[0]?.toLowerCase()}`;
  return { image, imageProject: GKE_IMAGES };
}

/** The pool after an upgrade. One that was seeded without an image stays without. */
export function atVersion(pool: Pool, version: string): Pool {
  const { config } = pool;
  if (!config?.nodeImageConfig || version === pool.version) return { ...pool, version };
  const nodeImageConfig = imageOf(config, config.imageType ?? USUAL_IMAGE_TYPE, version);
  return { ...pool, version, config: { ...config, nodeImageConfig } };
}

/** Runs after every change, so the entries that it adds come back when a request leaves them out. */
export function completeConfig(
  config: NodeConfig,
  cluster: Cluster,
  version: string,
  present?: NodeConfig,
): NodeConfig {
  const machine = machineOf(config, present);
  const accelerators = acceleratorsOf(config, machine?.gpus);
  const features = config.advancedMachineFeatures;
  const gpu = accelerators?.[0]?.acceleratorType;
  const imageType = (config.imageType ?? USUAL_IMAGE_TYPE).toUpperCase();
  const keepsImage = imageType === present?.imageType && config.nodeImageConfig === present.nodeImageConfig;
  const hasIdentity = Boolean(cluster.workloadIdentityConfig?.workloadPool);
  const mode = config.workloadMetadataConfig?.mode;
  if (mode === "GKE_METADATA" && mode !== present?.workloadMetadataConfig?.mode && !hasIdentity) {
    throw refused("GKE_METADATA needs Workload Identity to be enabled on the cluster.");
  }
  const usualKubelet = cluster.nodePoolDefaults?.nodeConfigDefaults?.nodeKubeletConfig;
  const opensPort = Boolean(!present && usualKubelet?.insecureKubeletReadonlyPortEnabled);
  const defaults: NodeConfig = {
    machineType: machine?.name,
    oauthScopes: DEFAULT_SCOPES,
    serviceAccount: "default",
    shieldedInstanceConfig: { enableIntegrityMonitoring: true },
    windowsNodeConfig: {},
    ...(hasIdentity && { workloadMetadataConfig: { mode: "GKE_METADATA" } }),
  };
  const complete: NodeConfig = {
    ...(!present && defaults),
    ...config,
    ...diskOf(config, machine),
    accelerators,
    advancedMachineFeatures: features && {
      ...features,
      performanceMonitoringUnit: echoedUnit(features.performanceMonitoringUnit),
    },
    imageType,
    nodeImageConfig: keepsImage ? config.nodeImageConfig : imageOf(config, imageType, version),
    sandboxConfig: sandboxOf(config),
    effectiveCgroupMode: `EFFECTIVE_${config.linuxNodeConfig?.cgroupMode ?? "CGROUP_MODE_V2"}`,
    kubeletConfig: { insecureKubeletReadonlyPortEnabled: opensPort, maxParallelImagePulls: 2, ...config.kubeletConfig },
    metadata: { "disable-legacy-endpoints": "true", ...config.metadata },
    resourceLabels: {
      ...config.resourceLabels,
      ...(gpu && { "goog-gke-accelerator-type": gpu }),
      "goog-gke-node-pool-provisioning-model": config.spot || config.preemptible ? "spot" : "on-demand",
    },
  };
  checkConfig(complete, present);
  return complete;
}

/** Only GKE may set the sandbox's label and taint. The wordings are those reported for a create. */
export function checkNoSandboxEntries({ labels = {}, taints = [] }: NodeConfig): void {
  if (SANDBOX.key in labels) throw refused(`Node label "${SANDBOX.key}" is reserved for gke sandbox.`);
  if (taints.some(({ key }) => key === SANDBOX.key)) {
    throw refused(`Node taints with key "${SANDBOX.key}" are managed by GKE and must not be manually specified.`);
  }
}

/** No request may hold them, so they outlast every update. */
export function withSandboxEntries(config: NodeConfig): NodeConfig {
  if (config.sandboxConfig?.type !== "GVISOR") return config;
  const others = (config.taints ?? []).filter(({ key }) => key !== SANDBOX.key);
  return {
    ...config,
    labels: { ...config.labels, [SANDBOX.key]: SANDBOX.value },
    taints: [...others, { ...SANDBOX, effect: "NO_SCHEDULE" }],
  };
}

const getsArmTaint = (config: NodeConfig) =>
  ARM_SERIES.includes(findMachineType(config.machineType ?? "")?.series ?? "") &&
  config.taintConfig?.architectureTaintBehavior !== "NONE";

/** The taints after an update of `taintConfig`, which takes effect at once. */
export function retainted(config: NodeConfig): NodeConfig["taints"] {
  const others = (config.taints ?? []).filter(({ key, value }) => key !== ARM_TAINT.key || value !== ARM_TAINT.value);
  const taints = [...others, ...(getsArmTaint(config) ? [{ ...ARM_TAINT, effect: "NO_SCHEDULE" }] : [])];
  return taints.length > 0 ? taints : undefined;
}

/** GKE's GPU and Arm taints are added once, so a later request that leaves them out removes them. */
export function withOwnEntries(config: NodeConfig): NodeConfig {
  const own = [
    ...(config.accelerators ? [{ key: "nvidia.com/gpu", value: "present" }] : []),
    ...(getsArmTaint(config) ? [ARM_TAINT] : []),
  ].filter(({ key }) => !config.taints?.some((taint) => taint.key === key));
  const taints = [...(config.taints ?? []), ...own.map((taint) => ({ ...taint, effect: "NO_SCHEDULE" }))];
  return withSandboxEntries({ ...config, ...(taints.length > 0 && { taints }) });
}
