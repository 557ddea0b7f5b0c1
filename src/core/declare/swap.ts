// A part that is exchanged on the same object, where the object would otherwise be replaced: a VM's boot disk.
// Until a swap has ended, a read shows the old part. So a plan whose config differs from that finishes the swap, and
// any other plan undoes it.
import type { Attributes, FieldPath, JsonObject } from "../value.ts";
import type { Call } from "./method.ts";
import type { Claims, PowerState } from "./resource.ts";
import type { Work } from "./work.ts";

export interface SwapWork<S = Attributes, Api = JsonObject> extends Work<S, Api>, Pick<Claims, "isManaged"> {
  /** The fields that ask for the new part, and all that change with it. Both are empty on the way back. */
  causes: readonly FieldPath[];
  paths: readonly FieldPath[];
  /** The power state that the update ends in. */
  endsIn: PowerState | undefined;
  /** In an apply, the object as it is now and as the apply found it. */
  live?: Api;
  found?: Api;
  /** This apply has given the old part up, whatever a read may still show. */
  isFinal?: boolean;
}

export interface SwapCalls {
  /** They disturb nothing. */
  preparing: Call<unknown>[];
  whileStopped: Call<unknown>[];
  /** On the way forward, these wait until the object is ready. The one that has `paths` ends the way back. */
  afterStart: Call<unknown>[];
}

export interface Swap<S = Attributes, Api = JsonObject> {
  /** The block that is exchanged, and the fields in it whose change asks for that. */
  field: keyof S & string;
  triggers: readonly FieldPath[];
  isOn(planned: S, defaults: Attributes): boolean;
  /** The id of the part that it has. */
  partOf(have: S): string;
  /** Why this change needs a replacement after all. `fresh` has the block as a create would plan it. */
  obstacle(have: S, fresh: S, defaults: Attributes): string | undefined;
  /** The plan of the swap, given that of an update. */
  plan(kept: S, fresh: S): S;
  isUnfinished(live: Api): boolean;
  calls(work: SwapWork<S, Api>): SwapCalls;
}
