import type { Command } from "commander";
import { each, folder } from "./arguments.ts";

export function addInstall(steady: Command): void {
  steady
    .command("install")
    .description("put the provider where `tofu init` and `terraform init` find it")
    .option("--dir <dir>", "a filesystem mirror (default: the one that both search)", folder)
    .option("--drop-in", "stand in for hashicorp/google itself, so that modules get Steady unchanged")
    .option("--upstream <path>", "for --drop-in: the real provider, or a folder that holds it; may be repeated", each)
    .action(async (options) => (await import("../commands/install.ts")).run(options));

  steady
    .command("uninstall")
    .description("remove what `steady install` put into a mirror")
    .option("--dir <dir>", "a filesystem mirror (default: as for install)", folder)
    .action(async (options) => (await import("../commands/uninstall.ts")).run(options));
}
