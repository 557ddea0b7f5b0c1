import {
  block,
  bool,
  defaultTo,
  exactly,
  fieldsOf,
  isEmpty,
  listOf,
  type Maybe,
  oneOf,
  optional,
  orNewer,
  part,
  required,
  resetTo,
  type Site,
  text,
} from "../../core/declare/index.ts";
import type { Cluster, container } from "../../google/types.ts";
import { CLEARED, chosen, extra, FIELDS_RESET, flag, heldAt, KEPT, STANDS, unlessUnspecified } from "./unset.ts";

type Components = { enable_components: Maybe<readonly Maybe<string>[]> };

const CONTROL_PLANE = ["SYSTEM_COMPONENTS", "APISERVER", "SCHEDULER", "CONTROLLER_MANAGER"];
const LOGGED = [...CONTROL_PLANE, "WORKLOADS", "KCP_CONNECTION", "KCP_SSHD", "KCP_HPA", "KCP_VPA"];
const MEASURED = [
  ...CONTROL_PLANE,
  ...["STORAGE", "HPA", "POD", "DAEMONSET", "DEPLOYMENT", "STATEFULSET", "CADVISOR", "KUBELET", "DCGM", "JOBSET"],
  "WORKLOADS",
];

const service = (host: string) => exactly(`${host}/kubernetes`, host, "none");

/** Here an empty list is a setting: nothing is collected. */
const noneOrHeld = (site: Site<Components>, prior: Components | null) =>
  Array.isArray(site.owner.enable_components) ? [] : heldAt<readonly string[]>(site, prior);

const monitoring = block({
  enable_components: optional(listOf(orNewer(oneOf(...MEASURED))), "What is measured. `[]` is nothing.", {
    api: "componentConfig.enableComponents",
    unset: { ...defaultTo(noneOrHeld, { computed: true }), says: "The live value stands." },
  }),
  managed_prometheus: optional(
    block({
      enabled: required(bool, "Whether it is on."),
      auto_monitoring_config: optional(
        block({ scope: chosen(orNewer(oneOf("ALL", "NONE")), "Which.") }),
        "Workloads that are scraped unasked.",
        {
          api: {
            read: ({ autoMonitoringConfig: config }: container.Schema$ManagedPrometheusConfig) =>
              config?.scope ? config : undefined,
            write: "autoMonitoringConfig",
          },
          ...KEPT,
        },
      ),
    }),
    "Managed Service for Prometheus.",
    { api: "managedPrometheusConfig", ...KEPT },
  ),
  advanced_datapath_observability_config: optional(
    block({
      enable_metrics: required(bool, "Export metrics of flows."),
      enable_relay: required(bool, "Run the relay that shows flows."),
    }),
    "What Dataplane V2 reports.",
    KEPT,
  ),
});

const EVENTS = ["UPGRADE_AVAILABLE_EVENT", "UPGRADE_EVENT", "SECURITY_BULLETIN_EVENT", "UPGRADE_INFO_EVENT"];

const pubsub = block({
  enabled: required(bool, "Whether it is on."),
  topic: optional(text, "The topic, as projects/PROJECT/topics/NAME."),
  filter: optional(
    block({ event_type: required(listOf(orNewer(oneOf(...EVENTS))), "Their types.") }),
    "Limits the events that are sent.",
    {
      api: {
        read: ({ filter }: container.Schema$PubSub) => (filter?.eventType?.length ? filter : undefined),
        write: "filter",
      },
    },
  ),
});

const usageExport = block({
  bigquery_destination: required(block({ dataset_id: required(text, "The dataset.") }), "Where it goes."),
  enable_network_egress_metering: flag("Measure outgoing traffic."),
  enable_resource_consumption_metering: optional(bool, "Measure what pods use, and not only what they request.", {
    api: "consumptionMeteringConfig.enabled",
    unset: defaultTo(true),
  }),
});

export const observabilityFields = part<Cluster>()({
  logging_service: optional(service("logging.googleapis.com"), "The older way to switch logging on or off.", KEPT),
  monitoring_service: optional(service("monitoring.googleapis.com"), "The same for metrics.", KEPT),
  logging_config: optional(
    block({
      enable_components: required(listOf(orNewer(oneOf(...LOGGED))), "Whose logs are collected. `[]` is nobody's.", {
        api: "componentConfig.enableComponents",
      }),
    }),
    "Cloud Logging.",
    {
      api: {
        read: "loggingConfig",
        write(body: Cluster, config: container.Schema$LoggingConfig) {
          body.loggingConfig = { componentConfig: {}, ...config };
        },
      },
      ...KEPT,
    },
  ),
  monitoring_config: optional(monitoring, "Cloud Monitoring.", {
    api: {
      read: "monitoringConfig",
      write(
        body: Cluster,
        config: container.Schema$MonitoringConfig,
        { owner }: Site<{ monitoring_config: Maybe<Components> }>,
      ) {
        const components = fieldsOf(owner.monitoring_config).enable_components;
        body.monitoringConfig =
          Array.isArray(components) && isEmpty(components) ? { componentConfig: {}, ...config } : config;
      },
    },
    ...KEPT,
  }),
  cluster_telemetry: optional(
    block({ type: chosen(orNewer(oneOf("DISABLED", "ENABLED", "SYSTEM_ONLY")), "What is collected.") }),
    "Logs and metrics in one setting.",
    { ...KEPT, beta: true },
  ),
  managed_opentelemetry_config: optional(
    block({
      scope: optional(
        orNewer(oneOf("SCOPE_UNSPECIFIED", "NONE", "COLLECTION_AND_INSTRUMENTATION_COMPONENTS")),
        "What GKE runs of it.",
        { ...STANDS, tidy: unlessUnspecified },
      ),
    }),
    "Managed OpenTelemetry.",
    KEPT,
  ),
  managed_machine_learning_diagnostics_config: optional(
    block({ enabled: flag("Whether it is on.") }),
    "Diagnostics for training jobs.",
    FIELDS_RESET,
  ),
  notification_config: optional(
    block({ pubsub: required(pubsub, "Through Pub/Sub.") }),
    "News of upgrades and bulletins.",
    {
      unset: resetTo({ pubsub: { enabled: false } }),
    },
  ),
  cost_management_config: extra("Breaks the bill down by namespace and label."),
  resource_usage_export_config: optional(usageExport, "Exports usage to BigQuery.", {
    api: {
      read: ({ resourceUsageExportConfig: config }: Cluster) => (config?.bigqueryDestination ? config : null),
      write: "resourceUsageExportConfig",
    },
    ...CLEARED,
  }),
}).fields;
