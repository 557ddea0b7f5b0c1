import { cpSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { join } from "node:path";

/** A hash of the plugin's other files, written by the build. */
const STAMP = "BUILD";

export function pulumiHome(env: NodeJS.ProcessEnv): string {
  if (env.PULUMI_HOME) return env.PULUMI_HOME;
  try {
    // Like the engine, this prefers the account's home to HOME.
    return join(userInfo().homedir, ".pulumi");
  } catch {
    return join(homedir(), ".pulumi");
  }
}

function stampOf(folder: string): string | undefined {
  try {
    return readFileSync(join(folder, STAMP), "utf8");
  } catch {
    return undefined;
  }
}

/** Copies the plugin in `from` to where the engine would download it, unless it is there. Returns that folder. */
export function installPlugin(from: string, version: string, env: NodeJS.ProcessEnv): string {
  const plugins = join(pulumiHome(env), "plugins");
  const target = join(plugins, `resource-steady-v${version}`);
  const stamp = readFileSync(join(from, STAMP), "utf8");
  if (stampOf(target) === stamp) return target;
  mkdirSync(plugins, { recursive: true });
  // The engine must never find half a plugin.
  const draft = mkdtempSync(join(plugins, ".steady-"));
  try {
    cpSync(from, join(draft, "new"), { recursive: true });
    if (stampOf(target) === stamp) return target;
    rmSync(target, { recursive: true, force: true });
    renameSync(join(draft, "new"), target);
  } catch (cause) {
    // Another program may have installed it in the meantime.
    if (stampOf(target) !== stamp) throw cause;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return target;
}
