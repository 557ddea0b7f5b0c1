import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import {
  asBetaReply,
  asV1Path,
  asV1Reply,
  betaQueryOf,
  fromBetaRequest,
  isBeta,
  isBetaMethod,
  refuseBetaFields,
} from "./beta.ts";
import { ApiError } from "./errors.ts";
import type { Faults, Hit } from "./faults.ts";
import { ownUpToGap } from "./not-modelled.ts";
import { partialList } from "./partial-list.ts";
import { partialResponse } from "./partial-response.ts";
import { checkQuery, type Router } from "./router.ts";
import { isRecord } from "./shape.ts";
import type { Call, JsonObject } from "./types.ts";

const MAX_BODY_BYTES = 8 * 1024 * 1024;
const MAX_DEPTH = 100;
const JSON_TYPE = "application/json; charset=UTF-8";

export interface Service {
  route: Router;
  faults: Faults;
  calls: Call[];
  latencyMs: number;
  onCall?: (call: Call) => void;
  /** Awaited between serving a request and answering it. */
  beforeReply?: () => Promise<void>;
}

/** Serves the routes on loopback. Plain node:http, because the faults act on the socket. */
export async function listen(service: Service, port: number): Promise<{ url: string; close(): Promise<void> }> {
  const server = createServer((request, response) => {
    exchange(service, request, response).catch(() => response.destroy());
  });
  server.on("clientError", refuseConnection);
  // Closing an idle connection races with its next request, and would be a fault that nobody injected.
  server.keepAliveTimeout = 0;
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

/** Answers what is not even HTTP, or has too much in its headers. */
function refuseConnection(cause: NodeJS.ErrnoException, socket: Duplex): void {
  if (!socket.writable || !cause.code?.startsWith("HPE_")) {
    socket.destroy();
    return;
  }
  const error =
    cause.code === "HPE_HEADER_OVERFLOW"
      ? new ApiError(431, "badRequest", "The request's URL and headers are too large.")
      : new ApiError(400, "badRequest", "The request is not valid HTTP.");
  const body = JSON.stringify(error.body());
  const head = [
    `HTTP/1.1 ${error.status} ${STATUS_CODES[error.status]}`,
    `content-type: ${JSON_TYPE}`,
    `content-length: ${body.length}`,
    "connection: close",
  ];
  socket.end(`${head.join("\r\n")}\r\n\r\n${body}`);
}

async function exchange(service: Service, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const body = await readBody(request);
  const [path = "", search] = (request.url ?? "").split(/\?(.*)/s);
  const verb = request.method ?? "";
  const route = service.route(verb, asV1Path(path));
  const call: Call = {
    id: route?.method.id ?? "",
    name: route?.method.id.split(".").at(-1) ?? "",
    verb,
    path,
    query: readQuery(search),
    headers: Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name, String(value)])),
    body: body instanceof ApiError ? undefined : body,
    status: 0,
    reply: undefined,
    mutating: route?.method.mutating ?? false,
    target: "",
  };
  call.target =
    route?.params.name ??
    call.query.autoscaler ??
    route?.method.target?.(call.body, route.params) ??
    (typeof call.body?.name === "string" ? call.body.name : "");
  service.calls.push(call);
  const hit = service.faults.hit(call);

  const serve = async (): Promise<JsonObject> => {
    if (!/^Bearer \S/i.test(call.headers.authorization ?? "")) {
      const why = "Request is missing required authentication credential. Expected OAuth 2 access token.";
      throw new ApiError(401, "required", why, { status: "UNAUTHENTICATED" });
    }
    const beta = isBeta(path);
    if (!route || (isBetaMethod(call.id) && !beta))
      throw new ApiError(404, "notFound", `The emulator has no method for ${verb} ${path}`);
    if (body instanceof ApiError) throw body;
    checkQuery({ ...route.method.query, ...(beta && betaQueryOf(call.id)) }, call.query);
    if (!beta) refuseBetaFields(call.id, body);
    const select = call.query.fields ? partialResponse(call.query.fields) : undefined;
    const reader = service.faults.reader(call);
    try {
      const whole = await route.method.serve({
        params: route.params,
        query: call.query,
        body: beta ? fromBetaRequest(body) : body,
        operation: hit?.operation,
        reader,
        report: (facts) => Object.assign(call, facts),
      });
      const shown = beta ? asBetaReply(whole, call.query.view) : asV1Reply(call.id, whole);
      const reply = hit?.partial ? partialList(call, shown) : shown;
      return select ? select(reply) : reply;
    } catch (error) {
      throw ownUpToGap(call.id, error);
    } finally {
      if (!hit?.partial) reader.count();
    }
  };

  if (service.latencyMs > 0) await sleep(service.latencyMs, undefined, { ref: false });
  const outcome = await interfere(hit, () => serve().catch(asApiError).finally(service.beforeReply));
  if (outcome === "reset") request.socket.resetAndDestroy();
  else {
    call.status = outcome instanceof ApiError ? outcome.status : 200;
    call.reply = outcome instanceof ApiError ? outcome.body() : outcome;
    send(response, call, hit?.after === "cut");
  }
  service.onCall?.(call);
}

type Outcome = JsonObject | ApiError | "reset";

async function interfere(hit: Hit | undefined, serve: () => Promise<Outcome>): Promise<Outcome> {
  if (!hit) return serve();
  if (hit.before) {
    hit.announce();
    if (hit.before !== "hold") return hit.before;
    await hit.released;
  }
  const outcome = await serve();
  hit.announce();
  if (hit.after === "hold") await hit.released;
  return hit.after === "reset" || hit.after instanceof ApiError ? hit.after : outcome;
}

function asApiError(error: unknown): ApiError {
  // 501, so that no client retries what is a bug in the emulator.
  return error instanceof ApiError ? error : new ApiError(501, "notImplemented", `The emulator failed: ${error}`);
}

function send(response: ServerResponse, call: Call, cut: boolean): void {
  const bytes = Buffer.from(JSON.stringify(call.reply));
  response.writeHead(call.status, {
    "content-type": JSON_TYPE,
    "content-length": bytes.length,
  });
  if (cut) response.write(bytes.subarray(0, bytes.length >> 1), () => response.socket?.end());
  else response.end(bytes);
}

/** A repeated parameter reads as one, joined by commas. */
function readQuery(search: string | undefined): Record<string, string> {
  const params = new URLSearchParams(search);
  return Object.fromEntries([...params.keys()].map((name) => [name, params.getAll(name).join(",")]));
}

const isDeeperThan = (depth: number, value: unknown): boolean =>
  typeof value === "object" &&
  value !== null &&
  (depth === 0 || Object.values(value).some((entry) => isDeeperThan(depth - 1, entry)));

async function readBody(request: IncomingMessage): Promise<JsonObject | ApiError | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  request.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  });
  await once(request, "end");
  if (size > MAX_BODY_BYTES) {
    return new ApiError(413, "uploadTooLarge", `Request payload size exceeds the limit: ${MAX_BODY_BYTES} bytes.`);
  }
  if (size === 0) return undefined;
  const malformed = () =>
    new ApiError(400, "parseError", "Invalid JSON payload received.", { status: "INVALID_ARGUMENT" });
  try {
    const body: unknown = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks)));
    if (body === null) return undefined;
    return isRecord(body) && !isDeeperThan(MAX_DEPTH, body) ? (body as JsonObject) : malformed();
  } catch {
    return malformed();
  }
}
