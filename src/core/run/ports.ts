import type { Call } from "../declare/method.ts";
import type { Diagnostic } from "../diagnostic.ts";
import type { Memory } from "../memory.ts";
import type { Activity } from "../relations/activity.ts";
import type { Notes } from "../relations/notes.ts";
import type { Ledger } from "../rollout/ledger.ts";
import type { Answer } from "../scope.ts";
import type { Attributes, JsonObject } from "../value.ts";

export interface Watch {
  /** Its reason is the `Failure` to throw. */
  signal: AbortSignal;
  progress?(status: string): void;
  /** The project of the object that the work is for. A look-up elsewhere is made on its behalf. */
  project?: string;
}

/** The API. Each method retries what may pass, and throws a `Failure` for the rest. */
export interface Cloud {
  /** Unless `fresh`, the answer may be shared with other reads of this run. */
  get(address: string, options: Watch & { fresh: boolean }): Promise<Answer>;
  /** The shared answer that `get` would give, if it has arrived. A plan that must wait for one starts over. */
  cached(address: string): Answer | undefined;
  /** A read that the API takes as a POST. It is never shared. */
  query(address: string, body: JsonObject, watch: Watch): Promise<Answer>;
  /** The time between two questions about something that is under way, if the user has set it. */
  readonly pollIntervalMs: number | undefined;
  /** Returns the address of the operation. Sending one `requestId` twice does the work once. */
  submit(call: Call, requestId: string, watch: Watch): Promise<string>;
  /** Returns when the operation has succeeded. */
  wait(operation: string, watch: Watch): Promise<void>;
  /** Finds what became of a call. It must never give the operation of an older call. */
  trace(call: Call, requestId: string, watch: Watch): Promise<Trace | undefined>;
  /** The latest operation that updated the object, unless it has succeeded or the API keeps no such log. */
  unfinishedUpdate(address: string, watch: Watch): Promise<string | undefined>;
}

export interface Trace {
  operation?: string;
  /** Whether that call made this very object. */
  made(live: JsonObject): boolean;
}

export interface JournalEntry {
  requestId: string;
  /** A hash of the request. */
  request: string;
}

/** Creates that the engine may not know of, by object id. Trouble with it is a warning, never an error. */
export interface Journal {
  /** What an earlier run left. It is given once, so that two resources cannot both claim an object. */
  read(id: string, warn: (diagnostic: Diagnostic) => void): JournalEntry | undefined;
  write(id: string, entry: JournalEntry, warn: (diagnostic: Diagnostic) => void): void;
  drop(id: string): void;
  /** Whether there is an entry, open or closed. */
  has(id: string): boolean;
  /** An object that `read` would still give an entry for, with this hash. */
  idOf(request: string): string | undefined;
  /** The object is being returned to the engine, which will most likely store it. Its entry is no evidence now. */
  close(id: string): void;
  /** The engine lacks the object after all. Its entry is evidence again, from the next run on. */
  reopen(id: string): void;
}

export interface CommandResult {
  /** Unless it succeeded, how it ended: "exited with 1". */
  failure: string | undefined;
  /** The end of what it printed. */
  output: string;
}

/** The programs that a config names. Only an apply runs them. */
export interface Commands {
  exists(program: string): boolean;
  run(
    command: readonly string[],
    options: { variables: Record<string, string>; limitMs: number; signal: AbortSignal },
  ): Promise<CommandResult>;
}

/** What a front end hands to the core for one call. */
export interface Runtime {
  cloud: Cloud;
  journal: Journal;
  notes: Notes;
  activity: Activity;
  ledger: Ledger;
  commands: Commands;
  /** The provider's settings, without credentials. */
  defaults: Attributes;
  /** Aborts when the user cancels. */
  signal: AbortSignal;
  log(line: string): void;
  progress?(status: string): void;
  /** The project of the object that the call is about. */
  project?: string;
  /** Scales the core's own pauses. Tests shorten them. */
  pace?: number;
  /** Tells the user how to import an object, in the engine's own terms. */
  importHint(type: string, id: string): string;
}

/** What lasts for one provider configuration. */
export type Connection = Pick<Runtime, "cloud" | "journal" | "notes" | "activity" | "ledger" | "commands" | "defaults">;

/** An object as the engine should store it. A null state means that there is none. */
export interface Outcome {
  state: Attributes | null;
  memory: Memory;
  diagnostics: Diagnostic[];
}
