import { expect, test } from "vitest";
import { DEMO, gke, PLACE, POOL } from "./gke-client.ts";

const BIG = "projects/p/locations/us-central1/clusters/big";
const DEPLOY_PATCH = { failOperation: "INTERNAL", message: "DeployPatch failed" };
const metrics = (operation) => Object.fromEntries(operation.progress.metrics.map((m) => [m.name, m.intValue]));

test("a new pool reads back with GKE's defaults and its own entries, and without zero values", async () => {
  const { attempt, read, readCompute, emulator } = await gke(null);
  const autoscaling = { enabled: true, minNodeCount: 0, maxNodeCount: 3 };
  const config = { spot: false, tags: [], kubeletConfig: { cpuCfsQuota: false }, maxRunDuration: "3.5s" };
  const nodePool = { name: "web", initialNodeCount: 2, version: "1.34", autoscaling, config };
  const operation = await attempt("POST", `${DEMO}/nodePools`, { nodePool });
  expect(operation.targetLink).toMatch(/\/v1\/projects\/\d+\/zones\/us-central1-a\/clusters\/demo\/nodePools\/web$/);
  expect(emulator.mutations()).toMatchObject([{ name: "create", target: "web", nodes: { added: 2 } }]);

  const pool = await read(POOL);
  expect(pool).toMatchObject({
    status: "RUNNING",
    version: "1.34.9-gke.1131000",
    selfLink: "https://container.googleapis.com/v1/projects/p/zones/us-central1-a/clusters/demo/nodePools/web",
    management: { autoRepair: true, autoUpgrade: true },
    upgradeSettings: { maxSurge: 1, strategy: "SURGE" },
    podIpv4CidrSize: 24,
    networkConfig: { subnetwork: "projects/p/regions/us-central1/subnetworks/default" },
    config: {
      machineType: "e2-medium",
      bootDisk: { diskType: "pd-balanced", sizeGb: "100" },
      maxRunDuration: "3.500s",
      kubeletConfig: { cpuCfsQuota: false, maxParallelImagePulls: 2 },
      metadata: { "disable-legacy-endpoints": "true" },
      resourceLabels: { "goog-gke-node-pool-provisioning-model": "on-demand" },
    },
  });
  expect(pool.autoscaling).toEqual({ enabled: true, maxNodeCount: 3, locationPolicy: "BALANCED" });
  expect(Object.keys(pool.config).filter((key) => key === "spot" || key === "tags")).toEqual([]);
  expect((await readCompute(pool.instanceGroupUrls[0].split("/v1/")[1])).targetSize).toBe(2);
  expect((await read("projects/p/locations/-/clusters")).clusters).toMatchObject([{ name: "demo", nodePools: [pool] }]);
});

test("an update touches only its fields, a wrapper replaces the whole value, and only some roll the nodes", async () => {
  const { change, read } = await gke({ initialNodeCount: 3, config: { tags: ["a"], labels: { x: "1", y: "2" } } });
  expect(await change("PUT", POOL, { labels: { labels: { z: "3" } } })).toEqual({ recreated: 0, added: 0, removed: 0 });
  expect((await read(POOL)).config).toEqual(expect.objectContaining({ tags: ["a"], labels: { z: "3" } }));
  await change("PUT", POOL, { tags: {} });
  expect((await read(POOL)).config.tags).toBeUndefined();
  expect((await change("PUT", POOL, { resourceLabels: { labels: {} } })).recreated).toBe(3);
  expect(Object.keys((await read(POOL)).config.resourceLabels)).toEqual(["goog-gke-node-pool-provisioning-model"]);
  expect((await change("PUT", POOL, { machineType: "n2-standard-2", diskSizeGb: "50" })).recreated).toBe(3);
  expect((await read(POOL)).config).toMatchObject({ diskSizeGb: 50, bootDisk: { sizeGb: "50" } });
});

test("a bad request is refused in GKE's form and changes nothing", async () => {
  const { refusal, read } = await gke();
  const before = await read(POOL);
  const cases = [
    [{}, /^400 INVALID_ARGUMENT: At least one of \['node_version', 'image_type'/],
    [{ tags: ["a"] }, /^400 INVALID_ARGUMENT: .*request.tags/],
    [{ serviceAccount: "a@b" }, /Unknown name "serviceAccount"/],
    [{ tags: { tags: ["No"] } }, /^400 INVALID_ARGUMENT: .*'No'/],
    [{ taints: { taints: [{ key: "k" }] } }, /needs an effect/],
    [{ tags: {}, etag: "old" }, /^409 ABORTED/],
    [{ nodeVersion: "1.3" }, /unsupported/],
    [{ nodeVersion: "1.32" }, /two minor versions/],
    [{ machineType: "e2-huge" }, /Invalid machine type/],
    [{ locations: ["europe-west1-b"] }, /not a valid zone/],
    [{ diskSizeGb: 20, bootDisk: { sizeGb: 30 } }, /must agree/],
    [{ nodeNetworkConfig: { podRange: "other" } }, /podRange cannot be changed/],
    [{ kubeletConfig: { podPidsLimit: 5 } }, /pod_pids_limit/],
  ];
  for (const [body, why] of cases) expect(await refusal("PUT", POOL, body)).toMatch(why);
  expect(await refusal("POST", `${DEMO}/nodePools`, { nodePool: { name: "web" } })).toMatch(/^409 ALREADY_EXISTS/);
  expect(await refusal("POST", `${DEMO}/nodePools`, {})).toMatch(/^400 .*Node_pool.name/);
  expect(await refusal("GET", `${POOL}s`)).toBe('404 NOT_FOUND: Not found: node pool "webs" not found.');
  expect(await refusal("GET", `${DEMO}s`)).toMatch(/Not found: projects\/p\/zones\/us-central1-a\/clusters\/demos\.$/);
  const update = { desiredNodePoolId: "web", desiredNodeVersion: "-", desiredImageType: "COS_CONTAINERD" };
  expect(await refusal("PUT", DEMO, { update })).toMatch(/Exactly one/);
  expect(await read(POOL)).toEqual(before);
});

test("a regional pool is sized per zone, and its groups follow its zones", async () => {
  const { emulator, change, read, refusal } = await gke(null);
  const pool = `${BIG}/nodePools/web`;
  emulator.add(BIG, { releaseChannel: { channel: "REGULAR" } });
  expect(emulator.add(pool, { initialNodeCount: 1 }).selfLink).toContain("/locations/us-central1/");
  expect((await change("POST", `${pool}:setSize`, { nodeCount: 2 })).added).toBe(3);
  emulator.autoscale(pool, [1, 2, 6]);
  const moved = await change("PUT", pool, { locations: ["us-central1-a", "us-central1-f"] });
  expect([moved, emulator.nodeCount(pool)]).toEqual([{ recreated: 0, added: 3, removed: 8 }, 4]);
  const update = { desiredNodePoolId: "web", desiredNodePoolAutoscaling: { enabled: true, totalMaxNodeCount: 9 } };
  await change("PUT", BIG, { update });
  expect((await read(pool)).autoscaling.totalMaxNodeCount).toBe(9);
  await change("POST", `${pool}:setAutoscaling`, { autoscaling: { enabled: false } });
  await change("POST", `${pool}:setManagement`, { management: { autoUpgrade: true } });
  expect(await read(pool)).toEqual(expect.objectContaining({ autoscaling: {}, management: { autoUpgrade: true } }));
  expect(await refusal("POST", `${pool}:setManagement`, { management: {} })).toMatch(/release_channel REGULAR/);
  expect((await change("DELETE", pool)).removed).toBe(4);
  expect(emulator.list("projects/p/zones/us-central1-f/instanceGroupManagers")).toEqual([]);
});

test("a cluster runs one operation on the whole of it, or one on each pool", async () => {
  const { emulator, send, change, refusal } = await gke();
  emulator.add(`${DEMO}/nodePools/other`);
  const upgrade = emulator.occupy(DEMO);
  expect((await send("PUT", POOL, { tags: {} })).error).toMatchObject({
    code: 400,
    status: "FAILED_PRECONDITION",
    message: `Cluster is running incompatible operation ${upgrade.name}.`,
    errors: [{ reason: "failedPrecondition" }],
    details: [{ reason: "CLUSTER_ALREADY_HAS_OPERATION" }],
  });
  await upgrade.refused;
  upgrade.finish();
  emulator.inject({ target: "web", effect: "holdOperation" });
  const { name } = await send("PUT", POOL, { tags: {} });
  expect(await refusal("DELETE", POOL)).toContain(`Operation ${name} is currently upgrading cluster demo. Please wait`);
  await change("DELETE", `${DEMO}/nodePools/other`);
});

test("a blue-green roll lists both sets of groups and shows progress, and cancelling it drops the change", async () => {
  const { emulator, send, read, poll } = await gke({
    initialNodeCount: 3,
    upgradeSettings: { strategy: "BLUE_GREEN" },
  });
  const before = await read(POOL);
  emulator.inject({ method: "nodePools.update", effect: "holdOperation" });
  const operation = await send("PUT", POOL, { machineType: "e2-small" });
  expect(await read(POOL)).toMatchObject({ status: "RECONCILING", instanceGroupUrls: { length: 2 } });
  expect(metrics(await poll(operation))).toEqual({ NODES_TOTAL: "3" });
  expect(metrics(await poll(operation))).toMatchObject({ NODES_DONE: "1" });
  expect(await send("POST", `${PLACE}/operations/${operation.name}:cancel`)).toEqual({});
  expect((await read(`${PLACE}/operations`)).operations).toMatchObject([{ status: "DONE", error: { code: 10 } }]);
  expect(await read(POOL)).toEqual(before);
});

test.each([
  [true, ["new"]],
  [false, undefined],
])("a failed update with keep: %s leaves the tags %j", async (keep, tags) => {
  const { emulator, attempt, read } = await gke();
  emulator.inject({ method: "nodePools.update", effect: { ...DEPLOY_PATCH, keep } });
  const operation = await attempt("PUT", POOL, { tags: { tags: ["new"] } });
  expect(operation).toMatchObject({ status: "DONE", error: { code: 13, message: "DeployPatch failed" } });
  expect(metrics(operation)).toMatchObject({
    NODES_TOTAL: "1",
    NODES_FAILED: "1",
    NODES_COMPLETE: "0",
    NODES_DONE: "1",
  });
  const pool = await read(POOL);
  expect([pool.status, pool.config.tags]).toEqual(["RUNNING", tags]);
});

test("a failed create leaves nothing, or a pool in ERROR", async () => {
  const { emulator, attempt } = await gke(null);
  const create = () => attempt("POST", `${DEMO}/nodePools`, { nodePool: { name: "web", initialNodeCount: 1 } });
  emulator.inject({ method: "create", effect: DEPLOY_PATCH });
  expect((await create()).error.code).toBe(13);
  expect([emulator.get(POOL), emulator.list("projects/p/zones/us-central1-a/instanceGroupManagers")]).toEqual([
    undefined,
    [],
  ]);
  emulator.setCapacity("e2-medium", false);
  expect((await create()).clusterConditions[0].code).toBe("GCE_STOCKOUT");
  expect(emulator.get(POOL).status).toBe("ERROR");
});

test("auto-upgrade moves a pool and what the aliases mean", async () => {
  const { emulator, change, read } = await gke({ version: "1.34.6" });
  expect(emulator.autoUpgrade(POOL)).toBe("1.34.7-gke.1307000");
  const master = emulator.autoUpgrade(DEMO);
  expect((await read(`${PLACE}/serverConfig`)).validNodeVersions[0]).toBe(master);
  await change("PUT", POOL, { nodeVersion: "latest" });
  expect((await read(POOL)).version).toBe(master);
});

test("GKE adds its taints once, so a write that leaves them out loses them", async () => {
  const accelerators = [{ acceleratorType: "nvidia-tesla-t4", acceleratorCount: 1 }];
  const { change, read } = await gke({ config: { machineType: "n1-standard-4", accelerators } });
  expect((await read(POOL)).config.taints).toEqual([
    { key: "nvidia.com/gpu", value: "present", effect: "NO_SCHEDULE" },
  ]);
  await change("PUT", POOL, { taints: { taints: [] } });
  expect((await read(POOL)).config.taints).toBeUndefined();
});

test("a seeded pool can be updated although it holds what the emulator would refuse in a new one", async () => {
  const { emulator, change, refusal } = await gke(null);
  const config = { machineType: "z9-huge-4", imageType: "COS", workloadMetadataConfig: { mode: "GKE_METADATA" } };
  const disk = { diskType: "pd-extreme", diskSizeGb: 100 };
  emulator.seed([{ name: "web", selfLink: POOL, status: "RUNNING", config: { ...config, ...disk } }]);
  await change("PUT", POOL, { tags: { tags: ["a"] } });
  expect(emulator.get(POOL).config).toMatchObject({ ...config, ...disk, tags: ["a"] });
  expect(await refusal("PUT", POOL, { machineType: "z9-huge-8" })).toMatch(/Invalid machine type/);
});

test("a cluster's labels need its fingerprint, and wait for the work on its pools", async () => {
  const { emulator, change, refusal, read } = await gke();
  const request = { resourceLabels: { team: "a" }, labelFingerprint: (await read(DEMO)).labelFingerprint };
  const roll = emulator.occupy(POOL);
  expect(await refusal("POST", `${DEMO}:setResourceLabels`, request)).toContain(roll.name);
  roll.finish();
  await change("POST", `${DEMO}:setResourceLabels`, request);
  expect(await read(DEMO)).toMatchObject({ status: "RUNNING", resourceLabels: { team: "a" } });
  expect(await refusal("POST", `${DEMO}:setResourceLabels`, request)).toMatch(/^400 FAILED_PRECONDITION: .*mismatch/);
});
