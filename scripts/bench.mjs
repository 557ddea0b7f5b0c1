// Builds Steady, the floor and the benchmark itself into a scratch folder, and runs it.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import * as esbuild from "esbuild";
import { build, bundleServing, writeFiles } from "./build.mjs";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
// Inside the checkout, where the benchmark finds the programs that the tests have installed.
mkdirSync(join(ROOT, ".tools"), { recursive: true });
const scratch = mkdtempSync(join(ROOT, ".tools", "bench-"));
const [dist, floor, outfile] = ["dist", "floor", "bench.mjs"].map((name) => join(scratch, name));
try {
  await build(dist);
  writeFiles(floor, await bundleServing("bench/floor.ts"));
  const entryPoints = [join(ROOT, "bench/main.ts")];
  await esbuild.build({ entryPoints, outfile, bundle: true, platform: "node", format: "esm", packages: "external" });
  const { bench } = await import(pathToFileURL(outfile));
  await bench({ dist, floor, scratch }, process.argv.slice(2));
} catch (cause) {
  console.error(cause.message);
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
