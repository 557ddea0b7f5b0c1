// The sentences that the text and Markdown forms share.
import { LEVELS, type Level } from "../../core/level.ts";
import type { Engine } from "../change.ts";
import type { Comparison } from "../compare.ts";
import type { Entry, Report } from "../report.ts";
import { driftDetail, limitDetail, renameDetail, valueLines } from "./reviewing.ts";

/** Spells out what could move a terminal's cursor, start a line or reverse the text. */
export const visible = (text: string): string =>
  text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

const REASONS = new Map([
  ["replace_because_tainted", "tainted"],
  ["replace_by_request", "asked for with -replace"],
  ["replace_by_triggers", "replace_triggered_by"],
  ["replace_because_provider_changed", "given to another provider"],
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
  /** Lines below it, which are not prose. */
  lines?: string[];
}

export function detailsOf(entry: Entry, engine: Engine = "terraform"): Detail[] {
  const { level, causes, loses, fails, notes, comparison } = entry;
  const details: Detail[] = [];
  const add = (label: string, text: string, rest?: Partial<Detail>) => text && details.push({ label, text, ...rest });
  add(level === "live" ? "Changes" : "Caused by", causes.join(", "), { fields: causes, lines: valueLines(entry) });
  details.push(...driftDetail(entry));
  add("Lost", loses.join("; "));
  add("Fails at apply", fails.join(" "));
  for (const note of notes) add("Note", note);
  if (comparison) add(...markFor(comparison, level));
  return [...details, ...renameDetail(entry, engine), ...limitDetail(entry)];
}

const counted = (counts: [string, number][]) =>
  counts.flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : [])).join(", ");

const MOST_REMARKS = 20;

/** What concerns no single change: why the plan failed, and the approvals that fit nothing. */
export function remarksOn({ errors, unmatched_allow }: Report): Detail[] {
  const few = (label: string, details: Omit<Detail, "label">[]) =>
    [
      ...details.slice(0, MOST_REMARKS),
      ...(details.length > MOST_REMARKS ? [{ text: `and ${details.length - MOST_REMARKS} more` }] : []),
    ].map((detail) => ({ label, ...detail }));
  return [
    ...few(
      "Error",
      errors.map(({ address, message }) => ({ text: message, lines: address ? [address] : [] })),
    ),
    ...few(
      "No change has the address in --allow",
      unmatched_allow.map((address) => ({ text: address, fields: [address] })),
    ),
  ];
}

export function summaryOf({ totals, max_disruption, own_caps, failed, engine }: Report): string[] {
  const { levels, exceeding, failing, phantom, avoidable, deferred } = totals;
  const byLevel = counted(LEVELS.toReversed().map((level) => [level, levels[level]]));
  const others = counted(Object.entries(totals.other_types).map(([action, count]) => [`to ${action}`, count]));
  const marks = counted(Object.entries({ phantom, avoidable, "expected to fail": failing }));
  const capped = exceeding === 1 ? "1 change exceeds" : `${exceeding} changes exceed`;
  const general = max_disruption && `the maximum disruption, ${max_disruption}`;
  const limit = own_caps ? `the config's caps${general ? ` or, where it has none, ${general}` : ""}` : general;
  const plan = engine === "pulumi" ? "preview" : "plan";
  return [
    failed && `The ${plan} failed. It cannot be applied, and changes are missing from this report.`,
    byLevel && `Total: ${byLevel}.${marks && ` Of these, ${marks}.`}`,
    !byLevel && !others && !failed && "No changes to any object.",
    others && `Other types, whose updates are not judged: ${others}.`,
    deferred > 0 && `Deferred to a later plan, and not judged: ${deferred}.`,
    limit && (exceeding > 0 || !failed) && `${exceeding > 0 ? capped : "No change exceeds"} ${limit}.`,
  ].filter((line) => typeof line === "string" && line !== "") as string[];
}
