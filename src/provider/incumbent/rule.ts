import type { Loss } from "../../core/cost/loss.ts";
import type { Level } from "../../core/level.ts";
import type { Attributes, Value } from "../../core/value.ts";

/** One field that differs, in an update. */
export interface Edit {
  from: Value;
  to: Value;
  /** The block that holds the field, as it is and as planned. */
  had: Attributes;
  has: Attributes;
  /** The whole object. */
  before: Attributes;
  after: Attributes;
}

export interface Effect {
  level: Level;
  losses?: Loss[];
  fails?: string[];
  notes?: string[];
}

/** Dotted paths, where `*` stands for every entry of a list, and what a change to any of them does. */
export type Rule = readonly [paths: readonly string[], effect: (edit: Edit) => Effect];

export const LIVE: Effect = { level: "live" };

export function makesNoCall(): Effect {
  return { level: "live", notes: ["The provider makes no call for part of this change, so that part has no effect."] };
}

export const under = (prefix: string, names: string): string[] =>
  names
    .trim()
    .split(/\s+/)
    .map((name) => prefix + name);
