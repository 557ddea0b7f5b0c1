import { showPath } from "../../core/value.ts";
import { visible } from "../../explain/format/wording.ts";
import { declarationOf } from "../../provider/incumbent/cost.ts";
import { type Comparison, type Finding, KINDS, type Kind, type Notice, type Side } from "./report.ts";
import { announcedIn } from "./sides.ts";

const HEADINGS: Record<Kind, string> = {
  extra: "Steady would plan this, and hashicorp/google would not",
  missing: "hashicorp/google would create or delete this, and Steady would not",
  phantom: "Phantom changes that Steady drops",
  left_alone: "Real differences that Steady leaves alone",
  avoided: "Replacements and disruptions that Steady avoids",
  announced: "Disruptions that Steady announces",
};

const UNSURE = "Changes that Steady drops, and that may be real: check the values";

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const indented = (lines: string[]) => lines.filter(Boolean).map((line) => `  ${line}`);

function showSide({ action, level }: Side): string {
  if (action === "none") return "no change";
  return action === "update" && level ? `update (${level})` : action;
}

const showFinding = ({ address, incumbent, steady, fields, notes }: Finding) => [
  address,
  ...indented([
    `hashicorp/google: ${showSide(incumbent)}. Steady: ${showSide(steady)}.`,
    ...fields.map(({ path, from, to }) => `${showPath(path)}: ${from.text} -> ${to.text}`),
    ...notes,
  ]),
];

const showNotice = ({ address, summary, detail }: Notice) => [
  ...`${address && `${address}: `}${summary}`.split("\n"),
  ...indented(detail.split("\n")),
];

const section = (heading: string, items: string[][]) =>
  items.length > 0 ? [`${heading} (${items.length})`, ...indented(items.flat()), ""] : [];

function summaryOf({ compared, not_compared, findings, errors, incumbent_errors, seconds }: Comparison): string[] {
  const total = (keep: (type: string) => unknown) =>
    Object.entries(compared).reduce((sum, [type, count]) => sum + (keep(type) ? count : 0), 0);
  const differ = findings.some(({ kind }) => kind !== "announced");
  const failed = errors.length + incumbent_errors.length > 0;
  const left = not_compared > 0 ? ` Only one plan got to ${counted(not_compared, "other object")}.` : "";
  return [
    `Compared ${counted(total(Boolean), "object")}, ${total(declarationOf)} of the types that Steady serves.`,
    failed ? `A plan failed, so the comparison is not whole.${left}` : "",
    failed || differ ? "" : "Both providers plan the same changes.",
    `The plan took ${seconds.incumbent} s with hashicorp/google, and ${seconds.steady} s with Steady.`,
  ].filter(Boolean);
}

export function asText(comparison: Comparison): string {
  const { errors, incumbent_errors, findings, permissions, warnings } = comparison;
  const refused = permissions.map(({ permission, requests }) => [`${permission} (${counted(requests, "request")})`]);
  const theirs = (shared: boolean) =>
    incumbent_errors.filter(({ steady_too }) => steady_too === shared).map(showNotice);
  // The engines give no address with a warning about an object that has left the config.
  const deletions = warnings.filter(({ summary }) => announcedIn(summary));
  const itemsOf = (kind: Kind) => [
    ...findings.filter((finding) => finding.kind === kind && finding.certain).map(showFinding),
    ...(kind === "announced" ? deletions.map(showNotice) : []),
  ];
  const unsure = (kind: Kind) => findings.filter((one) => one.kind === kind && !one.certain).map(showFinding);
  const others = warnings.filter(({ summary }) => !announcedIn(summary));
  const lines = [
    ...section("Errors that only Steady's plan has", errors.map(showNotice)),
    ...section("Errors that only hashicorp/google's plan has", theirs(false)),
    ...section("Errors in both plans", theirs(true)),
    ...KINDS.flatMap((kind) => [...section(HEADINGS[kind], itemsOf(kind)), ...section(UNSURE, unsure(kind))]),
    ...section("Permissions that Steady asked for and lacks", refused),
    ...section("Other warnings that only Steady gives", others.map(showNotice)),
    ...summaryOf(comparison),
  ];
  return `${lines.map(visible).join("\n")}\n`;
}
