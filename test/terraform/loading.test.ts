// What a start of the provider loads. Each test takes files out of a copy of the package, and sees what still works.
import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { dataSourceLoaders, resourceLoaders } from "../../src/provider/loaders.ts";
import { Child } from "../../src/terraform/dropin/child.ts";
import { onDemand } from "../../src/terraform/plugin/on-demand.ts";
import { METHODS } from "../../src/terraform/wire/layout.ts";
import { decodeMessage, encodeMessage } from "../../src/terraform/wire/protobuf.ts";
import { pathOf } from "../../src/terraform/wire/service.ts";
import { summaries, unwire, wire } from "../dropin/engine.ts";
import { scratch } from "../dropin/mirror.ts";
import { built } from "../support/programs.ts";

const root = scratch();
let copies = 0;

/** Texts that stand only in the code that they are named after. */
const CODE = {
  settings: "function withVariables",
  client: "GoogleCloud=class",
  planner: "function planChange",
  vm: "function observeVm",
  template: "regionInstanceTemplate=",
  group: "regionGroupManager=",
  cluster: "enable_autopilot",
};

function launchWithout(...parts: string[]) {
  const folder = join(root, String(++copies));
  cpSync(join(built().dist, "provider"), folder, { recursive: true });
  const doomed = parts.flatMap((part) => {
    const holders = readdirSync(folder).filter(
      (name) => name.endsWith(".mjs") && readFileSync(join(folder, name), "utf8").includes(part),
    );
    expect(holders, part).not.toEqual([]);
    return holders;
  });
  for (const name of doomed) rmSync(join(folder, name), { force: true });
  const env = { PATH: dirname(process.execPath), TMPDIR: root, TF_DATA_DIR: folder, STEADY_VM_IDENTITY: "true" };
  const child = new Child(join(folder, "terraform-provider-steady"), env, "ignore");
  onTestFinished(() => child.close());
  return async (method, request = {}) =>
    decodeMessage(METHODS[method][1], await child.call(pathOf(method), encodeMessage(METHODS[method][0], request)));
}

const VM = "google_compute_instance";

test("each type is listed under its own name", async () => {
  for (const [type, load] of [...Object.entries(resourceLoaders), ...Object.entries(dataSourceLoaders)]) {
    expect((await load()).type).toBe(type);
  }
});

test("the schema needs none of the provider's code", async () => {
  const { resources, dataSources } = await launchWithout(...Object.values(CODE))("GetSchema");
  expect([...resources.keys()]).toEqual(Object.keys(resourceLoaders));
  expect([...dataSources.keys()]).toEqual(Object.keys(dataSourceLoaders));
});

test("the identities need no type", async () => {
  const { schemas } = await launchWithout(CODE.vm, CODE.cluster, CODE.planner)("GetResourceIdentitySchemas");
  expect(schemas.get(VM).attributes.map(({ name }) => name)).toEqual(["project", "zone", "name"]);
});

test("validation needs neither the planner nor the API client", async () => {
  const call = launchWithout(CODE.planner, CODE.client);
  const reply = await call("ValidateResourceTypeConfig", { typeName: VM, config: wire({ name: "web" }) });
  expect(summaries(reply)).toContain("Missing machine_type");
});

test("a VM needs no other type", async () => {
  const call = launchWithout(CODE.template, CODE.group, CODE.cluster);
  expect(summaries(await call("Configure", { config: wire({}) }))).toEqual([]);
  const stored = { json: Buffer.from('{"name":"web"}') };
  expect(unwire((await call("UpgradeResourceState", { typeName: VM, version: 6, stored })).state).name).toBe("web");
});

test("a type whose code has gone is refused, and keeps its state", async () => {
  const call = launchWithout(CODE.cluster);
  await call("Configure", { config: wire({}) });
  const request = { typeName: "google_container_cluster", prior: wire({ name: "prod" }), planned: wire(null) };
  const reply = await call("ApplyResourceChange", request);
  expect(reply.diagnostics).toMatchObject([
    { summary: "A file of Steady's is missing", detail: expect.stringContaining("run the command again") },
  ]);
  expect(unwire(reply.state)).toEqual({ name: "prod" });
});

test("nothing is deleted while the code of another type, which the rest of the run may need, has gone", async () => {
  const call = launchWithout(CODE.cluster);
  await call("Configure", { config: wire({}) });
  const reply = await call("ApplyResourceChange", { typeName: VM, prior: wire({ name: "web" }), planned: wire(null) });
  expect(summaries(reply)).toEqual(["A file of Steady's is missing"]);
  expect(unwire(reply.state)).toEqual({ name: "web" });
});

test("a cancellation that comes before the plugin has loaded reaches it before any call", async () => {
  const events = [];
  const service = new Map([["/p/Work", async () => void events.push("work")]]);
  const load = async () => ({ service, cancel: () => events.push("cancel") });
  const plugin = onDemand(new Map(), "/p/", load, () => {});
  plugin.cancel();
  await plugin.fallback("/p/Work")(new Uint8Array(), () => {}, new AbortController());
  expect(events).toEqual(["cancel", "work"]);
});
