// Each fault at each request of a template's life.
import assert from "node:assert/strict";
import { afterAll, test } from "vitest";
import type { Call } from "../../src/emulator/index.ts";
import { showMessages } from "../support/driver.ts";
import type { Body, Config } from "../support/index.ts";
import { TEMPLATE, template } from "../template/parts.ts";
import { type Case, sweep } from "./cases.ts";
import { aimAtLast, arm, lagEveryWrite, recipeOf } from "./faults.ts";
import { type Site, Sites } from "./site.ts";

const web = (more?: Body): Config => ({ [TEMPLATE]: template(more) });
const PREFIXED = { name_prefix: "web-" };

const CHANGES = {
  "create a template under a generated name": { from: {}, to: web(PREFIXED), calls: "insert" },
  "replace a template": { from: web(), to: web({ tags: ["new"] }), calls: "delete insert" },
};
type Change = (typeof CHANGES)[keyof typeof CHANGES];

const sites = new Sites({ bare: true });
afterAll(() => sites.close());

async function prepare({ direct, emulator }: Site, { from }: Change, lag?: number) {
  await direct.converge(from);
  emulator.clearCalls();
  if (lag) lagEveryWrite(emulator, lag);
}

async function strike(site: Site, change: Change, clean: Call[], { name, nth, lag }: Case) {
  const { emulator, direct } = site;
  await prepare(site, change, lag);
  const { options, fault } = arm(emulator, name, aimAtLast(name, clean.slice(0, nth)) ?? {});
  const { errors } = await direct.write(change.to).apply(options);
  assert.ok(fault.hits > 0, "the fault missed");
  if (recipeOf(name).passes) assert.equal(showMessages(errors), "");
  if (recipeOf(name).effect !== "holdOperation") fault.release();
  if (lag) {
    await direct.apply();
    await site.endFaults();
  }
  await direct.converge(change.to);
  await site.endFaults();
  const left = emulator.list(`projects/${site.project}/global/instanceTemplates`);
  assert.deepEqual(
    left.map(({ id }) => id),
    [direct.state(TEMPLATE).numeric_id],
    "a template is orphaned or doubled",
  );
  await direct.expectEmptyPlan();
}

test.for(Object.entries(CHANGES))("%s", ([title, change]) =>
  sweep(
    title,
    (lag) =>
      sites.with(async (site) => {
        await prepare(site, change, lag);
        const { requests } = await site.direct.converge(change.to);
        assert.equal(requests.map(({ name }) => name).join(" "), change.calls);
        return [...site.emulator.calls];
      }),
    (clean, one) => sites.with((site) => strike(site, change, clean, one)),
    // Without the journal a generated name cannot be found again.
    ({ elsewhere }) => !elsewhere,
  ),
);
