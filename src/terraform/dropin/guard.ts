// Announces what a forwarded change costs, and holds it to the same verdict as Steady's own.

import { allowedFor, approval } from "../../core/cost/allow.ts";
import { type Cost, costAt } from "../../core/cost/cost.ts";
import { type Subject, verdictOn } from "../../core/cost/verdict.ts";
import { describe } from "../../core/declare/resource.ts";
import { type Diagnostic, error, warning } from "../../core/diagnostic.ts";
import { exceeds } from "../../core/level.ts";
import { openRemoval, type PlannedRemoval } from "../../core/memory.ts";
import { isBrief } from "../../core/plan/removal.ts";
import type { Runtime } from "../../core/run/ports.ts";
import { type Attributes, asList, asObject, asText, equal, isObject, type Json, type Path } from "../../core/value.ts";
import { costUnderIncumbent, declarationOf } from "../../provider/incumbent/cost.ts";
import type { Neighbours } from "../../provider/incumbent/neighbours.ts";
import { unhonouredBy } from "../../provider/incumbent/unhonoured.ts";
import { toCore } from "../../provider/plan-values.ts";
import { parseJson } from "../wire/json.ts";
import type { Message } from "../wire/protobuf.ts";

export interface ForwardedChange {
  type: string;
  /** Null for a create, and for the second call of a replacement. */
  prior: Attributes | null;
  /** Null for a delete. */
  planned: Attributes | null;
  /** The fields for which it is replaced. */
  causes: Path[];
  /** Steady's own arguments: the config's, or for a delete the state's. */
  own: Attributes;
  /** What the last plan call for the object left for this one. */
  handover: Handover | undefined;
}

/**
 * What one plan call leaves in the private bytes for the next call, and for the delete: the old object, in case the
 * engine replaces it. It is never stored, and the upstream never sees it.
 */
export interface Handover {
  subject: Omit<Subject, "cap">;
  /** Why it may not be deleted. */
  protection: string;
  removal: PlannedRemoval;
}

const KEY = "steady_removal";

export function takeHandover(bytes: Uint8Array | undefined): { rest: Uint8Array | undefined; handover?: Handover } {
  if (!bytes || !Buffer.from(bytes).includes(KEY)) return { rest: bytes };
  const { [KEY]: stored, ...theirs } = asObject(parseJson(bytes) as Json);
  if (!isObject(stored)) return { rest: bytes };
  const { title, names } = asObject(stored.subject);
  return {
    rest: Object.keys(theirs).length > 0 ? Buffer.from(JSON.stringify(theirs)) : undefined,
    handover: {
      subject: { title: asText(title), names: asList(names).map(asText) },
      protection: asText(stored.protection),
      removal: openRemoval(asObject(stored.removal)),
    },
  };
}

export function putHandover(bytes: Uint8Array | undefined, handover: Handover | undefined): Uint8Array | undefined {
  if (!handover) return bytes;
  const theirs = asObject(bytes?.length ? (parseJson(bytes) as Json) : null);
  return Buffer.from(JSON.stringify({ ...theirs, [KEY]: handover }));
}

function nameOf(type: string, value: Attributes): string {
  const resource = declarationOf(type);
  if (resource) return describe(resource, toCore(resource.fields, value));
  return `${type} ${JSON.stringify(asText(value.name))}`;
}

export const decodePath = ({ steps = [] }: Message<"Path">): Path =>
  steps.map(({ attribute, key, index }) => attribute ?? key ?? index ?? 0);

const subjectOf = (type: string, prior: Attributes) => ({
  title: nameOf(type, prior),
  names: [asText(prior.name), asText(prior.id)].filter(Boolean),
});

export class Guard {
  /** `upstream` names who carries changes out: "hashicorp/google 7.33.0". */
  constructor(
    private readonly upstream: string,
    private readonly runtime: Runtime,
  ) {}

  plan(change: ForwardedChange, neighbours: Neighbours): { diagnostics: Diagnostic[]; handover?: Handover } {
    const { type, prior, planned, causes, own } = change;
    const cap = own.max_disruption ?? null;
    if (!prior) return this.planSuccessor(change);
    const subject = subjectOf(type, prior);
    const costOf = (after: Attributes | null, paths: Path[], replaces?: boolean) =>
      costUnderIncumbent(type, prior, after, paths, replaces, undefined, neighbours);
    // Any object that is planned to stay may yet be replaced at the engine's request.
    const deletion = costOf(planned, [], true);
    if (!deletion) return { diagnostics: [] };
    const cost = equal(prior, planned) ? undefined : costOf(planned, causes);
    const handover: Handover = {
      subject,
      protection: deletion.obstacles.flatMap((one) => (one.kind === "protection" ? one.reason : [])).join(" "),
      removal: {
        level: deletion.level,
        losses: deletion.losses,
        requested: causes.length === 0,
        shown: !planned || causes.length > 0,
        kept: [],
        ...(planned && { successor: { id: "", cap: asText(cap) } }),
      },
    };
    if (!cost) return { diagnostics: [], handover };
    const announced = this.announce({ ...subject, cap }, { ...cost, requested: !planned });
    return { diagnostics: [...announced, ...this.safeguards(type, { ...prior, ...own }, cost)], handover };
  }

  /** The errors that forbid a delete. Its apply may run under other settings than its plan did. */
  checkDelete(
    type: string,
    prior: Attributes,
    own: Attributes,
    handover: Handover | undefined,
    neighbours: Neighbours,
  ): Diagnostic[] {
    const deletion = costUnderIncumbent(type, prior, null, [], false, undefined, neighbours);
    if (!deletion) return [];
    const { requested = true, successor } = handover?.removal ?? {};
    const subject = { ...subjectOf(type, prior), cap: successor ? successor.cap : (own.max_disruption ?? null) };
    const cost: Cost = { ...deletion, requested, outcome: successor ? "replace" : "delete" };
    const { refusals, diagnostics } = verdictOn(subject, cost, { defaults: this.runtime.defaults });
    const forbidding = this.safeguards(type, { ...prior, ...own }, { ...cost, outcome: "delete" }).filter(
      ({ severity }) => severity === "error",
    );
    return [...(refusals.length > 0 || !handover?.removal.shown ? diagnostics : []), ...forbidding];
  }

  /** A change that would pass over a safeguard needs an approval by name. */
  private safeguards(type: string, object: Attributes, cost: Cost): Diagnostic[] {
    const { defaults } = this.runtime;
    const settings = unhonouredBy(type, object, cost, defaults).join(" and ");
    if (!settings) return [];
    const { title, names } = subjectOf(type, object);
    const summary = `${title} would be changed without regard to ${settings}`;
    const why = `${this.upstream} carries this change out, and does not know that setting.`;
    if (!exceeds(cost.level, allowedFor(names, defaults, { exactly: true }))) return [warning(summary, why)];
    return [
      error(
        summary,
        `${why} To go ahead all the same, plan and apply with:\n\n  ${approval(names[0] ?? "", cost.level, defaults)}`,
      ),
    ];
  }

  /** If the first call announced no replacement, the engine asks for this one, as with `-replace`. */
  private planSuccessor({ handover, own }: ForwardedChange): ReturnType<Guard["plan"]> {
    if (!handover || handover.removal.shown) return { diagnostics: [], handover };
    const { subject, protection, removal } = handover;
    const obstacles = protection ? [{ kind: "protection", reason: protection } as const] : [];
    const cost = costAt("replace", removal.level, { losses: removal.losses, obstacles, requested: true });
    return { diagnostics: this.announce({ ...subject, cap: own.max_disruption ?? null }, cost), handover };
  }

  private announce(subject: Subject, cost: Cost): Diagnostic[] {
    const { defaults, notes } = this.runtime;
    const carried = { ...cost, notes: [`Carried out by: ${this.upstream}`, ...cost.notes] };
    return verdictOn(subject, carried, { defaults, brief: isBrief(cost, notes) }).diagnostics;
  }
}
