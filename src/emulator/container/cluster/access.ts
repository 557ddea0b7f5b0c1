/** Who can reach the control plane. `controlPlaneEndpointsConfig` holds it, and the deprecated fields repeat it. */
import { numberOf } from "../../compute/projects.ts";
import { blockOf, contains, firstIp, parseRange } from "../../compute/ranges.ts";
import type { Subnetwork } from "../../compute/shapes.ts";
import { digest } from "../../compute/store.ts";
import type { World } from "../../world.ts";
import { refused } from "../errors.ts";
import { locationIn, projectIn } from "../paths.ts";
import { subnetworkPath } from "../pool-network.ts";
import type { Cluster } from "./shapes.ts";

type Endpoints = NonNullable<Cluster["controlPlaneEndpointsConfig"]>;
type IpEndpoints = NonNullable<Endpoints["ipEndpointsConfig"]>;

const MAX_AUTHORIZED_NETWORKS = 100;

/** What the deprecated fields say, in the terms of the new ones. */
function fromDeprecated({ privateClusterConfig: old = {}, masterAuthorizedNetworksConfig }: Cluster): IpEndpoints {
  const ip = {
    authorizedNetworksConfig: masterAuthorizedNetworksConfig,
    enablePublicEndpoint: old.enablePrivateEndpoint ? false : undefined,
    globalAccess: old.masterGlobalAccessConfig?.enabled,
    privateEndpointSubnetwork: old.privateEndpointSubnetwork,
    privateEndpoint: old.privateEndpoint,
    publicEndpoint: old.publicEndpoint,
  };
  return Object.fromEntries(Object.entries(ip).filter(([, value]) => value !== undefined));
}

/** An old seed has only the deprecated fields. */
const ipEndpointsOf = (cluster: Cluster): IpEndpoints =>
  cluster.controlPlaneEndpointsConfig?.ipEndpointsConfig ?? {
    enabled: true,
    enablePublicEndpoint: true,
    ...fromDeprecated(cluster),
  };

function checkAuthorized({ enabled, cidrBlocks = [] }: NonNullable<IpEndpoints["authorizedNetworksConfig"]>): void {
  if (cidrBlocks.length > 0 && !enabled) throw refused("Authorized networks must be enabled to have cidr_blocks.");
  if (cidrBlocks.length > MAX_AUTHORIZED_NETWORKS) {
    throw refused(`A cluster has at most ${MAX_AUTHORIZED_NETWORKS} authorized networks.`);
  }
  for (const { cidrBlock } of cidrBlocks) parseRange(cidrBlock, "authorized_networks_config.cidr_blocks");
}

function addressesOf(world: World, path: string, cluster: Cluster, subnetwork = cluster.networkConfig?.subnetwork) {
  const [a = 0, b = 0] = digest(path);
  const own = cluster.privateClusterConfig?.masterIpv4CidrBlock;
  const range = own ?? world.get<Subnetwork>(subnetwork ?? "")?.ipCidrRange ?? "10.128.0.0/20";
  return { publicEndpoint: `34.67.${a}.${b}`, privateEndpoint: firstIp(blockOf(parseRange(range), 32, 2)) };
}

/** A field that `given` leaves out keeps its value, but the list of authorized networks is replaced. */
export function setEndpoints(world: World, path: string, cluster: Cluster, given: Endpoints): void {
  const present = ipEndpointsOf(cluster);
  const { authorizedNetworksConfig: networks, privateEndpointSubnetwork: subnetwork } = given.ipEndpointsConfig ?? {};
  if (subnetwork && subnetworkPath(path, subnetwork) !== present.privateEndpointSubnetwork) {
    throw refused("private_endpoint_subnetwork cannot be changed after the cluster has been created.");
  }
  if (networks) checkAuthorized(networks);
  const ip = { ...present, ...given.ipEndpointsConfig, privateEndpointSubnetwork: present.privateEndpointSubnetwork };
  // Turned on again, the IP endpoints start as they do on a new cluster.
  if (!present.enabled) ip.enablePublicEndpoint = given.ipEndpointsConfig?.enablePublicEndpoint ?? true;
  const isPublic = Boolean(ip.enabled && ip.enablePublicEndpoint);
  const { cidrBlocks: _, enabled: __, ...flags } = present.authorizedNetworksConfig ?? {};
  const authorized = networks
    ? { gcpPublicCidrsAccessEnabled: isPublic, ...(networks.enabled && flags), ...networks }
    : (present.authorizedNetworksConfig ?? { gcpPublicCidrsAccessEnabled: isPublic });
  const drawn = addressesOf(world, path, cluster, ip.privateEndpointSubnetwork);
  const addresses = {
    privateEndpoint: ip.enabled ? (ip.privateEndpoint ?? drawn.privateEndpoint) : undefined,
    publicEndpoint: isPublic ? (ip.publicEndpoint ?? drawn.publicEndpoint) : undefined,
  };
  const dnsEndpointConfig = {
    allowExternalTraffic: false,
    enableK8sCertsViaDns: false,
    enableK8sTokensViaDns: false,
    endpoint: `gke-${cluster.id?.slice(0, 36)}-${numberOf(projectIn(path))}.${locationIn(path)}.gke.goog`,
    ...cluster.controlPlaneEndpointsConfig?.dnsEndpointConfig,
    ...given.dnsEndpointConfig,
  };
  cluster.controlPlaneEndpointsConfig = {
    dnsEndpointConfig,
    ipEndpointsConfig: {
      ...ip,
      ...addresses,
      enablePublicEndpoint: isPublic,
      globalAccess: ip.globalAccess || undefined,
      authorizedNetworksConfig: authorized,
    },
  };
  cluster.masterAuthorizedNetworksConfig = authorized;
  cluster.privateClusterConfig = {
    ...cluster.privateClusterConfig,
    ...addresses,
    enablePrivateEndpoint: !isPublic || undefined,
    masterGlobalAccessConfig: ip.globalAccess ? { enabled: true } : undefined,
    privateEndpointSubnetwork: ip.privateEndpointSubnetwork,
  };
  cluster.endpoint = addresses.publicEndpoint ?? addresses.privateEndpoint ?? dnsEndpointConfig.endpoint;
}

export function setPrivateNodes(cluster: Cluster, enabled: boolean): void {
  cluster.networkConfig = { ...cluster.networkConfig, defaultEnablePrivateNodes: enabled };
  cluster.privateClusterConfig = { ...cluster.privateClusterConfig, enablePrivateNodes: enabled || undefined };
}

/** Gives a new cluster its endpoints, from the new fields of the request or the deprecated ones. */
export function openEndpoints(world: World, path: string, cluster: Cluster, request: Cluster): void {
  const { dnsEndpointConfig, ipEndpointsConfig: given = {} } = request.controlPlaneEndpointsConfig ?? {};
  const deprecated = fromDeprecated(request);
  const twice = Object.keys(deprecated).find((field) => field in given);
  if (twice) throw refused(`It is invalid to specify both ipEndpointsConfig.${twice} and its deprecated form.`);
  const { privateEndpointSubnetwork: named, ...ip } = { ...deprecated, ...given };
  const subnetwork = named && subnetworkPath(path, named);
  if (subnetwork && !world.get(subnetwork)) throw refused(`The subnetwork "${subnetwork}" does not exist.`);
  const block = request.privateClusterConfig?.masterIpv4CidrBlock ?? request.masterIpv4CidrBlock;
  if (block && parseRange(block, "master_ipv4_cidr_block").prefix !== 28) {
    throw refused(`The master_ipv4_cidr_block "${block}" must be a /28.`);
  }
  cluster.masterAuthorizedNetworksConfig = undefined;
  cluster.controlPlaneEndpointsConfig = undefined;
  cluster.privateClusterConfig = { masterIpv4CidrBlock: block, privateEndpointSubnetwork: subnetwork };
  setEndpoints(world, path, cluster, { dnsEndpointConfig, ipEndpointsConfig: ip });

  // Discovery forbids both, but the incumbent sends both with one value.
  const old = request.privateClusterConfig?.enablePrivateNodes ?? request.privateCluster;
  const privateNodes = request.networkConfig?.defaultEnablePrivateNodes ?? old;
  if (old && !privateNodes) throw refused("enable_private_nodes contradicts default_enable_private_nodes.");
  if (privateNodes !== undefined) setPrivateNodes(cluster, privateNodes);
}

function narrows(from: IpEndpoints["authorizedNetworksConfig"], to: IpEndpoints["authorizedNetworksConfig"]): boolean {
  if (!to?.enabled) return false;
  const rangesOf = (networks: typeof from) =>
    (networks?.enabled ? (networks.cidrBlocks ?? []) : [{ cidrBlock: "0.0.0.0/0" }]).map(({ cidrBlock }) =>
      parseRange(cidrBlock),
    );
  const allowed = rangesOf(to);
  const toEveryone = allowed.some(({ prefix }) => prefix === 0);
  return (
    rangesOf(from).some((range) => !allowed.some((other) => contains(other, range))) ||
    Boolean(!toEveryone && from?.gcpPublicCidrsAccessEnabled && !to.gcpPublicCidrsAccessEnabled) ||
    Boolean(!toEveryone && !from?.privateEndpointEnforcementEnabled && to.privateEndpointEnforcementEnabled)
  );
}

/** Whether some client that could reach the control plane no longer can. */
export function cutsOffClients(before: Cluster, after: Cluster): boolean {
  const waysIn = (cluster: Cluster) => {
    const ip = ipEndpointsOf(cluster);
    const dns = cluster.controlPlaneEndpointsConfig?.dnsEndpointConfig ?? {};
    const byName = [true, dns.enableK8sTokensViaDns, dns.enableK8sCertsViaDns];
    return [
      ...[true, ip.enablePublicEndpoint, ip.globalAccess].map((open) => ip.enabled && open),
      ...byName.map((open) => dns.allowExternalTraffic && open),
    ];
  };
  const left = waysIn(after);
  const [from, to] = [ipEndpointsOf(before), ipEndpointsOf(after)];
  return (
    waysIn(before).some((open, index) => open && !left[index]) ||
    Boolean(from.enabled && narrows(from.authorizedNetworksConfig, to.authorizedNetworksConfig))
  );
}
