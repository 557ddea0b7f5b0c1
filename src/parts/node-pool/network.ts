import {
  block,
  blocks,
  bool,
  countingZero,
  defaultTo,
  int64,
  keepLive,
  oneOf,
  optional,
  orNewer,
  required,
  resetTo,
  text,
} from "../../core/declare/index.ts";
import { ipRange } from "../../google/kinds/ip.ts";
import type { container } from "../../google/types.ts";
import { choice, clusterLink } from "../node-config/kinds.ts";

/** google-beta has `stack_type`, but Google's types lack it so far. Its name in the API is assumed. */
type NodeNetwork = container.Schema$AdditionalNodeNetworkConfig & { stackType?: string };

const kept = { unset: keepLive() };
const subnetwork = clusterLink("subnetworks");

export const networkConfig = optional(
  block({
    subnetwork: optional(subnetwork, "The nodes' subnet. Default: one of the cluster's.", kept),
    create_pod_range: optional(bool, "Make a new secondary range for its pods.", {
      api: { write: "createPodRange" },
      unset: defaultTo(false),
    }),
    pod_range: optional(text, "The name of the secondary range for its pods.", kept),
    pod_ipv4_cidr_block: optional(ipRange, "The addresses of a new pod range.", kept),
    enable_private_nodes: optional(
      countingZero(bool),
      "Give the nodes no external IP. Default: the cluster's choice.",
      kept,
    ),
    network_performance_config: optional(
      block({
        total_egress_bandwidth_tier: required(orNewer(choice("TIER_UNSPECIFIED", "TIER_1")), "The bandwidth tier."),
      }),
      "Network bandwidth.",
    ),
    pod_cidr_overprovision_config: optional(
      block({ disabled: required(bool, "Do not double each node's pod range.", { api: "disable" }) }),
      "The size of each node's pod range.",
      kept,
    ),
    accelerator_network_profile: optional(text, "`auto` lets GKE make the networks that accelerators need."),
    additional_node_network_configs: optional(
      blocks({
        network: optional(clusterLink("networks"), "The network.", kept),
        subnetwork: optional(subnetwork, "The subnet.", kept),
        stack_type: optional(oneOf("IPV4", "IPV4_IPV6", "IPV6"), "Its IP versions. Default: the subnet's.", {
          ...kept,
          beta: true,
          api: {
            read: ({ stackType }: NodeNetwork) => stackType,
            write(body: NodeNetwork, stackType: string) {
              body.stackType = stackType;
            },
          },
        }),
      }),
      "More interfaces for each node.",
      { unset: resetTo([]) },
    ),
    additional_pod_network_configs: optional(
      blocks({
        subnetwork: optional(subnetwork, "The subnet."),
        secondary_pod_range: optional(text, "The name of its secondary range."),
        max_pods_per_node: optional(int64(1), "The most pods of a node that use it.", {
          ...kept,
          api: "maxPodsPerNode.maxPodsPerNode",
        }),
      }),
      "More networks for pods.",
    ),
  }),
  "The networks of its nodes and pods.",
  { unset: resetTo({}) },
);
