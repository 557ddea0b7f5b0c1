/** Reads what `steady seed` or `gcloud … --format=json` prints, however a shell saved it. */
import { isRecord } from "./shape.ts";

export const SEED_FORMAT = "steady-seed";
export const SEED_VERSION = 1;

/** Windows PowerShell writes UTF-16. Without a byte order mark, the zero byte of the first character gives it away. */
export function decode(bytes: Uint8Array): string {
  const [first, second] = bytes;
  const littleEndian = (first === 0xff && second === 0xfe) || second === 0;
  const bigEndian = (first === 0xfe && second === 0xff) || first === 0;
  const encoding = bigEndian ? "utf-16be" : littleEndian ? "utf-16le" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`It is not valid ${encoding.toUpperCase()}. Save it as UTF-8 or UTF-16.`);
  }
}

/** Where JSON goes wrong. V8 does not always say, and quotes the text, which may hold a secret. */
function faultIn(json: string): number {
  const isFaulty = (length: number) => {
    try {
      JSON.parse(json.slice(0, length));
      return false;
    } catch (error) {
      const position = /at position (\d+)/.exec(String(error))?.[1];
      return position ? Number(position) < length : !String(error).includes("Unexpected end");
    }
  };
  let [sound, faulty] = [0, json.length];
  while (faulty - sound > 1) {
    const middle = (sound + faulty) >> 1;
    if (isFaulty(middle)) faulty = middle;
    else sound = middle;
  }
  return sound;
}

/** Output appended with `>>` is several JSON documents in a row. */
function parseDocuments(text: string): unknown[] {
  const documents: unknown[] = [];
  const lineAt = (index: number) => text.slice(0, index).split("\n").length;
  let [start, depth] = [0, 0];
  for (const { 0: token, index } of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|\S/g)) {
    if (token === "[" || token === "{") {
      if (depth++ === 0) start = index;
    } else if (depth === 0) {
      const found = JSON.stringify(text.slice(index, index + 40).split(/\r?\n/)[0]);
      throw new Error(`Line ${lineAt(index)} has ${found}, where the output of gcloud --format=json should begin.`);
    } else if ((token === "]" || token === "}") && --depth === 0) {
      const document = text.slice(start, index + 1);
      try {
        documents.push(JSON.parse(document));
      } catch {
        throw new Error(`It has invalid JSON on line ${lineAt(start + faultIn(document))}.`);
      }
    }
  }
  if (depth > 0) throw new Error(`The JSON that begins on line ${lineAt(start)} is cut short.`);
  if (documents.length === 0) throw new Error("It is empty.");
  return documents;
}

function objectsOfSeed({ version, objects }: Record<string, unknown>): unknown[] {
  if (typeof version === "number" && version > SEED_VERSION) {
    throw new Error(`It is of version ${version}, and this release reads version ${SEED_VERSION}. Upgrade Steady.`);
  }
  if (version === SEED_VERSION && Array.isArray(objects)) return objects;
  throw new Error("It has lost its version or its objects. Make it again with `steady seed`.");
}

/** A document is a seed of ours, one object, a list of them, or the API's reply to a list request. */
function objectsIn(document: unknown): unknown[] {
  if (Array.isArray(document)) return document;
  if (!isRecord(document)) return [document];
  if (document.format === SEED_FORMAT) return objectsOfSeed(document);
  if ("lineage" in document) throw new Error("It is a state. `steady seed` makes a seed from one.");
  if (/AggregatedList$/.test(String(document.kind))) {
    const scopes = Object.values(document.items ?? {}).filter(isRecord);
    return scopes.flatMap((scope) => Object.values(scope).filter(Array.isArray).flat());
  }
  if (/List$/.test(String(document.kind))) return objectsIn(document.items ?? []);
  const list = document.selfLink ? undefined : (document.clusters ?? document.nodePools);
  return Array.isArray(list) ? list : [document];
}

export const readSeed = (bytes: Uint8Array): unknown[] => parseDocuments(decode(bytes)).flatMap(objectsIn);
