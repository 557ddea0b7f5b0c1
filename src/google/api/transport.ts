import http from "node:http";
import https from "node:https";
import { gunzipSync } from "node:zlib";
import { messageOf } from "../../core/diagnostic.ts";

export interface HttpRequest {
  verb: string;
  url: URL;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
  timeoutMs: number;
}

export interface HttpReply {
  status: number;
  headers: http.IncomingHttpHeaders;
  text: string;
}

/** One exchange, with no retry and no redirect. It rejects with `NoReply`. */
export type Transport = (request: HttpRequest) => Promise<HttpReply>;

export class NoReply extends Error {
  /** An "unreachable" server has seen nothing of the request. An "oversize" reply would be so again. */
  constructor(
    readonly trouble: "unreachable" | "network" | "oversize",
    message: string,
  ) {
    super(message);
  }
}

/** What a wire reports as an exchange goes on. */
export interface Listener {
  /** From now on the server may have the request. */
  connected(): void;
  head(status: number, headers: http.IncomingHttpHeaders): void;
  data(chunk: Buffer): void;
  end(): void;
  fail(cause: unknown): void;
}

/** Starts an exchange, and returns a function that drops it. */
export type Wire = (request: HttpRequest, listener: Listener) => () => void;

/** Before and after decompression. A full page of 500 VMs is a few megabytes. */
export const MAX_REPLY_BYTES = 128 * 2 ** 20;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const codeOf = (cause: unknown): string => (cause instanceof Error && "code" in cause ? String(cause.code) : "");

export function transportOver(wire: Wire, maxBytes = MAX_REPLY_BYTES): Transport {
  const oversize = () => new NoReply("oversize", `the reply is larger than the limit of ${maxBytes / 2 ** 20} MiB`);
  return (request) =>
    new Promise((resolve, reject) => {
      const { signal, timeoutMs } = request;
      const chunks: Buffer[] = [];
      let head: Omit<HttpReply, "text"> = { status: 0, headers: {} };
      let [size, connected, over] = [0, false, false];
      let drop = () => {};

      const close = () => {
        over = true;
        clearTimeout(timer);
        signal?.removeEventListener("abort", abort);
      };
      const fail = (cause: unknown) => {
        if (over) return;
        close();
        drop();
        const trouble = connected ? "network" : "unreachable";
        reject(cause instanceof NoReply ? cause : new NoReply(trouble, messageOf(cause) || codeOf(cause)));
      };
      const abort = () => fail("abandoned");
      const timer = setTimeout(fail, Math.min(timeoutMs, LONGEST_TIMER_MS), `no reply within ${timeoutMs} ms`);
      if (signal?.aborted) return abort();
      signal?.addEventListener("abort", abort);

      const listener: Listener = {
        connected: () => {
          connected = true;
        },
        head: (status, headers) => {
          head = { status, headers };
        },
        data(chunk) {
          size += chunk.length;
          if (size > maxBytes) fail(oversize());
          else chunks.push(chunk);
        },
        end() {
          try {
            const bytes = Buffer.concat(chunks);
            const zipped = head.headers["content-encoding"] === "gzip" && bytes.length > 0;
            resolve({ ...head, text: (zipped ? gunzipSync(bytes, { maxOutputLength: maxBytes }) : bytes).toString() });
            close();
          } catch (cause) {
            fail(codeOf(cause) === "ERR_BUFFER_TOO_LARGE" ? oversize() : cause);
          }
        },
        fail,
      };
      try {
        drop = wire({ ...request, headers: { ...request.headers, "accept-encoding": "gzip" } }, listener);
      } catch (cause) {
        fail(cause);
      }
    });
}

// node:http and not fetch, whose first use costs about 40 ms in a process that starts several times per command.
export const directWire: Wire = ({ verb, url, headers, body }, listener) => {
  const secure = url.protocol === "https:";
  const request = (secure ? https : http).request(url, { method: verb, headers }, (response) => {
    listener.head(response.statusCode ?? 0, response.headers);
    response.on("data", listener.data).on("error", listener.fail).on("end", listener.end);
  });
  request.on("socket", (socket) => {
    if (socket.connecting) socket.once(secure ? "secureConnect" : "connect", listener.connected);
    else listener.connected();
  });
  request.on("error", listener.fail).end(body);
  return () => request.destroy();
};

export const directTransport = transportOver(directWire);
