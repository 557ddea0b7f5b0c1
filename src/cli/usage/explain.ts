import { type Command, InvalidArgumentError, Option } from "commander";
import { isLevel, LEVELS, type Level, worstOf } from "../../core/level.ts";

/** An address may hold `=` in a key, and a level cannot. Where an address is repeated, the higher level counts. */
function approval(text: string, earlier = new Map<string, Level>()): Map<string, Level> {
  const split = text.lastIndexOf("=");
  const [address, level] = [text.slice(0, Math.max(0, split)).trim(), text.slice(split + 1).trim()];
  if (!address || !isLevel(level)) {
    throw new InvalidArgumentError(
      `Expected ADDRESS=LEVEL, as in google_compute_instance.web=restart. The levels are ${LEVELS.join(", ")}.`,
    );
  }
  return earlier.set(address, worstOf([level, earlier.get(address) ?? "live"]));
}

export function addExplain(steady: Command): void {
  steady
    .command("explain")
    .description("say what applying a saved plan will disrupt; needs no credentials")
    .argument(
      "[file]",
      "what `tofu show -json PLAN` or `pulumi preview --json` printed (default, or -: standard input)",
    )
    .addOption(new Option("--format <format>", "the output").choices(["text", "markdown", "json"]).default("text"))
    .addOption(new Option("--max-disruption <level>", "exit with 2 if a change exceeds this level").choices(LEVELS))
    .option("--own-caps", "hold each change to the max_disruption of its resource or provider, where there is one")
    .option("--allow <address=level>", "approve the change at this address up to a level (repeatable)", approval)
    .option("--log <file>", "what `tofu plan -json` printed, so that the report can say why a plan failed")
    .action(async (file, options) => (await import("../commands/explain.ts")).run(file, options));
}
