import { setTimeout as sleep } from "node:timers/promises";
import type { ApiRequest, Client } from "../../src/google/api/client.ts";
import { operationsOf } from "../../src/google/api/compute-operations.ts";
import { containerFailure } from "../../src/google/api/container-status.ts";
import { computeFailure, describeReply, type Reply } from "../../src/google/api/errors.ts";

/** The longest that one request or operation may take. */
const LIMIT_MS = 30 * 60_000;

const OBJECT = /^(?:compute\/projects\/[^/]+\/(?:global|(?:zones|regions)\/[^/]+)\/\w+|container\/.+?\/nodePools)/;

/** The object that a mutation makes or changes, and what follows its name in the address. */
export function targetOf({ address, body }: ApiRequest) {
  const [path] = address.split("?");
  const list = OBJECT.exec(path)?.[0];
  if (!list) return undefined;
  const [, name, action] = /^\/([^/:]+)(?:[/:](\w+))?$/.exec(path.slice(list.length)) ?? [];
  return { list, action, isNew: path === list, name: path === list ? (body?.nodePool ?? body)?.name : name };
}

export const mutates = ({ verb, address }: ApiRequest) => verb !== "GET" && !/\/operations\/[^/]+\/wait$/.test(address);

/** The only way to the API, with the user's credentials. It changes nothing but what bears the run's prefix. */
export class Account {
  /** Each mutation that was sent, until its operation is over. */
  private readonly underWay = new Set<Promise<unknown>>();

  constructor(
    private readonly client: Client,
    readonly prefix: string,
  ) {}

  async send(request: ApiRequest, signal = AbortSignal.timeout(LIMIT_MS)): Promise<Reply> {
    return mutates(request) ? (await this.mutate(request)).reply : this.client.send(request, signal);
  }

  async read(address: string, query?: Record<string, string>) {
    return accepted(await this.send({ verb: "GET", address, query }));
  }

  /** Sends a mutation and waits for its end. Throws if it fails. */
  async change(request: ApiRequest): Promise<void> {
    const { reply, ended } = await this.mutate(request);
    accepted(reply);
    const failure = (request.address.startsWith("compute/") ? computeFailure : containerFailure)(await ended);
    if (failure) throw failure;
  }

  /** An insert that is still running would escape a clean-up. */
  async idle(): Promise<void> {
    while (this.underWay.size > 0) await Promise.allSettled(this.underWay);
  }

  /** It is never cancelled, so that we always learn of its operation. */
  private async mutate(request: ApiRequest) {
    if (!targetOf(request)?.name?.startsWith(this.prefix)) {
      throw new Error(
        `Refused ${request.verb} ${request.address}: its object's name does not start with ${this.prefix}`,
      );
    }
    const sent = this.client.send(request, AbortSignal.timeout(LIMIT_MS));
    const ended = sent.then(({ status, body }) => (status === 200 ? this.follow(request.address, body) : {}));
    const forget = () => this.underWay.delete(ended);
    this.underWay.add(ended);
    ended.then(forget, forget);
    return { reply: await sent, ended };
  }

  private async follow(address: string, first) {
    const list = address.startsWith("compute/") ? operationsOf(address) : address.replace(/clusters\/.*/, "operations");
    const signal = AbortSignal.timeout(LIMIT_MS);
    let operation = first;
    for (let pause = 20; operation.status !== "DONE"; pause = Math.min(2 * pause, 3000)) {
      await sleep(pause);
      operation = accepted(await this.client.send({ verb: "GET", address: `${list}/${first.name}` }, signal));
    }
    return operation;
  }
}

function accepted(reply: Reply) {
  if (reply.status !== 200) throw new Error(describeReply(reply));
  return reply.body;
}
