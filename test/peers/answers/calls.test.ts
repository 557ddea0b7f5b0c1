// Each change takes the calls that are valid for it, and no replacement where the API has a way.
import { expect } from "vitest";
import { kmsKey, project, region, zone } from "../../properties/world.ts";
import { ref, test } from "../../support/index.ts";
import { booting, DISK, DISK_PATH, disk, names, stored, summaries, VM, VM_PATH, web } from "./parts.ts";

const restarted = (...calls: string[]) => ["stop", ...calls, "start"];

test.concurrent("min_node_cpus is set on a stopped VM, while the machine type allows it", async ({ workspace }) => {
  const sized = (cpus, min_node_cpus) => web({ machine_type: `n2-standard-${cpus}`, scheduling: { min_node_cpus } });
  await workspace.converge(sized(4, 2));
  const alone = await workspace.converge(sized(4, 4));
  expect(summaries(alone.plan.warnings)).toEqual([expect.stringContaining("disruption: restart")]);
  expect(names(alone)).toEqual(restarted("setScheduling"));
  expect(names(await workspace.converge(sized(8, 8)))).toEqual(restarted("setMachineType", "setScheduling"));
  expect(names(await workspace.converge(sized(2, 2)))).toEqual(restarted("setScheduling", "setMachineType"));
});

test.concurrent("new IOPS replace a pd-extreme disk, and the plan says why", async ({ workspace }) => {
  const extreme = (provisioned_iops) => disk({ type: "pd-extreme", size: 500, provisioned_iops });
  await workspace.converge(extreme(10_000));
  const applied = await workspace.converge(extreme(20_000));
  expect(applied.plan.actions).toEqual({ [DISK]: "replace" });
  expect(applied.plan.warnings).toMatchObject([{ detail: expect.stringContaining("Only a Hyperdisk's IOPS") }]);
  expect(names(applied)).toEqual(["delete", "insert"]);
});

const hyperdisks = {
  disk: { config: (params) => disk({ type: "hyperdisk-balanced", ...params }), path: DISK_PATH },
  "boot disk": {
    config: (params) =>
      web({ machine_type: "c4-standard-4", ...booting({ image: "tiny", type: "hyperdisk-balanced", ...params }) }),
    path: `${zone}/disks/web`,
  },
};

for (const [noun, { config, path }] of Object.entries(hyperdisks)) {
  for (const [before, after] of [[2000, 3000], []]) {
    test.concurrent(`a small Hyperdisk ${noun} grows with its IOPS in one call (declared: ${after})`, async ({
      workspace,
    }) => {
      workspace.emulator.add(`${project}/global/images/tiny`, { diskSizeGb: "4" });
      await workspace.converge(config({ size: 4, provisioned_iops: before }));
      const { requests } = await workspace.converge(config({ size: 10, provisioned_iops: after }));
      const grown = { sizeGb: "10", provisionedIops: "3000" };
      expect(requests).toMatchObject([{ id: "compute.disks.update", body: grown }]);
      expect(workspace.emulator.get(path)).toMatchObject(grown);
      expect(await workspace.expectEmptyPlan()).toEqual([]);
    });
  }
}

function addNetworks({ emulator }, ...networks: string[]) {
  for (const [index, name] of networks.entries()) {
    const network = emulator.add(`${project}/global/networks/${name}`, { autoCreateSubnetworks: false }).selfLink;
    emulator.add(`${region}/subnetworks/${name}`, { network, ipCidrRange: `10.${index + 1}.0.0/24` });
  }
}
const joined = (...more) => web({ network_interface: [{ network: "default" }, ...more] });
const interfacesOf = ({ emulator }) => emulator.get(VM_PATH).networkInterfaces.map(({ name }) => name);
const [APP, DB] = [
  { subnetwork: "app", vlan: 7 },
  { subnetwork: "db", vlan: 8, access_config: [{}] },
];

test.concurrent("VLAN interfaces come and go while the VM runs", async ({ workspace }) => {
  addNetworks(workspace, "app", "db");
  await workspace.converge(joined());
  const added = await workspace.converge(joined(APP, DB));
  expect(names(added)).toEqual(["addNetworkInterface", "addNetworkInterface"]);
  expect(summaries(added.warnings).join()).not.toMatch(/disruption|read back/);
  expect(interfacesOf(workspace)).toEqual(["nic0", "nic0.7", "nic0.8"]);
  const { network_ip, access_config, parent_nic_name } = stored(workspace, VM, "network_interface[2]");
  expect(parent_nic_name).toBe("nic0");
  expect(await workspace.expectEmptyPlan()).toEqual([]);

  const removed = await workspace.converge(joined());
  expect(names(removed)).toEqual(["deleteNetworkInterface", "deleteNetworkInterface"]);
  expect(removed.warnings).toMatchObject([{ summary: expect.stringContaining("disruption: interrupt") }]);
  for (const ip of [network_ip, access_config[0].nat_ip]) expect(removed.warnings[0].detail).toContain(ip);
  expect(interfacesOf(workspace)).toEqual(["nic0"]);
  expect(await workspace.expectEmptyPlan()).toEqual([]);
});

test.concurrent("a VLAN interface joins the last physical one, beside other changes", async ({ workspace }) => {
  addNetworks(workspace, "app", "db");
  await workspace.converge(joined({ subnetwork: "db" }));
  const network_interface = [{ network: "default", access_config: [{}] }, { subnetwork: "db" }, APP];
  const applied = await workspace.converge(web({ machine_type: "e2-standard-4", network_interface }));
  expect(names(applied).sort()).toEqual(restarted("addAccessConfig", "addNetworkInterface", "setMachineType").sort());
  expect(interfacesOf(workspace)).toEqual(["nic0", "nic1", "nic1.7"]);
  expect(await workspace.expectEmptyPlan()).toEqual([]);
});

test.concurrent("a physical interface, or a VLAN one before others, replaces the VM", async ({ workspace }) => {
  addNetworks(workspace, "app", "db", "ops");
  await workspace.converge(joined(APP, DB));
  for (const config of [joined(APP, DB, { subnetwork: "ops" }), joined(DB)]) {
    expect((await workspace.write(config).plan()).actions).toEqual({ [VM]: "replace" });
  }
});

test.concurrent("disks move to another KMS key while a VM runs on them", async ({ workspace }) => {
  const REGIONAL = "google_compute_region_disk.both";
  const keyed = (key) => ({
    ...disk({ size: 10, disk_encryption_key: { kms_key_self_link: key } }),
    [REGIONAL]: {
      name: "both",
      size: 200,
      replica_zones: ["us-central1-a", "us-central1-b"],
      disk_encryption_key: { kms_key_name: key },
    },
    ...web({
      ...booting({}, { kms_key_self_link: key }),
      attached_disk: [{ source: ref(DISK, "self_link"), kms_key_self_link: key }],
    }),
  });
  await workspace.converge(keyed(kmsKey("a")));
  const { calls } = await workspace.converge(keyed(`${kmsKey("b")}/cryptoKeyVersions/2`));
  expect(calls.sort()).toEqual(["disks.updateKmsKey data", "disks.updateKmsKey web", "regionDisks.updateKmsKey both"]);
  const keys = workspace.emulator.get(VM_PATH).disks.map(({ diskEncryptionKey }) => diskEncryptionKey.kmsKeyName);
  expect(keys).toEqual(Array(2).fill(expect.stringContaining(kmsKey("b"))));
  expect(await workspace.expectEmptyPlan()).toEqual([]);
});

test.concurrent("a disk cannot gain a KMS key in place", async ({ workspace }) => {
  await workspace.converge(disk({ size: 10 }));
  workspace.write(disk({ size: 10, disk_encryption_key: { kms_key_self_link: kmsKey("a") } }));
  expect((await workspace.plan()).actions).toEqual({ [DISK]: "replace" });
});

test.concurrent("a maintenance policy that the config leaves out follows the machine type", async ({ workspace }) => {
  const policy = () => workspace.emulator.get(VM_PATH).scheduling.onHostMaintenance;
  await workspace.converge(web({ machine_type: "n2-standard-4" }));
  const toGpus = await workspace.converge(web({ machine_type: "g2-standard-4" }));
  expect([names(toGpus), policy()]).toEqual([restarted("setScheduling", "setMachineType"), "TERMINATE"]);
  expect(toGpus.plan.warnings).toMatchObject([
    { detail: expect.stringContaining('on_host_maintenance = "TERMINATE"') },
  ]);
  expect(stored(workspace, VM, "guest_accelerator")).toHaveLength(1);
  expect(await workspace.expectEmptyPlan()).toEqual([]);
  expect(names(await workspace.converge(web({ machine_type: "n2-standard-4" })))).toEqual(restarted("setMachineType"));
  expect(stored(workspace, VM, "guest_accelerator")).toEqual([]);
});

test.concurrent("a CPU platform that others set stays within a series, and goes with it", async ({ workspace }) => {
  await workspace.converge(web({ machine_type: "n2-standard-2" }));
  workspace.emulator.edit(VM_PATH, (vm) => Object.assign(vm, { minCpuPlatform: "Intel Ice Lake" }));
  expect(names(await workspace.converge(web({ machine_type: "n2-standard-4" })))).toEqual(restarted("setMachineType"));
  const toAmd = await workspace.converge(web({ machine_type: "n2d-standard-4" }));
  expect(names(toAmd)).toEqual(restarted("setMinCpuPlatform", "setMachineType"));
  expect(toAmd.plan.warnings).toMatchObject([{ detail: expect.stringContaining("Intel Ice Lake") }]);
});

test.concurrent("a policy and a CPU platform that others set make way for an E2 type", async ({ workspace }) => {
  await workspace.converge(web({ machine_type: "n2-standard-4" }));
  workspace.emulator.edit(VM_PATH, (vm) => {
    vm.minCpuPlatform = "Intel Ice Lake";
    vm.scheduling.onHostMaintenance = "TERMINATE";
  });
  const applied = await workspace.converge(web({ machine_type: "e2-standard-4" }));
  expect(names(applied)).toEqual(restarted("setMinCpuPlatform", "setScheduling", "setMachineType"));
  expect(workspace.emulator.get(VM_PATH)).toMatchObject({
    status: "RUNNING",
    scheduling: { onHostMaintenance: "MIGRATE" },
  });
  expect(await workspace.expectEmptyPlan()).toEqual([]);
});

for (const [from, to] of [
  ["g2-standard-4", "e2-standard-4"],
  ["e2-standard-4", "g2-standard-4"],
]) {
  test.concurrent(`no maintenance policy suits both ${from} and ${to}, so the plan refuses`, async ({ workspace }) => {
    await workspace.converge(web({ machine_type: from }));
    const { plan, calls } = await workspace.write(web({ machine_type: to })).apply();
    expect(calls).toEqual([]);
    expect(plan.errors).toMatchObject([{ detail: expect.stringContaining("on_host_maintenance") }]);
  });
}
