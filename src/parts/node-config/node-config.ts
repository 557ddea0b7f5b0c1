import {
  block,
  fieldsOf,
  keepLive,
  listOf,
  mapOf,
  matching,
  oneOf,
  optional,
  part,
  required,
  resetTo,
  shared,
  text,
  type WorkOn,
} from "../../core/declare/index.ts";
import { labelMap } from "../../google/kinds/labels.ts";
import { expandScope, expandScopes, scopes } from "../../google/kinds/scopes.ts";
import { nameKind } from "../../google/place.ts";
import type { NodeConfig, NodePool } from "../../google/types.ts";
import { imageFields } from "./image.ts";
import { anyCase, choice, toggle } from "./kinds.ts";
import { kubeletConfig } from "./kubelet.ts";
import { machineFields } from "./machine.ts";
import type { PoolContext } from "./roll.ts";
import { isSandboxKey, sandboxConfig, writeLabels } from "./sandbox.ts";
import { systemFields } from "./system.ts";
import { taintFields } from "./taints.ts";

const account = {
  ...anyCase,
  expects: matching(/^(default|[^@\s]+@[^@\s]+)$/, 'an account\'s email address, or "default"').expects,
};

export const ADDED_SCOPES = {
  says: "GKE may add the scopes that the cluster's logging and monitoring need.",
  explains: (declared: unknown, returned: unknown) =>
    declared === null && /\/auth\/(logging\.write|monitoring(\.write)?)$/.test(String(returned)),
};

/** What each node of a pool is made of. */
export const nodeConfig = part<NodeConfig, PoolContext, Pick<NodePool, "etag">>()({
  tags: optional(listOf(nameKind), "Network tags, which firewall rules match."),
  labels: optional(mapOf(text), "Kubernetes labels. Those that others add are kept.", {
    api: { read: "labels", write: writeLabels },
    unset: shared({ computed: true, isGoogles: isSandboxKey }),
  }),
  ...taintFields,
  resource_manager_tags: optional(mapOf(text), "Resource Manager tags to bind to the nodes.", {
    api: "resourceManagerTags.tags",
  }),
  resource_labels: optional(labelMap, "Labels of the nodes' VMs. Those that others add are kept.", {
    unset: shared({ isGoogles: (key) => key.startsWith("goog-gke") }),
  }),
  metadata: optional(mapOf(text), "Metadata of the nodes' VMs. Entries that GKE adds are kept.", {
    unset: shared({ computed: true, isGoogles: (key) => key === "disable-legacy-endpoints" }),
  }),
  ...machineFields,
  ...imageFields,
  service_account: optional(account, "The identity of the nodes. Default: the project's default account.", {
    unset: resetTo("default"),
  }),
  oauth_scopes: optional(scopes, "The OAuth scopes of its tokens. Default: `gke-default`.", {
    unset: resetTo(expandScope("gke-default")),
    tidy: expandScopes,
    quirk: ADDED_SCOPES,
  }),
  workload_metadata_config: optional(
    block({
      mode: required(choice("MODE_UNSPECIFIED", "GCE_METADATA", "GKE_METADATA"), "The server that pods see."),
    }),
    "The metadata server. Default: the one that suits the cluster.",
    {
      unset: keepLive(),
      tidy: (config) => (fieldsOf(config).mode === "MODE_UNSPECIFIED" ? null : config),
    },
  ),
  sandbox_config: sandboxConfig,
  logging_variant: optional(oneOf("DEFAULT", "MAX_THROUGHPUT"), "The logging agent's throughput.", {
    api: {
      read: ({ loggingConfig }: NodeConfig) => loggingConfig?.variantConfig?.variant ?? "DEFAULT",
      write: "loggingConfig.variantConfig.variant",
    },
    unset: resetTo("DEFAULT"),
  }),
  gcfs_config: optional(toggle, "Image streaming.", { unset: resetTo(null) }),
  kubelet_config: kubeletConfig,
  ...systemFields,
});

export type NodeConfigWork = WorkOn<typeof nodeConfig>;
