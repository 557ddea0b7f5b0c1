import { afterAll, beforeAll, expect, test } from "vitest";
import { mapValues } from "../../../src/core/value.ts";
import { type Body, INCUMBENT, PROJECT, REGION, STEADY, succeeded, type Workspace, ZONE } from "../../support/index.ts";
import type { WorkspaceOptions } from "../../support/workspace.ts";
import { EVERYTHING } from "./configs/index.ts";
import { buildEstate, MANAGED } from "./estate.ts";
import { expectGeneratedConfigHolds, type Imports, withImports } from "./importing.ts";
import { plannedChanges } from "./plans.ts";
import { SERVED, typeOf } from "./schema.ts";

const ENGINES = ["terraform", "tofu"] as const;

let owner: Workspace;
beforeAll(async () => {
  ({ workspace: owner } = await buildEstate({}));
});
afterAll(() => owner?.close());

const stateless = async (options: WorkspaceOptions) =>
  (await owner.copy(options)).writeFiles({ "terraform.tfstate": null }).write({ provider: EVERYTHING.provider });

const allIds = () => Object.fromEntries(MANAGED.map((address) => [address, owner.state(address).id]));

/** Each form that the incumbent's importer takes, for one object of each type. */
const FORMS: Record<string, string[]> = {
  "google_compute_instance.plain": [
    `projects/${PROJECT}/zones/${ZONE}/instances/plain`,
    `${PROJECT}/${ZONE}/plain`,
    "plain",
  ],
  "google_compute_instance_template.mould": [
    `projects/${PROJECT}/global/instanceTemplates/mould`,
    `${PROJECT}/mould`,
    "mould",
  ],
  "google_compute_region_instance_template.local-mould": [
    `projects/${PROJECT}/regions/${REGION}/instanceTemplates/local-mould`,
    `${PROJECT}/${REGION}/local-mould`,
    `${REGION}/local-mould`,
    "local-mould",
  ],
  "google_compute_instance_group_manager.herd": [
    `projects/${PROJECT}/zones/${ZONE}/instanceGroupManagers/herd`,
    `${PROJECT}/${ZONE}/herd`,
    `${PROJECT}/herd`,
    "herd",
  ],
  "google_compute_region_instance_group_manager.wide-herd": [
    `projects/${PROJECT}/regions/${REGION}/instanceGroupManagers/wide-herd`,
    `${PROJECT}/${REGION}/wide-herd`,
    `${REGION}/wide-herd`,
    "wide-herd",
  ],
  "google_compute_disk.bare": [
    `projects/${PROJECT}/zones/${ZONE}/disks/bare`,
    `${PROJECT}/${ZONE}/bare`,
    `${ZONE}/bare`,
    "bare",
  ],
  "google_compute_region_disk.twin": [
    `projects/${PROJECT}/regions/${REGION}/disks/twin`,
    `${PROJECT}/${REGION}/twin`,
    `${REGION}/twin`,
    "twin",
  ],
  "google_compute_address.bare": [
    `projects/${PROJECT}/regions/${REGION}/addresses/bare`,
    `${PROJECT}/${REGION}/bare`,
    `${REGION}/bare`,
    "bare",
  ],
  "google_compute_attached_disk.plain": [
    `projects/${PROJECT}/zones/${ZONE}/instances/host/lodger`,
    `${PROJECT}/${ZONE}/host/lodger`,
  ],
  "google_container_node_pool.tenant": [
    `projects/${PROJECT}/locations/${ZONE}/clusters/demo/nodePools/tenant`,
    `${PROJECT}/${ZONE}/demo/tenant`,
    `${ZONE}/demo/tenant`,
  ],
};
const IDENTITIES = {
  "google_compute_disk.bare": [
    { project: PROJECT, zone: ZONE, name: "bare" },
    { project: PROJECT, name: "bare" },
    { name: "bare" },
  ],
  "google_compute_region_disk.twin": [{ project: PROJECT, region: REGION, name: "twin" }, { name: "twin" }],
  "google_compute_address.bare": [{ project: PROJECT, region: REGION, name: "bare" }, { name: "bare" }],
};
/** For those whose config refers to other resources. */
const BODIES: Record<string, Body> = { "google_compute_attached_disk.plain": { instance: "host", disk: "lodger" } };

/** Imports each object once for each way to name it, and checks that all of them find it. */
async function importEachWay(options: WorkspaceOptions, ways: Record<string, Imports[string][]>) {
  const cases = Object.entries(ways).flatMap(([address, all]) =>
    all.map((from, index) => ({ address, from, to: `${address}-${index}` })),
  );
  const byTarget = Object.fromEntries(cases.map((one) => [one.to, one]));
  const workspace = await stateless(options);
  workspace.write({
    provider: EVERYTHING.provider,
    ...mapValues(byTarget, ({ address }) => BODIES[address] ?? EVERYTHING[address]),
  });
  const imports = mapValues(byTarget, ({ from }) => from);
  const plan = succeeded(await withImports(workspace, imports).plan());
  const { resource_changes: changes } = await plan.json();
  expect(Object.fromEntries(changes.map(({ address, change }) => [address, change.before.id]))).toEqual(
    mapValues(byTarget, ({ address }) => owner.state(address).id),
  );
  return plannedChanges(workspace, plan);
}

test("the incumbent takes these id forms and identities, which cover every served resource", async () => {
  // The incumbent cannot import a VM from a template, whose ids are a plain VM's.
  const importable = SERVED.filter((type) => !type.startsWith("data.") && !type.endsWith("_from_template"));
  expect(Object.keys(FORMS).map(typeOf).sort()).toEqual(importable.sort());
  const ways = mapValues(FORMS, (ids, address) => [...ids, ...(IDENTITIES[address] ?? [])]);
  await importEachWay({ engine: "terraform", providers: INCUMBENT, incumbent: true }, ways);
});

test.for(ENGINES)("under %s, each id form imports with no change", async (engine) => {
  expect(await importEachWay({ engine, providers: STEADY }, FORMS)).toEqual([]);
});

test("under terraform, each identity imports with no change", async () => {
  expect(await importEachWay({ engine: "terraform" }, IDENTITIES)).toEqual([]);
});

test.for(ENGINES)("under %s, the generated config of every object validates and changes nothing", async (engine) => {
  await expectGeneratedConfigHolds(await stateless({ engine }), allIds());
});

test("objects imported into the config that made them need no call", async () => {
  const workspace = withImports((await stateless({})).write(EVERYTHING), allIds());
  const plan = succeeded(await workspace.plan());
  expect((await plannedChanges(workspace, plan)).filter((change) => change.includes(": replace"))).toEqual([]);
  expect(succeeded(await workspace.applyPlan(plan)).calls).toEqual([]);
  await workspace.expectEmptyPlan();
});
