import { expect } from "vitest";
import { livePools } from "../cluster/clusters.ts";
import { PROJECT, test, ZONE } from "../support/index.ts";
import { fleet } from "./fleet.ts";
import { openSamples } from "./samples.ts";

test("the first state of templates, groups and clusters still opens, and its private data counts", async ({ open }) => {
  const { workspace, emulator } = await openSamples("fleet", open);
  // Without a refresh, only private data says what the VM's template held, and whose the pools are.
  const { errors } = await workspace.write(fleet({ tags: ["new"] }, ["a"])).apply("-refresh=false");
  expect(errors).toEqual([]);
  expect(emulator.get(`projects/${PROJECT}/zones/${ZONE}/instances/app`).tags.items).toEqual(["new"]);
  expect(livePools(emulator)).toEqual(["a"]);
  await workspace.expectEmptyPlan();
});
