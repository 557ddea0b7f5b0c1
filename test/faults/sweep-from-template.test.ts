// Each fault at each request of the life of a VM from a template, with that template's own.
import assert from "node:assert/strict";
import { afterAll, test } from "vitest";
import type { Call } from "../../src/emulator/index.ts";
import { COPY, namedPair } from "../from-template/parts.ts";
import { showMessages } from "../support/driver.ts";
import { type Case, sweep } from "./cases.ts";
import { aimAtLast, arm, lagEveryWrite, recipeOf } from "./faults.ts";
import { type Site, Sites } from "./site.ts";

const EDITED = { machine_type: "e2-medium", tags: ["new"] };

const CHANGES = {
  "create a VM from a template": { from: {}, to: namedPair(EDITED), calls: "insert insert" },
  "follow a new template": {
    from: namedPair({ tags: ["old"] }),
    to: namedPair(EDITED),
    calls: "delete insert setTags stop setMachineType start",
  },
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
  const born = direct.state(COPY)?.instance_id;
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
  const left = emulator.list(`${site.paths.zone}/instances`);
  assert.deepEqual(
    left.map(({ id, status, machineType, tags }) => [id, status, machineType.replace(/.*\//, ""), tags.items]),
    [[born ?? direct.state(COPY).instance_id, "RUNNING", "e2-medium", ["new"]]],
    "the VM is lost, doubled, or not as its template says",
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
    // The VM's own sweep has its reads. Without the journal, an interrupted create takes an import.
    ({ elsewhere, call }) => !elsewhere && (call.mutating || call.id.includes("instanceTemplates")),
  ),
);
