import { expect } from "vitest";
import { ContainerOperations } from "../../src/google/api/container-operations.ts";
import { containerFailure, progressOf } from "../../src/google/api/container-status.ts";
import { test } from "../support/index.ts";
import { bodies, CLUSTER, deployPatchFails, live, nodes, POOL, stored, taint, WEB, web } from "./parts.ts";

const tagged = (...tags: string[]) => nodes({ tags });
const names = ({ requests }) => requests.map(({ name }) => name);
const pools = (direct) => direct.emulator.list(`${CLUSTER}/nodePools`).map(({ name }) => name);
const stockout = { failOperation: "RESOURCE_EXHAUSTED", message: "GCE_STOCKOUT" };

/** Applies until the first poll of an operation, where the engine is killed. GKE then ends the operation. */
async function killed(direct, config) {
  const poll = direct.emulator.inject({ method: "operations.get", effect: "holdBefore" });
  const kill = new AbortController();
  const applying = direct.write(config).apply({ kill: kill.signal });
  await poll.arrived;
  kill.abort();
  await applying;
  poll.release();
  await direct.emulator.idle();
}

test("progress and failures count nodes, and NODES_DONE includes those that failed", () => {
  const counting = (counts) => ({
    name: "op-1",
    status: "DONE",
    progress: { metrics: Object.entries(counts).map(([name, count]) => ({ name, intValue: String(count) })) },
  });
  expect(progressOf(counting({}))).toBeUndefined();
  expect(progressOf(counting({ NODES_TOTAL: 12, NODES_DONE: 3 }))).toBe("3 of 12 nodes");
  expect(containerFailure(counting({ NODES_TOTAL: 2, NODES_DONE: 2, NODES_FAILED: 0 }))).toBeUndefined();
  const failed = { ...counting({ NODES_TOTAL: 12, NODES_DONE: 4, NODES_FAILED: 1 }), statusMessage: "Stuck" };
  expect(containerFailure({ ...failed, error: { code: 13, message: "Stuck" } }).message).toBe(
    "Stuck [operation op-1; nodes: 1 failed and 3 finished, of 12]",
  );
});

test("polling starts quickly, backs off to a limit, and obeys poll_interval", async () => {
  async function pausesOf(pollIntervalMs?: number) {
    const pauses: number[] = [];
    const client = {
      pollIntervalMs,
      pause: async (ms) => void pauses.push(ms),
      poll: async () => ({ status: 200, body: { status: pauses.length < 40 ? "RUNNING" : "DONE" } }),
    };
    await new ContainerOperations(client).wait("container/op", undefined, { signal: new AbortController().signal });
    return pauses;
  }
  const pauses = await pausesOf();
  expect([pauses[0], pauses.at(-1)]).toEqual([100, 10_000]);
  expect(pauses).toEqual(pauses.toSorted((a, b) => a - b));
  expect(new Set(await pausesOf(700))).toEqual(new Set([700]));
});

test("a refused update is an error, is not retried, and leaves the old value in state", async ({ direct }) => {
  await direct.converge(tagged("a"));
  const effect = { status: 400, reason: "failedPrecondition", message: "The pool is in a bad way." };
  direct.emulator.inject({ method: "nodePools.update", effect });
  const result = await direct.write(tagged("b")).apply();
  expect(result.errors).toMatchObject([{ detail: expect.stringContaining("in a bad way") }]);
  expect(names(result)).toEqual(["update"]);
  expect(stored(direct, "node_config.tags")).toEqual(["a"]);
});

for (const keep of [true, false]) {
  test(`a failed roll is announced and sent again, but not the step before it (keep: ${keep})`, async ({ direct }) => {
    await direct.converge(web());
    direct.emulator.inject({ ...deployPatchFails(keep), nth: 2 });
    expect((await direct.write(nodes({ tags: ["a"], disk_size_gb: 200 })).apply()).errors).toHaveLength(1);
    const { requests, warnings } = await direct.converge();
    expect(bodies(requests)).toEqual([{ machineType: "e2-medium", diskSizeGb: "200" }]);
    expect(warnings.map(({ summary }) => summary).join()).toContain("disruption: restart");
    await direct.expectEmptyPlan();
  });

  test(`taints and labels of a failed update stay ours, so the old config undoes it (keep: ${keep})`, async ({
    direct,
  }) => {
    const [old, next] = ["old", "new"].map((key) => nodes({ labels: { [key]: "1" }, taint: [taint(key, "1")] }));
    await direct.converge(old);
    direct.emulator.inject({ ...deployPatchFails(keep), nth: 2 });
    expect((await direct.write(next).apply()).errors).toHaveLength(1);
    const retry = await direct.copy();
    expect((await retry.plan()).details[POOL].planned.node_config.effective_taints).toEqual([taint("new", "1")]);
    await direct.converge(old);
    expect(live(direct.emulator, "config.taints")).toEqual([taint("old", "1")]);
    expect(live(direct.emulator, "config.labels")).toEqual({ old: "1" });
    await direct.expectEmptyPlan();
  });
}

test("an update that failed after a hard kill is sent again, from any machine", async ({ direct }) => {
  await direct.converge(tagged("a"));
  direct.emulator.inject(deployPatchFails(true));
  await killed(direct, tagged("b"));
  const elsewhere = await direct.copy();
  const { requests, warnings } = await elsewhere.converge();
  expect(bodies(requests)).toEqual([{ tags: { tags: ["b"] } }]);
  expect(warnings.map(({ detail }) => detail).join()).toContain("DeployPatch failed");
  expect(await elsewhere.expectEmptyPlan()).toEqual([]);
});

test("a disk size that failed after a hard kill can be taken back", async ({ direct }) => {
  await direct.converge(nodes({ disk_size_gb: 100 }));
  direct.emulator.inject(deployPatchFails(true));
  await killed(direct, nodes({ disk_size_gb: 200 }));
  const { requests } = await direct.converge(nodes({ disk_size_gb: 100 }));
  expect(bodies(requests)).toEqual([{ machineType: "e2-medium", diskSizeGb: "100" }]);
  await direct.expectEmptyPlan();
});

test("GPUs that are up for resending do not turn a new machine type into a replacement", async ({ direct }) => {
  const gpus = (count, machine_type) =>
    nodes({ machine_type, guest_accelerator: [{ type: "nvidia-tesla-t4", count }] });
  await direct.converge(gpus(1, "n1-standard-4"));
  direct.emulator.inject(deployPatchFails(true));
  await direct.write(gpus(2, "n1-standard-4")).apply();
  expect(names(await direct.converge(gpus(2, "n1-standard-8")))).toEqual(["update", "update"]);
});

test("an update that succeeded after a hard kill is not sent again", async ({ direct }) => {
  await direct.converge(tagged("a"));
  await killed(direct, tagged("b"));
  expect(await direct.expectEmptyPlan()).toEqual([]);
});

test("an update that fails after Ctrl-C is sent again", async ({ direct }) => {
  await direct.converge(tagged("a"));
  direct.emulator.inject(deployPatchFails(true));
  const poll = direct.emulator.inject({ method: "operations.get", effect: "holdBefore" });
  const control = new AbortController();
  const applying = direct.write(tagged("b")).apply({ signal: control.signal });
  await poll.arrived;
  control.abort();
  expect((await applying).errors).toHaveLength(1);
  poll.release();
  expect(names(await direct.converge())).toEqual(["update"]);
});

for (const effect of ["lostReply", "cutBody", { status: 503, reason: "backendError", after: true }]) {
  test(`each call is made once although its reply is lost (${effect.status ?? effect})`, async ({ direct }) => {
    direct.emulator.inject({ mutating: true, effect, times: Infinity });
    expect(names(await direct.converge(web()))).toEqual(["create"]);
    expect(names(await direct.converge(nodes({ disk_size_gb: 200 }, { node_count: 2 })))).toEqual([
      "setSize",
      "update",
    ]);
    const destroyed = await direct.destroy();
    expect([names(destroyed), destroyed.errors, pools(direct)]).toEqual([["delete"], [], []]);
  });
}

test("a call that never arrived is sent again, and an older operation does not stand in for it", async ({ direct }) => {
  await direct.converge(tagged("a"));
  await direct.converge(tagged("b"));
  direct.emulator.inject({ method: "nodePools.update", effect: "reset" });
  expect(names(await direct.converge(tagged("c")))).toEqual(["update", "update"]);
  expect(live(direct.emulator, "config.tags")).toEqual(["c"]);
});

test("without leave to list operations, a pool is still created and changed", async ({ direct }) => {
  direct.emulator.inject({ method: "operations.list", effect: "permission", times: Infinity });
  await direct.converge(tagged("a"));
  await direct.converge(tagged("b"));
  expect(live(direct.emulator, "config.tags")).toEqual(["b"]);
});

test("a failed create is an error although the pool exists, and the next apply replaces it", async ({ direct }) => {
  direct.emulator.inject({ method: "nodePools.create", effect: { ...stockout, keep: true } });
  const { errors } = await direct.write(web()).apply();
  expect(errors).toMatchObject([{ detail: expect.stringMatching(/GCE_STOCKOUT.*\[operation operation-/s) }]);
  const again = await direct.converge();
  expect(names(again)).toEqual(["delete", "create"]);
  expect(again.warnings).toMatchObject([
    { summary: expect.stringContaining("is not healthy"), detail: expect.stringContaining("ERROR") },
    {
      summary: expect.stringContaining("is replaced by this change"),
      detail: expect.stringContaining("all of its nodes"),
    },
  ]);
});

test("a failed create that leaves nothing leaves no state", async ({ direct }) => {
  direct.emulator.inject({ method: "nodePools.create", effect: stockout });
  expect((await direct.write(web()).apply()).errors).toHaveLength(1);
  expect(direct.state(POOL)).toBeUndefined();
  expect(names(await direct.converge())).toEqual(["create"]);
});

test("a create whose operation ends well is an error if the pool is broken", async ({ direct }) => {
  const poll = direct.emulator.inject({ method: "operations.get", effect: "holdBefore" });
  const applying = direct.write(web()).apply();
  await poll.arrived;
  await direct.emulator.idle();
  direct.emulator.edit(WEB, (pool) => Object.assign(pool, { status: "ERROR", statusMessage: "No node registered." }));
  poll.release();
  expect((await applying).errors).toMatchObject([{ detail: expect.stringContaining("No node registered.") }]);
  expect(direct.stored.get(POOL).tainted).toBe(true);
});

for (const [what, config] of Object.entries({
  name: web(),
  name_prefix: web({ name: undefined, name_prefix: "web-" }),
})) {
  test(`a killed create is picked up, not doubled (${what})`, async ({ direct }) => {
    await killed(direct, config);
    expect(names(await direct.converge())).toEqual([]);
    expect(pools(direct)).toEqual([stored(direct, "name")]);
    await direct.expectEmptyPlan();
  });

  test(`a killed create that failed is still an error (${what})`, async ({ direct }) => {
    direct.emulator.inject({ method: "nodePools.create", effect: { ...stockout, keep: true } });
    await killed(direct, config);
    expect((await direct.apply()).errors).toMatchObject([{ detail: expect.stringContaining("GCE_STOCKOUT") }]);
    expect(pools(direct)).toEqual([stored(direct, "name")]);
  });
}

for (const fails of [false, true]) {
  test(`after Ctrl-C, the next plan awaits a pool that is still provisioning (fails: ${fails})`, async ({ direct }) => {
    const { emulator } = direct;
    const effect = fails ? { ...stockout, keep: true } : "holdOperation";
    const create = emulator.inject({ method: "nodePools.create", effect });
    const poll = emulator.inject({ method: "operations.get", effect: "holdBefore" });
    const control = new AbortController();
    const applying = direct.write(web({ name: undefined, name_prefix: "web-" })).apply({ signal: control.signal });
    await poll.arrived;
    control.abort();
    expect((await applying).warnings).toMatchObject([{ summary: expect.stringContaining("still being created") }]);
    poll.release();

    const awaited = emulator.inject({ method: "operations.get", effect: "holdAfter" });
    const planning = direct.expectEmptyPlan();
    await awaited.arrived;
    awaited.release();
    create.release();
    expect((await planning).map(({ detail }) => detail.includes("GCE_STOCKOUT"))).toEqual(fails ? [true, true] : []);
    expect(pools(direct)).toEqual([stored(direct, "name")]);
  });
}

test("two pools with one prefix get a name each, also after a kill", async ({ direct }) => {
  const body = web({ name: undefined, name_prefix: "web-" })[POOL];
  const config = { [POOL]: body, [`${POOL}2`]: body };
  await killed(direct, config);
  expect(names(await direct.converge())).toEqual(["create"]);
  expect(pools(direct)).toEqual(
    Object.keys(config)
      .map((address) => direct.state(address).name)
      .sort(),
  );
  expect(stored(direct, "name")).toMatch(/^web-[\da-f]{26}$/);
});

test("a journal entry does not claim someone else's pool of the same name", async ({ direct }) => {
  await killed(direct, nodes({ machine_type: "e2-standard-4" }));
  direct.emulator.remove(WEB);
  const other = await direct.copy();
  await other.converge(nodes({ machine_type: "e2-small" }));
  expect((await direct.apply()).errors).toMatchObject([{ summary: expect.stringContaining("already exists") }]);
  expect(direct.state(POOL)).toBeUndefined();
});

for (const refusal of ["incompatible", "wait", "updating"]) {
  test(`a busy pool is waited for, and what changed meanwhile is kept (${refusal})`, async ({ direct }) => {
    await direct.converge(nodes({ labels: { ours: "1" } }));
    const upgrade = direct.emulator.occupy(WEB, { refusal });
    const applying = direct.converge(nodes({ labels: { ours: "2" } }));
    await upgrade.refused;
    direct.emulator.edit(WEB, ({ config }) => Object.assign(config.labels, { theirs: "1" }));
    upgrade.finish();
    await applying;
    expect(live(direct.emulator, "config.labels")).toEqual({ ours: "2", theirs: "1" });
  });
}

test("waiting for a busy cluster ends at the timeout, or at Ctrl-C with what is in the way", async ({ direct }) => {
  await direct.converge(tagged("a"));
  const upgrade = direct.emulator.occupy(CLUSTER);
  const timedOut = await direct.write(nodes({ tags: ["b"] }, { timeouts: { update: "300ms" } })).apply();
  expect(timedOut.errors[0].detail).toContain("time limit of 300ms");

  const retry = direct.emulator.inject({ method: "nodePools.update", nth: 3, effect: "holdBefore" });
  const control = new AbortController();
  const applying = direct.write(tagged("b")).apply({ signal: control.signal });
  await retry.arrived;
  control.abort();
  expect((await applying).errors[0].detail).toContain(upgrade.name);
  expect(stored(direct, "node_config.tags")).toEqual(["a"]);
});
