import { describe, expect, test } from "vitest";
import { asMarkdown } from "../../src/explain/format/markdown.ts";
import { asPlainText } from "../../src/explain/format/text.ts";
import { entryOf, MARKED, nic, planOf, reportOn, STEADY, update, VM } from "./plans.ts";

const edit = (from, to, change = {}, rest = {}) =>
  update(to, { ...MARKED, before: { ...VM, ...from }, ...change }, rest);
const rows = (entry) => entry.values.map(({ field, before, after }) => `${field}: ${before} -> ${after}`);
const printed = (report) => JSON.stringify(report) + asPlainText(report, false) + asMarkdown(report);
const REPLACED = (...replace_paths) => ({ actions: ["delete", "create"], replace_paths });

test.each([
  [{}, { machine_type: "e2-medium" }, {}, 'machine_type: "e2-small" -> "e2-medium"'],
  [{}, {}, { after_unknown: { machine_type: true } }, 'machine_type: "e2-small" -> (known after apply)'],
  [{ labels: { a: "1", b: "2" } }, { labels: { a: "1", b: "3" } }, {}, 'labels.b: "2" -> "3"'],
  [{}, { tags: ["a", "b"] }, {}, 'tags: null -> ["a", "b"]'],
  [{}, { enable_display: true }, {}, "enable_display: null -> true"],
  [
    { network_interface: nic({ access_config: [{ nat_ip: "203.0.113.7", public_ptr_domain_name: "" }] }) },
    { network_interface: nic({ access_config: [] }) },
    {},
    'network_interface[0].access_config: [{nat_ip = "203.0.113.7"}] -> []',
  ],
  [{}, { hostname: "a.b" }, REPLACED(["hostname"]), 'hostname: null -> "a.b"'],
])("a cause's values: %#", (from, to, change, row) => {
  for (const provider of [{}, STEADY]) expect(rows(entryOf(edit(from, to, change, provider)))).toEqual([row]);
});

test("a long value is cut around the place where it differs", () => {
  const script = (word) => ({ metadata: { script: `${"😀".repeat(500)} ${word} ${"😀".repeat(500)}` } });
  const [{ before, after }] = entryOf(edit(script("old"), script("newer"))).values;
  expect([before, after]).toEqual([
    expect.stringMatching(/^…😀+ old 😀+…$/u),
    expect.stringMatching(/^…😀+ newer 😀+…$/u),
  ]);
  expect(after.length).toBeLessThan(125);
});

test("one change shows twenty values, and counts the rest", () => {
  const labels = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`k${index}`, "v"]));
  const report = reportOn(planOf(edit({}, { labels })));
  expect([report.changes[0].values.length, report.changes[0].values_omitted]).toEqual([20, 30]);
  expect(asPlainText(report, false)).toContain("and 30 more");
});

test("a plan too old to mark what is sensitive shows no values", () => {
  expect(entryOf(update({ metadata: { password: "x" } }))).toMatchObject({ causes: ["metadata"], values: [] });
});

test("keys and values stay text", () => {
  const odd = "``a` <b> @team\n# g\x1b[2J\u202e";
  const report = reportOn(planOf(edit({}, { metadata: { [odd]: odd } })));
  const shown = 'metadata.``a` <b> @team\\u000a# g\\u001b[2J\\u202e: null -> "``a` <b> @team\\n# g\\u001b[2J\\u202e"';
  expect(asMarkdown(report)).toContain(`\n    - \`\`\` ${shown} \`\`\`\n`);
  expect(asPlainText(report, false)).toContain(`  ${shown}\n`);
});

test("in a comment, values give way before changes, and what exceeds the maximum stays", () => {
  const many = (count, make) =>
    Array.from({ length: count }, (_, index) => make({ address: `vm.${"n".repeat(500)}${index}` }));
  const wordy = many(90, (rest) => edit({}, { metadata: { a: "x".repeat(200), b: "y".repeat(200) } }, {}, rest));
  const text = asMarkdown(reportOn(planOf(...wordy)));
  expect(text).toMatch(/n89`.*Old and new values do not fit into a comment\.\n$/s);

  const replaced = many(120, (rest) => edit({}, {}, REPLACED(), rest));
  const allow = new Map(replaced.map(({ address }) => [address, "replace"]));
  const gated = asMarkdown(reportOn(planOf(...replaced, edit({}, { machine_type: "e2-medium" })), "live", { allow }));
  expect(gated).toMatch(/\.web` \(update in-place\) \*\*exceeds.*more, at level replace or below/s);
  expect(gated.length).toBeLessThan(65_536);
});

describe.each([{}, STEADY])("no sensitive value is printed: %j", (provider) => {
  const keyed = (key) => [{ source: "data", disk_encryption_key_raw: key }];
  const account = (email) => ({ service_account: [{ email, scopes: ["a"] }] });
  const script = (text) => `#!/bin/sh\nexport TOKEN=hush-1234\n${text}`;

  test.each([
    ["marked before only", { metadata: { a: "hush1" } }, { metadata: { a: "hush2" } }, { metadata: { a: true } }, {}],
    ["marked after only", { metadata: { a: "hush1" } }, { metadata: { a: "hush2" } }, {}, { metadata: { a: true } }],
    ["the keys of a map", {}, { metadata: { hush: "x" } }, {}, { metadata: true }],
    ["within a block that comes", {}, account("hush@a.b"), {}, { service_account: [{ email: true }] }],
    ["below a marked block", account("hush1@a.b"), account("hush2@a.b"), { service_account: true }, {}],
    ["in a list that shifts", { tags: ["a", "hush"] }, { tags: ["hush"] }, { tags: [false, true] }, {}],
    ["declared, and not marked", { attached_disk: keyed("hush") }, { attached_disk: [] }, {}, {}],
    ["copied into another", {}, { metadata: { a: "hush", b: "see hush." } }, {}, { metadata: { a: true } }],
    [
      "a line of an edited script",
      { metadata: { "startup-script": script("old") } },
      { metadata: {}, description: script("new") },
      {},
      { description: true },
    ],
    [
      "where a long value is cut",
      { description: "hush".repeat(50) },
      { metadata: { a: `${"x ".repeat(50)}${"hush".repeat(50)}` } },
      { description: true },
      {},
    ],
  ])("%s", (_, from, to, before_sensitive, after_sensitive) => {
    const report = reportOn(planOf(edit(from, to, { before_sensitive, after_sensitive }, provider)));
    expect(rows(report.changes[0]).join()).toContain("(sensitive)");
    expect(printed(report)).not.toMatch(/hush/);
  });

  test("a write-only one, even if the plan should hold it", () => {
    const key = (raw_key_wo) => ({ disk_encryption_key: raw_key_wo ? [{ raw_key_wo, raw_key_wo_version: "1" }] : [] });
    const rest = { ...provider, type: "google_compute_disk" };
    const entry = entryOf(edit(key(), key("hush"), REPLACED(["disk_encryption_key"]), rest));
    expect(rows(entry)).toEqual(['disk_encryption_key: [] -> [{raw_key_wo = (sensitive), raw_key_wo_version = "1"}]']);
  });

  test.each([
    [
      "a variable",
      {
        variables: { v: { value: { name: "hush-hush" } } },
        configuration: { root_module: { variables: { v: { sensitive: true } } } },
      },
    ],
    [
      "another object",
      {
        prior_state: {
          values: {
            root_module: {
              child_modules: [{ resources: [{ values: { name: "hush-hush" }, sensitive_values: { name: true } }] }],
            },
          },
        },
      },
    ],
  ])("one from %s, whose mark was lost on the way", (_, elsewhere) => {
    const change = edit({}, { metadata: { disk: "zones/z/disks/hush-hush" } }, {}, provider);
    const report = reportOn({ ...planOf(change), ...elsewhere });
    expect(rows(report.changes[0])).toEqual(['metadata.disk: null -> "zones/z/disks/(sensitive)"']);
  });
});

test("the labels that a provider derives from sensitive ones are hidden, with their keys", () => {
  // A report shows an output only if no argument changes.
  const written = { resource_labels: { "hush-key": "hush" } };
  const labels = { ...written, effective_labels: { "hush-key": "hush" } };
  const marks = { before_sensitive: { resource_labels: true }, after_sensitive: { resource_labels: true } };
  const report = reportOn(planOf(edit(written, labels, marks, { type: "google_container_cluster" })));
  expect(rows(report.changes[0])).toContain("effective_labels.(sensitive): null -> (sensitive)");
  expect(printed(report)).not.toMatch(/hush/);
});
