import { type Field, optional, required } from "../../core/declare/field.ts";
import { block, listOf, mapOf } from "../../core/declare/kind.ts";
import { type Difference, ignore, replace, when } from "../../core/declare/method.ts";
import { matching, oneOf, text } from "../../core/declare/scalars.ts";
import { asObject, at, equal, isUnknown } from "../../core/value.ts";
import { expandScope, expandScopes, scopes } from "../../google/kinds/scopes.ts";
import { labelMap } from "../../google/labels.ts";
import { nameKind } from "../../google/place.ts";
import { anyCase, choice, toggle } from "./kinds.ts";
import { kubeletConfig } from "./kubelet.ts";
import { machineFields } from "./machine.ts";
import { amending, rewriting, rolling, switching } from "./methods.ts";
import { systemFields } from "./system.ts";
import { taintFields } from "./taints.ts";

const account = {
  ...anyCase,
  expects: matching(/^(default|[^@\s]+@[^@\s]+)$/, 'an account\'s email address, or "default"').expects,
};

const dropsOnlyTheDefault = ({ from, to }: Difference) =>
  !isUnknown(to) && equal(from, { "disable-legacy-endpoints": "true", ...asObject(to) });

export const nodeConfig: Field = optional(
  block({
    tags: optional(listOf(nameKind), "Network tags, which firewall rules match.", {
      via: [rewriting("tags", (tags = []) => ({ tags }))],
    }),
    labels: optional(mapOf(text), "Kubernetes labels. Those that others add are kept.", {
      computed: true,
      shared: { isGoogles: (key) => key.startsWith("sandbox.gke.io/") },
      via: [rewriting("labels", (labels = {}) => ({ labels }))],
    }),
    ...taintFields,
    resource_manager_tags: optional(mapOf(text), "Resource Manager tags to bind to the nodes.", {
      api: "resourceManagerTags.tags",
      via: [rewriting("resourceManagerTags", (wrapper = { tags: {} }) => wrapper)],
    }),
    resource_labels: optional(labelMap, "Labels of the nodes' VMs. Those that others add are kept.", {
      shared: { isGoogles: (key) => key.startsWith("goog-gke") },
      via: [rolling("resourceLabels", ({ request }) => ({ labels: at(request, "config", "resourceLabels") ?? {} }))],
    }),
    metadata: optional(mapOf(text), "Metadata of the nodes' VMs. Entries that GKE adds are kept.", {
      computed: true,
      shared: { isGoogles: (key) => key === "disable-legacy-endpoints" },
      via: [when("only GKE's own default is removed", dropsOnlyTheDefault, ignore), replace],
    }),
    ...machineFields,
    image_type: optional(anyCase, "The node image, such as COS_CONTAINERD.", {
      unset: "keep",
      via: [rolling("imageType")],
    }),
    service_account: optional(account, "The identity of the nodes. Default: the project's default account.", {
      unset: { reset: "default" },
      via: [replace],
    }),
    oauth_scopes: optional(scopes, "The OAuth scopes of its tokens. Default: `gke-default`.", {
      unset: { reset: expandScope("gke-default") },
      tidy: expandScopes,
      via: [replace],
    }),
    workload_metadata_config: optional(
      block({
        mode: required(choice("MODE_UNSPECIFIED", "GCE_METADATA", "GKE_METADATA"), "The server that pods see."),
      }),
      "The metadata server. Default: the one that suits the cluster.",
      {
        unset: "keep",
        tidy: (config) => (at(config, "mode") === "MODE_UNSPECIFIED" ? null : config),
        via: [amending("workloadMetadataConfig")],
      },
    ),
    sandbox_config: optional(block({ type: required(oneOf("GVISOR"), "The sandbox.") }), "GKE Sandbox.", {
      via: [replace],
    }),
    logging_variant: optional(oneOf("DEFAULT", "MAX_THROUGHPUT"), "The logging agent's throughput.", {
      api: {
        read: (config) => at(config, "loggingConfig", "variantConfig", "variant") ?? "DEFAULT",
        write: "loggingConfig.variantConfig.variant",
      },
      unset: { reset: "DEFAULT" },
      via: [rolling("loggingConfig")],
    }),
    gcfs_config: toggle("Image streaming.", { unset: { reset: null }, via: [switching("gcfsConfig")] }),
    kubelet_config: kubeletConfig,
    ...systemFields,
  }),
  "What each node is made of.",
  { api: "config", unset: { reset: {} } },
);
