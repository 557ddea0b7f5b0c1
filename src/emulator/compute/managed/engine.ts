/** Runs the managed groups between calls: whenever the world has changed, or something is due. */
import { type Cloud, failureOf } from "../operations.ts";
import { after } from "../timers.ts";
import { assign, changeSize, type Fleet, fail, LEDGERS, type Ledger, type Member, subjectAt } from "./fleet.ts";
import { revise } from "./settle.ts";
import { preserve } from "./stateful.ts";
import { type Wait, watch } from "./watch.ts";
import { begin, finish } from "./work.ts";

export class Engine {
  readonly #cloud: Cloud;
  #timer: NodeJS.Timeout | undefined;
  #state: "off" | "resting" | "woken" | "turning" = "off";
  #changed = false;
  #waiters: (() => void)[] = [];

  constructor(cloud: Cloud) {
    this.#cloud = cloud;
  }

  start(): void {
    this.#state = "resting";
    this.#cloud.world.watch(() => this.wake());
    this.wake();
  }

  stop(): void {
    this.#state = "off";
    clearTimeout(this.#timer);
    this.#release();
  }

  wake(): void {
    this.#changed = true;
    if (this.#state !== "resting" || this.#cloud.world.list(LEDGERS).length === 0) return;
    this.#state = "woken";
    this.#turnIn(0);
  }

  /** Resolves when no group can get further by itself. */
  async idle(): Promise<void> {
    this.wake();
    if (this.#state !== "woken") return;
    this.#timer?.ref();
    await new Promise<void>((resolve) => this.#waiters.push(resolve));
  }

  #release(): void {
    for (const resolve of this.#waiters.splice(0)) resolve();
  }

  #turnIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = after(ms, () => this.#turn());
    if (this.#waiters.length > 0) this.#timer.ref();
  }

  #turn(): void {
    this.#state = "turning";
    this.#changed = false;
    const waits = this.#cloud.world.list<Ledger>(LEDGERS).flatMap(({ group }) => this.#turnGroup(group));
    this.#state = "resting";
    if (this.#changed) this.wake();
    else if (waits.length > 0) this.#turnIn(Math.min(...waits.map(({ until }) => until)) - Date.now());
    if (this.#state === "resting" && waits.every(({ isRepair }) => isRepair)) this.#release();
  }

  #turnGroup(path: string): NonNullable<Wait>[] {
    const { world } = this.#cloud;
    const waits: NonNullable<Wait>[] = [];
    try {
      world.atomically(() =>
        revise(subjectAt(world, path), (fleet) => {
          for (const member of [...fleet.ledger.members]) waits.push(...[this.#advance(fleet, member) ?? []].flat());
        }),
      );
    } catch {
      // A group that was edited into nonsense must not end the process. Its own calls report the same error.
      return [];
    }
    return waits;
  }

  /** One step of one member. A step that fails is tried again at the next turn. */
  #advance(fleet: Fleet, member: Member): Wait {
    const { world, guests, operations } = this.#cloud;
    const now = Date.now();
    const { action, due } = member;
    if (due !== undefined && now < due) return { until: due };
    try {
      return world.atomically(() => {
        if (due === undefined && world.get(member.vm) && action !== "CREATING") preserve(fleet, member);
        if (action === "NONE" || action === "VERIFYING") return watch(fleet, guests, member, now);
        if (due === undefined) {
          begin(fleet, member);
          member.due = now + operations.durationMs;
        } else this.#end(fleet, member, now);
        return undefined;
      });
    } catch (error) {
      const { code, message } = failureOf(error);
      fail(fleet, member, { code, message });
      if (action !== "CREATING_WITHOUT_RETRIES") return undefined;
      changeSize(fleet, member.target, -1);
      fleet.ledger.members = fleet.ledger.members.filter((other) => other !== member);
      return undefined;
    }
  }

  #end(fleet: Fleet, member: Member, now: number): void {
    const next = finish(fleet, member);
    if (!next) fleet.ledger.members = fleet.ledger.members.filter((other) => other !== member);
    else if (next === "RECREATING") assign(member, next, member.next);
    else {
      member.recipe = member.next ?? member.recipe;
      if (next === "VERIFYING") member.startedAt = now;
      assign(member, next);
    }
  }
}
