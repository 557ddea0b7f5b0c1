import { asText, type CallEffects, type FieldPath, fieldsOf, InputError } from "../../../core/declare/index.ts";
import { clusterUpdate } from "../../../google/cluster-calls.ts";
import type { container } from "../../../google/types.ts";
import type { observabilityFields } from "../../../parts/cluster/observability.ts";
import { isGiven } from "../../../parts/common/checks.ts";
import type { ClusterChanges, ClusterState, ClusterWork } from "../fields.ts";
import { CONTROL_PLANE, HARMLESS } from "./impact.ts";
import { setting } from "./paths.ts";
import { type Api, changing, edited, RANKS, updateCall, updating } from "./updating.ts";

type Collected = "logging" | "monitoring";

const LOGGED = setting("logging_config", "enable_components");
const MEASURED = setting("monitoring_config", "enable_components");

/** GKE keeps the three ways to say what is collected in step. */
const [LOGGING, MONITORING, TELEMETRY] = [
  [setting("logging_service"), LOGGED],
  [setting("monitoring_service"), MEASURED],
  [setting("cluster_telemetry", "type")],
];
const EVERY_FORM = [...LOGGING, ...MONITORING, ...TELEMETRY];

/**
 * GKE would keep only the one that was sent last. This is no rule of the config, since a recorded cluster shows "none"
 * beside components, and a config that was generated from it must stay valid.
 */
function refuseContradiction({ have, want, written }: ClusterWork, kind: Collected): void {
  const [service, config] = [`${kind}_service`, `${kind}_config`] as const;
  const contradicts = (cluster: ClusterState) => {
    const [name, components] = [cluster[service], fieldsOf(cluster[config]).enable_components];
    return isGiven(name) && Array.isArray(components) && (name === "none") !== (components.length === 0);
  };
  const hasBoth = written(setting(service)) && written(setting(config, "enable_components"));
  if (!hasBoth || !contradicts(want) || contradicts(have)) return;
  const says = want[service] === "none" ? "names components" : "is empty";
  const detail = `${service} is "${asText(want[service])}", but ${config}.enable_components ${says}. Leave ${service} out.`;
  throw new InputError("Conflicting arguments", detail, setting(service));
}

/** Switching collection on brings GKE's usual components, so those that the config names are set afterwards. */
const resettingComponents = (work: ClusterWork, effects: CallEffects): CallEffects => ({
  ...effects,
  overwrites: [LOGGED, MEASURED].filter((components) => work.declares(components)),
});

/** GKE takes the two only together. They go first, since the components say more. */
const setServices = changing(
  "update(desiredLoggingService)",
  CONTROL_PLANE,
  (work, effects) => {
    refuseContradiction(work, "logging");
    refuseContradiction(work, "monitoring");
    return [
      clusterUpdate(
        work.address,
        "desiredLoggingService",
        work.later(({ request }) => ({
          desiredLoggingService: request.loggingService,
          desiredMonitoringService: request.monitoringService,
        })),
        resettingComponents(work, effects),
      ),
    ];
  },
  { rank: () => RANKS.early, follows: EVERY_FORM },
);

const setComponents = (
  kind: Collected,
  key: "desiredLoggingConfig" | "desiredMonitoringConfig",
  value: (api: Api) => container.Schema$LoggingConfig | container.Schema$MonitoringConfig,
  follows: FieldPath[],
) =>
  changing(
    `update(${key})`,
    CONTROL_PLANE,
    (work, effects) => {
      refuseContradiction(work, kind);
      return [updateCall(work, key, value, effects)];
    },
    { follows },
  );

function monitoringOf(api: Api): container.Schema$MonitoringConfig {
  const all = edited(({ monitoringConfig }) => monitoringConfig)(api);
  const flows = all.advancedDatapathObservabilityConfig;
  // `relayMode` is the older name for the relay, and would contradict the new one.
  return { ...all, advancedDatapathObservabilityConfig: flows && { ...flows, relayMode: undefined } };
}

export const observabilityChanges: ClusterChanges<keyof typeof observabilityFields> = {
  logging_service: setServices,
  monitoring_service: setServices,
  logging_config: setComponents("logging", "desiredLoggingConfig", ({ request }) => request.loggingConfig ?? {}, [
    ...LOGGING,
    ...TELEMETRY,
  ]),
  monitoring_config: setComponents("monitoring", "desiredMonitoringConfig", monitoringOf, [
    setting("monitoring_service"),
    ...TELEMETRY,
  ]),
  cluster_telemetry: changing(
    "update(desiredClusterTelemetry)",
    CONTROL_PLANE,
    (work, effects) => [
      updateCall(
        work,
        "desiredClusterTelemetry",
        edited((one) => one.clusterTelemetry),
        resettingComponents(work, effects),
      ),
    ],
    { rank: () => RANKS.early, follows: EVERY_FORM },
  ),
  managed_opentelemetry_config: updating(
    "desiredManagedOpentelemetryConfig",
    CONTROL_PLANE,
    edited((one) => one.managedOpentelemetryConfig),
  ),
  managed_machine_learning_diagnostics_config: updating(
    "desiredManagedMachineLearningDiagnosticsConfig",
    CONTROL_PLANE,
    edited((one) => one.managedMachineLearningDiagnosticsConfig),
  ),
  notification_config: updating(
    "desiredNotificationConfig",
    HARMLESS,
    edited((one) => one.notificationConfig),
  ),
  cost_management_config: updating(
    "desiredCostManagementConfig",
    HARMLESS,
    edited((one) => one.costManagementConfig),
  ),
  resource_usage_export_config: updating(
    "desiredResourceUsageExportConfig",
    CONTROL_PLANE,
    ({ request }) => request.resourceUsageExportConfig ?? {},
  ),
};
