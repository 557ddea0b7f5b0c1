import { expect, test } from "vitest";
import { bootDisk, DEBIAN, link, open, REGION, VM, ZONE } from "./client.ts";

const TEMPLATES = "projects/p/global/instanceTemplates";
const properties = {
  machineType: "e2-small",
  disks: [bootDisk({ diskType: "pd-ssd" })],
  networkInterfaces: [{ network: "global/networks/default" }],
  labels: { from: "template" },
  tags: { items: ["web"] },
};

test("a VM takes from its template whatever its request leaves out", async () => {
  const { change, read, refusal } = await open();
  const insert = `${ZONE}/instances?sourceInstanceTemplate=global/instanceTemplates/web`;
  expect(await refusal(insert, { name: "vm" })).toMatch(/^400 .*cannot be found/);
  expect(await refusal(TEMPLATES, { name: "web", properties: { ...properties, hostname: "a.b" } })).toMatch(/hostname/);
  await change(TEMPLATES, { name: "web", properties });
  await change(insert, { name: "vm", labels: { from: "request" } });
  expect(await read(VM)).toMatchObject({
    machineType: link(`${ZONE}/machineTypes/e2-small`),
    labels: { from: "request" },
    tags: { items: ["web"] },
  });
  expect((await read(`${ZONE}/disks/vm`)).type).toBe(link(`${ZONE}/diskTypes/pd-ssd`));
});

test("a request merges into its template, whose regional kind serves only its own region", async () => {
  const { change, read, refusal } = await open();
  await change(`${REGION}/instanceTemplates`, { name: "web", properties });
  const { id, properties: stored } = await read(`${REGION}/instanceTemplates/web`);
  expect(stored.disks).toMatchObject([
    { deviceName: "persistent-disk-0", initializeParams: { sourceImage: DEBIAN, diskType: "pd-ssd" } },
  ]);
  const from = (unique) =>
    `instances?sourceInstanceTemplate=${encodeURIComponent(`${REGION}/instanceTemplates/web?uniqueId=${unique}`)}`;
  expect(await refusal(`${ZONE}/${from("1")}`, { name: "vm" })).toMatch(/cannot be found/);
  expect(await refusal(`projects/p/zones/us-east1-b/${from(id)}`, { name: "vm" })).toMatch(/Must be in the region/);
  await change(`${ZONE}/${from(id)}`, { name: "vm", tags: {}, labels: { own: "yes" } });
  expect(await read(VM)).toMatchObject({ tags: { items: ["web"] }, labels: { from: "template", own: "yes" } });
});

test("a template can describe a VM", async () => {
  const { change, read, insert } = await open();
  await insert({ labels: { a: "b" } });
  const diskConfigs = [{ deviceName: "persistent-disk-0", instantiateFrom: "SOURCE_IMAGE_FAMILY" }];
  await change(TEMPLATES, { name: "copy", sourceInstance: VM, sourceInstanceParams: { diskConfigs } });
  expect((await read(`${TEMPLATES}/copy`)).properties).toMatchObject({
    machineType: "n2-standard-2",
    labels: { a: "b" },
    disks: [{ initializeParams: { sourceImage: DEBIAN } }],
  });
});
