const SHORTEST_MS = 50;
const LONGEST_MS = 5_000;

/** The pause between two looks. It grows with the wait, so that it adds little to a short one and asks little in a long one. */
export const pauseAfter = (waitedMs: number): number => Math.min(Math.max(waitedMs / 20, SHORTEST_MS), LONGEST_MS);
