// Gets the real provider that a pin names, and holds it to the pin's checksums before anything runs it.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { EXECUTABLE_FILE, labelOf, type Origin, upstreamFolder } from "../terraform/dropin/files.ts";
import { intactOrigin } from "../terraform/dropin/installation.ts";
import { checksumOf, digestsOf } from "./install-checksum.ts";
import { type Fetching, fetchUpstream, type Mirror, Mismatch } from "./install-fetch.ts";
import { hasArchiveSums, PIN_FILE, type Pin } from "./install-pin.ts";
import { archiveIn, type Found, findUpstreams } from "./install-upstreams.ts";
import { PLATFORM_NAME } from "./programs/catalogue.ts";

/** A pin, and what to say of its checksums if a provider does not match them. One with none takes any provider. */
export interface Wanted extends Pin {
  /** The file that they are from. */
  file: string;
  advice: string;
}

/** With the checksums that are known once it has been seen. */
export type Verified = Required<Found> & Pin;

export interface Sources extends Fetching {
  /** The mirror that is being installed into. */
  dir: string;
  /** As given to `--upstream`. */
  upstream: readonly string[];
}

export const isUrl = (text: string): boolean => /^https?:\/\//i.test(text);

export async function verifiedUpstream(wanted: Wanted, sources: Sources): Promise<Verified> {
  const mirror = mirrorAmong(sources.upstream, wanted);
  if (sources.upstream.length > 0 && !mirror) return unpacked(wanted, sources.upstream);
  const kept = keptCopy(wanted, sources.dir);
  if (kept) return kept;
  const { folder, hashes } = await fetchUpstream(wanted, mirror, sources).catch((cause) => {
    if (!(cause instanceof Mismatch)) throw cause;
    const hints = hasArchiveSums(wanted)
      ? []
      : ["That file has no zh: checksums, so it may also just lack this platform."];
    throw refusal(wanted, `The download from ${sources.upstream[0] ?? wanted.host}`, ...hints);
  });
  // The engine has matched the archive, and has added the checksum of what it unpacked.
  const found = unpacked({ ...wanted, hashes }, [folder]);
  // It also adds what the registry now says of other platforms, which must not widen a pin.
  const learnt = wanted.file === PIN_FILE ? [checksumOf(found.origin.digests)] : hashes;
  return { ...found, hashes: [...new Set([...wanted.hashes, ...learnt])] };
}

function mirrorAmong(upstream: readonly string[], pin: Pin): Mirror | undefined {
  const given = upstream.find((one) => isUrl(one) || existsSync(archiveIn(one, pin.host, pin)));
  if (given === undefined) return undefined;
  if (upstream.length > 1) throw new Error(`${given} is a mirror, so it must be the only --upstream.`);
  if (!isUrl(given)) return { path: resolve(given) };
  if (!/^https:/i.test(given)) throw new Error(`The engines take a network mirror only over HTTPS, and not ${given}.`);
  return { url: given.replace(/\/?$/, "/") };
}

function keptCopy(pin: Pin, dir: string): Verified | undefined {
  const folder = upstreamFolder(dir, pin);
  try {
    const origin = intactOrigin(folder);
    if (!origin || !pin.hashes.includes(checksumOf(origin.digests))) return undefined;
    return { ...pin, origin, executable: join(folder, EXECUTABLE_FILE) };
  } catch {
    // There is none, or an earlier release has left it with no record.
    return undefined;
  }
}

function unpacked(wanted: Wanted, paths: readonly string[]): Verified {
  const all = findUpstreams(paths);
  const found = all.find((one) => labelOf(one) === labelOf(wanted));
  if (!found) {
    throw new Error(`${wanted.file} has ${labelOf(wanted)}, and --upstream only ${all.map(labelOf).join(", ")}.`);
  }
  const origin = originOf(found.executable);
  const checksum = checksumOf(origin.digests);
  if (wanted.hashes.length === 0) return { ...wanted, ...found, origin, hashes: [checksum] };
  if (wanted.hashes.includes(checksum)) return { ...wanted, ...found, origin };
  const hint = "An unpacked provider can match only an h1: checksum of its own platform, with all its package's files.";
  throw refusal(wanted, `${found.executable} (${checksum})`, hint);
}

function originOf(executable: string): Origin {
  const folder = dirname(executable);
  const names =
    basename(folder) === PLATFORM_NAME
      ? readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) =>
          statSync(join(folder, name)).isFile(),
        )
      : [basename(executable)];
  const files = names.sort().map((name) => ({ name, bytes: readFileSync(join(folder, name)) }));
  return { executable: basename(executable), digests: digestsOf(files) };
}

function refusal(wanted: Wanted, what: string, ...hints: string[]): Error {
  const verdict = `${what} matches no checksum that ${wanted.file} has for ${labelOf(wanted)}, so it was not run.`;
  return new Error([verdict, wanted.advice, ...hints].join(" "));
}
