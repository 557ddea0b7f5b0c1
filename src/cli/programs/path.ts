import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import { isExecutable } from "../../provider/processes.ts";
import { seal } from "../seal.ts";

export const run = promisify(execFile);

export function onPath(command: string, env: NodeJS.ProcessEnv): string[] {
  const folders = new Set((env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder)));
  return [...folders].map((folder) => join(folder, command)).filter(isExecutable);
}

/** Asks in a sealed environment: that stops update checks, and shows up a shim that would not work in one. */
export async function versionOf(executable: string): Promise<string | undefined> {
  const home = await mkdtemp(join(tmpdir(), "steady-"));
  const { env, close } = await seal({ home });
  try {
    const { stdout } = await run(executable, ["version"], { env, cwd: home, timeout: 120_000 });
    return /\d+\.\d+\.\d+\S*/.exec(stdout)?.[0];
  } catch {
    return undefined;
  } finally {
    await close();
    await rm(home, { recursive: true, force: true });
  }
}
