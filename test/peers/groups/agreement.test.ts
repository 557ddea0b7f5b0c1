// What is announced for a group, against what its VMs then suffer. In one run hashicorp/google has every object, and
// `explain` judges its plan. In drop-in mode Steady has the templates and groups, and guards the per-instance configs.
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { explain, type Report } from "../../../src/explain/report.ts";
import { installInto, scratch } from "../../dropin/mirror.ts";
import { type Applied, showMessages } from "../../support/driver.ts";
import { INCUMBENT, program, succeeded, Workspace } from "../../support/index.ts";
import { SOURCES } from "../../support/providers.ts";
import { initFrom } from "../dropin/project.ts";
import { GROUP, seedForCases, sufferingOf, TEMPLATE, withDevices } from "./parts.ts";
import { PATHS } from "./paths.ts";
import { PROPERTIES, ROWS } from "./properties.ts";

const WIDE = { TF_CLI_ARGS_plan: "-parallelism=100", TF_CLI_ARGS_apply: "-parallelism=100" };
const ALL = [...PROPERTIES, ...PATHS].map(([title, one], index) => ({ ...one, title, name: `c${index}` }));
/** The emulator looks at every group after each call, so many small roots are faster than one large one. */
const ROOTS = 4;
/** served.test.ts has the cases in which Steady plans otherwise. */
const casesOf = (mode: string, root: number) =>
  ALL.filter(({ served }, index) => index % ROOTS === root && !(served && mode === "drop-in mode"));
const RUNS = ["drop-in mode", "hashicorp/google"].flatMap((mode) =>
  Array.from({ length: ROOTS }, (_, root) => ({ mode, root, cases: casesOf(mode, root) })),
);
const mirror = join(scratch(), "mirror");
beforeAll(async () => void (await installInto(mirror, await program("terraform-provider-google"))));

describe.concurrent.each(RUNS)("under $mode, root $root", ({ mode, root, cases }) => {
  const isDropIn = mode === "drop-in mode";
  const configOf = (when: "before" | "after") => Object.assign({}, ...cases.map((one) => one[when](one.name)));
  let workspace: Workspace;
  let run: Applied & { was: Map<string, unknown[]>; report: Report };

  beforeAll(async () => {
    workspace = await Workspace.create({ engine: "terraform", providers: INCUMBENT, env: WIDE });
    const { emulator } = workspace;
    // In half of the roots Steady takes over what hashicorp/google made.
    const adopts = root % 2 === 1;
    if (isDropIn && !adopts) await initFrom(workspace, mirror);
    seedForCases(emulator);
    const { code, output } = await workspace.write(configOf("before")).run(["apply", "-auto-approve", "-no-color"]);
    expect(code, output.slice(-8000)).toBe(0);
    if (isDropIn && adopts) await initFrom(workspace, mirror);
    for (const { meanwhile, name } of cases) await emulator.idle().then(() => meanwhile?.(emulator, name));
    await emulator.idle();
    const was = new Map(cases.map(({ name }) => [name, withDevices(emulator, name)]));
    const plan = succeeded(await workspace.write(configOf("after")).plan());
    const json = await plan.json();
    emulator.clearCalls();
    run = {
      was,
      report: explain(json, { steadySource: SOURCES.steady }),
      ...(await workspace.applyPlan({ ...plan, json: async () => json })),
    };
    await emulator.idle();
  });
  afterAll(() => workspace?.close());

  test.each(cases)(
    "$title",
    ({ name, at = GROUP, level, bound = level, guardBound = bound, says, fails, shrinks, mayBeSpared }) => {
      const address = `${at}.${name}`;
      const entry = run.report.changes.find((change) => change.address === address);
      const suffered = sufferingOf(workspace.emulator, name, run.was.get(name), shrinks);
      const errors = showMessages(run.errors.filter((error) => error.address?.endsWith(`.${name}`)));
      expect({ announced: entry?.level, suffered: suffered.level }, `${entry?.notes}\n${errors}`).toEqual({
        announced: bound,
        suffered: mayBeSpared && suffered.count === 0 ? "live" : level,
      });
      expect(errors).toMatch(fails ?? /^$/);
      expect(entry.fails.length > 0).toBe(fails !== undefined);
      const told = entry.notes.join("\n");
      if (says) expect(told).toMatch(says);
      const [, count] = /^(\d+) VMs? (?:of the \d+ \w+ )?will be (?:replaced|restarted|deleted)/m.exec(told) ?? [];
      if (count && !mayBeSpared) expect(suffered.count).toBe(Number(count));
      if (!isDropIn) return;

      // The warning of a delete has no address.
      const isOwn = ({ address: other, summary }) =>
        other
          ? other === address
          : !summary.includes("template") && new RegExp(`(${at}|[Gg]roup) "${name}["-]`).test(summary);
      const warnings = showMessages(run.plan.warnings.filter(isOwn));
      expect(/\(disruption: (\w+)\)/.exec(warnings)?.[1] ?? "live", warnings).toBe(guardBound);
      if (says) expect(warnings).toMatch(says);
    },
  );

  test("each template is replaced at level live, and nothing else fails", () => {
    const templates = run.report.changes.filter(({ type }) => type.endsWith("instance_template"));
    expect(templates.length).toBeGreaterThan(cases.length / 2);
    const kinds = new Set(templates.map(({ level, judged_as, fails }) => [level, judged_as, ...fails].join()));
    expect([...kinds]).toEqual([`live,${isDropIn ? "steady" : "hashicorp/google"}`]);
    expect(run.errors.filter(({ address }) => !address)).toEqual([]);
  });

  test.skipIf(isDropIn || root > 0)("every argument of a template has a case", async () => {
    const { stdout } = await workspace.run(["providers", "schema", "-json"]);
    const { block } = JSON.parse(stdout).provider_schemas[SOURCES.incumbent].resource_schemas[TEMPLATE];
    const namesIn = ({ attributes = {}, block_types = {} }) => [
      ...Object.keys(attributes).filter((name) => attributes[name].optional || attributes[name].required),
      ...Object.keys(block_types),
    ];
    const fields = new Set(ROWS.map(([field]) => field));
    const missing = namesIn(block).flatMap((name) => {
      const inner = block.block_types[name]?.block;
      return fields.has(name) ? [] : inner ? namesIn(inner).map((one) => `${name}.${one}`) : [name];
    });
    expect(missing.filter((path) => !fields.has(path))).toEqual([
      "id",
      "name",
      "project",
      "region",
      "timeouts.create",
      "timeouts.delete",
    ]);
  });
});
