import type { Resource } from "../declare/resource.ts";
import { isUnsettled, messageOf } from "../diagnostic.ts";
import { type Attributes, at, put, showPath } from "../value.ts";
import type { Executor, Goal } from "./executor.ts";
import type { Limit, Task } from "./task.ts";

/** Starting again is worth more than any time limit, or a Ctrl-C. */
const RESTORE_LIMIT: Limit = { ms: 10 * 60_000, text: "10m for starting it again" };

/**
 * After a failure, starts an object that Steady stopped: as it is now, or else as it was before.
 * `stranded` says that an earlier run made the stop. Returns sentences on what was done.
 */
export async function restorePower(
  resource: Resource,
  executor: Executor,
  cause: unknown,
  stranded: boolean,
  outer: Task,
): Promise<string[]> {
  const { power, noun } = resource;
  const { wanted, original, current } = executor;
  const paused = [...executor.done, current?.step].some((step) => step?.power === "pause");
  if (!power || !original || wanted === "stopped" || !(paused || stranded)) return [];

  const goal = (prior: Attributes, planned: Attributes): Goal => ({
    prior,
    planned,
    ceiling: "restart",
    declares: () => true,
    power: () => wanted,
  });
  const report: string[] = [];
  try {
    await outer.regardless(RESTORE_LIMIT, async (task) => {
      await executor.settle(cause, task);
      let have = await executor.observe(task);
      if (power.state(have) === wanted) return;
      const reshaped = executor.done.filter(({ needsStop }) => needsStop);
      const startFailed = current?.step.power === "up" && !isUnsettled(cause);
      if (!startFailed || reshaped.length === 0) {
        try {
          await executor.converge(goal(have, have), task, have);
          report.push(`Steady started the ${noun} again.`);
          return;
        } catch (failure) {
          if (reshaped.length === 0 || isUnsettled(failure)) throw failure;
          report.push(`It did not start with the changes made so far: ${messageOf(failure)}`);
          have = await executor.observe(task);
        }
      }
      const paths = reshaped.flatMap(({ paths, unsettles = [] }) => [...paths, ...unsettles]);
      const old = paths.reduce((value, path) => put(value, path, at(original, ...path) ?? null), have);
      await executor.converge(goal(have, old), task, have);
      const fields = new Set(reshaped.flatMap((step) => step.paths.map(showPath)));
      report.push(`Steady put ${[...fields].join(", ")} back and started the ${noun} as it was.`);
    });
  } catch (failure) {
    report.push(`Starting it again failed too: ${messageOf(failure)}`, "The next apply will start it.");
  }
  return report;
}
