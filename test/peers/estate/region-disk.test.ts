// A regional disk among the VMs that use it, under each front end.
import { describe, expect } from "vitest";
import { explain } from "../../../src/explain/report.ts";
import { installInto, scratch } from "../../dropin/mirror.ts";
import { type Body, type Config, PROJECT, program, REGION, ref, succeeded, test, ZONE } from "../../support/index.ts";
import { SOURCES } from "../../support/providers.ts";
import { configure, initFrom, requiring } from "../dropin/project.ts";
import { test as pulumiTest } from "../pulumi/stack.ts";
import { DATA, data, expectRefusal, failed, machine, region, WEB, warned, web, zone } from "./parts.ts";

const TWIN = "google_compute_region_disk.data";
const PATH = `${region}/disks/data`;
const [B, C] = [`${REGION}-b`, `${REGION}-c`];
const STANDBY = `projects/${PROJECT}/zones/${B}/instances/standby`;
const link = (path: string) => `https://www.googleapis.com/compute/v1/${path}`;

const mirror = scratch();

const twin = (body: Body = {}): Config => ({ [TWIN]: { name: "data", size: 200, replica_zones: [ZONE, B], ...body } });
const holding = (source: Body[string] = ref(TWIN, "id"), entry: Body = {}): Body => ({
  attached_disk: [{ source, device_name: "store", ...entry }],
});
const standby = (body: Body = {}) => machine("standby", { zone: B, ...body });
const usersOf = ({ emulator }): string[] => (emulator.get(PATH).users ?? []).map((user) => user.split("/").at(-1));
const deviceOf = ({ emulator }) => emulator.get(`${zone}/instances/web`).disks[1];

const REPLACED = [
  "instances.detachDisk web",
  "regionDisks.delete data",
  "regionDisks.insert data",
  "instances.attachDisk web",
];

describe.concurrent("a regional disk", () => {
  test("grows under its VM, and its zones can be respelt or reordered", async ({ workspace }) => {
    const holder = web({ ...holding(), max_disruption: "live" });
    await workspace.converge({ ...twin(), ...holder });
    const replica_zones = [link(`projects/${PROJECT}/zones/${B}`), `zones/${ZONE}`];
    expect(await workspace.write({ ...twin({ replica_zones }), ...holder }).expectEmptyPlan()).toEqual([]);
    const { plan, calls, warnings } = await workspace.converge({ ...twin({ replica_zones, size: 300 }), ...holder });
    expect([plan.actions, calls, warnings]).toEqual([{ [TWIN]: "update" }, ["regionDisks.resize data"], []]);
    await workspace.expectEmptyPlan();
  });

  test.for([
    { engine: "tofu", way: "id", source: ref(TWIN, "id") },
    { engine: "terraform", way: "a path", source: `regions/${REGION}/disks/data` },
  ] as const)("named by $way is replaced within its VM's cap, and comes back", async ({ engine, source }, { open }) => {
    const workspace = await open({ engine });
    const holder = web({ ...holding(source), max_disruption: "live", depends_on: [TWIN] });
    await workspace.converge({ ...twin(), ...holder });
    const moved = { ...twin({ replica_zones: [ZONE, C] }), ...holder };
    await expectRefusal(workspace, moved, ["STEADY_ALLOW=web=interrupt"]);
    workspace.env.STEADY_ALLOW = "web=interrupt";
    const result = await workspace.converge();
    expect(warned(result)).toMatch(/Regional disk "data" in us-central1 is replaced.*attachment to VM web; all data/s);
    expect(warned(result)).not.toContain("cannot attach");
    expect(result.calls).toEqual(REPLACED);
    expect(deviceOf(workspace)).toMatchObject({ source: link(PATH), deviceName: "store" });
    await workspace.expectEmptyPlan();
  });

  test("is held by an attachment, which follows its replacement", async ({ workspace }) => {
    const attachment = { "google_compute_attached_disk.data": { instance: ref(WEB, "id"), disk: ref(TWIN, "id") } };
    await workspace.converge({ ...twin(), ...web(), ...attachment });
    await workspace.expectEmptyPlan();
    const { calls } = await workspace.converge({ ...twin({ type: "pd-ssd" }), ...web(), ...attachment });
    expect([calls, usersOf(workspace)]).toEqual([REPLACED, ["web"]]);
    await workspace.expectEmptyPlan();
  });

  test("is detached before its snapshot, and attached again if that fails", async ({ workspace }) => {
    await workspace.converge({ ...twin({ create_snapshot_before_destroy: true }), ...web(holding()) });
    workspace.emulator.inject({ method: "snapshots.insert", effect: "quota" });
    expect(failed(await workspace.write(web()).apply())).toContain('Steady undid detachDisk on VM "web"');
    expect(deviceOf(workspace)).toMatchObject({ source: link(PATH), deviceName: "store" });
    const { requests } = await workspace.converge();
    expect(requests.map(({ id }) => id.replace("compute.", ""))).toEqual([
      "instances.detachDisk",
      "snapshots.insert",
      "regionDisks.delete",
    ]);
    expect(workspace.emulator.list(`projects/${PROJECT}/global/snapshots`)).toMatchObject([{ diskSizeGb: "200" }]);
  });

  test("with zones or a type that cannot hold it fails the plan, before the old one goes", async ({ workspace }) => {
    await workspace.converge(twin());
    for (const replica_zones of [[ZONE], [ZONE, zone], [ZONE, B, C], [ZONE, "us-east1-b"]]) {
      await expectRefusal(workspace, twin({ replica_zones, type: "pd-ssd" }), ["replica_zones", "two zones of"]);
    }
    await expectRefusal(workspace, twin({ region: "us-east1" }), ["two zones of us-east1"]);
    await expectRefusal(workspace, twin({ replica_zones: [ZONE, `${REGION}-z`] }), [`${REGION} has the zones`]);
    await expectRefusal(workspace, twin({ type: "pd-sdd" }), ['Cannot find "pd-sdd"']);
    // As in every unordered list, a repeated entry counts once.
    await workspace.converge(twin({ replica_zones: [ZONE, C, C] }));
    expect(workspace.emulator.get(PATH).replicaZones).toHaveLength(2);
  });

  test("and a VM in a zone that it lacks are not planned unawares", async ({ workspace }) => {
    await workspace.converge({ ...twin(), ...web(holding()) });
    // The VM would be deleted, and the new one refused.
    for (const other of [C, "us-east1-b"]) {
      await expectRefusal(workspace, { ...twin(), ...web({ ...holding(), zone: other }) }, [`a disk in ${other}`]);
    }
    const moved = twin({ replica_zones: [B, C] });
    expect(warned(await workspace.write({ ...moved, ...web(holding()) }).plan())).toContain(
      `VM "web" in ${ZONE} cannot attach the new one`,
    );
    await workspace.converge({ ...moved, ...web({ ...holding(), zone: C }) });
    expect(workspace.emulator.get(PATH).users).toEqual([link(`projects/${PROJECT}/zones/${C}/instances/web`)]);
  });

  test("is handed over to a VM in its other zone", async ({ workspace }) => {
    await workspace.converge({ ...twin(), ...web(holding()), ...standby() });
    const { calls } = await workspace.converge({ ...twin(), ...web(), ...standby(holding()) });
    expect(calls).toEqual(["instances.detachDisk web", "instances.attachDisk standby"]);
    await workspace.expectEmptyPlan();
  });

  test.for(["a new VM", "an existing VM"])("is taken by force for %s, with a warning", async (which, { workspace }) => {
    await workspace.converge({ ...twin(), ...(which === "an existing VM" && standby()) });
    workspace.emulator.add(`${zone}/instances/web`, {
      disks: [
        { boot: true, initializeParams: { sourceImage: "projects/debian-cloud/global/images/family/debian-12" } },
        { source: PATH },
      ],
    });
    const forcing = holding(ref(TWIN, "id"), { force_attach: true });
    const result = await workspace.converge({ ...twin(), ...standby(forcing) });
    expect(warned(result)).toContain(`VM "standby" in ${B} takes disk data from VM "web" in ${ZONE}`);
    expect(workspace.emulator.get(PATH).users).toEqual([link(STANDBY)]);
    const later = await workspace.converge({ ...twin(), ...standby({ ...forcing, tags: ["primary"] }) });
    expect([later.calls, later.warnings]).toEqual([["instances.setTags standby"], []]);
  });

  test("fails over by force while the old VM's config lets go", async ({ workspace }) => {
    await workspace.converge({ ...twin(), ...web(holding()), ...standby() });
    await workspace.converge({ ...twin(), ...web(), ...standby(holding(ref(TWIN, "id"), { force_attach: true })) });
    expect(usersOf(workspace)).toEqual(["standby"]);
    await workspace.expectEmptyPlan();
  });

  test("is cloned from a zonal disk of the same name, and takes its place", async ({ workspace }) => {
    const zonal = data({ size: 200 });
    await workspace.converge({ ...zonal, ...web(holding(ref(DATA, "id"))) });
    await workspace.converge({ ...zonal, ...twin({ source_disk: ref(DATA, "id") }), ...web(holding()) });
    expect(deviceOf(workspace)).toMatchObject({ source: link(PATH), deviceName: "store" });
    const { calls } = await workspace.converge({ ...twin(), ...web(holding()) });
    expect(calls).toEqual(["disks.delete data"]);
    await workspace.expectEmptyPlan();
  });

  test("outlives a VM that boots from it", async ({ workspace }) => {
    const root = twin({ image: "debian-12" });
    const boot_disk = { source: ref(TWIN, "self_link") };
    await workspace.converge({ ...root, ...web({ boot_disk }) });
    await expectRefusal(workspace, { ...root, ...web({ boot_disk, zone: C }) }, [`a disk in ${C}`]);
    const { id } = workspace.emulator.get(PATH);
    await workspace.converge({ ...root, ...web({ boot_disk, zone: B }) });
    expect(workspace.emulator.get(PATH)).toMatchObject({ id, users: [expect.stringContaining(B)] });
    await workspace.expectEmptyPlan();
  });

  test("that a replaced VM leaves behind is not taken for its new boot disk", async ({ workspace }) => {
    const boot_disk = { auto_delete: false, initialize_params: { image: "debian-12", replica_zones: [ZONE, B] } };
    await workspace.converge(web({ boot_disk }));
    await expectRefusal(workspace, web({ boot_disk, zone: B }), ["The disk web stays"]);
  });

  test("is judged by explain, with the VM that loses it", async ({ workspace }) => {
    await workspace.converge({ ...twin(), ...web(holding()) });
    const plan = succeeded(await workspace.write({ ...twin({ size: 100 }), ...web(holding()) }).plan());
    const { changes } = explain(await plan.json(), { steadySource: SOURCES.steady });
    expect(changes.find(({ address }) => address === TWIN)).toMatchObject({
      level: "replace",
      causes: ["size"],
      loses: ["its attachment to VM web", "all data on it"],
    });
  });

  test("is served by the drop-in", async ({ workspace }) => {
    await installInto(mirror, await program("terraform-provider-google"));
    const config = (zones: string[], size: number) => `${requiring("google")}
      resource "google_compute_region_disk" "data" {
        name           = "data"
        size           = ${size}
        replica_zones  = ${JSON.stringify(zones)}
        max_disruption = "live"
      }`;
    await initFrom(configure(workspace, config([ZONE, B], 200)), mirror);
    succeeded(await workspace.apply());
    // hashicorp/google would replace it for the order of its zones.
    const { requests } = succeeded(await configure(workspace, config([B, ZONE], 300)).apply());
    expect(requests).toMatchObject([{ name: "resize", headers: { "user-agent": expect.stringContaining("steady") } }]);
    expect(failed(await configure(workspace, config([B, C], 300)).plan())).toContain("STEADY_ALLOW=data=replace");
  });
});

pulumiTest.concurrent("under Pulumi, a regional disk is replaced within its VM's cap", async ({ stack }) => {
  const holder = web({ ...holding(), max_disruption: "live" });
  await stack.up({ ...twin(), ...holder });
  expect((await stack.write({ ...twin({ replica_zones: [B, zone] }), ...holder }).plan()).actions).toEqual({});
  const invalid = await stack.write({ ...twin({ replica_zones: [ZONE, "us-east1-b"] }), ...holder }).run("up");
  expect([invalid.calls, failed(invalid)]).toEqual([[], expect.stringContaining("replicaZones")]);
  const refused = await stack.write({ ...twin({ type: "pd-ssd" }), ...holder }).run("up");
  expect([refused.calls, failed(refused)]).toEqual([[], expect.stringContaining("STEADY_ALLOW=web=interrupt")]);
  stack.env.STEADY_ALLOW = "web=interrupt";
  expect((await stack.up()).calls).toEqual(REPLACED);
  expect((await stack.plan()).actions).toEqual({});
});
