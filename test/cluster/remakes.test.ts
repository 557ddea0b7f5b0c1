// A pool that its cluster deletes and creates again, and pools that two parts of a config reach.
import { expect } from "vitest";
import { type Body, REGION, succeeded, test, unknown, valueAt, ZONE } from "../support/index.ts";
import {
  inline,
  livePool,
  MAIN,
  MAIN_ID,
  main,
  poolOf,
  poolPath,
  poolResource,
  texts,
  V34,
  WITHOUT_DEFAULT,
  withPools,
  writes,
} from "./clusters.ts";

const SPOT = { spot: true };
const NEWER = { secondary_boot_disks: [{ disk_image: "cache", mode: "NEWER" }] };
const withDefault = (more: Body = {}) => main({ initial_node_count: 1, ...more });

test.for([
  ['node_pool["a"]', (node_config: Body) => withPools(inline("a", { node_config }))],
  ["node_config", (node_config: Body) => withDefault({ node_config })],
] as const)("%s is not deleted for a value that GKE may refuse", async ([path, config], { direct }) => {
  await direct.converge(config({}));
  const { errors, calls } = await direct.write(config(NEWER)).apply();
  expect(calls).toEqual([]);
  expect(texts(errors)).toContain(`${path} of Cluster "main" in ${ZONE} cannot be replaced`);
  expect(texts(errors)).toMatch(/"NEWER", which Steady does not know[\s\S]*STEADY_ALLOW=main=replace/);
  direct.env.STEADY_ALLOW = "main=replace";
  expect((await direct.plan()).errors).toEqual([]);
});

test("a pool is not deleted for the same version again, if GKE no longer offers it", async ({ direct }) => {
  const version = "1.30.1-gke.100";
  await direct.converge(withPools(inline("a")));
  direct.emulator.edit(poolPath("a"), (pool) => Object.assign(pool, { version }));
  await direct.write(withPools(inline("a", { version }))).expectEmptyPlan();
  const { errors, calls } = await direct.write(withPools(inline("a", { version, node_config: SPOT }))).apply();
  expect([texts(errors), calls]).toEqual([expect.stringContaining("GKE does not offer that version"), []]);
});

test("the default pool comes back with the configured count, also where state has none", async ({ direct }) => {
  direct.emulator.add(MAIN_ID, { nodePools: [{ name: "default-pool", initialNodeCount: 3 }] });
  succeeded(await direct.import(MAIN, MAIN_ID));
  const result = await direct.converge(main({ initial_node_count: 3, node_config: SPOT }));
  expect(texts(result.warnings)).toContain("with 3 in each zone");
  expect(direct.emulator.nodeCount(poolPath("default-pool"))).toBe(3);
  await direct.expectEmptyPlan();
});

test("the default pool is not upgraded before it is replaced", async ({ direct }) => {
  const at = (version: string, more = {}) =>
    withDefault({ min_master_version: version, node_version: version, ...more });
  await direct.converge(at("1.33"));
  const result = await direct.converge(at("1.34", { node_config: SPOT }));
  expect(writes(result)).toEqual(["update desiredMasterVersion", "delete default-pool", "create default-pool"]);
  expect(livePool(direct.emulator, "default-pool", "version")).toBe(V34);
  await direct.expectEmptyPlan();
});

test("no warning says that a value is kept, if the new pool gets it", async ({ direct }) => {
  const sized = (count: number, more = {}) => withPools({ name: "a", initial_node_count: count, ...more });
  await direct.converge(sized(1));
  expect(texts(await direct.write(sized(5)).expectEmptyPlan())).toContain("is not changed");
  expect(texts((await direct.converge(sized(5, { node_config: SPOT }))).warnings)).not.toContain("is not changed");
  expect(direct.emulator.nodeCount(poolPath("a"))).toBe(5);
});

test("a warning names each pool that is disrupted, and not only the worst", async ({ direct }) => {
  const zones = [ZONE, `${REGION}-b`];
  const [a, b, c, d] = [
    inline("a"),
    inline("b"),
    inline("c", { node_count: 2 }),
    inline("d", { node_locations: zones }),
  ];
  await direct.converge(withPools(a, b, c, d));
  const rolled = inline("b", { node_config: { machine_type: "e2-small" } });
  const { warnings } = await direct
    .write(withPools(rolled, inline("c"), inline("d", { node_locations: [ZONE] })))
    .plan();
  for (const words of [
    'the pool "a", with',
    'rolls through 1 node of the pool "b"',
    '"c" shrinks',
    '"d" changes its zones',
  ]) {
    expect(texts(warnings)).toContain(words);
  }
});

test.for(["after", "before"])(
  "a block is warned of a resource with its name that is planned %s it, and may not replace that one's pool",
  async (order, { direct }) => {
    const own = poolResource("own", order === "before" ? { cluster: "main" } : {});
    const config = (...more: Body[]) => ({ ...own, ...withPools(inline("a"), ...more) });
    await direct.converge(withPools(inline("a")));
    await direct.converge(config());
    expect(texts(await direct.write(config(inline("own"))).expectEmptyPlan())).toMatch(/"own".* is declared twice/);
    const { errors, calls } = await direct.write(config(inline("own", { node_config: SPOT }))).apply();
    expect([texts(errors), calls]).toEqual([
      expect.stringContaining("stays in the config, but this plan deletes it"),
      [],
    ]);
  },
);

test("a replacement for a value that is not known yet says that it may not come about", async ({ direct }) => {
  await direct.converge(withPools(inline("a")));
  const { warnings } = await direct.write(withPools(inline("a", { node_config: { spot: unknown(false) } }))).plan();
  expect(texts(warnings)).toContain('node_pool["a"].node_config.spot is not known until apply');
});

test("a pool resource keeps to its plan when its cluster moves it in the same apply", async ({ direct }) => {
  const config = (zone: string, node_count: number) => ({
    ...main({ ...WITHOUT_DEFAULT, node_locations: [zone] }),
    ...poolResource("own", { node_count }),
  });
  await direct.converge(config(`${REGION}-b`, 1));
  expect(writes(await direct.converge(config(`${REGION}-c`, 2))).at(-1)).toBe("setSize own");
  await direct.converge();
  expect(valueAt(direct.state(poolOf("own")), "node_locations")).toEqual([ZONE, `${REGION}-c`]);
});
