import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const isOurs = (manifest: string) =>
  existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).name === "steady-gcp";

/** The checkout or the installed package that this code runs from, bundled or not. */
export function packageRoot(): string {
  const start = dirname(fileURLToPath(import.meta.url));
  for (let folder = start; folder !== dirname(folder); folder = dirname(folder)) {
    if (isOurs(join(folder, "package.json"))) return folder;
  }
  throw new Error(`${start} is not inside the steady-gcp package. Install the package again.`);
}
