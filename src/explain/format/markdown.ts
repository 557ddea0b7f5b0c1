import { worstOf } from "../../core/level.ts";
import type { Engine } from "../change.ts";
import type { Entry, Report } from "../report.ts";
import { actionOf, type Detail, detailsOf, remarksOn, summaryOf, visible } from "./wording.ts";

/** GitHub takes a comment of at most 65,536 characters. */
const ROOM = 60_000;

/** Nothing is markup within a code span, as long as its fence is longer than any run of backticks in it. */
function code(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const [fence, pad] = ["`".repeat(longest + 1), longest > 0 ? " " : ""];
  return `${fence}${pad}${visible(text)}${pad}${fence}`;
}

const PLAIN_WORD = /^(?!.*www\.)(?:["(]?[\p{L}\p{N}-]+(?:[_./'-][\p{L}\p{N}]+)*[")]?[,.;:]?|=|)$/iu;

/** GitHub finds mentions, issue numbers and links even in escaped text, so any other word is set as code. */
const prose = (text: string) =>
  visible(text)
    .split(" ")
    .map((word) => (PLAIN_WORD.test(word) ? word : code(word)))
    .join(" ");

const linesOf = ({ label, fields, text, lines = [] }: Detail) => [
  `- ${label}: ${fields?.map(code).join(", ") ?? prose(text)}`,
  ...lines.map((line) => `  - ${code(line)}`),
];

function show(entry: Entry, engine: Engine): string {
  const over = entry.exceeds_max ? " **exceeds the maximum**" : "";
  return [
    `- **${entry.level}** ${code(entry.address)} (${prose(actionOf(entry))})${over}`,
    ...detailsOf(entry, engine)
      .flatMap(linesOf)
      .map((line) => `  ${line}`),
  ].join("\n");
}

/** The first of the texts that fit, each on a line of its own. */
function fitting(texts: string[], room: number): string[] {
  let left = room;
  const end = texts.findIndex((text) => {
    left -= text.length + 1;
    return left < 0;
  });
  return end < 0 ? texts : texts.slice(0, end);
}

export function asMarkdown(report: Report): string {
  const { engine, failed, worst } = report;
  const remarks = fitting(remarksOn(report).flatMap(linesOf), ROOM / 4).join("\n");
  const itemsFor = (entries: Entry[]) =>
    fitting(
      entries.map((entry) => show(entry, engine)),
      ROOM - remarks.length,
    );
  const whole = itemsFor(report.changes);
  const fits = whole.length === report.changes.length;
  // Values give way before changes do, and what fails the gate gives way last.
  const changes = fits ? report.changes : report.changes.toSorted((a, b) => +b.exceeds_max - +a.exceeds_max);
  const items = fits ? whole : itemsFor(changes.map((entry) => ({ ...entry, values: [], values_omitted: 0 })));
  const left = changes.slice(items.length).map(({ level }) => level);
  return `${[
    `### Disruption: ${failed ? "not known" : (worst ?? "none found")}`,
    ...summaryOf(report),
    remarks,
    remarks && items.length > 0 && "Changes:",
    items.join("\n"),
    !fits && changes.some(({ values }) => values.length > 0) && "Old and new values do not fit into a comment.",
    left.length > 0 && `${left.length} more, at level ${worstOf(left)} or below, do not fit into a comment.`,
  ]
    .filter(Boolean)
    .join("\n\n")}\n`;
}
