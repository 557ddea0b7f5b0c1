import { expect } from "vitest";
import { account } from "../properties/world.ts";
import { REGION, succeeded, test, valueAt, ZONE } from "../support/index.ts";
import {
  inline,
  livePool,
  livePools,
  MAIN,
  MAIN_ID,
  main,
  poolPath,
  poolResource,
  storedAt,
  texts,
  WITHOUT_DEFAULT,
  writes,
} from "./clusters.ts";

const withDefault = (node_config: object, more = {}) => main({ initial_node_count: 2, node_config, ...more } as never);

test("the pool that is to be removed starts no node, and has the account that the config names", async ({ direct }) => {
  const result = await direct.converge(
    main({ remove_default_node_pool: true, node_config: { service_account: account("nodes") } }),
  );
  expect([writes(result), result.warnings]).toEqual([["create main", "delete default-pool"], []]);
  expect(valueAt(result.requests[0]?.body, "cluster.nodePools")).toMatchObject([
    { name: "default-pool", initialNodeCount: 0, config: { serviceAccount: account("nodes") } },
  ]);
  expect(await direct.expectEmptyPlan()).toEqual([]);
});

test("with initial_node_count the cluster reports it, and the pool goes under any cap", async ({ direct }) => {
  const result = await direct.converge(main({ ...WITHOUT_DEFAULT, max_disruption: "live" }));
  expect([writes(result), result.warnings]).toEqual([["create main", "delete default-pool"], []]);
  expect(direct.emulator.get(MAIN_ID).initialNodeCount).toBe(1);
  expect(await direct.expectEmptyPlan()).toEqual([]);
});

test("a default pool with a count and an older version gets that version", async ({ direct }) => {
  await direct.converge(main({ initial_node_count: 1, min_master_version: "1.34", node_version: "1.33" }));
  expect(livePool(direct.emulator, "default-pool", "version")).toMatch(/^1\.33\./);
  expect(await direct.expectEmptyPlan()).toEqual([]);
});

test("node_config beside pool resources is no change, whatever either says", async ({ direct }) => {
  const config = (node_config: object) => ({
    ...main({ ...WITHOUT_DEFAULT, node_config } as never),
    ...poolResource("web", { node_config: { spot: true, machine_type: "n2-standard-4" } }),
  });
  await direct.converge(config({ service_account: account("nodes") }));
  expect(await direct.expectEmptyPlan()).toEqual([]);
  expect(await direct.write(config({ machine_type: "e2-small", preemptible: true })).expectEmptyPlan()).toEqual([]);
});

test("an inline default-pool that is to be removed is used only at creation", async ({ direct }) => {
  const config = (machine_type: string) =>
    main({ remove_default_node_pool: true, node_pool: [inline("default-pool", { node_config: { machine_type } })] });
  expect(writes(await direct.converge(config("e2-small")))).toEqual(["create main", "delete default-pool"]);
  expect(await direct.write(config("e2-medium")).expectEmptyPlan()).toEqual([]);
});

test("a pool resource called default-pool is not taken for the one to remove", async ({ direct, openDirect }) => {
  const config = { ...main(WITHOUT_DEFAULT), ...poolResource("default-pool") };
  await direct.converge(config);
  await direct.expectEmptyPlan();
  const other = await openDirect({ emulator: direct.emulator });
  succeeded(await other.import(MAIN, MAIN_ID));
  expect(writes(await other.converge(main(WITHOUT_DEFAULT)))).toEqual([]);
  await other.expectEmptyPlan();
});

test("switching the removal on later deletes the pool, and says so", async ({ direct }) => {
  await direct.converge(withDefault({}));
  const result = await direct.converge(withDefault({}, { remove_default_node_pool: true }));
  expect(writes(result)).toEqual(["delete default-pool"]);
  expect(texts(result.warnings)).toContain('the pool "default-pool", with its 2 nodes');
  await direct.expectEmptyPlan();
});

test("node_config changes the default pool, not the first one, and replaces no more than that pool", async ({
  direct,
}) => {
  const others = poolResource("a-first");
  await direct.converge({ ...withDefault({ tags: ["a"] }), ...others });
  expect(writes(await direct.converge({ ...withDefault({ tags: ["b"] }), ...others }))).toEqual([
    "update default-pool",
  ]);
  const result = await direct.converge({ ...withDefault({ tags: ["b"], spot: true }), ...others });
  expect([result.plan.actions, writes(result)]).toEqual([
    { [MAIN]: "update" },
    ["delete default-pool", "create default-pool"],
  ]);
  expect(direct.emulator.get(poolPath("default-pool"))).toMatchObject({
    initialNodeCount: 2,
    config: { spot: true, tags: ["b"] },
  });
  expect(await direct.expectEmptyPlan()).toEqual([]);
  expect(writes(await direct.converge({ ...withDefault({ tags: ["c"], spot: true }), ...others }))).toEqual([
    "update default-pool",
  ]);
});

test("node_config of a cluster that lost its default pool before the import makes no call", async ({ direct }) => {
  direct.emulator.add(MAIN_ID);
  direct.emulator.add(poolPath("web"), { initialNodeCount: 1 });
  succeeded(await direct.import(MAIN, MAIN_ID));
  const warnings = await direct.write(withDefault({ spot: true }, { deletion_protection: true })).expectEmptyPlan();
  expect(texts(warnings)).toContain('It describes the pool "default-pool", which the cluster does not have.');
});

test("a cluster that was made by other means imports without a change, and its create-only arguments are none", async ({
  direct,
  openDirect,
}) => {
  await direct.converge({ ...main({ remove_default_node_pool: true }), ...poolResource("web") });
  const other = await openDirect({ emulator: direct.emulator });
  succeeded(await other.import(MAIN, `${ZONE}/main`));
  const config = { ...WITHOUT_DEFAULT, initial_node_count: 3, min_master_version: "1.27", node_config: { spot: true } };
  expect(await other.write(main({ ...config, deletion_protection: true })).expectEmptyPlan()).toEqual([]);
});

test("the default pool and inline pools are made in one request", async ({ direct }) => {
  await direct.converge(withDefault({ tags: ["a"] }, { node_pool: [inline("extra")] }));
  expect([livePools(direct.emulator), livePool(direct.emulator, "default-pool", "config.tags")]).toEqual([
    ["default-pool", "extra"],
    ["a"],
  ]);
  expect(await direct.expectEmptyPlan()).toEqual([]);
});

test("a pool that Autopilot grows overnight is no change", async ({ direct }) => {
  await direct.converge(main({ location: REGION, enable_autopilot: true }));
  const { name } = direct.emulator.provisionPool(MAIN_ID.replace(ZONE, REGION));
  expect([(await direct.converge()).plan.actions, JSON.stringify(storedAt(direct, "node_pool"))]).toEqual([
    {},
    expect.stringContaining(`"${name}"`),
  ]);
});

test("a new Standard cluster without any pool fails the plan", async ({ direct }) => {
  expect(texts((await direct.write(main()).plan()).errors)).toContain("A new cluster needs a pool");
});
