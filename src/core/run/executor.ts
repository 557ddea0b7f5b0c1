import { baselineOf } from "../baseline.ts";
import { needsBeta, observe, wasReadInBeta, withBetaSettings } from "../beta.ts";
import { describe, type PowerState, type Resource } from "../declare/resource.ts";
import { Failure, failedAs, isUnsettled, warning } from "../diagnostic.ts";
import type { Discrepancy, Memory } from "../memory.ts";
import type { Step } from "../plan/steps.ts";
import { type Attributes, at, equal, type JsonObject, type Path, put, showPath, showPaths } from "../value.ts";
import { Attempt } from "./attempt.ts";
import { Lag, readUntil } from "./lag.ts";
import { newRequestId } from "./request-id.ts";
import { stateOf } from "./state.ts";
import type { Task } from "./task.ts";

/** One read of an object, in the API's form and as state. */
export interface Reading {
  live: JsonObject;
  have: Attributes;
}

/** Something for the executor to bring about. */
export interface Job {
  /** The values that its steps set. Null for a delete, whose last step ends the object. */
  planned: Attributes | null;
  /** The steps that are left after `moves`. It throws if they may not be taken. */
  stepsLeft(now: Reading, moves: Move[], task: Task): Promise<Step[]>;
  /** Waits for a while if the first of these steps cannot be taken yet, and says whether it did. */
  waits(now: Reading, steps: Step[], task: Task): Promise<boolean>;
}

/** A step that was sent. */
export interface Move {
  step: Step;
  attempt: Attempt;
  /** The object just before it, and the steps that were to follow. */
  before: Reading;
  rest: Step[];
  job: Job;
  /** "open" while it runs, or if we never learnt its end. "refused" did nothing; "failed" may have done something. */
  result: "open" | "done" | "refused" | "failed";
}

export const POWER_POLL_MS = 500;

/**
 * Carries changes and deletes out. It reads the object before every step and plans the rest again, so each request is
 * built from a fresh read, every guard runs on that read, what is satisfied is skipped, and the last read proves the result.
 */
export class Executor {
  /** The last read. */
  live: JsonObject | undefined;
  readonly moves: Move[] = [];
  /** Fields to send even if a read shows them satisfied. */
  unfinished: string[];
  /** The pairs of the baseline whose declared value the config still asks for. */
  asked: Discrepancy[];
  /** The power state that a finished step has ended, until a read shows that. */
  private leftPower: PowerState | undefined;
  /** Whether it reads and writes through the beta API. Once on, this stays on, so that a removal is read back. */
  beta = false;

  /** `known` supplies what the API does not return. It follows the plan as steps succeed. */
  constructor(
    readonly resource: Resource,
    public known: Attributes,
    readonly memory: Memory = {},
  ) {
    this.unfinished = memory.unfinished?.fields ?? [];
    this.asked = baselineOf(memory);
  }

  /** The step whose end we have not seen. */
  get open(): Move | undefined {
    const last = this.moves.at(-1);
    return last?.result === "open" ? last : undefined;
  }

  /** Undefined if the object is gone. */
  async find(task: Task): Promise<Reading | undefined> {
    const live = await this.look(task);
    if (!live) return undefined;
    this.live = live;
    return { live, have: await this.stateFrom(task, this.known) };
  }

  private look(task: Task): Promise<JsonObject | undefined> {
    this.beta ||= needsBeta(this.resource.fields, this.known, task.defaults);
    return observe(this.resource, this.known, task, this.beta);
  }

  async observe(task: Task): Promise<Reading> {
    const isCurrent = (seen?: Reading) =>
      !seen || !this.leftPower || this.resource.power?.state(seen.have) !== this.leftPower;
    const now = await readUntil(task, () => this.find(task), isCurrent);
    this.leftPower = undefined;
    if (!now) throw new Failure("missing", `The ${this.resource.noun} no longer exists.`);
    return now;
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
    return task.compute(memory, (world) => stateOf(resource, live, previous, world), { quiet: true });
  }

  /** `seen` spares the first read. */
  async run(job: Job, task: Task, seen?: Reading): Promise<void> {
    const first = this.moves.length;
    let [expected, lag] = [Number.POSITIVE_INFINITY, new Lag()];
    for (let failures = 0, now = seen ?? (await this.observe(task)); ; now = await this.observe(task)) {
      const steps = await job.stepsLeft(now, this.moves.slice(first), task);
      if (await job.waits(now, steps, task)) continue;
      if (steps.length === 0) return;
      if (steps.length > expected) {
        if (await lag.mayPass(task)) continue;
        throw this.disagreement();
      }
      const [step, ...rest] = await this.inTheirVersion(steps, job, now, first, task);
      if (!step) return;
      task.watch.signal.throwIfAborted();
      if (step.ownLimit) task.renew(step.ownLimit.extraMs);
      const attempt = new Attempt(step, newRequestId(step.power === "pause"));
      const move: Move = { step, attempt, before: now, rest, job, result: "open" };
      this.moves.push(move);
      try {
        await this.follow(move, attempt.run(task));
        if (!job.planned && rest.length === 0) return;
        [expected, lag] = [rest.length, new Lag()];
      } catch (cause) {
        const goesOn = (await task.backOff(cause, ++failures)) || (await this.wasOvertaken(move, cause, first, task));
        if (!goesOn) throw cause;
        expected = Number.POSITIVE_INFINITY;
      }
    }
  }

  /**
   * Steps go to the version of the API whose read they were built from. One that rewrites the object is built anew if
   * the beta shows more. That is asked before the first step too, so that a refusal does not come after a stop.
   */
  private async inTheirVersion(steps: Step[], job: Job, now: Reading, first: number, task: Task): Promise<Step[]> {
    const { resource } = this;
    const own = resource.address(now.have);
    const isOwn = ({ address }: Step) => address.startsWith(own) && /^([/:]|$)/.test(address.slice(own.length));
    const toBeta = (all: Step[]) => all.map((step) => (isOwn(step) ? { ...step, beta: true } : step));
    if (wasReadInBeta(now.live)) return toBeta(steps);
    const moves = this.moves.slice(first);
    if (!(moves.length === 0 ? steps : steps.slice(0, 1)).some(({ rewrites }) => rewrites)) return steps;
    const live = await withBetaSettings(resource, now.have, now.live, task);
    if (live === "unserved") {
      const detail =
        "The custom endpoint has no beta version. If the object has such a setting, this change erases it.";
      task.warn(warning(`Cannot look for beta-only settings of ${describe(resource, now.have)}`, detail));
    } else if (live && steps[0]?.rewrites) return toBeta(await job.stepsLeft({ ...now, live }, moves, task));
    return steps;
  }

  /** Learns the end of the open step, if it can, so that nothing is built on a guess about it. */
  async settle(task: Task): Promise<void> {
    const { open } = this;
    await open?.attempt.locate(task);
    if (open?.attempt.operation) await this.follow(open, task.wait(open.attempt.operation)).catch(() => {});
  }

  /** After a run that was cut short, waits for reads to show its last step. Trouble is for the next read to report. */
  async outwaitLag(task: Task, patience?: { briefly: boolean }): Promise<void> {
    const last = this.moves.at(-1);
    const isCurrent = (live?: JsonObject) => !equal(live, last?.before.live);
    if (last?.result !== "done" || isCurrent(this.live)) return;
    await readUntil(task, () => this.look(task), isCurrent, patience).catch(() => {});
  }

  /** Whether a step was refused because its work got done after our read, as by the operation of a killed run. */
  private async wasOvertaken(
    { result, job, rest, step }: Move,
    cause: unknown,
    first: number,
    task: Task,
  ): Promise<boolean> {
    // An operation whose target went away, as a VM does under a detach, has done nothing either.
    if (result !== "refused" && !failedAs(cause, "missing")) return false;
    const isDone = async () =>
      (await job.stepsLeft(await this.observe(task), this.moves.slice(first), task)).length <= rest.length;
    try {
      // Another object's delete may just have taken away what this step was to, and reads may not show that yet.
      return await readUntil(task, isDone, (done) => done || step.level !== "interrupt", { briefly: true });
    } catch {
      return false;
    }
  }

  private async follow(move: Move, ending: Promise<void>): Promise<void> {
    const { step, rest, job, attempt } = move;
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
    if (step.power) this.leftPower = this.resource.power?.state(move.before.have);
    for (const path of step.paths.filter((path) => !rest.some((later) => touches(later, path)))) {
      this.known = put(this.known, path, at(job.planned, ...path) ?? null);
      this.unfinished = this.unfinished.filter((field) => field !== showPath(path));
    }
  }

  private disagreement(): Failure {
    const { name = "the call", paths = [], power } = this.moves.at(-1)?.step ?? {};
    const what = power ? "the power state" : showPaths(paths) || `the ${this.resource.noun}`;
    return new Failure("failed", `The API accepted ${name}, but reading back shows that ${what} is not as planned.`);
  }
}

export const touches = ({ paths }: Step, path: Path): boolean => paths.map(showPath).includes(showPath(path));

/** Whether a step that no read shows has been made already. */
export const wasMade = ({ name, address, once }: Step, moves: readonly Move[]): boolean =>
  once === true &&
  moves.some(({ step, result }) => step.name === name && step.address === address && result === "done");
