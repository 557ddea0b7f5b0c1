const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
export type Interruption = (typeof SIGNALS)[number];

/** Aborts when the user interrupts, so that the caller can clean up. The same signal again ends the process. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of SIGNALS) process.once(name, () => controller.abort(name));
  return controller.signal;
}
