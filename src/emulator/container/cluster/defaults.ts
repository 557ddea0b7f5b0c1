/** What the server puts in a new cluster unasked, and the fields that it derives from others. */
import { numberOf } from "../../compute/projects.ts";
import { digest } from "../../compute/store.ts";
import { isRecord } from "../../shape.ts";
import type { World } from "../../world.ts";
import { refused } from "../errors.ts";
import { DEFAULT_SCOPES, USUAL_IMAGE_TYPE } from "../node-config.ts";
import { projectIn, regionIn } from "../paths.ts";
import { readUpgradeSettings } from "../pool-settings.ts";
import { CHANGED_DEFAULTS, DEFAULT_VERSION, minorOf } from "../versions.ts";
import { differsAt, overlay } from "./fields.ts";
import { followStackType } from "./network.ts";
import type { Cluster } from "./shapes.ts";

const ON = { enabled: true };
const CLOSED_PORT = { insecureKubeletReadonlyPortEnabled: false };
const COMPONENTS = {
  logging: ["SYSTEM_COMPONENTS", "WORKLOADS"],
  monitoring: "SYSTEM_COMPONENTS STORAGE HPA POD DAEMONSET DEPLOYMENT STATEFULSET CADVISOR KUBELET DCGM JOBSET".split(
    " ",
  ),
};

/** As recorded. */
const STANDARD: Cluster = {
  addonsConfig: {
    gcePersistentDiskCsiDriverConfig: ON,
    kubernetesDashboard: { disabled: true },
    networkPolicyConfig: { disabled: true },
  },
  anonymousAuthenticationConfig: { mode: "ENABLED" },
  autopilot: {},
  autoscaling: { autoscalingProfile: "BALANCED" },
  clusterTelemetry: { type: "ENABLED" },
  controlPlaneEgress: { mode: "VIA_CONTROL_PLANE" },
  databaseEncryption: { state: "DECRYPTED" },
  defaultMaxPodsConstraint: { maxPodsPerNode: "110" },
  ipAllocationPolicy: {
    networkTierConfig: { networkTier: "NETWORK_TIER_DEFAULT" },
    podCidrOverprovisionConfig: {},
    stackType: "IPV4",
  },
  legacyAbac: {},
  loggingConfig: { componentConfig: { enableComponents: COMPONENTS.logging } },
  master: {},
  monitoringConfig: {
    advancedDatapathObservabilityConfig: {},
    componentConfig: { enableComponents: COMPONENTS.monitoring },
    managedPrometheusConfig: ON,
  },
  networkConfig: { defaultSnatStatus: {}, serviceExternalIpsConfig: {} },
  nodePoolAutoConfig: { nodeKubeletConfig: CLOSED_PORT },
  nodePoolDefaults: {
    nodeConfigDefaults: { loggingConfig: { variantConfig: { variant: "DEFAULT" } }, nodeKubeletConfig: CLOSED_PORT },
  },
  notificationConfig: { pubsub: {} },
  podAutoscaling: { hpaProfile: "PERFORMANCE" },
  privateCluster: true,
  protectConfig: {
    workloadConfig: { auditMode: "BASIC" },
    workloadVulnerabilityMode: "WORKLOAD_VULNERABILITY_MODE_UNSPECIFIED",
  },
  rbacBindingConfig: {
    enableInsecureBindingSystemAuthenticated: true,
    enableInsecureBindingSystemUnauthenticated: true,
  },
  securityPostureConfig: { mode: "BASIC", vulnerabilityMode: "VULNERABILITY_MODE_UNSPECIFIED" },
  shieldedNodes: ON,
  userManagedKeysConfig: {},
};

/** What the recordings show from a minor version on. */
const SINCE: [minor: number, defaults: Cluster][] = [
  [34, { addonsConfig: { dnsCacheConfig: ON } }],
  [
    35,
    {
      addonsConfig: { nodeReadinessConfig: {} },
      anonymousAuthenticationConfig: { mode: "LIMITED" },
      nodeCreationConfig: { nodeCreationMode: "VIA_KUBELET" },
    },
  ],
];

export const AUTOPILOT_SCALING = {
  enableNodeAutoprovisioning: true,
  resourceLimits: ["cpu", "memory", "nvidia-tesla-t4", "nvidia-tesla-a100"].map((resourceType) => ({
    resourceType,
    maximum: "1000000000",
  })),
};

/** As recorded on 1.25, with Cloud DNS, which became the default later. */
const autopilotIn = (project: string): Cluster => ({
  addonsConfig: {
    dnsCacheConfig: ON,
    gcpFilestoreCsiDriverConfig: ON,
    horizontalPodAutoscaling: {},
    httpLoadBalancing: {},
  },
  autoscaling: { ...AUTOPILOT_SCALING, autoscalingProfile: "OPTIMIZE_UTILIZATION" },
  networkConfig: {
    datapathProvider: "ADVANCED_DATAPATH",
    dnsConfig: { clusterDns: "CLOUD_DNS", clusterDnsDomain: "cluster.local", clusterDnsScope: "CLUSTER_SCOPE" },
    enableIntraNodeVisibility: true,
  },
  nodePoolDefaults: { nodeConfigDefaults: { gcfsConfig: ON } },
  verticalPodAutoscaling: ON,
  workloadIdentityConfig: { workloadPool: workloadPoolOf(project) },
});

/** A domain-scoped project "example.com:shop" has the pool "shop.example.com.svc.id.goog". */
export const workloadPoolOf = (project: string) => `${project.split(":").reverse().join(".")}.svc.id.goog`;

/** A switch is a message of its own, so one that is sent empty is off, and does not take the default. */
const SWITCHES = ["enabled", "disabled", "enableComponents"];

function withDefaults<T>(defaults: T, given: T): T {
  if (!isRecord(defaults) || !isRecord(given)) return given ?? defaults;
  if (SWITCHES.some((key) => key in defaults)) return given;
  const keys = Object.keys({ ...defaults, ...given });
  return Object.fromEntries(keys.map((key) => [key, withDefaults(defaults[key], given[key])])) as T;
}

export function withServerDefaults(world: World, path: string, request: Cluster): Cluster {
  const minor = minorOf(request.currentMasterVersion ?? DEFAULT_VERSION);
  const layers = [
    ...SINCE.flatMap(([first, defaults]) => (minor >= first ? [defaults] : [])),
    request.autopilot?.enabled ? autopilotIn(projectIn(path)) : {},
    world.get<Cluster>(CHANGED_DEFAULTS) ?? {},
  ];
  return structuredClone(withDefaults(layers.reduce(overlay, STANDARD), request));
}

/** The certificates have the form of real ones, and no meaning. */
export function credentials(path: string, { masterAuth = {} }: Cluster): Cluster["masterAuth"] {
  if (masterAuth.username || masterAuth.password) {
    throw refused("Basic authentication was removed for GKE cluster versions >= 1.19.");
  }
  const pem = (label: string, purpose: string) => {
    const body = digest([path, purpose]).toString("base64");
    return Buffer.from(`-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`).toString("base64");
  };
  return {
    // It reads empty, whatever was asked.
    clientCertificateConfig: {},
    clusterCaCertificate: pem("CERTIFICATE", "authority"),
    ...(masterAuth.clientCertificateConfig?.issueClientCertificate && {
      clientCertificate: pem("CERTIFICATE", "client"),
      clientKey: pem("RSA PRIVATE KEY", "key"),
    }),
  };
}

/** A service and its list of components say the same thing, so each follows the other. */
function followService(kind: "logging" | "monitoring", cluster: Cluster, before: Cluster): void {
  const [service, config] = [`${kind}Service`, `${kind}Config`] as const;
  const usual = `${kind}.googleapis.com/kubernetes`;
  const components = cluster[config]?.componentConfig?.enableComponents;
  if (cluster[service] !== before[service]) {
    if (cluster[service] !== usual && cluster[service] !== "none") {
      throw refused(`The ${kind} service "${cluster[service]}" is not supported.`);
    }
    const enableComponents = cluster[service] === "none" ? undefined : (components ?? COMPONENTS[kind]);
    cluster[config] = { ...cluster[config], componentConfig: { enableComponents } };
  } else if (!cluster[service] || differsAt(before, cluster, `${config}.componentConfig`)) {
    cluster[service] = components ? usual : "none";
  }
}

function completeAutoscaling({ autoscaling = {} }: Cluster): Cluster["autoscaling"] {
  const given = autoscaling.autoprovisioningNodePoolDefaults ?? {};
  const needsUpgrades = given.upgradeSettings || autoscaling.enableNodeAutoprovisioning;
  return {
    autoscalingProfile: "BALANCED",
    ...autoscaling,
    autoprovisioningNodePoolDefaults: {
      imageType: USUAL_IMAGE_TYPE,
      management: { autoRepair: true, autoUpgrade: true },
      oauthScopes: DEFAULT_SCOPES,
      serviceAccount: "default",
      ...given,
      minCpuPlatform: given.minCpuPlatform === "automatic" ? undefined : given.minCpuPlatform,
      upgradeSettings: needsUpgrades ? readUpgradeSettings(given.upgradeSettings) : undefined,
    },
  };
}

function completeFleet(path: string, { fleet, name }: Cluster): Cluster["fleet"] {
  if (!fleet?.project) return undefined;
  const number = /^\d+$/.test(fleet.project) ? fleet.project : numberOf(fleet.project);
  const membership = `//gkehub.googleapis.com/projects/${number}/locations/${regionIn(path)}/memberships/${name}`;
  return { ...fleet, membership };
}

const ROTATION = "120s";

/** Fills in what follows from the fields that differ from `before`. The rest of a seeded cluster stays as it is. */
export function derive(world: World, path: string, cluster: Cluster, before: Cluster): void {
  const changed = (field: string) => differsAt(before, cluster, field);
  for (const kind of ["logging", "monitoring"] as const) {
    if (changed(`${kind}Service`) || changed(`${kind}Config`) || !before.name) followService(kind, cluster, before);
  }
  if (changed("autoscaling")) cluster.autoscaling = completeAutoscaling(cluster);
  if (changed("fleet")) cluster.fleet = completeFleet(path, cluster);
  if (changed("ipAllocationPolicy.stackType")) followStackType(world, cluster);
  if (changed("databaseEncryption")) {
    const { state = "DECRYPTED", keyName } = cluster.databaseEncryption ?? {};
    cluster.databaseEncryption = { state, keyName, currentState: `CURRENT_STATE_${state}` };
  }
  if (changed("enterpriseConfig") || !before.name) {
    const { desiredTier } = cluster.enterpriseConfig ?? {};
    cluster.enterpriseConfig = { desiredTier, clusterTier: desiredTier ?? "STANDARD" };
  }
  for (const field of ["secretManagerConfig", "secretSyncConfig"] as const) {
    const rotation = cluster[field]?.rotationConfig;
    if (changed(field) && rotation?.enabled) rotation.rotationInterval ??= ROTATION;
  }
  if (changed("workloadIdentityConfig")) {
    const { workloadPool, identityNamespace, ...rest } = cluster.workloadIdentityConfig ?? {};
    cluster.workloadIdentityConfig = { ...rest, workloadPool: workloadPool ?? identityNamespace };
  }
  if (changed("tpuConfig")) cluster.enableTpu = cluster.tpuConfig?.enabled;
  if (cluster.networkPolicy && !cluster.networkPolicy.enabled && !cluster.networkPolicy.provider) {
    cluster.networkPolicy = before.networkPolicy && {};
  }
}
