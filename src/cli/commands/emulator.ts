import { once } from "node:events";
import { startEmulator } from "../../emulator/index.ts";
import { interruption } from "../interruption.ts";

const PORT_TROUBLE: Record<string, string> = { EADDRINUSE: "is in use", EACCES: "needs more privileges" };

export async function run({ port }: { port: number }): Promise<void> {
  const interrupted = once(interruption(), "abort");
  const emulator = await startEmulator({ port }).catch((cause: NodeJS.ErrnoException) => {
    const trouble = PORT_TROUBLE[cause.code ?? ""];
    throw trouble ? new Error(`Port ${port} ${trouble}. Choose another, or let --port 0 pick one.`) : cause;
  });
  // Every line is valid in a shell, so the output can be saved and sourced.
  const exports = Object.entries(emulator.env).map(([name, value]) => `export ${name}=${value}`);
  console.log(
    [`# The emulator is at ${emulator.url} (Ctrl-C stops it). To point a provider at it:`, ...exports].join("\n"),
  );
  await interrupted;
  await emulator.close();
}
