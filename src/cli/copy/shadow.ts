// A copy of some folders in which every relative path still leads somewhere. The copy repeats their whole absolute
// paths under one root, and whatever lies beside them there is a link to the original.
import { constants } from "node:fs";
import { copyFile, lstat, mkdir, readdir, realpath, stat, symlink } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import { InputError } from "../../core/diagnostic.ts";

export const LIMITS = { bytes: 2 * 2 ** 30, files: 200_000 };

/** Large, and no plan writes there, unless one of them is asked for by name. */
const LINKED = [".git", ".terraform", ".terragrunt-cache", ".venv", "node_modules"];

export const isWithin = (path: string, folder: string): boolean => `${path}${sep}`.startsWith(join(folder, sep));

export interface ShadowOptions {
  /** Files and folders to copy. One that does not exist gets a place in the copy, in case a plan creates it. */
  paths: string[];
  /** Folders to link even if they lie in one of `paths`. */
  linked: string[];
  signal: AbortSignal;
  limits?: typeof LIMITS;
}

/** What stands at one path of the copy. */
type Entry = { is: "folder" | "file" } | { is: "link"; to: string };

/** What we may not read, a plan may not read either, so its absence matters only if it is used. */
const ifReadable = <T>(work: Promise<T>): Promise<T | undefined> =>
  work.catch((cause: NodeJS.ErrnoException) => {
    if (["ENOENT", "EACCES", "EPERM", "ENOTDIR", "ELOOP", "ENAMETOOLONG"].includes(cause.code ?? "")) return undefined;
    throw cause;
  });

/** Measures first, so that too much is refused before anything is copied. */
export async function shadow(root: string, options: ShadowOptions): Promise<void> {
  const entries = await survey(root, options);
  // A folder sorts before what it holds.
  for (const [path, entry] of [...entries].sort(([a], [b]) => (a < b ? -1 : 1))) {
    options.signal.throwIfAborted();
    const place = join(root, path);
    if (entry.is === "link") await symlink(entry.to, place);
    else if (entry.is === "folder") await mkdir(place, { recursive: true });
    else await ifReadable(copyFile(path, place, constants.COPYFILE_FICLONE));
  }
}

async function survey(root: string, { paths, linked, signal, limits = LIMITS }: ShadowOptions) {
  const entries = new Map<string, Entry>();
  const copied = new Set<string>();
  let bytes = 0;

  /** Makes a real folder of the one at this path and of each above it, and gives its path without links. */
  async function open(folder: string): Promise<string | undefined> {
    if (entries.get(folder)?.is === "folder") return folder;
    const parent = folder === dirname(folder) ? folder : await open(dirname(folder));
    const [path, real] = [parent && join(parent, basename(folder)), await ifReadable(realpath(folder))];
    if (!path || !real || !(await stat(real)).isDirectory()) return undefined;
    if (real !== path) return redirect(path, real).then(() => open(real));
    entries.set(real, { is: "folder" });
    for (const name of (await ifReadable(readdir(real))) ?? []) {
      const child = join(real, name);
      if (!entries.has(child)) entries.set(child, { is: "link", to: child });
    }
    return real;
  }

  async function redirect(link: string, target: string): Promise<void> {
    entries.set(link, { is: "link", to: join(root, target) });
    await open(dirname(target));
  }

  async function copy(path: string, asked: string): Promise<void> {
    signal.throwIfAborted();
    const stats = await ifReadable(stat(path));
    if (copied.has(path) || !stats || isWithin(path, root)) return;
    copied.add(path);
    if (stats.isFile()) {
      entries.set(path, { is: "file" });
      bytes += stats.size;
      if (bytes > limits.bytes || copied.size > limits.files) throw tooMuch(asked, limits);
    } else if (stats.isDirectory() && (await lstat(path)).isSymbolicLink()) {
      const target = await realpath(path);
      await redirect(path, target);
      // A link that leads upwards would bring everything along.
      if (!isWithin(path, target)) await copy(target, asked);
    } else if (stats.isDirectory()) {
      await open(path);
      for (const name of (await ifReadable(readdir(path))) ?? []) {
        if (!LINKED.includes(name) && !linked.includes(join(path, name))) await copy(join(path, name), asked);
      }
    }
  }

  for (const path of paths) {
    if (path === dirname(path)) throw tooMuch(path, limits);
    const parent = await open(dirname(path));
    if (parent) await copy(join(parent, basename(path)), path);
  }
  return entries;
}

const tooMuch = (path: string, { bytes, files }: typeof LIMITS) =>
  new InputError(
    `There is too much to copy in ${JSON.stringify(path)}`,
    `The limits are ${bytes / 2 ** 30} GiB and ${files} files. A folder that the config reaches with "../" is copied whole, as a plan may write there. Run the command in a fresh checkout.`,
  );
