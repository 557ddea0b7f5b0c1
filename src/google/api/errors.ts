import { Failure } from "../../core/diagnostic.ts";
import { asList, asObject, at, type JsonObject, textAt } from "../../core/value.ts";

export interface Reply {
  status: number;
  body: JsonObject;
}

/** Why a request is worth sending again. */
export type Passing = "rate" | "busy" | "server" | "network" | "unreachable";

/** The structured reasons of an error. Its wording may change, so nothing is decided by that. */
export function reasonsOf({ body }: Reply): string[] {
  const parts = [...asList(at(body, "error", "errors")), ...asList(at(body, "error", "details"))];
  return parts.map((part) => textAt(part, "reason")).filter(Boolean);
}

const RATE_REASONS = [
  "rateLimitExceeded",
  "userRateLimitExceeded",
  "RATE_LIMIT_EXCEEDED",
  "CONCURRENT_OPERATIONS_QUOTA_EXCEEDED",
];
const BUSY_REASONS = ["resourceNotReady"];

export function passingCause(reply: Reply): Passing | undefined {
  const { status } = reply;
  const has = (known: string[]) => reasonsOf(reply).some((reason) => known.includes(reason));
  if (status === 429 || (status === 403 && has(RATE_REASONS))) return "rate";
  if (status === 400 && has(BUSY_REASONS)) return "busy";
  return status >= 500 && status !== 501 ? "server" : undefined;
}

export function describeReply(reply: Reply): string {
  const message = textAt(reply.body, "error", "message") || "The reply held no message.";
  return `${message} (HTTP ${[reply.status, ...new Set(reasonsOf(reply))].join(", ")})`;
}

const KIND_BY_STATUS = { 404: "missing", 409: "exists", 412: "stale" } as const;
const kindOf = (status: unknown) => Object.entries(KIND_BY_STATUS).find(([code]) => Number(code) === status)?.[1];

export const refusal = (reply: Reply): Failure => new Failure(kindOf(reply.status) ?? "refused", describeReply(reply));

/** The failure of a finished Compute operation, if it has one. `DONE` alone does not mean success. */
export function computeFailure(operation: JsonObject): Failure | undefined {
  if (!operation.error && !operation.httpErrorStatusCode) return undefined;
  const errors = asList(at(operation, "error", "errors")).map((entry) => asObject(entry));
  const message = errors.map((entry) => `${textAt(entry, "message")} (${textAt(entry, "code")})`).join(" ");
  const notReady = errors.some(({ code }) => code === "RESOURCE_NOT_READY");
  return new Failure(
    notReady ? "stale" : (kindOf(operation.httpErrorStatusCode) ?? "failed"),
    `${message || textAt(operation, "httpErrorMessage")} [operation ${textAt(operation, "name")}]`,
  );
}
