import { asDeclared, baselineOf, isOldValue } from "../baseline.ts";
import { needsBeta } from "../beta.ts";
import { withoutUnknowns } from "../codec.ts";
import { describe, type PowerState, type Resource } from "../declare/resource.ts";
import { type Diagnostic, error, Forbidden, failedAs, InputError, messageOf } from "../diagnostic.ts";
import {
  type Discrepancy,
  type Memory,
  type Overwritten,
  type Ownership,
  type Stop,
  type Unfinished,
  withFindings,
} from "../memory.ts";
import { changesBetween } from "../plan/changes.ts";
import { rememberDrift } from "../plan/drift.ts";
import { checkTargets } from "../plan/preflight.ts";
import { wantedPower } from "../plan/steps.ts";
import { holderOf } from "../relations/hand-over.ts";
import { keysOf, linksAmong, usesInConfig, usesOf, withoutLinks } from "../relations/uses.ts";
import { Turn } from "../rollout/turn.ts";
import { type Attributes, asObject, at, hasUnknown, isEmpty, type JsonObject, put, showPath } from "../value.ts";
import { Edit } from "./edit.ts";
import { Executor, type Reading, touches } from "./executor.ts";
import { awaitMembers } from "./members.ts";
import type { Outcome } from "./ports.ts";
import { catchUp } from "./read.ts";
import { type ApplyRequest, keepingClaims, selectionsIn, type Target, targetOf } from "./record.ts";
import { pauseIn, restore } from "./restore.ts";
import { SwapBack } from "./swap-back.ts";
import { LAST_READ_LIMIT, type Task } from "./task.ts";
import { UpdateBaseline } from "./update-baseline.ts";

export async function update(
  resource: Resource,
  prior: Attributes,
  shown: Attributes,
  request: ApplyRequest,
  task: Task,
): Promise<Outcome> {
  if (request.memory.intent?.level !== "live") {
    const [problem] = await task.compute(request.memory, (world) => checkTargets(resource, prior, shown, world), {
      quiet: true,
    });
    if (problem) throw new InputError(problem.summary, problem.detail, problem.path);
  }
  const memory = await catchUp(resource, prior, request.memory, task);
  const target = await targetOf(resource, shown, request, task);
  const executor = new Executor(resource, await withRecorded(resource, prior, target.planned, memory, task), memory);
  executor.beta = [prior, target.planned].some((value) => needsBeta(resource.fields, value, task.defaults));
  const work = new Update(executor, prior, target, memory, task);
  return work.run().catch((cause) => work.failed(cause));
}

class Update {
  private readonly resource: Resource;
  /** The stop that we found the object in. */
  private stop: Stop | undefined;
  private edit: Edit | undefined;
  private turn: Turn | undefined;
  private found: JsonObject | undefined;
  private readonly baseline: UpdateBaseline;

  constructor(
    private readonly executor: Executor,
    private readonly prior: Attributes,
    private readonly target: Target,
    private readonly memory: Memory,
    private readonly task: Task,
  ) {
    this.resource = executor.resource;
    this.stop = memory.findings?.stop;
    this.baseline = new UpdateBaseline(executor, target, task);
  }

  async run(): Promise<Outcome> {
    const { resource, executor, task } = this;
    const { planned, intent, declared, declares, written } = this.target;
    const first = await executor.observe(task);
    await this.baseline.begin(first.have);
    const prior = await this.withoutLostLinks(first.have);
    const power = (now: Reading) => this.wantedPower(now);
    this.found = first.live;
    this.turn = Turn.of(resource, planned, first.have, task);
    if (this.turn) task.runtime.activity.turns.set(holderOf(resource, prior), this.turn);
    const rollout = this.turn && { turn: this.turn, isStranded: () => this.stop?.ours === true };
    const swap = { found: first.live };
    this.edit = new Edit(executor, { prior, planned, announced: intent, written, declares, power, rollout, swap });
    await executor.run(this.edit, task, first).catch((cause) => this.edit?.rethrow(cause));
    const state = await executor.stateFrom(task, planned);
    const selectors = selectionsIn(state, intent.selectors, this.memory.findings?.selectors);
    // A stop that the config now asks for is no longer ours to undo.
    const found = resource.power?.state(state) === "stopped" ? this.stop : undefined;
    const stop = found && { ...found, ours: found.ours && !resource.power?.wanted(planned) };
    const drift = this.driftFrom(planned, state);
    const baseline = await this.baseline.afterSuccess(state, first.have, this.edit, {
      ownership: { declared },
      findings: { selectors },
    });
    const { findings } = withFindings(this.memory, { selectors, stop, baseline });
    const unready = await this.endTurn(state);
    // An update that only changes state has set nothing in motion.
    const isIdle = executor.moves.length === 0 && resource.members?.isAwaited(this.prior);
    const waited = isIdle ? { state } : await awaitMembers(resource, state, task);
    if (waited.trouble)
      unready.push(error(`${describe(resource, state)} was updated, but is not ready`, waited.trouble));
    return {
      state: waited.state,
      memory: { ownership: { declared, drift }, findings },
      diagnostics: [...task.diagnostics, ...unready],
    };
  }

  /** The change is made and stored, whether or not the object then becomes ready. */
  private async endTurn(state: Attributes): Promise<Diagnostic[]> {
    const { resource, turn } = this;
    const { moves } = this.executor;
    try {
      if (resource.power?.state(state) !== "running")
        turn?.leave(moves.some(({ step }) => step.power) ? "off" : "untouched");
      await turn?.awaitReady(state, moves);
      turn?.leave("ready");
      return [];
    } catch (cause) {
      const detail = [messageOf(cause), ...(turn?.fail(cause, moves) ?? [])].join("\n");
      return [error(`${describe(resource, state)} was updated, but is not known to be ready`, detail)];
    }
  }

  /** Undoes a swap, puts back what was left off, and starts the object again. Returns sentences on what was done. */
  private async recover(cause: unknown): Promise<string[]> {
    const { executor, edit, task } = this;
    const wanted = edit?.wanted;
    const [isStranded, hasTriedSwap] = [this.stop?.ours === true, edit?.hasTriedSwap === true];
    const back = new SwapBack(executor, { cause, found: this.found, isStranded, wanted, hasTriedSwap });
    const owed = () => (wanted !== "stopped" && (isStranded || pauseIn(executor.moves)) ? wanted : undefined);
    const work = async () => {
      await back.exchange(task);
      const restored = await restore(executor, owed(), edit?.readBack.news ?? [], task);
      const undone = back.report.splice(0);
      await back.cleanUp(task);
      return [...undone, ...restored, ...back.report];
    };
    return owed() ? task.runtime.activity.whileRecovering(work()) : work();
  }

  /**
   * What the config wants attached is attached at the end, also if the plan saw it in place. Leaving it out of the prior
   * state makes that one of the edits.
   */
  private withoutLostLinks(live: Attributes): Promise<Attributes> {
    const { resource, prior, task } = this;
    return task.compute(
      this.memory,
      (world) => {
        const held = keysOf(usesOf(resource, asDeclared(live, baselineOf(this.memory)), world));
        const wanted = keysOf(linksAmong(resource, usesInConfig(resource, this.target.written, prior, world)));
        return withoutLinks(
          resource,
          prior,
          wanted.filter((key) => !held.includes(key)),
          world,
        );
      },
      { quiet: true },
    );
  }

  async failed(cause: unknown): Promise<Outcome> {
    const { resource, executor, prior, task } = this;
    const last = executor.moves.at(-1);
    const problem = last && last.result !== "done" ? `${last.step.name}: ${messageOf(cause)}` : messageOf(cause);
    const moves = [...executor.moves];
    const halted = this.turn?.fail(cause, moves) ?? [];
    const restored = await this.recover(cause);
    const { state, isFresh, standing } = await task.uncancellable(LAST_READ_LIMIT, (reader) => this.reached(reader));
    const summary = failedAs(cause, "cancelled") ? "Cancelled the update of" : "Could not update";
    const detail = [problem, ...restored, ...halted, standing].join("\n");
    const path = cause instanceof InputError ? cause.path : undefined;
    const isUp = isFresh && resource.power?.state(state) !== "stopped";
    const unmet = isFresh ? await this.unmetIn(state) : [];
    const baseline = this.baseline.afterFailure(moves, this.edit, unmet);
    return {
      state: asObject(withoutUnknowns(executor.open ? keepingClaims(resource, state, executor.known) : state)),
      memory: {
        ...withFindings(this.memory, { stop: isUp ? undefined : this.lastStop(), baseline }),
        ownership: this.ownership(state, unmet),
        unfinished: {
          ...this.leftovers(),
          swap: (executor.live && resource.swap?.isUnfinished(executor.live)) || undefined,
        },
      },
      diagnostics: [
        ...task.diagnostics,
        ...(cause instanceof Forbidden && !last
          ? cause.diagnostics
          : [error(`${summary} ${describe(resource, prior)}`, detail, path)]),
      ],
    };
  }

  private async wantedPower({ live, have }: Reading): Promise<PowerState | undefined> {
    const { resource, prior, memory } = this;
    this.stop = await resource.power?.lastStop(live, this.stop, this.task);
    // The plan showed the start, or it took the object to be up, as one made without a refresh does.
    const expected = memory.findings?.stop?.ours || resource.power?.state(prior) !== "stopped";
    return wantedPower(resource, have, this.target.planned, expected ? { findings: { stop: this.stop } } : {});
  }

  /** Where the object stands after a failure. If it cannot be read, the last read has to do. */
  private async reached(reader: Task): Promise<{ state: Attributes; isFresh: boolean; standing: string }> {
    const { executor, prior } = this;
    const { power, noun } = this.resource;
    await executor.open?.attempt.locate(reader);
    await executor.outwaitLag(reader, { briefly: true });
    try {
      const { have } = await executor.observe(reader);
      const where = power ? `The ${noun} is ${power.state(have)}. ` : "";
      const standing = `${where}The state shows what was reached, and the next plan shows the rest.`;
      return { state: have, isFresh: true, standing };
    } catch (cause) {
      const state = executor.live ? await executor.stateFrom(reader, executor.known).catch(() => prior) : prior;
      const standing = failedAs(cause, "missing")
        ? `The ${noun} is gone, as the next plan will show.`
        : "Steady could not read it afterwards; the next refresh will.";
      return { state, isFresh: false, standing };
    }
  }

  private async unmetIn(state: Attributes): Promise<Discrepancy[]> {
    const { edit, memory } = this;
    if (!edit) return [];
    const compare = (task: Task) =>
      task.compute(memory, (world) => edit.discrepanciesWith(state, world), { quiet: true });
    return this.task.uncancellable(LAST_READ_LIMIT, compare).catch(() => []);
  }

  /** A new part reads otherwise than its plan spells it, and that is no drift. */
  private driftFrom(expected: Attributes, state: Attributes, earlier?: Overwritten[]): Overwritten[] | undefined {
    const { fields, swap } = this.resource;
    const hasSwapped = swap && this.executor.moves.some(({ step }) => step.ofSwap === "forward");
    return rememberDrift(
      fields,
      hasSwapped ? put(expected, [swap.field], state[swap.field] ?? null) : expected,
      state,
      earlier,
    );
  }

  private lastStop(): Stop | undefined {
    const pause = pauseIn(this.executor.moves);
    return pause ? this.resource.power?.ownStop(pause.before.live) : this.stop;
  }

  /** What was to be removed may still be there, so it stays ours. What still has another's value does not become ours. */
  private ownership(state: Attributes, unmet: Discrepancy[]): Ownership {
    const { ownership = {} } = this.memory;
    const { declared, inherited = [] } = ownership;
    const drift = this.driftFrom(this.executor.known, state, ownership.drift);
    const { open, unfinished, moves } = this.executor;
    const before = moves[0]?.before.have ?? state;
    const isSettled = !open && unfinished.length === 0;
    const claimOn = ({ path }: Discrepancy) =>
      path
        .map((_, index) => showPath(path.slice(0, index + 1)))
        .findLast((field) => this.target.declared.includes(field));
    const others = unmet.filter((one) => isSettled && isOldValue(one, before) && !isEmpty(one.returned)).map(claimOn);
    const gained = this.target.declared.filter((field) => !others.includes(field));
    const claims = [...new Set([...(declared ?? inherited), ...gained])];
    return { ...ownership, drift, ...(declared ? { declared: claims } : { inherited: claims }) };
  }

  /** The success of the operation will clear `unfinished`, so it is kept only if it covers all of that. */
  private leftovers(): Unfinished {
    const { open, unfinished } = this.executor;
    const covered = unfinished.every((field) => open?.step.paths.map(showPath).includes(field));
    const operation = covered ? open?.attempt.operation : undefined;
    if (!open || !operation || open.step.power) return { fields: unfinished, operation };
    const awaited = open.step.paths
      .filter((path) => !open.rest.some((later) => touches(later, path)))
      .map((path) => ({
        path,
        declared: at(open.job.planned, ...path) ?? null,
        returned: at(open.before.have, ...path) ?? null,
      }))
      .filter(({ declared }) => !hasUnknown(declared));
    return { fields: unfinished, operation, awaited };
  }
}

/** The prior state with the changes that need no call. A map keeps its old keys too, until the update has succeeded. */
function withRecorded(resource: Resource, prior: Attributes, planned: Attributes, memory: Memory, task: Task) {
  return task.compute(
    memory,
    (world) =>
      changesBetween(resource.fields, prior, planned, world)
        .filter(({ method }) => method.effect === "record" || method.effect === "defer")
        .reduce(
          (known, { path, field, from, to }) =>
            put(known, path, field.kind.shape === "map" ? { ...asObject(from), ...asObject(to) } : to),
          prior,
        ),
    { quiet: true },
  );
}
