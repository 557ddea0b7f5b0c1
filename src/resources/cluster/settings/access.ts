import { BlockList, isIP } from "node:net";
import {
  advising,
  asText,
  blocksOf,
  type Difference,
  fieldsOf,
  hasUnknown,
  ignore,
  isUnknown,
  method,
  replace,
  when,
} from "../../../core/declare/index.ts";
import { placeOf } from "../../../google/place.ts";
import type { container } from "../../../google/types.ts";
import { isAutopilot } from "../../../parts/cluster/unset.ts";
import { type ClusterChanges, type ClusterState, type ClusterWork, clusterField } from "../fields.ts";
import { CONTROL_PLANE, effectsOf, isZonal, rollsAtOnce } from "./impact.ts";
import { setting } from "./paths.ts";
import { type Api, edited, RANKS, updateCall, updating } from "./updating.ts";

function accessOf(
  cluster: Pick<ClusterState, `${"control_plane_endpoints" | "private_cluster" | "master_authorized_networks"}_config`>,
) {
  const endpoints = fieldsOf(cluster.control_plane_endpoints_config);
  const privacy = fieldsOf(cluster.private_cluster_config);
  return {
    dns: fieldsOf(endpoints.dns_endpoint_config),
    // A cluster that shows no such block has its IP endpoints.
    byIp: endpoints.ip_endpoints_config ? fieldsOf(endpoints.ip_endpoints_config).enabled : true,
    isPrivate: privacy.enable_private_endpoint,
    isGlobal: fieldsOf(privacy.master_global_access_config).enabled,
    networks: cluster.master_authorized_networks_config,
  };
}

function contains(outer: string, inner: string): boolean {
  const parse = (range: string) => {
    const [address = "", length] = range.split("/");
    const family = isIP(address) === 6 ? ("ipv6" as const) : ("ipv4" as const);
    return { address, family, length: Number(length ?? (family === "ipv6" ? 128 : 32)) };
  };
  const [wide, narrow] = [parse(outer), parse(inner)];
  if (!isIP(wide.address) || !isIP(narrow.address) || wide.family !== narrow.family) return false;
  const list = new BlockList();
  list.addSubnet(wide.address, wide.length, wide.family);
  return wide.length <= narrow.length && list.check(narrow.address, narrow.family);
}

const rangesOf = (networks: ClusterState["master_authorized_networks_config"]) =>
  blocksOf(fieldsOf(networks).cidr_blocks).map(({ cidr_block: range }) => asText(range));

const goesOff = (from: unknown, to: unknown) => from === true && (!to || hasUnknown(to, "config"));
const goesOn = (from: unknown, to: unknown) => from !== true && (to === true || hasUnknown(to, "config"));

/** Who can reach the Kubernetes API now, and no longer can afterwards. */
function cutOff(have: ClusterState, want: ClusterState): string[] {
  const [had, gets] = [accessOf(have), accessOf(want)];
  const [listed, lists] = [fieldsOf(had.networks), fieldsOf(gets.networks)];
  const staying = rangesOf(gets.networks);
  const dropped = rangesOf(had.networks).filter((range) => !staying.some((other) => contains(other, range)));
  const named = staying.filter(Boolean).join(", ");
  const groups: [applies: unknown, who: string][] = [
    [goesOff(had.dns.allow_external_traffic, gets.dns.allow_external_traffic), "those of the DNS endpoint"],
    [
      goesOff(had.dns.enable_k8s_tokens_via_dns, gets.dns.enable_k8s_tokens_via_dns),
      "those with a Kubernetes token at the DNS endpoint",
    ],
    [
      goesOff(had.dns.enable_k8s_certs_via_dns, gets.dns.enable_k8s_certs_via_dns),
      "those with a certificate at the DNS endpoint",
    ],
  ];
  const byIp: typeof groups = [
    [goesOff(had.byIp, gets.byIp), "all that connect by IP address"],
    [goesOn(had.isPrivate, gets.isPrivate), "those of the public endpoint"],
    [goesOff(had.isGlobal, gets.isGlobal), "those in other regions, at the private endpoint"],
    [!had.networks && gets.networks, `all outside the authorized networks${named && ` (${named})`}`],
    [dropped.length > 0, `those in ${dropped.join(", ")}`],
    [
      goesOff(listed.gcp_public_cidrs_access_enabled, lists.gcp_public_cidrs_access_enabled),
      "those on Google Cloud's public IPs",
    ],
    [
      goesOn(listed.private_endpoint_enforcement_enabled, lists.private_endpoint_enforcement_enabled),
      "unlisted ones at the private endpoint",
    ],
  ];
  return [...groups, ...(had.byIp === true ? byIp : [])].flatMap(([applies, who]) => (applies ? [who] : []));
}

function endpointsOf(api: Api, { want }: ClusterWork): container.Schema$ControlPlaneEndpointsConfig {
  const { dnsEndpointConfig: dns, ipEndpointsConfig: ip } = edited((one) => one.controlPlaneEndpointsConfig)(api);
  const dnsEndpointConfig = dns && { ...dns, endpoint: undefined };
  const { byIp, isPrivate } = accessOf(want);
  if (!byIp) return { dnsEndpointConfig, ipEndpointsConfig: { enabled: false } };
  const addresses = { privateEndpoint: undefined, publicEndpoint: undefined };
  return {
    dnsEndpointConfig,
    ipEndpointsConfig: { ...ip, ...addresses, enabled: true, enablePublicEndpoint: !isPrivate },
  };
}

const ADDRESSES = [
  clusterField("endpoint"),
  setting("private_cluster_config", "public_endpoint"),
  setting("private_cluster_config", "private_endpoint"),
];
const FOLLOW_IP_ACCESS = [
  setting("private_cluster_config", "enable_private_endpoint"),
  setting("private_cluster_config", "master_global_access_config", "enabled"),
];
const GOOGLES_IPS = setting("master_authorized_networks_config", "gcp_public_cidrs_access_enabled");

const NO_WAY_IN = "No endpoint is left for any client: the IP endpoints are off, and the DNS endpoint is closed.";

const setEndpoints = method("update(desiredControlPlaneEndpointsConfig)", "interrupt", (work: ClusterWork) => {
  const { have, want, after, declares } = work;
  const [had, gets] = [accessOf(have), accessOf(want)];
  const clients = cutOff(have, want);
  const switchesIp = had.byIp !== gets.byIp;
  const moves = switchesIp || Boolean(had.isPrivate) !== Boolean(gets.isPrivate) || isUnknown(gets.isPrivate);
  // Nothing shows that an endpoint comes or goes without a restart. A list is only a firewall's.
  const { notes = [] } = moves ? effectsOf(CONTROL_PLANE, work) : {};
  const lost = `Clients of the Kubernetes API are cut off: ${clients.join("; ")}. This run is among them, if it uses that API from there.`;
  const consequences = [
    ...(clients.length > 0 ? [lost] : []),
    ...(clients.length > 0 && gets.byIp === false && !gets.dns.allow_external_traffic ? [NO_WAY_IN] : []),
  ];
  const followers = [GOOGLES_IPS, ...(switchesIp && !gets.byIp ? FOLLOW_IP_ACCESS : [])].filter(
    (one) => !declares(one),
  );
  return [
    updateCall(work, "desiredControlPlaneEndpointsConfig", (api) => endpointsOf(api, work), {
      level: clients.length > 0 || (moves && isZonal(after)) ? "interrupt" : "live",
      notes: [...notes, ...consequences],
      rank: RANKS.late,
      unknownAfter: moves ? [...ADDRESSES, ...followers] : [],
    }),
  ];
});

const lacksIpAccess = ({ after }: Difference) => accessOf(placeOf(after) as ClusterState).byIp === false;
const whileByIp = [when("IP access is off, so that it has no meaning", lacksIpAccess, ignore), setEndpoints];

const privateNodes = (impact: typeof CONTROL_PLANE) =>
  updating(
    "desiredDefaultEnablePrivateNodes",
    impact,
    ({ request }) => request.networkConfig?.defaultEnablePrivateNodes ?? false,
  );

export const accessChanges: ClusterChanges<
  "control_plane_endpoints_config" | "master_authorized_networks_config" | "private_cluster_config"
> = {
  control_plane_endpoints_config: {
    fields: {
      dns_endpoint_config: {
        fields: {
          endpoint: advising(ignore, "GKE picks this name, so no other can be set."),
          allow_external_traffic: setEndpoints,
          enable_k8s_tokens_via_dns: setEndpoints,
          enable_k8s_certs_via_dns: setEndpoints,
        },
      },
      ip_endpoints_config: setEndpoints,
    },
  },
  master_authorized_networks_config: [
    when(
      "IP access is off",
      lacksIpAccess,
      advising(ignore, "The IP endpoints are off, so there is nothing to limit."),
    ),
    setEndpoints,
  ],
  private_cluster_config: {
    fields: {
      enable_private_nodes: [
        ...privateNodes(rollsAtOnce("the nodes of workloads that choose no network")).map((one) =>
          when("the cluster is Autopilot", ({ after }: Difference) => isAutopilot(after), one),
        ),
        ...privateNodes(CONTROL_PLANE).map((one) =>
          advising(
            one,
            "enable_private_nodes is a default for pools made later. The nodes that exist stay as they are.",
          ),
        ),
      ],
      enable_private_endpoint: whileByIp,
      master_global_access_config: { fields: { enabled: whileByIp } },
      master_ipv4_cidr_block: replace,
      private_endpoint_subnetwork: replace,
    },
  },
};
