// Steady's lists of zones, versions and strategies are hints.
import { expect } from "vitest";
import { CLUSTER, OLDER } from "../../pool/parts.ts";
import { project, region } from "../../properties/world.ts";
import { ref, test } from "../../support/index.ts";
import { DISK, disk, names, POOL, POOL_PATH, pool, stored, summaries, VM, web } from "./parts.ts";

const AI_ZONE = "us-central1-ai1a";

test.concurrent("an AI zone is a zone, for a VM, a disk and a pool", async ({ workspace }) => {
  workspace.emulator.add(`${project}/locations/${AI_ZONE}/clusters/demo`);
  const OTHER = `${POOL}2`;
  const { warnings } = await workspace.converge({
    ...disk({ zone: AI_ZONE, size: 10 }),
    ...web({
      zone: AI_ZONE,
      network_interface: [{ subnetwork: "default" }],
      attached_disk: [{ source: ref(DISK, "name") }],
    }),
    ...pool({ location: AI_ZONE }),
    [OTHER]: pool({ node_locations: [AI_ZONE] })[POOL],
  });
  expect(stored(workspace, VM, "network_interface[0].subnetwork")).toContain(`${region}/subnetworks/default`);
  for (const address of [POOL, OTHER]) expect(stored(workspace, address, "node_locations")).toEqual([AI_ZONE]);
  expect([warnings, await workspace.expectEmptyPlan()]).toEqual([[], []]);
});

const pinned = (version: string) => pool({ version, management: { auto_upgrade: false } });

test.concurrent("a version that only a channel lists is accepted", async ({ workspace }) => {
  workspace.emulator.edit(CLUSTER, (cluster) => Object.assign(cluster, { releaseChannel: { channel: "RAPID" } }));
  const version = "1.35.4-gke.1500000";
  expect((await workspace.converge(pool({ version }))).warnings).toEqual([]);
  expect(workspace.emulator.get(POOL_PATH).version).toBe(version);
});

test.concurrent("an unlisted patch gets a warning, and an unlisted minor version an error", async ({ workspace }) => {
  const version = "1.34.4-gke.1047000";
  const { warnings } = await workspace.converge(pinned(version));
  expect(summaries(warnings)).toEqual([`GKE does not list the version ${version}`]);
  expect(workspace.emulator.get(POOL_PATH).version).toBe(version);
  expect(await workspace.expectEmptyPlan()).toEqual([]);
  const { errors } = await workspace.write(pinned(OLDER.replace("1.34", "1.43"))).plan();
  expect(errors).toMatchObject([{ detail: expect.stringContaining("does not offer") }]);
});

test.concurrent("a pool takes the strategy SHORT_LIVED, and leaves it", async ({ workspace }) => {
  const paced = (upgrade_settings) => pool({ upgrade_settings });
  const settings = () => workspace.emulator.get(POOL_PATH).upgradeSettings;
  for (const [strategy, more] of [["SHORT_LIVED"], ["SURGE", { maxSurge: 1 }], ["SHORT_LIVED"]]) {
    expect((await workspace.converge(paced({ strategy }))).warnings).toEqual([]);
    expect(settings()).toEqual({ strategy, ...more });
    expect(await workspace.expectEmptyPlan()).toEqual([]);
  }
});

test.concurrent("SHORT_LIVED that GKE imposes is no change and no warning", async ({ workspace }) => {
  const effect = { rewriteField: "upgradeSettings", to: { strategy: "SHORT_LIVED" } };
  workspace.emulator.inject({ method: "nodePools", effect });
  const created = await workspace.converge(pool({ upgrade_settings: { max_surge: 1, max_unavailable: 0 } }));
  expect([names(created), created.warnings]).toEqual([["create"], []]);
  expect(await workspace.expectEmptyPlan()).toEqual([]);
});
