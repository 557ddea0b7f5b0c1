// The CLI's side of a plugin's connection, for the provider that drop-in mode runs.
import { once } from "node:events";
import { type ClientHttp2Session, connect as connectHttp2, type IncomingHttpHeaders } from "node:http2";
import { connect as connectTls } from "node:tls";
import type { Identity } from "./certificate.ts";
import { frame, PREFIX_BYTES, SESSION_MEMORY_MB, STATUS, StatusError, WINDOW_BYTES } from "./grpc.ts";

const ignore = () => {};

export class GrpcClient {
  /** Talks only to the holder of `serverCert`, which is DER. */
  static async dial(path: string, { key, cert }: Identity, serverCert: Buffer): Promise<GrpcClient> {
    // Pinned for the same reason as in GrpcServer.
    const trust = { ca: [], rejectUnauthorized: false };
    const socket = connectTls({ path, key, cert, ...trust, servername: "localhost", ALPNProtocols: ["h2"] });
    await once(socket, "secureConnect");
    if (!socket.getPeerX509Certificate()?.raw.equals(serverCert)) {
      socket.destroy();
      throw new Error("its certificate is not the one that it announced");
    }
    const session = connectHttp2("https://localhost", {
      createConnection: () => socket,
      maxSessionMemory: SESSION_MEMORY_MB,
      settings: { initialWindowSize: WINDOW_BYTES },
    });
    // Each call under way hears of the error too.
    session.on("error", ignore).once("connect", () => session.setLocalWindowSize(WINDOW_BYTES));
    return new GrpcClient(session);
  }

  private constructor(private readonly session: ClientHttp2Session) {}

  /** Rejects with a `StatusError` if the server refuses the call, and with another error if the connection breaks. */
  stream(path: string, request: Uint8Array, receive: (reply: Uint8Array) => void, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const headers = { ":method": "POST", ":path": path, "content-type": "application/grpc", te: "trailers" };
      const stream = this.session.request(headers, { signal });
      let ending: IncomingHttpHeaders = {};
      const note = (fields: IncomingHttpHeaders) => {
        ending = fields;
      };
      stream.on("response", note).on("trailers", note).on("data", unframe(receive)).on("error", reject);
      stream.on("close", () => {
        const status = Number(ending["grpc-status"]);
        if (status === STATUS.ok) resolve();
        else if (Number.isNaN(status)) reject(new Error("the connection closed"));
        else reject(new StatusError(status, unescaped(String(ending["grpc-message"] ?? `gRPC status ${status}`))));
      });
      stream.end(frame(request));
    });
  }

  close(): void {
    this.session.destroy();
  }
}

const unescaped = (text: string) => text.replace(/%([0-7][\da-f])/gi, (code) => decodeURIComponent(code));

/** Gathers chunks into whole messages. */
function unframe(receive: (message: Uint8Array) => void): (chunk: Buffer) => void {
  let chunks: Buffer[] = [];
  let size = 0;
  let needed = PREFIX_BYTES;
  return (chunk) => {
    chunks.push(chunk);
    size += chunk.length;
    if (size < needed) return;
    let bytes = Buffer.concat(chunks);
    for (;;) {
      needed = PREFIX_BYTES + (bytes.length < PREFIX_BYTES ? 0 : bytes.readUInt32BE(1));
      if (bytes.length < needed) break;
      receive(bytes.subarray(PREFIX_BYTES, needed));
      bytes = bytes.subarray(needed);
    }
    [chunks, size] = [[bytes], bytes.length];
  };
}
