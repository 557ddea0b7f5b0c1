// Finds, from inside a package, what the installer put beside it.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { messageOf } from "../../core/diagnostic.ts";
import { FORMAT, labelOf, SURVEY_FILE, type Survey, TARGET_FILE, type Target, upstreamFolder } from "./files.ts";

export interface Installation {
  target: Target;
  /** Holds the real provider. */
  folder: string;
  survey: Survey;
}

function readStored<T>(file: string): T {
  const stored = JSON.parse(readFileSync(file, "utf8"));
  if (stored.format !== FORMAT) throw new Error(`${file} is of another release of Steady`);
  return stored;
}

/** `here` is the package's real folder: MIRROR/HOST/hashicorp/NAME/VERSION/PLATFORM. The CLI links to it. */
export function openInstallation(here: string): Installation {
  const target = readStored<Target>(join(here, TARGET_FILE));
  const folder = upstreamFolder(resolve(here, "../../../../.."), target);
  try {
    return { target, folder, survey: readStored(join(folder, SURVEY_FILE)) };
  } catch (cause) {
    throw new Error(
      `it stands in for ${labelOf(target)}, and cannot find the real one (${messageOf(cause)}). ` +
        "Run `steady install --drop-in` on this machine, and then `init`. The package must be linked, not copied.",
    );
  }
}
