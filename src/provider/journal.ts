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
  writeSync,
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
  // Every stored object is acknowledged several times a run, and nearly always there is nothing to drop.
  let present: Set<string> | undefined;
  const files = () => {
    try {
      present ??= new Set(readdirSync(folder));
    } catch {
      present = new Set();
    }
    return present;
  };

  return {
    read(id, warn) {
      const file = join(folder, nameOf(id));
      try {
        const { version, requestId, request } = asObject(JSON.parse(readFileSync(file, "utf8")) as Json);
        if (version !== JOURNAL_VERSION) throw new Error(`It is not an entry of format version ${JOURNAL_VERSION}.`);
        if (typeof requestId !== "string" || typeof request !== "string") throw new Error("It is incomplete.");
        return { requestId, request };
      } catch (cause) {
        const absent = cause instanceof Error && "code" in cause && ["ENOENT", "ENOTDIR"].includes(String(cause.code));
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
        files().add(name);
      } catch (cause) {
        const detail = `${messageOf(cause)}\nIf this run is killed, ${id} will have to be imported. STEADY_JOURNAL_DIR names another folder.`;
        warn(warning(`Cannot write the journal in ${folder}`, detail));
      }
    },

    drop(id) {
      if (files().size === 0 || !files().delete(nameOf(id))) return;
      try {
        rmSync(join(folder, nameOf(id)), { force: true });
      } catch {
        // A folder that cannot be changed was reported when the entry was to be written.
      }
    },
  };
}

function writeAtomically(file: string, content: string): void {
  const draft = `${file}.${process.pid}.tmp`;
  const descriptor = openSync(draft, "w");
  try {
    writeSync(descriptor, content);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
  renameSync(draft, file);
}
