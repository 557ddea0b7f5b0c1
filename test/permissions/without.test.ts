// Each situation is applied twice, with and without the permission. The difference must be what the page says.
import { expect } from "vitest";
import { EFFECTS, type Outcome } from "../../scripts/reference/permission-effects.ts";
import { seedCompute, zone } from "../properties/world.ts";
import { showMessages } from "../support/driver.ts";
import { type Direct, test } from "../support/index.ts";
import { permissionFor } from "./needs.ts";
import { SITUATIONS } from "./situations.ts";

async function observe(direct: Direct) {
  const { plan, errors, warnings, requests } = await direct.apply();
  return {
    isRefused: plan.errors.length > 0,
    errors,
    warnings: warnings.map(({ summary }) => summary),
    sent: requests.length,
    made: requests.filter(({ operation }) => operation).map(({ name }) => name),
    disks: direct.emulator.list(`${zone}/disks`).length,
  };
}

type Observed = Awaited<ReturnType<typeof observe>>;

function failureAfter(made: string[]): Outcome {
  if (made.length === 0) return "stops";
  if (made.includes("stop")) return made.includes("start") ? "restarts" : "strands";
  return made.includes("delete") ? "deletes" : "fails";
}

function outcomeOf(allowed: Observed, denied: Observed): Outcome | undefined {
  if (allowed.isRefused && !denied.isRefused) return "unchecked";
  if (allowed.errors.length > 0) return undefined;
  if (denied.errors.length > 0) return failureAfter(denied.made);
  if (denied.disks < allowed.disks) return "losesDisk";
  if (denied.sent > allowed.sent) return "repeats";
  if (`${denied.made}` !== `${allowed.made}`) return undefined;
  return denied.warnings.some((warning) => !allowed.warnings.includes(warning)) ? "warns" : "same";
}

for (const [permission, when, outcome] of EFFECTS) {
  test(`${when}, without ${permission}: ${outcome}`, async ({ openDirect }) => {
    const prepare = async () => {
      const direct = await openDirect({ pace: 0.001 });
      seedCompute(direct.emulator);
      await SITUATIONS[permission][when](direct);
      direct.emulator.clearCalls();
      return direct;
    };
    const control = await prepare();
    const allowed = await observe(control);
    const methods = new Set(
      control.emulator.calls.filter((call) => permissionFor(call) === permission).map(({ id }) => id),
    );

    const direct = await prepare();
    const refusals = [...methods].map((method) =>
      direct.emulator.inject({ method, effect: "permission", times: Infinity }),
    );
    const denied = await observe(direct);
    expect(
      refusals.some(({ hits }) => hits > 0),
      "a request needed the permission",
    ).toBe(true);
    expect(outcomeOf(allowed, denied), showMessages([...allowed.errors, ...denied.errors])).toBe(outcome);
  });
}
