import {
  asText,
  defineResource,
  loss,
  method,
  type Reader,
  replace,
  UNKNOWN,
  warning,
} from "../../core/declare/index.ts";
import { present } from "../../google/address.ts";
import { troubleOf } from "../../google/api/container-status.ts";
import { deleteCall, poolCreate } from "../../google/calls.ts";
import { addressOfLink } from "../../google/kinds/link.ts";
import { labelOf, lastSegment } from "../../google/place.ts";
import type { InstanceGroupManager, NodePool } from "../../google/types.ts";
import { nodesOf, rankOfSwitch, rollingUpdate } from "../../parts/node-config/roll.ts";
import { checkPoolConfig, checkPoolPlan } from "./checks.ts";
import { poolAddress, updateOfPool } from "./context.ts";
import { type Pool, type PoolWork, poolFields } from "./fields.ts";
import { clusterId, generateName, identityChanges, poolId } from "./identity.ts";
import { maintenanceChanges } from "./maintenance-methods.ts";
import { poolNetworkChanges } from "./network-methods.ts";
import { adviseOnSize, sizeChanges } from "./size-methods.ts";
import { upkeepChanges } from "./upkeep-methods.ts";
import { versionChanges } from "./version.ts";

const setQueueing = method("update(queuedProvisioning)", "restart", (work: PoolWork) => [
  rollingUpdate(
    updateOfPool(work),
    "queuedProvisioning",
    work.later(({ request }) => ({ queuedProvisioning: request.queuedProvisioning ?? { enabled: false } })),
    { rank: rankOfSwitch(work.want.queued_provisioning) },
  ),
]);

export const nodePool = defineResource(poolFields, {
  type: "google_container_node_pool",
  doc: "A group of like nodes in a GKE cluster.",
  noun: "Node pool",
  version: 1,
  timeouts: { create: "2h", update: "2h", delete: "2h" },
  via: {
    ...identityChanges,
    ...sizeChanges,
    ...upkeepChanges,
    ...maintenanceChanges,
    version: versionChanges,
    ...poolNetworkChanges,
    max_pods_per_node: replace,
    placement_policy: replace,
    queued_provisioning: setQueueing,
  },
  importIds: [
    "projects/{project}/locations/{location}/clusters/{cluster}/nodePools/{name}",
    "projects/{project}/zones/{location}/clusters/{cluster}/nodePools/{name}",
    "{project}/{location}/{cluster}/{name}",
    "{location}/{cluster}/{name}",
  ],
  id: poolId,
  address: poolAddress,
  label: labelOfPool,
  generate: generateName,
  check: checkPoolConfig,
  checkPlan: checkPoolPlan,
  resendsFailedUpdates: { progressField: "operation" },
  replacement: { advise: adviseOnSize },

  async observe(value, reader) {
    const pool = present<NodePool>(await reader.get(poolAddress(value)));
    if (!pool) return undefined;
    const trouble = troubleOf(pool);
    if (trouble) {
      const detail = `${trouble}\nIf it does not recover, have it replaced.`;
      reader.warn(warning(`Node pool ${labelOfPool(value)} is not healthy`, detail));
    }
    if (value.ignore_node_count_changes === true) return pool;
    return { ...pool, $groups: await groupsOf(pool, reader) };
  },
  create: ({ want, later }) =>
    poolCreate(`container/${clusterId(want)}/nodePools`, "create", {
      body: later(({ request }): { nodePool: NodePool } => ({ nodePool: request })),
    }),
  remove: ({ address, have, site }) => [
    deleteCall(address, [loss("allNodes", "", { count: nodesOf(have.instance_group_urls, site) })]),
  ],
});

function labelOfPool({ name, location, cluster }: Pool): string {
  const owner = lastSegment(asText(cluster));
  return labelOf({ name: name ?? UNKNOWN, location }) + (owner && ` (cluster "${owner}")`);
}

/** A pool does not know its size: its instance group managers do. It may still list one that is gone. */
async function groupsOf({ instanceGroupUrls }: NodePool, reader: Reader) {
  const read = async ($url: string) => {
    const group = present<InstanceGroupManager>(await reader.get(addressOfLink($url)));
    return group ? [{ ...group, $url }] : [];
  };
  return (await Promise.all((instanceGroupUrls ?? []).map(read))).flat();
}
