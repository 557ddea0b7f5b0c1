// The API's methods, with their bodies and queries held to Google's types.
import type { Loss } from "../core/cost/loss.ts";
import type { Call, CallEffects } from "../core/declare/method.ts";
import type { Later } from "../core/declare/work.ts";
import type { Json } from "../core/value.ts";
import type { compute, container } from "./types.ts";

/** `B` with `never` for each key that `T` lacks. The compiler checks a literal for such keys, but not a function's result. */
type Exact<B, T> = B extends readonly (infer Item)[]
  ? readonly Exact<Item, T extends readonly (infer Wanted)[] ? Wanted : never>[]
  : B extends object
    ? { [Key in keyof B]: Key extends keyof T ? Exact<B[Key], NonNullable<T[Key]>> : never }
    : B;

/** A body of the API's type `T`: written out, or built when the request is sent. */
export type Body<B, T> = T | (Later<B> & ([B] extends [T & Exact<B, T>] ? unknown : { mustBe: T }));

type BodyOf<Params> = "requestBody" extends keyof Params ? NonNullable<Params["requestBody"]> : never;

interface Options<Params, B> extends CallEffects {
  body?: Body<B, BodyOf<Params>>;
  query?: { [Key in Exclude<keyof Params, "requestBody">]?: string | Later<string | null | undefined> };
  verb?: Call["verb"];
}

/** A method whose name ends its URL, after `separator`. Without one, the verb says it all. */
export const methodsOf =
  <Methods>(separator?: string, usual?: CallEffects) =>
  <Name extends keyof Methods & string, B = never>(
    address: string,
    name: Name,
    { body, query, verb = "POST", ...effects }: Options<Methods[Name], B> = {},
  ): Call<unknown> => ({
    name,
    verb,
    address: separator ? address + separator + name : address,
    body: body as Json,
    query:
      query &&
      Object.fromEntries(
        Object.entries(query).flatMap(([key, value]) => (typeof value === "string" ? [[key, value]] : [])),
      ),
    ...usual,
    ...effects,
  });

export const vmCall = methodsOf<{
  addAccessConfig: compute.Params$Resource$Instances$Addaccessconfig;
  addNetworkInterface: compute.Params$Resource$Instances$Addnetworkinterface;
  attachDisk: compute.Params$Resource$Instances$Attachdisk;
  deleteAccessConfig: compute.Params$Resource$Instances$Deleteaccessconfig;
  deleteNetworkInterface: compute.Params$Resource$Instances$Deletenetworkinterface;
  detachDisk: compute.Params$Resource$Instances$Detachdisk;
  patchPartnerMetadata: compute.Params$Resource$Instances$Patchpartnermetadata;
  resume: compute.Params$Resource$Instances$Resume;
  setDeletionProtection: compute.Params$Resource$Instances$Setdeletionprotection;
  setDiskAutoDelete: compute.Params$Resource$Instances$Setdiskautodelete;
  setMachineResources: compute.Params$Resource$Instances$Setmachineresources;
  setMachineType: compute.Params$Resource$Instances$Setmachinetype;
  setMetadata: compute.Params$Resource$Instances$Setmetadata;
  setMinCpuPlatform: compute.Params$Resource$Instances$Setmincpuplatform;
  setScheduling: compute.Params$Resource$Instances$Setscheduling;
  setSecurityPolicy: compute.Params$Resource$Instances$Setsecuritypolicy;
  setServiceAccount: compute.Params$Resource$Instances$Setserviceaccount;
  setTags: compute.Params$Resource$Instances$Settags;
  start: compute.Params$Resource$Instances$Start;
  startWithEncryptionKey: compute.Params$Resource$Instances$Startwithencryptionkey;
  stop: compute.Params$Resource$Instances$Stop;
  suspend: compute.Params$Resource$Instances$Suspend;
  updateAccessConfig: compute.Params$Resource$Instances$Updateaccessconfig;
  updateDisplayDevice: compute.Params$Resource$Instances$Updatedisplaydevice;
  updateNetworkInterface: compute.Params$Resource$Instances$Updatenetworkinterface;
  updateShieldedInstanceConfig: compute.Params$Resource$Instances$Updateshieldedinstanceconfig;
}>("/");

export const vmUpdate = methodsOf<{ update: compute.Params$Resource$Instances$Update }>();

/** VMs and addresses take labels, and VMs take policies, just as disks do. */
export const diskCall = methodsOf<{
  addResourcePolicies: compute.Params$Resource$Disks$Addresourcepolicies;
  removeResourcePolicies: compute.Params$Resource$Disks$Removeresourcepolicies;
  resize: compute.Params$Resource$Disks$Resize;
  setLabels: compute.Params$Resource$Disks$Setlabels;
  updateKmsKey: compute.Params$Resource$Disks$Updatekmskey;
}>("/");

export const diskUpdate = methodsOf<{ update: compute.Params$Resource$Disks$Update }>();

export const groupPatch = methodsOf<{ patch: compute.Params$Resource$Instancegroupmanagers$Patch }>();

export const instanceGroupCall = methodsOf<{
  setNamedPorts: compute.Params$Resource$Instancegroups$Setnamedports;
}>("/");

export const poolCall = methodsOf<{
  setAutoscaling: container.Params$Resource$Projects$Locations$Clusters$Nodepools$Setautoscaling;
  setManagement: container.Params$Resource$Projects$Locations$Clusters$Nodepools$Setmanagement;
  setSize: container.Params$Resource$Projects$Locations$Clusters$Nodepools$Setsize;
}>(":", { ownLimit: { extraMs: 0 } });

export const poolCreate = methodsOf<{
  create: container.Params$Resource$Projects$Locations$Clusters$Nodepools$Create;
}>();

export const insertCall = (collection: string, body: Later<object>): Call<unknown> => ({
  name: "insert",
  verb: "POST",
  address: collection,
  body: body as unknown as Json,
});

export const deleteCall = (address: string, losses: Loss[]): Call<unknown> => ({
  name: "delete",
  verb: "DELETE",
  address,
  losses,
});

/** A snapshot's name must be new at each attempt. */
export const snapshotCall = (collection: string, name: () => string, body: compute.Schema$Snapshot): Call<unknown> => ({
  name: "snapshots.insert",
  verb: "POST",
  address: collection,
  level: "live",
  once: true,
  newBody: () => ({ name: name(), ...body }) as unknown as Json,
});

/** `nodePools.update` leaves alone what the body leaves out. The etag guards a body that has waited for its turn. */
export const poolUpdate = <B = never>(
  address: string,
  what: string,
  etag: Later<string | null | undefined>,
  body: Body<B, container.Schema$UpdateNodePoolRequest>,
  effects?: CallEffects,
): Call<unknown> => ({
  name: `update(${what})`,
  verb: "PUT",
  address,
  body: { ...body, etag } as unknown as Json,
  ownLimit: { extraMs: 0 },
  ...effects,
});
