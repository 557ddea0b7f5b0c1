import { setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import type { Call } from "../declare/method.ts";
import type { Prober } from "../declare/resource.ts";
import { type Diagnostic, Failure, failedAs, messageOf } from "../diagnostic.ts";
import type { Memory } from "../memory.ts";
import { resolve, type World } from "../scope.ts";
import type { JsonObject } from "../value.ts";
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

/** A time limit that can be started anew, and held. */
class Clock {
  private timer: NodeJS.Timeout | undefined;
  private deadline = 0;

  constructor(private readonly expire: () => void) {}

  start(ms: number): void {
    clearTimeout(this.timer);
    this.deadline = Date.now() + ms;
    this.timer = setTimeout(this.expire, Math.min(ms, LONGEST_TIMER_MS));
  }

  /** Returns the time that was left. */
  stop(): number {
    clearTimeout(this.timer);
    return Math.max(this.deadline - Date.now(), 0);
  }
}

/** One piece of work against the cloud, under one time limit. */
export class Task implements Prober {
  readonly diagnostics: Diagnostic[] = [];
  readonly defaults;
  readonly watch: Watch;

  private constructor(
    readonly runtime: Runtime,
    signal: AbortSignal,
    readonly fresh: boolean,
    private readonly limit: Limit,
    private readonly clock: Clock,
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
    const clock = new Clock(expire);
    clock.start(limit.ms);
    if (runtime.signal.aborted) cancel();
    runtime.signal.addEventListener("abort", cancel);
    try {
      return await work(new Task(runtime, control.signal, fresh, limit, clock));
    } finally {
      clock.stop();
      runtime.signal.removeEventListener("abort", cancel);
    }
  }

  /** Starts the time limit anew. */
  renew(extraMs: number): void {
    this.clock.start(this.limit.ms + extraMs);
  }

  /** A wait that has limits of its own, and does not use up this task's. It can still be cancelled. */
  async offTheClock<T>(wait: () => Promise<T>): Promise<T> {
    const leftMs = this.clock.stop();
    try {
      return await wait();
    } finally {
      this.clock.start(leftMs);
    }
  }

  /** Work that must be done although this task was cancelled or has run out of time. */
  uncancellable<T>(limit: Limit, work: (task: Task) => Promise<T>): Promise<T> {
    return Task.run({ ...this.runtime, signal: new AbortController().signal }, limit, true, work);
  }

  readonly get = (address: string) => this.runtime.cloud.get(address, { ...this.watch, fresh: this.fresh });

  readonly query = (address: string, body: JsonObject) => this.runtime.cloud.query(address, body, this.watch);

  readonly hasProgram = (program: string) => this.runtime.commands.exists(program);

  runCommand(command: readonly string[], variables: Record<string, string>, limitMs: number) {
    const options = { variables, limitMs: Math.min(limitMs, LONGEST_TIMER_MS), signal: this.watch.signal };
    return this.runtime.commands.run(command, options);
  }

  pollIntervalMs(usualMs: number): number {
    return this.runtime.cloud.pollIntervalMs ?? usualMs * (this.runtime.pace ?? 1);
  }

  readonly warn = (diagnostic: Diagnostic): void => {
    const { summary, detail } = diagnostic;
    if (!this.diagnostics.some((known) => known.summary === summary && known.detail === detail)) {
      this.diagnostics.push(diagnostic);
    }
  };

  /** Runs pure code with the look-ups that it asks for. */
  async compute<T>(memory: Memory, pure: (world: World) => T, { quiet = false } = {}): Promise<T> {
    const given = { defaults: this.defaults, memory };
    const recall = (address: string) => (this.fresh ? undefined : this.runtime.cloud.cached(address));
    const { result, diagnostics } = await resolve(given, this.get, pure, recall);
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
