// Each provider applies the same config to an emulator of its own. The tests run in order.
import { afterAll, beforeAll, expect, test } from "vitest";
import { mapValues } from "../../../src/core/value.ts";
import { INCUMBENT, PROJECT, STEADY, succeeded } from "../../support/index.ts";
import { differences, meaningOf, withoutPicks } from "./compare.ts";
import { EVERYTHING } from "./configs/index.ts";
import { inGlobal } from "./configs/surroundings.ts";
import { EDITS, UPDATED } from "./configs/updated.ts";
import { buildEstate, type Estate, MANAGED } from "./estate.ts";
import { expectExactlyListed, groupUnset, unlisted } from "./listed.ts";
import { changesBeyondFaults, INCUMBENT_FAULTS, plannedChanges } from "./plans.ts";
import { typeOf } from "./schema.ts";

let incumbent: Estate;
let steady: Estate;
beforeAll(async () => {
  await Promise.all([
    buildEstate({ engine: "terraform", providers: INCUMBENT }).then((estate) => (incumbent = estate)),
    buildEstate({ engine: "terraform", providers: STEADY }).then((estate) => (steady = estate)),
  ]);
});
afterAll(() => Promise.all([incumbent, steady].map((estate) => estate?.workspace.close())));

async function eachProvider(step: (estate: Estate) => Promise<void>) {
  const results = await Promise.allSettled([incumbent, steady].map(step));
  for (const result of results) if (result.status === "rejected") throw result.reason;
}

const DECLARED = JSON.stringify(EVERYTHING);

function compare(addresses: string[], view: (estate: Estate, address: string) => unknown) {
  return addresses.flatMap((address) => {
    const [theirs, ours] = [incumbent, steady].map((estate) => view(estate, address));
    expect(theirs, address).toBeDefined();
    const found = differences(withoutPicks(theirs, DECLARED), withoutPicks(ours, DECLARED));
    return found.map((difference) => ({ ...difference, address }));
  });
}

const CREATORS = {
  google_compute_instance: "instances.insert",
  google_compute_instance_template: "compute.instanceTemplates.insert",
  google_compute_region_instance_template: "regionInstanceTemplates.insert",
  google_compute_instance_group_manager: "compute.instanceGroupManagers.insert",
  google_compute_region_instance_group_manager: "regionInstanceGroupManagers.insert",
  google_compute_disk: "disks.insert",
  google_compute_region_disk: "regionDisks.insert",
  google_compute_address: "addresses.insert",
  google_compute_attached_disk: "instances.attachDisk",
  google_container_node_pool: "nodePools.create",
};

function createRequest({ workspace, requests }: Estate, address: string) {
  const { name, disk } = workspace.state(address);
  const isAttachment = typeOf(address) === "google_compute_attached_disk";
  const isFor = ({ target, body }) =>
    isAttachment ? body.source.endsWith(disk.replace(/.*\//, "/")) : (body?.nodePool?.name ?? target) === name;
  const request = requests.find((call) => call.id.endsWith(CREATORS[typeOf(address)]) && isFor(call));
  return request && meaningOf(request.body, PROJECT);
}

test("both send equivalent create requests", () => {
  expectExactlyListed("request", compare(MANAGED, createRequest));
});

function liveObject({ workspace }: Estate, address: string) {
  const object = workspace.emulator.get(workspace.state(address).id);
  const disks = object.disks?.flatMap(({ source }) => (source ? workspace.emulator.get(source) : []));
  return meaningOf({ ...object, diskObjects: disks }, PROJECT);
}

const OBJECTS = MANAGED.filter((address) => typeOf(address) !== "google_compute_attached_disk");

test("both leave the same objects behind", () => {
  expectExactlyListed("object", compare(OBJECTS, liveObject));
});

test("both store equal state, for data sources too", () => {
  const addresses = Object.keys(EVERYTHING).filter((address) => address !== "provider");
  const found = compare(addresses, ({ workspace }, address) => workspace.state(address));
  expectExactlyListed("state", found.map(groupUnset));
});

test("Steady settles, and the incumbent does but for its known faults", async () => {
  const [warnings, changes] = await Promise.all([
    steady.workspace.expectEmptyPlan(),
    plannedChanges(incumbent.workspace),
  ]);
  expect(warnings).toEqual([]);
  expect(changes).toEqual(INCUMBENT_FAULTS);
});

test("the incumbent takes over what Steady created", async () => {
  const returned = await steady.workspace.copy({ providers: INCUMBENT, incumbent: true });
  expect(await changesBeyondFaults(returned)).toEqual([]);
});

test("both update in place, to the same objects, and settle", async () => {
  await eachProvider(async ({ workspace }) => {
    const { plan } = await workspace.converge(UPDATED);
    const kept = Object.entries(plan.actions).filter(([address]) => UPDATED[address]);
    expect(Object.fromEntries(kept)).toEqual(mapValues(EDITS, () => "update"));
    await workspace.expectEmptyPlan();
  });
  const kept = OBJECTS.filter((address) => UPDATED[address]);
  expect(unlisted("object", compare(kept, liveObject))).toEqual([]);
});

test("both destroy all that they made", async () => {
  await eachProvider(async ({ workspace }) => {
    const { emulator } = workspace;
    const ids = OBJECTS.filter((address) => UPDATED[address]).map((address) => workspace.state(address).id);
    succeeded(await workspace.destroy());
    expect(workspace.instances()).toEqual({});
    expect(ids.filter((id) => emulator.get(id))).toEqual([]);
    const taken = emulator.list(inGlobal("snapshots")).flatMap(({ name }) => /^(final|last)-/.exec(name)?.[1] ?? []);
    expect(taken.sort()).toEqual(["final", "last"]);
  });
});
