// The protocol shows `replace_triggered_by` only in a second plan call, which an error in the first one prevents.
import { join } from "node:path";
import { asList, at, textAt } from "../core/value.ts";
import { configMentions, jsonIn } from "./folder.ts";

/** Whether the root module, or one that `init` has installed, mentions a trigger. */
export function configHasTriggers(dataFolder: string): boolean {
  const manifest = jsonIn(join(dataFolder, "modules", "modules.json"));
  const folders = [".", ...asList(at(manifest, "Modules")).map((module) => textAt(module, "Dir"))];
  return folders.some((folder) => configMentions(folder, /replace_triggered_by/));
}
