import { messageOf } from "../../core/diagnostic.ts";
import { isObject } from "../../core/value.ts";
import type { Reply } from "./errors.ts";
import type { Secrets } from "./secrets.ts";
import { type HttpReply, NoReply, type Transport } from "./transport.ts";

/** One line for each request. Headers, bodies and queries, where secrets travel, are never part of it. */
export function logged(transport: Transport, log: (line: string) => void): Transport {
  return async (request) => {
    const { verb, url } = request;
    const started = performance.now();
    const note = (result: string | number) =>
      log(`${verb} ${url.origin}${url.pathname} ${result} (${Math.round(performance.now() - started)} ms)`);
    try {
      const reply = await transport(request);
      note(reply.status);
      return reply;
    } catch (cause) {
      note(messageOf(cause));
      throw cause;
    }
  };
}

/** The JSON of a reply, with secrets removed from any report of an error. */
export function parseReply({ status, headers, text }: HttpReply, secrets: Secrets): Reply {
  let body: unknown;
  try {
    body = JSON.parse(text);
    if (isObject(body) && (body.error || body.statusMessage)) {
      body = JSON.parse(text, (_, value: unknown) => (typeof value === "string" ? secrets.redact(value) : value));
    }
  } catch {
    // Proxies and front ends answer errors in HTML.
    body = undefined;
  }
  if (!isObject(body) && status < 300) throw new NoReply("network", "the reply was cut off or is not JSON");
  return { status, body: isObject(body) ? body : {}, retryAfterMs: Number(headers["retry-after"]) * 1000 || 0 };
}
