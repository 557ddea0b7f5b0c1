// Runs OpenTofu or Terraform, and reads what it says.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { InputError } from "../../core/diagnostic.ts";

/** Below the longest string that Node can hold. */
export const OUTPUT_LIMIT = 256 * 2 ** 20;

export interface Launch {
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  input?: string;
  /** Takes standard output line by line, in place of `Exit.stdout`. */
  onLine?(line: string): void;
}

export interface Exit {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** After an interruption it waits for the engine to end, so that nothing uses the copy while that is removed. */
export async function launch(engine: string, args: string[], { cwd, env, signal, input, onLine }: Launch) {
  signal.throwIfAborted();
  // In a group of its own it gets one interrupt. A second, from the terminal, would make it abandon its providers.
  const child = spawn(engine, args, { cwd, env, detached: true });
  const stop = () => child.kill("SIGINT");
  signal.addEventListener("abort", stop);
  const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  let size = 0;
  const gather = (stream: keyof typeof output) =>
    child[stream].on("data", (chunk: Buffer) => {
      // With TF_LOG, standard error has no end, and the error comes last.
      if (stream === "stderr") output.stderr = [...output.stderr.slice(-64), chunk];
      else if (size <= OUTPUT_LIMIT) {
        size += chunk.length;
        if (size > OUTPUT_LIMIT) stop();
        output.stdout.push(chunk);
      }
    });
  gather("stderr");
  if (onLine) createInterface({ input: child.stdout }).on("line", onLine);
  else gather("stdout");
  // An engine that fails early does not read its input, and its exit code tells.
  child.stdin.on("error", () => {}).end(input);
  const code = await new Promise<number | null>((resolve, reject) => child.on("error", reject).on("close", resolve));
  signal.removeEventListener("abort", stop);
  signal.throwIfAborted();
  if (size > OUTPUT_LIMIT) {
    throw new InputError(`\`${args[0]}\` printed more than ${OUTPUT_LIMIT / 2 ** 20} MiB`, "That is the limit.");
  }
  const [stdout = "", stderr = ""] = [output.stdout, output.stderr].map((chunks) => Buffer.concat(chunks).toString());
  return { code, stdout, stderr } satisfies Exit;
}
