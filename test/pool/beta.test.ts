import { expect } from "vitest";
import { type Body, type Direct, REGION, succeeded, test } from "../support/index.ts";
import { seedForPools } from "./configs.ts";
import { bodies, live, nodes, POOL, REGIONAL, stored, WEB, web } from "./parts.ts";

const versions = (calls: { path: string }[]) => calls.map(({ path }) => path.split("/")[2]);
const periodic = { host_maintenance_policy: { maintenance_interval: "PERIODIC" } };
const editConfig = (direct: Direct, more: object) =>
  direct.emulator.edit(WEB, ({ config }) => void Object.assign(config, more));

test("only a pool with a beta argument is created through the beta, and sandbox_type is none", async ({ direct }) => {
  const sandboxed = await direct.converge(nodes({ sandbox_config: { sandbox_type: "gvisor" } }));
  expect(versions(sandboxed.requests)).toEqual(["v1"]);
  expect(live(direct.emulator, "config.sandboxConfig")).toEqual({ type: "GVISOR" });
  await direct.destroy();
  expect(versions((await direct.converge(nodes(periodic))).requests)).toEqual(["v1beta1"]);
  expect(live(direct.emulator, "config.hostMaintenancePolicy")).toEqual({ maintenanceInterval: "PERIODIC" });
});

test("beta settings that someone else made are no change, also once declared or imported", async ({ direct }) => {
  await direct.converge(web());
  editConfig(direct, {
    hostMaintenancePolicy: { maintenanceInterval: "PERIODIC" },
    ephemeralStorageConfig: { localSsdCount: 1 },
  });
  await direct.expectEmptyPlan();
  const unspecified = nodes({ host_maintenance_policy: { maintenance_interval: "MAINTENANCE_INTERVAL_UNSPECIFIED" } });
  expect((await (await direct.copy()).converge(unspecified)).requests).toEqual([]);
  expect((await direct.converge(nodes(periodic))).requests).toEqual([]);
  await direct.expectEmptyPlan();
  direct.stored.clear();
  succeeded(await direct.import(POOL, WEB));
  expect(stored(direct, "node_config.ephemeral_storage_config")).toEqual({ local_ssd_count: 1 });
  await direct.write(web()).expectEmptyPlan();
});

test("a change of the bandwidth tier keeps the beta's tier for external traffic", async ({ direct }) => {
  const tier = { network_performance_config: { total_egress_bandwidth_tier: "TIER_1" } };
  await direct.converge(web({ network_config: tier }));
  direct.emulator.edit(WEB, ({ networkConfig }) => {
    networkConfig.networkPerformanceConfig.externalIpEgressBandwidthTier = "TIER_1";
  });
  expect(versions((await direct.converge(web())).requests)).toEqual(["v1beta1"]);
  expect(live(direct.emulator, "networkConfig.networkPerformanceConfig")).toEqual({
    totalEgressBandwidthTier: "TIER_UNSPECIFIED",
    externalIpEgressBandwidthTier: "TIER_1",
  });
});

test("a change of the GPUs keeps the beta's time sharing, until the config shares them itself", async ({ direct }) => {
  const gpus = (more: Body) =>
    nodes({ machine_type: "n1-standard-4", guest_accelerator: [{ type: "nvidia-tesla-t4", count: 2, ...more }] });
  const clients = () => live(direct.emulator, "config.accelerators[0].maxTimeSharedClientsPerGpu");
  await direct.converge(gpus({ count: 1 }));
  direct.emulator.edit(WEB, ({ config }) => {
    config.accelerators[0].maxTimeSharedClientsPerGpu = "4";
  });
  await direct.converge(gpus({}));
  expect(clients()).toBe("4");
  await direct.converge(gpus({ gpu_sharing_config: { gpu_sharing_strategy: "MPS", max_shared_clients_per_gpu: 2 } }));
  expect(clients()).toBeUndefined();
});

test("a new metadata mode is sent without the beta's name for the old one", async ({ direct }) => {
  seedForPools(direct.emulator);
  const withMode = (mode: string) =>
    nodes({ workload_metadata_config: { mode } }, { cluster: "big", location: REGION });
  await direct.converge(withMode("GKE_METADATA"));
  direct.emulator.edit(`${REGIONAL}/nodePools/web`, ({ config }) => {
    config.workloadMetadataConfig.nodeMetadata = "GKE_METADATA_SERVER";
  });
  const { requests } = await direct.converge(withMode("GCE_METADATA"));
  expect(bodies(requests)).toEqual([{ workloadMetadataConfig: { mode: "GCE_METADATA" } }]);
});

const rewrites = {
  kubelet_config: nodes({ kubelet_config: { pod_pids_limit: 2048 } }),
  linux_node_config: nodes({ linux_node_config: { cgroup_mode: "CGROUP_MODE_V1" } }),
  upgrade_settings: web({ upgrade_settings: { max_surge: 2 } }),
  node_drain_config: web({ node_drain_config: [{ pdb_timeout_duration: "60s" }] }),
  maintenance_policy: web({ maintenance_policy: [{ exclusion_until_end_of_support: [{ enabled: true }] }] }),
  autoscaling: web({ autoscaling: { max_node_count: 3 } }),
};
for (const [name, config] of Object.entries(rewrites)) {
  test(`${name} is rewritten through the beta if the pool has a beta setting`, async ({ direct }) => {
    await direct.converge(web());
    editConfig(direct, { ephemeralStorageConfig: { localSsdCount: 1 } });
    expect(versions((await direct.converge(config)).requests)).toEqual(["v1beta1"]);
    expect(live(direct.emulator, "config.ephemeralStorageConfig")).toEqual({ localSsdCount: 1 });
    await direct.expectEmptyPlan();
  });
}

const attached = (stack_type?: string) =>
  web({ network_config: { additional_node_network_configs: [{ network: "extra", subnetwork: "side", stack_type }] } });

test("stack_type is sent to the beta, where the emulator does not know it", async ({ direct }) => {
  seedForPools(direct.emulator);
  const { errors, requests } = await direct.write(attached("ipv4_ipv6")).apply();
  expect(errors).toMatchObject([{ detail: expect.stringContaining("stackType") }]);
  expect(versions(requests)).toEqual(["v1beta1"]);
  expect(requests[0].body.nodePool.networkConfig.additionalNodeNetworkConfigs).toMatchObject([
    { stackType: "IPV4_IPV6" },
  ]);
});

test("stack_type is compared with what the beta reports", async ({ direct }) => {
  seedForPools(direct.emulator);
  await direct.converge(attached());
  direct.emulator.edit(WEB, ({ networkConfig }) => {
    networkConfig.additionalNodeNetworkConfigs[0].stackType = "IPV4";
  });
  await direct.expectEmptyPlan();
  expect((await direct.converge(attached("IPV4"))).requests).toEqual([]);
  expect((await direct.write(attached("IPV6")).plan()).actions).toEqual({ [POOL]: "replace" });
});
