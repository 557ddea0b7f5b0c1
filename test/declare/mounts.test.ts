import { afterAll, expect } from "vitest";
import {
  block,
  defineResource,
  mount,
  optional,
  part,
  replace,
  required,
  resetTo,
  text,
} from "../../src/core/declare/index.ts";
import { nodeConfigOnPool } from "../../src/parts/node-config/methods.ts";
import { nodeConfig } from "../../src/parts/node-config/node-config.ts";
import { resources } from "../../src/provider/catalogue.ts";
import { bodies, CLUSTER } from "../pool/parts.ts";
import { pool } from "../scenarios/pool.ts";
import { PROJECT, test, ZONE } from "../support/index.ts";

const addressOf = (name) => `container/${CLUSTER}/nodePools/${name}`;

/** A pool as a cluster would hold it, with its node config one level further down. */
function inlinePool(name) {
  const context = () => ({
    address: () => addressOf(name),
    nodesPerZone: name === "blue" ? 2 : 5,
    zones: [ZONE],
    groups: [],
    pace: {},
    groupFields: [],
  });
  const node_config = optional(mount(nodeConfig, { via: nodeConfigOnPool, context }), "Its nodes.", {
    api: "config",
    unset: resetTo({}),
  });
  return required(block({ node_config }), "A pool.");
}

// Later test files share the catalogue.
afterAll(() => void resources.pop());
resources.push(
  defineResource(
    part()({
      id: optional(text, "Its id.", { api: { read: () => "pair" }, unset: resetTo("pair") }),
      project: required(text, "Its project.", { api: {} }),
      location: required(text, "Its zone.", { api: {} }),
      name: required(text, "Its name.", { api: {} }),
      blue: inlinePool("blue"),
      green: inlinePool("green"),
    }),
    {
      type: "google_pool_pair",
      doc: "Two pools in one resource.",
      noun: "Pair",
      version: 0,
      timeouts: { update: "1m" },
      via: { id: replace, project: replace, location: replace, name: replace },
      importIds: ["{project}/{location}/{name}"],
      id: () => `${PROJECT}/${ZONE}/pair`,
      label: () => "pair",
      address: () => `container/${CLUSTER}`,
      observe: async (_, reader) => ({
        blue: (await reader.get(addressOf("blue"))).body,
        green: (await reader.get(addressOf("green"))).body,
      }),
    },
  ),
);

const pair = (blue, green) => ({
  "google_pool_pair.both": {
    project: PROJECT,
    location: ZONE,
    name: "pair",
    blue: { node_config: blue },
    green: { node_config: green },
  },
});

async function adoptedPair(openDirect) {
  const maker = await openDirect();
  await maker.converge({
    "google_container_node_pool.blue": pool("blue", ZONE, { node_config: { tags: ["blue"] } }),
    "google_container_node_pool.green": pool("green", ZONE, { node_config: { tags: ["green"] } }),
  });
  const direct = await openDirect({ emulator: maker.emulator });
  direct.write(pair({ tags: ["blue"] }, { tags: ["green"] }));
  expect((await direct.import("google_pool_pair.both", `${PROJECT}/${ZONE}/pair`)).errors).toEqual([]);
  await direct.expectEmptyPlan();
  return direct;
}

const poolsOf = (requests) => requests.map(({ path }) => path.split("/").at(-1));

test("one edit under each of two mounts makes two calls, each with its own values", async ({ openDirect }) => {
  const direct = await adoptedPair(openDirect);
  const etags = ["blue", "green"].map((name) => direct.emulator.get(`${CLUSTER}/nodePools/${name}`).etag);
  const { requests } = await direct.converge(pair({ tags: ["blue", "http"] }, { tags: ["ssh"] }));
  expect(poolsOf(requests)).toEqual(["blue", "green"]);
  expect(bodies(requests)).toEqual([{ tags: { tags: ["blue", "http"] } }, { tags: { tags: ["ssh"] } }]);
  expect(requests.map(({ body }) => body.etag)).toEqual(etags);
  await direct.expectEmptyPlan();
});

test("an edit under one mount leaves the other alone, and is told with its own context", async ({ openDirect }) => {
  const direct = await adoptedPair(openDirect);
  const edited = pair({ tags: ["blue"] }, { tags: ["green"], machine_type: "e2-standard-4" });
  const { requests, warnings } = await direct.converge(edited);
  expect(poolsOf(requests)).toEqual(["green"]);
  expect(bodies(requests)).toEqual([{ machineType: "e2-standard-4" }]);
  const said = warnings.map(({ detail }) => detail).join("\n");
  expect(said).toContain("green.node_config.machine_type");
  expect(said).toContain("rolls through 5 nodes");
  await direct.expectEmptyPlan();
});
