// The plan of an object that another provider stored asks for the family of its image. The refresh begins that read.
import { expect } from "vitest";
import { storeMemory } from "../../src/core/memory.ts";
import { project } from "../properties/world.ts";
import { bootFrom, VM, vm } from "../scenarios/parts.ts";
import { type Config, type Direct, test } from "../support/index.ts";
import { tally } from "./parts.ts";

const FAMILY = "debian-cloud/debian-12";

async function adopt(direct: Direct, config: Config) {
  await direct.converge(config);
  for (const held of direct.stored.values()) held.memory = storeMemory({});
  tally(direct);
}

test.for([
  ["VM", { [VM]: vm("web") }, "instances.get"],
  ["disk", { "google_compute_disk.data": { name: "data", image: FAMILY } }, "disks.get"],
] as const)("the image of an adopted %s is read while that is, and only once", async ([, config, read], { direct }) => {
  await adopt(direct, config);
  const held = direct.emulator.inject({ method: read, effect: "holdBefore" });
  const planning = direct.expectEmptyPlan();
  await expect.poll(() => direct.emulator.calls.map(({ id }) => id)).toContain("compute.images.get");
  held.release();
  expect(await planning).toEqual([]);
  expect(tally(direct)["images.get"]).toBe(1);
});

test("a private image is read only if the plan needs it", async ({ direct }) => {
  const image = `${project}/global/images/ours`;
  direct.emulator.add(image);
  await adopt(direct, { [VM]: vm("web", bootFrom(image)) });
  await direct.expectEmptyPlan();
  expect(tally(direct)).toEqual({ "instances.get": 1, "disks.get": 1 });
});

test("a config that names its images pays for ten needless reads at most, and their failure is not reported", async ({
  direct,
}) => {
  const images = Array.from({ length: 12 }, (_, index) => `projects/debian-cloud/global/images/debian-${index}-old`);
  for (const image of images) direct.emulator.add(image);
  const disks = images.map((image, index) => [`google_compute_disk.d${index}`, { name: `d${index}`, image }]);
  await adopt(direct, Object.fromEntries(disks));
  direct.emulator.inject({ method: "images.get", effect: "permission", times: Infinity });
  expect(await direct.expectEmptyPlan()).toEqual([]);
  await expect.poll(() => direct.emulator.calls.filter(({ id }) => id === "compute.images.get").length).toBe(10);
});
