// Writes docs/reference/ from the declarations, and the generated parts of docs/permissions.md.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const { outputFiles } = await build({
  entryPoints: [fileURLToPath(new URL("reference/pages.ts", import.meta.url))],
  bundle: true,
  platform: "node",
  format: "esm",
  write: false,
});
const { referencePages, withPermissions } = await import(
  `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`
);

const folder = new URL("../docs/reference/", import.meta.url);
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
for (const [name, text] of Object.entries(referencePages())) writeFileSync(new URL(name, folder), text);

const permissions = new URL("../docs/permissions.md", import.meta.url);
writeFileSync(permissions, withPermissions(readFileSync(permissions, "utf8")));
