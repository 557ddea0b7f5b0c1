import { ApiError } from "../errors.ts";

export const refused = (message: string) => new ApiError(400, "badRequest", message, { status: "INVALID_ARGUMENT" });
export const missing = (what: string) => new ApiError(404, "notFound", `Not found: ${what}.`, { status: "NOT_FOUND" });
export const taken = (what: string) =>
  new ApiError(409, "alreadyExists", `Already exists: ${what}.`, { status: "ALREADY_EXISTS" });
export const failedPrecondition = (message: string) =>
  new ApiError(400, "failedPrecondition", message, { status: "FAILED_PRECONDITION" });

export const staleEtag = (owner: string) =>
  new ApiError(409, "aborted", `The etag does not match the ${owner}'s current etag.`, { status: "ABORTED" });

export function busy(message: string): ApiError {
  const info = {
    "@type": "type.googleapis.com/google.rpc.ErrorInfo",
    reason: "CLUSTER_ALREADY_HAS_OPERATION",
    domain: "container.googleapis.com",
  };
  return new ApiError(400, "failedPrecondition", message, { status: "FAILED_PRECONDITION", details: [info] });
}

export const CLUSTER_IS_CHANGING =
  "Cluster is currently being created, deleted, updated or repaired and cannot be updated.";

/** The checks shared with Compute refuse in Compute's form. */
export function inGkeForm(error: unknown): unknown {
  if (!(error instanceof ApiError) || error.extra.status) return error;
  return error.status === 404 ? missing(error.message) : refused(error.message);
}

/** In the order of their numbers. */
export const GRPC_CODES = [
  ..."OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS PERMISSION_DENIED".split(" "),
  ..."RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL UNAVAILABLE".split(" "),
  ..."DATA_LOSS UNAUTHENTICATED".split(" "),
];
