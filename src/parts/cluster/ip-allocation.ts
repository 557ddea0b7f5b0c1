import {
  block,
  blocks,
  bool,
  defaultTo,
  implying,
  int64,
  isEmpty,
  listOf,
  type Maybe,
  oneOf,
  optional,
  orNewer,
  output,
  part,
  required,
  resetTo,
  type Site,
  setOf,
  shared,
  text,
} from "../../core/declare/index.ts";
import { ipRange } from "../../google/kinds/ip.ts";
import type { Cluster, container } from "../../google/types.ts";
import { subnetworkOfCluster } from "./network.ts";
import { BY_FIELD, chosen, FIELDS_RESET, feature, isAutopilot, KEPT } from "./unset.ts";

type Policy = container.Schema$IPAllocationPolicy;
type Addressing = { networking_mode: Maybe<string>; cluster_ipv4_cidr: unknown; ip_allocation_policy: unknown };

/** As with hashicorp/google, the other two arguments choose the mode. They are declared later, so they show as configured. */
function impliedMode(site: Site<Addressing>, prior: Addressing | null) {
  const { cluster_ipv4_cidr: range, ip_allocation_policy: policy } = site.owner;
  if (policy != null) return "VPC_NATIVE";
  if (prior) return prior.networking_mode;
  return isEmpty(range) || isAutopilot(site) ? "VPC_NATIVE" : "ROUTES";
}

const policy = block({
  cluster_ipv4_cidr_block: optional(ipRange, "The pods' range, which GKE adds to the subnetwork.", KEPT),
  services_ipv4_cidr_block: optional(ipRange, "The Services' range, likewise.", KEPT),
  cluster_secondary_range_name: optional(text, "A range that the subnetwork has, for the pods.", KEPT),
  services_secondary_range_name: optional(text, "A range that it has, for the Services.", KEPT),
  stack_type: optional(orNewer(oneOf("IPV4", "IPV4_IPV6")), "Whether pods have IPv6 too.", {
    api: { read: ({ stackType }: Policy) => stackType ?? "IPV4", write: "stackType" },
    unset: resetTo("IPV4", { initial: "IPV4", computed: false }),
  }),
  pod_cidr_overprovision_config: optional(
    block({ disabled: required(bool, "Whether it is off.", { api: "disable" }) }),
    "Gives each node twice as many pod IPs as it may have pods.",
    KEPT,
  ),
  additional_pod_ranges_config: optional(
    block({
      pod_range_names: required(setOf(text), "Their names. Those that others add are kept.", { unset: shared() }),
    }),
    "More ranges of the subnetwork, for pods.",
    {
      api: {
        read: ({ additionalPodRangesConfig: ranges }: Policy) => (ranges?.podRangeNames?.length ? ranges : undefined),
        write: "additionalPodRangesConfig",
      },
      ...BY_FIELD,
    },
  ),
  additional_ip_ranges_config: optional(
    blocks(
      {
        subnetwork: required(subnetworkOfCluster, "The subnetwork."),
        pod_ipv4_range_names: optional(listOf(text), "Its ranges for pods."),
        status: optional(implying(orNewer(oneOf("ACTIVE", "DRAINING")), "ACTIVE"), "`DRAINING` keeps new pools out."),
      },
      { key: ["subnetwork"] },
    ),
    "More subnetworks, for nodes and pods. Those that others add are kept.",
    { api: "additionalIpRangesConfigs", unset: shared() },
  ),
  auto_ipam_config: feature("GKE adds ranges as the cluster grows."),
  network_tier_config: optional(
    block({
      network_tier: chosen(
        implying(
          orNewer(oneOf("NETWORK_TIER_DEFAULT", "NETWORK_TIER_PREMIUM", "NETWORK_TIER_STANDARD")),
          "NETWORK_TIER_DEFAULT",
        ),
        "The tier.",
      ),
    }),
    "The network tier of new nodes and load balancers.",
    KEPT,
  ),
});

export const ipAllocationFields = part<Cluster>()({
  networking_mode: optional(
    oneOf("VPC_NATIVE", "ROUTES"),
    "How pods get their IPs. Default: `VPC_NATIVE`, unless a new cluster has only `cluster_ipv4_cidr`.",
    {
      api: {
        read: ({ ipAllocationPolicy }: Cluster): string => (ipAllocationPolicy?.useIpAliases ? "VPC_NATIVE" : "ROUTES"),
        write(body: Cluster, mode: string) {
          body.ipAllocationPolicy = mode === "ROUTES" ? { useRoutes: true } : { useIpAliases: true };
        },
      },
      unset: {
        ...defaultTo(impliedMode, { computed: true }),
        says: "The live value stands, unless `ip_allocation_policy` is set.",
      },
    },
  ),
  cluster_ipv4_cidr: optional(ipRange, "The pods' range, for a cluster that uses routes.", KEPT),
  services_ipv4_cidr: output(text, "The Services' range."),
  ip_allocation_policy: optional(policy, "The ranges of a VPC-native cluster.", {
    api: {
      read: ({ ipAllocationPolicy }: Cluster) => (ipAllocationPolicy?.useIpAliases ? ipAllocationPolicy : undefined),
      write(body: Cluster, ranges: Policy) {
        body.ipAllocationPolicy = { ...body.ipAllocationPolicy, ...ranges };
      },
    },
    ...FIELDS_RESET,
  }),
  default_max_pods_per_node: optional(int64(8), "The most pods on a node whose pool sets no limit.", {
    api: {
      read: ({ defaultMaxPodsConstraint }: Cluster) => defaultMaxPodsConstraint?.maxPodsPerNode ?? null,
      write: "defaultMaxPodsConstraint.maxPodsPerNode",
    },
    ...KEPT,
  }),
}).fields;
