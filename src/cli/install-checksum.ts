// The checksum that the CLIs give a provider's package, and write into a lock file as "h1:…".
import { createHash } from "node:crypto";
import { digestOf } from "../terraform/dropin/files.ts";
import type { File } from "./install-files.ts";

export const digestsOf = (files: File[]): Record<string, string> =>
  Object.fromEntries(files.map(({ name, bytes }) => [name, digestOf(bytes)]));

/** Go's dirhash: the hash of a listing of each file's SHA-256 sum and path. */
export function checksumOf(digests: Record<string, string>): string {
  const names = Object.keys(digests).sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  // It would let one entry pass for several.
  if (names.some((name) => name.includes("\n"))) throw new Error("A file of the package has a line break in its name.");
  const listing = names.map((name) => `${digests[name]}  ${name}\n`).join("");
  return `h1:${createHash("sha256").update(listing).digest("base64")}`;
}
