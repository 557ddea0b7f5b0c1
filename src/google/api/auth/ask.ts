import { InputError } from "../../../core/diagnostic.ts";
import { asText, type JsonObject } from "../../../core/value.ts";
import { describeReply, passingCause, Setback } from "../errors.ts";
import { parseReply } from "../exchange.ts";
import { type HttpReply, type HttpRequest, NoReply } from "../transport.ts";
import type { Means } from "./tokens.ts";

type Question = Omit<HttpRequest, "timeoutMs">;

export const NO_TOKEN = "Cannot get an access token";

/** One request on the way to a token. Trouble that may pass is a `Setback`, which the API client waits out. */
export async function ask(request: Question, means: Means, transport = means.transport): Promise<HttpReply> {
  const reply = await transport({ ...request, timeoutMs: means.timeoutMs }).catch((cause) => rethrow(cause, request));
  if (reply.status < 300) return reply;
  const parsed = parseReply(reply, means.secrets);
  const { error, error_description } = parsed.body;
  // OAuth's errors have a form of their own.
  const said =
    typeof error === "string"
      ? `${asText(error_description)} (HTTP ${reply.status}, ${error})`.trim()
      : describeReply(parsed);
  const message = `${placeOf(request)} answered: ${said}`;
  const passing = passingCause(parsed);
  throw passing ? new Setback(passing, message, parsed.retryAfterMs) : new InputError(NO_TOKEN, message);
}

export async function askForJson(request: Question, means: Means, transport = means.transport): Promise<JsonObject> {
  const reply = await ask(request, means, transport);
  try {
    return parseReply(reply, means.secrets).body;
  } catch (cause) {
    return rethrow(cause, request);
  }
}

const placeOf = ({ url }: Question) => `${url.origin}${url.pathname}`;

function rethrow(cause: unknown, request: Question): never {
  if (!(cause instanceof NoReply)) throw cause;
  const message = `no token from ${placeOf(request)}: ${cause.message}`;
  throw cause.trouble === "oversize" ? new InputError(NO_TOKEN, message) : new Setback(cause.trouble, message);
}
