/** `nodePools.update`: a PUT that changes only the fields that it is given. */
import type { World } from "../world.ts";
import { needCluster } from "./cluster/store.ts";
import { refused, staleEtag } from "./errors.ts";
import { addGroup, countNodes, removeGroups, sizeOfGroup, zoneOfGroup } from "./groups.ts";
import { atVersion, checkNoSandboxEntries, completeConfig, retainted, withSandboxEntries } from "./node-config.ts";
import { type NodeConfig, replaceable } from "./node-shapes.ts";
import type { Change } from "./operations.ts";
import { changedNetwork } from "./pool-network.ts";
import { readAutoscaling, readLocations, readMaintenancePolicy, readUpgradeSettings } from "./pool-settings.ts";
import { editPool, needPool } from "./pools.ts";
import { type Pool, PoolUpdate, poolSettings } from "./shapes.ts";
import { nodeVersion } from "./versions.ts";

/** Any other field re-creates the nodes. */
const LEAVES_NODES = [
  ..."tags labels taints resourceManagerTags taintConfig upgradeSettings locations".split(" "),
  ..."nodeDrainConfig consolidationDelay maintenancePolicy".split(" "),
];
/** Any other field rolls by surge, also on a blue-green pool. */
const FOLLOWS_STRATEGY = ["nodeVersion", "imageType", "machineType", "diskType", "diskSizeGb", "bootDisk"];
const NO_CHANGE = ["projectId", "zone", "clusterId", "name", "nodePoolId", "etag"];

const pick = (request: PoolUpdate, fields: object) =>
  Object.fromEntries(Object.entries(request).filter(([field]) => Object.hasOwn(fields, field)));

function changedConfig(present: NodeConfig, request: PoolUpdate): NodeConfig {
  checkNoSandboxEntries({ labels: request.labels?.labels, taints: request.taints?.taints });
  const config: NodeConfig = { ...present, ...pick(request, replaceable) };
  if (request.tags) config.tags = request.tags.tags;
  if (request.labels) config.labels = request.labels.labels;
  if (request.taints) config.taints = request.taints.taints;
  if (request.taintConfig) config.taints = retainted(config);
  if (request.resourceLabels) config.resourceLabels = request.resourceLabels.labels;
  if (request.image) config.nodeImageConfig = { image: request.image, imageProject: request.imageProject };
  else if (request.imageType && request.imageType !== present.imageType) config.nodeImageConfig = undefined;
  // Recorded: the default is 2 on a new pool, and 3 after an update of the kubelet.
  if (request.kubeletConfig) config.kubeletConfig = { maxParallelImagePulls: 3, ...request.kubeletConfig };

  config.diskSizeGb = Number(request.diskSizeGb ?? request.bootDisk?.sizeGb ?? 0) || present.diskSizeGb;
  config.diskType = request.diskType ?? request.bootDisk?.diskType ?? present.diskType;
  const performance = config.diskType === present.diskType && present.bootDisk;
  config.bootDisk = { ...performance, diskType: undefined, sizeGb: undefined, ...request.bootDisk };
  return withSandboxEntries(config);
}

/** A new zone gets as many nodes as the others have on average. */
export function relocate(world: World, path: string, pool: Pool, zones: string[]): void {
  const groups = pool.instanceGroupUrls ?? [];
  const size = Math.round(countNodes(world, pool) / (groups.length || 1));
  pool.locations = readLocations(zones, path);
  pool.instanceGroupUrls = zones.map(
    (zone) => groups.find((link) => zoneOfGroup(link) === zone) ?? addGroup(world, path, zone, size),
  );
  removeGroups(
    world,
    groups.filter((link) => !zones.includes(zoneOfGroup(link))),
  );
}

function apply(world: World, path: string, pool: Pool, request: PoolUpdate): void {
  const cluster = needCluster(world, path);
  const maintenancePolicy = readMaintenancePolicy(world, request.maintenancePolicy, pool);
  Object.assign(pool, pick(request, poolSettings), { maintenancePolicy });
  if (request.upgradeSettings) pool.upgradeSettings = readUpgradeSettings(request.upgradeSettings);
  if (request.nodeVersion) Object.assign(pool, atVersion(pool, nodeVersion(world, request.nodeVersion, cluster)));
  if (request.nodeNetworkConfig) {
    pool.networkConfig = changedNetwork(path, pool.networkConfig ?? {}, request.nodeNetworkConfig);
  }
  pool.config = completeConfig(changedConfig(pool.config ?? {}, request), cluster, pool.version ?? "", pool.config);
  if (request.locations) relocate(world, path, pool, request.locations);
}

type BlueGreen = { blueInstanceGroupUrls: string[]; greenInstanceGroupUrls: string[] };

/** While a blue-green upgrade runs, the pool lists both sets of groups. */
function addGreen(world: World, path: string, pool: Pool): void {
  const blue = pool.instanceGroupUrls ?? [];
  const green = blue.map((link) => addGroup(world, path, zoneOfGroup(link), sizeOfGroup(world, link)));
  pool.instanceGroupUrls = [...blue, ...green];
  pool.updateInfo = {
    blueGreenInfo: { phase: "DRAINING_BLUE_POOL", blueInstanceGroupUrls: blue, greenInstanceGroupUrls: green },
  };
}

function keepOneColour(world: World, pool: Pool, colour: keyof BlueGreen): void {
  const kept = (pool.updateInfo?.blueGreenInfo as BlueGreen | undefined)?.[colour];
  if (!kept) return;
  removeGroups(
    world,
    pool.instanceGroupUrls?.filter((link) => !kept.includes(link)),
  );
  pool.instanceGroupUrls = kept;
  pool.updateInfo = undefined;
}

export function updateChange(world: World, path: string, request: PoolUpdate): Change {
  const present = needPool(world, path);
  const fields = Object.keys(request).filter((field) => !NO_CHANGE.includes(field));
  if (fields.length === 0) {
    const names = ["nodeVersion", "imageType", ...PoolUpdate.fields].filter((field) => !NO_CHANGE.includes(field));
    const quoted = [...new Set(names)].map((name) => `'${name.replace(/[A-Z]/g, "_$&").toLowerCase()}'`);
    throw refused(`At least one of [${quoted.join(", ")}] must be specified.`);
  }
  if (request.etag && request.etag !== present.etag) throw staleEtag("node pool");
  // Beside a change of zones, other changes reach only the nodes that are made later.
  const recreates = !request.locations && fields.some((field) => !LEAVES_NODES.includes(field));
  const blueGreen =
    recreates &&
    present.upgradeSettings?.strategy === "BLUE_GREEN" &&
    fields.some((field) => FOLLOWS_STRATEGY.includes(field));
  return {
    type: "UPGRADE_NODES",
    recreates,
    counted: true,
    begin: () => blueGreen && editPool(world, path, (pool) => addGreen(world, path, pool)),
    finish: () =>
      editPool(world, path, (pool) => {
        if (blueGreen) keepOneColour(world, pool, "greenInstanceGroupUrls");
        apply(world, path, pool, request);
      }),
    abandon: () => blueGreen && editPool(world, path, (pool) => keepOneColour(world, pool, "blueInstanceGroupUrls")),
  };
}

export function editingPool(world: World, path: string, type: string, edit: (pool: Pool) => void): Change {
  needPool(world, path);
  return { type, finish: () => editPool(world, path, edit) };
}

export function autoscalingChange(world: World, path: string, autoscaling: Pool["autoscaling"]): Change {
  if (!autoscaling) throw refused("Autoscaling must be specified.");
  const change = editingPool(world, path, "UPDATE_CLUSTER", (pool) => {
    pool.autoscaling = readAutoscaling(autoscaling, pool);
  });
  return { ...change, counted: true };
}
