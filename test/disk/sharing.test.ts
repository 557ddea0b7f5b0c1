import { expect } from "vitest";
import { storeMemory } from "../../src/core/memory.ts";
import { filterKeys } from "../../src/core/value.ts";
import { rawKey, region, seedCompute, zone } from "../properties/world.ts";
import { vm } from "../scenarios/parts.ts";
import { ref } from "../support/config.ts";
import { type Body, type Direct, test } from "../support/index.ts";

const DISK = "google_compute_disk.data";
const PATH = `${zone}/disks/data`;
const disk = (more: Body = {}) => ({ [DISK]: { name: "data", ...more } });
const policy = (name: string) => `https://www.googleapis.com/compute/v1/${region}/resourcePolicies/backup-${name}`;
const policiesOf = ({ emulator }: Direct) => emulator.get(PATH).resourcePolicies;

async function attachElsewhere({ emulator }: Direct, name: string) {
  const body = JSON.stringify({ resourcePolicies: [policy(name)] });
  const request = { method: "POST", headers: { authorization: "Bearer x" }, body };
  expect((await fetch(`${emulator.url}/compute/v1/${PATH}/addResourcePolicies`, request)).status).toBe(200);
  await expect.poll(() => emulator.get(PATH).resourcePolicies).toContain(policy(name));
}

/** Makes the state that of a release without these arguments. `foreign` is for one of hashicorp/google. */
function age(direct: Direct, foreign = false) {
  const added = ["resource_policies", "multi_writer", "interface", "erase_windows_vss_signature"];
  const { state, memory } = direct.stored.get(DISK);
  const key = state.disk_encryption_key && filterKeys(state.disk_encryption_key, (name) => !name.includes("_wo"));
  direct.stored.set(DISK, {
    state: { ...filterKeys(state, (name) => !added.includes(name)), disk_encryption_key: key },
    memory: foreign ? storeMemory({}) : memory,
  });
}

test("a policy that another owner attaches is kept, and the config's own come and go", async ({ direct }) => {
  seedCompute(direct.emulator);
  await direct.converge(disk());
  await attachElsewhere(direct, "two");
  expect(await direct.expectEmptyPlan()).toEqual([]);
  const added = await direct.converge(disk({ resource_policies: ["backup-one"] }));
  expect(added.calls).toEqual(["disks.addResourcePolicies data"]);
  expect(policiesOf(direct)).toEqual([policy("two"), policy("one")]);
  await direct.converge(disk({ resource_policies: [] }));
  expect(policiesOf(direct)).toEqual([policy("two")]);
});

test("policies go one to a call, which is all that the API takes", async ({ direct }) => {
  seedCompute(direct.emulator);
  await direct.converge(disk());
  const body = JSON.stringify({ resourcePolicies: [policy("one"), policy("two")] });
  const url = `${direct.emulator.url}/compute/v1/${PATH}/addResourcePolicies`;
  expect((await fetch(url, { method: "POST", headers: { authorization: "Bearer x" }, body })).status).toBe(400);
  const { calls } = await direct.converge(disk({ resource_policies: ["backup-one", "backup-two"] }));
  expect(calls).toEqual(["disks.addResourcePolicies data", "disks.addResourcePolicies data"]);
  expect((await direct.converge(disk())).calls).toHaveLength(2);
  expect(policiesOf(direct)).toBeUndefined();
});

test.for([false, true])("older state plans nothing (of hashicorp/google: %s)", async (foreign, { direct }) => {
  seedCompute(direct.emulator);
  const key = { disk_encryption_key: { raw_key: rawKey("a") } };
  await direct.converge(disk({ ...key, multi_writer: true, resource_policies: ["backup-one"] }));
  await direct.converge(disk({ ...key, multi_writer: true }));
  await attachElsewhere(direct, "two");
  age(direct, foreign);
  const defaults = { multi_writer: false, interface: "SCSI", erase_windows_vss_signature: false };
  for (const body of [key, { ...key, ...defaults }]) {
    for (const refresh of [true, false]) {
      expect(await direct.write(disk(body)).plan({ refresh })).toMatchObject({ warnings: [], errors: [] });
      expect((await direct.plan({ refresh })).actions).toEqual({});
    }
  }
  // Declaring what the disk has already takes no call, and takes no policy from its owner.
  expect((await direct.converge(disk({ ...key, multi_writer: true }))).calls).toEqual([]);
  expect((await direct.converge(disk({ ...key, resource_policies: ["backup-one"] }))).calls).toHaveLength(1);
  expect(policiesOf(direct)).toEqual([policy("two"), policy("one")]);
});

test("a replacement says that the new disk is not multi-writer, if the config no longer asks for that", async ({
  direct,
}) => {
  await direct.converge(disk({ type: "pd-ssd", multi_writer: true }));
  const adviceFor = async (more) =>
    (await direct.write(disk({ type: "pd-balanced", ...more })).plan()).warnings[0].detail;
  expect(await adviceFor({})).toContain("only one VM can write");
  expect(await adviceFor({ multi_writer: true })).not.toContain("multi_writer");
});

test("a disk that sets only the defaults of the beta arguments stays on v1", async ({ direct }) => {
  const defaults = { multi_writer: false, interface: "SCSI", erase_windows_vss_signature: false };
  await direct.converge(disk({ ...defaults, size: 10 }));
  await direct.converge(disk({ size: 20 }));
  expect(direct.emulator.calls.filter(({ path }) => !path.startsWith("/compute/v1/"))).toEqual([]);
  expect(direct.state(DISK)).toMatchObject(defaults);
});

test.for([true, false])("two VMs write to one disk only with multi_writer (%s)", async (multi_writer, { direct }) => {
  const writer = (name: string) => ({
    [`google_compute_instance.${name}`]: vm(name, { attached_disk: [{ source: ref(DISK, "id") }] }),
  });
  const first = { ...disk({ type: "pd-ssd", multi_writer }), ...writer("one") };
  await direct.converge(first);
  const { errors } = await direct.write({ ...first, ...writer("two") }).apply();
  expect(errors).toHaveLength(multi_writer ? 0 : 1);
  expect(direct.emulator.get(PATH).users).toHaveLength(multi_writer ? 2 : 1);
  if (multi_writer) expect((await direct.plan({ replace: ["google_compute_instance.two"] })).errors).toEqual([]);
});
