// An engine deletes before it creates, so a create that cannot succeed must fail the plan.
import { expect } from "vitest";
import { project, region, seedCompute, zone } from "../properties/world.ts";
import { bootFrom, ignoring, VM } from "../scenarios/parts.ts";
import { type Body, ref, test, unknown, valueAt } from "../support/index.ts";
import { expectRefusal, sized, web } from "./parts.ts";

const RENAMED = { hostname: "a.example.com" };
const boot = (initialize_params: Body, rest?: Body) => ({ boot_disk: { initialize_params, ...rest } });
const nic = (fields: Body) => ({ network_interface: [fields] });

test.for<[string, Body, string]>([
  ["a family that does not exist", bootFrom("debian-cloud/debian-1200"), "Cannot find"],
  ["an image that does not exist", bootFrom(`${project}/global/images/typo`), "Cannot find"],
  [
    "an address that does not exist",
    nic({ network: "default", network_ip: `${region}/addresses/typo` }),
    "Cannot find",
  ],
  ["a subnetwork that does not exist", nic({ subnetwork: "typo" }), "Cannot find"],
  ["a disk type that does not exist", boot({ image: "debian-12", type: "pd-sdd" }), "Cannot find"],
  [
    "an IP that is not reserved",
    nic({ network: "default", access_config: [{ nat_ip: "203.0.113.99" }] }),
    "reserves that IP",
  ],
  ["the boot disk that goes with the old VM", { boot_disk: { source: "web" } }, "goes away with the old VM"],
  ["auto_delete switched off too late", boot({ image: "debian-12" }, { auto_delete: false }), "still set to delete it"],
  [
    "a disk in another zone",
    { zone: "us-central1-b", attached_disk: [{ source: `${zone}/disks/one` }] },
    "a disk in us-central1-b",
  ],
  ["one disk twice", { attached_disk: [{ source: "one" }, { source: `${zone}/disks/one` }] }, "each disk once"],
  ["Spot without preemption", { scheduling: { provisioning_model: "SPOT", preemptible: false } }, "true for a Spot VM"],
  ["no source for the boot disk", { boot_disk: {} }, "has no source"],
  ["a hostname that is not qualified", { hostname: "web" }, "a fully qualified name"],
  ["a cap that is not known", { max_disruption: unknown("live") }, "a cap that is not known"],
])("a replacement with %s fails the plan", async ([, change, message], { direct }) => {
  seedCompute(direct.emulator);
  await direct.converge(web());
  await expectRefusal(direct, web({ ...RENAMED, ...change }), message);
});

test("an image that has gone since stops a replacement, under ignore_changes and -replace too", async ({
  workspace,
}) => {
  seedCompute(workspace.emulator);
  const config = { ...bootFrom("one"), ...ignoring("boot_disk[0].initialize_params[0].image") };
  await workspace.converge(web(config));
  workspace.emulator.remove(`${project}/global/images/build-one`);
  expect(JSON.stringify(await workspace.run(["plan", "-no-color", `-replace=${VM}`]))).toContain(
    'Cannot find \\"one\\"',
  );
  const { errors } = await workspace.write(web({ ...config, ...RENAMED })).plan();
  expect(errors).toMatchObject([{ summary: expect.stringContaining('Cannot find "one"') }]);
});

test("a boot disk that stays holds the name that the new one needs", async ({ direct }) => {
  const kept = boot({ image: "debian-12" }, { auto_delete: false });
  await direct.converge(web(kept));
  await expectRefusal(direct, web({ ...kept, ...RENAMED }), "The disk web stays");
  expect(
    (await direct.converge(web({ boot_disk: { source: "web", auto_delete: false }, ...RENAMED }))).calls,
  ).toHaveLength(2);
});

test("an abandoned object keeps its name", async ({ direct }) => {
  await direct.converge(web({ deletion_policy: "ABANDON" }));
  await expectRefusal(direct, web({ deletion_policy: "ABANDON", ...RENAMED }), "Give the new one another");
});

test("an external address cannot be made again with its own IP", async ({ direct }) => {
  const address = (fields: Body) => ({ "google_compute_address.ip": { name: "ip", ...fields } });
  await direct.converge(address({}));
  await expectRefusal(
    direct,
    address({ description: "new", address: String(direct.state("google_compute_address.ip")?.address) }),
    "cannot be asked for again",
  );
});

test("a pool's pinned version must still be on offer", async ({ direct }) => {
  const pool = (fields: Body) => ({
    "google_container_node_pool.p": { name: "p", cluster: "demo", location: "us-central1-a", ...fields },
  });
  await direct.converge(pool({}));
  await expectRefusal(direct, pool({ version: "1.11", node_config: { spot: true } }), "does not offer that version");
  await expectRefusal(direct, pool({ cluster: "dmeo" }), 'Cannot find "dmeo"');
});

test("the warning names a data disk with auto-delete, and a move to the provider's new zone", async ({ direct }) => {
  seedCompute(direct.emulator);
  await direct.converge(web());
  direct.emulator.edit(`${zone}/instances/web`, (held) => {
    const source = `https://www.googleapis.com/compute/v1/${zone}/disks/one`;
    (held.disks as object[]).push({
      source,
      autoDelete: true,
      type: "PERSISTENT",
      mode: "READ_WRITE",
      deviceName: "d",
    });
  });
  const { warnings } = await direct.write({ provider: { zone: "us-central1-b" }, ...web(RENAMED) }).plan();
  expect(warnings.map(({ detail }) => detail)).toEqual([
    expect.stringContaining("the disk one and all data on it"),
    expect.stringContaining("us-central1-b"),
  ]);
});

test("a smaller disk is no obstacle when the VM is replaced anyway", async ({ direct }) => {
  await direct.converge(web(sized(50)));
  expect((await direct.converge(web({ ...sized(20), ...RENAMED }))).calls).toEqual([
    "instances.delete web",
    "instances.insert web",
  ]);
});

test("an image given to a disk that came from a snapshot is a change", async ({ direct }) => {
  seedCompute(direct.emulator);
  await direct.converge(web(boot({ snapshot: "one" })));
  expect((await direct.write(web()).plan()).actions).toEqual({ [VM]: "replace" });
});

test.for<Body>([{ machine_type: "e2-smal" }, nic({ network: "default", access_config: [{ nat_ip: "203.0.113.99" }] })])(
  "%j fails before anything is interrupted",
  async (change, { direct }) => {
    const reachable = nic({ network: "default", access_config: [{}] });
    await direct.converge(web(reachable));
    const applied = await direct.write(web({ ...reachable, ...change })).apply();
    expect(applied).toMatchObject({ calls: [], errors: [{ summary: expect.stringContaining("Cannot find") }] });
  },
);

test("a VM's boot disk is never detached in order to delete it", async ({ direct }) => {
  const config = (type: string) => ({
    "google_compute_disk.root": { name: "root", image: "debian-12", type },
    ...web({ boot_disk: { source: ref("google_compute_disk.root", "name") }, desired_status: "TERMINATED" }),
  });
  await direct.converge(config("pd-standard"));
  expect(await direct.write(config("pd-ssd")).apply()).toMatchObject({
    calls: [],
    errors: [{ detail: expect.stringContaining('VM "web" in us-central1-a boots from it') }],
  });
  expect(valueAt(direct.emulator.get(`${zone}/instances/web`), "disks")).toHaveLength(1);
});

test("a disk that is replaced is attached again in the same apply", async ({ workspace }) => {
  const config = (type: string) => ({
    "google_compute_disk.data": { name: "data", type },
    ...web({ attached_disk: [{ source: ref("google_compute_disk.data", "id") }] }),
  });
  await workspace.converge(config("pd-standard"));
  const { calls } = await workspace.converge(config("pd-ssd"));
  expect(calls).toEqual([
    "instances.detachDisk web",
    "disks.delete data",
    "disks.insert data",
    "instances.attachDisk web",
  ]);
  await workspace.expectEmptyPlan();
});

test("a regional pool is resized and replaced, although its location is no zone", async ({ direct }) => {
  direct.emulator.add(`${project}/locations/us-central1/clusters/wide`);
  const pool = (node_config: Body) => ({
    "google_container_node_pool.p": { name: "p", cluster: "wide", location: "us-central1", node_config },
  });
  await direct.converge(pool({}));
  expect((await direct.converge(pool({ machine_type: "e2-small" }))).calls).toHaveLength(1);
  expect((await direct.converge(pool({ machine_type: "e2-small", spot: true }))).calls).toHaveLength(2);
  expect(direct.emulator.calls.filter(({ path }) => path.includes("/zones/us-central1/"))).toEqual([]);
});
