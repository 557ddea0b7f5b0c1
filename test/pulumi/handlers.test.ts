import { cpSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isSecret, reveal, secret } from "../../src/pulumi/secrets.ts";
import { UNKNOWN_PROPERTY } from "../../src/pulumi/values.ts";
import { PROJECT, REGION, ZONE } from "../support/driver.ts";
import { NO_SEED, openEngine, urnOf, VM, VMS, vm } from "./engine.ts";

const sample = (name) => new URL(`samples/${name}`, import.meta.url);
const POOL = urnOf("container:NodePool", "pool");
const restart = { machineType: "e2-medium", allowStoppingForUpdate: true };

test("wrong inputs are named as the program names them", async () => {
  const provider = await (await openEngine()).launch();
  const news = vm({ selfLink: "x", canIpForward: "yes", networkInterfaces: [{ accessConfig: [{}], queueCount: -1 }] });
  const { failures } = await provider.check(VM, {}, news, NO_SEED);
  expect(Object.fromEntries(failures.map(({ property, reason }) => [property, reason]))).toEqual({
    selfLink: expect.stringContaining("is an output"),
    "networkInterfaces[0].accessConfig": expect.stringContaining("Did you mean accessConfigs?"),
    "networkInterfaces[0].queueCount": expect.stringContaining("networkInterfaces[0].queueCount is -1"),
    canIpForward: expect.stringContaining("Expected true or false"),
  });
  await expect(provider.check(urnOf("compute:Network"), {}, {}, NO_SEED)).rejects.toThrow("steady:compute:Instance");
});

test("settings may come as text, and the provider's secrets stay secret", async () => {
  const settings = { version: "0.1.0", addPulumiAttributionLabel: "false", defaultLabels: secret('{"cost":"hush"}') };
  const { create, launch } = await openEngine(settings);
  expect((await create(vm())).outputs.effectiveLabels).toEqual({ cost: secret("hush") });
  const { inputs, failures } = await (await launch()).checkConfig("", { accessToken: "t", maxDisruption: "none" });
  expect(inputs.accessToken).toEqual(secret("t"));
  expect(failures.map(({ property }) => property)).toEqual(["maxDisruption"]);
});

test("a generated name is valid, is kept, and gives way to a prefix", async () => {
  const provider = await (await openEngine()).launch();
  const named = async (urn, news, olds = {}) => {
    const { inputs, failures } = await provider.check(urn, olds, news, NO_SEED);
    expect(failures).toEqual([]);
    return inputs;
  };
  const first = await named(urnOf("compute:Disk", "1st Disk_"), {});
  expect(first.name).toMatch(/^r-1st-disk-[0-9a-f]{7}$/);
  expect(await named(urnOf("compute:Disk", "renamed"), {}, first)).toEqual(first);
  expect((await named(urnOf("container:NodePool", "p".repeat(80)), { cluster: "c" })).name).toHaveLength(40);
  const conflicts = {
    metadata: { "startup-script": "a" },
    metadataStartupScript: "b",
    guestAccelerators: [{ type: "", count: 1 }],
  };
  expect((await provider.check(VM, {}, vm({ name: undefined, ...conflicts }), NO_SEED)).inputs.name).toMatch(/^web-/);
  expect(await named(POOL, { cluster: "c", namePrefix: "p-" })).toEqual({ cluster: "c", namePrefix: "p-" });
  expect(await named(urnOf("compute:AttachedDisk"), { disk: "d", instance: "i" })).toEqual({
    disk: "d",
    instance: "i",
  });
});

test("a preview calls nothing, and shows what the server picks as unknown", async () => {
  const { create, emulator } = await openEngine();
  const { outputs } = await create(vm({ description: UNKNOWN_PROPERTY }), { preview: true });
  expect(outputs).toMatchObject({ zone: ZONE, description: UNKNOWN_PROPERTY, selfLink: UNKNOWN_PROPERTY });
  expect(emulator.mutations()).toEqual([]);
});

test("a diff names each changed key, and a fixed name is replaced delete-first", async () => {
  const { create, change, said } = await openEngine();
  const held = await create(vm({ metadata: { a: "1", "b-b": "2" } }));
  expect(held.outputs.pulumiLabels).toEqual({ "goog-pulumi-provisioned": "true" });
  const edit = await change(held, vm({ metadata: { a: "3", c: "4" } }));
  expect(edit.changes.map(({ kind, path }) => `${kind} ${path}`).sort()).toEqual([
    "add metadata.c",
    'delete metadata["b-b"]',
    "update metadata.a",
  ]);
  const replacement = await change(held, vm({ hostname: "a.example.com" }));
  expect(replacement).toMatchObject({ deleteFirst: true });
  expect(said("warning")).toEqual([
    expect.stringContaining("is replaced by this change (disruption: replace)\nCaused by: hostname"),
  ]);
  await expect(replacement.update()).rejects.toThrow("must be replaced");
  // The create is planned before anything is deleted.
  const bootDisk = { source: "other", initializeParams: { size: 20 } };
  await expect(change(held, vm({ bootDisk }))).rejects.toThrow("bootDisk.source and bootDisk.initializeParams");
});

test("an update is no harsher than its diff", async () => {
  const { create, change, emulator, said } = await openEngine();
  const held = await create(vm({ desiredStatus: "TERMINATED" }));
  const edit = await change(held, vm(restart));
  expect(said("warning")).toEqual([]);
  emulator.edit(`${VMS}/web`, (live) => Object.assign(live, { status: "RUNNING" }));
  emulator.clearCalls();
  await expect(edit.update()).rejects.toMatchObject({ partial: { outputs: { currentStatus: "RUNNING" } } });
  expect(emulator.mutations()).toEqual([]);
});

test("a VM that a killed run left stopped is started, without a refresh", async () => {
  const { create, change, emulator, said } = await openEngine();
  const held = await create(vm());
  emulator.inject({ method: "instances.start", effect: "permission", times: Number.POSITIVE_INFINITY });
  // What this run returns is lost, as if it had been killed.
  await expect((await change(held, vm(restart))).update()).rejects.toThrow("Could not update");
  emulator.clearFaults();
  expect((await (await change(held, vm(restart))).update()).calls.at(-1)).toBe("instances.start web");
  expect(said("warning").at(-1)).toContain("is started by this change");
});

test("ignoreChanges keeps drift, and declares nothing", async () => {
  const { create, change, refresh, emulator, said } = await openEngine();
  const created = await create(vm());
  emulator.edit(`${VMS}/web`, (live) => Object.assign(live.metadata, { items: [{ key: "ssh-keys", value: "k" }] }));
  const news = vm({ metadata: { "ssh-keys": "old" }, tags: ["a"] });
  const edit = await change(await refresh(created), news, { ignoreChanges: ['metadata["ssh-keys"]', "metdata"] });
  const held = await edit.update();
  expect(held.calls).toEqual(["instances.setTags web"]);
  expect(said("warning")).toEqual([expect.stringContaining('no effect on "metdata"')]);
  expect((await change(held, vm({ tags: ["a"] }))).changed).toBe(false);

  const nics = vm({ tags: ["a"], networkInterfaces: [{ network: "default", accessConfigs: [{}] }] });
  expect((await change(held, nics, { ignoreChanges: ["networkInterfaces[*].accessConfigs"] })).changed).toBe(false);
});

test("a cancelled create is stored with an error, and the next run finishes it", async () => {
  const { create, change, launch, emulator } = await openEngine();
  const fault = emulator.inject({ method: "instances.insert", effect: "holdOperation" });
  const provider = launch();
  const creating = create(vm(), { provider }).catch((refusal) => refusal);
  await fault.arrived;
  (await provider).cancel();
  const { partial, message } = await creating;
  expect(message).toContain("is not ready");
  fault.release();
  const next = await change(partial, vm());
  expect(next).toMatchObject({ changed: true, changes: [] });
  expect(await next.update()).toMatchObject({ calls: [], outputs: { currentStatus: "RUNNING" } });
});

test("a create never takes over what an earlier one handed to the engine", async () => {
  const { create, home } = await openEngine();
  await create(vm());
  // As `pulumi up --replace` does, with no word of the old object.
  await create(vm(), { preview: true });
  await expect(create(vm())).rejects.toThrow(`pulumi import steady:compute:Instance web ${VMS}/web`);
  const first = await create(vm({ name: undefined }));
  expect((await create(vm({ name: undefined }))).id).not.toBe(first.id);
  expect(readdirSync(join(home, "steady"), { recursive: true })).toEqual(["names"]);
});

test("a pending name of version 1 is taken up", async () => {
  const { launch, home } = await openEngine();
  mkdirSync(join(home, "steady"));
  cpSync(sample("names-v1"), join(home, "steady/names"), { recursive: true });
  const { inputs } = await (await launch()).check(VM, {}, vm({ name: undefined }), NO_SEED);
  expect(inputs.name).toBe("web-0a1b2c3");
});

test("a state of version 1 is read, and a later or damaged one is refused", async () => {
  const { change, emulator } = await openEngine();
  emulator.add(`${VMS}/web`);
  const held = JSON.parse(readFileSync(sample("state-v1.json"), "utf8"));
  // Only memory says that the key was declared.
  const { changes } = await change(held, vm());
  expect(changes.map(({ path }) => path)).toEqual(['metadata["ssh-keys"]']);
  const holding = (__steady) => change({ ...held, outputs: { ...held.outputs, __steady } }, vm());
  await expect(holding('{"version":2}')).rejects.toThrow("Upgrade Steady");
  await expect(holding("{")).rejects.toThrow("is damaged");
});

test("secrets cover their copies and Steady's memory, also after a refresh", async () => {
  const { create, refresh } = await openEngine();
  const bootDisk = { initializeParams: { image: secret("debian-cloud/debian-12") } };
  const { outputs } = await refresh(await create(vm({ bootDisk, labels: { a: secret("b") }, tags: [secret("c")] })));
  const marked = [outputs.bootDisk.initializeParams.image, outputs.effectiveLabels.a, outputs.tags, outputs.__steady];
  expect(marked.map(isSecret)).toEqual([true, true, true, true]);
  expect([outputs.name, reveal(outputs.tags)]).toEqual(["web", ["c"]]);
});

test("the inputs of every import are valid, and change nothing", async () => {
  const { create, change, refresh, emulator } = await openEngine();
  emulator.add(`projects/${PROJECT}/locations/${REGION}/clusters/main`);
  const made = [
    [VM, vm({ networkInterfaces: [{ network: "default", accessConfigs: [{}] }], tags: ["a"] })],
    [urnOf("compute:Disk"), { name: "data", image: "debian-cloud/debian-12" }],
    [urnOf("compute:AttachedDisk"), { disk: "data", instance: "web" }],
    [urnOf("compute:Address"), { addressType: "INTERNAL", subnetwork: "default" }],
    [
      POOL,
      { cluster: "main", nodeCount: 1, nodeConfig: { taints: [{ key: "a", value: "b", effect: "NO_SCHEDULE" }] } },
    ],
  ];
  for (const [urn, news] of made) {
    const { id } = await create(news, { urn });
    const held = await refresh({ id, outputs: {}, inputs: {} }, urn);
    expect(await change(held, held.inputs, { urn }), urn).toMatchObject({ changed: false, changes: [] });
  }
  expect((await refresh({ id: "absent", outputs: {}, inputs: {} })).id).toBe("");
});
