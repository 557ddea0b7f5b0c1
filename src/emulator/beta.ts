// The beta APIs. They have v1's methods and objects, and some fields more, which v1 neither takes nor shows.
import { desiredName } from "./container/cluster/shapes.ts";
import { UnknownField } from "./errors.ts";
import { isRecord } from "./shape.ts";
import type { JsonObject } from "./types.ts";

const BETA_PATH = /^\/(compute)\/beta\/|^\/(container)\/v1beta1\//;

export const isBeta = (path: string): boolean => BETA_PATH.test(path);
export const isBetaMethod = (methodId: string): boolean =>
  /\.(patchPartnerMetadata|resizeAdvanced)$|GroupManagers\.update$/.test(methodId);
export const asV1Path = (path: string): string => path.replace(BETA_PATH, "/$1$2/v1/");

const SCHEDULING = ["maintenanceFreezeDurationHours", "maintenanceInterval"];
const INSTANCE = [
  "eraseWindowsVssSignature",
  "partnerMetadata",
  "postKeyRevocationActionType",
  ...SCHEDULING.map((field) => `scheduling.${field}`),
];
const DISK = ["eraseWindowsVssSignature", "interface", "multiWriter"];
/** A pool's update has these at its top, and the pool in its `config`. */
const NODE_UPDATE = ["accelerators.maxTimeSharedClientsPerGpu", "workloadMetadataConfig.nodeMetadata"];
const NODE_CONFIG = [...NODE_UPDATE, "ephemeralStorageConfig", "hostMaintenancePolicy", "sandboxConfig.sandboxType"];
const EXTERNAL_TIER = "networkPerformanceConfig.externalIpEgressBandwidthTier";
const NODE_POOL = [...NODE_CONFIG.map((field) => `config.${field}`), `networkConfig.${EXTERNAL_TIER}`];
/** A cluster has these, and its update has them with "desired" before the name. */
const CLUSTER_SETTINGS = [
  ..."clusterTelemetry master podSecurityPolicyConfig protectConfig tpuConfig workloadAltsConfig".split(" "),
  ..."workloadCertificates addonsConfig.istioConfig addonsConfig.kalmConfig".split(" "),
  ..."binaryAuthorization.policyBindings workloadIdentityConfig.identityNamespace".split(" "),
  "workloadIdentityConfig.identityProvider",
];
const CLUSTER = [
  ...CLUSTER_SETTINGS,
  ..."masterIpv4CidrBlock privateCluster autopilot.conversionStatus ipAllocationPolicy.allowRouteOverlap".split(" "),
  "nodePoolDefaults.nodeConfigDefaults.hostMaintenancePolicy",
  ...NODE_CONFIG.map((field) => `nodeConfig.${field}`),
  ...NODE_POOL.map((field) => `nodePools.${field}`),
];
const CLUSTER_UPDATE = [...CLUSTER_SETTINGS.map(desiredName), "desiredHostMaintenancePolicy", "privateClusterConfig"];

/** `roots` are where the objects stand in a request or a reply. "*" is any key, and a list counts as each of its items. */
const within = (roots: string[], fields: string[]) =>
  roots.flatMap((root) => fields.map((field) => `${root}.${field}`.split(".").filter(Boolean)));

const DISKS = within(["", "items", "items.*.disks"], DISK);

const TEMPLATE_DISKS = ["guestOsFeatures", "multiWriter", "sourceInstantSnapshot"].map(
  (field) => `disks.initializeParams.${field}`,
);
const PROPERTIES = [
  ..."displayDevice partnerMetadata postKeyRevocationActionType shieldedVmConfig".split(" "),
  ...SCHEDULING.map((field) => `scheduling.${field}`),
  ...TEMPLATE_DISKS,
];
const TEMPLATES = within(["properties", "items.properties", "items.*.instanceTemplates.properties"], PROPERTIES);
const MANAGER = [
  ...TEMPLATE_DISKS.map((field) => `instanceFlexibilityPolicy.instanceSelections.*.${field}`),
  ..."failoverAction multiMig params serviceAccount instanceFlexibilityPolicy.provisioningModelMix".split(" "),
  ..."updatePolicy.minReadySec status.stateful.isStateful".split(" "),
];
const MANAGERS = within(["", "items", "items.*.instanceGroupManagers"], MANAGER);
const AUTOSCALERS = within(["", "items", "items.*.autoscalers"], ["autoscalingPolicy.scaleDownControl"]);

/** By a method's collection and name, or by its collection alone. */
const BETA_ONLY: Record<string, string[][]> = {
  instances: within(["", "items", "items.*.instances"], INSTANCE),
  "instances.setScheduling": within([""], SCHEDULING),
  disks: DISKS,
  instanceTemplates: TEMPLATES,
  instanceGroupManagers: MANAGERS,
  autoscalers: AUTOSCALERS,
  firewalls: within(["", "items"], ["enableLogging"]),
  nodePools: within(["", "nodePool", "nodePools"], NODE_POOL),
  "nodePools.update": within([""], [...NODE_UPDATE, `nodeNetworkConfig.${EXTERNAL_TIER}`]),
  clusters: within(["", "cluster", "clusters"], CLUSTER),
  "clusters.update": within(["update"], CLUSTER_UPDATE),
};

function betaFieldsOf(methodId: string): string[][] {
  const [api = "", name] = methodId.split(".").slice(-2);
  // A regional collection has the fields of its zonal or global twin.
  const collection = api.replace(/^region(.)/, (_, first: string) => first.toLowerCase());
  return BETA_ONLY[`${collection}.${name}`] ?? BETA_ONLY[collection] ?? [];
}

/** The same value if it has nothing at that path, and else a copy. */
function without(value: unknown, steps: string[]): unknown {
  if (Array.isArray(value)) {
    const items = value.map((item) => without(item, steps));
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  const [step = "", ...rest] = steps;
  if (!isRecord(value)) return value;
  let result = value;
  for (const key of step === "*" ? Object.keys(value) : [step]) {
    const inner = rest.length > 0 ? without(value[key], rest) : undefined;
    if (inner === value[key]) continue;
    const { [key]: _, ...others } = result;
    result = inner === undefined ? others : { ...result, [key]: inner };
  }
  return result;
}

export function refuseBetaFields(methodId: string, body: JsonObject | undefined): void {
  const found = betaFieldsOf(methodId).find((steps) => without(body, steps) !== body);
  if (found) throw new UnknownField(["resource", ...found.slice(0, -1)].join("."), found.at(-1) ?? "");
}

export const asV1Reply = (methodId: string, reply: JsonObject): JsonObject =>
  betaFieldsOf(methodId).reduce<unknown>(without, reply) as JsonObject;

const LINK = /^(https:\/\/www\.googleapis\.com\/compute)\/(v1|beta)\//;
/** What users wrote is not a link, whatever it looks like. */
const TEXT = ["description", "labels", "metadata", "partnerMetadata"];

/** A copy whose links name `version`, with `edit` applied to each object in it. */
function inVersion(value: unknown, version: string, edit: (object: JsonObject) => JsonObject): unknown {
  if (typeof value === "string") return value.replace(LINK, `$1/${version}/`);
  if (Array.isArray(value)) return value.map((item) => inVersion(item, version, edit));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, entry]) => [
    key,
    TEXT.includes(key) ? entry : inVersion(entry, version, edit),
  ]);
  return edit(Object.fromEntries(entries));
}

/** As recorded: 42:01, and then the interface's internal IP. */
const macAddressOf = (ip: string) =>
  ["42", "01", ...ip.split(".").map((octet) => Number(octet).toString(16).padStart(2, "0"))].join(":");

/** Objects are held with v1's links, and without what the beta derives. */
export const fromBetaRequest = (body: JsonObject | undefined) =>
  inVersion(body, "v1", ({ macAddress: _, ...rest }) => rest) as JsonObject | undefined;

/** Partner metadata is shown only in the full view. */
export const asBetaReply = (reply: JsonObject, view: string | undefined) =>
  inVersion(reply, "beta", ({ partnerMetadata, ...rest }) => ({
    ...rest,
    ...(view === "FULL" && partnerMetadata !== undefined && { partnerMetadata }),
    ...(rest.kind === "compute#networkInterface" &&
      typeof rest.networkIP === "string" && { macAddress: macAddressOf(rest.networkIP) }),
  })) as JsonObject;

/** The query parameters that a method takes in the beta alone. */
export const betaQueryOf = (methodId: string): Record<string, RegExp> =>
  /^compute\.(instances|instanceTemplates|regionInstanceTemplates)\.(get|list)$/.test(methodId)
    ? { view: /^(BASIC|FULL|INSTANCE_VIEW_UNSPECIFIED)$/ }
    : {};
