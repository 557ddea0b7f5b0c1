import { type Command, Option } from "commander";
import { LEVELS } from "../../core/level.ts";

export function addExplain(steady: Command): void {
  steady
    .command("explain")
    .description("say what applying a saved plan will disrupt; needs no credentials")
    .argument("[file]", "what `tofu show -json PLAN` printed (default, or -: standard input)")
    .addOption(new Option("--format <format>", "the output").choices(["text", "markdown", "json"]).default("text"))
    .addOption(new Option("--max-disruption <level>", "exit with 2 if a change exceeds this level").choices(LEVELS))
    .action(async (file, options) => (await import("../commands/explain.ts")).run(file, options));
}
