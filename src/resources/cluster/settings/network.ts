import {
  advising,
  asText,
  type Difference,
  hasUnknown,
  ignore,
  isEmpty,
  isUnknown,
  type Maybe,
  replace,
  when,
} from "../../../core/declare/index.ts";
import { clusterCall } from "../../../google/cluster-calls.ts";
import type { container } from "../../../google/types.ts";
import type { networkFields } from "../../../parts/cluster/network.ts";
import { isAutopilot } from "../../../parts/cluster/unset.ts";
import type { ClusterChanges } from "../fields.ts";
import { CONTROL_PLANE, rollsInWindow } from "./impact.ts";
import { setting } from "./paths.ts";
import { type Api, changing, edited, RANKS, refusing, updating, whenOff, whenSetTo } from "./updating.ts";

const wanted = ({ request }: Api) => request.networkConfig ?? {};

const setNetworkPolicy = changing(
  "setNetworkPolicy",
  rollsInWindow(),
  ({ address, later }, effects) => [
    clusterCall(address, "setNetworkPolicy", {
      body: later(({ request }) => ({ networkPolicy: { enabled: false, ...request.networkPolicy } })),
      ...effects,
    }),
  ],
  { follows: [setting("network_policy", "provider")] },
);

function dnsOf(api: Api): container.Schema$DNSConfig {
  const dns = edited((one) => one.networkConfig?.dnsConfig)(api);
  const leavesCloudDns =
    api.live.networkConfig?.dnsConfig?.clusterDns === "CLOUD_DNS" && dns.clusterDns !== "CLOUD_DNS";
  return leavesCloudDns ? { clusterDns: dns.clusterDns } : dns;
}

const setDns = updating("desiredDnsConfig", CONTROL_PLANE, dnsOf, {
  follows: [setting("dns_config", "cluster_dns_scope"), setting("dns_config", "cluster_dns_domain")],
  breaks: "A node takes up the new DNS only when it is next re-created. Until then its pods may fail to resolve names.",
});

type DnsChange = Difference<string, { cluster_dns_scope: Maybe<string> }>;

const isDecided = ({ to }: Difference) => !hasUnknown(to);
const onAutopilot = ({ after }: Difference) => isAutopilot(after);

/** Modules write this default out. On a Standard cluster it is also how they leave Cloud DNS. */
const leftToGke = when(
  "it leaves the choice to GKE, and a Standard cluster does not have `CLOUD_DNS`",
  (change: Difference) =>
    ["PROVIDER_UNSPECIFIED", "PLATFORM_DEFAULT"].some((usual) => usual === String(change.to).toUpperCase()) &&
    (change.from !== "CLOUD_DNS" || onAutopilot(change)),
  ignore,
);

const dnsChanges = [
  when("the cluster is Autopilot", onAutopilot, advising(ignore, "Autopilot decides on its DNS itself.")),
  refusing(
    "the scope is `VPC_SCOPE`",
    (change: DnsChange) => isDecided(change) && change.before.owner.cluster_dns_scope === "VPC_SCOPE",
    "GKE cannot change the DNS of a cluster that has VPC_SCOPE. Only a new cluster can have another.",
  ),
];

export const networkChanges: ClusterChanges<keyof typeof networkFields> = {
  network: replace,
  subnetwork: replace,
  datapath_provider: advising(replace, "GKE chooses a cluster's dataplane only when it creates the cluster."),
  dataplane_optimization_mode: replace,
  network_policy: {
    fields: {
      enabled: setNetworkPolicy,
      provider: [
        when(
          "enforcement is off",
          ({ after }: Difference<string, { enabled: Maybe<boolean> }>) => !after.owner.enabled,
          ignore,
        ),
        ...setNetworkPolicy,
      ],
    },
  },
  enable_intranode_visibility: updating("desiredIntraNodeVisibilityConfig", rollsInWindow(), (api) => ({
    enabled: wanted(api).enableIntraNodeVisibility ?? false,
  })),
  enable_l4_ilb_subsetting: [
    refusing(
      "it is switched off",
      ({ from, to }: Difference) => from === true && !isUnknown(to) && !to,
      "The cluster has subsetting, which GKE may switch on unasked and cannot switch off. Set it to true, or leave it out.",
    ),
    ...updating("desiredL4ilbSubsettingConfig", CONTROL_PLANE, () => ({ enabled: true })),
  ],
  disable_l4_lb_firewall_reconciliation: updating(
    "desiredDisableL4LbFirewallReconciliation",
    CONTROL_PLANE,
    (api) => wanted(api).disableL4LbFirewallReconciliation ?? false,
  ),
  enable_multi_networking: updating(
    "desiredEnableMultiNetworking",
    CONTROL_PLANE,
    (api) => wanted(api).enableMultiNetworking ?? false,
    {
      rank: (want) => (want.enable_multi_networking ? RANKS.usual : RANKS.afterPools),
      withdraws: whenOff("Pods lose their additional interfaces."),
    },
  ),
  enable_fqdn_network_policy: updating(
    "desiredEnableFqdnNetworkPolicy",
    CONTROL_PLANE,
    (api) => wanted(api).enableFqdnNetworkPolicy ?? false,
    {
      withdraws: whenOff("Traffic that only a policy by host name allows is dropped."),
    },
  ),
  enable_cilium_clusterwide_network_policy: updating(
    "desiredEnableCiliumClusterwideNetworkPolicy",
    CONTROL_PLANE,
    (api) => wanted(api).enableCiliumClusterwideNetworkPolicy ?? false,
    { withdraws: whenOff("Traffic that only a cluster-wide policy allows is dropped.") },
  ),
  private_ipv6_google_access: updating(
    "desiredPrivateIpv6GoogleAccess",
    rollsInWindow(),
    (api) => wanted(api).privateIpv6GoogleAccess ?? "PRIVATE_IPV6_GOOGLE_ACCESS_DISABLED",
  ),
  in_transit_encryption_config: updating("desiredInTransitEncryptionConfig", rollsInWindow(), (api) => {
    const mode = asText(wanted(api).inTransitEncryptionConfig);
    return mode === "" || mode.endsWith("UNSPECIFIED") ? "IN_TRANSIT_ENCRYPTION_DISABLED" : mode;
  }),
  default_snat_status: updating(
    "desiredDefaultSnatStatus",
    CONTROL_PLANE,
    edited((one) => one.networkConfig?.defaultSnatStatus),
    {
      breaks:
        "Traffic that leaves the cluster gets another source address, which may break connections and firewall rules.",
    },
  ),
  service_external_ips_config: updating(
    "desiredServiceExternalIpsConfig",
    CONTROL_PLANE,
    edited((one) => one.networkConfig?.serviceExternalIpsConfig),
    {
      withdraws: whenOff("Services can no longer be given external IPs."),
    },
  ),
  network_performance_config: updating(
    "desiredNetworkPerformanceConfig",
    rollsInWindow("the nodes of each pool that sets no tier"),
    (api) => ({
      totalEgressBandwidthTier: wanted(api).networkPerformanceConfig?.totalEgressBandwidthTier ?? "TIER_UNSPECIFIED",
    }),
  ),
  dns_config: {
    fields: {
      cluster_dns: [leftToGke, ...dnsChanges, ...setDns],
      cluster_dns_domain: [...dnsChanges, ...setDns],
      cluster_dns_scope: [
        ...dnsChanges,
        refusing(
          "it had a value",
          (change: Difference) => isDecided(change) && !isEmpty(change.from) && change.from !== "DNS_SCOPE_UNSPECIFIED",
          "GKE cannot change the scope once it is set. Only a new cluster can have another.",
        ),
        ...setDns,
      ],
      additive_vpc_scope_dns_domain: [
        refusing(
          "the cluster is Autopilot",
          (change: Difference) => isDecided(change) && onAutopilot(change),
          "An Autopilot cluster takes this domain only when it is created.",
        ),
        ...setDns,
      ],
    },
  },
  gateway_api_config: {
    fields: {
      channel: updating(
        "desiredGatewayApiConfig",
        CONTROL_PLANE,
        edited((one) => one.networkConfig?.gatewayApiConfig),
        {
          withdraws: whenSetTo("CHANNEL_DISABLED", "GKE stops serving the cluster's Gateways."),
        },
      ),
    },
  },
};
