// How a node config changes on a pool that exists: through `nodePools.update`, one key to a request.
import {
  amend,
  asText,
  type CallEffects,
  type Difference,
  defer,
  equal,
  type FieldPath,
  fieldsOf,
  ignore,
  isUnknown,
  itemsOf,
  type Known,
  knownText,
  type Maybe,
  method,
  record,
  recordOf,
  replace,
  type Sending,
  type StateOf,
  type TableFor,
  wasImported,
  when,
} from "../../core/declare/index.ts";
import type { NodeConfig, UpdateNodePool } from "../../google/types.ts";
import { keepingBundled } from "../common/bundled.ts";
import { imageChanges } from "./image-methods.ts";
import { plannedMachineType } from "./machine.ts";
import type { NodeConfigWork, nodeConfig } from "./node-config.ts";
import { liveUpdate, POOL_RANKS, type PoolContext, rankOfSwitch, rollingUpdate, updateOf } from "./roll.ts";

type Api = Sending<NodeConfig>;
type Key = keyof UpdateNodePool;
type Config = StateOf<typeof nodeConfig>;
type Changed<Name extends keyof Config> = Difference<Known<Config[Name]>, Config, PoolContext>;

const bodyOf = <K extends Key>({ later }: NodeConfigWork, key: K, value: (api: Api) => UpdateNodePool[K]) =>
  later((api): UpdateNodePool => ({ [key]: value(api) }));

/** A live update of a collection. It is sent whole, in a wrapper, so that an empty one clears it. */
const rewriting = <K extends Key>(key: K, wrap: (wanted: NodeConfig) => UpdateNodePool[K]) =>
  method(`update(${key})`, "live", (work: NodeConfigWork) => [
    liveUpdate(
      updateOf(work),
      key,
      bodyOf(work, key, ({ request }) => wrap(request)),
    ),
  ]);

const rolling = <K extends Key>(key: K, value: (api: Api) => UpdateNodePool[K], effects?: CallEffects) =>
  method(`update(${key})`, "restart", (work: NodeConfigWork) => [
    rollingUpdate(updateOf(work), key, bodyOf(work, key, value), effects),
  ]);

/** The request replaces the whole object, so what Steady does not model is sent back as it is. */
const amending = (key: "kubeletConfig" | "linuxNodeConfig" | "windowsNodeConfig" | "containerdConfig") =>
  rolling(key, ({ live, current, request }) => amend<object>(live[key], current[key], request[key]), {
    rewrites: true,
  });

const setMetadataServer = rolling(
  "workloadMetadataConfig",
  ({ live, current, request }) => ({
    ...amend(live.workloadMetadataConfig, current.workloadMetadataConfig, request.workloadMetadataConfig),
    // The beta's deprecated name for the mode, which would contradict the new one.
    nodeMetadata: undefined,
  }),
  { rewrites: true },
);

/** The beta's deprecated way to share a GPU stays, unless the config changes how that GPU is shared. */
function gpusOf({ live, current, request }: Api): UpdateNodePool["accelerators"] {
  return request.accelerators?.map((gpu) => {
    const [held, had] = [live, current].map(({ accelerators }) =>
      accelerators?.find(({ acceleratorType }) => acceleratorType === gpu.acceleratorType),
    );
    const clients = held?.maxTimeSharedClientsPerGpu;
    return clients && equal(had?.gpuSharingConfig, gpu.gpuSharingConfig)
      ? { ...gpu, maxTimeSharedClientsPerGpu: clients }
      : gpu;
  });
}

const switching = (
  key: "confidentialNodes" | "gvnic" | "fastSocket" | "gcfsConfig",
  ranks?: readonly [off: number, on: number],
) =>
  method(
    `update(${key})`,
    "restart",
    (work: NodeConfigWork, [change]: readonly Difference<{ enabled: Maybe<boolean> }>[]) => {
      const body = bodyOf(work, key, ({ request }) => request[key] ?? { enabled: false });
      return [rollingUpdate(updateOf(work), key, body, { rank: rankOfSwitch(change?.to, ranks) })];
    },
  );

/** The one group of fields that is known to share a request, and so a roll. */
const reshape = method("update(machine)", "restart", (work: NodeConfigWork) => {
  const { path, declares, changes, later } = work;
  const [size, type] = [path("disk_size_gb"), path("disk_type")];
  const [bootSize, bootType] = [path("boot_disk", "size_gb"), path("boot_disk", "disk_type")];
  const [iops, throughput] = [path("boot_disk", "provisioned_iops"), path("boot_disk", "provisioned_throughput")];
  // The API has two names for the disk's size and type. It fills in what follows from the one that is sent.
  const leaders: [leader: FieldPath, ...followers: FieldPath[]][] = [
    [size, bootSize],
    [type, bootType, iops, throughput],
    [bootSize, size],
    [bootType, type, iops, throughput],
  ];
  const followers = leaders
    .flatMap(([leader, ...others]) => (changes(leader) && declares(leader) ? others : []))
    .filter((follower) => !declares(follower));
  // A follower may be up for resending, with a value that would contradict the configured one.
  const edited = <T>(field: FieldPath, value: T) => (changes(field) && !followers.includes(field) ? value : undefined);
  const body = later(({ request }) => {
    const bootDisk = {
      diskType: edited(bootType, request.bootDisk?.diskType),
      sizeGb: edited(bootSize, request.bootDisk?.sizeGb),
      provisionedIops: declares(iops) ? request.bootDisk?.provisionedIops : undefined,
      provisionedThroughput: declares(throughput) ? request.bootDisk?.provisionedThroughput : undefined,
    };
    return {
      machineType: request.machineType,
      diskType: edited(type, request.diskType),
      diskSizeGb: edited(size, request.diskSizeGb)?.toString(),
      bootDisk: Object.values(bootDisk).some(Boolean) ? bootDisk : undefined,
      storagePools: request.storagePools,
    };
  });
  return [rollingUpdate(updateOf(work), "machine", body, { rank: POOL_RANKS.machine, unknownAfter: followers })];
});

/** GKE cannot tell an empty list from one that a request leaves out. */
const someRemain = ({ to }: Difference<readonly unknown[]>) => itemsOf(to).length > 0;

/** Nothing shows that GPUs may share a request with a machine type, and each may be invalid without the other. */
function swapsGpusOnly(difference: Changed<"guest_accelerator">): boolean {
  const { from, to, before, after } = difference;
  const onlyResent = equal(from, to);
  return someRemain(difference) && (onlyResent || equal(before.owner.machine_type, after.owner.machine_type));
}

const dropsOnlyTheDefault = ({ from, to }: Changed<"metadata">) =>
  !isUnknown(to) && equal(from, { "disable-legacy-endpoints": "true", ...recordOf(to) });

const sameTaints = ({ before, after }: Changed<"taint">) =>
  equal(before.owner.effective_taints, after.owner.effective_taints);
const setTaints = rewriting("taints", ({ taints }) => ({ taints: taints ?? [] }));

const setTaintConfig = method("update(taintConfig)", "live", (work: NodeConfigWork) => {
  const unset = { architectureTaintBehavior: "ARCHITECTURE_TAINT_BEHAVIOR_UNSPECIFIED" };
  const body = bodyOf(work, "taintConfig", ({ request }) => request.taintConfig ?? unset);
  return [liveUpdate(updateOf(work), "taintConfig", body, { unknownAfter: [work.path("effective_taints")] })];
});

const staysSandboxed = ({ from, to }: Changed<"sandbox_config">) =>
  [from, to].map(fieldsOf).every(({ type, sandbox_type }) => asText(type) || asText(sandbox_type));

export const nodeConfigOnPool: TableFor<typeof nodeConfig> = {
  tags: rewriting("tags", ({ tags }) => ({ tags: tags ?? [] })),
  labels: rewriting("labels", ({ labels }) => ({ labels: labels ?? {} })),
  taint: [
    when("an imported pool has them already", (change) => sameTaints(change) && wasImported(change), defer),
    when("the pool has them already", sameTaints, record),
    setTaints,
  ],
  effective_taints: setTaints,
  taint_config: setTaintConfig,
  resource_manager_tags: rewriting(
    "resourceManagerTags",
    ({ resourceManagerTags }) => resourceManagerTags ?? { tags: {} },
  ),
  resource_labels: rolling("resourceLabels", ({ request }) => ({ labels: request.resourceLabels ?? {} })),
  metadata: [when("only GKE's own default is removed", dropsOnlyTheDefault, ignore), replace],

  machine_type: reshape,
  min_cpu_platform: replace,
  guest_accelerator: [
    keepingBundled("accelerators", plannedMachineType),
    when("some remain, and the machine type stays", swapsGpusOnly, rolling("accelerators", gpusOf, { rewrites: true })),
    replace,
  ],
  advanced_machine_features: replace,
  shielded_instance_config: replace,
  confidential_nodes: switching("confidentialNodes"),
  gvnic: switching("gvnic"),
  fast_socket: switching("fastSocket", [POOL_RANKS.dependantOff, POOL_RANKS.dependant]),
  // The update request has no field for it.
  gpudirect_strategy: replace,

  disk_size_gb: reshape,
  disk_type: reshape,
  boot_disk: {
    fields: { size_gb: reshape, disk_type: reshape, provisioned_iops: reshape, provisioned_throughput: reshape },
  },
  storage_pools: [when("some remain", someRemain, reshape), replace],
  boot_disk_kms_key: replace,
  enable_confidential_storage: replace,
  secondary_boot_disks: replace,
  local_ssd_count: replace,
  local_ssd_encryption_mode: replace,
  ephemeral_storage_local_ssd_config: [keepingBundled("bundledLocalSsds", plannedMachineType), replace],
  ephemeral_storage_config: [keepingBundled("bundledLocalSsds", plannedMachineType), replace],
  local_nvme_ssd_block_config: replace,

  preemptible: replace,
  spot: replace,
  flex_start: rolling("flexStart", ({ request }) => request.flexStart ?? false),
  max_run_duration: [
    when(
      "it is not removed",
      ({ to }) => knownText(to) !== "",
      rolling("maxRunDuration", ({ request }) => request.maxRunDuration),
    ),
    replace,
  ],
  reservation_affinity: replace,
  node_group: replace,
  sole_tenant_config: replace,
  host_maintenance_policy: replace,

  ...imageChanges,
  service_account: replace,
  oauth_scopes: replace,
  workload_metadata_config: setMetadataServer,
  sandbox_config: [when("only the argument that names the sandbox changes", staysSandboxed, defer), replace],
  logging_variant: rolling("loggingConfig", ({ request }) => request.loggingConfig),
  gcfs_config: switching("gcfsConfig"),
  kubelet_config: amending("kubeletConfig"),
  linux_node_config: amending("linuxNodeConfig"),
  windows_node_config: amending("windowsNodeConfig"),
  containerd_config: amending("containerdConfig"),
};
