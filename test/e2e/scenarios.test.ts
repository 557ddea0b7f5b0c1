import { scenarios } from "../scenarios/index.ts";
import { onEmulator, runScenario } from "../scenarios/run.ts";
import { test } from "../support/index.ts";

for (const scenario of scenarios) {
  test.concurrent(scenario.name, ({ workspace }) => runScenario(scenario, onEmulator(workspace)));
}
