// How long Steady waits, where a real engine would take minutes to show it.
import { setTimeout as delay } from "node:timers/promises";
import { expect, vi } from "vitest";
import { live, nodes } from "../pool/parts.ts";
import { zone } from "../properties/world.ts";
import { VM } from "../scenarios/parts.ts";
import { test } from "../support/index.ts";
import { names, web } from "../vm/parts.ts";

const MINUTE = 60_000;
const summaries = (messages) => messages.map(({ summary }) => summary);

/** Applies, while each update of the pool takes so many minutes on the clock of the time limits. */
async function applyTaking(direct, config, minutes: number[]) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  try {
    const held = minutes.map((_, index) =>
      direct.emulator.inject({ method: "nodePools.update", nth: index + 1, effect: "holdOperation" }),
    );
    let isOver = false;
    const applying = direct
      .write(config)
      .apply()
      .finally(() => {
        isOver = true;
      });
    const runUntil = async (isMet: () => boolean) => {
      while (!isOver && !isMet()) await delay(1).then(() => vi.advanceTimersByTime(1));
    };
    const polls = () =>
      direct.emulator.calls.filter(({ id, status }) => id.endsWith("operations.get") && status).length;
    for (const [index, operation] of held.entries()) {
      await runUntil(() => operation.hits > 0);
      // Once it is polled, its time limit has begun.
      const before = polls();
      await runUntil(() => polls() > before);
      vi.advanceTimersByTime(minutes[index] * MINUTE);
      operation.release();
    }
    await runUntil(() => false);
    return await applying;
  } finally {
    vi.useRealTimers();
  }
}

const timeouts = { update: "30m" };
const ROLLED_TWICE = nodes({ disk_size_gb: 200, image_type: "UBUNTU_CONTAINERD" }, { timeouts });

test("each operation of a pool has the whole time limit", async ({ direct }) => {
  await direct.converge(nodes({}));
  const applied = await applyTaking(direct, ROLLED_TWICE, [25, 25]);
  expect([applied.errors, names(applied)]).toEqual([[], ["update", "update"]]);
});

test("an operation that outlasts the limit ends the apply", async ({ direct }) => {
  await direct.converge(nodes({}));
  const { errors } = await applyTaking(direct, ROLLED_TWICE, [25, 31]);
  expect(errors).toMatchObject([{ detail: expect.stringContaining("time limit of 30m") }]);
});

test("a blue-green roll has its soak on top of the limit", async ({ direct }) => {
  const sized = (disk_size_gb) => nodes({ disk_size_gb }, { timeouts, upgrade_settings: { strategy: "BLUE_GREEN" } });
  await direct.converge(sized(100));
  expect((await applyTaking(direct, sized(200), [85])).errors).toEqual([]);
  expect((await applyTaking(direct, sized(300), [91])).errors).toHaveLength(1);
});

test("a refresh warns of an operation of ours that goes on, and the next apply does not repeat it", async ({
  openDirect,
}) => {
  const direct = await openDirect({ pace: 0.001 });
  await direct.converge(nodes({ disk_size_gb: 100 }));
  const roll = direct.emulator.inject({ method: "nodePools.update", effect: "holdOperation" });
  const poll = direct.emulator.inject({ method: "operations.get", effect: "holdAfter" });
  const control = new AbortController();
  const applying = direct.write(nodes({ disk_size_gb: 200 })).apply({ signal: control.signal });
  await poll.arrived;
  control.abort();
  await applying;
  poll.release();

  const { warnings, errors } = await direct.plan();
  expect(errors).toEqual([]);
  expect(summaries(warnings)).toContainEqual(expect.stringMatching(/An earlier operation .* is still running/));
  roll.release();
  await direct.emulator.idle();
  expect(names(await direct.converge())).toEqual([]);
  expect(live(direct.emulator, "config.diskSizeGb")).toBe(200);
});

test("a VM that stays 404 for longer than Steady waits is picked up by the next apply", async ({ direct }) => {
  direct.emulator.inject({ method: "instances.insert", effect: { lag: 12 } });
  const created = await direct.write(web()).apply();
  expect([names(created), summaries(created.errors)]).toEqual([
    ["insert"],
    [expect.stringContaining("Could not create")],
  ]);
  expect(names(await direct.converge())).toEqual([]);
  expect(direct.state(VM)?.current_status).toBe("RUNNING");
});

for (const lag of [7, 10, 20]) {
  test(`a VM that reads RUNNING ${lag} times after its stop is not left stopped`, async ({ direct }) => {
    await direct.converge(web());
    direct.emulator.inject({ method: "instances.stop", effect: { lag } });
    const applied = await direct.write(web({ machine_type: "e2-medium" })).apply();
    expect(names(applied).filter((name) => name === "stop")).toHaveLength(1);
    expect(direct.emulator.get(`${zone}/instances/web`).status).toBe("RUNNING");
  });
}
