// The clusters that hashicorp/google would replace after Steady has changed their pools, and the line that prevents it.
import { expect } from "vitest";
import { mapValues } from "../../../src/core/value.ts";
import { inline } from "../../cluster/clusters.ts";
import { type Body, type Config, INCUMBENT, ref, succeeded, test, ZONE } from "../../support/index.ts";

const TYPE = "google_container_cluster";
const [a, m, z] = ["a", "m", "z"].map((name) => inline(name));

const clusters = (isEdited: boolean): Record<string, Body> => ({
  inserted: { node_pool: isEdited ? [a, m, z] : [a, z] },
  replaced: { node_pool: [inline("a", { node_config: { spot: isEdited } }), z] },
  shared: { initial_node_count: 1, node_config: { spot: isEdited } },
  recounted: { initial_node_count: isEdited ? 2 : 1 },
  mixed: { initial_node_count: 1, node_pool: [a] },
});

const estate = (isEdited: boolean, more: Body = {}): Config => ({
  ...Object.fromEntries(
    Object.entries(clusters(isEdited)).map(([name, body]) => [
      `${TYPE}.${name}`,
      { name, location: ZONE, ...body, ...more },
    ]),
  ),
  "google_container_node_pool.own": {
    name: "own",
    cluster: ref(`${TYPE}.shared`, "name"),
    location: ZONE,
    node_count: 1,
  },
});

test("ignore_changes keeps hashicorp/google from replacing a cluster whose pools Steady has changed", async ({
  workspace,
}) => {
  await workspace.converge(estate(false));
  await workspace.converge(estate(true));
  const returned = await workspace.copy({ providers: INCUMBENT, incumbent: true });
  const { actions } = succeeded(await returned.plan());
  expect(mapValues(clusters(true), (_, name) => actions[`${TYPE}.${name}`])).toEqual(
    mapValues(clusters(true), () => "replace"),
  );

  const lifecycle = { ignore_changes: ["node_pool", "node_config", "initial_node_count"] };
  await returned.write(estate(true, { lifecycle })).expectEmptyPlan();
});
