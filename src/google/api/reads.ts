import { Failure, failedAs } from "../../core/diagnostic.ts";
import type { Watch } from "../../core/run/ports.ts";
import type { Answer } from "../../core/scope.ts";
import { unlessAborted } from "./abort.ts";
import type { Client } from "./client.ts";
import { describeReply, isAbout } from "./errors.ts";

/** Reads, with identical ones made once until something is written. */
export class Reads {
  private readonly cache = new Map<string, Promise<Answer>>();

  constructor(private readonly client: Client) {}

  async get(address: string, options: Watch & { fresh: boolean }): Promise<Answer> {
    const { signal, fresh } = options;
    if (fresh) return this.fetch(address, signal);
    const shared = this.cache.get(address);
    if (shared) {
      return unlessAborted(shared, signal).catch((cause) => {
        // The time limit of the task that began the read is not ours.
        if (signal.aborted || !failedAs(cause, "timeout", "cancelled")) throw cause;
        return this.get(address, options);
      });
    }
    const answer = this.fetch(address, signal);
    this.cache.set(address, answer);
    answer.catch(() => this.cache.delete(address));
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
    if (reply.status === 404) {
      if (isAbout(reply, address)) return { status: "missing", message };
      // Like a 403, it leaves open whether the object exists.
      const advice = `This answer is not about ${address} itself. Check the project, the location and the endpoint.`;
      return { status: "forbidden", message: `${message}\n${advice}` };
    }
    if (reply.status === 403) return { status: "forbidden", message };
    throw new Failure("refused", `GET ${address}: ${message}`);
  }
}
