import { createReadStream, statSync } from "node:fs";
import { InputError } from "../../core/diagnostic.ts";
import { append, type Bytes, growableTo } from "../../explain/bytes.ts";
import { asMarkdown } from "../../explain/format/markdown.ts";
import { asPlainText } from "../../explain/format/text.ts";
import { collectEagerly } from "../../explain/garbage.ts";
import { parsePlan, SIZE_LIMIT, tooLarge } from "../../explain/input.ts";
import type { Gate } from "../../explain/limit.ts";
import { errorsInLog } from "../../explain/log.ts";
import { explain, type Report } from "../../explain/report.ts";
import { PROVIDER_SOURCE } from "../../terraform/source.ts";

const FORMATS = {
  text: (report: Report) => asPlainText(report, process.stdout.isTTY && process.stdout.hasColors()),
  markdown: asMarkdown,
  json: (report: Report) => `${JSON.stringify(report, null, 2)}\n`,
};

const FILE_TROUBLE: Record<string, string> = {
  ENOENT: "There is no such file.",
  EISDIR: "It is a folder. Give the file that `tofu show -json PLAN` wrote.",
  EACCES: "You may not read it.",
};

interface Options extends Gate {
  format: keyof typeof FORMATS;
  log?: string;
}

const nameOf = (file: string) => (file === "-" ? "Standard input" : JSON.stringify(file));

export async function run(file = "-", { format, log, ...gate }: Options): Promise<void> {
  if (gate.allow && !gate.maxDisruption && !gate.ownCaps) {
    throw new InputError("--allow has no limit to lift", "Add --max-disruption or --own-caps.");
  }
  if (file === "-" && log === "-") throw new InputError("--log needs a file", "Standard input holds the plan.");
  const bytes = await read(file);
  const isLarge = bytes.length > SIZE_LIMIT / 8;
  const errors = log === undefined ? [] : errorsInLog(await read(log), nameOf(log));
  // An error in the config ends the run before it saves a plan.
  const plan = parsePlan(bytes, nameOf(file), errors.length > 0);
  // It only repeats the changes.
  delete plan.planned_values;
  // The text is garbage now, and would stay while the changes are judged.
  if (isLarge) collectEagerly();
  const report = explain(plan, { ...gate, steadySource: PROVIDER_SOURCE, errors });
  if (log !== undefined && report.engine === "pulumi") {
    throw new InputError("--log does not go with a preview", "A preview holds its own errors.");
  }
  if (report.totals.exceeding > 0) process.exitCode = 2;
  process.stdout.write(FORMATS[format](report));
  if (report.failed) {
    const advice = "It lacks changes and cannot be applied. Fix what the engine reported first.";
    throw new InputError(`${nameOf(file)} is a plan that failed`, advice);
  }
}

const read = (file: string) =>
  readWithinLimit(file, nameOf(file)).catch((cause: NodeJS.ErrnoException) => {
    const trouble = FILE_TROUBLE[cause.code ?? ""];
    throw trouble ? new InputError(`Cannot read ${nameOf(file)}`, trouble) : cause;
  });

async function readWithinLimit(file: string, name: string): Promise<Bytes> {
  if (file === "-" && process.stdin.isTTY) {
    throw new InputError("No plan was given", "Name a file, or run `tofu show -json PLAN | steady explain`.");
  }
  if (file !== "-" && statSync(file).size > SIZE_LIMIT) throw tooLarge(name);
  const bytes = growableTo(SIZE_LIMIT);
  for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
    if (!append(bytes, chunk)) throw tooLarge(name);
  }
  return bytes;
}
