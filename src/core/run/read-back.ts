// What to make of a read that does not show what a finished step has written: lag, a call that did nothing, or the
// server's own answer.
import { discrepanciesIn, isAmong, isOldValue } from "../baseline.ts";
import type { Change } from "../declare/method.ts";
import { Failure } from "../diagnostic.ts";
import type { Discrepancy } from "../memory.ts";
import { type Attributes, equal, overlap, type Path, showPaths } from "../value.ts";
import type { Move, Reading } from "./executor.ts";
import { Lag } from "./lag.ts";
import type { Task } from "./task.ts";

/** The last move that was to set this path, if it is done and no later step was to. */
export function writerOf(path: Path, moves: readonly Move[]): Move | undefined {
  const sets = ({ paths, power }: Move["step"]) => !power && paths.some((other) => overlap(other, path));
  const last = moves.findLast(({ step }) => sets(step));
  return last?.result === "done" && !last.rest.some(sets) ? last : undefined;
}

/** Whether a call did nothing. An old value that was itself the server's answer may be its answer to this one too. */
export const isUnchanged = (doubt: Discrepancy, before: Attributes, baseline: readonly Discrepancy[]): boolean =>
  isOldValue(doubt, before) &&
  !baseline.some(
    ({ path, declared, returned }) => declared !== null && equal([path, returned], [doubt.path, doubt.returned]),
  );

export class ReadBack {
  private doubts: Discrepancy[] = [];
  private moves: readonly Move[] = [];
  private lag = new Lag();
  /** The answers that it has accepted. */
  readonly news: Discrepancy[] = [];

  /** A new object has no old values. */
  constructor(
    private readonly baseline: readonly Discrepancy[],
    private readonly isNew: boolean,
  ) {}

  /** `unmet` are the changes that are left although their steps are done. */
  note(unmet: readonly Change[], moves: readonly Move[]): void {
    if (moves.length > this.moves.length) this.lag = new Lag();
    this.moves = moves;
    this.doubts = discrepanciesIn(unmet).filter(
      (doubt) => !doubt.isUsual && !isAmong([...this.baseline, ...this.news], doubt),
    );
  }

  /** Whether to read again, after a pause. Once that is over, the doubts are accepted, or one of them is an error. */
  async waits({ live }: Reading, task: Task): Promise<boolean> {
    const { doubts, moves } = this;
    const [first] = moves;
    if (doubts.length === 0 || !first) return false;
    const old = this.isNew ? [] : doubts.filter((doubt) => isUnchanged(doubt, first.before.have, this.baseline));
    const looksStale = old.length > 0 || doubts.some(({ path }) => equal(writerOf(path, moves)?.before.live, live));
    if (await this.lag.mayPass(task, { briefly: !looksStale })) return true;
    if (old[0]) {
      throw new Failure(
        "failed",
        `The API accepted ${writerOf(old[0].path, moves)?.step.name}, but reading back shows that ` +
          `${showPaths(old.map(({ path }) => path))} is not as planned: it has its old value. Each apply will try again, ` +
          "until the config declares that value or ignores changes to it.",
      );
    }
    this.news.push(...doubts);
    return false;
  }
}
