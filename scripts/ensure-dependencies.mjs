// Lets every npm script work in a fresh clone, and after a pull that changed the dependencies.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const readJson = (...path) => JSON.parse(readFileSync(join(root, ...path), "utf8"));

const { packages } = readJson("package-lock.json");
const isInstalled = (name) => {
  const folder = `node_modules/${name}`;
  if (!existsSync(join(root, folder, "package.json"))) return false;
  return readJson(folder, "package.json").version === packages[folder]?.version;
};

if (!Object.keys(readJson("package.json").devDependencies).every(isInstalled)) {
  console.error("Installing dependencies with npm ci");
  const args = ["ci", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"];
  const { status, error } = spawnSync("npm", args, { cwd: root, stdio: "inherit" });
  if (error) console.error(`Could not run npm: ${error.message}`);
  process.exit(status ?? 1);
}
