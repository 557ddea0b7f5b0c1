import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { seal } from "../../src/cli/seal.ts";
import { type Running, start } from "../support/process.ts";
import { built } from "../support/programs.ts";

export type Machine = Awaited<ReturnType<typeof newMachine>>;

/** A new user's shell, sealed off from the network: an empty HOME, no CLI config, and Node and `tofu` on PATH. */
export async function newMachine(emulatorUrl?: string) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "steady-")));
  const [home, work, bin] = ["home", "my work", "bin"].map((name) => join(root, name));
  for (const folder of [work, bin]) mkdirSync(folder);
  const sealed = await seal({ home, emulatorUrl, path: [bin, dirname(built().tofu)] });
  const { TF_CLI_CONFIG_FILE, TF_INPUT, ...rest } = sealed.env;
  const env: Record<string, string> = {
    ...rest,
    TMPDIR: root,
    TF_CLI_ARGS: "-no-color",
    // A global package's commands go into `bin`.
    npm_config_prefix: root,
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };
  const started: Running[] = [];

  /** Runs the lines until one fails. A prompt is answered with "yes". */
  function spawn(script: string, cwd = work): Running {
    const running = start("/bin/sh", ["-ec", `{\n${script}\n} <<END\nyes\nEND`], { cwd, env });
    started.push(running);
    return running;
  }

  /** The output. Throws on a failure. */
  async function run(script: string, cwd = work): Promise<string> {
    const { code, output } = await spawn(script, cwd).done;
    if (code !== 0) throw new Error(`${script.trim()}\nexited with ${code}:\n${output}`);
    return output;
  }

  async function close() {
    for (const running of started) running.signalGroup("SIGKILL");
    await Promise.allSettled([sealed.close(), ...started.map(({ done }) => done)]);
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  }

  return { root, home, work, bin, env, refused: sealed.refused, spawn, run, close };
}
