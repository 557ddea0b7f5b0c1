import type { Call, Effect, Emulator, Fault, InjectedFault } from "../../src/emulator/index.ts";
import { canBePartial } from "../../src/emulator/partial-list.ts";
import type { Random } from "./random.ts";

const POLL_METHODS = ["wait", "operations.get"];

const REQUESTS = {
  writes: ({ mutating }: Call) => mutating,
  lists: ({ id }: Call) => canBePartial(id),
  polls: ({ id }: Call) => POLL_METHODS.some((method) => id.endsWith(`.${method}`)),
};

interface Recipe {
  effect: Effect;
  times?: number;
  /** What happens to the run when the request arrives. */
  ends?: "cancel" | "kill";
  /** The requests that it applies to, if not all. */
  only?: keyof typeof REQUESTS;
  /** Retries are to hide it, so the apply must succeed. */
  passes?: boolean;
}

export const FAULTS = {
  refusal: { effect: "permission" },
  "failed operation": { effect: { failOperation: "INTERNAL_ERROR" }, only: "writes" },
  "lost reply": { effect: "lostReply", passes: true },
  "5xx after the effect": { effect: { status: 500, reason: "backendError", after: true }, passes: true },
  "5xx until Steady gives up": { effect: "unavailable", times: 12 },
  cancel: { effect: "holdAfter", ends: "cancel" },
  "cancel before the effect": { effect: "reset", ends: "cancel", only: "writes" },
  "cancel while the operation runs": { effect: "holdOperation", ends: "cancel", only: "writes" },
  kill: { effect: "holdAfter", ends: "kill" },
  "kill before the effect": { effect: "reset", ends: "kill", only: "writes" },
  "kill while the operation runs": { effect: "holdOperation", ends: "kill", only: "writes" },
  "lagging reads": { effect: { lag: 3 }, only: "writes", passes: true },
  "partial list": { effect: "partialList", only: "lists", passes: true },
  "lists that stay partial": { effect: "partialList", only: "lists", times: Infinity },
  "404 from a poll": { effect: "notFound", only: "polls", passes: true },
} satisfies Record<string, Recipe>;

export type FaultName = keyof typeof FAULTS;
export const FAULT_NAMES = Object.keys(FAULTS) as FaultName[];
export const recipeOf = (name: FaultName): Recipe => FAULTS[name];

/** Those that answer a read wrongly, and fail no request. */
export const MISLEADING: FaultName[] = ["lagging reads", "partial list", "lists that stay partial", "404 from a poll"];
/** Those that end a run early. They also strike while every write lags. */
export const ENDING = FAULT_NAMES.filter((name) => !recipeOf(name).passes && !MISLEADING.includes(name));

export const EVERY_WRITE_LAGS = "every write lags";

/** In one draw of three, every write also lags, by `lag` reads. */
export function drawFault(random: Random): { name: FaultName; lag?: number } {
  if (random.oneIn(3)) return { name: random.pick(ENDING), lag: 1 + random.below(3) };
  return { name: random.pick(random.oneIn(3) ? MISLEADING : FAULT_NAMES) };
}

type Where = Omit<Fault, "effect">;

/** Aims a fault at the last of these requests. Undefined if it does not apply there. */
export function aimAtLast(name: FaultName, calls: Call[]): Where | undefined {
  const { only } = recipeOf(name);
  if (!only) return { nth: calls.length };
  const reached = calls.filter(REQUESTS[only]);
  if (reached.at(-1) !== calls.at(-1)) return undefined;
  return { nth: reached.length, ...(only === "writes" && { mutating: true }) };
}

/** Writes are few among the requests, and most of the danger is there. Lists and polls are fewer still. */
export function aimAtRandom(name: FaultName, random: Random, most: { writes: number; requests: number }): Where {
  const { only } = recipeOf(name);
  if (only === "lists" || only === "polls") return { nth: random.pick([1, 1, 2]) };
  if (!only && random.oneIn(2)) return { nth: 1 + random.below(most.requests) };
  return { mutating: true, nth: 1 + random.below(1 + random.below(most.writes + 2)) };
}

/** After each write, this many reads show its object as it was. What is left of that meets the next run. */
export const lagEveryWrite = (emulator: Emulator, reads: number) =>
  emulator.inject({ effect: { lag: reads }, mutating: true, times: Infinity });

/** Hides the log that tells who stopped a VM, and what became of a request. */
export const hideOperations = (emulator: Emulator) =>
  injectAt(emulator, ["zoneOperations.list", "regionOperations.list", "operations.list"], {
    effect: "partialList",
    times: Infinity,
  });

function injectAt(emulator: Emulator, methods: (string | undefined)[], fault: Fault) {
  const all = methods.map((method) => emulator.inject({ ...fault, method }));
  return {
    arrived: Promise.race(all.map(({ arrived }) => arrived)),
    get hits() {
      return all.reduce((sum, { hits }) => sum + hits, 0);
    },
    release() {
      for (const one of all) one.release();
    },
  };
}

/** A held operation ends when someone waits for it, or has polled this often. */
const POLLS = 8;

/** Returns the fault, and the options for the apply that it is to hit. */
export function arm(emulator: Emulator, name: FaultName, where: Where) {
  const { effect, times, ends, only } = recipeOf(name);
  const [cancel, kill] = [new AbortController(), new AbortController()];
  const fault = injectAt(emulator, only === "polls" ? POLL_METHODS : [where.method], { ...where, effect, times });
  let watchers: InjectedFault[] = [];
  void fault.arrived.then(async () => {
    if (!ends) return;
    (ends === "kill" ? kill : cancel).abort();
    if (effect === "holdOperation") {
      watchers = [{ method: "wait" }, { nth: POLLS }].map((when) => emulator.inject({ ...when, effect: "holdBefore" }));
      await Promise.race(watchers.map(({ arrived }) => arrived));
      for (const watcher of watchers) watcher.release();
    }
    fault.release();
  });
  /** Ends this fault, and leaves any other. */
  const disarm = () => {
    for (const one of [fault, ...watchers]) one.release();
  };
  return { options: { signal: cancel.signal, kill: kill.signal }, fault, disarm };
}
