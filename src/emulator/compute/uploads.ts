import type { SnapshotSettings } from "../types.ts";
import type { World } from "../world.ts";
import type { Snapshot } from "./shapes.ts";
import { after } from "./timers.ts";

/** The time between the end of a snapshot's operation and its being usable. */
export class Uploads {
  readonly #world: World;
  readonly #running = new Set<() => void>();
  #settings: SnapshotSettings = {};

  constructor(world: World) {
    this.#world = world;
  }

  configure(settings: SnapshotSettings): void {
    this.#settings = { ...this.#settings, ...settings };
  }

  begin(path: string): void {
    const { uploadMs = 0, fails = false } = this.#settings;
    const world = this.#world;
    const made = world.need<Snapshot>(path);
    world.put(path, { ...made, status: "UPLOADING" });
    const end = () => {
      clearTimeout(timer);
      this.#running.delete(end);
      const snapshot = world.get<Snapshot>(path);
      if (snapshot?.status === "UPLOADING" && snapshot.id === made.id)
        world.put(path, { ...snapshot, status: fails ? "FAILED" : "READY" });
    };
    const timer = after(uploadMs, end);
    this.#running.add(end);
    if (uploadMs <= 0) end();
  }

  finishAll(): void {
    for (const end of this.#running) end();
  }
}
