// A plan passes only if nothing that can be known dooms it, and an apply does only what its plan announced.
import { describe, expect } from "vitest";
import { explain } from "../../../src/explain/report.ts";
import { PROVIDER_SOURCE } from "../../../src/terraform/source.ts";
import { type Body, ref, test } from "../../support/index.ts";
import {
  addProvider,
  data,
  ENGINES,
  expectRefusal,
  failed,
  machine,
  NEW_HOST,
  pool,
  poolPath,
  reachable,
  region,
  statusOf,
  warned,
  web,
  zone,
} from "./parts.ts";

describe.concurrent("the plan fails", () => {
  test("if a disk's replacement could not be made", async ({ workspace }) => {
    workspace.emulator.add(`${zone}/disks/taken`);
    await workspace.converge(data());
    await expectRefusal(workspace, data({ name: "taken" }), ["disks/taken exists already"]);
    await expectRefusal(workspace, data({ image: "windows-cloud/windows-2022" }), ["would be too small", "has 50 GB"]);
  });

  test("if a VM's replacement could not be made", async ({ workspace }) => {
    const { emulator } = workspace;
    const ip = emulator.add(`${region}/addresses/front`).address;
    emulator.add(`${zone}/disks/busy`);
    await workspace.converge({
      ...machine("other", { ...reachable(ip), attached_disk: [{ source: "busy" }] }),
      ...web(),
    });
    await workspace.expectEmptyPlan();
    await workspace.run(["state", "rm", "google_compute_instance.other"]);
    const inside = emulator.get(`${zone}/instances/other`).networkInterfaces[0].networkIP;
    const cases: [Body, string][] = [
      [reachable(ip), `VM "other" in us-central1-a has the IP ${ip}`],
      [{ network_interface: [{ subnetwork: "default", network_ip: inside }] }, `has the IP ${inside}`],
      [{ network_interface: [{ subnetwork: "default", network_ip: "192.168.0.9" }] }, "outside the subnetwork's range"],
      [{ attached_disk: [{ source: "busy" }] }, 'VM "other" in us-central1-a has disk busy'],
      [{ metadata: { blob: "x".repeat(300_000) } }, "at most 256 KB"],
      [{ boot_disk: { initialize_params: { image: "debian-12", size: 5 } } }, "would be too small"],
      [{ name: "other" }, "instances/other exists already"],
    ];
    for (const [edit, words] of cases) await expectRefusal(workspace, web({ ...NEW_HOST, ...edit }), [words]);
  });

  test("if an address is in use and must go first, or is gone and still wanted", async ({ workspace }) => {
    const address = (body = {}) => ({ "google_compute_address.ip": { name: "ip", ...body } });
    const holder = web(reachable(ref("google_compute_address.ip", "address")));
    await workspace.converge({ ...address(), ...holder });
    await expectRefusal(workspace, { ...address({ description: "new" }), ...holder }, [
      'while VM "web" in us-central1-a stays',
    ]);
    const written = web(reachable(workspace.state("google_compute_address.ip").address));
    await expectRefusal(workspace, written, ['Address "ip" in us-central1 cannot be deleted']);
  });

  test("if a VM still names a disk that is deleted", async ({ workspace }) => {
    await workspace.converge(data());
    const holder = web({ attached_disk: [{ source: "data" }] });
    await workspace.converge({ ...data(), ...holder });
    await expectRefusal(workspace, holder, ["would lose a value that its config declares"]);
  });

  test.for(ENGINES)(
    "if a restart would release a declared IP, but not an ignored one, under %s",
    async (engine, { open }) => {
      const workspace = await open({ engine });
      await workspace.converge(web(reachable()));
      const ip = workspace.emulator.get(`${zone}/instances/web`).networkInterfaces[0].accessConfigs[0].natIP;
      const larger = { machine_type: "e2-medium" };
      await expectRefusal(workspace, web({ ...larger, ...reachable(ip) }), [`is "${ip}", which nothing reserves`]);
      const ignoring = { lifecycle: { ignore_changes: ["network_interface[0].access_config[0].nat_ip"] } };
      expect(failed(await workspace.write(web({ ...larger, ...reachable(), ...ignoring })).plan())).toBe("");
    },
  );

  test("on a typo in a machine type or a version, in a create and in an update", async ({ workspace }) => {
    const typos = { ...web({ machine_type: "e2-smal" }), ...pool({ version: "1.99" }) };
    await expectRefusal(workspace, typos, ['Cannot find "e2-smal"', 'Cannot find "1.99"']);
    await workspace.converge({ ...web(), ...pool() });
    await expectRefusal(workspace, typos, ['Cannot find "e2-smal"', 'Cannot find "1.99"']);
  });

  test.for(ENGINES)("if only drift asks for a replacement, under %s", async (engine, { open }) => {
    const workspace = await open({ engine });
    await workspace.converge(data());
    workspace.emulator.edit(`${zone}/disks/data`, (disk) => Object.assign(disk, { sizeGb: "30" }));
    await expectRefusal(workspace, data(), [
      "changed outside of its config",
      "set size = 30",
      "STEADY_ALLOW=data=replace",
    ]);
    // Neither storing the drift, nor an edit that would have been harmless without it, makes it a decision.
    await workspace.apply("-refresh-only");
    await expectRefusal(workspace, data({ size: 20, max_disruption: "replace" }), ["set size = 30"]);
    await workspace.write(data({ size: 30 })).expectEmptyPlan();
    workspace.env.STEADY_ALLOW = "data=replace";
    expect((await workspace.converge(data())).calls).toEqual(["disks.delete data", "disks.insert data"]);
  });
});

test.concurrent("explain says that create_before_destroy fails under a fixed name", async ({ workspace }) => {
  const lifecycle = { create_before_destroy: true };
  await workspace.converge(web({ lifecycle }));
  const failsOf = async (edit: Body) => {
    const plan = await workspace.write(web({ lifecycle, ...edit })).plan();
    expect(warned(plan)).toContain("Calls: delete, create (the create comes first under create_before_destroy)");
    return explain(await plan.json(), { steadySource: PROVIDER_SOURCE }).changes[0].fails;
  };
  expect(await failsOf(NEW_HOST)).toEqual([expect.stringContaining("the old one still has its name")]);
  expect(await failsOf({ name: "next" })).toEqual([]);
});

describe.concurrent("a saved plan is refused before any call", () => {
  const outlived = async (workspace, before, after, drift: () => void) => {
    await workspace.converge(before);
    const plan = await workspace.write(after).plan();
    drift();
    const result = await workspace.applyPlan(plan);
    expect(result.calls).toEqual([]);
    return failed(result);
  };
  const gains = (workspace, disk) => () =>
    workspace.emulator.edit(`${zone}/instances/web`, ({ disks }) =>
      disks.push({ mode: "READ_WRITE", deviceName: "late", ...disk }),
    );
  const source = `https://www.googleapis.com/compute/v1/${zone}/disks/late`;

  test("if the VM has gained a local SSD", async ({ workspace }) => {
    const drift = gains(workspace, { type: "SCRATCH", interface: "NVME", diskSizeGb: "375" });
    const text = await outlived(workspace, web(), web({ machine_type: "e2-medium" }), drift);
    expect(text).toContain("lose what the plan did not name: all data on its local SSDs");
  });

  test("if the VM has gained a disk with a customer's key", async ({ workspace }) => {
    workspace.emulator.add(`${zone}/disks/late`);
    const drift = gains(workspace, { type: "PERSISTENT", source, diskEncryptionKey: { sha256: "abc=" } });
    expect(await outlived(workspace, web(), web({ machine_type: "e2-medium" }), drift)).toContain(
      "lacks the key of disk late",
    );
    expect(statusOf(workspace)).toBe("RUNNING");
  });

  test.for([{}, web(NEW_HOST)])(
    "if the VM that is to go has gained a disk with auto-delete: %#",
    async (after, { workspace }) => {
      workspace.emulator.add(`${zone}/disks/late`);
      const drift = gains(workspace, { type: "PERSISTENT", source, autoDelete: true });
      expect(await outlived(workspace, web(), after, drift)).toContain(
        "did not name: the disk late and all data on it",
      );
    },
  );

  test("if the pool has been scaled past the planned size", async ({ workspace }) => {
    const after = pool({ node_count: 5, node_config: { machine_type: "e2-standard-2" } });
    const text = await outlived(workspace, pool({ node_count: 3 }), after, () =>
      workspace.emulator.autoscale(poolPath, 10),
    );
    expect(text).toContain("did not name: 5 nodes in each zone");
  });

  test.for(ENGINES)("if a replacement is applied under a cap, under %s", async (engine, { open }) => {
    const workspace = await open({ engine });
    const cap = () => Object.assign(workspace.env, { STEADY_MAX_DISRUPTION: "live" });
    expect(await outlived(workspace, web(), web(NEW_HOST), cap)).toContain('above max_disruption = "live"');
  });
});

test.concurrent("a stockout leaves one VM of three stopped, across provider configurations", async ({ workspace }) => {
  addProvider(workspace, { alias: "far" });
  const fleet = (body: Body) => ({
    ...machine("a", body),
    ...machine("b", body),
    ...machine("c", { ...body, provider: "google.far" }),
  });
  await workspace.converge(fleet({}));
  workspace.emulator.inject({
    method: "start",
    times: Infinity,
    effect: { failOperation: "ZONE_RESOURCE_POOL_EXHAUSTED" },
  });
  const { output } = await workspace
    .write(fleet({ machine_type: "e2-medium" }))
    .run(["apply", "-auto-approve", "-no-color", "-parallelism=1"]);
  expect(["a", "b", "c"].map((name) => statusOf(workspace, name)).sort()).toEqual(["RUNNING", "RUNNING", "TERMINATED"]);
  expect(output).toContain("could not be started again");
  workspace.emulator.clearFaults();
  await workspace.converge();
  expect(["a", "b", "c"].map((name) => statusOf(workspace, name))).toEqual(["RUNNING", "RUNNING", "RUNNING"]);
});
