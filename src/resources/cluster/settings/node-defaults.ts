import type { Cluster } from "../../../google/types.ts";
import type { nodeDefaultFields } from "../../../parts/cluster/node-defaults.ts";
import type { ClusterChanges } from "../fields.ts";
import { HARMLESS, rollsAtOnce, rollsInWindow } from "./impact.ts";
import { alsoAfterCreate, edited, updating } from "./updating.ts";

const defaultsOf = ({ nodePoolDefaults }: Cluster) => nodePoolDefaults?.nodeConfigDefaults ?? {};

const INHERITING = "the nodes of each pool that has no such setting of its own";
const PROVISIONED = "the nodes that it has provisioned";
const REWRITES = { rewrites: true } as const;

export const nodeDefaultChanges: ClusterChanges<keyof typeof nodeDefaultFields> = {
  node_pool_defaults: {
    fields: {
      node_config_defaults: {
        fields: {
          containerd_config: updating(
            "desiredContainerdConfig",
            rollsInWindow(INHERITING),
            edited((one) => defaultsOf(one).containerdConfig),
            REWRITES,
          ),
          gcfs_config: updating(
            "desiredGcfsConfig",
            rollsInWindow(INHERITING),
            edited((one) => defaultsOf(one).gcfsConfig),
          ),
          logging_variant: updating(
            "desiredNodePoolLoggingConfig",
            rollsInWindow(INHERITING),
            ({ request }) => defaultsOf(request).loggingConfig ?? {},
          ),
          insecure_kubelet_readonly_port_enabled: updating(
            "desiredNodeKubeletConfig",
            rollsAtOnce(INHERITING),
            edited((one) => defaultsOf(one).nodeKubeletConfig),
          ),
        },
      },
    },
  },
  node_pool_auto_config: {
    fields: {
      node_kubelet_config: updating(
        "desiredNodePoolAutoConfigKubeletConfig",
        rollsAtOnce(PROVISIONED),
        edited((one) => one.nodePoolAutoConfig?.nodeKubeletConfig),
      ),
      linux_node_config: alsoAfterCreate(
        updating(
          "desiredNodePoolAutoConfigLinuxNodeConfig",
          rollsInWindow(PROVISIONED),
          edited((one) => one.nodePoolAutoConfig?.linuxNodeConfig),
        ),
      ),
      network_tags: updating("desiredNodePoolAutoConfigNetworkTags", HARMLESS, ({ request }) => ({
        tags: request.nodePoolAutoConfig?.networkTags?.tags ?? [],
      })),
      resource_manager_tags: updating("desiredNodePoolAutoConfigResourceManagerTags", HARMLESS, ({ request }) => ({
        tags: request.nodePoolAutoConfig?.resourceManagerTags?.tags ?? {},
      })),
    },
  },
};
