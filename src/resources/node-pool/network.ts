import { type Field, optional, required } from "../../core/declare/field.ts";
import { block, blocks } from "../../core/declare/kind.ts";
import { atCreation, method, replace } from "../../core/declare/method.ts";
import { bool, int64, text } from "../../core/declare/scalars.ts";
import { at, isEmpty } from "../../core/value.ts";
import { ipRange } from "../../google/kinds/ip.ts";
import { choice, clusterLink } from "./kinds.ts";
import { RANKS, rollCall } from "./methods.ts";

const setNetwork = method("update(nodeNetworkConfig)", "restart", (work, changes) => {
  const changed = (name: string) => changes.find(({ path }) => path[1] === name);
  const bandwidth = changed("network_performance_config");
  const nodeNetworkConfig = {
    enablePrivateNodes: at(work.request, "networkConfig", "enablePrivateNodes"),
    networkPerformanceConfig:
      at(work.request, "networkConfig", "networkPerformanceConfig") ??
      (bandwidth && { totalEgressBandwidthTier: "TIER_UNSPECIFIED" }),
  };
  // The higher tier needs gVNIC and a large machine.
  const rank = bandwidth && isEmpty(bandwidth.to) ? RANKS.dependantOff : RANKS.dependant;
  return [rollCall(work, "nodeNetworkConfig", { nodeNetworkConfig }, { rank })];
});

const kept = { unset: "keep" } as const;
const fixed = { ...kept, via: [replace] };
const subnetwork = clusterLink("subnetworks");

export const networkConfig: Field = optional(
  block({
    subnetwork: optional(subnetwork, "The nodes' subnet. Default: one of the cluster's.", fixed),
    create_pod_range: optional(bool, "Make a new secondary range for its pods.", {
      api: { write: "createPodRange" },
      default: false,
      via: [atCreation],
    }),
    pod_range: optional(text, "The name of the secondary range for its pods.", fixed),
    pod_ipv4_cidr_block: optional(ipRange, "The addresses of a new pod range.", fixed),
    enable_private_nodes: optional(bool, "Give the nodes no external IP. Default: the cluster's choice.", {
      ...kept,
      zeroCounts: true,
      via: [setNetwork],
    }),
    network_performance_config: optional(
      block({ total_egress_bandwidth_tier: required(choice("TIER_UNSPECIFIED", "TIER_1"), "The bandwidth tier.") }),
      "Network bandwidth.",
      { via: [setNetwork] },
    ),
    pod_cidr_overprovision_config: optional(
      block({ disabled: required(bool, "Do not double each node's pod range.", { api: "disable" }) }),
      "The size of each node's pod range.",
      fixed,
    ),
    accelerator_network_profile: optional(text, "`auto` lets GKE make the networks that accelerators need.", {
      via: [replace],
    }),
    additional_node_network_configs: optional(
      blocks({
        network: optional(clusterLink("networks"), "The network.", kept),
        subnetwork: optional(subnetwork, "The subnet.", kept),
      }),
      "More interfaces for each node.",
      { unset: { reset: [] }, via: [replace] },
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
      { via: [replace] },
    ),
  }),
  "The networks of its nodes and pods.",
  { unset: { reset: {} } },
);
