import { nameOf, type World } from "../world.ts";
import { autoRange, regions } from "./locations.ts";
import { linkTo, projectOf } from "./paths.ts";
import { blockOf, firstIp, parseRange } from "./ranges.ts";
import type { Network, Subnetwork } from "./shapes.ts";
import { identity, save } from "./store.ts";

export function withSubnetworkDefaults(subnetwork: Subnetwork): Subnetwork {
  return {
    privateIpGoogleAccess: false,
    privateIpv6GoogleAccess: "DISABLE_GOOGLE_ACCESS",
    purpose: "PRIVATE",
    stackType: "IPV4_ONLY",
    ...subnetwork,
    gatewayAddress: subnetwork.ipCidrRange && firstIp(blockOf(parseRange(subnetwork.ipCidrRange), 32, 1)),
  };
}

/** Fills in a new network, and makes a subnetwork in every region if it is in auto mode. */
export function completeNetwork(world: World, path: string, network: Network): Network {
  const subnetworks = (network.autoCreateSubnetworks ? regions : []).map((region) => {
    const subnetwork = `projects/${projectOf(path)}/regions/${region}/subnetworks/${nameOf(path)}`;
    const fields = withSubnetworkDefaults({ network: linkTo(path), ipCidrRange: autoRange(region) });
    save(world, subnetwork, { ...identity(world, subnetwork, "subnetwork"), ...fields });
    return linkTo(subnetwork);
  });
  return {
    networkFirewallPolicyEnforcementOrder: "AFTER_CLASSIC_FIREWALL",
    ...network,
    routingConfig: { routingMode: "REGIONAL", bgpBestPathSelectionMode: "LEGACY", ...network.routingConfig },
    subnetworks,
  };
}
