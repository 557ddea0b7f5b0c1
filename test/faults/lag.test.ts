// Cases of lagging reads that the sweep and the models reach only in the soak, or by chance.
import { expect } from "vitest";
import { VM, vm } from "../scenarios/parts.ts";
import { PROJECT, ref, test, ZONE } from "../support/index.ts";
import { arm, lagEveryWrite } from "./faults.ts";

const names = ({ requests }) => requests.map(({ name }) => name);
const ADDRESS = "google_compute_address.front";
const LABELLED = { [ADDRESS]: { name: "front", labels: { team: "a" } } };

test("a disk outlives its VM although reads lag behind the undoing of a failed delete", async ({ direct }) => {
  const disk = { "google_compute_disk.root": { name: "root", image: "debian-12" } };
  await direct.converge({ ...disk, [VM]: vm("web", { boot_disk: { source: ref("google_compute_disk.root", "id") } }) });
  const lag = lagEveryWrite(direct.emulator, 5);
  direct.emulator.inject({ method: "instances.delete", effect: "permission" });
  expect(names(await direct.write(disk).apply())).toEqual(["setDiskAutoDelete", "delete", "setDiskAutoDelete"]);
  expect(lag.hits).toBe(3);
  expect(names(await direct.converge())).toEqual(["setDiskAutoDelete", "delete"]);
  expect(direct.emulator.get(`projects/${PROJECT}/zones/${ZONE}/disks/root`)).toBeDefined();
});

test("a create whose read-back fails stores the labels that it has set", async ({ direct }) => {
  lagEveryWrite(direct.emulator, 3);
  const labelling = direct.emulator.inject({ method: "setLabels", effect: "holdAfter" });
  void labelling.arrived.then(() => {
    direct.emulator.inject({ method: "addresses.get", effect: "permission" });
    labelling.release();
  });
  const { warnings } = await direct.converge(LABELLED);
  expect(warnings.map(({ summary }) => summary).join()).toContain("is not finished");
  expect(direct.state(ADDRESS)?.effective_labels).toMatchObject({ team: "a" });
  await direct.expectEmptyPlan();
});

test("a refresh that gives up on a running operation keeps the claim to its labels", async ({ openDirect }) => {
  const direct = await openDirect({ pace: 0.00001 });
  const cancel = new AbortController();
  const held = direct.emulator.inject({ method: "setLabels", effect: "holdOperation" });
  void held.arrived.then(() => cancel.abort());
  await direct.write(LABELLED).apply({ signal: cancel.signal });
  const { warnings, details } = await direct.plan();
  held.release();
  expect(warnings.map(({ summary }) => summary).join()).toContain("is still running");
  expect(details[ADDRESS].planned?.effective_labels).toEqual({ team: "a", "goog-terraform-provisioned": "true" });
});

test("a refresh reads again if it does not show the operation that it has awaited", async ({ direct }) => {
  await direct.converge({ [VM]: vm("web") });
  lagEveryWrite(direct.emulator, 3);
  const { options } = arm(direct.emulator, "cancel", { method: "setTags" });
  await direct.write({ [VM]: vm("web", { tags: ["http"] }) }).apply(options);
  expect(direct.state(VM)?.tags ?? []).toEqual([]);
  await direct.expectEmptyPlan();
});

test("a VM that drops a disk whose delete has just detached it does not fail on a lagging read", async ({ direct }) => {
  const attached_disk = [{ source: ref("google_compute_disk.data", "id") }];
  await direct.converge({ "google_compute_disk.data": { name: "data" }, [VM]: vm("web", { attached_disk }) });
  const lag = direct.emulator.inject({ method: "detachDisk", effect: { lag: 3 } });
  expect(names(await direct.converge({ [VM]: vm("web") }))).toEqual(["detachDisk", "delete", "detachDisk"]);
  expect(lag.hits).toBe(1);
  await direct.expectEmptyPlan();
});

test("a VM drops a disk that its replacement has just attached again, although reads lag", async ({ direct }) => {
  const DISK = "google_compute_disk.data";
  await direct.converge({ [DISK]: { name: "data" } });
  await direct.converge({ [DISK]: { name: "data" }, [VM]: vm("web", { attached_disk: [{ source: "data" }] }) });
  const lag = direct.emulator.inject({ method: "attachDisk", effect: { lag: 2 } });
  const result = await direct.converge({ [DISK]: { name: "data", type: "pd-ssd" }, [VM]: vm("web") });
  expect(names(result)).toEqual(["detachDisk", "delete", "insert", "attachDisk", "detachDisk"]);
  expect(lag.hits).toBe(1);
  await direct.expectEmptyPlan();
});
