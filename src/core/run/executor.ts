import { decode } from "../codec.ts";
import type { Change } from "../declare/method.ts";
import type { PowerState, Resource } from "../declare/resource.ts";
import { Failure, isUnsettled } from "../diagnostic.ts";
import type { Memory } from "../memory.ts";
import type { Step } from "../plan/steps.ts";
import { type Attributes, at, type JsonObject, type Path, put, showPath } from "../value.ts";
import { Attempt } from "./attempt.ts";
import { newRequestId } from "./request-id.ts";
import { type Goal, type Reading, showPaths, stepsLeft } from "./steps-left.ts";
import type { Task } from "./task.ts";

/** A step that was sent. */
export interface Move {
  step: Step;
  attempt: Attempt;
  /** The object just before it, and the steps that were to follow. */
  before: Reading;
  rest: Step[];
  goal: Goal;
  /** "open" while it runs, or if we never learnt its end. "refused" did nothing; "failed" may have done something. */
  result: "open" | "done" | "refused" | "failed";
}

const POWER_POLL_MS = 500;

/**
 * Carries changes out. It reads the object before every step and plans the rest again, so each request is built
 * from a fresh read, what is satisfied is skipped, and the last read proves the result.
 */
export class Executor {
  /** The last read. */
  live: JsonObject | undefined;
  /** The power state that the last goal asked for. */
  wanted: PowerState | undefined;
  readonly moves: Move[] = [];
  /** Changes that a lenient goal left unmade. */
  skipped: Change[] = [];
  /** Fields to send even if a read shows them satisfied. */
  unfinished: string[];

  /** `known` supplies what the API does not return. It follows the plan as steps succeed. */
  constructor(
    readonly resource: Resource,
    public known: Attributes,
    private readonly memory: Memory = {},
  ) {
    this.unfinished = memory.unfinished ?? [];
  }

  /** The step whose end we have not seen. */
  get open(): Move | undefined {
    const last = this.moves.at(-1);
    return last?.result === "open" ? last : undefined;
  }

  async observe(task: Task): Promise<Reading> {
    const live = await this.resource.observe(this.known, task);
    if (!live) throw new Failure("missing", `The ${this.resource.noun} no longer exists.`);
    this.live = live;
    return { live, have: await this.stateFrom(task, this.known) };
  }

  /** Reads until the object is no longer on its way up or down. */
  async observeAtRest(task: Task): Promise<Reading> {
    for (;;) {
      const now = await this.observe(task);
      if (!this.resource.power?.isChanging(now.have)) return now;
      await task.sleep(POWER_POLL_MS);
    }
  }

  /** The last read as state. */
  stateFrom(task: Task, previous: Attributes): Promise<Attributes> {
    const { resource, live = {}, memory } = this;
    return task.compute(memory, (world) => decode(resource.fields, live, previous, world), { quiet: true });
  }

  /** `seen` spares the first read. */
  async converge(goal: Goal, task: Task, seen?: Reading): Promise<void> {
    const first = this.moves.length;
    let now = seen ?? (await this.observe(task));
    let expected = Number.POSITIVE_INFINITY;
    for (let failures = 0; ; ) {
      const steps = await this.plan(goal, now, this.moves.slice(first), task);
      if (this.mustRest(goal, now, steps)) {
        now = await this.observeAtRest(task);
        continue;
      }
      const [step, ...rest] = steps;
      if (!step) return;
      if (steps.length > expected) throw this.disagreement();
      task.watch.signal.throwIfAborted();
      const attempt = new Attempt(step, newRequestId(step.power === "pause"));
      const move: Move = { step, attempt, before: now, rest, goal, result: "open" };
      this.moves.push(move);
      try {
        await this.follow(move, attempt.run(task));
        expected = rest.length;
      } catch (cause) {
        const goesOn = (await task.backOff(cause, ++failures)) || (await this.wasOvertaken(move, first, task));
        if (!goesOn) throw cause;
        expected = Number.POSITIVE_INFINITY;
      }
      now = await this.observe(task);
    }
  }

  /** Learns the end of the open step, if it can, so that nothing is built on a guess about it. */
  async settle(task: Task): Promise<void> {
    const { open } = this;
    await open?.attempt.locate(task);
    if (open?.attempt.operation) await this.follow(open, task.wait(open.attempt.operation)).catch(() => {});
  }

  private async plan(goal: Goal, now: Reading, moves: Move[], task: Task): Promise<Step[]> {
    const powered = moves.flatMap(({ step, result }) => (result === "done" && step.power) || []);
    // Until we change the power ourselves, a stop or a start by someone else stands.
    if (powered.length === 0) this.wanted = await goal.power?.(now);
    const progress = { wanted: this.wanted, unfinished: this.unfinished, started: powered.includes("up") };
    const { steps, skipped } = await task.compute(
      this.memory,
      (world) => stepsLeft(this.resource, goal, now, progress, world),
      { quiet: true },
    );
    this.skipped = skipped;
    return steps;
  }

  /** Whether a step was refused because its work got done after our read, as by the operation of a killed run. */
  private async wasOvertaken({ result, goal, rest }: Move, first: number, task: Task): Promise<boolean> {
    if (result !== "refused") return false;
    try {
      return (await this.plan(goal, await this.observe(task), this.moves.slice(first), task)).length <= rest.length;
    } catch {
      return false;
    }
  }

  private mustRest(goal: Goal, { have }: Reading, steps: Step[]): boolean {
    const { power } = this.resource;
    if (!power?.isChanging(have)) return false;
    return power.wanted(goal.planned) !== undefined || steps.some((step) => step.power || step.needsStop);
  }

  private async follow(move: Move, ending: Promise<void>): Promise<void> {
    const { step, rest, goal, attempt } = move;
    try {
      await ending;
    } catch (cause) {
      if (!isUnsettled(cause)) move.result = attempt.operation ? "failed" : "refused";
      if (this.resource.resendsFailedUpdates && move.result !== "refused") {
        this.unfinished = [...new Set([...this.unfinished, ...step.paths.map(showPath)])];
      }
      throw cause;
    }
    move.result = "done";
    for (const path of step.paths.filter((path) => !rest.some((later) => touches(later, path)))) {
      this.known = put(this.known, path, at(goal.planned, ...path) ?? null);
      this.unfinished = this.unfinished.filter((field) => field !== showPath(path));
    }
  }

  private disagreement(): Failure {
    const { name = "the call", paths = [] } = this.moves.at(-1)?.step ?? {};
    const what = showPaths(paths) || "the power state";
    return new Failure("failed", `The API accepted ${name}, but reading back shows that ${what} is not as planned.`);
  }
}

export const touches = ({ paths }: Step, path: Path): boolean => paths.map(showPath).includes(showPath(path));
