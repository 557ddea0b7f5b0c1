// The report is the JSON output, which is a released format. Add keys freely; anything else needs a new version.
import type { Level } from "../../core/level.ts";
import type { Path } from "../../core/value.ts";
import type { Entry } from "../../explain/report.ts";
import type { Package } from "../copy/project.ts";

export const COMPARISON_FORMAT = "steady-compare";
export const COMPARISON_VERSION = 1;

/** In the order of the report, which starts with what a user must check. */
export const KINDS = ["extra", "missing", "phantom", "left_alone", "avoided", "announced"] as const;
export type Kind = (typeof KINDS)[number];

/** What can be said of a value, and of a pair of them, without giving either away. */
export const SHAPES = ["unset", "empty", "unknown", "hidden", "flag", "number", "text", "list", "map"] as const;
export const RELATIONS = ["case", "whitespace", "link", "order", "other"] as const;

export interface Shown {
  shape: (typeof SHAPES)[number];
  /** For people: quoted, and cut if it is long. */
  text: string;
}

export interface FieldChange {
  path: Path;
  from: Shown;
  to: Shown;
  /** How the two differ. "link" is two ways to write what ends in one name. */
  relation: (typeof RELATIONS)[number];
}

/** What one provider plans for an object. */
export interface Side {
  action: Entry["action"] | "none";
  /** Null if there is no change, or an update of a type that is not judged. */
  level: Level | null;
}

export interface Finding {
  kind: Kind;
  /** False for a `left_alone` whose values may yet mean the same. */
  certain: boolean;
  address: string;
  /** A resource type, or "output". */
  type: string;
  incumbent: Side;
  steady: Side;
  fields: FieldChange[];
  /** What Steady's plan says of the object. */
  notes: string[];
}

export interface Notice {
  /** Both are empty if it is about no object. */
  address: string;
  type: string;
  summary: string;
  detail: string;
}

export interface Comparison {
  format: typeof COMPARISON_FORMAT;
  version: typeof COMPARISON_VERSION;
  steady_version: string;
  engine_version: string;
  providers: Package[];
  seconds: { incumbent: number; steady: number };
  /** How many objects of each type both plans have. */
  compared: Record<string, number>;
  /** How many objects only one plan got to, because the other failed. */
  not_compared: number;
  findings: Finding[];
  /** What Google refused Steady. */
  permissions: { permission: string; requests: number }[];
  /** Those that only Steady's plan has, and that no finding holds. */
  errors: Notice[];
  warnings: Notice[];
  /** Those of hashicorp/google's plan, and whether Steady's has each too. */
  incumbent_errors: (Notice & { steady_too: boolean })[];
}

/** Such a run proves nothing, so it must not pass for agreement. */
export const isVacuous = ({ compared, findings, errors, incumbent_errors }: Comparison): boolean =>
  Object.keys(compared).length + findings.length + errors.length + incumbent_errors.length === 0;

/** Whether there is something that the user has to look into before a switch. */
export const needsAttention = ({ errors, incumbent_errors, findings }: Comparison): boolean =>
  errors.length + incumbent_errors.length > 0 || findings.some(({ kind }) => kind === "extra" || kind === "missing");
