// The report is the JSON output, which is a released format. Add keys freely; anything else needs a new version.
import { InputError, messageOf } from "../core/diagnostic.ts";
import { LEVELS, type Level, worstOf } from "../core/level.ts";
import { distinct, type JsonObject, type Path } from "../core/value.ts";
import { type Assessment, assess } from "./assess.ts";
import { ACTIONS, type Action, type Engine, type PlanError, type PlannedChange } from "./change.ts";
import type { Comparison } from "./compare.ts";
import { overlapping } from "./differences.ts";
import { Joins } from "./groups.ts";
import { judge } from "./judgement.ts";
import { type Gate, type Limit, limitOf } from "./limit.ts";
import { type Disturbance, disturbancesIn } from "./neighbours.ts";
import { type Surroundings, surroundingsOf } from "./offline.ts";
import { readPlan } from "./plan.ts";
import { isPreview, readPreview } from "./preview/read.ts";
import { type Redactor, redact } from "./redact.ts";
import { renamesAmong } from "./renames.ts";
import { isTelling, piecesOf, Secrets } from "./secrets.ts";
import { excerpt, type ValueChange, valuesOf } from "./values.ts";

export const REPORT_VERSION = 1;

export interface Entry {
  address: string;
  previous_address: string | null;
  deposed: string | null;
  type: string;
  provider_name: string;
  /** Whose behaviour the entry describes. Null for a type that is not judged, where only the action is known. */
  judged_as: Assessment["by"];
  action: Action;
  action_reason: string | null;
  create_before_destroy: boolean;
  importing: boolean;
  level: Level;
  exceeds_max: boolean;
  /** What `exceeds_max` was measured against. */
  limit: Limit | null;
  causes: string[];
  values: ValueChange[];
  values_omitted: number;
  /** The fields that it changes back. None, if it creates again what was deleted. */
  reverts_drift: { only: boolean; fields: string[] } | null;
  /** For a delete and a create that look like a rename, the other one's address. */
  same_object_as: string | null;
  loses: string[];
  fails: string[];
  /** The cost's `notes`. Every format prints each of them. */
  notes: string[];
  comparison: Comparison | null;
}

export interface Report {
  version: typeof REPORT_VERSION;
  engine: Engine;
  /** If so, `changes` has only what was planned before the failure. */
  failed: boolean;
  errors: PlanError[];
  /** Null if `changes` is empty. */
  worst: Level | null;
  max_disruption: Level | null;
  own_caps: boolean;
  /** The addresses in `allow` that no change has. */
  unmatched_allow: string[];
  totals: {
    /** Of `changes`. */
    levels: Record<Level, number>;
    exceeding: number;
    failing: number;
    phantom: number;
    avoidable: number;
    /** Every change to a type that is not judged, listed or not. */
    other_types: Record<Action, number>;
    /** Changes that the engine put off to a later plan. */
    deferred: number;
  };
  /** Worst first. Of the types that are not judged, only replacements and deletions. */
  changes: Entry[];
}

export interface Options extends Gate {
  /** The address under which Steady is installed as itself. Only its last part counts, as a registry gives the rest. */
  steadySource: string;
  /** The errors in the log of the run that made the plan. With any, the plan counts as failed. */
  errors?: readonly PlanError[];
}

/** What all the entries of one report are made with. */
interface Setting extends Options {
  surroundings: Surroundings;
  joins: Joins;
  disturbances(change: PlannedChange): Disturbance[];
  secrets: Secrets;
  renames: ReadonlyMap<PlannedChange, string>;
}

const ERROR_LENGTH = 400;

/** `plan` is the JSON of a plan, or of a Pulumi preview. */
export function explain(plan: JsonObject, options: Options): Report {
  const reading = isPreview(plan) ? readPreview(plan) : readPlan(plan);
  const secrets = new Secrets(distinct(reading.secrets).flatMap(piecesOf).filter(isTelling));
  const renames = renamesAmong(reading.changes);
  const surroundings = surroundingsOf(reading.objects);
  const joins = new Joins(plan, reading);
  const setting = {
    ...options,
    surroundings,
    joins,
    disturbances: disturbancesIn(reading, surroundings),
    secrets,
    renames,
  };
  const all = reading.changes.map((change) => entryFor(change, setting));
  const addresses = new Set(all.map(({ address }) => address));
  const errors = distinct([...reading.errors, ...(options.errors ?? [])]);
  // An error is short, and may quote any of the plan's secrets.
  const quotable = new Secrets(errors.length > 0 ? reading.secrets.flatMap(piecesOf) : []);
  const rank = ({ level, action }: Entry) => -LEVELS.indexOf(level) * ACTIONS.length + ACTIONS.indexOf(action);
  const changes = all.filter((entry) => entry.judged_as || entry.level !== "live").sort((a, b) => rank(a) - rank(b));
  const count = (test: (entry: Entry) => unknown, among = changes) => among.filter(test).length;
  const tally = <Key extends string>(keys: readonly Key[], total: (key: Key) => number) =>
    Object.fromEntries(keys.map((key) => [key, total(key)])) as Record<Key, number>;
  const found = (verdict: string) => count(({ comparison }) => comparison?.certain && comparison.verdict === verdict);
  return {
    version: REPORT_VERSION,
    engine: reading.engine,
    failed: reading.failed || errors.length > 0,
    errors: errors.map(({ address, message }) => ({
      address,
      message: excerpt(quotable.hide(message), 0, ERROR_LENGTH),
    })),
    worst: changes.length > 0 ? worstOf(changes.map(({ level }) => level)) : null,
    max_disruption: options.maxDisruption ?? null,
    own_caps: options.ownCaps === true,
    unmatched_allow: [...(options.allow?.keys() ?? [])].filter((address) => !addresses.has(address)),
    totals: {
      levels: tally(LEVELS, (level) => count((entry) => entry.level === level)),
      exceeding: count((entry) => entry.exceeds_max),
      failing: count(({ fails }) => fails.length),
      phantom: found("phantom"),
      avoidable: found("avoidable"),
      other_types: tally(ACTIONS, (action) => count((entry) => !entry.judged_as && entry.action === action, all)),
      deferred: reading.deferred,
    },
    changes,
  };
}

function entryFor(change: PlannedChange, setting: Setting): Entry {
  const { display } = change;
  const redactor = redact(display, setting.secrets);
  const { by, cost, comparison = null, limit } = assessOrRefuse(change, setting, redactor);
  const { level, exceedsMax, loses, fails, notes, ...judged } = judge(cost, limit?.level);
  const causes = judged.causes.map(display.locate);
  const { values, omitted } = valuesOf(display, causes, redactor);
  return {
    address: change.address,
    previous_address: change.previousAddress,
    deposed: change.deposed,
    type: display.type,
    provider_name: change.providerName,
    judged_as: by,
    action: change.action,
    action_reason: change.reason,
    create_before_destroy: change.steps.join() === "create,delete",
    importing: change.importing,
    level,
    exceeds_max: exceedsMax,
    limit,
    causes: distinct(causes.map(redactor.name)),
    values,
    values_omitted: omitted,
    reverts_drift: revertedBy(change, causes, redactor),
    same_object_as: setting.renames.get(change) ?? null,
    loses: loses.map(redactor.sentence),
    fails: fails.map(redactor.sentence),
    notes: notes.map(redactor.sentence),
    comparison,
  };
}

function assessOrRefuse(change: PlannedChange, setting: Setting, redactor: Redactor) {
  try {
    const assessment = assess(change, setting.surroundings, setting.steadySource, setting.joins);
    return { ...assessment, limit: limitOf(change, assessment, setting, setting.disturbances) };
  } catch (cause) {
    const summary = `Cannot judge the change to ${JSON.stringify(change.address)}`;
    throw new InputError(summary, redactor.sentence(messageOf(cause)));
  }
}

/** A cause that is not known until apply may be an edit, although no known value shows one. */
function revertedBy({ drift }: PlannedChange, causes: Path[], redactor: Redactor): Entry["reverts_drift"] {
  if (!drift) return null;
  return {
    only: drift.only && causes.every(overlapping(drift.paths)),
    fields: distinct(drift.paths.map(redactor.name)),
  };
}
