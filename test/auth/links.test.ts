import { expect } from "vitest";
import { bootFrom, VM, vm } from "../scenarios/parts.ts";
import { PROJECT, REGION, succeeded, ZONE } from "../support/index.ts";
import { json, test, VM_ADDRESS } from "./site.ts";

test("links to another host are read, and that host gets no request", async ({ site, direct }) => {
  const there = (path: string) => `${site.url}/compute/v1/${path}`;
  const [zonal, regional] = [`projects/${PROJECT}/zones/${ZONE}`, `projects/${PROJECT}/regions/${REGION}`];
  const { emulator } = direct;
  emulator.add(`${regional}/addresses/db`, { addressType: "INTERNAL", address: "10.128.0.9" });
  emulator.add(`${zonal}/disks/data`);
  emulator.add(`${zonal}/disks/old`);
  await direct.converge({
    [VM]: vm("web", {
      ...bootFrom(there("projects/debian-cloud/global/images/family/debian-12")),
      machine_type: there(`${zonal}/machineTypes/e2-small`),
      network_interface: [
        { subnetwork: there(`${regional}/subnetworks/default`), network_ip: there(`${regional}/addresses/db`) },
      ],
      attached_disk: [{ source: there(`${zonal}/disks/data`) }],
    }),
  });
  expect(direct.state(VM)).toMatchObject({ network_interface: [{ network_ip: "10.128.0.9" }] });

  // The API's own links are not followed either.
  emulator.edit(`${zonal}/instances/web`, (live) => {
    for (const disk of live.disks) disk.source = disk.source.replace("https://www.googleapis.com", site.url);
  });
  await direct.expectEmptyPlan();
  succeeded(await direct.import("google_compute_disk.old", there(`${zonal}/disks/old`)));
  expect(site.seen).toEqual([]);
});

test("neither a redirect nor an address leads away from the endpoint", async ({ site }) => {
  const { read } = site.connect({ access_token: "fixed" });
  site.script("/web", json(302, {}, { location: `${site.url}/elsewhere` }));
  await expect(read()).rejects.toThrow("HTTP 302");
  await expect(read("compute/../../elsewhere")).rejects.toThrow("outside the configured endpoints");
  await expect(read("compute/%2e%2e/elsewhere")).rejects.toThrow("outside the configured endpoints");
  await expect(read(`${site.url}/${VM_ADDRESS}`)).rejects.toThrow("No endpoint serves");
  expect(site.seen).toHaveLength(1);
});
