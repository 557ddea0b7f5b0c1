import { gzipSync } from "node:zlib";
import { expect } from "vitest";
import { Failure } from "../../src/core/diagnostic.ts";
import { backoffMs } from "../../src/google/api/client.ts";
import { computeFailure, refusal, Setback } from "../../src/google/api/errors.ts";
import { directWire, transportOver } from "../../src/google/api/transport.ts";
import { openClient } from "../../src/provider/client.ts";
import { json, never, type Responder, refuse, reset, type Site, test, times, VM_ADDRESS, VM_PATH } from "./site.ts";

const TOKEN = { access_token: "fixed" };
const WRITE = { verb: "POST", address: `${VM_ADDRESS}/stop`, query: { requestId: "one" } };
const clientOf = (site: Site, config = {}) => openClient({ ...TOKEN, ...config }, site.options());
const info = (reason: string, metadata = {}) => ({ details: [{ reason, metadata }] });
const precondition = (message: string, rest = {}) => refuse(400, "failedPrecondition", message, rest);
const rateLimit = refuse(403, "rateLimitExceeded");
const cut: Responder = (response) =>
  response.writeHead(200, { "content-length": 99 }).write("{", () => response.socket?.end());

test.for<[string, Responder]>([
  ["a rate limit", rateLimit],
  ["too many operations", refuse(403, "other", "No.", info("CONCURRENT_OPERATIONS_QUOTA_EXCEEDED"))],
  ["429", json(429, {})],
  ["not ready", refuse(400, "resourceNotReady")],
  ["a busy cluster", precondition("Reworded.", info("CLUSTER_ALREADY_HAS_OPERATION"))],
  ["an incompatible operation", precondition("Cluster is running incompatible operation op-1.")],
  [
    "an upgrade",
    precondition("Operation o is currently upgrading cluster c. Please wait and try again once it is done"),
  ],
  ["a repair", precondition("Cluster is currently being created, deleted, updated or repaired and cannot be updated")],
])("%s is waited out, and leaves no doubt", async ([, answer], { site }) => {
  site.script("/stop", ...times(20, answer));
  const reply = await clientOf(site).send(WRITE, never);
  expect([reply.status, reply.afterUnknown, site.seen.length]).toEqual([200, undefined, 21]);
});

test.for<[string, Responder]>([
  ["503", refuse(503, "backendError")],
  ["a reset", reset],
  ["a body that is cut off", cut],
  ["a page of HTML", (response) => response.end("<html>")],
])("after %s the same write is sent again, and a refusal may be its echo", async ([, answer], { site }) => {
  site.script("/stop", answer, rateLimit, refuse(409, "alreadyExists"));
  const reply = await clientOf(site).send(WRITE, never);
  expect(refusal(reply).kind).toBe("lost");
  expect(site.requests("requestId=one")).toHaveLength(3);
});

test.for<[string, Responder, string]>([
  ["another precondition", precondition("Labels are out of date."), "Labels are out of date."],
  ["a permission", refuse(403, "forbidden", "No.", info("X", { permission: "a.b.stop" })), "permission a.b.stop"],
  ["a quota", refuse(403, "quotaExceeded", "Quota 'CPUS' exceeded."), "Quota 'CPUS' exceeded."],
  ["a redirect", json(307, {}, { location: "/elsewhere" }), "HTTP 307"],
])("%s fails at once, by name", async ([, answer, named], { site }) => {
  site.script("/stop", answer);
  const failure = refusal(await clientOf(site).send(WRITE, never));
  expect([failure.kind, failure.message, site.seen.length]).toEqual(["refused", expect.stringContaining(named), 1]);
});

test("a failed operation names its quota", () => {
  const errorDetails = [{ quotaInfo: { metricName: "compute.googleapis.com/cpus", limit: 24 } }];
  const failure = computeFailure({ error: { errors: [{ code: "QUOTA_EXCEEDED", message: "No.", errorDetails }] } });
  expect(failure?.message).toContain("metricName compute.googleapis.com/cpus, limit 24");
});

test("pauses grow, vary, outlast a minute under a rate limit, and stay short for a busy object", () => {
  const [rate, busy] = [new Setback("rate", ""), new Setback("busy", "")];
  expect([1, 2, 3, 2000].map((count) => backoffMs(rate, count, 1))).toEqual([250, 500, 1000, 15_000]);
  expect(Array.from({ length: 20 }, (_, n) => backoffMs(rate, n + 1, 0)).reduce((a, b) => a + b)).toBe(112_875);
  expect([backoffMs(busy, 50, 0), backoffMs(busy, 50, 1)]).toEqual([1500, 3000]);
  expect(backoffMs(new Setback("busy", "", 7000), 1)).toBe(7000);
});

test("a long rate limit does not use up the attempts for other trouble", async ({ site }) => {
  site.script("/stop", ...times(15, rateLimit), reset);
  expect((await clientOf(site).send(WRITE, never)).status).toBe(200);
});

test.for<[string, Responder, string]>([
  ["refusals alone", rateLimit, "refused"],
  ["a reset and then refusals", reset, "timeout"],
])("a write that runs out of time after %s", async ([, first, kind], { site }) => {
  const control = new AbortController();
  site.script("/stop", first, rateLimit);
  const client = clientOf(site);
  const pause = client.pause.bind(client);
  client.pause = (ms, signal) => {
    if (site.seen.length === 2) control.abort(new Failure("timeout", "Time is up."));
    return pause(ms, signal);
  };
  const message = expect.stringMatching(/Time is up.*rateLimitExceeded/);
  await expect(client.send(WRITE, control.signal)).rejects.toMatchObject({ kind, message });
});

test("a write that is cancelled in flight has an unknown outcome", async ({ site }) => {
  const control = new AbortController();
  site.script("/stop", () => control.abort(new Failure("cancelled", "Cancelled.")));
  await expect(clientOf(site).send(WRITE, control.signal)).rejects.toMatchObject({ kind: "cancelled" });
});

test("giving up is a refusal only for a write that reached nobody", async ({ site }) => {
  site.script("/stop", ...times(12, reset));
  await expect(clientOf(site).send(WRITE, never)).rejects.toMatchObject({ kind: "lost" });
  // The site's proxy refuses every tunnel.
  const unreachable = clientOf(site, { compute_custom_endpoint: "https://compute.invalid/" });
  await expect(unreachable.send(WRITE, never)).rejects.toMatchObject({ kind: "refused" });
  await expect(unreachable.send({ ...WRITE, holdsMs: 1 }, never)).rejects.toMatchObject({ kind: "lost" });
});

test("a write that must not be repeated can find its lost reply", async ({ site }) => {
  site.script("/stop", rateLimit, reset);
  const recover = async () => ({ status: 200, body: { name: "found" } });
  const reply = await clientOf(site).send({ ...WRITE, recover }, never);
  expect([reply.body.name, reply.afterUnknown, site.seen.length]).toEqual(["found", true, 2]);
});

test("request_timeout ends a request that gets no answer", async ({ site }) => {
  site.script("/web", ...times(12, () => {}));
  await expect(site.connect({ ...TOKEN, request_timeout: "5ms" }).read()).rejects.toThrow("no reply within 5 ms");
});

const POOL = "container/projects/p/locations/z/clusters/c/nodePools/blue";
test.for([
  [VM_ADDRESS, `The resource '${VM_PATH}' was not found`, "missing"],
  [VM_ADDRESS.replace("/p/", "/123/"), `The resource '${VM_PATH}' was not found`, "missing"],
  [VM_ADDRESS, "The resource 'projects/p' was not found", "forbidden"],
  [VM_ADDRESS.replace("/p/", "/web/"), "The resource 'projects/web' was not found", "forbidden"],
  [VM_ADDRESS, "The resource 'projects/p/zones/z' was not found", "forbidden"],
  [VM_ADDRESS, `No method for GET /v2/${VM_PATH}`, "forbidden"],
  [VM_ADDRESS, "", "forbidden"],
  ["compute/projects/123", "The resource 'projects/123' was not found", "missing"],
  [POOL, 'Not found: node pool "blue" not found.', "missing"],
  [POOL, "Not found: projects/p/zones/z/clusters/c.", "missing"],
  [POOL, "Project p not found.", "forbidden"],
] as const)("a 404 for %s that says %j is %s", async ([address, message, status], { site }) => {
  site.script("/", refuse(404, "notFound", message));
  expect(await site.connect(TOKEN).read(address)).toMatchObject({ status });
});

test("a shared read outlives the task that began it", async ({ site }) => {
  const control = new AbortController();
  site.script("/web", () => control.abort(new Failure("timeout", "Time is up.")));
  const { cloud } = site.connect(TOKEN);
  const reads = [control.signal, never].map((signal) => cloud.get(VM_ADDRESS, { signal, fresh: false }));
  expect((await Promise.allSettled(reads)).map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
});

const zipped =
  (text: string): Responder =>
  (response) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(text));

test("replies may be compressed", async ({ site }) => {
  site.script("/web", zipped('{"name":"größe"}'));
  expect(await site.connect(TOKEN).read()).toEqual({ status: "found", body: { name: "größe" } });
  expect(site.seen[0]?.headers).toMatchObject({ "accept-encoding": "gzip", "user-agent": "tests (gzip)" });
});

test("a reply above the limit is dropped, compressed or not", async ({ site }) => {
  const large = " ".repeat(2 ** 20 + 1);
  site.script("/", (response) => response.end(large), zipped(large), zipped(large.slice(1)));
  const get = () =>
    transportOver(directWire, 2 ** 20)({ verb: "GET", url: new URL(site.url), headers: {}, timeoutMs: 600_000 });
  await expect(get()).rejects.toThrow("larger than the limit of 1 MiB");
  await expect(get()).rejects.toThrow("larger than the limit of 1 MiB");
  expect((await get()).text).toHaveLength(2 ** 20);
});
