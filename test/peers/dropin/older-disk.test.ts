import { join } from "node:path";
import { expect } from "vitest";
import { installInto, scratch } from "../../dropin/mirror.ts";
import { rawKey, region, zone } from "../../properties/world.ts";
import { program, succeeded, test } from "../../support/index.ts";
import { configure, initFrom, requiring } from "./project.ts";

const mirror = join(scratch(), "real");
const config = (size: number, key: string) => `${requiring("google")}
  resource "google_compute_disk" "data" {
    name = "data"
    size = ${size}
    disk_encryption_key { ${key} = "${rawKey("a")}" }
  }`;

test("beside an upstream without policies or write-only keys, a disk is served and keeps its policy", async ({
  open,
}) => {
  await installInto(mirror, await program("terraform-provider-google"));
  const workspace = await open();
  const { emulator } = workspace;
  await initFrom(configure(workspace, config(10, "raw_key")), mirror);
  succeeded(await workspace.apply());
  const resourcePolicies = [emulator.add(`${region}/resourcePolicies/nightly`).selfLink];
  emulator.edit(`${zone}/disks/data`, (disk) => Object.assign(disk, { resourcePolicies }));

  expect(succeeded(await configure(workspace, config(20, "raw_key")).apply()).calls).toEqual(["disks.resize data"]);
  expect(await workspace.expectEmptyPlan()).toEqual([]);
  expect(emulator.get(`${zone}/disks/data`)).toMatchObject({ resourcePolicies });
  const { errors } = await configure(workspace, config(20, "raw_key_wo")).plan();
  expect(errors.map(({ summary }) => summary)).toEqual(["Unsupported argument"]);
});
