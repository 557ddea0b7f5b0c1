import { open, readFile, realpath, rename, rm, writeFile } from "node:fs/promises";
import { isRecord } from "./shape.ts";
import type { JsonObject } from "./types.ts";

const FORMAT = "steady-emulator";
const VERSION = 1;

export type Entries = [path: string, object: JsonObject][];

const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code;
const reasonOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

function parse(bytes: Buffer): Entries {
  if (bytes.length === 0) throw new Error("it is empty");
  const state: unknown = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  if (!isRecord(state) || state.format !== FORMAT) throw new Error("it is not an emulator's state file");
  if (state.version !== VERSION) {
    throw new Error(`it has version ${JSON.stringify(state.version)}, and this Steady reads version ${VERSION}`);
  }
  if (!isRecord(state.objects)) throw new Error('it has no "objects"');
  return Object.entries(state.objects).map(([path, object]) => {
    if (!path.includes("/") || !isRecord(object)) throw new Error(`the entry ${JSON.stringify(path)} is damaged`);
    return [path, object as JsonObject];
  });
}

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** Two emulators on one file would each overwrite the other's changes. A killed one's lock is taken over. */
async function lock(path: string): Promise<void> {
  const take = () => writeFile(path, `${process.pid}\n`, { flag: "wx" });
  try {
    await take();
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    const holder = Number(await readFile(path, "utf8"));
    if (isAlive(holder)) throw new Error(`process ${holder} is using it (if that is no emulator, delete ${path})`);
    await rm(path, { force: true });
    await take();
  }
}

/** A world on disk: `{format, version, objects}`, with one object a line, by path. */
export class StateFile {
  readonly #name: string;
  readonly #path: string;
  // Stored objects never change, so each is printed once.
  readonly #printed = new WeakMap<JsonObject, string>();

  private constructor(name: string, path: string) {
    this.#name = name;
    this.#path = path;
  }

  /** Locks the file and hands its entries, if it exists, to `load`. It writes nothing to the file. */
  static async open(name: string, load: (entries: Entries) => void): Promise<StateFile> {
    const path = await realpath(name).catch(() => name);
    await lock(`${path}.lock`).catch((error) => {
      const why = codeOf(error) === "ENOENT" ? "its folder does not exist" : reasonOf(error);
      throw new Error(`Cannot use the state file ${name}: ${why}.`);
    });
    const file = new StateFile(name, path);
    try {
      load(parse(await readFile(path)));
    } catch (error) {
      if (codeOf(error) === "ENOENT") return file;
      await file.unlock();
      const advice = "It was left as it is. Repair it, or name another file.";
      throw new Error(`Cannot load the state file ${name}: ${reasonOf(error)}. ${advice}`);
    }
    return file;
  }

  /** Replaces the file in one step, so that a crash leaves the old state or the new. */
  async write(entries: Entries): Promise<void> {
    const lines = entries.map(([path, object]) => `${JSON.stringify(path)}: ${this.#print(object)}`);
    const text = `{"format": "${FORMAT}", "version": ${VERSION}, "objects": {\n${lines.join(",\n")}\n}}\n`;
    const draft = `${this.#path}.new`;
    try {
      // Metadata often holds secrets.
      const handle = await open(draft, "w", 0o600);
      try {
        await handle.writeFile(text);
        await handle.sync();
      } finally {
        await handle.close();
      }
      await rename(draft, this.#path);
    } catch (error) {
      await rm(draft, { force: true }).catch(() => {});
      throw new Error(`Cannot write the state file ${this.#name}: ${reasonOf(error)}.`);
    }
  }

  unlock(): Promise<void> {
    return rm(`${this.#path}.lock`, { force: true });
  }

  #print(object: JsonObject): string {
    const text = this.#printed.get(object) ?? JSON.stringify(object);
    this.#printed.set(object, text);
    return text;
  }
}
