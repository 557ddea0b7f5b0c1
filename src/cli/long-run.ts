import { constants } from "node:os";
import { type Interruption, interruption } from "./interruption.ts";
import { Progress } from "./progress.ts";

export interface LongRun {
  signal: AbortSignal;
  progress: Progress;
}

/** Runs work that shows its progress and cleans up after Ctrl-C. Gives undefined if it was interrupted. */
export async function longRun<T>(work: (run: LongRun) => Promise<T>): Promise<T | undefined> {
  const [signal, progress] = [interruption(), new Progress()];
  try {
    return await work({ signal, progress });
  } catch (cause) {
    if (!signal.aborted) throw cause;
    process.exitCode = 128 + constants.signals[signal.reason as Interruption];
    return undefined;
  } finally {
    progress.end();
  }
}
