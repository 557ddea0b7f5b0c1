import { busy, CLUSTER_IS_CHANGING } from "./container/errors.ts";
import { ApiError, badRequest, notFound, notReady, staleFingerprint } from "./errors.ts";
import type { Call, Effect, ErrorPreset, Fault, InjectedFault } from "./types.ts";

const errorInfo = (reason: string) => [
  { "@type": "type.googleapis.com/google.rpc.ErrorInfo", reason, domain: "compute.googleapis.com" },
];
const resourceOf = (call: Call) => call.path.replace(/^.*?projects\//, "projects/").replace(`/${call.name}`, "");

function forbidden(call: Call): ApiError {
  if (call.id.startsWith("compute.")) {
    const permission = call.id.replace(/insert$/, "create");
    return new ApiError(403, "forbidden", `Required '${permission}' permission for '${resourceOf(call)}'`);
  }
  // A pool has no permissions of its own: its cluster's govern it.
  const permission = call.id.includes(".operations.")
    ? "operations.get"
    : `clusters.${call.mutating ? "update" : "get"}`;
  const why = `Required "container.${permission}" permission(s) for "${resourceOf(call)}".`;
  return new ApiError(403, "forbidden", why, { status: "PERMISSION_DENIED" });
}

const presets: Record<ErrorPreset, (call: Call) => ApiError> = {
  rateLimit: () =>
    new ApiError(
      403,
      "rateLimitExceeded",
      "Quota exceeded for quota metric 'Queries' and limit 'Queries per minute'.",
      {
        domain: "usageLimits",
        status: "PERMISSION_DENIED",
        details: errorInfo("RATE_LIMIT_EXCEEDED"),
      },
    ),
  concurrentOperations: () =>
    new ApiError(403, "rateLimitExceeded", "Rate Limit Exceeded", {
      domain: "usageLimits",
      details: errorInfo("CONCURRENT_OPERATIONS_QUOTA_EXCEEDED"),
    }),
  tooManyRequests: () => new ApiError(429, "rateLimitExceeded", "Too many requests.", { status: "RESOURCE_EXHAUSTED" }),
  permission: forbidden,
  quota: () => new ApiError(403, "quotaExceeded", "Quota 'CPUS' exceeded. Limit: 24.0.", { domain: "usageLimits" }),
  notReady: (call) => notReady(resourceOf(call)),
  busy: () => busy(CLUSTER_IS_CHANGING),
  conditionNotMet: () => staleFingerprint("resource"),
  invalid: () => new ApiError(400, "invalid", "The request has an invalid value."),
  notFound: (call) => notFound(resourceOf(call)),
  internal: () => new ApiError(500, "backendError", "Internal error. Please try again."),
  badGateway: () => new ApiError(502, "badGateway", "The server met a temporary error."),
  unavailable: () =>
    new ApiError(503, "backendError", "The service is currently unavailable.", { status: "UNAVAILABLE" }),
};

export const errorPresets = Object.keys(presets) as ErrorPreset[];

/** What a fault does to one request, stage by stage. */
export interface Interference {
  before?: "reset" | "hold" | ApiError;
  after?: "reset" | "hold" | "cut" | ApiError;
  operation?: { failure?: { code: string; message: string; keep?: boolean }; heldUntil?: Promise<void> };
}

export interface Hit extends Interference {
  announce(): void;
  released: Promise<void>;
}

function interference(effect: Effect, call: Call, released: Promise<void>): Interference {
  if (typeof effect === "object") {
    if ("failOperation" in effect) {
      const { failOperation: code, keep } = effect;
      return {
        operation: { failure: { code, keep, message: effect.message ?? `The operation failed with ${code}.` } },
      };
    }
    const error = new ApiError(
      effect.status,
      effect.reason,
      effect.message ?? `The request failed with ${effect.reason}.`,
    );
    return effect.after ? { after: error } : { before: error };
  }
  switch (effect) {
    case "reset":
      return { before: "reset" };
    case "lostReply":
      return { after: "reset" };
    case "cutBody":
      return { after: "cut" };
    case "holdBefore":
      return { before: "hold" };
    case "holdAfter":
      return { after: "hold" };
    case "holdOperation":
      return { operation: { heldUntil: released } };
    default:
      return {
        before: Object.hasOwn(presets, effect) ? presets[effect](call) : badRequest(`Unknown fault '${effect}'.`),
      };
  }
}

function deferred<T>() {
  let resolve: (value: T) => void = () => {};
  const promise = new Promise<T>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

function matches(fault: Fault, call: Call): boolean {
  return (
    (fault.method === undefined || `.${call.id}`.endsWith(`.${fault.method}`)) &&
    (fault.target === undefined || fault.target === call.target) &&
    (fault.mutating === undefined || fault.mutating === call.mutating)
  );
}

interface Armed {
  fault: Fault;
  seen: number;
  hits: number;
  arrival: ReturnType<typeof deferred<Call>>;
  release: ReturnType<typeof deferred<void>>;
}

export class Faults {
  readonly #armed = new Set<Armed>();

  inject(fault: Fault): InjectedFault {
    const armed: Armed = { fault, seen: 0, hits: 0, arrival: deferred(), release: deferred() };
    this.#armed.add(armed);
    return {
      arrived: armed.arrival.promise,
      get hits() {
        return armed.hits;
      },
      release: () => {
        this.#armed.delete(armed);
        armed.release.resolve();
      },
    };
  }

  clear(): void {
    for (const armed of this.#armed) armed.release.resolve();
    this.#armed.clear();
  }

  /** Every fault counts the request, and the oldest that is due hits it. */
  hit(call: Call): Hit | undefined {
    let hit: Hit | undefined;
    for (const armed of this.#armed) {
      const { nth = 1, times = 1, effect } = armed.fault;
      if (!matches(armed.fault, call)) continue;
      armed.seen += 1;
      if (hit || armed.seen < nth || armed.hits >= times) continue;
      const released = armed.release.promise;
      const stages = interference(effect, call, released);
      if (stages.operation && !call.mutating) continue;
      armed.hits += 1;
      hit = { ...stages, released, announce: () => armed.arrival.resolve(call) };
    }
    return hit;
  }
}
