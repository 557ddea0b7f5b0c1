// The sentences that the text and Markdown forms share.
import { LEVELS, type Level } from "../../core/level.ts";
import type { Comparison } from "../compare.ts";
import type { Entry, Report } from "../report.ts";

/** Spells out what could move a terminal's cursor, start a line or reverse the text. */
export const visible = (text: string): string =>
  text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

const REASONS = new Map([
  ["replace_because_tainted", "tainted"],
  ["replace_by_request", "asked for with -replace"],
  ["replace_by_triggers", "replace_triggered_by"],
  ["delete_because_no_resource_config", "no longer in the config"],
  ["delete_because_no_module", "its module is gone"],
  ["delete_because_count_index", "beyond count"],
  ["delete_because_each_key", "no longer in for_each"],
  ["delete_because_wrong_repetition", "count or for_each was added or removed"],
  ["delete_because_no_move_target", "moved to an address that is not in the config"],
]);

/** "replace, tainted" */
export function actionOf(entry: Entry): string {
  const { action, deposed, previous_address, importing, create_before_destroy } = entry;
  return [
    action === "update" ? "update in-place" : action,
    REASONS.get(entry.action_reason ?? ""),
    create_before_destroy && "the new one first",
    deposed && `deposed object ${deposed}`,
    importing && action !== "import" && "after an import",
    previous_address && `was ${previous_address}`,
  ]
    .filter(Boolean)
    .join(", ");
}

function markFor({ verdict, steady_level, certain }: Comparison, level: Level): [label: string, text: string] {
  const gentler = steady_level === level ? "take less away" : `do it at level ${steady_level}`;
  const outcome = steady_level ? gentler : "plan no change";
  if (!certain)
    return ["Undecided", `Only a look-up, or a value not known yet, could tell whether Steady would ${outcome}.`];
  if (verdict === "phantom") return ["Phantom", `Only the spelling differs, and Steady would ${outcome}.`];
  return ["Avoidable", `Steady would ${outcome}.`];
}

export interface Detail {
  label: string;
  /** Field names, for a form that sets them as code. */
  fields?: string[];
  text: string;
}

export function detailsOf({ level, causes, loses, fails, notes, comparison }: Entry): Detail[] {
  const details: Detail[] = [];
  const add = (label: string, text: string, fields?: string[]) => text && details.push({ label, text, fields });
  add(level === "live" ? "Changes" : "Caused by", causes.join(", "), causes);
  add("Lost", loses.join("; "));
  add("Fails at apply", fails.join(" "));
  for (const note of notes) add("Note", note);
  if (comparison) add(...markFor(comparison, level));
  return details;
}

const counted = (counts: [string, number][]) =>
  counts.flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : [])).join(", ");

export function summaryOf({ totals, max_disruption }: Report): string[] {
  const { levels, exceeding, failing, phantom, avoidable, deferred } = totals;
  const byLevel = counted(LEVELS.toReversed().map((level) => [level, levels[level]]));
  const others = counted(Object.entries(totals.other_types).map(([action, count]) => [`to ${action}`, count]));
  const marks = counted(Object.entries({ phantom, avoidable, "expected to fail": failing }));
  const capped = exceeding === 1 ? "1 change exceeds" : `${exceeding} changes exceed`;
  return [
    byLevel && `Total: ${byLevel}.${marks && ` Of these, ${marks}.`}`,
    !byLevel && !others && "No changes to any object.",
    others && `Other types, whose updates are not judged: ${others}.`,
    deferred > 0 && `Deferred to a later plan, and not judged: ${deferred}.`,
    max_disruption && `${exceeding > 0 ? capped : "No change exceeds"} the maximum disruption, ${max_disruption}.`,
  ].filter((line) => typeof line === "string" && line !== "") as string[];
}
