import type { CallEffects, Sending, WorkOn } from "../../core/declare/index.ts";
import { vmCall } from "../../google/calls.ts";
import type { NetworkInterface } from "../../google/types.ts";
import type { networkInterface } from "../../parts/instance/network.ts";

export type NicWork = WorkOn<typeof networkInterface>;

export const onInterface = ({ later }: NicWork) => ({ networkInterface: later(({ live }) => live.name) });

/** `edit` fills the body in, so that the compiler checks each name in it. */
export function patch(
  work: NicWork,
  edit: (body: NetworkInterface, api: Sending<NetworkInterface>) => void,
  effects: CallEffects,
) {
  const body = work.later((api) => {
    const edits: NetworkInterface = {};
    edit(edits, api);
    return { ...edits, fingerprint: api.live.fingerprint };
  });
  return vmCall(work.address, "updateNetworkInterface", { verb: "PATCH", query: onInterface(work), body, ...effects });
}
