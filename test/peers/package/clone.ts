import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "../../package/markdown.ts";
import { start } from "../../support/process.ts";

const OUTER = /^(npm_|NODE_ENV$|GIT_(DIR|INDEX|WORK))/;
const NPM_ACCESS = /^npm_config_(registry|cache|cafile|\w*proxy|\w+config)$/;

/**
 * For npm where it needs its registry, and so the user's own npm settings. It does not get what an outer `npm run`
 * says about this checkout, nor git's variables, which could point at this repository.
 */
export function withRegistry(cwd: string, command: string, env: Record<string, string> = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => NPM_ACCESS.test(name) || !OUTER.test(name));
  const quiet = { npm_config_prefer_offline: "true", npm_config_audit: "false", npm_config_update_notifier: "false" };
  const all = { ...Object.fromEntries(inherited), ...quiet, ...env } as Record<string, string>;
  return start("/bin/sh", ["-ec", command], { cwd, env: all }).done;
}

export async function succeeds(...args: Parameters<typeof withRegistry>): Promise<string> {
  const { code, stdout, output } = await withRegistry(...args);
  if (code !== 0) throw new Error(`${args[1]}\nexited with ${code}:\n${output}`);
  return stdout;
}

/** A repository whose one commit is the working tree as it stands, with nothing installed or built. */
export async function snapshot(folder: string): Promise<void> {
  const listed = await succeeds(CHECKOUT, "git ls-files -z --cached --others --exclude-standard");
  for (const path of listed.split("\0")) {
    if (path && existsSync(join(CHECKOUT, path))) cpSync(join(CHECKOUT, path), join(folder, path));
  }
  const commit = "git -c user.name=Test -c user.email=test@example.com commit --quiet --message Snapshot";
  await succeeds(folder, `git init --quiet; git add --all; ${commit}`, { GIT_CONFIG_GLOBAL: "/dev/null" });
}
