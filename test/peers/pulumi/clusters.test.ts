import { expect } from "vitest";
import { livePools, MAIN_ID, poolPath, texts, writes } from "../../cluster/clusters.ts";
import { succeeded, ZONE } from "../../support/driver.ts";
import { test } from "./stack.ts";

const program = (pools: object[], more = "", options = "") => `
  const cluster = new steady.container.Cluster("main", {
    name: "main", location: "${ZONE}", nodePools: ${JSON.stringify(pools)}, ${more}
  }, { ${options} });
  new steady.container.NodePool("own", { name: "own", cluster: cluster.id, nodeCount: 1 });`;
const pool = (name: string, more = {}) => ({ name, nodeCount: 1, ...more });

test("a cluster's pools change alone, without a refresh, and its protection holds", async ({ stack }) => {
  const { emulator } = stack;
  expect(writes(await stack.up(program([pool("a"), pool("b")])))).toEqual(["create main", "create own"]);

  emulator.autoscale(poolPath("a"), 4);
  succeeded(await stack.run("refresh"));
  const ignoring = 'ignoreChanges: ["nodePools[*].nodeCount"]';
  expect(writes(await stack.up(program([pool("b"), pool("a")], "", ignoring)))).toEqual([]);
  const added = await stack.up(program([pool("c", { nodeCount: 2 }), pool("a", { nodeCount: 4 }), pool("b")]));
  expect([writes(added), added.warnings, emulator.nodeCount(poolPath("c"))]).toEqual([["create c"], [], 2]);

  const last = [pool("c", { nodeCount: 2 }), pool("b", { nodeConfig: { spot: true } })];
  const changed = await stack.up(program(last));
  expect([changed.actions, writes(changed)]).toEqual([{ main: "update" }, ["delete b", "create b", "delete a"]]);
  expect(texts(changed.warnings)).toContain('the pool "a", with its 4 nodes');
  succeeded(await stack.run("preview", "--refresh", "--expect-no-changes"));

  const refused = await stack.write(program(last, "defaultMaxPodsPerNode: 32")).run("up");
  expect([texts(refused.errors), refused.calls]).toEqual([expect.stringContaining("deletionProtection"), []]);
  expect(livePools(emulator)).toEqual(["b", "c", "own"]);

  await stack.up(program(last, "deletionProtection: false"));
  succeeded(await stack.run("destroy"));
  expect(emulator.get(MAIN_ID)).toBeUndefined();
});
