import { once } from "node:events";
import { callLine } from "../../emulator/call-line.ts";
import { type Emulator, startEmulator } from "../../emulator/index.ts";
import { interruption } from "../interruption.ts";

const PORT_TROUBLE: Record<string, string> = { EADDRINUSE: "is in use", EACCES: "needs more privileges" };
const DAY_MS = 86_400_000;

interface Flags {
  port: number;
  seed?: string[];
  state?: string;
  latency?: string;
  operationTime?: string;
  bootTime?: string;
  readyAttribute?: string;
  fault?: string[];
}

function milliseconds(flag: string, text = "0"): number {
  if (/^\d+$/.test(text) && Number(text) <= DAY_MS) return Number(text);
  throw new Error(`${flag} must be a number of milliseconds from 0 to ${DAY_MS}, not "${text}".`);
}

// Every line is valid in a shell, so the output can be saved and sourced.
const comment = (text: string) => console.log(`# ${text.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, "?")}`);

export async function run(flags: Flags): Promise<void> {
  const { port, seed, state, latency, operationTime, bootTime, readyAttribute, fault } = flags;
  if (state === "" || seed?.includes(""))
    throw new Error(`${state === "" ? "--state" : "--seed"} needs a file's name.`);
  const interrupted = once(interruption(), "abort");
  const emulator: Emulator = await startEmulator({
    port,
    seedFiles: seed,
    stateFile: state,
    faults: fault,
    latencyMs: milliseconds("--latency", latency),
    operationMs: milliseconds("--operation-time", operationTime),
    guests: { bootMs: milliseconds("--boot-time", bootTime), readyAttribute },
    onNote: comment,
    onTrouble: (trouble) => console.error(`warning: ${trouble.message} The emulator goes on, and will try again.`),
    onCall(call) {
      // Nobody reads the log here, and it would grow for ever.
      emulator.clearCalls();
      if (call.mutating) comment(`${new Date().toTimeString().slice(0, 8)} ${callLine(call)}`);
    },
  }).catch((cause: NodeJS.ErrnoException) => {
    const trouble = PORT_TROUBLE[cause.code ?? ""];
    throw trouble ? new Error(`Port ${port} ${trouble}. Choose another, or let --port 0 pick one.`) : cause;
  });
  const exports = Object.entries(emulator.env).map(([name, value]) => `export ${name}=${value}`);
  console.log(
    [`# The emulator is at ${emulator.url} (Ctrl-C stops it). To point a provider at it:`, ...exports].join("\n"),
  );
  await interrupted;
  await emulator.close();
}
