// Stands where the tests have the emulator: it logs the provider's calls, and passes them on to the account.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import type { ApiRequest } from "../../src/google/api/client.ts";
import { type Account, mutates, targetOf } from "./account.ts";

/** A mutation as the emulator would log it. */
function asCall(request: ApiRequest) {
  const { list = "", action, isNew, name } = targetOf(request) ?? {};
  const isPool = list.startsWith("container/");
  const api = isPool ? "container.projects.locations.clusters.nodePools" : `compute.${list.replace(/.*\//, "")}`;
  const method = isNew ? (isPool ? "create" : "insert") : request.verb === "DELETE" ? "delete" : (action ?? "update");
  return { id: `${api}.${method}`, target: name, mutating: true };
}

export async function startRelay(account: Account) {
  // Others on this machine must not be able to borrow the user's credentials.
  const token = randomUUID();
  const calls = [];
  const closing = new AbortController();

  async function pass(incoming: IncomingMessage) {
    if (incoming.headers.authorization !== `Bearer ${token}`) throw new Error("This is not the run's token.");
    const body = await text(incoming);
    closing.signal.throwIfAborted();
    const [, api, version, rest] = /^\/(\w+)\/(\w+)\/(.*)$/s.exec(incoming.url);
    const [address, beta] = [`${api}/${rest}`, version !== "v1"];
    const request = { verb: incoming.method, address, beta, body: body ? JSON.parse(body) : undefined };
    if (!mutates(request)) return account.send({ ...request, holdsMs: 120_000 }, closing.signal);
    calls.push(asCall(request));
    return account.send(request);
  }

  const server = createServer(async (incoming, response) => {
    const { status, body } = await pass(incoming).catch(({ message }) => ({
      status: 400,
      body: { error: { code: 400, message } },
    }));
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    token,
    calls,
    /** Nothing more is passed on. */
    close() {
      closing.abort();
      server.close();
      server.closeAllConnections();
    },
  };
}
