import type { Call } from "../../core/declare/method.ts";
import { Failure } from "../../core/diagnostic.ts";
import type { Cloud, Trace, Watch } from "../../core/run/ports.ts";
import type { Answer } from "../../core/scope.ts";
import type { JsonObject } from "../../core/value.ts";
import type { Client } from "./client.ts";
import { computeOperations, type Operations } from "./compute-operations.ts";
import { ContainerOperations } from "./container-operations.ts";
import { describeReply, type Reply, refusal } from "./errors.ts";
import { Reads } from "./reads.ts";

interface Api extends Omit<Operations, "idempotency"> {
  /** Sends a call so that its work is done once, however many attempts that takes. */
  send(call: Call, requestId: string, watch: Watch): Promise<Reply>;
  unfinishedUpdate?(address: string, watch: Watch): Promise<string | undefined>;
}

function withRequestIds(client: Client, { idempotency, ...operations }: Operations): Api {
  return {
    ...operations,
    send: (call, requestId, { signal }) =>
      client.send({ ...call, query: { ...call.query, ...idempotency(requestId) } }, signal),
  };
}

/** Google's APIs as the core sees them. */
export class GoogleCloud implements Cloud {
  private readonly reads: Reads;
  private readonly apis: Record<string, Api>;
  /** Operations as their calls returned them. Some are done at once. */
  private readonly started = new Map<string, JsonObject>();

  readonly pollIntervalMs;

  constructor(client: Client) {
    this.pollIntervalMs = client.pollIntervalMs;
    this.reads = new Reads(client);
    this.apis = {
      compute: withRequestIds(client, computeOperations(client)),
      container: new ContainerOperations(client, this.reads),
    };
  }

  get(address: string, options: Watch & { fresh: boolean }): Promise<Answer> {
    return this.reads.get(address, options);
  }

  cached(address: string): Answer | undefined {
    return this.reads.cached(address);
  }

  query(address: string, body: JsonObject, watch: Watch): Promise<Answer> {
    return this.reads.query(address, body, watch);
  }

  async submit(call: Call, requestId: string, watch: Watch): Promise<string> {
    const api = this.apiOf(call.address);
    const reply = await this.reads.invalidatedBy(api.send(call, requestId, watch));
    if (reply.status !== 200) throw refusal(reply);
    if (!reply.body.name)
      throw new Failure("lost", `The answer to ${call.name} names no operation. ${describeReply(reply)}`);
    const operation = api.addressOf(call, reply.body);
    this.started.set(operation, reply.body);
    return operation;
  }

  wait(operation: string, watch: Watch): Promise<void> {
    const first = this.started.get(operation);
    this.started.delete(operation);
    return this.reads.invalidatedBy(this.apiOf(operation).wait(operation, first, watch));
  }

  trace(call: Call, requestId: string, watch: Watch): Promise<Trace | undefined> {
    return this.apiOf(call.address).trace(call, requestId, watch);
  }

  async unfinishedUpdate(address: string, watch: Watch): Promise<string | undefined> {
    return this.apiOf(address).unfinishedUpdate?.(address, watch);
  }

  private apiOf(address: string): Api {
    const api = this.apis[address.slice(0, address.indexOf("/"))];
    if (!api) throw new Error(`No API serves ${address}`);
    return api;
  }
}
