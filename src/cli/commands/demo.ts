import { mkdtemp, rm } from "node:fs/promises";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../../core/diagnostic.ts";
import { startEmulator } from "../../emulator/index.ts";
import { guide } from "../demo/guide.ts";
import { STOPS } from "../demo/stops.ts";
import { install } from "../install.ts";
import { type Interruption, interruption } from "../interruption.ts";
import { findProgram, PROGRAMS } from "../programs/index.ts";
import { seal } from "../seal.ts";

/** The first line says what to do, and the reasons follow. */
function withAdviceFirst(cause: unknown): never {
  const reasons = messageOf(cause)
    .split("\n")
    .filter((line) => line.startsWith(" "));
  const advice = `The tour needs OpenTofu. Install it (${PROGRAMS.opentofu.homepage}), put tofu on PATH, and run this again.`;
  throw new Error([advice, ...reasons].join("\n"));
}

export async function run(): Promise<void> {
  const tofu = await findProgram("opentofu", { anyOnPath: true, log: console.error }).catch(withAdviceFirst);
  const signal = interruption();
  const scratch = await mkdtemp(join(tmpdir(), "steady-demo-"));
  const cleanUps: (() => Promise<void>)[] = [() => rm(scratch, { recursive: true, force: true })];
  try {
    const mirror = install({ dir: join(scratch, "mirror") }).dir;
    const emulator = await startEmulator({ operationMs: 200 });
    cleanUps.unshift(() => emulator.close());
    const { env, close } = await seal({ home: join(scratch, "home"), emulatorUrl: emulator.url, mirrors: [mirror] });
    cleanUps.unshift(close);
    await guide(STOPS, { tofu, emulator, dir: join(scratch, "work"), env, signal });
  } catch (cause) {
    if (!signal.aborted) throw cause;
    process.exitCode = 128 + constants.signals[signal.reason as Interruption];
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
