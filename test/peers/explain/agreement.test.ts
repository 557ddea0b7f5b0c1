// The verdict on each real plan, against the calls that applying that plan then makes.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Level, worstOf } from "../../../src/core/level.ts";
import type { Call } from "../../../src/emulator/index.ts";
import { explain, type Report } from "../../../src/explain/report.ts";
import { type Applied, showMessages } from "../../support/driver.ts";
import { INCUMBENT, STEADY, succeeded, Workspace } from "../../support/index.ts";
import { SOURCES } from "../../support/providers.ts";
import { CASES, configOf, isAttachment, surround } from "./cases.ts";

const WIDE = { TF_CLI_ARGS_plan: "-parallelism=100", TF_CLI_ARGS_apply: "-parallelism=100" };
const ROLLING = ["machineType", "resourceLabels", "imageType", "nodeVersion"];

/** What a call does to the object as it was, whoever makes it. */
function levelOfCall({ id, name, body = {} }: Call, was): Level {
  if (name === "delete" || (name === "detachDisk" && was.disk)) return "replace";
  if (name === "stop" || name === "suspend") return "restart";
  if (id.startsWith("container.") && ROLLING.some((key) => body[key])) return "restart";
  if (body.update) return JSON.stringify(body.update).includes("desiredImageType") ? "restart" : "live";
  if (body.locations)
    return was.node_locations.some((zone) => !`${body.locations}`.includes(zone)) ? "interrupt" : "live";
  if (name === "setSize") return Number(body.nodeCount) < was.node_count ? "interrupt" : "live";
  if (name === "deleteAccessConfig" || name === "detachDisk") return "interrupt";
  const kept = JSON.stringify(body.aliasIpRanges);
  const drops = kept && was.network_interface[0].alias_ip_range.some((range) => !kept.includes(range.ip_cidr_range));
  return drops ? "interrupt" : "live";
}

const RUNS = [
  { side: "theirs", engine: "terraform", providers: INCUMBENT, judgedAs: "hashicorp/google" },
  { side: "ours", engine: "tofu", providers: STEADY, judgedAs: "steady" },
] as const;

describe.concurrent.each(RUNS)("$judgedAs under $engine", ({ side, engine, providers, judgedAs }) => {
  const cases = Object.entries(CASES).filter(([, { [side]: level }]) => level !== "refused");
  let workspace: Workspace;
  let run: Applied & { was: ReturnType<Workspace["instances"]>; report: Report };

  beforeAll(async () => {
    workspace = await Workspace.create({ engine, providers, env: WIDE });
    surround(workspace.emulator);
    await workspace.converge(configOf(cases, "before"));
    const was = workspace.instances();
    const plan = succeeded(await workspace.write(configOf(cases, "after")).plan());
    const report = explain(await plan.json(), { steadySource: SOURCES.steady });
    run = { was, report, ...(await workspace.applyPlan(plan)) };
  });
  afterAll(() => workspace?.close());

  test.each(cases)("%s", (name, one) => {
    const address = `${one.type}.${name}`;
    const entry = run.report.changes.find((change) => change.address === address);
    const calls = run.requests.filter(
      ({ target, body }) => (body?.update?.desiredNodePoolId ?? target) === (isAttachment(one) ? "host" : name),
    );
    const errors = run.errors.filter((error) => error.address === address);
    if (one[side] === null) return expect({ entry, calls }).toEqual({ entry: undefined, calls: [] });

    expect(entry).toMatchObject({ level: one[side], judged_as: judgedAs });
    if (one.cause) expect(entry.causes).toEqual([one.cause]);
    expect([entry.values.length > 0, entry.reverts_drift]).toEqual([Boolean(one.before && one.after), null]);
    const { comparison } = entry;
    const mark = comparison ? `${comparison.certain ? "" : "perhaps "}${comparison.verdict}` : undefined;
    expect(mark).toBe(side === "theirs" ? one.mark : undefined);
    // The other run shows that this is what Steady really does.
    if (comparison?.certain) expect(comparison.steady_level).toBe(one.ours);

    expect(entry.fails.length > 0).toBe(one.fails !== undefined);
    // The error of a deletion has no address.
    const unplaced = run.errors.filter((error) => !error.address);
    if (one.fails) return expect(showMessages([...errors, ...unplaced])).toMatch(one.fails);
    expect(errors).toEqual([]);
    const [was, now] = [run.was[address]?.attributes, workspace.state(address)];
    expect(worstOf(calls.map((call) => levelOfCall(call, was)))).toBe(entry.level);
    if (entry.action !== "update" || !was.network_interface) return;

    const lost = entry.loses.join("; ");
    const addressesOf = ([nic]) => [
      nic.network_ip,
      ...nic.access_config.map(({ nat_ip }) => nat_ip),
      ...nic.alias_ip_range.map(({ ip_cidr_range }) => ip_cidr_range),
    ];
    for (const ip of addressesOf(was.network_interface).filter(Boolean)) {
      const stays = addressesOf(now.network_interface).includes(ip);
      // Only a look-up could tell that an IP in the incumbent's plan is reserved.
      if (stays && side === "theirs" && lost.includes(`${ip}, unless it is reserved`)) continue;
      expect(lost.split(/[,;]? /).includes(ip), `${ip} in "${lost}"`).toBe(!stays);
    }
    const detached = calls.filter((call) => call.name === "detachDisk");
    expect(entry.loses.filter((loss) => loss.includes("use of disk"))).toHaveLength(detached.length);
  });
});
