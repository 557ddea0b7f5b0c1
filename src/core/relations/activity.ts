// What is under way in this process, for calls that wait for each other.
import type { Step } from "../plan/steps.ts";
import type { Turn } from "../rollout/turn.ts";
import { addTo } from "./multimap.ts";

const POLL_MS = 50;
/** However busy the engine stays, a plan waits no longer than this for another. */
const LONGEST_WAIT_MS = 15_000;
/** See `mayCheckLinks`. */
const FRUITLESS_CHECKS = 20;
/** What the engine refreshes at once, by default. The plans of later objects mostly find their answers there. */
const FIRST_REFRESHES = 10;

export class Activity {
  hasApplied = false;
  /** The engine refreshes what it plans. It reads a new import even under `-refresh=false`, so that proves nothing. */
  isRefreshing = false;
  /** A look-up in Google's catalogues has failed, and is not worth the wait again. */
  lacksCatalogues = false;
  private plans = 0;
  /** Counts each read or plan that begins or ends, so that a waiter can tell when the engine has gone quiet. */
  private ticks = 0;
  private fruitlessChecks = 0;
  private guesses = 0;
  private readonly working = new Map<string, number>();
  /** By key, the objects that this apply takes it from. */
  private readonly givers = new Map<string, Set<string>>();
  /** By waiting object, the keys that it waits for. */
  private readonly waiting = new Map<string, string[]>();
  private readonly queued = new Set<string>();
  private readonly recoveries = new Set<Promise<unknown>>();
  /** The objects that were deleted and have not been made again, each with the steps that took it from its users. */
  readonly detached = new Map<string, Step[]>();

  /** By object, its place in a rollout. */
  readonly turns = new Map<string, Turn>();

  async whilePlanning<T>(work: () => Promise<T>): Promise<T> {
    this.plans++;
    this.ticks++;
    try {
      return await work();
    } finally {
      this.plans--;
      this.ticks++;
    }
  }

  /** Lets the engine's other reads and plans run, until `isDone` or until none has run for `quietMs`. */
  async awaitOthers(isDone: () => boolean, quietMs: number, sleep: (ms: number) => Promise<void>): Promise<void> {
    this.plans--;
    try {
      for (let waited = 0, quiet = 0; !isDone() && quiet < quietMs && waited < LONGEST_WAIT_MS; waited += POLL_MS) {
        const { ticks } = this;
        await sleep(POLL_MS);
        quiet = this.plans > 0 || this.ticks !== ticks ? 0 : quiet + POLL_MS;
      }
    } finally {
      this.plans++;
    }
  }

  /**
   * The plan that an engine makes during an apply looks like one under `-refresh=false`. Only the first has reason to
   * read its object, so a process that has applied nothing stops doing that once it has long found nothing.
   */
  mayCheckLinks(): boolean {
    return this.hasApplied || this.fruitlessChecks++ < FRUITLESS_CHECKS;
  }

  /** A look-up that is begun ahead of its plan may prove needless, so only a few objects get one. */
  mayLookAhead(): boolean {
    return this.guesses++ < FIRST_REFRESHES;
  }

  async whileApplying<T>(id: string, givesUp: readonly string[], work: () => Promise<T>): Promise<T> {
    this.working.set(id, (this.working.get(id) ?? 0) + 1);
    for (const key of givesUp) addTo(this.givers, key, id);
    try {
      return await work();
    } finally {
      this.working.set(id, (this.working.get(id) ?? 1) - 1);
    }
  }

  /** The objects that have given this up in this apply, or are about to. */
  giversOf(key: string): string[] {
    return [...(this.givers.get(key) ?? [])];
  }

  isWorkingOn(id: string): boolean {
    return (this.working.get(id) ?? 0) > 0;
  }

  /** While an object waits for its turn in a rollout. */
  async whileQueued<T>(id: string, wait: () => Promise<T>): Promise<T> {
    this.queued.add(id);
    return wait().finally(() => this.queued.delete(id));
  }

  isQueued(id: string): boolean {
    return this.queued.has(id);
  }

  async whileWaiting<T>(id: string, keys: string[], work: () => Promise<T>): Promise<T> {
    this.waiting.set(id, keys);
    try {
      return await work();
    } finally {
      this.waiting.delete(id);
    }
  }

  /** Whether those that it waits for wait for it in turn, as two VMs do that swap their disks. */
  isDeadlocked(id: string): boolean {
    const awaited = (waiter: string) => (this.waiting.get(waiter) ?? []).flatMap((key) => this.giversOf(key));
    const reached = new Set(awaited(id).filter((giver) => giver !== id));
    for (const giver of reached) for (const next of awaited(giver)) reached.add(next);
    return reached.has(id);
  }

  /** While a stopped object is being started again after a failure, nobody knows whether it will be a casualty. */
  async whileRecovering<T>(recovery: Promise<T>): Promise<T> {
    this.recoveries.add(recovery);
    return recovery.finally(() => this.recoveries.delete(recovery));
  }

  get isRecovering(): boolean {
    return this.recoveries.size > 0;
  }
}
