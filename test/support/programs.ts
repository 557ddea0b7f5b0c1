import { inject } from "vitest";
import { findIncumbentMirror, findProgram, type ProgramName } from "../../src/cli/programs/index.ts";
import type { Built } from "./setup.ts";

/** What the global setup built and installed for this run. */
export function built(): Built {
  const result = inject("built");
  if ("failure" in result) throw new Error(`The set-up of this run failed. ${result.failure}`);
  return result;
}

/** A peer at its pinned version, or at `version`. */
export const program = (name: ProgramName, version?: string) => findProgram(name, { version, download: false });

export const incumbentMirror = (version?: string) => findIncumbentMirror({ version, download: false });
