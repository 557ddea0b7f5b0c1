// Values that the config leaves to the server follow a change, also one that is unknown at the plan or that fails.
import { expect } from "vitest";
import { booting, DISK_PATH, disk, names, VM_PATH, web } from "../peers/answers/parts.ts";
import { project, zone } from "../properties/world.ts";
import { test, unknown } from "../support/index.ts";

async function withOthersSettings(direct) {
  await direct.converge(web({ machine_type: "n2-standard-4" }));
  direct.emulator.edit(VM_PATH, (vm) => {
    vm.minCpuPlatform = "Intel Ice Lake";
    vm.scheduling.onHostMaintenance = "TERMINATE";
  });
}

for (const [type, calls] of Object.entries({
  "n2-standard-4": [],
  "n2-standard-8": ["stop", "setMachineType", "start"],
  "g2-standard-4": ["stop", "setMinCpuPlatform", "setMachineType", "start"],
  "e2-standard-4": ["stop", "setMinCpuPlatform", "setScheduling", "setMachineType", "start"],
})) {
  test(`an unknown machine type may prove to be ${type}`, async ({ direct }) => {
    await withOthersSettings(direct);
    expect(names(await direct.converge(web({ machine_type: unknown(type) })))).toEqual(calls);
    await direct.expectEmptyPlan();
  });
}

test("what made way for a machine type without capacity is put back", async ({ direct }) => {
  await withOthersSettings(direct);
  direct.emulator.setCapacity("e2-standard-4", false);
  expect((await direct.write(web({ machine_type: "e2-standard-4" })).apply()).errors).toHaveLength(1);
  expect(direct.emulator.get(VM_PATH)).toMatchObject({
    status: "RUNNING",
    minCpuPlatform: "Intel Ice Lake",
    scheduling: { onHostMaintenance: "TERMINATE" },
  });
});

test("the IOPS of a small boot disk follow a size that was unknown", async ({ direct }) => {
  direct.emulator.add(`${project}/global/images/tiny`, { diskSizeGb: "4" });
  const sized = (size) =>
    web({ machine_type: "c4-standard-4", ...booting({ image: "tiny", type: "hyperdisk-balanced", size }) });
  await direct.converge(sized(4));
  expect((await direct.converge(sized(unknown(10)))).calls).toEqual(["disks.update web"]);
  expect(direct.emulator.get(`${zone}/disks/web`)).toMatchObject({ sizeGb: "10", provisionedIops: "3000" });
});

for (const [type, raised] of Object.entries({
  "hyperdisk-extreme": { provisionedIops: "100000" },
  "hyperdisk-ml": { provisionedThroughput: "6000" },
})) {
  test(`a ${type} disk that grows gets the least performance of its new size`, async ({ direct }) => {
    await direct.converge(disk({ type, size: 100 }));
    expect((await direct.converge(disk({ type, size: 50_000 }))).calls).toEqual(["disks.update data"]);
    expect(direct.emulator.get(DISK_PATH)).toMatchObject(raised);
    await direct.expectEmptyPlan();
  });
}
