// The pools that a cluster's own config declares. Each changes as a pool resource would.
import {
  advising,
  asText,
  type Call,
  causesOfRemake,
  type Difference,
  defer,
  fieldsOf,
  keepLive,
  loss,
  method,
  mountChildren,
  optional,
  type Site,
  unlessReplaced,
  warning,
} from "../../../core/declare/index.ts";
import { troubleOf } from "../../../google/api/container-status.ts";
import { labelOf, placeOf } from "../../../google/place.ts";
import { type Pool, type PoolWork, poolPart } from "../../../parts/node-pool/fields.ts";
import { poolChanges } from "../../../parts/node-pool/methods.ts";
import type { PoolWithGroups } from "../../../parts/node-pool/size.ts";
import { adviseOnSize } from "../../../parts/node-pool/size-methods.ts";
import { CLUSTER_RANKS } from "../ranks.ts";
import { createPool, deletePool } from "./calls.ts";
import { askForPool, type ClusterWithGroups, DEFAULT_POOL, poolIdAt, type Switches } from "./listed.ts";
import { withNames } from "./naming.ts";
import { dropsDefaultPool } from "./removal.ts";

type PoolChange = Difference<Pool>;

const bodyOf = ({ later }: PoolWork) => later(({ request }) => ({ nodePool: request }));

const add = method("nodePools.create", "live", (work: PoolWork) => [createPool(work.address, bodyOf(work))]);

const remove = method("nodePools.delete", "replace", ({ have, before }: PoolWork) => [
  // After the pools that are made anew, which then have room for its pods.
  deletePool(before, asText(have.name), have, { rank: CLUSTER_RANKS.oldPools + 1 }),
]);

const remake = method(
  "nodePools.delete, then nodePools.create",
  "replace",
  (work: PoolWork, changes: readonly PoolChange[]) => {
    const { have, want, before, after, declares, path } = work;
    const causes = changes.flatMap(causesOfRemake);
    const given = <Name extends "initial_node_count" | "node_count" | "node_locations">(name: Name) =>
      declares(path(...([name] as ["node_count"]))) ? want[name] : null;
    const size = {
      initial_node_count: given("initial_node_count"),
      node_count: given("node_count"),
      node_locations: given("node_locations"),
    };
    const why = causes.length > 0 ? "" : ", as its creation failed";
    const notes = [
      `The pool "${asText(have.name)}" is deleted and then created again${why}. The cluster and its other pools stay.`,
      ...adviseOnSize(before, size),
    ];
    return [
      deletePool(before, asText(have.name), have, { renews: after.path, notes, ...(causes.length > 0 && { causes }) }),
      createPool(work.address, bodyOf(work), { rank: CLUSTER_RANKS.oldPools }),
    ];
  },
);

/** The apply plans again once the pools are known, so this call is never made. */
const anything = method("nodePools.create, nodePools.delete", "replace", (): Call<unknown>[] => [
  { name: "nodePools.delete", verb: "DELETE", address: "", losses: [loss("pool", "", { certain: false })] },
]);

function isBroken({ from, before }: PoolChange): boolean {
  const answer = askForPool(before, asText(fieldsOf(from).name));
  return answer.status === "found" && troubleOf(answer.body) !== undefined;
}

const isProvisioned = ({ name }: Pool) => asText(name).startsWith("nap-");

function warnOfKept(kept: readonly Pool[], site: Site<Switches>): void {
  const names = kept.filter((pool) => !isProvisioned(pool)).map(({ name }) => `"${asText(name)}"`);
  if (names.length === 0) return;
  const why = site.world.memory.ownership?.declared
    ? "A config without any node_pool block leaves all pools alone."
    : "Steady deletes only a pool that one of its own applies has seen in a node_pool block.";
  const detail =
    `${why} If a pool should go, delete it outside of this config. This warning ends with the cluster's next update, ` +
    "such as an edit of max_disruption.";
  const summary = `Keeping the pool${names.length > 1 ? "s" : ""} ${names.join(", ")} of cluster ${labelOf(placeOf(site))}`;
  site.world.report(unlessReplaced(warning(summary, detail, site.path)));
}

function readPools(cluster: ClusterWithGroups, { owner, world }: Site<Switches>): PoolWithGroups[] {
  // A config that is generated from the import would declare them, which Autopilot forbids.
  const isImportedAutopilot = cluster.autopilot?.enabled && world.memory.ownership?.imported;
  if (owner.skip_node_pool_refresh === true || isImportedAutopilot) return [];
  return (cluster.nodePools ?? []).map((pool) => ({ ...pool, $groups: cluster.$groups?.[pool.name ?? ""] }));
}

export const inlinePools = optional(
  mountChildren(poolPart, {
    // The name is what tells one pool from another, so it never changes.
    via: { ...poolChanges, name: defer, name_prefix: defer },
    whileUnknown: advising(anything, "Which pools the config declares is not known until apply."),
    children: {
      add,
      remove,
      remake,
      withNames,
      idOf: (name, site: Site<Switches>) => poolIdAt(site, name),
      isBroken,
      isPassing: (name, { owner }: Site<Switches>) => name === DEFAULT_POOL && owner.remove_default_node_pool === true,
      isEvicted: (name, sides) => name === DEFAULT_POOL && dropsDefaultPool(sides),
      warnOfKept,
    },
  }),
  "Pools, each known by its name. State lists those of other resources too, and Steady leaves them alone.",
  { api: { read: readPools, write: "nodePools" }, unset: keepLive() },
);
