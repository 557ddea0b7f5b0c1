import { createReadStream, statSync } from "node:fs";
import { InputError } from "../../core/diagnostic.ts";
import type { Level } from "../../core/level.ts";
import { asMarkdown } from "../../explain/format/markdown.ts";
import { asPlainText } from "../../explain/format/text.ts";
import { parsePlan, SIZE_LIMIT, tooLarge } from "../../explain/input.ts";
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

interface Options {
  format: keyof typeof FORMATS;
  maxDisruption?: Level;
}

export async function run(file = "-", { format, maxDisruption }: Options): Promise<void> {
  const name = file === "-" ? "Standard input" : JSON.stringify(file);
  const bytes = await read(file, name).catch((cause: NodeJS.ErrnoException) => {
    const trouble = FILE_TROUBLE[cause.code ?? ""];
    throw trouble ? new InputError(`Cannot read ${name}`, trouble) : cause;
  });
  const report = explain(parsePlan(bytes, name), { steadySource: PROVIDER_SOURCE, maxDisruption });
  if (report.totals.exceeding > 0) process.exitCode = 2;
  process.stdout.write(FORMATS[format](report));
}

async function read(file: string, name: string): Promise<Buffer> {
  if (file === "-" && process.stdin.isTTY) {
    throw new InputError("No plan was given", "Name a file, or run `tofu show -json PLAN | steady explain`.");
  }
  if (file !== "-" && statSync(file).size > SIZE_LIMIT) throw tooLarge(name);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
    size += chunk.length;
    if (size > SIZE_LIMIT) throw tooLarge(name);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
