import { expect } from "vitest";
import { dynamic, succeeded, test, unknown } from "../support/index.ts";
import {
  inline,
  livePool,
  livePools,
  MAIN,
  MAIN_ID,
  main,
  poolOf,
  poolPath,
  poolResource,
  storedAt,
  texts,
  WITHOUT_DEFAULT,
  withPools,
  writes,
} from "./clusters.ts";

const [a, b, c] = ["a", "b", "c"].map((name) => inline(name));
const nodes = (name: string, node_config: object, more = {}) => inline(name, { node_config, ...more } as never);
const SPOT = { spot: true };

test("a pool that is added, moved or removed is the only one touched", async ({ direct }) => {
  expect(writes(await direct.converge(withPools(a, b)))).toEqual(["create main"]);
  const added = await direct.converge(withPools(c, a, b));
  expect([writes(added), added.warnings]).toEqual([["create c"], []]);
  expect(storedAt(direct, "node_pool[0].name")).toBe("c");
  await direct.write(withPools(b, c, a)).expectEmptyPlan();

  const removed = await direct.converge(withPools(b, c));
  expect([removed.plan.actions[MAIN], ...writes(removed)]).toEqual(["update", "delete a"]);
  expect(texts(removed.warnings)).toMatch(
    /loses a node pool .*\(disruption: replace\)[\s\S]*the pool "a", with its 1 node /,
  );
  await direct.expectEmptyPlan();
});

test("a renamed pool is created before the old one goes", async ({ direct }) => {
  await direct.converge(withPools(a, b));
  expect(writes(await direct.converge(withPools(c, b)))).toEqual(["create c", "delete a"]);
});

test("a fixed field replaces its pool, and neither the cluster's protection nor its other pools mind", async ({
  direct,
}) => {
  const config = (pool: typeof a) => main({ deletion_protection: true, node_pool: [pool, b] });
  await direct.converge(config(nodes("a", { labels: { team: "x" } }, { node_count: 3 })));
  const result = await direct.converge(config(nodes("a", { ...SPOT, labels: { team: "x" } })));
  expect([result.plan.actions[MAIN], ...writes(result)]).toEqual(["update", "delete a", "create a"]);
  expect(texts(result.warnings)).toContain('Caused by: node_pool["a"].node_config.spot\n');
  expect(texts(result.warnings)).toContain("It has 3 nodes now, and the new pool starts with 1.");
  expect(livePool(direct.emulator, "a", "config")).toMatchObject({ spot: true, labels: { team: "x" } });
  expect(await direct.expectEmptyPlan()).toEqual([]);
});

test("a cap stops the replacement or the removal of a pool, and lets one be added", async ({ direct }) => {
  const capped = (...node_pool: (typeof a)[]) => main({ max_disruption: "restart", node_pool });
  await direct.converge(capped(a, b));
  for (const pools of [[a], [a, nodes("b", SPOT)]]) {
    expect(texts((await direct.write(capped(...pools)).plan()).errors)).toContain("needs a change at level replace");
  }
  expect(writes(await direct.converge(capped(a, b, c)))).toEqual(["create c"]);
});

test("what a pool declared follows it when it moves", async ({ direct }) => {
  await direct.converge(withPools(nodes("a", { labels: { mine: "1" } }), b));
  await direct.converge(withPools(c, b, nodes("a", { labels: { mine: "1" } })));
  direct.emulator.edit(poolPath("b"), (pool) => Object.assign(pool.config as object, { labels: { mine: "theirs" } }));
  expect(writes(await direct.converge(withPools(b, a, c)))).toEqual(["update a"]);
  expect(["a", "b"].map((name) => livePool(direct.emulator, name, "config.labels"))).toEqual([
    undefined,
    { mine: "theirs" },
  ]);
});

test("pools of other resources, and those that GKE provisions, are listed and left alone", async ({ direct }) => {
  await direct.converge({ ...withPools(a, b), ...poolResource("own") });
  direct.emulator.changeCluster(MAIN_ID, { autoscaling: { enableNodeAutoprovisioning: true } });
  const { name } = direct.emulator.provisionPool(MAIN_ID);
  expect(await direct.expectEmptyPlan()).toEqual([]);
  const result = await direct.converge({ ...withPools(a), ...poolResource("own", { node_count: 2 }) });
  expect(writes(result)).toEqual(["delete b", "setSize own"]);
  expect((storedAt(direct, "node_pool") as { name: string }[]).map((pool) => pool.name).sort()).toEqual([
    "a",
    name,
    "own",
  ]);
});

test("a pool beside remove_default_node_pool is made with the cluster, and no default pool is", async ({ direct }) => {
  expect(writes(await direct.converge(main({ ...WITHOUT_DEFAULT, node_pool: [a] })))).toEqual(["create main"]);
  expect(livePools(direct.emulator)).toEqual(["a"]);
  expect(await direct.expectEmptyPlan()).toEqual([]);
});

test("after an import no pool is deleted, until an apply has recorded which the config declares", async ({
  direct,
  openDirect,
}) => {
  await direct.converge(withPools(a, b, c));
  const other = await openDirect({ emulator: direct.emulator });
  succeeded(await other.import(MAIN, MAIN_ID));
  const first = await other.converge(withPools(a, b));
  expect(writes(first)).toEqual([]);
  expect(texts(first.warnings)).toContain('Keeping the pool "c" of cluster "main"');
  expect(writes(await other.converge(withPools(a)))).toEqual(["delete b"]);
  expect(livePools(direct.emulator)).toEqual(["a", "c"]);
});

test("state without Steady's memory claims none of the pools that it lists", async ({ direct }) => {
  await direct.converge(withPools(a, b));
  Object.assign(direct.stored.get(MAIN) ?? {}, { memory: undefined });
  expect(texts(await direct.write(withPools(a)).expectEmptyPlan())).toContain('Keeping the pool "b"');
});

test("a pool that went away is not claimed when another resource makes one of its name", async ({ direct }) => {
  await direct.converge(withPools(a, b));
  direct.emulator.remove(poolPath("b"));
  await direct.converge({ ...withPools(a), ...poolResource("b") });
  await direct.expectEmptyPlan();
});

test("a pool moves to a resource of its own without being deleted", async ({ direct }) => {
  await direct.converge(withPools(a, b));
  succeeded(await direct.import(poolOf("b"), poolPath("b")));
  const { errors } = await direct.write({ ...withPools(a), ...poolResource("b") }).plan();
  expect(texts(errors)).toMatch(/"b".* stays in the config, but this plan deletes it[\s\S]*no node_pool block/);

  const released = await direct.converge({ ...main({ max_disruption: "restart" }), ...poolResource("b") });
  expect(texts(released.warnings)).toContain("A config without any node_pool block leaves all pools alone.");
  expect([...writes(released), ...writes(await direct.converge({ ...withPools(a), ...poolResource("b") }))]).toEqual(
    [],
  );
});

test("drift alone replaces no pool, and a pool that was deleted is made again", async ({ direct }) => {
  await direct.converge(withPools(nodes("a", SPOT), b));
  direct.emulator.remove(poolPath("b"));
  expect(writes(await direct.converge())).toEqual(["create b"]);
  direct.emulator.edit(poolPath("a"), (pool) => Object.assign(pool.config as object, { spot: false }));
  expect(texts((await direct.plan()).errors)).toMatch(
    /undoing that would destroy a pool[\s\S]*node_pool\["a"\].node_config.spot/,
  );
});

test("a pool whose creation failed is made again, and the cluster is not tainted", async ({ direct }) => {
  await direct.converge(withPools(a));
  direct.emulator.inject({ method: "nodePools.create", effect: { failOperation: "INTERNAL", keep: true } });
  expect(texts((await direct.write(withPools(a, b)).apply()).errors)).toContain("Could not update");
  const again = await direct.converge();
  expect([again.plan.actions[MAIN], ...writes(again)]).toEqual(["update", "delete b", "create b"]);
  expect(await direct.expectEmptyPlan()).toEqual([]);
});

test("pools without a name keep the one that they drew", async ({ direct }) => {
  const [web, batch, plain] = [{ name_prefix: "web-" }, { name_prefix: "web-batch-" }, {}].map((pool) => ({
    ...pool,
    node_count: 1,
  }));
  await direct.converge(withPools(batch, web, plain));
  const names = livePools(direct.emulator);
  expect(names).toEqual(
    [/^terraform-\w{8}$/, /^web-\w{8}$/, /^web-batch-\w{8}$/].map((name) => expect.stringMatching(name)),
  );
  await direct.write(withPools(plain, web, batch)).expectEmptyPlan();
  expect(writes(await direct.converge(withPools({ ...web, node_count: 2 }, plain)))).toEqual([
    `setSize ${names[1]}`,
    `delete ${names[2]}`,
  ]);
});

test("ignore_changes by position does not hand a pool that moved its neighbour's value", async ({ direct }) => {
  const lifecycle = { ignore_changes: ["node_pool[0].node_count", "node_pool[1].node_count"] };
  await direct.converge(main({ lifecycle, node_pool: [a, b] }));
  direct.emulator.autoscale(poolPath("a"), 5);
  direct.emulator.autoscale(poolPath("b"), 2);
  await direct.write(main({ lifecycle, node_pool: [b, a] })).expectEmptyPlan();
});

test("under ignore_changes = [node_pool], an update claims no pool of another resource", async ({ direct }) => {
  const lifecycle = { ignore_changes: ["node_pool"] };
  await direct.converge({ ...main({ lifecycle, node_pool: [a] }), ...poolResource("own") });
  await direct.converge({ ...main({ lifecycle, node_pool: [a], max_disruption: "replace" }), ...poolResource("own") });
  expect(writes(await direct.converge({ ...withPools(a), ...poolResource("own") }))).toEqual([]);
});

test("values that are not known until apply cost the worst in the plan, and only what is needed then", async ({
  direct,
}) => {
  await direct.converge(withPools(a, nodes("b", SPOT)));
  const named = await direct.converge(withPools(a, nodes("b", SPOT), { ...c, name: unknown("c") }));
  expect([writes(named), named.warnings]).toEqual([["create c"], []]);
  for (const node_pool of [
    [a, nodes("b", { spot: unknown(true) }), c],
    dynamic([a, nodes("b", SPOT), c], { later: true }),
  ]) {
    const result = await direct.converge(main({ node_pool }));
    expect([result.plan.details[MAIN]?.cost?.level, writes(result)]).toEqual(["replace", []]);
  }
});

test("a mistake in a pool is reported at its place", async ({ direct }) => {
  const { errors } = await direct
    .write(withPools(a, a, inline("b", { autoscaling: { min_node_count: 3, max_node_count: 1 } })))
    .plan();
  expect(errors.map(({ summary }) => summary)).toEqual([
    "Invalid value for node_pool[1].name",
    "Invalid value for node_pool[2].autoscaling.max_node_count",
  ]);
  const skipping = await direct.write(main({ skip_node_pool_refresh: true, node_pool: [a] })).plan();
  expect(texts(skipping.errors)).toContain("node_pool blocks cannot be planned");
});

test("a plan reads the cluster once, and its pools' sizes in bulk or not at all", async ({ direct }) => {
  await direct.converge(main({ initial_node_count: 1 }));
  for (let index = 0; index < 40; index++) direct.emulator.add(poolPath(`p${index}`), { initialNodeCount: 1 });
  const readsOf = async (more: object) => {
    await direct.converge(main({ initial_node_count: 1, ...more }));
    await direct.converge();
    direct.emulator.clearCalls();
    await direct.expectEmptyPlan();
    return direct.emulator.calls.map(({ id }) => id.split(".").slice(-2).join("."));
  };
  const reads = await readsOf({});
  expect(reads.filter((id) => !id.startsWith("instanceGroupManagers"))).toEqual(["clusters.get"]);
  expect(reads.length).toBeLessThan(12);
  expect(await readsOf({ ignore_node_count_changes: true })).toEqual(["clusters.get"]);
  expect(await readsOf({ skip_node_pool_refresh: true })).toEqual(["clusters.get"]);
  expect(storedAt(direct, "node_pool")).toEqual([]);
});
