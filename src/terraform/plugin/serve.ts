// The life of a plugin process: the handshake, and when to leave.
import { mkdtempSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../../core/diagnostic.ts";
import type { Log } from "../log.ts";
import { createIdentity } from "./certificate.ts";
import { type Fallback, GrpcServer, type Service } from "./grpc.ts";

export const MAGIC_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
export const SHUTDOWN = "/plugin.GRPCController/Shutdown";
export const PROTOCOL = "5";
/** macOS allows 103 bytes and Linux 107. Node cuts a longer path short without a word. */
const MAX_SOCKET_PATH = 100;
const PARENT_CHECK_MS = 250;
const [STDOUT, STDERR] = [1, 2];

export interface Plugin {
  service: Service;
  fallback?: Fallback;
  /** Asks the work under way to wind up. */
  cancel(): void;
  /** Runs once all work has ended, before the process does. */
  close?(): Promise<void>;
  log: Log;
}

/** `plugin` may be a function that makes it, and fails with the reason why Steady cannot start. */
export async function serve(plugin: Plugin | (() => Promise<Plugin>), env: NodeJS.ProcessEnv): Promise<void> {
  if (env.TF_PLUGIN_MAGIC_COOKIE !== MAGIC_COOKIE) {
    quit(
      STDERR,
      "This is Steady's provider plugin. OpenTofu or Terraform starts it; it does nothing when run by hand.",
    );
  }
  try {
    await start(typeof plugin === "function" ? await plugin() : plugin, env);
  } catch (cause) {
    // The CLI shows the user the first line of standard output, and no more.
    quit(STDOUT, `Steady cannot start: ${messageOf(cause).replace(/\s+/g, " ")}`);
  }
}

function quit(descriptor: number, message: string): never {
  writeSync(descriptor, `${message}\n`);
  process.exit(1);
}

async function start({ service, fallback, cancel, close, log }: Plugin, env: NodeJS.ProcessEnv): Promise<void> {
  const parent = process.ppid;
  const offered = env.PLUGIN_PROTOCOL_VERSIONS ?? PROTOCOL;
  if (!offered.split(",").includes(PROTOCOL)) {
    throw new Error(`it speaks plugin protocol ${PROTOCOL}, and this CLI offers ${offered}.`);
  }
  if (!env.PLUGIN_CLIENT_CERT) {
    throw new Error("the CLI sent no certificate, and Steady serves only over TLS. Unset TF_DISABLE_PLUGIN_TLS.");
  }

  let leaving = false;
  const leave = () => {
    if (!leaving)
      void server
        .close()
        .then(close)
        .finally(() => process.exit(0));
    leaving = true;
  };
  const cancelAndLeave = () => {
    cancel();
    leave();
  };
  const shutdown = async () => {
    setImmediate(cancelAndLeave);
    return new Uint8Array();
  };
  const identity = createIdentity();
  const methods = new Map([...service, [SHUTDOWN, shutdown]]);
  const server = new GrpcServer(methods, identity, env.PLUGIN_CLIENT_CERT, fallback);

  // Ctrl-C reaches the whole process group. The CLI follows it with Stop, and waits for our answers.
  process.on("SIGINT", () => {});
  process.on("SIGTERM", cancelAndLeave);
  process.on("SIGHUP", cancelAndLeave);
  // If the CLI was killed, work under way runs to its end, so that a VM that we stopped is started again.
  setInterval(() => {
    if (leaving || process.ppid === parent) return;
    log("info", "The CLI has gone. Exiting once the work under way has ended.");
    leave();
  }, PARENT_CHECK_MS);

  const socketPath = privateSocketPath();
  await server.listen(socketPath);
  const certificate = identity.der.toString("base64").replace(/=+$/, "");
  writeSync(STDOUT, `1|${PROTOCOL}|unix|${socketPath}|grpc|${certificate}\n`);
  // A stray failure must not end the other calls under way. Unhandled rejections arrive here too.
  process.on("uncaughtException", (cause) => log("error", `Unexpected failure: ${messageOf(cause)}`));
}

/** In a new folder that only this user can enter, and that goes when we do. */
function privateSocketPath(): string {
  const problems: string[] = [];
  for (const base of new Set([tmpdir(), "/tmp"])) {
    try {
      const longest = join(base, "steady-XXXXXX", "socket");
      if (Buffer.byteLength(longest) > MAX_SOCKET_PATH) throw new Error("the path is too long for a socket");
      if (/[|\n]/.test(base)) throw new Error("the handshake cannot carry this path");
      const folder = mkdtempSync(join(base, "steady-"));
      process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
      return join(folder, "socket");
    } catch (cause) {
      problems.push(`${base}: ${messageOf(cause)}`);
    }
  }
  throw new Error(`it has no folder for its socket (${problems.join("; ")}). Set TMPDIR to one that it can write to.`);
}
