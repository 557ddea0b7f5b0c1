// Node settings that the cluster holds for its pools. The fields are a pool's own.

import { adapted, block, optional, part, resetTo } from "../../core/declare/index.ts";
import type { Cluster, container } from "../../google/types.ts";
import { nodeConfig } from "../node-config/node-config.ts";
import { BY_FIELD, CLEARED, FIELDS_RESET, KEPT, standing } from "./unset.ts";

const node = nodeConfig.fields;
const port = node.kubelet_config.kind.fields.insecure_kubelet_readonly_port_enabled;
const linux = node.linux_node_config.kind.fields;

const STAYS_OPEN = standing('To close the port, set it to "FALSE".', { isOff: (held) => held === "FALSE" });

const defaults = block({
  containerd_config: node.containerd_config,
  gcfs_config: adapted(node.gcfs_config, KEPT),
  logging_variant: node.logging_variant,
  insecure_kubelet_readonly_port_enabled: optional(port.kind, port.doc, {
    api: {
      read: ({ nodeKubeletConfig }: container.Schema$NodeConfigDefaults) =>
        nodeKubeletConfig?.insecureKubeletReadonlyPortEnabled ?? false,
      write: "nodeKubeletConfig.insecureKubeletReadonlyPortEnabled",
    },
    ...STAYS_OPEN,
  }),
});

const provisioned = block({
  node_kubelet_config: optional(
    block({ insecure_kubelet_readonly_port_enabled: adapted(port, STAYS_OPEN) }),
    node.kubelet_config.doc,
    FIELDS_RESET,
  ),
  linux_node_config: optional(
    block({
      cgroup_mode: adapted(linux.cgroup_mode, KEPT),
      node_kernel_module_loading: adapted(linux.node_kernel_module_loading, { unset: resetTo(null) }),
    }),
    node.linux_node_config.doc,
    BY_FIELD,
  ),
  network_tags: optional(block({ tags: adapted(node.tags, CLEARED) }), "Their network tags.", BY_FIELD),
  resource_manager_tags: adapted(node.resource_manager_tags, CLEARED),
});

export const nodeDefaultFields = part<Cluster>()({
  node_pool_defaults: optional(
    block({ node_config_defaults: optional(defaults, "Settings of their nodes.", BY_FIELD) }),
    "What pools get unless they say otherwise.",
    BY_FIELD,
  ),
  node_pool_auto_config: optional(provisioned, "Settings of the nodes that GKE provisions.", FIELDS_RESET),
}).fields;
