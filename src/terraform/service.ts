// The provider as a function from request bytes to reply bytes, with no transport.
import type { Fields } from "../core/declare/field.ts";
import { diagnose, InputError } from "../core/diagnostic.ts";
import { createHandlers, type Handlers, type MethodName, type Reply, type Request } from "./handlers.ts";
import { encodeDiagnostics } from "./paths.ts";
import type { Service } from "./plugin/grpc.ts";
import type { Catalogue } from "./schema.ts";
import type { Session } from "./session.ts";
import { METHODS, SERVICE } from "./wire/layout.ts";
import { Malformed } from "./wire/limits.ts";
import { decodeMessage, encodeMessage, type Message } from "./wire/protobuf.ts";

/** No method of the result rejects: each failure is a diagnostic in an ordinary reply. */
export function createService(catalogue: Catalogue, session: Session): Service {
  const handlers = createHandlers(catalogue, session);
  const names = Object.keys(METHODS) as MethodName[];
  return new Map(names.map((name) => [`/${SERVICE}/${name}`, (bytes) => answer(catalogue, handlers, name, bytes)]));
}

async function answer<M extends MethodName>(catalogue: Catalogue, handlers: Handlers, method: M, bytes: Uint8Array) {
  const requestType: (typeof METHODS)[M][0] = METHODS[method][0];
  const replyType: (typeof METHODS)[M][1] = METHODS[method][1];
  let request: Request<M> | undefined;
  try {
    request = decodeMessage(requestType, bytes);
    return encodeMessage(replyType, await handlers[method](request));
  } catch (cause) {
    return encodeMessage(replyType, failure(catalogue, method, request ?? {}, cause) as Reply<M>);
  }
}

/** Fits every reply, as each takes only its own fields from it. */
export function failure(catalogue: Catalogue, method: MethodName, request: Message<"ApplyRequest">, cause: unknown) {
  const known =
    cause instanceof Malformed
      ? new InputError("Cannot read the CLI's request", `Steady cannot read it, because ${cause.message}.`)
      : cause;
  const { identity } = request;
  const problem = diagnose(`Steady failed in ${method}`, known);
  return {
    diagnostics: encodeDiagnostics(fieldsOf(catalogue, method, request.typeName), [problem]),
    error: problem.detail,
    // The CLI saves what a failed apply returns, so it gets back what it had.
    ...(method === "ApplyResourceChange" && { state: request.prior, private: request.private, identity }),
  };
}

function fieldsOf({ provider, resources, dataSources }: Catalogue, method: MethodName, typeName?: string): Fields {
  if (typeName === undefined) return provider.fields;
  const declarations = method.includes("DataSource") ? dataSources : resources;
  return declarations.find(({ type }) => type === typeName)?.fields ?? {};
}
