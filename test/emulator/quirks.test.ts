// Answers of Google's that a client would not expect. docs/emulator.md gives the evidence for each.
import { expect, test } from "vitest";
import { bootDisk, link, machineType, open, REGION, VM, ZONE } from "./client.ts";
import { DEMO, gke, PLACE, POOL } from "./gke-client.ts";

test("enableConfidentialCompute and the type SEV each read back as sent", async () => {
  const { insert } = await open();
  const configs = { flag: { enableConfidentialCompute: true }, type: { confidentialInstanceType: "SEV" } };
  for (const [name, confidentialInstanceConfig] of Object.entries(configs)) {
    const vm = await insert({ name, machineType: machineType("n2d-standard-2"), confidentialInstanceConfig });
    expect(vm.confidentialInstanceConfig).toEqual(confidentialInstanceConfig);
  }
});

test("a key without its padding is the same key", async () => {
  const { emulator, change, read } = await open();
  const rawKey = Buffer.alloc(32, "k").toString("base64");
  await change(`${ZONE}/disks`, { name: "bare", diskEncryptionKey: { rawKey: rawKey.replace(/=$/, "") } });
  const padded = emulator.add(`${ZONE}/disks/padded`, { diskEncryptionKey: { rawKey } });
  expect((await read(`${ZONE}/disks/bare`)).diskEncryptionKey).toEqual({ sha256: padded.diskEncryptionKey.sha256 });
});

test("a VLAN interface comes and goes on a running VM, and a physical one does not", async () => {
  const { emulator, change, refusal } = await open();
  const { lastStartTimestamp } = emulator.add(VM);
  const subnetwork = emulator.add(`${REGION}/subnetworks/app`, { ipCidrRange: "10.1.0.0/24" }).selfLink;
  expect(await refusal(`${VM}/addNetworkInterface`, { subnetwork })).toMatch(/resource.vlan/);
  await change(`${VM}/addNetworkInterface`, { subnetwork, vlan: 7, parentNicName: "nic0" });
  expect(emulator.get(VM).networkInterfaces[1]).toMatchObject({ name: "nic0.7", vlan: 7, subnetwork });
  expect(await refusal(`${VM}/deleteNetworkInterface?networkInterfaceName=nic0`)).toMatch(/Only a dynamic/);
  await change(`${VM}/deleteNetworkInterface?networkInterfaceName=nic0.7`);
  expect(emulator.get(VM)).toMatchObject({ networkInterfaces: [{ name: "nic0" }], lastStartTimestamp });
});

test("a pool keeps the strategy SHORT_LIVED, and gains no surge", async () => {
  const { change, read } = await gke({ config: { flexStart: true } });
  await change("PUT", POOL, { upgradeSettings: { strategy: "SHORT_LIVED" } });
  expect((await read(POOL)).upgradeSettings).toEqual({ strategy: "SHORT_LIVED" });
});

test("an AI zone is a zone of its region, in both APIs", async () => {
  const { emulator, change, read, readCompute } = await gke(null);
  const zone = "projects/p/zones/us-central1-ai1a";
  expect((await readCompute(zone)).region).toBe(link(REGION));
  expect(emulator.add(`${zone}/instances/vm`).networkInterfaces[0].subnetwork).toContain(REGION);
  await change("POST", `${DEMO}/nodePools`, { nodePool: { name: "web", locations: ["us-central1-ai1a"] } });
  expect((await read(POOL)).instanceGroupUrls).toEqual([expect.stringContaining(zone)]);
  const cluster = emulator.add("projects/p/locations/us-central1-ai1a/clusters/ai");
  expect(cluster.networkConfig.subnetwork).toBe(`${REGION}/subnetworks/default`);
});

test.each([
  ["STANDARD", undefined],
  ["ENHANCED", "ENHANCED"],
])("the performance monitoring unit %s reads back as %s", async (performanceMonitoringUnit, read) => {
  const { emulator, insert } = await open();
  const advancedMachineFeatures = { performanceMonitoringUnit, enableNestedVirtualization: true };
  const vm = await insert({ advancedMachineFeatures });
  const pool = emulator.add(POOL, { config: { advancedMachineFeatures } });
  const expected = { performanceMonitoringUnit: read, enableNestedVirtualization: true };
  expect([vm.advancedMachineFeatures, pool.config.advancedMachineFeatures]).toEqual([expected, expected]);
});

test("a Hyperdisk boot disk reads back initializeParams, which an update must not send", async () => {
  const { emulator, insert, change, refusal } = await open();
  const params = { diskType: `${ZONE}/diskTypes/hyperdisk-balanced`, diskSizeGb: 100, provisionedIops: 4000 };
  const vm = await insert({ disks: [bootDisk(params)] });
  const { initializeParams, ...disk } = vm.disks[0];
  expect(initializeParams).toEqual({ provisionedIops: "4000", provisionedThroughput: "290" });
  expect(await refusal(VM, { ...vm, description: "new" }, "PUT")).toMatch(/^400.*Provisioned IOPS cannot be specified/);
  await change(VM, { ...vm, description: "new", disks: [disk] }, "PUT");
  expect(emulator.get(VM)).toMatchObject({ description: "new", disks: [{ initializeParams }] });
  expect((await insert({ name: "plain" })).disks[0]).not.toHaveProperty("initializeParams");
});

test("minNodeCpus changes only on a stopped VM", async () => {
  const { emulator, change, refusal } = await open();
  emulator.add(VM, { machineType: "n2-standard-8", scheduling: { minNodeCpus: 2 } });
  expect(await refusal(`${VM}/setScheduling`, { minNodeCpus: 4 })).toMatch(/^400.*stopped.*minNodeCpus/);
  await change(`${VM}/stop`);
  await change(`${VM}/setScheduling`, { minNodeCpus: 4 });
  expect(emulator.get(VM).scheduling.minNodeCpus).toBe(4);
});

test("GKE alone sets a gVisor pool's label and taint", async () => {
  const sandboxConfig = { type: "GVISOR" };
  const { change, read, refusal } = await gke({ config: { sandboxConfig } });
  const labels = { "sandbox.gke.io/runtime": "gvisor" };
  const taints = [{ key: "sandbox.gke.io/runtime", value: "gvisor", effect: "NO_SCHEDULE" }];
  expect((await read(POOL)).config).toMatchObject({ labels, taints });
  const create = (config) => refusal("POST", `${DEMO}/nodePools`, { nodePool: { name: "other", config } });
  expect(await create({ sandboxConfig, labels })).toMatch(/^400.*reserved for gke sandbox/);
  expect(await create({ sandboxConfig, taints })).toMatch(/^400.*managed by GKE/);
  expect(await refusal("PUT", POOL, { labels: { labels } })).toMatch(/^400.*reserved for gke sandbox/);
  expect(await refusal("PUT", POOL, { taints: { taints } })).toMatch(/^400.*managed by GKE/);
  await change("PUT", POOL, { labels: { labels: { a: "b" } }, taints: { taints: [] } });
  expect((await read(POOL)).config).toMatchObject({ labels: { a: "b", ...labels }, taints });
});

test("a version may be listed by a channel alone, or by nothing", async () => {
  const { emulator, change, read, refusal } = await gke();
  const [rapid, deprecated] = ["1.35.4-gke.1500000", "1.34.4-gke.1047000"];
  const config = await read(`${PLACE}/serverConfig`);
  const listing = config.channels.filter(({ validVersions }) => validVersions.includes(rapid));
  expect(listing).toMatchObject([{ channel: "RAPID" }]);
  expect([...config.validNodeVersions, ...config.validMasterVersions]).not.toContain(rapid);
  expect(JSON.stringify(config)).not.toContain(deprecated);
  expect(await refusal("PUT", POOL, { nodeVersion: rapid })).toMatch(/unsupported/);
  emulator.edit(DEMO, (cluster) => Object.assign(cluster, { releaseChannel: { channel: "REGULAR" } }));
  for (const nodeVersion of [deprecated, rapid]) {
    await change("PUT", POOL, { nodeVersion });
    expect((await read(POOL)).version).toBe(nodeVersion);
  }
});

test.each([undefined, "Drain timed out"])(
  "GKE's own upgrade is UPGRADE_NODES, and ends with the error %s",
  async (fail) => {
    const [before, version] = ["1.34.6-gke.1307000", "1.34.9-gke.1131000"];
    const { emulator, read, refusal } = await gke({ initialNodeCount: 2, version: before });
    const upgrade = emulator.startAutoUpgrade(POOL, { version, fail });
    const [running] = (await read(`${PLACE}/operations`)).operations;
    expect(running).toMatchObject({ name: upgrade.name, operationType: "UPGRADE_NODES", status: "RUNNING" });
    expect(await read(POOL)).toMatchObject({ status: "RECONCILING", version: before });
    expect(await refusal("POST", `${POOL}:setSize`, { nodeCount: 1 })).toMatch(/FAILED_PRECONDITION/);
    upgrade.finish();
    const done = await read(`${PLACE}/operations/${upgrade.name}`);
    expect([done.status, done.error?.message]).toEqual(["DONE", fail]);
    expect(await read(POOL)).toMatchObject({ status: "RUNNING", version: fail ? before : version });
  },
);
