/** What a change costs, mildest first. */
export const LEVELS = ["live", "interrupt", "restart", "replace"] as const;
export type Level = (typeof LEVELS)[number];

export const isLevel = (value: unknown): value is Level => LEVELS.some((level) => level === value);
export const exceeds = (level: Level, limit: Level): boolean => LEVELS.indexOf(level) > LEVELS.indexOf(limit);
export const worstOf = (levels: readonly Level[]): Level =>
  levels.reduce((worst, level) => (exceeds(level, worst) ? level : worst), "live");
