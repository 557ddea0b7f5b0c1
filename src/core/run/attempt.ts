import type { Call } from "../declare/method.ts";
import type { Actor } from "../declare/resource.ts";
import { failedAs } from "../diagnostic.ts";
import { newRequestId } from "./request-id.ts";
import type { Task } from "./task.ts";

const actorOf = (task: Task): Actor => ({
  defaults: task.defaults,
  get: task.get,
  query: task.query,
  warn: task.warn,
  sleep: (ms) => task.sleep(ms),
  send: (call) => new Attempt(call).runPatiently(task),
});

/** One call under one request id, from sending it to the end of its operation. */
export class Attempt {
  /** Known once the API has accepted the call. */
  operation: string | undefined;

  readonly call: Call;

  constructor(
    call: Call,
    readonly requestId = newRequestId(),
  ) {
    this.call = call.newBody ? { ...call, body: call.newBody() } : call;
  }

  async run(task: Task): Promise<void> {
    if (this.call.perform) return this.call.perform(actorOf(task));
    try {
      this.operation = await task.submit(this.call, this.requestId);
    } catch (cause) {
      if (failedAs(cause, "lost")) await this.locate(task);
      if (!this.operation) throw cause;
    }
    await task.wait(this.operation);
  }

  /** For a call that needs no fresh read: it is sent again while its object is not ready. */
  async runPatiently(task: Task, count = 1): Promise<void> {
    try {
      await this.run(task);
    } catch (cause) {
      if (!(await task.backOff(cause, count))) throw cause;
      await new Attempt(this.call).runPatiently(task, count + 1);
    }
  }

  /** Seeks the operation of a call whose answer never came. Finding none proves nothing. */
  async locate(task: Task): Promise<void> {
    this.operation ??= (await task.trace(this.call, this.requestId).catch(() => undefined))?.operation;
  }
}
