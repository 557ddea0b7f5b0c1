import { expect, test } from "vitest";
import { callLine } from "../../src/emulator/call-line.ts";
import { MAIN, REGION, withAutopilot, withCluster } from "./cluster-client.ts";
import { PLACE } from "./gke-client.ts";

const ON = { enabled: true };
const POOL = `${MAIN}/nodePools/default-pool`;
const DOWN = { controlPlaneDown: true };
const CUT_OFF = { clientsCutOff: true };
const logs = (...more: string[]) => ({ componentConfig: { enableComponents: ["SYSTEM_COMPONENTS", ...more] } });
const allowing = (...ranges: string[]) => ({
  desiredMasterAuthorizedNetworksConfig: { ...ON, cidrBlocks: ranges.map((cidrBlock) => ({ cidrBlock })) },
});
const PORT = { desiredNodePoolAutoConfigKubeletConfig: { insecureKubeletReadonlyPortEnabled: true } };

test("a bad update is refused, and changes nothing", async () => {
  const { refusedUpdate, refusal, cluster } = await withCluster({
    networkConfig: {
      enableL4ilbSubsetting: true,
      dnsConfig: { clusterDns: "CLOUD_DNS", clusterDnsScope: "CLUSTER_SCOPE" },
    },
    enableK8sBetaApis: { enabledApis: ["a/v1beta1/b"] },
    fleet: { project: "p" },
  });
  const before = await cluster();
  const vpcScope = { clusterDns: "CLOUD_DNS", clusterDnsScope: "VPC_SCOPE", clusterDnsDomain: "a.local" };
  const cases = [
    [{}, /^400 INVALID_ARGUMENT: Must specify a field to update/],
    [{ desiredStackType: "STACK_TYPE_UNSPECIFIED", etag: before.etag }, /Must specify a field/],
    [{ desiredAddonsConfig: {} }, /Must specify a field/],
    [{ desiredShieldedNodes: {}, desiredVerticalPodAutoscaling: ON }, /Exactly one/],
    [{ desiredLoggingService: "none" }, /must be specified together/],
    [{ desiredShieldedNodes: {}, desiredNodePoolId: "default-pool" }, /cannot be aimed at a node pool/],
    [{ desiredShieldedNodes: {}, etag: "old" }, /^409 ABORTED/],
    [{ desiredDescription: "new" }, /Unknown name/],
    [{ desiredProtectConfig: {} }, /Unknown name/],
    [{ desiredDatapathProvider: "ADVANCED_DATAPATH" }, /cannot be changed/],
    [{ desiredL4ilbSubsettingConfig: {} }, /cannot be disabled/],
    [{ desiredK8sBetaApis: {} }, /cannot be disabled/],
    [{ desiredK8sBetaApis: { enabledApis: ["a/v1beta1/b"] } }, /already enabled/],
    [{ desiredDnsConfig: vpcScope }, /DNS scope/],
    [{ desiredFleet: { project: "q" } }, /fleet host project/],
    [{ desiredUserManagedKeysConfig: { clusterCa: "ca" } }, /clusterCa cannot be changed/],
    [{ desiredPrivateClusterConfig: { enablePrivateNodes: true } }, /cannot be changed by this field/],
    [{ desiredAddonsConfig: { gcsFuseCsiDriverConfig: ON } }, /Workload Identity must be enabled/],
    [{ desiredLoggingConfig: { componentConfig: { enableComponents: ["WORKLOADS"] } } }, /needs SYSTEM_COMPONENTS/],
    [{ desiredLocations: ["us-central1-b"] }, /added and removed/],
    [{ removedAdditionalPodRangesConfig: { podRangeNames: ["a"] } }, /not an additional range/],
    [allowing("10.0.0.1/8"), /valid CIDR/],
  ];
  for (const [update, why] of cases) expect(await refusedUpdate(update)).toMatch(why);
  expect(await refusal("POST", `${MAIN}:setNetworkPolicy`, { networkPolicy: ON })).toMatch(/addon must be enabled/);
  expect(await cluster()).toEqual(before);
});

test("each update of a zonal cluster records what it disrupts", async () => {
  const { update, set, emulator } = await withCluster();
  emulator.add(`${MAIN}/nodePools/own`, { initialNodeCount: 3, config: { gcfsConfig: {} } });
  const steps = [
    [{ desiredVerticalPodAutoscaling: ON }, {}],
    [{ desiredLoggingConfig: logs() }, {}],
    [{ desiredLoggingConfig: logs("APISERVER") }, DOWN],
    [{ desiredLoggingService: "none", desiredMonitoringService: "none" }, DOWN],
    [{ desiredMasterVersion: "-" }, DOWN],
    [{ desiredShieldedNodes: ON }, {}],
    [{ desiredShieldedNodes: {} }, { ...DOWN, nodesLater: 5 }],
    [{ desiredIntraNodeVisibilityConfig: ON }, { nodesLater: 5 }],
    [{ desiredGcfsConfig: ON }, { nodesLater: 2 }],
    [{ desiredAddonsConfig: { networkPolicyConfig: {} } }, { ...DOWN, nodesLater: 5 }],
    [PORT, {}],
    [allowing("10.1.0.0/16"), CUT_OFF],
    [allowing("10.0.0.0/8", "192.0.2.0/24"), {}],
    [allowing("10.0.0.0/8"), CUT_OFF],
    [{ desiredEnablePrivateEndpoint: true }, CUT_OFF],
    [{ desiredEnablePrivateEndpoint: false }, {}],
    [{ desiredMasterAuthorizedNetworksConfig: {} }, {}],
    [{ desiredLocations: ["us-central1-a", "us-central1-b"] }, { added: 5 }],
    [{ desiredLocations: ["us-central1-a"] }, { removed: 5 }],
  ];
  for (const [step, disrupted] of steps) expect(await update(step), JSON.stringify(step)).toEqual(disrupted);
  expect(await set("setNetworkPolicy", { networkPolicy: ON })).toEqual({ nodesLater: 5 });
  expect(await set("setLegacyAbac", ON)).toEqual(DOWN);
  expect(emulator.mutations().map(callLine)).toContain(
    "200 clusters.update p/us-central1-a/main [RECREATE 5 nodes later] [API DOWN]",
  );
});

test("a regional control plane stays up, and Autopilot's kubelet port re-creates nodes at once", async () => {
  const regional = await withCluster({}, REGION);
  expect(await regional.update({ desiredShieldedNodes: {} })).toEqual({ nodesLater: 6 });
  const { update, cluster } = await withAutopilot();
  expect(await update(PORT)).toEqual({ recreated: 2 });
  expect((await cluster()).nodeConfig.kubeletConfig.insecureKubeletReadonlyPortEnabled).toBe(true);
});

test("the maintenance window rolls the pools that still wait for it, once", async () => {
  const { emulator, update, change, read } = await withCluster();
  for (const name of ["rolled", "gone"]) emulator.add(`${MAIN}/nodePools/${name}`, { initialNodeCount: 1 });
  emulator.inject({ method: "clusters.update", effect: { failOperation: "INTERNAL" } });
  await expect(update({ desiredIntraNodeVisibilityConfig: ON })).rejects.toThrow();
  expect(emulator.openMaintenanceWindow(MAIN)).toEqual({});
  await update({ desiredIntraNodeVisibilityConfig: ON });
  await change("PUT", `${MAIN}/nodePools/rolled`, { machineType: "e2-small" });
  await change("DELETE", `${MAIN}/nodePools/gone`);
  emulator.add(`${MAIN}/nodePools/new`, { initialNodeCount: 1 });
  expect(emulator.openMaintenanceWindow(MAIN)).toEqual({ "default-pool": 2 });
  expect((await read(`${PLACE}/operations`)).operations.at(-1)).toMatchObject({
    operationType: "UPGRADE_NODES",
    targetLink: expect.stringMatching(/default-pool$/),
  });
  expect(emulator.openMaintenanceWindow(MAIN)).toEqual({});
});

test("an add-on that an update leaves out stays, and the rest of the autoscaling does not", async () => {
  const { update, cluster } = await withCluster({ autoscaling: { autoscalingProfile: "OPTIMIZE_UTILIZATION" } });
  const before = await cluster();
  await update({ desiredAddonsConfig: { gkeBackupAgentConfig: ON }, etag: before.etag });
  await update({ desiredClusterAutoscaling: { defaultComputeClassConfig: ON } });
  const { addonsConfig, autoscaling } = await cluster();
  expect(addonsConfig).toEqual({ ...before.addonsConfig, gkeBackupAgentConfig: ON });
  expect(autoscaling.autoscalingProfile).toBe("BALANCED");
});

test("a maintenance policy needs its version, and is replaced whole", async () => {
  const { set, refusal, cluster } = await withCluster();
  const span = { startTime: "2030-01-01T02:00:00+02:00", endTime: "2030-01-02T00:00:00Z" };
  const window = { dailyMaintenanceWindow: { startTime: "03:00" }, maintenanceExclusions: { sale: span } };
  const { resourceVersion } = (await cluster()).maintenancePolicy;
  await set("setMaintenancePolicy", { maintenancePolicy: { window, resourceVersion } });
  const { maintenancePolicy } = await cluster();
  expect(maintenancePolicy.window).toMatchObject({
    dailyMaintenanceWindow: { duration: "PT4H0M0S" },
    maintenanceExclusions: { sale: { startTime: "2030-01-01T00:00:00Z" } },
  });
  const refused = (policy) => refusal("POST", `${MAIN}:setMaintenancePolicy`, { maintenancePolicy: policy });
  expect(await refused({ resourceVersion })).toMatch(/FAILED_PRECONDITION: .*resource_version/);
  expect(await refused({ window })).toMatch(/FAILED_PRECONDITION/);
  expect(await refused({ ...maintenancePolicy, window: { dailyMaintenanceWindow: { startTime: "3:00" } } })).toMatch(
    /HH:MM/,
  );
  await set("setMaintenancePolicy", {});
  expect((await cluster()).maintenancePolicy).toEqual({ resourceVersion });
});

test("a pod range can be added, and removed only while no pool uses it", async () => {
  const { emulator, update, refusedUpdate, cluster } = await withCluster();
  emulator.edit("projects/p/regions/us-central1/subnetworks/default", (subnetwork) => {
    subnetwork.secondaryIpRanges = ["a", "b"].map((rangeName, n) => ({ rangeName, ipCidrRange: `172.2${n}.0.0/16` }));
  });
  const [a, b] = [{ podRangeNames: ["a"] }, { podRangeNames: ["b"] }];
  await update({ additionalPodRangesConfig: a });
  await update({ additionalPodRangesConfig: b, removedAdditionalPodRangesConfig: a });
  expect((await cluster()).ipAllocationPolicy.additionalPodRangesConfig).toMatchObject(b);
  emulator.add(`${MAIN}/nodePools/web`, { networkConfig: { podRange: "b" } });
  expect(await refusedUpdate({ removedAdditionalPodRangesConfig: b })).toMatch(/in use by the node pool "web"/);
});

test.each([
  [{ initialClusterVersion: "latest" }, "REGULAR", "1.35.5-gke.1241004"],
  [{ initialClusterVersion: "1.34" }, "STABLE", "1.34.9-gke.1131000"],
  [{ initialClusterVersion: "1.36" }, "RAPID", "1.36.1-gke.1002000"],
  [{ initialClusterVersion: "1.34.6", releaseChannel: {} }, undefined, "1.34.6-gke.1307000"],
  [{ initialClusterVersion: "1.31", releaseChannel: { channel: "EXTENDED" } }, "EXTENDED", "1.31.14-gke.1166000"],
])("a cluster with %j is on %s at %s", async (fields, channel, version) => {
  const { releaseChannel, currentMasterVersion, currentNodeVersion } = await (await withCluster(fields)).cluster();
  expect([releaseChannel.channel, currentMasterVersion, currentNodeVersion]).toEqual([channel, version, version]);
});

test("a control plane moves one minor at a time, within its channel and two minors of its nodes", async () => {
  const { update, refusedUpdate, cluster, read } = await withCluster({ initialClusterVersion: "1.32" });
  const to = (desiredMasterVersion: string) => ({ desiredMasterVersion });
  expect(await refusedUpdate(to("latest"))).toMatch(/more than one minor/);
  expect(await refusedUpdate({ desiredNodeVersion: "1.33" })).toMatch(/must not be greater than master/);
  expect((await read(`${MAIN}:fetchClusterUpgradeInfo`)).minorTargetVersion).toBe("1.33.12-gke.1059000");
  for (const version of ["1.33", "1.34", "1.34.6", "1.34.4-gke.1047000"]) await update(to(version));
  expect(await refusedUpdate(to("1.33"))).toMatch(/cannot be downgraded/);
  expect(await refusedUpdate(to("1.35"))).toMatch(/two minor versions behind/);
  expect(await update({ desiredNodeVersion: "-" })).toEqual({ recreated: 2 });
  await update(to("1.35.4-gke.1500000"));
  expect(await refusedUpdate(to("1.36.1-gke.1002000"))).toMatch(/unsupported in the release channel STABLE/);
  await update({ desiredReleaseChannel: { channel: "RAPID" } });
  await update(to("1.36"));
  expect(await refusedUpdate({ desiredReleaseChannel: { channel: "STABLE" } })).toMatch(/does not have the minor/);
  expect(await cluster()).toMatchObject({
    currentMasterVersion: "1.36.1-gke.1002000",
    currentNodeVersion: "1.34.4-gke.1047000",
  });
});

test("an upgrade with a soak can be rolled back, and holds the nodes, until it is completed", async () => {
  const { update, set, refusedUpdate, refusal, cluster } = await withCluster({ initialClusterVersion: "1.34" });
  const soak = (controlPlaneSoakDuration: string) => ({ desiredRollbackSafeUpgrade: { controlPlaneSoakDuration } });
  expect(await refusedUpdate(soak("60s"))).toMatch(/between 21600 and 604800/);
  await update({ ...soak("21600s"), desiredMasterVersion: "1.35" });
  expect((await cluster()).currentEmulatedVersion).toBe("1.34");
  expect(await refusal("PUT", POOL, { nodeVersion: "1.35" })).toMatch(/emulated version "1.34"/);
  await update({ desiredMasterVersion: "1.34" });
  await update({ desiredMasterVersion: "1.35" });
  expect(await set("completeControlPlaneUpgrade", {})).toEqual(DOWN);
  expect(await refusedUpdate({ desiredMasterVersion: "1.34" })).toMatch(/cannot be downgraded/);
  expect(await refusedUpdate({ desiredEmulatedVersion: "1.35" })).toMatch(/no upgrade to complete/);
});

test("a pool without auto-upgrade keeps its cluster off the channels", async () => {
  const { cluster, refusedUpdate } = await withCluster({
    initialNodeCount: 0,
    nodePools: [{ name: "a", management: {} }],
  });
  expect((await cluster()).releaseChannel).toEqual({});
  expect(await refusedUpdate({ desiredReleaseChannel: { channel: "STABLE" } })).toMatch(/Auto_upgrade cannot be false/);
});

test("GKE's own upgrade of a control plane is in the way until it ends", async () => {
  const { emulator, cluster, refusedUpdate } = await withCluster();
  const upgrade = emulator.startAutoUpgrade(MAIN);
  expect(await refusedUpdate({ desiredShieldedNodes: {} })).toContain(upgrade.name);
  expect((await cluster()).currentMasterVersion).toBe("1.35.5-gke.1241004");
  upgrade.finish();
  expect(await cluster()).toMatchObject({ status: "RUNNING", currentMasterVersion: "1.35.6-gke.1241004" });
});
