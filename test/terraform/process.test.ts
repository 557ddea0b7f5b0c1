import { existsSync, mkdirSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { connect as connectHttp2 } from "node:http2";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { connect as connectTls } from "node:tls";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { bundleProvider, writeFiles } from "../../scripts/build.mjs";
import { createIdentity } from "../../src/terraform/plugin/certificate.ts";
import { frame } from "../../src/terraform/plugin/grpc.ts";
import { MAGIC_COOKIE, SHUTDOWN } from "../../src/terraform/plugin/serve.ts";
import { METHODS, SERVICE } from "../../src/terraform/wire/layout.ts";
import { MAX_MESSAGE_BYTES } from "../../src/terraform/wire/limits.ts";
import { decodeMessage, encodeMessage } from "../../src/terraform/wire/protobuf.ts";
import { start } from "../support/process.ts";
import { unwire, widget, widgetConfig, wire } from "./sample.ts";

const folder = mkdtempSync(join(tmpdir(), "steady-test-"));
const launcher = join(folder, "terraform-provider-steady");
const cli = createIdentity();
const ENV = {
  PATH: dirname(process.execPath),
  TMPDIR: folder,
  TF_PLUGIN_MAGIC_COOKIE: MAGIC_COOKIE,
  PLUGIN_PROTOCOL_VERSIONS: "5,6",
  PLUGIN_CLIENT_CERT: cli.cert,
};

beforeAll(async () => writeFiles(folder, await bundleProvider("test/terraform/sample-main.ts")));
afterAll(() => rmSync(folder, { recursive: true }));

async function launch({ env = {}, command = [launcher] } = {}) {
  const child = start(command[0], command.slice(1), { env: { ...ENV, ...env } });
  onTestFinished(() => child.signalGroup("SIGKILL"));
  const [, path, der] = await child.waitFor(/^1\|5\|unix\|(.+)\|grpc\|([A-Za-z0-9+/]+)\n/);
  const padded = Buffer.from(der, "base64").toString("base64");
  const ca = `-----BEGIN CERTIFICATE-----\n${padded}\n-----END CERTIFICATE-----\n`;
  const dial = ({ key, cert }) => client({ path, ca, key, cert });
  return { child, path, dial, ...dial(cli) };
}

function client(tls) {
  const createConnection = () => connectTls({ ...tls, servername: "localhost", ALPNProtocols: ["h2"] });
  const session = connectHttp2("https://localhost", { createConnection }).on("error", () => {});
  onTestFinished(() => session.destroy());
  /** Without a body, the request stays open. */
  const send = (path, body) =>
    new Promise((resolve, reject) => {
      const stream = session.request({ ":method": "POST", ":path": path, "content-type": "application/grpc" });
      const chunks = [];
      let status: string | undefined;
      const note = (headers) => {
        status ??= headers["grpc-status"];
      };
      stream.on("response", note).on("trailers", note).on("error", reject);
      stream.on("data", (chunk) => chunks.push(chunk));
      stream.on("end", () =>
        status ? resolve({ status, body: Buffer.concat(chunks) }) : reject(new Error("no reply")),
      );
      if (body) stream.end(body);
    });
  async function call(name, request = {}) {
    const message = encodeMessage(METHODS[name][0], { typeName: widget.type, ...request });
    const { status, body } = await send(`/${SERVICE}/${name}`, frame(message));
    expect(status).toBe("0");
    return decodeMessage(METHODS[name][1], body.subarray(5));
  }
  return { session, send, call };
}

/** Starts a create, and returns once its operation is being awaited. */
async function startWork({ child, call }) {
  await call("Configure", { config: wire({}) });
  const applied = call("ApplyResourceChange", { planned: wire(widgetConfig()), config: wire(widgetConfig()) });
  applied.catch(() => {});
  const [, pid] = await child.waitFor(/working (\d+)\n/);
  return { applied, pid: Number(pid) };
}

test.each([
  ["no cookie", { TF_PLUGIN_MAGIC_COOKIE: "" }, "stderr", "does nothing when run by hand"],
  ["no certificate", { PLUGIN_CLIENT_CERT: "" }, "stdout", "serves only over TLS"],
  ["another protocol", { PLUGIN_PROTOCOL_VERSIONS: "6,7" }, "stdout", "this CLI offers 6,7"],
])("with %s it explains and exits", async (_, env, stream, message) => {
  const exit = await start(launcher, [], { env: { ...ENV, ...env } }).done;
  expect(exit).toMatchObject({ code: 1, [stream]: expect.stringContaining(message) });
});

test("it serves only the CLI, outlives bad requests, and leaves nothing behind on Shutdown", async () => {
  const deep = join(folder, "x".repeat(120));
  mkdirSync(deep);
  const { child, path, dial, send, call } = await launch({ env: { TMPDIR: deep } });
  expect(statSync(dirname(path)).mode & 0o777).toBe(0o700);

  await expect(dial(createIdentity()).call("GetSchema")).rejects.toThrow();
  await expect(dial({}).call("GetSchema")).rejects.toThrow();

  const getSchema = `/${SERVICE}/GetSchema`;
  expect(await send("/plugin.GRPCBroker/StartStream")).toMatchObject({ status: "12" });
  expect(await send(getSchema, Buffer.from([0, 0, 0, 0, 9, 1]))).toMatchObject({ status: "13" });
  expect(await send(getSchema, frame(Buffer.alloc(MAX_MESSAGE_BYTES + 1)))).toMatchObject({ status: "8" });
  expect((await call("GetSchema")).resources.has(widget.type)).toBe(true);

  expect(await send(SHUTDOWN, frame(Buffer.alloc(0)))).toMatchObject({ status: "0" });
  expect(await child.done).toMatchObject({ code: 0, stderr: "" });
  expect(existsSync(dirname(path))).toBe(false);
});

test("Ctrl-C does not end it, and Stop gets the state of the work under way", async () => {
  const provider = await launch();
  const { applied } = await startWork(provider);
  provider.child.signal("SIGINT");
  await provider.call("Stop");
  expect(unwire((await applied).state).id).toBe("widgets/a");
  expect((await provider.call("GetSchema")).resources.size).toBe(1);
});

test("on SIGTERM it answers the work under way, and exits", async () => {
  const provider = await launch();
  const { applied } = await startWork(provider);
  provider.child.signal("SIGTERM");
  expect(unwire((await applied).state).id).toBe("widgets/a");
  expect(await provider.child.done).toMatchObject({ code: 0 });
});

test("when the CLI is killed, it finishes the work under way and then exits", async () => {
  const provider = await launch({
    env: { PATH: `${ENV.PATH}:/usr/bin:/bin` },
    command: ["/bin/sh", "-c", '"$0" & wait', launcher],
  });
  const { pid } = await startWork(provider);
  provider.child.signal("SIGKILL");
  provider.session.destroy();
  await provider.child.waitFor(/The CLI has gone/);
  process.kill(pid, "SIGUSR2");
  // The pipes close only when the provider, which shares them, has gone.
  expect((await provider.child.done).stderr).toContain("finished");
  expect(existsSync(dirname(provider.path))).toBe(false);
});
