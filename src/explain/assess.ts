// What one change costs, under the provider that will make it.
import { type Cost, costAt } from "../core/cost/cost.ts";
import type { Fields } from "../core/declare/field.ts";
import type { Resource } from "../core/declare/resource.ts";
import { locatingFields } from "../core/import-id.ts";
import { exceeds } from "../core/level.ts";
import { asList, asObject, asText, isUnknown, type Value } from "../core/value.ts";
import { lastSegment } from "../google/place.ts";
import { costUnderIncumbent, declarationOf } from "../provider/incumbent/cost.ts";
import { costOfGroup } from "../provider/incumbent/groups.ts";
import { GROUPS } from "../provider/incumbent/neighbours.ts";
import { costOfForgetting, costOfRemoval } from "../provider/offline.ts";
import { holdsOnlyZeros, toCore } from "../provider/plan-values.ts";
import { PACKAGE } from "../pulumi/names.ts";
import type { PlannedChange } from "./change.ts";
import { type Comparison, compare } from "./compare.ts";
import type { Joins } from "./groups.ts";
import { offlineResource, type Surroundings } from "./offline.ts";
import { withObscured } from "./preview/obscured.ts";
import { PLACES } from "./renames.ts";
import { safeguardsOf, withGroups, withPrecautions } from "./safeguards.ts";
import { costOfSteadyUpdate } from "./steady.ts";

const INCUMBENT = /^[^/]+\/(hashicorp|opentofu)\/google(-beta)?$/;

export interface Assessment {
  /** Whose behaviour it describes. Null for a type that is not judged, where only the action is known. */
  by: "steady" | "hashicorp/google" | null;
  cost: Cost;
  comparison?: Comparison | null;
}

export function assess(
  change: PlannedChange,
  surroundings: Surroundings,
  steadySource: string,
  joins: Joins,
): Assessment {
  const assessment = failing(byProvider(change, surroundings, steadySource, joins), joins.failuresOf(change));
  const resource = assessment.by ? declarationOf(change.type) : undefined;
  if (!resource) return assessment;
  const cost = change.preview ? withObscured(resource, assessment.cost, change.preview) : assessment.cost;
  if (!collides(resource, change)) return { ...assessment, cost };
  const order = change.preview ? "Without deleteBeforeReplace, Pulumi" : "create_before_destroy";
  const reason = `${order} makes the new one first, and the old one still has its name.`;
  return failing({ ...assessment, cost }, [reason]);
}

function failing({ cost, ...rest }: Assessment, reasons: string[]): Assessment {
  const failures = reasons.map((reason) => ({ kind: "expectedFailure", reason }) as const);
  return { ...rest, cost: { ...cost, obstacles: [...cost.obstacles, ...failures] } };
}

/** Whether the replacement is made first, under the old one's id. No provider is told that, so only a plan shows it. */
function collides(resource: Resource, { steps, before, after, replacePaths }: PlannedChange): boolean {
  const stays = (name: string) =>
    isUnknown(after?.[name])
      ? PLACES.includes(name) && !replacePaths.some(([cause]) => cause === name)
      : lastSegment(asText(before?.[name])) === lastSegment(asText(after?.[name]));
  return steps.join() === "create,delete" && locatingFields(resource).every(stays);
}

function byProvider(
  change: PlannedChange,
  { facts, claims }: Surroundings,
  steadySource: string,
  joins: Joins,
): Assessment {
  const { type, action, before, after, replacePaths, providerName } = change;
  const declaration = declarationOf(type);
  const resource = declaration && offlineResource(declaration);
  const replaces = action === "replace";
  const replacedBy = replaces ? replacePaths : undefined;
  const theirs = INCUMBENT.test(providerName)
    ? costUnderIncumbent(type, before, after, replacePaths, replaces, facts, joins.neighboursOf(change))
    : undefined;
  // Installed under the incumbent's name, Steady still adds its own argument to the types that it serves.
  const isNative = lastSegment(providerName) === (change.preview ? PACKAGE : lastSegment(steadySource));
  const isSteady = isNative || (theirs && "max_disruption" in (after ?? before ?? {}));
  const by = resource && isSteady ? "steady" : theirs ? "hashicorp/google" : null;

  if (change.steps.includes("forget")) return { by, cost: costOfForgetting(replacedBy) };
  if (action === "create" && theirs && !resource) return { by, cost: theirs };
  if (!before || action === "import" || action === "move") return { by, cost: costAt("change", "live") };
  if (!resource || !isSteady) {
    const unjudged = action === "update" ? costAt("change", "live") : costAt("replace", "replace");
    const cost = theirs ?? { ...unjudged, causes: replacePaths };
    return { by, cost, comparison: resource && theirs && compare(resource, change, theirs, facts) };
  }
  const { fields } = resource;
  if (action !== "update") {
    const [old, next, defaults] = [toCore(fields, before), toCore(fields, after), safeguardsOf(change)];
    const cost = costOfRemoval(resource, withPrecautions(resource, old, next), replacedBy, facts, claims, defaults);
    return { by, cost: withGroups(resource, cost, old, replaces ? next : old, defaults) };
  }
  // Either provider's update of a group has the same effect on its VMs, and only the plan's other changes show which.
  const ours = GROUPS.includes(type)
    ? costOfGroup({ before, after, neighbours: joins.neighboursOf(change) })
    : costOfSteadyUpdate(resource, change, facts, claims);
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
