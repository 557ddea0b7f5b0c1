import { type Fields, optional, required } from "../../core/declare/field.ts";
import { block, blocks, listOf, type Scalar, setOf } from "../../core/declare/kind.ts";
import { type Difference, method, replace, when } from "../../core/declare/method.ts";
import { bool, implying, int64, integer, oneOf, text } from "../../core/declare/scalars.ts";
import { knownText, type Scope } from "../../core/scope.ts";
import { asList, at, equal, type Path, showPath, textAt } from "../../core/value.ts";
import { keepingBundled, withoutZeroCounts } from "../../google/kinds/bundled.ts";
import { kmsKey } from "../../google/kinds/keys.ts";
import { absenceOf, addressOfLink, relativePath } from "../../google/kinds/link.ts";
import { machineType } from "../../google/kinds/machine-type.ts";
import { isZone, lastSegment, zoneOf } from "../../google/place.ts";
import { anyCase, choice, MAY_BE_ADDED, seconds, toggle } from "./kinds.ts";
import { RANKS, rollCall, rolling, switching } from "./methods.ts";

const inConfig = (name: string): Path => ["node_config", ...name.split(".")];

/** The API has two names for the disk's size and type. It fills in what follows from the one that is sent. */
const FOLLOWERS: Record<string, string[]> = {
  disk_size_gb: ["boot_disk.size_gb"],
  "boot_disk.size_gb": ["disk_size_gb"],
  disk_type: ["boot_disk.disk_type", "boot_disk.provisioned_iops", "boot_disk.provisioned_throughput"],
  "boot_disk.disk_type": ["disk_type", "boot_disk.provisioned_iops", "boot_disk.provisioned_throughput"],
};

/** The one group of fields that is known to share a request, and so a roll. */
const reshape = method("update(machine)", "restart", (work, changes) => {
  const changed = changes.map(({ path }) => showPath(path.slice(1)));
  const followers = changed
    .filter((name) => work.declares(inConfig(name)))
    .flatMap((name) => FOLLOWERS[name] ?? [])
    .filter((name) => !work.declares(inConfig(name)));
  // A follower may be up for resending, with a value that would contradict the configured one.
  const names = changed.filter((name) => !followers.includes(name));
  const wanted = (...keys: string[]) => at(work.request, "config", ...keys);
  const edited = (name: string, ...keys: string[]) => (names.includes(name) ? wanted(...keys) : undefined);
  const tuned = (name: string, key: string) => (work.declares(inConfig(name)) ? wanted("bootDisk", key) : undefined);
  const bootDisk = {
    diskType: edited("boot_disk.disk_type", "bootDisk", "diskType"),
    sizeGb: edited("boot_disk.size_gb", "bootDisk", "sizeGb"),
    provisionedIops: tuned("boot_disk.provisioned_iops", "provisionedIops"),
    provisionedThroughput: tuned("boot_disk.provisioned_throughput", "provisionedThroughput"),
  };
  const body = {
    machineType: wanted("machineType"),
    diskType: edited("disk_type", "diskType"),
    diskSizeGb: edited("disk_size_gb", "diskSizeGb")?.toString(),
    bootDisk: Object.values(bootDisk).some(Boolean) ? bootDisk : undefined,
    storagePools: wanted("storagePools"),
  };
  return [rollCall(work, "machine", body, { rank: RANKS.machine, unsettles: followers.map(inConfig) })];
});

function plannedMachineType(scope: Scope): string {
  const zone = knownText(at(scope.root.node_locations, 0)) || zoneOf(scope.root);
  return machineType.expand(`zones/${zone}/machineTypes/${lastSegment(knownText(scope.owner.machine_type))}`, scope);
}

const nodeMachineType: Scalar<string> = {
  ...machineType,
  encode: lastSegment,
  // The pool's location may be a region, and only zones have machine types.
  absent: (_, scope) =>
    textAt(scope.root.node_locations, 0) || isZone(zoneOf(scope.root))
      ? absenceOf(addressOfLink(plannedMachineType(scope)), scope)
      : undefined,
};

const reshaped = { unset: "keep", via: [reshape] } as const;
const fixed = { via: [replace] };

/** GKE cannot tell an empty list from one that a request leaves out. */
const someRemain = ({ to }: Difference) => asList(to).length > 0;
/** Nothing shows that GPUs may share a request with a machine type, and each may be invalid without the other. */
function swapsGpusOnly(difference: Difference): boolean {
  const { from, to, before, after } = difference;
  const onlyResent = equal(from, to);
  return someRemain(difference) && (onlyResent || equal(before.owner.machine_type, after.owner.machine_type));
}

const accelerators = blocks(
  {
    type: required({ ...text, canonical: lastSegment, encode: lastSegment }, "The model.", { api: "acceleratorType" }),
    count: required(int64(), "How many on each node. Zero means none.", { api: "acceleratorCount" }),
    gpu_partition_size: optional(text, "The size of each multi-instance partition."),
    gpu_driver_installation_config: optional(
      block({
        gpu_driver_version: required(
          choice("GPU_DRIVER_VERSION_UNSPECIFIED", "INSTALLATION_DISABLED", "DEFAULT", "LATEST"),
          "The driver to install.",
        ),
      }),
      "The driver. Default: GKE's choice.",
      {
        unset: "keep",
        tidy: (driver) => (at(driver, "gpu_driver_version") === "GPU_DRIVER_VERSION_UNSPECIFIED" ? null : driver),
      },
    ),
    gpu_sharing_config: optional(
      block({
        gpu_sharing_strategy: required(choice("GPU_SHARING_STRATEGY_UNSPECIFIED", "TIME_SHARING", "MPS"), "How."),
        max_shared_clients_per_gpu: required(int64(), "The most containers on one GPU."),
      }),
      "Lets containers share a GPU.",
    ),
  },
  { key: ["type"] },
);

const diskFields: Fields = {
  disk_size_gb: optional(integer(10), "The boot disk's size.", reshaped),
  disk_type: optional(text, "The boot disk's type.", reshaped),
  boot_disk: optional(
    block({
      size_gb: optional(int64(10), "The same as `disk_size_gb`.", reshaped),
      disk_type: optional(text, "The same as the node config's `disk_type`.", reshaped),
      provisioned_iops: optional(int64(), "I/O operations per second, for Hyperdisk.", reshaped),
      provisioned_throughput: optional(int64(), "MB per second, for Hyperdisk.", reshaped),
    }),
    "The boot disk.",
    { unset: "keep" },
  ),
  storage_pools: optional(listOf({ ...text, canonical: relativePath }), "Storage pools for the boot disks.", {
    via: [when("some remain", someRemain, reshape), replace],
  }),
  boot_disk_kms_key: optional(kmsKey, "The Cloud KMS key of the boot disks.", fixed),
  enable_confidential_storage: optional(bool, "Use confidential mode for Hyperdisk boot disks.", fixed),
  secondary_boot_disks: optional(
    blocks(
      {
        disk_image: required({ ...text, canonical: relativePath }, "The disk's image."),
        mode: optional(choice("MODE_UNSPECIFIED", "CONTAINER_IMAGE_CACHE"), "What the disk is for."),
      },
      { max: 127 },
    ),
    "Disks with preloaded data or container images.",
    fixed,
  ),
  local_ssd_count: optional(integer(), "SCSI local SSDs on each node.", { unset: { reset: null }, ...fixed }),
  local_ssd_encryption_mode: optional(
    oneOf("STANDARD_ENCRYPTION", "EPHEMERAL_KEY_ENCRYPTION"),
    "How local SSDs are encrypted.",
    { ...MAY_BE_ADDED, ...fixed },
  ),
  ephemeral_storage_local_ssd_config: optional(
    block({
      local_ssd_count: required(integer(), "How many back the ephemeral storage."),
      data_cache_count: optional(integer(), "How many serve as a data cache."),
    }),
    "Local SSDs as ephemeral storage. Those that come with the machine type are kept.",
    { ...MAY_BE_ADDED, via: [keepingBundled("bundledLocalSsds", plannedMachineType), replace] },
  ),
  local_nvme_ssd_block_config: optional(
    block({ local_ssd_count: required(integer(), "How many.") }),
    "Local SSDs as raw block devices.",
    { ...MAY_BE_ADDED, ...fixed },
  ),
};

const placementFields: Fields = {
  preemptible: optional(bool, "Use preemptible VMs.", { default: false, ...fixed }),
  spot: optional(bool, "Use Spot VMs.", { default: false, ...fixed }),
  flex_start: optional(bool, "Use flex-start VMs.", {
    via: [rolling("flexStart", ({ request }) => at(request, "config", "flexStart") ?? false)],
  }),
  max_run_duration: optional(seconds, "How long a node may exist.", {
    via: [when("it is not removed", ({ to }) => knownText(to) !== "", rolling("maxRunDuration")), replace],
  }),
  reservation_affinity: optional(
    block({
      consume_reservation_type: required(
        implying(choice("UNSPECIFIED", "NO_RESERVATION", "ANY_RESERVATION", "SPECIFIC_RESERVATION"), "ANY_RESERVATION"),
        "Which reservations nodes may use.",
      ),
      key: optional(text, "The label that selects a reservation."),
      values: optional(setOf(text), "That label's values."),
    }),
    "Use of reserved capacity.",
    { ...MAY_BE_ADDED, ...fixed },
  ),
  node_group: optional(text, "The sole-tenant node group to run on.", fixed),
  sole_tenant_config: optional(
    block({
      node_affinity: required(
        blocks(
          {
            key: required(text, "The label of the sole-tenant nodes."),
            operator: required(oneOf("IN", "NOT_IN"), "Whether it must have one of the values, or none."),
            values: required(listOf(text), "The values."),
          },
          { type: "set", key: ["key", "operator", "values"] },
        ),
        "Which sole-tenant nodes to run on.",
        { api: "nodeAffinities" },
      ),
      min_node_cpus: optional(integer(), "The fewest vCPUs that a node is guaranteed."),
    }),
    "Sole tenancy.",
    fixed,
  ),
  host_maintenance_policy: optional(
    block({
      maintenance_interval: required(
        {
          ...choice("MAINTENANCE_INTERVAL_UNSPECIFIED"),
          expects: (value) =>
            value === "MAINTENANCE_INTERVAL_UNSPECIFIED"
              ? undefined
              : "no host_maintenance_policy: version 1 of GKE's API lacks it, and hashicorp/google never sends it",
        },
        "Only the default is accepted.",
      ),
    }),
    "Not supported, as version 1 of GKE's API lacks it.",
    { api: { read: () => undefined }, ...fixed },
  ),
};

/** The nodes' hardware, and where it comes from. */
export const machineFields: Fields = {
  machine_type: optional(nodeMachineType, "The CPU and memory shape.", reshaped),
  min_cpu_platform: optional(implying(anyCase, "Automatic"), "The oldest CPU to run on.", {
    unset: { reset: null },
    ...fixed,
  }),
  guest_accelerator: optional(accelerators, "GPUs. Those that come with the machine type are kept.", {
    api: "accelerators",
    unset: { reset: [] },
    tidy: withoutZeroCounts,
    via: [
      keepingBundled("accelerators", plannedMachineType),
      when("some remain, and the machine type stays", swapsGpusOnly, rolling("accelerators")),
      replace,
    ],
  }),
  advanced_machine_features: optional(
    block({
      threads_per_core: required(int64(), "1 turns simultaneous multithreading off. 0 leaves it to the machine."),
      enable_nested_virtualization: optional(bool, "Let nodes run VMs of their own."),
      performance_monitoring_unit: optional(oneOf("ARCHITECTURAL", "STANDARD", "ENHANCED"), "The counters they see."),
    }),
    "CPU features.",
    { ...MAY_BE_ADDED, ...fixed },
  ),
  shielded_instance_config: optional(
    block({
      enable_secure_boot: optional(bool, "Verify the boot chain.", { default: false }),
      enable_integrity_monitoring: optional(bool, "Compare each boot with a baseline.", { default: true }),
    }),
    "Shielded VM settings.",
    { unset: { reset: {} }, ...fixed },
  ),
  confidential_nodes: optional(
    block({
      enabled: required(bool, "Encrypt the nodes' memory."),
      confidential_instance_type: optional(choice("SEV", "SEV_SNP", "TDX"), "The technology to use."),
    }),
    "Confidential VM settings.",
    { unset: { reset: null }, via: [switching("confidentialNodes")] },
  ),
  gvnic: toggle("Google's virtual network interface.", { ...MAY_BE_ADDED, via: [switching("gvnic")] }),
  fast_socket: toggle("NCCL Fast Socket, which needs `gvnic`.", {
    via: [switching("fastSocket", [RANKS.dependantOff, RANKS.dependant])],
  }),
  ...diskFields,
  ...placementFields,
};
