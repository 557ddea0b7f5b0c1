import { EventEmitter } from "node:events";
import { hasCapacity } from "../compute/instances/power.ts";
import type { Cloud } from "../compute/operations.ts";
import { pathOf } from "../compute/paths.ts";
import type { Interference } from "../faults.ts";
import type { ClusterDisruption, JsonObject, NodeCounts, Refusal } from "../types.ts";
import { nameOf } from "../world.ts";
import { poolsOf, uuidOf } from "./cluster/store.ts";
import { forgetRoll } from "./cluster/waiting-rolls.ts";
import { failedPrecondition, GRPC_CODES, missing } from "./errors.ts";
import { countNodes, sizeOfGroup, zoneOfGroup } from "./groups.ts";
import { isPool, locationIn, numberedLink, publicPath } from "./paths.ts";
import { savePool } from "./pools.ts";
import type { Pool } from "./shapes.ts";
import { checkTurn, endTurn, takeTurn } from "./turns.ts";

/** A mutation. It is rehearsed whole when the request arrives, so that what is wrong with it is an HTTP error. */
export interface Change {
  type: string;
  /** Whether the pool's nodes are made anew. */
  recreates?: boolean;
  /** Whether the operation reports its progress in nodes. */
  counted?: boolean;
  refusal?: Refusal;
  begin?(): void;
  finish(): void;
  /** Takes back `begin`. */
  abandon?(): void;
  /** What the operation reports once it has succeeded. */
  progress?: JsonObject;
  /** Asked after a rehearsed `finish`: what a change to a cluster has disrupted. */
  impact?(): Impact;
  /** Asked then too: why the operation will fail, although the request is accepted. */
  obstacle?(): string | undefined;
}

export type Impact = { recreated: number; disruption: ClusterDisruption };

type Started = { reply: JsonObject; nodes: NodeCounts; disruption?: ClusterDisruption; failure?: string; end(): void };
type Running = { total?: number; polls: number; cancelled?: boolean };
type Failure = { code: string; message: string; keep?: boolean; condition?: string };
const STATUS_DURING: Record<string, string> = { CREATE: "PROVISIONING", DELETE: "STOPPING" };
const verbOf = ({ type }: Change) => type.split("_")[0] ?? "";

function progress(total: number, complete?: number, failed = 0): JsonObject {
  const counts = complete !== undefined &&
    total > 0 && {
      NODES_FAILED: failed,
      NODES_COMPLETE: complete,
      NODES_DONE: complete + failed,
      NODE_PDB_DELAY_SECONDS: 0,
    };
  const metrics = Object.entries({ NODES_TOTAL: total, ...counts });
  return { metrics: metrics.map(([name, value]) => ({ name, intValue: String(value) })) };
}

function failureFields({ code, message, condition }: Failure) {
  const canonicalCode = GRPC_CODES.includes(code) ? code : "INTERNAL";
  return {
    error: { code: GRPC_CODES.indexOf(canonicalCode), message },
    statusMessage: message,
    clusterConditions: [{ code: condition, canonicalCode, message }],
  };
}

export class GkeOperations {
  /** Emits an operation's name whenever a request is refused because of it. */
  readonly refusals = new EventEmitter();
  readonly #cloud: Cloud;
  readonly #running = new Map<string, Running>();

  constructor(cloud: Cloud) {
    this.#cloud = cloud;
  }

  /** Accepts a change to a pool or a cluster, or throws why not. */
  start(target: string, change: Change, fault: Interference["operation"]): Started {
    const { world, operations } = this.#cloud;
    const before = world.get<Pool>(target);
    // A name that is taken is refused as such, even while its owner is still being made.
    if (verbOf(change) === "CREATE" && before) world.rehearse(() => change.begin?.());
    if (change.type !== "CREATE_CLUSTER") checkTurn(world, target, (operation) => this.refusals.emit(operation));
    const { nodes, disruption, obstacle } = this.#rehearse(target, change);
    const planned = fault?.failure ?? obstacle;
    const total = change.counted ? countNodes(world, before) : undefined;

    const time = world.now();
    const name = `operation-${time}-${uuidOf([target, world.next("operation")])}`;
    const path = `${target.split("/").slice(0, 5).join("/")}/operations/${name}`;
    const turn = { operation: name, target, type: change.type, refusal: change.refusal };
    const accepted = {
      name,
      zone: locationIn(target),
      operationType: change.type,
      status: "RUNNING",
      selfLink: numberedLink(path),
      targetLink: numberedLink(target),
      startTime: new Date(time).toISOString(),
    };
    const groups = this.#poolsIn(target)
      .flatMap((pool) => pool.instanceGroupUrls ?? [])
      .map(pathOf)
      .map((group) => [group, world.get(group)] as const);
    const ended = () => {
      fault?.lag?.(target, before);
      // A pool's size is read from its groups.
      for (const [group, was] of groups) {
        const is = world.get(group);
        if (is && is.targetSize !== was?.targetSize) fault?.lag?.(group, was);
      }
    };
    change.begin?.();
    this.#show(target, { status: STATUS_DURING[verbOf(change)] ?? "RECONCILING" });
    takeTurn(world, turn);
    world.put(path, accepted);
    const running: Running = { total, polls: 0 };
    this.#running.set(path, running);

    const finish = () => {
      const cancellation = running.cancelled && { code: "ABORTED", message: `Operation was aborted: ${name}.` };
      const failure = this.#conclude(target, change, cancellation || planned, before?.status);
      endTurn(world, turn);
      const counts = (all: number) =>
        cancellation ? progress(all, 0) : failure ? progress(all, failure.keep ? all - 1 : 0, 1) : progress(all, all);
      world.put(path, {
        ...accepted,
        status: "DONE",
        endTime: new Date(world.now()).toISOString(),
        ...(total !== undefined && { progress: counts(total) }),
        ...(failure ? failureFields(failure) : change.progress && { progress: change.progress }),
      });
    };
    operations.run(path, finish, fault?.heldUntil, ended);
    return {
      reply: { ...accepted, status: isPool(target) ? "PENDING" : "RUNNING" },
      nodes,
      disruption,
      failure: planned?.code,
      end: () => operations.end(path),
    };
  }

  /** Metrics appear gradually: each poll of a running operation shows one more node done, short of the last. */
  poll(path: string): JsonObject {
    const operation = this.#need(path);
    const running = this.#running.get(path);
    if (operation.status === "DONE") this.#running.delete(path);
    if (operation.status === "DONE" || running?.total === undefined) return operation;
    const complete = Math.min(running.polls++, running.total - 1);
    return { ...operation, progress: progress(running.total, running.polls > 1 ? complete : undefined) };
  }

  cancel(path: string): void {
    const { status, operationType } = this.#need(path);
    const running = this.#running.get(path);
    if (status === "DONE" || !running) throw failedPrecondition(`Operation ${nameOf(path)} is not running.`);
    if (operationType !== "UPGRADE_NODES") throw failedPrecondition("Only node upgrades can be cancelled.");
    running.cancelled = true;
    this.#cloud.operations.end(path);
  }

  #need(path: string): JsonObject {
    const operation = this.#cloud.world.get(path);
    if (!operation) throw missing(publicPath(path));
    return operation;
  }

  #poolsIn(target: string): Pool[] {
    const { world } = this.#cloud;
    return isPool(target) ? [world.get<Pool>(target) ?? {}] : poolsOf(world, target);
  }

  #rehearse(target: string, change: Change): Pick<Started, "nodes" | "disruption"> & { obstacle?: Failure } {
    const { world } = this.#cloud;
    const sizesOf = (pools: Pool[]) =>
      new Map(
        pools.flatMap(({ name, instanceGroupUrls = [] }) =>
          instanceGroupUrls.map((link) => [`${name} ${zoneOfGroup(link)}`, sizeOfGroup(world, link)] as const),
        ),
      );
    const growth = (from: Map<string, number>, to: Map<string, number>) =>
      [...to].reduce((sum, [place, size]) => sum + Math.max(0, size - (from.get(place) ?? 0)), 0);
    const before = sizesOf(this.#poolsIn(target));
    const rolled = change.recreates ? growth(new Map(), before) : 0;
    return world.rehearse(() => {
      change.begin?.();
      change.finish();
      const pools = this.#poolsIn(target);
      const after = sizesOf(pools);
      const { recreated = rolled, disruption } = change.impact?.() ?? {};
      const outcome = {
        nodes: { recreated, added: growth(before, after), removed: growth(after, before) },
        disruption,
      };
      const why = change.obstacle?.();
      if (why) return { ...outcome, obstacle: { code: "INVALID_ARGUMENT", message: why } };
      const lacking = pools
        .filter((pool) => recreated + growth(before, sizesOf([pool])) > 0)
        .map(({ config }) => config?.machineType)
        .find((machineType) => machineType && !hasCapacity(world, machineType));
      if (!lacking) return outcome;
      const message = `[GCE_STOCKOUT]: The zone does not have enough resources available for ${lacking}.`;
      const keep = change.type === "CREATE_NODE_POOL";
      return { ...outcome, obstacle: { code: "UNAVAILABLE", condition: "GCE_STOCKOUT", message, keep } };
    });
  }

  /** Makes the change or takes it back, and returns how the operation failed, if it did. */
  #conclude(target: string, change: Change, planned: Failure | undefined, status = "RUNNING"): Failure | undefined {
    const { world } = this.#cloud;
    let failure = planned;
    try {
      if (!failure || failure.keep) world.atomically(() => change.finish());
    } catch (error) {
      failure = { code: "FAILED_PRECONDITION", message: error instanceof Error ? error.message : String(error) };
    }
    if (failure && !failure.keep && world.get(target)) change.abandon?.();
    if (failure && verbOf(change) === "CREATE") {
      const { statusMessage, clusterConditions } = failureFields(failure);
      this.#show(target, { status: "ERROR", statusMessage, conditions: clusterConditions });
    } else if (change.recreates && !failure) {
      forgetRoll(world, target);
      this.#show(target, { status: "RUNNING", statusMessage: undefined, conditions: undefined });
    } else this.#show(target, { status });
    return failure;
  }

  #show(target: string, fields: Pool): void {
    const { world } = this.#cloud;
    const object = world.get(target);
    if (object && isPool(target)) savePool(world, target, { ...object, ...fields });
    else if (object) world.put(target, { ...object, ...fields });
  }
}
