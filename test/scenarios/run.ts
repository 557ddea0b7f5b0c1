import { expect } from "vitest";
import type { Emulator } from "../../src/emulator/index.ts";
import { Ref, valueAt } from "../support/config.ts";
import { type Driver, type Message, type Planned, PROJECT, REGION, showMessages, ZONE } from "../support/driver.ts";
import type { Event, Notice, Scenario, Site, Step } from "./scenario.ts";

export const TEST_SITE: Site = {
  project: PROJECT,
  hostProject: "host-project",
  region: REGION,
  zone: ZONE,
  prefix: "t-",
};

export interface Stage {
  driver: Driver;
  /** The driver's provider must default to this site's project, region and zone. */
  site: Site;
  happen(event: Event): unknown;
}

export function onEmulator(driver: Driver & { emulator: Emulator }): Stage {
  const { emulator } = driver;
  const happen = (event: Event) => {
    if ("inject" in event) return emulator.inject(event.inject);
    return "add" in event ? emulator.add(event.add, event.fields) : emulator.remove(event.remove);
  };
  return { driver, site: TEST_SITE, happen };
}

export async function runScenario(scenario: Scenario, stage: Stage): Promise<void> {
  for (const step of scenario.steps(stage.site)) {
    await runStep(step, stage).catch((cause) => {
      cause.message = `Step "${step.title}": ${cause.message}`;
      throw cause;
    });
  }
}

async function runStep(step: Step, { driver, happen }: Stage): Promise<void> {
  for (const event of step.events ?? []) await happen(event);
  if (step.config) await driver.write(step.config);
  if (!step.calls) return checkPlan(await driver.plan(), step);

  const applied = await driver.apply();
  checkPlan(applied.plan, step);
  checkMessages("errors of the apply", applied.errors, step.errors ?? step.failures ?? []);
  expect(byTarget(applied.calls), "the mutating calls").toEqual(byTarget(step.calls));
  await checkState(driver, step);
  if (step.errors || step.failures || step.settles === false) return;

  const next = await driver.plan();
  const lasting = step.warnings?.filter((notice) => notice.lasting) ?? [];
  checkMessages("errors of the next plan", next.errors, []);
  expect(next.actions, `the next plan ${showMessages(next.warnings)}`).toEqual({});
  const fresh = next.warnings.filter((message) => !lasting.some((notice) => fits(notice, message)));
  checkMessages("warnings of the next plan", fresh, []);
}

function checkPlan(plan: Planned, { actions = {}, warnings = [], errors = [] }: Step): void {
  checkMessages("errors of the plan", plan.errors, errors);
  // What an engine still reports of a failed plan is its own affair.
  if (errors.length === 0) expect(plan.actions, `the plan ${showMessages(plan.warnings)}`).toEqual(actions);
  checkMessages("warnings of the plan", plan.warnings, warnings);
}

const fits = ({ summary = "", detail = [] }: Notice, message: Message) =>
  message.summary.includes(summary) && detail.every((text) => message.detail.includes(text));

function checkMessages(what: string, messages: Message[], notices: Notice[]): void {
  const missing = notices.filter((notice) => !messages.some((message) => fits(notice, message)));
  const unexpected = messages.filter((message) => !notices.some((notice) => fits(notice, message)));
  expect({ missing, unexpected }, `the ${what}`).toEqual({ missing: [], unexpected: [] });
}

async function checkState(driver: Driver, { state = {} }: Step): Promise<void> {
  const stored = async (address: string, path: string) => valueAt(await driver.state(address), path);
  for (const [address, values] of Object.entries(state)) {
    for (const [path, wanted] of Object.entries(values)) {
      const actual = expect(await stored(address, path), `${address}.${path}`);
      if (wanted instanceof RegExp) actual.toMatch(wanted);
      else if (wanted instanceof Ref) actual.toEqual((await stored(wanted.address, wanted.path)) || "a stored value");
      else actual.toEqual(wanted);
    }
  }
}

/** An engine works on several objects at once, so only the order for each object is fixed. */
function byTarget(calls: string[]): string[] {
  const target = (call: string) => call.slice(call.indexOf(" "));
  return calls.toSorted((a, b) => target(a).localeCompare(target(b)));
}
