// Finds, from inside a package, what the installer put beside it.
import { readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { messageOf } from "../../core/diagnostic.ts";
import type { Child } from "./child.ts";
import {
  digestOf,
  EXECUTABLE_FILE,
  FORMAT,
  labelOf,
  ORIGIN_FILE,
  type Origin,
  SURVEY_FILE,
  type Survey,
  TARGET_FILE,
  type Target,
  UNTOUCHED_TIME,
  upstreamFolder,
} from "./files.ts";

export interface Installation {
  target: Target;
  /** Holds the real provider. */
  folder: string;
  survey: Survey;
  /** The real provider, if it has been started ahead of need. */
  child?: Child;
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
    const survey = readStored<Survey>(join(folder, SURVEY_FILE));
    // Hashing takes longer than all the rest of a start, so the file's time vouches for it while it can.
    const isUntouched = statSync(join(folder, EXECUTABLE_FILE)).mtimeMs === UNTOUCHED_TIME * 1000;
    if (isUntouched || intactOrigin(folder)) return { target, folder, survey };
  } catch (cause) {
    throw new Error(
      `it stands in for ${labelOf(target)}, and cannot find the real one (${messageOf(cause)}). ` +
        "Run `steady install --drop-in` on this machine, and then `init`. The package must be linked, not copied.",
    );
  }
  throw new Error(
    `its copy of ${labelOf(target)}, in ${folder}, has changed since it was installed. Run ` +
      "`steady install --drop-in` again.",
  );
}

/** Where the real provider in this folder came from. Undefined if it is no longer that file. */
export function intactOrigin(folder: string): Origin | undefined {
  const { executable, digests } = readStored<Origin>(join(folder, ORIGIN_FILE));
  const isIntact = digestOf(readFileSync(join(folder, EXECUTABLE_FILE))) === digests[executable];
  return isIntact ? { executable, digests } : undefined;
}
