import type { Operations } from "./operations.ts";
import { type Entries, StateFile } from "./state-file.ts";
import type { World } from "./world.ts";

export interface Persistence {
  /** Resolves once the file holds every change so far. Callers that wait together share a write. */
  save(): Promise<void>;
  /** Saves for the last time, and unlocks. */
  close(): Promise<void>;
  unlock(): Promise<void>;
}

function load(world: World, entries: Entries): void {
  for (const [path, object] of entries) {
    try {
      world.put(path, object);
    } catch {
      throw new Error(`the entry ${JSON.stringify(path)} is damaged`);
    }
  }
}

/**
 * Keeps a world in a file. Google's operations go on while nobody watches, so the file holds the world as it will be
 * once the running ones have ended: after a restart they are done, and no object is halfway through a change.
 */
export async function persist(name: string, world: World, operations: Operations): Promise<Persistence> {
  const file = await StateFile.open(name, (entries) => load(world, entries));
  let saved: number | undefined;
  let closed = false;
  let queue = Promise.resolve();
  const write = async () => {
    if (closed || saved === world.revision) return;
    const entries = world.rehearse(() => {
      operations.foresee();
      return [...world.entries()];
    });
    const { revision } = world;
    await file.write(entries);
    saved = revision;
  };
  const save = () => {
    queue = queue.then(write, write);
    return queue;
  };
  const unlock = async () => {
    if (closed) return;
    closed = true;
    await file.unlock();
  };
  return { save, unlock, close: () => save().finally(unlock) };
}

/** A full disk must not take the objects in memory with it: saving is tried again, and a run of failures told once. */
export function tolerant(save: () => Promise<void>, onTrouble?: (trouble: Error) => void): () => Promise<void> {
  let failing = false;
  return async () => {
    try {
      await save();
      failing = false;
    } catch (error) {
      if (!failing) onTrouble?.(error as Error);
      failing = true;
    }
  };
}
