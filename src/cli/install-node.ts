// The Node that runs this command, as files that can go to another machine.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { File } from "./install-files.ts";

export interface Runtime {
  execPath: string;
  /** How it was built. */
  config: { variables: object };
}

const LICENCE = "NODE-LICENSE.txt";
/** From the executable's folder: our own copy, nodejs.org's archives, and Linux packages. */
const LICENCE_PLACES = [LICENCE, "../LICENSE", "../share/doc/nodejs/LICENSE", "../share/licenses/nodejs/LICENSE"];
/** Under a prefix such as /usr/local, a file of that name may be another program's. */
const LICENCE_OPENING = "Node.js is licensed for use as follows";
const ADVICE = "Run this with a Node from nodejs.org, as nvm and actions/setup-node install it.";

export function nodeFiles({ execPath, config }: Runtime = process): File[] {
  const outside = Object.entries(config.variables).flatMap(([name, value]) => {
    if (name === "icu_gyp_path") return String(value).includes("icu-system") ? "icu" : [];
    return String(value) === "true" && /^node_shared(_|$)/.test(name) ? name.slice(12) || "libnode" : [];
  });
  if (outside.length > 0) {
    throw new Error(`${execPath} needs libraries that a copy would lack (${outside.join(", ")}). ${ADVICE}`);
  }
  const licence = LICENCE_PLACES.map((place) => join(dirname(execPath), place))
    .filter(existsSync)
    .map((file) => readFileSync(file))
    .find((bytes) => bytes.includes(LICENCE_OPENING));
  if (!licence) throw new Error(`${execPath} has no licence beside it, and a copy must carry one. ${ADVICE}`);
  return [
    { name: "node", bytes: readFileSync(execPath), executable: true },
    { name: LICENCE, bytes: licence },
  ];
}
