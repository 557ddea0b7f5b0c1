// The folders that we put into a mirror. Each has a receipt, and nothing else is ever overwritten or removed.
import { randomUUID } from "node:crypto";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError, messageOf } from "../core/diagnostic.ts";
import { asObject, type Json, type JsonObject } from "../core/value.ts";

/** All get the same files, so that one lock file serves a whole team. */
export const PLATFORMS = ["darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64"];
export const LAUNCHER = "terraform-provider-steady";
const ANY_PROVIDER = "terraform-provider-";
const RECEIPT = "steady-install.json";
const RECEIPT_VERSION = 1;

export interface File {
  name: string;
  bytes: Uint8Array;
  executable?: boolean;
  /** The time to give it, in seconds. */
  modified?: number;
}

export function explained<T>(summary: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new InputError(summary, messageOf(cause));
  }
}

/** The folder beside the built command line. */
export const BUILT_PROVIDER = fileURLToPath(new URL("provider", import.meta.url));

export function builtFiles(from = BUILT_PROVIDER): File[] {
  const names = namesIn(from).filter((name) => name !== RECEIPT);
  if (!names.includes(LAUNCHER)) throw new Error(`There is no built provider in ${from}. Run \`npm run build\` first.`);
  return names.map((name) => ({ name, bytes: readFileSync(join(from, name)), executable: name === LAUNCHER }));
}

export const isOurs = (folder: string): boolean => receiptOf(folder) !== undefined;

export function assertFree(folders: string[]): void {
  for (const folder of folders) {
    // The names first: another install may be at work here, and its receipt is the first file to appear.
    const [names, ours] = [namesIn(folder), receiptOf(folder)];
    if (!names.some((name) => !ours || (name.startsWith(ANY_PROVIDER) && !ours.includes(name)))) continue;
    throw new Error(
      Number(storedReceipt(folder).version) > RECEIPT_VERSION
        ? `${folder} was installed by a newer release of Steady. Upgrade Steady, or uninstall with that release.`
        : `${folder} holds files that Steady did not install. Move them away first.`,
    );
  }
}

/** All that `writeFolder` leaves in a folder. */
export function withReceipt(files: File[]): File[] {
  const sizes = Object.fromEntries(files.map(({ name, bytes }) => [name, bytes.length]));
  const receipt = `${JSON.stringify({ version: RECEIPT_VERSION, files: Object.keys(sizes), sizes }, null, 2)}\n`;
  return [{ name: RECEIPT, bytes: Buffer.from(receipt) }, ...files];
}

/**
 * The receipt comes first, so that an install that is cut short can be repeated or undone. A file that is right already
 * is left alone, because a provider may be running from it.
 */
export function writeFolder(folder: string, files: File[]): void {
  for (const name of receiptOf(folder) ?? []) {
    // The new receipt would disown these.
    const size = files.find((file) => file.name === name)?.bytes.length ?? -1;
    if (lstatSync(join(folder, name)).size > size) rmSync(join(folder, name), { force: true });
  }
  mkdirSync(folder, { recursive: true });
  for (const file of withReceipt(files)) {
    if (!isInPlace(join(folder, file.name), file)) replaceFile(join(folder, file.name), file, dirname(folder));
  }
}

function isInPlace(path: string, { bytes, executable, modified }: File): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || (stats.mode & 0o111) !== (executable ? 0o111 : 0)) return false;
  return (modified === undefined || stats.mtimeMs === modified * 1000) && readFileSync(path).equals(bytes);
}

/** The file appears whole or not at all. It is drafted in `drafts`, since a stray file changes a package's checksum. */
export function replaceFile(path: string, file: Omit<File, "name">, drafts = dirname(path)): void {
  const draft = join(drafts, `.steady-${randomUUID()}`);
  try {
    writeFileSync(draft, file.bytes);
    chmodSync(draft, file.executable ? 0o755 : 0o644);
    if (file.modified !== undefined) utimesSync(draft, file.modified, file.modified);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Clears the folders that are ours, and returns them. Parents that this leaves empty go too, up to the mirror. */
export function removeFolders(folders: string[], mirror: string): string[] {
  const ours = folders.filter(isOurs);
  for (const folder of ours) {
    removeOurs(folder);
    for (let empty = folder; empty !== mirror && namesIn(empty).length === 0; empty = dirname(empty)) rmdirSync(empty);
  }
  return ours;
}

function storedReceipt(folder: string): JsonObject {
  try {
    const stored: Json = JSON.parse(readFileSync(join(folder, RECEIPT), "utf8"));
    return asObject(stored);
  } catch {
    return {};
  }
}

/** The files that we installed in this folder, or undefined if it has no receipt that we can read. */
function receiptOf(folder: string): string[] | undefined {
  const { version, files, sizes } = storedReceipt(folder);
  if (version !== RECEIPT_VERSION || !Array.isArray(files)) return undefined;
  // Only names that are in the folder, so that an edited receipt cannot reach outside it.
  const listed = namesIn(folder).filter((name) => files.includes(name));
  // The real provider may have our launcher's name. A write that was cut short is smaller than ours, never larger.
  return listed.filter((name) => lstatSync(join(folder, name)).size <= Number(asObject(sizes)[name] ?? Infinity));
}

function removeOurs(folder: string): void {
  for (const name of [...(receiptOf(folder) ?? []), RECEIPT]) rmSync(join(folder, name), { force: true });
}

export const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder).sort() : []);

export function foldersIn(parent: string): string[] {
  if (!existsSync(parent)) return [];
  const entries = readdirSync(parent, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return entries.map(({ name }) => join(parent, name)).sort();
}

/** At any depth, each before the one that holds it. */
export const foldersUnder = (parent: string): string[] =>
  foldersIn(parent).flatMap((folder) => [...foldersUnder(folder), folder]);
