// Static HTTPS sites under real host names, behind a proxy on loopback that leads nowhere else.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createReadStream, mkdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";

export type Hosts = Awaited<ReturnType<typeof serveHosts>>;

/** `sites` has a folder for each host. The certificate goes into `scratch`. */
export async function serveHosts(scratch: string, sites: Record<string, string>) {
  mkdirSync(scratch, { recursive: true });
  const [key, cert] = [join(scratch, "tls.key"), join(scratch, "tls.crt")];
  const names = Object.keys(sites).map((host) => `DNS:${host}`);
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test".split(" ");
  execFileSync("openssl", [...request, "-addext", `subjectAltName=${names}`, "-keyout", key, "-out", cert], {
    stdio: "pipe",
  });

  const requests: string[] = [];
  const site = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, ({ headers, url }, response) => {
    const { hostname, pathname } = new URL(`https://${headers.host}${url}`);
    const file = join(sites[hostname], pathname);
    requests.push(hostname + pathname);
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) return void response.writeHead(404).end();
    // As a plain file server would: only the ending tells the type.
    const type = file.endsWith(".json") ? "application/json" : "application/octet-stream";
    createReadStream(file).pipe(response.writeHead(200, { "content-type": type, "content-length": stats.size }));
  });
  const proxy = createServer().on("connect", ({ url = "" }, socket) => {
    socket.on("error", () => socket.destroy());
    if (!(url.replace(/:443$/, "") in sites)) return void socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    site.emit("connection", socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const HTTPS_PROXY = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  return { env: { HTTPS_PROXY, SSL_CERT_FILE: cert, CURL_CA_BUNDLE: cert }, requests, close: () => void proxy.close() };
}
