import { atCreation, fieldsOf, isEmpty, method, replace } from "../../core/declare/index.ts";
import { POOL_RANKS, rollingUpdate } from "../node-config/roll.ts";
import { updateOfPool } from "./context.ts";
import type { PoolChanges, PoolWork } from "./fields.ts";

const setNetwork = method("update(nodeNetworkConfig)", "restart", (work: PoolWork) => {
  const retiered = work.changes(work.path("network_config", "network_performance_config"));
  const body = work.later(({ live, request: { networkConfig } }) => {
    const tier =
      networkConfig?.networkPerformanceConfig ??
      (retiered ? { totalEgressBandwidthTier: "TIER_UNSPECIFIED" } : undefined);
    return {
      nodeNetworkConfig: {
        enablePrivateNodes: networkConfig?.enablePrivateNodes,
        // The beta has a second tier in this object, for external traffic.
        networkPerformanceConfig: tier && { ...live.networkConfig?.networkPerformanceConfig, ...tier },
      },
    };
  });
  // The higher tier needs gVNIC and a large machine.
  const lowered = retiered && isEmpty(fieldsOf(work.want.network_config).network_performance_config);
  const rank = lowered ? POOL_RANKS.dependantOff : POOL_RANKS.dependant;
  return [rollingUpdate(updateOfPool(work), "nodeNetworkConfig", body, { rank, rewrites: true })];
});

export const poolNetworkChanges: PoolChanges<"network_config"> = {
  network_config: {
    fields: {
      subnetwork: replace,
      create_pod_range: atCreation,
      pod_range: replace,
      pod_ipv4_cidr_block: replace,
      enable_private_nodes: setNetwork,
      network_performance_config: setNetwork,
      pod_cidr_overprovision_config: replace,
      accelerator_network_profile: replace,
      additional_node_network_configs: replace,
      additional_pod_network_configs: replace,
    },
  },
};
