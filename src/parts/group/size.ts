// The ways in which a group loses VMs without updating them.
import { loss } from "../../core/declare/index.ts";
import type { InstanceGroupManager } from "../../google/types.ts";
import { type Impact, vms } from "./impact.ts";
import { zonesOf } from "./policy.ts";

const SIZES = { targetSize: "running", targetStoppedSize: "stopped", targetSuspendedSize: "suspended" } as const;
type Size = keyof typeof SIZES;
const NAMES = Object.keys(SIZES) as Size[];

export const vmCountOf = (group: InstanceGroupManager): number =>
  NAMES.reduce((sum, size) => sum + (group[size] ?? 0), 0);

/** How many of the VMs of that kind outlast the change, at most. */
export const keptSize = (before: InstanceGroupManager, after: InstanceGroupManager, size: Size): number =>
  Math.min(before[size] ?? 0, after[size] ?? Number.POSITIVE_INFINITY);

export const isStateful = ({ status, statefulPolicy }: InstanceGroupManager): boolean =>
  status?.stateful?.hasStatefulConfig === true ||
  Object.values(statefulPolicy?.preservedState ?? {}).some((rules) => Object.keys(rules ?? {}).length > 0);

const STATEFUL =
  "The group is stateful, and Google picks which VMs go. Per-instance configs raise its size, so leave target_size " +
  "unset beside them.";

/** Stateless VMs are interchangeable, as a pool's nodes are. A stateful one is an object of its own, and is lost. */
export function impactOfSizes(before: InstanceGroupManager, after: InstanceGroupManager): Impact[] {
  const stateful = isStateful(before);
  return NAMES.flatMap((size): Impact[] => {
    const [had, wanted] = [before[size] ?? 0, after[size]];
    const certain = wanted !== null;
    const count = wanted === undefined ? 0 : had - (wanted ?? 0);
    if (count <= 0) return [];
    // A group may fill one size from the surplus of another.
    const takers = NAMES.filter((other) => size === "targetSize" || other === "targetSize");
    const mayMove = takers.some((other) => (after[other] ?? 0) > (before[other] ?? 0));
    const fate = mayMove ? `deleted, or ${size === "targetSize" ? "put on" : "taken off"} standby` : "deleted";
    const notes = [
      `${certain ? "" : "Up to "}${vms(count)} of the ${had} ${SIZES[size]} ${certain ? "will" : "may"} be ${fate}.`,
      ...(size === "targetSize" && wanted === 0 ? ["No VM will be left running."] : []),
      ...(stateful ? [STATEFUL] : []),
    ];
    const losses = [loss("surplusVms", SIZES[size], { count, certain })];
    return [{ level: stateful ? "replace" : "interrupt", causes: [size], losses, notes }];
  });
}

function redistributes(group: InstanceGroupManager): boolean {
  const isEven = (group.distributionPolicy?.targetShape || "EVEN") === "EVEN";
  return zonesOf(group) > 1 && isEven && group.updatePolicy?.instanceRedistributionType !== "NONE";
}

/** No read of the group shows how its VMs are spread. */
export function impactOfRedistribution(before: InstanceGroupManager, after: InstanceGroupManager): Impact[] {
  if (redistributes(before) || !redistributes(after) || keptSize(before, after, "targetSize") < 2) return [];
  const isNewShape = before.distributionPolicy?.targetShape !== after.distributionPolicy?.targetShape;
  return [
    {
      level: "interrupt",
      causes: [isNewShape ? "distributionPolicy" : "updatePolicy"],
      losses: [loss("groupVms", "", { certain: false })],
      notes: ["If the zones are uneven, VMs will be deleted and made anew in other zones."],
    },
  ];
}
