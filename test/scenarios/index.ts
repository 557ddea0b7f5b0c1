import { imageScenarios } from "./image.ts";
import { networkScenarios } from "./network.ts";
import { poolScenarios } from "./pool.ts";
import { restartScenarios } from "./restart.ts";
import type { Scenario } from "./scenario.ts";

export const scenarios: Scenario[] = [...networkScenarios, ...imageScenarios, ...restartScenarios, ...poolScenarios];
