interface Running {
  finish(): void;
  end(): void;
  waiters: Set<() => void>;
}

/** Times the operations in progress. What an operation looks like, and does, is its API's business. */
export class Operations {
  durationMs = 0;
  readonly #running = new Map<string, Running>();

  /**
   * Calls `finish` when `heldUntil` resolves if given, else when the operation's time is up.
   * It may be rehearsed before that, so it must change nothing but the world. `ended` is never rehearsed.
   */
  run(path: string, finish: () => void, heldUntil?: Promise<void>, ended?: () => void): void {
    let timer: NodeJS.Timeout | undefined;
    const waiters = new Set<() => void>();
    const end = () => {
      if (!this.#running.delete(path)) return;
      clearTimeout(timer);
      finish();
      ended?.();
      for (const wake of waiters) wake();
    };
    this.#running.set(path, { finish, end, waiters });
    if (heldUntil) void heldUntil.then(end);
    else if (this.durationMs > 0) timer = setTimeout(end, this.durationMs);
    else end();
  }

  /** Ends an operation before its time. */
  end(path: string): void {
    this.#running.get(path)?.end();
  }

  /** Resolves when the operation ends, or after the limit. */
  async wait(path: string, limitMs?: number): Promise<void> {
    const running = this.#running.get(path);
    if (!running) return;
    await new Promise<void>((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        running.waiters.delete(wake);
        resolve();
      };
      const timer = limitMs === undefined ? undefined : setTimeout(wake, limitMs);
      running.waiters.add(wake);
    });
  }

  async idle(): Promise<void> {
    while (this.#running.size > 0) await Promise.all([...this.#running.keys()].map((path) => this.wait(path)));
  }

  /** Makes every running operation's changes without ending it. Only for use in a rehearsal. */
  foresee(): void {
    for (const running of this.#running.values()) running.finish();
  }

  /** Leaves no object halfway through a change. */
  finishAll(): void {
    for (const running of [...this.#running.values()]) running.end();
  }
}
