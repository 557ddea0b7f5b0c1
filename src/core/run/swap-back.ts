// After a failed swap, gives the object its old part again. Starting it is left to `restore`, in between.
import type { PowerState } from "../declare/resource.ts";
import { failedAs, messageOf } from "../diagnostic.ts";
import type { Step } from "../plan/steps.ts";
import type { JsonObject } from "../value.ts";
import { Edit } from "./edit.ts";
import type { Executor } from "./executor.ts";
import { RESTORE_LIMIT } from "./restore.ts";
import type { Task } from "./task.ts";

const LEFT = "The next apply finishes the swap, or undoes it if the config no longer asks for it.";

export class SwapBack {
  readonly report: string[] = [];
  private isDue: boolean;

  /** `found` is the object as the update found it. */
  constructor(
    private readonly executor: Executor,
    private readonly found: JsonObject | undefined,
    private readonly wanted: PowerState | undefined,
    cause: unknown,
    hasBegun: boolean,
  ) {
    const { moves } = executor;
    const wasProven = moves.some(({ step }) => step.isAfterStart);
    // Nothing speaks against the new part, and going back would take one more restart.
    const wasOnlyCancelled = failedAs(cause, "cancelled") && moves.at(-1)?.rest.every((step) => step.isAfterStart);
    const isLeft = wasProven || (wasOnlyCancelled && moves.at(-1)?.result === "done");
    this.isDue = hasBegun && !isLeft;
    if (hasBegun && isLeft) this.report.push(LEFT);
  }

  exchange(outer: Task): Promise<void> {
    return this.pass(outer, ({ power, isAfterStart }) => power !== "up" && !isAfterStart, "Going back failed");
  }

  cleanUp(outer: Task): Promise<void> {
    return this.pass(outer, ({ isAfterStart }) => isAfterStart === true, "Cleaning up failed");
  }

  private async pass(outer: Task, only: (step: Step) => boolean, failed: string): Promise<void> {
    const { executor, found, wanted } = this;
    if (!this.isDue) return;
    await outer.uncancellable(RESTORE_LIMIT, async (task) => {
      const first = executor.moves.length;
      try {
        await executor.settle(task);
        if (!executor.moves.at(-1)?.step.ofSwap || executor.moves.at(-1)?.step.needsStop)
          await executor.outwaitLag(task);
        const now = await executor.observeAtRest(task);
        const edits = { prior: now.have, planned: now.have, declares: () => true };
        const goal = { ...edits, announced: { level: "restart" }, power: () => wanted, swap: { found }, only } as const;
        await executor.run(new Edit(executor, goal), task, now);
      } catch (cause) {
        this.isDue = false;
        this.report.push(`${failed}: ${messageOf(cause)}`, LEFT);
        await executor.settle(task);
      }
      const done = executor.moves.slice(first).filter(({ step, result }) => step.ofSwap && result === "done");
      this.report.push(...done.flatMap(({ step }) => step.notes ?? []));
      task.diagnostics.forEach(outer.warn);
    });
  }
}
