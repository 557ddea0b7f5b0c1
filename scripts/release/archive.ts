// A provider's zip files, under the names that the registries expect.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync, type Zippable, zipSync } from "fflate";
import { checksumOf, digestsOf } from "../../src/cli/install-checksum.ts";
import { explained, type File, namesIn } from "../../src/cli/install-files.ts";
import { digestOf } from "../../src/terraform/dropin/files.ts";

export interface Archive {
  name: string;
  version: string;
  os: string;
  arch: string;
  /** Of the zip file. */
  sha256: string;
  /** Of what it holds. */
  h1: string;
}

const [UNIX, REGULAR_FILE] = [3, 0o100000];

/** What the names of a version's files start with. */
export const stemOf = (type: string, version: string): string => `terraform-provider-${type}_${version}`;
export const executableOf = (type: string, version: string): string => `terraform-provider-${type}_v${version}`;

/** The same files give the same bytes. */
export function zip(files: File[]): Uint8Array {
  // A zip holds local time, so this is the same in every zone.
  const mtime = new Date(2000, 0, 1);
  const entries: Zippable = {};
  for (const { name, bytes, executable } of files) {
    entries[name] = [bytes, { os: UNIX, attrs: (REGULAR_FILE | (executable ? 0o755 : 0o644)) * 2 ** 16, mtime }];
  }
  return zipSync(entries);
}

/** Every version and platform in a folder. Throws `InputError` at a zip file that is not such an archive. */
export function archivesIn(folder: string, type: string): Archive[] {
  const pattern = new RegExp(
    `^${stemOf(type, "(\\d+\\.\\d+\\.\\d+(?:-[0-9A-Za-z.-]+)?)")}_([a-z]+)_([a-z0-9]+)\\.zip$`,
  );
  const read = (name: string): Archive => {
    const [, version, os, arch] = pattern.exec(name) ?? [];
    if (!version || !os || !arch) throw new Error(`Its name is not like ${stemOf(type, "VERSION")}_OS_ARCH.zip.`);
    const bytes = readFileSync(join(folder, name));
    const files = Object.entries(unzipSync(bytes)).map(([name, bytes]) => ({ name, bytes }));
    const executable = executableOf(type, version);
    if (!files.some((file) => file.name === executable)) throw new Error(`It holds no ${executable}.`);
    return { name, version, os, arch, sha256: digestOf(bytes), h1: checksumOf(digestsOf(files)) };
  };
  return namesIn(folder)
    .filter((name) => name.endsWith(".zip"))
    .map((name) => explained(`Cannot release ${join(folder, name)}`, () => read(name)));
}
