// The most that one change may cost, and who says so.
import { allowedFor } from "../core/cost/allow.ts";
import { isCapped, subjectOf } from "../core/cost/verdict.ts";
import { exceeds, isLevel, type Level } from "../core/level.ts";
import { asText, isUnknown } from "../core/value.ts";
import { declarationOf } from "../provider/incumbent/cost.ts";
import { toCore } from "../provider/plan-values.ts";
import type { PlannedChange } from "./change.ts";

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
}

/** `level` is the change's. An approval shows only where it is needed. The config's caps govern only judged types. */
export function limitOf(change: PlannedChange, level: Level, isJudged: boolean, gate: Gate): Limit | null {
  const { maxDisruption, ownCaps, allow } = gate;
  const general: Limit | null = maxDisruption ? { level: maxDisruption, set_by: "max_disruption" } : null;
  const honours = ownCaps === true && isJudged;
  const lift = (limit: Limit | null, approved: Level, set_by: Limit["set_by"]) =>
    limit && exceeds(level, limit.level) && exceeds(approved, limit.level) ? { level: approved, set_by } : limit;
  const configured = honours
    ? lift(capOf(change, general), allowedFor(namesOf(change), change.providerSettings), "provider_allow")
    : general;
  return lift(configured, allow?.get(change.address) ?? "live", "allow");
}

function capOf(change: PlannedChange, general: Limit | null): Limit | null {
  const { action, before, after, replacePaths, providerSettings, preview } = change;
  const own = (after ? (preview?.written ?? after) : before)?.max_disruption;
  const cap = own || providerSettings.max_disruption;
  if (!cap) return general;
  // A gate must not open for lack of knowledge. As in the provider, a level that this release lacks permits nothing.
  const limit: Limit = isUnknown(cap)
    ? { level: general?.level ?? "live", set_by: "unknown_cap" }
    : { level: isLevel(cap) ? cap : "live", set_by: own ? "resource" : "provider" };
  const requested = action === "delete" || (action === "replace" && replacePaths.length === 0);
  if (isCapped({ requested }, providerSettings)) return limit;
  // Without `cap_deletes` a cap forbids no delete, though it may still permit one.
  return general && limit.level === "replace" ? limit : general;
}

function namesOf({ type, before }: PlannedChange): string[] {
  const resource = declarationOf(type);
  if (resource && before) return subjectOf(resource, toCore(resource.fields, before)).names;
  return [asText(before?.name), asText(before?.id)].filter(Boolean);
}
