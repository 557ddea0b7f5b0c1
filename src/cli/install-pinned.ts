// Drop-in mode for a project: the real providers come from its pin file, and its lock file gets Steady's checksum.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError, messageOf } from "../core/diagnostic.ts";
import { labelOf } from "../terraform/dropin/files.ts";
import { checksumOf, digestsOf } from "./install-checksum.ts";
import { configuredConstraints, satisfies } from "./install-constraints.ts";
import { type InstalledDropIn, installUpstreams, packageFiles } from "./install-drop-in.ts";
import { builtFiles, explained, type File, withReceipt } from "./install-files.ts";
import { LOCK_FILE, lockedConstraints, readLock, rewriteLock } from "./install-lock.ts";
import { hasArchiveSums, PIN_FILE, type Pin, readPins, sourceOf, writePins } from "./install-pin.ts";
import { assertRecent } from "./install-upstreams.ts";
import { type Verified, verifiedUpstream, type Wanted } from "./install-verify.ts";

export interface PinnedOptions {
  /** The root module's folder. */
  project: string;
  /** The mirror. */
  dir: string;
  /** Writes the pin file and the lock file: for this version, or with `true` for those in the lock file. */
  pin?: string | true;
  upstream?: readonly string[];
  /** The built provider, as for `install`. */
  from?: string;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

export interface InstalledPinned extends InstalledDropIn {
  /** In the lock file and not in the pin file, so the real provider serves them. */
  unpinned: string[];
  /** Pinned as `upstream` had them, with no checksum or signature to hold them to. */
  unchecked: string[];
}

const REPIN = "`steady install --drop-in --pin`";

/** Changes neither the mirror nor the project unless every upstream has matched and answered. Throws `InputError`. */
export async function installPinned(options: PinnedOptions): Promise<InstalledPinned> {
  const { project, dir, pin, upstream = [], env, signal } = options;
  const summary = `Cannot install into ${dir}`;
  const [pins, locked] = [readPins(project), readLock(project)];
  const built = explained(summary, () => builtFiles(options.from));
  const wanted = pin ? toPin(locked, pins, pin) : agreed(pins, locked, built);
  for (const one of wanted) explained(summary, () => assertRecent(one, "The provider to pin"));
  if (typeof pin === "string") for (const one of wanted) assertAllowed(one, project, env);

  const scratch = mkdtempSync(join(tmpdir(), "steady-"));
  try {
    const verified: Verified[] = [];
    for (const one of wanted) {
      const found = await verifiedUpstream(one, { dir, upstream, scratch, env, signal }).catch((cause) => {
        throw new InputError(summary, messageOf(cause));
      });
      verified.push(found);
    }
    signal?.throwIfAborted();
    // The mirror keeps one copy of a version, for both registries.
    const installed = await installUpstreams(
      dir,
      [...new Map(verified.map((one) => [labelOf(one), one])).values()],
      built,
    );
    if (pin) {
      explained(`Cannot write to ${project}`, () => {
        // In this order, the real checksums are always in one of the two files.
        writePins(project, verified);
        rewriteLock(
          project,
          verified.map((one) => ({ ...one, hashes: [checksumAs(one, built)] })),
        );
      });
    }
    const unchecked = wanted.filter(({ hashes }) => hashes.length === 0 && upstream.length > 0).map(labelOf);
    return { ...installed, unchecked, unpinned: locked.filter((one) => !entryFor(one, wanted)).map(labelOf) };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

const entryFor = (one: Pin, among: Pin[]) => among.find((other) => sourceOf(other) === sourceOf(one));

const checksumAs = (pin: Pin, built: File[]) => checksumOf(digestsOf(withReceipt(packageFiles(built, pin))));

const asPinned = (pin: Pin): Wanted => ({ ...pin, file: PIN_FILE, advice: "It may have been tampered with." });

/** The config comes first, as the lock file still has the old constraints in the middle of an upgrade. */
function assertAllowed(pin: Pin, project: string, env: NodeJS.ProcessEnv): void {
  const configured = explained(`Cannot read the config in ${project}`, () =>
    configuredConstraints(project, pin.name, env),
  );
  const constraints = configured.length > 0 ? configured : [{ text: lockedConstraints(project, pin), file: LOCK_FILE }];
  const broken = constraints.find(({ text }) => !satisfies(pin.version, text));
  if (!broken) return;
  const remedy =
    configured.length > 0
      ? "change the constraint first. After a change of a module's version, run `tofu get -update`"
      : "delete that line if the config no longer has the constraint";
  throw new InputError(
    `${labelOf(pin)} does not meet ${JSON.stringify(broken.text)} in ${broken.file}`,
    `\`init\` would refuse it. Pin a version that does, or ${remedy}.`,
  );
}

function toPin(locked: Pin[], pins: Pin[], choice: string | true): Wanted[] {
  if (locked.length === 0) {
    throw new InputError(
      "Nothing to pin",
      `No ${LOCK_FILE} in this folder has hashicorp/google or hashicorp/google-beta. Run \`tofu init\` or ` +
        "`terraform init` first, in the root module.",
    );
  }
  return locked.map((entry) => {
    const version = choice === true ? entry.version : choice;
    const pinned = entryFor(entry, pins);
    // A version that is pinned is never trusted anew.
    if (pinned?.version === version) return asPinned(pinned);
    // Steady's drop-in has no archive, so a block with an archive's checksum is the real provider's.
    const isReal = hasArchiveSums(entry);
    const hashes = version === entry.version && (isReal || choice === true) ? entry.hashes : [];
    const advice = isReal
      ? "It may have been tampered with."
      : `It may have been tampered with. If those checksums are of Steady's drop-in, give \`--pin ${version}\`.`;
    return { ...entry, version, hashes, file: LOCK_FILE, advice };
  });
}

/** `init` would refuse these too, but in words that blame the provider, and after the mirror has been changed. */
function agreed(pins: Pin[], locked: Pin[], built: File[]): Wanted[] {
  for (const pin of pins) {
    const entry = entryFor(pin, locked);
    if (entry && entry.version !== pin.version) {
      throw new InputError(
        `${LOCK_FILE} has ${labelOf(entry)}, and ${PIN_FILE} has ${pin.version}`,
        `Run ${REPIN} to move to ${entry.version}, and commit both files.`,
      );
    }
    if (entry?.hashes.length && !entry.hashes.includes(checksumAs(pin, built))) {
      throw new InputError(
        `${LOCK_FILE} does not have this build of Steady as ${labelOf(pin)}`,
        `Use the build that wrote it, or run ${REPIN} to move to this one, and commit the lock file.`,
      );
    }
  }
  return pins.map(asPinned);
}
