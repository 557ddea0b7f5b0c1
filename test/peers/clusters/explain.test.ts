// What `steady explain` makes of plans that list more pools, or more unknowns, than the config has.
import { expect } from "vitest";
import { explain } from "../../../src/explain/report.ts";
import { inline, MAIN, main, poolResource } from "../../cluster/clusters.ts";
import { type Body, REGION, succeeded, test, unknown, ZONE } from "../../support/index.ts";
import { SOURCES } from "../../support/providers.ts";

const estate = (pool: Body, more: Body = {}) => ({
  ...main({ node_pool: [inline("a", pool)], ...more }),
  ...poolResource("own"),
});

test("a new zone costs nodes only in an inline pool with zones of its own, and an unknown value blames its pool", async ({
  workspace,
}) => {
  await workspace.converge(estate({}));
  const told = async (pool: Body, more?: Body) => {
    const plan = succeeded(await workspace.write(estate(pool, more)).plan());
    return explain(await plan.json(), { steadySource: SOURCES.steady }).changes.find(({ address }) => address === MAIN);
  };
  const wider = { node_locations: [`${REGION}-b`] };
  expect(await told({}, wider)).toMatchObject({ level: "live", loses: [] });
  expect(await told({ node_locations: [ZONE] }, wider)).toMatchObject({ level: "interrupt" });
  expect(await told({ node_config: { spot: unknown(true) } })).toMatchObject({
    level: "replace",
    causes: ["node_pool[0]"],
  });
});
