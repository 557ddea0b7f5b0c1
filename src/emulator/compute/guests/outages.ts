import type { Outage } from "../../types.ts";
import { nameOf } from "../../world.ts";

/** The spans in which VMs were down. They go by path, so a span lasts from a delete to its replacement's boot. */
export class Outages {
  readonly #open = new Map<string, number>();
  #closed: Outage[] = [];
  #since = 0;

  begin(path: string, at: number): void {
    if (!this.#open.has(path)) this.#open.set(path, at);
  }

  end(path: string, at: number): void {
    const from = this.#open.get(path);
    this.#open.delete(path);
    if (from !== undefined && at >= this.#since) this.#closed.push({ vm: nameOf(path), from, to: at });
  }

  list(): Outage[] {
    const open = [...this.#open].map(([path, from]) => ({ vm: nameOf(path), from, to: undefined }));
    return [...this.#closed, ...open]
      .map((outage) => ({ ...outage, from: Math.max(outage.from, this.#since) }))
      .sort((a, b) => a.from - b.from);
  }

  /** A VM that exists and is down stays so, from now. */
  clear(exists: (path: string) => boolean): void {
    this.#since = Date.now();
    this.#closed = [];
    for (const path of this.#open.keys()) if (!exists(path)) this.#open.delete(path);
  }
}
