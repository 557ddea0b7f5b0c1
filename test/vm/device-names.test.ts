import { expect } from "vitest";
import { VM, vm } from "../scenarios/parts.ts";
import { test } from "../support/index.ts";

test("a disk that is attached without a device name does not take that of a later one", async ({ direct }) => {
  const disks = { "google_compute_disk.logs": { name: "logs" }, "google_compute_disk.data": { name: "data" } };
  await direct.converge({ ...disks, [VM]: vm("web") });
  const attached_disk = [{ source: "logs" }, { source: "data", device_name: "persistent-disk-1" }];
  await direct.converge({ ...disks, [VM]: vm("web", { attached_disk }) });
  expect(direct.state(VM)?.attached_disk).toMatchObject([
    { device_name: "persistent-disk-2" },
    { device_name: "persistent-disk-1" },
  ]);
  await direct.expectEmptyPlan();
});
