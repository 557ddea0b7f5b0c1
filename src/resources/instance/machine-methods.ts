import {
  type Call,
  equal,
  fieldsOf,
  ignore,
  isEmpty,
  knownText,
  method,
  replace,
  requireKnown,
  when,
} from "../../core/declare/index.ts";
import { vmCall } from "../../google/calls.ts";
import { keepingBundled } from "../../parts/common/bundled.ts";
import type { machineFields } from "../../parts/instance/machine.ts";
import type { Vm, VmChanges, VmWork } from "./fields.ts";
import { machineTypeChanges, plannedMachineType } from "./machine-type-methods.ts";
import { RANKS } from "./ranks.ts";
import { updateStopped } from "./update.ts";

/**
 * For a setting that must suit the machine type. If both change, the old value may not suit the new type nor the new
 * value the old type, so it is cleared before the type changes and set afterwards.
 */
function suitingMachineType(name: string, field: keyof Vm, call: (work: VmWork, clears: boolean) => Call<unknown>) {
  return method(name, "restart", (work: VmWork) => {
    const { have, want } = work;
    const clearing = { ...call(work, true), rank: RANKS.loosen };
    if (isEmpty(want[field])) return [clearing];
    const clearsFirst = !equal(have.machine_type, want.machine_type) && !isEmpty(have[field]);
    return [...(clearsFirst ? [clearing] : []), { ...call(work, false), rank: RANKS.reshape }];
  });
}

const setMinCpuPlatform = suitingMachineType("setMinCpuPlatform", "min_cpu_platform", ({ address, later }, clears) =>
  vmCall(address, "setMinCpuPlatform", {
    body: later(({ request }) => ({ minCpuPlatform: clears ? "Automatic" : request.minCpuPlatform })),
  }),
);

const setAccelerators = suitingMachineType("setMachineResources", "guest_accelerator", ({ address, later }, clears) =>
  vmCall(address, "setMachineResources", {
    body: later(({ request }) => ({ guestAccelerators: clears ? [] : request.guestAccelerators })),
  }),
);

const PATCH = { verb: "PATCH", rank: RANKS.reshape } as const;

const updateDisplay = method("updateDisplayDevice", "restart", ({ address, want }: VmWork) => [
  vmCall(address, "updateDisplayDevice", { ...PATCH, body: { enableDisplay: want.enable_display === true } }),
]);

const updateShielding = method("updateShieldedInstanceConfig", "restart", ({ address, later }: VmWork) => [
  vmCall(address, "updateShieldedInstanceConfig", {
    ...PATCH,
    body: later(({ request }) => request.shieldedInstanceConfig ?? {}),
  }),
]);

const isSpecific = (affinity: Vm["reservation_affinity"]) =>
  knownText(fieldsOf(affinity).type).toUpperCase() === "SPECIFIC_RESERVATION";

function technologyOf(config: Vm["confidential_instance_config"]): string {
  const { confidential_instance_type: type, enable_confidential_compute: isOn } = fieldsOf(config);
  return knownText(type).toUpperCase() || (requireKnown(isOn) === true ? "SEV" : "");
}

export const machineChanges: VmChanges<Exclude<keyof typeof machineFields, "cpu_platform">> = {
  machine_type: machineTypeChanges,
  min_cpu_platform: setMinCpuPlatform,
  guest_accelerator: [keepingBundled("accelerators", plannedMachineType), setAccelerators],
  enable_display: updateDisplay,
  shielded_instance_config: updateShielding,
  advanced_machine_features: {
    fields: {
      enable_nested_virtualization: updateStopped,
      threads_per_core: updateStopped,
      visible_core_count: updateStopped,
      turbo_mode: updateStopped,
      performance_monitoring_unit: updateStopped,
      enable_uefi_networking: replace,
    },
  },
  confidential_instance_config: [
    when(
      "both mean the same technology, as the flag alone means SEV",
      ({ from, to }) => technologyOf(from) === technologyOf(to),
      ignore,
    ),
    replace,
  ],
  network_performance_config: updateStopped,
  reservation_affinity: [
    when("no specific reservation is involved", ({ from, to }) => !isSpecific(from) && !isSpecific(to), updateStopped),
    replace,
  ],
};
