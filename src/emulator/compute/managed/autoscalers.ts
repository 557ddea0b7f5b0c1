/** Autoscalers. No load is emulated: one keeps its group within its limits, and a test moves the size. */
import { inUse, invalid, required } from "../../errors.ts";
import type { World } from "../../world.ts";
import { type Collection, rewrites } from "../collection.ts";
import { collectionOf, linkTo, pathOf } from "../paths.ts";
import { inSameLocation, lookUp, type Subject } from "../references.ts";
import { autoscalerOf, isCount, openFleet, subjectAt } from "./fleet.ts";
import { checkStateful } from "./policy.ts";
import { isStateful, revise } from "./settle.ts";
import { Autoscaler, type Manager } from "./shapes.ts";

const POLICY = "resource.autoscalingPolicy";

function storedPolicy(given: Autoscaler["autoscalingPolicy"]): Autoscaler["autoscalingPolicy"] {
  const policy = { coolDownPeriodSec: 60, minNumReplicas: 1, mode: "ON" as const, ...required(POLICY, given) };
  const { minNumReplicas: least, cpuUtilization: cpu, scalingSchedules = {} } = policy;
  if (least < 0 || least > required(`${POLICY}.maxNumReplicas`, policy.maxNumReplicas))
    throw invalid(`${POLICY}.minNumReplicas`, least, "Must be from 0 to maxNumReplicas.");
  const { utilizationTarget = 0.6 } = cpu ?? {};
  if (utilizationTarget <= 0 || utilizationTarget > 1)
    throw invalid(
      `${POLICY}.cpuUtilization.utilizationTarget`,
      utilizationTarget,
      "Must be greater than 0 and at most 1.",
    );
  const schedules = Object.entries(scalingSchedules).map(([name, schedule]) => {
    if ((schedule.durationSec ?? 0) < 300)
      throw invalid(`${POLICY}.scalingSchedules.durationSec`, schedule.durationSec, "Must be at least 300.");
    return [name, { timeZone: "UTC", disabled: false, ...schedule }];
  });
  const hasOtherSignal =
    policy.loadBalancingUtilization || policy.customMetricUtilizations?.length || schedules.length > 0;
  return {
    ...policy,
    cpuUtilization: cpu || !hasOtherSignal ? { predictiveMethod: "NONE", ...cpu, utilizationTarget } : undefined,
    scalingSchedules: schedules.length > 0 ? Object.fromEntries(schedules) : undefined,
  };
}

function storedAutoscaler(request: Autoscaler, subject: Subject): Autoscaler {
  const { world } = subject;
  const field = "resource.target";
  const [path, group] = lookUp<Manager>(subject, field, required(field, request.target), "instanceGroupManagers");
  inSameLocation(subject, field, path);
  const other = autoscalerOf(world, path);
  if (other && other.id !== request.id) throw inUse(path, pathOf(other.selfLink));
  if (isStateful(openFleet(subjectAt(world, path), group))) checkStateful(group, true);
  return {
    ...request,
    target: linkTo(path),
    autoscalingPolicy: storedPolicy(request.autoscalingPolicy),
    status: "ACTIVE",
    recommendedSize: group.targetSize,
  };
}

function tellGroup({ target }: Autoscaler, { world }: Subject): void {
  const group = world.get<Manager>(pathOf(target));
  if (group && !isCount(world, pathOf(target), group)) revise(subjectAt(world, pathOf(target)));
}

export const autoscalers: Collection<Autoscaler> = {
  name: "autoscalers",
  kind: "autoscaler",
  apis: { zones: "autoscalers", regions: "regionAutoscalers" },
  shape: Autoscaler,
  create: storedAutoscaler,
  created: tellGroup,
  deleted: tellGroup,
  actions: rewrites(Autoscaler, storedAutoscaler, { namedBy: "autoscaler" }),
};

/** Resizes a group as its autoscaler would under another load. */
export function scaleGroup(world: World, link: string, size: number): void {
  const path = pathOf(link);
  const autoscaler = collectionOf(path) === "instanceGroupManagers" ? autoscalerOf(world, path) : undefined;
  if (!autoscaler) throw new Error(`"${link}" is not a managed instance group with an autoscaler.`);
  const { mode = "ON", minNumReplicas = 0, maxNumReplicas = 0 } = autoscaler.autoscalingPolicy ?? {};
  const present = world.need<Manager>(path).targetSize ?? 0;
  const least = mode === "ON" ? minNumReplicas : present;
  const most = mode === "OFF" ? present : maxNumReplicas;
  if (!Number.isInteger(size) || size < least || size > most)
    throw new Error(`The autoscaler keeps "${link}" from ${least} to ${most} VMs.`);
  world.atomically(() => {
    world.put(pathOf(autoscaler.selfLink), { ...autoscaler, recommendedSize: size });
    revise(subjectAt(world, path), ({ group }) => Object.assign(group, { targetSize: size }));
  });
}
