// Each fault at each request of a managed group's life.
import assert from "node:assert/strict";
import { afterAll, test } from "vitest";
import type { Call } from "../../src/emulator/index.ts";
import { GROUP, on, REGIONAL, templateAt, web } from "../group/parts.ts";
import { showMessages } from "../support/driver.ts";
import type { Body } from "../support/index.ts";
import { type Case, sweep } from "./cases.ts";
import { aimAtLast, arm, lagEveryWrite, recipeOf } from "./faults.ts";
import { type Site, Sites } from "./site.ts";

const ROLLING = { target_size: 1, update_policy: { type: "PROACTIVE", minimal_action: "REPLACE" } };
const EDITED = { ...ROLLING, version: [on("two")], named_port: [{ name: "http", port: 80 }] };

const changesOf = (address: string) => {
  const config = (body: Body | null) => (body ? web(body, address) : {});
  const change = (from: Body | null, to: Body | null, calls: string) => ({
    address,
    from: config(from),
    to: config(to),
    calls,
  });
  return [
    [`create ${address}, and wait`, change(null, { ...ROLLING, wait_for_instances: true }, "insert")],
    [`roll ${address}`, change(ROLLING, EDITED, "setNamedPorts patch")],
    [`replace ${address}`, change(ROLLING, { ...ROLLING, base_instance_name: "next" }, "delete insert")],
  ] as const;
};
const CHANGES = [...changesOf(GROUP), ...changesOf(REGIONAL).slice(0, process.env.STEADY_SOAK ? undefined : 1)];
type Change = (typeof CHANGES)[number][1];

const sites = new Sites({ bare: true });
afterAll(() => sites.close());

async function prepare({ direct, emulator, project }: Site, { from }: Change, lag?: number) {
  for (const name of ["one", "two"]) emulator.add(templateAt(name, project));
  await direct.converge(from);
  await emulator.idle();
  emulator.clearCalls();
  if (lag) lagEveryWrite(emulator, lag);
}

/** In a folder with no journal, an interrupted create must give the id to import. */
async function resumeElsewhere(site: Site, { address, to }: Change) {
  site.direct = await site.direct.copy();
  const [problem] = (await site.direct.write(to).apply()).errors;
  if (!problem) return;
  const id = /already exists/.test(problem.summary) && /id = "(.*)"/.exec(problem.detail)?.[1];
  assert.ok(id, showMessages([problem]));
  assert.deepEqual((await site.direct.import(address, id)).errors, []);
}

async function strike(site: Site, change: Change, clean: Call[], { name, nth, lag, elsewhere }: Case) {
  const { emulator } = site;
  await prepare(site, change, lag);
  const { options, fault } = arm(emulator, name, aimAtLast(name, clean.slice(0, nth)) ?? {});
  const { errors } = await site.direct.write(change.to).apply(options);
  // How often a wait has to look differs from run to run.
  assert.ok(
    fault.hits > 0 || (change.to[change.address].wait_for_instances && !clean[nth - 1].mutating),
    "the fault missed",
  );
  if (recipeOf(name).passes) assert.equal(showMessages(errors), "");
  if (recipeOf(name).effect !== "holdOperation") fault.release();
  if (elsewhere) await resumeElsewhere(site, change);
  if (lag) {
    await site.direct.apply();
    await site.endFaults();
  }
  await site.direct.converge(change.to);
  await site.endFaults();
  await site.direct.expectEmptyPlan();
  const { id, instance_group_manager_id: number } = site.direct.state(change.address);
  assert.equal(emulator.get(id).id, number, "the state holds another group");
  assert.equal(emulator.get(id).status.versionTarget.isReached, true);
  const made = emulator.mutations().filter((call) => call.name === "insert" && call.status === 200);
  if (recipeOf(name).ends && !recipeOf(name).effect?.failOperation)
    assert.ok(new Set(made.map(({ query }) => query.requestId)).size <= 1, "the group was made twice");
}

test.for(CHANGES)("%s", ([title, change]) =>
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
  ),
);
