import { expect } from "vitest";
import { exceeds } from "../../src/core/level.ts";
import { succeeded, test } from "../support/index.ts";
import { JOURNEYS } from "./journeys.ts";
import { CLUSTER, harshnessOf, seedNetworks } from "./parts.ts";

test.for(Object.keys(JOURNEYS))("%s: each config applies in place, and settles", async (name, { direct }) => {
  seedNetworks(direct.emulator);
  for (const [index, body] of JOURNEYS[name].entries()) {
    const { plan, requests } = await direct.converge({ [CLUSTER]: body });
    const step = `config ${index + 1}`;
    if (index > 0) {
      expect(plan.actions[CLUSTER], step).not.toBe("replace");
      expect(exceeds(harshnessOf(requests), plan.details[CLUSTER].cost?.level ?? "live"), step).toBe(false);
    }
    const warnings = await direct.expectEmptyPlan();
    // removal.test.ts holds these to what was removed.
    expect(
      warnings.filter(({ summary }) => !summary.endsWith("stays in force")),
      step,
    ).toEqual([]);

    const stranger = await direct.copy();
    stranger.stored.clear();
    succeeded(await stranger.import(CLUSTER, direct.state(CLUSTER).id));
    expect(succeeded(await stranger.plan()).details[CLUSTER].steps, `${step}, imported`).toEqual([]);
  }
});
