import type { Level } from "../../core/level.ts";
import type { Entry, Report } from "../report.ts";
import { actionOf, detailsOf, summaryOf, visible } from "./wording.ts";

const COLOURS: Record<Level, string> = { live: "32", interrupt: "33", restart: "1;33", replace: "1;31" };
const INDENT = " ".repeat("interrupt  ".length);

export function asPlainText(report: Report, coloured: boolean): string {
  const paint = (code: string, text: string) => (coloured ? `\x1b[${code}m${text}\x1b[0m` : text);
  const show = (entry: Entry) => {
    const { level, address, exceeds_max } = entry;
    const heading = `${paint(COLOURS[level], level)}${INDENT.slice(level.length)}${paint("1", visible(address))}`;
    return [
      `${heading} (${visible(actionOf(entry))})${exceeds_max ? ` ${paint("31", "exceeds the maximum")}` : ""}`,
      ...detailsOf(entry).map(({ label, text }) => `${INDENT}${label}: ${visible(text)}`),
    ].join("\n");
  };
  return `${[...report.changes.map(show), summaryOf(report).join("\n")].join("\n\n")}\n`;
}
