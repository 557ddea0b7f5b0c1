// wait_for_instances.
import { expect } from "vitest";
import { showMessages } from "../support/driver.ts";
import { type Body, succeeded, test } from "../support/index.ts";
import { EAGER, GROUP, HEALING, on, PATH, seedTemplates, templateAt, web } from "./parts.ts";

const waiting = (template: string, more: Body = {}) =>
  web({ wait_for_instances: true, version: [on(template)], update_policy: EAGER, ...more });
const BRIEF = { ...HEALING, timeouts: { create: "2s", update: "2s" } };
const DONE = { isStable: true, versionTarget: { isReached: true } };

test("a create and an update return only once every VM is there and up to date", async ({ openDirect }) => {
  const direct = await openDirect({ operationMs: 30 });
  seedTemplates(direct.emulator);
  for (const template of ["one", "forwarding"]) {
    await direct.converge(waiting(template));
    expect(direct.emulator.get(PATH).status).toMatchObject(DONE);
    expect(direct.state(GROUP).status).toMatchObject([{ is_stable: true, version_target: [{ is_reached: true }] }]);
  }
});

test("a group that still reads as stable before its roll is waited for", async ({ openDirect }) => {
  const direct = await openDirect({ operationMs: 30 });
  seedTemplates(direct.emulator);
  await direct.converge(waiting("one"));
  const effect = { rewriteField: "status.isStable", to: true };
  direct.emulator.inject({ method: "instanceGroupManagers.get", times: Infinity, effect });
  await direct.converge(waiting("forwarding"));
  expect(direct.emulator.get(PATH).status.versionTarget).toEqual(DONE.versionTarget);
});

test("UPDATED does not wait for what an opportunistic group will never do", async ({ direct }) => {
  seedTemplates(direct.emulator);
  const lazy = { update_policy: undefined, wait_for_instances_status: "UPDATED" };
  await direct.converge(waiting("one", lazy));
  const { warnings } = await direct.converge(waiting("larger", lazy));
  expect(showMessages(warnings)).toMatch(/is stable, but not updated.*OPPORTUNISTIC/s);
});

test("a failed roll names its VMs and is stored, and the unhealthy group then takes its fix", async ({ direct }) => {
  seedTemplates(direct.emulator);
  const config = (template: string) =>
    waiting(template, {
      ...(template === "broken" ? BRIEF : HEALING),
      update_policy: { ...EAGER, minimal_action: "REPLACE" },
    });
  await direct.converge(config("one"));
  const { errors } = await direct.write(config("broken")).apply();
  expect(showMessages(errors)).toMatch(
    /was updated, but is not ready.*1 of its 2 VMs is up\.\nweb-\w+: Its health is/s,
  );
  await direct.expectEmptyPlan();
  await direct.converge(config("one"));
  expect(direct.emulator.get(PATH).status).toMatchObject(DONE);
});

test("a new group with no VM up fails the apply with the VMs' own errors, and stays in state", async ({ direct }) => {
  seedTemplates(direct.emulator);
  const source = direct.emulator.add(PATH.replace(/instanceGroupManagers.*/, "disks/gone"));
  const { disks } = direct.emulator.get(templateAt("one")).properties;
  direct.emulator.add(templateAt("lacking"), {
    properties: { disks: [...disks, { source: source.name, mode: "READ_ONLY" }] },
  });
  direct.emulator.remove(source.selfLink);
  const { errors } = await direct.write(waiting("lacking", BRIEF)).apply();
  expect(showMessages(errors)).toMatch(
    /was created, but is not ready.*0 of its 2 VMs are up.*gone' was not found.*tainted/s,
  );
  expect(direct.stored.get(GROUP)?.tainted).toBe(true);
});

test("a new group with some VM up is not tainted", async ({ direct }) => {
  seedTemplates(direct.emulator);
  const version = [on("one"), on("broken", { target_size: { fixed: 1 } })];
  const { warnings } = succeeded(await direct.write(waiting("one", { ...BRIEF, version })).apply());
  expect(showMessages(warnings)).toMatch(/was created, but is not ready.*1 of its 2 VMs is up/s);
  await direct.expectEmptyPlan();
});

test("Ctrl-C during the wait keeps the new group, untainted", async ({ openDirect }) => {
  const control = new AbortController();
  let reads = 0;
  const direct = await openDirect({ onCall: ({ name }) => void (name === "get" && ++reads > 12 && control.abort()) });
  seedTemplates(direct.emulator);
  const { warnings } = succeeded(await direct.write(waiting("broken", HEALING)).apply({ signal: control.signal }));
  expect(showMessages(warnings)).toMatch(/is not ready.*cancelled/s);
  await direct.expectEmptyPlan();
});
