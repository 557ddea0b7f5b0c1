import { expect } from "vitest";
import { VM, vm } from "../scenarios/parts.ts";
import { type Direct, PROJECT, test, ZONE } from "../support/index.ts";
import { arm } from "./faults.ts";
import { asOwner } from "./site.ts";

const PATH = `projects/${PROJECT}/zones/${ZONE}/instances/web`;
const web = (more = {}) => ({ [VM]: vm("web", { allow_stopping_for_update: true, ...more }) });
const RESIZED = web({ machine_type: "e2-medium" });
const names = ({ requests }) => requests.map(({ name }) => name);
const status = ({ emulator }: Direct) => emulator.get(PATH)?.status;

async function strand(direct: Direct) {
  await direct.converge(web());
  await direct.write(RESIZED).apply(arm(direct.emulator, "kill", { method: "stop" }).options);
  expect(status(direct)).toBe("TERMINATED");
}

test("a VM that cannot start in its new shape is started in the old one", async ({ direct }) => {
  await direct.converge(web());
  direct.emulator.setCapacity("e2-medium", false);
  const result = await direct.write(RESIZED).apply();
  expect(names(result)).toEqual(["stop", "setMachineType", "start", "setMachineType", "start"]);
  expect(result.errors[0].detail).toMatch(/EXHAUSTED.*put machine_type back and started.*The VM is running/s);
  expect(direct.state(VM)).toMatchObject({ machine_type: "e2-small", current_status: "RUNNING" });
  expect(status(direct)).toBe("RUNNING");
});

test("a stranded VM is started by a plan made without a refresh", async ({ direct }) => {
  await strand(direct);
  expect(names(await direct.apply({ refresh: false }))).toEqual(["setMachineType", "start"]);
});

test("a stranded VM that its owner then stops stays stopped", async ({ direct }) => {
  await strand(direct);
  await asOwner(direct.emulator, PATH, "stop");
  expect(names(await direct.converge())).toEqual(["setMachineType"]);
  expect(status(direct)).toBe("TERMINATED");
});

test("a start that is owed is remembered when the operation log is closed to us", async ({ direct }) => {
  await direct.converge(web());
  direct.emulator.inject({ method: "zoneOperations.list", effect: "permission", times: Infinity });
  const refusal = direct.emulator.inject({ method: "start", effect: "permission", times: Infinity });
  expect((await direct.write(RESIZED).apply()).errors[0].detail).toContain("The VM is stopped.");
  refusal.release();
  await direct.converge();
  expect(status(direct)).toBe("RUNNING");
});

test("an ephemeral IP that a failed swap gave up is drawn anew", async ({ direct }) => {
  const tier = (network_tier: string) =>
    web({ network_interface: [{ network: "default", access_config: [{ network_tier }] }] });
  await direct.converge(tier("STANDARD"));
  direct.emulator.inject({ method: "addAccessConfig", effect: "quota" });
  expect((await direct.write(tier("PREMIUM")).apply()).errors[0].detail).toContain("nat_ip is new");
  expect(direct.emulator.get(PATH)?.networkInterfaces[0].accessConfigs).toMatchObject([{ networkTier: "STANDARD" }]);
});

test("an operation that fails as stale is sent again", async ({ direct }) => {
  const failOnce = (failOperation: string) => direct.emulator.inject({ effect: { failOperation }, mutating: true });
  failOnce("RESOURCE_NOT_READY");
  expect(names(await direct.converge(web()))).toEqual(["insert", "insert"]);
  failOnce("CONDITION_NOT_MET");
  expect(names(await direct.converge(web({ tags: ["a"] })))).toEqual(["setTags", "setTags"]);
  failOnce("RESOURCE_NOT_READY");
  expect(names(await direct.converge({}))).toEqual(["delete", "delete"]);
});

test("a 409 about something else does not ask for an import", async ({ direct }) => {
  direct.emulator.inject({ method: "insert", effect: { failOperation: "RESOURCE_ALREADY_EXISTS" } });
  expect((await direct.write(web()).apply()).errors[0].summary).toContain("Could not create");
});

test("an operation that has expired does not block the next plan", async ({ direct }) => {
  await direct.write(web()).apply(arm(direct.emulator, "cancel", { method: "insert" }).options);
  direct.emulator.inject({ method: "wait", effect: "notFound", times: Infinity });
  expect((await direct.expectEmptyPlan()).map(({ summary }) => summary).join()).toContain("An earlier operation");
});
