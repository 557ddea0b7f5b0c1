import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { UNKNOWN } from "../../src/core/value.ts";
import { workspaceOf } from "../../src/terraform/folder.ts";
import { openLog } from "../../src/terraform/log.ts";
import { METHODS } from "../../src/terraform/wire/layout.ts";
import { configured, json, sampleProvider, unwire, widgetConfig, wire } from "./sample.ts";

const NONE = wire(null);
const byName = (entries) => Object.fromEntries(entries.map((entry) => [entry.name, entry]));
const privateOf = (reply) => JSON.parse(Buffer.from(reply.private).toString());

async function change({ call }, before, value) {
  const request = { prior: before?.state ?? NONE, config: wire(value), private: before?.private };
  const plan = await call("PlanResourceChange", request);
  return { plan, ...(await call("ApplyResourceChange", { ...request, planned: plan.planned, private: plan.private })) };
}

test("the schema follows from the declarations", async () => {
  const schema = await sampleProvider().call("GetSchema");
  const { version, block } = schema.resources.get("sample_widget");
  const attributes = byName(block.attributes.map((entry) => ({ ...entry, type: JSON.parse(Buffer.from(entry.type)) })));
  expect(version).toBe(3);
  expect(attributes).toMatchObject({
    name: { type: "string", required: true, optional: false, computed: false, description: "Its name." },
    size: { type: "number", optional: true, computed: false },
    shiny: { type: "bool", optional: true, computed: true },
    secret: { sensitive: true },
    tags: { type: ["set", "string"] },
    labels: { type: ["map", "string"] },
    status: { type: ["list", ["object", { phase: "string" }]], optional: false, computed: true },
    id: { optional: true, computed: true },
  });
  expect(byName(block.blocks)).toMatchObject({
    disk: { nesting: 2, minItems: 1, maxItems: 1 },
    port: { nesting: 2, minItems: 0 },
    rule: { nesting: 3, maxItems: 4 },
    timeouts: { nesting: 1, minItems: 0, maxItems: 0 },
  });
  expect(schema.providerMeta.block.attributes).toMatchObject([{ name: "module_name" }]);
  expect(schema.capabilities).toEqual({ planDestroy: true, schemaOptional: true, moveState: true });
});

test("validation names each bad argument by its path, and refuses an id", async () => {
  const config = wire(widgetConfig({ id: "x", port: [{ limit: [{ rate: -1 }] }] }));
  const { diagnostics } = await sampleProvider().call("ValidateResourceTypeConfig", { config });
  expect(diagnostics.map(({ path }) => path.steps.flatMap(Object.values))).toEqual([
    ["port", 0, "limit", 0, "rate"],
    ["id"],
  ]);
});

describe("an object", () => {
  test("is created, read, left alone, changed and destroyed", async () => {
    const provider = await configured();
    const created = await change(provider, { private: json({ theirs: 1 }) }, widgetConfig({ size: 1, shiny: true }));
    expect(unwire(created.plan.planned)).toMatchObject({ id: UNKNOWN, status: UNKNOWN, disk: [{ image: "one" }] });
    expect(unwire(created.state)).toMatchObject({ id: "widgets/a", status: [{ phase: "ready" }] });
    expect([created.diagnostics, created.legacyTypeSystem, created.plan.legacyTypeSystem]).toEqual([
      undefined,
      true,
      true,
    ]);

    const read = await provider.call("ReadResource", created);
    expect(privateOf(read)).toMatchObject({ theirs: 1, steady: { declared: ["shiny"] } });

    // Null for "no blocks" is a spelling that we never write, so it shows whether the very bytes came back.
    const prior = wire({ ...unwire(read.state), port: null });
    const idle = await provider.call("PlanResourceChange", {
      ...read,
      prior,
      config: wire(widgetConfig({ size: 1, shiny: true })),
    });
    expect(Buffer.from(idle.planned.msgpack)).toEqual(prior.msgpack);

    const changed = await change(provider, read, widgetConfig({ size: 2, shiny: true }));
    expect([changed.plan.replace, provider.objects.get("widgets/a").size]).toEqual([undefined, 2]);

    const destroyed = await change(provider, changed, null);
    expect([unwire(destroyed.state), provider.objects.size]).toEqual([null, 0]);
    expect(unwire((await provider.call("ReadResource", changed)).state)).toBeNull();
  });

  test("is replaced for a field inside a single block", async () => {
    const provider = await configured();
    const { state } = await change(provider, undefined, widgetConfig());
    const config = wire(widgetConfig({ disk: [{ image: "two" }] }));
    const { replace } = await provider.call("PlanResourceChange", { prior: state, config });
    expect(replace).toEqual([{ steps: [{ attribute: "disk" }, { index: 0 }, { attribute: "image" }] }]);
  });

  test("that exists already comes with an import block, and can be imported and looked up", async () => {
    const provider = await configured();
    provider.objects.set("widgets/a", { id: "widgets/a", name: "a", size: 7 });
    const { diagnostics } = await change(provider, undefined, widgetConfig());
    expect(diagnostics[0].detail).toContain('import {\n    to = sample_widget.<name>\n    id = "widgets/a"\n  }');
    const { objects } = await provider.call("ImportResourceState", { id: "widgets/a" });
    expect([unwire(objects[0].state).size, privateOf(objects[0]).steady.imported]).toEqual([7, true]);
    const found = await provider.call("ReadDataSource", { config: wire({ name: "a" }) });
    expect(unwire(found.state)).toEqual({ id: "widgets/a", name: "a", size: 7 });
  });

  test("that is missing cannot be imported", async () => {
    const reply = await (await configured()).call("ImportResourceState", { id: "widgets/b" });
    expect(reply.objects).toBeUndefined();
    expect(reply.diagnostics).toMatchObject([{ severity: 1, detail: expect.stringContaining('the id "widgets/b"') }]);
  });

  test.each([
    ["damaged private bytes", { planned: NONE, private: Buffer.from("{") }, "is damaged"],
    ["a damaged plan", { planned: { msgpack: Buffer.from([0xc1]) }, private: json({}) }, "Cannot read the plan"],
    ["no plan at all", { private: json({}) }, "Cannot read the plan"],
  ])("and its state are kept by an apply with %s", async (_, request, summary) => {
    const provider = await configured();
    const { state } = await change(provider, undefined, widgetConfig());
    const reply = await provider.call("ApplyResourceChange", { prior: state, ...request });
    expect(reply.diagnostics).toMatchObject([{ severity: 1, summary: expect.stringContaining(summary) }]);
    expect([reply.state, Buffer.from(reply.private), provider.objects.size]).toEqual([state, request.private, 1]);
  });
});

test("Stop reaches every call under way, however many", async () => {
  const warn = vi.spyOn(process, "emitWarning");
  onTestFinished(() => warn.mockRestore());
  const names = Array.from({ length: 30 }, (_, index) => `w${index}`);
  let waiting = 0;
  const provider = await configured({
    wait: (signal) =>
      new Promise((_, reject) => {
        signal.addEventListener("abort", () => reject(signal.reason));
        if (++waiting === names.length) void provider.call("Stop");
      }),
  });
  const replies = await Promise.all(names.map((name) => change(provider, undefined, widgetConfig({ name }))));
  expect(replies.map((reply) => [unwire(reply.state).name, privateOf(reply).steady.operation])).toEqual(
    names.map((name) => [name, "operations/1"]),
  );
  expect(warn).not.toHaveBeenCalled();
});

test("a call that cannot be served gets a diagnostic", async () => {
  const { call, raw } = sampleProvider();
  const summaryOf = async (reply) => (await reply).diagnostics[0].summary;
  expect(await summaryOf(call("ReadResource", { state: wire({}) }))).toBe("The provider is not configured");
  expect(await summaryOf(call("ReadResource", { typeName: "other" }))).toBe('Steady has no resource "other"');
  expect(await summaryOf(raw("ReadResource", Buffer.from([0x0a, 0x7f])))).toBe("Cannot read the CLI's request");
});

test("no bytes make a method reject, or fail without saying why", async () => {
  const { raw } = await configured();
  const typeName = [0x0a, 13, ...Buffer.from("sample_widget")];
  const field = fc.tuple(fc.integer({ min: 2, max: 6 }), fc.uint8Array({ maxLength: 8 }));
  const framed = field.map(([number, bytes]) => [number * 8 + 2, bytes.length + 2, 0x0a, bytes.length, ...bytes]);
  const request = fc.oneof(
    fc.uint8Array(),
    fc.array(framed, { maxLength: 3 }).map((parts) => [typeName, ...parts].flat()),
  );
  const property = fc.asyncProperty(fc.constantFrom(...Object.keys(METHODS)), request, async (name, bytes) => {
    const { diagnostics = [] } = await raw(name, Uint8Array.from(bytes));
    for (const { summary } of diagnostics) expect(summary).not.toContain("Steady failed");
  });
  await fc.assert(property, { seed: 2026, numRuns: 600 });
});

test("the workspace and the CLI's version reach the connection", async () => {
  const folder = mkdtempSync(join(tmpdir(), "steady-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  expect(workspaceOf({ TF_DATA_DIR: folder })).toBe("default");
  writeFileSync(join(folder, "environment"), "staging\n");
  expect(workspaceOf({ TF_DATA_DIR: folder, TF_WORKSPACE: "live" })).toBe("live");
  const { call, connections } = sampleProvider({ env: { TF_DATA_DIR: folder } });
  await call("Configure", { cliVersion: "1.11.5", config: wire({ mood: UNKNOWN }) });
  expect(connections).toMatchObject([
    { config: { mood: UNKNOWN }, workspace: "staging", userAgent: "steady-gcp/1.2.3 Terraform/1.11.5" },
  ]);
});

test("the log is written only when it is asked for", () => {
  const lines = [];
  for (const env of [{}, { TF_LOG: "OFF" }, { TF_LOG: "debug" }, { TF_LOG_PROVIDER: "info" }]) {
    openLog(env, (line) => lines.push(JSON.parse(line)))("debug", JSON.stringify(env));
  }
  expect(lines).toMatchObject([
    { "@level": "debug", "@message": '{"TF_LOG":"debug"}', "@timestamp": expect.stringMatching(/\.\d{6}Z$/) },
    { "@message": '{"TF_LOG_PROVIDER":"info"}' },
  ]);
});
