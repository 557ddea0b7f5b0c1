import {
  adapted,
  block,
  bool,
  implying,
  oneOf,
  optional,
  orNewer,
  part,
  required,
  resetTo,
  type Scalar,
  type Site,
  text,
} from "../../core/declare/index.ts";
import { type LinkKind, link } from "../../google/kinds/link.ts";
import { lastSegment } from "../../google/place.ts";
import type { Cluster, container } from "../../google/types.ts";
import { choice, toggle } from "../node-config/kinds.ts";
import {
  BY_FIELD,
  CLEARED,
  chosen,
  heldAt,
  isAutopilot,
  KEPT,
  KEPT_ENUM,
  OFF_WHEN_REMOVED,
  STANDS,
  standing,
  standingForGood,
  unlessUnspecified,
} from "./unset.ts";

/** hashicorp/google compares a bare name by name alone, so a config may name a shared VPC's network that way. */
const byNameToo = (kind: LinkKind): Scalar<string> => ({
  ...kind,
  spelling: "A path or a link. A bare name is satisfied by the one of that name which the cluster has, in any project.",
  selector: {
    is: (value) => !value.includes("/"),
    meaning: kind.expand,
    matches: (name, live) => lastSegment(live) === name,
  },
});

export const subnetworkOfCluster = byNameToo(link("subnetworks", { within: ["regions"], stored: "path" }));

const prefixed = (prefix: string, ...names: string[]) => oneOf(...names.map((name) => `${prefix}_${name}`));

const dns = block({
  cluster_dns: optional(
    orNewer(oneOf("PROVIDER_UNSPECIFIED", "PLATFORM_DEFAULT", "CLOUD_DNS", "KUBE_DNS")),
    "What answers the pods' queries.",
    STANDS,
  ),
  cluster_dns_scope: optional(
    orNewer(oneOf("DNS_SCOPE_UNSPECIFIED", "CLUSTER_SCOPE", "VPC_SCOPE")),
    "Who can resolve the records in Cloud DNS.",
    { ...STANDS, tidy: unlessUnspecified },
  ),
  cluster_dns_domain: optional(text, "The suffix of the cluster's records.", STANDS),
  additive_vpc_scope_dns_domain: optional(text, "A second suffix, which the whole network can resolve.", {
    unset: resetTo((site: Site, prior: unknown) => (isAutopilot(site) ? heldAt<string>(site, prior) : null), {
      computed: false,
    }),
  }),
});

export const networkFields = part<Cluster>()({
  network: optional(byNameToo(link("networks", { within: ["global"], stored: "path" })), "The VPC network.", {
    api: { read: ({ networkConfig, network }: Cluster) => networkConfig?.network ?? network, write: "network" },
    ...standingForGood("default"),
  }),
  subnetwork: optional(subnetworkOfCluster, "The nodes' subnetwork.", {
    api: {
      read: ({ networkConfig, subnetwork }: Cluster) => networkConfig?.subnetwork ?? subnetwork,
      write: "subnetwork",
    },
    ...KEPT,
  }),
  datapath_provider: optional(
    implying(
      orNewer(oneOf("DATAPATH_PROVIDER_UNSPECIFIED", "LEGACY_DATAPATH", "ADVANCED_DATAPATH")),
      "LEGACY_DATAPATH",
    ),
    "`ADVANCED_DATAPATH` is Dataplane V2.",
    { api: "networkConfig.datapathProvider", ...KEPT_ENUM },
  ),
  dataplane_optimization_mode: optional(
    implying(orNewer(oneOf("DISABLED", "SCALE_OPTIMIZED")), "DISABLED"),
    "Trades features of Dataplane V2 for size.",
    { api: "networkConfig.dataplaneV2Config.scalabilityMode", ...STANDS, tidy: unlessUnspecified },
  ),
  network_policy: optional(
    block({
      enabled: required(bool, "Whether it is on.", OFF_WHEN_REMOVED),
      provider: optional(choice("PROVIDER_UNSPECIFIED", "CALICO"), "What enforces them.", {
        ...STANDS,
        tidy: unlessUnspecified,
      }),
    }),
    "Enforces network policies on the nodes. It needs the add-on `network_policy_config`.",
    {
      api: {
        read: ({ networkPolicy }: Cluster): container.Schema$NetworkPolicy =>
          networkPolicy ?? { provider: "PROVIDER_UNSPECIFIED" },
        write(body: Cluster, policy: container.Schema$NetworkPolicy) {
          body.networkPolicy = policy.enabled ? policy : {};
        },
      },
      ...BY_FIELD,
    },
  ),
  enable_intranode_visibility: optional(bool, "Send traffic between the pods of one node through the VPC.", {
    api: "networkConfig.enableIntraNodeVisibility",
    ...KEPT,
  }),
  enable_l4_ilb_subsetting: optional(bool, "Internal load balancers use only some nodes. GKE may switch it on.", {
    api: "networkConfig.enableL4ilbSubsetting",
    ...KEPT,
  }),
  disable_l4_lb_firewall_reconciliation: optional(bool, "GKE makes no firewall rules for load balancers.", {
    api: "networkConfig.disableL4LbFirewallReconciliation",
    ...OFF_WHEN_REMOVED,
  }),
  enable_multi_networking: optional(bool, "Pods may have several interfaces.", {
    api: "networkConfig.enableMultiNetworking",
    ...OFF_WHEN_REMOVED,
  }),
  enable_fqdn_network_policy: optional(bool, "Network policies may name hosts.", {
    api: "networkConfig.enableFqdnNetworkPolicy",
    ...OFF_WHEN_REMOVED,
  }),
  enable_cilium_clusterwide_network_policy: optional(bool, "Network policies may span namespaces.", {
    api: "networkConfig.enableCiliumClusterwideNetworkPolicy",
    ...OFF_WHEN_REMOVED,
  }),
  private_ipv6_google_access: optional(
    orNewer(prefixed("PRIVATE_IPV6_GOOGLE_ACCESS", "UNSPECIFIED", "DISABLED", "TO_GOOGLE", "BIDIRECTIONAL")),
    "IPv6 traffic with Google's services.",
    { api: "networkConfig.privateIpv6GoogleAccess", ...KEPT_ENUM },
  ),
  in_transit_encryption_config: optional(
    implying(
      orNewer(prefixed("IN_TRANSIT_ENCRYPTION", "CONFIG_UNSPECIFIED", "DISABLED", "INTER_NODE_TRANSPARENT")),
      "IN_TRANSIT_ENCRYPTION_DISABLED",
    ),
    "Encrypts the traffic between nodes.",
    { api: "networkConfig.inTransitEncryptionConfig", ...CLEARED },
  ),
  default_snat_status: optional(
    block({ disabled: required(bool, "Whether it is off.", { unset: resetTo(false) }) }),
    "Hides the pods' IPs behind their node's, for traffic that leaves the cluster.",
    { api: "networkConfig.defaultSnatStatus", ...BY_FIELD },
  ),
  service_external_ips_config: optional(toggle, "Lets Services have `externalIPs`.", {
    api: "networkConfig.serviceExternalIpsConfig",
    ...standing("To switch it off, set enabled = false."),
  }),
  network_performance_config: optional(
    block({
      total_egress_bandwidth_tier: adapted(chosen(orNewer(choice("TIER_UNSPECIFIED", "TIER_1")), "The tier."), CLEARED),
    }),
    "The bandwidth of nodes whose pool sets none.",
    { api: "networkConfig.networkPerformanceConfig", ...BY_FIELD },
  ),
  dns_config: optional(dns, "The cluster's DNS.", {
    api: "networkConfig.dnsConfig",
    ...standing('To leave Cloud DNS where GKE allows it, set cluster_dns = "KUBE_DNS".'),
  }),
  gateway_api_config: optional(
    block({
      channel: chosen(
        implying(orNewer(prefixed("CHANNEL", "DISABLED", "EXPERIMENTAL", "STANDARD")), "CHANNEL_DISABLED"),
        "Which of its resources are installed.",
      ),
    }),
    "The Gateway API.",
    { api: "networkConfig.gatewayApiConfig", ...standing('To switch it off, set channel = "CHANNEL_DISABLED".') },
  ),
}).fields;
