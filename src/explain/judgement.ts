import { isAbandoned, undeletable } from "../core/declare/controls.ts";
import type { Resource } from "../core/declare/resource.ts";
import type { Level } from "../core/level.ts";
import type { Attributes, Path } from "../core/value.ts";

/** What applying one change does. Its sentences may quote the object's values, sensitive ones too. */
export interface Judgement {
  level: Level;
  /** The fields that bring it to that level, as Terraform addresses them: a single block has the index 0. */
  causes: Path[];
  /** What goes away, as noun phrases. */
  loses: string[];
  /** Why the apply is expected to fail, as sentences. The level is what it would cost if it did not. */
  fails: string[];
  notes: string[];
}

export const harmless = (causes: Path[] = [], notes: string[] = []): Judgement => ({
  level: "live",
  causes,
  loses: [],
  fails: [],
  notes,
});

export const distinct = <T>(items: readonly T[]): T[] => [
  ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
];

export const LEFT_BEHIND = "The object is not deleted: it only leaves the state.";

/** A deletion, or the replacement that includes one. Both providers lose the same by it. */
export function judgeRemoval(resource: Resource, state: Attributes, replacedBy?: readonly Path[]): Judgement {
  const causes = [...(replacedBy ?? [])];
  if (isAbandoned(state)) return { ...harmless(causes, [LEFT_BEHIND]), level: replacedBy ? "replace" : "live" };
  const reason = undeletable(resource, state);
  return { level: "replace", causes, loses: resource.loses(state), fails: reason ? [reason] : [], notes: [] };
}
