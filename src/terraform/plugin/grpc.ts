// gRPC over node:http2. @grpc/grpc-js would add about 60 ms to each of the CLI's launches.

import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { createServer as createHttp2Server, type ServerHttp2Session, type ServerHttp2Stream } from "node:http2";
import { createServer as createTlsServer } from "node:tls";
import { messageOf } from "../../core/diagnostic.ts";
import { MAX_MESSAGE_BYTES } from "../wire/limits.ts";
import type { Identity } from "./certificate.ts";
import { v8Tuner } from "./tuning.ts";

export type Method = (request: Uint8Array) => Promise<Uint8Array>;
/** Methods by path: `/package.Service/Method`. */
export type Service = ReadonlyMap<string, Method>;

/** Its signal tells that the caller has hung up. Node makes one only when it is read, which is slow. */
type HangUp = Pick<AbortController, "signal">;
/** A method that may send any number of replies. */
export type Streamer = (request: Uint8Array, send: (reply: Uint8Array) => void, hangUp: HangUp) => Promise<void>;
/** Finds a method that the service lacks. */
export type Fallback = (path: string) => Streamer | undefined;

/** A call that ended with a status other than OK. */
export class StatusError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const STATUS = { ok: 0, resourceExhausted: 8, unimplemented: 12, internal: 13 };
export const NO_SUCH_METHOD = "Steady does not have this method.";
const HEADERS = { ":status": 200, "content-type": "application/grpc" };
/** A flag for compression, and the length. */
export const PREFIX_BYTES = 5;
export const WINDOW_BYTES = 4 * 2 ** 20;
export const SESSION_MEMORY_MB = 1024;
const FLUSH_LIMIT_MS = 1000;
const ignore = () => {};

/** Serves only the holder of `clientCert`. */
export class GrpcServer {
  private readonly server;
  private readonly sessions = new Set<ServerHttp2Session>();
  private readonly work = new Set<Promise<void>>();

  constructor(
    private readonly service: Service,
    { key, cert }: Identity,
    clientCert: string,
    private readonly fallback?: Fallback,
  ) {
    const http2 = createHttp2Server({
      maxSessionMemory: SESSION_MEMORY_MB,
      settings: { initialWindowSize: WINDOW_BYTES },
    });
    // The client must prove that it holds this very certificate. To name it as a CA instead, or to name none,
    // would make Node load all its root certificates, which takes a quarter of our start-up.
    const pinned = new X509Certificate(clientCert).raw;
    const options = { key, cert, ca: [], requestCert: true, rejectUnauthorized: false, ALPNProtocols: ["h2"] };
    this.server = createTlsServer(options, (socket) => {
      if (socket.getPeerX509Certificate()?.raw.equals(pinned)) http2.emit("connection", socket);
      else socket.destroy();
    });
    http2.on("session", (session) => {
      this.sessions.add(session);
      session.setLocalWindowSize(WINDOW_BYTES);
      session.on("close", () => this.sessions.delete(session));
    });
    http2.on("stream", v8Tuner());
    http2.on("stream", (stream, headers) => this.receive(stream, headers[":path"] ?? ""));
  }

  async listen(socketPath: string): Promise<void> {
    await once(this.server.listen(socketPath), "listening");
  }

  /** Resolves when the calls under way have ended, and their replies have left if anyone is still listening. */
  async close(): Promise<void> {
    while (this.work.size > 0) await Promise.all(this.work);
    this.server.close();
    const closing = [...this.sessions].map((session) => new Promise<void>((done) => session.close(done)));
    await Promise.race([Promise.all(closing), new Promise((done) => setTimeout(done, FLUSH_LIMIT_MS).unref())]);
  }

  private receive(stream: ServerHttp2Stream, path: string): void {
    // A caller that hangs up does not cancel its work: only Stop does.
    stream.on("error", ignore);
    const unary = this.service.get(path);
    const method: Streamer | undefined = unary
      ? async (request, send) => send(await unary(request))
      : this.fallback?.(path);
    if (!method) {
      // At once, since some of these requests are streams that never end.
      refuse(stream, STATUS.unimplemented, NO_SUCH_METHOD);
      return;
    }
    const chunks: Buffer[] = [];
    let size = 0;
    stream.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= PREFIX_BYTES + MAX_MESSAGE_BYTES) chunks.push(chunk);
      else {
        chunks.length = 0;
        refuse(stream, STATUS.resourceExhausted, `The request is larger than ${MAX_MESSAGE_BYTES / 2 ** 20} MiB.`);
      }
    });
    stream.on("end", () => {
      if (!canAnswer(stream)) return;
      const call = answer(stream, method, Buffer.concat(chunks)).finally(() => this.work.delete(call));
      this.work.add(call);
    });
  }
}

const canAnswer = (stream: ServerHttp2Stream) => !stream.destroyed && !stream.closed && !stream.headersSent;

async function answer(stream: ServerHttp2Stream, method: Streamer, body: Buffer): Promise<void> {
  const isOpen = () => !stream.destroyed && !stream.closed;
  const begin = () => stream.headersSent || stream.respond(HEADERS, { waitForTrailers: true });
  const send = (reply: Uint8Array) => {
    if (!isOpen()) return;
    begin();
    stream.write(frame(reply));
  };
  const hangUp = new AbortController();
  const abort = () => hangUp.abort();
  stream.once("close", abort);
  let trailers: Trailers = { "grpc-status": STATUS.ok };
  try {
    if (body.length < PREFIX_BYTES || body[0] !== 0 || body.readUInt32BE(1) !== body.length - PREFIX_BYTES) {
      throw new Error("The request is not one whole, uncompressed message.");
    }
    await method(body.subarray(PREFIX_BYTES), send, hangUp);
  } catch (cause) {
    trailers = trailersOf(cause instanceof StatusError ? cause.status : STATUS.internal, messageOf(cause));
  }
  stream.off("close", abort);
  if (!isOpen()) return;
  begin();
  stream.once("wantTrailers", () => stream.sendTrailers(trailers));
  stream.end();
}

export function frame(message: Uint8Array): Buffer {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(message.length, 1);
  return Buffer.concat([prefix, message]);
}

type Trailers = { "grpc-status": number; "grpc-message"?: string };

const trailersOf = (status: number, message: string): Trailers => ({
  "grpc-status": status,
  "grpc-message": message.replace(/[^ -$&-~]/g, "?"),
});

function refuse(stream: ServerHttp2Stream, status: number, message: string): void {
  if (!canAnswer(stream)) return;
  stream.respond({ ...HEADERS, ...trailersOf(status, message) }, { endStream: true });
  stream.resume();
}
