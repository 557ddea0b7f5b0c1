import { asText, defineResource, itemsOf, loss, UNKNOWN, warning } from "../../core/declare/index.ts";
import { present } from "../../google/address.ts";
import { troubleOf } from "../../google/api/container-status.ts";
import { deleteCall, poolCreate } from "../../google/calls.ts";
import { labelOf, lastSegment } from "../../google/place.ts";
import type { NodePool } from "../../google/types.ts";
import { nodesOf } from "../../parts/node-config/roll.ts";
import { clusterId } from "../../parts/node-pool/address.ts";
import { checkPoolConfig, checkPoolPlan } from "../../parts/node-pool/checks.ts";
import { poolNames } from "../../parts/node-pool/fields.ts";
import { beginGroupReads, readGroups } from "../../parts/node-pool/groups.ts";
import { poolChanges } from "../../parts/node-pool/methods.ts";
import { adviseOnSize } from "../../parts/node-pool/size-methods.ts";
import { checkAgainstControlPlane, overruledPlace } from "./checks.ts";
import { type PoolResource, poolFields } from "./fields.ts";
import { identityChanges, poolId } from "./identity.ts";

const poolAddress = (pool: PoolResource) => `container/${poolId(pool)}`;

export const nodePool = defineResource(poolFields, {
  type: "google_container_node_pool",
  doc: "A group of like nodes in a GKE cluster.",
  noun: "Node pool",
  version: 1,
  timeouts: { create: "2h", update: "2h", delete: "2h" },
  via: { ...identityChanges, ...poolChanges },
  importIds: [
    "projects/{project}/locations/{location}/clusters/{cluster}/nodePools/{name}",
    "projects/{project}/zones/{location}/clusters/{cluster}/nodePools/{name}",
    "{project}/{location}/{cluster}/{name}",
    "{location}/{cluster}/{name}",
  ],
  id: poolId,
  address: poolAddress,
  label: labelOfPool,
  generate: poolNames.generate,
  check: (config) => [...checkPoolConfig(config), ...overruledPlace(config)],
  checkPlan: (site, prior) => [...checkPoolPlan(site.owner, prior), ...checkAgainstControlPlane(site, prior)],
  livesIn: clusterId,
  // Its cluster's node_locations may move it earlier in the same apply.
  mirrors: ["node_locations", "instance_group_urls", "managed_instance_group_urls"],
  resendsFailedUpdates: { progressField: "operation" },
  replacement: { advise: adviseOnSize },

  async observe(value, reader) {
    const isCounted = value.ignore_node_count_changes !== true;
    const answer = reader.get(poolAddress(value));
    const begun = beginGroupReads(isCounted ? itemsOf(value.instance_group_urls).map(asText) : [], reader);
    const pool = present<NodePool>(await answer);
    if (!pool) return undefined;
    const trouble = troubleOf(pool);
    if (trouble) {
      const detail = `${trouble}\nIf it does not recover, have it replaced.`;
      reader.warn(warning(`Node pool ${labelOfPool(value)} is not healthy`, detail));
    }
    return isCounted ? { ...pool, $groups: await readGroups(pool, reader, begun) } : pool;
  },
  create: ({ want, later }) =>
    poolCreate(`container/${clusterId(want)}/nodePools`, "create", {
      body: later(({ request }): { nodePool: NodePool } => ({ nodePool: request })),
    }),
  remove: ({ address, have, site }) => [
    deleteCall(address, [loss("allNodes", "", { count: nodesOf(have.instance_group_urls, site) })]),
  ],
});

function labelOfPool({ name, location, cluster }: PoolResource): string {
  const owner = lastSegment(asText(cluster));
  return labelOf({ name: name ?? UNKNOWN, location }) + (owner && ` (cluster "${owner}")`);
}
