// What must hold while an object, or its neighbour, passes between Steady and the upstream.
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { UNKNOWN } from "../../src/core/value.ts";
import { PROJECT, ZONE } from "../support/driver.ts";
import { openEngine, summaries } from "./engine.ts";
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
  return { ...engine, vm: engine.object("google_compute_instance") };
}

const NAME = `VM "vm" in ${ZONE}`;
const IN_ZONE = `projects/${PROJECT}/zones/${ZONE}`;
const errors = ({ diagnostics = [] }) =>
  summaries({ diagnostics: diagnostics.filter(({ severity }) => severity === 1) });
const vmConfig = (changes = {}) => ({
  name: "vm",
  zone: ZONE,
  machine_type: "e2-small",
  boot_disk: [{ auto_delete: true, initialize_params: [{ image: "debian-cloud/debian-12" }] }],
  network_interface: [{ network: "default" }],
  ...changes,
});

test.for([
  ["resource", {}, { max_disruption: UNKNOWN }],
  ["provider", { max_disruption: UNKNOWN }, {}],
] as const)(
  "an unknown cap on the %s refuses a forwarded replacement, and not an update",
  async ([, settings, own]) => {
    const { vm } = await open({ settings });
    await vm.apply(vmConfig({ lineage: "a" }));
    expect(errors(await vm.plan(vmConfig({ lineage: "b", ...own })))).toEqual([
      `${NAME} cannot be replaced under a cap that is not known yet`,
    ]);
    expect(errors(await vm.plan(vmConfig({ lineage: "a", machine_type: "e2-medium", ...own })))).toEqual([]);
  },
);

describe("a create half of Steady's is checked before the old VM goes", () => {
  const boot_disk = [{ initialize_params: [{ image: "debian-cloud/no-such-image" }] }];
  const MISSING = [expect.stringContaining("no-such-image")];

  test("if Steady planned the change", async () => {
    const { vm } = await open();
    await vm.apply(vmConfig());
    expect(errors(await vm.planCreateHalf(vmConfig({ boot_disk })))).toEqual(MISSING);
  });

  test("if the upstream planned it, to reset an argument", async () => {
    const { vm } = await open();
    await vm.apply(vmConfig());
    await vm.apply(vmConfig({ turbo: true }));
    expect(errors(await vm.planCreateHalf(vmConfig({ boot_disk })))).toEqual(MISSING);
    expect(errors(await vm.planCreateHalf(vmConfig()))).toEqual([]);
  });
});

test("an unmodelled argument that is set to its live value replaces nothing, although the state lacks it", async () => {
  const { vm } = await open({ env: { STAND_IN_LINEAGE: "a" } });
  await vm.apply(vmConfig());
  // As after a move to the release that brought the argument.
  vm.state.lineage = null;
  await vm.read();
  expect((await vm.plan(vmConfig({ lineage: "a" }))).replace ?? []).toEqual([]);
  expect((await vm.plan(vmConfig({ lineage: "b" }))).replace).not.toEqual([]);
  await vm.apply(vmConfig({ lineage: "a" }));
  expect(vm.state).toMatchObject({ lineage: "a", id: `${IN_ZONE}/instances/vm` });
});

test.for(["Steady", "the upstream"])("a disk that %s has replaced is attached again in the same apply", async (who) => {
  const { vm, object, emulator } = await open();
  const disk = object("google_compute_disk");
  await disk.apply({ name: "data" });
  const config = vmConfig({ attached_disk: [{ source: disk.state.self_link, device_name: "data" }] });
  await vm.apply(config);

  // The apply has a process of its own, which has made no call about the VM.
  const later = await open({ emulator });
  const [sameVm, sameDisk] = [later.vm, later.object("google_compute_disk")];
  Object.assign(sameVm, { state: vm.state, private: vm.private });
  Object.assign(sameDisk, { state: disk.state, private: disk.private });
  if (who === "the upstream") {
    sameDisk.private = Buffer.from('{"steady_forwarded":{"version":1,"arguments":[]}}');
    await sameDisk.apply(null);
    // The stand-in has no cloud, so this is what the real one leaves.
    emulator.edit(`${IN_ZONE}/instances/vm`, (live) => void live.disks.pop());
    emulator.edit(`${IN_ZONE}/disks/data`, (live) => void delete live.users);
  } else {
    await sameDisk.apply(null);
    await sameDisk.apply({ name: "data" });
  }
  await sameVm.validate(config);
  expect((await sameVm.plan(config)).value, "the CLI applies no empty plan").not.toEqual(vm.state);
  await sameVm.validate(config);
  expect(errors(await sameVm.apply(config))).toEqual([]);
  expect(emulator.get(`${IN_ZONE}/instances/vm`).disks).toMatchObject([{ boot: true }, { deviceName: "data" }]);
});
