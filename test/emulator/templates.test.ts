import { expect, test } from "vitest";
import { bootDisk, link, open, VM, ZONE } from "./client.ts";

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
