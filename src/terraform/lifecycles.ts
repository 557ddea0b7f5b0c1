// What the config's `lifecycle` blocks may say. The protocol shows `replace_triggered_by` only in a second plan call,
// which an error in the first one prevents, and `create_before_destroy` never.
import { anyModuleMentions } from "./folder.ts";

export const configHasTriggers = (dataFolder: string): boolean => anyModuleMentions(dataFolder, /replace_triggered_by/);

/**
 * An object inherits `create_before_destroy` from whatever depends on it, so only a config that has it nowhere is sure.
 * Files that do not even name the type are not the config that the engine is running.
 */
export const configDeletesFirst = (dataFolder: string, type: string): boolean =>
  anyModuleMentions(dataFolder, new RegExp(`\\b${type}\\b`)) && !anyModuleMentions(dataFolder, /create_before_destroy/);
