import type { Diagnostic } from "./diagnostic.ts";
import type { Memory } from "./memory.ts";
import { type Attributes, asText, type JsonObject, type Path, UNKNOWN, type Value } from "./value.ts";

/** The API's answer to a read. A failure that may pass is never an answer. */
export type Answer = { status: "found"; body: JsonObject } | { status: "missing" | "forbidden"; message: string };

/** Everything that pure code may consult besides its arguments. */
export interface World {
  /** The provider's settings, which fill gaps such as the project. They hold no credential. */
  defaults: Attributes;
  memory: Memory;
  /** Looks something up, by its API address. See `resolve`. */
  ask(question: string): Answer;
  report(diagnostic: Diagnostic): void;
}

/** Where a value stands. */
export interface Scope {
  world: World;
  /** The whole object. */
  root: Attributes;
  /** The block that holds the value. */
  owner: Attributes;
  path: Path;
}

export const rootScope = (world: World, root: Attributes): Scope => ({ world, root, owner: root, path: [] });

export const enter = ({ world, root, owner, path }: Scope, step: string | number, inside = owner): Scope => ({
  world,
  root,
  owner: inside,
  path: [...path, step],
});

// Neither signal is an Error: they are control flow, and a stack trace costs time.
/** Thrown by a computation that needs `settle` to have run. */
export class Pending {
  constructor(readonly settle: () => Promise<unknown>) {}
}
const UNDECIDED = Symbol("undecided");

/** The text of a value that a decision depends on. If the config has yet to supply it, the decision is unknown too. */
export function knownText(value: Value | undefined): string {
  if (value === UNKNOWN) throw UNDECIDED;
  return asText(value);
}

/** The decision, or undefined if it depends on an unknown value. */
export function ifKnown<T>(decide: () => T): T | undefined {
  try {
    return decide();
  } catch (signal) {
    if (signal === UNDECIDED) return undefined;
    throw signal;
  }
}

/**
 * Runs a pure computation that may need look-ups. When it asks for something new, it is
 * abandoned, the answer is fetched, and it runs again. So only what a decision needs is fetched.
 */
export async function resolve<T>(
  given: Pick<World, "defaults" | "memory">,
  fetch: (question: string) => Promise<Answer>,
  compute: (world: World) => T,
): Promise<{ result: T; diagnostics: Diagnostic[] }> {
  const answers = new Map<string, Answer>();
  const ask = (question: string) => {
    const answer = answers.get(question);
    if (!answer) throw new Pending(async () => answers.set(question, await fetch(question)));
    return answer;
  };
  for (;;) {
    const reported = new Map<string, Diagnostic>();
    const report = (diagnostic: Diagnostic) => reported.set(diagnostic.summary + diagnostic.detail, diagnostic);
    try {
      const result = compute({ defaults: given.defaults, memory: given.memory, ask, report });
      return { result, diagnostics: [...reported.values()] };
    } catch (signal) {
      if (!(signal instanceof Pending)) throw signal;
      await signal.settle();
    }
  }
}
