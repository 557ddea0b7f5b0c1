// Builds dist/ when npm packs this folder, or installs it from a git URL or a path.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const { env } = process;
const isGlobal = env.npm_config_global === "true" || env.npm_config_location === "global";
// npm sets this variable while it works in its temporary clone of a git URL.
if (env._PACOTE_NO_PREPARE_ && isGlobal && env.npm_config_install_links !== "true") {
  console.error("npm would link `steady` to a temporary clone, and then delete it. Run it again with --install-links.");
  process.exit(1);
}

// npm hands its flags down in the environment. These would misdirect the `npm ci` that a fresh clone needs,
// which must not run this script again either.
const forDependencies = {
  ...env,
  npm_config_global: "false",
  npm_config_location: "project",
  npm_config_dry_run: "false",
  npm_config_ignore_scripts: "true",
};

for (const name of ["ensure-dependencies.mjs", "build.mjs"]) {
  const script = fileURLToPath(new URL(name, import.meta.url));
  // Standard output belongs to the outer command, as for `npm pack --json`.
  const { status } = spawnSync(process.execPath, [script], { env: forDependencies, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
