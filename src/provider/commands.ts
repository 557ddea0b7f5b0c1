// Runs the commands that a config names. No shell is involved, so an argument stays one argument.
import { spawn } from "node:child_process";
import { delimiter, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { Failure } from "../core/diagnostic.ts";
import type { Commands } from "../core/run/ports.ts";
import { attempt } from "./journal.ts";
import { isExecutable } from "./processes.ts";
import { isReadOnly, WHY_READ_ONLY } from "./read-only.ts";

const SHOWN_BYTES = 2_000;
/** A child that the command leaves behind may keep its output open. */
const LAST_OUTPUT_MS = 200;

export const openCommands = (env: NodeJS.ProcessEnv): Commands => ({
  exists(program) {
    const folders = program.includes("/") ? ["."] : (env.PATH ?? "").split(delimiter);
    return folders.some((folder) => isExecutable(resolve(folder, program)));
  },

  run: ([program = "", ...args], { variables, limitMs, signal }) =>
    new Promise((done, fail) => {
      signal.throwIfAborted();
      // A drain changes a service as surely as a write does.
      if (isReadOnly(env)) throw new Failure("refused", `${WHY_READ_ONLY} It runs no command either.`);
      // In a process group of its own, so that all that it has started can be ended with it.
      const child = spawn(program, args, {
        env: { ...env, ...variables },
        stdio: ["ignore", "pipe", "pipe"],
        detached: true,
      });
      let [tail, isOverdue] = [Buffer.alloc(0), false];
      const keep = (chunk: Buffer) => {
        tail = Buffer.concat([tail, chunk]).subarray(-SHOWN_BYTES);
      };
      const kill = () => child.pid && attempt(() => process.kill(-Number(child.pid), "SIGKILL"));
      const limit = setTimeout(() => {
        isOverdue = true;
        kill();
      }, limitMs);
      const finish = (failure: string | undefined) => {
        clearTimeout(limit);
        signal.removeEventListener("abort", kill);
        const output = stripVTControlCharacters(tail.toString()).replace(/[^\P{Cc}\n\t]/gu, "");
        if (signal.aborted) fail(signal.reason);
        else done({ failure, output: output.trim() });
      };
      const streams = [child.stdout, child.stderr].map((stream) => stream.on("data", keep));
      signal.addEventListener("abort", kill);
      child.on("error", ({ message }) => finish(`could not be run: ${message}`));
      child.on("exit", () => setTimeout(() => streams.map((stream) => stream.destroy()), LAST_OUTPUT_MS).unref());
      child.on("close", (code, killedBy) => {
        if (isOverdue) finish(`did not end within ${limitMs / 1000}s`);
        else finish(code === 0 ? undefined : code === null ? `was ended by ${killedBy}` : `exited with ${code}`);
      });
    }),
});
