// How much longer a rolling resize takes than its operations and settle times force it to.
import { setTimeout as sleep } from "node:timers/promises";
import { mostDownAtOnce } from "../src/cli/demo/outages.ts";
import type { Contender } from "./contenders.ts";
import { addNetwork, configOf } from "./fleet.ts";
import { median } from "./median.ts";
import type { Site } from "./site.ts";

const MEMBERS = 12;
const BUDGETS = [1, 3];
/** Longer than in the other jobs, or the engine's start would weigh far more than it does in a real rollout. */
const OPERATION_MS = 2_000;
const SETTLE_MS = 3_000;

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

export async function benchRollout(site: Site, steady: Contender, runs: number): Promise<void> {
  const { emulator } = site;
  addNetwork(emulator);
  const state = await site.prepare(steady, groupOf("e2-small", 1));
  // A member that has only just started would have to settle first.
  await sleep(SETTLE_MS);

  let resizes = 0;
  const resize = async (budget: number) => {
    const config = groupOf(resizes++ % 2 === 0 ? "e2-medium" : "e2-small", budget);
    const sample = await site.measure(steady, { config, state, args: ["apply", "-auto-approve"] }, OPERATION_MS);
    const operations = emulator.mutations().filter(({ operation }) => operation).length;
    const outages = emulator.outages();
    if (outages.length !== MEMBERS) throw new Error(`The rollout restarted ${outages.length} of ${MEMBERS} VMs.`);
    const leastSeconds = (operations * OPERATION_MS + MEMBERS * SETTLE_MS) / budget / 1000;
    return { ...sample, leastSeconds, down: mostDownAtOnce(outages) };
  };

  console.log("| Job | Budget | Most down at once | Wall time | Least possible | Ratio | Requests |");
  console.log("| --- | ---: | ---: | ---: | ---: | ---: | ---: |");
  for (const budget of BUDGETS) {
    const samples: Awaited<ReturnType<typeof resize>>[] = [];
    for (let run = 0; run < runs; run++) samples.push(await resize(budget));
    const of = (key: keyof (typeof samples)[number]) => median(samples.map((sample) => sample[key]));
    const cells = [
      `Resize ${MEMBERS} VMs in turn`,
      budget,
      Math.max(...samples.map(({ down }) => down)),
      `${of("wallSeconds").toFixed(1)} s`,
      `${of("leastSeconds").toFixed(1)} s`,
      (of("wallSeconds") / of("leastSeconds")).toFixed(2),
      of("requests"),
    ];
    console.log(`| ${cells.join(" | ")} |`);
  }
}
