import { STATUS_CODES } from "node:http";
import { ApiError, OperationError } from "../errors.ts";
import type { Faults } from "../faults.ts";
import type { Operations } from "../operations.ts";
import type { Request } from "../router.ts";
import type { JsonObject, Power } from "../types.ts";
import type { World } from "../world.ts";
import type { Guests } from "./guests/guests.ts";
import { keys } from "./index-keys.ts";
import { linkTo, projectOf, scopeOf } from "./paths.ts";
import type { Subject } from "./references.ts";
import { identity, newId, pruned, timestamp } from "./store.ts";
import type { Uploads } from "./uploads.ts";

export interface Cloud {
  world: World;
  operations: Operations;
  guests: Guests;
  uploads: Uploads;
  faults: Pick<Faults, "denies">;
}

/** A mutation. It is rehearsed whole when the request arrives, so that what is wrong with it is an HTTP error. */
export interface Change {
  type: string;
  /** Where the operation lives, if not where its subject does. */
  scope?: string;
  /** What shows while the operation runs. */
  begin?(): void;
  finish(): void;
  /** Takes back `begin` if `finish` fails. */
  abandon?(): void;
  /** The operation is DONE in the reply already. */
  instant?: boolean;
  /** It restarts a VM, which no field shows. */
  restarts?: boolean;
  /** Starts what goes on after the operation. Never rehearsed. */
  succeeded?(): void;
}

export const requestIdFormat = /^(?![-0]+$)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
export const operationFields = [
  ..."id name status operationType clientOperationId targetId targetLink user".split(" "),
  ..."insertTime startTime endTime progress httpErrorStatusCode error zone region selfLink".split(" "),
];

const codeOfReason: Record<string, string> = {
  notFound: "RESOURCE_NOT_FOUND",
  alreadyExists: "RESOURCE_ALREADY_EXISTS",
  conditionNotMet: "CONDITION_NOT_MET",
  resourceNotReady: "RESOURCE_NOT_READY",
  resourceInUseByAnotherResource: "RESOURCE_IN_USE_BY_ANOTHER_RESOURCE",
};
const statusOfCode: Record<string, number> = {
  RESOURCE_NOT_FOUND: 404,
  RESOURCE_ALREADY_EXISTS: 409,
  CONDITION_NOT_MET: 412,
  QUOTA_EXCEEDED: 403,
  INTERNAL_ERROR: 503,
  ZONE_RESOURCE_POOL_EXHAUSTED: 503,
};

type Failure = { code: string; message: string };

export function failureOf(error: unknown): Failure {
  if (error instanceof OperationError) return error;
  if (error instanceof ApiError)
    return { code: codeOfReason[error.reason] ?? "INVALID_FIELD_VALUE", message: error.message };
  return { code: "INTERNAL_ERROR", message: `The emulator failed: ${error}` };
}

function failureFields({ code, message }: Failure): JsonObject {
  const status = statusOfCode[code] ?? 400;
  return {
    error: { errors: [{ code, message }] },
    httpErrorStatusCode: status,
    httpErrorMessage: STATUS_CODES[status]?.toUpperCase(),
  };
}

function powerChange(before: JsonObject | undefined, after: JsonObject | undefined): Power | undefined {
  if (!before || !after) return undefined;
  const [was, is] = [before.status === "RUNNING", after.status === "RUNNING"];
  if (was !== is) return is ? "start" : "stop";
  return is && before.lastStartTimestamp !== after.lastStartTimestamp ? "restart" : undefined;
}

/** Accepts a change to the subject, or throws why not, and returns its operation. */
export function startOperation(
  { world, operations, guests }: Cloud,
  request: Request,
  subject: Subject,
  change: Change,
): JsonObject {
  const { requestId } = request.query;
  const [earlier] = requestId ? world.find(keys.request(projectOf(subject.path), requestId)) : [];
  if (earlier) return world.need(earlier);

  const before = world.get(subject.path);
  let failure = request.operation?.failure;
  let power: Power | undefined;
  try {
    power = world.rehearse(() => {
      change.begin?.();
      change.finish();
      return change.restarts ? "restart" : powerChange(before, world.get(subject.path));
    });
  } catch (error) {
    if (!(error instanceof OperationError)) throw error;
    failure ??= error;
  }
  const warnings = subject.warnings.splice(0);
  if (!failure) change.begin?.();
  const boot = !failure && power === "restart" ? guests.restart(subject.path) : undefined;

  const path = `${change.scope ?? scopeOf(subject.path)}/operations/operation-${world.now()}-${world.next("operation").toString(16).padStart(8, "0")}`;
  const { creationTimestamp, ...own } = identity(world, path, "operation");
  const accepted: JsonObject = pruned({
    ...own,
    operationType: change.type,
    clientOperationId: requestId,
    targetLink: linkTo(subject.path),
    targetId: world.get(subject.path)?.id ?? newId(world),
    status: "RUNNING",
    user: "user@example.com",
    progress: 0,
    insertTime: creationTimestamp,
    startTime: creationTimestamp,
  });
  world.put(path, accepted);

  request.report({ operation: { failure: failure?.code, power } });

  const finish = () => {
    let outcome = failure;
    try {
      if (!failure) world.atomically(() => change.finish());
    } catch (error) {
      outcome = failureOf(error);
      change.abandon?.();
    }
    world.put(path, {
      ...accepted,
      status: "DONE",
      progress: 100,
      endTime: timestamp(world),
      ...(warnings.length > 0 && { warnings }),
      ...(outcome && failureFields(outcome)),
    });
  };
  const heldUntil = request.operation?.heldUntil;
  const ended = () => {
    boot?.();
    if (!world.need(path).error) change.succeeded?.();
    request.operation?.lag?.(subject.path, before);
  };
  if (change.instant && !heldUntil) {
    finish();
    ended();
    return world.need(path);
  }
  operations.run(path, finish, heldUntil, ended);
  return accepted;
}
