import type { Emulator, EmulatorOptions } from "./types.ts";

export type * from "./types.ts";

/** Starts a local Compute Engine on loopback. */
export async function startEmulator(_options: EmulatorOptions = {}): Promise<Emulator> {
  throw new Error("The emulator serves nothing yet.");
}
