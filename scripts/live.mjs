// Bundles and runs test/live/main.ts, in this process, so that Ctrl-C reaches its clean-up.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { buildSync } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
// Inside the repository, where the bundle finds its packages.
mkdirSync(join(root, ".tools"), { recursive: true });
const folder = mkdtempSync(join(root, ".tools", "live-"));
try {
  const outfile = join(folder, "main.mjs");
  const entryPoints = [join(root, "test/live/main.ts")];
  buildSync({ entryPoints, outfile, bundle: true, packages: "external", platform: "node", format: "esm" });
  const live = await import(pathToFileURL(outfile).href);
  process.exitCode = await live.main(process.argv.slice(2));
} finally {
  rmSync(folder, { recursive: true, force: true });
}
