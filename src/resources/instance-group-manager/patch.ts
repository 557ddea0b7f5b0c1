// One merge patch makes every change but the named ports, so Google judges the new settings together.
import { type Call, type Level, method, RANK, type Sending, type Work } from "../../core/declare/index.ts";
import { groupPatch, instanceGroupCall } from "../../google/calls.ts";
import type { InstanceGroupManager } from "../../google/types.ts";
import { ARGUMENTS, type Group, type Property } from "../../parts/group/fields.ts";
import { impactsOf, sumOf } from "../../parts/group/group.ts";
import { differenceOfKeys } from "../../parts/group/previewed.ts";
import { isEven } from "../../parts/group/update-policy.ts";
import { sidesOf } from "../../parts/group/values.ts";
import { groupField } from "./paths.ts";

type GroupWork = Pick<Work<unknown, InstanceGroupManager>, "address" | "after" | "changes" | "declares" | "later"> &
  Record<"have" | "want", Group>;

const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** How many levels of a property stay when it is removed. The API drops the entries of a map only one by one. */
const KEPT_LEVELS: Partial<Record<Property, number>> = {
  statefulPolicy: 3,
  allInstancesConfig: 3,
  instanceFlexibilityPolicy: 2,
};

/** `next`, with a blank for all that only `old` has. */
function merging(old: unknown, next: unknown, keptLevels: number): unknown {
  if (!isMap(old) || (next === undefined && keptLevels <= 0)) return next ?? (Array.isArray(old) ? [] : null);
  const [held, wanted] = [new Map(Object.entries(old)), new Map(Object.entries(isMap(next) ? next : {}))];
  const keys = [...new Set([...held.keys(), ...wanted.keys()])];
  return Object.fromEntries(keys.map((key) => [key, merging(held.get(key), wanted.get(key), keptLevels - 1)]));
}

function bodyOf(changed: Property[], { live, current, request }: Sending<InstanceGroupManager>): InstanceGroupManager {
  const entries = changed.map((name) => [name, merging(current[name], request[name], KEPT_LEVELS[name] ?? 0)]);
  return {
    ...Object.fromEntries(entries),
    ...(changed.includes("description") && { description: request.description ?? "" }),
    // The zones cannot be patched.
    ...(changed.includes("distributionPolicy") && {
      distributionPolicy: { targetShape: request.distributionPolicy?.targetShape },
    }),
    fingerprint: live.fingerprint,
  };
}

const FOLLOWING = [groupField("fingerprint"), groupField("status")];
const REDISTRIBUTION = groupField("update_policy", "instance_redistribution_type");
const pathsOf = (property: Property) => ARGUMENTS[property].map((name) => groupField(name));

function patchCalls({ address, have, want, after, changes, declares, later }: GroupWork): Call<unknown>[] {
  const changed = (Object.keys(ARGUMENTS) as Property[]).filter((property) => pathsOf(property).some(changes));
  const { causes, ...impact } = sumOf(
    impactsOf({
      ...sidesOf(have, want),
      differenceOf: (from, to, forerunners) =>
        differenceOfKeys(from.instanceTemplate ?? "", to.instanceTemplate ?? undefined, forerunners, after),
    }),
  );
  // Google ends the redistribution of a group that is no longer to be even.
  const endsRedistribution =
    changed.includes("distributionPolicy") &&
    !isEven(want.distribution_policy_target_shape) &&
    !declares(REDISTRIBUTION);
  return [
    groupPatch(address, "patch", {
      ...impact,
      verb: "PATCH",
      body: later((api) => bodyOf(changed, api)),
      causes: impact.level === "live" ? undefined : causes.flatMap(pathsOf),
      // New VMs may need a new named port at once.
      rank: RANK.running + 1,
      unknownAfter: [...FOLLOWING, ...(endsRedistribution ? [REDISTRIBUTION] : [])],
    }),
  ];
}

/** `worst` is the most that a change of the field can cost. What it does cost depends on the whole group. */
export const patch = (worst: Level = "live") => method("patch", worst, patchCalls);

export const setNamedPorts = method("instanceGroups.setNamedPorts", "live", ({ address, later }: GroupWork) => [
  instanceGroupCall(address.replace("/instanceGroupManagers/", "/instanceGroups/"), "setNamedPorts", {
    body: later(({ request }) => ({ namedPorts: request.namedPorts ?? [] })),
    unknownAfter: FOLLOWING,
  }),
]);
