import { type Fields, optional, output, required } from "../../core/declare/field.ts";
import { block, blocks, listOf, type Scalar } from "../../core/declare/kind.ts";
import { type Call, type Difference, method, replace, type Work, when } from "../../core/declare/method.ts";
import { bool, implying, integer, oneOf, text } from "../../core/declare/scalars.ts";
import { knownText, type Scope } from "../../core/scope.ts";
import { at, equal, isEmpty, type Json } from "../../core/value.ts";
import { post } from "../../google/collection.ts";
import { keepingBundled, withoutZeroCounts } from "../../google/kinds/bundled.ts";
import { catalogued, selfLink } from "../../google/kinds/link.ts";
import { machineType } from "../../google/kinds/machine-type.ts";
import { RANKS } from "./ranks.ts";
import { updateStopped } from "./update.ts";

export const changesMachineType = ({ have, want }: Work): boolean => !equal(have.machine_type, want.machine_type);

export const plannedMachineType = (scope: Scope): string =>
  machineType.expand(knownText(scope.root.machine_type), scope);

const setMachineType = method("setMachineType", "restart", ({ address, request, have, declares }) => {
  // GPUs that came with the old type go with it.
  const unsettles = isEmpty(have.guest_accelerator) || declares(["guest_accelerator"]) ? [] : [["guest_accelerator"]];
  return [
    post(address, "setMachineType", { machineType: request.machineType }, { rank: RANKS.machineType, unsettles }),
  ];
});

/**
 * For a setting that must suit the machine type. If both change, the old value may not suit the new type nor the new
 * value the old type, so it is cleared before the type changes and set afterwards.
 */
function suitingMachineType(name: string, field: string, key: string, cleared: Json) {
  return method(name, "restart", (work) => {
    const send = (value: Json | undefined, rank: number): Call => post(work.address, name, { [key]: value }, { rank });
    if (isEmpty(work.want[field])) return [send(cleared, RANKS.loosen)];
    const clearFirst = changesMachineType(work) && !isEmpty(work.have[field]);
    return [...(clearFirst ? [send(cleared, RANKS.loosen)] : []), send(work.request[key], RANKS.reshape)];
  });
}

const patching = (name: string, body: (work: Work) => Json) =>
  method(name, "restart", (work) => [post(work.address, name, body(work), { verb: "PATCH", rank: RANKS.reshape })]);

const updateDisplay = patching("updateDisplayDevice", ({ want }) => ({ enableDisplay: want.enable_display === true }));
const updateShielding = patching("updateShieldedInstanceConfig", ({ request }) => request.shieldedInstanceConfig ?? {});

const cpuPlatform = implying(
  { ...text, spelling: "Case does not count.", canonical: (value) => value.toLowerCase() },
  "Automatic",
);

const acceleratorLink = catalogued("acceleratorTypes");
const acceleratorType: Scalar<string> = {
  ...acceleratorLink,
  decode: selfLink.decode,
  // Modules say "no GPU" with an empty type and a count of zero.
  expects: (value) => (value === "" ? undefined : acceleratorLink.expects?.(value)),
};

const isSpecific = (affinity: Difference["from"]) =>
  knownText(at(affinity, "type")).toUpperCase() === "SPECIFIC_RESERVATION";
const stopped = { via: [updateStopped] };

/** The hardware. */
export const machineFields: Fields = {
  machine_type: required(machineType, "The CPU and memory shape.", { via: [setMachineType] }),
  min_cpu_platform: optional(cpuPlatform, "The oldest CPU to run on, such as Intel Skylake.", {
    unset: { reset: null },
    via: [suitingMachineType("setMinCpuPlatform", "min_cpu_platform", "minCpuPlatform", "Automatic")],
  }),
  cpu_platform: output(text, "The CPU that it runs on."),
  guest_accelerator: optional(
    blocks(
      {
        type: required(acceleratorType, "The model.", {
          api: "acceleratorType",
        }),
        count: required(integer(), "How many. Zero means none.", { api: "acceleratorCount" }),
      },
      { key: ["type"] },
    ),
    "GPUs. Those that come with the machine type are kept.",
    {
      api: "guestAccelerators",
      unset: { reset: [] },
      tidy: withoutZeroCounts,
      via: [
        keepingBundled("accelerators", plannedMachineType),
        suitingMachineType("setMachineResources", "guest_accelerator", "guestAccelerators", []),
      ],
    },
  ),
  enable_display: optional(bool, "Whether it has a virtual display.", {
    api: "displayDevice.enableDisplay",
    via: [updateDisplay],
  }),
  shielded_instance_config: optional(
    block({
      enable_secure_boot: optional(bool, "Verify the boot chain.", { default: false }),
      enable_vtpm: optional(bool, "Provide a virtual TPM.", { default: true }),
      enable_integrity_monitoring: optional(bool, "Compare each boot with a baseline.", { default: true }),
    }),
    "Shielded VM settings.",
    { unset: { reset: {} }, via: [updateShielding] },
  ),
  advanced_machine_features: optional(
    block({
      enable_nested_virtualization: optional(bool, "Let it run VMs of its own.", stopped),
      threads_per_core: optional(integer(1), "1 turns simultaneous multithreading off.", stopped),
      visible_core_count: optional(integer(1), "How many physical cores it sees.", stopped),
      turbo_mode: optional(oneOf("ALL_CORE_MAX"), "The turbo frequency mode.", stopped),
      performance_monitoring_unit: optional(
        oneOf("STANDARD", "ENHANCED", "ARCHITECTURAL"),
        "The counters that it sees.",
        stopped,
      ),
      enable_uefi_networking: optional(bool, "Give the firmware a network stack.", { via: [replace] }),
    }),
    "CPU features.",
  ),
  confidential_instance_config: optional(
    block({
      enable_confidential_compute: optional(bool, "Encrypt memory with AMD SEV."),
      confidential_instance_type: optional(oneOf("SEV", "SEV_SNP", "TDX", "CCA", "BMSAI"), "The technology to use.", {
        unset: { reset: null },
        computed: false,
      }),
    }),
    "Confidential VM settings.",
    { unset: { reset: null }, via: [replace] },
  ),
  network_performance_config: optional(
    block({
      total_egress_bandwidth_tier: required(implying(oneOf("TIER_1", "DEFAULT"), "DEFAULT"), "The bandwidth tier."),
    }),
    "Network bandwidth.",
    stopped,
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
        { api: { read: (affinity) => (affinity.key ? affinity : undefined), write: "" } },
      ),
    }),
    "Use of reserved capacity.",
    {
      unset: { reset: { type: "ANY_RESERVATION" } },
      via: [
        when(
          "no specific reservation is involved",
          ({ from, to }) => !isSpecific(from) && !isSpecific(to),
          updateStopped,
        ),
        replace,
      ],
    },
  ),
};
