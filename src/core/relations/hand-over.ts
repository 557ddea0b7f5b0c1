// Waiting for something exclusive, such as a writable disk or an IP, that another object of the same apply gives up.
// The engine knows no order between the two, and the giver may not even have started.
import type { Resource } from "../declare/resource.ts";
import { Failure, failedAs } from "../diagnostic.ts";
import type { Task } from "../run/task.ts";
import { ifKnown } from "../scope.ts";
import type { Attributes } from "../value.ts";
import type { Holder, Use } from "./relation.ts";
import { usesOf } from "./uses.ts";

/** How long to wait while no work of this process is freeing the thing. */
export const PATIENCE = {
  taker: { ms: 120_000, text: "2m" },
  /** The user of what is deleted is mostly updated only after the delete, so a long wait would be in vain. */
  deleter: { ms: 10_000, text: "10s" },
  /** For the delete of an object whose block was renamed, which the engine starts along with the create. */
  sibling: { ms: 2_000, text: "2s" },
};

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 3_000;
const ADVICE = "If this apply frees it later, apply again. If not, free it there first.";

export interface Held {
  title: string;
  by: Holder;
}

/** The object whose turn its work takes, and that holds what it uses. */
export const holderOf = (resource: Resource, value: Attributes): string =>
  resource.relations?.parent?.(value) ?? resource.id(value);

/** What `want` uses beyond `have`, and others hold now. */
export function heldByOthers(resource: Resource, have: Attributes, want: Attributes, task: Task): Promise<Held[]> {
  const { activity } = task.runtime;
  const self = ifKnown(() => holderOf(resource, want));
  // A config that writes the name out gives the engine no reason to wait for the new object.
  const isBeingReplaced = (id: string) =>
    activity.detached.has(id) || (activity.giversOf(id).includes(id) && activity.isWorkingOn(id));
  return task.compute(
    {},
    (world) => {
      const own = usesOf(resource, have, world);
      const isNew = ({ key, exclusive }: Use) => !own.some((use) => use.key === key && use.exclusive >= exclusive);
      return usesOf(resource, want, world)
        .filter(isNew)
        .flatMap(({ key, title, holders }) => {
          const all = isBeingReplaced(key) ? [{ id: key, key, title: "An unfinished replacement" }] : holders();
          return all.flatMap((by) => (by.id === self ? [] : [{ title, by }]));
        });
    },
    { quiet: true },
  );
}

/** One wait, which may take many looks. */
export class Wait {
  private pauses = 0;
  private idleMs = 0;
  private holders: string | undefined;

  constructor(
    private readonly task: Task,
    private readonly patience: { ms: number; text: string },
    /** Whether the waiter has a turn in a rollout, which a giver that is queued may be waiting for. */
    private readonly hasTurn = () => false,
  ) {}

  /** Pauses before the next look. False if the patience has run out, which it does not while one of `givers` is at work. */
  async goesOn(givers: readonly string[]): Promise<boolean> {
    const { activity } = this.task.runtime;
    if (this.idleMs >= this.patience.ms) return false;
    const ms = Math.min(FIRST_PAUSE_MS * 2 ** this.pauses++, LONGEST_PAUSE_MS);
    await this.task.sleep(ms);
    const isAtWork = (giver: string) => activity.isWorkingOn(giver) && !(this.hasTurn() && activity.isQueued(giver));
    this.idleMs = givers.some(isAtWork) ? 0 : this.idleMs + ms;
    return true;
  }

  /** The same, where running out of patience or time is a failure that names the holders. */
  async forRelease(held: readonly Held[]): Promise<void> {
    this.holders = held.map(({ title, by }) => `${by.title} has ${title}`).join(", and ");
    this.task.runtime.progress?.(`Waiting: ${this.holders}`);
    const givers = held.flatMap(({ by }) => (this.task.runtime.activity.giversOf(by.key).includes(by.id) ? by.id : []));
    if (await this.goesOn(givers).catch((cause) => this.rethrow(cause))) return;
    throw new Failure("refused", `${this.holders}, and did not give it up within ${this.patience.text}. ${ADVICE}`);
  }

  end(): void {
    this.holders = undefined;
  }

  /** The time may also run out during a look between two pauses. */
  rethrow(cause: unknown): never {
    if (!this.holders || !failedAs(cause, "timeout")) throw cause;
    throw new Failure("refused", `${this.holders}, and the time limit ran out while Steady waited for it. ${ADVICE}`);
  }
}

/** Whether other work of this apply, beyond `earlier`, has given up one of these. It returns once that work has ended. */
export async function awaitGivers(keys: readonly string[], earlier: readonly string[], task: Task): Promise<boolean> {
  const { activity } = task.runtime;
  const givers = () => keys.flatMap((key) => activity.giversOf(key)).filter((giver) => !earlier.includes(giver));
  const wait = new Wait(task, PATIENCE.sibling);
  while (givers().length === 0 || givers().some((giver) => activity.isWorkingOn(giver))) {
    if (!(await wait.goesOn(givers()))) return false;
  }
  return true;
}
