// Real signals to the real OpenTofu, while it restarts one VM and creates one object of each other kind.
import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { VM, vm } from "../scenarios/parts.ts";
import { readStream } from "../support/engine-output.ts";
import { PROJECT, REGION, succeeded, test, type Workspace, ZONE } from "../support/index.ts";
import type { Running } from "../support/process.ts";

const IN_ZONE = `projects/${PROJECT}/zones/${ZONE}`;
const CLUSTER = `projects/${PROJECT}/locations/${ZONE}/clusters/main`;
const APPLY = ["apply", "-auto-approve", "-json"];
const web = (machine_type: string) => ({ [VM]: vm("web", { machine_type, allow_stopping_for_update: true }) });

const CREATES = [
  {
    address: "google_compute_instance.new",
    method: "instances.insert",
    path: `${IN_ZONE}/instances/new`,
    body: vm("new"),
  },
  {
    address: "google_compute_disk.new",
    method: "disks.insert",
    path: `${IN_ZONE}/disks/data`,
    body: { name: "data", size: 10 },
  },
  {
    address: "google_compute_address.new",
    method: "addresses.insert",
    path: `projects/${PROJECT}/regions/${REGION}/addresses/front`,
    body: { name: "front" },
  },
  {
    address: "google_container_node_pool.new",
    method: "nodePools.create",
    path: `${CLUSTER}/nodePools/work`,
    body: { name: "work", cluster: CLUSTER, node_count: 1 },
  },
];
const CONFIG = { ...web("e2-medium"), ...Object.fromEntries(CREATES.map(({ address, body }) => [address, body])) };

const apply = async (workspace: Workspace) => readStream(await workspace.run(APPLY));
const statusOfWeb = ({ emulator }: Workspace) => emulator.get(`${IN_ZONE}/instances/web`)?.status;

/** Starts the apply, and calls `interrupt` when the VM is stopped and every create is running. */
async function interrupted(workspace: Workspace, interrupt: (tofu: Running) => void) {
  const { emulator } = workspace;
  emulator.add(CLUSTER);
  succeeded(await apply(workspace.write(web("e2-small"))));
  emulator.clearCalls();
  const holds = [
    emulator.inject({ method: "setMachineType", effect: "holdAfter" }),
    ...CREATES.map(({ method }) => emulator.inject({ method, effect: "holdOperation" })),
  ];
  const tofu = workspace.write(CONFIG).spawn(APPLY);
  const early = tofu.done.then(({ output }) => output);
  expect(await Promise.race([early, Promise.all(holds.map(({ arrived }) => arrived)).then(() => "")])).toBe("");
  expect(statusOfWeb(workspace)).toBe("TERMINATED");
  interrupt(tofu);
  const exit = await tofu.done;
  for (const hold of holds) hold.release();
  return exit;
}

async function expectSettled(workspace: Workspace) {
  const { emulator } = workspace;
  await workspace.expectEmptyPlan();
  expect(emulator.get(`${IN_ZONE}/instances/web`)).toMatchObject({
    status: "RUNNING",
    machineType: expect.stringMatching(/e2-medium$/),
  });
  for (const { address, method, path } of CREATES) {
    expect(workspace.state(address)?.id).toBe(path);
    expect(emulator.calls.filter(({ id }) => id.endsWith(`.${method}`))).toHaveLength(1);
  }
  const harsh = emulator.calls.filter(({ name }) => ["stop", "delete"].includes(name));
  expect(harsh.map(({ name }) => name)).toEqual(["stop"]);
}

test.concurrent.for(["the same folder", "a fresh folder"])("SIGINT, resumed in %s", async (where, { workspace }) => {
  const exit = await interrupted(workspace, (tofu) => tofu.signalGroup("SIGINT"));
  expect(exit.code).toBe(1);
  expect(exit.output).toContain("Steady started the VM again.");
  expect(statusOfWeb(workspace)).toBe("RUNNING");
  expect(workspace.state(VM)).toMatchObject({ machine_type: "e2-medium", current_status: "RUNNING" });
  for (const { address } of CREATES) expect(workspace.instances()[address].status).toBeUndefined();

  const next = where === "a fresh folder" ? await workspace.copy() : workspace;
  succeeded(await apply(next));
  await expectSettled(next);
});

function killProvider({ pid }: Running) {
  const table = execFileSync("ps", ["-A", "-o", "pid=", "-o", "ppid="], { encoding: "utf8" });
  const rows = table.split("\n").map((row) => row.trim().split(/\s+/).map(Number));
  for (const [child, parent] of rows) if (parent === pid) process.kill(child, "SIGKILL");
}

const KILLS = { "both programs": (tofu: Running) => tofu.signalGroup("SIGKILL"), "the provider": killProvider };

test.concurrent.for(Object.keys(KILLS))("SIGKILL of %s, resumed in the same folder", async (whom, { workspace }) => {
  await interrupted(workspace, KILLS[whom]);
  expect(statusOfWeb(workspace)).toBe("TERMINATED");
  const { warnings } = succeeded(await apply(workspace));
  const summaries = warnings.map(({ summary }) => summary);
  expect(summaries).toContain(`VM "web" in ${ZONE} is started by this change`);
  expect(summaries.filter((summary) => summary.startsWith("Finishing the interrupted creation"))).toHaveLength(4);
  await expectSettled(workspace);
});

test.concurrent("SIGKILL of both programs, resumed in a fresh folder", async ({ workspace }) => {
  await interrupted(workspace, KILLS["both programs"]);
  const fresh = await workspace.copy();
  const { errors } = await apply(fresh);
  expect(statusOfWeb(fresh)).toBe("RUNNING");
  expect(errors.map(({ address }) => address).sort()).toEqual(CREATES.map(({ address }) => address).sort());

  const blocks = errors.map(({ address = "", detail }) =>
    detail.slice(detail.indexOf("import {")).replace("<name>", address.split(".")[1]),
  );
  succeeded(await apply(fresh.writeFiles({ "imports.tf": blocks.join("\n") })));
  await expectSettled(fresh);
});

test.concurrent("SIGKILL of the CLI alone leaves the provider to start the VM", async ({ workspace }) => {
  // The last writes of the work that was under way.
  const last = ["instances.start", "addresses.setLabels"].map((method) =>
    workspace.emulator.inject({ method, effect: "lostReply" }),
  );
  const arrivals = Promise.all(last.map(({ arrived }) => arrived));
  await interrupted(workspace, (tofu) => tofu.signal("SIGKILL"));
  await arrivals;
  expect(statusOfWeb(workspace)).toBe("RUNNING");
  succeeded(await apply(workspace));
  await expectSettled(workspace);
});
