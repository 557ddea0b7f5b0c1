// Whether a change may go ahead. The provider, the drop-in guard, Pulumi and `explain` all ask here, in a plan and
// again before each step of an apply. They differ only in where the cost comes from.
import { describe, type Resource } from "../declare/resource.ts";
import type { Diagnostic } from "../diagnostic.ts";
import { exceeds, isLevel, type Level } from "../level.ts";
import { ifKnown } from "../scope.ts";
import { type Attributes, asText, hasUnknown, isUnknown, type Value } from "../value.ts";
import { allowedFor } from "./allow.ts";
import type { Cost, Obstacle } from "./cost.ts";
import { covers, isDestructive, type Loss } from "./loss.ts";
import { wordRefusal, wordWarnings } from "./wording.ts";

/** The object that bears a cost. */
export interface Subject {
  /** As messages name it: `VM "web" in us-central1-a`. */
  title: string;
  /** What `allow` can match: its name, if it has one, and its id. Then those of what it is a part of. */
  names: string[];
  /** Its own `max_disruption`. */
  cap: Value;
}

/** What a plan told the user. Its apply may do no more. */
export interface Announcement {
  level: Level;
  /** Absent if the plan could not name them. */
  losses?: Loss[];
}

export interface Policy {
  /** The provider's settings: `max_disruption`, `cap_deletes` and the allowances. */
  defaults: Attributes;
  /** Set in an apply. */
  announced?: Announcement;
  /** So many deletes were announced already that this one gets a short warning. */
  brief?: boolean;
}

export type Refusal =
  | Exclude<Obstacle, { kind: "expectedFailure" }>
  | { kind: "cap"; cap: Level }
  | { kind: "unknownCap" }
  | { kind: "storedData" }
  | { kind: "harsher"; announced: Level }
  | { kind: "unannounced"; losses: Loss[] };

export interface Verdict {
  refusals: Refusal[];
  /** An error for each refusal. Without any, the warnings. */
  diagnostics: Diagnostic[];
}

/** The name and the id of another object. */
export const namesOf = (id: string | undefined): string[] => (id ? [id.slice(id.lastIndexOf("/") + 1), id] : []);

export const subjectOf = (resource: Resource, state: Attributes, cap = state.max_disruption ?? null): Subject => ({
  title: describe(resource, state),
  names: [asText(state.name), asText(state.id), ...namesOf(ifKnown(() => resource.relations?.parent?.(state)))].filter(
    Boolean,
  ),
  cap,
});

/** A `cap_deletes` that is not known yet counts as on. */
export const isCapped = ({ requested }: Pick<Cost, "requested">, { cap_deletes }: Attributes): boolean =>
  !requested || cap_deletes === true || isUnknown(cap_deletes);

export function verdictOn(subject: Subject, cost: Cost, policy: Policy): Verdict {
  const refusals = [
    ...overstepping(cost, policy),
    ...overCap(subject, cost, policy),
    ...obstructed(subject, cost, policy),
  ];
  const diagnostics =
    refusals.length > 0
      ? refusals.map((refusal) => wordRefusal(refusal, subject, cost, policy))
      : wordWarnings(subject, cost, policy);
  return { refusals, diagnostics };
}

function overstepping({ level, losses }: Cost, { announced }: Policy): Refusal[] {
  if (!announced) return [];
  if (exceeds(level, announced.level)) return [{ kind: "harsher", announced: announced.level }];
  const { losses: named = losses } = announced;
  // A look-up that is refused only now leaves standing what the plan found out.
  const news = losses.filter((lost) => lost.certain && !named.some((known) => covers(known, lost)));
  return news.length > 0 ? [{ kind: "unannounced", losses: news }] : [];
}

function overCap({ names, cap: own }: Subject, cost: Cost, { defaults }: Policy): Refusal[] {
  const cap = own || defaults.max_disruption;
  if (!cap || !isCapped(cost, defaults) || !exceeds(cost.level, allowedFor(names, defaults))) return [];
  // An update is planned again at apply time, with the cap known. Before a delete, the engine does not ask again.
  if (hasUnknown(cap)) return cost.level === "replace" && cost.outcome !== "swap" ? [{ kind: "unknownCap" }] : [];
  // A stored cap that this release does not know permits nothing.
  const limit = isLevel(cap) ? cap : "live";
  return exceeds(cost.level, limit) ? [{ kind: "cap", cap: limit }] : [];
}

function obstructed({ names, cap }: Subject, cost: Cost, { defaults }: Policy): Refusal[] {
  // A wildcard is too blunt to accept a loss that nobody asked for.
  const isApproved = allowedFor(names, defaults, { exactly: true }) === "replace";
  const refusals: Refusal[] = cost.obstacles.flatMap((obstacle) => {
    if (obstacle.kind === "expectedFailure") return [];
    return obstacle.kind === "drift" && (isApproved || !cost.losses.some(isDestructive)) ? [] : [obstacle];
  });
  const discards = cost.level !== "replace" && cost.losses.some(({ kind }) => kind === "localSsd");
  if (discards && cap !== "replace" && !hasUnknown(cap) && !isApproved) refusals.push({ kind: "storedData" });
  return refusals;
}
