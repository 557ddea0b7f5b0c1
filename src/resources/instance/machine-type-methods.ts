// A new machine type, and the settings that must give way to it.
import {
  advising,
  asText,
  type Call,
  type Difference,
  equal,
  type FieldPath,
  fieldsOf,
  ifKnown,
  isEmpty,
  isUnknown,
  knownText,
  method,
  refuse,
  type Site,
  valueAt,
  when,
} from "../../core/declare/index.ts";
import { vmCall } from "../../google/calls.ts";
import { lookUp } from "../../google/kinds/link.ts";
import { machineType, seriesOf } from "../../google/kinds/machine-type.ts";
import type { compute } from "../../google/types.ts";
import type { Vm, VmWork } from "./fields.ts";
import { RANKS } from "./ranks.ts";
import { isE2 } from "./scheduling-methods.ts";

export const plannedMachineType = (site: Site<Vm>): string =>
  machineType.expand(knownText(site.owner.machine_type), site);

const bringsGpus = (site: Site<Vm>): boolean =>
  !isEmpty(ifKnown(() => lookUp<compute.Schema$MachineType>(plannedMachineType(site), site))?.accelerators);

const mustMigrate = ({ owner }: Site<Vm>): boolean =>
  isE2({ machineType: owner.machine_type }) && !fieldsOf(owner.scheduling).preemptible;

const hasPlatform = ({ min_cpu_platform }: Vm): boolean => !/^(automatic)?$/i.test(asText(min_cpu_platform));

/** The maintenance policy that the machine type insists on, if any. */
function policyFor(site: Site<Vm>): string | undefined {
  if (mustMigrate(site)) return "MIGRATE";
  return bringsGpus(site) ? "TERMINATE" : undefined;
}

/** Settings that the config leaves to the server, and with which the new machine type would be refused. */
function makeWay({ address, have, want, after, declares, later, path }: VmWork): Call<unknown>[] {
  const [policyPath, platformPath] = [path("scheduling", "on_host_maintenance"), path("min_cpu_platform")];
  const isLeft = (field: FieldPath) => !declares(field) && equal(valueAt(have, field), valueAt(want, field));
  const following = (field: FieldPath) => ({ paths: [field], unknownAfter: [field] });
  const calls: Call<unknown>[] = [];
  const platform = asText(have.min_cpu_platform);
  // The API does not say which platforms a series runs on, and few series share one.
  const leavesSeries = seriesOf(asText(have.machine_type)) !== seriesOf(asText(want.machine_type));
  if (isLeft(platformPath) && leavesSeries && hasPlatform(have)) {
    const body = { minCpuPlatform: "Automatic" };
    const notes = [`min_cpu_platform is "${platform}", which another series may refuse, so it is cleared.`];
    calls.push(vmCall(address, "setMinCpuPlatform", { body, notes, rank: RANKS.loosen, ...following(platformPath) }));
  }
  const onHostMaintenance = isLeft(policyPath) ? policyFor(after) : undefined;
  if (onHostMaintenance && onHostMaintenance !== (valueAt(have, policyPath) || "MIGRATE")) {
    const body = later(({ live }) => ({ ...live.scheduling, onHostMaintenance }));
    const notes = [`The new machine type needs on_host_maintenance = "${onHostMaintenance}", so that is set too.`];
    calls.push(
      vmCall(address, "setScheduling", { body, notes, rank: RANKS.beforeMachineType, ...following(policyPath) }),
    );
  }
  return calls;
}

const setMachineType = method("setMachineType", "restart", (work: VmWork) => {
  const { address, have, want, after, declares, later, path } = work;
  const isOpen = isUnknown(want.machine_type);
  // GPUs that come with a type come and go with it. A type that is not known yet may need any way to be made.
  const following = [
    ...(isOpen || !isEmpty(have.guest_accelerator) || bringsGpus(after) ? [path("guest_accelerator")] : []),
    ...(isOpen ? [path("scheduling", "on_host_maintenance")] : []),
    ...(isOpen && hasPlatform(have) ? [path("min_cpu_platform")] : []),
  ];
  return [
    ...(isOpen ? [] : makeWay(work)),
    vmCall(address, "setMachineType", {
      body: later(({ request }) => ({ machineType: request.machineType })),
      rank: RANKS.machineType,
      unknownAfter: following.filter((field) => !declares(field)),
    }),
  ];
});

const policiesClash = ({ before, after }: Difference<string, Vm>): boolean =>
  (mustMigrate(before) && bringsGpus(after)) || (mustMigrate(after) && bringsGpus(before));

export const machineTypeChanges = [
  when(
    "one type is E2 and the other comes with GPUs",
    policiesClash,
    advising(
      refuse,
      'E2 needs on_host_maintenance = "MIGRATE" and GPUs need "TERMINATE", and no call changes both that and the ' +
        "machine type. Apply a type that takes either first, such as n2-standard-2.",
    ),
  ),
  setMachineType,
];
