// The real provider as a process of ours.
import { type ChildProcess, spawn } from "node:child_process";
import { rmSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../core/diagnostic.ts";
import { createIdentity } from "../plugin/certificate.ts";
import { GrpcClient } from "../plugin/client.ts";
import { StatusError } from "../plugin/grpc.ts";
import { MAGIC_COOKIE, PROTOCOL, SHUTDOWN } from "../plugin/serve.ts";

/**
 * Nothing of ours runs after a SIGKILL, so a shell waits on a pipe that only we hold open, and kills the provider if
 * the pipe closes without a line. The provider takes over the outer shell's pid. Like us, it leaves Ctrl-C to Stop.
 */
const WATCHED = `trap '' INT
(trap '' TERM HUP; read -r _ <&3 || kill -KILL $$) >/dev/null 2>&1 &
exec "$0" 3<&-`;

const STDIO = "/plugin.GRPCStdio/StreamStdio";
const EMPTY = new Uint8Array();
const EXIT_LIMIT_MS = 1000;
const HANDSHAKE = /^1\|(\d+)\|unix\|(.+)\|grpc\|([A-Za-z0-9+/]+)/;
const ignore = () => {};

/** The provider is gone, or never came up. The message completes "The provider …". */
export class Gone extends Error {}

export class Child {
  private readonly process: ChildProcess;
  /** Says how it ended. */
  private readonly ended: Promise<string>;
  private readonly client: Promise<GrpcClient>;
  private socket?: string;

  /** With `"inherit"`, its log and any panic reach the CLI as they would without us. */
  constructor(executable: string, env: NodeJS.ProcessEnv, stderr: "inherit" | "ignore") {
    const identity = createIdentity();
    const plugin = {
      TF_PLUGIN_MAGIC_COOKIE: MAGIC_COOKIE,
      PLUGIN_PROTOCOL_VERSIONS: PROTOCOL,
      PLUGIN_CLIENT_CERT: identity.cert,
    };
    const child = spawn("/bin/sh", ["-c", WATCHED, executable], {
      env: { ...env, ...plugin },
      stdio: ["ignore", "pipe", stderr, "pipe"],
    });
    const watcher = (child.stdio[3] as Writable).on("error", ignore);
    this.process = child;
    this.ended = new Promise<string>((resolve) => {
      child.on("error", (cause) => resolve(`could not be started (${cause.message})`));
      child.on("exit", (code, signal) => resolve(signal ? `was killed by ${signal}` : `exited with code ${code}`));
    }).finally(() => {
      // Its pid may soon be another's.
      watcher.end("\n");
      if (this.socket) rmSync(this.socket, { force: true });
    });

    const dial = async () => {
      const line = await firstLine(child.stdout as Readable);
      const [, protocol, socket, certificate = ""] = HANDSHAKE.exec(line) ?? [];
      if (protocol !== PROTOCOL || !socket) {
        throw new Gone(
          `is not a provider of plugin protocol ${PROTOCOL}: it said ${JSON.stringify(line.slice(0, 200))}`,
        );
      }
      this.socket = socket;
      const client = await GrpcClient.dial(socket, identity, Buffer.from(certificate, "base64"));
      // What it prints goes into this stream, and it would block if nobody read that.
      client.stream(STDIO, EMPTY, ignore).catch(ignore);
      return client;
    };
    this.client = Promise.race([dial(), this.ended.then((how) => Promise.reject(new Gone(how)))]);
    this.client.catch(ignore);
  }

  /** Rejects with `StatusError` or `Gone`, or with any error once `signal` has aborted. */
  async stream(path: string, request: Uint8Array, receive: (reply: Uint8Array) => void, signal?: AbortSignal) {
    try {
      await (await this.client).stream(path, request, receive, signal);
    } catch (cause) {
      if (cause instanceof StatusError || cause instanceof Gone || signal?.aborted) throw cause;
      throw new Gone(await this.endedOr(`stopped answering (${messageOf(cause)})`));
    }
  }

  async call(path: string, request: Uint8Array): Promise<Uint8Array> {
    const replies: Uint8Array[] = [];
    await this.stream(path, request, (reply) => replies.push(reply));
    const [reply] = replies;
    if (!reply) throw new Gone("ended a call without a reply");
    return reply;
  }

  /** Resolves once the process has gone. */
  async close(): Promise<void> {
    const hangUp = () => this.client.then((client) => client.close(), ignore);
    this.call(SHUTDOWN, EMPTY).then(hangUp, hangUp);
    await this.endedOr("");
    this.process.kill("SIGKILL");
    await this.ended;
  }

  private endedOr(otherwise: string): Promise<string> {
    return Promise.race([this.ended, sleep(EXIT_LIMIT_MS, otherwise, { ref: false })]);
  }
}

function firstLine(stream: Readable): Promise<string> {
  return new Promise((resolve) => {
    let text = "";
    const gather = (chunk: string) => {
      text += chunk;
      if (!text.includes("\n")) return;
      stream.off("data", gather).resume();
      resolve(text.slice(0, text.indexOf("\n")));
    };
    stream.setEncoding("utf8").on("data", gather);
  });
}
