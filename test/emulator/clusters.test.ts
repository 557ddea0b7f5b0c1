import { join } from "node:path";
import { expect, test } from "vitest";
import { startEmulator } from "../../src/emulator/index.ts";
import { scratch } from "../dropin/mirror.ts";
import { MAIN, REGION, withAutopilot, withCluster } from "./cluster-client.ts";
import { DEMO, gke, PLACE } from "./gke-client.ts";

const CLUSTERS = `${PLACE}/clusters`;
const GROUPS = "projects/p/zones/us-central1-a/instanceGroupManagers";
const ON = { enabled: true };
const request = (fields = {}) => ({ cluster: { name: "main", initialNodeCount: 1, ...fields } });
const pools = (...names: string[]) => ({
  initialNodeCount: 0,
  nodePools: names.map((name) => ({ name, initialNodeCount: 1, config: { tags: [name] } })),
});

test("a new cluster has the server's defaults beside what was asked, and a switch sent empty is off", async () => {
  const { cluster, emulator } = await withCluster({
    addonsConfig: { dnsCacheConfig: { enabled: false } },
    loggingConfig: { componentConfig: {} },
    monitoringConfig: { managedPrometheusConfig: {} },
    masterAuth: { clientCertificateConfig: { issueClientCertificate: true } },
  });
  expect(emulator.mutations()).toMatchObject([{ name: "create", target: "main", nodes: { added: 2 } }]);
  const { addonsConfig, monitoringConfig, masterAuth, ...rest } = await cluster();
  expect(rest).toMatchObject({
    status: "RUNNING",
    network: "default",
    releaseChannel: { channel: "REGULAR" },
    loggingService: "none",
    nodePools: [{ name: "default-pool", status: "RUNNING" }],
  });
  expect([addonsConfig.dnsCacheConfig, addonsConfig.gcePersistentDiskCsiDriverConfig]).toEqual([{}, ON]);
  expect(monitoringConfig.managedPrometheusConfig).toEqual({});
  expect(monitoringConfig.componentConfig.enableComponents).toHaveLength(11);
  expect(atob(masterAuth.clientKey)).toMatch(/^-----BEGIN RSA PRIVATE KEY/);
  expect(rest).not.toHaveProperty("privateCluster");
});

test("a bad create is refused, and leaves nothing", async () => {
  const { refusal, emulator } = await gke(null);
  emulator.add("projects/p/global/networks/custom");
  const both = { ipEndpointsConfig: { authorizedNetworksConfig: {} } };
  const cases = [
    [{ name: "Main" }, /Cluster.name must be a match/],
    [{ name: "demo" }, /^409 ALREADY_EXISTS/],
    [{ colour: "red" }, /Unknown name "colour"/],
    [{ podSecurityPolicyConfig: {} }, /Unknown name "podSecurityPolicyConfig"/],
    [{ initialNodeCount: 0 }, /greater than zero/],
    [{ ...pools("a"), initialNodeCount: 1 }, /both cluster.initial_node_count and a node pool/],
    [{ ...pools("a"), nodeConfig: {} }, /both cluster.node_config and a node pool/],
    [pools("a", "a"), /node_pools.name/],
    [pools("a", "B"), /Node_pool.name/],
    [{ nodeConfig: { machineType: "e2-huge" } }, /Invalid machine type/],
    [{ network: "absent" }, /Network "absent" does not exist/],
    [{ network: "custom" }, /requires specifying a subnetwork/],
    [{ network: "custom", subnetwork: "default" }, /has no subnetwork "default"/],
    [{ locations: ["us-central1-b"] }, /must include the cluster's zone/],
    [{ ipAllocationPolicy: { clusterSecondaryRangeName: "pods" } }, /Secondary range "pods" not found/],
    [{ ipAllocationPolicy: { useRoutes: true, useIpAliases: true } }, /cannot both be true/],
    [{ ipAllocationPolicy: { stackType: "IPV4_IPV6" } }, /dual-stack subnetwork/],
    [{ privateClusterConfig: { masterIpv4CidrBlock: "172.16.0.0/24" } }, /must be a \/28/],
    [{ masterAuthorizedNetworksConfig: ON, controlPlaneEndpointsConfig: both }, /invalid to specify both/],
    [{ networkConfig: { enableFqdnNetworkPolicy: true } }, /needs Dataplane V2/],
    [{ networkConfig: { datapathProvider: "ADVANCED_DATAPATH" }, networkPolicy: ON }, /NetworkPolicy is not allowed/],
    [{ loggingService: "none", monitoringConfig: {} }, /Cannot specify logging_config/],
    [{ workloadIdentityConfig: { workloadPool: "q.svc.id.goog" } }, /"p.svc.id.goog"/],
    [{ autoscaling: { enableNodeAutoprovisioning: true } }, /limits for cpu and memory/],
    [{ masterAuth: { username: "admin" } }, /Basic authentication/],
    [{ initialClusterVersion: "1.36", releaseChannel: { channel: "STABLE" } }, /unsupported in the release channel/],
    [{ autopilot: ON }, /must be regional/],
  ];
  for (const [fields, why] of cases) expect(await refusal("POST", CLUSTERS, request(fields))).toMatch(why);
  expect([emulator.list(CLUSTERS).length, emulator.list(GROUPS)]).toEqual([1, []]);
});

test("nodeConfig is the first pool's, whichever that is, and a delete takes every pool along", async () => {
  const { cluster, change, emulator, refusal } = await withCluster(pools("z", "a", "m"));
  expect((await cluster()).nodeConfig.tags).toEqual(["z"]);
  await change("DELETE", `${MAIN}/nodePools/z`);
  const before = await cluster();
  expect(before.nodeConfig.tags).toEqual(["a"]);
  emulator.inject({ method: "clusters.delete", effect: { failOperation: "INTERNAL" } });
  await refusal("DELETE", MAIN);
  expect(await cluster()).toEqual(before);
  expect((await change("DELETE", MAIN)).removed).toBe(2);
  expect([emulator.get(MAIN), emulator.list(GROUPS)]).toEqual([undefined, []]);
  expect(await refusal("DELETE", MAIN)).toMatch(/^404/);
});

test("a cluster takes nothing else while it is created, changed or deleted", async () => {
  const { emulator, send, read, refusal } = await gke(null);
  const update = { update: { desiredVerticalPodAutoscaling: ON } };
  const steps = [
    ["PROVISIONING", "POST", CLUSTERS, request()],
    ["RECONCILING", "PUT", MAIN, update],
    ["STOPPING", "DELETE", MAIN, undefined],
  ];
  for (const [status, ...call] of steps) {
    const held = emulator.inject({ effect: "holdOperation", mutating: true });
    const { name } = await send(...call);
    expect((await read(MAIN)).status).toBe(status);
    const others = [
      ["PUT", MAIN, update],
      ["DELETE", MAIN],
      ["DELETE", `${MAIN}/nodePools/default-pool`],
    ];
    for (const other of others) expect(await refusal(...other)).toContain(`incompatible operation ${name}`);
    expect(await refusal("POST", CLUSTERS, request())).toMatch(/^409/);
    held.release();
    await emulator.idle();
  }
  expect(emulator.get(MAIN)).toBeUndefined();
});

test.each([
  ["a fault", (emulator) => emulator.inject({ method: "clusters.create", effect: { failOperation: "INTERNAL" } }), {}],
  ["a stockout", (emulator) => emulator.setCapacity("e2-medium", false), {}],
  ["a range in use", () => {}, { clusterIpv4Cidr: "10.128.0.0/14" }],
])("a create that fails by %s leaves a cluster in ERROR, which can only be deleted", async (_, prepare, fields) => {
  const { emulator, attempt, read, refusal, change } = await gke(null);
  prepare(emulator);
  const { error } = await attempt("POST", CLUSTERS, request(fields));
  expect(await read(MAIN)).toMatchObject({ status: "ERROR", statusMessage: error.message });
  expect(await refusal("POST", `${MAIN}:setLegacyAbac`, ON)).toMatch(/FAILED_PRECONDITION: .*in ERROR/);
  await change("DELETE", MAIN);
});

test("each cluster on a network gets a range of its own, and frees it", async () => {
  const { change, emulator } = await gke(null);
  for (let index = 0; index < 34; index++) await change("POST", CLUSTERS, request({ name: `c${index}` }));
  const ranges = emulator
    .list(CLUSTERS)
    .flatMap(({ name, clusterIpv4Cidr }) => (name === "demo" ? [] : clusterIpv4Cidr));
  expect(new Set(ranges).size).toBe(34);
  await change("DELETE", `${CLUSTERS}/c0`);
  await change("POST", CLUSTERS, request({ clusterIpv4Cidr: ranges[0] }));
});

test("a subnetwork that is made for a cluster goes with it", async () => {
  const { change, emulator } = await withCluster({
    ipAllocationPolicy: { createSubnetwork: true, subnetworkName: "own" },
  });
  const subnetwork = "projects/p/regions/us-central1/subnetworks/own";
  expect(emulator.get(subnetwork).ipCidrRange).toMatch(/\/22$/);
  await change("DELETE", MAIN);
  expect(emulator.get(subnetwork)).toBeUndefined();
});

test("the deprecated fields of a private cluster and the new ones tell the same", async () => {
  const networks = { enabled: true, cidrBlocks: [{ cidrBlock: "10.0.0.0/8" }] };
  const { cluster, update } = await withCluster({
    privateClusterConfig: {
      enablePrivateNodes: true,
      enablePrivateEndpoint: true,
      masterIpv4CidrBlock: "172.16.0.0/28",
    },
    masterAuthorizedNetworksConfig: networks,
  });
  expect(await cluster()).toMatchObject({
    endpoint: "172.16.0.2",
    controlPlaneEndpointsConfig: {
      ipEndpointsConfig: { enablePublicEndpoint: false, authorizedNetworksConfig: networks },
    },
    networkConfig: { defaultEnablePrivateNodes: true },
    nodePools: [{ networkConfig: { enablePrivateNodes: true } }],
  });
  await update({ desiredControlPlaneEndpointsConfig: { ipEndpointsConfig: { enablePublicEndpoint: true } } });
  const { endpoint, privateClusterConfig, masterAuthorizedNetworksConfig } = await cluster();
  expect([privateClusterConfig.publicEndpoint, privateClusterConfig.enablePrivateEndpoint]).toEqual([
    endpoint,
    undefined,
  ]);
  expect(masterAuthorizedNetworksConfig).toMatchObject(networks);
});

test("Autopilot refuses what it rules out, and keeps its pools to itself", async () => {
  const { refusal, refusedUpdate, path } = await withAutopilot();
  const conflicts = [
    pools("web"),
    { shieldedNodes: {} },
    { releaseChannel: { channel: "UNSPECIFIED" } },
    { ipAllocationPolicy: { useRoutes: true } },
    { networkPolicy: ON },
    { binaryAuthorization: ON },
    { defaultMaxPodsConstraint: { maxPodsPerNode: 32 } },
    { addonsConfig: { dnsCacheConfig: {} } },
    { autoscaling: { resourceLimits: [{ resourceType: "cpu", maximum: 8 }] } },
  ];
  for (const fields of conflicts) {
    const body = request({ name: "other", autopilot: ON, ...fields });
    expect(await refusal("POST", `${REGION}/clusters`, body)).toMatch(/^400 .*Autopilot clusters/);
  }
  expect(await refusedUpdate({ desiredIntraNodeVisibilityConfig: {} })).toMatch(/must have intranode visibility/);
  expect(await refusedUpdate({ desiredWorkloadIdentityConfig: {} })).toMatch(/must have Workload Identity/);
  expect(await refusal("DELETE", `${path}/nodePools/default-pool`)).toMatch(/cannot be accessed or modified/);
});

test("a new account for provisioned nodes reaches only later pools", async () => {
  const { emulator, update, cluster, path } = await withAutopilot();
  await update({ desiredClusterAutoscaling: { autoprovisioningNodePoolDefaults: { serviceAccount: "a@p.iam" } } });
  expect(emulator.provisionPool(path).name).toMatch(/^nap-e2-standard-2-/);
  const { nodePools, autoscaling } = await cluster();
  expect(nodePools.map(({ config }) => config.serviceAccount)).toEqual(["default", "default", "a@p.iam"]);
  expect(autoscaling.enableNodeAutoprovisioning).toBe(true);
  expect(() => emulator.provisionPool(DEMO)).toThrow(/neither Autopilot nor/);
});

test("Google changes a default for later clusters, or a field under one that exists", async () => {
  const { emulator, cluster, change, read } = await withCluster();
  const subsetting = { networkConfig: { enableL4ilbSubsetting: true } };
  emulator.changeClusterDefaults({ ...subsetting, initialClusterVersion: "1.35.9-gke.1" });
  await change("POST", CLUSTERS, request({ name: "later", networkConfig: { enableL4ilbSubsetting: false } }));
  expect(await read(`${CLUSTERS}/later`)).toMatchObject({ ...subsetting, currentMasterVersion: "1.35.9-gke.1" });
  const before = await cluster();
  expect(before).not.toMatchObject(subsetting);
  emulator.changeCluster(MAIN, subsetting);
  const after = await cluster();
  expect(after.networkConfig).toEqual({ ...before.networkConfig, ...subsetting.networkConfig });
  expect(after.etag).not.toBe(before.etag);
  expect(() => emulator.changeCluster(MAIN, { colour: "red" })).toThrow(/colour/);
});

test("a create that runs at an exit is done after it, and a roll still waits for its window", async () => {
  const stateFile = join(scratch(), "state.json");
  const first = await startEmulator({ stateFile });
  const send = (method, path, body) =>
    fetch(`${first.url}/container/v1/${path}`, {
      method,
      headers: { authorization: "Bearer x" },
      body: JSON.stringify(body),
    });
  await send("POST", CLUSTERS, request());
  await send("PUT", MAIN, { update: { desiredShieldedNodes: {} } });
  first.inject({ effect: "holdOperation" });
  await send("POST", CLUSTERS, request({ name: "late" }));
  await first.close();
  const second = await startEmulator({ stateFile });
  const found = [second.get(`${CLUSTERS}/late`).status, second.openMaintenanceWindow(MAIN)];
  await second.close();
  expect(found).toEqual(["RUNNING", { "default-pool": 1 }]);
});
