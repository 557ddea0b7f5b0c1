import { decode, encode } from "../codec.ts";
import type { Change, Work } from "../declare/method.ts";
import type { PowerState, Resource } from "../declare/resource.ts";
import { Failure, failedAs, isUnsettled } from "../diagnostic.ts";
import { exceeds, type Level } from "../level.ts";
import type { Memory } from "../memory.ts";
import { changesBetween } from "../plan/changes.ts";
import { rebase } from "../plan/rebase.ts";
import { levelOf, type Step, stepsFor } from "../plan/steps.ts";
import { rootScope } from "../scope.ts";
import { type Attributes, at, type JsonObject, type Path, put, showPath } from "../value.ts";
import { newRequestId } from "./request-id.ts";
import type { Task } from "./task.ts";

/** The edit from `prior` to `planned`, to be made on whatever the object is now. */
export interface Goal {
  prior: Attributes;
  planned: Attributes;
  ceiling: Level;
  declares(path: Path): boolean;
  /** The power state to end in, given the object as first seen. */
  power(have: Attributes): PowerState | undefined;
  /** Leave what cannot be changed in place, instead of failing on it. */
  lenient?: boolean;
}

const STALE_ATTEMPTS = 10;
const POWER_POLL_MS = 500;

/**
 * Carries changes out. It reads the object before every step and plans the rest again, so each request is built
 * from a fresh read, what is satisfied is skipped, and the last read proves the result.
 */
export class Executor {
  /** The last read, and the first. */
  live: JsonObject | undefined;
  original: Attributes | undefined;
  /** The power state that the goal asked for. */
  wanted: PowerState | undefined;
  readonly done: Step[] = [];
  /** The step under way. It stays set if the step fails. */
  current: { step: Step; requestId: string; operation?: string } | undefined;
  /** Changes that a lenient goal left unmade. */
  skipped: Change[] = [];
  /** Fields to send even if a read shows them satisfied. */
  unfinished: string[];

  /** `known` supplies what the API does not return. It follows the plan as steps succeed. */
  constructor(
    private readonly resource: Resource,
    public known: Attributes,
    private readonly memory: Memory,
  ) {
    this.unfinished = memory.unfinished ?? [];
  }

  async observe(task: Task): Promise<Attributes> {
    const live = await this.resource.observe(this.known, task);
    if (!live) throw new Failure("missing", `The ${this.resource.noun} no longer exists.`);
    this.live = live;
    return this.stateFrom(task, this.known);
  }

  /** The last read as state. */
  stateFrom(task: Task, previous: Attributes, applied = false): Promise<Attributes> {
    return task.compute(
      this.memory,
      (world) => decode(this.resource.fields, this.live ?? {}, previous, world, applied),
      {
        quiet: true,
      },
    );
  }

  /** `seen` spares the first read. */
  async converge(goal: Goal, task: Task, seen?: Attributes): Promise<void> {
    let have = seen ?? (await this.observe(task));
    this.original ??= have;
    const wanted = goal.power(have);
    this.wanted ??= wanted;
    let expected = Number.POSITIVE_INFINITY;
    for (let stale = 0; ; have = await this.observe(task)) {
      const steps = await this.stepsLeft(goal, have, wanted, task);
      const [step] = steps;
      if (!step) return;
      if (this.resource.power?.isChanging(have) && steps.some(({ power, needsStop }) => power || needsStop)) {
        await task.sleep(POWER_POLL_MS);
        continue;
      }
      if (steps.length > expected) throw this.disagreement();
      try {
        await this.run(steps, goal, task);
        expected = steps.length - 1;
      } catch (cause) {
        if (!failedAs(cause, "stale") || ++stale === STALE_ATTEMPTS) throw cause;
        expected = Number.POSITIVE_INFINITY;
      }
    }
  }

  private stepsLeft(goal: Goal, have: Attributes, wanted: PowerState | undefined, task: Task): Promise<Step[]> {
    const { resource } = this;
    const { fields } = resource;
    return task.compute(
      this.memory,
      (world) => {
        const want = rebase(fields, { prior: goal.prior, planned: goal.planned, live: have }, world);
        const changes = changesBetween(fields, have, want, world, this.unfinished);
        const impossible = ({ method }: Change) =>
          method.effect === "replace" ||
          method.effect === "refuse" ||
          (goal.lenient === true && method.level === "restart");
        this.skipped = changes.filter(impossible);
        if (this.skipped.length > 0 && !goal.lenient)
          throw harsher(
            "replace",
            this.skipped.map(({ path }) => path),
            goal,
          );

        const work: Work = {
          address: resource.address(have),
          have,
          want,
          scope: rootScope(world, want),
          live: this.live ?? {},
          current: encode(fields, have, world),
          request: encode(fields, want, world),
          declares: goal.declares,
        };
        const steps = stepsFor(
          resource,
          changes.filter((change) => !impossible(change)),
          work,
          wanted,
        );
        const level = levelOf(steps);
        if (exceeds(level, goal.ceiling)) {
          throw harsher(
            level,
            steps.flatMap((step) => (step.level === level ? step.paths : [])),
            goal,
          );
        }
        return steps;
      },
      { quiet: true },
    );
  }

  private async run([step, ...rest]: Step[], goal: Goal, task: Task): Promise<void> {
    if (!step) return;
    task.watch.signal.throwIfAborted();
    const current: NonNullable<Executor["current"]> = { step, requestId: newRequestId(step.power === "pause") };
    this.current = current;
    current.operation = await task.submit(step, current.requestId);
    await task.wait(current.operation);
    this.current = undefined;
    this.done.push(step);

    const later = rest.flatMap(({ paths }) => paths.map(showPath));
    for (const path of step.paths.filter((path) => !later.includes(showPath(path)))) {
      this.known = put(this.known, path, at(goal.planned, ...path) ?? null);
      this.unfinished = this.unfinished.filter((field) => field !== showPath(path));
    }
  }

  /** Waits for the step that `cause` cut short, so that nothing is built on a guess about it. */
  async settle(cause: unknown, task: Task): Promise<void> {
    const { current } = this;
    if (!current || !isUnsettled(cause)) return;
    current.operation ??= (await task.runtime.cloud.trace(current.step, current.requestId, task.watch))?.operation;
    if (!current.operation) return;
    try {
      await task.wait(current.operation);
      this.done.push(current.step);
    } catch (outcome) {
      if (isUnsettled(outcome)) throw outcome;
    }
    this.current = undefined;
  }

  private disagreement(): Failure {
    const { name = "the call", paths = [] } = this.done.at(-1) ?? {};
    const what = paths.map(showPath).join(", ") || "the power state";
    return new Failure("failed", `The API accepted ${name}, but reading back shows that ${what} is not as planned.`);
  }
}

function harsher(level: Level, paths: readonly Path[], { ceiling }: Goal): Failure {
  return new Failure(
    "refused",
    `The object has changed since the plan. Changing ${paths.map(showPath).join(", ")} would now need level ` +
      `"${level}", and the plan allowed "${ceiling}". Plan again.`,
  );
}
