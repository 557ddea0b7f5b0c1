import {
  asText,
  type Call,
  equal,
  type FieldPath,
  fieldsOf,
  ifKnown,
  ignore,
  isEmpty,
  knownText,
  method,
  replace,
  requireKnown,
  type Site,
  valueAt,
  when,
} from "../../core/declare/index.ts";
import { vmCall } from "../../google/calls.ts";
import { lookUp } from "../../google/kinds/link.ts";
import { machineType } from "../../google/kinds/machine-type.ts";
import type { compute } from "../../google/types.ts";
import { keepingBundled } from "../../parts/common/bundled.ts";
import type { machineFields } from "../../parts/instance/machine.ts";
import type { Vm, VmChanges, VmWork } from "./fields.ts";
import { RANKS } from "./ranks.ts";
import { isE2 } from "./scheduling-methods.ts";
import { updateStopped } from "./update.ts";

export const plannedMachineType = (site: Site<Vm>): string =>
  machineType.expand(knownText(site.owner.machine_type), site);

/** The maintenance policy that the new machine type insists on, if any. */
function policyFor({ want, after }: VmWork): string | undefined {
  if (isE2({ machineType: want.machine_type })) return fieldsOf(want.scheduling).preemptible ? undefined : "MIGRATE";
  const type = ifKnown(() => lookUp<compute.Schema$MachineType>(plannedMachineType(after), after));
  return isEmpty(type?.accelerators) ? undefined : "TERMINATE";
}

/** Settings that the config leaves to the server, and with which the new machine type would be refused. */
function makeWay(work: VmWork): Call<unknown>[] {
  const { address, have, want, declares, later, path } = work;
  const [policyPath, platformPath] = [path("scheduling", "on_host_maintenance"), path("min_cpu_platform")];
  const isLeft = (field: FieldPath) => !declares(field) && equal(valueAt(have, field), valueAt(want, field));
  const following = (field: FieldPath) => ({ paths: [field], unknownAfter: [field] });
  const calls: Call<unknown>[] = [];
  if (
    isLeft(platformPath) &&
    isE2({ machineType: want.machine_type }) &&
    /^(Intel|AMD|Ampere)/.test(asText(have.min_cpu_platform))
  ) {
    const body = { minCpuPlatform: "Automatic" };
    calls.push(vmCall(address, "setMinCpuPlatform", { body, rank: RANKS.loosen, ...following(platformPath) }));
  }
  const onHostMaintenance = isLeft(policyPath) ? policyFor(work) : undefined;
  if (onHostMaintenance && onHostMaintenance !== valueAt(have, policyPath)) {
    const body = later(({ live }) => ({ ...live.scheduling, onHostMaintenance }));
    const notes = [`The new machine type needs on_host_maintenance = "${onHostMaintenance}", so that is set too.`];
    calls.push(
      vmCall(address, "setScheduling", { body, notes, rank: RANKS.beforeMachineType, ...following(policyPath) }),
    );
  }
  return calls;
}

const setMachineType = method("setMachineType", "restart", (work: VmWork) => {
  const { address, have, declares, later, path } = work;
  const gpus = path("guest_accelerator");
  return [
    ...makeWay(work),
    vmCall(address, "setMachineType", {
      body: later(({ request }) => ({ machineType: request.machineType })),
      rank: RANKS.machineType,
      // GPUs that came with the old type go with it.
      unknownAfter: isEmpty(have.guest_accelerator) || declares(gpus) ? [] : [gpus],
    }),
  ];
});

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
  machine_type: setMachineType,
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
