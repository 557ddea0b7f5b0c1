import { accessSync, constants, lstatSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { InputError } from "../core/diagnostic.ts";

/** Checks before a long run that its result will have a place, and gives the function that writes it there. */
export function newFile(file: string): (text: string) => void {
  const refuse = (why: string) => new InputError(`Cannot write ${JSON.stringify(file)}`, why);
  try {
    accessSync(`${dirname(file)}/`, constants.W_OK);
  } catch {
    throw refuse("Its folder does not exist, or you may not write there.");
  }
  if (lstatSync(file, { throwIfNoEntry: false })) throw refuse("It exists. Remove it, or choose another name.");
  return (text) => writeFileSync(file, text, { flag: "wx", mode: 0o600 });
}
