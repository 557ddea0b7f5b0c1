import { notFound } from "./errors.ts";
import type { JsonObject } from "./types.ts";

/** The keys under which `World.find` finds an object. */
export type Indexer = (path: string, object: JsonObject) => string[];

export const parentOf = (path: string) => path.slice(0, path.lastIndexOf("/"));
export const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/**
 * Everything that the emulator knows, as plain JSON objects by path. `entries` and `put` are enough to save and load it.
 * A stored object is never changed, only replaced, so replies and the call log can share it without a copy.
 */
export class World {
  readonly #collections = new Map<string, Map<string, JsonObject>>();
  readonly #index = new Map<string, Set<string>>();
  readonly #indexer: Indexer;
  readonly #watchers: ((path: string) => void)[] = [];
  #undo: [string, JsonObject | undefined][] | undefined;
  #lastTime = 0;
  #revision = 0;

  constructor(indexer: Indexer) {
    this.#indexer = indexer;
  }

  /** Grows with every change. */
  get revision(): number {
    return this.#revision;
  }

  get<T extends JsonObject = JsonObject>(path: string): T | undefined {
    return this.#collections.get(parentOf(path))?.get(nameOf(path)) as T | undefined;
  }

  need<T extends JsonObject = JsonObject>(path: string): T {
    const object = this.get<T>(path);
    if (!object) throw notFound(path);
    return object;
  }

  list<T extends JsonObject = JsonObject>(collection: string): T[] {
    return [...(this.#collections.get(collection)?.values() ?? [])] as T[];
  }

  find(key: string): string[] {
    return [...(this.#index.get(key) ?? [])];
  }

  *entries(): Iterable<[string, JsonObject]> {
    for (const [collection, objects] of this.#collections) {
      for (const [name, object] of objects) yield [`${collection}/${name}`, object];
    }
  }

  /** Tells the watcher of each change that is kept, once its transaction has ended. */
  watch(watcher: (path: string) => void): void {
    this.#watchers.push(watcher);
  }

  #tell(path: string): void {
    for (const watcher of this.#watchers) watcher(path);
  }

  /** Stores an object, or deletes it when given none. */
  put(path: string, object: JsonObject | undefined): void {
    this.#store(path, object);
    if (!this.#undo) this.#tell(path);
  }

  #store(path: string, object: JsonObject | undefined): void {
    const before = this.get(path);
    const oldKeys = before ? this.#indexer(path, before) : [];
    const newKeys = object ? this.#indexer(path, object) : [];
    this.#revision += 1;
    this.#undo?.push([path, before]);
    for (const key of oldKeys) {
      const paths = this.#index.get(key);
      if (paths?.delete(path) && paths.size === 0) this.#index.delete(key);
    }
    for (const key of newKeys) this.#index.set(key, (this.#index.get(key) ?? new Set<string>()).add(path));

    const objects = this.#collections.get(parentOf(path)) ?? new Map<string, JsonObject>();
    this.#collections.set(parentOf(path), objects);
    if (object) objects.set(nameOf(path), object);
    else objects.delete(nameOf(path));
  }

  /** Counts from 1, under any name. */
  next(counter: string): number {
    const path = `counters/${encodeURIComponent(counter)}`;
    const value = (this.get<{ value: number }>(path)?.value ?? 0) + 1;
    this.put(path, { value });
    return value;
  }

  /** Never the same millisecond twice, so that timestamps order events. */
  now(): number {
    this.#lastTime = Math.max(Date.now(), this.#lastTime + 1);
    return this.#lastTime;
  }

  /** Keeps all of the work's changes, or none if it throws. */
  atomically<T>(work: () => T): T {
    return this.#transact(work, true);
  }

  /** Runs the work to see whether it throws, and keeps none of its changes. */
  rehearse<T>(work: () => T): T {
    const time = this.#lastTime;
    try {
      return this.#transact(work, false);
    } finally {
      this.#lastTime = time;
    }
  }

  #transact<T>(work: () => T, keep: boolean): T {
    const undo: [string, JsonObject | undefined][] = [];
    const outer = this.#undo;
    let kept = false;
    this.#undo = undo;
    try {
      const result = work();
      kept = keep;
      return result;
    } finally {
      this.#undo = undefined;
      if (!kept) for (const [path, before] of undo.reverse()) this.#store(path, before);
      else for (const step of undo) outer?.push(step);
      this.#undo = outer;
      if (kept && !outer) for (const path of new Set(undo.map(([changed]) => changed))) this.#tell(path);
    }
  }
}
