// The validator must accept what Google sent, and refuse each kind of mistake.
import { expect, test } from "vitest";
import { startEmulator } from "../../../src/emulator/index.ts";
import { replyProblems, requestProblems } from "./discovery.ts";
import { available } from "./outside.ts";
import { exchangesIn } from "./recordings.ts";
import { traffic } from "./traffic.ts";

const VM = "/compute/v1/projects/my-project/zones/us-central1-a/instances/web";
const POOL = "/container/v1/projects/my-project/locations/us-central1-a/clusters/demo/nodePools/web";

if (available("testing the validator", "discovery", "discovery-beta", "recordings")) {
  test.for([
    ["PUT", `${VM}/setTags`, {}, {}, "no such method"],
    ["POST", `${VM}/setTag`, {}, {}, "no such method"],
    ["GET", VM.replace("web", "Web_1"), {}, undefined, '?instance: "Web_1" does not fit the pattern'],
    ["POST", `${VM}/stop`, { force: "true" }, undefined, "?force: no such parameter"],
    ["POST", `${VM}/stop`, { discardLocalSsd: "yes" }, undefined, '"yes" is not a boolean'],
    ["POST", `${VM}/stop`, {}, { discardLocalSsd: true }, "the method takes no body"],
    ["POST", `${VM}/detachDisk`, {}, undefined, "?deviceName: required"],
    ["PUT", VM, { minimalAction: "REBOOT" }, {}, '"REBOOT" is not in the enum'],
    ["POST", `${VM}/setTags`, {}, { tags: [] }, "request.tags: no such field"],
    ["POST", `${VM}/setTags`, {}, { items: "http" }, "request.items: expected array"],
    ["POST", `${VM}/setLabels`, {}, { labels: { a: 1 } }, "request.labels.a: expected string"],
    ["POST", `${VM}/attachDisk`, {}, { diskSizeGb: "ten" }, '"ten" is not int64'],
    ["PUT", POOL, {}, { diskSizeGb: 50 }, "request.diskSizeGb: expected string"],
    ["PUT", POOL, {}, { taints: { taints: [{ effect: "NoSchedule" }] } }, 'taints[].effect: "NoSchedule" is not in'],
  ])("%s %s with %j and %j is refused", ([verb, path, query, body, problem]) => {
    expect(requestProblems({ verb, path, query, body })).toEqual([expect.stringContaining(problem)]);
  });

  test.for([
    [{ reply: { id: 7 } }, "reply.id: expected string"],
    [{ reply: { labels: null } }, "reply.labels: expected object"],
    [{ reply: { status: "ON" } }, '"ON" is not in the enum'],
    [{ id: "compute.instances.fetch", reply: {} }, "but it is compute.instances.get"],
    [{ status: 404, reply: { message: "Gone" } }, "lacks its code or message"],
  ])("the reply %j is refused", ([part, problem]) => {
    const call = { verb: "GET", path: VM, id: "compute.instances.get", status: 200, ...part };
    expect(replyProblems(call)).toEqual([expect.stringContaining(problem)]);
  });

  test("what gcloud really sent to v1 is accepted", () => {
    const exchanges = exchangesIn("config-connector/compute/gcloud-disks-crud.log");
    expect(exchanges.length).toBeGreaterThan(4);
    expect(exchanges.flatMap(requestProblems)).toEqual([]);
  });

  test("the set-up file watches every emulator, for Steady's requests and for all replies", async () => {
    const emulator = await startEmulator();
    emulator.add(VM.replace("/compute/v1/", ""));
    emulator.edit(VM.replace("/compute/v1/", ""), (vm) => Object.assign(vm, { colour: "red" }));
    const headers = { authorization: "Bearer x", "user-agent": "steady-tests" };
    await fetch(emulator.url + VM, { headers });
    await fetch(`${emulator.url}${VM}/stop?force=true`, { method: "POST", headers });
    await emulator.close();
    expect([...traffic.problems]).toEqual([
      "compute.instances.get reply.colour: no such field",
      "compute.instances.stop ?force: no such parameter",
    ]);
    traffic.problems.clear();
  });
}
