// What is announced for hashicorp/google's plan of a cluster, against what its apply then does in the emulator.
// `explain` reads the plan of hashicorp/google alone. Drop-in mode then plans again, and forwards the apply to it.
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Level, worstOf } from "../../../src/core/level.ts";
import type { Call } from "../../../src/emulator/index.ts";
import { explain, type Report } from "../../../src/explain/report.ts";
import { installInto, scratch } from "../../dropin/mirror.ts";
import { type Applied, showMessages } from "../../support/driver.ts";
import { INCUMBENT, PROJECT, program, succeeded, Workspace, ZONE } from "../../support/index.ts";
import { SOURCES } from "../../support/providers.ts";
import { initFrom } from "../dropin/project.ts";
import { CASES } from "./incumbent-cases.ts";

const TYPE = "google_container_cluster";
const WIDE = { TF_CLI_ARGS_plan: "-parallelism=100", TF_CLI_ARGS_apply: "-parallelism=100" };
const cases = Object.entries(CASES).map(([title, one], index) => ({ ...one, title, name: `c${index}` }));

const configOf = (when: "before" | "after") =>
  Object.fromEntries(
    cases.map(({ name, base, [when]: own }) => [
      `${TYPE}.${name}`,
      { name, location: ZONE, initial_node_count: 1, deletion_protection: false, ...base, ...own },
    ]),
  );

function levelOf({ name, nodes, disruption }: Call): Level {
  if (name === "delete") return "replace";
  if (nodes?.recreated || disruption?.nodesLater) return "restart";
  return nodes?.removed || disruption?.controlPlaneDown || disruption?.clientsCutOff ? "interrupt" : "live";
}

const mirror = join(scratch(), "mirror");
let workspace: Workspace;
let run: Applied & { report: Report };

beforeAll(async () => {
  workspace = await Workspace.create({ engine: "terraform", providers: INCUMBENT, env: WIDE });
  const { code, output } = await workspace.write(configOf("before")).run(["apply", "-auto-approve", "-no-color"]);
  expect(code, output.slice(-8000)).toBe(0);
  for (const { meanwhile, name } of cases) {
    meanwhile?.(workspace.emulator, `projects/${PROJECT}/locations/${ZONE}/clusters/${name}`);
  }
  const plan = succeeded(await workspace.write(configOf("after")).plan());
  const json = await plan.json();
  // This setting leaves every object to hashicorp/google.
  workspace.writeFiles({ "forward_override.tf": 'provider "google" { prefer_regional_endpoints = true }' });
  await installInto(mirror, await program("terraform-provider-google"));
  await initFrom(workspace, mirror);
  const guarded = succeeded(await workspace.plan());
  run = {
    report: explain(json, { steadySource: SOURCES.steady }),
    ...(await workspace.applyPlan({ ...guarded, json: async () => json })),
  };
});
afterAll(() => workspace?.close());

test.each(cases)("$title", ({ name, level, says, fails, silent }) => {
  const address = `${TYPE}.${name}`;
  const entry = run.report.changes.find((change) => change.address === address);
  const errors = showMessages(run.errors.filter((error) => error.address === address));
  expect(errors).toMatch(fails ?? /^$/);
  expect({ level: entry?.level, fails: entry?.fails.length > 0 }).toEqual({ level, fails: fails !== undefined });
  const isOwn = ({ address: other, summary }) => (other ? other === address : summary.includes(`"${name}"`));
  const warnings = showMessages(run.plan.warnings.filter(isOwn));
  expect(/\(disruption: (\w+)\)/.exec(warnings)?.[1] ?? "live", warnings).toBe(level);
  expect(warnings.includes("is expected to fail")).toBe(fails !== undefined);
  if (says) for (const told of [entry.notes.join("\n"), warnings]) expect(told).toMatch(says);
  if (fails) return;

  const calls = run.requests.filter(({ path }) => new RegExp(`/clusters/${name}\\b`).test(path));
  expect(calls.length === 0).toBe(silent ?? false);
  expect(worstOf(calls.map(levelOf))).toBe(level);
  const lostZones = entry.loses.filter((loss) => loss.startsWith("the nodes in"));
  expect(lostZones.length > 0).toBe(calls.some(({ body, nodes }) => body?.update?.desiredLocations && nodes.removed));
});
