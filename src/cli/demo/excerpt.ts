// Picks the few lines that matter out of OpenTofu's uncoloured output.

const ACTION = /^ {2}# \S+ (will|must) be /;
const CHANGE = /^ +~ \w+ += .*(?<!\(known after apply\)) -> (?!\(known after apply\))/;
const TOTAL = /^(Plan: |No changes\.)/;
const RESULT = /^(Apply complete!|OpenTofu has been successfully initialized).*/m;
const DIAGNOSTIC = /^(?=(?:Warning|Error): )/m;
/** What the engine prints after the last diagnostic of a plan. */
const AFTERWARDS =
  /^(─|\S+: (Creating|Modifying|Destroying)\.\.\.|\(and \w+ more similar|Apply complete!|OpenTofu has)/m;

/** Takes the output line by line. Members of a group change alike, so each change is shown once. */
export class PlanExcerpt {
  private readonly seen = new Set<string>();

  /** The line as it is to be shown, if it is. */
  take(line: string): string | undefined {
    if (ACTION.test(line) || TOTAL.test(line)) return this.isRepeat(line) ? undefined : line.trim();
    if (!CHANGE.test(line) || this.isRepeat(line)) return undefined;
    return `  ${line.trim().replace(/ +=/, " =")}`;
  }

  private isRepeat(line: string): boolean {
    const shape = line.replace(/\[\d+\]/, "");
    if (this.seen.has(shape)) return true;
    this.seen.add(shape);
    return false;
  }
}

/** The errors, or else the warnings, without their quotes of the config. Those that differ only in numbers count as one. */
export function diagnosticsIn(output: string): string[] {
  const all = output.split(DIAGNOSTIC).filter((text) => DIAGNOSTIC.test(text));
  const errors = all.filter((text) => text.startsWith("Error"));
  const kinds = new Map<string, string[]>();
  for (const text of errors.length > 0 ? errors : all) {
    const paragraphs = (text.split(AFTERWARDS)[0] ?? "").trim().split(/\n\n+/);
    const short = paragraphs.filter((paragraph) => !/^ {2}(with|on) /.test(paragraph)).join("\n");
    const shape = short.replace(/\d+/g, "");
    kinds.set(shape, [...(kinds.get(shape) ?? []), short]);
  }
  return [...kinds.values()].map(([first = "", ...others]) =>
    others.length > 0 ? `${first}\n(and ${others.length} more like it)` : first,
  );
}

export const resultIn = (output: string): string | undefined => RESULT.exec(output)?.[0];
