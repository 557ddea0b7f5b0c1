import { createHash } from "node:crypto";
import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { messageOf, warning } from "../core/diagnostic.ts";
import type { Journal } from "../core/run/ports.ts";
import { asObject, type Json } from "../core/value.ts";

export const JOURNAL_VERSION = 1;

/** One small file per create under way, in `STEADY_JOURNAL_DIR` or else beside the engine's own data. */
export function openJournal(env: NodeJS.ProcessEnv, workspace: string): Journal {
  const folder = resolve(env.STEADY_JOURNAL_DIR || join(env.TF_DATA_DIR || ".terraform", "steady"));
  const nameOf = (id: string) =>
    `${createHash("sha256").update(`${workspace}\n${id}`).digest("hex").slice(0, 32)}.json`;
  // Only what was there before this run is evidence: a later entry is that of another resource in the same run.
  const unclaimed = new Set(list(folder));
  // Every stored object is acknowledged several times a run, and nearly always there is nothing to drop.
  const present = new Set(unclaimed);

  return {
    read(id, warn) {
      if (!unclaimed.delete(nameOf(id))) return undefined;
      const file = join(folder, nameOf(id));
      try {
        const { version, requestId, request } = asObject(JSON.parse(readFileSync(file, "utf8")) as Json);
        if (version !== JOURNAL_VERSION) throw new Error(`It is not an entry of format version ${JOURNAL_VERSION}.`);
        if (typeof requestId !== "string" || typeof request !== "string") throw new Error("It is incomplete.");
        return { requestId, request };
      } catch (cause) {
        const absent = cause instanceof Error && "code" in cause && cause.code === "ENOENT";
        if (!absent) warn(warning(`Ignoring a damaged journal entry for ${id}`, `${file}: ${messageOf(cause)}`));
        return undefined;
      }
    },

    write(id, entry, warn) {
      const name = nameOf(id);
      try {
        mkdirSync(folder, { recursive: true });
        writeAtomically(
          join(folder, name),
          `${JSON.stringify({ version: JOURNAL_VERSION, workspace, id, ...entry })}\n`,
        );
        present.add(name);
      } catch (cause) {
        const detail = `${messageOf(cause)}\nIf this run is killed, ${id} will have to be imported. STEADY_JOURNAL_DIR names another folder.`;
        warn(warning(`Cannot write the journal in ${folder}`, detail));
      }
    },

    drop(id) {
      if (present.size === 0 || !present.delete(nameOf(id))) return;
      unclaimed.delete(nameOf(id));
      try {
        rmSync(join(folder, nameOf(id)), { force: true });
      } catch {
        // Each run that is shown the object tries again, and sets the entry aside as this one did.
      }
    },
  };
}

/** A folder that cannot be used is reported when an entry is to be written. */
function list(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

function writeAtomically(file: string, content: string): void {
  const draft = `${file}.${process.pid}.tmp`;
  const descriptor = openSync(draft, "w");
  try {
    writeFileSync(descriptor, content);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
  renameSync(draft, file);
}
