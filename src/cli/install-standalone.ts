// What a machine without Node needs beside the provider: Node itself, and the `steady` command.
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import {
  assertFree,
  BUILT_PROVIDER,
  builtFiles,
  explained,
  type File,
  foldersUnder,
  namesIn,
  PLATFORMS,
  removeFolders,
  writeFolder,
} from "./install-files.ts";
import { nodeFiles } from "./install-node.ts";
import { packageRoot } from "./package.ts";
import { PLATFORM_NAME } from "./programs/catalogue.ts";

/** In a mirror, it has a folder for each platform. The provider's launcher knows this name too. */
export const STANDALONE = "steady-standalone";
const COMMAND = `#!/bin/sh
self=$0
[ -L "$self" ] && self=$(readlink -f "$self")
case $self in
  */*) here=\${self%/*} ;;
  *) here=. ;;
esac
exec "$here/node" "$here/cli/cli.js" "$@"
`;

export const commandIn = (mirror: string): string => join(mirror, STANDALONE, PLATFORM_NAME, "steady");

/** Whether this command is itself a standalone one. Its machine may then have no other Node. */
export const runsStandalone = (): boolean => packageRoot() === join(dirname(process.execPath), "cli");

/** Their names are paths. `from` is the built provider, as for `install`. */
export function standaloneFiles(from = BUILT_PROVIDER): File[] {
  if (!PLATFORMS.includes(PLATFORM_NAME)) {
    throw new Error(`This machine is ${PLATFORM_NAME}, and Steady is packaged for ${PLATFORMS.join(", ")}.`);
  }
  const root = packageRoot();
  const examples = namesIn(join(root, "examples/vm")).filter((name) => name.endsWith(".tf"));
  const read = (folder: string, names: string[]) =>
    names.map((name) => ({ name, bytes: readFileSync(join(folder, name)) }));
  const cli = [
    ...builtFiles(from).map((file) => ({ ...file, name: `provider/${file.name}` })),
    ...read(dirname(from), ["cli.js", "THIRD-PARTY-LICENSES.txt"]),
    ...read(root, ["package.json", "LICENSE", "README.md", ...examples.map((name) => `examples/vm/${name}`)]),
  ];
  return [
    ...nodeFiles(),
    { name: "steady", bytes: Buffer.from(COMMAND), executable: true },
    ...cli.map((file) => ({ ...file, name: `cli/${file.name}` })),
  ];
}

/** Checks all that it can, and gives a function that writes. Both throw `InputError`. */
export function prepareStandalone(mirror: string): () => void {
  const [top, summary] = [dirname(commandIn(mirror)), `Cannot install into ${mirror}`];
  const folders = new Map<string, File[]>([[top, []]]);
  const filesIn = (folder: string): File[] => {
    const files = folders.get(folder) ?? [];
    // A folder that holds only folders needs a receipt too, and needs it first.
    if (!folders.has(folder)) filesIn(dirname(folder));
    folders.set(folder, files);
    return files;
  };
  explained(summary, () => {
    for (const file of standaloneFiles())
      filesIn(dirname(join(top, file.name))).push({ ...file, name: basename(file.name) });
    assertFree([...folders.keys()]);
  });
  return () =>
    explained(summary, () => {
      removeFolders(
        foldersUnder(top).filter((folder) => !folders.has(folder)),
        top,
      );
      for (const [folder, files] of folders) writeFolder(folder, files);
    });
}
