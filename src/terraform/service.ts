// The provider as a function from request bytes to reply bytes, with no transport.
import type { Fields } from "../core/declare/field.ts";
import { diagnose, InputError } from "../core/diagnostic.ts";
import { createHandlers, type Handled, type Handlers, type Reply, type Request } from "./handlers.ts";
import { encodeDiagnostics } from "./paths.ts";
import type { Service } from "./plugin/grpc.ts";
import type { Served } from "./served.ts";
import type { Session } from "./session.ts";
import { METHODS } from "./wire/layout.ts";
import { Malformed } from "./wire/limits.ts";
import { decodeMessage, encodeMessage, type Message } from "./wire/protobuf.ts";
import { pathOf } from "./wire/service.ts";

/** No method of the result rejects: each failure is a diagnostic in an ordinary reply. */
export function createService(served: Served, session: Session): Service {
  const handlers = createHandlers(served, session);
  return serviceOf((method, bytes) => answer(served, handlers, method, bytes));
}

export function serviceOf(answer: (method: Handled, bytes: Uint8Array) => Promise<Uint8Array>): Service {
  const names = Object.keys(METHODS).filter((name): name is Handled => name !== "GetSchema");
  return new Map(names.map((name) => [pathOf(name), (bytes) => answer(name, bytes)]));
}

async function answer<M extends Handled>(served: Served, handlers: Handlers, method: M, bytes: Uint8Array) {
  const requestType: (typeof METHODS)[M][0] = METHODS[method][0];
  const replyType: (typeof METHODS)[M][1] = METHODS[method][1];
  let request: Request<M> | undefined;
  try {
    request = decodeMessage(requestType, bytes);
    return encodeMessage(replyType, await handlers[method](request));
  } catch (cause) {
    return encodeMessage(replyType, (await failure(served, method, request ?? {}, cause)) as Reply<M>);
  }
}

/** Fits every reply, as each takes only its own fields from it. */
export async function failure(served: Served, method: Handled, request: Message<"ApplyRequest">, cause: unknown) {
  const known =
    cause instanceof Malformed
      ? new InputError("Cannot read the CLI's request", `Steady cannot read it, because ${cause.message}.`)
      : cause;
  const { identity } = request;
  const problem = diagnose(`Steady failed in ${method}`, known);
  return {
    diagnostics: encodeDiagnostics(await fieldsOf(served, method, request.typeName), [problem]),
    error: problem.detail,
    // The CLI saves what a failed apply returns, so it gets back what it had.
    ...(method === "ApplyResourceChange" && { state: request.prior, private: request.private, identity }),
  };
}

async function fieldsOf(
  { provider, resources, dataSources }: Served,
  method: Handled,
  typeName?: string,
): Promise<Fields> {
  if (typeName === undefined) return provider.fields;
  const types = method.includes("DataSource") ? dataSources : resources;
  // The failure may be that the type cannot be loaded.
  return (await types.find(typeName).catch(() => undefined))?.fields ?? {};
}
