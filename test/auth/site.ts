// One loopback server that stands in for the APIs, the token servers, the metadata server and the proxy.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import type { Attributes } from "../../src/core/value.ts";
import { type ConnectOptions, connect } from "../../src/provider/connect.ts";
import { test as base } from "../support/index.ts";

export const VM_PATH = "projects/p/zones/z/instances/web";
export const VM_ADDRESS = `compute/${VM_PATH}`;
export const never = new AbortController().signal;

export const KEYS = generateKeyPairSync("rsa", {
  modulusLength: 2048,
  privateKeyEncoding: { type: "pkcs8", format: "pem" },
  publicKeyEncoding: { type: "spki", format: "pem" },
});

export interface Seen {
  verb: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}
export type Responder = (response: ServerResponse, seen: Seen) => void;

export const json =
  (status: number, body: unknown, headers = {}): Responder =>
  (response) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
export const refuse = (code: number, reason: string, message = "No.", rest = {}) =>
  json(code, { error: { code, message, errors: [{ reason }], ...rest } });
export const reset: Responder = (response) => response.socket?.resetAndDestroy();
export const times = (count: number, responder: Responder): Responder[] => Array(count).fill(responder);

const GOOGLE = { "metadata-flavor": "Google" };

export class Site {
  readonly seen: Seen[] = [];
  readonly log: string[] = [];
  readonly home = mkdtempSync(join(tmpdir(), "steady-auth-"));
  host = "";
  private issued = 0;
  private readonly scripts = new Map<string, Responder[]>();
  private readonly server = createServer(async (request, response) => {
    const seen = { verb: request.method ?? "", url: request.url ?? "", headers: request.headers, body: "" };
    seen.body = await text(request).catch(() => "");
    this.seen.push(seen);
    const script = [...this.scripts].find(([part, left]) => seen.url.includes(part) && left.length > 0)?.[1];
    (script?.shift() ?? this.usual(seen.url))(response, seen);
  }).on("connect", (request, socket) => {
    this.seen.push({ verb: "CONNECT", url: request.url ?? "", headers: request.headers, body: "" });
    socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });

  static async open(): Promise<Site> {
    const site = new Site();
    site.server.keepAliveTimeout = 0;
    await once(site.server.listen(0, "127.0.0.1"), "listening");
    site.host = `127.0.0.1:${(site.server.address() as AddressInfo).port}`;
    return site;
  }

  get url() {
    return `http://${this.host}`;
  }

  get env() {
    return {
      HOME: this.home,
      HTTPS_PROXY: this.url,
      HTTP_PROXY: this.url,
      GCE_METADATA_HOST: this.host,
      METADATA_SERVER_DETECTION: "none",
      GOOGLE_COMPUTE_CUSTOM_ENDPOINT: `${this.url}/compute/v1/`,
      GOOGLE_CONTAINER_CUSTOM_ENDPOINT: `${this.url}/container/v1/`,
      GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT: `${this.url}/iam/v1/`,
    };
  }

  /** The next requests whose URL holds `part` get these answers, in turn. */
  script(part: string, ...responders: Responder[]): void {
    this.scripts.set(part, responders);
  }

  requests(part: string): Seen[] {
    return this.seen.filter(({ url }) => url.includes(part));
  }

  /** The token that each API request carried. */
  tokensUsed() {
    return this.requests("/compute/").map(({ headers }) => headers.authorization?.replace("Bearer ", ""));
  }

  file(name: string, content: string | Buffer): string {
    const path = join(this.home, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  key(changes = {}): string {
    const key = { type: "service_account", client_email: "key@p.example", private_key: KEYS.privateKey };
    return JSON.stringify({ ...key, token_uri: `${this.url}/token`, ...changes }, null, 2);
  }

  user(name: string): string {
    const user = { type: "authorized_user", client_id: "id", client_secret: "client-secret", refresh_token: name };
    return JSON.stringify({ ...user, token_uri: `${this.url}/token` });
  }

  options(env = {}): ConnectOptions {
    const log = (line: string) => void this.log.push(line);
    return { env: { ...this.env, ...env }, workspace: "default", userAgent: "tests", log, pace: 0 };
  }

  connect(config: Attributes, env = {}) {
    const connection = connect(config, this.options(env));
    const read = (address = VM_ADDRESS) => connection.cloud.get(address, { signal: never, fresh: true });
    return { ...connection, read };
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    rmSync(this.home, { recursive: true, force: true });
  }

  private usual(url: string): Responder {
    if (url.includes(":generateAccessToken")) {
      const expireTime = new Date(Date.now() + 3_600_000).toISOString();
      return json(200, { accessToken: `impersonated-${++this.issued}`, expireTime });
    }
    if (url.includes("/token")) return json(200, { access_token: `issued-${++this.issued}`, expires_in: 3600 }, GOOGLE);
    return json(200, { name: "web" }, GOOGLE);
  }
}

export const test = base.extend<{ site: Site }>({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  site: async ({}, use) => {
    const site = await Site.open();
    // Should the auth library ever make a request of its own, that too stays on loopback.
    const { HTTPS_PROXY, GCE_METADATA_HOST, METADATA_SERVER_DETECTION } = site.env;
    Object.assign(process.env, { HTTPS_PROXY, GCE_METADATA_HOST, METADATA_SERVER_DETECTION, NO_PROXY: "127.0.0.1" });
    await use(site);
    await site.close();
  },
});
