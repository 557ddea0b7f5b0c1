// The arguments that hashicorp/google gained after 7.33.0, where their rows in the property table do not tell all.
import { expect } from "vitest";
import { type Body, succeeded, test } from "../support/index.ts";
import { newerPools, secret } from "./configs.ts";
import { bodies, live, NEWEST, nodes, OLDER, POOL, stored, taint, WEB, web } from "./parts.ts";

const kubelet = (kubelet_config: Body) => nodes({ kubelet_config });
const script = (init_script: Body) => nodes({ linux_node_config: { custom_node_init: { init_script } } });
const blueGreen = (blue_green_settings: Body, more: Body = {}) =>
  web({ upgrade_settings: { strategy: "BLUE_GREEN", blue_green_settings }, ...more });
const exclusion = (enabled: boolean) =>
  web({ maintenance_policy: [{ exclusion_until_end_of_support: [{ enabled }] }] });

test("what was set by other means stays, under a config that declares the blocks around it", async ({ direct }) => {
  const older = (limit: number) =>
    nodes(
      { spot: true, kubelet_config: { pod_pids_limit: limit }, linux_node_config: { sysctls: { a: `${limit}` } } },
      { node_drain_config: [{ respect_pdb_during_node_pool_deletion: limit > 2048 }] },
    );
  const kubeletConfig = { crashLoopBackOff: { maxContainerRestartPeriod: "9s" }, shutdownGracePeriodSeconds: 0 };
  const linuxNodeConfig = { customNodeInit: { initScript: { gcsUri: "gs://a/b", gcsGeneration: "1", args: ["-x"] } } };
  const settings = {
    nodeDrainConfig: { graceTerminationDuration: "60s", pdbTimeoutDuration: "90s" },
    maintenancePolicy: { exclusionUntilEndOfSupport: { enabled: true } },
  };
  const others = {
    taintConfig: { architectureTaintBehavior: "NONE" },
    gpuDirectConfig: { gpuDirectStrategy: "RDMA" },
  };
  await direct.converge(older(2048));
  direct.emulator.edit(WEB, (pool) => {
    Object.assign(pool, settings);
    Object.assign(pool.config, others);
    Object.assign(pool.config.kubeletConfig, kubeletConfig);
    Object.assign(pool.config.linuxNodeConfig, linuxNodeConfig);
  });
  expect(await direct.expectEmptyPlan()).toEqual([]);
  expect((await direct.converge(older(4096))).requests).toHaveLength(3);
  expect(direct.emulator.get(WEB)).toMatchObject({
    ...settings,
    config: { ...others, kubeletConfig, linuxNodeConfig },
  });
});

test("a custom image and its type share one roll, and the type may be left out", async ({ direct }) => {
  await direct.converge(web());
  const custom = await direct.converge(nodes({ node_image_config: [{ image: "one", image_project: "images" }] }));
  expect(bodies(custom.requests)).toEqual([{ imageType: "CUSTOM_CONTAINERD", image: "one", imageProject: "images" }]);
  await direct.expectEmptyPlan();
  const back = await direct.converge(nodes({ image_type: "COS_CONTAINERD" }));
  expect(bodies(back.requests)).toEqual([{ imageType: "COS_CONTAINERD" }]);
  expect(stored(direct, "node_config.node_image_config")).toMatchObject([{ image_project: "gke-node-images" }]);
});

test("a config that names GKE's own image does not undo an upgrade", async ({ direct }) => {
  await direct.converge(web({ version: OLDER }));
  const pinned = nodes({ node_image_config: stored(direct, "node_config.node_image_config") as Body[] });
  await direct.converge(web({ version: NEWEST }));
  expect(await direct.write(pinned).expectEmptyPlan()).toMatchObject([
    { detail: expect.stringContaining("GKE chooses the image") },
  ]);
});

test("taint_config takes the Arm taint away and brings it back, and leaves the other taints", async ({ direct }) => {
  const arm = (more: Body) => nodes({ machine_type: "t2a-standard-4", taint: [taint("a", "1")], ...more });
  await direct.converge(arm({}));
  await direct.converge(arm({ taint_config: { architecture_taint_behavior: "NONE" } }));
  expect(live(direct.emulator, "config.taints")).toEqual([taint("a", "1")]);
  await direct.converge(arm({}));
  expect(stored(direct, "node_config.effective_taints")).toEqual([
    taint("a", "1"),
    taint("kubernetes.io/arch", "arm64"),
  ]);
  await direct.converge(arm({ taint: [taint("b", "2")], taint_config: { architecture_taint_behavior: "NONE" } }));
  expect(live(direct.emulator, "config.taints")).toEqual([taint("b", "2")]);
  await direct.expectEmptyPlan();
});

test("an init script's generation is kept for the same object, and not sent for another", async ({ direct }) => {
  await direct.converge(script({ gcs_uri: "gs://scripts/a", gcs_generation: 7 }));
  await direct.write(script({ gcs_uri: "gs://scripts/a" })).expectEmptyPlan();
  const { requests } = await direct.converge(script({ gcs_uri: "gs://scripts/b" }));
  expect(bodies(requests)).toEqual([
    { linuxNodeConfig: { customNodeInit: { initScript: { gcsUri: "gs://scripts/b" } } } },
  ]);
});

test("an exclusion reports its times, and one that is off needs no call", async ({ direct }) => {
  await direct.converge(web());
  expect((await direct.converge(exclusion(false))).requests).toEqual([]);
  expect(bodies((await direct.converge(exclusion(true))).requests)).toEqual([
    { maintenancePolicy: { exclusionUntilEndOfSupport: { enabled: true } } },
  ]);
  const { startTime, endTime } = direct.emulator.get(WEB).maintenancePolicy.exclusionUntilEndOfSupport;
  expect(stored(direct, "maintenance_policy[0].exclusion_until_end_of_support")).toEqual([
    { enabled: true, start_time: startTime, end_time: endTime },
  ]);
});

test("the autoscaled rollout is chosen after the autoscaler is on", async ({ direct }) => {
  await direct.converge(web());
  const config = blueGreen({ autoscaled_rollout_policy: {} }, { autoscaling: { max_node_count: 3 } });
  expect((await direct.converge(config)).requests.map(({ name }) => name)).toEqual(["setAutoscaling", "update"]);
  expect(live(direct.emulator, "upgradeSettings.blueGreenSettings")).toEqual({
    autoscaledRolloutPolicy: { waitForDrainDuration: "259200s" },
  });
});

const unwatched = (node_count: number) => web({ ignore_node_count_changes: true, node_count });

test("ignore_node_count_changes reads no group, and keeps the groups' links", async ({ direct }) => {
  await direct.converge(web({ node_count: 2 }));
  const links = stored(direct, "managed_instance_group_urls");
  await direct.converge(unwatched(2));
  direct.emulator.autoscale(WEB, [9]);
  direct.emulator.clearCalls();
  await direct.expectEmptyPlan();
  expect(direct.emulator.calls.filter(({ id }) => id.includes("instanceGroupManagers"))).toEqual([]);
  expect(stored(direct, "managed_instance_group_urls")).toEqual(links);
});

test("under ignore_node_count_changes, a resize is judged by the real size", async ({ direct }) => {
  await direct.converge(unwatched(2));
  direct.emulator.autoscale(WEB, [9]);
  const { plan, requests } = await direct.converge(unwatched(3));
  expect(plan.details[POOL].cost).toMatchObject({ level: "interrupt", losses: [{ count: 6 }] });
  expect(requests).toMatchObject([{ name: "setSize", nodes: { removed: 6 } }]);
  await direct.expectEmptyPlan();
});

test.for([
  [14, /^a{14}\d{18}[0-9a-f]{8}$/],
  [15, /^a{15}\d{6}[0-9a-z]{3}$/],
  [31, /^a{31}\d{6}[0-9a-z]{3}$/],
] as const)("a prefix of %i characters gets a suffix that fits", async ([length, name], { direct }) => {
  await direct.converge(web({ name: undefined, name_prefix: "a".repeat(length) }));
  expect(stored(direct, "name")).toMatch(name);
});

const wrong = {
  "node_config.gpudirect_strategy": nodes({ gpudirect_strategy: "FAST" }),
  "taint_config.architecture_taint_behavior": nodes({ taint_config: { architecture_taint_behavior: "X86" } }),
  "node_image_config[0].image": nodes({ node_image_config: [{ image: "My Image" }] }),
  "node_config.node_image_config is a list of 2": nodes({ node_image_config: [{}, {}] }),
  "sandbox_config.sandbox_type": nodes({ sandbox_config: { sandbox_type: "kata" } }),
  "sandbox_config.type is not set": nodes({ sandbox_config: {} }),
  "ephemeral_storage_config.local_ssd_count": nodes({ ephemeral_storage_config: { local_ssd_count: -1 } }),
  "host_maintenance_policy.maintenance_interval": nodes({ host_maintenance_policy: { maintenance_interval: "DAILY" } }),
  "crash_loop_back_off.max_container_restart_period": kubelet({
    crash_loop_back_off: { max_container_restart_period: "6m" },
  }),
  "kubelet_config.shutdown_grace_period_seconds": kubelet({ shutdown_grace_period_seconds: 60 }),
  "kubelet_config.shutdown_grace_period_critical_pods_seconds": kubelet({
    shutdown_grace_period_seconds: 30,
    shutdown_grace_period_critical_pods_seconds: 31,
  }),
  "init_script.gcs_uri is": script({ gcs_uri: "scripts/a" }),
  "init_script.gcp_secret_manager_secret_uri is": script({
    gcp_secret_manager_secret_uri: "projects/p/secrets/a/versions/latest",
  }),
  "init_script.gcs_uri and": script({ gcs_uri: "gs://scripts/a", gcp_secret_manager_secret_uri: secret("a") }),
  "node_drain_config[0].pdb_timeout_duration": web({ node_drain_config: [{ pdb_timeout_duration: "long" }] }),
  "maintenance_policy is a list of 2": web({ maintenance_policy: [{}, {}] }),
  "autoscaled_rollout_policy.wait_for_drain_duration": blueGreen({
    autoscaled_rollout_policy: { wait_for_drain_duration: "169h" },
  }),
  "standard_rollout_policy and": blueGreen({ standard_rollout_policy: {}, autoscaled_rollout_policy: {} }),
  "additional_node_network_configs[0].stack_type": web({
    network_config: { additional_node_network_configs: [{ stack_type: "IPV4_ONLY" }] },
  }),
};
for (const [detail, config] of Object.entries(wrong)) {
  test(`a bad value is refused: ${detail}`, async ({ direct }) => {
    expect((await direct.write(config).plan()).errors).toMatchObject([{ detail: expect.stringContaining(detail) }]);
  });
}

test("under an engine, a pool gains the newer arguments and loses them again in place", async ({ workspace }) => {
  const [[address, full]] = Object.entries(newerPools.newer);
  const { spot, gpudirect_strategy, sandbox_config } = full.node_config as Body;
  const { name, cluster, location } = full;
  const plain = { name, cluster, location, node_config: { spot, gpudirect_strategy, sandbox_config } };
  for (const body of [plain, full, plain]) {
    succeeded(await workspace.write({ [address]: body }).apply());
    await workspace.expectEmptyPlan();
  }
  expect(workspace.emulator.mutations().filter(({ name }) => name === "create")).toHaveLength(1);
});
