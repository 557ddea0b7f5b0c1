// The most that one change may cost, and who says so.
import { allowedFor } from "../core/cost/allow.ts";
import { isCapped, namesOf, subjectOf } from "../core/cost/verdict.ts";
import { exceeds, isLevel, type Level } from "../core/level.ts";
import { type Attributes, asText, isUnknown, type Value } from "../core/value.ts";
import { declarationOf } from "../provider/incumbent/cost.ts";
import { toCore } from "../provider/plan-values.ts";
import type { Assessment } from "./assess.ts";
import type { PlannedChange } from "./change.ts";
import { type Disturbance, ownCapOf } from "./neighbours.ts";

export interface Gate {
  maxDisruption?: Level;
  /** Whether the caps in the config take the place of `maxDisruption`. */
  ownCaps?: boolean;
  /** By address, the approvals that lift a change's limit. */
  allow?: ReadonlyMap<string, Level>;
}

export interface Limit {
  level: Level;
  /** `unknown_cap` is a cap in the config whose value the plan does not show. */
  set_by: "max_disruption" | "resource" | "provider" | "unknown_cap" | "provider_allow" | "allow";
  /** The address of another object, if this is that one's limit, and the change disturbs it beyond that. */
  neighbour: string | null;
}

type Disturbances = (change: PlannedChange) => Disturbance[];

const limitAt = (level: Level, set_by: Limit["set_by"]): Limit => ({ level, set_by, neighbour: null });

/** An approval shows only where it is needed. */
const lifted = (limit: Limit | null, needed: Level, approval: Limit): Limit | null =>
  limit && exceeds(needed, limit.level) && exceeds(approval.level, limit.level) ? approval : limit;

/** The config's caps govern only judged types. */
export function limitOf(change: PlannedChange, { by, cost }: Assessment, gate: Gate, disturbances: Disturbances) {
  const general = gate.maxDisruption ? limitAt(gate.maxDisruption, "max_disruption") : null;
  const limit =
    gate.ownCaps && by ? underOwnCaps(change, cost.level, general, by === "steady" ? disturbances : () => []) : general;
  return lifted(limit, cost.level, limitAt(gate.allow?.get(change.address) ?? "live", "allow"));
}

function underOwnCaps(change: PlannedChange, level: Level, general: Limit | null, disturbances: Disturbances) {
  const { action, replacePaths, providerSettings: settings } = change;
  const allowing = (limit: Limit | null, needed: Level, names: string[]) =>
    lifted(limit, needed, limitAt(allowedFor(names, settings), "provider_allow"));
  const cap = capOf(ownCapOf(change), settings, general);
  const requested = action === "delete" || (action === "replace" && replacePaths.length === 0);
  // Without `cap_deletes` a cap forbids no delete, though it may still permit one.
  if (!isCapped({ requested }, settings)) {
    return allowing(general && cap?.level === "replace" ? cap : general, level, namesIn(change));
  }
  const own = allowing(cap, level, namesIn(change));
  if (own && exceeds(level, own.level)) return own;
  const [overstepped] = disturbances(change).flatMap((other) => {
    const limit = allowing(capOf(other.cap, settings, general), other.level, namesOf(other.id));
    return limit && exceeds(other.level, limit.level) ? [{ ...limit, neighbour: other.address }] : [];
  });
  return overstepped ?? own;
}

function capOf(own: Value, settings: Attributes, general: Limit | null): Limit | null {
  const cap = own || settings.max_disruption;
  if (!cap) return general;
  // A gate must not open for lack of knowledge. As in the provider, a level that this release lacks permits nothing.
  if (isUnknown(cap)) return limitAt("live", "unknown_cap");
  return limitAt(isLevel(cap) ? cap : "live", own ? "resource" : "provider");
}

function namesIn({ type, before }: PlannedChange): string[] {
  const resource = declarationOf(type);
  if (resource && before) return subjectOf(resource, toCore(resource.fields, before)).names;
  return [asText(before?.name), asText(before?.id)].filter(Boolean);
}
