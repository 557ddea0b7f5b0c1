import { InputError } from "../../core/diagnostic.ts";
import { incumbentsOf, planBoth } from "../compare/both.ts";
import { comparisonOf } from "../compare/findings.ts";
import { isVacuous, needsAttention } from "../compare/report.ts";
import { scrubbed } from "../compare/scrubbed.ts";
import { asText } from "../compare/text.ts";
import { inCopy } from "../copy/copy.ts";
import { openProject } from "../copy/project.ts";
import { longRun } from "../long-run.ts";
import { newFile } from "../new-file.ts";
import type { ProjectFlags } from "../usage/project.ts";

interface Flags extends ProjectFlags {
  target?: string[];
  format: "text" | "json";
  report?: string;
}

const asJson = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

export async function run({ engine, variables, target = [], format, report }: Flags): Promise<void> {
  const project = openProject(engine, process.env);
  const providers = incumbentsOf(project);
  const writeReport = report === undefined ? undefined : newFile(report);
  const targets = target.map((address) => `-target=${address}`);
  const plans = await longRun((run) =>
    inCopy(project, variables, run, (copy) => planBoth(copy, providers, targets, run.progress)),
  );
  if (!plans) return;
  const comparison = comparisonOf(plans);
  if (isVacuous(comparison)) {
    throw new InputError(
      "Nothing was compared",
      "Neither plan has an object. Check --target, and take -refresh-only, -target or -exclude out of TF_CLI_ARGS_plan.",
    );
  }
  process.stdout.write(format === "json" ? asJson(comparison) : asText(comparison));
  writeReport?.(asJson(scrubbed(comparison)));
  if (!needsAttention(comparison)) return;
  process.exitCode = 2;
  if (!writeReport) console.error("For a bug report, --report FILE writes these findings without names or values.");
}
