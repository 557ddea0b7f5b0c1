// What `init` has left in the current folder. Nothing here writes.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../../core/diagnostic.ts";
import { asList, asObject, at, type JsonObject } from "../../core/value.ts";
import { isExecutable } from "../../provider/processes.ts";
import { dataFolderOf, jsonIn, lockedProviders, workspaceOf } from "../../terraform/folder.ts";
import { PLATFORM } from "../programs/catalogue.ts";
import { onPath } from "../programs/path.ts";

export const LOCK_FILE = ".terraform.lock.hcl";
export const CONFIG_FILE = /\.(tf|tofu)(\.json)?$/;
const ENGINES = ["tofu", "terraform"];

export interface Package {
  source: string;
  version: string;
}

export interface Project {
  dir: string;
  dataDir: string;
  workspace: string;
  /** The engine's executable. */
  engine: string;
  providers: Package[];
  /** The entries of the engine's list of installed modules. */
  modules: JsonObject[];
}

export const packageIn = (dataDir: string, { source, version }: Package): string =>
  join(dataDir, "providers", source, version, `${PLATFORM.os}_${PLATFORM.arch}`);

export const notInitialised = (engine: string, why: string) =>
  new InputError("This folder is not initialised", `${why} Run \`${engine.replace(/^.*\//, "")} init\` first.`);

export function openProject(wanted: string | undefined, env: NodeJS.ProcessEnv): Project {
  const dir = process.cwd();
  if (!readdirSync(dir).some((name) => CONFIG_FILE.test(name))) {
    throw new InputError("This folder has no .tf files", "Run the command in the folder where you run `plan`.");
  }
  const lock = existsSync(LOCK_FILE) ? readFileSync(LOCK_FILE, "utf8") : "";
  const engine = findEngine(wanted, lock, env);
  if (!lock) throw notInitialised(engine, `It has no ${LOCK_FILE}.`);
  const dataDir = resolve(dataFolderOf(env));
  const providers = lockedProviders();
  if (!existsSync(join(dataDir, "providers"))) throw notInitialised(engine, "Its providers are not installed.");
  const modules = asList(at(jsonIn(join(dataDir, "modules/modules.json")), "Modules")).map((one) => asObject(one));
  return { dir, dataDir, workspace: workspaceOf(env), engine, providers, modules };
}

/** Each engine installs providers under its own registry's name, so the other would find the folder uninitialised. */
function findEngine(wanted: string | undefined, lock: string, env: NodeJS.ProcessEnv): string {
  if (wanted?.includes("/")) {
    if (isExecutable(wanted)) return resolve(wanted);
    throw new InputError(`${JSON.stringify(wanted)} is not a program`, "Give --engine the path of tofu or terraform.");
  }
  const named = wanted ?? ENGINES.find((name) => lock.includes(`"${name} init"`));
  const names = named ? [named] : ENGINES;
  const [found] = names.flatMap((name) => onPath(name, env));
  if (found) return found;
  throw new InputError(
    `There is no ${names.join(" or ")} on the PATH`,
    "Install the engine that you plan this folder with, or name it with --engine.",
  );
}
