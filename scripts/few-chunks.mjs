// esbuild makes a chunk for each combination of dynamic imports that share a file, and Node spends most of a
// millisecond on each chunk at every start. Files that all those imports share make one chunk. So this plugin has
// each of them import what is loaded before it anyway, and the small files that many of them need.
import { readdirSync } from "node:fs";
import { join, relative } from "node:path";

const MAIN = "src/terraform/main.ts";
/** It must not wait for the common files. */
const EARLY = "src/terraform/dropin/early-start.ts";
/** What main.ts loads for any call but that for the schema. All later imports follow it. */
const OPEN = "src/terraform/open.ts";
const COMMON_FOLDERS = ["src/google", "src/google/kinds", "src/parts/common"];
const NAMESPACE = "with-common";

export function fewChunks(root) {
  const filesIn = (folder) =>
    readdirSync(join(root, folder))
      .filter((name) => name.endsWith(".ts"))
      .sort()
      .map((name) => `${folder}/${name}`);
  const common = [MAIN, OPEN, ...COMMON_FOLDERS.flatMap(filesIn)];
  return {
    name: "few-chunks",
    setup(build) {
      build.onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) =>
        kind === "dynamic-import" ? { path: relative(root, join(resolveDir, path)), namespace: NAMESPACE } : undefined,
      );
      build.onLoad({ filter: /./, namespace: NAMESPACE }, ({ path }) => ({
        contents: [
          ...(path === EARLY ? [MAIN] : common).map((file) => `import "./${file}";`),
          `export * from "./${path}";`,
        ].join("\n"),
        resolveDir: root,
      }));
    },
  };
}
