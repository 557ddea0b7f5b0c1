import { apartFrom, asDeclared, baselineOf, discrepanciesIn, isAmong, isDisruptive, isMissing } from "../baseline.ts";
import { encode } from "../codec.ts";
import { costOfSteps } from "../cost/cost.ts";
import type { Loss } from "../cost/loss.ts";
import { type Announcement, type Subject, subjectOf, verdictOn } from "../cost/verdict.ts";
import type { Change } from "../declare/method.ts";
import type { PowerState } from "../declare/resource.ts";
import { Failure, Forbidden } from "../diagnostic.ts";
import { exceeds, type Level } from "../level.ts";
import type { Discrepancy } from "../memory.ts";
import { changesBetween } from "../plan/changes.ts";
import { rebase } from "../plan/rebase.ts";
import { isHarmless, levelOf, type Step, stepsFor } from "../plan/steps.ts";
import { withSwap } from "../plan/swap.ts";
import { type Held, heldByOthers, holderOf, PATIENCE, Wait } from "../relations/hand-over.ts";
import type { Turn } from "../rollout/turn.ts";
import type { World } from "../scope.ts";
import {
  type Attributes,
  asObject,
  at,
  isEmpty,
  type JsonObject,
  type Path,
  put,
  showPath,
  showPaths,
  startsWith,
} from "../value.ts";
import { isSetByInsert } from "./answers.ts";
import { type Executor, type Job, type Move, POWER_POLL_MS, type Reading, wasMade } from "./executor.ts";
import { ReadBack, writerOf } from "./read-back.ts";
import { asSent } from "./sent.ts";
import type { Task } from "./task.ts";

/** The edit from `prior` to `planned`, to be made on whatever the object is now. */
export interface Goal {
  prior: Attributes;
  planned: Attributes;
  announced: Announcement;
  /** The config as written, for an update that the user asked for. Steady's own repairs are held only to a level. */
  written?: Attributes;
  declares(path: Path): boolean;
  /** The power state to end in; by default, the one that it is in. It is not asked again once we have changed that. */
  power?(now: Reading): Promise<PowerState | undefined> | PowerState | undefined;
  /** The object has just been created as planned. What only harmful steps could change is the server's answer. */
  isNew?: boolean;
  /** Leave the steps that this turns down. */
  only?(step: Step): boolean;
  /** Its place in a rollout. `isStranded` says whether an earlier run stopped the object and never started it. */
  rollout?: { turn: Turn; isStranded(): boolean };
  /** It makes a swap, or undoes an unfinished one that it does not ask for. `found` is the object as the apply found it. */
  swap?: { found: JsonObject | undefined };
}

export class Edit implements Job {
  readonly planned: Attributes;
  /** The power state that the goal asked for. */
  wanted: PowerState | undefined;
  readonly readBack: ReadBack;
  /** It has got as far as asking whether the object is ready on its new part. */
  hasTriedSwap = false;
  private want: Attributes = {};
  private handOver: Wait | undefined;

  constructor(
    private readonly executor: Executor,
    private readonly goal: Goal,
  ) {
    this.planned = goal.planned;
    this.readBack = new ReadBack(baselineOf(executor.memory), goal.isNew === true);
  }

  async stepsLeft(now: Reading, moves: Move[], task: Task): Promise<Step[]> {
    const done = moves.filter(({ result }) => result === "done").map(({ step }) => step);
    // Until we change the power ourselves, a stop or a start by someone else stands.
    if (!done.some(({ power }) => power)) this.wanted = await this.goal.power?.(now);
    return task.compute(this.executor.memory, (world) => this.plan(now, moves, done, world), { quiet: true });
  }

  async waits(now: Reading, steps: Step[], task: Task): Promise<boolean> {
    if (await this.readBack.waits(now, task)) return true;
    const isAsked = this.goal.written !== undefined;
    const pauses = isAsked && steps.some(({ power }) => power === "pause");
    if (this.isInFlux(now, steps) || (pauses && task.runtime.activity.isRecovering)) {
      await task.sleep(POWER_POLL_MS);
      return true;
    }
    const casualty = pauses && task.runtime.notes.firstCasualty();
    if (casualty) {
      const { noun } = this.executor.resource;
      const why = `${casualty} was stopped and could not be started again, so this apply stops no other ${noun}.`;
      throw new Failure("refused", `${why} Apply again once that is mended.`);
    }
    if (!isAsked || steps.length === 0) return false;
    const { rollout } = this.goal;
    return (
      (await this.awaitsHandOver(now, steps, task)) ||
      (await rollout?.turn.precedes(now, steps, rollout.isStranded())) ||
      this.awaitsProof(now, steps, task)
    );
  }

  /** The old part of a swap is given up only once the object is ready on the new one. */
  private async awaitsProof({ have }: Reading, [next]: Step[], task: Task): Promise<boolean> {
    const { resource, moves } = this.executor;
    if (next?.ofSwap !== "forward" || !next.isAfterStart) return false;
    this.hasTriedSwap = true;
    if (resource.power?.isChanging(have)) return task.sleep(POWER_POLL_MS).then(() => true);
    return (
      resource.power?.state(have) === "running" && (await this.goal.rollout?.turn.awaitReady(have, moves)) === true
    );
  }

  /** Where `state` still differs from the goal. Once the job is done, those are the server's answers. */
  discrepanciesWith(state: Attributes, world: World): Discrepancy[] {
    const { fields } = this.executor.resource;
    return discrepanciesIn(changesBetween(fields, state, this.targetFor(state, world), world));
  }

  private targetFor(live: Attributes, world: World): Attributes {
    let { prior, planned } = this.goal;
    // The first call to clear a value saw it in place, also where the plan did not.
    for (const { step, job, before, result } of this.executor.moves.toReversed()) {
      if (job === this && step.renews && result === "done") prior = put(prior, step.renews, null);
      for (const path of (job === this && step.overwrites) || []) prior = put(prior, path, at(live, ...path) ?? null);
      for (const path of (job === this && step.clears) || []) {
        [prior, planned] = [put(prior, path, null), put(planned, path, at(before.have, ...path) ?? null)];
      }
    }
    return rebase(this.executor.resource.fields, { prior, planned, live }, world);
  }

  private plan({ live, have }: Reading, moves: Move[], done: Step[], world: World): Step[] {
    const { goal, executor } = this;
    const { resource } = executor;
    const { fields } = resource;
    const target = this.targetFor(have, world);
    const isWritten = ({ path }: Change) => writerOf(path, moves) !== undefined;
    const unmet = moves.length > 0 ? changesBetween(fields, have, target, world).filter(isWritten) : [];
    this.readBack.note(unmet, moves);

    const left = changesBetween(fields, have, target, world, executor.unfinished).filter((one) => !isWritten(one));
    const changes = goal.swap ? withSwap(resource, left, target, world) : left;
    // The new part is what the plan says. It takes nothing from the one that a read shows.
    const swapped = changes.find(({ swaps }) => swaps)?.path.slice(0, 1);
    const want = swapped ? put(target, swapped, at(goal.planned, ...swapped) ?? null) : target;
    const impossible = changes.filter(({ method }) => ["replace", "refuse"].includes(method.effect));
    if (impossible.length > 0 && !goal.isNew)
      throw harsher(
        "replace",
        impossible.map(({ path }) => path),
        goal,
      );

    // Where the server is known not to echo, it is sent what was declared.
    const declared = asDeclared(want, executor.asked);
    const current = encode(fields, have, world);
    const held = this.stillHeld(changes.map(({ path }) => path));
    const sent = held.length > 0 ? asSent(live, current, encode(fields, asDeclared(have, held), world)) : live;
    const api = { live: asObject(sent), current, request: encode(fields, declared, world) };
    const isFinal = done.some(({ ofSwap, isAfterStart, paths }) => ofSwap && isAfterStart && paths.length > 0);
    const swap = goal.swap && { ...goal.swap, live, isFinal, isManaged: () => false };
    const { declares, written } = goal;
    const work = { fields, address: resource.address(have), have, want, world, declares, written, api, swap };
    const isHarmful = (change: Change) => isDisruptive(change) || !stepsFor(resource, [change], work).every(isHarmless);
    // What the insert left out is worth one more call. What it rewrote would only be rewritten again.
    const wasRewritten = (change: Change) => !isEmpty(change.from) && isSetByInsert(resource, change, world);
    const follows = (change: Change) => resource.createsInSteps && !isSetByInsert(resource, change, world);
    const isPossible = (change: Change) => follows(change) || (!isHarmful(change) && !wasRewritten(change));
    const possible = goal.isNew ? changes.filter(isPossible) : changes;
    const steps = stepsFor(resource, possible, work, this.wanted).filter(
      (step) => !wasMade(step, moves) && (goal.only?.(step) ?? true),
    );
    // If we have just started it, bringing it down again interrupts nothing.
    const started = done.some(({ power }) => power === "up");
    this.judge(
      steps.filter(({ power }) => !(started && power === "up")),
      want,
      done,
      world,
    );
    this.want = want;
    return steps;
  }

  /** The declared values that the object is taken to have, whatever reads show. `changing` are yet to be written. */
  private stillHeld(changing: Path[]): Discrepancy[] {
    const { asked, moves, memory, unfinished } = this.executor;
    const written = moves.flatMap(({ step, result }) => (result === "done" ? step.paths : []));
    const resent = changing.filter((path) => unfinished.includes(showPath(path)));
    const untouched = apartFrom(baselineOf(memory).filter(isMissing), [...written, ...resent]);
    return [...asked, ...untouched, ...this.readBack.news].filter(
      (known, index, all) => known.declared !== null && !isAmong(all.slice(0, index), known),
    );
  }

  private judge(steps: Step[], want: Attributes, done: Step[], { defaults }: World): void {
    const { resource } = this.executor;
    const { announced, written, prior, planned } = this.goal;
    if (!written) {
      const level = levelOf(steps);
      const causes = steps.flatMap((step) => (step.level === level ? step.paths : []));
      if (exceeds(level, announced.level)) throw harsher(level, causes, this.goal);
      return;
    }
    // What one of our own steps has just drawn, such as an ephemeral IP, is nobody's loss.
    const ours = done.flatMap(({ paths, unknownAfter = [] }) => [...paths, ...unknownAfter]);
    const isOurs = ({ path }: Loss) => path !== undefined && ours.some((prefix) => startsWith(path, prefix));
    const cost = costOfSteps(resource, steps, want, written);
    const subject: Subject = subjectOf(resource, prior, planned.max_disruption ?? null);
    const felt = { ...cost, losses: cost.losses.filter((lost) => !isOurs(lost)) };
    const { refusals, diagnostics } = verdictOn(subject, felt, { defaults, announced });
    if (refusals.length > 0) throw new Forbidden(diagnostics);
  }

  private isInFlux({ have }: Reading, steps: Step[]): boolean {
    const { power } = this.executor.resource;
    if (!power?.isChanging(have)) return false;
    return power.wanted(this.planned) !== undefined || steps.some((step) => step.power || step.needsStop);
  }

  /** Names what it was waiting for, if that is why the time ran out. */
  rethrow(cause: unknown): never {
    this.handOver?.rethrow(cause);
    throw cause;
  }

  /** Nothing is given up until all that is to be taken is free, unless the holder waits for just that. */
  private async awaitsHandOver({ have }: Reading, [next]: Step[], task: Task): Promise<boolean> {
    const { resource } = this.executor;
    const { activity } = task.runtime;
    const held = await heldByOthers(resource, have, this.want, task);
    this.handOver?.end();
    if (held.length === 0) return false;
    const id = holderOf(resource, have);
    const releases = next !== undefined && !next.power && (next.losses?.length ?? 0) > 0;
    this.handOver ??= new Wait(task, PATIENCE.taker, () => this.goal.rollout?.turn.isHeld === true);
    const { handOver } = this;
    return activity.whileWaiting(
      id,
      held.map(({ by }) => by.key),
      async () => {
        if (releases && activity.isDeadlocked(id)) return this.checkRoomForExchange(held, task);
        await handOver.forRelease(held);
        return true;
      },
    );
  }

  /** Two members that exchange something both lack it for a moment. */
  private checkRoomForExchange(held: Held[], { runtime: { activity } }: Task): false {
    const rival = held.find(({ by }) => {
      const theirs = activity.turns.get(by.id);
      return theirs && this.goal.rollout?.turn.excludes(theirs);
    });
    if (!rival) return false;
    const why = `${rival.by.title} has ${rival.title}, and waits for something of this one. So both would be interrupted at once.`;
    throw new Failure("refused", `${why} Raise max_unavailable to 2 for this apply, or free one of the two first.`);
  }
}

function harsher(level: Level, paths: readonly Path[], { announced }: Goal): Failure {
  return new Failure(
    "refused",
    `The object has changed since the plan. Changing ${showPaths(paths)} would now need level "${level}", ` +
      `and the plan allowed "${announced.level}". Plan again.`,
  );
}
