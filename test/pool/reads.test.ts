import { expect } from "vitest";
import { tally } from "../reads/parts.ts";
import { succeeded, test } from "../support/index.ts";
import { nodes, POOL, stored, taint, web } from "./parts.ts";

test("an update reads the pool and its group once before each call, and once after the last", async ({ direct }) => {
  const marked = (role: string) => nodes({ tags: [role], labels: { role }, taint: [taint("role", role)] });
  await direct.converge(marked("a"));
  tally(direct);
  await direct.converge(marked("b"));
  // One more of each is the refresh.
  expect(tally(direct)).toEqual({
    "nodePools.get": 5,
    "instanceGroupManagers.get": 5,
    "operations.list": 3,
    "nodePools.update": 3,
    "operations.get": 3,
  });
});

test("the read of a pool's group does not wait for that of the pool", async ({ direct }) => {
  await direct.converge(web());
  const pool = direct.emulator.inject({ method: "nodePools.get", effect: "holdBefore" });
  const group = direct.emulator.inject({ method: "instanceGroupManagers.get", effect: "holdBefore" });
  const planning = direct.plan();
  const [, { target }] = await Promise.all([pool.arrived, group.arrived]);
  for (const held of [pool, group]) held.release();
  expect(stored(direct, "instance_group_urls")).toEqual([expect.stringContaining(target)]);
  expect(succeeded(await planning).actions).toEqual({});
});

test("only the groups that the pool lists now count, whatever became of those in its state", async ({ direct }) => {
  await direct.converge(web({ node_count: 2 }));
  const state = direct.state(POOL) ?? {};
  const [url] = state.instance_group_urls as string[];
  state.instance_group_urls = [url.replace(/[^/]+$/, "former"), "no link"];
  const refusal = direct.emulator.inject({
    method: "instanceGroupManagers.get",
    target: "former",
    effect: "permission",
  });
  await direct.converge();
  expect(refusal.hits).toBe(1);
  expect(direct.state(POOL)).toMatchObject({ instance_group_urls: [url], node_count: 2 });
});
