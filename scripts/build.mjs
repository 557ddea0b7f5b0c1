// Builds both providers, the Pulumi SDK and the command line. The output depends only on the sources and the lock file.
import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import * as esbuild from "esbuild";
import { fewChunks } from "./few-chunks.mjs";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const LAUNCHER = join(ROOT, "src/terraform/launcher");
// CommonJS libraries call require() for Node's own modules, and an ES module has none.
const REQUIRE =
  'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);';
const COMMON_JS = '{ "type": "commonjs" }\n';

/** Writes `provider/`, `pulumi/` and `cli.js` into `outDir`. */
export async function build(outDir = join(ROOT, "dist")) {
  const [provider, cli, plugin, sdk] = await Promise.all([
    bundleServing("src/terraform/main.ts", [fewChunks(ROOT)]),
    bundleCli(),
    bundlePlugin(),
    bundleSdk(),
  ]);
  // Chunks are named by content, so old ones would pile up.
  for (const folder of ["provider", "pulumi"]) rmSync(join(outDir, folder), { recursive: true, force: true });
  writeFiles(join(outDir, "provider"), provider);
  writeFiles(join(outDir, "pulumi/plugin"), plugin);
  writeFiles(join(outDir, "pulumi/sdk"), sdk);
  writeFiles(outDir, cli);
}

/** The files of a self-contained provider, by name. What is imported dynamically goes into chunks of its own. */
export async function bundleProvider(entry, plugins = []) {
  const files = await bundle({
    entryPoints: { main: entry },
    splitting: true,
    outExtension: { ".js": ".mjs" },
    plugins,
  });
  for (const name of readdirSync(LAUNCHER)) files.set(name, readFileSync(join(LAUNCHER, name), "utf8"));
  return files;
}

/** The same with the schema of Steady's types. */
export async function bundleServing(entry, plugins) {
  const [files, prebuilt] = await Promise.all([bundleProvider(entry, plugins), evaluate("src/terraform/prebuild.ts")]);
  return new Map([...files, ...Object.entries(prebuilt.files)]);
}

/** Pulumi's plugin, which needs nothing but Node. */
async function bundlePlugin() {
  const entryPoints = { main: "src/pulumi/main.ts" };
  const files = await bundle({ entryPoints, splitting: true, outExtension: { ".js": ".mjs" } });
  files.set("pulumi-resource-steady", '#!/usr/bin/env node\nimport("./main.mjs");\n');
  files.set("package.json", COMMON_JS);
  return files.set(
    "BUILD",
    createHash("sha256")
      .update(JSON.stringify([...files]))
      .digest("hex"),
  );
}

/** `steady-gcp/pulumi`: a fixed runtime, and what a generator that runs here takes from the declarations. */
async function bundleSdk() {
  const entryPoints = { runtime: "src/pulumi/sdk/runtime.ts" };
  const [runtime, generator] = await Promise.all([
    bundle({ entryPoints, format: "cjs", packages: "external" }),
    evaluate("src/pulumi/sdk/generate.ts"),
  ]);
  const generated = Object.entries(generator.sdkFiles());
  return new Map([["runtime.js", runtime.get("runtime.js")], ["package.json", COMMON_JS], ...generated]);
}

async function bundleCli() {
  const files = await bundle({ entryPoints: { cli: "src/cli/main.ts" } });
  files.set("cli.js", files.get("cli.js").replace(/^(#!.*\n)?/, "#!/usr/bin/env node\n"));
  // So that cli.js is an ES module wherever the folder is.
  return files.set("package.json", '{ "type": "module" }\n');
}

/** The exports of a source file that runs as part of the build. */
async function evaluate(entry) {
  const files = await bundle({ entryPoints: { entry } });
  return import(`data:text/javascript;base64,${Buffer.from(files.get("entry.js")).toString("base64")}`);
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
  const files = new Map(outputFiles.map(({ path, text }) => [basename(path), withRequire(text)]));
  return files.set("THIRD-PARTY-LICENSES.txt", licencesOf(Object.keys(metafile.inputs)));
}

/** Only the file that holds esbuild's stand-in for `require` gets it, as it costs time in each. */
const withRequire = (code) => (code.includes("typeof require") ? code.replace(/^(#!.*\n)?/, `$1${REQUIRE}\n`) : code);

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
  for (const [name, content] of files) {
    writeFileSync(join(folder, name), content);
    chmodSync(join(folder, name), typeof content === "string" && content.startsWith("#!") ? 0o755 : 0o644);
  }
}

if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) await build();
