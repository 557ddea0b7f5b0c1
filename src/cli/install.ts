// Puts the provider into a filesystem mirror, and takes it out again.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { VERSION } from "../provider/version.ts";
import { HOSTS, labelOf, NAMES, UPSTREAMS } from "../terraform/dropin/files.ts";
import { PROVIDER_SOURCE } from "../terraform/source.ts";
import {
  assertFree,
  builtFiles,
  explained,
  foldersIn,
  foldersUnder,
  PLATFORMS,
  removeFolders,
  writeFolder,
} from "./install-files.ts";
import { STANDALONE } from "./install-standalone.ts";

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
  /** The providers that Steady stood in for, such as "hashicorp/google 7.33.0". */
  dropIns: string[];
  /** The platforms whose Node and `steady` command were removed. Absent if there were none. */
  standalone?: string[];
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
  const folders = PLATFORMS.map((platform) => join(dir, PROVIDER_SOURCE, VERSION, platform));
  explained(`Cannot install into ${dir}`, () => {
    const files = builtFiles(options.from);
    assertFree(folders);
    for (const folder of folders) writeFolder(folder, files);
  });
  return { dir, source: PROVIDER_SOURCE, version: VERSION, folders };
}

/** Removes all that the installs put into the mirror. Throws `InputError`. */
export function uninstall(options: { dir?: string } = {}): Uninstalled {
  const dir = resolve(options.dir ?? defaultMirror());
  const touched: string[] = [];
  const removeVersions = (source: string) => {
    const removed = removeFolders(foldersIn(join(dir, source)).flatMap(foldersIn), dir);
    touched.push(...removed);
    return removed.map((folder) => basename(dirname(folder)));
  };
  return explained(`Cannot uninstall from ${dir}`, () => {
    const own = foldersIn(join(dir, PROVIDER_SOURCE)).flatMap(foldersIn);
    const versions = [...new Set(removeVersions(PROVIDER_SOURCE))];
    const dropIns = NAMES.flatMap((name) =>
      HOSTS.flatMap((host) => removeVersions(join(host, "hashicorp", name))).map((version) =>
        labelOf({ name, version }),
      ),
    );
    touched.push(...removeFolders(foldersIn(join(dir, UPSTREAMS)), dir));
    const carried = removeFolders(foldersUnder(join(dir, STANDALONE)), dir);
    touched.push(...carried);
    const standalone = PLATFORMS.filter((platform) => carried.includes(join(dir, STANDALONE, platform)));
    return {
      dir,
      versions,
      ...(standalone.length > 0 && { standalone }),
      dropIns: [...new Set(dropIns)],
      kept: [...new Set([...own, ...touched])].filter(existsSync),
    };
  });
}
