import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { callLine } from "../../src/emulator/call-line.ts";
import { startEmulator } from "../../src/emulator/index.ts";
import { commandLine } from "../support/steady.ts";
import { link, open, VM, vmBody, ZONE } from "./client.ts";

const SEED = join(import.meta.dirname, "samples/seed.json");
const STATE_V1 = join(import.meta.dirname, "samples/state-v1.json");
const POOL = "projects/p/locations/europe-west4/clusters/shop/nodePools/web";
const seedText = readFileSync(SEED, "utf8");

function scratch(name, content = undefined) {
  const folder = mkdtempSync(join(tmpdir(), "steady-emulator-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  if (content !== undefined) writeFileSync(join(folder, name), content);
  return join(folder, name);
}

describe("a seed", () => {
  const windows = seedText.replaceAll("\n", "\r\n");
  const objects = JSON.parse(seedText);
  test.each([
    ["UTF-8", seedText],
    ["UTF-8 with a mark and CRLF", `\ufeff${windows}`],
    ["UTF-16 as PowerShell saves it", Buffer.from(`\ufeff${windows}`, "utf16le")],
    ["big-endian UTF-16 without a mark", Buffer.from(seedText, "utf16le").swap16()],
    ["the appended output of several commands", objects.map((object) => JSON.stringify(object)).join("\n")],
    ["counts as text", seedText.replace(/"initialNodeCount": 2/, '"initialNodeCount": "2"')],
    ["an API's list reply", JSON.stringify({ kind: "compute#instanceList", items: objects })],
  ])("loads from %s", async (_, content) => {
    const { emulator } = await open({ seedFiles: [scratch("seed.json", content)] });
    expect(emulator.get(VM).description).toBe('Café "}] till');
    expect(emulator.get(`${ZONE}/disks/vm`).users).toEqual([link(VM)]);
    expect([emulator.get(POOL).initialNodeCount, emulator.nodeCount(POOL)]).toEqual([2, 4]);
  });

  const one = (path, fields = {}) => JSON.stringify({ selfLink: link(path), ...fields });
  test.each([
    ["", /It is empty/],
    [seedText.slice(0, 300), /begins on line 1 is cut short/],
    ["NAME ZONE\nvm a", /Line 1 has "NAME ZONE", where the output of gcloud --format=json/],
    ['[\n{"a": 1,\n}]', /invalid JSON on line 3/],
    ['[\n{"a": true},\n{"a": "x", "b": NaN},\n{}]', /invalid JSON on line 3/],
    [Buffer.from(seedText, "latin1"), /not valid UTF-8/],
    ['[{"name": "vm"}]', /Object 1 .* no selfLink/],
    [one(VM, { tags: ["a"] }), /instances\/vm: Invalid value at 'instance.tags'/],
    [one("projects/p/global/routes/r"), /serves no global routes/],
    [one("projects/p/zones/moon-1-a/disks/d"), /no location "moon-1-a"/],
  ])("that is wrong is refused by name, and no state is written: %#", async (content, why) => {
    const seed = scratch("seed.json", content);
    const failure = await startEmulator({ seedFiles: [seed], stateFile: `${seed}.state` }).catch((error) => error);
    expect(failure.message).toContain(`Cannot load the seed ${seed}: `);
    expect(failure.message).toMatch(why);
    expect(readdirSync(join(seed, ".."))).toEqual(["seed.json"]);
  });

  test("that lacks a VM's disk says so", async () => {
    const notes = [];
    await open({ seedFiles: [scratch("vm.json", JSON.stringify(objects[0]))], onNote: (note) => notes.push(note) });
    expect(notes.at(-1)).toBe(`Seeded VMs use objects that no seed holds: ${ZONE}/disks/vm.`);
  });
});

describe("a state file", () => {
  test("of version 1 loads, with its indexes and counters", async () => {
    const stateFile = scratch("state.json", readFileSync(STATE_V1));
    const { emulator, refusal, insert } = await open({ stateFile });
    expect(emulator.nodeCount(POOL)).toBe(4);
    expect(await refusal(`${ZONE}/disks/vm`, undefined, "DELETE")).toMatch(/resourceInUse/);
    expect((await insert({ name: "next" })).id).not.toBe(emulator.get("projects/p/global/networks/default").id);
  });

  test("holds each answered change, and operations in flight are done after a crash", async () => {
    const stateFile = scratch("state.json");
    const first = await open({ stateFile, seedFiles: [SEED], operationMs: 3_600_000 });
    const stop = await first.begin("POST", `${VM}/stop`);
    const headers = { authorization: "Bearer x" };
    await fetch(`${first.emulator.url}/container/v1/${POOL}:setSize`, { method: "POST", headers, body: "{}" });
    copyFileSync(stateFile, `${stateFile}.crashed`);
    expect([first.emulator.get(VM).status, first.emulator.nodeCount(POOL)]).toEqual(["STOPPING", 4]);

    const { emulator, wait } = await open({ stateFile: `${stateFile}.crashed`, seedFiles: [SEED] });
    expect((await wait(stop)).status).toBe("DONE");
    expect([emulator.get(VM).status, emulator.get(POOL).status]).toEqual(["TERMINATED", "RUNNING"]);
    expect(emulator.nodeCount(POOL)).toBe(0);
    expect(() => emulator.occupy(POOL)).not.toThrow();
  });

  const state = (version, objects) => JSON.stringify({ format: "steady-emulator", version, objects });
  test.each([
    ["", /it is empty/],
    [readFileSync(STATE_V1, "utf8").slice(0, 500), /JSON/],
    ['{"version": 4, "resources": []}', /not an emulator's state file/],
    [state(2, {}), /has version 2, and this Steady reads version 1/],
    [state(1, { [VM]: { disks: 1 } }), /instances\/vm" is damaged/],
  ])("that is damaged is reported and left as it is: %#", async (content, why) => {
    const stateFile = scratch("state.json", content);
    await expect(startEmulator({ stateFile })).rejects.toThrow(why);
    expect([readFileSync(stateFile, "utf8"), readdirSync(join(stateFile, ".."))]).toEqual([content, ["state.json"]]);
  });

  test("serves one emulator at a time", async () => {
    const stateFile = scratch("state.json");
    const { emulator } = await open({ stateFile });
    await expect(startEmulator({ stateFile })).rejects.toThrow(`process ${process.pid} is using it`);
    await emulator.close();
    await open({ stateFile });
  });

  test("that cannot be written is reported once, keeps its old content, and catches up", async () => {
    const [stateFile, troubles] = [scratch("state.json"), []];
    const { insert, read } = await open({ stateFile, onTrouble: (trouble) => troubles.push(trouble.message) });
    const before = readFileSync(stateFile, "utf8");
    mkdirSync(`${stateFile}.new`);
    await insert();
    expect([troubles, readFileSync(stateFile, "utf8")]).toEqual([[expect.stringMatching(/^Cannot write/)], before]);
    rmSync(`${stateFile}.new`, { recursive: true });
    await read(VM);
    expect(JSON.parse(readFileSync(stateFile, "utf8")).objects[VM].name).toBe("vm");
  });
});

test.each([
  ["slow", /must begin with one of rate-limit, /],
  ["unavailable,method=instances.halt", /no method "instances.halt"/],
  ["unavailable,times=0", /times must be a number from 1, or all/],
  ["unavailable,keep", /"keep" is not one of/],
  ["lag,method=instances.get", /starts no operation/],
  ["partial-list,method=nodePools.list", /not a list that can be partial/],
  ["drop-field,method=instances", /needs a field/],
  ["drop-field,field=a..b", /not a field's path/],
  ["rewrite-field,field=a,method=instances.stop", /neither a read nor a collection/],
  ["fail-operation,method=instances.get", /starts no operation/],
  ["fail-operation,method=instances.stop,keep", /keep needs a method of GKE/],
])("the fault %s is refused", (fault, why) => expect(startEmulator({ faults: [fault] })).rejects.toThrow(why));

test("a call's line marks what it disrupts, and only if it does", async () => {
  const faults = ["fail-operation,method=instances.start,code=QUOTA_EXCEEDED", "lost-reply,method=delete"];
  const { emulator, send } = await open({ seedFiles: [SEED], faults });
  for (const action of ["stop", "stop", "start", "start"]) await send("POST", `${VM}/${action}`);
  await send("POST", `${ZONE}/instances`, vmBody());
  await send("DELETE", VM).catch(() => {});
  const request = { method: "PUT", headers: { authorization: "Bearer x" }, body: '{"machineType": "e2-small"}' };
  await fetch(`${emulator.url}/container/v1/${POOL}`, request);
  expect(emulator.mutations().map(callLine)).toEqual([
    "200 instances.stop p/us-central1-a/vm [STOP]",
    "200 instances.stop p/us-central1-a/vm",
    "200 instances.start p/us-central1-a/vm (its operation fails: QUOTA_EXCEEDED)",
    "200 instances.start p/us-central1-a/vm [START]",
    "409 instances.insert p/us-central1-a/vm (alreadyExists)",
    "--- instances.delete p/us-central1-a/vm [DELETE]",
    "200 nodePools.update p/europe-west4/shop/web [RECREATE 4 nodes]",
  ]);
});

test("a malformed or oversized request gets Google's form of error, and the emulator keeps serving", async () => {
  const { emulator, refusal, send, read } = await open();
  const deep = `{"scheduling": {"onHostMaintenance": ${"[".repeat(50_000)}${"]".repeat(50_000)}}}`;
  for (const body of ["{", "[]", deep]) expect(await refusal(`${ZONE}/instances`, body)).toMatch(/^400 parseError/);
  expect(await refusal(`${ZONE}/instances`, " ".repeat(9 * 2 ** 20))).toMatch(/^413 /);
  expect((await send("GET", `${ZONE}/instances?filter=${"a".repeat(20_000)}`)).body.error.code).toBe(431);
  const reply = await text(connect(new URL(emulator.url).port, "127.0.0.1").end("hello\r\n\r\n"));
  expect(JSON.parse(reply.split("\r\n\r\n")[1]).error).toMatchObject({ code: 400, errors: [{ reason: "badRequest" }] });
  expect((await read("projects/p")).name).toBe("p");
});

test("the command takes its flags, prints each change, and keeps it through a kill", async () => {
  const { steady } = await commandLine();
  const serve = async (...flags) => {
    const running = steady("emulator", "--seed", SEED, "--state", "state.json", ...flags);
    const [, endpoint] = await running.waitFor(/COMPUTE_CUSTOM_ENDPOINT=(.*)\n/);
    const send = async (method, path, body = undefined) =>
      (
        await fetch(endpoint + path, { method, body: JSON.stringify(body), headers: { authorization: "Bearer x" } })
      ).json();
    return { running, send };
  };
  const first = await serve("--fault", "unavailable", "--latency", "1", "--operation-time", "3600000");
  expect((await first.send("POST", `${VM}/stop`)).error.code).toBe(503);
  await first.send("POST", `${VM}/stop`);
  await first.running.waitFor(/^# \d\d:\d\d:\d\d 200 instances.stop p\/us-central1-a\/vm \[STOP\]\n/m);
  expect((await first.send("GET", VM)).status).toBe("STOPPING");
  first.running.signal("SIGKILL");
  await first.running.done;

  const second = await serve("--ready-attribute", "app/ready", "--boot-time", "1");
  expect((await second.send("GET", VM)).status).toBe("TERMINATED");
  const { metadata } = await second.send("GET", VM);
  const items = [{ key: "enable-guest-attributes", value: "TRUE" }];
  await second.send("POST", `${VM}/setMetadata`, { ...metadata, items });
  await second.send("POST", `${VM}/start`);
  const ready = async () => (await second.send("GET", `${VM}/getGuestAttributes?variableKey=app/ready`)).variableValue;
  await expect.poll(ready, { timeout: 30_000 }).toMatch(/^\d{4}-.*\.\d{3}Z$/);
  await second.running.waitFor(/seed.json was loaded before/);
  const wrong = await steady("emulator", "--latency", "2s").done;
  expect(wrong).toMatchObject({ code: 1, stderr: expect.stringContaining("--latency must be a number") });
});
