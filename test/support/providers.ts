import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PLATFORM, PROGRAMS } from "../../src/cli/programs/index.ts";
import { VERSION } from "../../src/provider/version.ts";
import { built, incumbentMirror } from "./programs.ts";

export const SOURCES = { steady: "steady.local/gcp/steady", incumbent: "registry.terraform.io/hashicorp/google" };

/** Which provider stands behind each local name. */
export type Providers = Record<string, keyof typeof SOURCES>;

/** Steady serves every `google_` type. */
export const STEADY: Providers = { google: "steady" };
export const INCUMBENT: Providers = { google: "incumbent" };
/** The incumbent serves a resource unless it says `provider = steady`. */
export const BOTH: Providers = { google: "incumbent", steady: "steady" };

export interface Package {
  source: string;
  version: string;
  mirror: string;
}

export const steadyPackage = (): Package => ({ source: SOURCES.steady, version: VERSION, mirror: built().mirror });

export async function incumbentPackage(version = PROGRAMS["terraform-provider-google"].version): Promise<Package> {
  return { source: SOURCES.incumbent, version, mirror: await incumbentMirror(version) };
}

/** OpenTofu seeks a provider that only the state names in its own registry. This offers it there, from a new mirror. */
export function inTofuRegistry(original: Package, mirror: string): Package {
  const renamed = { ...original, source: original.source.replace(/^[^/]+/, "registry.opentofu.org"), mirror };
  link(join(original.mirror, placeOf(original)), join(mirror, placeOf(renamed)));
  return renamed;
}

const placeOf = ({ source, version }: Package) => join(source, version, `${PLATFORM.os}_${PLATFORM.arch}`);

function link(target: string, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true, recursive: true });
  symlinkSync(target, path);
}

/** Does what `init` would, without a launch. A lock file with no hashes also spares each command from computing them. */
export function linkPackages(dir: string, packages: Package[]): void {
  for (const one of packages) link(join(one.mirror, placeOf(one)), join(dir, ".terraform", "providers", placeOf(one)));
  const locks = packages.map(({ source, version }) => `provider "${source}" {\n  version = "${version}"\n}\n`);
  writeFileSync(join(dir, ".terraform.lock.hcl"), locks.join("\n"));
}
