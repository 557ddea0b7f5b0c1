// The report is the JSON output, which is a released format. Add keys freely; anything else needs a new version.
import type { Fields } from "../core/declare/field.ts";
import { InputError, messageOf } from "../core/diagnostic.ts";
import { exceeds, LEVELS, type Level, worstOf } from "../core/level.ts";
import { asList, asObject, type JsonObject, showPath, type Value } from "../core/value.ts";
import { type Comparison, compare } from "./compare.ts";
import { declarationOf, judgeIncumbent } from "./incumbent/judge.ts";
import { harmless, type Judgement, judgeRemoval, LEFT_BEHIND } from "./judgement.ts";
import { type Facts, factsOf, offlineResource } from "./offline.ts";
import { ACTIONS, type Action, changesOf, type PlannedChange } from "./plan.ts";
import { redact } from "./redact.ts";
import { judgeSteadyUpdate } from "./steady.ts";
import { isBlank, toCore } from "./values.ts";

export const REPORT_VERSION = 1;

export interface Entry {
  address: string;
  previous_address: string | null;
  deposed: string | null;
  type: string;
  provider_name: string;
  /** Whose behaviour the entry describes. Null for a type that is not judged, where only the action is known. */
  judged_as: "steady" | "hashicorp/google" | null;
  action: Action;
  action_reason: string | null;
  create_before_destroy: boolean;
  importing: boolean;
  level: Level;
  exceeds_max: boolean;
  causes: string[];
  loses: string[];
  fails: string[];
  notes: string[];
  comparison: Comparison | null;
}

export interface Report {
  version: typeof REPORT_VERSION;
  /** Null if `changes` is empty. */
  worst: Level | null;
  max_disruption: Level | null;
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

export interface Options {
  /** The address under which Steady is installed as itself. */
  steadySource: string;
  maxDisruption?: Level;
}

const INCUMBENT = /^[^/]+\/(hashicorp|opentofu)\/google(-beta)?$/;

export function explain(plan: JsonObject, options: Options): Report {
  const facts = factsOf(plan);
  const all = changesOf(plan).map((change) => entryFor(change, facts, options));
  const rank = ({ level, action }: Entry) => -LEVELS.indexOf(level) * ACTIONS.length + ACTIONS.indexOf(action);
  const changes = all.filter((entry) => entry.judged_as || entry.level !== "live").sort((a, b) => rank(a) - rank(b));
  const count = (test: (entry: Entry) => unknown, among = changes) => among.filter(test).length;
  const tally = <Key extends string>(keys: readonly Key[], total: (key: Key) => number) =>
    Object.fromEntries(keys.map((key) => [key, total(key)])) as Record<Key, number>;
  const found = (verdict: string) => count(({ comparison }) => comparison?.certain && comparison.verdict === verdict);
  return {
    version: REPORT_VERSION,
    worst: changes.length > 0 ? worstOf(changes.map(({ level }) => level)) : null,
    max_disruption: options.maxDisruption ?? null,
    totals: {
      levels: tally(LEVELS, (level) => count((entry) => entry.level === level)),
      exceeding: count((entry) => entry.exceeds_max),
      failing: count(({ fails }) => fails.length),
      phantom: found("phantom"),
      avoidable: found("avoidable"),
      other_types: tally(ACTIONS, (action) => count((entry) => !entry.judged_as && entry.action === action, all)),
      deferred: asList(plan.deferred_changes).length,
    },
    changes,
  };
}

function entryFor(change: PlannedChange, facts: Facts, options: Options): Entry {
  const { by, judgement, comparison = null } = judgeOrRefuse(change, facts, options.steadySource);
  const { level, causes, loses, fails, notes } = redact(judgement, change);
  return {
    address: change.address,
    previous_address: change.previousAddress,
    deposed: change.deposed,
    type: change.type,
    provider_name: change.providerName,
    judged_as: by,
    action: change.action,
    action_reason: change.reason,
    create_before_destroy: change.steps.join() === "create,delete",
    importing: change.importing,
    level,
    exceeds_max: exceeds(level, options.maxDisruption ?? "replace"),
    causes: causes.map(showPath),
    loses,
    fails,
    notes,
    comparison,
  };
}

interface Verdict {
  by: Entry["judged_as"];
  judgement: Judgement;
  comparison?: Comparison | null;
}

function judgeOrRefuse(change: PlannedChange, facts: Facts, steadySource: string): Verdict {
  try {
    return judge(change, facts, steadySource);
  } catch (cause) {
    const { notes } = redact(harmless([], [messageOf(cause)]), change);
    throw new InputError(`Cannot judge the change to ${JSON.stringify(change.address)}`, notes.join());
  }
}

function judge(change: PlannedChange, facts: Facts, steadySource: string): Verdict {
  const { type, action, before, after, replacePaths, providerName } = change;
  const declaration = declarationOf(type);
  const resource = declaration && offlineResource(declaration);
  const replaces = action === "replace";
  const theirs = INCUMBENT.test(providerName) ? judgeIncumbent(type, before, after, replacePaths, replaces) : undefined;
  // Installed under the incumbent's name, Steady still adds its own argument to the types that it serves.
  const isSteady = providerName === steadySource || (theirs && "max_disruption" in (after ?? before ?? {}));
  const by = resource && isSteady ? "steady" : theirs ? "hashicorp/google" : null;

  if (change.steps.includes("forget")) {
    return { by, judgement: { ...harmless(replacePaths, [LEFT_BEHIND]), level: replaces ? "replace" : "live" } };
  }
  if (!before || action === "import" || action === "move") return { by, judgement: harmless() };
  if (!resource || !isSteady) {
    const judgement = theirs ?? { ...harmless(replacePaths), level: action === "update" ? "live" : "replace" };
    return { by, judgement, comparison: resource && theirs && compare(resource, change, theirs, facts) };
  }
  const { fields } = resource;
  if (action !== "update") {
    return { by, judgement: judgeRemoval(resource, toCore(fields, before), replaces ? replacePaths : undefined) };
  }
  const ours = judgeSteadyUpdate(resource, change, facts);
  // An object with an argument that Steady does not model may be handed to the incumbent whole, also to reset it.
  const mayBeTheirs = holdsUndeclared(fields, before) || holdsUndeclared(fields, after);
  if (theirs && mayBeTheirs && !exceeds(ours.level, theirs.level)) {
    return { by: "hashicorp/google", judgement: theirs };
  }
  return { by, judgement: ours };
}

function holdsUndeclared(fields: Fields, block: Value): boolean {
  return Object.entries(asObject(block)).some(([name, value]) => {
    if (!Object.hasOwn(fields, name)) return !isBlank(value);
    const kind = fields[name]?.kind;
    return kind && "fields" in kind && asList(value).some((entry) => holdsUndeclared(kind.fields, entry));
  });
}
