import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { seal } from "../../src/cli/seal.ts";
import { type Running, start } from "./process.ts";
import { built } from "./programs.ts";

/** The built command line, sealed, with a HOME and a TMPDIR of its own and `tofu` on PATH. Not for concurrent tests. */
export async function commandLine() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "steady-")));
  const [home, tmp] = [join(root, "home"), join(root, "t")];
  mkdirSync(tmp);
  const { env, close } = await seal({ home, path: [dirname(built().tofu)] });
  const started: Running[] = [];
  onTestFinished(async () => {
    for (const running of started) running.signal("SIGTERM");
    await Promise.allSettled([close(), ...started.map(({ done }) => done)]);
    rmSync(root, { recursive: true, force: true });
  });
  const steady = (...args: string[]) => {
    const running = start(process.execPath, [join(built().dist, "cli.js"), ...args], {
      cwd: home,
      env: { ...env, TMPDIR: tmp },
    });
    started.push(running);
    return running;
  };
  return { steady, home, tmp };
}
