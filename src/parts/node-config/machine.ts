import type { State } from "../../core/declare/index.ts";
import {
  asText,
  block,
  blocks,
  bool,
  defaultTo,
  fieldsOf,
  implying,
  int64,
  integer,
  isUnknown,
  itemsOf,
  keepLive,
  knownText,
  listOf,
  type Maybe,
  oneOf,
  optional,
  orNewer,
  required,
  resetTo,
  type Scalar,
  type Site,
  setOf,
  text,
} from "../../core/declare/index.ts";
import { absenceOf, addressOfLink, relativePath } from "../../google/kinds/link.ts";
import { machineType } from "../../google/kinds/machine-type.ts";
import { isZone, lastSegment, placeOf, zoneOf } from "../../google/place.ts";
import { withoutZeroCounts } from "../common/bundled.ts";
import { kmsKey } from "../common/keys.ts";
import { STANDARD_UNIT_IS_OMITTED } from "../common/monitoring-unit.ts";
import { anyCase, choice, MAY_BE_ADDED, MAY_BE_SET_ELSEWHERE, seconds, toggle } from "./kinds.ts";
import type { PoolContext } from "./roll.ts";

type Sized = Site<{ machine_type: Maybe<string> }, PoolContext>;

/** What GKE picks for a new pool. */
const USUAL_MACHINE_TYPE = "e2-medium";

export function plannedMachineType(site: Sized): string {
  const zone = knownText(firstZoneOf(site.context())) || zoneOf(placeOf(site));
  const name = lastSegment(knownText(site.owner.machine_type)) || USUAL_MACHINE_TYPE;
  return machineType.expand(`zones/${zone}/machineTypes/${name}`, site);
}

const firstZoneOf = ({ zones }: PoolContext) => (isUnknown(zones) ? zones : itemsOf(zones)[0]);

const nodeMachineType: Scalar<string, string, Sized> = {
  ...machineType,
  encode: lastSegment,
  // The pool's location may be a region, and only zones have machine types.
  absent: (_, site) =>
    asText(firstZoneOf(site.context())) || isZone(zoneOf(placeOf(site)))
      ? absenceOf(addressOfLink(plannedMachineType(site)), site)
      : undefined,
};

const kept = { unset: keepLive() };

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
        unset: keepLive(),
        tidy: (driver) => (fieldsOf(driver).gpu_driver_version === "GPU_DRIVER_VERSION_UNSPECIFIED" ? null : driver),
      },
    ),
    gpu_sharing_config: optional(
      block({
        gpu_sharing_strategy: required(
          orNewer(choice("GPU_SHARING_STRATEGY_UNSPECIFIED", "TIME_SHARING", "MPS")),
          "How.",
        ),
        max_shared_clients_per_gpu: required(int64(), "The most containers on one GPU."),
      }),
      "Lets containers share a GPU.",
    ),
  },
  { key: ["type"] },
);

const diskFields = {
  disk_size_gb: optional(integer(10), "The boot disk's size.", kept),
  disk_type: optional(text, "The boot disk's type.", kept),
  boot_disk: optional(
    block({
      size_gb: optional(int64(10), "The same as `disk_size_gb`.", kept),
      disk_type: optional(text, "The same as the node config's `disk_type`.", kept),
      provisioned_iops: optional(int64(), "I/O operations per second, for Hyperdisk.", kept),
      provisioned_throughput: optional(int64(), "MB per second, for Hyperdisk.", kept),
    }),
    "The boot disk.",
    { unset: keepLive() },
  ),
  storage_pools: optional(listOf({ ...text, canonical: relativePath }), "Storage pools for the boot disks."),
  boot_disk_kms_key: optional(kmsKey, "The Cloud KMS key of the boot disks."),
  enable_confidential_storage: optional(bool, "Use confidential mode for Hyperdisk boot disks."),
  secondary_boot_disks: optional(
    blocks(
      {
        disk_image: required({ ...text, canonical: relativePath }, "The disk's image."),
        mode: optional(orNewer(choice("MODE_UNSPECIFIED", "CONTAINER_IMAGE_CACHE")), "What the disk is for."),
      },
      { max: 127 },
    ),
    "Disks with preloaded data or container images.",
  ),
  local_ssd_count: optional(integer(), "SCSI local SSDs on each node.", { unset: resetTo(null) }),
  local_ssd_encryption_mode: optional(
    oneOf("STANDARD_ENCRYPTION", "EPHEMERAL_KEY_ENCRYPTION"),
    "How local SSDs are encrypted.",
    MAY_BE_ADDED,
  ),
  ephemeral_storage_local_ssd_config: optional(
    block({
      local_ssd_count: required(integer(), "How many back the ephemeral storage."),
      data_cache_count: optional(integer(), "How many serve as a data cache."),
    }),
    "Local SSDs as ephemeral storage. Those that come with the machine type are kept.",
    MAY_BE_ADDED,
  ),
  ephemeral_storage_config: optional(
    block({ local_ssd_count: required(integer(), "How many.") }),
    "The beta API's older form of `ephemeral_storage_local_ssd_config`.",
    { ...MAY_BE_SET_ELSEWHERE, beta: true },
  ),
  local_nvme_ssd_block_config: optional(
    block({ local_ssd_count: required(integer(), "How many.") }),
    "Local SSDs as raw block devices.",
    MAY_BE_ADDED,
  ),
};

const ANY_INTERVAL = "MAINTENANCE_INTERVAL_UNSPECIFIED";

const hostMaintenance = block({
  maintenance_interval: required(choice(ANY_INTERVAL, "AS_NEEDED", "PERIODIC"), "How often."),
  opportunistic_maintenance_strategy: optional(
    block({
      node_idle_time_window: required(seconds, "How long a node must have been idle."),
      maintenance_availability_window: required(seconds, "How long before its scheduled date maintenance may start."),
      min_nodes_per_pool: required(int64(), "The fewest nodes that stay available."),
    }),
    "Lets GKE start maintenance early on idle nodes.",
    MAY_BE_SET_ELSEWHERE,
  ),
});

const placementFields = {
  preemptible: optional(bool, "Use preemptible VMs.", { unset: defaultTo(false) }),
  spot: optional(bool, "Use Spot VMs.", { unset: defaultTo(false) }),
  flex_start: optional(bool, "Use flex-start VMs."),
  max_run_duration: optional(seconds, "How long a node may exist."),
  reservation_affinity: optional(
    block({
      consume_reservation_type: required(
        implying(
          choice(
            "UNSPECIFIED",
            "NO_RESERVATION",
            "ANY_RESERVATION",
            "SPECIFIC_RESERVATION",
            "ANY_RESERVATION_THEN_FAIL",
          ),
          "ANY_RESERVATION",
        ),
        "Which reservations nodes may use.",
      ),
      key: optional(text, "The label that selects a reservation."),
      values: optional(setOf(text), "That label's values."),
    }),
    "Use of reserved capacity.",
    MAY_BE_ADDED,
  ),
  node_group: optional(text, "The sole-tenant node group to run on."),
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
  ),
  host_maintenance_policy: optional(hostMaintenance, "When the nodes' hosts are maintained.", {
    ...MAY_BE_SET_ELSEWHERE,
    beta: true,
    tidy(policy) {
      const { maintenance_interval: interval, opportunistic_maintenance_strategy: strategy } = fieldsOf(policy);
      return interval === ANY_INTERVAL && !strategy ? null : policy;
    },
  }),
};

/** The nodes' hardware, and where it comes from. */
export const machineFields = {
  machine_type: optional(nodeMachineType, "The CPU and memory shape.", kept),
  min_cpu_platform: optional(implying(anyCase, "Automatic"), "The oldest CPU to run on.", {
    unset: resetTo(null),
  }),
  guest_accelerator: optional(accelerators, "GPUs. Those that come with the machine type are kept.", {
    api: "accelerators",
    unset: resetTo([]),
    tidy: withoutZeroCounts<State<typeof accelerators.fields>>,
  }),
  advanced_machine_features: optional(
    block({
      threads_per_core: required(int64(), "1 turns simultaneous multithreading off. 0 leaves it to the machine."),
      enable_nested_virtualization: optional(bool, "Let nodes run VMs of their own."),
      performance_monitoring_unit: optional(oneOf("ARCHITECTURAL", "STANDARD", "ENHANCED"), "The counters they see.", {
        quirk: STANDARD_UNIT_IS_OMITTED,
      }),
    }),
    "CPU features.",
    MAY_BE_ADDED,
  ),
  shielded_instance_config: optional(
    block({
      enable_secure_boot: optional(bool, "Verify the boot chain.", { unset: defaultTo(false) }),
      enable_integrity_monitoring: optional(bool, "Compare each boot with a baseline.", { unset: defaultTo(true) }),
    }),
    "Shielded VM settings.",
    { unset: resetTo({}) },
  ),
  confidential_nodes: optional(
    block({
      enabled: required(bool, "Encrypt the nodes' memory."),
      confidential_instance_type: optional(choice("SEV", "SEV_SNP", "TDX"), "The technology to use."),
    }),
    "Confidential VM settings.",
    { unset: resetTo(null) },
  ),
  gvnic: optional(toggle, "Google's virtual network interface.", MAY_BE_ADDED),
  fast_socket: optional(toggle, "NCCL Fast Socket, which needs `gvnic`."),
  gpudirect_strategy: optional(choice("GPU_DIRECT_STRATEGY_UNSPECIFIED", "RDMA"), "How GPUs of several nodes talk.", {
    api: "gpuDirectConfig.gpuDirectStrategy",
    unset: resetTo(null),
  }),
  ...diskFields,
  ...placementFields,
};
