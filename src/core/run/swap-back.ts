// After a failed swap, gives the object its old part again. Starting it is left to `restore`, in between.
import type { PowerState } from "../declare/resource.ts";
import { failedAs, messageOf } from "../diagnostic.ts";
import type { Step } from "../plan/steps.ts";
import type { JsonObject } from "../value.ts";
import { Edit } from "./edit.ts";
import type { Executor } from "./executor.ts";
import { readUntil } from "./lag.ts";
import { RESTORE_LIMIT } from "./restore.ts";
import type { Task } from "./task.ts";

const LEFT = "The next apply finishes the swap, or undoes it if the config no longer asks for it.";

interface FailedUpdate {
  cause: unknown;
  /** The object as the update found it, and whether an earlier run had stopped it and never started it. */
  found: JsonObject | undefined;
  isStranded: boolean;
  /** The power state to end in. */
  wanted: PowerState | undefined;
  /** It got as far as asking whether the object is ready on its new part. */
  hasTriedSwap: boolean;
}

export class SwapBack {
  readonly report: string[] = [];
  private isDue: boolean;

  constructor(
    private readonly executor: Executor,
    private readonly failed: FailedUpdate,
  ) {
    const { moves, resource } = executor;
    const { found, cause, isStranded, hasTriedSwap } = failed;
    const wasLeftDown = isStranded && found !== undefined && resource.swap?.isUnfinished(found) === true;
    const hasBegun = hasTriedSwap || wasLeftDown || moves.some(({ step }) => step.ofSwap);
    // After a mere Ctrl-C nothing speaks against the new part, and going back would take one more restart.
    const isLeft = moves.some(({ step }) => step.isAfterStart) || (hasTriedSwap && failedAs(cause, "cancelled"));
    this.isDue = hasBegun && !isLeft;
    if (hasBegun && isLeft) this.report.push(LEFT);
  }

  exchange(outer: Task): Promise<void> {
    return this.pass(outer, ({ power, isAfterStart }) => power !== "up" && !isAfterStart, "Going back failed");
  }

  cleanUp(outer: Task): Promise<void> {
    return this.pass(outer, ({ isAfterStart }) => isAfterStart === true, "Cleaning up failed");
  }

  private async pass(outer: Task, only: (step: Step) => boolean, mishap: string): Promise<void> {
    const { executor } = this;
    const { found, wanted } = this.failed;
    if (!this.isDue) return;
    await outer.uncancellable(RESTORE_LIMIT, async (task) => {
      const first = executor.moves.length;
      try {
        await executor.settle(task);
        await outwaitLastStep(executor, task);
        const now = await executor.observeAtRest(task);
        const edits = { prior: now.have, planned: now.have, declares: () => true };
        const goal = { ...edits, announced: { level: "restart" }, power: () => wanted, swap: { found }, only } as const;
        await executor.run(new Edit(executor, goal), task, now);
      } catch (cause) {
        this.isDue = false;
        this.report.push(`${mishap}: ${messageOf(cause)}`, LEFT);
        await executor.settle(task);
      }
      const done = executor.moves.slice(first).filter(({ step, result }) => step.ofSwap && result === "done");
      this.report.push(...done.flatMap(({ step }) => step.notes ?? []));
      task.diagnostics.forEach(outer.warn);
    });
  }
}

/** A swap's step changes a disk or the VM, and their reads lag apart. Only its own job can tell that all show it. */
async function outwaitLastStep(executor: Executor, task: Task): Promise<void> {
  const last = executor.moves.at(-1);
  if (last?.result !== "done") return;
  const moves = executor.moves.filter(({ job }) => job === last.job);
  const stepsLeft = async () => last.job.stepsLeft(await executor.observe(task), moves, task);
  await readUntil(task, stepsLeft, ({ length }) => length <= last.rest.length).catch(() => {});
}
