import { expect } from "vitest";
import { pool } from "../scenarios/pool.ts";
import { test, ZONE } from "../support/index.ts";
import { CLUSTER } from "./parts.ts";

const NAMES = Array.from({ length: 8 }, (_, index) => `pool${index}`);
const eight = (tag: string) =>
  Object.fromEntries(
    NAMES.map((name) => [
      `google_container_node_pool.${name}`,
      pool(name, ZONE, { node_count: 3, node_config: { tags: [tag] } }),
    ]),
  );

test("eight pools are created, then changed, side by side once a cluster upgrade has ended", async ({ workspace }) => {
  const { emulator } = workspace;
  async function applyBehindUpgrade(tag: string, progress?: RegExp) {
    emulator.clearCalls();
    const upgrade = emulator.occupy(CLUSTER);
    const held = emulator.inject({ mutating: true, effect: "holdOperation", times: Infinity });
    const accepted = () => emulator.mutations().filter(({ status }) => status === 200);
    const apply = workspace.write(eight(tag)).spawn(["apply", "-auto-approve"], { TF_LOG_PROVIDER: "INFO" });
    await upgrade.refused;
    expect(accepted()).toEqual([]);
    upgrade.finish();
    // No operation ends until all eight run, so pools that took turns with each other would never get here.
    await expect.poll(() => accepted().length, { timeout: 100_000 }).toBe(8);
    if (progress) await apply.waitFor(progress);
    held.release();

    const { code, output } = await apply.done;
    expect(code, output).toBe(0);
    expect(emulator.list(`${CLUSTER}/nodePools`).map(({ config }) => config.tags)).toEqual(NAMES.map(() => [tag]));
    return accepted().map(({ name }) => name);
  }

  expect(await applyBehindUpgrade("one")).toEqual(Array(8).fill("create"));
  expect(await applyBehindUpgrade("two", /Node pool "pool0": 2 of 3 nodes/)).toEqual(Array(8).fill("update"));
  await workspace.expectEmptyPlan();
});
