/** What get and list requests see, which faults can set apart from the world. Writes never look here. */
import type { JsonObject } from "./types.ts";
import { nameOf, parentOf, type World } from "./world.ts";

/** An object that reads still show as it was. */
export interface Lag {
  before: JsonObject | undefined;
  readsLeft: number;
}

/** Returns the object as the standing faults show it. A pool inside its cluster's read is `embedded`. */
export type Distortion = (object: JsonObject, collection: string, embedded: boolean) => JsonObject;

/** The world itself, or a request's view of it. */
export type Source = Pick<World, "get" | "list">;

/** One request's view of the world. */
export class Reader {
  readonly #world: World;
  readonly #lags: Map<string, Lag>;
  readonly #distort: Distortion;
  readonly #met = new Map<string, Lag>();

  constructor(world: World, lags: Map<string, Lag>, distort: Distortion) {
    this.#world = world;
    this.#lags = lags;
    this.#distort = distort;
  }

  get<T extends JsonObject = JsonObject>(path: string): T | undefined {
    const lag = this.#lags.get(path);
    if (!lag) return this.#world.get<T>(path);
    this.#met.set(path, lag);
    return lag.before as T | undefined;
  }

  list<T extends JsonObject = JsonObject>(collection: string): T[] {
    const objects = this.#world.list<T>(collection);
    const lagging = [...this.#lags.keys()].filter((path) => parentOf(path) === collection).map(nameOf);
    if (lagging.length === 0) return objects;
    const names = new Set([...objects.map(({ name }) => String(name)), ...lagging]);
    return [...names].map((name) => this.get<T>(`${collection}/${name}`)).filter((object) => object !== undefined);
  }

  /** A list is no read of the objects that its filter or its page leaves out. */
  narrow(covers: (object: JsonObject) => boolean): void {
    for (const [path, { before }] of this.#met) {
      if (![before, this.#world.get(path)].some((object) => object && covers(object))) this.#met.delete(path);
    }
  }

  show(object: JsonObject, collection: string, embedded = false): JsonObject {
    return this.#distort(object, collection, embedded);
  }

  /** Counts the request as one read of each lagging object that it met. */
  count(): void {
    for (const [path, lag] of this.#met) {
      lag.readsLeft -= 1;
      if (lag.readsLeft <= 0 && this.#lags.get(path) === lag) this.#lags.delete(path);
    }
  }
}
