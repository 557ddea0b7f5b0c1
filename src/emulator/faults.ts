import { isDeepStrictEqual } from "node:util";
import { busy, CLUSTER_IS_CHANGING } from "./container/errors.ts";
import { ApiError, badRequest, notFound, notReady, staleFingerprint } from "./errors.ts";
import { dropping, rewriting } from "./field-edits.ts";
import { canBePartial } from "./partial-list.ts";
import { type Lag, Reader } from "./reader.ts";
import type { Call, Effect, ErrorPreset, Fault, InjectedFault, JsonObject, ReadEdit } from "./types.ts";
import type { World } from "./world.ts";

const DEFAULT_LAG = 2;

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
    : (/clusters\.(create|delete)$/.exec(call.id)?.[0] ?? `clusters.${call.mutating ? "update" : "get"}`);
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
  partial?: boolean;
  operation?: {
    failure?: { code: string; message: string; keep?: boolean };
    heldUntil?: Promise<void>;
    /** To be told, as the operation ends, of each object that it changed. */
    lag?(path: string, before: JsonObject | undefined): void;
  };
}

export interface Hit extends Interference {
  announce(): void;
  released: Promise<void>;
}

type RequestEffect = Exclude<Effect, ReadEdit | "lag" | { lag: number }>;

function interference(effect: RequestEffect, call: Call, released: Promise<void>): Interference {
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
    case "partialList":
      return { partial: true };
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

function matches(fault: Fault, call: Pick<Call, "id" | "target" | "mutating">): boolean {
  return (
    (fault.method === undefined || `.${call.id}`.endsWith(`.${fault.method}`)) &&
    (fault.target === undefined || fault.target === call.target) &&
    (fault.mutating === undefined || fault.mutating === call.mutating)
  );
}

const isReadEdit = (effect: Effect): effect is ReadEdit =>
  typeof effect === "object" && ("dropField" in effect || "rewriteField" in effect || "editRead" in effect);

function editOf(effect: ReadEdit): (object: JsonObject) => void {
  if ("dropField" in effect) return dropping(effect.dropField);
  return "rewriteField" in effect ? rewriting(effect.rewriteField, effect.to) : effect.editRead;
}

/** Whether `method` names this read, or the collection that it reads. */
export const namesRead = (method: string, id: string) =>
  `.${id}`.endsWith(`.${method}`) || id.split(".").at(-2) === method;

interface Armed {
  fault: Fault;
  edit?: (object: JsonObject) => void;
  /** The lags that it began. */
  lags: Set<Lag>;
  seen: number;
  hits: number;
  arrival: ReturnType<typeof deferred<Call>>;
  release: ReturnType<typeof deferred<void>>;
}

export class Faults {
  readonly #armed = new Set<Armed>();
  readonly #lags = new Map<string, Lag>();
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  inject(fault: Fault): InjectedFault {
    const edit = isReadEdit(fault.effect) ? editOf(fault.effect) : undefined;
    const armed: Armed = { fault, edit, lags: new Set(), seen: 0, hits: 0, arrival: deferred(), release: deferred() };
    this.#armed.add(armed);
    return {
      arrived: armed.arrival.promise,
      get hits() {
        return armed.hits;
      },
      release: () => {
        this.#armed.delete(armed);
        for (const [path, lag] of this.#lags) if (armed.lags.has(lag)) this.#lags.delete(path);
        armed.release.resolve();
      },
    };
  }

  clear(): void {
    for (const armed of this.#armed) armed.release.resolve();
    this.#armed.clear();
    this.#lags.clear();
  }

  /** Whether every write of this method to this object would get a 403. Asking counts as a hit. */
  denies(id: string, target: string | undefined): boolean {
    const denial = [...this.#armed].find(
      ({ fault }) =>
        fault.effect === "permission" &&
        fault.times === Number.POSITIVE_INFINITY &&
        (fault.nth ?? 1) === 1 &&
        matches(fault, { id, target: target ?? "", mutating: true }),
    );
    if (denial) denial.hits += 1;
    return denial !== undefined;
  }

  /** Every fault counts the request. The oldest that is due hits it, and so does the oldest lag. */
  hit(call: Call): Hit | undefined {
    let hit: Hit | undefined;
    let lagging: Hit | undefined;
    for (const armed of this.#armed) {
      const { nth = 1, times = 1, effect } = armed.fault;
      if (isReadEdit(effect) || !matches(armed.fault, call)) continue;
      if (effect === "partialList" && !canBePartial(call.id)) continue;
      armed.seen += 1;
      if (armed.seen < nth || armed.hits >= times) continue;
      const released = armed.release.promise;
      const announce = () => armed.arrival.resolve(call);
      if (effect === "lag" || (typeof effect === "object" && "lag" in effect)) {
        if (lagging || !call.mutating) continue;
        const lag = this.#lagging(armed, effect === "lag" ? DEFAULT_LAG : effect.lag);
        lagging = { operation: { lag }, released, announce };
      } else {
        const stages = interference(effect, call, released);
        if (hit || (stages.operation && !call.mutating)) continue;
        hit = { ...stages, released, announce };
      }
      armed.hits += 1;
    }
    if (!hit || !lagging) return hit ?? lagging;
    const both = [hit, lagging];
    const announce = () => {
      for (const each of both) each.announce();
    };
    return { ...hit, operation: { ...hit.operation, ...lagging.operation }, announce };
  }

  reader(call: Call): Reader {
    return new Reader(this.#world, this.#lags, (object, collection, embedded) => {
      let shown = object;
      for (const armed of this.#armed) {
        const { method, target = object.name } = armed.fault;
        if (!armed.edit || target !== object.name) continue;
        const named = method === collection || (method !== undefined && !embedded && namesRead(method, call.id));
        if (!named && (method !== undefined || collection === "operations")) continue;
        const copy = structuredClone(shown);
        armed.edit(copy);
        if (isDeepStrictEqual(copy, shown)) continue;
        shown = copy;
        armed.hits += 1;
        armed.arrival.resolve(call);
      }
      return shown;
    });
  }

  #lagging(armed: Armed, reads: number) {
    return (path: string, before: JsonObject | undefined) => {
      if (reads < 1 || !this.#armed.has(armed)) return;
      const lag = { before, readsLeft: reads };
      armed.lags.add(lag);
      this.#lags.set(path, lag);
    };
  }
}
