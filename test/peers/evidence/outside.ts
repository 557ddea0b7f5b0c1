// Material that we did not write. It lies beside the repository, and never in it.
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { test } from "vitest";

type Folder = "discovery" | "recordings";

export const outside = (folder: Folder) => fileURLToPath(new URL(`../../../../shared/${folder}`, import.meta.url));

/** Whether the folders are there. If not, the run says that it leaves out `what`. */
export function available(what: string, ...folders: Folder[]): boolean {
  const absent = folders.find((folder) => !existsSync(outside(folder)));
  if (!absent) return true;
  process.stderr.write(`Skipped ${what}: there is no ../shared/${absent} beside this repository.\n`);
  test.skip(what, () => {});
  return false;
}
