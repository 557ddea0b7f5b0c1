import { catalogue } from "../../../src/pulumi/catalogue.ts";
import { rewording } from "../../../src/pulumi/wording.ts";
import { scenarios } from "../../scenarios/index.ts";
import { onEmulator, runScenario } from "../../scenarios/run.ts";
import type { Notice, Scenario } from "../../scenarios/scenario.ts";
import { test } from "./stack.ts";

const reword = rewording(...[...catalogue.resources, catalogue.provider].map(({ fields }) => fields));
const reworded = (notices?: Notice[]) =>
  notices?.map((notice) => ({ ...notice, summary: reword(notice.summary ?? ""), detail: notice.detail?.map(reword) }));

/** The same actions, calls and state. Only the names in messages differ. */
const inPulumiNames = (scenario: Scenario): Scenario => ({
  ...scenario,
  steps: (site) =>
    scenario.steps(site).map((step) => ({ ...step, warnings: reworded(step.warnings), errors: reworded(step.errors) })),
});

for (const scenario of scenarios) {
  test.concurrent(scenario.name, ({ stack }) => runScenario(inPulumiNames(scenario), onEmulator(stack)));
}
