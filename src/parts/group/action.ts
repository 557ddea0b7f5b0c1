// What a managed group can do to one VM to bring it up to date.
import type { Level } from "../../core/declare/index.ts";

/** Mildest first, by the API's names. */
export const ACTIONS = ["NONE", "REFRESH", "RESTART", "REPLACE"] as const;
export type Action = (typeof ACTIONS)[number];

export const isHarsher = (one: Action, other: Action): boolean => ACTIONS.indexOf(one) > ACTIONS.indexOf(other);
export const harshest = (...actions: Action[]): Action =>
  actions.reduce((worst, action) => (isHarsher(action, worst) ? action : worst), "NONE");

/** An action that this release does not know counts as the harshest. */
export const actionOf = (name: string | null | undefined, usual: Action): Action =>
  name ? (ACTIONS.find((action) => action === name) ?? "REPLACE") : usual;

/** What it takes to turn a VM into another. `least` and `most` differ while some value is not known. */
export interface Difference {
  least: Action;
  most: Action;
  /** An additional disk or a VLAN interface goes, or may go. A refresh does that to a running VM. */
  detaches: boolean;
  /** The properties that differ, by the API's names. Never their values, which may be secret. */
  properties: string[];
}

export const needing = (action: Action): Difference => ({
  least: action,
  most: action,
  detaches: false,
  properties: [],
});

export const NOT_KNOWN: Difference = { ...needing("NONE"), most: "REPLACE", detaches: true };

export const combined = (differences: readonly Difference[]): Difference => ({
  least: harshest(...differences.map(({ least }) => least)),
  most: harshest(...differences.map(({ most }) => most)),
  detaches: differences.some(({ detaches }) => detaches),
  properties: [...new Set(differences.flatMap(({ properties }) => properties))],
});

/** It is one of these, and no plan shows which. */
export const eitherOf = (differences: readonly Difference[]): Difference => ({
  ...combined(differences),
  least: ACTIONS.find((action) => differences.some(({ least }) => least === action)) ?? "NONE",
});

/** The API's `minimalAction` and `mostDisruptiveAllowedAction`. */
export interface Bounds {
  floor: Action;
  ceiling: Action;
}

export interface Treatment {
  /** The most that a VM gets. */
  action: Action;
  level: Level;
  /** Whether it gets no less. */
  certain: boolean;
  /** It needs more than the ceiling allows, so the API refuses. `action` is then what it needs. */
  isRefused: boolean;
}

export function treatmentOf({ least, most, detaches }: Difference, { floor, ceiling }: Bounds): Treatment {
  const [low, high] = [harshest(floor, least), harshest(floor, most)];
  const isRefused = isHarsher(low, ceiling);
  const action = !isRefused && isHarsher(high, ceiling) ? ceiling : high;
  const levels = {
    NONE: "live",
    REFRESH: detaches ? "interrupt" : "live",
    RESTART: "restart",
    REPLACE: "replace",
  } as const;
  return { action, level: levels[action], certain: low === high, isRefused };
}
