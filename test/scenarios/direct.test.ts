// The results that OpenTofu gives in test/e2e, so this also holds the in-process driver to the real engine.
import { expectOnPage } from "../permissions/listed.ts";
import { test } from "../support/index.ts";
import { scenarios } from "./index.ts";
import { onEmulator, runScenario } from "./run.ts";

for (const scenario of scenarios) {
  test(scenario.name, async ({ direct }) => {
    await runScenario(scenario, onEmulator(direct));
    expectOnPage(direct.emulator.calls);
  });
}
