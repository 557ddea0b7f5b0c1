const LONGEST_MS = 2 ** 31 - 1;

/** A timer that keeps no process alive. Node would run a longer one at once. */
export const after = (ms: number, work: () => void) => setTimeout(work, Math.min(ms, LONGEST_MS)).unref();
