import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { bootDisk, link, open, ZONE } from "./client.ts";
import { BROKEN, GROUP, HEALING, IN_TURN, mostDown, openGroup, TEMPLATES, WITH_DATA } from "./group-client.ts";

const proactive = (more = {}) => ({ updatePolicy: { type: "PROACTIVE", minimalAction: "REFRESH", ...more } });
const ids = (vms) => vms.map(({ id }) => id);
const names = (vms) => vms.map(({ name }) => name);
const NEW = { labels: { v: "2" } };

test.each([
  ["labels", NEW, "nothing", NEW],
  ["tags", { tags: { items: ["a"] } }, "nothing", { tags: { items: ["a"] } }],
  ["another disk", WITH_DATA, "nothing", { disks: [{ boot: true }, { deviceName: "data" }] }],
  ["a machine type", { machineType: "e2-small" }, "restart", { machineType: link(`${ZONE}/machineTypes/e2-small`) }],
  ["a boot disk", { disks: [bootDisk({ diskSizeGb: 30 })] }, "replace", { disks: [{ diskSizeGb: "30" }] }],
  ["IP forwarding", { canIpForward: true }, "replace", { canIpForward: true }],
])("a template with %s rolls by the coarse table", async (_what, changes, suffered, result) => {
  const { emulator, patch, template, vms, status } = await openGroup(proactive(IN_TURN));
  const before = await vms();
  await patch({ instanceTemplate: template(changes) });
  const after = await vms();
  expect(after).toMatchObject([result, result, result]);
  expect(names(after)).toEqual(names(before));
  expect(ids(after).filter((id) => ids(before).includes(id))).toHaveLength(suffered === "replace" ? 0 : 3);
  expect(emulator.outages()).toHaveLength(suffered === "nothing" ? 0 : 3);
  expect(status()).toMatchObject({ isStable: true, versionTarget: { isReached: true } });
});

test("an opportunistic group keeps its VMs, and gives the template to new ones and to those named", async () => {
  const { emulator, change, call, patch, template, vms, status, refusal } = await openGroup();
  const before = await vms();
  await patch({ instanceTemplate: template({ ...NEW, machineType: "e2-small" }) });
  await change(`${TEMPLATES}/t0`, undefined, "DELETE");
  expect(await vms()).toEqual(before);
  expect(status()).toMatchObject({ isStable: true, versionTarget: { isReached: false } });

  const [first, second] = before.map(({ selfLink }) => ({ instances: [selfLink] }));
  const capped = { ...first, mostDisruptiveAllowedAction: "REFRESH" };
  expect(await refusal(`${GROUP}/applyUpdatesToInstances`, capped)).toMatch(/^400 .*is RESTART/);
  await call("/applyUpdatesToInstances", first);
  await call("/recreateInstances", second);
  await call("/resize?size=4");
  const after = await vms();
  expect(after.map(({ labels }) => labels?.v)).toEqual(["2", "2", undefined, "2"]);
  expect(ids(after).map((id) => ids(before).includes(id))).toEqual([true, false, true, false]);
  expect(emulator.outages().map(({ vm }) => vm)).toEqual(names(before).slice(0, 2));
});

test("the default floor replaces every VM for a label, and a ceiling refuses what needs more", async () => {
  const { patch, template, vms, refusal } = await openGroup({ updatePolicy: { type: "PROACTIVE" } });
  const before = names(await vms());
  await patch({ instanceTemplate: template(NEW) });
  expect(names(await vms()).filter((name) => !before.includes(name))).toHaveLength(3);
  const body = {
    instanceTemplate: template({ canIpForward: true }),
    ...proactive({ mostDisruptiveAllowedAction: "RESTART" }),
  };
  expect(await refusal(GROUP, body, "PATCH")).toMatch(/^400 .*is REPLACE/);
});

test.each([1, 2])("with a health check, at most %i are down at once", async (fixed) => {
  const policy = proactive({ ...IN_TURN, maxUnavailable: { fixed } });
  const { emulator, patch, template } = await openGroup({ ...policy, ...HEALING }, { guests: { bootMs: 20 } });
  await patch({ instanceTemplate: template({ canIpForward: true }) });
  expect(emulator.outages()).toHaveLength(3);
  expect(mostDown(emulator.outages())).toBe(fixed);
});

test("a broken template reaches every VM without a health check, and stops at the first with one", async () => {
  const policy = proactive({ minimalAction: "REPLACE", maxSurge: { fixed: 1 }, maxUnavailable: { fixed: 0 } });
  const blind = await openGroup(policy);
  await blind.patch({ instanceTemplate: blind.template(BROKEN) });
  expect(blind.emulator.outages().filter(({ to }) => !to)).toHaveLength(6);

  const { patch, template, members, status } = await openGroup({ ...policy, ...HEALING });
  const before = await members();
  await patch({ instanceTemplate: template(BROKEN) });
  const stuck = { currentAction: "VERIFYING", instanceHealth: [{ detailedHealthState: "UNHEALTHY" }] };
  expect(await members()).toMatchObject([...before, stuck]);
  expect(status()).toMatchObject({ isStable: false, versionTarget: { isReached: false } });
  await patch({ instanceTemplate: template(NEW) });
  expect((await members()).map(({ version }) => version.instanceTemplate)).toEqual(
    Array(3).fill(link(`${TEMPLATES}/t2`)),
  );
});

test("a refresh that breaks a guest stops there too, and an update during a restart lets the VM come up", async () => {
  const { emulator, begin, patch, template, members, vms } = await openGroup({ ...proactive(IN_TURN), ...HEALING });
  await patch({ instanceTemplate: template(BROKEN) });
  expect((await members()).map(({ currentAction }) => currentAction)).toEqual(["VERIFYING", "NONE", "NONE"]);

  emulator.setCapacity("e2-small", false);
  await patch({ instanceTemplate: template({ machineType: "e2-small" }) });
  expect((await members())[0]).toMatchObject({ currentAction: "STARTING", lastAttempt: {} });
  await begin("POST", `${GROUP}/applyUpdatesToInstances`, { allInstances: true, minimalAction: "REFRESH" });
  emulator.setCapacity("e2-small", true);
  await emulator.idle();
  expect((await vms()).map(({ status }) => status)).toEqual(["RUNNING", "RUNNING", "RUNNING"]);
});

test("a canary takes its share, and a version's name or the all-instances config rolls with no new template", async () => {
  const { patch, template, vms, emulator } = await openGroup(proactive({ minimalAction: "RESTART" }));
  const main = { instanceTemplate: `${TEMPLATES}/t0` };
  const canary = { instanceTemplate: template(NEW), targetSize: { percent: 10 } };
  await patch({ versions: [main, canary] });
  expect(emulator.get(GROUP).versions.map(({ targetSize }) => targetSize.calculated)).toEqual([2, 1]);
  expect((await vms()).filter(({ labels }) => labels)).toHaveLength(1);
  await patch({ versions: [{ ...main, name: "again" }, canary] });
  expect(emulator.outages()).toHaveLength(3);
  await patch({ allInstancesConfig: { properties: { labels: { v: "all" } } } });
  expect((await vms()).map(({ labels }) => labels.v)).toEqual(["all", "all", "all"]);
  expect(emulator.outages()).toHaveLength(6);
});

test("a VM that cannot be made is reported, and is made once it can be", async () => {
  const { emulator, call, members, read, status } = await openGroup({ targetSize: 0 });
  emulator.setCapacity("e2-medium", false);
  await call("/resize?size=1");
  const error = { code: "ZONE_RESOURCE_POOL_EXHAUSTED" };
  expect(await members()).toMatchObject([{ currentAction: "CREATING", lastAttempt: { errors: { errors: [error] } } }]);
  expect((await read(`${GROUP}/listErrors`)).items).toMatchObject([{ error }]);
  expect(status().isStable).toBe(false);
  emulator.setCapacity("e2-medium", true);
  await emulator.idle();
  expect(await members()).toMatchObject([{ currentAction: "NONE", instanceStatus: "RUNNING" }]);
});

test("a stopped, deleted or unhealthy VM is repaired from its own template, unless updates are forced", async () => {
  const healing = { autoHealingPolicies: [{ ...HEALING.autoHealingPolicies[0], initialDelaySec: 0 }] };
  const { emulator, change, patch, template, vms } = await openGroup(healing);
  await patch({ instanceTemplate: template(NEW) });
  const [stopped, deleted, sick] = await vms();
  await change(`${ZONE}/instances/${stopped.name}/stop`);
  await emulator.idle();
  await patch({ instanceLifecyclePolicy: { forceUpdateOnRepair: "YES" } });
  emulator.remove(deleted.selfLink);
  emulator.setGuests({ isHealthy: ({ id }) => id !== sick.id });
  await vi.waitFor(() => expect(emulator.get(sick.selfLink)?.labels).toEqual(NEW.labels));
  await emulator.idle();
  const after = await vms();
  expect(after.map(({ status, labels }) => `${status} ${labels?.v}`)).toEqual([
    "RUNNING undefined",
    "RUNNING 2",
    "RUNNING 2",
  ]);
  expect(after[0].id).not.toBe(stopped.id);
});

test("a roll goes on after the emulator restarts", async () => {
  const folder = mkdtempSync(join(tmpdir(), "steady-groups-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const stateFile = join(folder, "state.json");
  const first = await openGroup({ ...proactive(IN_TURN), ...HEALING }, { stateFile });
  first.emulator.setGuests({ bootMs: 3_600_000 });
  await first.change(GROUP, { instanceTemplate: first.template({ canIpForward: true }) }, "PATCH");
  await vi.waitFor(() => expect(first.emulator.get(GROUP).currentActions).toMatchObject({ verifying: 1, none: 2 }));
  await first.emulator.close();

  const { emulator } = await open({ stateFile });
  await emulator.idle();
  expect(emulator.list(`${ZONE}/instances`).map(({ canIpForward }) => canIpForward)).toEqual([true, true, true]);
});
