// Puts Steady into a filesystem mirror under the name and version of the real provider.
import { existsSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { InputError, messageOf } from "../core/diagnostic.ts";
import { dataSources, resources } from "../provider/catalogue.ts";
import { majorOf, NEWEST_MAJOR } from "../provider/incumbent/releases.ts";
import { provider } from "../provider/settings.ts";
import {
  digestOf,
  EXECUTABLE_FILE,
  FORMAT,
  HOSTS,
  IDENTITIES_FILE,
  labelOf,
  ORIGIN_FILE,
  SCHEMA_FILE,
  SURVEY_FILE,
  TARGET_FILE,
  type Target,
  UNTOUCHED_TIME,
  upstreamFolder,
} from "../terraform/dropin/files.ts";
import { type Surveyed, surveyUpstream } from "../terraform/dropin/survey.ts";
import { defaultMirror } from "./install.ts";
import { assertFree, builtFiles, explained, type File, PLATFORMS, writeFolder } from "./install-files.ts";
import { archiveIn, type Found, findUpstreams } from "./install-upstreams.ts";

export interface DropInOptions {
  /** The real provider's executable, or a folder that holds some. */
  upstream: string | readonly string[];
  /** The mirror. */
  dir?: string;
  /** The built provider, as for `install`. */
  from?: string;
}

export interface InstalledDropIn {
  dir: string;
  /** `onlyGuarded` are types of Steady's that this release stores in another schema version. */
  providers: (Target & { onlyGuarded: string[] })[];
}

/** Throws `InputError`. */
export async function installDropIn(options: DropInOptions): Promise<InstalledDropIn> {
  const dir = resolve(options.dir ?? defaultMirror());
  const summary = `Cannot install into ${dir}`;
  const built = explained(summary, () => builtFiles(options.from));
  const upstreams = explained(summary, () => findUpstreams([options.upstream].flat()));
  return installUpstreams(dir, upstreams, built);
}

/** Runs each upstream, and writes nothing unless all have answered. Throws `InputError`. */
export async function installUpstreams(dir: string, upstreams: Found[], built: File[]): Promise<InstalledDropIn> {
  const summary = `Cannot install into ${dir}`;
  for (const target of upstreams) explained(summary, () => assertVacant(dir, target));

  const surveyed: [Found, Surveyed][] = [];
  for (const found of upstreams) {
    const answer = await surveyUpstream(found.executable, { provider, resources, dataSources }).catch((cause) => {
      throw new InputError(summary, `${found.executable} ${messageOf(cause)}.`);
    });
    const differing = storedOtherwise(answer);
    if (differing.length > 0 && majorOf(found.version) > NEWEST_MAJOR) {
      throw new InputError(
        summary,
        `${labelOf(found)} stores ${differing.join(", ")} in a schema version that Steady lacks. This release of ` +
          `Steady knows the major versions up to ${NEWEST_MAJOR}. Upgrade Steady, or keep to ${NEWEST_MAJOR}.x.`,
      );
    }
    surveyed.push([found, answer]);
  }
  const providers = surveyed.map(([found, answer]) => {
    explained(summary, () => write(dir, found, answer, built));
    return { name: found.name, version: found.version, onlyGuarded: storedOtherwise(answer) };
  });
  return { dir, providers };
}

const storedOtherwise = ({ survey }: Surveyed): string[] =>
  resources
    .filter(({ type, version }) => (survey.resources[type]?.version ?? version) !== version)
    .map(({ type }) => type);

const packageFolders = (dir: string, { name, version }: Target) =>
  HOSTS.flatMap((host) => PLATFORMS.map((platform) => join(dir, host, "hashicorp", name, version, platform)));

function assertVacant(dir: string, target: Target): void {
  assertFree([...packageFolders(dir, target), upstreamFolder(dir, target)]);
  const rival = HOSTS.map((host) => archiveIn(dir, host, target)).find(existsSync);
  if (rival) throw new Error(`${rival} is the real provider, which the CLI might take instead. Move it away first.`);
}

const stored = (name: string, content: object): File => ({
  name,
  bytes: Buffer.from(`${JSON.stringify({ format: FORMAT, ...content })}\n`),
});

/** The package that the CLI takes for the real provider's. */
export const packageFiles = (built: File[], { name, version }: Target): File[] => [
  ...built.map((file) => (file.executable ? { ...file, name: `terraform-provider-${name}` } : file)),
  stored(TARGET_FILE, { name, version }),
];

function write(dir: string, found: Found, { schema, identities, survey }: Surveyed, built: File[]) {
  const [bytes, executable] = [readFileSync(found.executable), basename(found.executable)];
  // A copy, because the next `init` replaces the one under .terraform with a link to us.
  writeFolder(upstreamFolder(dir, found), [
    { name: EXECUTABLE_FILE, bytes, executable: true, modified: UNTOUCHED_TIME },
    stored(ORIGIN_FILE, found.origin ?? { executable, digests: { [executable]: digestOf(bytes) } }),
    { name: SCHEMA_FILE, bytes: schema },
    { name: IDENTITIES_FILE, bytes: identities },
    stored(SURVEY_FILE, survey),
  ]);
  for (const folder of packageFolders(dir, found)) writeFolder(folder, packageFiles(built, found));
}
