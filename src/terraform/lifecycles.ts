// What the config's `lifecycle` blocks may say. The protocol shows `replace_triggered_by` only in a second plan call,
// which an error in the first one prevents, and `create_before_destroy` never.
import { join } from "node:path";
import { asList, at, textAt } from "../core/value.ts";
import { configMentions, jsonIn } from "./folder.ts";

/** Whether the root module, or one that `init` has installed, has this text. */
function anyModuleMentions(dataFolder: string, pattern: RegExp): boolean {
  const manifest = jsonIn(join(dataFolder, "modules", "modules.json"));
  const folders = [".", ...asList(at(manifest, "Modules")).map((module) => textAt(module, "Dir"))];
  return folders.some((folder) => configMentions(folder, pattern));
}

export const configHasTriggers = (dataFolder: string): boolean => anyModuleMentions(dataFolder, /replace_triggered_by/);

/**
 * An object inherits `create_before_destroy` from whatever depends on it, so only a config that has it nowhere is sure.
 * Files that do not even name the type are not the config that the engine is running.
 */
export const configDeletesFirst = (dataFolder: string, type: string): boolean =>
  anyModuleMentions(dataFolder, new RegExp(`\\b${type}\\b`)) && !anyModuleMentions(dataFolder, /create_before_destroy/);
