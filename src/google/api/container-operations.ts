import type { Call } from "../../core/declare/method.ts";
import { Failure, failedAs } from "../../core/diagnostic.ts";
import { oncePerObject } from "../../core/once.ts";
import type { Trace, Watch } from "../../core/run/ports.ts";
import { asList, asObject, at, type JsonObject, textAt } from "../../core/value.ts";
import { path } from "../address.ts";
import { machineShape } from "../kinds/machine-type.ts";
import { lastSegment } from "../place.ts";
import type { Client } from "./client.ts";
import { containerFailure, progressOf, troubleOf } from "./container-status.ts";
import { describeReply, gapsIn, type Reply } from "./errors.ts";
import type { Reads } from "./reads.ts";

const FIRST_POLL_MS = 100;
const LONGEST_POLL_MS = 10_000;
/** Each pause is this share of the time spent so far, so the end is noticed that much late at most. */
const POLL_GROWTH = 0.25;

const isCreate = ({ operationType: type }: JsonObject) => type === "CREATE_NODE_POOL" || type === "CREATE_CLUSTER";
const isDelete = ({ operationType: type }: JsonObject) => type === "DELETE_NODE_POOL" || type === "DELETE_CLUSTER";
const isGkes = ({ operationType: type }: JsonObject) => /^AUTO_|^(REPAIR|RESIZE)_CLUSTER$/.test(`${type}`);
const isUpdate = (operation: JsonObject) => !isCreate(operation) && !isDelete(operation) && !isGkes(operation);

const locationOf = (address: string) => /^container\/projects\/[^/]+\/locations\/[^/]+/.exec(address)?.[0];
/** Operations name their project by number and their zone in another way, so only this part can be compared. */
const objectIn = (link: string) => /\/clusters\/[^/:]+(\/nodePools\/[^/:]+)?/.exec(link)?.[0];
const creates = ({ verb, body }: Call) => verb === "POST" && (at(body, "nodePool") ?? at(body, "cluster")) != null;
const askedBy = ({ body }: Call) => asObject(at(body, "nodePool") ?? at(body, "cluster"));
const targetOf = (call: Call) =>
  creates(call) ? call.address + path`/${textAt(askedBy(call), "name")}` : call.address;

const operationsAt = (address: string) => `${locationOf(address)}/operations`;

const clusterIn = (link: string) => /\/clusters\/[^/:]+/.exec(link)?.[0];

/** Many objects share one list, so it is gone through once. */
const byCluster = oncePerObject((list: JsonObject) => {
  const groups = new Map<string | undefined, JsonObject[]>();
  for (const operation of asList(list.operations)) {
    const cluster = clusterIn(textAt(operation, "targetLink"));
    const group = groups.get(cluster) ?? [];
    groups.set(cluster, group);
    group.push(asObject(operation));
  }
  return groups;
});

/** An object's operations, oldest first. */
function historyIn(list: JsonObject, address: string, { withPools = false } = {}): JsonObject[] {
  const own = objectIn(address);
  const isAbout = (target?: string) => target === own || (withPools && target?.startsWith(`${own}/`));
  return (byCluster(list).get(clusterIn(address)) ?? [])
    .filter(({ targetLink }) => isAbout(objectIn(textAt(targetLink))))
    .sort((a, b) => Date.parse(textAt(a.startTime)) - Date.parse(textAt(b.startTime)));
}

const couldStart = (call: Call, operation: JsonObject): boolean =>
  (call.verb === "DELETE" ? isDelete : creates(call) ? isCreate : isUpdate)(operation);

/** GKE does not say who made an object, so a journalled create claims only one that looks like its request. */
function resemblesCluster(live: JsonObject, asked: JsonObject): boolean {
  const network = (cluster: JsonObject) => lastSegment(textAt(cluster.network));
  return (
    (!asked.network || network(live) === network(asked)) &&
    textAt(live.description) === textAt(asked.description) &&
    Boolean(at(live, "autopilot", "enabled")) === Boolean(at(asked, "autopilot", "enabled")) &&
    Object.entries(asObject(asked.resourceLabels)).every(([key, value]) => at(live, "resourceLabels", key) === value)
  );
}

function resemblesPool(live: JsonObject, asked: JsonObject): boolean {
  const [held, wanted] = [asObject(live.config), asObject(asked.config)];
  const holdsAll = (key: string) =>
    Object.entries(asObject(wanted[key])).every(([name, value]) => at(held, key, name) === value);
  return (
    (!wanted.machineType || machineShape(textAt(held.machineType)) === machineShape(textAt(wanted.machineType))) &&
    (!wanted.serviceAccount ||
      textAt(held.serviceAccount).toLowerCase() === textAt(wanted.serviceAccount).toLowerCase()) &&
    ["spot", "preemptible"].every((key) => Boolean(held[key]) === Boolean(wanted[key])) &&
    asList(wanted.tags).every((tag) => asList(held.tags).includes(tag)) &&
    ["labels", "resourceLabels", "metadata"].every(holdsAll)
  );
}

class PartialList extends Failure {}

function unlessPartial(cause: unknown): undefined {
  if (!(cause instanceof PartialList)) throw cause;
}

/** GKE has no request id and no `wait`. A call is told from older ones by its object's operations before it was sent. */
export class ContainerOperations {
  /** By request id. Undefined while nothing can be told: the call is unsent, or listing is forbidden. */
  private readonly earlier = new Map<string, Set<string> | undefined>();

  constructor(
    private readonly client: Client,
    private readonly reads: Reads,
  ) {}

  async send(call: Call, requestId: string, { signal }: Watch): Promise<Reply> {
    this.earlier.set(requestId, undefined);
    const before = await this.history(targetOf(call), signal).catch(unlessPartial);
    this.earlier.set(requestId, before && new Set(before.map(({ name }) => textAt(name))));
    // A repeat is safe, as names are unique and updates set whole values. But it would roll the nodes twice.
    const recover = async () => {
      const operation = await this.startedBy(call, requestId, signal).catch(unlessPartial);
      return operation && { status: 200, body: operation };
    };
    return this.client.send({ ...call, recover }, signal);
  }

  addressOf({ address }: Pick<Call, "address">, operation: JsonObject): string {
    return locationOf(address) + path`/operations/${textAt(operation, "name")}`;
  }

  async wait(address: string, first: JsonObject | undefined, { signal, progress }: Watch): Promise<void> {
    const pause = this.poller(signal);
    let operation = first ?? (await this.read(address, "missing", signal));
    for (let shown: string | undefined; ; ) {
      const status = progressOf(operation);
      const [, pool] = objectIn(textAt(operation, "targetLink"))?.split("/nodePools/") ?? [];
      if (status && status !== shown) progress?.(pool ? `Node pool "${pool}": ${status}` : status);
      shown = status;
      if (operation.status === "DONE") break;
      await pause();
      operation = await this.read(address, "lost", signal);
    }
    const failure = containerFailure(operation);
    if (failure) throw failure;
    if (isCreate(operation)) await this.awaitHealthy(address, operation, signal);
  }

  async trace(call: Call, requestId: string, { signal }: Watch): Promise<Trace | undefined> {
    const operation = this.earlier.has(requestId)
      ? await this.startedBy(call, requestId, signal)
      : await this.standingCreate(call, signal);
    if (!operation) return undefined;
    const asked = askedBy(call);
    const resembles = at(call.body, "cluster") ? resemblesCluster : resemblesPool;
    return { operation: this.addressOf(call, operation), made: (live) => resembles(live, asked) };
  }

  /** The objects of a location share one list, until a later reply shows something new of one of them. */
  async unfinishedUpdate(address: string, watch: Watch): Promise<string | undefined> {
    const list = await this.reads.get(operationsAt(address), { ...watch, fresh: false }).catch((cause) => {
      if (!failedAs(cause, "refused")) throw cause;
    });
    if (list?.status !== "found") {
      const denied = "GKE's operations cannot be listed. That needs container.operations.list.";
      throw new Failure("lost", list?.partial ? list.message : denied);
    }
    // A cluster's resource also updates the pools that it declares.
    const history = historyIn(list.body, address, { withPools: true });
    const latest = history.findLast((operation) => !isGkes(operation));
    const hasSucceeded = latest?.status === "DONE" && !containerFailure(latest);
    return latest && isUpdate(latest) && !hasSucceeded ? this.addressOf({ address }, latest) : undefined;
  }

  private async startedBy(call: Call, requestId: string, signal: AbortSignal): Promise<JsonObject | undefined> {
    const earlier = this.earlier.get(requestId);
    const now = earlier && (await this.history(targetOf(call), signal));
    return now?.findLast((operation) => !earlier?.has(textAt(operation.name)) && couldStart(call, operation));
  }

  /** For a create of another run. That run found no pool, so a create that no delete follows is not older than it. */
  private async standingCreate(call: Call, signal: AbortSignal): Promise<JsonObject | undefined> {
    if (!creates(call)) return undefined;
    const history = await this.history(targetOf(call), signal);
    const last = history?.findLast((operation) => isCreate(operation) || isDelete(operation));
    return last && isCreate(last) ? last : undefined;
  }

  /** Undefined if operations cannot be listed, which need not stop any work. */
  private async history(address: string, signal: AbortSignal): Promise<JsonObject[] | undefined> {
    const reply = await this.client.list({ verb: "GET", address: operationsAt(address) }, signal);
    if (reply.status !== 200) return undefined;
    const gaps = gapsIn(reply);
    if (gaps) throw new PartialList("lost", gaps);
    return historyIn(reply.body, address);
  }

  /** The operation of a create may end well and leave an object that is broken, or not yet ready. */
  private async awaitHealthy(address: string, operation: JsonObject, signal: AbortSignal): Promise<void> {
    const pause = this.poller(signal);
    const request = { verb: "GET", address: `${locationOf(address)}${objectIn(textAt(operation, "targetLink"))}` };
    for (;;) {
      const { body: pool } = await this.client.send(request, signal);
      const trouble = troubleOf(pool);
      if (trouble) throw new Failure("failed", `${trouble} [operation ${textAt(operation, "name")}]`);
      if (pool.status !== "PROVISIONING") return;
      await pause();
    }
  }

  /** An operation that has expired must not hold up every later read, but one that was just seen may still succeed. */
  private async read(address: string, ifAbsent: "missing" | "lost", signal: AbortSignal): Promise<JsonObject> {
    const reply = await this.client.poll({ verb: "GET", address }, ifAbsent === "lost", signal);
    if (reply.status === 200) return reply.body;
    const kind = reply.status === 404 ? ifAbsent : "lost";
    throw new Failure(kind, `Could not follow the operation: ${describeReply(reply)}`);
  }

  private poller(signal: AbortSignal): () => Promise<void> {
    let spent = 0;
    return () => {
      const ms = this.client.pollIntervalMs ?? Math.min(Math.max(spent * POLL_GROWTH, FIRST_POLL_MS), LONGEST_POLL_MS);
      spent += ms;
      return this.client.pause(ms, signal);
    };
  }
}
