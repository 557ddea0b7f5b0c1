// `steady explain` on what the real Pulumi engine prints.
import { expect } from "vitest";
import { exceeds } from "../../../src/core/level.ts";
import { asMarkdown } from "../../../src/explain/format/markdown.ts";
import { asPlainText } from "../../../src/explain/format/text.ts";
import { parsePlan } from "../../../src/explain/input.ts";
import { explain } from "../../../src/explain/report.ts";
import { parseUrn } from "../../../src/pulumi/names.ts";
import { PROJECT, REGION, ZONE } from "../../support/index.ts";
import { SOURCES } from "../../support/providers.ts";
import { programOf } from "../pulumi/program.ts";
import { type Stack, test } from "../pulumi/stack.ts";
import { CASES, configOf, surround } from "./cases.ts";

async function explained(stack: Stack, flags: string[] = [], options = {}) {
  const preview = parsePlan(Buffer.from(JSON.stringify(await stack.previewJson(...flags))), "It");
  const report = explain(preview, { steadySource: SOURCES.steady, ...options });
  const entries = Object.fromEntries(report.changes.map((entry) => [parseUrn(entry.address).name, entry]));
  return { report, entries, printed: JSON.stringify(report) + asPlainText(report, false) + asMarkdown(report) };
}

const cases = Object.entries(CASES).filter(([, { ours }]) => ours !== "refused");
const EXPECTED = Object.fromEntries(
  cases.flatMap(([name, { type, ours }]) => (ours ? [[`${type}.${name}`, ours]] : [])),
);

test.concurrent("each case has the level that the same change has in a plan", async ({ stack }) => {
  surround(stack.emulator);
  await stack.up(configOf(cases, "before"));
  const { report, entries } = await explained(stack.write(configOf(cases, "after")));
  expect(report).toMatchObject({ engine: "pulumi", failed: false, totals: { failing: 0 } });
  expect(Object.fromEntries(Object.entries(entries).map(([name, { level }]) => [name, level]))).toEqual(EXPECTED);
  const edits = report.changes.filter(({ action }) => action === "update" || action === "replace");
  expect(edits.filter(({ values, reverts_drift }) => values.length === 0 || reverts_drift)).toEqual([]);
  expect(entries["google_container_node_pool.pool-machine"]).toMatchObject({
    type: "steady:container:NodePool",
    causes: ["nodeConfig.machineType"],
    values: [{ field: "nodeConfig.machineType", before: '"e2-medium"', after: '"e2-standard-4"' }],
  });
  expect(entries["google_compute_instance.resized"].loses).toEqual([expect.stringContaining("external IP")]);
  expect(entries["google_compute_instance.resized-reserved"].loses).toEqual([]);
});

/** Stands in for the SDK, and makes each input but the name a secret. */
const SECRETIVE = `const sdk = require("steady-gcp/pulumi");
  const map = (object, change) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
  const hide = (args) => map(args, (value, key) => (key === "name" || value == null ? value : pulumi.secret(value)));
  const secretive = (module) => map(module, (Type) => function (name, args, options) { return new Type(name, hide(args), options); });
  const steady = { Provider: sdk.Provider, compute: secretive(sdk.compute), container: secretive(sdk.container) };\n`;

test.concurrent("where every input is secret, no level is too low and no value shows", async ({ stack }) => {
  surround(stack.emulator);
  const program = (when) => SECRETIVE + programOf(configOf(cases, when), new Set());
  await stack.up(program("before"));
  const { report, entries, printed } = await explained(stack.write(program("after")));
  expect(report.errors).toEqual([]);
  const tooLow = Object.entries(EXPECTED).filter(
    ([name, level]) => !entries[name] || exceeds(level, entries[name].level),
  );
  expect(tooLow).toEqual([]);
  const shown = report.changes.flatMap(({ values }) => values.flatMap(({ before, after }) => [before, after]));
  expect(new Set(shown)).toEqual(new Set(["(sensitive)", "null", "(known after apply)"]));
  expect(printed).not.toMatch(/e2-|example\.com|10\.128\.[89]|\[secret\]/);
});

const vm = (name, args = "", options = "") => `new steady.compute.Instance("${name}", {
  name: "${name}",
  machineType: "e2-small",
  allowStoppingForUpdate: true,
  bootDisk: { initializeParams: { image: "debian-cloud/debian-12" } },
  networkInterfaces: [{ network: "default" }],
  ${args}
}, { ${options} });`;
const disk = (name, args, options = "") => `new steady.compute.Disk("${name}", { ${args} }, { ${options} });`;
const mounted = (size) => `const data = ${disk("data", `name: "data", size: ${size}, maxDisruption: "replace"`)}
  new steady.compute.AttachedDisk("mount", { instance: "host", disk: data.selfLink, maxDisruption: "replace" });`;
const IN_ZONE = `projects/${PROJECT}/zones/${ZONE}`;
const KEY = Buffer.alloc(32, 7).toString("base64");

test.concurrent("a preview with each thing that the engine can do", async ({ stack }) => {
  const { emulator } = stack;
  const same = [
    'const provider = new steady.Provider("strict", { maxDisruption: "interrupt" });',
    vm("drifted", "", "provider"),
    vm("again"),
    disk("lost", 'name: "lost"'),
  ];
  emulator.add(`${IN_ZONE}/instances/host`);
  await stack.command("config", "set", "steady:maxDisruption", "restart");
  await stack.up(
    [
      ...same,
      vm("ignoring", "", 'ignoreChanges: ["machineType"]'),
      vm("hushed", 'metadata: { token: "once-in-the-open", plain: "a" }'),
      disk("old", "size: 11"),
      disk("aliased", "size: 12"),
      disk("kept", "size: 13", "retainOnDelete: true"),
      disk("shrunk", "size: 20"),
      disk("keyed", 'name: "keyed"'),
      disk("relabelled", 'labels: { a: "1" }'),
      disk("handed", "size: 14"),
      mounted(20),
      'new pulumi.ComponentResource("my:index:Group", "group");',
    ].join("\n"),
  );
  emulator.edit(`${IN_ZONE}/instances/drifted`, (held) => {
    held.machineType = held.machineType.replace("e2-small", "e2-medium");
  });
  emulator.remove(`${IN_ZONE}/disks/lost`);
  emulator.add(`projects/${PROJECT}/regions/${REGION}/addresses/found`);
  stack.write(
    [
      ...same,
      vm("ignoring", 'machineType: "e2-medium", tags: ["a"]', 'ignoreChanges: ["machineType"]'),
      vm("hushed", 'metadata: { token: pulumi.secret("now-a-secret"), plain: "b" }'),
      disk("new", "size: 11"),
      disk("renamed", "size: 12", 'aliases: [{ name: "aliased" }]'),
      disk("shrunk", 'size: 10, maxDisruption: "replace"'),
      disk("keyed", `name: "keyed", diskEncryptionKey: { rawKeyWo: "${KEY}", rawKeyWoVersion: "1" }`),
      disk("relabelled", 'labels: { a: "2" }, maxDisruption: "replace"', 'replaceOnChanges: ["labels.*"]'),
      disk("handed", "size: 15", "provider"),
      mounted(10),
      'new steady.compute.Address("found", { name: "found" }, { import: "found" });',
    ].join("\n"),
  );
  const flags = ["--refresh", "--show-sames", "--show-replacement-steps", "--replace", "**::again"];

  const refused = await explained(stack, flags);
  expect(refused.report.failed).toBe(true);
  expect(refused.report.errors[0].message).toMatch(/needs a change at level \w+, above maxDisruption/);

  stack.env.STEADY_ALLOW = "*=replace";
  const { report, entries, printed } = await explained(stack, flags, { ownCaps: true });
  const urn = (name) => entries[name].address;
  expect(report).toMatchObject({ failed: false, totals: { exceeding: 2, other_types: { delete: 0 } } });
  expect(report.changes).toHaveLength(16);
  expect(entries).toMatchObject({
    drifted: {
      level: "restart",
      reverts_drift: { only: true, fields: ["machineType"] },
      limit: { level: "interrupt", set_by: "provider" },
      exceeds_max: true,
    },
    again: { action: "replace", limit: null, fails: [expect.stringContaining("deleteBeforeReplace")] },
    lost: { action: "create", reverts_drift: { only: true } },
    ignoring: { level: "live", causes: ["tags"] },
    hushed: {
      values: [
        { field: "metadata.plain", before: '"a"', after: '"b"' },
        { field: "metadata.token", before: "(sensitive)", after: "(sensitive)" },
      ],
    },
    old: { action: "delete", same_object_as: urn("new") },
    new: { action: "create", same_object_as: urn("old") },
    renamed: { action: "move", previous_address: expect.stringMatching(/::aliased$/) },
    kept: { action: "forget", level: "live" },
    shrunk: { create_before_destroy: true, fails: [], limit: { level: "replace", set_by: "resource" } },
    keyed: { create_before_destroy: false, limit: { level: "restart", set_by: "provider" }, exceeds_max: true },
    found: { action: "import" },
    relabelled: { action: "replace", values: [{ field: "labels.a", before: '"1"', after: '"2"' }] },
    handed: { action: "replace", action_reason: "replace_because_provider_changed" },
    data: { action: "replace", causes: ["size"] },
    mount: { action: "replace", causes: ["disk"], deposed: null, limit: { set_by: "resource" } },
  });
  for (const secret of ["once-in-the-open", "now-a-secret", KEY]) expect(printed).not.toContain(secret);
  expect(printed).toContain(`aliases: ["${urn("old")}"]`);

  // Without --show-sames the provider has no step, and its cap is not known.
  const terse = await explained(stack, ["--replace", "**::drifted"], { ownCaps: true });
  expect(terse.entries.drifted).toMatchObject({ limit: { level: "live", set_by: "unknown_cap" }, exceeds_max: true });

  const refresh = JSON.parse(await stack.command("refresh", "--preview-only", "--json"));
  expect(() => explain(refresh, { steadySource: SOURCES.steady })).toThrow("It changes no object");

  const thrown = await explained(stack.write('throw new Error("no such stack output");'));
  expect(thrown.report).toMatchObject({ failed: true, changes: [] });
  expect(thrown.report.errors[0].message).toMatch(/no such stack output$/);
});
