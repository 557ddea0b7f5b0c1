import { describe, expect, test } from "vitest";
import { asMarkdown } from "../../src/explain/format/markdown.ts";
import { asPlainText } from "../../src/explain/format/text.ts";
import { errorsInLog } from "../../src/explain/log.ts";
import { SOURCES } from "../support/providers.ts";
import { deletion, planOf, RESIZE, reportOn, STEADY, update, VM } from "./plans.ts";

describe("--own-caps", () => {
  const capped = (max_disruption) => ({ ...VM, max_disruption });
  const resize = (cap, was = cap) =>
    update({ machine_type: "b", max_disruption: cap }, { before: capped(was) }, STEADY);
  const removal = (cap) => deletion(STEADY, capped(cap));
  const replacement = (...replace_paths) =>
    update({ max_disruption: "live" }, { actions: ["delete", "create"], replace_paths }, STEADY);
  const LOCAL = Symbol("a local value");

  function gated(change, settings, max, ownCaps = true) {
    const expressions = Object.fromEntries(
      Object.entries(settings).map(([name, value]) => [
        name,
        value === LOCAL ? { references: ["local.a"] } : { constant_value: value },
      ]),
    );
    const configuration = { provider_config: { google: { full_name: SOURCES.steady, expressions } } };
    const [{ limit, exceeds_max }] = reportOn({ ...planOf(change), configuration }, max, { ownCaps }).changes;
    return `${exceeds_max ? "over" : "within"} ${limit?.level} ${limit?.set_by}`;
  }

  test.each([
    [resize("live"), {}, "replace", "over live resource"],
    [resize("restart"), { max_disruption: "live" }, "live", "within restart resource"],
    [resize("restart", "live"), {}, undefined, "within restart resource"],
    [resize(null, "restart"), {}, "live", "over live max_disruption"],
    [resize(null), { max_disruption: "interrupt" }, "replace", "over interrupt provider"],
    [resize(null), {}, undefined, "within undefined undefined"],
    [resize("live"), { allow: { "w*": "restart" } }, undefined, "within restart provider_allow"],
    [resize("live"), { allow: { db: "restart" } }, undefined, "over live resource"],
    [resize(null), { max_disruption: LOCAL }, undefined, "over live unknown_cap"],
    [resize(null), { max_disruption: LOCAL }, "restart", "over live unknown_cap"],
    [resize("of-a-later-release"), {}, "replace", "over live resource"],
    [replacement(["hostname"]), {}, undefined, "over live resource"],
    [replacement(), {}, undefined, "within undefined undefined"],
    [removal("live"), {}, undefined, "within undefined undefined"],
    [removal("live"), {}, "restart", "over restart max_disruption"],
    [removal("replace"), {}, "restart", "within replace resource"],
    [removal("live"), { cap_deletes: true }, "replace", "over live resource"],
    [removal("live"), { cap_deletes: LOCAL }, undefined, "over live resource"],
    [{ ...removal("replace"), type: "google_storage_bucket" }, {}, "live", "over live max_disruption"],
  ])("%#", (change, settings, max, expected) => expect(gated(change, settings, max)).toBe(expected));

  describe("a replaced disk is held to the cap of its VM", () => {
    const place = "https://www.googleapis.com/compute/v1/projects/p/zones/us-central1-a";
    const vm = { ...VM, self_link: `${place}/instances/web`, max_disruption: "live" };
    const before = { name: "d", project: "p", zone: "us-central1-a", max_disruption: "replace", users: [vm.self_link] };
    const disk = (replace_paths) =>
      update(
        {},
        { before, actions: ["delete", "create"], replace_paths },
        { ...STEADY, address: "disk.d", type: "google_compute_disk" },
      );
    const SHRUNK = disk([["size"]]);

    test.each([
      ["that stays", [SHRUNK], {}, {}, RESIZE.address],
      [
        "not if that cap is raised",
        [SHRUNK, update({ max_disruption: "interrupt" }, { before: vm }, STEADY)],
        {},
        {},
        null,
      ],
      ["not if it is stopped", [SHRUNK], { current_status: "TERMINATED" }, {}, null],
      ["not if it goes too", [SHRUNK, deletion(STEADY, vm)], {}, {}, null],
      ["not under -replace", [disk([])], {}, {}, null],
      ["not with an approval", [SHRUNK], {}, { allow: new Map([["disk.d", "replace"]]) }, null],
    ])("%s", (_, changes, held, options, neighbour) => {
      const resources = [{ address: RESIZE.address, values: { ...vm, ...held } }];
      const plan = { ...planOf(...changes), prior_state: { values: { root_module: { resources } } } };
      const [{ limit, exceeds_max }] = reportOn(plan, undefined, { ownCaps: true, ...options }).changes;
      expect([limit?.neighbour ?? null, exceeds_max]).toEqual([neighbour, neighbour !== null]);
    });
  });

  test("without it, the config lifts nothing", () => {
    expect(gated(resize("restart"), { allow: { web: "replace" } }, "live", false)).toBe("over live max_disruption");
  });
});

describe("--allow", () => {
  const plan = planOf(RESIZE, { ...RESIZE, address: `${RESIZE.address}[0]` }, deletion({ deposed: "1a" }));
  const allowing = (...entries) => reportOn(plan, "live", { allow: new Map(entries) });

  test("lifts the limit at one address, and no further than its level", () => {
    const report = allowing([RESIZE.address, "restart"]);
    expect(report.changes.map(({ exceeds_max }) => exceeds_max)).toEqual([true, false, true]);
    expect(asPlainText(report, false)).toContain("Approved: Up to restart, with --allow.");
  });

  test("never lowers a limit", () => {
    const allow = new Map([[RESIZE.address, "live"]]);
    expect(reportOn(planOf(RESIZE), "restart", { allow }).totals.exceeding).toBe(0);
  });

  test("an address that no change has is reported", () => {
    const report = allowing(["@team", "replace"]);
    expect(report).toMatchObject({ unmatched_allow: ["@team"], totals: { exceeding: 3 } });
    expect(asMarkdown(report)).toContain("- No change has the address in --allow: `@team`");
  });
});

describe("a failed plan", () => {
  const line = (level, diagnostic) => JSON.stringify({ "@level": level, "@message": "Text", diagnostic });
  const LOG = [
    "[command]tofu plan",
    line("warn", { summary: "Mind" }),
    line("error", { summary: "No abc for @team", detail: "hush", range: { filename: "a.tf", start: { line: 4 } } }),
    line("error"),
  ].join("\r\n");

  test("is never reported as harmless", () => {
    const report = reportOn({ ...planOf(), errored: true }, "live");
    const said = "The plan failed. It cannot be applied, and changes are missing from this report.\n";
    expect([report.failed, asPlainText(report, false)]).toEqual([true, said]);
    expect(asMarkdown(report)).toBe(`### Disruption: not known\n\n${said}`);
  });

  test.each(["utf8", "utf16le"])("has the errors of its log in %s, without details or secrets", (encoding) => {
    const errors = errorsInLog(Buffer.from(`\ufeff${LOG}`, encoding), "It");
    const plan = planOf(update({ description: "abc" }, { after_sensitive: { description: true } }));
    const report = reportOn(plan, undefined, { errors });
    expect(report.failed).toBe(true);
    expect(report.errors.map(({ message }) => message)).toEqual(["No (sensitive) for @team (a.tf, line 4)", "Text"]);
    expect(asMarkdown(report)).toContain("- Error: No (sensitive) for `@team` (a.tf, line 4)");
  });

  test("a log for people is refused, since its errors would go unseen", () => {
    expect(() => errorsInLog(Buffer.from("Error: Invalid value"), "It")).toThrow("tofu plan -json");
  });
});
