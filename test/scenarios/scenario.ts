// Scenarios are data, so that every engine, and a run against a real project, can be held to the same results.
import type { Fault } from "../../src/emulator/index.ts";
import type { Config } from "../support/config.ts";
import type { Action } from "../support/driver.ts";

/** Where a scenario runs. */
export interface Site {
  project: string;
  /** A second project, whose subnets `project` may use. */
  hostProject: string;
  region: string;
  zone: string;
  /** Starts the name of everything that is created. */
  prefix: string;
}

/** What an ordinary project does not offer. "cluster" is a GKE cluster named demo in the site's zone. */
export type Need = "emulator" | "host-project" | "cluster";

export interface Scenario {
  name: string;
  needs?: Need[];
  steps(site: Site): Step[];
}

/** Something done behind the engine's back. `add` takes the fields of an insert; required ones left out are made up. */
export type Event = { add: string; fields?: object } | { remove: string } | { inject: Fault };

/** A message whose summary and detail contain these texts. */
export interface Notice {
  summary?: string;
  detail?: string[];
  /** Later plans may repeat it. */
  lasting?: boolean;
}

export interface Step {
  title: string;
  /** They happen first. */
  events?: Event[];
  /** By default, that of the step before. */
  config?: Config;
  /** Everything that the plan does, by address. By default, nothing. */
  actions?: Record<string, Action>;
  /** All of the plan's warnings. By default, none. */
  warnings?: Notice[];
  /** All of the plan's errors. If there are any, nothing may be called. */
  errors?: Notice[];
  /** All errors of an apply whose plan has none. */
  failures?: Notice[];
  /** All mutating calls of the apply. Those to one object are in order. Without this, the step only plans. */
  calls?: string[];
  /** Stored values after the apply, by address and path: a value, a RegExp, or a `ref` to another stored value. */
  state?: Record<string, Record<string, unknown>>;
  /** Whether the plan after the apply is empty. By default, it is. */
  settles?: boolean;
}
