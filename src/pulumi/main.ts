import { fileURLToPath } from "node:url";
import { messageOf } from "../core/diagnostic.ts";
import { connect } from "../provider/connect.ts";
import { openJournal } from "../provider/journal.ts";
import { VERSION } from "../provider/version.ts";
import { catalogue } from "./catalogue.ts";
import { installPlugin } from "./install.ts";
import { engineLog, serve } from "./server.ts";
import { Session } from "./session.ts";

const USAGE = `This is Steady's plugin for Pulumi, which starts it.

  pulumi-resource-steady install     copy it to where Pulumi looks for plugins
  pulumi-resource-steady --version   print its version`;
const PARENT_POLL_MS = 500;

async function run(engine: string): Promise<void> {
  const backend = { connect, openJournal, version: VERSION };
  const session = new Session(catalogue, backend, process.env, engineLog(engine));
  const serving = await serve(session);
  // Cancelled work still starts a VM that it stopped, so it is given time to end.
  const leave = () => {
    session.cancel();
    void serving.idle().then(() => setTimeout(() => process.exit(0), PARENT_POLL_MS));
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, leave);
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const parent = process.ppid;
  setInterval(() => process.ppid === parent || leave(), PARENT_POLL_MS);
  process.stdout.write(`${serving.port}\n`);
}

async function main(args: string[]): Promise<void> {
  // The engine's address comes after its logging flags.
  const engine = args.findLast((arg) => /^[\w.-]+:\d+$/.test(arg));
  if (engine) return run(engine);
  const command = args.join(" ");
  if (command === "install") {
    console.log(`Installed ${installPlugin(fileURLToPath(new URL(".", import.meta.url)), VERSION, process.env)}`);
  } else if (command === "--version") console.log(VERSION);
  else if (command === "--help") console.log(USAGE);
  else throw new Error(USAGE);
}

main(process.argv.slice(2)).catch((cause) => {
  console.error(messageOf(cause));
  process.exitCode = 1;
});
