// Usage: run.mjs ENTRY [ARGUMENTS]. Bundles a TypeScript file and calls its `main`, in this process, so that Ctrl-C
// reaches its clean-up.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { buildSync } from "esbuild";

const [entry, ...parameters] = process.argv.slice(2);
const root = fileURLToPath(new URL("..", import.meta.url));
// Inside the repository, where the bundle finds its packages.
mkdirSync(join(root, ".tools"), { recursive: true });
const folder = mkdtempSync(join(root, ".tools", "run-"));
try {
  const outfile = join(folder, "main.mjs");
  const entryPoints = [join(root, entry)];
  buildSync({ entryPoints, outfile, bundle: true, packages: "external", platform: "node", format: "esm" });
  const { main } = await import(pathToFileURL(outfile).href);
  process.exitCode = await main(parameters);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
