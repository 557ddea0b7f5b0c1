import { expect } from "vitest";
import { zone } from "../properties/world.ts";
import { range, runOn, tally } from "../reads/parts.ts";
import { vm } from "../scenarios/parts.ts";
import { type Direct, test } from "../support/index.ts";

const nameOf = (index: number) => `vm-${String(index).padStart(4, "0")}`;
const fleet = (count: number) =>
  Object.fromEntries(range(count).map((index) => [`google_compute_instance.vm${index}`, vm(nameOf(index))]));

/** A run's reads of a zone that holds `count` disks. */
function disks(direct: Direct, count: number) {
  direct.emulator.seed(
    range(count).map((index) => ({
      kind: "compute#disk",
      name: nameOf(index),
      sizeGb: "10",
      selfLink: `https://www.googleapis.com/compute/v1/${zone}/disks/${nameOf(index)}`,
    })),
  );
  const { cloud, watch, read } = runOn(direct);
  const address = (index: number) => `compute/${zone}/disks/${nameOf(index)}`;
  const get = (index: number, fresh = false) => read(address(index), fresh);
  return { cloud, watch, address, get, getAll: (indexes: number[]) => Promise.all(indexes.map((index) => get(index))) };
}

test("a plan over many VMs lists them and their disks", async ({ direct }) => {
  await direct.converge(fleet(30));
  tally(direct);
  await direct.expectEmptyPlan();
  expect(tally(direct)).toEqual({ "instances.get": 7, "instances.list": 1, "disks.get": 7, "disks.list": 1 });
});

test("where listing is forbidden it is tried once, and each object is read by itself", async ({ direct }) => {
  await direct.converge(fleet(12));
  tally(direct);
  direct.emulator.inject({ method: "list", effect: "permission", times: Infinity });
  expect(await direct.expectEmptyPlan()).toEqual([]);
  expect(tally(direct)).toEqual({ "instances.get": 12, "instances.list": 1, "disks.get": 12, "disks.list": 1 });
});

test("identical look-ups are made once", async ({ direct }) => {
  const sources = range(5).map((index) => [
    `data.google_compute_image.os${index}`,
    { project: "debian-cloud", family: "debian-12" },
  ]);
  await direct.write(Object.fromEntries(sources)).expectEmptyPlan();
  expect(tally(direct)).toEqual({ "images.getFromFamily": 1 });
});

test("a few reads of a large project do not list it, and more list only what they pay for", async ({ direct }) => {
  const { getAll } = disks(direct, 5000);
  await getAll([10, 2000, 4999]);
  expect(tally(direct)).toEqual({ "disks.get": 3 });
  const answers = await getAll(range(9).map((index) => 4000 + index));
  expect(answers.map(({ status }) => status)).toEqual(Array(9).fill("found"));
  expect(tally(direct)).toEqual({ "disks.get": 9, "disks.list": 2 });
});

test("reads that come one by one, all from the second page, are single only until that page is paid for", async ({
  direct,
}) => {
  const { get } = disks(direct, 1000);
  for (const index of range(20)) await get(900 + index);
  expect(tally(direct)).toEqual({ "disks.get": 10, "disks.list": 2 });
});

test("a VM's boot disk is read while the VM is, and counts only if the VM still has it", async ({ direct }) => {
  await direct.converge(fleet(1));
  tally(direct);
  const held = direct.emulator.inject({ method: "instances.get", effect: "holdBefore" });
  const planning = direct.expectEmptyPlan();
  await expect.poll(() => direct.emulator.calls.map(({ id }) => id)).toContain("compute.disks.get");
  held.release();
  await planning;
  expect(tally(direct)).toEqual({ "instances.get": 1, "disks.get": 1 });

  const other = `${zone}/disks/other`;
  direct.emulator.add(other, { sizeGb: "77" });
  const editRead = (object) => Object.assign(object.disks[0], { source: direct.emulator.get(other).selfLink });
  direct.emulator.inject({ method: "instances.get", effect: { editRead }, times: Infinity });
  await direct.apply();
  expect(direct.state("google_compute_instance.vm0").boot_disk.initialize_params.size).toBe(77);
});

test("every page is read once", async ({ direct }) => {
  const answers = await disks(direct, 1200).getAll(range(1200));
  expect(answers.map((answer) => answer.status === "found" && answer.body.name)).toEqual(range(1200).map(nameOf));
  expect(tally(direct)).toEqual({ "disks.list": 3 });
});

test("an object that the list lacks is gone only if a get says so", async ({ direct }) => {
  const { get, getAll } = disks(direct, 20);
  await getAll(range(10));
  direct.emulator.add(`${zone}/disks/${nameOf(30)}`);
  tally(direct);
  expect([(await get(30)).status, (await get(31)).status]).toEqual(["found", "missing"]);
  expect(tally(direct)).toEqual({ "disks.get": 2 });
});

test("a cached read is never stale after a write, and a fresh read is never cached", async ({ direct }) => {
  const { cloud, watch, address, get, getAll } = disks(direct, 20);
  const sizeOf = async (answer: ReturnType<typeof get>) =>
    ((await answer) as { body?: { sizeGb?: string } }).body?.sizeGb;
  // The first was read by itself, and the second from the list.
  for (const index of [0, 15]) {
    await getAll(range(20));
    const running = direct.emulator.inject({ method: "resize", effect: "holdOperation" });
    const resize = {
      name: "resize",
      verb: "POST",
      address: `${address(index)}/resize`,
      body: { sizeGb: "50" },
    } as const;
    const done = cloud.wait(await cloud.submit(resize, crypto.randomUUID(), watch), watch);
    await getAll(range(20));
    running.release();
    await done;
    expect(cloud.cached(address(index))).toBeUndefined();
    expect(await sizeOf(get(index))).toBe("50");
  }
  await getAll(range(20));
  direct.emulator.edit(`${zone}/disks/${nameOf(19)}`, (disk) => Object.assign(disk, { sizeGb: "70" }));
  expect([await sizeOf(get(19)), await sizeOf(get(19, true))]).toEqual(["10", "70"]);
});

test("an answer that has arrived, singly or in a list, is known without a wait", async ({ direct }) => {
  const { cloud, address, get } = disks(direct, 20);
  const first = get(0);
  expect(cloud.cached(address(0))).toBeUndefined();
  const answers = [await first];
  for (const index of range(12).slice(1)) answers.push(await get(index));
  expect(tally(direct)).toEqual({ "disks.get": 7, "disks.list": 1 });
  expect(range(12).map((index) => cloud.cached(address(index)))).toEqual(answers);
});

test.for([true, false])(
  "with refresh = %s, a delete is planned from one read of the VM",
  async (refresh, { direct }) => {
    await direct.converge(fleet(1));
    direct.emulator.edit(`${zone}/instances/${nameOf(0)}`, (live) => Object.assign(live, { deletionProtection: true }));
    tally(direct);
    const { errors } = await direct.write({}).plan({ refresh });
    expect(errors.map(({ detail }) => detail)).toEqual([expect.stringContaining("deletion_protection")]);
    expect(tally(direct)["instances.get"]).toBe(1);
  },
);

test("an operation is awaited with one wait call, not by polling", async ({ openDirect }) => {
  const direct = await openDirect({ operationMs: 200 });
  await direct.converge(fleet(1));
  const counts = tally(direct);
  expect([counts["zoneOperations.wait"], counts["zoneOperations.get"]]).toEqual([1, undefined]);
});
