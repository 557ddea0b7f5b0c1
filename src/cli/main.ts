import { Command, InvalidArgumentError, Option } from "commander";
import { InputError, messageOf } from "../core/diagnostic.ts";
import { LEVELS } from "../core/level.ts";
import { VERSION } from "../provider/version.ts";

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("Expected a number from 0 to 65535.");
  return Number(text);
}

// An unset shell variable must not stand for the current folder.
function folder(text: string): string {
  if (text === "") throw new InvalidArgumentError("Expected a folder.");
  return text;
}

const each = (value: string, earlier: string[] = []) => [...earlier, value];

const steady = new Command("steady")
  .description("A Google Cloud provider for Terraform and OpenTofu.")
  .version(VERSION)
  .showHelpAfterError("Add --help for usage.");

// Each command's code loads only when it runs.
steady
  .command("install")
  .description("put the provider where `tofu init` and `terraform init` find it")
  .option("--dir <dir>", "a filesystem mirror (default: the one that both search)", folder)
  .option("--drop-in", "stand in for hashicorp/google itself, so that modules get Steady unchanged")
  .option("--upstream <path>", "for --drop-in: the real provider, or a folder that holds it; may be repeated", each)
  .action(async (options) => (await import("./commands/install.ts")).run(options));

steady
  .command("uninstall")
  .description("remove what `steady install` put into a mirror")
  .option("--dir <dir>", "a filesystem mirror (default: as for install)", folder)
  .action(async (options) => (await import("./commands/uninstall.ts")).run(options));

steady
  .command("explain")
  .description("say what applying a saved plan will disrupt; needs no credentials")
  .argument("[file]", "what `tofu show -json PLAN` printed (default, or -: standard input)")
  .addOption(new Option("--format <format>", "the output").choices(["text", "markdown", "json"]).default("text"))
  .addOption(new Option("--max-disruption <level>", "exit with 2 if a change exceeds this level").choices(LEVELS))
  .action(async (file, options) => (await import("./commands/explain.ts")).run(file, options));

steady
  .command("emulator")
  .description("serve a local Google Cloud API on loopback, until interrupted")
  .option("--port <port>", "the port; 0 picks a free one", port, 0)
  .option("--seed <file>", "load objects as `gcloud ... --format=json` prints them; may be repeated", each)
  .option("--state <file>", "keep the objects in this file across restarts")
  .option("--latency <ms>", "the delay before each request is served (default: 0)")
  .option("--operation-time <ms>", "how long each operation runs (default: 0)")
  .option("--fault <fault>", "make requests fail, as in unavailable,method=instances.stop; may be repeated", each)
  .action(async (options) => (await import("./commands/emulator.ts")).run(options));

steady
  .command("demo")
  .description("take a tour with OpenTofu and the emulator; needs no credentials")
  .action(async () => (await import("./commands/demo.ts")).run());

// A reader that leaves early, such as `head`, is no error.
process.stdout.on("error", (cause: NodeJS.ErrnoException) => {
  if (cause.code !== "EPIPE") throw cause;
});

try {
  await steady.parseAsync();
} catch (cause) {
  console.error(`error: ${cause instanceof InputError ? `${cause.summary}: ` : ""}${messageOf(cause)}`);
  process.exitCode = 1;
}
