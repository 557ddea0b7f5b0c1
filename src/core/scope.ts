import type { Field } from "./declare/field.ts";
import type { Diagnostic } from "./diagnostic.ts";
import type { Memory } from "./memory.ts";
import { type Attributes, asText, type FieldPath, type JsonObject, type Path, UNKNOWN } from "./value.ts";

/** The API's answer to a read. A failure that may pass is never an answer. */
export type Answer<Body = JsonObject> =
  | { status: "found"; body: Body }
  | {
      status: "missing" | "forbidden";
      message: string;
      /** The refusal is not about this read: a write to that project would get it too. */
      barsWrites?: boolean;
      /** The endpoint does not serve this version of the API. */
      unserved?: boolean;
    };

/** Everything that pure code may consult besides its arguments. */
export interface World {
  /** The provider's settings, which fill gaps such as the project. They hold no credential. */
  defaults: Attributes;
  memory: Memory;
  /** Looks something up, by its API address. See `resolve`. */
  ask(question: string): Answer;
  report(diagnostic: Diagnostic): void;
  /** What an earlier plan of the run is to create with this id, or in its place. An apply is not told: it reads. */
  previewOf?(id: string): Preview | undefined;
  /** The fields and entries that a new basis has given up. All within them counts as declared until now. */
  released?: readonly Path[];
}

/** An object that is yet to be created, as its resource's `preview` describes it. */
export interface Preview<Contents = unknown> {
  /** Its own id, or that of the object that it replaces. */
  key: string;
  /** Its own id, which is empty if it is not known yet. */
  successor: string;
  contents: Contents;
}

/** Where a value stands, as parts and methods see it. */
export interface Site<Owner = unknown, Context = unknown> {
  readonly world: World;
  readonly path: FieldPath;
  /** The block that holds the value. In a plan it shows the fields declared earlier as planned, and the rest as configured. */
  readonly owner: Owner;
  /** What the mount of the enclosing part supplies. */
  readonly context: () => Context;
}

/** The same, as the planner sees it. */
export interface Scope extends Site<Attributes> {
  /** The whole object. */
  readonly root: Attributes;
  /** The path of the enclosing part. */
  readonly mount: Path;
}

const NO_STEPS = [] as Path as FieldPath;
const noContext = () => undefined;

export const rootScope = (world: World, root: Attributes): Scope => ({
  world,
  root,
  owner: root,
  path: NO_STEPS,
  mount: NO_STEPS,
  context: noContext,
});

/** The object that a site belongs to. Only the few helpers that say where an object is may use it. */
export const rootOf = (site: Site): Attributes => (site as Scope).root;

/** Steps into an entry of a list, or with `field` into a field of the block `inside`. */
export function enter(scope: Scope, step: string | number, inside = scope.owner, field?: Field): Scope {
  const contextFrom = field?.contextFrom;
  return {
    world: scope.world,
    root: scope.root,
    owner: inside,
    path: [...scope.path, step] as Path as FieldPath,
    mount: contextFrom ? scope.path : scope.mount,
    context: contextFrom ? () => contextFrom(scope) : scope.context,
  };
}

// Neither signal is an Error: they are control flow, and a stack trace costs time.
/** Thrown by a computation that needs `settle` to have run. */
export class Pending {
  constructor(readonly settle: () => Promise<unknown>) {}
}
const UNDECIDED = Symbol("undecided");

/** The text of a value that a decision depends on. If the config has yet to supply it, the decision is unknown too. */
export const knownText = (value: unknown): string => asText(requireKnown(value));

/** The same for a value of any type. */
export function requireKnown<T>(value: T): T {
  if (value === UNKNOWN) throw UNDECIDED;
  return value;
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
 * `recall` gives the answers that need no fetch.
 */
export async function resolve<T>(
  given: Pick<World, "defaults" | "memory">,
  fetch: (question: string) => Promise<Answer>,
  compute: (world: World) => T,
  recall?: (question: string) => Answer | undefined,
): Promise<{ result: T; diagnostics: Diagnostic[] }> {
  const answers = new Map<string, Answer>();
  const ask = (question: string) => {
    const answer = answers.get(question) ?? recall?.(question);
    if (!answer) throw new Pending(async () => answers.set(question, await fetch(question)));
    answers.set(question, answer);
    return answer;
  };
  return untilSettled(() => {
    const reported = new Map<string, Diagnostic>();
    const report = (diagnostic: Diagnostic) => reported.set(diagnostic.summary + diagnostic.detail, diagnostic);
    const result = compute({ defaults: given.defaults, memory: given.memory, ask, report });
    return { result, diagnostics: [...reported.values()] };
  });
}

async function untilSettled<T>(compute: () => T): Promise<T> {
  for (;;) {
    try {
      return compute();
    } catch (signal) {
      if (!(signal instanceof Pending)) throw signal;
      await signal.settle();
    }
  }
}

/**
 * For a late stage that has several look-ups and no effects. If it is abandoned, it gathers all its answers by itself,
 * so the stages before it run once more, and not once for each answer. Only the result of that whole run counts.
 */
export function gathering<T>(stage: () => T): T {
  try {
    return stage();
  } catch (signal) {
    if (!(signal instanceof Pending)) throw signal;
    throw new Pending(() => signal.settle().then(() => untilSettled(stage)));
  }
}
