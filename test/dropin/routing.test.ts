import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { UNKNOWN } from "../../src/core/value.ts";
import { shapeOf } from "../../src/terraform/dropin/shape.ts";
import { PROJECT, ZONE } from "../support/driver.ts";
import { openEngine, summaries, unwire, whole, wire } from "./engine.ts";
import { buildStandIn, installInto, packageIn, scratch } from "./mirror.ts";

const root = scratch();
const mirror = join(root, "mirror");
beforeAll(async () => {
  const standIn = await buildStandIn(root);
  await installInto(mirror, standIn(), standIn("google-beta"));
});

async function open({ name = "google", ...options } = {}) {
  const engine = await openEngine(packageIn(mirror, name), root, options);
  onTestFinished(async () => void (await engine.close()));
  const mutations = () => {
    const names = engine.emulator.mutations().map(({ name }) => name);
    engine.emulator.clearCalls();
    return names;
  };
  return { ...engine, mutations, vm: engine.object("google_compute_instance") };
}

const SERIAL = "9007199254740993";
const NAME = `VM "vm" in ${ZONE}`;
const LEFT = `${NAME} is left to hashicorp/google 7.99.0, because`;
const PATH = `projects/${PROJECT}/zones/${ZONE}/instances/vm`;
const vmConfig = (changes = {}) => ({
  name: "vm",
  zone: ZONE,
  machine_type: "e2-small",
  boot_disk: [{ initialize_params: [{ image: "debian-cloud/debian-12" }] }],
  network_interface: [{ network: "default" }],
  ...changes,
});

test("the schema has Steady's arguments where they are enforced, and Steady's own types need no upstream", async () => {
  const { schema, object, calls } = await open();
  const capped = [...schema.resources].filter(([, { block }]) => "max_disruption" in shapeOf(block));
  expect([...schema.resources.keys()].filter((type) => !capped.some(([name]) => name === type))).toEqual([
    "google_thing",
  ]);
  expect(shapeOf(schema.provider.block)).toMatchObject({ max_disruption: {}, quantum_auth: {} });
  const safeguards = ["rollout", "swap_boot_disk", "snapshot_before_delete"];
  const safeguardsIn = ({ block }) => safeguards.filter((name) => name in shapeOf(block));
  const holders = [...schema.resources].map(([type, one]) => [type, safeguardsIn(one)] as const);
  expect(Object.fromEntries(holders.filter(([, names]) => names.length > 0))).toEqual({
    google_compute_instance: safeguards,
    google_compute_instance_from_template: safeguards,
    google_compute_disk: ["snapshot_before_delete"],
    google_compute_region_disk: ["snapshot_before_delete"],
  });
  expect(safeguardsIn(schema.provider)).toEqual(safeguards);
  const address = object("google_compute_address");
  await address.apply({ name: "ip" });
  expect((await address.read()).identity, "the upstream has none for this type").toBeUndefined();
  expect(address.state.address).toMatch(/^\d/);
  expect(calls()).toEqual([]);
});

describe("an object of Steady's", () => {
  test("keeps the attributes that only the upstream has, each with its own entry", async () => {
    const { vm, emulator, forwarded, mutations } = await open();
    const disk = (name) => ({
      source: emulator.add(`projects/${PROJECT}/zones/${ZONE}/disks/${name}`).selfLink,
      device_name: name,
    });
    const [a, b] = [disk("a"), disk("b")];
    expect((await vm.plan(vmConfig())).value.serial).toBe(UNKNOWN);
    await vm.apply(vmConfig({ attached_disk: [a, b] }));
    expect(forwarded()).toEqual(["ReadResource"]);

    await vm.read();
    await vm.apply(vmConfig({ attached_disk: [b] }));
    expect(mutations()).toEqual(["insert", "detachDisk"]);
    expect(vm.state).toMatchObject({ serial: SERIAL, attached_disk: [{ device_name: "b", bay: "bay of b" }] });
    expect(await vm.upgrade(JSON.stringify({ ...vm.state, serial: 7 }))).toEqual({ ...vm.state, serial: 7 });
    expect(forwarded()).toEqual([]);

    const exact = JSON.stringify({ ...vm.state, max_disruption: "live" }).replace(`"${SERIAL}"`, SERIAL);
    expect(await vm.upgrade(exact)).toEqual({ ...vm.state, max_disruption: "live" });
    expect(await vm.upgrade(JSON.stringify(vm.state), 5)).toEqual(vm.state);
    expect(forwarded()).toEqual(["UpgradeResourceState", "UpgradeResourceState"]);
  });

  test("keeps a live setting that the upstream's schema lacks", async () => {
    const { vm, emulator } = await open();
    const scheduling = (policy) => ({ scheduling: [{ on_host_maintenance: policy }], machine_type: "n2-standard-2" });
    await vm.apply(vmConfig(scheduling("MIGRATE")));
    emulator.edit(PATH, (live) => Object.assign(live.scheduling, { automaticRestart: false }));
    await vm.read();
    expect(summaries(await vm.apply(vmConfig(scheduling("TERMINATE"))))).toEqual([]);
    expect(emulator.get(PATH).scheduling).toMatchObject({ onHostMaintenance: "TERMINATE", automaticRestart: false });
  });

  test("is read by both after an import, until Steady has changed it", async () => {
    const { vm, emulator, forwarded } = await open();
    emulator.add(PATH, { tags: { items: ["old"] } });
    await vm.import(PATH);
    await vm.read();
    expect(vm.state).toMatchObject({ serial: SERIAL, tags: ["old"] });
    expect(forwarded()).toEqual(["ReadResource"]);
  });

  test("hands on an identity that only the upstream can make", async () => {
    const disk = (await open()).object("google_compute_disk");
    expect((await disk.apply({ name: "data" })).identity).toBeUndefined();
    disk.identity = { data: wire({ link: "theirs" }) };
    expect(unwire((await disk.read()).identity.data)).toEqual({ link: "theirs" });
    expect(unwire((await disk.apply({ name: "data", size: 50 })).identity.data)).toEqual({ link: "theirs" });
  });
});

describe("an argument that Steady does not model", () => {
  test("sends every call to the upstream, until it has been reset", async () => {
    const { vm, forwarded, mutations, calls } = await open();
    await vm.apply(vmConfig());
    forwarded();
    const set = vmConfig({
      network_interface: [{ network: vm.state.network_interface[0].network, lane: "fast" }],
      max_disruption: "live",
    });
    await vm.validate(set);
    expect(summaries(await vm.apply(set))).toEqual([`${LEFT} it sets network_interface[0].lane`]);
    await vm.read();
    expect(forwarded()).toEqual([
      "ValidateResourceTypeConfig",
      "ReadResource",
      "PlanResourceChange",
      "ReadResource",
      "ApplyResourceChange",
      "ReadResource",
    ]);
    expect(vm.state.max_disruption).toBe("live");
    expect(vm.privately()).toMatchObject({
      schema_version: "6",
      steady: { selectors: [{ text: "debian-cloud/debian-12" }] },
    });
    expect(calls().filter((call) => call.private?.includes("steady"))).toEqual([]);

    const unset = vmConfig({ network_interface: [{ network: vm.state.network_interface[0].network }] });
    expect(summaries(await vm.apply(unset))).toEqual([`${LEFT} this change resets network_interface[0].lane`]);
    expect(Object.keys(vm.privately())).toEqual(["schema_version", "steady"]);
    await vm.read();
    await vm.apply(vmConfig({ tags: ["a"] }));
    forwarded();
    await vm.read();
    await vm.apply(null);
    expect(forwarded()).toEqual([]);
    expect(mutations()).toEqual(["insert", "setTags", "delete"]);
  });

  test("counts if it is false or unknown, and not if it is empty", async () => {
    const { vm, forwarded } = await open();
    expect(summaries(await vm.plan(vmConfig({ lineage: "" })))).toEqual([]);
    await vm.validate(vmConfig({ lineage: UNKNOWN }));
    expect(forwarded()).toEqual([]);
    // As a beta argument can, it may take the place of one that Steady requires.
    expect(summaries(await vm.validate(vmConfig({ machine_type: null })))).toEqual(["Missing machine_type"]);
    expect(summaries(await vm.validate(vmConfig({ machine_type: null, lineage: UNKNOWN })))).toEqual([]);
    expect(summaries(await vm.plan(vmConfig({ turbo: false, lineage: UNKNOWN })))).toEqual([
      `${LEFT} it sets turbo, lineage`,
    ]);
  });

  test("has the object destroyed by the upstream, by the stored mark or by the stored value", async () => {
    const { vm, forwarded } = await open();
    const sample = readFileSync(new URL("samples/private-v1.json", import.meta.url));
    for (const [turbo, bytes] of [
      [false, sample],
      [true, undefined],
    ]) {
      await vm.apply(vmConfig({ turbo }));
      vm.private = bytes;
      forwarded();
      await vm.apply(null);
      expect([vm.state, forwarded()]).toEqual([null, ["PlanResourceChange", "ApplyResourceChange"]]);
    }
    await vm.apply(vmConfig({ turbo: true }));
    vm.private = Buffer.from('{"steady_forwarded":{"version":2}}');
    expect((await vm.read()).diagnostics[0].detail).toContain("format version 2");
  });
});

test("forwarded restarts and replacements are announced and capped", async () => {
  const { vm, object, forwarded } = await open({ settings: { max_disruption: "restart" } });
  await vm.apply(vmConfig({ lineage: "a" }));
  const replaced = await vm.plan(vmConfig({ lineage: "b" }));
  expect(summaries(replaced)[1]).toBe(`${NAME} needs a change at level replace, above max_disruption = "restart"`);
  expect(replaced.diagnostics[1]).toMatchObject({
    severity: 1,
    detail: expect.stringContaining("Caused by: lineage\n"),
  });

  const copy = object("google_compute_instance_from_machine_image");
  await copy.apply(vmConfig());
  const resized = await copy.plan(vmConfig({ machine_type: "e2-medium" }));
  expect(resized.diagnostics).toMatchObject([
    { severity: 2, detail: expect.stringContaining("allow_stopping_for_update") },
  ]);
  const capped = await copy.plan(vmConfig({ machine_type: "e2-medium", max_disruption: "live" }));
  expect(capped.diagnostics).toMatchObject([{ severity: 1, detail: expect.stringContaining("set on this resource") }]);
  expect(summaries(await copy.validate(vmConfig({ max_disruption: "none" })))).toEqual([
    "Invalid value for max_disruption",
  ]);

  forwarded();
  await copy.apply(vmConfig({ max_disruption: "live" }));
  expect([copy.state.max_disruption, forwarded()]).toEqual(["live", ["PlanResourceChange"]]);
  await copy.import("other");
  expect(copy.state).toMatchObject({ id: "other", max_disruption: null });
});

test("under the beta name, a change that rewrites the whole VM is Steady's too", async () => {
  const { vm, mutations } = await open({ name: "google-beta" });
  await vm.apply(vmConfig());
  expect(summaries(await vm.apply(vmConfig({ description: "new" })))).toEqual([]);
  expect(mutations()).toEqual(["insert", "update"]);
});

test("a type in another schema version, and a data source with more outputs, are the upstream's", async () => {
  const { object, call, schema, forwarded } = await open({
    settings: { quantum_custom_endpoint: "x", request_reason: "warn" },
  });
  const attached = await object("google_compute_attached_disk").apply({ disk: "d", instance: "vm" });
  expect(summaries(attached)).toEqual(["Old credentials"]);
  const data = async (typeName, body) => {
    const config = wire(whole(shapeOf(schema.dataSources.get(typeName).block), body));
    return unwire((await call("ReadDataSource", { typeName, config })).state).id;
  };
  expect(await data("google_compute_address", { name: "ip" })).toBe("stand-in/ip");
  expect(await data("google_compute_image", { project: "debian-cloud", family: "debian-12" })).toMatch(/^projects\//);
  expect(forwarded()).toEqual(["PlanResourceChange", "ApplyResourceChange", "ReadDataSource"]);
});

test.for([
  ["quantum_auth", { settings: { quantum_auth: "x" } }],
  ["prefer_regional_endpoints", { settings: { prefer_regional_endpoints: true } }],
  ["GOOGLE_API_USE_CLIENT_CERTIFICATE", { env: { GOOGLE_API_USE_CLIENT_CERTIFICATE: "true" } }],
] as const)("%s, which Steady cannot honour, leaves every object to the upstream", async ([name, options]) => {
  const { configured, object, emulator } = await open(options);
  expect(summaries(configured)).toEqual([`Every object is left to hashicorp/google 7.99.0, because of ${name}`]);
  const address = object("google_compute_address");
  await address.apply({ name: "ip" });
  await address.read();
  expect([address.state.id, emulator.calls]).toEqual(["stand-in/ip", []]);
});

test("if the upstream refuses the provider block, its calls fail and a new VM is not tainted", async () => {
  const { vm, object } = await open({ settings: { request_reason: "refuse" } });
  expect(summaries(await object("google_thing").plan({ name: "a" }))).toEqual(["No credentials"]);
  const { diagnostics } = await vm.apply(vmConfig());
  expect(diagnostics).toMatchObject([
    { severity: 2, detail: expect.stringContaining("says this of the provider block") },
  ]);
  expect(vm.state).toMatchObject({ id: PATH, serial: null });
});

test("an upstream that dies is a diagnostic, and the object stays in the state", async () => {
  const { object } = await open();
  const thing = object("google_thing");
  await thing.apply({ name: "a" });
  const { diagnostics } = await thing.apply({ name: "crash" });
  expect(diagnostics).toMatchObject([
    { severity: 1, detail: expect.stringMatching(/killed by SIGKILL.*part of this change/) },
  ]);
  expect(thing.state).toEqual({ id: "stand-in/a", name: "a" });
  expect(summaries(await thing.plan({ name: "b" }))).toEqual(["hashicorp/google 7.99.0 did not answer"]);
  expect(summaries(await object("google_compute_address").apply({ name: "ip" }))).toEqual([]);
});

test("a moved block keeps an object of the same type, with its private bytes, and leaves other moves to the upstream", async () => {
  const { vm, call, forwarded } = await open({ name: "google-beta" });
  await vm.apply(vmConfig());
  forwarded();
  const state = { ...vm.state, serial: 7 };
  const move = (sourceType) =>
    call("MoveResourceState", {
      sourceProvider: "registry.terraform.io/hashicorp/google",
      sourceType,
      sourceVersion: 6,
      stored: { json: Buffer.from(JSON.stringify(state)) },
      targetType: "google_compute_instance",
      private: vm.private,
    });
  const moved = await move("google_compute_instance");
  expect([unwire(moved.state), moved.private, forwarded()]).toEqual([state, vm.private, []]);
  expect(summaries(await move("google_thing"))).toEqual(["No moves"]);
});
