import { expect } from "vitest";
import { PROJECT, REGION, succeeded, test, unknown, ZONE } from "../support/index.ts";
import { bodies, CLUSTER, live, NEWEST, nodes, OLDER, POOL, stored, taint, WEB, web } from "./parts.ts";

const scope = (name: string) => `https://www.googleapis.com/auth/${name}`;
const gpuPool = { machine_type: "n1-standard-4", guest_accelerator: [{ type: "nvidia-tesla-t4", count: 1 }] };

test("what GKE fills in is no change: the driver, the kubelet block, metadata and resource labels", async ({
  direct,
}) => {
  await direct.converge(nodes({ ...gpuPool, metadata: { a: "1" }, resource_labels: { team: "a" } }));
  expect(stored(direct, "node_config")).toMatchObject({
    guest_accelerator: [{ gpu_driver_installation_config: { gpu_driver_version: "DEFAULT" } }],
    kubelet_config: { max_parallel_image_pulls: 2 },
    metadata: { a: "1", "disable-legacy-endpoints": "true" },
    resource_labels: { team: "a", "goog-gke-node-pool-provisioning-model": "on-demand" },
    taint: [],
    effective_taints: [taint("nvidia.com/gpu", "present")],
  });
  expect(await direct.expectEmptyPlan()).toEqual([]);
});

test("labels and taints of others survive our writes, also when ours are cleared", async ({ direct }) => {
  const sandbox = { sandbox_config: { type: "GVISOR" } };
  await direct.converge(nodes({ ...sandbox, labels: { team: "a" }, taint: [taint("ours", "1")] }));
  direct.emulator.edit(WEB, ({ config }) => {
    config.labels.theirs = "1";
    config.taints.unshift(taint("theirs", "1"));
  });
  await direct.expectEmptyPlan();
  await direct.converge(nodes(sandbox));
  expect(live(direct.emulator, "config.labels")).toEqual({ "sandbox.gke.io/runtime": "gvisor", theirs: "1" });
  expect(live(direct.emulator, "config.taints")).toEqual([
    taint("theirs", "1"),
    taint("sandbox.gke.io/runtime", "gvisor"),
  ]);
  await direct.expectEmptyPlan();
});

test("drift in what is declared is put back, and a tag that someone added is removed", async ({ direct }) => {
  await direct.converge(nodes({ tags: ["a"], labels: { team: "a" }, taint: [taint("a", "1"), taint("b", "1")] }));
  direct.emulator.edit(WEB, ({ config }) => {
    Object.assign(config, { tags: ["a", "ssh"], labels: { team: "b" }, taints: [taint("a", "2")] });
  });
  expect(bodies((await direct.converge()).requests)).toEqual([
    { tags: { tags: ["a"] } },
    { labels: { labels: { team: "a" } } },
    { taints: { taints: [taint("a", "1"), taint("b", "1")] } },
  ]);
});

test("tags, scopes and taints that come back in another order are no change", async ({ direct }) => {
  await direct.converge(
    nodes({ tags: ["a", "b"], oauth_scopes: ["gke-default"], taint: [taint("a", ""), taint("b", "")] }),
  );
  direct.emulator.edit(WEB, ({ config }) => {
    for (const list of [config.tags, config.oauthScopes, config.taints]) list.reverse();
  });
  await direct.expectEmptyPlan();
});

test("scope aliases are expanded before they are sent", async ({ direct }) => {
  await direct.converge(nodes({ oauth_scopes: ["gke-default", "storage-ro", "sql-admin"] }));
  const sent = live(direct.emulator, "config.oauthScopes");
  expect(sent).toHaveLength(7);
  expect(sent).toEqual(expect.arrayContaining([scope("monitoring"), scope("sqlservice.admin")]));
  await direct.write(nodes({ oauth_scopes: sent })).expectEmptyPlan();
});

test("under autoscaling the size is the autoscaler's, and without it ours again", async ({ direct }) => {
  const scaled = { node_count: 2, autoscaling: { max_node_count: 9 } };
  await direct.converge(web(scaled));
  expect(direct.emulator.nodeCount(WEB)).toBe(2);
  direct.emulator.autoscale(WEB, 7);
  expect(await direct.expectEmptyPlan()).toEqual([]);
  await direct.converge(nodes({ tags: ["a"] }, scaled));
  expect(direct.emulator.nodeCount(WEB)).toBe(7);

  const { requests, warnings } = await direct.converge(nodes({ tags: ["a"] }, { node_count: 2 }));
  expect(bodies(requests)).toEqual([{ autoscaling: { enabled: false } }, { nodeCount: 2 }]);
  expect(warnings).toMatchObject([
    {
      summary: expect.stringContaining("disruption: interrupt"),
      detail: expect.stringContaining("5 nodes in each zone"),
    },
  ]);
});

test("editing initial_node_count makes no call, and says so", async ({ direct }) => {
  await direct.converge(web({ node_count: undefined, initial_node_count: 1 }));
  const warnings = await direct.write(web({ node_count: undefined, initial_node_count: 5 })).expectEmptyPlan();
  expect(warnings.map(({ summary }) => summary)).toEqual(['initial_node_count of "web" is not changed']);
});

test("with both counts, the pool starts at one and is resized to the other", async ({ direct }) => {
  await direct.converge(web({ initial_node_count: 1, node_count: 3 }));
  expect([live(direct.emulator, "initialNodeCount"), direct.emulator.nodeCount(WEB)]).toEqual([1, 3]);
});

test("auto-upgrade may move a pinned version, and only switching it off downgrades", async ({ direct }) => {
  await direct.converge(web({ version: OLDER }));
  direct.emulator.autoUpgrade(WEB, NEWEST);
  expect(await direct.expectEmptyPlan()).toMatchObject([{ detail: expect.stringContaining(`runs ${NEWEST}`) }]);
  await direct.converge(nodes({ tags: ["a"] }, { version: OLDER }));
  expect(live(direct.emulator, "version")).toBe(NEWEST);

  const { requests, warnings } = await direct.converge(
    nodes({ tags: ["a"] }, { version: OLDER, management: { auto_upgrade: false } }),
  );
  expect(requests.map(({ name }) => name)).toEqual(["setManagement", "update"]);
  expect(warnings[0].detail).toContain(`downgrade from ${NEWEST}`);
  expect(live(direct.emulator, "version")).toBe(OLDER);
});

for (const version of ["latest", "-", "1.35", "1.35.5"]) {
  test(`version "${version}" stays satisfied as the cluster and the pool move on`, async ({ direct }) => {
    await direct.converge(web({ version }));
    expect(stored(direct, "version")).toBe(NEWEST);
    direct.emulator.autoUpgrade(CLUSTER, "1.35.5-gke.3000000");
    expect(await direct.expectEmptyPlan()).toEqual([]);
    direct.emulator.autoUpgrade(WEB, "1.35.5-gke.2000000");
    expect(await direct.expectEmptyPlan()).toEqual([]);
  });
}

test("versions compare as numbers: 1.3 is not 1.34, and 1.34.10 is after 1.34.6", async ({ direct }) => {
  await direct.converge(web({ version: OLDER, management: { auto_upgrade: false } }));
  const plan = (version: string) => direct.write(web({ version, management: { auto_upgrade: false } })).plan();
  expect((await plan("1.3")).warnings.at(-1).detail).toContain("downgrade");
  expect((await plan("1.34.10")).warnings[0].detail).not.toContain("downgrade");
});

test("a kubelet setting that Steady does not model is sent back unchanged", async ({ direct }) => {
  await direct.converge(web());
  const unmodelled = { reservedResourcesConfig: { cpuReservedMillicore: "100" } };
  direct.emulator.edit(WEB, ({ config }) => Object.assign(config.kubeletConfig, unmodelled));
  await direct.converge(nodes({ kubelet_config: { cpu_cfs_quota: false } }));
  expect(live(direct.emulator, "config.kubeletConfig")).toMatchObject({ ...unmodelled, cpuCfsQuota: false });
});

test("state from the incumbent: what it would remove goes, and GKE's entries stay", async ({ direct }) => {
  const sandbox = { sandbox_config: { type: "GVISOR" } };
  const entries = { labels: { a: "1", b: "2" }, resource_labels: { a: "1" }, taint: [taint("a", "1")] };
  await direct.converge(nodes({ ...sandbox, ...entries }));
  direct.stored.get(POOL).memory = undefined;
  await direct.expectEmptyPlan();
  await direct.converge(nodes({ ...sandbox, labels: { a: "1" } }));
  expect(live(direct.emulator, "config")).toMatchObject({ taints: [taint("sandbox.gke.io/runtime", "gvisor")] });
  expect(live(direct.emulator, "config.labels")).toEqual({ a: "1", "sandbox.gke.io/runtime": "gvisor" });
  expect(Object.keys(live(direct.emulator, "config.resourceLabels"))).toEqual([
    "goog-gke-node-pool-provisioning-model",
  ]);
});

for (const id of [
  WEB,
  `${PROJECT}/${ZONE}/demo/web`,
  `${ZONE}/demo/web`,
  `https://container.googleapis.com/v1/${WEB.replace("locations", "zones")}`,
]) {
  test(`import by ${id}`, async ({ direct }) => {
    direct.emulator.add(WEB, { initialNodeCount: 1, config: { taints: [taint("a", "1")] } });
    succeeded(await direct.import(POOL, id));
    expect(direct.state(POOL)).toMatchObject({ id: WEB, project: PROJECT, location: ZONE, cluster: "demo" });
    await direct.write(nodes({ taint: [taint("a", "1")] }, { cluster: CLUSTER })).expectEmptyPlan();
  });
}

test("a cluster's id decides the place, and the same name elsewhere is another cluster", async ({ direct }) => {
  await direct.converge(web({ cluster: unknown(CLUSTER), location: undefined }));
  expect(direct.state(POOL)).toMatchObject({ cluster: CLUSTER, location: ZONE, id: WEB });
  const warnings = await direct.write(web({ cluster: CLUSTER, location: REGION })).expectEmptyPlan();
  expect(warnings).toMatchObject([{ summary: "location has no effect" }]);
  const { actions } = succeeded(await direct.write(web({ cluster: CLUSTER.replace(PROJECT, "other") })).plan());
  expect(actions).toEqual({ [POOL]: "replace" });
});

test("without a location, a pool is sought in the provider's region, else in its zone", async ({
  direct,
  openDirect,
}) => {
  const config = web({ location: undefined });
  expect((await direct.write(config).plan()).details[POOL].planned.location).toBe(REGION);
  const zonal = await openDirect({ env: { GOOGLE_REGION: "" } });
  expect((await zonal.write(config).plan()).details[POOL].planned.location).toBe(ZONE);
});

test("a pool whose cluster is gone is planned anew", async ({ direct }) => {
  await direct.converge(web());
  direct.emulator.remove(CLUSTER);
  expect((await direct.plan()).actions).toEqual({ [POOL]: "create" });
});
