// What only Pulumi has. The scenarios that every engine shares are in scenarios.test.ts.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { expect } from "vitest";
import { poolCall } from "../../scenarios/pool.ts";
import { PROJECT, succeeded, ZONE } from "../../support/driver.ts";
import { built } from "../../support/programs.ts";
import { CHECKOUT, test } from "./stack.ts";

const VMS = `projects/${PROJECT}/zones/${ZONE}/instances`;
const vm = (args = "", options = "") => `new steady.compute.Instance("web", {
  machineType: "e2-small",
  bootDisk: { initializeParams: { image: "debian-cloud/debian-12" } },
  networkInterfaces: [{ network: "default" }],
  ${args}
}, { ${options} });`;

test.concurrent("the example gains an external IP with one call, refreshes and is destroyed", async ({ stack }) => {
  const { emulator } = stack;
  const source = readFileSync(join(CHECKOUT, "examples/pulumi/index.ts"), "utf8");
  await stack.up(transformSync(source, { loader: "ts", format: "cjs" }).code);
  const [{ name, id }] = emulator.list(VMS);
  expect(name).toMatch(/^web-[0-9a-f]{7}$/);

  await stack.command("config", "set", "public", "true");
  const added = await stack.run("up", "--diff");
  expect(added).toMatchObject({ errors: [], warnings: [], calls: [`instances.addAccessConfig ${name}`] });
  expect(added.output).toMatch(/accessConfigs: \[\s+\+\s+\[0\]: \{\}/);
  expect(added.output).not.toContain("__steady");
  const [live] = emulator.list(VMS);
  expect(live).toMatchObject({ id, status: "RUNNING" });
  expect(stack.resource("test-dev").outputs).toEqual({ name, ip: live.networkInterfaces[0].accessConfigs[0].natIP });

  succeeded(await stack.run("refresh", "--expect-no-changes"));
  // Undoing this drift is above the cap, which must fail the preview and not the refresh.
  emulator.edit(`${VMS}/${name}`, (held) => {
    held.machineType = held.machineType.replace("e2-small", "e2-medium");
  });
  expect(await stack.run("refresh")).toMatchObject({ errors: [], warnings: [] });
  expect(stack.resource("web").outputs.machineType).toBe("e2-medium");
  expect((await stack.run("preview")).errors[0].summary).toContain('above maxDisruption = "interrupt"');

  succeeded(await stack.run("destroy"));
  expect([...emulator.list(VMS), ...emulator.list(VMS.replace("instances", "disks"))]).toEqual([]);
  expect(stack.sealed.refused).toEqual([]);
  expect(readdirSync(stack.dir).filter((file) => file.startsWith("."))).toEqual([]);
});

test.concurrent("a generated name is replaced create-first, and a protected VM is not replaced", async ({ stack }) => {
  await stack.up(vm());
  const old = stack.resource("web").outputs.name;
  const { calls } = await stack.up(vm('hostname: "a.example.com", deletionProtection: true'));
  const fresh = stack.resource("web").outputs.name;
  expect(fresh).not.toBe(old);
  expect(calls).toEqual([`instances.insert ${fresh}`, `instances.delete ${old}`]);

  const refused = await stack.write(vm('hostname: "b.example.com", deletionProtection: true')).run("up");
  expect(refused.calls).toEqual([]);
  expect(refused.errors[0]).toMatchObject({ detail: expect.stringContaining("deletionProtection = false") });
});

test.concurrent("replacing a VM's address does not replace the VM", async ({ stack }) => {
  const program = (name, description) => `
    const ip = new steady.compute.Address("ip", { name: "${name}", description: "${description}" });
    ${vm('name: "web", networkInterfaces: [{ network: "default", accessConfigs: [{ natIp: ip.address }] }]')}`;
  await stack.up(program("ip", "old"));
  // Under its own name the old one would have to go first, while the VM still uses it.
  const { errors } = await stack.write(program("ip", "new")).run("preview");
  expect(errors[0].summary).toContain(`cannot be replaced while VM "web" in ${ZONE} stays`);
  expect((await stack.up(program("ip2", "new"))).actions).toEqual({ ip: "replace", web: "update" });
});

test.concurrent("nothing is deleted for a successor that could not be made", async ({ stack }) => {
  const program = (more, image, option) =>
    vm(`name: "web", ${more} bootDisk: { initializeParams: { image: "${image}" } }`, option);
  await stack.up(program("", "debian-cloud/debian-12", ""));
  const gone = "projects/debian-cloud/global/images/gone";
  const options = 'ignoreChanges: ["bootDisk"], replaceOnChanges: ["tags"]';
  for (const edit of ['hostname: "a.example.com",', 'tags: ["a"],']) {
    const { calls, errors } = await stack.write(program(edit, gone, options)).run("up");
    expect([calls, errors[0].summary]).toEqual([[], expect.stringContaining("Cannot find")]);
  }
});

test.concurrent("a new cap fails the preview of a VM that would go with its disk", async ({ stack }) => {
  const program = (type, cap = "") => `
    const disk = new steady.compute.Disk("disk", { name: "d", type: "${type}", image: "debian-cloud/debian-12" });
    ${vm(`name: "web", ${cap} bootDisk: { source: disk.selfLink, autoDelete: false }`)}`;
  await stack.up(program("pd-standard"));
  const { errors } = await stack.write(program("pd-ssd", 'maxDisruption: "restart",')).run("preview");
  expect(errors).toMatchObject([{ address: "web", summary: expect.stringContaining("above maxDisruption") }]);
});

test.concurrent("a secret stays secret in the state, in diffs and in errors", async ({ stack }) => {
  const KEY = Buffer.alloc(32, "k").toString("base64");
  const program = (token, more = "") =>
    vm(`metadata: { token: ${token} }, labels: { team: pulumi.secret("hush-team") }, ${more}
      bootDisk: { initializeParams: { image: "debian-cloud/debian-12" }, diskEncryptionKeyRaw: "${KEY}" }`);
  const runs = [await stack.up(program('"hush-first"'), "--diff")];
  expect(stack.checkpoint()).toContain("hush-first");
  runs[0].output = runs[0].output.replaceAll("hush-first", "");

  // The value is the same, but the state must stop showing it.
  const hidden = await stack.up(program('pulumi.secret("hush-first")'));
  expect(hidden).toMatchObject({ actions: { web: "update" }, calls: [] });
  expect(stack.checkpoint()).not.toContain("hush-");

  runs.push(await stack.up(program('pulumi.secret("hush-second")'), "--diff", "--refresh"));
  expect(stack.emulator.list(VMS)[0].metadata.items).toEqual([{ key: "token", value: "hush-second" }]);
  runs.push(await stack.write(program('"x"', 'tags: [pulumi.secret("hush-Not a tag")],')).run("preview"));
  expect(runs.at(-1).output).toContain('tags[0] is "[secret]"');
  for (const text of [stack.checkpoint(), ...runs.map(({ output }) => output)]) {
    expect(text).not.toContain("hush-");
    expect(text).not.toContain(KEY);
  }
});

test.concurrent("VMs that others made are imported by command and by option, with no call", async ({ stack }) => {
  const { emulator } = stack;
  const bootDisk = {
    boot: true,
    autoDelete: true,
    initializeParams: { sourceImage: "projects/debian-cloud/global/images/family/debian-12" },
  };
  for (const name of ["one", "two"]) {
    emulator.add(`${VMS}/${name}`, {
      machineType: "e2-small",
      disks: [bootDisk],
      labels: { team: "red", "goog-pulumi-provisioned": "true" },
      networkInterfaces: [{ network: "global/networks/default", accessConfigs: [{}] }],
    });
  }
  await stack.launch(join(built().dist, "pulumi/plugin/pulumi-resource-steady"), ["install"]).done;
  await stack.command(
    "import",
    "steady:compute:Instance",
    "one",
    `${ZONE}/one`,
    "--yes",
    "--skip-preview",
    "--generate-code=false",
  );
  const { inputs } = stack.resource("one");
  expect(inputs).toMatchObject({ name: "one", machineType: "e2-small", networkInterfaces: [{ accessConfigs: [{}] }] });

  const written = `networkInterfaces: [{ network: "default", accessConfigs: [{}] }], labels: { team: "red" },
    allowStoppingForUpdate: true, deletionPolicy: "PREVENT"`;
  const program = (option) =>
    `new steady.compute.Instance("one", ${JSON.stringify(inputs)}, { protect: true });\n${vm(written, option)}`;
  expect(await stack.up(program(`import: "${VMS}/two"`))).toMatchObject({
    actions: { web: "import" },
    // The inputs that `pulumi import` gave have no labels.
    warnings: [{ summary: 'Keeping labels["team"] of "one"' }],
  });
  expect((await stack.up(program(""), "--refresh")).actions).toEqual({});
  expect((await stack.run("destroy", "--exclude-protected")).errors[0].summary).toContain("may not be deleted");
  expect(emulator.mutations()).toEqual([]);
});

test.concurrent("a failed update stores what was reached, and the next one does the rest", async ({ stack }) => {
  const program = (more) => vm(`name: "web", metadata: { owner: "a" }, ${more}`, 'ignoreChanges: ["metadata.owner"]');
  await stack.up(program(""));
  stack.emulator.edit(`${VMS}/web`, ({ metadata }) => Object.assign(metadata.items[0], { value: "b" }));
  stack.emulator.inject({ method: "setLabels", effect: "permission" });
  const failed = await stack.write(program('tags: ["http"], labels: { team: "red" }')).run("up", "--refresh");
  expect(failed.errors[0].summary).toContain('Could not update VM "web"');
  expect(stack.resource("web")).toMatchObject({ initErrors: [expect.anything()], outputs: { tags: ["http"] } });

  expect((await stack.up()).calls).toEqual(["instances.setLabels web"]);
  expect(stack.resource("web").initErrors).toBeUndefined();
  expect(stack.resource("web").outputs.metadata).toEqual({ owner: "b" });
});

test.concurrent("Ctrl-C during a restart leaves the VM running", async ({ stack }) => {
  const program = (type) => vm(`name: "web", allowStoppingForUpdate: true, machineType: "${type}"`);
  await stack.up(program("e2-small"));
  const fault = stack.emulator.inject({ method: "setMachineType", effect: "holdBefore" });
  const running = stack.write(program("e2-medium")).spawn("up");
  await fault.arrived;
  running.signal("SIGINT");
  const { errors } = await running.result;
  expect(errors.map(({ summary }) => summary)).toContainEqual(expect.stringContaining("Cancelled the update"));
  expect(stack.emulator.get(`${VMS}/web`).status).toBe("RUNNING");
  expect(stack.resource("web").outputs.currentStatus).toBe("RUNNING");
});

test.concurrent("a create that outlasts customTimeouts is picked up under the same generated name", async ({
  stack,
}) => {
  const fault = stack.emulator.inject({ method: "instances.insert", effect: "holdOperation" });
  const first = await stack.write(vm("", 'customTimeouts: { create: "5s" }')).run("up");
  expect(first.errors[0].detail).toContain("The time limit of 5s ran out");
  const { target } = await fault.arrived;
  fault.release();
  expect((await stack.up(vm())).calls).toEqual([]);
  expect(stack.emulator.list(VMS).map(({ name }) => name)).toEqual([target]);
  expect(stack.resource("web").outputs.name).toBe(target);
});

const pool = (nodeConfig = "") =>
  `new steady.container.NodePool("pool", { cluster: "demo", location: "${ZONE}", nodeCount: 12, nodeConfig: { ${nodeConfig} } });`;

test.concurrent("a pool's roll is announced, and its progress is on the status line", async ({ stack }) => {
  await stack.up(pool());
  const fault = stack.emulator.inject({ method: "nodePools.update", effect: "holdOperation" });
  const running = stack.write(pool('machineType: "e2-standard-4"')).spawn("up");
  await running.waitFor(/\d+ of 12 nodes/);
  fault.release();
  const { events, warnings } = succeeded(await running.result);
  expect(warnings).toMatchObject([{ detail: expect.stringContaining("Caused by: nodeConfig.machineType") }]);
  expect(events.map((event) => event.diagnosticEvent)).toContainEqual(
    expect.objectContaining({ ephemeral: true, message: expect.stringMatching(/\d+ of 12 nodes/) }),
  );
});

test.concurrent("a pool that a failed create left behind is stored, and then replaced", async ({ stack }) => {
  stack.emulator.inject({ method: "nodePools.create", effect: { failOperation: "INTERNAL", keep: true } });
  expect((await stack.write(pool()).run("up")).errors[0].summary).toContain("Could not create");
  const broken = stack.resource("pool").outputs.name;
  const { actions, calls, warnings } = await stack.up(undefined, "--refresh");
  expect(actions).toEqual({ pool: "replace" });
  expect(warnings.map(({ summary }) => summary)).toContainEqual(expect.stringContaining("as its creation failed"));
  expect(calls).toEqual([poolCall("create", stack.resource("pool").outputs.name), poolCall("delete", broken)]);
});

test.concurrent("when the engine is killed in a restart, the plugin still starts the VM", async ({ stack }) => {
  const program = (type) => vm(`name: "web", allowStoppingForUpdate: true, machineType: "${type}"`);
  await stack.up(program("e2-small"));
  const held = stack.emulator.inject({ method: "setMachineType", effect: "holdBefore" });
  const started = stack.emulator.inject({ method: "instances.start", effect: "holdAfter" });
  const running = stack.write(program("e2-medium")).spawn("up");
  await held.arrived;
  running.signal("SIGKILL");
  await started.arrived;
  started.release();
  await stack.emulator.idle();
  expect(stack.emulator.get(`${VMS}/web`).status).toBe("RUNNING");
});
