import { readFileSync } from "node:fs";
import { describe, expect } from "vitest";
import { asOwner } from "../faults/site.ts";
import { bootFrom } from "../scenarios/parts.ts";
import { type Direct, ref, test, unknown } from "../support/index.ts";
import {
  addressOf,
  BIGGER,
  bootDiskOf,
  diskNames,
  failed,
  fleet,
  liveVm,
  member,
  NEW_IMAGE,
  READY,
  rules,
  snapshots,
  stopped,
  warned,
  zone,
} from "./parts.ts";

const DB = addressOf("db");
const db = (body = {}) => member("db", { swap_boot_disk: true, allow_stopping_for_update: undefined, ...body });
const methods = ({ calls }) => calls.map((call) => call.split(" ")[0].replace("instances.", "")).join(" ");
const imageOf = (site, name = "db") => bootDiskOf(site, name).sourceImage.replace(/.*\/(debian-\d+).*/, "$1");
const disk = (name: string, body = {}) => ({
  [`google_compute_disk.${name}`]: { name, image: "debian-cloud/debian-12", ...body },
});
const bootsFrom = (name: string, body = {}) => ({
  boot_disk: { source: ref(`google_compute_disk.${name}`, "id"), ...body },
});

/** Leaves a swap as a kill does once this call has been made. */
async function killAt(site: Direct, method: string) {
  const kill = new AbortController();
  const fault = site.emulator.inject({ method, effect: "holdAfter" });
  void fault.arrived.then(() => [kill.abort(), fault.release()]);
  await site.write(db(NEW_IMAGE)).apply({ kill: kill.signal });
  await site.emulator.idle();
}

describe.concurrent("swap_boot_disk", () => {
  test("a new image goes onto the same VM, with one stop for all changes", async ({ direct }) => {
    const data = { "google_compute_disk.data": { name: "data", size: 10 } };
    const attached = { attached_disk: [{ source: "data" }] };
    await direct.converge({
      ...data,
      ...db({
        ...attached,
        boot_disk: {
          device_name: "root",
          initialize_params: { image: "debian-cloud/debian-12", type: "pd-ssd", size: 50 },
        },
      }),
    });
    const before = liveVm(direct, "db");
    const boot_disk = { initialize_params: { image: "debian-cloud/debian-11", size: 20, labels: { os: "new" } } };
    const result = await direct.converge({ ...data, ...db({ ...attached, ...BIGGER, boot_disk, tags: ["a"] }) });
    expect(result.plan.actions).toEqual({ [DB]: "update" });
    expect(warned(result.plan)).toMatch(
      /has its boot disk swapped by this change \(disruption: replace\)[\s\S]*Lost: the boot disk db and all data on it/,
    );
    expect(methods(result)).toBe(
      "setMetadata disks.insert setTags stop detachDisk attachDisk setMachineType start disks.delete setMetadata",
    );
    const after = liveVm(direct, "db");
    const lasting = ({ id, networkInterfaces, disks, metadata }) => [
      id,
      networkInterfaces[0].networkIP,
      disks.map(({ deviceName, autoDelete }) => [deviceName, autoDelete]),
      metadata.items,
    ];
    expect(lasting(after)).toEqual(lasting(before));
    expect(bootDiskOf(direct, "db")).toMatchObject({
      sizeGb: "20",
      labels: { os: "new" },
      type: expect.stringMatching(/pd-ssd$/),
    });
    expect([imageOf(direct), diskNames(direct)]).toEqual([
      "debian-11",
      ["data", expect.stringMatching(/^db-[0-9a-f]{8}$/)],
    ]);
    await direct.expectEmptyPlan();
    await direct.destroy();
    expect(diskNames(direct)).toEqual([]);
  });

  test("an old disk without auto_delete is kept, and the level is restart", async ({ direct }) => {
    await direct.converge(db());
    const result = await direct.converge(db({ boot_disk: { ...NEW_IMAGE.boot_disk, auto_delete: false } }));
    expect(warned(result.plan)).toMatch(/disruption: restart[\s\S]*Kept: disk db/);
    expect(diskNames(direct)).toHaveLength(2);
    await direct.expectEmptyPlan();
  });

  test("another source is attached, and a disk that has a resource is never deleted", async ({ direct }) => {
    const disks = { ...disk("blue"), ...disk("green") };
    await direct.converge({ ...disks, ...db(bootsFrom("blue")) });
    const result = await direct.converge({ ...disks, ...db(bootsFrom("green")) });
    expect(methods(result)).toBe("setMetadata stop detachDisk attachDisk start setMetadata");
    expect([bootDiskOf(direct, "db").name, diskNames(direct)]).toEqual(["green", ["blue", "green"]]);
    await direct.converge({ ...disks, ...db(NEW_IMAGE) });
    expect([imageOf(direct), diskNames(direct).length]).toEqual(["debian-11", 3]);
    await direct.expectEmptyPlan();
  });

  test("one swap can follow another", async ({ direct }) => {
    for (const version of [12, 11, 12, 11]) await direct.converge(db(bootFrom(`debian-cloud/debian-${version}`)));
    expect([imageOf(direct), diskNames(direct).length]).toEqual(["debian-11", 1]);
  });

  test("a stopped VM stays stopped", async ({ direct }) => {
    await direct.converge(db({ desired_status: "TERMINATED" }));
    const result = await direct.converge(db({ desired_status: "TERMINATED", ...NEW_IMAGE }));
    expect(methods(result)).toBe("setMetadata disks.insert detachDisk attachDisk disks.delete setMetadata");
    expect(warned(result.plan)).toContain("disruption: replace");
  });

  test.for([
    [{ max_disruption: "restart" }, 'above max_disruption = "restart"'],
    [{ deletion_protection: true }, "is protected, so a swap may not delete its boot disk"],
    [{ deletion_policy: "PREVENT" }, "is protected, so a swap may not delete its boot disk"],
  ])("%j forbids the loss of the old disk", async ([guard, expected], { direct }) => {
    await direct.converge(db(guard));
    expect(failed(await direct.write(db({ ...guard, ...NEW_IMAGE })).plan())).toContain(expected);
  });

  test("where no swap is possible, the plan of the replacement says why", async ({ direct }) => {
    await direct.converge({ ...disk("blue"), ...db(bootsFrom("blue")) });
    const plan = await direct
      .write({ ...disk("blue", { image: "debian-cloud/debian-11" }), ...db(bootsFrom("blue")) })
      .plan();
    expect([failed(plan), plan.actions[DB]]).toEqual(["", "replace"]);
    expect(warned(plan)).toMatch(/No swap is possible: .*"blue".* is replaced under the same name/);
  });

  test("a VM's false overrides the provider's true, until it is removed", async ({ direct }) => {
    const config = (swap_boot_disk, body = {}) => ({
      provider: { swap_boot_disk: true },
      ...db({ swap_boot_disk, ...body }),
    });
    await direct.converge(config(false));
    expect((await direct.write(config(false, NEW_IMAGE)).plan()).actions[DB]).toBe("replace");
    expect((await direct.converge(config(undefined, NEW_IMAGE))).plan.actions[DB]).toBe("update");
    expect(direct.state(DB).swap_boot_disk).toBe(null);
  });

  test("a member that is not ready on the new image goes back, and the others keep theirs", async ({ openDirect }) => {
    const site = await openDirect({ guests: { readyAttribute: READY }, pace: 0.01 });
    const body = { swap_boot_disk: true, rollout: rules({ ready_timeout: "300ms" }) };
    await site.converge(fleet("db", 3, body));
    site.emulator.setGuests({ isHealthy: ({ name, disks }) => disks[0]?.source.endsWith(`/${name}`) });
    const result = await site
      .write(fleet("db", 3, { ...body, ...NEW_IMAGE }))
      .apply({ schedule: { slots: 10, pick: (ready) => ready[0] } });
    const [victim] = stopped(result);
    expect([stopped(result), result.errors.length]).toEqual([[victim, victim], 3]);
    expect(failed(result)).toContain(`The VM goes back to its old boot disk ${victim}.\nSteady started the VM again.`);
    expect([diskNames(site), liveVm(site, victim).status, imageOf(site, victim)]).toEqual([
      ["db-0", "db-1", "db-2"],
      "RUNNING",
      "debian-12",
    ]);
    await site.write(fleet("db", 3, body)).expectEmptyPlan();
  });

  test("a disk on which the VM has run since a kill is kept when the swap is undone", async ({ direct }) => {
    await direct.converge(db());
    await killAt(direct, "start");
    const result = await direct.converge(db());
    expect(warned(result.plan)).toMatch(/goes back to its old boot disk db\.\nKept: disk db-\w+, on which the VM ran/);
    expect([bootDiskOf(direct, "db").name, diskNames(direct).length]).toEqual(["db", 2]);
    await direct.expectEmptyPlan();
  });

  test("after a kill, a guest that has shut down is started, and a VM that its owner has stopped keeps its old disk", async ({
    openDirect,
  }) => {
    const [crashed, halted] = [await openDirect(), await openDirect()];
    for (const site of [crashed, halted]) await site.converge(db()).then(() => killAt(site, "start"));
    crashed.emulator.edit(`${zone}/instances/db`, (vm) => Object.assign(vm, { status: "TERMINATED" }));
    expect(methods(await crashed.apply())).toBe("start disks.delete setMetadata");
    await asOwner(halted.emulator, `${zone}/instances/db`, "stop");
    await halted.emulator.idle();
    expect(failed(await halted.plan())).toContain("was never seen ready on the new disk");
  });

  test("a switch that is not known yet makes no swap, and the plan says so", async ({ direct }) => {
    await direct.converge(db());
    expect(warned(await direct.write(db({ swap_boot_disk: unknown(true), ...NEW_IMAGE })).plan())).toContain(
      "swap_boot_disk is not known until apply",
    );
  });

  test("an old disk whose resource is planned after the swap fails the plan", async ({ direct }) => {
    await direct.converge(db());
    const config = { ...db(NEW_IMAGE), "google_compute_disk.root": { name: "db", project: ref(DB, "project") } };
    await direct.write(config).import("google_compute_disk.root", "db");
    expect(failed(await direct.plan({ refresh: false }))).toContain("stays in the config, but this plan deletes it");
  });

  test("after a kill, a third image takes the place of the second", async ({ direct }) => {
    await direct.converge(db());
    await killAt(direct, "attachDisk");
    await direct.converge(db(bootFrom("ubuntu-os-cloud/ubuntu-2204-lts")));
    expect([bootDiskOf(direct, "db").sourceImage, diskNames(direct).length]).toEqual([
      expect.stringContaining("ubuntu"),
      1,
    ]);
    await direct.expectEmptyPlan();
  });

  test.for(
    ["disks.insert", "detachDisk", "attachDisk", "start"].flatMap((method) => [
      [method, "delete"],
      [method, "replace"],
    ]),
  )(
    "after a kill at %s, a %s of the VM leaves no disk behind, and snapshots the old one",
    async ([method, action], { openDirect }) => {
      const site = await openDirect({ env: { STEADY_SNAPSHOT_BEFORE_DELETE: "true" } });
      await site.converge(db());
      const { id } = bootDiskOf(site, "db");
      await killAt(site, method);
      const result = await (action === "delete" ? site.destroy() : site.write(db()).apply({ replace: [DB] }));
      expect([failed(result), diskNames(site)]).toEqual(["", action === "delete" ? [] : ["db"]]);
      expect(snapshots(site).map(({ sourceDiskId }) => sourceDiskId)).toContain(id);
    },
  );
});

describe.concurrent("the record of a swap", () => {
  const sample = readFileSync(new URL("samples/swap-v1.json", import.meta.url), "utf8");

  /** The sample is of a run that was killed after its detach. */
  async function withRecord(site: Direct, edit = (record) => record) {
    await site.converge(db());
    const [vm, old] = [liveVm(site, "db"), bootDiskOf(site, "db")];
    const record = JSON.parse(sample);
    const value = JSON.stringify(
      edit({ ...record, instanceId: vm.id, fallback: { ...record.fallback, diskId: old.id } }),
    );
    site.emulator.add(record.made[0].source, { description: `Made by Steady as the boot disk of instance ${vm.id}.` });
    site.emulator.edit(`${zone}/instances/db`, (live) => live.metadata.items.push({ key: "steady-swap", value }));
  }

  test("version 1 is undone", async ({ direct }) => {
    await withRecord(direct);
    direct.emulator.edit(`${zone}/instances/db`, (live) => Object.assign(live, { status: "TERMINATED", disks: [] }));
    expect(methods(await direct.converge(db()))).toBe("attachDisk start disks.delete setMetadata");
    expect(diskNames(direct)).toEqual(["db"]);
  });

  test("a newer version is refused", async ({ direct }) => {
    await withRecord(direct, (record) => ({ ...record, version: 2 }));
    expect(failed(await direct.plan())).toContain("has format version 2, and this release reads version 1");
  });

  test("one that names other disks makes Steady neither attach nor delete them", async ({ direct }) => {
    const other = direct.emulator.add(`${zone}/disks/precious`);
    const source = `${zone}/disks/precious`;
    await withRecord(direct, (record) => ({
      ...record,
      fallback: { source, diskId: other.id },
      made: [{ source, spec: "" }],
    }));
    expect(methods(await direct.converge(db()))).toBe("setMetadata");
    await direct.expectEmptyPlan();
  });
});
