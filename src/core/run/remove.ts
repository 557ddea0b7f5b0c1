import { subjectOf, verdictOn } from "../cost/verdict.ts";
import { isAbandoned, undeletable } from "../declare/controls.ts";
import { type Claims, describe, type Resource } from "../declare/resource.ts";
import { type Diagnostic, error, Failure, Forbidden, hasErrors, messageOf, warning } from "../diagnostic.ts";
import type { Memory, PlannedRemoval } from "../memory.ts";
import { claimsFrom, claimsInNotes, costOfDeletion, type DeletePlan, deletionOf, effectsOf } from "../plan/removal.ts";
import type { Step } from "../plan/steps.ts";
import { PATIENCE, Wait } from "../relations/hand-over.ts";
import { objectionsOfNewCap } from "../relations/objections.ts";
import type { Blocker } from "../relations/relation.ts";
import { Turn } from "../rollout/turn.ts";
import type { World } from "../scope.ts";
import { type Attributes, asText } from "../value.ts";
import { Attempt } from "./attempt.ts";
import { wasTakenOver } from "./evidence.ts";
import { Executor, type Job, type Move, type Reading, wasMade } from "./executor.ts";
import { readUntil } from "./lag.ts";
import type { Outcome } from "./ports.ts";
import { catchUp } from "./read.ts";
import { RESTORE_LIMIT } from "./restore.ts";
import { LAST_READ_LIMIT, type Task } from "./task.ts";

export async function remove(resource: Resource, prior: Attributes, stored: Memory, task: Task): Promise<Outcome> {
  const name = describe(resource, prior);
  const gone = { state: null, memory: {}, diagnostics: task.diagnostics };
  if (isAbandoned(prior)) return gone;
  if (wasTakenOver(asText(prior.id), task.runtime.journal)) {
    const detail = "This apply took the same object over as its replacement, so it was left alone.";
    task.warn(warning(`${name} was not replaced`, detail));
    return gone;
  }

  const memory = await catchUp(resource, prior, stored, task);
  const executor = new Executor(resource, prior, memory);
  const first = await executor.find(task);
  if (!first) return gone;
  // Such as its own replacement, if `create_before_destroy` found the name free.
  if (isYounger(resource, first.have, prior)) {
    const detail = "The object of that name was created after the one that the plan was to delete, and was left alone.";
    task.warn(warning(`${name} was gone already`, detail));
    return gone;
  }

  const announced = stored.intent?.removal;
  const turn = turnOf(resource, first.have, announced, task);
  const job = new Delete(resource, prior, memory, announced, turn, task);
  try {
    await executor.run(job, task, first);
    // A replacement under the same name must not find the old object. The delete is done, whatever these reads meet.
    const look = () => resource.observe(prior, { defaults: task.defaults, get: task.get, warn() {} });
    if (executor.moves.length > 0) await readUntil(task, look, (live) => !live).catch(() => {});
  } catch (cause) {
    // Only a read proves anything: a 404 may be about something else, and a delete that we lost may have worked.
    const isGone = async (last: Task) => !(await resource.observe(prior, last));
    if (!(await task.uncancellable(LAST_READ_LIMIT, isGone).catch(() => false))) {
      const problems = await failure(cause, name, executor, turn?.fail(cause, executor.moves) ?? [], task);
      return {
        state: prior,
        memory: { ...memory, unfinished: { ...memory.unfinished, operation: executor.open?.attempt.operation } },
        diagnostics: [...task.diagnostics, ...problems],
      };
    }
  }
  turn?.leave(announced?.turn?.returns && !turn.wasOff ? "absent" : "off");
  const detached = executor.moves.flatMap(({ step, result }) => (result === "done" && step.affects ? [step] : []));
  task.runtime.activity.detached.set(resource.id(prior), detached);
  return gone;
}

/** The delete that follows a create, under `create_before_destroy`, is handed nothing of its plan. */
function turnOf(resource: Resource, have: Attributes, announced: PlannedRemoval | undefined, task: Task) {
  const { rollout } = resource;
  const group = announced ? announced.turn?.group : rollout?.groupOf(have, have, task.defaults);
  return rollout && group && new Turn(resource, rollout, [group], task);
}

function isYounger({ deletion }: Resource, live: Attributes, prior: Attributes): boolean {
  const birthField = deletion?.birthField;
  return birthField !== undefined && Date.parse(asText(prior[birthField])) < Date.parse(asText(live[birthField]));
}

class Delete implements Job {
  readonly planned = null;
  private blockers: Blocker[] = [];
  private hasBegun = false;
  private readonly wait: Wait;

  /** `announced` is absent if the engine showed the plan no old object, as for some tainted ones. */
  constructor(
    private readonly resource: Resource,
    private readonly prior: Attributes,
    private readonly memory: Memory,
    private readonly announced: PlannedRemoval | undefined,
    private readonly turn: Turn | undefined,
    task: Task,
  ) {
    this.wait = new Wait(task, PATIENCE.deleter);
  }

  async stepsLeft({ have }: Reading, moves: Move[], task: Task): Promise<Step[]> {
    const { resource, prior, announced } = this;
    const deletion = await task.compute(
      this.memory,
      (world) => deletionOf(resource, { ...have, ...announced?.precautions }, world, this.claims(world, task)),
      {
        quiet: true,
      },
    );
    const steps = deletion.steps.filter((step) => !wasMade(step, moves));

    const { successor, requested = true } = announced ?? {};
    const guarded = undeletable(resource, prior) ? prior : { ...have, ...announced?.precautions };
    const cost = { ...costOfDeletion(resource, guarded, steps, successor !== undefined), requested };
    const subject = subjectOf(resource, prior, successor?.cap);
    const { diagnostics } = verdictOn(subject, cost, { defaults: task.defaults, announced });
    if (hasErrors(diagnostics)) throw new Forbidden(diagnostics);
    const objections = announced ? objectionsOfNewCap(announced, subject.title, effectsOf(steps), task.defaults) : [];
    if (objections.length > 0) throw new Forbidden(objections);
    this.blockers = deletion.blockers;
    if (!this.hasBegun) this.begin(deletion, subject.title, announced?.shown ? [] : diagnostics, task);
    return steps;
  }

  async waits(now: Reading, steps: Step[]): Promise<boolean> {
    return (await this.awaitsBlockers()) || (await this.turn?.precedes(now, steps)) === true;
  }

  private async awaitsBlockers(): Promise<boolean> {
    const { blockers } = this;
    if (blockers.length === 0) return false;
    const isHopeless = blockers.some(({ kind }) => kind === "unreadable");
    if (!isHopeless && (await this.wait.goesOn(blockers.map(({ by }) => by.id)))) return true;
    // The API may only be slow to show that a use has ended, so it has the last word on that.
    const final = blockers.filter(({ kind }) => kind !== "user");
    if (final.length > 0) throw new Failure("refused", final.map(({ reason }) => reason).join("\n"));
    return false;
  }

  private claims(world: World, { runtime: { notes } }: Task): Claims {
    const kept = this.announced?.kept ?? [];
    const isManaged = claimsInNotes({ notes, waitUntil() {} }, world).isManaged;
    return claimsFrom((key, ask) => kept.includes(key) || ask(), { isManaged, isWanted: () => false });
  }

  private begin({ steps, blockers }: DeletePlan, title: string, unheard: Diagnostic[], task: Task): void {
    const [id, successor] = [this.resource.id(this.prior), this.announced?.successor?.id];
    const effects = effectsOf(steps);
    task.runtime.notes.noteRemoval({ id, title, successor, capped: false, effects, blockers, begun: true });
    unheard.forEach(task.warn);
    this.hasBegun = true;
  }
}

/** Takes back the steps that came before the one that failed, and says how things stand. */
async function failure(
  cause: unknown,
  name: string,
  executor: Executor,
  halted: string[],
  task: Task,
): Promise<Diagnostic[]> {
  const last = executor.moves.at(-1);
  if (cause instanceof Forbidden && !last) return cause.diagnostics;
  const isDeleting = executor.open?.rest.length === 0;
  const mayHaveActed = executor.moves.some(({ step, result }) => step.undo && result !== "refused");
  const report =
    mayHaveActed && !isDeleting ? await task.uncancellable(RESTORE_LIMIT, (patient) => undo(executor, patient)) : [];
  const made = executor.moves.filter(({ step, result }) => step.undo && result === "done").map(({ step }) => step.name);
  const standing =
    isDeleting && made.length > 0 ? [`The delete may yet succeed, so ${made.join(", ")} was not undone.`] : [];
  const problem = last && last.result !== "done" ? `${last.step.name}: ${messageOf(cause)}` : messageOf(cause);
  return [error(`Could not delete ${name}`, [problem, ...report, ...standing, ...halted].join("\n"))];
}

async function undo(executor: Executor, task: Task): Promise<string[]> {
  // A snapshot that is still being taken is no reason to leave the disk detached.
  if (executor.open?.step.undo) await executor.settle(task);
  const report: string[] = [];
  for (const move of executor.moves.toReversed()) {
    const { step, result, before } = move;
    const call = result === "done" || result === "open" ? step.undo?.(before.have) : undefined;
    if (!call) continue;
    const what = step.affects ? `${step.name} on ${step.affects.on.title}` : step.name;
    try {
      await new Attempt(call).runPatiently(task);
      report.push(`Steady undid ${what}.`);
      await awaitUndone(move, executor, task);
    } catch (cause) {
      report.push(`Steady could not undo ${what}: ${messageOf(cause)}`);
    }
  }
  return report;
}

/** A next delete that still saw the step as made would skip it, and it may be all that spares a disk. */
async function awaitUndone({ step, job }: Move, executor: Executor, task: Task): Promise<void> {
  const stepsLeft = async () => job.stepsLeft(await executor.observe(task), [], task);
  const isDueAgain = (steps: Step[]) =>
    steps.some(({ name, address }) => name === step.name && address === step.address);
  await readUntil(task, stepsLeft, isDueAgain).catch(() => {});
}
