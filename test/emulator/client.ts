import { expect, onTestFinished, vi } from "vitest";
import { startEmulator } from "../../src/emulator/index.ts";

export const ZONE = "projects/p/zones/us-central1-a";
export const REGION = "projects/p/regions/us-central1";
export const VM = `${ZONE}/instances/vm`;
export const DEBIAN = "projects/debian-cloud/global/images/family/debian-12";
export const link = (path) => `https://www.googleapis.com/compute/v1/${path}`;
export const machineType = (name) => `zones/us-central1-a/machineTypes/${name}`;
export const bootDisk = (params = {}) => ({
  boot: true,
  autoDelete: true,
  initializeParams: { sourceImage: DEBIAN, ...params },
});
export const vmBody = (fields = {}) => ({
  name: "vm",
  machineType: machineType("n2-standard-2"),
  disks: [bootDisk()],
  networkInterfaces: [{}],
  ...fields,
});

/** An emulator for one test, and a bare HTTP client for it. */
export async function open(options = {}) {
  const emulator = await startEmulator(options);
  onTestFinished(() => emulator.close());

  /** A path that starts with "beta/" is in that version. */
  const send = async (verb, path, body = undefined, headers = { authorization: "Bearer x" }) => {
    const text = typeof body === "string" ? body : JSON.stringify(body);
    const response = await fetch(`${emulator.url}/compute/${path.startsWith("beta/") ? "" : "v1/"}${path}`, {
      method: verb,
      headers,
      body: text,
    });
    return { status: response.status, body: await response.json() };
  };
  const ok = async (verb, path, body = undefined) => {
    const reply = await send(verb, path, body);
    expect(reply.body.error).toBeUndefined();
    return reply.body;
  };
  const wait = async (operation) =>
    (await send("POST", `${operation.selfLink.replace(/^.*?\/projects\//, "projects/")}/wait`)).body;
  /** Makes a change that must succeed, and returns its finished operation. */
  const change = async (path, body = undefined, verb = "POST") => {
    const operation = await wait(await ok(verb, path, body));
    expect(operation.error).toBeUndefined();
    return operation;
  };
  /** Sends a request that must be refused, and returns "status reason: message". */
  const refusal = async (path, body = undefined, verb = "POST") => {
    const { status, body: reply } = await send(verb, path, body);
    expect(reply.error?.code).toBe(status);
    return `${status} ${reply.error.errors[0].reason}: ${reply.error.message}`;
  };
  const insert = async (fields = {}) => {
    await change(`${ZONE}/instances`, vmBody(fields));
    return ok("GET", `${ZONE}/instances/${fields.name ?? "vm"}`);
  };
  return { emulator, send, read: (path) => ok("GET", path), begin: ok, wait, change, refusal, insert };
}

/** Until the test ends, `Date` moves only when told to. */
export function stoppedClock() {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  return { advance: (ms) => vi.setSystemTime(Date.now() + ms) };
}
