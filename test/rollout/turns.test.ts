import { describe, expect, vi } from "vitest";
import { asOwner } from "../faults/site.ts";
import {
  addressOf,
  BIGGER,
  failed,
  fleet,
  liveVm,
  member,
  mostDown,
  namesIn,
  rules,
  SICK,
  stopped,
  warned,
  zone,
} from "./parts.ts";
import { AT_ONCE, prepare, resize, test } from "./site.ts";

describe.concurrent("turns", () => {
  test("without a rollout, the members go down together", async ({ site }) => {
    await prepare(site, fleet("db", 3));
    site.emulator.setGuests({ bootMs: 5_000 });
    await resize(site, 3, {});
    expect(mostDown(site.emulator)).toBe(3);
  });

  test("the plan names the group, and each member stays ready for the settle time before the next goes", async ({
    site,
  }) => {
    const rollout = rules({ settle: "80ms" });
    await prepare(site, fleet("db", 3));
    const result = await resize(site, 3, { rollout });
    expect(failed(result)).toBe("");
    expect(warned(result.plan)).toContain("Rollout: group service=db, with at most 1 member unavailable at a time.");
    const [first, second, third] = site.emulator.outages();
    expect(Math.min(second.from - first.to, third.from - second.to)).toBeGreaterThanOrEqual(80);
    await site.expectEmptyPlan();
  });

  test("a member that stays sick halts the rest, also in the next apply, until it is mended", async ({ site }) => {
    const rollout = rules({ ready_timeout: "400ms" });
    await prepare(site, fleet("db", 3, { rollout }));
    site.emulator.setGuests({ isHealthy: ({ machineType }) => !String(machineType).endsWith("e2-medium") });
    const first = await resize(site, 3, { rollout });
    const [victim, ...others] = stopped(first);
    expect([others, first.errors.length]).toEqual([[], 3]);
    for (const { detail } of first.errors)
      expect(detail).toMatch(new RegExp(`"${victim}".* did not become ready within 400ms. The guest attribute`));

    const elsewhere = await site.copy();
    const second = await resize(elsewhere, 3, { rollout });
    expect([second.calls, second.errors.length]).toEqual([[], 2]);
    expect(failed(second)).toContain(`"${victim}"`);

    const mended = await resize(elsewhere, 3, { rollout: rules(), machine_type: "e2-standard-2" });
    expect([failed(mended), stopped(mended)[0], mostDown(site.emulator)]).toEqual(["", victim, 1]);
  });

  test("a sick member uses up one place of a larger budget", async ({ site }) => {
    const rollout = rules({ max_unavailable: 2 });
    const sick = member("db-x", SICK);
    await site.converge({ ...fleet("db", 4, { rollout }), ...sick });
    site.emulator.setGuests({ bootMs: 30 });
    const result = await site.write({ ...fleet("db", 4, { rollout, ...BIGGER }), ...sick }).apply(AT_ONCE);
    expect([failed(result), stopped(result).length]).toEqual(["", 4]);
    const restarts = site.emulator.outages().filter(({ vm }) => vm !== "db-x");
    expect(restarts.slice(1).filter(({ from }, n) => from < restarts[n].to)).toEqual([]);
  });

  test("a member that was stopped on purpose does not count, and one that went down by itself does", async ({
    site,
  }) => {
    const rollout = rules({ ready_timeout: "300ms" });
    await prepare(site, fleet("db", 2, { rollout }));
    for (const name of ["off", "dead"]) site.emulator.add(`${zone}/instances/${name}`, { labels: { service: "db" } });
    await asOwner(site.emulator, `${zone}/instances/off`, "stop");
    await site.emulator.idle();
    site.emulator.edit(`${zone}/instances/dead`, (vm) => Object.assign(vm, { status: "TERMINATED" }));
    const blocked = await resize(site, 2, { rollout });
    expect(blocked.calls).toEqual([]);
    expect(failed(blocked)).toMatch(/"dead".*It is TERMINATED/);
    expect(failed(blocked)).not.toContain('"off"');
    site.emulator.remove(`${zone}/instances/dead`);
    expect(failed(await resize(site, 2, { rollout: rules() }))).toBe("");
  });

  test("live changes and other groups do not wait for a halted group", async ({ site }) => {
    const rollout = rules({ ready_timeout: "300ms" });
    const config = (db, web) => ({
      ...fleet("db", 2, (n) => ({ rollout, ...db(n) })),
      ...member("db-x", SICK),
      ...fleet("web", 1, { rollout: rules(), ...web }),
    });
    await site.converge(config(() => ({}), {}));
    const result = await site.write(config((n) => (n ? { tags: ["a"] } : BIGGER), BIGGER)).apply(AT_ONCE);
    expect(result.errors.map(({ address }) => address)).toEqual([addressOf("db-0")]);
    expect([stopped(result), liveVm(site, "db-1").tags.items]).toEqual([["web-0"], ["a"]]);
  });

  test("waiting does not use up timeouts.update", async ({ site }) => {
    const body = { rollout: rules({ settle: "1500ms" }), timeouts: { update: "2500ms" } };
    await prepare(site, fleet("db", 3));
    expect(failed(await resize(site, 3, body))).toBe("");
  });

  test("Ctrl-C wakes the waiters, and leaves every member running", async ({ site }) => {
    await prepare(site, fleet("db", 3));
    // Each of the others has been ready for longer than any settle time.
    for (const name of namesIn("db", 3)) {
      site.emulator.edit(`${zone}/instances/${name}`, (vm) =>
        Object.assign(vm, { lastStartTimestamp: "2020-01-01T00:00:00Z" }),
      );
    }
    await vi.waitUntil(() => site.emulator.outages().every(({ to }) => to !== undefined), { timeout: 300_000 });
    site.emulator.clearCalls();
    const cancel = new AbortController();
    const applying = resize(
      site,
      3,
      { rollout: rules({ settle: "1h", ready_timeout: "1h" }) },
      { signal: cancel.signal },
    );
    await vi.waitUntil(() => site.emulator.outages().some(({ to }) => to !== undefined), { timeout: 300_000 });
    cancel.abort();
    const result = await applying;
    expect([result.errors.length, stopped(result).length]).toEqual([3, 1]);
    expect(namesIn("db", 3).map((name) => liveVm(site, name).status)).toEqual(["RUNNING", "RUNNING", "RUNNING"]);
  });

  test("a member that changes its group needs room in the old one too", async ({ site }) => {
    const rollout = rules({ ready_timeout: "300ms" });
    await site.converge({ ...member("db-0", { rollout }), ...member("db-x", SICK) });
    const moved = member("db-0", { rollout, labels: { service: "web" }, ...BIGGER });
    const result = await site.write({ ...moved, ...member("db-x", SICK) }).apply();
    expect([result.calls, failed(result)]).toEqual([[], expect.stringContaining("service=db has halted")]);
  });

  test("the provider's block serves the VMs that have its label, and a VM's own block stands in its place", async ({
    site,
  }) => {
    const config = (body) => ({
      provider: { rollout: rules() },
      ...member("db-0", body),
      ...member("db-1", { ...body, rollout: rules({ max_unavailable: 2 }) }),
      ...member("lone", { ...body, labels: {} }),
    });
    await site.converge(config({}));
    const { warnings } = await site.write(config(BIGGER)).plan();
    expect(warnings.map(({ detail }) => /at most (\d)/.exec(detail)?.[1])).toEqual(["1", "2", undefined]);
  });
});
