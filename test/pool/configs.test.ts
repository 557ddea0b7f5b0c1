import { expect } from "vitest";
import type { Fields } from "../../src/core/declare/field.ts";
import { nodePool } from "../../src/resources/node-pool/node-pool.ts";
import { succeeded, test } from "../support/index.ts";
import { blankPools, fullPools, newerPools, seedForPools } from "./configs.ts";

function unset(fields: Fields, bodies, prefix = ""): string[] {
  return Object.entries(fields).flatMap(([name, { role, kind }]) => {
    const values = bodies.flatMap((body) => body[name] ?? []);
    if (role === "output") return [];
    if (values.length === 0) return [prefix + name];
    return "fields" in kind ? unset(kind.fields, values, `${prefix}${name}.`) : [];
  });
}

test("the pools set every argument but the one that the emulator lacks, and Steady's own", () => {
  const bodies = Object.values({ ...fullPools, ...newerPools }).flatMap(Object.values);
  expect(unset(nodePool.fields, bodies)).toEqual([
    "network_config.additional_node_network_configs.stack_type",
    "max_disruption",
  ]);
});

for (const [name, config] of Object.entries({ ...fullPools, ...newerPools, ...blankPools })) {
  test(`${name}: one call creates it, and neither a plan nor an import finds a change`, async ({ direct }) => {
    seedForPools(direct.emulator);
    const { requests, warnings } = await direct.converge(config);
    expect(requests.map(({ name }) => name)).toEqual(["create"]);
    expect(warnings).toEqual([]);
    expect(await direct.expectEmptyPlan()).toEqual([]);

    const [address] = Object.keys(config);
    const stranger = await direct.copy();
    stranger.stored.clear();
    succeeded(await stranger.import(address, direct.state(address).id));
    // Only state can hold the time limits.
    const imported = { [address]: { ...config[address], timeouts: undefined } };
    expect(await stranger.write(imported).expectEmptyPlan()).toEqual([]);
    expect((await direct.destroy()).requests.map(({ name }) => name)).toEqual(["delete"]);
  });
}
