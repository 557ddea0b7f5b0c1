// The pin file. In drop-in mode the CLI's lock file has Steady's checksum, so the real provider's are kept here.
import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError, messageOf } from "../core/diagnostic.ts";
import { asText, isObject, type Json, type JsonObject } from "../core/value.ts";
import { HOSTS, NAMES, type Target } from "../terraform/dropin/files.ts";
import { explained, replaceFile } from "./install-files.ts";
import { VERSION } from "./install-upstreams.ts";

export const PIN_FILE = ".steady.lock.json";
const FORMAT = 1;
const HASH = /^(h1:[A-Za-z0-9+/]{43}=|zh:[0-9a-f]{64})$/;

export interface Pin extends Target {
  /** The registry. Each has builds, and so checksums, of its own. */
  host: string;
  /** As in a lock file: "h1:" of an unpacked package, and "zh:" of an archive. */
  hashes: string[];
}

export const sourceOf = ({ host, name }: Pick<Pin, "host" | "name">): string => `${host}/hashicorp/${name}`;

/** The providers that Steady can stand in for. */
export const SOURCES = HOSTS.flatMap((host) => NAMES.map((name) => ({ host, name })));

export const isHash = (value: Json): value is string => HASH.test(asText(value));

export const hasArchiveSums = ({ hashes }: Pin): boolean => hashes.some((hash) => hash.startsWith("zh:"));

export const hasPins = (project: string): boolean => existsSync(join(project, PIN_FILE));

/** The text of a file that is committed, byte-order mark and all. */
export function committedText(file: string): string {
  const bytes = readFileSync(file);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error("It is not in UTF-8. Save it in that encoding.");
  const text = bytes.toString();
  if (/^<{7} /m.test(text)) throw new Error("It has a merge conflict. Resolve that first.");
  return text;
}

/** Empty if the project has no pin file. Throws `InputError`. */
export function readPins(project: string): Pin[] {
  if (!hasPins(project)) return [];
  const file = join(project, PIN_FILE);
  const document = explained(`Cannot read ${file}`, () => parse(committedText(file).trim()));
  if (isObject(document) && typeof document.format === "number" && document.format > FORMAT) {
    const detail = `It has format ${document.format}, and this release reads format ${FORMAT}. Upgrade Steady.`;
    throw new InputError(`Cannot read ${file}`, detail);
  }
  return explained(`Cannot read ${file}`, () => pinsIn(document));
}

const broken = (what: string) => new Error(`${what}. Restore the file from version control.`);

function parse(text: string): Json {
  if (text === "") throw broken("It is empty");
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw broken(`It is not JSON (${messageOf(cause).replace(/\s+/g, " ")})`);
  }
}

function objectWith(keys: string[], value: Json | undefined, what: string): JsonObject {
  if (!isObject(value)) throw broken(`${what} is not an object`);
  const stray = Object.keys(value).find((key) => !keys.includes(key));
  if (stray !== undefined)
    throw broken(`${what} has the key ${JSON.stringify(stray)}, and takes only ${keys.join(", ")}`);
  return value;
}

function pinsIn(document: Json): Pin[] {
  const { format, upstreams } = objectWith(["format", "upstreams"], document, "It");
  if (format !== FORMAT) throw broken(`Its "format" is not the number ${FORMAT}`);
  if (!Array.isArray(upstreams) || upstreams.length === 0) throw broken('It has no list of "upstreams"');
  const pins = upstreams.map((entry, index): Pin => {
    const at = `upstreams[${index}]`;
    const { source, version, hashes } = objectWith(["source", "version", "hashes"], entry, at);
    const wrong = (key: string, value: Json | undefined, expected: string) =>
      broken(`${at}.${key} is ${JSON.stringify(value) ?? "missing"}, and must be ${expected}`);
    const known = SOURCES.find((one) => sourceOf(one) === source);
    if (!known) throw wrong("source", source, `one of ${SOURCES.map(sourceOf).join(", ")}`);
    if (!VERSION.test(asText(version))) throw wrong("version", version, 'like "7.33.0"');
    if (!Array.isArray(hashes) || hashes.length === 0) throw wrong("hashes", hashes, "a list of checksums");
    const bad = hashes.findIndex((hash) => !isHash(hash));
    if (bad >= 0) throw wrong(`hashes[${bad}]`, hashes[bad], 'an "h1:" or "zh:" checksum');
    return { ...known, version: asText(version), hashes: hashes.map(asText) };
  });
  const twice = pins.map(sourceOf).find((source, index, all) => all.indexOf(source) < index);
  if (twice) throw broken(`It has ${twice} twice`);
  return pins;
}

export function writePins(project: string, pins: Pin[]): void {
  const upstreams = pins.map((pin) => ({ source: sourceOf(pin), version: pin.version, hashes: pin.hashes.toSorted() }));
  const bytes = Buffer.from(`${JSON.stringify({ format: FORMAT, upstreams }, null, 2)}\n`);
  replaceFile(join(project, PIN_FILE), { bytes });
}
