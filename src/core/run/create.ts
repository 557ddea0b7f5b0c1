import { createHash } from "node:crypto";
import { discrepanciesIn, warnOfDiscrepancies } from "../baseline.ts";
import { withoutUnknowns } from "../codec.ts";
import type { Call } from "../declare/method.ts";
import { describe, type Resource } from "../declare/resource.ts";
import { type Diagnostic, diagnose, error, failedAs, isUnsettled, messageOf, warning } from "../diagnostic.ts";
import { parseImportId } from "../import-id.ts";
import type { Discrepancy, Findings, Unfinished } from "../memory.ts";
import { type Attributes, asObject, filterKeys } from "../value.ts";
import { changesAhead, insertFor, isSetByInsert } from "./answers.ts";
import { Attempt } from "./attempt.ts";
import { Edit } from "./edit.ts";
import { noteTakeOver } from "./evidence.ts";
import { Executor } from "./executor.ts";
import { readUntil } from "./lag.ts";
import { awaitMembers } from "./members.ts";
import type { Outcome, Trace } from "./ports.ts";
import { type ApplyRequest, keepingClaims, selectionsIn, type Target, targetOf } from "./record.ts";
import { LAST_READ_LIMIT, type Task } from "./task.ts";

export interface Created extends Outcome {
  /** Set if the API is known to have made nothing. */
  refusal?: "exists" | "other";
}

export async function create(
  resource: Resource,
  shown: Attributes,
  request: ApplyRequest,
  task: Task,
): Promise<Created> {
  const target = await targetOf(resource, shown, request, task);
  const { journal } = task.runtime;
  const call = await callFor(resource, target, task);
  const hash = createHash("sha256")
    .update(JSON.stringify([call.address, call.query, call.body]))
    .digest("hex");
  const generated = resource.generate?.(target.planned) as Attributes | undefined;
  const id = generated ? journal.idOf(hash) : resource.id(target.planned);
  const entry = id === undefined ? undefined : journal.read(id, task.warn);
  const earlierId = entry?.request === hash ? entry.requestId : undefined;
  if (!generated) return new Creation(resource, target, call, hash, task).run(earlierId);

  // The name that an interrupted create drew is used again, so that its object is found and not doubled.
  const drawn = id && earlierId && (await task.compute({}, (world) => parseImportId(resource, id, world)));
  const names = drawn ? filterKeys(drawn, (key) => key in generated) : generated;
  const named = { ...target, planned: { ...target.planned, ...names } };
  return new Creation(resource, named, await callFor(resource, named, task), hash, task).run(earlierId);
}

const callFor = (resource: Resource, target: Target, task: Task): Promise<Call> =>
  task.compute({}, (world) => insertFor(resource, target, world));

/** What became of a journalled attempt at the same request. */
interface Earlier {
  trace?: Trace;
  /** Why its operation failed, or why we cannot tell. */
  trouble?: unknown;
}

class Creation {
  private readonly id: string;
  private readonly name: string;
  /** The journalled request, if it may have made something that reads do not show yet. */
  private earlierId: string | undefined;

  constructor(
    private readonly resource: Resource,
    private readonly target: Target,
    private readonly call: Call,
    private readonly hash: string,
    private readonly task: Task,
  ) {
    this.id = resource.id(target.planned);
    this.name = describe(resource, target.planned);
  }

  /** `requestId` is that of a journalled attempt at the same request. */
  async run(requestId: string | undefined): Promise<Created> {
    const { task } = this;
    const { trace, trouble } = requestId ? await this.inquire(requestId) : {};
    const hasSucceeded = trace?.operation !== undefined && !trouble;
    const look = () => this.resource.observe(this.target.planned, task);
    const existing = await readUntil(task, look, (live) => live !== undefined || !hasSucceeded);
    if (!existing) {
      this.earlierId = trace || trouble ? requestId : undefined;
      // A request whose end we have not seen may yet be carried out. Under the same id that happens only once.
      const outcome = await this.insert(new Attempt(this.call, trace && !isUnsettled(trouble) ? undefined : requestId));
      return outcome.refusal === "exists" && isUnsettled(trouble) ? this.stoppedWaiting(trouble) : outcome;
    }

    if (isUnsettled(trouble)) return this.stoppedWaiting(trouble);
    if (!trace?.made(existing) || failedAs(trouble, "exists")) return this.alreadyExists();
    noteTakeOver(this.id, task.runtime.journal);
    const detail = "An earlier apply created it, but ended before that was stored.";
    task.warn(warning(`Finishing the interrupted creation of ${this.name}`, detail));
    return trouble ? this.tainted(trouble) : this.finish();
  }

  private async inquire(requestId: string): Promise<Earlier> {
    const { task } = this;
    const earlier: Earlier = {};
    try {
      earlier.trace = await task.trace(this.call, requestId);
      if (earlier.trace?.operation) await task.wait(earlier.trace.operation);
    } catch (trouble) {
      if (failedAs(trouble, "cancelled", "timeout")) throw trouble;
      earlier.trouble = trouble;
    }
    return earlier;
  }

  private async insert(attempt: Attempt, count = 1): Promise<Created> {
    const { task } = this;
    task.watch.signal.throwIfAborted();
    task.runtime.journal.write(this.id, { requestId: attempt.requestId, request: this.hash }, task.warn);
    try {
      await attempt.run(task);
    } catch (cause) {
      if (isUnsettled(cause)) return this.unsettled(cause, attempt);
      const found = await this.leftBehind(cause, attempt);
      if (found === "ours") return this.tainted(cause);
      // What a failed operation leaves behind may not show yet.
      if (found === "another" || !attempt.operation) this.withdraw();
      if (found === "another") return this.alreadyExists();
      if (found === "nothing" && (await task.backOff(cause, count)))
        return this.insert(new Attempt(this.call), count + 1);
      return { ...this.failed(cause), refusal: found === "nothing" ? "other" : undefined };
    }
    return this.finish();
  }

  /** Takes an attempt that made nothing out of the journal. */
  private withdraw(): void {
    const { journal } = this.task.runtime;
    if (this.earlierId) journal.write(this.id, { requestId: this.earlierId, request: this.hash }, this.task.warn);
    else journal.drop(this.id);
  }

  /** What has the name after a failed insert. "Already exists" may be about a part, such as the boot disk. */
  private leftBehind(cause: unknown, { operation, requestId }: Attempt) {
    const judge = async (last: Task) => {
      const look = () => this.resource.observe(this.target.planned, last);
      const live = await readUntil(last, look, (seen) => seen !== undefined || !failedAs(cause, "exists"), {
        briefly: true,
      });
      if (!live) return "nothing";
      if (!operation || failedAs(cause, "exists")) return "another";
      const trace = await last.trace(this.call, requestId);
      if (!trace) return "unknown";
      return trace.made(live) ? "ours" : "another";
    };
    return this.task.uncancellable(LAST_READ_LIMIT, judge).catch(() => "unknown" as const);
  }

  /** Makes what a create cannot, such as an address's labels. The object is healthy, so no trouble here taints it. */
  private async finish(): Promise<Created> {
    const { resource, task, name } = this;
    const { planned, declares, intent } = this.target;
    let executor = new Executor(resource, planned);
    try {
      const found = await readUntil(task, () => executor.find(task), Boolean);
      const first = found && !resource.power?.isChanging(found.have) ? found : await executor.observeAtRest(task);
      executor = new Executor(resource, planned, {
        findings: { selectors: selectionsIn(first.have, intent.selectors) },
      });
      executor.live = first.live;
      const power = () => resource.power?.wanted(planned);
      const announced = { level: resource.createsInSteps ? "replace" : "restart" } as const;
      const edit = new Edit(executor, { prior: {}, planned, announced, declares, power, isNew: true });
      await executor.run(edit, task, first);
      const state = await executor.stateFrom(task, planned);
      const baseline = await this.answersIn(state, task);
      return this.holding(await this.onceReady(state), { baseline });
    } catch (cause) {
      await task.uncancellable(LAST_READ_LIMIT, async (last) => executor.open?.attempt.locate(last));
      await task.uncancellable(LAST_READ_LIMIT, (last) => executor.outwaitLag(last, { briefly: true }));
      const state = await this.lastRead();
      // Without an error, the engine would go on to delete the object that this one replaces.
      if (state === null) return this.failed(cause);
      task.warn(
        warning(`${name} was created, but is not finished`, `${messageOf(cause)}\nThe next plan shows what is left.`),
      );
      const { open } = executor;
      const answers = async (last: Task) => state && this.answersIn(state, last, { ofInsert: true });
      const baseline = await task.uncancellable(LAST_READ_LIMIT, answers).catch(() => undefined);
      const held = state && open ? keepingClaims(resource, state, planned) : state;
      return this.holding(held, { operation: open?.attempt.operation, baseline });
    }
  }

  /**
   * An error taints the object, and keeps the engine from handing it to its dependants and from deleting the one that it
   * replaces. That is right only if none of its members is of any use.
   */
  private async onceReady(created: Attributes): Promise<Attributes> {
    const { state, trouble, isNoneUp } = await awaitMembers(this.resource, created, this.task);
    const summary = `${this.name} was created, but is not ready`;
    const tainted = "None of its members is up, so it is tainted. If it recovers, untaint it to keep it.";
    if (trouble) this.task.warn(isNoneUp ? error(summary, `${trouble}\n${tainted}`) : warning(summary, trouble));
    return state;
  }

  /** What the next plan would change. If the calls after the insert did not end, their work stays for that plan. */
  private answersIn(state: Attributes, task: Task, { ofInsert = false } = {}): Promise<Discrepancy[]> {
    const { resource } = this;
    const { written, declared, intent } = this.target;
    const memory = { ownership: { declared }, findings: { selectors: selectionsIn(state, intent.selectors) } };
    return task.compute(
      memory,
      (world) =>
        discrepanciesIn(
          changesAhead(resource, written, state, world).filter(
            (change) => !ofInsert || isSetByInsert(resource, change, world),
          ),
        ),
      { quiet: true },
    );
  }

  /** What a failed operation left behind goes into state, where the error taints it. */
  private async tainted(cause: unknown): Promise<Created> {
    const state = await this.lastRead();
    if (state === null) return this.failed(cause);
    this.task.warn(diagnose(`Could not create ${this.name}`, cause));
    return this.holding(state);
  }

  private async unsettled(cause: unknown, attempt: Attempt): Promise<Created> {
    if (!failedAs(cause, "cancelled")) return this.stoppedWaiting(cause);
    await this.task.uncancellable(LAST_READ_LIMIT, (last) => attempt.locate(last));
    if (!attempt.operation) return this.stoppedWaiting(cause);
    const detail = "The run was cancelled. The next plan waits for the creation to end.";
    this.task.warn(warning(`${this.name} is still being created`, detail));
    return this.holding(undefined, { operation: attempt.operation });
  }

  /** Null if the object is not there, and undefined if it cannot be read. */
  private lastRead(): Promise<Attributes | null | undefined> {
    const { planned } = this.target;
    const executor = new Executor(this.resource, planned);
    return this.task
      .uncancellable(LAST_READ_LIMIT, (last) => executor.observe(last).then(() => executor.stateFrom(last, planned)))
      .catch((cause) => (failedAs(cause, "missing") ? null : undefined));
  }

  /** Without a read, the plan stands in for the state until the next refresh. */
  private holding(read: Attributes | undefined, { operation, baseline = [] }: Unfinished & Findings = {}): Created {
    const { planned, declared, intent } = this.target;
    const state = read ?? { ...asObject(withoutUnknowns(planned)), id: this.id };
    const selectors = selectionsIn(state, intent.selectors);
    this.task.runtime.journal.close(this.id);
    warnOfDiscrepancies(this.name, baseline).forEach(this.task.warn);
    const memory = {
      ownership: { declared },
      unfinished: { operation, creating: read ? undefined : true },
      findings: { selectors, baseline: baseline.length > 0 ? baseline : undefined },
    };
    return { state, memory, diagnostics: this.task.diagnostics };
  }

  /** With a state and an error the object would be tainted; with a warning, the one that it replaces would be deleted. */
  private stoppedWaiting(cause: unknown): Created {
    const detail =
      `${messageOf(cause)}\nThe creation may have succeeded, or may yet. Apply again from this folder, and Steady ` +
      `picks it up. From anywhere else, import it once it exists:\n\n${this.importHint()}`;
    return this.nothing(error(`Stopped waiting for ${this.name}`, detail));
  }

  private alreadyExists(): Created {
    const detail =
      "Steady has no proof that this apply created it, and has left it alone. If it is the object being replaced, the " +
      `new one needs another name, or must be created after the old one is deleted. To manage it, import it:\n\n${this.importHint()}`;
    return { ...this.nothing(error(`${this.name} already exists`, detail)), refusal: "exists" };
  }

  private failed(cause: unknown): Created {
    return this.nothing(diagnose(`Could not create ${this.name}`, cause));
  }

  private importHint(): string {
    return this.task.runtime.importHint(this.resource.type, this.id);
  }

  private nothing(problem: Diagnostic): Created {
    return { state: null, memory: {}, diagnostics: [...this.task.diagnostics, problem] };
  }
}
