// How much longer a rolling resize takes than its operations and settle times force it to.
import { setTimeout as sleep } from "node:timers/promises";
import { mostDownAtOnce } from "../src/cli/demo/outages.ts";
import type { Contender } from "./contenders.ts";
import { addNetwork, configOf } from "./fleet.ts";
import type { Site } from "./site.ts";

const MEMBERS = 12;
const RESIZES: [budget: number, machineType: string][] = [
  [1, "e2-medium"],
  [3, "e2-standard-2"],
];
/** Longer than in the other jobs, or the engine's start would weigh far more than it does in a real rollout. */
const OPERATION_MS = 5_000;
const SETTLE_MS = 10_000;

const groupOf = (machineType: string, budget: number) =>
  configOf({
    size: MEMBERS,
    machineType,
    more: `allow_stopping_for_update = true
    rollout {
      label           = "team"
      max_unavailable = ${budget}
      settle          = "${SETTLE_MS}ms"
      ready_command   = ["true"]
    }`,
  });

export async function benchRollout(site: Site, steady: Contender): Promise<void> {
  const { emulator } = site;
  addNetwork(emulator);
  const state = await site.prepare(steady, groupOf("e2-small", 1));
  // A member that has only just started would have to settle first.
  await sleep(SETTLE_MS);

  console.log("| Job | Budget | Most down at once | Wall time | Least possible | Ratio | Requests |");
  console.log("| --- | ---: | ---: | ---: | ---: | ---: | ---: |");
  for (const [budget, machineType] of RESIZES) {
    const command = { config: groupOf(machineType, budget), state, args: ["apply", "-auto-approve"] };
    const { wallSeconds, requests } = await site.measure(steady, command, OPERATION_MS);
    const operations = emulator.mutations().filter(({ operation }) => operation).length;
    const outages = emulator.outages();
    if (outages.length !== MEMBERS) throw new Error(`The rollout restarted ${outages.length} of ${MEMBERS} VMs.`);
    const leastSeconds = (operations * OPERATION_MS + MEMBERS * SETTLE_MS) / budget / 1000;
    const cells = [
      `Resize ${MEMBERS} VMs in turn`,
      budget,
      mostDownAtOnce(outages),
      `${wallSeconds.toFixed(1)} s`,
      `${leastSeconds.toFixed(1)} s`,
      (wallSeconds / leastSeconds).toFixed(2),
      requests,
    ];
    console.log(`| ${cells.join(" | ")} |`);
  }
}
