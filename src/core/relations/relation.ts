// How objects hang on each other. Resources declare these relations, and the modules beside this one act on them.
import type { Loss } from "../cost/loss.ts";
import type { Level } from "../level.ts";
import type { FieldPath } from "../value.ts";

/** Another object, by its id and as messages name it. */
export interface Neighbour {
  id: string;
  title: string;
}

/** One that has something, with the key under which it has that. */
export interface Holder extends Neighbour {
  key: string;
  /** Until its own plan shows that it keeps that, the taker is warned and not refused. */
  mayLetGo?: boolean;
}

/** Something of another's that an object uses: a disk or an IP. */
export interface Use {
  /** The same for every spelling. For an object, its id. */
  key: string;
  /** As messages name it: "disk data". */
  title: string;
  /** The field that names it. */
  path: FieldPath;
  /** Nobody else can have it at the same time. */
  exclusive: boolean;
  /** Where it is had, if the same key means something else elsewhere: the subnetwork of an internal IP. */
  within?: () => string | undefined;
  /**
   * Those whose use of it rules ours out, by a look-up. The object itself may be among them.
   * `thorough` permits a look-up that is too costly for every step of an apply.
   */
  holders(thorough?: boolean): Holder[];
}

/** What deleting an object does to one that uses it. */
export interface Effect {
  on: Neighbour;
  /** The keys by which that one's config may ask for what it loses. */
  keys: string[];
  level: Level;
  losses: Loss[];
}

/** An object that stands in the way of a delete. */
export interface Blocker {
  by: Neighbour;
  keys: string[];
  /** A sentence that says why, and what to do. */
  reason: string;
  /**
   * "user": an update can end its use, and the API may be slow to show that. "owner": only its deletion can.
   * "unreadable": we may not look, and so cannot go on.
   */
  kind: "user" | "owner" | "unreadable";
  /** A user that can let go only by moving to the replacement, so that must be made first, or by going too. */
  follows?: true;
}
