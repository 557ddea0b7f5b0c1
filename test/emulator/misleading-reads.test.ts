import { describe, expect, test } from "vitest";
import { link, open, VM, vmBody, ZONE } from "./client.ts";
import { DEMO, gke, PLACE, POOL } from "./gke-client.ts";

const ALL = "projects/p/aggregated/instances";
const inZone = (reply) => reply.items["zones/us-central1-a"];

describe("lag", () => {
  test("an inserted VM is absent from a get, a list and an aggregated list, and writes reach it", async () => {
    const { emulator, change, send, read } = await open({ faults: ["lag,method=instances.insert,reads=3"] });
    await change(`${ZONE}/instances`, vmBody());
    await change(`${VM}/stop`);
    expect(emulator.get(VM).status).toBe("TERMINATED");
    expect((await send("GET", VM)).status).toBe(404);
    expect((await read(`${ZONE}/instances`)).items).toBeUndefined();
    expect(inZone(await read(ALL)).instances).toBeUndefined();
    expect((await read(VM)).status).toBe("TERMINATED");
  });

  test("it begins when the operation is done, beside another fault", async () => {
    const { emulator, begin, wait, read } = await open();
    emulator.add(VM);
    const held = emulator.inject({ method: "stop", effect: "holdOperation" });
    emulator.inject({ method: "stop", effect: "lag" });
    const operation = await begin("POST", `${VM}/stop`);
    const status = async () => (await read(VM)).status;
    expect(await status()).toBe("STOPPING");
    held.release();
    await wait(operation);
    expect([await status(), await status(), await status()]).toEqual(["RUNNING", "RUNNING", "TERMINATED"]);
  });

  test("a deleted VM stays, and a list that leaves it out is no read of it", async () => {
    const { emulator, change, send, read } = await open();
    emulator.add(VM);
    emulator.inject({ effect: { lag: 1 } });
    await change(VM, undefined, "DELETE");
    await read(`${ZONE}/instances?filter=name=other`);
    expect((await read(`${ZONE}/instances`)).items).toMatchObject([{ name: "vm", status: "RUNNING" }]);
    expect((await send("GET", VM)).status).toBe(404);
  });

  test("a setter's old value shows until the fault is released", async () => {
    const { emulator, change, read } = await open();
    const { labelFingerprint } = emulator.add(VM, { labels: { env: "old" } });
    const fault = emulator.inject({ effect: { lag: 9 } });
    await change(`${VM}/setLabels`, { labels: { env: "new" }, labelFingerprint });
    expect((await read(VM)).labels).toEqual({ env: "old" });
    fault.release();
    expect((await read(VM)).labels).toEqual({ env: "new" });
  });

  test("a pool lags in its own read, its list and its cluster, and its size in its group", async () => {
    const { emulator, change, read, readCompute } = await gke(null);
    emulator.inject({ effect: { lag: 3 } });
    await change("POST", `${DEMO}/nodePools`, { nodePool: { name: "web", initialNodeCount: 1 } });
    expect((await read(POOL)).error.code).toBe(404);
    expect(await read(`${DEMO}/nodePools`)).toEqual({});
    expect((await read(DEMO)).nodePools).toBeUndefined();
    const group = (await read(POOL)).instanceGroupUrls[0].replace(link(""), "");
    emulator.inject({ effect: { lag: 1 } });
    await change("POST", `${POOL}:setSize`, { nodeCount: 4 });
    expect([(await readCompute(group)).targetSize, (await readCompute(group)).targetSize]).toEqual([1, 4]);
  });

  test("an operation's poll can answer 404 once", async () => {
    const { emulator, begin, wait } = await open({ faults: ["not-found,method=zoneOperations.wait"] });
    emulator.add(VM);
    const operation = await begin("POST", `${VM}/stop`);
    expect([(await wait(operation)).error.code, (await wait(operation)).status]).toEqual([404, "DONE"]);
  });
});

describe("partial lists", () => {
  test("Compute names the scopes that it could not reach", async () => {
    const { emulator, change, read } = await open({ faults: ["partial-list,times=3"] });
    emulator.add(VM);
    await change(`${VM}/stop`);
    const warning = { code: "UNREACHABLE", data: [{ key: "scope", value: "zones/us-central1-a" }] };
    for (const collection of ["instances", "operations"]) {
      const { items, ...rest } = await read(`${ZONE}/${collection}`);
      expect([items, rest]).toMatchObject([undefined, { warning }]);
    }
    const all = await read(ALL);
    expect([all.unreachables, inZone(all).instances]).toEqual([["zones/us-central1-a"], undefined]);
    expect(inZone(all)).toMatchObject({ warning });
    expect(inZone(await read(ALL)).instances).toHaveLength(1);
  });

  test("GKE names the missing zones, and always lists every pool", async () => {
    const { emulator, change, read } = await gke();
    await change("POST", `${POOL}:setSize`, { nodeCount: 2 });
    emulator.inject({ effect: "partialList", times: Number.POSITIVE_INFINITY });
    expect(await read(`${PLACE}/operations`)).toEqual({ missingZones: ["us-central1-a"] });
    expect(await read("projects/p/locations/-/clusters")).toEqual({ missingZones: ["us-central1-a"] });
    expect((await read(`${DEMO}/nodePools`)).nodePools).toHaveLength(1);
  });
});

describe("field faults", () => {
  test("a dropped field is missing from every read of the target, and is still stored", async () => {
    const { emulator, read } = await open({ faults: ["drop-field,method=instances,target=vm,field=labels.env"] });
    for (const path of [VM, `${VM}2`, `${ZONE}/disks/d`]) emulator.add(path, { labels: { env: "a", app: "b" } });
    const labels = (objects) => objects.map((object) => object.labels);
    const both = [{ app: "b" }, { app: "b", env: "a" }];
    expect(labels([await read(VM), await read(`${ZONE}/disks/d`)])).toEqual(both);
    expect(labels((await read(`${ZONE}/instances`)).items)).toEqual(both);
    expect(labels(inZone(await read(ALL)).instances)).toEqual(both);
    expect(emulator.get(VM).labels.env).toBe("a");
  });

  test.each([
    [{ rewriteField: "x" }, true, false],
    [{ rewriteField: "x" }, 4, 5],
    [{ rewriteField: "x" }, "9007199254740993", "9007199254740994"],
    [{ rewriteField: "x" }, "60s", "61s"],
    [{ rewriteField: "x" }, ["a", { b: "0.5" }], ["a-rewritten", { b: "0.51" }]],
    [{ rewriteField: "x.y" }, undefined, undefined],
    [{ rewriteField: "x.y", to: 0 }, undefined, { y: 0 }],
    [{ rewriteField: "x.*.y", to: 0 }, undefined, undefined],
    [{ rewriteField: "x.*.y", to: 0 }, [{}, { y: 1 }], [{ y: 0 }, { y: 0 }]],
    [{ rewriteField: "x.1" }, [1, 1], [1, 2]],
    [{ dropField: "x.0" }, [1, 2], [2]],
    [{ dropField: "x.*" }, [1, 2], []],
    [{ dropField: "x.a\\.b" }, { "a.b": 1, a: 2 }, { a: 2 }],
  ])("%j shows %j as %j", async (effect, x, shown) => {
    const { emulator, read } = await open();
    emulator.add(VM);
    emulator.inject({ effect: { editRead: (vm) => void Object.assign(vm, { x }) } });
    emulator.inject({ effect });
    expect((await read(VM)).x).toEqual(shown);
  });

  test("they act beside other faults, spare operations, and end on release", async () => {
    const { emulator, change, read } = await open({ faults: ['rewrite-field,field=tags.items,to=["a","b"]'] });
    emulator.add(VM);
    const fault = emulator.inject({ effect: { rewriteField: "status" } });
    emulator.inject({ effect: { lag: 1 } });
    const { name } = await change(`${VM}/stop`);
    expect((await read(`${ZONE}/operations/${name}`)).status).toBe("DONE");
    expect(await read(VM)).toMatchObject({ status: "RUNNING-rewritten", tags: { items: ["a", "b"] } });
    fault.release();
    expect([(await read(VM)).status, fault.hits]).toEqual(["TERMINATED", 1]);
  });

  test("a pool is edited also inside its cluster", async () => {
    const { emulator, read } = await gke();
    emulator.inject({ method: "nodePools", effect: { dropField: "locations" } });
    const cluster = await read(DEMO);
    const pools = [await read(POOL), ...(await read(`${DEMO}/nodePools`)).nodePools, ...cluster.nodePools];
    expect(pools.map((pool) => pool.locations)).toEqual([undefined, undefined, undefined]);
    expect(cluster.locations).toEqual(["us-central1-a"]);
  });
});
