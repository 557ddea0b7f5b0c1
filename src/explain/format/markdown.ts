import type { Entry, Report } from "../report.ts";
import { actionOf, detailsOf, summaryOf, visible } from "./wording.ts";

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

function show(entry: Entry): string {
  const over = entry.exceeds_max ? " **exceeds the maximum**" : "";
  return [
    `- **${entry.level}** ${code(entry.address)} (${prose(actionOf(entry))})${over}`,
    ...detailsOf(entry).map(
      ({ label, fields, text }) => `  - ${label}: ${fields?.map(code).join(", ") ?? prose(text)}`,
    ),
  ].join("\n");
}

export function asMarkdown(report: Report): string {
  const items: string[] = [];
  let room = ROOM;
  for (const entry of report.changes) {
    const item = show(entry);
    room -= item.length + 1;
    if (room < 0) break;
    items.push(item);
  }
  const left = report.changes.slice(items.length);
  return `${[
    `### Disruption: ${report.worst ?? "none found"}`,
    ...summaryOf(report),
    items.join("\n"),
    left[0] && `${left.length} more, at level ${left[0].level} or below, do not fit into a comment.`,
  ]
    .filter(Boolean)
    .join("\n\n")}\n`;
}
