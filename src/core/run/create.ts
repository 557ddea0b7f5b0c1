import { createHash } from "node:crypto";
import { encode, withoutUnknowns } from "../codec.ts";
import type { Call } from "../declare/method.ts";
import { describe, type Resource } from "../declare/resource.ts";
import { type Diagnostic, diagnose, error, failedAs, isUnsettled, messageOf, warning } from "../diagnostic.ts";
import type { Memory } from "../memory.ts";
import { rootScope } from "../scope.ts";
import { type Attributes, asObject, type JsonObject, showPath } from "../value.ts";
import { Executor } from "./executor.ts";
import type { Outcome, Trace } from "./ports.ts";
import { type ApplyRequest, selectionsIn, type Target, targetOf } from "./record.ts";
import { newRequestId } from "./request-id.ts";
import type { Task } from "./task.ts";
import { LAST_READ_LIMIT } from "./update.ts";

/** Objects handed to the engine by this process. Their journal entries are no evidence for a second resource. */
const delivered = new WeakMap<object, Set<string>>();

export async function create(
  resource: Resource,
  shown: Attributes,
  request: ApplyRequest,
  task: Task,
): Promise<Outcome> {
  const target = await targetOf(resource, shown, request, task);
  const outcome = await new Creation(resource, target, task).run();
  const { journal } = task.runtime;
  if (outcome.state) delivered.set(journal, (delivered.get(journal) ?? new Set()).add(resource.id(outcome.state)));
  return outcome;
}

class Creation {
  private readonly id: string;
  private readonly name: string;
  private operation: string | undefined;

  constructor(
    private readonly resource: Resource,
    private readonly target: Target,
    private readonly task: Task,
  ) {
    this.id = resource.id(target.planned);
    this.name = describe(resource, target.planned);
  }

  async run(): Promise<Outcome> {
    const { resource, task, id } = this;
    const { journal } = task.runtime;
    const call = await this.call();
    const request = createHash("sha256")
      .update(JSON.stringify([call.address, call.query, call.body]))
      .digest("hex");

    const earlier = await this.earlierAttempt(call, request);
    const existing = await resource.observe(this.target.planned, task);
    if (existing && !earlier?.made(existing)) return this.alreadyExists();
    if (existing) {
      task.warn(
        warning(
          `Finishing the interrupted creation of ${this.name}`,
          "An earlier apply created it, but ended before that was stored.",
        ),
      );
      return earlier?.failure ? this.failed(earlier.failure) : this.finish(existing);
    }

    const requestId = newRequestId();
    journal.write(id, { requestId, request }, task.warn);
    try {
      this.operation = await task.submit(call, requestId);
      await task.wait(this.operation);
    } catch (cause) {
      if (isUnsettled(cause)) return this.unsettled(cause, call, requestId);
      if (this.operation && !failedAs(cause, "exists")) return this.failed(cause);
      journal.drop(id);
      return failedAs(cause, "exists")
        ? this.alreadyExists()
        : this.nothing(diagnose(`Could not create ${this.name}`, cause));
    }
    return this.finish();
  }

  private call(): Promise<Call> {
    const { resource } = this;
    const { planned, declares } = this.target;
    return this.task.compute({}, (world) =>
      resource.create({
        address: resource.address(planned),
        have: {},
        want: planned,
        scope: rootScope(world, planned),
        live: {},
        current: {},
        request: encode(resource.fields, planned, world),
        declares,
      }),
    );
  }

  /** The journalled attempt at this same request, once its operation has ended. */
  private async earlierAttempt(call: Call, request: string): Promise<(Trace & { failure?: unknown }) | undefined> {
    const { journal, cloud } = this.task.runtime;
    const entry = delivered.get(journal)?.has(this.id) ? undefined : journal.read(this.id, this.task.warn);
    if (entry?.request !== request) return undefined;
    const trace = await cloud.trace(call, entry.requestId, this.task.watch);
    try {
      if (trace?.operation) await this.task.wait(trace.operation);
      return trace;
    } catch (failure) {
      if (isUnsettled(failure) || !trace) throw failure;
      return failedAs(failure, "exists") ? undefined : { ...trace, failure };
    }
  }

  /** Makes what a create cannot, such as an address's labels. The object is healthy, so no trouble here taints it. */
  private async finish(seen?: JsonObject): Promise<Outcome> {
    const { resource, task } = this;
    const { planned, declares, intent } = this.target;
    const reading = new Executor(resource, planned, {});
    let executor = reading;
    try {
      reading.live = seen;
      const have = await (seen ? reading.stateFrom(task, planned) : reading.observe(task));
      executor = new Executor(resource, planned, { selectors: selectionsIn(have, intent.selectors) });
      executor.live = reading.live;
      const power = () => resource.power?.wanted(planned);
      await executor.converge({ prior: {}, planned, ceiling: "restart", declares, power, lenient: true }, task, have);
      if (executor.skipped.length > 0) {
        const fields = executor.skipped.map(({ path }) => showPath(path)).join(", ");
        task.warn(
          warning(
            `${this.name} was not created as planned`,
            `The API reports another value for ${fields}. Review the next plan with care.`,
          ),
        );
      }
    } catch (cause) {
      task.warn(
        warning(
          `${this.name} was created, but is not finished`,
          `${messageOf(cause)}\nThe next plan shows what is left.`,
        ),
      );
      return this.holding(await this.lastRead(), { operation: executor.current?.operation });
    }
    return this.holding(await executor.stateFrom(task, planned, true));
  }

  /** The operation failed. Whatever it left behind goes into state, where the error taints it. */
  private async failed(cause: unknown): Promise<Outcome> {
    const problem = diagnose(`Could not create ${this.name}`, cause);
    const state = await this.lastRead();
    if (state === "absent") this.task.runtime.journal.drop(this.id);
    if (typeof state === "string") return this.nothing(problem);
    this.task.warn(problem);
    return this.holding(state);
  }

  private async unsettled(cause: unknown, call: Call, requestId: string): Promise<Outcome> {
    const { task } = this;
    if (failedAs(cause, "cancelled")) {
      const trace = (last: Task) => last.runtime.cloud.trace(call, requestId, last.watch);
      this.operation ??= (await task.regardless(LAST_READ_LIMIT, trace).catch(() => undefined))?.operation;
      if (this.operation) {
        task.warn(
          warning(
            `${this.name} is still being created`,
            "The run was cancelled. The next plan waits for the creation to end.",
          ),
        );
        return this.holding("unread", { operation: this.operation });
      }
    }
    // With a state and an error the object would be tainted; with a warning, the one that it replaces would be deleted.
    const detail = `${messageOf(cause)}\nThe creation may still succeed. Apply again from this folder, and Steady picks it up.`;
    return this.nothing(error(`Stopped waiting for ${this.name}`, detail));
  }

  private lastRead(): Promise<Attributes | "absent" | "unread"> {
    const { planned } = this.target;
    const executor = new Executor(this.resource, planned, {});
    return this.task
      .regardless(LAST_READ_LIMIT, (last) => executor.observe(last).then(() => executor.stateFrom(last, planned, true)))
      .catch((cause) => (failedAs(cause, "missing") ? "absent" : "unread"));
  }

  /** Without a read, the plan stands in for the state until the next refresh. */
  private holding(read: Attributes | string, memory: Memory = {}): Outcome {
    const { planned, declared, intent } = this.target;
    const state = typeof read === "string" ? { ...asObject(withoutUnknowns(planned)), id: this.id } : read;
    const selectors = selectionsIn(state, intent.selectors);
    return { state, memory: { ...memory, declared, selectors }, diagnostics: this.task.diagnostics };
  }

  private alreadyExists(): Outcome {
    const hint = this.task.runtime.importHint(this.resource.type, this.id);
    const detail =
      `Steady has no proof that this apply created it, and has left it alone. If it is the object being replaced, ` +
      `the new one needs another name, or must be created after the old one is deleted. To manage it, import it:\n\n${hint}`;
    return this.nothing(error(`${this.name} already exists`, detail));
  }

  private nothing(problem: Diagnostic): Outcome {
    return { state: null, memory: {}, diagnostics: [...this.task.diagnostics, problem] };
  }
}
