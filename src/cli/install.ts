// Puts the provider into a filesystem mirror, and takes it out again.
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError, messageOf } from "../core/diagnostic.ts";
import { VERSION } from "../provider/version.ts";
import { PROVIDER_SOURCE } from "../terraform/source.ts";

/** All get the same files, so that one lock file serves a whole team. */
const PLATFORMS = ["darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64"];
const LAUNCHER = "terraform-provider-steady";
/** Lists the files that we put into a folder. Nothing else is ever overwritten or removed. */
const RECEIPT = "steady-install.json";
const RECEIPT_VERSION = 1;

export interface Installed {
  /** The mirror. */
  dir: string;
  source: string;
  version: string;
  /** One for each platform. */
  folders: string[];
}

export interface Uninstalled {
  dir: string;
  /** The versions that were removed. */
  versions: string[];
  /** Folders that stay, because they hold files that we did not install. */
  kept: string[];
}

/** A mirror that both CLIs search without being told to. */
export function defaultMirror(env: NodeJS.ProcessEnv = process.env): string {
  const home = env.HOME || homedir();
  const classic = join(home, ".terraform.d");
  // Once that folder exists, OpenTofu stops looking under XDG_CONFIG_HOME, where the user's logins may be.
  if (!existsSync(classic) && env.XDG_CONFIG_HOME && existsSync(join(env.XDG_CONFIG_HOME, "opentofu"))) {
    return process.platform === "darwin"
      ? join(home, "Library/Application Support/io.terraform/plugins")
      : join(env.XDG_DATA_HOME || join(home, ".local/share"), "terraform/plugins");
  }
  return join(classic, "plugins");
}

/** `from` is the built provider: by default, the folder beside the built command line. Throws `InputError`. */
export function install(options: { dir?: string; from?: string } = {}): Installed {
  const dir = resolve(options.dir ?? defaultMirror());
  const from = options.from ?? fileURLToPath(new URL("provider", import.meta.url));
  const folders = PLATFORMS.map((platform) => join(dir, PROVIDER_SOURCE, VERSION, platform));
  explained(`Cannot install into ${dir}`, () => {
    const files = packageFiles(from);
    const taken = folders.find((folder) => !receiptOf(folder) && namesIn(folder).length > 0);
    if (taken) throw new Error(`${taken} holds files that Steady did not install. Move them away first.`);
    for (const folder of folders) {
      removeOurs(folder);
      mkdirSync(folder, { recursive: true });
      for (const [name, bytes] of files) {
        writeFileSync(join(folder, name), bytes);
        chmodSync(join(folder, name), name === LAUNCHER ? 0o755 : 0o644);
      }
    }
  });
  return { dir, source: PROVIDER_SOURCE, version: VERSION, folders };
}

/** Removes every version that `install` put into the mirror. Throws `InputError`. */
export function uninstall(options: { dir?: string } = {}): Uninstalled {
  const dir = resolve(options.dir ?? defaultMirror());
  return explained(`Cannot uninstall from ${dir}`, () => {
    const folders = foldersIn(join(dir, PROVIDER_SOURCE)).flatMap(foldersIn);
    const ours = folders.filter(receiptOf);
    for (const folder of ours) {
      removeOurs(folder);
      for (let empty = folder; empty !== dir && namesIn(empty).length === 0; empty = dirname(empty)) rmdirSync(empty);
    }
    const versions = [...new Set(ours.map((folder) => basename(dirname(folder))))];
    return { dir, versions, kept: folders.filter(existsSync) };
  });
}

function explained<T>(summary: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new InputError(summary, messageOf(cause));
  }
}

/** The receipt comes first, so that an install that is cut short can be repeated or undone. */
function packageFiles(from: string): [string, Buffer][] {
  const names = namesIn(from).filter((name) => name !== RECEIPT);
  if (!names.includes(LAUNCHER)) throw new Error(`There is no built provider in ${from}. Run \`npm run build\` first.`);
  const receipt = Buffer.from(`${JSON.stringify({ version: RECEIPT_VERSION, files: names }, null, 2)}\n`);
  return [[RECEIPT, receipt], ...names.map((name): [string, Buffer] => [name, readFileSync(join(from, name))])];
}

/** The files that we installed in this folder, or undefined if it has no receipt that we can read. */
function receiptOf(folder: string): string[] | undefined {
  try {
    const { version, files }: Record<string, unknown> = JSON.parse(readFileSync(join(folder, RECEIPT), "utf8"));
    if (version !== RECEIPT_VERSION || !Array.isArray(files)) return undefined;
    // Only names that are in the folder, so that an edited receipt cannot reach outside it.
    return namesIn(folder).filter((name) => files.includes(name));
  } catch {
    return undefined;
  }
}

function removeOurs(folder: string): void {
  for (const name of [...(receiptOf(folder) ?? []), RECEIPT]) rmSync(join(folder, name), { force: true });
}

const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder).sort() : []);

function foldersIn(parent: string): string[] {
  if (!existsSync(parent)) return [];
  const entries = readdirSync(parent, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return entries.map(({ name }) => join(parent, name)).sort();
}
