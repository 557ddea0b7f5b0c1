// Material that we did not write. It lies in the folder that STEADY_EVIDENCE names, and never in the repository.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "vitest";

type Folder = "discovery" | "discovery-beta" | "recordings";

export function outside(folder: Folder): string {
  const root = process.env.STEADY_EVIDENCE;
  if (!root) throw new Error("STEADY_EVIDENCE is not set.");
  return resolve(root, folder);
}

/** Why a check that needs the folders cannot run, if it cannot. In CI that is an error, as a skipped check cannot fail. */
export function whyMissing(...folders: Folder[]): string | undefined {
  const problem = process.env.STEADY_EVIDENCE
    ? folders
        .map(outside)
        .filter((path) => !existsSync(path))
        .map((path) => `STEADY_EVIDENCE is set, but there is no ${path}`)[0]
    : "STEADY_EVIDENCE is not set";
  if (!problem) return undefined;
  const reason = `${problem}. docs/evidence.md says what that folder holds.`;
  if (process.env.CI) throw new Error(`CI may not skip the evidence checks: ${reason}`);
  return reason;
}

/** Whether the folders are there. If not, the run says that it leaves out `what`, or fails in CI. */
export function available(what: string, ...folders: Folder[]): boolean {
  const reason = whyMissing(...folders);
  if (!reason) return true;
  process.stderr.write(`Skipped ${what}: ${reason}\n`);
  test.skip(what, () => {});
  return false;
}
