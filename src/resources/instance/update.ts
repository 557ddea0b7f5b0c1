import {
  advising,
  amend,
  type Difference,
  entryOf,
  fieldsOf,
  isEmpty,
  type Known,
  type Later,
  type Level,
  type Maybe,
  type Method,
  method,
  record,
  recordOf,
  type Sending,
  unlessUnrecorded,
  when,
} from "../../core/declare/index.ts";
import { vmUpdate } from "../../google/calls.ts";
import type { Instance } from "../../google/types.ts";
import type { InstanceWithDisk } from "../../parts/instance/boot-disk.ts";
import type { Vm, VmWork } from "./fields.ts";
import { RANKS } from "./ranks.ts";

/** A VM as read, without what the API does not take back. */
export function writable({ $bootDisk: _, $beta: __, $fallback: ___, ...vm }: InstanceWithDisk): Instance {
  // A read may show these for a Hyperdisk, and the API then takes them as a request for a new disk.
  return { ...vm, disks: vm.disks?.map(({ initializeParams: _, ...disk }) => disk) };
}

/** `instances.update` replaces the whole VM, so it is sent as just read, with the edits, and under a ceiling. */
export const putVm = (address: string, level: Level, body: Later<Instance>) =>
  vmUpdate(address, "update", {
    verb: "PUT",
    rewrites: true,
    query: { mostDisruptiveAllowedAction: level === "restart" ? "RESTART" : "REFRESH" },
    body,
    ...(level === "restart" && { rank: RANKS.reshape }),
  });

export const updateCall = ({ address, later }: VmWork, level: Level, edits: (api: Sending<Instance>) => Instance) =>
  putVm(
    address,
    level,
    later((api) => writable({ ...api.live, ...edits(api) })),
  );

type Edit = (api: Sending<Instance>, edits: Instance) => void;

const whole =
  <Key extends keyof Instance>(key: Key): Edit =>
  ({ request }, edits) => {
    edits[key] = request[key];
  };

const amended =
  <Key extends "advancedMachineFeatures" | "networkPerformanceConfig" | "reservationAffinity">(key: Key): Edit =>
  ({ live, current, request }, edits) => {
    edits[key] = request[key] && amend(live[key], current[key], request[key]);
  };

/** The fields that have no narrower method. */
const EDITS = [
  ["description", whole("description")],
  ["advanced_machine_features", amended("advancedMachineFeatures")],
  ["network_performance_config", amended("networkPerformanceConfig")],
  ["reservation_affinity", amended("reservationAffinity")],
  ["workload_identity_config", whole("workloadIdentityConfig")],
  ["can_ip_forward", whole("canIpForward")],
  // The API never returns these, so they cannot be amended.
  ["params", whole("params")],
] as const;

const updating = (level: Level) =>
  method("update", level, (work: VmWork) => [
    updateCall(work, level, (api) => {
      const edits: Instance = {};
      for (const [name, edit] of EDITS) if (work.changes(work.path(name))) edit(api, edits);
      return edits;
    }),
  ]);

export const updateLive = updating("live");
export const updateStopped = updating("restart");

type Params = Known<Vm["params"]>;
const tagsIn = (params: Maybe<Params>) => fieldsOf(params).resource_manager_tags;

function adviseOnDroppedTags({ from, to }: Difference<Params>): string | undefined {
  const dropped = Object.keys(recordOf(tagsIn(from))).filter((key) => entryOf(tagsIn(to), key) == null);
  if (dropped.length === 0) return undefined;
  return (
    `The Compute API documents no way to unbind a Resource Manager tag, so ${dropped.join(", ")} may stay bound. ` +
    'Unbind them with "gcloud resource-manager tags bindings delete".'
  );
}

/** The API ignores an empty map, and never says which tags are bound. */
export const bindTags: Method<VmWork, Difference<Params>>[] = [
  advising(
    unlessUnrecorded,
    "The VM was imported, so its Resource Manager tags are taken to be bound as configured, and are not sent.",
  ),
  when("no tag is left", ({ to }) => isEmpty(tagsIn(to)), advising(record, adviseOnDroppedTags)),
  advising(updateLive, adviseOnDroppedTags),
];
