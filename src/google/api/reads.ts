import { Failure } from "../../core/diagnostic.ts";
import type { Watch } from "../../core/run/ports.ts";
import type { Answer } from "../../core/scope.ts";
import { isObject } from "../../core/value.ts";
import type { Client } from "./client.ts";
import { describeReply } from "./errors.ts";

/** Reads, with identical ones made once until something is written. */
export class Reads {
  private readonly cache = new Map<string, Promise<Answer>>();

  constructor(private readonly client: Client) {}

  get(address: string, { signal, fresh }: Watch & { fresh: boolean }): Promise<Answer> {
    if (fresh) return this.fetch(address, signal);
    let answer = this.cache.get(address);
    if (!answer) {
      answer = this.fetch(address, signal);
      this.cache.set(address, answer);
      answer.catch(() => this.cache.delete(address));
    }
    return answer;
  }

  invalidatedBy<T>(write: Promise<T>): Promise<T> {
    this.cache.clear();
    return write.finally(() => this.cache.clear());
  }

  private async fetch(address: string, signal: AbortSignal): Promise<Answer> {
    const reply = await this.client.send({ verb: "GET", address }, signal);
    if (reply.status === 200) return { status: "found", body: reply.body };
    const message = describeReply(reply);
    // A 404 that is not Google's comes from a wrong endpoint or a proxy, and says nothing about the object.
    if (reply.status === 404 && isObject(reply.body.error)) return { status: "missing", message };
    if (reply.status === 403) return { status: "forbidden", message };
    throw new Failure("refused", `GET ${address}: ${message}`);
  }
}
