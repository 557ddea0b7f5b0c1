// Where a change comes from: drift, or a forgotten `moved`.
import { describe, expect, test } from "vitest";
import { asPlainText } from "../../src/explain/format/text.ts";
import { deletion, MARKED, nic, planOf, reportOn, update, VM } from "./plans.ts";

describe("drift", () => {
  /** The last apply stored `stored`, someone made it `live`, and the plan asks for `wanted`. */
  function explained(stored, live, wanted, change = {}) {
    const planned = update(wanted, { ...MARKED, before: { ...VM, ...live }, ...change });
    const resource_drift = [update(live, { before: { ...VM, ...stored } })];
    return reportOn({ ...planOf(planned), resource_drift });
  }
  const type = (machine_type) => ({ machine_type });
  const subnet = (subnetwork) => ({ network_interface: nic({ subnetwork }) });
  const LINK = "https://www.googleapis.com/compute/v1/projects/p/regions/r/subnetworks";
  const only = (...fields) => ({ only: true, fields });

  test.each([
    ["changed back", type("a"), type("b"), type("a"), {}, only("machine_type")],
    ["changed to a third value", type("a"), type("b"), type("c"), {}, null],
    ["an edit beside drift that stays", { tags: [] }, { tags: ["x"] }, type("c"), {}, null],
    ["an edit too", type("a"), type("b"), { ...type("a"), tags: ["x"] }, {}, { only: false, fields: ["machine_type"] }],
    ["one key of a map", { labels: { a: "1" } }, { labels: { a: "2" } }, { labels: { a: "1" } }, {}, only("labels.a")],
    [
      "a name for a link",
      subnet(`${LINK}/a`),
      subnet(`${LINK}/b`),
      subnet("a"),
      {},
      only("network_interface[0].subnetwork"),
    ],
    [
      "an IP that the server picks anew",
      {},
      { network_interface: nic({ access_config: [] }) },
      { network_interface: nic() },
      { after_unknown: { network_interface: [{ access_config: [{ nat_ip: true }] }], cpu_platform: true } },
      only("network_interface[0].access_config"),
    ],
    [
      "a cause that is not known yet",
      { tags: [] },
      { tags: ["x"] },
      { tags: [] },
      { after_unknown: { machine_type: true } },
      { only: false, fields: ["tags"] },
    ],
    [
      "a replacement",
      { hostname: "a.b" },
      { hostname: "c.d" },
      { hostname: "a.b", current_status: null },
      { actions: ["delete", "create"], replace_paths: [["hostname"]] },
      only("hostname"),
    ],
  ])("%s", (_, stored, live, wanted, change, expected) => {
    expect(explained(stored, live, wanted, change).changes[0].reverts_drift).toEqual(expected);
  });

  test("is said in words", () => {
    const said = (wanted) => asPlainText(explained(type("a"), type("b"), wanted), false);
    expect(said(type("a"))).toContain("Drift: This only reverts what was changed outside of the config.");
    expect(said({ ...type("a"), tags: ["x"] })).toMatch(/Drift: In part, .*: machine_type\n/);
  });

  test("an object that was deleted is created again", () => {
    const created = update({}, { actions: ["create"], before: null, after: VM });
    const report = reportOn({ ...planOf(created), resource_drift: [deletion()] });
    expect(asPlainText(report, false)).toContain("Drift: It was deleted outside of the config");
  });
});

describe("a forgotten moved block", () => {
  const gone = (address, before, type = "google_compute_instance") => deletion({ address, type }, before);
  const made = (address, after, type = "google_compute_instance", after_unknown = {}) =>
    update({}, { actions: ["create"], before: null, after, after_unknown }, { address, type });
  const pairs = (...changes) =>
    reportOn(planOf(...changes)).changes.flatMap(({ address, same_object_as }) =>
      same_object_as ? [`${address}>${same_object_as}`] : [],
    );
  const member = (role) => ({ project: "p", role, member: "user:a@example.com" });
  const IAM = "google_project_iam_member";

  test.each([
    ["the same name and place", [gone("a", VM), made("b", { ...VM, machine_type: "other" })], ["a>b", "b>a"]],
    ["a place that is not known yet", [gone("a", VM), made("b", VM, undefined, { zone: true })], ["a>b", "b>a"]],
    ["another spelling", [gone("a", VM), made("b", { ...VM, zone: "zones/us-central1-a" })], ["a>b", "b>a"]],
    ["another zone", [gone("a", VM), made("b", { ...VM, zone: "us-central1-b" })], []],
    ["another name", [gone("a", VM), made("b", { ...VM, name: "db" })], []],
    ["a name that is not known yet", [gone("a", VM), made("b", VM, undefined, { name: true })], []],
    ["another type", [gone("a", VM), made("b", VM, "google_compute_disk")], []],
    ["two candidates", [gone("a", VM), made("b", VM), made("c", VM)], []],
    ["a deposed object", [{ ...gone("a", VM), deposed: "1a" }, made("b", VM)], []],
    [
      "another type's arguments",
      [gone("a", { ...member("x"), etag: "e" }, IAM), gone("c", member("y"), IAM), made("b", member("x"), IAM)],
      ["a>b"],
    ],
  ])("%s", (_, changes, expected) => expect(pairs(...changes)).toEqual(expected));

  test("count that became for_each pairs each instance, and the report has the block's lines", () => {
    const named = (name) => ({ ...VM, name });
    const changes = ["x", "y"].flatMap((name, index) => [
      gone(`vm.a[${index}]`, named(name)),
      made(`vm.a["${name}"]`, named(name)),
    ]);
    const text = asPlainText(reportOn(planOf(...changes)), false);
    expect(text).toMatch(/moved block with:\n +from = vm\.a\[1\]\n +to {3}= vm\.a\["y"\]\n/);
  });
});
