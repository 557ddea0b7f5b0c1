import { expect } from "vitest";
import { at, put } from "../../src/core/value.ts";
import type { Effect } from "../../src/emulator/index.ts";
import { type Config, type Direct, PROJECT, test, ZONE } from "../support/index.ts";
import { range, runOn, tally } from "./parts.ts";

const clusterAt = (index: number) => `projects/${PROJECT}/locations/${ZONE}/clusters/c${index}`;
const poolAt = (index: number) => `${clusterAt(index)}/nodePools/web`;

const cluster = (index: number): Config => ({
  [`google_container_cluster.c${index}`]: { name: `c${index}`, location: ZONE, initial_node_count: 1 },
});
const pool = (index: number): Config => ({
  [`google_container_node_pool.c${index}`]: { name: "web", cluster: clusterAt(index), node_count: 1 },
});

/** hashicorp/google 7.33.0 stores no node image, so the first read of its state finds a change. */
function forgetImages({ stored }: Direct) {
  for (const held of stored.values()) {
    const pool = at(held.state, "node_pool", 0) ? ["node_pool", 0] : [];
    held.state = put(held.state, [...pool, "node_config", "node_image_config"], []);
    if (pool.length > 0) held.state.node_creation_config = null;
  }
}

test.for([
  ["clusters", cluster, "clusters.get"],
  ["pools of as many clusters", pool, "nodePools.get"],
] as const)("the lists of operations do not grow with the %s that look changed", async ([, one, get], { direct }) => {
  if (one === pool) for (const index of range(7)) direct.emulator.add(clusterAt(index));
  for (const count of [4, 7]) {
    await direct.converge(Object.assign({}, ...range(count).map(one)));
    forgetImages(direct);
    tally(direct);
    expect(await direct.expectEmptyPlan()).toEqual([]);
    expect(tally(direct)).toMatchObject({ [get]: count, "operations.list": 3, "clusters.list": 1 });
  }
});

/** A run that has checked three of five clusters, and so has listed them all if it can. */
async function midway(direct: Direct, api = "container") {
  for (const index of range(5)) {
    direct.emulator.add(clusterAt(index));
    direct.emulator.add(poolAt(index), { initialNodeCount: 1 });
  }
  const run = runOn(direct);
  const check = async (path: string, fresh = false) => {
    await run.read(`${api}/${path}`, fresh);
    return run.cloud.unfinishedUpdate(`container/${path}`, run.watch);
  };
  for (const index of range(3)) await check(clusterAt(index));
  expect(tally(direct)).toEqual({ "clusters.get": 3, "clusters.list": 1, "operations.list": 3 });
  return { ...run, check };
}

test.for([
  ["cluster", clusterAt(3), "container"],
  ["pool", poolAt(3), "container"],
  ["cluster of the beta", clusterAt(3), "container@beta"],
])("a %s that has changed since the clusters were listed gets a newer list", async ([, path, api], { direct }) => {
  const { check } = await midway(direct, api);
  const { name } = direct.emulator.occupy(poolAt(3));
  direct.emulator.edit(poolAt(3), ({ config }) => Object.assign(config, { tags: ["new"] }));
  expect([await check(path), await check(clusterAt(4))]).toEqual([expect.stringContaining(name), undefined]);
  expect(tally(direct)["operations.list"]).toBe(1);
});

test("so does a cluster that the list lacks, a fresh read, and any read after a write", async ({ direct }) => {
  const { check, cloud, watch } = await midway(direct);
  direct.emulator.add(clusterAt(5));
  await check(clusterAt(5));
  await check(clusterAt(3), true);
  expect(tally(direct)).toEqual({ "clusters.get": 2, "operations.list": 2 });
  await cloud.submit({ name: "delete", verb: "DELETE", address: `container/${poolAt(0)}` }, "id", watch);
  tally(direct);
  for (const index of [3, 4]) await check(clusterAt(index));
  expect(tally(direct)).toEqual({ "clusters.get": 2, "operations.list": 2 });
});

test("a pool that the list lacks too is no news, and one that has gone since is", async ({ direct }) => {
  const { check } = await midway(direct);
  await check(`${clusterAt(3)}/nodePools/absent`);
  expect(tally(direct)).toEqual({ "nodePools.get": 1 });
  direct.emulator.remove(poolAt(4));
  await check(poolAt(4));
  expect(tally(direct)).toEqual({ "nodePools.get": 1, "operations.list": 1 });
});

test("credentials, which GKE's list leaves out, and the use of a pod range are no change", async ({ direct }) => {
  const shownBy = (method: string, rewriteField: string, to: string | number) =>
    direct.emulator.inject({ method, effect: { rewriteField, to }, times: Infinity });
  const edits = [
    shownBy("clusters.get", "masterAuth.clientKey", "a2V5"),
    shownBy("nodePools.get", "networkConfig.podIpv4RangeUtilization", 0.1),
  ];
  const { check } = await midway(direct);
  await check(clusterAt(3));
  await check(poolAt(4));
  expect(tally(direct)).toEqual({ "clusters.get": 1, "nodePools.get": 1 });
  expect(edits.map(({ hits }) => hits)).toEqual([4, 1]);
});

test.for<Effect>(["permission", "partialList", "unavailable"])(
  "where the list of clusters meets %s, each cluster gets its own list of operations",
  async (effect, { direct }) => {
    direct.emulator.inject({ method: "clusters.list", effect, times: Infinity });
    const { check } = await midway(direct);
    for (const index of [3, 4]) await check(clusterAt(index));
    expect(tally(direct)).toEqual({ "clusters.get": 2, "operations.list": 2 });
  },
);
