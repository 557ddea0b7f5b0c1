import { setTimeout as delay } from "node:timers/promises";
import { Failure, InputError, messageOf } from "../../core/diagnostic.ts";
import type { Json } from "../../core/value.ts";
import { unlessAborted } from "./abort.ts";
import type { Tokens } from "./auth/tokens.ts";
import { describeReply, gapsIn, type Passing, passingCause, type Reply, Setback } from "./errors.ts";
import { parseReply } from "./exchange.ts";
import type { Secrets } from "./secrets.ts";
import { NoReply, type Transport } from "./transport.ts";

export interface ClientOptions {
  /** The base URL of an API, by the name that addresses start with. Requests go nowhere else. It may throw `NoBeta`. */
  endpoint(api: string, beta: boolean): string | undefined;
  /** The headers for a request about `project`, apart from the token. */
  headers(project: string): Record<string, string>;
  tokens: Pick<Tokens, "get" | "discard">;
  secrets: Secrets;
  transport: Transport;
  requestTimeoutMs: number;
  pollIntervalMs?: number;
  /** Scales every pause between attempts. */
  pace: number;
  /** Why no write may be sent, if none may. */
  barsWrites?: string;
  /** Told of each 403 that will not pass. */
  onDenied?(reply: Reply): void;
}

/** A custom endpoint does not tell where the beta version is. */
export class NoBeta extends Failure {
  constructor(message: string) {
    super("refused", message);
  }
}

export interface ApiRequest {
  verb: string;
  address: string;
  /** The same as an address that is `inBeta`. */
  beta?: boolean;
  query?: Record<string, string>;
  body?: Json;
  /** How long the server may hold the request on purpose. Such a request only watches, whatever its verb. */
  holdsMs?: number;
  /**
   * For a write that is not safe to repeat. Once an attempt's outcome is unknown, this is called before each further
   * attempt. A reply from it stands for the lost one, and nothing more is sent.
   */
  recover?(): Promise<Reply | undefined>;
  /** The caller has another way, so trouble with the server is not worth waiting out. */
  optional?: boolean;
  /** The project to bill, if not the one in the address. */
  project?: string;
}

/** Rate limits and busy objects pass in their own time, so only the task's time limit ends those. */
const ATTEMPTS: Record<Passing, number> = { rate: Infinity, busy: Infinity, server: 12, network: 12, unreachable: 12 };
/** A server that has never answered is more likely a wrong address than a passing fault. */
const ATTEMPTS_AT_FIRST_CONTACT = 5;
const ATTEMPTS_AT_WHOLE_LIST = 4;
const ATTEMPTS_AT_NEW_OPERATION = 9;
const ATTEMPTS_AT_OLD_OPERATION = 3;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 15_000;
/** Shorter, so that a caller gets its turn soon after the way is clear. */
const LONGEST_BUSY_PAUSE_MS = 3_000;
const LONGEST_RETRY_AFTER_MS = 60_000;

/** The pause after the `count`th setback of one kind. `chance` is from 0 to 1. */
export function backoffMs({ passing, retryAfterMs }: Setback, count: number, chance = Math.random()): number {
  const longest = passing === "busy" ? LONGEST_BUSY_PAUSE_MS : LONGEST_PAUSE_MS;
  const jittered = (Math.min(FIRST_PAUSE_MS * 2 ** (count - 1), longest) * (1 + chance)) / 2;
  return Math.max(jittered, Math.min(retryAfterMs, LONGEST_RETRY_AFTER_MS));
}

/** What the attempts at one request have shown. */
interface History {
  /** One of them reached the server, and we do not know what came of it. */
  unknown: boolean;
  renewedToken: boolean;
}

/** Sends requests, and sends them again while the trouble may pass. */
export class Client {
  private answered = false;

  constructor(private readonly options: ClientOptions) {}

  /** A write that gets no final reply fails as "refused" if no attempt can have been carried out, and never else. */
  async send(request: ApiRequest, signal: AbortSignal): Promise<Reply> {
    const url = this.urlOf(request);
    const writes = request.verb !== "GET" && request.holdsMs === undefined;
    const { barsWrites } = this.options;
    if (writes && barsWrites) throw new Failure("refused", `${barsWrites} Not sent: ${request.verb} ${url.pathname}`);
    const history: History = { unknown: false, renewedToken: false };
    const counts = new Map<Passing, number>();
    let last = "";
    try {
      for (;;) {
        signal.throwIfAborted();
        const afterUnknown = writes && history.unknown;
        const outcome =
          (afterUnknown && (await request.recover?.())) || (await this.attempt(request, url, history, signal));
        if (!(outcome instanceof Setback)) return afterUnknown ? { ...outcome, afterUnknown } : outcome;
        signal.throwIfAborted();
        last = ` Last answer to ${request.verb} ${url.origin}${url.pathname}: ${outcome.message}`;
        const { passing } = outcome;
        const count = (counts.get(passing) ?? 0) + 1;
        counts.set(passing, count);
        const limit = passing === "unreachable" && !this.answered ? ATTEMPTS_AT_FIRST_CONTACT : ATTEMPTS[passing];
        if (count >= limit || (request.optional && passing !== "rate"))
          throw new Failure("lost", `Gave up after ${count} attempts.`);
        await this.pause(backoffMs(outcome, count), signal);
      }
    } catch (cause) {
      const open = !writes || history.unknown;
      if (cause instanceof Failure) {
        const kind = cause.kind === "timeout" || cause.kind === "cancelled" ? cause.kind : "lost";
        throw new Failure(open ? kind : "refused", cause.message + last);
      }
      // Credentials that fail in mid-run say nothing about work that is under way.
      if (writes ? !history.unknown : !this.answered) throw cause;
      throw new Failure("lost", cause instanceof InputError ? `${cause.summary}. ${cause.message}` : messageOf(cause));
    }
  }

  /** Repeats a read while its reply is one that Google may soon correct. The last reply stands. */
  private async sendUntil(
    request: ApiRequest,
    isSettled: (reply: Reply) => boolean,
    attempts: number,
    signal: AbortSignal,
  ) {
    for (let count = 1; ; count++) {
      const reply = await this.send(request, signal);
      if (isSettled(reply) || count >= attempts) return reply;
      await this.pause(backoffMs(new Setback("server", ""), count), signal);
    }
  }

  /** A list that stays partial has `gapsIn` it, and proves nothing by what it lacks. */
  list(request: ApiRequest, signal: AbortSignal): Promise<Reply> {
    return this.sendUntil(request, (reply) => !gapsIn(reply), request.optional ? 1 : ATTEMPTS_AT_WHOLE_LIST, signal);
  }

  /** Reads an operation. One that a call has just returned may be 404 for a while; an older one may have expired. */
  poll(request: ApiRequest, isRecent: boolean, signal: AbortSignal): Promise<Reply> {
    const attempts = isRecent ? ATTEMPTS_AT_NEW_OPERATION : ATTEMPTS_AT_OLD_OPERATION;
    return this.sendUntil(request, ({ status }) => status !== 404, attempts, signal);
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
    history: History,
    signal: AbortSignal,
  ): Promise<Reply | Setback> {
    const { transport, tokens, secrets, requestTimeoutMs } = this.options;
    const { verb, address, holdsMs = 0 } = request;
    const body = request.body === undefined ? undefined : JSON.stringify(request.body, secrets.notice);
    const addressed = decodeURIComponent(/\/projects\/([^/?]+)/.exec(address)?.[1] ?? "");
    const headers = this.options.headers(request.project || addressed);
    if (body) headers["content-type"] = "application/json";
    try {
      const token = await unlessAborted(tokens.get(), signal);
      headers.authorization = `Bearer ${token}`;
      const timeoutMs = requestTimeoutMs + holdsMs;
      const reply = parseReply(await transport({ verb, url, headers, body, signal, timeoutMs }), secrets);
      this.answered = true;
      if (reply.status === 401 && !history.renewedToken) {
        history.renewedToken = true;
        tokens.discard(token);
        const renewed = await unlessAborted(tokens.get(), signal);
        if (renewed !== token) return await this.attempt(request, url, history, signal);
      }
      const passing = passingCause(reply);
      history.unknown ||= passing === "server";
      if (reply.status === 403 && !passing) this.options.onDenied?.(reply);
      return passing ? new Setback(passing, describeReply(reply), reply.retryAfterMs) : reply;
    } catch (cause) {
      if (cause instanceof Setback) return cause;
      if (!(cause instanceof NoReply)) throw cause;
      history.unknown ||= cause.trouble !== "unreachable";
      if (cause.trouble === "oversize") throw new Failure("lost", `${verb} ${address}: ${cause.message}.`);
      return new Setback(cause.trouble, cause.message);
    }
  }

  private urlOf({ address, beta, query = {} }: ApiRequest): URL {
    const slash = address.indexOf("/");
    const [api = "", version] = address.slice(0, slash).split("@");
    const base = this.options.endpoint(api, beta === true || version === "beta");
    if (!base) throw new Error(`No endpoint serves ${address}`);
    const url = new URL(base + address.slice(slash + 1));
    if (!url.href.startsWith(base)) throw new Error(`${address} is outside the configured endpoints`);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    return url;
  }
}
