// What the protocol does not tell a provider, and the CLI's working folder does. A file that cannot be read says nothing.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { asList, at, type Json, textAt } from "../core/value.ts";

const CONFIG_FILE = /\.(tf|tofu)(\.json)?$/;
const LOCK_ENTRY = /^provider\s+"([^"]+)"\s*\{[^}]*?^\s*version\s*=\s*"([^"]+)"/gm;
const BACKEND_BLOCK = /^\s*(backend\s+"|cloud\s*\{)/m;

function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

const textIn = (file: string): string => orElse(() => readFileSync(file, "utf8"), "");
export const jsonIn = (file: string): Json => orElse(() => JSON.parse(textIn(file)), null);

export const dataFolderOf = (env: NodeJS.ProcessEnv) => env.TF_DATA_DIR || ".terraform";

export const workspaceOf = (env: NodeJS.ProcessEnv): string =>
  env.TF_WORKSPACE || textIn(join(dataFolderOf(env), "environment")).trim() || "default";

export const configMentions = (module: string, pattern: RegExp): boolean =>
  orElse(() => readdirSync(module), []).some(
    (name) => CONFIG_FILE.test(name) && pattern.test(textIn(join(module, name))),
  );

/** Whether the root module, or one that `init` has installed, has this text. */
export function anyModuleMentions(dataFolder: string, pattern: RegExp): boolean {
  const manifest = jsonIn(join(dataFolder, "modules", "modules.json"));
  const folders = [".", ...asList(at(manifest, "Modules")).map((module) => textAt(module, "Dir"))];
  return folders.some((folder) => configMentions(folder, pattern));
}

/** The providers in the lock file, which the CLI writes in one fixed layout. */
export const lockedProviders = (): { source: string; version: string }[] =>
  [...textIn(".terraform.lock.hcl").matchAll(LOCK_ENTRY)].map(([, source = "", version = ""]) => ({ source, version }));

/** The resources in this workspace's state. Undefined if it is remote, or encrypted. */
export function localResources(env: NodeJS.ProcessEnv): Json[] | undefined {
  const backend = at(jsonIn(join(dataFolderOf(env), "terraform.tfstate")), "backend");
  // A saved plan brings its backend along, so it can be applied after `init -backend=false`.
  if (backend ? textAt(backend, "type") !== "local" : configMentions(".", BACKEND_BLOCK)) return undefined;
  const workspace = workspaceOf(env);
  const file =
    workspace === "default"
      ? textAt(backend, "config", "path") || "terraform.tfstate"
      : join(textAt(backend, "config", "workspace_dir") || "terraform.tfstate.d", workspace, "terraform.tfstate");
  const state = jsonIn(file);
  return at(state, "encrypted_data") ? undefined : asList(at(state, "resources"));
}
