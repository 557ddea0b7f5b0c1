// Each fault at each request of a boot disk swap, and of a delete that takes a snapshot first.
import assert from "node:assert/strict";
import { afterAll, test } from "vitest";
import type { Call } from "../../src/emulator/index.ts";
import { member, NEW_IMAGE } from "../rollout/parts.ts";
import { showCall, showMessages } from "../support/driver.ts";
import { type Config, ref } from "../support/index.ts";
import { type Case, sweep } from "./cases.ts";
import { aimAtLast, arm, hideOperations, lagEveryWrite, recipeOf } from "./faults.ts";
import { type Site, Sites } from "./site.ts";

interface Change {
  from: Config;
  to: Config;
  calls: string;
  /** The disk whose data is at stake, and whether a snapshot must outlive it. */
  disk: string;
  isSnapshotted?: boolean;
  /** The next apply goes back to the old config. */
  isReverted?: boolean;
}

const KEEP = { snapshot_before_delete: true };
const swapping = (body = {}) => member("vm", { swap_boot_disk: true, ...body });
const withData = (body = {}) => ({
  "google_compute_disk.data": { name: "data", size: 10, ...KEEP, ...body },
  ...member("vm", { attached_disk: [{ source: ref("google_compute_disk.data", "id") }] }),
});
const SWAP = { from: swapping(), to: swapping(NEW_IMAGE), disk: "vm" };
const EXCHANGE = "setMetadata insert stop detachDisk attachDisk";
const DELETE = { from: member("vm", KEEP), to: {}, calls: "stop insert delete", disk: "vm", isSnapshotted: true };

const CHANGES: Record<string, Change> = {
  "swap a boot disk, resize the VM and keep a snapshot": {
    ...SWAP,
    to: swapping({ ...NEW_IMAGE, ...KEEP, machine_type: "e2-medium" }),
    calls: `${EXCHANGE} setMachineType start insert delete setMetadata`,
    isSnapshotted: true,
  },
  "swap a boot disk, and then think better of it": {
    ...SWAP,
    calls: `${EXCHANGE} start delete setMetadata`,
    isReverted: true,
  },
  "delete a VM": DELETE,
  "delete a VM, and then think better of it": { ...DELETE, isReverted: true },
  "replace a disk that is in use": {
    from: withData(),
    to: withData({ description: "new" }),
    calls: "detachDisk insert delete insert attachDisk",
    disk: "data",
    isSnapshotted: true,
  },
};

const sites = new Sites({ bare: true });
afterAll(() => sites.close());

const last = (link) => String(link).split("/").at(-1);

async function prepare(site: Site, change: Change) {
  await site.direct.converge(change.from);
  site.emulator.clearCalls();
  return { vm: site.emulator.get(site.paths.vm), disk: site.emulator.get(`${site.paths.zone}/disks/${change.disk}`) };
}

type Before = Awaited<ReturnType<typeof prepare>>;

const stillHas = ({ emulator }: Site, { disk }: Before) => emulator.get(disk.selfLink)?.id === disk.id;

/** Holds at every moment. */
function assertNoDataLost(site: Site, change: Change, before: Before): void {
  const { emulator, project } = site;
  if (stillHas(site, before)) return;
  if (change.calls.startsWith(EXCHANGE)) {
    const calls = emulator.calls.filter(({ mutating, reply }) => mutating && reply?.name).map(showCall);
    assert.ok(
      calls.slice(0, calls.indexOf("disks.delete vm")).includes("instances.start vm"),
      "the old disk went early",
    );
  }
  if (!change.isSnapshotted) return;
  const taken = emulator
    .list(`projects/${project}/global/snapshots`)
    .filter(({ sourceDiskId }) => sourceDiskId === before.disk.id);
  assert.ok(
    taken.some(({ status }) => status === "READY"),
    "the disk went without a snapshot",
  );
}

async function assertSettled(site: Site, change: Change, config: Config, before: Before, warnings: string) {
  const { emulator, paths } = site;
  const vm = emulator.get(paths.vm);
  assert.equal(vm?.status, Object.keys(config).length > 0 ? "RUNNING" : undefined);
  if (change.calls.startsWith(EXCHANGE)) assert.equal(vm.id, before.vm.id, "the VM was replaced");
  assert.deepEqual(vm?.metadata.items.map(({ key }) => key) ?? [], vm ? ["enable-guest-attributes"] : []);
  const attached = vm?.disks.map(({ source }) => last(source)) ?? [];
  const loose = emulator.list(`${paths.zone}/disks`).filter(({ name }) => !attached.includes(name));
  assert.deepEqual(
    loose.filter(({ name }) => !warnings.includes(`Kept: disk ${name}`)).map(({ name }) => name),
    [],
    "a disk is orphaned",
  );
  await site.direct.expectEmptyPlan();
}

async function strike(site: Site, change: Change, clean: Call[], { name, nth, elsewhere, lag, blind }: Case) {
  const { emulator } = site;
  const { effect, ends, passes } = recipeOf(name);
  const before = await prepare(site, change);
  if (lag) lagEveryWrite(emulator, lag);
  const { options, fault } = arm(emulator, name, aimAtLast(name, clean.slice(0, nth)) ?? {});
  const result = await site.direct.write(change.to).apply(options);
  assert.ok(fault.hits > 0, "the fault missed");
  if (effect !== "holdOperation") fault.release();
  if (passes) assert.equal(showMessages(result.errors), "");
  assertNoDataLost(site, change, before);
  const mayYetGo = showMessages(result.errors).includes("The delete may yet succeed");
  if (ends !== "kill" && site.power && !mayYetGo) assert.equal(site.power, "RUNNING", showMessages(result.errors));

  const messages = [result];
  // A new config takes a while to write, and by then the last operation has ended.
  if (change.isReverted && effect === "holdOperation") await site.endFaults();
  // Once the old disk is gone, there is nothing to go back to.
  const next = change.isReverted && stillHas(site, before) ? change.from : change.to;
  if (lag) {
    if (blind) hideOperations(emulator);
    messages.push(await site.direct.write(next).apply());
    await site.endFaults();
  }
  // A copy has no journal, which only a create needs.
  if (elsewhere && !change.calls.endsWith("insert attachDisk")) site.direct = await site.direct.copy();
  // After a run whose reads all lagged, the engine may find a final plan inconsistent. That passes when applied again.
  const again = (cause) =>
    blind && /The second plan/.test(cause.message) ? site.direct.converge(next) : Promise.reject(cause);
  messages.push(await site.direct.converge(next).catch(again));
  await site.endFaults();
  assertNoDataLost(site, change, before);
  assert.equal(stillHas(site, before), next === change.from, "the old disk has the wrong fate");
  const said = messages.map(({ plan, warnings, errors }) => showMessages([...plan.warnings, ...warnings, ...errors]));
  await assertSettled(site, change, next, before, said.join());
}

const rehearse = (change: Change, lag?: number) =>
  sites.with(async (site) => {
    await prepare(site, change);
    if (lag) lagEveryWrite(site.emulator, lag);
    const { requests } = await site.direct.converge(change.to);
    assert.equal(requests.map(({ name }) => name).join(" "), change.calls);
    return [...site.emulator.calls];
  });

test.for(Object.keys(CHANGES))("%s", (title) => {
  const change = CHANGES[title];
  return sweep(
    title,
    (lag) => rehearse(change, lag),
    (clean, one) => sites.with((site) => strike(site, change, clean, one)),
    ({ call, name }) =>
      change.isReverted ? call.mutating && recipeOf(name).ends !== undefined : call.mutating || name === "refusal",
  );
});
