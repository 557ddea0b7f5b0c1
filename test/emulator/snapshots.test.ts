import { expect, test } from "vitest";
import { link, open, REGION, ZONE } from "./client.ts";

const SNAPSHOTS = "projects/p/global/snapshots";
const COPY = `${SNAPSHOTS}/copy`;
const replicaZones = ["zones/us-central1-a", "zones/us-central1-b"];

test.for([
  ["insert", ZONE],
  ["insert", REGION],
  ["createSnapshot", ZONE],
  ["createSnapshot", REGION],
])("a snapshot by %s of a disk in %s is of no use while it uploads", async ([method, scope]) => {
  const { emulator, read, change, refusal } = await open();
  const sourceDisk = `${scope}/disks/data`;
  const { id } = emulator.add(sourceDisk, scope === REGION ? { replicaZones } : {});
  emulator.setSnapshots({ uploadMs: 3_600_000 });
  await (method === "insert"
    ? change(SNAPSHOTS, { name: "copy", sourceDisk })
    : change(`${sourceDisk}/createSnapshot`, { name: "copy" }));
  expect(await read(COPY)).toMatchObject({
    status: "UPLOADING",
    sourceDisk: link(sourceDisk),
    sourceDiskId: id,
    creationTimestamp: expect.stringMatching(/\.\d{3}-08:00$/),
  });
  expect(await refusal(`${ZONE}/disks`, { name: "back", sourceSnapshot: COPY })).toMatch(/resourceNotReady/);
  await change(COPY, undefined, "DELETE");
  expect(emulator.get(COPY)).toBeUndefined();
});

test.for([
  [false, "READY"],
  [true, "FAILED"],
])("with fails=%s, an upload ends as %s and outlives its disk", async ([fails, status]) => {
  const { emulator, change } = await open();
  const sourceDisk = `${ZONE}/disks/data`;
  emulator.add(sourceDisk);
  emulator.setSnapshots({ uploadMs: 5, fails });
  await change(SNAPSHOTS, { name: "copy", sourceDisk });
  await change(sourceDisk, undefined, "DELETE");
  await expect.poll(() => emulator.get(COPY).status, { timeout: 30_000 }).toBe(status);
});
