// A data source such as archive_file writes while it is planned, often to "../build". So a path that a config spells
// with ".." is copied too. It takes no parser, because a false match only copies more than was needed.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { CONFIG_FILE } from "./project.ts";
import { isWithin } from "./shadow.ts";

const UPWARDS = /(?:"|\$\{path\.(?:module|root|cwd)\}\/)((?:\.\/)?\.\.\/[^"$*?\n]*)/g;

function textsIn(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder)
    .filter((name) => CONFIG_FILE.test(name) || /\.tfvars(\.json)?$/.test(name))
    .map((name) => join(folder, name))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile())
    .map((file) => readFileSync(file, "utf8"));
}

/** A path is relative to its module or to the root module, so both readings count. */
export function mentionedPaths(root: string, modules: string[]): string[] {
  const paths = modules.flatMap((module) =>
    textsIn(module)
      .flatMap((text) => [...text.matchAll(UPWARDS)])
      .flatMap(([, path = ""]) => [resolve(module, path), resolve(root, path)]),
  );
  // A folder above a module is a real one in the copy already, and may be a whole home.
  return [...new Set(paths)].filter((path) => !modules.some((module) => isWithin(module, path)));
}
