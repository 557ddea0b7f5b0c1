// Each fault at each request of each change.
import assert from "node:assert/strict";
import { afterAll, test } from "vitest";
import type { Call } from "../../src/emulator/index.ts";
import { leftUnfinished, showMessages } from "../support/driver.ts";
import { type Case, sweep } from "./cases.ts";
import { aimAtLast, arm, hideOperations, lagEveryWrite, recipeOf } from "./faults.ts";
import { harshIn, type Result, type Site, Sites } from "./site.ts";
import { ADDRESS, BASE, KINDS, type Spec, type Vm } from "./spec.ts";

interface Change {
  from: Spec;
  to: Spec;
  /** The writes that it takes when nothing goes wrong. */
  calls: string;
  /** The owner has stopped the VM. */
  stopped?: boolean;
}

const vm = (changes: Partial<Vm> = {}): Spec => ({ vm: { ...BASE.vm, ...changes } });
const pool = (changes = {}): Spec => ({ pool: { ...BASE.pool, ...changes } });
const disk = (changes = {}): Spec => ({ disk: { ...BASE.disk, ...changes } });
const BIGGER = "n2-standard-4";

const CHANGES: Record<string, Change> = {
  "create a VM that is to be off": { from: {}, to: vm({ power: "TERMINATED" }), calls: "insert stop" },
  "create a disk": { from: {}, to: disk(), calls: "insert" },
  "create an address with labels": { from: {}, to: { address: { label: "a" } }, calls: "insert setLabels" },
  "attach a disk": { from: vm(), to: { ...vm(), attachment: BASE.attachment }, calls: "attachDisk" },
  "edit a running VM": { from: vm(), to: vm({ label: "a", bootSize: 20 }), calls: "resize setLabels" },
  "swap an external IP": {
    from: vm({ ip: "ip-a" }),
    to: vm({ ip: "ip-b" }),
    calls: "deleteAccessConfig addAccessConfig",
  },
  "swap a disk": { from: vm({ disks: ["data-a"] }), to: vm({ disks: ["data-b"] }), calls: "detachDisk attachDisk" },
  "restart a VM in a new shape": {
    from: vm({ ip: "ephemeral" }),
    to: vm({ ip: "ephemeral", machineType: BIGGER, subnetwork: "other" }),
    calls: "stop setMachineType updateNetworkInterface start",
  },
  "reshape a stopped VM": { from: vm(), to: vm({ machineType: BIGGER }), calls: "setMachineType", stopped: true },
  "replace a VM": { from: vm(), to: vm({ hostname: "vm.example.com" }), calls: "delete insert" },
  "edit a disk": { from: disk(), to: disk({ size: 20, label: "a" }), calls: "resize setLabels" },
  "create a pool": { from: {}, to: pool(), calls: "create" },
  "grow and roll a pool": {
    from: pool(),
    to: pool({ nodes: 2, machineType: "e2-standard-2" }),
    calls: "setSize update",
  },
  "delete a pool": { from: pool(), to: {}, calls: "delete" },
};

const sites = new Sites();
afterAll(() => sites.close());

async function prepare(site: Site, { from, stopped }: Change): Promise<void> {
  await site.converge(from);
  if (stopped) site.emulator.edit(site.paths.vm, (object) => Object.assign(object, { status: "TERMINATED" }));
  site.emulator.clearCalls();
}

const powerAfter = ({ to, stopped }: Change) => to.vm?.power ?? (stopped ? "TERMINATED" : "RUNNING");

/** What must hold as soon as an apply has ended of its own accord. */
function assertNothingLeftOff(site: Site, change: Change, { name, lag }: Case, result: Result): void {
  const { effect, passes } = recipeOf(name);
  if (passes) assert.equal(showMessages(result.errors), "");
  if (result.plan.errors.length > 0) return;
  // The plan stands in for the state of a create that is still running, and an operation may end at any time.
  // The last read of a failed run may lag.
  if (effect !== "holdOperation" && !(lag && result.errors.length > 0))
    site.assertStateIsTrue(KINDS.filter((kind) => !leftUnfinished(result, ADDRESS[kind])));
  const { vm: now } = site.world;
  if (result.plan.actions[ADDRESS.vm] !== "update") return;
  assert.equal(site.power, powerAfter(change), "the VM was left in another power state");
  assert.equal(now?.ip === "none", change.from.vm?.ip === "none", "the VM was left without an external IP");
  assert.equal(now?.disks.length, change.from.vm?.disks.length, "the VM was left without a disk");
}

const readsIn = (calls: readonly Call[]) => calls.filter(({ id }) => /(?<!operations)\.get$/i.test(id)).length;

async function strike(site: Site, change: Change, clean: Call[], one: Case) {
  const { emulator } = site;
  const { name, nth, elsewhere, lag, blind } = one;
  const { effect, ends } = recipeOf(name);
  await prepare(site, change);
  const kept = KINDS.filter((kind) => change.from[kind] && !change.calls.includes("delete"));
  const before = kept.map((kind) => site.identity(kind));

  const lagging = lag ? lagEveryWrite(emulator, lag) : undefined;
  const { options, fault } = arm(emulator, name, aimAtLast(name, clean.slice(0, nth)) ?? {});
  const result = await site.apply(change.to, options);
  assert.ok(fault.hits > 0, "the fault missed");
  if (name === "lagging reads") assert.ok(readsIn(emulator.calls) > readsIn(clean), "no read was repeated");
  if (effect !== "holdOperation") fault.release();
  if (ends !== "kill") assertNothingLeftOff(site, change, one, result);

  if (lagging) {
    const isDown = site.power === "TERMINATED" && change.calls.includes("start");
    // After the stop itself, reads may show it running throughout.
    const looksDown = isDown && one.call.name !== "stop";
    const hidden = blind ? hideOperations(emulator) : undefined;
    await site.apply(change.to);
    assert.ok(lagging.hits > 0, "no write lagged");
    if (hidden && looksDown) assert.ok(hidden.hits > 0, "no list was partial");
    await site.endFaults();
  }
  if (elsewhere) await site.resumeElsewhere(change.to);
  else await site.converge(change.to);
  await site.endFaults();
  await site.assertSettled(change.to, powerAfter(change));
  assert.deepEqual(
    kept.map((kind) => site.identity(kind)),
    before,
    "an object was replaced",
  );

  // A pool whose creation failed is there but broken, and has to be made again.
  if (change.calls === "create" && name === "failed operation") return;
  const harsher = harshIn(emulator.calls).filter((call) => !harshIn(clean).includes(call));
  assert.deepEqual(harsher, [], "recovery was harsher than the change");
  const made = emulator.calls.filter(({ name, reply }) => ["insert", "create"].includes(name) && reply?.name);
  const operations = new Set(made.map(({ reply }) => reply?.name));
  assert.ok(operations.size <= (name === "failed operation" ? 2 : 1), "an object was made twice");
}

/** The requests of a change that nothing cuts short. */
const rehearse = (change: Change, lag?: number) =>
  sites.with(async (site) => {
    await prepare(site, change);
    if (lag) lagEveryWrite(site.emulator, lag);
    const { requests } = await site.converge(change.to);
    assert.equal(requests.map(({ name }) => name).join(" "), change.calls);
    const calls = [...site.emulator.calls];
    await site.endFaults();
    await site.assertSettled(change.to, powerAfter(change));
    return calls;
  });

test.for(Object.keys(CHANGES))("%s", (title) => {
  const change = CHANGES[title];
  return sweep(
    title,
    (lag) => rehearse(change, lag),
    (clean, one) => sites.with((site) => strike(site, change, clean, one)),
  );
});
