import { expect } from "vitest";
import { showMessages } from "../support/driver.ts";
import { test } from "../support/index.ts";
import { EAGER, on, seedTemplates, web } from "./parts.ts";

const version = [on("one"), on("larger", { name: "canary", target_size: { percent: 50 } })];

test("a smaller group may move VMs between its versions, and its cap holds for that", async ({ direct }) => {
  const { emulator } = direct;
  const sized = (target_size: number, more = {}) => web({ version, update_policy: EAGER, target_size, ...more });
  seedTemplates(emulator);
  await direct.converge(sized(4));
  await emulator.idle();
  const { errors } = await direct.write(sized(2, { max_disruption: "interrupt" })).plan();
  expect(showMessages(errors)).toMatch(/level restart.*target_size.*Up to 2 VMs may be restarted.*picks which VMs go/s);

  const lazy = await direct.write(sized(2, { max_disruption: "interrupt", update_policy: null })).plan();
  expect([lazy.errors, showMessages(lazy.warnings)]).toEqual([[], expect.not.stringContaining("stay")]);
});

test("VMs that may only go on standby are not all said to be deleted", async ({ direct }) => {
  seedTemplates(direct.emulator);
  await direct.converge(web());
  const parked = await direct.converge(web({ target_size: 0, target_stopped_size: 2 }));
  expect(showMessages(parked.warnings)).toMatch(/2 running will be deleted, or put on standby/);
  const woken = await direct.converge(web({ target_stopped_size: 0 }));
  expect(showMessages(woken.warnings)).toMatch(/2 stopped will be deleted, or taken off standby/);
});

test("limits that are both 0 are explained where the config shows neither", async ({ direct }) => {
  const policy = { type: "PROACTIVE", minimal_action: "REPLACE" };
  seedTemplates(direct.emulator);
  await direct.converge(web({ update_policy: { ...policy, max_surge_fixed: 1 } }));
  const { errors } = await direct.write(web({ update_policy: { ...policy, replacement_method: "RECREATE" } })).plan();
  expect(showMessages(errors)).toMatch(/both 0.*leaves out keeps the value/);
});
