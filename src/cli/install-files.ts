// The folders that we put into a mirror. Each has a receipt, and nothing else is ever overwritten or removed.
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError, messageOf } from "../core/diagnostic.ts";
import { asObject, type JsonObject } from "../core/value.ts";

/** All get the same files, so that one lock file serves a whole team. */
export const PLATFORMS = ["darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64"];
const LAUNCHER = "terraform-provider-steady";
const ANY_PROVIDER = "terraform-provider-";
const RECEIPT = "steady-install.json";
const RECEIPT_VERSION = 1;

export interface File {
  name: string;
  bytes: Uint8Array;
  executable?: boolean;
}

export function explained<T>(summary: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new InputError(summary, messageOf(cause));
  }
}

/** `from` is the built provider: by default, the folder beside the built command line. */
export function builtFiles(from = fileURLToPath(new URL("provider", import.meta.url))): File[] {
  const names = namesIn(from).filter((name) => name !== RECEIPT);
  if (!names.includes(LAUNCHER)) throw new Error(`There is no built provider in ${from}. Run \`npm run build\` first.`);
  return names.map((name) => ({ name, bytes: readFileSync(join(from, name)), executable: name === LAUNCHER }));
}

export const isOurs = (folder: string): boolean => receiptOf(folder) !== undefined;

export function assertFree(folders: string[]): void {
  const taken = folders.find((folder) => {
    const ours = receiptOf(folder);
    return namesIn(folder).some((name) => !ours || (name.startsWith(ANY_PROVIDER) && !ours.includes(name)));
  });
  if (taken) throw new Error(`${taken} holds files that Steady did not install. Move them away first.`);
}

/** The receipt comes first, so that an install that is cut short can be repeated or undone. */
export function writeFolder(folder: string, files: File[]): void {
  const sizes = Object.fromEntries(files.map(({ name, bytes }) => [name, bytes.length]));
  const receipt = `${JSON.stringify({ version: RECEIPT_VERSION, files: Object.keys(sizes), sizes }, null, 2)}\n`;
  removeOurs(folder);
  mkdirSync(folder, { recursive: true });
  for (const { name, bytes, executable } of [{ name: RECEIPT, bytes: Buffer.from(receipt) }, ...files]) {
    writeFileSync(join(folder, name), bytes);
    chmodSync(join(folder, name), executable ? 0o755 : 0o644);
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

/** The files that we installed in this folder, or undefined if it has no receipt that we can read. */
function receiptOf(folder: string): string[] | undefined {
  try {
    const { version, files, sizes }: JsonObject = JSON.parse(readFileSync(join(folder, RECEIPT), "utf8"));
    if (version !== RECEIPT_VERSION || !Array.isArray(files)) return undefined;
    // Only names that are in the folder, so that an edited receipt cannot reach outside it.
    const listed = namesIn(folder).filter((name) => files.includes(name));
    // The real provider may have our launcher's name. A write that was cut short is smaller than ours, never larger.
    return listed.filter((name) => lstatSync(join(folder, name)).size <= Number(asObject(sizes)[name] ?? Infinity));
  } catch {
    return undefined;
  }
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
