import { type Command, Option } from "commander";
import { each } from "./arguments.ts";
import { fileName, withProjectFlags } from "./project.ts";

export function addCompare(steady: Command): void {
  withProjectFlags(steady.command("compare"))
    .description("plan this folder with hashicorp/google and with Steady, and show the differences; changes nothing")
    .option("--target <address>", "as the engine's -target; may be repeated", each)
    .addOption(new Option("--format <format>", "the output").choices(["text", "json"]).default("text"))
    .option("--report <file>", "also write a report without names or values, fit for a bug report", fileName)
    .action(async (options) => (await import("../commands/compare.ts")).run(options));
}
