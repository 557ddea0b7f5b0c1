import { setTimeout as delay } from "node:timers/promises";
import { Failure, messageOf } from "../../core/diagnostic.ts";
import type { Json } from "../../core/value.ts";
import { describeReply, type Passing, passingCause, type Reply } from "./errors.ts";
import type { Transport } from "./transport.ts";

export interface ClientOptions {
  /** The base URL of each API, by the name that addresses start with. Requests go nowhere else. */
  endpoints: Record<string, string>;
  /** The headers for a request about `project`, credentials included. */
  headers(project: string): Promise<Record<string, string>>;
  transport: Transport;
  requestTimeoutMs: number;
  pollIntervalMs?: number;
  /** Scales every pause between attempts. */
  pace: number;
  log(line: string): void;
}

export interface ApiRequest {
  verb: string;
  address: string;
  query?: Record<string, string>;
  body?: Json;
  /** How long the server may hold the request on purpose. Such a request only watches, whatever its verb. */
  holdsMs?: number;
  /**
   * For a write that is not safe to repeat. Once an attempt's outcome is unknown, this is called before each further
   * attempt. A reply from it stands for the lost one, and nothing more is sent.
   */
  recover?(): Promise<Reply | undefined>;
}

/** Rate limits and busy objects pass in their own time, so only the task's time limit ends those. */
const RETRIES: Record<Passing, { attempts: number; longestPauseMs: number }> = {
  rate: { attempts: Infinity, longestPauseMs: 15_000 },
  busy: { attempts: Infinity, longestPauseMs: 3_000 },
  server: { attempts: 12, longestPauseMs: 15_000 },
  network: { attempts: 12, longestPauseMs: 15_000 },
  unreachable: { attempts: 5, longestPauseMs: 15_000 },
};
const FIRST_PAUSE_MS = 250;
const UNREACHABLE_CODES = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "ENETUNREACH", "EHOSTUNREACH"];

/** Sends requests, and sends them again while the trouble may pass. */
export class Client {
  constructor(private readonly options: ClientOptions) {}

  /** A write that gets no final reply fails as "refused" if no attempt can have been carried out, and never else. */
  async send(request: ApiRequest, signal: AbortSignal): Promise<Reply> {
    const url = this.urlOf(request);
    const writes = request.verb !== "GET" && request.holdsMs === undefined;
    const counts = new Map<Passing, number>();
    let unknown = false;
    let last = "";
    try {
      for (;;) {
        signal.throwIfAborted();
        const recovered = unknown && (await request.recover?.());
        if (recovered) return { ...recovered, afterUnknown: true };
        const before: boolean = unknown;
        unknown = writes;
        const outcome = await this.attempt(request, url, signal);
        if ("status" in outcome) return before ? { ...outcome, afterUnknown: true } : outcome;
        unknown = before || (writes && ["server", "network"].includes(outcome.cause));
        last = ` Last answer to ${request.verb} ${url.origin}${url.pathname}: ${outcome.message}`;
        const count = (counts.get(outcome.cause) ?? 0) + 1;
        counts.set(outcome.cause, count);
        const { attempts, longestPauseMs } = RETRIES[outcome.cause];
        if (count >= attempts) throw new Failure("lost", `Gave up after ${count} attempts.`);
        await this.pause(
          Math.min(FIRST_PAUSE_MS * 2 ** (count - 1), longestPauseMs) * (0.5 + Math.random() / 2),
          signal,
        );
      }
    } catch (cause) {
      if (!(cause instanceof Failure)) throw cause;
      throw new Failure(writes && !unknown ? "refused" : cause.kind, cause.message + last);
    }
  }

  /** The provider's `poll_interval`, if it is set. */
  get pollIntervalMs(): number | undefined {
    return this.options.pollIntervalMs;
  }

  async pause(ms: number, signal: AbortSignal): Promise<void> {
    await delay(ms * this.options.pace, undefined, { signal }).catch(() => signal.throwIfAborted());
  }

  private async attempt(
    request: ApiRequest,
    url: URL,
    signal: AbortSignal,
  ): Promise<Reply | { cause: Passing; message: string }> {
    const { transport, requestTimeoutMs, log } = this.options;
    const body = request.body === undefined ? undefined : JSON.stringify(request.body);
    const project = decodeURIComponent(/\/projects\/([^/?]+)/.exec(request.address)?.[1] ?? "");
    const headers = { ...(await this.options.headers(project)), ...(body && { "content-type": "application/json" }) };
    const timeoutMs = requestTimeoutMs + (request.holdsMs ?? 0);
    try {
      const reply = await transport({ verb: request.verb, url, headers, body, signal, timeoutMs });
      log(`${request.verb} ${url.pathname} ${reply.status}`);
      const cause = passingCause(reply);
      return cause ? { cause, message: describeReply(reply) } : reply;
    } catch (trouble) {
      signal.throwIfAborted();
      log(`${request.verb} ${url.pathname} ${messageOf(trouble)}`);
      const code = trouble instanceof Error && "code" in trouble ? String(trouble.code) : "";
      return {
        cause: UNREACHABLE_CODES.includes(code) ? "unreachable" : "network",
        message: messageOf(trouble) || code,
      };
    }
  }

  private urlOf({ address, query = {} }: ApiRequest): URL {
    const slash = address.indexOf("/");
    const base = this.options.endpoints[address.slice(0, slash)];
    if (!base) throw new Error(`No endpoint serves ${address}`);
    const url = new URL(base + address.slice(slash + 1));
    if (!url.href.startsWith(base)) throw new Error(`${address} is outside the configured endpoints`);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    return url;
  }
}
