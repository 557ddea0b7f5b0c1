// One cluster for each kind of config, moved between hashicorp/google and Steady.
import { expect } from "vitest";
import { JOURNEYS } from "../../cluster-settings/journeys.ts";
import { seedNetworks, TYPE } from "../../cluster-settings/parts.ts";
import { INCUMBENT, STEADY, succeeded, test } from "../../support/index.ts";
import { run, WIDE } from "../incumbent/estate.ts";
import { plannedChanges } from "../incumbent/plans.ts";

const ESTATE = Object.fromEntries(
  Object.entries(JOURNEYS).map(([title, [first]], index) => [
    `${TYPE}.${title.replace(/\W+/g, "-")}`,
    { ...first, name: `c${index}` },
  ]),
);

test.concurrent.for([
  // hashicorp/google drops the blank entry, and so leaves the partners' allowlists in force.
  [
    "hashicorp/google",
    INCUMBENT,
    STEADY,
    [`${TYPE}.Autopilot-that-admits-no-privileged-workload: update autopilot_privileged_admission`],
  ],
  ["Steady", STEADY, INCUMBENT, []],
] as const)("the clusters that %s made plan empty under the other", async ([_, maker, other, changes], { open }) => {
  const workspace = await open({ providers: maker, incumbent: true, env: WIDE });
  seedNetworks(workspace.emulator);
  succeeded(await workspace.write(ESTATE).apply());
  await run(workspace.writeFiles({ ".terraform.lock.hcl": null }).use(other), "init");
  expect(await plannedChanges(workspace)).toEqual(changes);
});
