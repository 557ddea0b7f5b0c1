import { clusterUpdate } from "../../../google/cluster-calls.ts";
import type { container } from "../../../google/types.ts";
import type { observabilityFields } from "../../../parts/cluster/observability.ts";
import type { ClusterChanges } from "../fields.ts";
import { CONTROL_PLANE, HARMLESS } from "./impact.ts";
import { setting } from "./paths.ts";
import { type Api, changing, edited, RANKS, updating } from "./updating.ts";

/** GKE keeps the three ways to say what is collected in step. */
const [LOGGING, MONITORING, TELEMETRY] = [
  [setting("logging_service"), setting("logging_config", "enable_components")],
  [setting("monitoring_service"), setting("monitoring_config", "enable_components")],
  [setting("cluster_telemetry", "type")],
];
const EVERY_FORM = [...LOGGING, ...MONITORING, ...TELEMETRY];

/** GKE takes the two only together. They go first, since the components say more. */
const setServices = changing(
  "update(desiredLoggingService)",
  CONTROL_PLANE,
  ({ address, later }, effects) => [
    clusterUpdate(
      address,
      "desiredLoggingService",
      later(({ request }) => ({
        desiredLoggingService: request.loggingService,
        desiredMonitoringService: request.monitoringService,
      })),
      effects,
    ),
  ],
  { rank: () => RANKS.early, follows: EVERY_FORM },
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
  logging_config: updating("desiredLoggingConfig", CONTROL_PLANE, ({ request }) => request.loggingConfig ?? {}, {
    follows: [...LOGGING, ...TELEMETRY],
  }),
  monitoring_config: updating("desiredMonitoringConfig", CONTROL_PLANE, monitoringOf, {
    follows: [setting("monitoring_service"), ...TELEMETRY],
  }),
  cluster_telemetry: updating(
    "desiredClusterTelemetry",
    CONTROL_PLANE,
    edited((one) => one.clusterTelemetry),
    {
      rank: () => RANKS.early,
      follows: EVERY_FORM,
    },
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
