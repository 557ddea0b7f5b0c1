// Lists the arguments and outputs that a release of the incumbent has, and Steady lacks.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf } from "../../src/core/diagnostic.ts";
import { dataSources, resources } from "../../src/provider/catalogue.ts";
import { provider } from "../../src/provider/settings.ts";
import { gapsInExecutable } from "./executable.ts";
import { gapsInTypings } from "./typings.ts";

const USAGE = "Usage: npm run gaps -- PATH\nPATH is a provider's executable, or the folder of the package @pulumi/gcp.";

async function gapsAt([given, ...rest]: string[]): Promise<string[]> {
  if (!given || rest.length > 0) throw new Error(USAGE);
  // npm runs a script in the package's folder.
  const path = resolve(process.env.INIT_CWD ?? "", given);
  const gaps = statSync(path).isDirectory()
    ? gapsInTypings(path, resources)
    : await gapsInExecutable(path, { provider, resources, dataSources });
  return [...gaps].flatMap(([type, paths]) => paths.map((one) => `${type}.${one}`));
}

/** The exit code is 0 if nothing is lacking, 2 if something is, and 1 on an error. */
export async function main(parameters: string[]): Promise<number> {
  try {
    const gaps = await gapsAt(parameters);
    for (const gap of gaps) console.log(gap);
    return gaps.length > 0 ? 2 : 0;
  } catch (cause) {
    console.error(messageOf(cause));
    return 1;
  }
}
