// The blocks for hashicorp/google and hashicorp/google-beta in the CLI's lock file, which it writes in one layout.
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { explained, replaceFile } from "./install-files.ts";
import { committedText, isHash, type Pin, SOURCES, sourceOf } from "./install-pin.ts";
import { VERSION } from "./install-upstreams.ts";

export const LOCK_FILE = ".terraform.lock.hcl";
const BLOCK = /(?<=^\uFEFF?[ \t]*)provider\s+"([^"]+)"\s*\{([^}]*)\}/gm;
const COMMENT = /^\s*(#|\/\/).*/gm;

/** Empty if there is no lock file. Throws `InputError`. */
export function readLock(project: string): Pin[] {
  const file = join(project, LOCK_FILE);
  if (!existsSync(file)) return [];
  return explained(`Cannot read ${file}`, () =>
    [...committedText(file).matchAll(BLOCK)].flatMap(([, source, body = ""]) => {
      const known = SOURCES.find((one) => sourceOf(one) === source);
      if (!known) return [];
      const code = body.replace(COMMENT, "");
      const version = /^\s*version\s*=\s*"([^"]*)"/m.exec(code)?.[1] ?? "";
      if (!VERSION.test(version)) throw new Error(`Its block for ${source} has no version like "7.33.0".`);
      const hashes: string[] = code.match(/(?<=")(h1|zh):[^"]*/g) ?? [];
      const bad = hashes.find((hash) => !isHash(hash));
      if (bad) throw new Error(`Its block for ${source} has ${JSON.stringify(bad)}, which is not a checksum.`);
      return { ...known, version, hashes };
    }),
  );
}

/** What the config asked of this provider at the last `init`. Empty if it asked nothing. */
export function lockedConstraints(project: string, pin: Pin): string {
  const block = [...committedText(join(project, LOCK_FILE)).matchAll(BLOCK)].find(
    ([, source]) => source === sourceOf(pin),
  );
  return /^\s*constraints\s*=\s*"([^"]*)"/m.exec(block?.[2] ?? "")?.[1] ?? "";
}

export function lockBlock(pin: Pin, constraints?: string): string {
  const versions = constraints
    ? [`  version     = "${pin.version}"`, `  constraints = ${constraints}`]
    : [`  version = "${pin.version}"`];
  const hashes =
    pin.hashes.length > 0 ? ["  hashes = [", ...pin.hashes.toSorted().map((hash) => `    "${hash}",`), "  ]"] : [];
  return [`provider "${sourceOf(pin)}" {`, ...versions, ...hashes, "}"].join("\n");
}

/** Gives the blocks of these providers another version and other checksums. The rest of the file stays as it is. */
export function rewriteLock(project: string, entries: Pin[]): void {
  const file = realpathSync(join(project, LOCK_FILE));
  const text = committedText(file).replace(BLOCK, (block, source: string, body: string) => {
    const entry = entries.find((one) => sourceOf(one) === source);
    if (!entry) return block;
    const constraints = /^\s*constraints\s*=\s*("[^"]*")/m.exec(body)?.[1];
    return lockBlock(entry, constraints).replaceAll("\n", block.includes("\r\n") ? "\r\n" : "\n");
  });
  replaceFile(file, { bytes: Buffer.from(text) });
}
