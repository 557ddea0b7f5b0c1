// What real clients send, and Google accepts.
import { expect, test } from "vitest";
import { bootDisk, machineType, open, VM, vmBody, ZONE } from "./client.ts";
import { DEMO, gke, POOL } from "./gke-client.ts";

test("a snapshot's zone is accepted and not kept", async () => {
  const { emulator, change, read } = await open();
  emulator.add(`${ZONE}/disks/data`);
  await change(`${ZONE}/disks/data/createSnapshot`, { name: "copy", zone: "projects/p/global/zones/us-central1-a" });
  expect(await read("projects/p/global/snapshots/copy")).not.toHaveProperty("zone");
});

test("a template goes by its id, which must be the present one", async () => {
  const { emulator, change, refusal } = await open();
  const templates = "projects/p/global/instanceTemplates";
  const properties = { machineType: "e2-small", disks: [bootDisk()], networkInterfaces: [{}] };
  const { targetId } = await change(templates, { name: "web", properties });
  const from = (name) => `${ZONE}/instances?sourceInstanceTemplate=${encodeURIComponent(`${templates}/${name}`)}`;
  await change(from(targetId), { name: "a" });
  await change(from(`web?uniqueId=${targetId}`), { name: "b" });
  expect(emulator.list(`${ZONE}/instances`)).toHaveLength(2);
  expect(await refusal(from("web?uniqueId=1"), { name: "c" })).toMatch(/cannot be found/);
});

test("a new boot disk may be forced, and an existing zonal one may not", async () => {
  const { emulator, insert, refusal } = await open();
  await insert({ disks: [{ ...bootDisk(), forceAttach: true }] });
  const source = emulator.add(`${ZONE}/disks/old`).selfLink;
  const body = vmBody({ name: "other", disks: [{ boot: true, source, forceAttach: true }] });
  expect(await refusal(`${ZONE}/instances`, body)).toMatch(/Force attaching zonal disks is not supported/);
});

test("a pool takes autoscaling with no limits, and keeps TIER_UNSPECIFIED", async () => {
  const { change, read } = await gke(null);
  const networkConfig = { networkPerformanceConfig: { totalEgressBandwidthTier: "TIER_UNSPECIFIED" } };
  const autoscaling = { enabled: true, minNodeCount: 0, maxNodeCount: 0 };
  await change("POST", `${DEMO}/nodePools`, { nodePool: { name: "web", autoscaling, networkConfig } });
  expect(await read(POOL)).toMatchObject({ autoscaling: { enabled: true }, networkConfig });
});

test.each([
  ["h3-standard-88", 88, 352],
  ["h4d-highmem-192", 192, 1488],
  ["a3-edgegpu-8g", 208, 1872],
  ["a4-highgpu-8g", 224, 3968],
  ["c4-standard-2", 2, 7],
  ["c4a-highmem-72-lssd", 72, 576],
  ["c4d-highcpu-4", 4, 7],
  ["n4a-standard-2", 2, 8],
  ["n4d-highmem-96", 96, 768],
  ["m4-megamem-28", 28, 372],
  ["z3-highmem-14-standardlssd", 14, 112],
  ["g4-standard-96", 96, 360],
])("%s has %i CPUs and %i GB, and runs a VM and a pool", async (name, guestCpus, gb) => {
  const { emulator, read, insert } = await open();
  expect(await read(`projects/p/${machineType(name)}`)).toMatchObject({ guestCpus, memoryMb: gb * 1024 });
  await insert({ machineType: machineType(name) });
  expect(emulator.get(VM)).toMatchObject({ status: "RUNNING", cpuPlatform: expect.any(String) });
  expect(emulator.add(POOL, { config: { machineType: name } }).config.machineType).toBe(name);
});
