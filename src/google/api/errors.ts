import { Failure } from "../../core/diagnostic.ts";
import { asList, asObject, at, type Json, type JsonObject, textAt } from "../../core/value.ts";

export interface Reply {
  status: number;
  body: JsonObject;
  /** An earlier attempt at this write may have been carried out, so a refusal may be its echo. */
  afterUnknown?: boolean;
  /** How long the server asks to be left alone. */
  retryAfterMs?: number;
}

/** Why a request is worth sending again. */
export type Passing = "rate" | "busy" | "server" | "network" | "unreachable";

/** Trouble that may pass. */
export class Setback extends Error {
  constructor(
    readonly passing: Passing,
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

/** The structured reasons of an error. Its wording may change, so these decide wherever they can. */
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
const BUSY_REASONS = ["resourceNotReady", "CLUSTER_ALREADY_HAS_OPERATION"];
/** GKE gives many refusals the reason `failedPrecondition`. Without an ErrorInfo, only their documented wording differs. */
const BUSY_WORDING =
  /incompatible operation|try again once it(?: i|')s done|currently being created, deleted, updated/i;

export function passingCause(reply: Reply): Passing | undefined {
  const { status, body } = reply;
  const has = (...known: string[]) => reasonsOf(reply).some((reason) => known.includes(reason));
  // GKE also answers 429 when too many operations run at once.
  if (status === 429) return has("RATE_LIMIT_EXCEEDED") ? "rate" : "busy";
  if (status === 403) return has(...RATE_REASONS) ? "rate" : undefined;
  if (status === 400 || status === 409) {
    const precondition = has("failedPrecondition") || textAt(body, "error", "status") === "FAILED_PRECONDITION";
    const busy = has(...BUSY_REASONS) || (precondition && BUSY_WORDING.test(textAt(body, "error", "message")));
    return busy ? "busy" : undefined;
  }
  return status === 408 || (status >= 500 && status !== 501) ? "server" : undefined;
}

/** The project that pays for the request may not be billed, or has the API switched off. */
export const isPayerRefused = (reply: Reply): boolean =>
  reasonsOf(reply).some((reason) =>
    ["USER_PROJECT_DENIED", "SERVICE_DISABLED", "accessNotConfigured"].includes(reason),
  );

/** Why a list that was answered with 200 lacks some of its items, if it does. */
export function gapsIn({ body }: Reply): string | undefined {
  const places = [...asList(body.unreachables), ...asList(body.missingZones)];
  const isPartial = places.length > 0 || ["UNREACHABLE", "PARTIAL_SUCCESS"].includes(textAt(body, "warning", "code"));
  if (!isPartial) return undefined;
  return `The API gave only part of the list: ${textAt(body, "warning", "message") || `${places.join(", ")} cannot be reached.`}`;
}

/** The parts of an ErrorInfo that say what is missing. */
const NAMING_KEYS = ["permission", "service", "quota_metric", "quota_limit", "metricName", "limitName", "limit"];

function namesIn(parts: Json[], message: string): string[] {
  return parts.flatMap((part) =>
    NAMING_KEYS.flatMap((key) => {
      const value = at(part, "metadata", key) ?? at(part, "quotaInfo", key);
      return value == null || typeof value === "object" || message.includes(String(value)) ? [] : `${key} ${value}`;
    }),
  );
}

export function describeReply(reply: Reply): string {
  const message =
    textAt(reply.body, "error", "message") || "The reply is not one of Google's. Check the endpoint and any proxy.";
  const names = namesIn(asList(at(reply.body, "error", "details")), message);
  const advice = reply.status === 401 ? " The provider's credentials have expired or are not valid for this API." : "";
  return `${message} (HTTP ${[reply.status, ...new Set([...reasonsOf(reply), ...names])].join(", ")})${advice}`;
}

/** The segments of a path below its project and location. */
const belowPlace = (path: string) =>
  path
    .replace(/^.*?projects\/[^/]+(\/global|\/(zones|regions|locations)\/[^/]+)?/, "")
    .split("/")
    .filter(Boolean);

/**
 * Whether a 404 is about the object at `address`, or about the cluster that holds it. A project, a zone or a wrong
 * endpoint gives the same code and reason, so only what the message names tells them apart.
 */
export function isAbout(reply: Reply, address: string): boolean {
  const [asked = ""] = address.split("?");
  const words = textAt(reply.body, "error", "message")
    .split(/[\s'"`]+/)
    .map((word) => word.replace(/[.,]$/, ""));
  const lastOf = (path: string) => path.split("/").at(-1) ?? "";
  const named = words.find((word) => word.includes("projects/"));
  if (!named) return words.includes(lastOf(asked));
  if (!/^(https:.*\/)?projects\//.test(named)) return false;
  const [ours, theirs] = [belowPlace(asked), belowPlace(named)];
  if (ours.length === 0) return lastOf(named) === lastOf(asked);
  return theirs.length > 1 && ours.map(decodeURIComponent).includes(lastOf(named));
}

const KIND_BY_STATUS = { 404: "missing", 409: "exists", 412: "stale" } as const;
const kindOf = (status: unknown) => Object.entries(KIND_BY_STATUS).find(([code]) => Number(code) === status)?.[1];

/** Why a write was not accepted. */
export function refusal(reply: Reply): Failure {
  // GKE's stale etag is a 409 too.
  const kind = textAt(reply.body, "error", "status") === "ABORTED" ? "stale" : (kindOf(reply.status) ?? "refused");
  // The answer to a stale fingerprint is a fresh read, which also shows what became of an earlier attempt.
  return reply.afterUnknown && kind !== "stale"
    ? new Failure("lost", `An earlier attempt may have been carried out. The last one got: ${describeReply(reply)}`)
    : new Failure(kind, describeReply(reply));
}

/** The failure of a finished Compute operation, if it has one. `DONE` alone does not mean success. */
export function computeFailure(operation: JsonObject): Failure | undefined {
  if (!operation.error && !operation.httpErrorStatusCode) return undefined;
  const errors = asList(at(operation, "error", "errors")).map((entry) => asObject(entry));
  const describe = (entry: JsonObject) => {
    const text = textAt(entry, "message");
    return `${text} (${[textAt(entry, "code"), ...namesIn(asList(entry.errorDetails), text)].join(", ")})`;
  };
  const message = errors.map(describe).join(" ");
  const notReady = errors.some(({ code }) => code === "RESOURCE_NOT_READY");
  return new Failure(
    notReady ? "stale" : (kindOf(operation.httpErrorStatusCode) ?? "failed"),
    `${message || textAt(operation, "httpErrorMessage")} [operation ${textAt(operation, "name")}]`,
  );
}
