import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { PROJECT, ZONE } from "../support/driver.ts";
import { openEngine, summaries, unwire, wire } from "./engine.ts";
import { buildStandIn, installInto, packageIn, scratch } from "./mirror.ts";
import { currentRelease } from "./releases.ts";

const root = scratch();
const mirror = join(root, "mirror");
const VERSIONS = ["7.45.0", "8.2.0", "9.0.0"];
beforeAll(async () => {
  const standIn = await buildStandIn(root);
  await installInto(mirror, ...VERSIONS.map((version) => standIn("google", version, currentRelease())));
});

async function open(version: string) {
  const engine = await openEngine(packageIn(mirror, "google", version), root);
  onTestFinished(async () => void (await engine.close()));
  const mutations = () => engine.emulator.mutations().map(({ name }) => name);
  const gpus = () => engine.emulator.get(`projects/${PROJECT}/zones/${ZONE}/instances/vm`).guestAccelerators ?? [];
  return { ...engine, mutations, gpus, vm: engine.object("google_compute_instance") };
}

const withGpus = (count: number, changes = {}) => ({
  name: "vm",
  zone: ZONE,
  machine_type: "n1-standard-4",
  allow_stopping_for_update: true,
  boot_disk: [{ initialize_params: [{ image: "debian-cloud/debian-12" }] }],
  network_interface: [{ network: "default" }],
  scheduling: [{ on_host_maintenance: "TERMINATE" }],
  guest_accelerator: [{ type: "nvidia-tesla-t4", count }],
  ...changes,
});

test.for(["8.2.0", "9.0.0"])("under %s, a count of 0 removes the GPUs, with a restart", async (version) => {
  const { vm, mutations, gpus } = await open(version);
  await vm.apply(withGpus(1));
  expect(summaries(await vm.apply(withGpus(0)))).toEqual([expect.stringContaining("(disruption: restart)")]);
  expect([mutations(), gpus()]).toEqual([["insert", "stop", "setMachineResources", "start"], []]);
  expect((await vm.plan(withGpus(0))).value).toEqual(vm.state);
});

test("under 7.x, a count of 0 keeps the GPUs, also through another change", async () => {
  const { vm, mutations, gpus } = await open("7.45.0");
  await vm.apply(withGpus(1));
  for (const tags of [["a"], ["b"]]) {
    expect(summaries(await vm.apply(withGpus(0, { tags })))).toEqual([]);
    expect((await vm.plan(withGpus(0, { tags }))).value).toEqual(vm.state);
  }
  expect([mutations(), gpus()]).toMatchObject([["insert", "setTags", "setTags"], [{ acceleratorCount: 1 }]]);
});

test("under 7.x, a count of 0 makes a VM without GPUs, and deleting the block still removes them", async () => {
  const { vm, gpus } = await open("7.45.0");
  const counts = [];
  for (const config of [withGpus(0), withGpus(1), withGpus(1, { guest_accelerator: [] })]) {
    await vm.apply(config);
    counts.push(gpus().length);
  }
  expect(counts).toEqual([0, 1, 0]);
});

test("a VM that an earlier Steady left to the upstream, for an argument that it now models, is taken back", async () => {
  const { vm, mutations } = await open("7.45.0");
  const config = withGpus(0, { scheduling: [{ host_error_timeout_seconds: 120 }] });
  await vm.apply(config);
  const steady_forwarded = { version: 1, arguments: ["scheduling[0].host_error_timeout_seconds"] };
  vm.private = Buffer.from(JSON.stringify({ steady_forwarded }));
  await vm.read();
  expect((await vm.plan(config)).value).toEqual(vm.state);
  expect(summaries(await vm.apply({ ...config, tags: ["a"] }))).toEqual([]);
  expect([mutations(), Object.keys(vm.privately())]).toEqual([["insert", "setTags"], ["steady"]]);
});

test("a VM keeps the identity that the upstream gave it", async () => {
  const { vm, call, forwarded } = await open("8.2.0");
  const identity = { name: "vm", project: PROJECT, zone: ZONE };
  await vm.apply(withGpus(0));
  vm.identity = { data: wire(identity) };
  await vm.read();
  await vm.apply(withGpus(0, { tags: ["a"] }));
  expect(unwire(vm.identity.data)).toEqual(identity);

  const [type, json] = ["google_compute_instance", (value) => ({ json: Buffer.from(JSON.stringify(value)) })];
  const moved = await call("MoveResourceState", {
    sourceProvider: "registry.terraform.io/hashicorp/google-beta",
    sourceType: type,
    sourceVersion: 6,
    stored: json(vm.state),
    sourceIdentity: json(identity),
    targetType: type,
  });
  expect(JSON.parse(Buffer.from(moved.identity.data.json).toString())).toEqual(identity);
  const imported = await call("ImportResourceState", { typeName: type, identity: { data: wire({ name: "vm" }) } });
  expect(unwire(imported.objects[0].identity.data)).toEqual(identity);
  expect(forwarded()).toEqual([]);
});
