// A change that meets one fault, is applied again, and must then be complete.
import assert from "node:assert/strict";
import type { Call } from "../../src/emulator/index.ts";
import { showMessages } from "../support/driver.ts";
import type { Config } from "../support/index.ts";
import { type Case, sweep } from "./cases.ts";
import { aimAtLast, arm, lagEveryWrite, recipeOf } from "./faults.ts";
import { type Site, Sites } from "./site.ts";

export interface Recovery {
  from: Config;
  to: Config;
  /** The names of the writes that it takes without a fault. */
  calls: string;
  /** What a run with no journal has to import, after an interrupted create. Without it, runs keep their folder. */
  address?: string;
  seed?(site: Site): void;
  /** Which cases to try. By default, all. */
  tries?(one: Case): boolean;
  /** The run may not get as far as this request. */
  mayMiss?(one: Case): boolean;
  /** It takes one more apply to see what the fault has left. */
  isSeenLate?(one: Case): boolean;
  /** Runs before the change, and returns the check of the end. */
  expecting(site: Site, one: Case, clean: Call[]): () => void;
}

async function prepare(site: Site, { from, seed }: Recovery, lag?: number) {
  seed?.(site);
  await site.direct.converge(from);
  await site.emulator.idle();
  site.emulator.clearCalls();
  if (lag) lagEveryWrite(site.emulator, lag);
}

/** In a folder with no journal, an interrupted create must give the id to import. */
async function resumeElsewhere(site: Site, { address, to }: Recovery) {
  site.direct = await site.direct.copy();
  const [problem] = (await site.direct.write(to).apply()).errors;
  if (!problem) return;
  const id = /already exists/.test(problem.summary) && /id = "(.*)"/.exec(problem.detail)?.[1];
  assert.ok(id, showMessages([problem]));
  assert.deepEqual((await site.direct.import(address, id)).errors, []);
}

async function strike(site: Site, change: Recovery, clean: Call[], one: Case) {
  const { name, nth, lag, elsewhere } = one;
  await prepare(site, change, lag);
  const check = change.expecting(site, one, clean);
  const { options, fault } = arm(site.emulator, name, aimAtLast(name, clean.slice(0, nth)) ?? {});
  const { errors } = await site.direct.write(change.to).apply(options);
  assert.ok(fault.hits > 0 || change.mayMiss?.(one), "the fault missed");
  if (recipeOf(name).passes) assert.equal(showMessages(errors), "");
  if (recipeOf(name).effect !== "holdOperation") fault.release();
  if (lag) {
    await site.direct.apply();
    await site.endFaults();
  }
  if (change.isSeenLate?.(one)) await site.direct.apply();
  if (elsewhere && change.address) await resumeElsewhere(site, change);
  await site.direct.converge(change.to);
  await site.endFaults();
  await site.direct.expectEmptyPlan();
  check();
}

export function sweepRecovery(title: string, change: Recovery, show = (call: Call): string => call.name) {
  const sites = new Sites({ bare: true });
  return sweep(
    title,
    (lag) =>
      sites.with(async (site) => {
        await prepare(site, change, lag);
        const { requests } = await site.direct.converge(change.to);
        assert.equal(requests.map((call) => show(call)).join(" "), change.calls);
        return [...site.emulator.calls];
      }),
    (clean, one) => sites.with((site) => strike(site, change, clean, one)),
    change.tries,
  ).finally(() => sites.close());
}
