// The values that a run gives its variables. Several commands of the engine read them, and a pipe can be read only once.
import { mkdtemp, readFile, stat, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { InputError, messageOf } from "../../core/diagnostic.ts";
import { type Flag, flagOf, flagsIn } from "./flags.ts";

export interface Given {
  /** `-var` and `-var-file` of the command line. */
  variables: string[];
  /** All the flags from the environment. */
  flags: Flag[];
  /** Each value, and the text of each file. */
  texts: string[];
}

const FILE_FLAG = "-var-file=";
/** These name another file in each process. */
const DESCRIPTOR = /^\/(dev\/(fd\/|stdin$)|proc\/)/;

/** Puts a file in `scratch` in the place of each pipe. */
export async function settle(
  variables: string[],
  env: NodeJS.ProcessEnv,
  dir: string,
  scratch: string,
): Promise<Given> {
  const texts = Object.entries(env).flatMap(([name, value]) => (name.startsWith("TF_VAR_") && value ? value : []));
  const kept = new Map<string, string>();

  async function lasting(file: string): Promise<string> {
    const path = resolve(dir, file);
    const known = kept.get(path);
    if (known) return known;
    const stats = await stat(path).catch(() => undefined);
    // The engine says what is wrong with it.
    if (!stats || stats.isDirectory()) return file;
    const bytes = await readFile(path).catch((cause) => {
      throw new InputError(`Cannot read ${JSON.stringify(file)}`, messageOf(cause));
    });
    texts.push(bytes.toString());
    if (stats.isFile() && !DESCRIPTOR.test(path)) return file;
    // The name says whether it is JSON.
    const place = join(await mkdtemp(join(scratch, "variables-")), basename(path));
    await writeFile(place, bytes);
    kept.set(path, place);
    return place;
  }

  const given: Given = { variables: [], flags: [], texts };
  for (const flag of flagsIn(env)) {
    if (flag.name === "var") texts.push(flag.value);
    given.flags.push(flag.name === "var-file" ? flagOf(flag.name, await lasting(flag.value)) : flag);
  }
  for (const argument of variables) {
    const isFile = argument.startsWith(FILE_FLAG);
    if (!isFile) texts.push(argument);
    given.variables.push(isFile ? FILE_FLAG + (await lasting(argument.slice(FILE_FLAG.length))) : argument);
  }
  return given;
}
