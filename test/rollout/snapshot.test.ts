import { describe, expect } from "vitest";
import { REGION, ref, test, unknown } from "../support/index.ts";
import { bootDiskOf, diskNames, failed, liveVm, member, NEW_IMAGE, snapshots, warned, zone } from "./parts.ts";

const KEEP = { snapshot_before_delete: true };
const DATA = "google_compute_disk.data";
const db = (body = {}) => member("db", { ...KEEP, ...body });
const data = (body = {}) => ({ [DATA]: { name: "data", size: 10, ...KEEP, ...body } });
const methods = ({ calls }) => calls.map((call) => call.split(" ")[0]).join(" ");
const statuses = (site) => snapshots(site).map(({ status }) => status);

describe.concurrent("snapshot_before_delete", () => {
  test("a VM is stopped, and deleted once the snapshot of each of its auto-deleted disks is ready", async ({
    direct,
  }) => {
    const { emulator } = direct;
    emulator.add(`${zone}/disks/logs`);
    emulator.add(`${zone}/disks/shared`);
    await direct.converge(db({ attached_disk: [{ source: "logs" }, { source: "shared" }] }));
    emulator.edit(`${zone}/instances/db`, ({ disks }) => Object.assign(disks[1], { autoDelete: true }));
    emulator.setSnapshots({ uploadMs: 150 });
    const deleting = emulator.inject({ method: "instances.delete", effect: "holdBefore" });
    const atDelete = deleting.arrived.then(() => [statuses(direct), deleting.release()][0]);
    const result = await direct.destroy();
    expect([methods(result), await atDelete]).toEqual([
      "instances.stop snapshots.insert snapshots.insert instances.delete",
      ["READY", "READY"],
    ]);
    expect(warned(result.plan)).toContain("Kept: a snapshot of disk db, which costs money until you delete it.");
    expect(warned(result.plan)).toContain("the boot disk db and all data on it, except in its snapshot");

    const snapshot = /snapshot = "(.*db-final.*)"/.exec(warned(result))?.[1];
    await direct.converge(db({ boot_disk: { initialize_params: { snapshot } } }));
    expect(bootDiskOf(direct, "db").sourceSnapshot).toContain(snapshot);
  });

  test("if the snapshot fails nothing is deleted, the VM runs again, and a retry takes another", async ({ direct }) => {
    await direct.converge(db());
    direct.emulator.setSnapshots({ fails: true });
    const result = await direct.destroy();
    expect(failed(result)).toMatch(/is FAILED, so disk db was not deleted/);
    expect([methods(result), liveVm(direct, "db").status]).toEqual([
      "instances.stop snapshots.insert instances.start",
      "RUNNING",
    ]);
    direct.emulator.setSnapshots({ fails: false });
    expect([failed(await direct.destroy()), statuses(direct).sort()]).toEqual(["", ["FAILED", "READY"]]);
  });

  test("a VM is not stopped if its snapshot could not be read", async ({ direct }) => {
    await direct.converge(db());
    direct.emulator.inject({ method: "snapshots.get", effect: "permission" });
    const result = await direct.destroy();
    expect([result.calls, failed(result)]).toEqual([[], expect.stringContaining("compute.snapshots.get")]);
  });

  test.for([
    ["a disk", data(), 1],
    [
      "a regional disk",
      {
        "google_compute_region_disk.data": {
          ...data()[DATA],
          size: 200,
          region: REGION,
          replica_zones: [`${REGION}-a`, `${REGION}-b`],
        },
      },
      1,
    ],
    ["a stopped VM", db({ desired_status: "TERMINATED" }), 1],
    ["a VM that has run since, and so may have written", db(), 2],
  ])("after a refused delete of %s, the retry leaves so many snapshots", async ([, config, count], { direct }) => {
    await direct.converge(config);
    direct.emulator.inject({ method: "delete", effect: "permission" });
    expect((await direct.destroy()).errors).toHaveLength(1);
    const retry = await (await direct.copy()).destroy();
    expect([failed(retry), snapshots(direct).length]).toEqual(["", count]);
    expect(warned(retry)).toContain("is kept in snapshot");
  });

  test("a disk in use is detached first, and attached again if its snapshot fails", async ({ direct }) => {
    const user = member("db", { attached_disk: [{ source: ref(DATA, "id") }] });
    await direct.converge({ ...data(), ...user });
    direct.emulator.setSnapshots({ fails: true });
    const result = await direct.write({ ...data({ description: "new" }), ...user }).apply();
    expect(methods(result)).toBe("instances.detachDisk snapshots.insert instances.attachDisk");
  });

  test("a replacement obeys the new config, and a swap keeps the old disk until its snapshot is ready", async ({
    direct,
  }) => {
    await direct.converge(member("db"));
    await direct.converge(db({ hostname: "new.example.com" }));
    expect(snapshots(direct)).toHaveLength(1);

    const swapped = db({ hostname: "new.example.com", swap_boot_disk: true, ...NEW_IMAGE });
    direct.emulator.setSnapshots({ fails: true });
    expect(failed(await direct.write(swapped).apply())).toContain("The next apply finishes the swap");
    expect([diskNames(direct).length, liveVm(direct, "db").status]).toEqual([2, "RUNNING"]);
    direct.emulator.setSnapshots({ fails: false });
    expect(methods(await direct.converge(swapped))).toBe("snapshots.insert disks.delete instances.setMetadata");
  });

  test("a replacement takes the snapshot if the setting is not known yet", async ({ direct }) => {
    await direct.converge(member("db"));
    await direct.converge(db({ hostname: "new.example.com", snapshot_before_delete: unknown(true) }));
    expect(snapshots(direct)).toHaveLength(1);
  });

  test("the provider's setting serves every object that does not turn it off", async ({ direct }) => {
    const unset = { snapshot_before_delete: undefined };
    await direct.converge({ provider: KEEP, ...data(unset), ...db({ snapshot_before_delete: false }) });
    expect(failed(await direct.apply({ replace: ["google_compute_instance.db", DATA] }))).toBe("");
    expect(snapshots(direct).map(({ name }) => name)).toEqual([expect.stringMatching(/^data-final-/)]);
  });

  test("a VM with local SSDs is not stopped, and the apply says what its snapshot lacks", async ({ direct }) => {
    await direct.converge(db({ machine_type: "n2-standard-2", scratch_disk: [{ interface: "NVME" }] }));
    const result = await direct.destroy();
    expect([methods(result), warned(result)]).toEqual([
      "snapshots.insert instances.delete",
      expect.stringContaining("The disk was in use"),
    ]);
  });
});
