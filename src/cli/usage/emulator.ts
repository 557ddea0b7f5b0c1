import type { Command } from "commander";
import { each, port } from "./arguments.ts";

export function addEmulator(steady: Command): void {
  steady
    .command("emulator")
    .description("serve a local Google Cloud API on loopback, until interrupted")
    .option("--port <port>", "the port; 0 picks a free one", port, 0)
    .option("--seed <file>", "load objects as `gcloud ... --format=json` prints them; may be repeated", each)
    .option("--state <file>", "keep the objects in this file across restarts")
    .option("--latency <ms>", "the delay before each request is served (default: 0)")
    .option("--operation-time <ms>", "how long each operation runs (default: 0)")
    .option("--boot-time <ms>", "how long a guest takes to become healthy after each start (default: 0)")
    .option("--ready-attribute <namespace/key>", "the guest attribute to which each healthy boot writes its time")
    .option("--fault <fault>", "make requests fail, as in unavailable,method=instances.stop; may be repeated", each)
    .action(async (options) => (await import("../commands/emulator.ts")).run(options));
}
