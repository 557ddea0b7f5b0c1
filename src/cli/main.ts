import { Command } from "commander";
import { InputError, messageOf } from "../core/diagnostic.ts";
import { VERSION } from "../provider/version.ts";
import { addCompare } from "./usage/compare.ts";
import { addEmulator } from "./usage/emulator.ts";
import { addExplain } from "./usage/explain.ts";
import { addInstall } from "./usage/install.ts";
import { addSeed } from "./usage/seed.ts";

const steady = new Command("steady")
  .description("A Google Cloud provider for Terraform and OpenTofu.")
  .version(VERSION)
  .showHelpAfterError("Add --help for usage.");

// Each command's code loads only when it runs.
addCompare(steady);
addInstall(steady);
addExplain(steady);
addEmulator(steady);
addSeed(steady);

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
