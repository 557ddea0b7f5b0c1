import { setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import type { Call } from "../declare/method.ts";
import type { Reader } from "../declare/resource.ts";
import { type Diagnostic, Failure, failedAs, messageOf } from "../diagnostic.ts";
import type { Memory } from "../memory.ts";
import { resolve, type World } from "../scope.ts";
import type { Runtime, Trace, Watch } from "./ports.ts";

export interface Limit {
  ms: number;
  text: string;
}

/** The limit for work that `timeouts` does not cover. */
export const READ_LIMIT: Limit = { ms: 20 * 60_000, text: "20m" };
/** For the reads that make the state true after a failure. */
export const LAST_READ_LIMIT: Limit = { ms: 20_000, text: "20s" };
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const STALE = { attempts: 12, firstPauseMs: 100, longestPauseMs: 15_000 };

/** One piece of work against the cloud, under one time limit. */
export class Task implements Reader {
  readonly diagnostics: Diagnostic[] = [];
  readonly defaults;
  readonly watch: Watch;

  private constructor(
    readonly runtime: Runtime,
    signal: AbortSignal,
    private readonly fresh: boolean,
    /** Starts the time limit anew. */
    readonly renew: (extraMs: number) => void,
  ) {
    this.defaults = runtime.defaults;
    this.watch = { signal, progress: runtime.progress, project: runtime.project };
  }

  /** With `fresh`, no read is served from a cache. */
  static async run<T>(runtime: Runtime, limit: Limit, fresh: boolean, work: (task: Task) => Promise<T>): Promise<T> {
    const control = new AbortController();
    // A run has any number of tasks, and a task of requests. Node takes more than ten listeners for a leak.
    setMaxListeners(0, runtime.signal, control.signal);
    const cancel = () => control.abort(new Failure("cancelled", "The run was cancelled."));
    const expire = () => control.abort(new Failure("timeout", `The time limit of ${limit.text} ran out.`));
    let timer: NodeJS.Timeout | undefined;
    const renew = (extraMs: number) => {
      clearTimeout(timer);
      timer = setTimeout(expire, Math.min(limit.ms + extraMs, LONGEST_TIMER_MS));
    };
    renew(0);
    if (runtime.signal.aborted) cancel();
    runtime.signal.addEventListener("abort", cancel);
    try {
      return await work(new Task(runtime, control.signal, fresh, renew));
    } finally {
      clearTimeout(timer);
      runtime.signal.removeEventListener("abort", cancel);
    }
  }

  /** Work that must be done although this task was cancelled or has run out of time. */
  uncancellable<T>(limit: Limit, work: (task: Task) => Promise<T>): Promise<T> {
    return Task.run({ ...this.runtime, signal: new AbortController().signal }, limit, true, work);
  }

  readonly get = (address: string) => this.runtime.cloud.get(address, { ...this.watch, fresh: this.fresh });

  readonly warn = (diagnostic: Diagnostic): void => {
    const { summary, detail } = diagnostic;
    if (!this.diagnostics.some((known) => known.summary === summary && known.detail === detail)) {
      this.diagnostics.push(diagnostic);
    }
  };

  /** Runs pure code with the look-ups that it asks for. */
  async compute<T>(memory: Memory, pure: (world: World) => T, { quiet = false } = {}): Promise<T> {
    const { result, diagnostics } = await resolve({ defaults: this.defaults, memory }, this.get, pure);
    if (!quiet) diagnostics.forEach(this.warn);
    return result;
  }

  submit(call: Call, requestId: string): Promise<string> {
    this.runtime.log(`step ${call.name} ${call.address}`);
    return this.runtime.cloud.submit(call, requestId, this.watch);
  }

  /** Trouble of our own, such as a token that cannot be renewed, says nothing about the operation. */
  async wait(operation: string): Promise<void> {
    try {
      await this.runtime.cloud.wait(operation, this.watch);
    } catch (cause) {
      throw cause instanceof Failure ? cause : new Failure("lost", messageOf(cause));
    }
  }

  trace(call: Call, requestId: string): Promise<Trace | undefined> {
    return this.runtime.cloud.trace(call, requestId, this.watch);
  }

  async sleep(ms: number): Promise<void> {
    const { signal } = this.watch;
    await delay(ms * (this.runtime.pace ?? 1), undefined, { signal }).catch(() => signal.throwIfAborted());
  }

  /** Whether a call that failed for the `count`th time is worth building and sending again. If so, it pauses first. */
  async backOff(cause: unknown, count: number): Promise<boolean> {
    if (!failedAs(cause, "stale") || count >= STALE.attempts) return false;
    const ceiling = Math.min(STALE.firstPauseMs * 2 ** (count - 1), STALE.longestPauseMs);
    return this.sleep(ceiling * (0.5 + Math.random() / 2)).then(
      () => true,
      () => false,
    );
  }
}
