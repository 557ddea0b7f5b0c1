// Who can reach the control plane. Three arguments share one object of the API, and older clusters show other fields.

import {
  block,
  blocks,
  bool,
  countingZero,
  optional,
  output,
  part,
  required,
  type Scalar,
  text,
} from "../../core/declare/index.ts";
import { ipRange } from "../../google/kinds/ip.ts";
import type { Cluster, container } from "../../google/types.ts";
import { toggle } from "../node-config/kinds.ts";
import { subnetworkOfCluster } from "./network.ts";
import { FIELDS_RESET, flag, KEPT, OFF_UNLESS_SET, STANDS, standing } from "./unset.ts";

type IpEndpoints = container.Schema$IPEndpointsConfig;
type Networks = container.Schema$MasterAuthorizedNetworksConfig;
type Private = container.Schema$PrivateClusterConfig;

function writeIpEndpoints(body: Cluster, settings: IpEndpoints): void {
  const { ipEndpointsConfig, ...rest } = body.controlPlaneEndpointsConfig ?? {};
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  const all = { enabled: true, ...ipEndpointsConfig, ...Object.fromEntries(given) };
  body.controlPlaneEndpointsConfig = { ...rest, ipEndpointsConfig: all };
}

function readNetworks({ controlPlaneEndpointsConfig, masterAuthorizedNetworksConfig }: Cluster): Networks | null {
  const ip = controlPlaneEndpointsConfig?.ipEndpointsConfig;
  const networks = ip ? ip.authorizedNetworksConfig : masterAuthorizedNetworksConfig;
  return networks?.enabled ? networks : null;
}

function readPrivate({ controlPlaneEndpointsConfig, privateClusterConfig: old, networkConfig }: Cluster): Private {
  const ip = controlPlaneEndpointsConfig?.ipEndpointsConfig;
  return {
    masterGlobalAccessConfig: {},
    ...old,
    enablePrivateNodes: networkConfig?.defaultEnablePrivateNodes ?? old?.enablePrivateNodes,
    ...(ip && {
      enablePrivateEndpoint: !ip.enablePublicEndpoint,
      privateEndpoint: ip.privateEndpoint,
      publicEndpoint: ip.publicEndpoint,
      privateEndpointSubnetwork: ip.privateEndpointSubnetwork,
      masterGlobalAccessConfig: { enabled: ip.globalAccess },
    }),
  };
}

function writePrivate(body: Cluster, settings: Private): void {
  const { enablePrivateNodes, masterIpv4CidrBlock } = settings;
  writeIpEndpoints(body, {
    enablePublicEndpoint: !settings.enablePrivateEndpoint,
    privateEndpointSubnetwork: settings.privateEndpointSubnetwork,
    globalAccess: settings.masterGlobalAccessConfig?.enabled,
  });
  body.networkConfig = { ...body.networkConfig, defaultEnablePrivateNodes: enablePrivateNodes ?? false };
  // The range has no newer place, and GKE takes it only beside the older name for private nodes.
  if (masterIpv4CidrBlock)
    body.privateClusterConfig = { masterIpv4CidrBlock, ...(enablePrivateNodes && { enablePrivateNodes }) };
}

/** Here GKE allocates nothing, so a bare prefix length is no range. */
const fixedRange = (expected: string, fits: (range: string) => boolean): Scalar<string> => ({
  ...ipRange,
  spelling: "Parsed ranges are compared.",
  selector: undefined,
  expects: (range) => (range.startsWith("/") || ipRange.expects?.(range) || !fits(range) ? expected : undefined),
});

/** A generated config repeats it, so it can be set. A new cluster gets a name of its own all the same. */
const pickedByGke = { ...text, selector: { is: () => true, matches: () => false, hidden: true } };

const authorizedNetworks = block({
  cidr_blocks: optional(
    blocks(
      {
        cidr_block: required(
          fixedRange("a range such as 10.0.0.0/24", () => true),
          "The range.",
        ),
        display_name: optional(text, "What to call it."),
      },
      { type: "set", key: ["cidr_block", "display_name"] },
    ),
    "The ranges that are let in. One that someone else adds is removed, since it grants access.",
  ),
  gcp_public_cidrs_access_enabled: optional(
    countingZero(bool),
    "Let in every public IP of Google Cloud too.",
    standing("To change it, give it the other value."),
  ),
  private_endpoint_enforcement_enabled: optional(
    countingZero(bool),
    "Apply the list to the private endpoint too.",
    standing("To change it, give it the other value."),
  ),
});

export const accessFields = part<Cluster>()({
  // First, since the other two add to its object and depend on whether IP access is on.
  control_plane_endpoints_config: optional(
    block({
      dns_endpoint_config: optional(
        block({
          endpoint: optional(pickedByGke, "Its name, which GKE picks.", { api: { read: "endpoint" }, ...KEPT }),
          allow_external_traffic: optional(bool, "Let users connect to it.", OFF_UNLESS_SET),
          enable_k8s_tokens_via_dns: flag("Accept the tokens of Kubernetes service accounts there."),
          enable_k8s_certs_via_dns: flag("Accept client certificates there."),
        }),
        "The endpoint that has a DNS name, and that IAM guards.",
        FIELDS_RESET,
      ),
      ip_endpoints_config: optional(
        { ...block({ enabled: optional(bool, "Whether they are on.", OFF_UNLESS_SET) }), presenceCounts: true },
        "The endpoints that have an IP address.",
        standing("To switch the IP endpoints on or off, set enabled."),
      ),
    }),
    "The ways to reach the Kubernetes API. Removing the whole block closes none.",
    standing("To open or close an endpoint, keep the block and say so in it."),
  ),
  master_authorized_networks_config: optional(
    { ...authorizedNetworks, presenceCounts: true },
    "Limits who can reach the IP endpoints. An empty block lets no range in.",
    {
      api: {
        read: readNetworks,
        write: (body: Cluster, networks: Networks) =>
          writeIpEndpoints(body, { authorizedNetworksConfig: { ...networks, enabled: true } }),
      },
      ...standing(
        "Its ranges are still let in, and others are not. An empty block lets no range in, and 0.0.0.0/0 lets in all. " +
          "To switch the list off, run `gcloud container clusters update` with --no-enable-master-authorized-networks.",
      ),
    },
  ),
  private_cluster_config: optional(
    block({
      enable_private_nodes: flag("New nodes get no external IP, unless their pool says otherwise."),
      enable_private_endpoint: flag("Close the public endpoint."),
      master_global_access_config: optional(
        toggle,
        "Lets other regions reach the private endpoint.",
        standing("To switch it off, set enabled = false."),
      ),
      master_ipv4_cidr_block: optional(
        fixedRange("a /28 range, such as 172.16.0.0/28", (range) => range.endsWith("/28")),
        "The control plane's range.",
        KEPT,
      ),
      private_endpoint_subnetwork: optional(subnetworkOfCluster, "The subnetwork of the private endpoint.", STANDS),
      peering_name: output(text, "The peering with the control plane's network, if there is one."),
      private_endpoint: output(text, "The internal IP of the Kubernetes API."),
      public_endpoint: output(text, "Its external IP."),
    }),
    "Private nodes and endpoints. Removing the whole block opens nothing.",
    {
      api: { read: readPrivate, write: writePrivate },
      ...standing("To open the cluster, keep the block and set its flags to false."),
    },
  ),
}).fields;
