// Reads that lag or mislead, and operations that are someone else's.
import { expect } from "vitest";
import { OLDER } from "../../pool/parts.ts";
import { vm } from "../../scenarios/parts.ts";
import { test } from "../../support/index.ts";
import { names, nodes, POOL_PATH, stored, summaries, VM, VM_PATH, web } from "./parts.ts";

const RESIZED = web({ machine_type: "e2-medium" });
const count = ({ calls }, id: string) => calls.filter((call) => call.id.endsWith(id)).length;

const kubelets = {
  "no kubelet block": { tags: ["a"] },
  "another kubelet setting": { kubelet_config: { pod_pids_limit: 2048 } },
};

for (const [declared, node_config] of Object.entries(kubelets)) {
  for (const isRunning of [true, false]) {
    test.concurrent(`GKE's own upgrade is neither resumed nor awaited (running: ${isRunning}, ${declared})`, async ({
      workspace,
    }) => {
      const { emulator } = workspace;
      await workspace.converge(nodes(node_config, { version: OLDER }));
      const upgrade = emulator.startAutoUpgrade(POOL_PATH, { fail: "Drain timed out" });
      emulator.edit(POOL_PATH, ({ config }) => {
        config.kubeletConfig = { ...config.kubeletConfig, maxParallelImagePulls: 5, cpuCfsQuota: false };
      });
      if (!isRunning) upgrade.finish();
      emulator.clearCalls();
      const { plan, calls, warnings } = await workspace.converge();
      expect([plan.actions, calls, warnings]).toEqual([{}, [], []]);
      expect(await workspace.expectEmptyPlan()).toEqual([]);
      expect(count(emulator, "operations.get")).toBe(0);
    });
  }
}

test.concurrent("a VM that is 404 after its insert is waited for", async ({ workspace }) => {
  workspace.emulator.inject({ method: "instances.insert", effect: { lag: 3 } });
  const created = await workspace.converge(web());
  expect([names(created), created.warnings]).toEqual([["insert"], []]);
  const reads = workspace.emulator.calls.filter(({ id }) => id === "compute.instances.get");
  expect(reads.slice(-4).map(({ status }) => status)).toEqual([404, 404, 404, 200]);
  expect(stored(workspace, VM, "current_status")).toBe("RUNNING");
  expect(await workspace.expectEmptyPlan()).toEqual([]);
});

test.concurrent("a pool that is 404 after its create is waited for", async ({ workspace }) => {
  workspace.emulator.inject({ method: "nodePools.create", effect: { lag: 3 } });
  const created = await workspace.converge(nodes({ tags: ["a"] }));
  expect([names(created), created.warnings]).toEqual([["create"], []]);
  expect(await workspace.expectEmptyPlan()).toEqual([]);
});

test.concurrent("a VM that reads RUNNING after its stop is changed and started", async ({ workspace }) => {
  await workspace.converge(web());
  const lag = workspace.emulator.inject({ method: "instances.stop", effect: { lag: 3 } });
  expect(names(await workspace.converge(RESIZED))).toEqual(["stop", "setMachineType", "start"]);
  expect([lag.hits, workspace.emulator.get(VM_PATH).status]).toEqual([1, "RUNNING"]);
});

test.concurrent("one 404 from the poll of an operation is retried, in both APIs", async ({ open }) => {
  const workspace = await open({ operationMs: 50 });
  const polls = ["zoneOperations.wait", "locations.operations.get"].map((method) =>
    workspace.emulator.inject({ method, effect: "notFound" }),
  );
  const created = await workspace.converge({ ...web(), ...nodes({ tags: ["a"] }) });
  expect([names(created).sort(), created.warnings]).toEqual([["create", "insert"], []]);
  polls.push(workspace.emulator.inject({ method: "zoneOperations.wait", effect: "notFound" }));
  const resized = await workspace.converge({ ...RESIZED, ...nodes({ tags: ["a"] }) });
  expect(names(resized)).toEqual(["stop", "setMachineType", "start"]);
  expect(polls.map(({ hits }) => hits)).toEqual([1, 1, 1]);
});

async function killAtStop(workspace) {
  await workspace.converge(web());
  const stop = workspace.emulator.inject({ method: "instances.stop", effect: "holdAfter" });
  const applying = workspace.write(RESIZED).spawn(["apply", "-auto-approve", "-lock=false"]);
  await stop.arrived;
  applying.signalGroup("SIGKILL");
  await applying.done;
  stop.release();
  await workspace.emulator.idle();
  expect(workspace.emulator.get(VM_PATH).status).toBe("TERMINATED");
}

test.concurrent("after a killed restart, an operation list that is partial once is read again", async ({
  workspace,
}) => {
  await killAtStop(workspace);
  const partial = workspace.emulator.inject({ method: "zoneOperations.list", effect: "partialList" });
  expect(names(await workspace.converge())).toEqual(["setMachineType", "start"]);
  expect(partial.hits).toBe(1);
});

test.concurrent("one that stays partial for a whole apply is not remembered as an answer", async ({ workspace }) => {
  await killAtStop(workspace);
  const partial = workspace.emulator.inject({ method: "zoneOperations.list", effect: "partialList", times: Infinity });
  const blind = await workspace.converge();
  expect(summaries(blind.warnings)).toContain('Cannot tell who stopped VM "web"');
  expect(names(blind)).toEqual(["setMachineType"]);
  partial.release();
  expect(names(await workspace.converge())).toEqual(["start"]);
});

test.concurrent("lists that answer 503 are tried once, and each object is read by itself", async ({ workspace }) => {
  const { emulator } = workspace;
  const fleet = Array.from({ length: 12 }, (_, index) => [`${VM}${index}`, vm(`vm-${index}`)]);
  await workspace.converge(Object.fromEntries(fleet));
  emulator.clearCalls();
  emulator.inject({ method: "list", effect: "unavailable", times: Infinity });
  expect(await workspace.expectEmptyPlan()).toEqual([]);
  const ids = ["instances.list", "disks.list", "instances.get", "disks.get"];
  expect(ids.map((id) => count(emulator, id))).toEqual([1, 1, 12, 12]);
});
