/** A cluster's network and IP ranges. */
import { checkName } from "../../compute/checks.ts";
import { withSubnetworkDefaults } from "../../compute/network-defaults.ts";
import { linkTo, pathOf } from "../../compute/paths.ts";
import { openProject } from "../../compute/projects.ts";
import { blockOf, cidr, overlap, parseRange } from "../../compute/ranges.ts";
import type { Network, Subnetwork } from "../../compute/shapes.ts";
import { discard, identity, save, update } from "../../compute/store.ts";
import { nameOf, type World } from "../../world.ts";
import { refused } from "../errors.ts";
import { projectIn, regionIn } from "../paths.ts";
import { podBlock, subnetworkPath } from "../pool-network.ts";
import type { Cluster, ClusterUpdate } from "./shapes.ts";
import { poolsOf } from "./store.ts";

type Policy = NonNullable<Cluster["ipAllocationPolicy"]>;
/** The ranges that GKE made for a cluster. Those of a seeded cluster are not known. */
type Claim = { cluster: string; ranges: string[] };

const MANAGED_SERVICES = "34.118.224.0/20";
/** The second is for a network with more clusters than the first has room for. */
const SPACES = ["10.0.0.0/9", "240.0.0.0/4"];
const USUAL_PREFIX = 14;

const claimsIn = (network = "") => `gke/networks/${encodeURIComponent(network)}`;
const claimPath = (path: string, cluster: Cluster) =>
  `${claimsIn(cluster.networkConfig?.network)}/${encodeURIComponent(path)}`;
const subnetworksOf = (world: World, network = "") => (world.get<Network>(network)?.subnetworks ?? []).map(pathOf);

function rangesInUse(world: World, network: string | undefined, except: string): string[] {
  const subnetworks = subnetworksOf(world, network).map((path) => world.get<Subnetwork>(path));
  const claims = world.list<Claim>(claimsIn(network)).filter(({ cluster }) => cluster !== except);
  return [
    ...subnetworks.flatMap((one) => [one, ...(one?.secondaryIpRanges ?? [])]).flatMap((one) => one?.ipCidrRange ?? []),
    ...claims.flatMap(({ ranges }) => ranges),
  ];
}

const clash = (range: string, others: string[]) =>
  others.find((other) => overlap(parseRange(other), parseRange(range)));

/** A range that is asked for in full is taken as it is. */
function freeBlock(world: World, path: string, wanted: string | undefined, taken: string[]): string {
  const next = podBlock(world, path, wanted);
  if ((wanted && !wanted.startsWith("/")) || !clash(next, taken)) return next;
  const { prefix } = parseRange(next);
  const used = taken.map((range) => parseRange(range));
  for (const space of SPACES.map((range) => parseRange(range))) {
    for (let nth = 0; nth < 2 ** (USUAL_PREFIX - space.prefix); nth++) {
      const block = { ...blockOf(space, USUAL_PREFIX, nth), prefix };
      if (!used.some((range) => overlap(range, block))) return cidr(block);
    }
  }
  throw refused(`The network has no free range of the size /${prefix}.`);
}

/** GKE finds this only while it creates the cluster. */
export function rangeConflict(world: World, path: string, cluster: Cluster): string | undefined {
  const taken = rangesInUse(world, cluster.networkConfig?.network, path);
  for (const range of world.get<Claim>(claimPath(path, cluster))?.ranges ?? []) {
    const other = clash(range, taken);
    if (other) return `The range ${range} conflicts with the existing range ${other} in the cluster's network.`;
    taken.push(range);
  }
  return undefined;
}

function findNetwork(world: World, path: string, given = "default"): string {
  const network = given.includes("/") ? pathOf(given) : `projects/${projectIn(path)}/global/networks/${given}`;
  const [, project] = /^projects\/([^/]+)\/global\/networks\/[^/]+$/.exec(network) ?? [];
  if (project) openProject(world, project);
  if (!project || !world.get(network)) throw refused(`Network "${given}" does not exist.`);
  return network;
}

function findSubnetwork(world: World, path: string, network: string, given: string | undefined): string {
  if (!given && !world.get<Network>(network)?.autoCreateSubnetworks) {
    throw refused(`Network "${nameOf(network)}" uses manual subnet mode and requires specifying a subnetwork.`);
  }
  const inRegion = `projects/${network.split("/")[1]}/regions/${regionIn(path)}/subnetworks/`;
  const subnetwork = given?.includes("/") ? subnetworkPath(path, given) : inRegion + (given ?? nameOf(network));
  if (!subnetwork.startsWith(inRegion) || !subnetworksOf(world, network).includes(subnetwork)) {
    throw refused(`Network "${nameOf(network)}" has no subnetwork "${given}" in the region "${regionIn(path)}".`);
  }
  return subnetwork;
}

function makeSubnetwork(world: World, path: string, network: string, name: string, ipCidrRange: string): string {
  const subnetwork = subnetworkPath(path, checkName("subnetwork_name", name));
  if (world.get(subnetwork)) throw refused(`The subnetwork "${subnetwork}" already exists.`);
  const fields = withSubnetworkDefaults({ network: linkTo(network), ipCidrRange });
  save(world, subnetwork, { ...identity(world, subnetwork, "subnetwork"), ...fields });
  update<Network>(world, network, (object) => {
    object.subnetworks = [...(object.subnetworks ?? []), linkTo(subnetwork)];
  });
  return subnetwork;
}

function secondaryRange(world: World, subnetwork: string | undefined, name: string): string {
  const found = world.get<Subnetwork>(subnetwork ?? "")?.secondaryIpRanges?.find(({ rangeName }) => rangeName === name);
  if (!found?.ipCidrRange) throw refused(`Secondary range "${name}" not found in the subnetwork "${subnetwork}".`);
  return found.ipCidrRange;
}

function checkMode(request: Cluster, policy: Policy): void {
  if (policy.useRoutes && policy.useIpAliases) throw refused("use_routes and use_ip_aliases cannot both be true.");
  const aliasOnly = "clusterIpv4CidrBlock servicesIpv4CidrBlock clusterSecondaryRangeName servicesSecondaryRangeName";
  const stray = [...aliasOnly.split(" "), "createSubnetwork"].find((field) => field in policy);
  if (policy.useRoutes && stray) throw refused(`ip_allocation_policy.${stray} needs use_ip_aliases.`);
  if (request.clusterIpv4Cidr && policy.clusterIpv4CidrBlock) {
    throw refused("cluster_ipv4_cidr must be blank when ip_allocation_policy.cluster_ipv4_cidr_block is set.");
  }
  if (policy.createSubnetwork && request.subnetwork) throw refused("create_subnetwork excludes a subnetwork.");
}

/** Gives a new cluster its network and its ranges. */
export function joinNetwork(world: World, path: string, cluster: Cluster, request: Cluster): void {
  const policy = request.ipAllocationPolicy ?? {};
  checkMode(request, policy);
  const network = findNetwork(world, path, request.network);
  const own = (purpose: string) => `gke-${cluster.name}-${purpose}-${cluster.id?.slice(0, 8)}`;
  const ranges: string[] = [];
  const draw = (wanted?: string) => freeBlock(world, path, wanted, [...rangesInUse(world, network, path), ...ranges]);
  const claim = (wanted?: string) => {
    const block = draw(wanted);
    ranges.push(block);
    return block;
  };
  const subnetwork = policy.createSubnetwork
    ? makeSubnetwork(
        world,
        path,
        network,
        policy.subnetworkName ?? own("subnet"),
        draw(policy.nodeIpv4CidrBlock ?? policy.nodeIpv4Cidr ?? "/22"),
      )
    : findSubnetwork(world, path, network, request.subnetwork);
  const named = (name: string | undefined, block: string | undefined) => {
    const range = name && secondaryRange(world, subnetwork, name);
    if (range && block && block !== range) throw refused(`The secondary range "${name}" is ${range}, not ${block}.`);
    return range;
  };

  const wantedPods = policy.clusterIpv4CidrBlock ?? policy.clusterIpv4Cidr ?? request.clusterIpv4Cidr;
  const wantedServices = policy.servicesIpv4CidrBlock ?? policy.servicesIpv4Cidr;
  const pods =
    named(policy.clusterSecondaryRangeName, wantedPods) ??
    claim(wantedPods ?? (request.autopilot?.enabled ? "/17" : undefined));
  const isManaged = !policy.servicesSecondaryRangeName && [undefined, "/20", MANAGED_SERVICES].includes(wantedServices);
  const services = isManaged
    ? MANAGED_SERVICES
    : (named(policy.servicesSecondaryRangeName, wantedServices) ?? claim(wantedServices));
  if (request.enableTpu) cluster.tpuIpv4CidrBlock = claim(policy.tpuIpv4CidrBlock ?? "/20");

  cluster.network = nameOf(network);
  cluster.subnetwork = nameOf(subnetwork);
  cluster.networkConfig = { ...cluster.networkConfig, network, subnetwork };
  cluster.clusterIpv4Cidr = pods;
  world.put(claimPath(path, cluster), { cluster: path, ranges });
  if (policy.useRoutes) {
    // The services take the end of the pods' range.
    const range = parseRange(pods);
    const prefix = Math.max(20, range.prefix + 1);
    cluster.servicesIpv4Cidr = cidr(blockOf(range, prefix, 2 ** (prefix - range.prefix) - 1));
    cluster.nodeIpv4CidrSize = 24;
    cluster.defaultMaxPodsConstraint = undefined;
    return;
  }
  cluster.servicesIpv4Cidr = services;
  cluster.ipAllocationPolicy = {
    ...cluster.ipAllocationPolicy,
    useIpAliases: true,
    clusterIpv4Cidr: pods,
    clusterIpv4CidrBlock: pods,
    clusterSecondaryRangeName: policy.clusterSecondaryRangeName ?? own("pods"),
    servicesIpv4Cidr: services,
    servicesIpv4CidrBlock: services,
    servicesSecondaryRangeName: isManaged ? undefined : (policy.servicesSecondaryRangeName ?? own("services")),
  };
}

/** Frees a deleted cluster's ranges, and the subnetwork that was made for it. */
export function leaveNetwork(world: World, path: string, cluster: Cluster): void {
  const { network = "", subnetwork = "" } = cluster.networkConfig ?? {};
  if (!world.get(claimPath(path, cluster))) return;
  world.put(claimPath(path, cluster), undefined);
  if (!cluster.ipAllocationPolicy?.createSubnetwork || !world.get(network)) return;
  discard(world, subnetwork);
  update<Network>(world, network, (object) => {
    object.subnetworks = object.subnetworks?.filter((link) => pathOf(link) !== subnetwork);
  });
}

/** A dual-stack cluster takes its IPv6 ranges from its subnetwork. */
export function followStackType(world: World, cluster: Cluster): void {
  const policy = cluster.ipAllocationPolicy ?? {};
  const isDual = policy.stackType === "IPV4_IPV6";
  const subnetwork = world.get<Subnetwork>(cluster.networkConfig?.subnetwork ?? "");
  const prefix = isDual ? (subnetwork?.externalIpv6Prefix ?? subnetwork?.internalIpv6Prefix) : undefined;
  if (isDual && !prefix && !policy.createSubnetwork)
    throw refused("A dual-stack cluster needs a dual-stack subnetwork.");
  cluster.ipAllocationPolicy = {
    ...policy,
    ipv6AccessType: isDual ? (subnetwork?.ipv6AccessType ?? policy.ipv6AccessType) : undefined,
    subnetIpv6CidrBlock: prefix,
    servicesIpv6CidrBlock: prefix && cidr(blockOf(parseRange(prefix), 112, 1)),
  };
}

function checkUnused(world: World, path: string, field: "podRange" | "subnetwork", removed: unknown[]): void {
  const user = poolsOf(world, path).find(({ networkConfig }) => removed.includes(networkConfig?.[field]));
  if (user) throw refused(`"${user.networkConfig?.[field]}" is in use by the node pool "${user.name}".`);
}

export function changePodRanges(world: World, path: string, cluster: Cluster, added: string[], removed: string[]) {
  const present = cluster.ipAllocationPolicy?.additionalPodRangesConfig?.podRangeNames ?? [];
  const unknown = removed.find((name) => !present.includes(name));
  if (unknown) throw refused(`The pod range "${unknown}" is not an additional range of the cluster.`);
  checkUnused(world, path, "podRange", removed);
  for (const name of added) {
    secondaryRange(world, cluster.networkConfig?.subnetwork, name);
    if (present.includes(name) || name === cluster.ipAllocationPolicy?.clusterSecondaryRangeName) {
      throw refused(`The pod range "${name}" is already a range of the cluster.`);
    }
  }
  const names = [...present.filter((name) => !removed.includes(name)), ...added];
  const config = { podRangeNames: names, podRangeInfo: names.map((rangeName) => ({ rangeName })) };
  cluster.ipAllocationPolicy = {
    ...cluster.ipAllocationPolicy,
    additionalPodRangesConfig: names.length > 0 ? config : undefined,
  };
}

type IpRanges = NonNullable<ClusterUpdate["desiredAdditionalIpRangesConfig"]>;

export function setIpRanges(world: World, path: string, cluster: Cluster, given: IpRanges): void {
  const configs = given.additionalIpRangesConfigs?.map((config) => {
    const subnetwork = findSubnetwork(world, path, cluster.networkConfig?.network ?? "", config.subnetwork ?? "-");
    for (const name of config.podIpv4RangeNames ?? []) secondaryRange(world, subnetwork, name);
    return { ...config, subnetwork };
  });
  const subnetworks = (list: typeof given.additionalIpRangesConfigs = []) => list.map(({ subnetwork }) => subnetwork);
  const present = subnetworks(cluster.ipAllocationPolicy?.additionalIpRangesConfigs);
  const removed = present.filter((subnetwork) => !subnetworks(configs).includes(subnetwork));
  checkUnused(world, path, "subnetwork", removed);
  cluster.ipAllocationPolicy = { ...cluster.ipAllocationPolicy, additionalIpRangesConfigs: configs };
}
