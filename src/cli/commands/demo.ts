import { mkdtemp, rm } from "node:fs/promises";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { startEmulator } from "../../emulator/index.ts";
import { guide } from "../demo/guide.ts";
import { STOPS } from "../demo/stops.ts";
import { install } from "../install.ts";
import { type Interruption, interruption } from "../interruption.ts";
import { findProgram } from "../programs/index.ts";
import { seal } from "../seal.ts";

export async function run(): Promise<void> {
  const tofu = await findProgram("opentofu", { anyOnPath: true, log: console.error });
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
