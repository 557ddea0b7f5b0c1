import { type Command, InvalidArgumentError } from "commander";
import { each, folder } from "./arguments.ts";

function version(text: string): string {
  if (!/^\d+\.\d+\.\d+$/.test(text)) throw new InvalidArgumentError("Expected a version such as 7.33.0.");
  return text;
}

export function addInstall(steady: Command): void {
  steady
    .command("install")
    .description("put the provider where `tofu init` and `terraform init` find it")
    .option("--dir <dir>", "a filesystem mirror (default: the one that both search)", folder)
    .option("--standalone", "add this Node and this command to the mirror, for machines that have no Node")
    .option("--drop-in", "stand in for hashicorp/google itself, so that modules get Steady unchanged")
    .option(
      "--pin [version]",
      "for --drop-in: pin the real provider in .steady.lock.json (default: the locked version)",
      version,
    )
    .option(
      "--upstream <path>",
      "for --drop-in: the real provider, or a folder that holds it; may be repeated. With a pin, also a mirror's URL",
      each,
    )
    .action(async (options) => (await import("../commands/install.ts")).run(options));

  steady
    .command("uninstall")
    .description("remove what `steady install` put into a mirror")
    .option("--dir <dir>", "a filesystem mirror (default: as for install)", folder)
    .action(async (options) => (await import("../commands/uninstall.ts")).run(options));
}
