// Finds the real providers that `--upstream` points at.
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { majorOf, OLDEST_MAJOR } from "../provider/incumbent/releases.ts";
import { labelOf, NAMES, type Origin, type Target } from "../terraform/dropin/files.ts";
import { isOurs } from "./install-files.ts";
import { PLATFORM_NAME } from "./programs/catalogue.ts";

export interface Found extends Target {
  executable: string;
  /** Known once it has been held to a pin. */
  origin?: Origin;
}

const FILE_NAME = /^terraform-provider-(google|google-beta)(?:_v(\d+\.\d+\.\d+)(?:_x\d+)?)?$/;
export const VERSION = /^\d+\.\d+\.\d+$/;
const PLATFORM_FOLDER = /^(darwin|linux|windows|freebsd|openbsd|solaris)_\w+$/;
/** Reaches from a project's folder into .terraform/providers/HOST/hashicorp/NAME/VERSION/PLATFORM. */
const MAX_DEPTH = 7;

/** One for each name and version. */
export function findUpstreams(paths: readonly string[]): Found[] {
  const found = paths.flatMap((path) => {
    if (path === "" || !existsSync(path)) throw new Error(`The upstream ${JSON.stringify(path)} does not exist.`);
    const files = filesIn(resolve(path), MAX_DEPTH);
    const real = files.filter((file) => !isOurs(dirname(realpathSync(file))));
    if (real.length > 0) return real.map(identify);
    throw new Error(
      files.length > 0
        ? `${path} holds Steady's own drop-in, and not the real provider. Give the path of the real one.`
        : `${path} neither is nor holds an unpacked terraform-provider-google or terraform-provider-google-beta ` +
            "for this machine. After `init` with the real provider, .terraform/providers has one.",
    );
  });
  return [...new Map(found.map((one) => [labelOf(one), one])).values()];
}

function filesIn(path: string, depth: number): string[] {
  const name = basename(path);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats && FILE_NAME.test(name) ? [path] : [];
  const isForeign = PLATFORM_FOLDER.test(name) && name !== PLATFORM_NAME;
  if (depth < 0 || isForeign) return [];
  return readdirSync(path).flatMap((entry) => filesIn(join(path, entry), depth - 1));
}

/** The provider does not report its version, so it is taken from where the CLIs take it. */
function identify(executable: string): Found {
  const [, spelt, inName] = FILE_NAME.exec(basename(executable)) ?? [];
  const name = NAMES.find((known) => known === spelt) ?? "google";
  const version = inName ?? basename(dirname(dirname(executable)));
  if (!VERSION.test(version)) {
    throw new Error(`Cannot tell the version of ${executable}. Rename it to terraform-provider-${name}_vX.Y.Z.`);
  }
  assertRecent({ name, version }, executable);
  return { name, version, executable };
}

/** `what` is where the version was read. */
export function assertRecent(target: Target, what: string): void {
  if (majorOf(target.version) >= OLDEST_MAJOR) return;
  throw new Error(
    `${what} is ${labelOf(target)}, and drop-in mode needs ${OLDEST_MAJOR}.0 or later. Older major versions have ` +
      "other defaults, and give the state another meaning.",
  );
}

/** Where a mirror of archives, such as `providers mirror` writes, has it for this machine. */
export const archiveIn = (mirror: string, host: string, { name, version }: Target): string =>
  join(mirror, host, "hashicorp", name, `terraform-provider-${name}_${version}_${PLATFORM_NAME}.zip`);
