import { expect, test } from "vitest";
import { open, VM, vmBody, ZONE } from "../emulator/client.ts";

const partnerMetadata = { "a.example.com": { entries: { link: "https://www.googleapis.com/compute/v1/x", none: {} } } };
const BETA_FIELDS = { partnerMetadata, scheduling: { maintenanceInterval: "PERIODIC" } };

async function withBetaVm() {
  const client = await open();
  await client.change(`beta/${ZONE}/instances`, vmBody(BETA_FIELDS));
  return client;
}

test("v1 refuses a beta field, and a beta method", async () => {
  const { refusal } = await withBetaVm();
  expect(await refusal(`${ZONE}/instances`, vmBody({ name: "b", partnerMetadata }))).toMatch(/^400.*partnerMetadata/);
  expect(await refusal(`${VM}/setScheduling`, BETA_FIELDS.scheduling)).toMatch(/^400.*maintenanceInterval/);
  expect(await refusal(`${VM}/patchPartnerMetadata`, { partnerMetadata })).toMatch(/^404/);
  expect(await refusal(`${VM}?view=FULL`, undefined, "GET")).toMatch(/^400.*view/);
});

test("only the beta shows them, with links in its own version", async () => {
  const { read } = await withBetaVm();
  for (const path of [VM, `${ZONE}/instances`, "projects/p/aggregated/instances"]) {
    expect(JSON.stringify(await read(path))).not.toMatch(/partnerMetadata|maintenanceInterval|macAddress|\/beta\//);
  }
  expect(await read(`beta/${VM}`)).not.toHaveProperty("partnerMetadata");
  const full = await read(`beta/${VM}?view=FULL`);
  expect(full).toMatchObject({ ...BETA_FIELDS, selfLink: `https://www.googleapis.com/compute/beta/${VM}` });
  expect(full.partnerMetadata).toEqual(partnerMetadata);
});

test("a write of the whole VM through v1 erases them", async () => {
  const { emulator, read, change } = await withBetaVm();
  await change(`${VM}/stop`);
  await change(`beta/${VM}`, await read(`beta/${VM}?view=FULL`), "PUT");
  expect(emulator.get(VM)).toMatchObject(BETA_FIELDS);
  await change(VM, await read(VM), "PUT");
  expect(JSON.stringify(emulator.get(VM))).not.toMatch(/partnerMetadata|maintenanceInterval/);
});
