import type { Diagnostic } from "../diagnostic.ts";
import type { Outgoing } from "../memory.ts";
import { Notes } from "../relations/notes.ts";
import type { Attributes } from "../value.ts";
import type { ProposalOnBaseline } from "./baseline.ts";

/** What a plan knows beyond its own object. As with a look-up, a call may abandon the computation: see `resolve`. */
export interface PlanContext {
  notes: Notes;
  /** The config without `ignore_changes` applied. Empty if the engine has not shown it. */
  written: Attributes;
  /** The plan may be made during an apply, whose other work the prior state does not show. */
  mayBeApplying: boolean;
  /** The object as it is now, or null if it is gone. */
  reread(state: Attributes): Attributes | null;
  /** The same, past every cache, if this plan has reason to doubt that the object still has its links. */
  recheck(state: Attributes): Attributes | null;
  /** Gives the engine time to plan other objects, until `isDone` or until it has gone quiet. A `topic` is waited for once. */
  waitUntil(topic: string, isDone: () => boolean): void;
  /** The stored object of this id, if the engine has refreshed it and now plans its create, as it does when it is tainted. */
  taintedAs(id: string): Outgoing | undefined;
  /** Whether an interrupted create of ours may have made the object. */
  isJournalled(id: string): boolean;
  /** Whether this run deletes an object that this one depends on. */
  hasRemoved(id: string): boolean;
  /** What a run of this plan has proposed for the prior state, before it was abandoned. */
  proposed?: { config: Attributes; proposal: ProposalOnBaseline; remarks: Diagnostic[] };
}

/** For a plan that can ask nobody. */
export const isolatedContext = (): PlanContext => ({
  notes: new Notes(),
  written: {},
  mayBeApplying: false,
  reread: (state) => state,
  recheck: (state) => state,
  waitUntil() {},
  taintedAs: () => undefined,
  isJournalled: () => false,
  hasRemoved: () => false,
});
