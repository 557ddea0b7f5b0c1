import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rm, symlink } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { messageOf } from "../../core/diagnostic.ts";
import { isExecutable } from "../../provider/processes.ts";
import { packageRoot } from "../package.ts";
import { PLATFORM, PROGRAMS, type Program, type ProgramName } from "./catalogue.ts";
import { onPath, run, versionOf } from "./path.ts";

export { PLATFORM, PROGRAMS, type ProgramName };

export interface FindOptions {
  /** By default, the pinned one. */
  version?: string;
  /** Take the program from PATH whatever its version. */
  anyOnPath?: boolean;
  /** False rules out the makers' release. A URL stands in for their origin. */
  download?: boolean | string;
  /** Where programs are installed. */
  toolsDir?: string;
  env?: NodeJS.ProcessEnv;
  log?(line: string): void;
}

type Route = [label: string, install: (prefix: string) => Promise<unknown>];

/** The path of a program: from PATH, else installed from conda-forge, else from its makers' release. */
export async function findProgram(name: ProgramName, options: FindOptions = {}): Promise<string> {
  const program: Program = PROGRAMS[name];
  const { version = program.version, env = process.env, anyOnPath, log } = options;
  if (!/^\d+\.\d+\.\d+$/.test(version)) throw new Error(`"${version}" is not a version of ${name}. Expected X.Y.Z.`);
  const toolsDir = options.toolsDir ?? defaultToolsDir(env);
  const link = join(toolsDir, `${name}-${version}`);
  const executable = program.executable(version, PLATFORM);
  const installed = join(link, executable);

  if (!anyOnPath && isExecutable(installed)) return installed;
  const tried: string[] = [];
  for (const candidate of program.command ? onPath(program.command, env) : []) {
    const found = await versionOf(candidate);
    if (found && (anyOnPath || found === version)) return candidate;
    tried.push(`PATH: ${candidate} ${found ? `is version ${found}` : "did not print its version"}`);
  }

  for (const [label, install] of routes(name, version, env, options.download ?? true)) {
    if (isExecutable(installed)) break;
    log?.(`Installing ${name} ${version} from ${label} into ${toolsDir}`);
    // A conda prefix cannot be moved. So each attempt has its own folder, and a link publishes the first to finish.
    const prefix = `${link}.${randomBytes(4).toString("hex")}`;
    let published = false;
    try {
      await mkdir(toolsDir, { recursive: true });
      await install(prefix);
      if (!isExecutable(join(prefix, executable))) throw new Error(`it has no ${executable}`);
      published = await publish(prefix, link, installed);
    } catch (cause) {
      tried.push(`${label}: ${messageOf(cause).trim().split("\n").slice(-4).join(" ")}`);
    } finally {
      if (!published && existsSync(prefix)) await rm(prefix, { recursive: true, force: true });
    }
  }
  if (isExecutable(installed)) return installed;

  const place = program.command ? `put ${program.command} on PATH` : `put it at ${installed}`;
  const advice = `Install it (${program.homepage}) and ${place}, or install micromamba. Then run this again.`;
  throw new Error(
    [`Could not find or install ${name} ${version}.`, ...tried.map((line) => `  ${line}`), advice].join("\n"),
  );
}

/** A filesystem mirror that holds hashicorp/google. */
export async function findIncumbentMirror(options: FindOptions = {}): Promise<string> {
  const executable = await findProgram("terraform-provider-google", options);
  return join(executable.slice(0, executable.lastIndexOf("/plugins/")), "plugins");
}

export function defaultToolsDir(env: NodeJS.ProcessEnv = process.env): string {
  const root = packageRoot();
  if (existsSync(join(root, "src", "cli"))) return join(root, ".tools");
  const usual = join(homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache");
  return join(env.XDG_CACHE_HOME || usual, "steady", "tools");
}

function routes(name: ProgramName, version: string, env: NodeJS.ProcessEnv, download: boolean | string): Route[] {
  const program: Program = PROGRAMS[name];
  const found: Route[] = [];
  const [conda] = ["micromamba", "mamba", "conda"].flatMap((command) => onPath(command, env));
  if (conda) {
    const args = ["create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge", `${name}==${version}`];
    found.push(["conda-forge", (prefix) => run(conda, [...args, "-p", prefix], { env, maxBuffer: 2 ** 26 })]);
  }
  const release = program.release?.(version, PLATFORM);
  if (release && download) {
    const origin = download === true ? release.origin : download;
    const install = async (prefix: string) => {
      const { installRelease } = await import("./release.ts");
      await installRelease({ ...release, origin }, prefix, program.executable(version, PLATFORM), env);
    };
    found.push(["its makers' release", install]);
  }
  return found;
}

/** False if another process was first. */
async function publish(prefix: string, link: string, installed: string): Promise<boolean> {
  for (;;) {
    try {
      await symlink(basename(prefix), link);
      return true;
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code !== "EEXIST") throw cause;
      if (isExecutable(installed)) return false;
      // What is there has lost its files.
      await rm(link, { recursive: true, force: true });
    }
  }
}
