// Creating, replacing and destroying a cluster.

import { expect } from "vitest";
import type { Emulator } from "../../src/emulator/index.ts";
import { succeeded, test } from "../support/index.ts";
import {
  inline,
  livePools,
  MAIN,
  MAIN_ID,
  main,
  poolOf,
  poolResource,
  storedAt,
  texts,
  WITHOUT_DEFAULT,
  writes,
} from "./clusters.ts";

const PROTECTED = { ...WITHOUT_DEFAULT, deletion_protection: undefined };
/** A create cannot carry either. */
const LATE = {
  addons_config: { gce_persistent_disk_csi_driver_config: { enabled: false } },
  node_pool_auto_config: { linux_node_config: { cgroup_mode: "CGROUP_MODE_V2" } },
};

test("the destroy of a protected cluster fails in the plan, before any of its pools is deleted", async ({ direct }) => {
  await direct.converge({ ...main(PROTECTED), ...poolResource("web") });
  const { errors, requests } = await direct.destroy();
  expect([texts(errors), requests]).toEqual([expect.stringContaining("first apply deletion_protection = false"), []]);
});

test("a replacement counts every pool and node, and takes along the pools that name the cluster", async ({
  direct,
}) => {
  const config = (more = {}) => ({
    ...main({ node_pool: [inline("a", { node_count: 2 })], ...more }),
    ...poolResource("web"),
  });
  await direct.converge(config());
  direct.emulator.add(`${MAIN_ID}/nodePools/theirs`, { initialNodeCount: 4 });
  const result = await direct.converge(config({ enable_kubernetes_alpha: false, default_max_pods_per_node: 32 }));
  expect(result.plan.actions).toEqual({ [MAIN]: "replace", [poolOf("web")]: "replace" });
  expect(texts(result.warnings)).toMatch(
    /Cluster "main" .* is replaced[\s\S]*all of its pools \(3\).*all of its nodes \(7\)/,
  );
  expect(livePools(direct.emulator)).toEqual(["a", "web"]);
  await direct.expectEmptyPlan();
});

test("a cluster that is declared without its import takes no pool along", async ({ direct }) => {
  direct.emulator.add(MAIN_ID);
  await direct.converge(poolResource("web", { cluster: "main" }));
  const { plan, errors } = await direct.write({ ...main(WITHOUT_DEFAULT), ...poolResource("web") }).apply();
  expect([plan.actions, texts(errors)]).toEqual([{ [MAIN]: "create" }, expect.stringContaining("already exists")]);
  expect(livePools(direct.emulator)).toEqual(["web"]);
});

test("-replace of an unprotected cluster is allowed, and takes its pools along", async ({ direct }) => {
  await direct.converge({ ...main(WITHOUT_DEFAULT), ...poolResource("web") });
  const { actions } = succeeded(await direct.plan({ replace: [MAIN] }));
  expect(actions).toEqual({ [MAIN]: "replace", [poolOf("web")]: "replace" });
});

test("drift alone does not replace a cluster", async ({ direct }) => {
  await direct.converge(main({ ...WITHOUT_DEFAULT, default_max_pods_per_node: 32 }));
  direct.emulator.changeCluster(MAIN_ID, { defaultMaxPodsConstraint: { maxPodsPerNode: "64" } });
  expect(texts((await direct.plan()).errors)).toContain("No edit of the config asks for this replacement");
});

test("what a create cannot carry follows it, whatever its level would be later", async ({ direct }) => {
  const result = await direct.converge(main({ ...WITHOUT_DEFAULT, ...LATE, cluster_autoscaling: AUTOSCALING }));
  expect([writes(result).toSorted(), result.warnings]).toEqual([
    [
      "create main",
      "delete default-pool",
      "update desiredAddonsConfig",
      "update desiredNodePoolAutoConfigLinuxNodeConfig",
    ],
    [],
  ]);
  expect(await direct.expectEmptyPlan()).toEqual([]);
});

const AUTOSCALING = {
  enabled: true,
  resource_limits: ["cpu", "memory"].map((resource_type) => ({ resource_type, maximum: 64 })),
};

test("a create that runs out of time is picked up, and finished", async ({ direct }) => {
  const fault = direct.emulator.inject({ method: "clusters.create", effect: "holdOperation" });
  const { errors } = await direct.write(main({ ...PROTECTED, timeouts: { create: "2s" } })).apply();
  expect(texts(errors)).toContain("Stopped waiting");
  fault.release();
  expect(writes(await direct.converge(main(PROTECTED)))).toEqual(["delete default-pool"]);
  await direct.expectEmptyPlan();
});

function atPoll(emulator: Emulator, nth: number, act: () => void): void {
  const held = emulator.inject({ method: "operations.get", nth, effect: "holdBefore" });
  void held.arrived.then(act).then(held.release);
}

test("a create that the incumbent left running is awaited, and its default pool is then deleted", async ({
  direct,
  openDirect,
}) => {
  const { emulator } = direct;
  const cancel = new AbortController();
  const fault = emulator.inject({ method: "clusters.create", effect: "holdOperation" });
  atPoll(emulator, 1, () => cancel.abort());
  // The incumbent asks for a real default pool, and stores its plan with the operation's name.
  await direct.write(main({ initial_node_count: 1 })).apply({ signal: cancel.signal });
  const operation = String(direct.memory(MAIN).unfinished?.operation?.split("/").at(-1));
  const adopter = await openDirect({ emulator });
  const state = { ...direct.state(MAIN), remove_default_node_pool: true, operation };
  adopter.stored.set(MAIN, { state, memory: undefined as never });

  atPoll(emulator, 3, () => fault.release());
  const result = await adopter.converge(main(WITHOUT_DEFAULT));
  expect([writes(result), storedAt(adopter, "operation")]).toEqual([["delete default-pool"], null]);
  expect(texts(result.warnings)).toContain('the pool "default-pool", with its 1 node');
  await adopter.expectEmptyPlan();
});

test("a create that ends in ERROR is not blocked by its own protection, but a cluster that has worked is", async ({
  direct,
}) => {
  direct.emulator.inject({ method: "clusters.create", effect: { failOperation: "INTERNAL", keep: true } });
  expect(texts((await direct.write(main(PROTECTED)).apply()).errors)).toContain("Could not create");
  expect(writes(succeeded(await direct.apply()))).toEqual(["delete main", "create main", "delete default-pool"]);
  direct.emulator.changeCluster(MAIN_ID, { status: "ERROR" });
  const { errors, warnings } = await direct.plan({ replace: [MAIN] });
  expect([texts(errors), texts(warnings)]).toEqual([
    expect.stringContaining("may not be deleted"),
    expect.stringContaining("is not healthy"),
  ]);
});

test("timeouts.read limits a refresh", async ({ direct }) => {
  await direct.converge(main({ ...WITHOUT_DEFAULT, timeouts: { read: "1ms" } }));
  direct.emulator.inject({ method: "clusters.get", effect: "holdBefore" });
  expect(texts((await direct.plan()).errors)).toContain("The time limit of 1ms ran out.");
});
