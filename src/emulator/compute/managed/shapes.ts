/** The messages of managed instance groups and their autoscalers, with the fields of v1 and the beta. */
import {
  flag,
  float,
  type Infer,
  int32,
  listOf,
  mapOf,
  message,
  oneOf,
  output,
  type Shape,
  text,
  textMap,
} from "../../shape.ts";
import type { JsonObject } from "../../types.ts";
import { namedPorts } from "../balancing/instance-groups.ts";
import { identityFields, params } from "../shapes.ts";
import { TemplateDisk } from "../templates/shapes.ts";

/** From the gentlest to the most disruptive. */
export const LEVELS = ["NONE", "REFRESH", "RESTART", "REPLACE"] as const;
export type Level = (typeof LEVELS)[number];
export const level = oneOf(...LEVELS);

/** A map without the entries that were sent as null. */
function entriesOf<T>(item: Shape<T>): Shape<Record<string, T>> {
  return (value, field) =>
    Object.fromEntries(
      Object.entries(mapOf(item)(value, field) ?? {}).flatMap(([key, entry]) => (entry ? [[key, entry]] : [])),
    );
}

const placed = { ...identityFields, zone: output(), region: output() };
const Amount = message({ fixed: int32, percent: int32, calculated: output<number>() });
const autoDelete = oneOf("NEVER", "ON_PERMANENT_INSTANCE_DELETION");
const rules = entriesOf(message({ autoDelete }));
const yesOrNo = oneOf("NO", "YES");
const Version = message({ instanceTemplate: text, name: text, targetSize: Amount });
const AllInstances = message({ exposeHostTopology: flag, labels: textMap, metadata: textMap });
const Selection = message({
  disks: listOf(TemplateDisk),
  machineTypes: listOf(text),
  minCpuPlatform: text,
  rank: int32,
});

export const Manager = message({
  ...placed,
  params,
  allInstancesConfig: message({ properties: AllInstances }),
  autoHealingPolicies: listOf(message({ healthCheck: text, initialDelaySec: int32 })),
  baseInstanceName: text,
  currentActions: output<JsonObject>(),
  distributionPolicy: message({
    targetShape: oneOf("ANY", "ANY_SINGLE_ZONE", "BALANCED", "EVEN"),
    zones: listOf(message({ zone: text })),
  }),
  failoverAction: oneOf("NO_FAILOVER", "UNKNOWN"),
  fingerprint: text,
  instanceFlexibilityPolicy: message({
    instanceSelections: entriesOf(Selection),
    provisioningModelMix: message({ standardCapacityBase: int32, standardCapacityPercentAboveBase: int32 }),
  }),
  instanceGroup: output(),
  instanceLifecyclePolicy: message({
    defaultActionOnFailure: oneOf("DO_NOTHING", "REPAIR"),
    forceUpdateOnRepair: yesOrNo,
    onFailedHealthCheck: oneOf("DEFAULT_ACTION", "DO_NOTHING", "REPAIR"),
    onRepair: message({ allowChangingZone: yesOrNo }),
  }),
  instanceTemplate: text,
  listManagedInstancesResults: oneOf("PAGELESS", "PAGINATED"),
  multiMig: text,
  namedPorts,
  resourcePolicies: message({ workloadPolicy: text }),
  satisfiesPzi: output<boolean>(),
  satisfiesPzs: output<boolean>(),
  serviceAccount: text,
  standbyPolicy: message({ initialDelaySec: int32, mode: oneOf("MANUAL", "SCALE_OUT_POOL") }),
  statefulPolicy: message({ preservedState: message({ disks: rules, externalIPs: rules, internalIPs: rules }) }),
  targetPools: listOf(text),
  targetSize: int32,
  targetSizePolicy: message({ mode: oneOf("BULK", "INDIVIDUAL", "UNSPECIFIED_MODE") }),
  targetStoppedSize: int32,
  targetSuspendedSize: int32,
  updatePolicy: message({
    instanceRedistributionType: oneOf("NONE", "PROACTIVE"),
    maxSurge: Amount,
    maxUnavailable: Amount,
    minReadySec: int32,
    minimalAction: level,
    mostDisruptiveAllowedAction: level,
    replacementMethod: oneOf("RECREATE", "SUBSTITUTE"),
    type: oneOf("OPPORTUNISTIC", "PROACTIVE"),
  }),
  versions: listOf(Version),
});

const keptIps = entriesOf(message({ autoDelete, ipAddress: message({ address: text, literal: text }) }));
const PreservedState = message({
  disks: entriesOf(message({ autoDelete, mode: oneOf("READ_ONLY", "READ_WRITE"), source: text })),
  externalIPs: keptIps,
  internalIPs: keptIps,
  metadata: textMap,
});
export const InstanceConfig = message({
  fingerprint: text,
  name: text,
  preservedState: PreservedState,
  status: output(),
});

const schedule = message({
  description: text,
  disabled: flag,
  durationSec: int32,
  minRequiredReplicas: int32,
  schedule: text,
  timeZone: text,
});

export const Autoscaler = message({
  ...placed,
  autoscalingPolicy: message({
    coolDownPeriodSec: int32,
    cpuUtilization: message({ predictiveMethod: oneOf("NONE", "OPTIMIZE_AVAILABILITY"), utilizationTarget: float }),
    customMetricUtilizations: listOf(
      message({
        filter: text,
        metric: text,
        singleInstanceAssignment: float,
        utilizationTarget: float,
        utilizationTargetType: oneOf("DELTA_PER_MINUTE", "DELTA_PER_SECOND", "GAUGE"),
      }),
    ),
    loadBalancingUtilization: message({ utilizationTarget: float }),
    maxNumReplicas: int32,
    minNumReplicas: int32,
    mode: oneOf("OFF", "ON", "ONLY_SCALE_OUT", "ONLY_UP"),
    scaleDownControl: message({ maxScaledDownReplicas: Amount, timeWindowSec: int32 }),
    scaleInControl: message({ maxScaledInReplicas: Amount, timeWindowSec: int32 }),
    scalingSchedules: entriesOf(schedule),
    stabilizationPeriodSec: int32,
  }),
  recommendedSize: output<number>(),
  scalingScheduleStatus: output<JsonObject>(),
  statusDetails: output<JsonObject[]>(),
  target: text,
});

export type AllInstances = Infer<typeof AllInstances>;
export type Amount = Infer<typeof Amount>;
export type Autoscaler = Infer<typeof Autoscaler>;
export type InstanceConfig = Infer<typeof InstanceConfig>;
export type Manager = Infer<typeof Manager>;
export type PreservedState = Infer<typeof PreservedState>;
export type Version = Infer<typeof Version>;
