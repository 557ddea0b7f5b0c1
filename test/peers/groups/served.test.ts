// What Steady's own plan announces for a group, against what its VMs then suffer. agreement.test.ts has the incumbent's.
import { expect } from "vitest";
import { showMessages } from "../../support/driver.ts";
import { succeeded, test } from "../../support/index.ts";
import { GROUP, MEMBER, seedForCases, sufferingOf, withDevices } from "./parts.ts";
import { PATHS } from "./paths.ts";
import { PROPERTIES } from "./properties.ts";

const NAME = "case";
const isServed = (config: object) =>
  !Object.keys(config).some((address) => address.includes(MEMBER.replace("google_compute", "")));
const CASES = [...PROPERTIES, ...PATHS].filter(([, one]) => isServed(one.before(NAME)));

test.for(CASES)("%s", async ([, given], { direct }) => {
  const { before, after, meanwhile, at = GROUP, level, bound = level, guardBound = bound, ...rest } = given;
  const { says, fails, shrinks, mayBeSpared, served } = rest;
  const { emulator } = direct;
  seedForCases(emulator);
  await direct.converge(before(NAME));
  await emulator.idle().then(() => meanwhile?.(emulator, NAME));
  await emulator.idle();
  const was = withDevices(emulator, NAME);
  emulator.clearCalls();

  const { plan, errors } = await direct.write(after(NAME)).apply();
  await emulator.idle();
  const told = showMessages(plan.warnings.filter(({ address }) => address === `${at}.${NAME}`));
  const suffered = sufferingOf(emulator, NAME, was, shrinks);
  expect(showMessages(errors)).toMatch(served?.fails ?? fails ?? /^$/);
  expect({ announced: /\(disruption: (\w+)\)/.exec(told)?.[1] ?? "live", suffered: suffered.level }, told).toEqual({
    announced: served?.level ?? guardBound,
    suffered: served?.level ?? (mayBeSpared && suffered.count === 0 ? "live" : level),
  });
  if (says && !served) expect(told).toMatch(says);
  expect(told.includes("expected to fail")).toBe(fails !== undefined);
  const [, count] = /^(\d+) VMs? (?:of the \d+ \w+ )?will be (?:replaced|restarted|deleted)/m.exec(told) ?? [];
  if (count && !mayBeSpared) expect(suffered.count).toBe(Number(count));
  if (errors.length === 0) expect(succeeded(await direct.plan()).actions).toEqual({});
});
