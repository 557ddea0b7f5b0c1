import { countOf, loss } from "../../core/cost/loss.ts";
import { controls } from "../../core/declare/controls.ts";
import { optional, output, required } from "../../core/declare/field.ts";
import { block } from "../../core/declare/kind.ts";
import { replace } from "../../core/declare/method.ts";
import type { Reader, Resource } from "../../core/declare/resource.ts";
import { int64, text } from "../../core/declare/scalars.ts";
import { warning } from "../../core/diagnostic.ts";
import type { Scope } from "../../core/scope.ts";
import { type Attributes, asList, asText, at, type JsonObject, UNKNOWN } from "../../core/value.ts";
import { present } from "../../google/address.ts";
import { troubleOf } from "../../google/api/container-status.ts";
import { deleteCall } from "../../google/collection.ts";
import { addressOfLink } from "../../google/kinds/link.ts";
import { labelOf, lastSegment } from "../../google/place.ts";
import { checkConfig, checkPlan } from "./checks.ts";
import { clusterId, generateName, identityFields, poolId } from "./identity.ts";
import { choice, toggle } from "./kinds.ts";
import { nodesOf, switching } from "./methods.ts";
import { networkConfig } from "./network.ts";
import { nodeConfig } from "./node-config.ts";
import { sizeFields } from "./size.ts";
import { upkeepFields } from "./upkeep.ts";
import { version } from "./version.ts";

const placement = choice("TYPE_UNSPECIFIED", "COMPACT");
const address = (pool: Attributes) => `container/${poolId(pool)}`;

export const nodePool: Resource = {
  type: "google_container_node_pool",
  doc: "A group of like nodes in a GKE cluster.",
  noun: "Node pool",
  version: 1,
  fields: {
    ...identityFields,
    ...sizeFields,
    // Before `version`, which depends on auto-upgrade.
    ...upkeepFields,
    version,
    node_config: nodeConfig,
    network_config: networkConfig,
    max_pods_per_node: optional(int64(1), "The most pods on a node. Default: the cluster's limit.", {
      api: {
        read: (pool) => at(pool, "maxPodsConstraint", "maxPodsPerNode") ?? null,
        write: "maxPodsConstraint.maxPodsPerNode",
      },
      unset: "keep",
      via: [replace],
    }),
    placement_policy: optional(
      block({
        // Modules that name a policy pass "" here.
        type: required(
          { ...placement, expects: (type: string) => (type ? placement.expects?.(type) : undefined) },
          "COMPACT puts the nodes close together.",
        ),
        policy_name: optional(text, "A placement policy of the same project and region."),
        tpu_topology: optional(text, "The shape of a TPU slice, such as 2x2x2."),
      }),
      "Where the nodes stand in relation to each other.",
      { via: [replace] },
    ),
    queued_provisioning: toggle("Gets nodes only through provisioning requests.", {
      via: [switching("queuedProvisioning")],
    }),
    operation: output(text, "Always null. A plan shows it as unknown when a failed update will be sent again.", {
      api: { read: () => null },
    }),
    ...controls({ create: "60m", update: "60m", delete: "60m" }),
  },
  importIds: [
    "projects/{project}/locations/{location}/clusters/{cluster}/nodePools/{name}",
    "projects/{project}/zones/{location}/clusters/{cluster}/nodePools/{name}",
    "{project}/{location}/{cluster}/{name}",
    "{location}/{cluster}/{name}",
  ],
  id: poolId,
  address,
  label: labelOfPool,
  generate: generateName,
  check: checkConfig,
  checkPlan,
  progressField: "operation",
  resendsFailedUpdates: true,

  async observe(value, reader) {
    const pool = present(await reader.get(address(value)));
    if (!pool) return undefined;
    const trouble = troubleOf(pool);
    if (trouble)
      reader.warn(
        warning(
          `Node pool ${labelOfPool(value)} is not healthy`,
          `${trouble}\nIf it does not recover, have it replaced.`,
        ),
      );
    return { ...pool, $groups: await groupsOf(pool, reader) };
  },
  create: ({ want, request }) => ({
    name: "create",
    verb: "POST",
    address: `container/${clusterId(want)}/nodePools`,
    body: { nodePool: request },
  }),
  remove: ({ address, scope }) => [deleteCall(address, [loss("allNodes", "", { count: nodesOf(scope) })])],
  adviseOnReplacement: adviseOnSize,
};

/** The autoscaler may have grown the pool far beyond the size that its config starts it at. */
function adviseOnSize(old: Scope, config: Attributes): string[] {
  const perZone = config.initial_node_count ?? config.node_count ?? 0;
  const zones = asList(config.node_locations).length || asList(old.root.node_locations).length;
  const now = nodesOf(old);
  if (typeof perZone !== "number" || now === undefined || perZone * zones >= now) return [];
  return [`It has ${countOf(now, "node")} now, and the new pool starts with ${perZone * zones}.`];
}

function labelOfPool({ name, location, cluster }: Attributes): string {
  const owner = lastSegment(asText(cluster));
  return labelOf({ name: name ?? UNKNOWN, location: location ?? null }) + (owner && ` (cluster "${owner}")`);
}

/** A pool does not know its size: its instance group managers do. It may still list one that is gone. */
async function groupsOf({ instanceGroupUrls }: JsonObject, reader: Reader): Promise<JsonObject[]> {
  const read = async ($url: string) => {
    const group = present(await reader.get(addressOfLink($url)));
    return group ? [{ ...group, $url }] : [];
  };
  return (await Promise.all(asList(instanceGroupUrls).map(asText).map(read))).flat();
}
