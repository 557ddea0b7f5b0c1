// The protocol shows `replace_triggered_by` only in a second plan call, which an error in the first one prevents.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { asList, at, textAt } from "../core/value.ts";

const CONFIG_FILE = /\.(tf|tofu)(\.json)?$/;

function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

/** Whether the root module, or one that `init` has installed, mentions a trigger. A file that cannot be read has none. */
export function configHasTriggers(dataFolder: string): boolean {
  const manifest = orElse(() => JSON.parse(readFileSync(join(dataFolder, "modules", "modules.json"), "utf8")), {});
  const folders = [".", ...asList(at(manifest, "Modules")).map((module) => textAt(module, "Dir"))];
  return folders.some((folder) =>
    orElse(() => readdirSync(folder), [])
      .filter((name) => CONFIG_FILE.test(name))
      .some((name) => orElse(() => readFileSync(join(folder, name)).includes("replace_triggered_by"), false)),
  );
}
