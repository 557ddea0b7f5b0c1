// The report is the JSON output, which is a released format. Add keys freely; anything else needs a new version.
import { type Cost, costAt } from "../core/cost/cost.ts";
import type { Fields } from "../core/declare/field.ts";
import type { Resource } from "../core/declare/resource.ts";
import { InputError, messageOf } from "../core/diagnostic.ts";
import { locatingFields } from "../core/import-id.ts";
import { exceeds, LEVELS, type Level, worstOf } from "../core/level.ts";
import { asList, asObject, asText, isUnknown, type JsonObject, showPath, type Value } from "../core/value.ts";
import { lastSegment } from "../google/place.ts";
import { costUnderIncumbent, declarationOf } from "../provider/incumbent/cost.ts";
import { costOfForgetting, costOfRemoval } from "../provider/offline.ts";
import { holdsOnlyZeros, toCore } from "../provider/plan-values.ts";
import { type Comparison, compare } from "./compare.ts";
import { judge } from "./judgement.ts";
import { offlineResource, type Surroundings, surroundingsOf } from "./offline.ts";
import { ACTIONS, type Action, changesOf, type PlannedChange } from "./plan.ts";
import { redact } from "./redact.ts";
import { costOfSteadyUpdate } from "./steady.ts";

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
  const surroundings = surroundingsOf(plan);
  const all = changesOf(plan).map((change) => entryFor(change, surroundings, options));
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

function entryFor(change: PlannedChange, surroundings: Surroundings, options: Options): Entry {
  const { by, cost, comparison = null } = assessOrRefuse(change, surroundings, options.steadySource);
  const { level, exceedsMax, causes, loses, fails, notes } = redact(judge(cost, options.maxDisruption), change);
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
    exceeds_max: exceedsMax,
    causes: causes.map(showPath),
    loses,
    fails,
    notes,
    comparison,
  };
}

interface Assessment {
  by: Entry["judged_as"];
  cost: Cost;
  comparison?: Comparison | null;
}

function assessOrRefuse(change: PlannedChange, surroundings: Surroundings, steadySource: string): Assessment {
  try {
    const assessment = assess(change, surroundings, steadySource);
    const resource = assessment.by ? declarationOf(change.type) : undefined;
    if (!resource || !collides(resource, change)) return assessment;
    const reason = "create_before_destroy makes the new one first, and the old one still has its name.";
    const { cost } = assessment;
    return { ...assessment, cost: { ...cost, obstacles: [...cost.obstacles, { kind: "expectedFailure", reason }] } };
  } catch (cause) {
    const { notes } = redact(judge(costAt("change", "live", { notes: [messageOf(cause)] }), undefined), change);
    throw new InputError(`Cannot judge the change to ${JSON.stringify(change.address)}`, notes.join());
  }
}

/** Whether the replacement is made first, under the old one's id. No provider is told that, so only a plan shows it. */
function collides(resource: Resource, { steps, before, after, replacePaths }: PlannedChange): boolean {
  const stays = (name: string) =>
    isUnknown(after?.[name])
      ? ["project", "zone", "region", "location"].includes(name) && !replacePaths.some(([cause]) => cause === name)
      : lastSegment(asText(before?.[name])) === lastSegment(asText(after?.[name]));
  return steps.join() === "create,delete" && locatingFields(resource).every(stays);
}

function assess(change: PlannedChange, { facts, claims }: Surroundings, steadySource: string): Assessment {
  const { type, action, before, after, replacePaths, providerName } = change;
  const declaration = declarationOf(type);
  const resource = declaration && offlineResource(declaration);
  const replaces = action === "replace";
  const replacedBy = replaces ? replacePaths : undefined;
  const theirs = INCUMBENT.test(providerName)
    ? costUnderIncumbent(type, before, after, replacePaths, replaces, facts)
    : undefined;
  // Installed under the incumbent's name, Steady still adds its own argument to the types that it serves.
  const isSteady = providerName === steadySource || (theirs && "max_disruption" in (after ?? before ?? {}));
  const by = resource && isSteady ? "steady" : theirs ? "hashicorp/google" : null;

  if (change.steps.includes("forget")) return { by, cost: costOfForgetting(replacedBy) };
  if (!before || action === "import" || action === "move") return { by, cost: costAt("change", "live") };
  if (!resource || !isSteady) {
    const unjudged = action === "update" ? costAt("change", "live") : costAt("replace", "replace");
    const cost = theirs ?? { ...unjudged, causes: replacePaths };
    return { by, cost, comparison: resource && theirs && compare(resource, change, theirs, facts) };
  }
  const { fields } = resource;
  if (action !== "update")
    return { by, cost: costOfRemoval(resource, toCore(fields, before), replacedBy, facts, claims) };
  const ours = costOfSteadyUpdate(resource, change, facts);
  // An object with an argument that Steady does not model may be handed to the incumbent whole, also to reset it.
  const mayBeTheirs = holdsUndeclared(fields, before) || holdsUndeclared(fields, after);
  if (theirs && mayBeTheirs && !exceeds(ours.level, theirs.level)) return { by: "hashicorp/google", cost: theirs };
  return { by, cost: ours };
}

function holdsUndeclared(fields: Fields, block: Value): boolean {
  return Object.entries(asObject(block)).some(([name, value]) => {
    if (!Object.hasOwn(fields, name)) return !holdsOnlyZeros(value);
    const kind = fields[name]?.kind;
    return kind && "fields" in kind && asList(value).some((entry) => holdsUndeclared(kind.fields, entry));
  });
}
