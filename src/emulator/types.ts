export type Json = string | number | boolean | null | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

export interface Timing {
  /** Delay before each request is served. Default 0. */
  latencyMs?: number;
  /** How long an operation runs before its effect is complete. Default 0: it ends just after the reply. */
  operationMs?: number;
}

/** A guest is healthy once it has booted, unless its VM has the metadata `emulator-guest=unhealthy`. */
export interface GuestSettings {
  /** How long each later boot takes, from the end of an insert, start, resume or reset. Default 0. */
  bootMs?: number;
  /** Given the API's instance, whenever that changes, a boot ends, or someone asks about the guest. */
  isHealthy?(vm: JsonObject): boolean;
  /** "namespace/key". Each boot writes there the time at which it first was healthy. */
  readyAttribute?: string;
}

export interface SnapshotSettings {
  /** How long a snapshot reads UPLOADING once its operation is done. Default 0. */
  uploadMs?: number;
  /** It then reads FAILED, in place of READY. */
  fails?: boolean;
}

/** A span in which a VM had no healthy guest, in the milliseconds of `Date.now()`. It does not include `to`. */
export interface Outage {
  /** The VM's name. */
  vm: string;
  from: number;
  to: number | undefined;
}

export interface BackendSettings {
  vms?: string[];
  /** The zones that get a group, beside those of the VMs. With neither, us-central1-a or the region's first. */
  zones?: string[];
  /** May be a fraction. Default 5. */
  checkIntervalSec?: number;
  /** Default 2. */
  healthyThreshold?: number;
  /** Default 2. */
  unhealthyThreshold?: number;
}

export interface EmulatorOptions extends Timing {
  guests?: GuestSettings;
  /** Loopback port. Default 0, which picks a free one. */
  port?: number;
  /** Told of each request once it has been answered or dropped. */
  onCall?: (call: Call) => void;
  /** Files of objects as gcloud prints them. */
  seedFiles?: readonly string[];
  /** Keeps the objects across restarts. Each change is written before a reply shows it. */
  stateFile?: string;
  /** Faults as the command line spells them, such as "unavailable,method=instances.stop". */
  faults?: readonly string[];
  /** Told what the seed files held. */
  onNote?: (note: string) => void;
  /** Told when writing the state file begins to fail. */
  onTrouble?: (trouble: Error) => void;
}

/** One request. It enters the log on arrival; `status` and `reply` are filled in when it is answered. */
export interface Call {
  /** The Discovery method id, such as "compute.instances.setTags". Empty for an unknown route. */
  id: string;
  /** The last part of the id, such as "setTags". */
  name: string;
  verb: string;
  /** The URL's path, such as "/compute/v1/projects/p/zones/z/instances/vm/setTags". */
  path: string;
  query: Record<string, string>;
  headers: Record<string, string>;
  body: JsonObject | undefined;
  /** 0 until answered, and for ever if the connection was reset. */
  status: number;
  reply: JsonObject | undefined;
  /** Whether the method changes something. Waiting for an operation does not. */
  mutating: boolean;
  /** The name of the object read, changed or inserted. Empty for a list. */
  target: string;
  /** Set if the call started an operation: the code that it will fail with, and what it does to a VM's power. */
  operation?: { failure?: string; power?: Power };
  /** What an accepted change to a node pool or a cluster sets out to do to nodes, at once. */
  nodes?: NodeCounts;
  /** What else an accepted update of a cluster disrupts. */
  disruption?: ClusterDisruption;
}

export interface ClusterDisruption {
  /** The Kubernetes API is down for a while. Never so on a regional cluster. */
  controlPlaneDown: boolean;
  /** How many nodes are re-created in the next maintenance window. */
  nodesLater: number;
  /** Some client that could reach the control plane no longer can. */
  clientsCutOff: boolean;
}

export type Power = "stop" | "start" | "restart";

/** Counted over all zones. A field that rolls the pool re-creates every node, even if its value is unchanged. */
export interface NodeCounts {
  recreated: number;
  added: number;
  removed: number;
}

/** The three wordings in which GKE says that a cluster is busy. */
export type Refusal = "incompatible" | "wait" | "updating";

/** An operation of GKE's own, which runs until it is finished. */
export interface Occupation {
  /** The operation's id. */
  name: string;
  /** Resolves when it has first caused a request to be refused. */
  refused: Promise<void>;
  finish(): void;
}

export type ErrorPreset =
  /** 403 rateLimitExceeded */
  | "rateLimit"
  /** 403 with the ErrorInfo reason CONCURRENT_OPERATIONS_QUOTA_EXCEEDED */
  | "concurrentOperations"
  /** 429 */
  | "tooManyRequests"
  /** 403 forbidden, naming the permission */
  | "permission"
  /** 403 quotaExceeded, naming the quota */
  | "quota"
  /** 400 resourceNotReady */
  | "notReady"
  /** 400 failedPrecondition, as from a busy GKE cluster */
  | "busy"
  /** 412 conditionNotMet */
  | "conditionNotMet"
  /** 400 invalid */
  | "invalid"
  /** 404 notFound */
  | "notFound"
  /** 500 */
  | "internal"
  /** 502 */
  | "badGateway"
  /** 503 */
  | "unavailable";

export type Effect =
  /** An HTTP error, in place of the request's effect. */
  | ErrorPreset
  /** The same with any status and reason. With `after`, the effect is made all the same. */
  | { status: number; reason: string; message?: string; after?: boolean }
  /**
   * The request is accepted, then its operation fails with this code. The effect is not made. Mutations only.
   * GKE takes a gRPC code's name, and counts one node as failed. With `keep` it stores the new value all the same,
   * and a failed create leaves its pool, with the status ERROR.
   */
  | { failOperation: string; message?: string; keep?: boolean }
  /** The effect is made, then the connection is reset. */
  | "lostReply"
  /** The connection is reset and the effect is not made. */
  | "reset"
  /** The effect is made, then the connection ends halfway through the reply's body. */
  | "cutBody"
  /** The request waits for `release()`, then is served. */
  | "holdBefore"
  /** The effect is made, and the reply waits for `release()`. */
  | "holdAfter"
  /** The request is answered, and its operation runs until `release()`. Mutations only. */
  | "holdOperation"
  /**
   * Once the call's operation is done, the next 2 reads of its object, by get or by list, show it as it was before the
   * call. Mutations only. It acts beside any other fault on the same request.
   */
  | "lag"
  /** The same, for this many reads. */
  | { lag: number }
  /** A list answers 200 without its items, and says that their zones cannot be reached. Not for GKE's node pools. */
  | "partialList"
  | ReadEdit;

/**
 * Writes are accepted as usual, and every read shows an edited copy of the object until `release()`. These act beside
 * any other fault, oldest first. `method` may name a collection, such as "instances" or "nodePools", and must be given
 * to reach operations. `target` also picks an object out of a list. `nth` and `times` do not apply.
 *
 * A path is dotted. It crosses a list by `*` or an index, and a map by `*` or a key, in which a dot is written `\.`.
 */
export type ReadEdit =
  | { dropField: string }
  /** Without `to`, a field that is present gets another value of its type. With `to`, it is set even if absent. */
  | { rewriteField: string; to?: Json }
  | { editRead: (object: JsonObject) => void };

/** A request must meet every condition that is given. */
export interface Fault {
  /** "setTags", "instances.setTags" or "compute.instances.setTags". */
  method?: string;
  target?: string;
  mutating?: boolean;
  /** Begin at the nth matching request since `inject`, from 1. With no other condition, the nth of all requests. */
  nth?: number;
  /** How many matching requests are hit. Default 1; may be Infinity. */
  times?: number;
  effect: Effect;
}

export interface InjectedFault {
  /** Resolves when the first request is hit, after its effect if the fault lets that be made. */
  arrived: Promise<Call>;
  /** How many requests were hit so far. A `ReadEdit` counts the objects that it changed. */
  readonly hits: number;
  /** Lets go of whatever the fault holds, and ends the fault. */
  release(): void;
}

/**
 * Wherever a `path` is taken, it is "projects/p/zones/z/instances/vm", "projects/p/locations/l/clusters/c/nodePools/n"
 * or a full link. Objects are returned as copies.
 */
export interface Emulator {
  /** Such as "http://127.0.0.1:4321". */
  url: string;
  /** The variables that point a provider at this emulator. */
  env: Record<string, string>;

  /** Every request since the last `clearCalls`, in order of arrival. */
  readonly calls: readonly Call[];
  mutations(): Call[];
  clearCalls(): void;
  configure(timing: Timing): void;

  /** Stores API-shaped objects, such as gcloud prints, each at its `selfLink`. Only their fingerprints change. */
  seed(objects: readonly object[]): void;
  /**
   * Creates an object at once, as an insert with these fields would, and makes up the required fields left out.
   * Takes networks, subnetworks, images, addresses, disks, instances, snapshots, instantSnapshots, resourcePolicies,
   * storagePools, networkAttachments, reservations, instanceGroups, healthChecks, backendServices, instanceTemplates,
   * instanceGroupManagers, autoscalers, firewalls, clusters and nodePools. A managed group has its VMs after `idle()`.
   * The image added last is the newest of its family.
   *
   *     add("projects/p/global/images/web-2", { family: "web" })
   *     add("projects/p/regions/us-central1/subnetworks/app", { ipCidrRange: "10.1.0.0/24" })
   *     add("projects/p/regions/us-central1/addresses/db", { addressType: "INTERNAL", address: "10.128.0.9" })
   *     add("projects/p/zones/us-central1-a/instances/vm", { machineType: "n2-standard-2" })
   *     add("projects/p/locations/us-central1/clusters/big", { releaseChannel: { channel: "REGULAR" } })
   *     add("projects/p/locations/us-central1-a/clusters/demo/nodePools/web", { initialNodeCount: 2 })
   */
  add(path: string, fields?: object): JsonObject;
  deprecate(imagePath: string, state?: "DEPRECATED" | "OBSOLETE" | "DELETED"): void;
  get(path: string): JsonObject | undefined;
  /** The objects of a collection, such as "projects/p/zones/z/instances", by name. */
  list(path: string): JsonObject[];
  /** Drift: `change` edits the object in place. Fingerprints and `users` follow. No call is logged. */
  edit(path: string, change: (object: JsonObject) => void): void;
  /** Drift: the object is deleted, with what a real deletion takes along. No call is logged. */
  remove(path: string): void;

  /** Changes the settings that are given, and keeps the others. */
  setGuests(settings: GuestSettings): void;
  /** Writes "namespace/key" as the guest would. Here and below, a VM may also go by its name, if no other has it. */
  setGuestAttribute(vm: string, path: string, value: string): void;
  /**
   * The outages since the last `clearCalls`, oldest first. One begins when a stop, suspend, restart or delete is
   * accepted, or a guest is found unhealthy, and ends when a VM at that path is healthy. A first boot is none.
   */
  outages(): Outage[];
  /** Adds VMs to an unmanaged instance group. */
  join(group: string, ...vms: string[]): void;
  /** Resizes a managed instance group as its autoscaler would. It throws if the autoscaler's limits or mode forbid that. */
  scaleGroup(group: string, size: number): void;
  /** Creates a global or regional backend service, with a health check and a group in each zone, all of its name. */
  addBackendService(
    path: string,
    settings?: BackendSettings,
  ): { service: string; healthCheck: string; groups: string[] };
  /** Changes the settings that are given, for the snapshots whose operations end from now on. */
  setSnapshots(settings: SnapshotSettings): void;

  /** A pool's nodes, over all its zones. */
  nodeCount(poolPath: string): number;
  /** Resizes a pool as the autoscaler does: every zone to one size, or each to its own. */
  autoscale(poolPath: string, perZone: number | number[]): void;
  /**
   * Moves a pool or a control plane to a version, by default the next patch, and returns it. The version becomes
   * valid, and a control plane that would be older than its pool moves too.
   */
  autoUpgrade(path: string, version?: string): string;
  /**
   * Starts GKE's own upgrade of a pool: an UPGRADE_NODES operation, like the one of any update. At `finish()` the pool
   * has the version, chosen as by `autoUpgrade`. With `fail` the operation ends in that error, and the pool keeps its own.
   * On a cluster it is an UPGRADE_MASTER operation.
   */
  startAutoUpgrade(path: string, options?: { version?: string; fail?: string }): Occupation;
  /** Starts an operation that is in the way: by default UPGRADE_MASTER on a cluster, UPGRADE_NODES on a pool. */
  occupy(path: string, options?: { type?: string; refusal?: Refusal }): Occupation;

  /** Adds a pool as Autopilot or node auto-provisioning does, from the cluster's present defaults, and returns it. */
  provisionPool(clusterPath: string, fields?: object): JsonObject;
  /** Merges fields into what every later cluster gets unless its request says otherwise, also its `initialClusterVersion`. */
  changeClusterDefaults(fields: object): void;
  /** Merges fields into a cluster, as when Google turns a feature on. Nothing is refused, and no call is logged. */
  changeCluster(clusterPath: string, fields: object): void;
  /** Re-creates the nodes that wait for a maintenance window, and returns how many, by pool. */
  openMaintenanceWindow(clusterPath: string): Record<string, number>;

  inject(fault: Fault): InjectedFault;
  /** Ends every fault, and releases whatever is held. */
  clearFaults(): void;
  /** While a machine type has no capacity, the operations that need a new VM or node of it fail. */
  setCapacity(machineType: string, available: boolean): void;

  /** Resolves when no operation is running, and each managed group has got as far as it can by itself. */
  idle(): Promise<void>;
  close(): Promise<void>;
}
