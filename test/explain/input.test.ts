import { expect, test } from "vitest";
import { DEPTH_LIMIT, parsePlan } from "../../src/explain/input.ts";
import { planOf, RESIZE, reportOn, update } from "./plans.ts";

const plan = planOf({ ...RESIZE, address: 'google_compute_instance.web["é😀"]' });
const json = JSON.stringify(plan, null, 1);
const utf16 = (text) => Buffer.from(text, "utf16le");

test.each([
  ["UTF-8", Buffer.from(json)],
  ["a byte-order mark", Buffer.from(`\ufeff${json}`)],
  ["CRLF", Buffer.from(`${json}\n`.replaceAll("\n", "\r\n"))],
  ["PowerShell's UTF-16", utf16(`\ufeff${json}\r\n`)],
  ["UTF-16 with no mark", utf16(json)],
  ["big-endian UTF-16", utf16(`\ufeff${json}`).swap16()],
  ["big-endian UTF-16 with no mark", utf16(json).swap16()],
])("reads %s", (_, bytes) => expect(parsePlan(bytes, "It")).toEqual(plan));

test("takes an empty input for no plan where that is expected, as after an error in the config", () => {
  expect(parsePlan(utf16("\ufeff\r\n"), "It", true)).toEqual({});
  expect(parsePlan(Buffer.from(json), "It", true)).toEqual(plan);
});

function refusal(text) {
  try {
    reportOn(parsePlan(Buffer.from(typeof text === "string" ? text : JSON.stringify(text)), "It"));
  } catch (cause) {
    return `${cause.summary}: ${cause.message}`;
  }
}

test.each([
  ["PK\x03\x04\x14", /binary plan file.*show -json/],
  [" \r\n", /is empty.*show -json/],
  [json.slice(0, -20), /is cut off.*show -json/],
  ['{"@level":"info"}\n{"@level":"info"}\n', /`plan -json`.*show -json/],
  [{ version: 4, serial: 1, lineage: "x", resources: [] }, /is a state file.*show -json/],
  [{ format_version: "1.0", values: {} }, /is a state, as/],
  [{ format_version: "1.0" }, /is a state, as/],
  [{ encrypted_data: "x", serial: 1 }, /encrypted/],
  ["OpenTofu will perform the following actions:", /as text/],
  [`[command]/bin/terraform-bin show\n${json}`, /terraform_wrapper: false/],
  [`Warning: x\n${JSON.stringify(plan)}`, /other text before/],
  [`${JSON.stringify(plan)}\n${JSON.stringify(plan)}`, /more after/],
  ["null", /JSON, but not a plan/],
  [{ name: "package" }, /JSON, but not a plan/],
  [{ ...plan, format_version: "2.0" }, /format 2.0.*Upgrade/],
  ['{"sequence":0}\n{"sequence":1}\n', /stream of Pulumi's events.*preview --json/],
  [{ version: 3, deployment: {} }, /Pulumi stack's state/],
  ["Previewing update (dev):\n", /preview as text/],
  ['Please choose a stack\n{\n  "steps": []}', /other text before/],
  [{ changeSummary: { delete: 1 } }, /counts changes, and has no steps/],
  [{ changeSummary: {}, steps: {} }, /steps is not a list/],
  [{ steps: [{ urn: "urn:pulumi:a::b::c:d:E::f", op: "melt" }] }, /operation that Steady does not know/],
  [{ steps: [{ urn: "urn:pulumi:a::b::c:d:E::f", op: "delete" }] }, /steps\[0\] has no oldState/],
  ["[".repeat(1e6), /nested more than 200 levels/],
  [{ ...plan, resource_changes: {} }, /not a list/],
  [planOf(RESIZE, 7), /resource_changes\[1\] has no address/],
  [planOf(update({}, { actions: ["melt"] })), /action that Steady does not know/],
  [planOf(update({}, { before: null })), /has no before/],
])("names what it was given instead: %#", (input, message) => expect(refusal(input)).toMatch(message));

test("a plan is explained up to the nesting limit, and refused beyond it", () => {
  const nested = (levels, leaf) => (levels === 0 ? leaf : { a: nested(levels - 1, leaf) });
  // The plan, its list, the entry, its change and the object take five levels.
  const deep = (levels) => {
    const change = { before: { metadata: nested(levels - 5, "old") }, before_sensitive: {} };
    return planOf(update({ metadata: nested(levels - 5, `"${"[".repeat(300)}`) }, change));
  };
  const { changes } = reportOn(parsePlan(Buffer.from(JSON.stringify(deep(DEPTH_LIMIT))), "It"));
  expect(changes[0].values).toMatchObject([{ before: '"old"' }]);
  expect(refusal(deep(DEPTH_LIMIT + 1))).toMatch(/^It is nested more than 200 levels deep/);
});

test("does not quote broken input", () => {
  expect(refusal('{"password": hunter2}')).toMatch(/^It is cut off, or is not valid JSON: (?!.*hunter2)/);
});
