import type { JsonObject } from "./types.ts";

/** A refusal, sent as an HTTP error in Google's form. */
export class ApiError extends Error {
  readonly status: number;
  readonly reason: string;
  readonly extra: { domain?: string; status?: string; details?: JsonObject[] };

  constructor(status: number, reason: string, message: string, extra: ApiError["extra"] = {}) {
    super(message);
    this.status = status;
    this.reason = reason;
    this.extra = extra;
  }

  body(): JsonObject {
    const { domain = "global", ...rest } = this.extra;
    const { message, reason } = this;
    return { error: { code: this.status, message, errors: [{ message, domain, reason }], ...rest } };
  }
}

/** A field of a request's body that no shape declares. */
export class UnknownField extends ApiError {
  readonly within: string;
  readonly key: string;

  constructor(within: string, key: string) {
    const why = `Invalid JSON payload received. Unknown name "${key}" at '${within}': Cannot find field.`;
    super(400, "invalid", why, { status: "INVALID_ARGUMENT" });
    this.within = within;
    this.key = key;
  }
}

/** A failure that the API reports only through the operation, having accepted the request. */
export class OperationError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export function invalid(field: string, value: unknown, why: string): ApiError {
  const shown = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  return new ApiError(400, "invalid", `Invalid value for field '${field}': '${shown.slice(0, 300)}'. ${why}`);
}

export function required<T>(field: string, value: T | undefined): T {
  if (value === undefined || value === "")
    throw new ApiError(400, "required", `Required field '${field}' not specified`);
  return value;
}

export const badRequest = (message: string) => new ApiError(400, "badRequest", message);
export const notFound = (path: string) => new ApiError(404, "notFound", `The resource '${path}' was not found`);
export const alreadyExists = (path: string) =>
  new ApiError(409, "alreadyExists", `The resource '${path}' already exists`);
export const notReady = (path: string) => new ApiError(400, "resourceNotReady", `The resource '${path}' is not ready`);
export const inUse = (path: string, user: string) =>
  new ApiError(400, "resourceInUseByAnotherResource", `The resource '${path}' is already being used by '${user}'`);
export const staleFingerprint = (what: string) =>
  new ApiError(412, "conditionNotMet", `Supplied fingerprint does not match current ${what} fingerprint.`);
