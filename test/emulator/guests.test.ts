import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { link, open, stoppedClock, VM, ZONE } from "./client.ts";

const metadata = (values) => ({ items: Object.entries(values).map(([key, value]) => ({ key, value })) });
const PUBLISHING = { metadata: metadata({ "enable-guest-attributes": "TRUE" }) };
const READY = `${VM}/getGuestAttributes?variableKey=app/ready`;

test("an outage lasts from the accepted stop until the guest has booted", async () => {
  const clock = stoppedClock();
  const { emulator, begin, wait, change, insert } = await open({ guests: { bootMs: 60_000 } });
  await insert();
  clock.advance(60_000);
  expect(emulator.outages()).toEqual([]);

  const hold = emulator.inject({ method: "stop", effect: "holdOperation" });
  const from = Date.now();
  const stop = await begin("POST", `${VM}/stop`);
  clock.advance(500);
  hold.release();
  await wait(stop);
  await change(`${VM}/start`);
  clock.advance(59_999);
  expect(emulator.outages()).toEqual([{ vm: "vm", from, to: undefined }]);
  clock.advance(5000);
  expect(emulator.outages()).toEqual([{ vm: "vm", from, to: from + 60_500 }]);
  emulator.clearCalls();
  expect(emulator.outages()).toEqual([]);
});

test.for(["reset", "update"])("a restart by %s is an outage, though the VM reads RUNNING", async (method) => {
  const clock = stoppedClock();
  const { emulator, begin, wait, insert } = await open();
  const vm = await insert();
  emulator.setGuests({ bootMs: 60_000 });
  const hold = emulator.inject({ method, effect: "holdOperation" });
  const from = Date.now();
  const operation = await (method === "reset"
    ? begin("POST", `${VM}/reset`)
    : begin("PUT", `${VM}?minimalAction=RESTART&mostDisruptiveAllowedAction=RESTART`, vm));
  expect(emulator.get(VM).status).toBe("RUNNING");
  clock.advance(100);
  hold.release();
  await wait(operation);
  clock.advance(60_000);
  expect(emulator.outages()).toEqual([{ vm: "vm", from, to: from + 60_100 }]);
});

test("a replacement or a suspension is one outage, and a live, refused or failed change is none", async () => {
  const clock = stoppedClock();
  const { emulator, begin, wait, change, refusal, insert } = await open();
  const { labelFingerprint } = await insert({ deletionProtection: true });
  await change(`${VM}/setLabels`, { labels: { a: "b" }, labelFingerprint });
  expect(await refusal(VM, undefined, "DELETE")).toMatch(/protected/);
  emulator.inject({ method: "stop", effect: { failOperation: "INTERNAL_ERROR" } });
  await wait(await begin("POST", `${VM}/stop`));
  expect(emulator.outages()).toEqual([]);

  const from = Date.now();
  await change(`${VM}/suspend`);
  clock.advance(10);
  await change(`${VM}/resume`);
  await change(`${VM}/setDeletionProtection?deletionProtection=false`);
  await change(VM, undefined, "DELETE");
  clock.advance(20);
  await insert();
  expect(emulator.outages()).toEqual([
    { vm: "vm", from, to: from + 10 },
    { vm: "vm", from: from + 10, to: from + 30 },
  ]);
});

test("a sick guest stays down across clearCalls, and a deleted VM does not", async () => {
  const clock = stoppedClock();
  const { emulator } = await open();
  let sick = "b";
  emulator.setGuests({ isHealthy: (vm) => vm.name !== sick });
  emulator.add(`${ZONE}/instances/a`, { metadata: metadata({ "emulator-guest": "unhealthy" }) });
  for (const name of ["b", "gone"]) emulator.add(`${ZONE}/instances/${name}`);
  emulator.remove(`${ZONE}/instances/gone`);
  clock.advance(10);
  emulator.clearCalls();
  const from = Date.now();
  clock.advance(10);
  sick = "";
  expect(emulator.outages()).toEqual([
    { vm: "b", from, to: from + 10 },
    { vm: "a", from, to: undefined },
  ]);
});

test("each healthy boot writes the ready attribute, and the old value stands until then", async () => {
  const clock = stoppedClock();
  const { emulator, read, change, refusal, insert } = await open();
  emulator.setGuests({ bootMs: 60_000, readyAttribute: "app/ready" });
  await insert(PUBLISHING);
  expect(await refusal(READY, undefined, "GET")).toMatch(/^404.*'app\/ready' of type 'Guest Attribute'/);
  const first = new Date(Date.now() + 60_000).toISOString();
  clock.advance(70_000);
  expect((await read(READY)).variableValue).toBe(first);

  emulator.setGuests({ isHealthy: () => false });
  await change(`${VM}/stop`);
  await change(`${VM}/start`);
  clock.advance(70_000);
  expect((await read(READY)).variableValue).toBe(first);
  emulator.setGuests({ isHealthy: undefined });
  expect((await read(READY)).variableValue).toBe(new Date().toISOString());

  await change(VM, undefined, "DELETE");
  await insert(PUBLISHING);
  expect(await refusal(READY, undefined, "GET")).toMatch(/^404/);
});

test("guest attributes are queried by path, where the VM or its project enables them", async () => {
  const { emulator, read, refusal } = await open();
  emulator.add(VM);
  for (const path of ["app/b", "app/a", "apple/c"]) emulator.setGuestAttribute("vm", path, path.toUpperCase());
  const query = (path) => `${VM}/getGuestAttributes?queryPath=${path}`;
  const values = async (path) => (await read(query(path))).queryValue.items.map(({ value }) => value);
  expect(await refusal(query("app/"), undefined, "GET")).toMatch(/^404/);
  emulator.edit("projects/p", (project) => Object.assign(project, { commonInstanceMetadata: PUBLISHING.metadata }));
  expect(await read(query("app/a"))).toEqual({
    kind: "compute#guestAttributes",
    queryPath: "app/a",
    queryValue: { items: [{ namespace: "app", key: "a", value: "APP/A" }] },
    selfLink: link(`${VM}/guestAttributes/app/a`),
  });
  expect(await values("app/")).toEqual(["APP/A", "APP/B"]);
  expect(await values("")).toHaveLength(3);
  emulator.edit(VM, (vm) => Object.assign(vm, { metadata: metadata({ "enable-guest-attributes": "FALSE" }) }));
  expect(await refusal(query("app/"), undefined, "GET")).toMatch(/^404/);
  expect(() => emulator.setGuests({ readyAttribute: "ready" })).toThrow(/namespace\/key/);
  expect(() => emulator.setGuestAttribute("other", "a/b", "")).toThrow(/no VM "other"/);
});

test("a state file keeps guest attributes and group members", async () => {
  const folder = mkdtempSync(join(tmpdir(), "steady-guests-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const options = { stateFile: join(folder, "state.json"), guests: { readyAttribute: "app/ready" } };
  const first = await open(options);
  await first.insert(PUBLISHING);
  const { service, groups } = first.emulator.addBackendService("projects/p/global/backendServices/web", { vms: [VM] });
  const { variableValue } = await first.read(READY);
  await first.emulator.close();

  const { read, begin } = await open(options);
  expect((await read(READY)).variableValue).toBe(variableValue);
  const { healthStatus } = await begin("POST", `${service}/getHealth`, { group: groups[0] });
  expect(healthStatus).toMatchObject([{ instance: link(VM), healthState: "HEALTHY" }]);
});
