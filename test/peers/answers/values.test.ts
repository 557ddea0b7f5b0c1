// Values that Google drops, rewrites or adds.
import { expect } from "vitest";
import { taint } from "../../pool/parts.ts";
import { rawKey, region } from "../../properties/world.ts";
import { test } from "../../support/index.ts";
import {
  booting,
  DISK_PATH,
  disk,
  names,
  nodes,
  POOL,
  POOL_PATH,
  stored,
  summaries,
  VM,
  VM_PATH,
  web,
} from "./parts.ts";

const machine_type = "c4-standard-4";
const withUnit = {
  VM: {
    config: (performance_monitoring_unit) =>
      web({ machine_type, advanced_machine_features: { performance_monitoring_unit } }),
    address: VM,
    id: VM_PATH,
    sent: "advancedMachineFeatures",
  },
  pool: {
    config: (performance_monitoring_unit) =>
      nodes({ machine_type, advanced_machine_features: { threads_per_core: 2, performance_monitoring_unit } }),
    address: POOL,
    id: POOL_PATH,
    sent: "nodePool.config.advancedMachineFeatures",
  },
};

for (const [noun, { config, address, id, sent }] of Object.entries(withUnit)) {
  test.concurrent(`a ${noun}'s STANDARD unit is sent, and reading back empty is no change or warning`, async ({
    workspace,
  }) => {
    const { requests, warnings } = await workspace.converge(config("STANDARD"));
    expect(requests).toHaveLength(1);
    expect(requests[0].body).toHaveProperty(`${sent}.performanceMonitoringUnit`, "STANDARD");
    expect([warnings, await workspace.expectEmptyPlan()]).toEqual([[], []]);
  });

  test.concurrent(`an imported ${noun} is expected to lack its STANDARD unit, but no other`, async ({
    workspace,
    open,
  }) => {
    await workspace.converge(config("STANDARD"));
    const importer = (await open({ emulator: workspace.emulator })).write(config("STANDARD"));
    expect((await importer.import(address, id)).code).toBe(0);
    expect((await importer.converge()).calls).toEqual([]);
    await importer.expectEmptyPlan();
    const { warnings } = await importer.write(config("ENHANCED")).plan();
    expect(summaries(warnings).join()).toMatch(/disruption: (restart|replace)/);
  });
}

test.concurrent("a VM that goes to the STANDARD unit restarts once", async ({ workspace }) => {
  const { config } = withUnit.VM;
  await workspace.converge(config("ENHANCED"));
  const { requests, warnings } = await workspace.converge(config("STANDARD"));
  expect(names({ requests })).toEqual(["stop", "update", "start"]);
  expect(summaries(warnings)).toEqual([expect.stringContaining("disruption: restart")]);
  expect(await workspace.expectEmptyPlan()).toEqual([]);
});

test.concurrent("a value that is dropped unexpectedly warns once, and its later drift shows", async ({ workspace }) => {
  const dropping = workspace.emulator.inject({ method: "instances", effect: { dropField: "minCpuPlatform" } });
  const created = await workspace.converge(web({ machine_type: "n2-standard-2", min_cpu_platform: "Intel Ice Lake" }));
  expect(names(created)).toEqual(["insert"]);
  expect(created.warnings).toMatchObject([
    {
      summary: expect.stringContaining("does not read back as configured"),
      detail: expect.stringContaining("Missing: min_cpu_platform"),
    },
  ]);
  expect(summaries(await workspace.expectEmptyPlan())).toEqual(summaries(created.warnings));

  dropping.release();
  workspace.emulator.edit(VM_PATH, (vm) => Object.assign(vm, { minCpuPlatform: "Intel Cascade Lake" }));
  expect(names(await workspace.converge())).toEqual(["stop", "setMinCpuPlatform", "start"]);
  expect(await workspace.expectEmptyPlan()).toEqual([]);
});

const confidential = (confidential_instance_config) =>
  web({ machine_type: "n2d-standard-2", confidential_instance_config });
const [FLAG, SEV] = [{ enable_confidential_compute: true }, { confidential_instance_type: "SEV" }];

for (const [from, to] of [
  [FLAG, SEV],
  [SEV, FLAG],
]) {
  test.concurrent(`${Object.keys(from)} and ${Object.keys(to)} both mean SEV`, async ({ workspace }) => {
    await workspace.converge(confidential(from));
    expect(await workspace.write(confidential(to)).expectEmptyPlan()).toEqual([]);
    expect(await workspace.write(confidential({ ...from, ...to })).expectEmptyPlan()).toEqual([]);
    const { actions } = await workspace.write(confidential({ confidential_instance_type: "SEV_SNP" })).plan();
    expect(actions).toEqual({ [VM]: "replace" });
  });
}

test.concurrent("a key without its final = is accepted, and is the same key", async ({ workspace }) => {
  const locked = (key) => ({
    ...disk({ size: 10, disk_encryption_key: { raw_key: key } }),
    ...web(booting({}, { disk_encryption_key_raw: key })),
  });
  await workspace.converge(locked(rawKey("k").replace(/=$/, "")));
  expect(workspace.emulator.get(DISK_PATH).diskEncryptionKey).toEqual({ sha256: expect.any(String) });
  await workspace.expectEmptyPlan();
  expect((await workspace.converge(locked(rawKey("k")))).calls).toEqual([]);
});

test.concurrent("the initializeParams of a read are not sent back", async ({ workspace }) => {
  const described = (description) =>
    web({ machine_type, description, ...booting({ type: "hyperdisk-balanced", provisioned_iops: 4000 }) });
  await workspace.converge(described("old"));
  expect(workspace.emulator.get(VM_PATH).disks[0]).toHaveProperty("initializeParams");
  const { requests } = await workspace.converge(described("new"));
  expect(requests).toMatchObject([{ name: "update", status: 200 }]);
  expect(requests[0].body.disks[0]).not.toHaveProperty("initializeParams");
  await workspace.expectEmptyPlan();
});

const RUNTIME = "sandbox.gke.io/runtime";

for (const isDeclared of [false, true]) {
  test.concurrent(`gVisor's label and taint are never sent (declared: ${isDeclared})`, async ({ workspace }) => {
    const sandboxed = (team) =>
      nodes({
        sandbox_config: { type: "GVISOR" },
        labels: { team, ...(isDeclared && { [RUNTIME]: "gvisor" }) },
        taint: [taint("team", team), ...(isDeclared ? [taint(RUNTIME, "gvisor")] : [])],
      });
    for (const team of ["a", "b"]) {
      const { requests, warnings } = await workspace.converge(sandboxed(team));
      expect(JSON.stringify(requests.map(({ body }) => body))).not.toContain(RUNTIME);
      expect(summaries(warnings).join()).not.toContain("read back");
      const { labels, taints } = workspace.emulator.get(POOL_PATH).config;
      expect(labels).toEqual({ team, [RUNTIME]: "gvisor" });
      expect(taints).toEqual([taint("team", team), taint(RUNTIME, "gvisor")]);
      expect(await workspace.expectEmptyPlan()).toEqual([]);
    }
  });
}

test.concurrent("a schedule that another owner attaches is kept, and our own is removed", async ({ workspace }) => {
  const { emulator } = workspace;
  const { selfLink } = emulator.add(`${region}/resourcePolicies/hours`, { instanceSchedulePolicy: {} });
  await workspace.converge(web({ resource_policies: [selfLink] }));
  expect(names(await workspace.converge(web()))).toEqual(["removeResourcePolicies"]);
  emulator.edit(VM_PATH, (vm) => Object.assign(vm, { resourcePolicies: [selfLink] }));
  expect(await workspace.expectEmptyPlan()).toEqual([]);
  expect(names(await workspace.converge(web({ description: "new" })))).toEqual(["update"]);
  expect(emulator.get(VM_PATH).resourcePolicies).toEqual([selfLink]);
  expect(stored(workspace, VM, "resource_policies")).toEqual([selfLink]);
});
