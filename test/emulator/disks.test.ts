import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { bootDisk, link, open, REGION, VM, ZONE } from "./client.ts";

const DISK = `${ZONE}/disks/data`;
const IMAGES = "projects/p/global/images";

test("a family resolves to its newest usable image, and a deleted image leaves its disks", async () => {
  const { emulator, read, change, refusal } = await open();
  expect((await read("projects/ubuntu-os-cloud/global/images/family/ubuntu-1404-lts")).name).toMatch(
    /^ubuntu-1404-trusty-v/,
  );
  for (const name of ["zebra", "apple", "newest"]) emulator.add(`${IMAGES}/${name}`, { family: "web" });
  emulator.deprecate(`${IMAGES}/newest`);
  emulator.deprecate(`${IMAGES}/zebra`, "OBSOLETE");
  await change(`${ZONE}/disks`, { name: "data", sourceImage: "global/images/family/web" });
  expect(emulator.get(DISK)).toMatchObject({ sourceImage: link(`${IMAGES}/apple`), sizeGb: "10" });
  const { warnings } = await change(`${ZONE}/disks`, { name: "old", sourceImage: `${IMAGES}/newest` });
  expect(warnings).toMatchObject([{ code: "DEPRECATED_RESOURCE_USED" }]);
  expect(await refusal(`${ZONE}/disks`, { name: "x", sourceImage: `${IMAGES}/zebra` })).toMatch(/obsolete/);
  expect(await refusal(`${IMAGES}/web`, undefined, "GET")).toMatch(/^404/);
  emulator.remove(`${IMAGES}/apple`);
  expect(emulator.get(DISK)).not.toHaveProperty("sourceImage");
});

test("an attached disk has one writer, only grows, and cannot be deleted", async () => {
  const { emulator, change, refusal } = await open();
  for (const path of [VM, `${VM}2`, DISK]) emulator.add(path);
  await change(`${VM}/attachDisk`, { source: DISK });
  expect(await refusal(`${VM}2/attachDisk`, { source: DISK })).toMatch(/resourceInUseByAnotherResource/);
  expect(await refusal(DISK, undefined, "DELETE")).toMatch(/resourceInUseByAnotherResource/);
  expect(await refusal(`${DISK}/resize`, { sizeGb: 499 })).toMatch(/^400/);
  await change(`${DISK}/resize`, { sizeGb: 600 });
  expect(emulator.get(VM).disks[1]).toMatchObject({
    deviceName: "persistent-disk-1",
    diskSizeGb: "600",
    autoDelete: false,
  });
  expect(await refusal(`${VM}/detachDisk?deviceName=persistent-disk-0`)).toMatch(/must be stopped/);
  await change(`${VM}/detachDisk?deviceName=persistent-disk-1`);
  await change(DISK, undefined, "DELETE");
});

test("replica zones make a regional disk, which can be taken by force", async () => {
  const { emulator, insert, change } = await open();
  const source = `${REGION}/disks/vm`;
  await insert({
    disks: [bootDisk({ replicaZones: ["zones/us-central1-a", "projects/p/global/zones/us-central1-b"] })],
  });
  const other = "projects/p/zones/us-central1-b/instances/other";
  emulator.add(other);
  await change(`${other}/attachDisk?forceAttach=true`, { source });
  expect(emulator.get(source)).toMatchObject({ users: [link(other)], type: link(`${REGION}/diskTypes/pd-standard`) });
});

test("a region has disk types of its own", async () => {
  const { read, refusal } = await open();
  const type = await read(`${REGION}/diskTypes/pd-ssd`);
  expect(type).toMatchObject({ kind: "compute#diskType", region: link(REGION) });
  expect(await read(`${REGION}/diskTypes`)).toMatchObject({
    kind: "compute#regionDiskTypeList",
    items: expect.arrayContaining([type]),
  });
  expect(await refusal(`${REGION}/diskTypes/pd-sdd`, undefined, "GET")).toMatch(/^404/);
});

test("performance is set only on the types that have it, and only by path", async () => {
  const { emulator, change, refusal } = await open();
  expect(await refusal(`${ZONE}/disks`, { name: "data", provisionedIops: 4000 })).toMatch(/pd-standard/);
  emulator.add(DISK, { type: `${ZONE}/diskTypes/hyperdisk-balanced` });
  await change(`${DISK}?paths=provisionedIops`, { provisionedIops: 4000, provisionedThroughput: 999 }, "PATCH");
  expect(emulator.get(DISK)).toMatchObject({ provisionedIops: "4000", provisionedThroughput: "290" });
  await change(`${DISK}/resize`, { name: "data", sizeGb: 101 });
  expect(await refusal(`${DISK}?paths=type`, {}, "PATCH")).toMatch(/^400/);
});

test("a policy is attached once, and is then in use", async () => {
  const { emulator, change, refusal } = await open();
  emulator.add(DISK);
  const body = { resourcePolicies: [emulator.add(`${REGION}/resourcePolicies/nightly`).selfLink] };
  await change(`${DISK}/addResourcePolicies`, body);
  expect(await refusal(`${DISK}/addResourcePolicies`, body)).toMatch(/twice/);
  expect(await refusal(`${REGION}/resourcePolicies/nightly`, undefined, "DELETE")).toMatch(/already being used/);
  await change(`${DISK}/removeResourcePolicies`, body);
  expect(emulator.get(DISK)).not.toHaveProperty("resourcePolicies");
});

test("a supplied key reads back as its hash and is needed again; a KMS key gains its version", async () => {
  const { emulator, insert, change, refusal } = await open();
  const bytes = Buffer.alloc(32, 7);
  const key = { rawKey: bytes.toString("base64") };
  const kmsKeyName = "projects/p/locations/us/keyRings/r/cryptoKeys/k";
  const vm = await insert({ disks: [{ ...bootDisk(), diskEncryptionKey: key }] });
  expect(vm.disks[0].diskEncryptionKey).toEqual({ sha256: createHash("sha256").update(bytes).digest("base64") });
  await change(`${VM}/stop`);
  expect(await refusal(`${VM}/start`)).toMatch(/none was provided/);
  await change(`${VM}/startWithEncryptionKey`, { disks: [{ source: vm.disks[0].source, diskEncryptionKey: key }] });

  await change(`${ZONE}/disks/vm/createSnapshot`, {
    name: "snap",
    sourceDiskEncryptionKey: key,
    snapshotEncryptionKey: key,
  });
  const copy = { name: "data", sourceSnapshot: "global/snapshots/snap", diskEncryptionKey: { kmsKeyName } };
  expect(await refusal(`${ZONE}/disks`, copy)).toMatch(/none was provided/);
  await change(`${ZONE}/disks`, { ...copy, sourceSnapshotEncryptionKey: key });
  expect(emulator.get(DISK).diskEncryptionKey).toEqual({ kmsKeyName: `${kmsKeyName}/cryptoKeyVersions/1` });
  expect(JSON.stringify(emulator.calls.map((call) => call.reply))).not.toContain(key.rawKey);
});

test("the IOPS of a pd-extreme disk are fixed", async () => {
  const { emulator, refusal } = await open();
  emulator.add(DISK, { type: `${ZONE}/diskTypes/pd-extreme`, provisionedIops: 10_000 });
  expect(await refusal(`${DISK}?paths=provisionedIops`, { provisionedIops: 20_000 }, "PATCH")).toMatch(/pd-extreme/);
  expect(await refusal(`${DISK}?paths=sizeGb`, { sizeGb: 2000 }, "PATCH")).toMatch(/^400/);
});

test("a small Hyperdisk's size and IOPS change only together", async () => {
  const { emulator, change, refusal } = await open();
  expect(emulator.add(DISK, { type: `${ZONE}/diskTypes/hyperdisk-balanced`, sizeGb: 4 }).provisionedIops).toBe("2000");
  const wanted = { sizeGb: "10", provisionedIops: "3000" };
  const both = `${DISK}?paths=sizeGb&paths=provisionedIops`;
  expect(await refusal(`${DISK}/resize`, { sizeGb: 10 })).toMatch(/IOPS cannot be smaller than 3000/);
  expect(await refusal(`${DISK}?paths=provisionedIops`, wanted, "PATCH")).toMatch(/IOPS cannot be greater than 2000/);
  await change(both, wanted, "PATCH");
  expect(emulator.get(DISK)).toMatchObject(wanted);
  expect(await refusal(both, { ...wanted, sizeGb: 9 }, "PATCH")).toMatch(/Disk size must be/);
});

test.each([
  ["hyperdisk-balanced", { sizeGb: 5, provisionedIops: 2000 }, /smaller than 2500/],
  ["hyperdisk-extreme", { sizeGb: 65, provisionedIops: 128 }, /smaller than 130/],
  ["hyperdisk-ml", { sizeGb: 5000, provisionedThroughput: 400 }, /smaller than 600/],
])("a new %s of %j is refused", async (type, fields, why) => {
  const { refusal } = await open();
  expect(await refusal(`${ZONE}/disks`, { name: "data", type: `${ZONE}/diskTypes/${type}`, ...fields })).toMatch(why);
});

test("a disk in use moves to another KMS key, and one without such a key gains none", async () => {
  const { emulator, change, refusal } = await open();
  const key = (name) => `projects/p/locations/global/keyRings/ring/cryptoKeys/${name}`;
  const source = emulator.add(DISK, { diskEncryptionKey: { kmsKeyName: key("old") } }).selfLink;
  emulator.add(VM);
  await change(`${VM}/attachDisk`, { source });
  await change(`${DISK}/updateKmsKey`, { kmsKeyName: key("new") });
  await change(`${DISK}/updateKmsKey`, {});
  const expected = { diskEncryptionKey: { kmsKeyName: key("new/cryptoKeyVersions/1") } };
  expect([emulator.get(DISK), emulator.get(VM).disks[1]]).toMatchObject([expected, expected]);
  expect(await refusal(`${DISK}/updateKmsKey`, expected.diskEncryptionKey)).toMatch(/not one of its versions/);
  expect(await refusal(`${ZONE}/disks/vm/updateKmsKey`, { kmsKeyName: key("new") })).toMatch(/not protected/);
});
