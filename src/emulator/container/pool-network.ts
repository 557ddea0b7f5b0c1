import { blockOf, cidr, parseRange } from "../compute/ranges.ts";
import type { Subnetwork } from "../compute/shapes.ts";
import { nameOf, parentOf, type World } from "../world.ts";
import type { Cluster } from "./cluster/shapes.ts";
import { refused } from "./errors.ts";
import { checkRange } from "./node-checks.ts";
import { projectIn, regionIn } from "./paths.ts";
import type { Pool } from "./shapes.ts";

type Network = NonNullable<Pool["networkConfig"]>;
const POD_SPACE = "10.0.0.0/9";
const POD_PREFIX = 14;
const FIXED = ["podRange", "subnetwork", "network", "acceleratorNetworkProfile"] as const;

/** A block for pods, given a CIDR range, a "/length" or nothing. */
export function podBlock(world: World, path: string, wanted = `/${POD_PREFIX}`): string {
  if (!wanted.startsWith("/")) return cidr(parseRange(wanted, "pod_ipv4_cidr_block"));
  const block = blockOf(parseRange(POD_SPACE), POD_PREFIX, world.next(`pods ${projectIn(path)}`) % 32);
  const prefix = Number(wanted.slice(1));
  if (!Number.isInteger(prefix) || prefix < POD_PREFIX || prefix > 28) throw refused(`Invalid netmask "${wanted}".`);
  return cidr({ ...block, prefix });
}

export const subnetworkPath = (path: string, given: string) =>
  given.includes("/")
    ? given.replace(/^.*?projects\//, "projects/")
    : `projects/${projectIn(path)}/regions/${regionIn(path)}/subnetworks/${given}`;

function podRangeOf(world: World, path: string, cluster: Cluster, given: Network, subnetwork: string): Network {
  const { clusterSecondaryRangeName, clusterIpv4CidrBlock } = cluster.ipAllocationPolicy ?? {};
  if (given.createPodRange) {
    const podRange = given.podRange ?? `gke-${nameOf(path)}-pods`;
    return { podRange, podIpv4CidrBlock: podBlock(world, path, given.podIpv4CidrBlock) };
  }
  const usual = { podRange: clusterSecondaryRangeName, podIpv4CidrBlock: clusterIpv4CidrBlock };
  if (!given.podRange) return usual;
  const secondary = world.get<Subnetwork>(subnetwork)?.secondaryIpRanges ?? [];
  const found = [
    usual,
    ...secondary.map((range) => ({ podRange: range.rangeName, podIpv4CidrBlock: range.ipCidrRange })),
    ...world.list<Pool>(parentOf(path)).map((pool) => pool.networkConfig ?? {}),
  ].find(({ podRange }) => podRange === given.podRange);
  if (!found) throw refused(`Pod secondary range "${given.podRange}" not found in the subnetwork "${subnetwork}".`);
  return { podRange: found.podRange, podIpv4CidrBlock: found.podIpv4CidrBlock };
}

export function newNetwork(world: World, path: string, cluster: Cluster, request: Pool): Pool {
  const given = request.networkConfig ?? {};
  const usual = cluster.networkConfig?.subnetwork ?? subnetworkPath(path, "default");
  const subnetwork = given.subnetwork ? subnetworkPath(path, given.subnetwork) : usual;
  if (subnetwork !== usual && !world.get(subnetwork)) throw refused(`The subnetwork "${subnetwork}" does not exist.`);
  const maxPodsPerNode =
    request.maxPodsConstraint?.maxPodsPerNode ?? cluster.defaultMaxPodsConstraint?.maxPodsPerNode ?? "110";
  checkRange("max_pods_per_node", maxPodsPerNode, 8, 512);
  const overprovision = given.podCidrOverprovisionConfig ?? cluster.ipAllocationPolicy?.podCidrOverprovisionConfig;
  const spare = overprovision?.disable ? 0 : 1;
  return {
    maxPodsConstraint: { maxPodsPerNode },
    podIpv4CidrSize: 32 - Math.ceil(Math.log2(Number(maxPodsPerNode))) - spare,
    networkConfig: {
      enablePrivateNodes: cluster.networkConfig?.defaultEnablePrivateNodes || undefined,
      ...given,
      ...podRangeOf(world, path, cluster, given, subnetwork),
      createPodRange: undefined,
      subnetwork,
      networkTierConfig: cluster.ipAllocationPolicy?.networkTierConfig ?? { networkTier: "NETWORK_TIER_DEFAULT" },
    },
  };
}

/** Clients send the whole message back, so what cannot change is refused only if it differs. */
export function changedNetwork(path: string, present: Network, given: Network): Network {
  const { createPodRange: _, podIpv4CidrBlock: block, ...wanted } = given;
  if (wanted.subnetwork) wanted.subnetwork = subnetworkPath(path, wanted.subnetwork);
  const moved = FIXED.find((field) => wanted[field] !== undefined && wanted[field] !== present[field]);
  if (moved || (block && !present.podIpv4CidrBlock?.endsWith(block))) {
    throw refused(`${moved ?? "podIpv4CidrBlock"} cannot be changed after the node pool has been created.`);
  }
  return { ...present, ...wanted };
}
