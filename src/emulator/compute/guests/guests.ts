/** What runs inside the VMs: nothing but a boot that takes time, and ends well or not. */
import type { GuestSettings, JsonObject, Outage } from "../../types.ts";
import type { World } from "../../world.ts";
import { collectionOf } from "../paths.ts";
import type { Instance } from "../shapes.ts";
import { after } from "../timers.ts";
import { attributesOf, checkAttributePath, metadataValue, writeAttribute } from "./attributes.ts";
import { Outages } from "./outages.ts";

/** Far more than any health check looks back on. */
const FLIPS_KEPT = 100;

/** A moment at which a guest became healthy, or ceased to be. */
export interface Flip {
  at: number;
  healthy: boolean;
}

interface Guest {
  vm: Instance;
  /** When the boot under way ends. */
  bootEnd?: number;
  timer?: NodeJS.Timeout;
  /** Restarts under way, during which the VM still reads RUNNING. */
  restarts: number;
  /** Whether this boot has written the ready attribute. */
  announced: boolean;
  /** Until its first boot ends, a VM has no service to lose. */
  isNew: boolean;
  flips: Flip[];
}

const isRunning = ({ vm, restarts }: Guest) => vm.status === "RUNNING" && restarts === 0;
const startOf = (vm: Instance) => Date.parse(vm.lastStartTimestamp ?? "") || 0;

export class Guests {
  readonly #world: World;
  readonly #guests = new Map<string, Guest>();
  readonly #outages = new Outages();
  #settings: GuestSettings = {};

  constructor(world: World) {
    this.#world = world;
  }

  /** Takes in the VMs that exist, and follows them from now on. */
  watch(): void {
    const follow = (path: string) => {
      if (collectionOf(path) === "instances") this.#follow(path);
    };
    for (const [path] of [...this.#world.entries()]) follow(path);
    this.#world.watch(follow);
  }

  configure(settings: GuestSettings): void {
    if (settings.readyAttribute !== undefined) checkAttributePath(settings.readyAttribute);
    this.#settings = { ...this.#settings, ...settings };
    this.#lookAtAll();
  }

  /** Takes a guest down for a restart, and returns what boots it again. */
  restart(path: string): () => void {
    const guest = this.#guests.get(path);
    const count = (step: number) => {
      if (!guest || this.#guests.get(path) !== guest) return;
      this.#change(path, guest, { restarts: guest.restarts + step });
    };
    count(1);
    return () => count(-1);
  }

  /** Brings a guest up to date, and returns how its health has changed, oldest first. */
  look(path: string): readonly Flip[] {
    const guest = this.#guests.get(path);
    if (guest) this.#look(path, guest);
    return guest?.flips ?? [];
  }

  /** When the boot under way ends, if one is. */
  bootEnd(path: string): number | undefined {
    return this.#guests.get(path)?.bootEnd;
  }

  outages(): Outage[] {
    this.#lookAtAll();
    return this.#outages.list();
  }

  clearOutages(): void {
    this.#outages.clear((path) => this.#guests.has(path));
  }

  close(): void {
    for (const { timer } of this.#guests.values()) clearTimeout(timer);
  }

  #lookAtAll(): void {
    for (const [path, guest] of this.#guests) this.#look(path, guest);
  }

  #follow(path: string): void {
    const vm = this.#world.get<Instance>(path);
    const guest = this.#guests.get(path);
    if (guest && vm && guest.vm.id === vm.id) {
      this.#change(path, guest, { vm });
      return;
    }
    if (guest) {
      clearTimeout(guest.timer);
      this.#guests.delete(path);
      this.#outages.begin(path, Date.now());
    }
    if (vm) this.#adopt(path, vm);
  }

  /** A VM from a seed or a state file may have started long ago, and said so. */
  #adopt(path: string, vm: Instance): void {
    const { bootMs = 0, readyAttribute = "" } = this.#settings;
    const announced = Object.hasOwn(attributesOf(this.#world, path), readyAttribute);
    const guest: Guest = { vm, restarts: 0, announced, isNew: true, flips: [] };
    this.#guests.set(path, guest);
    if (isRunning(guest)) guest.bootEnd = Math.max(Date.now(), Math.min(Date.now(), startOf(vm)) + bootMs);
    this.#look(path, guest);
  }

  #change(path: string, guest: Guest, next: Partial<Pick<Guest, "vm" | "restarts">>): void {
    // A boot may have ended since its timer last had a turn.
    if (guest.bootEnd !== undefined) this.#look(path, guest);
    const [ran, started] = [isRunning(guest), guest.vm.lastStartTimestamp];
    Object.assign(guest, next);
    if (!isRunning(guest)) guest.bootEnd = undefined;
    else if (!ran || guest.vm.lastStartTimestamp !== started) {
      if (ran) this.#record(path, guest, { at: Date.now(), healthy: false });
      guest.bootEnd = Date.now() + (this.#settings.bootMs ?? 0);
      guest.announced = false;
    }
    this.#look(path, guest);
  }

  #look(path: string, guest: Guest): void {
    const { vm, bootEnd } = guest;
    const now = Date.now();
    clearTimeout(guest.timer);
    if (bootEnd !== undefined && now < bootEnd) {
      guest.timer = after(bootEnd - now, () => this.#look(path, guest));
      return;
    }
    if (guest.isNew && vm.status === "PROVISIONING") return;
    guest.bootEnd = undefined;
    guest.isNew = false;
    const healthy =
      isRunning(guest) &&
      metadataValue(vm.metadata, "emulator-guest") !== "unhealthy" &&
      (this.#settings.isHealthy?.(structuredClone(vm) as JsonObject) ?? true);
    const since = this.#record(path, guest, { at: bootEnd ?? now, healthy });

    const { readyAttribute } = this.#settings;
    if (!healthy || guest.announced || !readyAttribute) return;
    guest.announced = true;
    // The API's timestamps can run ahead of the clock, and a guest is never ready before its start.
    writeAttribute(this.#world, path, readyAttribute, new Date(Math.max(since, startOf(vm) + 1)).toISOString());
  }

  /** Returns since when the guest has had this health. */
  #record(path: string, guest: Guest, flip: Flip): number {
    const last = guest.flips.at(-1);
    if (last?.healthy === flip.healthy) return last.at;
    guest.flips = [...guest.flips.slice(1 - FLIPS_KEPT), flip];
    if (flip.healthy) this.#outages.end(path, flip.at);
    else this.#outages.begin(path, flip.at);
    return flip.at;
  }
}
