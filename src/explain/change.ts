// A change as any engine's plan is read into.
import type { Attributes, Json, JsonObject, Path, Value } from "../core/value.ts";

export const ACTIONS = ["replace", "delete", "update", "create", "forget", "import", "move"] as const;
export type Action = (typeof ACTIONS)[number];

/** OpenTofu counts as Terraform. */
export type Engine = "terraform" | "pulumi";

/** Its values and paths are shaped as Terraform holds them, whichever engine planned it. */
export interface PlannedChange {
  address: string;
  previousAddress: string | null;
  /** The key of an old object that an earlier create-before-destroy left behind. */
  deposed: string | null;
  type: string;
  providerName: string;
  action: Action;
  /** The engine's steps, in order. */
  steps: string[];
  importing: boolean;
  /** The engine's `action_reason`. */
  reason: string | null;
  before: Attributes | null;
  after: Attributes | null;
  replacePaths: Path[];
  /** Its block in the config, without `dynamic` blocks, which the engines leave out. */
  expressions: JsonObject;
  /**
   * The provider block that serves it, in the core's form, as `world.defaults` has it. A setting is null if the block
   * leaves it out, and unknown if the plan does not show its value.
   */
  providerSettings: Attributes;
  display: Display;
  /** What it changes back, by the display's paths. `only` says that it changes nothing else. */
  drift: { paths: Path[]; only: boolean } | null;
  /** Set if it comes from Pulumi. */
  preview?: Previewed;
}

/** A change in the names and shapes that its user writes. */
export interface Display {
  type: string;
  before: Value;
  after: Value;
  /** Trees that hold `true` where a value is sensitive. What is sensitive on one side is on the other too. */
  marks(): Json[];
  /** False if the plan is too old to say what is sensitive. */
  isMarked: boolean;
  /** The display's path for one of the change's. */
  locate(path: Path): Path;
  name(path: Path): string;
  reword(sentence: string): string;
}

/** What a preview has and a plan lacks. */
export interface Previewed {
  /** The program's inputs, in the core's form. */
  written: Attributes;
  /** The core's paths that change although the preview does not show how. */
  obscured: Path[];
  /** A secret hides a whole block of the object. */
  isPartial: boolean;
  /** Its inputs without a generated name, by which a renamed resource can be told. Null if it has a name of its own. */
  likeness: string | null;
}

/** An object that exists, as the plan read it. */
export interface PriorObject {
  address: string;
  type: string;
  values: JsonObject;
  isData: boolean;
}

export interface PlanError {
  address: string | null;
  message: string;
}

/** All that a report is made from. */
export interface Reading {
  engine: Engine;
  changes: PlannedChange[];
  objects: PriorObject[];
  /** The sensitive texts of the whole plan. */
  secrets: string[];
  deferred: number;
  failed: boolean;
  errors: PlanError[];
}
