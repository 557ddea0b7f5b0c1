import { expect, test } from "vitest";
import { link, open, REGION, stoppedClock, VM, ZONE } from "./client.ts";

const GROUP = `${ZONE}/instanceGroups/web`;
const GLOBAL = "projects/p/global";
const members = (...paths) => ({ instances: paths.map((instance) => ({ instance })) });

test("a group holds VMs of its zone, each once, until they are removed or deleted", async () => {
  const { emulator, begin, change, refusal } = await open();
  const far = "projects/p/zones/us-central1-b/instances/far";
  for (const path of [VM, `${VM}2`, `${VM}3`, far]) emulator.add(path);
  const listed = async (body = {}) =>
    (await begin("POST", `${GROUP}/listInstances`, body)).items?.map(({ instance }) => instance);
  await change(`${ZONE}/instanceGroups`, { name: "web" });
  await change(`${GROUP}/addInstances`, members(VM, `${VM}2`));
  emulator.join(GROUP, "vm3");
  expect(emulator.get(GROUP)).toMatchObject({ size: 3, network: link(`${GLOBAL}/networks/default`) });
  expect(await refusal(`${GROUP}/addInstances`, members(VM))).toMatch(/^400 memberAlreadyExists/);
  expect(await refusal(`${GROUP}/addInstances`, members(far))).toMatch(/group's zone/);
  expect(await refusal(`${GROUP}/addInstances`, members(`${VM}4`))).toMatch(/^404/);

  await change(`${VM}/stop`);
  expect(await listed({ instanceState: "RUNNING" })).toEqual([link(`${VM}2`), link(`${VM}3`)]);
  await change(`${GROUP}/removeInstances`, members(`${VM}2`));
  expect(await refusal(`${GROUP}/removeInstances`, members(`${VM}2`))).toMatch(/^400 memberNotFound/);
  await change(`${VM}3`, undefined, "DELETE");
  emulator.add(`${VM}3`);
  expect(await listed()).toEqual([link(VM)]);
  expect(emulator.get(GROUP).size).toBe(1);
  await change(GROUP, undefined, "DELETE");
  emulator.add(GROUP);
  expect(await listed()).toBeUndefined();
});

test.for([GLOBAL, REGION])("a backend service in %s sees a guest's health late", async (scope) => {
  const clock = stoppedClock();
  const { emulator, begin, change } = await open();
  emulator.add(VM);
  const settings = { vms: [VM], checkIntervalSec: 0.5, unhealthyThreshold: 3, healthyThreshold: 2 };
  const { service, groups } = emulator.addBackendService(`${scope}/backendServices/web`, settings);
  const healthAfter = async (ms) => {
    clock.advance(ms);
    return (await begin("POST", `${service}/getHealth`, { group: groups[0] })).healthStatus[0].healthState;
  };
  await change(`${VM}/stop`);
  expect([await healthAfter(1499), await healthAfter(1)]).toEqual(["HEALTHY", "UNHEALTHY"]);
  await change(`${VM}/start`);
  expect([await healthAfter(999), await healthAfter(1)]).toEqual(["UNHEALTHY", "HEALTHY"]);

  emulator.setGuests({ bootMs: 1000 });
  await change(`${VM}/reset`);
  expect([await healthAfter(999), await healthAfter(600)]).toEqual(["HEALTHY", "HEALTHY"]);
  expect(emulator.mutations().map(({ name }) => name)).toEqual(["stop", "start", "reset"]);
});

test("a backend service needs a health check, and holds on to it and to its groups", async () => {
  const { emulator, read, change, refusal } = await open();
  const [check, service] = [`${GLOBAL}/healthChecks/web`, `${GLOBAL}/backendServices/web`];
  const tcp = { name: "web", type: "TCP", tcpHealthCheck: {} };
  for (const path of [GROUP, `${GROUP}2`]) emulator.add(path);
  expect(await refusal(`${GLOBAL}/healthChecks`, { ...tcp, checkIntervalSec: 5.5 })).toMatch(/^400.*checkIntervalSec/);
  expect(await refusal(`${GLOBAL}/healthChecks`, { ...tcp, checkIntervalSec: 1 })).toMatch(/^400.*timeoutSec/);
  expect(await refusal(`${GLOBAL}/healthChecks`, { ...tcp, type: "HTTP" })).toMatch(/Does not match/);
  await change(`${GLOBAL}/healthChecks`, tcp);
  expect(await read(check)).toMatchObject({ checkIntervalSec: 5, unhealthyThreshold: 2, tcpHealthCheck: { port: 80 } });

  const body = { name: "web", backends: [{ group: GROUP }] };
  expect(await refusal(`${GLOBAL}/backendServices`, body)).toMatch(/^400 required/);
  await change(`${GLOBAL}/backendServices`, { ...body, healthChecks: [check] });
  expect(await refusal(`${service}/getHealth`, { group: `${GROUP}2` })).toMatch(/not a backend/);
  for (const path of [check, GROUP]) expect(await refusal(path, undefined, "DELETE")).toMatch(/resourceInUse/);
  for (const path of [service, check, GROUP]) await change(path, undefined, "DELETE");
});
