// When a journal entry may let a create take an object over. To the provider, the create half of
// `create_before_destroy` looks like any other, and the engine shows the old object only after it, to delete it.
import type { Resource } from "../declare/resource.ts";
import { idIfKnown } from "../plan/preflight.ts";
import type { Attributes } from "../value.ts";
import type { Journal } from "./ports.ts";

/**
 * Call this whenever the engine plans a create. It has by then shown every object that it holds, unless it is
 * applying a plan from elsewhere. So if it was handed this one, it has lost it.
 */
export function reopenJournalEntry(resource: Resource, planned: Attributes, journal: Journal): void {
  const id = idIfKnown(resource, planned);
  if (id !== undefined) journal.reopen(id);
}

const takenOver = new WeakMap<Journal, Set<string>>();

export function noteTakeOver(id: string, journal: Journal): void {
  takenOver.set(journal, (takenOver.get(journal) ?? new Set<string>()).add(id));
}

/** If so, the engine holds the object twice, and deleting the old one would delete the new one too. */
export const wasTakenOver = (id: string, journal: Journal): boolean => takenOver.get(journal)?.has(id) === true;
