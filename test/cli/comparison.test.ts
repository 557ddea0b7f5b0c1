// From two plans to the reports. test/peers/compare has the real engines make the plans.
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { comparisonOf } from "../../src/cli/compare/findings.ts";
import { isVacuous, needsAttention } from "../../src/cli/compare/report.ts";
import { scrubbed } from "../../src/cli/compare/scrubbed.ts";
import { asText } from "../../src/cli/compare/text.ts";

const SOURCE = "registry.terraform.io/hashicorp/google";
const DISK = "google_compute_disk";
const STORED = { name: "d", project: "p", zone: "us-central1-a", size: 20, type: "pd-ssd", labels: { team: "a" } };
const ACTIONS = { none: ["no-op"], replace: ["delete", "create"] };

function change(action: string, edits = {}, { name = "d", type = DISK, ...rest } = {}) {
  const [before, after] = [action === "create" ? null : STORED, action === "delete" ? null : { ...STORED, ...edits }];
  const replace_paths = action === "replace" ? Object.keys(edits).map((field) => [field]) : undefined;
  return {
    address: `${type}.${name}`,
    mode: "managed",
    type,
    name,
    provider_name: SOURCE,
    change: { actions: ACTIONS[action] ?? [action], before, after, replace_paths, ...rest },
  };
}

const planned = (resource_changes: object[], messages = [], rest = {}) => ({
  json: JSON.parse(JSON.stringify({ terraform_version: "1.11.5", resource_changes, ...rest })),
  messages,
  seconds: 1,
});
const said = (severity: string, summary: string, detail = "", address = `${DISK}.d`) => ({
  severity,
  summary,
  detail,
  address,
});
const compare = (incumbent, steady, denied: string[] = []) =>
  comparisonOf({ incumbent, steady, denied, providers: [{ source: SOURCE, version: "7.33.0" }], copyRoot: "/copy" });
const kindsOf = ({ findings }) => findings.map(({ kind, fields }) => [kind, ...fields.map(({ path }) => path.join())]);

test.each([
  [change("none"), change("none"), []],
  [change("create"), change("create"), []],
  [change("update", { size: 30 }), change("update", { size: 30 }), []],
  [change("update", { size: 30 }), change("update", { size: 30, description: "" }), []],
  [change("replace", { type: "zones/us-central1-a/diskTypes/pd-ssd" }), change("none"), [["phantom", "type"]]],
  [change("replace", { size: 30 }), change("update", { size: 30 }), [["avoided", "size"]]],
  [change("none"), change("update", { size: 30 }), [["extra", "size"]]],
  [change("none"), change("create"), [["extra"]]],
  [change("update", { size: 30 }), change("replace", { size: 30 }), [["extra", "size"]]],
  [change("create"), change("none"), [["missing"]]],
  [
    change("update", { size: 30, labels: {} }),
    change("update", { size: 30, description: "x" }),
    [
      ["extra", "description"],
      ["left_alone", "labels,team"],
    ],
  ],
])("pair %# is told apart", (theirs, ours, expected) => {
  const comparison = compare(planned([theirs]), planned([ours]));
  expect(kindsOf(comparison)).toEqual(expected);
  expect(needsAttention(comparison)).toBe(expected.some(([kind]) => kind === "extra" || kind === "missing"));
});

const LINK = "https://www.googleapis.com/compute/v1/projects/p/zones/us-central1-a/disks";
const VM = { name: "web", project: "p", zone: "us-central1-a" };
const disks = (...sources: string[]) => sources.map((source) => ({ source, disk_encryption_key_raw: "" }));

function dropping(from: object, to: object, rest = {}) {
  const side = (action: string, after: object) =>
    planned([
      change(
        action,
        {},
        { type: "google_compute_instance", before: { ...VM, ...from }, after: { ...VM, ...after }, ...rest },
      ),
    ]);
  return compare(side("update", to), side("none", from));
}

test("each field that Steady drops is a phantom only if its two values mean the same", () => {
  const comparison = dropping(
    { tags: ["a", "b"], metadata: { "ssh-keys": "ann" }, attached_disk: disks(`${LINK}/x`), hostname: "a.b" },
    { tags: ["b", "a"], metadata: {}, attached_disk: [], hostname: "c.d" },
    { before_sensitive: { attached_disk: [{ disk_encryption_key_raw: true }] } },
  );
  expect(kindsOf(comparison)).toEqual([
    ["phantom", "tags"],
    ["left_alone", "metadata,ssh-keys", "attached_disk"],
    ["left_alone", "hostname"],
  ]);
  expect(comparison.findings.map(({ certain }) => certain)).toEqual([true, true, false]);
  expect(asText(comparison)).toMatch(/leaves alone \(1\).*attached_disk: \(1 block\) -> \[\].*may be real.*hostname/s);
});

test.each([
  [disks("y", "x"), "phantom"],
  [disks("y", "z"), "left_alone"],
])("attached disks are told by what they are, not by their place: %#", (attached_disk, kind) => {
  const { findings } = dropping({ attached_disk: disks(`${LINK}/x`, `${LINK}/y`) }, { attached_disk });
  expect(findings.filter((finding) => finding.kind === kind && finding.certain)).not.toEqual([]);
  expect(findings.every((finding) => finding.kind === "phantom")).toBe(kind === "phantom");
});

test("a replacement that was asked for is reported with its object, whatever address its warning has", () => {
  const both = [change("replace"), change("replace", {}, { name: "e", before: { ...STORED, name: "e" } })];
  for (const address of ["", `${DISK}.e`]) {
    const warning = said(
      "warning",
      'Disk "d" in us-central1-a is replaced by this change (disruption: replace)',
      "",
      address,
    );
    expect(compare(planned(both), planned(both, [warning]))).toMatchObject({
      findings: [{ kind: "announced", address: `${DISK}.d`, steady: { action: "replace" } }],
      warnings: [],
    });
  }
});

test("and also if the engine has dropped that warning", () => {
  const both = planned([{ ...change("replace"), action_reason: "replace_by_request" }]);
  expect(asText(compare(both, both))).toContain(`${DISK}.d\n    hashicorp/google: replace. Steady: replace.`);
});

test("two plans without an object are no agreement", () => {
  expect([[], [change("none")]].map((all) => isVacuous(compare(planned(all), planned(all))))).toEqual([true, false]);
});

test("the keys of a sensitive map are hidden where the provider has copied them", () => {
  const labels = { "key-9f2c": "v" };
  const rest = { type: "google_compute_instance_from_template", after_sensitive: { labels: true } };
  const ours = change("update", { labels, effective_labels: labels }, rest);
  const comparison = compare(
    planned([change("none", {}, rest)]),
    planned([ours], [said("warning", "effective_labels.key-9f2c")]),
  );
  expect(JSON.stringify(comparison)).not.toContain("key-9f2c");
  expect(asText(comparison)).toContain("effective_labels.(sensitive)");
});

test("an output that only Steady changes, or changes otherwise, is extra", () => {
  const output = (after: string) => ({ actions: [after === "a" ? "no-op" : "update"], before: "a", after });
  const outputs = (...values: string[]) => planned([], [], { output_changes: { ...values.map(output) } });
  const { findings } = compare(outputs("a", "b", "b"), outputs("b", "c", "b"));
  expect(findings.map(({ kind, address }) => `${kind} ${address}`)).toEqual(["extra output.0", "extra output.1"]);
});

test("a warning about another object's replacement does not make an update harsher", () => {
  const update = [change("update", { size: 30 })];
  const stray = said("warning", 'VM "web" is replaced by this change (disruption: replace)');
  const comparison = compare(planned(update), planned(update, [stray]));
  expect(comparison.findings).toEqual([]);
  expect(asText(comparison)).toContain('Disruptions that Steady announces (1)\n  VM "web" is replaced');
});

test("a plan that failed is never reported as agreement, and its gaps are no differences", () => {
  const both = [change("update", { size: 30 }), change("none", {}, { name: "e" })];
  const failure = [said("error", "Instance cannot be destroyed")];
  for (const [theirs, ours, heading] of [
    [planned(both.slice(1), failure), planned(both), "only hashicorp/google's plan has"],
    [planned(both), planned(both.slice(1), failure), "only Steady's plan has"],
  ] as const) {
    const comparison = compare(theirs, ours);
    expect(comparison).toMatchObject({ findings: [], not_compared: 1 });
    expect(needsAttention(comparison)).toBe(true);
    expect(asText(comparison)).toMatch(RegExp(`${heading}.*A plan failed`, "s"));
  }
});

test("sensitive values and control characters are not printed", () => {
  const marks = { after_sensitive: { labels: true } };
  const ours = change("update", { labels: { "key-9f2c": "val-71ab" }, description: "pw s3cr3t\x1b[2J" }, marks);
  const variables = {
    variables: { password: { value: "s3cr3t" } },
    configuration: { root_module: { variables: { password: { sensitive: true } } } },
  };
  const messages = [said("warning", "Check val-71ab", "It has s3cr3t.\x1b[2J")];
  const comparison = compare(planned([change("none")], [], variables), planned([ours], messages));
  expect(asText(comparison)).toContain("labels: (sensitive) -> (sensitive)");
  for (const text of [asText(comparison), JSON.stringify(comparison)]) {
    for (const secret of ["key-9f2c", "val-71ab", "s3cr3t", "\x1b"]) expect(text).not.toContain(secret);
  }
});

/** Has `word` in each place where a user, or a server, chooses the text. */
function estateOf(word: string) {
  const labels = { labels: { team: "a", [word]: word } };
  const other = { name: word, type: `google_${word}` };
  const address = `${DISK}.${word}`;
  const output_changes = { [word]: { actions: ["update"], before: { [word]: 1 }, after: { [word]: word } } };
  return compare(
    planned([change("replace", { type: word }), change("none", {}, { name: word }), change("none", {}, other)], [], {
      terraform_version: `1.11.5-${word}`,
    }),
    planned(
      [change("none"), change("update", { ...labels, [word]: word }, { name: word }), change("update", labels, other)],
      [said("warning", `Check "${word}"`, `Set snapshot_name or deletion_policy to ${word}. (HTTP 403)`, address)],
      { output_changes },
    ),
    ["compute.disks.list", `compute.${word}.get`],
  );
}

test("the scrubbed report is the same whatever the names and values are", () => {
  const expected = scrubbed(estateOf("zz"));
  const word = fc.string({ minLength: 1, unit: "grapheme" }).map((text) => `zz${text.replace(/[./]/g, "")}`);
  fc.assert(fc.property(word, (text) => void expect(scrubbed(estateOf(text))).toEqual(expected)));
  expect(JSON.stringify(expected)).not.toContain("zz");
});

test("both reports keep all that version 1 has", () => {
  const sample = (name: string) => JSON.parse(readFileSync(new URL(`samples/${name}`, import.meta.url), "utf8"));
  const comparison = { ...estateOf("payroll"), steady_version: "0.1.0" };
  expect(comparison).toMatchObject(sample("compare-1.json"));
  expect(scrubbed(comparison)).toMatchObject(sample("compare-scrubbed-1.json"));
});
