import { expect } from "vitest";
import { type Body, type Config, REGION, succeeded, test, ZONE } from "../support/index.ts";
import {
  inline,
  livePool,
  MAIN,
  MAIN_ID,
  main,
  poolPath,
  poolResource,
  storedAt,
  texts,
  V33,
  V34,
  V35,
  WITHOUT_DEFAULT,
  writes,
} from "./clusters.ts";

const at = (min_master_version: string, more: Body = {}) =>
  main({ initial_node_count: 1, min_master_version, ...more });
const on = (channel: string) => ({ release_channel: { channel } });
const DAILY = { daily_maintenance_window: { start_time: "03:00" } };
const [B, C] = ["b", "c"].map((letter) => `${REGION}-${letter}`);

test("the calls go in order: channel, control plane, pools, maintenance policy", async ({ direct }) => {
  const config = (version: string, more: Body) =>
    main({ min_master_version: version, node_pool: [inline("a", { version })], ...more });
  await direct.converge(config("1.35", { ...on("REGULAR"), maintenance_policy: DAILY }));
  const maintenance_policy = {
    ...DAILY,
    maintenance_exclusion: [
      { exclusion_name: "sale", start_time: "2040-01-01T00:00:00Z", end_time: "2040-01-08T00:00:00Z" },
    ],
  };
  const result = await direct.converge(config("1.36", { ...on("RAPID"), maintenance_policy }));
  expect(writes(result)).toEqual([
    "update desiredReleaseChannel",
    "update desiredMasterVersion",
    "update a",
    "setMaintenancePolicy main",
  ]);
  await direct.expectEmptyPlan();
});

test("an upgrade takes a zonal control plane down, and not a regional one", async ({ openDirect }) => {
  const upgrade = async (location: string) => {
    const direct = await openDirect();
    await direct.converge(at("1.33", { location }));
    const { warnings } = await direct.converge(at("1.34", { location }));
    expect(storedAt(direct, "master_version")).toBe(V34);
    return texts(warnings);
  };
  expect(await upgrade(ZONE)).toMatch(/\(disruption: interrupt\)[\s\S]*Lost: the use of the Kubernetes API/);
  expect(await upgrade(REGION)).toMatch(/^Check the change[\s\S]*the Kubernetes API stays up/);
});

test("the floor sends nothing once it is met, and latest is resolved once", async ({ direct }) => {
  await direct.converge(at("1.33"));
  direct.emulator.autoUpgrade(MAIN_ID, V34);
  await direct.expectEmptyPlan();
  for (const floor of ["1.34", "1.20"]) expect(writes(await direct.converge(at(floor)))).toEqual([]);
  expect(writes(await direct.converge(at("latest")))).toEqual(["update desiredMasterVersion"]);
  direct.emulator.add(MAIN_ID.replace("main", "other"), { currentMasterVersion: "1.35.9-gke.1" });
  await direct.expectEmptyPlan();
});

test.for<[string, Body, Body, string]>([
  [
    "skips a minor",
    { min_master_version: "1.33" },
    { min_master_version: "1.35" },
    'First apply min_master_version = "1.34"',
  ],
  [
    "leaves the channel",
    on("STABLE"),
    { min_master_version: "1.36" },
    "does not offer that version in the channel STABLE",
  ],
  [
    "joins a channel without the version",
    { ...on("RAPID"), min_master_version: "1.36" },
    on("STABLE"),
    "cannot join the channel STABLE",
  ],
  ["puts the default pool ahead", { min_master_version: "1.33" }, { node_version: "1.34" }, "Nodes may not be newer"],
  [
    "puts an inline pool ahead",
    { min_master_version: "1.33" },
    { node_pool: [inline("a", { version: V34 })] },
    "Nodes may not be newer",
  ],
  [
    "leaves a pool three minors behind",
    { min_master_version: "1.34", node_pool: [inline("old", { version: "1.32" })] },
    { min_master_version: "1.35" },
    'First upgrade "old" (1.32',
  ],
])("a step that %s fails the plan", async ([, from, to, reason], { direct }) => {
  await direct.converge(main({ initial_node_count: 1, ...from }));
  const { errors, requests } = await direct.write(main({ initial_node_count: 1, ...from, ...to })).apply();
  expect([texts(errors), requests]).toEqual([expect.stringContaining(reason), []]);
});

test("a pool resource may go as far as its cluster's plan takes the control plane", async ({ direct }) => {
  const config = (floor: string, version: string) => ({
    ...at(floor, WITHOUT_DEFAULT),
    ...poolResource("web", { version }),
  });
  await direct.converge(config("1.33", V33));
  expect(texts((await direct.write(config("1.33", V34)).plan()).errors)).toContain("Nodes may not be newer");
  expect(texts((await direct.write(config("1.34", V35)).plan()).errors)).toContain("Nodes may not be newer");
  expect(writes(await direct.converge(config("1.34", V34)))).toEqual(["update desiredMasterVersion", "update web"]);
});

test("a pool whose cluster is managed elsewhere gets a warning, as that may be upgraded first", async ({ direct }) => {
  direct.emulator.add(MAIN_ID, { currentMasterVersion: V33 });
  await direct.converge(poolResource("web", { cluster: "main" }));
  const { errors, warnings } = await direct.write(poolResource("web", { cluster: "main", version: V34 })).plan();
  expect([errors, texts(warnings)]).toEqual([[], expect.stringContaining("Nodes may not be newer")]);
});

test("a two-step upgrade soaks until the config completes it", async ({ direct }) => {
  const soaks = { rollback_safe_upgrade: { control_plane_soak_duration: "24h" } };
  await direct.converge(at("1.33", soaks));
  await direct.converge(at("1.34", soaks));
  expect(storedAt(direct, "emulated_version")).toBe("1.33");
  expect(texts((await direct.write(at("1.35", soaks)).plan()).errors)).toContain(
    'set desired_emulated_version = "1.34"',
  );
  const result = await direct.converge(at("1.35", { desired_emulated_version: "1.34" }));
  expect(writes(result)).toEqual(["update desiredEmulatedVersion", "update desiredMasterVersion"]);
});

test("node_locations moves every pool, and the plan names each zone that any pool leaves", async ({ direct }) => {
  const config = (node_locations: string[]) =>
    main({ node_locations, node_pool: [inline("a"), inline("pinned", { node_locations: [ZONE, B] })] });
  await direct.converge(config([B]));
  direct.emulator.add(poolPath("theirs"), { initialNodeCount: 1, locations: [`${REGION}-f`] });
  const result = await direct.converge(config([C]));
  expect(writes(result)).toEqual(["update desiredLocations", "update desiredLocations", "update pinned"]);
  expect(texts(result.warnings)).toMatch(
    /interrupt[\s\S]*nodes in us-central1-b.*nodes in us-central1-f[\s\S]*those of other resources too/,
  );
  const zonesOf = (name: string) => (livePool(direct.emulator, name, "locations") as string[]).toSorted();
  expect(["a", "theirs", "pinned"].map(zonesOf)).toEqual([
    [ZONE, C],
    [ZONE, C],
    [ZONE, B],
  ]);
  expect(await direct.expectEmptyPlan()).toEqual([]);
});

test("a change waits while the cluster is busy or the API answers 429, and the state stays true", async ({
  direct,
}) => {
  const { emulator } = direct;
  await direct.converge(at("1.33"));
  const occupation = emulator.occupy(poolPath("default-pool"));
  emulator.inject({ method: "clusters.update", times: 3, effect: { status: 429, reason: "rateLimitExceeded" } });
  void emulator
    .inject({ method: "clusters.update", nth: 6, effect: { lag: 0 } })
    .arrived.then(() => occupation.finish());
  const { requests } = await direct.converge(at("1.34"));
  expect(requests.map(({ status }) => status).join()).toMatch(/^(429,){3}(400,)+200$/);
  expect(storedAt(direct, "master_version")).toBe(V34);
  expect(direct.memory(MAIN).unfinished?.fields).toBeUndefined();
});

test.for<[string, Config, string]>([
  ["an inline pool", at("1.33", { node_pool: [inline("a", { version: "1.34" })] }), "create a"],
  ["the default pool", at("1.33", { node_version: "1.34" }), "update default-pool"],
  ["a pool resource", { ...at("1.33"), ...poolResource("own", { version: "1.34" }) }, "create own"],
  ["the next upgrade", at("1.35"), "update desiredMasterVersion"],
])("without a refresh, %s is held to the version that GKE has upgraded to", async ([, config, call], { direct }) => {
  await direct.converge(at("1.33"));
  expect((await direct.write(config).plan({ refresh: false })).errors).toHaveLength(1);
  direct.emulator.changeCluster(MAIN_ID, { currentMasterVersion: V34 });
  expect(writes(succeeded(await direct.apply({ refresh: false })))).toEqual([call]);
});
