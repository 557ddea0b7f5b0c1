// Where the engine tells too late what else it replaces, and where a run differs from the plan that it applies.
import { describe, expect } from "vitest";
import { ref, test } from "../../support/index.ts";
import {
  DATA,
  data,
  disksOf,
  ENGINES,
  expectRefusal,
  failed,
  holding,
  machine,
  NEW_HOST,
  reachable,
  statusOf,
  WEB,
  warned,
  web,
  zone,
} from "./parts.ts";

const IP = "google_compute_address.ip";
const SSD = { type: "pd-ssd" };
const address = (body = {}) => ({ [IP]: { name: "ip", ...body } });
const triggeredBy = (other: string) => ({ lifecycle: { replace_triggered_by: [other] } });

describe.concurrent("a VM that the engine replaces", () => {
  test.for(ENGINES)("does not stand in the way of its address, under %s", async (engine, { open }) => {
    const workspace = await open({ engine });
    const holder = reachable(ref(IP, "address"));
    await workspace.converge({ ...address(), ...web(holder) });
    const asked = await workspace.apply(`-replace=${WEB}`, `-replace=${IP}`);
    expect([failed(asked), asked.plan.actions[WEB]]).toEqual(["", "replace"]);
    const triggered = await workspace.converge({
      ...address({ description: "new" }),
      ...web({ ...holder, ...triggeredBy(IP) }),
    });
    expect(triggered.plan.actions).toEqual({ [WEB]: "replace", [IP]: "replace" });
    await workspace.expectEmptyPlan();
  });

  test("does not stand in the way of its boot disk, and if it stays after all, nothing is lost", async ({
    workspace,
  }) => {
    const booting = { boot_disk: { source: ref(DATA, "name"), auto_delete: false } };
    const root = (body = {}) => data({ image: "debian-12", ...body });
    await workspace.converge({ ...root(), ...web({ ...booting, ...triggeredBy(DATA) }) });
    await workspace.converge({ ...root(SSD), ...web({ ...booting, ...triggeredBy(DATA) }) });

    const alone = await workspace.write({ ...root(SSD), ...web(booting) }).apply(`-replace=${DATA}`);
    expect(warned(alone.plan)).toContain("the apply fails before it deletes this object");
    expect([failed(alone), alone.calls]).toEqual([expect.stringContaining("boots from it"), []]);

    await expectRefusal(workspace, { ...root(), ...web(booting) }, ["STEADY_ALLOW=web=replace"], `-replace=${WEB}`);
    workspace.write({ provider: { allow: { web: "replace" } }, ...root(), ...web(booting) });
    expect(failed(await workspace.apply(`-replace=${WEB}`))).toBe("");
  });
});

test.concurrent("a replacement can be approved to take a disk from a VM that is planned later", async ({
  workspace,
}) => {
  const peer = { metadata: { peer: ref("google_compute_instance.a", "instance_id") } };
  await workspace.converge({ ...data(), ...machine("a"), ...machine("b", { ...peer, ...holding("id") }) });
  const moved = {
    ...data(),
    ...machine("a", { ...NEW_HOST, ...holding("id") }),
    ...machine("b", { ...NEW_HOST, ...peer }),
  };
  await expectRefusal(workspace, moved, ["has disk data", "STEADY_ALLOW=a=replace"]);
  await workspace.converge({ provider: { allow: { a: "replace" } }, ...moved });
  expect([disksOf(workspace, "a"), disksOf(workspace, "b")]).toEqual([["data"], []]);
});

test.concurrent("a snapshot that the replacing edit itself asks for is taken, or said not to be", async ({
  workspace,
}) => {
  await workspace.converge(data());
  const { id } = workspace.emulator.get(`${zone}/disks/data`);
  const careful = { ...SSD, create_snapshot_before_destroy: true, create_snapshot_before_destroy_prefix: "last" };
  const renamed = await workspace.write(data({ ...careful, name: "other" })).plan();
  expect(warned(renamed)).toContain("create_snapshot_before_destroy is set only on the new one");
  await workspace.converge(data(careful));
  expect(workspace.emulator.list("projects/test-project/global/snapshots")).toMatchObject([
    { sourceDiskId: id, name: expect.stringMatching(/^last-/) },
  ]);
});

test.concurrent("a saved plan does not detach a disk under a cap that is new since", async ({ workspace }) => {
  const stack = (body = {}) => ({ ...data({ max_disruption: "replace", ...body }), ...web(holding("name")) });
  await workspace.converge(stack());
  const plan = await workspace.write(stack(SSD)).plan();
  const { output } = await workspace.run(["apply", plan.file], { STEADY_MAX_DISRUPTION: "live" });
  expect(output).toContain("STEADY_ALLOW=web=interrupt");
  expect(workspace.emulator.calls.filter(({ path }) => path.includes("detachDisk"))).toEqual([]);
  expect(statusOf(workspace)).toBe("RUNNING");
});

test.concurrent("the approval of a VM's replacement covers its attachments", async ({ workspace }) => {
  const provider = { max_disruption: "live", cap_deletes: true };
  const attachment = { "google_compute_attached_disk.data": { instance: ref(WEB, "id"), disk: ref(DATA, "id") } };
  await workspace.converge({ provider, ...data(), ...web(), ...attachment });
  await workspace.converge({
    provider: { ...provider, allow: { web: "replace" } },
    ...data(),
    ...web(NEW_HOST),
    ...attachment,
  });
  expect(disksOf(workspace)).toEqual(["data"]);
});
