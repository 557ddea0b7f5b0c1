// A read may lag behind an operation that has finished. So one that contradicts the operation is repeated for a while.
import type { Task } from "./task.ts";

/** About half a minute in all. */
const PAUSES_MS = [250, 500, 1000, 2000, 4000, 8000, 15_000];
/** For a read that shows the operation's work, though not as expected. */
const BRIEF_PAUSES = 3;

export class Lag {
  private pauses = 0;

  /** Whether another read is worth making. If so, it pauses first. */
  async mayPass(task: Task, { briefly = false } = {}): Promise<boolean> {
    const pause = briefly && this.pauses >= BRIEF_PAUSES ? undefined : PAUSES_MS[this.pauses];
    if (pause === undefined) return false;
    this.pauses++;
    await task.sleep(pause);
    return true;
  }
}

/** The first read that is as expected, or else the last one. */
export async function readUntil<T>(
  task: Task,
  read: () => Promise<T>,
  isExpected: (seen: T) => boolean,
  patience?: { briefly: boolean },
): Promise<T> {
  for (const lag = new Lag(); ; ) {
    const seen = await read();
    if (isExpected(seen) || !(await lag.mayPass(task, patience))) return seen;
  }
}
