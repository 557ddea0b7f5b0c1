import type { Effect, Emulator, Fault } from "../../src/emulator/index.ts";

interface Recipe {
  effect: Effect;
  times?: number;
  /** What happens to the run when the request arrives. */
  ends?: "cancel" | "kill";
  /** It applies only to a request that starts an operation. */
  writesOnly?: boolean;
  /** Retries are to hide it, so the apply must succeed. */
  passes?: boolean;
}

export const FAULTS = {
  refusal: { effect: "permission" },
  "failed operation": { effect: { failOperation: "INTERNAL_ERROR" }, writesOnly: true },
  "lost reply": { effect: "lostReply", passes: true },
  "5xx after the effect": { effect: { status: 500, reason: "backendError", after: true }, passes: true },
  "5xx until Steady gives up": { effect: "unavailable", times: 12 },
  cancel: { effect: "holdAfter", ends: "cancel" },
  "cancel before the effect": { effect: "reset", ends: "cancel", writesOnly: true },
  "cancel while the operation runs": { effect: "holdOperation", ends: "cancel", writesOnly: true },
  kill: { effect: "holdAfter", ends: "kill" },
  "kill before the effect": { effect: "reset", ends: "kill", writesOnly: true },
  "kill while the operation runs": { effect: "holdOperation", ends: "kill", writesOnly: true },
} satisfies Record<string, Recipe>;

export type FaultName = keyof typeof FAULTS;
export const FAULT_NAMES = Object.keys(FAULTS) as FaultName[];
export const recipeOf = (name: FaultName): Recipe => FAULTS[name];

/** A held operation ends when someone waits for it, or has polled this often. */
const POLLS = 8;

/** Returns the fault, and the options for the apply that it is to hit. */
export function arm(emulator: Emulator, name: FaultName, where: Omit<Fault, "effect">) {
  const { effect, times, ends } = recipeOf(name);
  const [cancel, kill] = [new AbortController(), new AbortController()];
  const fault = emulator.inject({ ...where, effect, times });
  void fault.arrived.then(async () => {
    if (!ends) return;
    (ends === "kill" ? kill : cancel).abort();
    if (effect === "holdOperation") {
      const watchers = [{ method: "wait" }, { nth: POLLS }].map((when) =>
        emulator.inject({ ...when, effect: "holdBefore" }),
      );
      await Promise.race(watchers.map(({ arrived }) => arrived));
      for (const watcher of watchers) watcher.release();
    }
    fault.release();
  });
  return { options: { signal: cancel.signal, kill: kill.signal }, fault };
}
