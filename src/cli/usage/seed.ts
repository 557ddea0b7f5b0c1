import type { Command } from "commander";
import { fileName, withProjectFlags } from "./project.ts";

export function addSeed(steady: Command): void {
  withProjectFlags(steady.command("seed"))
    .description("read the objects of a state, and all that they refer to, into a seed for the emulator")
    .argument("[state]", "a state file, or - for standard input (default: this folder's state)", fileName)
    .option("--out <file>", "a new file for the seed (default: standard output)", fileName)
    .action(async (file, options) => (await import("../commands/seed.ts")).run(file, options));
}
