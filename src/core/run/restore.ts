import { asDeclared, baselineOf } from "../baseline.ts";
import { describe, type Power, type PowerState } from "../declare/resource.ts";
import { messageOf } from "../diagnostic.ts";
import type { Discrepancy } from "../memory.ts";
import { isHarmless } from "../plan/steps.ts";
import { type Attributes, at, overlap, type Path, put, SERVER_PICKS, showPath, showPaths } from "../value.ts";
import { Attempt } from "./attempt.ts";
import { Edit, type Goal } from "./edit.ts";
import { type Executor, type Move, type Reading, touches } from "./executor.ts";
import { newRequestId } from "./request-id.ts";
import type { Limit, Task } from "./task.ts";

/** This is worth more than the update's time limit, or a Ctrl-C. */
export const RESTORE_LIMIT: Limit = { ms: 10 * 60_000, text: "10m for putting things back" };

/** The stop of a restart, unless we know that it did nothing. */
export const pauseIn = (moves: Move[]): Move | undefined =>
  moves.find(({ step, result }) => step.power === "pause" && result !== "refused");

/**
 * After a failed update, puts back what a swap left off, and starts an object that Steady stopped.
 * `owed` is the power state to bring it back to, if Steady made the stop.
 * `answers` are those that the update's own writes got. Returns sentences on what was done.
 */
export async function restore(
  executor: Executor,
  owed: PowerState | undefined,
  answers: Discrepancy[],
  outer: Task,
): Promise<string[]> {
  const { resource } = executor;
  const moves = [...executor.moves];
  if (!owed && !moves.some((move) => move.result !== "refused" && opens(move).length > 0)) return [];
  return outer.uncancellable(RESTORE_LIMIT, async (task) => {
    await executor.settle(task);
    await executor.outwaitLag(task);
    const restoration = new Restoration(executor, moves, answers, task);
    const whole = await restoration.closeGaps();
    if (owed && resource.power && !(await restoration.start(resource.power, owed, whole))) {
      task.runtime.notes.noteCasualty(describe(resource, executor.known));
    }
    return restoration.report;
  });
}

/** The fields that a move empties for a later step to fill. */
const opens = ({ step, rest }: Move): Path[] =>
  [...(step.ofSwap ? [] : step.paths), ...(step.clears ?? [])].filter((path) =>
    rest.some((later) => isHarmless(later) && touches(later, path)),
  );

/** A field of an entry that was removed comes back with its whole list. */
function reaching(have: Attributes, path: Path): Path {
  const gone = path.findIndex((step, index) => typeof step === "number" && !at(have, ...path.slice(0, index + 1)));
  return gone < 0 ? path : path.slice(0, gone);
}

class Restoration {
  readonly report: string[] = [];
  private readonly done: Move[];
  /** The fields that were emptied and not filled again. */
  private readonly gaps: Path[];

  constructor(
    private readonly executor: Executor,
    private readonly moves: Move[],
    private readonly answers: Discrepancy[],
    private readonly task: Task,
  ) {
    this.done = moves.filter(({ result }) => result === "done");
    const last = this.done.at(-1);
    this.gaps = this.done.flatMap(opens).filter((path) => last?.rest.some((step) => touches(step, path)));
  }

  /** It only adds, so whatever the update did put in place stays. False if a gap is left. */
  async closeGaps(): Promise<boolean> {
    const { executor, gaps, task } = this;
    if (gaps.length === 0) return true;
    try {
      const now = await executor.observeAtRest(task);
      const sent = executor.moves.length;
      await executor.run(new Edit(executor, { ...this.undoing(gaps, now), only: isHarmless }), task, now);
      if (executor.moves.length > sent)
        this.report.push(`Steady put back what it had removed from ${this.named(gaps)}.`);
      return true;
    } catch (failure) {
      this.report.push(`What Steady had removed from ${showPaths(gaps)} could not be put back: ${messageOf(failure)}`);
      await executor.settle(task);
      return false;
    }
  }

  /** Tries the shape that it has and the shape that it had, the likelier first. False if it may be down. */
  async start({ state }: Power, wanted: PowerState, whole: boolean): Promise<boolean> {
    const { executor, task } = this;
    const { noun } = executor.resource;
    const reshaped = this.reshaped();
    const startFailed = this.moves.some(
      ({ step, result }) => step.power === "up" && result !== "done" && result !== "open",
    );
    const ways = reshaped.length === 0 ? [[]] : startFailed || !whole ? [reshaped, []] : [[], reshaped];
    for (const paths of ways) {
      try {
        const now = await executor.observeAtRest(task);
        if (state(now.have) !== "stopped") {
          await this.startUnseen();
          return true;
        }
        await this.undo(paths, now, wanted);
        const undone = paths.length > 0 ? `put ${this.named(paths)} back and ` : "";
        this.report.push(`Steady ${undone}started the ${noun} again.`);
        return true;
      } catch (failure) {
        const how = paths.length > 0 ? `with ${showPaths(paths)} as before` : "as it is";
        this.report.push(`Starting it ${how} failed: ${messageOf(failure)}`);
        await executor.settle(task);
      }
    }
    this.report.push("If it is stopped, the next apply starts it.");
    return false;
  }

  /** A read cannot show that a value which it leaves out is in place, so such a one is put back in any case. */
  private async undo(paths: Path[], now: Reading, wanted: PowerState): Promise<void> {
    const { executor, answers } = this;
    const unseen = paths.filter((path) => answers.some((answer) => overlap(answer.path, path))).map(showPath);
    const earlier = executor.unfinished;
    executor.unfinished = [...earlier, ...unseen];
    try {
      await executor.run(new Edit(executor, { ...this.undoing(paths, now), power: () => wanted }), this.task, now);
    } finally {
      executor.unfinished = executor.unfinished.filter((field) => earlier.includes(field));
    }
  }

  /** If no read has shown our finished stop, they may all have lagged. Starting an object that is up does no harm. */
  private async startUnseen(): Promise<void> {
    const last = this.moves.at(-1);
    if (last?.step.power !== "pause" || last.result !== "done") return;
    for (const step of last.rest.filter(({ power }) => power === "up")) {
      await new Attempt(step, newRequestId(false)).run(this.task);
    }
    this.report.push(`No read showed the stop, so Steady started the ${this.executor.resource.noun} to be sure.`);
  }

  /** What changed while it was stopped, with the values that followed from that. */
  private reshaped(): Path[] {
    const first = this.done.findIndex(({ step }) => step.needsStop && !step.ofSwap);
    if (first < 0) return [];
    const edits = this.done.slice(first).flatMap(({ step }) => (step.power || step.ofSwap ? [] : [step]));
    return [...edits.flatMap(({ paths, unknownAfter = [] }) => [...paths, ...unknownAfter]), ...this.gaps];
  }

  private get released(): Path[] {
    return this.done.flatMap(({ step }) => step.releases ?? []);
  }

  /** Back to the values that `paths` had before the first step. It interrupts nothing, or it fails. */
  private undoing(paths: Path[], { have }: Reading): Goal {
    const lose = (value: Attributes, path: Path) => put(value, path, SERVER_PICKS);
    const old = this.released.reduce(
      lose,
      asDeclared(this.moves[0]?.before.have ?? have, baselineOf(this.executor.memory)),
    );
    const planned = paths
      .map((path) => reaching(have, path))
      .reduce((value, path) => put(value, path, at(old, ...path) ?? null), have);
    return { prior: have, planned, announced: { level: "live" }, declares: () => true };
  }

  private named(paths: Path[]): string {
    const anew = this.done.flatMap(({ step }) => (paths.some((path) => touches(step, path)) && step.releases) || []);
    return showPaths(paths) + (anew.length > 0 ? ` (${showPaths(anew)} is new)` : "");
  }
}
