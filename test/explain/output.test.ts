import { expect, test } from "vitest";
import { asMarkdown } from "../../src/explain/format/markdown.ts";
import { asPlainText } from "../../src/explain/format/text.ts";
import { deletion, MARKED, planOf, RESIZE, reportOn, STEADY, update, VM } from "./plans.ts";
import sample from "./samples/report-v1.json";
import reviewed from "./samples/report-v1-reviewed.json";

const bucket = (name) => ({ address: `google_storage_bucket.${name}`, type: "google_storage_bucket" });
const PLAN = planOf(
  update({ tags: ["a"] }, {}, { address: "google_compute_instance.db", ...STEADY }),
  RESIZE,
  update({ x: 1 }, {}, bucket("logs")),
  deletion({ ...bucket("old"), action_reason: "delete_because_no_resource_config" }),
);
const report = reportOn(PLAN, "restart");

test("JSON keeps what version 1 has", () => expect(report).toMatchObject(sample));

test("JSON keeps what version 1 has for a review", () => {
  const disk = (name) => ({ address: `google_compute_disk.${name}`, type: "google_compute_disk" });
  const data = { name: "data", project: "p", zone: "us-central1-a" };
  const plan = planOf(
    update({ machine_type: "e2-medium", max_disruption: "live" }, MARKED, STEADY),
    deletion(disk("old"), data),
    update({}, { actions: ["create"], before: null, after: data }, disk("new")),
  );
  const resource_drift = [update({ machine_type: "e2-small" }, { before: { ...VM, machine_type: "e2-medium" } })];
  const allow = new Map(["old", "gone"].map((name) => [disk(name).address, "replace"]));
  const errors = [{ address: "google_compute_address.ip", message: "Invalid value for name" }];
  const whole = reportOn({ ...plan, resource_drift }, "restart", { ownCaps: true, allow, errors });
  expect(whole).toMatchObject(reviewed);
});

test("text", () => {
  expect(
    asPlainText(report, false),
  ).toBe(`replace    google_storage_bucket.old (delete, no longer in the config) exceeds the maximum

restart    google_compute_instance.web (update in-place)
           Caused by: machine_type
           Lost: the external IP 203.0.113.7, unless it is reserved
           Note: The VM is stopped and started.

live       google_compute_instance.db (update in-place)
           Changes: tags

Total: 1 replace, 1 restart, 1 live.
Other types, whose updates are not judged: 1 to delete, 1 to update.
1 change exceeds the maximum disruption, restart.
`);
  expect(asPlainText(report, true)).toContain("\x1b[1;31mreplace\x1b[0m");
  expect(asPlainText(reportOn(planOf()), false)).toBe("No changes to any object.\n");
});

test("Markdown", () => {
  expect(asMarkdown(reportOn(planOf(RESIZE)))).toBe(`### Disruption: restart

Total: 1 restart.

- **restart** \`google_compute_instance.web\` (update in-place)
  - Caused by: \`machine_type\`
  - Lost: the external IP 203.0.113.7, unless it is reserved
  - Note: The VM is stopped and started.
`);
});

test.each([
  [{ verdict: "phantom", steady_level: null, certain: true }, "Phantom: Only the spelling differs"],
  [{ verdict: "avoidable", steady_level: "live", certain: true }, "Avoidable: Steady would do it at level live."],
  [{ verdict: "phantom", steady_level: null, certain: false }, "Undecided: Only a look-up"],
])("a mark: %j", (comparison, text) => {
  expect(asPlainText({ ...report, changes: [{ ...report.changes[1], comparison }] }, false)).toContain(text);
});

test("users' text is never markup or a control sequence", () => {
  const odd = "``a` <b> @team #1 *c* _d_ [e](f) www.example.com &amp; \\\n# g\x1b[2J\u202e";
  const before = { ...VM, boot_disk: [{ source: odd, auto_delete: true }] };
  const oddReport = reportOn(planOf(deletion({ address: odd, previous_address: odd }, before)));
  const lines = asMarkdown(oddReport).trim().split("\n").slice(4);
  expect(lines).toHaveLength(2);
  const outsideCode = lines.join().replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, "");
  expect(outsideCode.replace("**replace**", "")).not.toMatch(/[`<@#*_[&\\]|www/);
  expect(asPlainText(oddReport, false)).toContain("\\u000a# g\\u001b[2J\\u202e (delete");
});

test("Markdown fits into a comment, and says what it left out", () => {
  const text = asMarkdown({ ...report, changes: Array(600).fill(report.changes[1]) });
  const [, left] = /(\d+) more, at level restart or below/.exec(text);
  expect(text.length).toBeLessThan(65_536);
  expect(text.split("**restart**").length - 1 + Number(left)).toBe(600);
});

test.each([{}, STEADY])("sensitive values and keys are not printed: %j", (provider) => {
  const marks = { boot_disk: true, metadata: true, network_interface: [{ access_config: [{ nat_ip: true }] }] };
  const replacement = { actions: ["delete", "create"], replace_paths: [["metadata", "secret-key"]] };
  for (const side of ["before_sensitive", "after_sensitive"]) {
    const change = update({ metadata: { "secret-key": "x" } }, { ...replacement, [side]: marks }, provider);
    const secret = reportOn(planOf(change));
    expect(JSON.stringify(secret)).not.toMatch(/web-boot|203\.0|secret-key/);
    expect(secret.changes[0].loses).toContain("the boot disk (sensitive) and all data on it");
  }
});
