// Builds the provider and the command line. The output depends only on the sources and the lock file.
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import * as esbuild from "esbuild";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const LAUNCHER = join(ROOT, "src/terraform/launcher");
// CommonJS libraries call require() for Node's own modules, and an ES module has none.
const REQUIRE =
  'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);';

/** Writes `provider/` and `cli.js` into `outDir`. */
export async function build(outDir = join(ROOT, "dist")) {
  const [provider, cli] = await Promise.all([
    bundleProvider("src/terraform/main.ts"),
    existsSync(join(ROOT, "src/cli/main.ts")) ? bundleCli() : new Map(),
  ]);
  // Chunks are named by content, so old ones would pile up.
  rmSync(join(outDir, "provider"), { recursive: true, force: true });
  writeFiles(join(outDir, "provider"), provider);
  writeFiles(outDir, cli);
}

/** The files of a self-contained provider, by name. What is imported dynamically goes into chunks of its own. */
export async function bundleProvider(entry) {
  const files = await bundle({ entryPoints: { main: entry }, splitting: true, outExtension: { ".js": ".mjs" } });
  for (const name of readdirSync(LAUNCHER)) files.set(name, readFileSync(join(LAUNCHER, name), "utf8"));
  return files;
}

async function bundleCli() {
  const files = await bundle({ entryPoints: { cli: "src/cli/main.ts" } });
  files.set("cli.js", files.get("cli.js").replace(/^(#!.*\n)?/, "#!/usr/bin/env node\n"));
  // So that cli.js is an ES module wherever the folder is.
  return files.set("package.json", '{ "type": "module" }\n');
}

async function bundle(options) {
  const { outputFiles, metafile } = await esbuild.build({
    absWorkingDir: ROOT,
    outdir: "dist",
    write: false,
    metafile: true,
    bundle: true,
    platform: "node",
    target: "node20",
    format: "esm",
    banner: { js: REQUIRE },
    // Names stay, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    legalComments: "none",
    // Else a linked node_modules would put its real path into the output.
    preserveSymlinks: true,
    logLevel: "warning",
    ...options,
  });
  const files = new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
  return files.set("THIRD-PARTY-LICENSES.txt", licencesOf(Object.keys(metafile.inputs)));
}

function licencesOf(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const read = (name) => readFileSync(join(ROOT, folder, name), "utf8");
    const { name, version, license } = JSON.parse(read("package.json"));
    const texts = readdirSync(join(ROOT, folder)).filter((file) => /^(licen[cs]e|notice)(\.|$)/i.test(file));
    return [`${name} ${version} (${license})`, ...texts.sort().map(read)].join("\n\n");
  });
  return `${notices.join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}

export function writeFiles(folder, files) {
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of files) {
    writeFileSync(join(folder, name), text);
    chmodSync(join(folder, name), text.startsWith("#!") ? 0o755 : 0o644);
  }
}

if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) await build();
