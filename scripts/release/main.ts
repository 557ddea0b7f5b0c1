// `npm run release`: this platform's archive, and the sums and the site for all the archives beside it.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Command, CommanderError } from "commander";
import { builtFiles, replaceFile } from "../../src/cli/install-files.ts";
import { standaloneFiles } from "../../src/cli/install-standalone.ts";
import { packageRoot } from "../../src/cli/package.ts";
import { PLATFORM_NAME } from "../../src/cli/programs/catalogue.ts";
import { folder } from "../../src/cli/usage/arguments.ts";
import { InputError, messageOf } from "../../src/core/diagnostic.ts";
import { VERSION } from "../../src/provider/version.ts";
import { PROVIDER_SOURCE } from "../../src/terraform/source.ts";
import { archivesIn, executableOf, stemOf, zip } from "./archive.ts";
import { openSigner, PASSPHRASE } from "./signer.ts";
import { isSigned, publish, SITE } from "./site.ts";

const TYPE = "steady";

interface Options {
  out?: string;
  key?: string;
  build: boolean;
}

export async function main(parameters: string[]): Promise<number> {
  try {
    await new Command("npm run release --")
      .option("--out <dir>", "where the archives are, and all else goes (default: release/ in the clone)", folder)
      .option("--key <file>", `an ASCII-armored OpenPGP private key; its passphrase goes in ${PASSPHRASE}`)
      .option("--no-build", "add no archive for this platform")
      .exitOverride()
      .action(release)
      .parseAsync(parameters, { from: "user" });
    return 0;
  } catch (cause) {
    if (cause instanceof CommanderError) return cause.exitCode;
    console.error(`error: ${cause instanceof InputError ? `${cause.summary}: ` : ""}${messageOf(cause)}`);
    return 1;
  }
}

async function release({ key, build, ...options }: Options): Promise<void> {
  // npm runs a script in the package's folder, and not where the user typed the paths.
  const typed = (path: string) => resolve(process.env.INIT_CWD ?? ".", path);
  const out = options.out === undefined ? join(packageRoot(), "release") : typed(options.out);
  if (key === "") throw new Error("--key is empty. Give the key's file.");
  const signer = key === undefined ? undefined : await openSigner(typed(key), process.env[PASSPHRASE]);
  if (!signer && isSigned(out)) {
    throw new Error(`${out} holds a signed release, and new sums would not match its signatures. Give --key.`);
  }
  if (build) await addArchive(out);
  const archives = archivesIn(out, TYPE);
  if (archives.length === 0) throw new Error(`${out} holds no archive. Put some there, or leave out --no-build.`);
  await publish(out, PROVIDER_SOURCE, archives, signer);

  for (const { name, h1 } of archives) console.log(`${name}  ${h1}`);
  const serves = signer ? `and a registry, signed with key ${signer.keyId}` : "only. A registry needs --key";
  console.log(`${join(out, SITE)} is a network mirror ${serves}.`);
}

async function addArchive(out: string): Promise<void> {
  const file = join(out, `${stemOf(TYPE, VERSION)}_${PLATFORM_NAME}.zip`);
  const dist = mkdtempSync(join(tmpdir(), "steady-"));
  try {
    // Not bundled with this script, because it finds the sources from its own place.
    const script = pathToFileURL(join(packageRoot(), "scripts/build.mjs")).href;
    const { build }: { build(outDir: string): Promise<void> } = await import(script);
    await build(dist);
    const from = join(dist, "provider");
    const provider = builtFiles(from).map((one) =>
      one.executable ? { ...one, name: executableOf(TYPE, VERSION) } : one,
    );
    const bytes = zip([...provider, ...standaloneFiles(from)]);
    if (existsSync(file) && !readFileSync(file).equals(bytes)) {
      throw new Error(
        `${file} is another build of this version, and lock files may have its checksum. Raise the version in ` +
          "package.json, or delete that file if it was never published.",
      );
    }
    mkdirSync(out, { recursive: true });
    replaceFile(file, { bytes });
  } finally {
    rmSync(dist, { recursive: true, force: true });
  }
}
