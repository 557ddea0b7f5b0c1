// The methods of a GKE cluster. Each is an operation of its own, with its own time limit.
import type { Call, CallEffects } from "../core/declare/method.ts";
import type { Json } from "../core/value.ts";
import { type Body, methodsOf } from "./calls.ts";
import type { ClusterUpdate, container } from "./types.ts";

export const clusterCreate = methodsOf<{ create: container.Params$Resource$Projects$Locations$Clusters$Create }>();

export const clusterCall = methodsOf<{
  setLegacyAbac: container.Params$Resource$Projects$Locations$Clusters$Setlegacyabac;
  setMaintenancePolicy: container.Params$Resource$Projects$Locations$Clusters$Setmaintenancepolicy;
  setNetworkPolicy: container.Params$Resource$Projects$Locations$Clusters$Setnetworkpolicy;
  setResourceLabels: container.Params$Resource$Projects$Locations$Clusters$Setresourcelabels;
}>(":", { ownLimit: { extraMs: 0 } });

/** `clusters.update` takes one setting to a request. `what` names it in plans. */
export const clusterUpdate = <B = never>(
  address: string,
  what: keyof ClusterUpdate,
  update: Body<B, ClusterUpdate>,
  effects?: CallEffects,
): Call<unknown> => ({
  name: `update(${what})`,
  verb: "PUT",
  address,
  body: { update } as unknown as Json,
  ownLimit: { extraMs: 0 },
  ...effects,
});
