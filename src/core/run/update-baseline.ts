// What becomes of an object's baseline in an update: which old pairs still hold, and which answers are new.
import { apartFrom, asDeclared, baselineOf, isAmong, standingIn, warnOfDiscrepancies } from "../baseline.ts";
import { describe } from "../declare/resource.ts";
import type { Discrepancy, Memory } from "../memory.ts";
import { proposeOnBaseline } from "../plan/baseline.ts";
import type { World } from "../scope.ts";
import { type Attributes, overlap, type Path, put } from "../value.ts";
import { answersToUpdate, changesAhead } from "./answers.ts";
import type { Edit } from "./edit.ts";
import type { Executor, Move } from "./executor.ts";
import { isUnchanged, writerOf } from "./read-back.ts";
import type { Target } from "./record.ts";
import type { Task } from "./task.ts";

const pathsWrittenBy = (moves: Move[]): Path[] =>
  moves.flatMap(({ step, result }) => (result === "done" ? step.paths : []));

export class UpdateBaseline {
  private readonly old: Discrepancy[];

  constructor(
    private readonly executor: Executor,
    private readonly target: Target,
    private readonly task: Task,
  ) {
    this.old = baselineOf(executor.memory);
  }

  /** Tells the executor which declared values to send. The config as written decides, as `ignore_changes` gives none up. */
  async begin(have: Attributes): Promise<void> {
    const { executor, target, task } = this;
    if (this.old.length === 0) return;
    const propose = (world: World) => proposeOnBaseline(executor.resource.fields, target.written, have, world).baseline;
    executor.asked = await task.compute(executor.memory, propose, { quiet: true });
  }

  /** `next` is the memory that the next plan will have. */
  async afterSuccess(state: Attributes, before: Attributes, edit: Edit, next: Memory) {
    const { resource, moves, asked } = this.executor;
    const { planned, written } = this.target;
    const paths = moves.flatMap(({ step }) => step.paths);
    const stays = (known: Discrepancy) => isAmong(asked, known) || standingIn(planned, [known]).length > 0;
    const standing = standingIn(state, this.outliving(paths).filter(stays));
    // A child that was made anew has no old values.
    const old = moves.reduce((rest, { step }) => (step.renews ? put(rest, step.renews, null) : rest), before);
    const answersIn = (world: World) => {
      const ahead = moves.length > 0 ? changesAhead(resource, written, asDeclared(state, standing), world) : [];
      return answersToUpdate({ before: old, paths, unmet: edit.discrepanciesWith(state, world) }, ahead);
    };
    return this.announced([...standing, ...(await this.task.compute(next, answersIn, { quiet: true }))]);
  }

  /** The answers to those of `moves` that ended and were not undone, and the old pairs beside them. */
  afterFailure(moves: Move[], edit: Edit | undefined, unmet: Discrepancy[]) {
    const [first] = moves;
    const undone = pathsWrittenBy(this.executor.moves.slice(moves.length));
    const written = pathsWrittenBy(moves).filter((path) => !undone.some((other) => overlap(other, path)));
    if (!edit || !first || written.length === 0) return this.announced(this.old);
    const { news } = edit.readBack;
    const answers = [...news, ...unmet.filter((one) => !isAmong(news, one))].filter(
      (one) => writerOf(one.path, moves) && !isUnchanged(one, first.before.have, this.old),
    );
    return this.announced([...this.outliving(written), ...apartFrom(answers, undone)]);
  }

  /** The old pairs that still hold once these paths are written. What the config still asks for was sent again. */
  private outliving(written: Path[]): Discrepancy[] {
    const untouched = apartFrom(this.old, written);
    return this.old.filter((known) => untouched.includes(known) || isAmong(this.executor.asked, known));
  }

  /** The baseline to store, with a warning about what is new in it. */
  private announced(baseline: Discrepancy[]): Discrepancy[] | undefined {
    const { resource, known } = this.executor;
    const news = baseline.filter((found) => !isAmong(this.old, found));
    warnOfDiscrepancies(describe(resource, known), news).forEach(this.task.warn);
    return baseline.length > 0 ? baseline : undefined;
  }
}
