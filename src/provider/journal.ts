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
import { type Diagnostic, messageOf, warning } from "../core/diagnostic.ts";
import type { Journal, JournalEntry } from "../core/run/ports.ts";
import { asObject, type Json } from "../core/value.ts";

export const JOURNAL_VERSION = 1;

/** An entry's file ends in one of these. It is closed once its object has been returned to the engine. */
const OPEN = ".json";
const CLOSED = ".closed";

/** One small file per create under way, in `STEADY_JOURNAL_DIR` or else beside the engine's own data. */
export const openJournal = (env: NodeJS.ProcessEnv, workspace: string): Journal =>
  new Folder(resolve(env.STEADY_JOURNAL_DIR || join(env.TF_DATA_DIR || ".terraform", "steady")), workspace);

class Folder implements Journal {
  /** Every stored object is acknowledged several times a run, and nearly always there is nothing to drop. */
  private readonly files: Set<string>;
  /** Only what was open before this run is evidence: a later entry is that of another resource in the same run. */
  private readonly unclaimed: Set<string>;
  private readonly reopened = new Set<string>();
  private readonly engine = process.ppid;

  constructor(
    private readonly folder: string,
    private readonly workspace: string,
  ) {
    this.files = new Set(attempt(() => readdirSync(folder)));
    this.unclaimed = new Set([...this.files].filter((name) => name.endsWith(OPEN)));
  }

  read(id: string, warn: (diagnostic: Diagnostic) => void): JournalEntry | undefined {
    // This run was asked to create the object without the whole plan, which alone shows that the engine lacks it.
    if (this.reopened.delete(id)) this.move(id, OPEN, CLOSED);
    const name = this.stem(id) + OPEN;
    if (!this.unclaimed.delete(name)) return undefined;
    try {
      return this.load(name);
    } catch (cause) {
      const absent = cause instanceof Error && "code" in cause && cause.code === "ENOENT";
      const detail = `${join(this.folder, name)}: ${messageOf(cause)}`;
      if (!absent) warn(warning(`Ignoring a damaged journal entry for ${id}`, detail));
      return undefined;
    }
  }

  /** A damaged entry may be about any object, so it is not reported here. */
  idOf(request: string): string | undefined {
    for (const name of this.unclaimed) {
      const entry = attempt(() => this.load(name));
      if (entry?.request === request && this.stem(entry.id) + OPEN === name) return entry.id;
    }
    return undefined;
  }

  write(id: string, entry: JournalEntry, warn: (diagnostic: Diagnostic) => void): void {
    const { folder, workspace } = this;
    const name = this.stem(id) + OPEN;
    try {
      mkdirSync(folder, { recursive: true });
      writeAtomically(join(folder, name), `${JSON.stringify({ version: JOURNAL_VERSION, workspace, id, ...entry })}\n`);
      this.files.add(name);
      this.remove(this.stem(id) + CLOSED);
    } catch (cause) {
      const detail = `${messageOf(cause)}\nIf this run is killed, ${id} will have to be imported. STEADY_JOURNAL_DIR names another folder.`;
      warn(warning(`Cannot write the journal in ${folder}`, detail));
    }
  }

  close(id: string): void {
    // An engine that was killed hears no answer.
    if (process.ppid === this.engine) this.move(id, OPEN, CLOSED);
  }

  reopen(id: string): void {
    if (this.move(id, CLOSED, OPEN)) this.reopened.add(id);
  }

  drop(id: string): void {
    if (this.files.size === 0) return;
    for (const ending of [OPEN, CLOSED]) this.remove(this.stem(id) + ending);
  }

  has(id: string): boolean {
    return this.files.size > 0 && [OPEN, CLOSED].some((ending) => this.files.has(this.stem(id) + ending));
  }

  private stem(id: string): string {
    return createHash("sha256").update(`${this.workspace}\n${id}`).digest("hex").slice(0, 32);
  }

  private move(id: string, from: string, to: string): boolean {
    const [source, target] = [this.stem(id) + from, this.stem(id) + to];
    if (!this.files.delete(source)) return false;
    this.files.add(target);
    attempt(() => renameSync(join(this.folder, source), join(this.folder, target)));
    return true;
  }

  private remove(name: string): void {
    this.unclaimed.delete(name);
    if (this.files.delete(name)) attempt(() => rmSync(join(this.folder, name)));
  }

  private load(name: string): JournalEntry & { id: string } {
    const text = readFileSync(join(this.folder, name), "utf8");
    const { version, id, requestId, request } = asObject(JSON.parse(text) as Json);
    if (version !== JOURNAL_VERSION) throw new Error(`It is not an entry of format version ${JOURNAL_VERSION}.`);
    if (typeof id !== "string" || typeof requestId !== "string" || typeof request !== "string") {
      throw new Error("It is incomplete.");
    }
    return { id, requestId, request };
  }
}

/** A folder that cannot be used is reported once, when an entry is to be written. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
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
