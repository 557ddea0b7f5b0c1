import type { State } from "../../core/declare/index.ts";
import {
  block,
  blocks,
  bool,
  defaultTo,
  implying,
  integer,
  listOf,
  oneOf,
  optional,
  orNewer,
  output,
  required,
  resetTo,
  type Scalar,
  text,
} from "../../core/declare/index.ts";
import { catalogued, selfLink } from "../../google/kinds/link.ts";
import { machineType } from "../../google/kinds/machine-type.ts";
import type { compute } from "../../google/types.ts";
import { withoutZeroCounts } from "../common/bundled.ts";
import { STANDARD_UNIT_IS_OMITTED } from "../common/monitoring-unit.ts";

const cpuPlatform = implying(
  { ...text, spelling: "Case does not count.", canonical: (value) => value.toLowerCase() },
  "Automatic",
);

const acceleratorLink = catalogued("acceleratorTypes");
export const acceleratorType: Scalar<string> = {
  ...acceleratorLink,
  decode: selfLink.decode,
  // Modules say "no GPU" with an empty type and a count of zero.
  expects: (value) => (value === "" ? undefined : acceleratorLink.expects?.(value)),
};

export const accelerators = blocks(
  {
    type: required(acceleratorType, "The model.", { api: "acceleratorType" }),
    count: required(integer(), "How many. Zero means none.", { api: "acceleratorCount" }),
  },
  { key: ["type"] },
);

/** The hardware. */
export const machineFields = {
  machine_type: required(machineType, "The CPU and memory shape."),
  min_cpu_platform: optional(cpuPlatform, "The oldest CPU to run on, such as Intel Skylake.", { unset: resetTo(null) }),
  cpu_platform: output(text, "The CPU that it runs on."),
  guest_accelerator: optional(accelerators, "GPUs. Those that come with the machine type are kept.", {
    api: "guestAccelerators",
    unset: resetTo([]),
    tidy: withoutZeroCounts<State<typeof accelerators.fields>>,
  }),
  enable_display: optional(bool, "Whether it has a virtual display.", { api: "displayDevice.enableDisplay" }),
  shielded_instance_config: optional(
    block({
      enable_secure_boot: optional(bool, "Verify the boot chain.", { unset: defaultTo(false) }),
      enable_vtpm: optional(bool, "Provide a virtual TPM.", { unset: defaultTo(true) }),
      enable_integrity_monitoring: optional(bool, "Compare each boot with a baseline.", { unset: defaultTo(true) }),
    }),
    "Shielded VM settings.",
    { unset: resetTo({}) },
  ),
  advanced_machine_features: optional(
    block({
      enable_nested_virtualization: optional(bool, "Let it run VMs of its own."),
      threads_per_core: optional(integer(1), "1 turns simultaneous multithreading off."),
      visible_core_count: optional(integer(1), "How many physical cores it sees."),
      turbo_mode: optional(oneOf("ALL_CORE_MAX"), "The turbo frequency mode."),
      performance_monitoring_unit: optional(
        oneOf("STANDARD", "ENHANCED", "ARCHITECTURAL"),
        "The counters that it sees.",
        { quirk: STANDARD_UNIT_IS_OMITTED },
      ),
      enable_uefi_networking: optional(bool, "Give the firmware a network stack."),
    }),
    "CPU features.",
  ),
  confidential_instance_config: optional(
    block({
      enable_confidential_compute: optional(bool, "Encrypt memory with AMD SEV."),
      confidential_instance_type: optional(
        orNewer(oneOf("SEV", "SEV_SNP", "TDX", "CCA", "BMSAI")),
        "The technology to use.",
        {
          unset: resetTo(null, { computed: false }),
        },
      ),
    }),
    "Confidential VM settings.",
    { unset: resetTo(null) },
  ),
  network_performance_config: optional(
    block({
      total_egress_bandwidth_tier: required(implying(oneOf("TIER_1", "DEFAULT"), "DEFAULT"), "The bandwidth tier."),
    }),
    "Network bandwidth.",
  ),
  reservation_affinity: optional(
    block({
      type: required(
        implying(oneOf("ANY_RESERVATION", "SPECIFIC_RESERVATION", "NO_RESERVATION"), "ANY_RESERVATION"),
        "Which reservations it may use.",
        { api: "consumeReservationType" },
      ),
      specific_reservation: optional(
        block({
          key: required(text, "The label that selects it."),
          values: required(listOf(text), "That label's values."),
        }),
        "The reservation to use.",
        {
          api: {
            read: (affinity: compute.Schema$ReservationAffinity) => (affinity.key ? affinity : undefined),
            write: "",
          },
        },
      ),
    }),
    "Use of reserved capacity.",
    { unset: resetTo({ type: "ANY_RESERVATION" }) },
  ),
};
