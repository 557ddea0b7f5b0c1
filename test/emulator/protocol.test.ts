import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { link, machineType, open, REGION, VM, vmBody, ZONE } from "./client.ts";

const names = (list) => (list.items ?? []).map((item) => item.name);

describe("requests", () => {
  test("a token is required, and what is not modelled is refused", async () => {
    const { emulator, send, refusal } = await open();
    const insert = (body) => refusal(`${ZONE}/instances`, body);
    expect((await send("GET", VM, undefined, {})).status).toBe(401);
    expect(await refusal(VM, undefined, "GET")).toBe(`404 notFound: The resource '${VM}' was not found`);
    expect(await refusal(`${VM}/explode`)).toMatch(/^404.*no method/);
    expect(await refusal(`${VM}/stop?force=true`)).toMatch(/^400.*"force"/);
    expect(await refusal(`${VM}/stop?requestId=00000000-0000-0000-0000-000000000000`)).toMatch(/^400.*requestId/);
    expect(await refusal("projects/p/zones/mars-1-a/instances", undefined, "GET")).toMatch(/Unknown zone/);
    expect(await insert(vmBody({ scheduling: { spot: true } }))).toMatch(/"spot" at 'resource.scheduling'/);
    expect(await insert(vmBody({ networkInterfaces: [{ serviceClassId: "x" }] }))).toMatch(
      /^400 notModelled: .*networkInterfaces\[0\].serviceClassId' is not modelled by the emulator/,
    );
    expect(await insert(vmBody({ securityPolicy: "x" }))).toMatch(/Unknown name "securityPolicy"/);
    expect(await insert(vmBody({ canIpForward: "yes" }))).toMatch(/canIpForward/);
    expect(await insert(vmBody({ machineType: "n2-standard-2" }))).toMatch(/URL is malformed/);
    expect(await insert(vmBody({ networkInterfaces: [{ network: "default" }] }))).toMatch(/URL is malformed/);
    expect(await insert("{")).toMatch(/^400 parseError/);
    expect(await insert(" ".repeat(9 * 1024 * 1024))).toMatch(/^413/);
    expect(emulator.list(`${ZONE}/disks`)).toEqual([]);
  });

  test("the log names each call and its target", async () => {
    const seen = [];
    const { emulator, insert } = await open({ onCall: (call) => seen.push(call.name) });
    await insert();
    expect(seen).toEqual(["insert", "wait", "get"]);
    expect(emulator.mutations()).toMatchObject([
      { id: "compute.instances.insert", target: "vm", status: 200, body: vmBody() },
    ]);
    emulator.clearCalls();
    expect(emulator.calls).toEqual([]);
  });

  test("a project's number stands for its id", async () => {
    const { read } = await open();
    const number = (await read("projects/p")).defaultServiceAccount.split("-")[0];
    const subnetwork = await read(`projects/${number}/regions/us-central1/subnetworks/default`);
    expect(subnetwork).toMatchObject({ selfLink: link(`${REGION}/subnetworks/default`), ipCidrRange: "10.128.0.0/20" });
  });

  test("lists are paged, filtered and trimmed", async () => {
    const { emulator, read, refusal } = await open();
    expect(await read(`${REGION}/addresses`)).not.toHaveProperty("items");
    for (const [n, name] of ["c", "a", "b"].entries()) {
      emulator.add(`${REGION}/addresses/${name}`, {
        addressType: "INTERNAL",
        address: `10.128.0.1${n}`,
        labels: n ? { k: name } : {},
      });
    }
    const list = (query) => read(`${REGION}/addresses?${new URLSearchParams(query)}`);
    const first = await list({ maxResults: 2 });
    expect([names(first), names(await list({ pageToken: first.nextPageToken }))]).toEqual([["a", "b"], ["c"]]);
    expect(names(await list({ orderBy: "creationTimestamp desc" }))).toEqual(["b", "a", "c"]);
    expect(names(await list({ filter: 'address = "10.128.0.11"' }))).toEqual(["a"]);
    expect(names(await list({ filter: "(labels.k:*) (name != a)" }))).toEqual(["b"]);
    expect(names(await list({ filter: "name = a OR name = c" }))).toEqual(["a", "c"]);
    expect(names(await list({ filter: 'name eq "b|c"' }))).toEqual(["b", "c"]);
    expect(await list({ fields: "items(name,labels/k)", maxResults: 1 })).toEqual({
      items: [{ name: "a", labels: { k: "a" } }],
    });
    for (const query of ["filter=colour=red", "filter=(name eq a) (name=b)", "maxResults=501", "fields=items(name"]) {
      expect(await refusal(`${REGION}/addresses?${query}`, undefined, "GET")).toMatch(/^400/);
    }
    const { items } = await read("projects/p/aggregated/addresses");
    expect(items["regions/us-central1"].addresses).toHaveLength(3);
    expect(items["regions/us-west1"].warning.code).toBe("NO_RESULTS_ON_PAGE");
  });

  test("seeded objects are linked to each other in any order", async () => {
    const source = await open();
    source.emulator.add(VM);
    const objects = [source.emulator.get(VM), { ...source.emulator.get(`${ZONE}/disks/vm`), users: undefined }];
    for (const seed of [objects, objects.toReversed()]) {
      const { emulator, read } = await open();
      emulator.seed(seed);
      expect(await read(VM)).toEqual(objects[0]);
      expect(emulator.get(`${ZONE}/disks/vm`).users).toEqual([link(VM)]);
    }
    expect(() => source.emulator.seed([{ name: "x" }])).toThrow(/Object 1 .* no selfLink/);
  });
});

describe("operations", () => {
  test("a VM shows a passing status, and a wait returns when the operation ends", async () => {
    const { emulator, begin, wait, refusal } = await open({ operationMs: 3_600_000 });
    emulator.add(VM);
    const held = emulator.inject({ method: "stop", effect: "holdOperation" });
    const waiting = wait(await begin("POST", `${VM}/stop`));
    expect(await refusal(`${VM}/start`)).toMatch(/^400 resourceNotReady/);
    expect(emulator.get(VM).status).toBe("STOPPING");
    held.release();
    expect(await waiting).toMatchObject({ status: "DONE", targetId: emulator.get(VM).id, endTime: expect.any(String) });
    expect(emulator.get(VM).status).toBe("TERMINATED");
  });

  test("idle waits for timed operations", async () => {
    const { emulator, begin } = await open({ operationMs: 30 });
    await begin("POST", `${ZONE}/instances`, vmBody());
    await emulator.idle();
    expect(emulator.get(VM).status).toBe("RUNNING");
  });

  test("a repeated requestId returns the first operation, which a filter finds", async () => {
    const { change, read, refusal } = await open();
    const id = randomUUID();
    const first = await change(`${ZONE}/instances?requestId=${id}`, vmBody());
    expect(await change(`${ZONE}/instances?requestId=${id}`, vmBody())).toEqual(first);
    expect(await refusal(`${ZONE}/instances?requestId=${randomUUID()}`, vmBody())).toMatch(/^409 alreadyExists/);
    await change(`${ZONE}/disks`, { name: "other" });
    for (const filter of [`clientOperationId = "${id}"`, `targetId=${first.targetId}`, `targetLink = "${link(VM)}"`]) {
      expect((await read(`${ZONE}/operations?filter=${encodeURIComponent(filter)}`)).items).toEqual([first]);
    }
  });

  test("without capacity, an insert leaves nothing and a start leaves the VM stopped", async () => {
    const { emulator, begin, wait, change } = await open();
    const failure = async (path, body = undefined) =>
      (await wait(await begin("POST", path, body))).error.errors[0].code;
    emulator.setCapacity("n2-standard-2", false);
    expect(await failure(`${ZONE}/instances`, vmBody())).toBe("ZONE_RESOURCE_POOL_EXHAUSTED");
    expect([emulator.get(VM), emulator.get(`${ZONE}/disks/vm`)]).toEqual([undefined, undefined]);
    emulator.add(VM);
    await change(`${VM}/stop`);
    await change(`${VM}/setMachineType`, { machineType: machineType("n2-standard-2") });
    expect(await failure(`${VM}/start`)).toBe("ZONE_RESOURCE_POOL_EXHAUSTED");
    expect(emulator.get(VM).status).toBe("TERMINATED");
  });
});

describe("faults", () => {
  test.each([
    ["rateLimit", 403, "RUNNING"],
    [{ status: 503, reason: "backendError", after: true }, 503, "TERMINATED"],
    [{ failOperation: "INTERNAL_ERROR" }, 200, "RUNNING"],
    ["reset", "broken", "RUNNING"],
    ["lostReply", "broken", "TERMINATED"],
    ["cutBody", "broken", "TERMINATED"],
  ])("%j answers %s and leaves the VM %s", async (effect, answer, status) => {
    const { emulator, send } = await open();
    emulator.add(VM);
    emulator.inject({ method: "instances.stop", target: "vm", effect });
    expect(
      await send("POST", `${VM}/stop`).then(
        (reply) => reply.status,
        () => "broken",
      ),
    ).toBe(answer);
    expect(emulator.get(VM).status).toBe(status);
  });

  test.each([
    ["holdBefore", "RUNNING"],
    ["holdAfter", "TERMINATED"],
  ])("%s holds the request with the VM %s", async (effect, status) => {
    const { emulator, send } = await open();
    emulator.add(VM);
    const held = emulator.inject({ mutating: true, effect });
    const reply = send("POST", `${VM}/stop`);
    expect(await held.arrived).toMatchObject({ name: "stop", status: 0 });
    expect(emulator.get(VM).status).toBe(status);
    held.release();
    expect((await reply).status).toBe(200);
  });

  test("a fault hits from the nth request, as many times as asked", async () => {
    const { emulator, send } = await open();
    emulator.inject({ nth: 2, times: 2, effect: "unavailable" });
    for (let n = 0; n < 4; n++) await send("GET", "projects/p");
    expect(emulator.calls.map((call) => call.status)).toEqual([200, 503, 503, 200]);
  });
});
