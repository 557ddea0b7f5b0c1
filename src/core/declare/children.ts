// Blocks that are objects of their own in the API, such as a cluster's pools. One that must be replaced is made anew
// alone, and the object that holds it stays.
import type { Site } from "../scope.ts";
import type { Attributes } from "../value.ts";
import type { FieldDifference, Method } from "./method.ts";
import type { Work } from "./work.ts";

/** For a list of such blocks, each known by its `name`. It also shows the children that others have made. */
export interface Children<S = Attributes, W = Work, D = FieldDifference, Host = Site<Attributes>> {
  add: Method<W, D>;
  /** Only a child that the config has declared is removed. */
  remove: Method<W, D>;
  remake: Method<W, D>;
  /** Gives a name to each configured entry without one. `isOurs` is undefined where nothing records who made a child. */
  withNames(wanted: readonly S[], held: readonly S[], isOurs: (name: string) => boolean | undefined): S[];
  /** The id that it would have as a resource of its own. */
  idOf(name: string, host: Host): string;
  /** Whether a create of ours that did not succeed has left it unusable. */
  isBroken(difference: D): boolean;
  /** Whether it serves only to create the object. Another field's method deletes it. */
  isPassing(name: string, host: Host): boolean;
  /** Whether that method deletes it in this change. */
  isEvicted(name: string, sides: { before: Host; after: Host }): boolean;
  /** A warning about children that the config does not name, and that stay although it may have declared them. */
  warnOfKept(kept: readonly S[], host: Host): void;
}
