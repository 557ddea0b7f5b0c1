import type { Level } from "../../core/level.ts";
import type { Entry, Report } from "../report.ts";
import { actionOf, type Detail, detailsOf, remarksOn, summaryOf, visible } from "./wording.ts";

const COLOURS: Record<Level, string> = { live: "32", interrupt: "33", restart: "1;33", replace: "1;31" };
const INDENT = " ".repeat("interrupt  ".length);

const linesOf = ({ label, text, lines = [] }: Detail) =>
  [`${label}: ${text}`, ...lines.map((line) => `  ${line}`)].map(visible);

export function asPlainText(report: Report, coloured: boolean): string {
  const paint = (code: string, text: string) => (coloured ? `\x1b[${code}m${text}\x1b[0m` : text);
  const show = (entry: Entry) => {
    const { level, address, exceeds_max } = entry;
    const heading = `${paint(COLOURS[level], level)}${INDENT.slice(level.length)}${paint("1", visible(address))}`;
    return [
      `${heading} (${visible(actionOf(entry))})${exceeds_max ? ` ${paint("31", "exceeds the maximum")}` : ""}`,
      ...detailsOf(entry, report.engine)
        .flatMap(linesOf)
        .map((line) => INDENT + line),
    ].join("\n");
  };
  const ending = [...summaryOf(report), ...remarksOn(report).flatMap(linesOf)];
  return `${[...report.changes.map(show), ending.join("\n")].join("\n\n")}\n`;
}
