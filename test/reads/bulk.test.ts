import { expect } from "vitest";
import type { Answer } from "../../src/core/scope.ts";
import type { Effect } from "../../src/emulator/index.ts";
import { type Direct, PROJECT, REGION, test, ZONE } from "../support/index.ts";
import { range, runOn, tally } from "./parts.ts";

const bodyOf = (answer: Answer) => (answer.status === "found" ? answer.body : undefined);

/** Reads disks one by one, each named by the letter of its zone and a number. */
async function readDisks(direct: Direct, names: string[]) {
  const pathOf = (name: string) => `projects/${PROJECT}/zones/${REGION}-${name[0]}/disks/${name}`;
  for (const name of new Set(names)) direct.emulator.add(pathOf(name));
  const { read } = runOn(direct);
  for (const name of names) expect(bodyOf(await read(`compute/${pathOf(name)}`))?.name).toBe(name);
  return tally(direct);
}

const disksIn = (zone: string, count: number) => range(count).map((index) => `${zone}${index}`);
const spread = (count: number) => range(count).map((index) => `${"abc"[index % 3]}${index}`);

test.for([
  ["seven objects list nothing", spread(7), { "disks.get": 7 }],
  ["the eighth pays for one zone, and no more", spread(10), { "disks.get": 9, "disks.list": 1 }],
  ["three more pay for each further zone", spread(40), { "disks.get": 10, "disks.list": 3 }],
  ["a zone with one object is not listed", [...disksIn("a", 30), "b0"], { "disks.get": 8, "disks.list": 1 }],
] as const)("over several zones, %s", async ([, names, requests], { direct }) => {
  expect(await readDisks(direct, [...names])).toEqual(requests);
});

test("reading the same objects again pays for nothing", async ({ direct }) => {
  const again = range(20).map(() => "a7");
  expect(await readDisks(direct, [...disksIn("a", 8), ...again, "b0", "b1"])).toEqual({
    "disks.get": 9,
    "disks.list": 1,
  });
});

test.for<Effect>(["permission", "partialList", "unavailable"])(
  "a list that fails with %s is tried once in each zone",
  async (effect, { direct }) => {
    direct.emulator.inject({ method: "list", effect, times: Infinity });
    expect(await readDisks(direct, spread(18))).toEqual({ "disks.get": 18, "disks.list": 3 });
  },
);

const CLUSTER = `projects/${PROJECT}/locations/${ZONE}/clusters/demo`;
const poolAt = (index: number) => `${CLUSTER}/nodePools/pool-${index}`;

function pools(direct: Direct) {
  for (const index of range(4)) direct.emulator.add(poolAt(index), { initialNodeCount: 1 });
  const run = runOn(direct);
  const pool = (index: number, fresh = false) => run.read(`container/${poolAt(index)}`, fresh);
  const all = async () => (await Promise.all(range(4).map((index) => pool(index)))).map(bodyOf);
  const unfinished = (index: number) => run.cloud.unfinishedUpdate(`container/${poolAt(index)}`, run.watch);
  return { ...run, pool, all, unfinished, live: () => range(4).map((index) => direct.emulator.get(poolAt(index))) };
}

test("pools come from their cluster's reply, which a second pool pays for", async ({ direct }) => {
  const { all, live } = pools(direct);
  expect(await all()).toEqual(live());
  expect(tally(direct)).toEqual({ "nodePools.get": 1, "clusters.get": 1 });
});

test.for<Effect>(["permission", "notFound", "unavailable", { dropField: "nodePools" }])(
  "where the cluster's read meets %j, each pool is read by itself",
  async (effect, { direct }) => {
    const { all, live } = pools(direct);
    const method = typeof effect === "string" ? "clusters.get" : "clusters";
    direct.emulator.inject({ method, effect, times: Infinity });
    expect(await all()).toEqual(live());
    expect(tally(direct)).toEqual({ "nodePools.get": 4, "clusters.get": 1 });
  },
);

test("a pool that the cluster's reply lacks is gone only if a get says so", async ({ direct }) => {
  const { read, pool } = pools(direct);
  await read(`container/${CLUSTER}`);
  direct.emulator.add(poolAt(4));
  expect([(await pool(3)).status, (await pool(4)).status, (await pool(5)).status]).toEqual([
    "found",
    "found",
    "missing",
  ]);
  expect(tally(direct)).toEqual({ "clusters.get": 1, "nodePools.get": 2 });
});

test("a cluster's reply serves no fresh read of a pool, and none after a write", async ({ direct }) => {
  const { cloud, watch, all, pool } = pools(direct);
  const before = bodyOf(await all().then(() => pool(3)))?.version;
  const after = direct.emulator.autoUpgrade(poolAt(3));
  expect([bodyOf(await pool(3))?.version, bodyOf(await pool(3, true))?.version]).toEqual([before, after]);
  await cloud.submit({ name: "delete", verb: "DELETE", address: `container/${poolAt(0)}` }, "id", watch);
  expect((await all())[3]?.version).toBe(after);
});

test("pools share a list of operations, but never one that is older than their own reply", async ({ direct }) => {
  const { all, pool, unfinished } = pools(direct);
  await all();
  tally(direct);
  for (const index of range(4)) expect(await unfinished(index)).toBeUndefined();
  expect(tally(direct)).toEqual({ "operations.list": 1 });
  const { name } = direct.emulator.occupy(poolAt(2));
  await pool(2, true);
  expect([await unfinished(1), await unfinished(2)]).toEqual([undefined, expect.stringContaining(name)]);
  expect(tally(direct)).toEqual({ "nodePools.get": 1, "operations.list": 1 });
});

test.for([
  ["permission", /container\.operations\.list/],
  ["invalid", /cannot be listed/],
  ["partialList", /only part of the list/],
] as const)("a list of operations that meets %s clears no pool", async ([effect, message], { direct }) => {
  const { unfinished } = pools(direct);
  direct.emulator.inject({ method: "operations.list", effect, times: Infinity });
  for (const answer of await Promise.allSettled([unfinished(0), unfinished(1)]))
    expect(answer).toMatchObject({ reason: { kind: "lost", message: expect.stringMatching(message) } });
});
